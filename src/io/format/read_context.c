#include "io/format/read_context.h"

centrik_status add_note(const read_context *context, const char *note) {
  if (!note) return CENTRIK_ERROR_MEMORY;
  if (!context->notes) return CENTRIK_OK;
  const char *terminated[] = {note, NULL};
  TRY(byte_buffer_append(context->notes, (const void *)terminated, sizeof terminated));
  context->notes->size -= sizeof note;
  *context->note_list = BUFFER_ITEMS(context->notes, const char *);
  return CENTRIK_OK;
}

centrik_status reject_empty_input(const read_context *context, const char *name) {
  long long k = context->options->cluster_count;
  if (k == 0) return FAIL_DATA(context, "%s has 0 rows", name);
  return FAIL_DATA(context, "k is %lld, but %s has 0 rows", k, name);
}
