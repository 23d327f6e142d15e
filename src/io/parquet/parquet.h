/* Parquet files, through DuckDB. In a build without it, each function says what to install. */
#ifndef CENTRIK_IO_PARQUET_PARQUET_H
#define CENTRIK_IO_PARQUET_PARQUET_H

#include "io/file/file_name.h"
#include "io/file/output.h"
#include "io/format/format.h"

#include <string.h>

extern const table_format parquet_table_format;

static inline bool has_parquet_extension(const char *path) {
  return has_extension(path, ".parquet") || has_extension(path, ".pq");
}

/* The signature is followed by a page header, or by the footer of a file without rows. */
static inline bool is_parquet_file(const input_file *file, const stream *stream) {
  return has_parquet_extension(file->name) || memcmp(stream_peek(stream), "PAR1\x15", 5) == 0;
}

/* Loads DuckDB, or fails with `status` and a message that starts with `subject`. Call it before
 * OpenCL is loaded: DuckDB may need a newer libstdc++ than the one that a driver would load. */
centrik_status parquet_load_library(error_state *error_state, centrik_status status,
                                    const char *subject);

typedef enum parquet_type {
  PARQUET_BOOLEAN,
  PARQUET_INT8,
  PARQUET_UINT8,
  PARQUET_INT32,
  PARQUET_INT64,
  PARQUET_FLOAT,
  PARQUET_DOUBLE,
  PARQUET_STRING
} parquet_type;

/* Columns to write, whose rows are produced on demand. */
typedef struct parquet_columns {
  int64_t count;
  const char *const *names;
  const parquet_type *types;
  /* Yields the next rows, or row_count 0 at the end. A PARQUET_STRING column has strings, and a
   * PARQUET_INT64 one may have decimal strings. NaN and the empty string are null. */
  centrik_status (*read_batch)(void *user, column_batch *batch);
  void *user;
} parquet_columns;

/* The columns of a file, from left to right. All three groups have the same rows. */
typedef struct parquet_content {
  const source *sources; /* Parquet files, whose rows are concatenated in their own types */
  int source_count;
  const parquet_columns *input; /* or NULL */
  const parquet_columns *added;
  int64_t row_size; /* about the number of values in a row */
} parquet_content;

centrik_status parquet_write(arena *arena, output *output, const parquet_content *content);

#endif
