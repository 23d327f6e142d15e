#include "io/table/lists/captions.h"

#include "io/csv/window.h"
#include "io/table/reader/reader_state.h"

#include <stdlib.h>

typedef struct requested_row {
  int64_t file_row;
  int64_t output_index;
} requested_row;

typedef struct collector {
  arena *arena;
  captions *captions;
  int64_t columns[MAX_CAPTION_COLUMNS];
  const requested_row *next, *end; /* ascending */
  int64_t file_row;
  byte_buffer *text;
} collector;

static int compare_rows(const void *a, const void *b) {
  int64_t first = ((const requested_row *)a)->file_row,
          second = ((const requested_row *)b)->file_row;
  return (first > second) - (first < second);
}

static bool can_read_again(const reader *reader) {
  for (int i = 0; i < reader->options.path_count; i++) {
    const source *source = &reader->sources[i];
    if (!source->schema.is_text || source->is_reordered ||
        !is_regular_file(reader->options.paths[i]))
      return false;
  }
  return true;
}

static bool is_caption_column(const source *source, int64_t column) {
  if (source->roles[column] >= 0 || source->roles[column] == ROLE_WEIGHT ||
      source->roles[column] == ROLE_DEMAND)
    return false;
  return source->schema.types[column] == COLUMN_TEXT ||
         (source->schema.traits[column] & TRAIT_IDENTIFIER);
}

static centrik_status collect_row(collector *collector, cursor fields) {
  captions *captions = collector->captions;
  for (int64_t column = 0, caption = 0; caption < captions->column_count; column++) {
    field field = fields.record_ended
                      ? (struct field){.begin = fields.position, .end = fields.position}
                      : cursor_read_field(&fields);
    if (column != collector->columns[caption]) continue;
    collector->text->size = 0;
    TRY(field_append_text(collector->text, &field));
    const char *text = arena_format(collector->arena, "%s", collector->text->bytes);
    if (!text) return CENTRIK_ERROR_MEMORY;
    captions->texts[caption++][collector->next->output_index] = text;
  }
  return CENTRIK_OK;
}

static centrik_status collect_from_file(arena *scratch, collector *collector, const char *path,
                                        const source *source) {
  input_file file;
  stream *stream = NULL;
  window window;
  int64_t empty_row_count = 0;
  TRY(input_file_open(scratch, path, &file));
  TRY(stream_open(scratch, &file, &stream));
  TRY(window_open(scratch, file.name, stream, &window));
  TRY(window_skip_lines(&window, source->schema.text.data_line - 1));
  for (cursor fields; collector->next < collector->end; window_consume(&window, fields.end)) {
    TRY(window_peek_records(&window, source->schema.text.dialect, CHUNK_BYTES, &fields));
    if (fields.position == fields.end) break;
    for (; cursor_find_record(&fields, &empty_row_count); collector->file_row++) {
      for (; collector->next < collector->end && collector->next->file_row == collector->file_row;
           collector->next++) {
        TRY(collect_row(collector, fields));
      }
      cursor_finish_record(&fields);
    }
  }
  return CENTRIK_OK;
}

centrik_status captions_read(arena *arena, const reader *reader, const int64_t *file_rows,
                             int64_t count, captions *captions) {
  const source *first = reader->sources;
  collector collector = {.arena = arena, .captions = captions};
  *captions = (struct captions){0};
  if (reader->options.kind >= TABLE_MATRIX || !can_read_again(reader)) return CENTRIK_OK;
  for (int64_t column = 0; column < first->schema.column_count; column++) {
    if (captions->column_count == MAX_CAPTION_COLUMNS || !is_caption_column(first, column))
      continue;
    ALLOCATE(arena, captions->texts[captions->column_count], count);
    captions->headings[captions->column_count] = first->schema.names[column];
    collector.columns[captions->column_count++] = column;
  }
  if (captions->column_count == 0) return CENTRIK_OK;

  requested_row *rows = NULL;
  ALLOCATE(arena, rows, count);
  for (int64_t i = 0; i < count; i++) rows[i] = (requested_row){file_rows[i], i};
  qsort(rows, (size_t)count, sizeof *rows, compare_rows);
  collector.next = rows;
  collector.end = rows + count;
  TRY(byte_buffer_create(arena, &collector.text));
  struct arena scratch = {.error_state = arena->error_state};
  for (int i = 0; i < reader->options.path_count; i++) {
    TRY_SCOPED(&scratch,
               collect_from_file(&scratch, &collector, reader->options.paths[i], first + i));
  }
  /* The files have changed since the fit. Omit the captions, so that the result is still
   * reported. */
  if (collector.next < collector.end) captions->column_count = 0;
  return CENTRIK_OK;
}
