#include "io/table/columns/matching.h"

#include "io/table/columns/name_set.h"

#include <string.h>

static centrik_status match_by_name(const read_context *context, const source *first,
                                    source *source) {
  int64_t *indices = NULL;
  ALLOCATE(context->arena, indices, source->schema.column_count);
  ALLOCATE(context->arena, source->roles, source->schema.column_count);
  TRY(locate_names(context->arena, source->schema.names, source->schema.column_count,
                   first->schema.names, first->schema.column_count, indices));
  for (int64_t column = 0; column < first->schema.column_count; column++) {
    const char *name = first->schema.names[column];
    int64_t index = strcmp(source->schema.names[column], name) == 0 ? column : indices[column];
    if (index < 0 || source->roles[index] != 0) {
      return FAIL_DATA(context, "%s does not match %s: it has no column '%s', or not as many",
                       source->file.name, first->file.name, name);
    }
    source->roles[index] = column + 1;
    source->is_reordered |= index != column;
  }
  for (int64_t column = 0; column < source->schema.column_count; column++) {
    source->roles[column] = first->roles[source->roles[column] - 1];
  }
  return CENTRIK_OK;
}

centrik_status match_columns(const read_context *context, const source *first, source *source) {
  if (source->schema.column_count != first->schema.column_count) {
    return FAIL_DATA(context, "%s has %lld columns, but %s has %lld", source->file.name,
                     (long long)source->schema.column_count, first->file.name,
                     (long long)first->schema.column_count);
  }
  if (first->schema.has_header && source->schema.has_header)
    return match_by_name(context, first, source);
  source->display_names = first->schema.names;
  source->roles = first->roles;
  return CENTRIK_OK;
}
