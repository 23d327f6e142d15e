#include "io/format/column_buffer.h"

centrik_status column_buffer_init(arena *arena, const table_schema *schema, column_buffer *buffer) {
  int64_t column_count = schema->column_count;
  *buffer = (column_buffer){.column_count = column_count,
                            .capacity = (int64_t)(CHUNK_BYTES / sizeof(double)) / column_count + 1};
  ALLOCATE(arena, buffer->has_strings, column_count);
  for (int64_t column = 0; column < column_count; column++)
    buffer->has_strings[column] = schema->types[column] == COLUMN_TEXT;
  ALLOCATE(arena, buffer->cells, buffer->capacity * column_count);
  TRY(byte_buffer_create(arena, &buffer->pointers));
  TRY(byte_buffer_create(arena, &buffer->text));
  return byte_buffer_append_string(buffer->text, "", 0);
}

centrik_status column_buffer_get_batch(column_buffer *buffer, int64_t row_count,
                                       column_batch *batch) {
  int64_t string_count = 0;
  for (int64_t column = 0; column < buffer->column_count; column++)
    string_count += buffer->has_strings[column] * row_count;
  TRY(byte_buffer_reserve(buffer->pointers, (size_t)string_count * sizeof(char *)));
  const char **strings = BUFFER_ITEMS(buffer->pointers, const char *);
  batch->row_count = row_count;
  for (int64_t column = 0; column < buffer->column_count; column++) {
    if (!buffer->has_strings[column]) {
      batch->columns[column] =
          (column_values){.numbers = buffer->cells + column, .stride = buffer->column_count};
      continue;
    }
    batch->columns[column] = (column_values){.strings = strings};
    for (int64_t row = 0; row < row_count; row++)
      *strings++ = buffer->text->bytes + (size_t)column_buffer_get_row(buffer, row)[column];
  }
  return CENTRIK_OK;
}
