#include "io/table/reader/sources.h"

#include "base/elements/element_type.h"
#include "io/table/columns/edge_columns.h"
#include "io/table/columns/matching.h"
#include "io/table/columns/selection.h"
#include "io/table/reader/formats.h"

/* Detects the format, and leaves `*stream` at the start of the file. The file stays open for the
 * reader's lifetime only if it may be read again. */
static centrik_status open_file(reader *reader, const char *path, source *source, stream **stream) {
  arena *arena = reader->context.arena;
  TRY(input_file_open(&reader->stream_arena, path, &source->file));
  TRY(stream_open(&reader->stream_arena, &source->file, stream));
  TRY(detect_format(&reader->context, *stream, source));
  if (reader->options.is_rereadable && !source->file.is_seekable) {
    TRY(stream_spool(arena, *stream, INT64_MAX, &source->file));
    return stream_open(&reader->stream_arena, &source->file, stream);
  }
  bool is_retained = reader->options.is_rereadable || source->format->read_batch;
  return is_retained ? input_file_retain(arena, &source->file) : CENTRIK_OK;
}

centrik_status open_next_source(reader *reader) {
  const read_context *context = &reader->context;
  source *source = &reader->sources[reader->opened_count];
  const struct source *first = reader->opened_count > 0 ? reader->sources : NULL;
  open_request request = {.context = context,
                          .stream_arena = &reader->stream_arena,
                          .first_schema = first ? &first->schema : NULL};
  arena_rewind(&reader->stream_arena, NULL);
  TRY(open_file(reader, reader->options.paths[reader->opened_count++], source, &request.stream));
  TRY(source->format->open(&request, source));
  reader->report.has_text |= source->schema.is_text;
  if (!first) reader->report.dialect = source->schema.text.known_dialect;
  source->display_names = source->schema.names;
  ALLOCATE(context->arena, source->numeric_excess, source->schema.column_count);
  if (!first && is_cost_list(&reader->options, &source->schema)) {
    reader->options.is_cost_list = true;
    reader->options.kind = TABLE_EDGES;
  }
  TRY(first ? match_columns(context, first, source)
            : select_columns(context, source, &reader->selection));
  schema_resolve_types(&source->schema, source->roles);
  if (source->schema.value_type == CENTRIK_FLOAT64) reader->report.type = CENTRIK_FLOAT64;
  return CENTRIK_OK;
}

/* The library would widen a cost matrix or an edge list, which would add a copy. */
centrik_type select_row_type(const reader *reader) {
  centrik_type type = reader->sources->schema.element_type;
  bool is_compact = is_compact_type(type) && reader->options.kind < TABLE_MATRIX &&
                    !reader->selection.is_categorical;
  /* A format with a type for each column may have nulls, which an integer type cannot keep. */
  bool would_lose_nulls = get_type_size(type) == 1 && should_keep_missing(&reader->options);
  for (int i = 0; i < reader->opened_count; i++) {
    const table_schema *schema = &reader->sources[i].schema;
    is_compact &= schema->element_type == type && !(would_lose_nulls && schema->element_types);
  }
  return is_compact ? type : reader->report.type;
}

centrik_status check_random_access(reader *reader, bool *is_random_access) {
  *is_random_access = !reader->selection.is_categorical;
  for (int i = 0; *is_random_access && i < reader->options.path_count; i++) {
    if (i == reader->opened_count) TRY(open_next_source(reader));
    *is_random_access = reader->sources[i].array != NULL;
  }
  return CENTRIK_OK;
}
