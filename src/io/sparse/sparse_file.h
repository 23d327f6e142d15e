/* The entries of a sparse input file. Its format reads all of them when it opens the file, since
 * they may be in any order, and may determine the number of columns. */
#ifndef CENTRIK_IO_SPARSE_SPARSE_FILE_H
#define CENTRIK_IO_SPARSE_SPARSE_FILE_H

#include "io/format/column_buffer.h"
#include "io/format/format.h"
#include "io/lines/line_reader.h"

typedef struct sparse_entry {
  int32_t row, column;
  double value;
} sparse_entry;

typedef struct sparse_file {
  const char *name;
  int64_t row_count, column_count;
  byte_buffer *entries; /* sparse_entry */

  /* The state of sparse_file_read_batch. */
  int64_t next_row, next_entry;
  column_buffer dense_rows;
} sparse_file;

/* Creates an empty file in request->stream_arena, and makes it source->state. */
centrik_status sparse_file_create(const open_request *request, source *source, sparse_file **file);

/* Sets the shape that a header declares. Fails if it exceeds the limits; allocates nothing. */
centrik_status sparse_file_set_shape(sparse_file *file, int64_t row_count, int64_t column_count);

/* Appends an entry unless `value` is 0. The caller has checked `row` and `column`. */
static inline centrik_status sparse_file_add_entry(sparse_file *file, int64_t row, int64_t column,
                                                   double value) {
  sparse_entry entry = {(int32_t)row, (int32_t)column, value};
  return value == 0 ? CENTRIK_OK : byte_buffer_append(file->entries, &entry, sizeof entry);
}

void sort_entries_by_column(sparse_entry *entries, int64_t count);

/* Sorts the entries by row and column, sums duplicates, and sets source->schema and
 * source->sparse. `names` is as for schema_init_columns. */
centrik_status sparse_file_finish(const open_request *request, const char **names, source *source);

/* Fails if the text that `reader` has read does not end with a line break. */
centrik_status check_last_line_complete(const line_reader *reader);

/* A read_batch for callers that need dense rows, such as a file of centers. */
centrik_status sparse_file_read_batch(arena *arena, source *source, column_batch *batch);

#endif
