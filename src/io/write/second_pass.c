#include "io/write/second_pass.h"

centrik_status second_pass_open(arena *arena, const table_options *options, const source *original,
                                second_pass *pass) {
  const table_schema *schema = &original->schema;
  stream *stream = NULL;
  *pass = (second_pass){.arena = arena,
                        .original = original,
                        .context = {.arena = arena, .options = options},
                        .source = {.format = original->format, .file = original->file}};
  ALLOCATE(arena, pass->batch.columns, schema->column_count);
  TRY(input_file_check_unchanged(&original->file, arena->error_state));
  TRY(stream_open(arena, &original->file, &stream));
  if (!schema->is_text) {
    TRY(original->format->open(
        &(open_request){.context = &pass->context, .stream_arena = arena, .stream = stream},
        &pass->source));
    return pass->source.schema.column_count == schema->column_count
               ? CENTRIK_OK
               : fail_as_changed(&original->file, arena->error_state);
  }
  TRY(column_buffer_init(arena, schema, &pass->buffer));
  for (int64_t i = 0; i < schema->column_count; i++) pass->buffer.has_strings[i] = true;
  TRY(window_open(arena, original->file.name, stream, &pass->window));
  return window_skip_lines(&pass->window, schema->text.data_line - 1);
}

/* Advances to the next record, or sets *is_found to false at the end of the file. */
static centrik_status find_record(second_pass *pass, bool *is_found) {
  cursor *records = &pass->records;
  int64_t empty_row_count = 0;
  for (*is_found = true; !records->end || !cursor_find_record(records, &empty_row_count);) {
    if (records->end) window_consume(&pass->window, records->end);
    TRY(window_peek_records(&pass->window, pass->original->schema.text.dialect, CHUNK_BYTES,
                            records));
    *is_found = records->position < records->end;
    if (!*is_found) break;
  }
  return CENTRIK_OK;
}

static centrik_status read_text_batch(second_pass *pass) {
  column_buffer *buffer = &pass->buffer;
  int64_t row_count = 0;
  column_buffer_clear(buffer);
  for (bool is_found = false; row_count < buffer->capacity && buffer->text->size < CHUNK_BYTES;
       row_count++) {
    TRY(find_record(pass, &is_found));
    if (!is_found) break;
    double *cells = column_buffer_get_row(buffer, row_count);
    for (int64_t column = 0; column < buffer->column_count; column++) {
      cells[column] = pass->records.record_ended ? 0 : (double)buffer->text->size;
      if (pass->records.record_ended) continue;
      field field = cursor_read_field(&pass->records);
      TRY(field_append_text(buffer->text, &field));
    }
    cursor_finish_record(&pass->records);
  }
  return column_buffer_get_batch(buffer, row_count, &pass->batch);
}

centrik_status second_pass_read(second_pass *pass) {
  TRY(pass->original->schema.is_text
          ? read_text_batch(pass)
          : pass->source.format->read_batch(pass->arena, &pass->source, &pass->batch));
  pass->row_count += pass->batch.row_count;
  return CENTRIK_OK;
}
