/* An in-memory DuckDB database. The library is loaded on first use, as that takes tens of
 * milliseconds.
 *
 * No SQL text contains a name from outside: a file is given as /dev/fd/N, which is never a glob or
 * a URL, and a column by its position. */
#ifndef CENTRIK_IO_PARQUET_DATABASE_H
#define CENTRIK_IO_PARQUET_DATABASE_H

#include "io/file/byte_buffer.h"
#include "io/file/stream.h"

#include <duckdb.h>

/* clang-format off */
#define FOR_EACH_DUCKDB_FUNCTION(X)                                                                \
  X(bind_add_result_column) X(bind_get_extra_info) X(close) X(column_count)                        \
  X(column_logical_type) X(column_name) X(connect) X(create_config) X(create_logical_type)         \
  X(create_table_function) X(data_chunk_get_size) X(data_chunk_get_vector) X(data_chunk_set_size)  \
  X(destroy_config) X(destroy_data_chunk) X(destroy_logical_type) X(destroy_pending)               \
  X(destroy_prepare) X(destroy_result) X(destroy_table_function) X(disconnect) X(execute_pending)  \
  X(free) X(function_get_extra_info) X(function_set_error) X(get_config_flag) X(get_type_id)       \
  X(list_type_child_type) X(list_vector_get_child) X(open_ext) X(pending_error)                    \
  X(pending_prepared_streaming) X(prepare) X(prepare_error) X(register_table_function)             \
  X(result_error) X(set_config) X(stream_fetch_chunk) X(table_function_set_bind)                   \
  X(table_function_set_extra_info) X(table_function_set_function) X(table_function_set_init)       \
  X(table_function_set_name) X(validity_set_row_invalid) X(vector_assign_string_element)           \
  X(vector_ensure_validity_writable) X(vector_get_data) X(vector_get_validity) X(vector_size)
/* clang-format on */

#define DECLARE_DUCKDB_FUNCTION(name) __typeof__(duckdb_##name) *(name);

typedef struct duckdb_functions {
  FOR_EACH_DUCKDB_FUNCTION(DECLARE_DUCKDB_FUNCTION)
} duckdb_functions;

/* Valid once parquet_load_library has succeeded. */
extern duckdb_functions duckdb;

typedef struct database {
  duckdb_database handle;
  duckdb_connection connection;
  error_state *error_state;
  centrik_status failure_status;
  const char *failure_prefix; /* starts the message of each error */
} database;

/* Opens a database that runs on the calling thread, loads no extension and creates no file. `arena`
 * owns it; `database` must outlive that. The caller has set its last three fields. */
centrik_status database_open(arena *arena, database *database);

/* Sets *descriptor to one whose entire file is the content of `stream`. `arena` owns it. */
centrik_status get_parquet_descriptor(arena *arena, stream *stream, int *descriptor);

typedef struct query {
  const database *database;
  duckdb_prepared_statement statement;
  duckdb_result result;
  duckdb_data_chunk chunk; /* NULL before the first rows and after the last */
  int64_t row_count;       /* of `chunk` */
} query;

/* Starts a statement whose rows are streamed. `arena` owns it. A NULL `sql` is a failed
 * allocation. A database has one active query at a time. */
centrik_status query_start(arena *arena, const database *database, const char *sql,
                           query **started);

centrik_status query_fetch_chunk(query *query);

/* Appends formatted text to `sql`, which stays NUL-terminated. */
centrik_status append_sql(byte_buffer *sql, const char *format, ...) PRINTF_LIKE(2);

#endif
