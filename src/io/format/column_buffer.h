/* Storage for the column_batch of a format that decodes its values one at a time. */
#ifndef CENTRIK_IO_FORMAT_COLUMN_BUFFER_H
#define CENTRIK_IO_FORMAT_COLUMN_BUFFER_H

#include "io/format/row_batch.h"

typedef struct column_buffer {
  int64_t column_count;
  int64_t capacity;      /* in rows */
  bool *has_strings;     /* per column; initially whether it is COLUMN_TEXT */
  double *cells;         /* row-major: a number, or the offset of a string in `text` */
  byte_buffer *text;     /* NUL-terminated strings, of which the first is empty */
  byte_buffer *pointers; /* the strings of the last batch */
} column_buffer;

centrik_status column_buffer_init(arena *arena, const table_schema *schema, column_buffer *buffer);

/* Discards the strings of the previous batch. */
static inline void column_buffer_clear(column_buffer *buffer) {
  buffer->text->size = 1;
}

static inline double *column_buffer_get_row(const column_buffer *buffer, int64_t row) {
  return buffer->cells + row * buffer->column_count;
}

/* Points `batch` at the first row_count rows. */
centrik_status column_buffer_get_batch(column_buffer *buffer, int64_t row_count,
                                       column_batch *batch);

#endif
