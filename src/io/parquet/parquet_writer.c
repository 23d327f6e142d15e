/* Each parquet_columns is a table function, so that its names and values reach DuckDB as data. */
#include "base/numbers.h"
#include "io/parquet/database.h"
#include "io/parquet/parquet.h"

#include <stdlib.h>

/* DuckDB holds a row group in memory. */
enum { ROW_GROUP_VALUES = 4 << 20, MIN_ROW_GROUP_ROWS = 2048, MAX_ROW_GROUP_ROWS = 122880 };

typedef struct column_scan {
  const parquet_columns *columns;
  column_batch batch;
  int64_t next_row; /* of `batch` */
  bool is_at_end;
  centrik_status status;
  error_state *error_state;
} column_scan;

static void bind_columns(duckdb_bind_info info) {
  static const duckdb_type ids[] = {
      [PARQUET_BOOLEAN] = DUCKDB_TYPE_BOOLEAN, [PARQUET_INT8] = DUCKDB_TYPE_TINYINT,
      [PARQUET_UINT8] = DUCKDB_TYPE_UTINYINT,  [PARQUET_INT32] = DUCKDB_TYPE_INTEGER,
      [PARQUET_INT64] = DUCKDB_TYPE_BIGINT,    [PARQUET_FLOAT] = DUCKDB_TYPE_FLOAT,
      [PARQUET_DOUBLE] = DUCKDB_TYPE_DOUBLE,   [PARQUET_STRING] = DUCKDB_TYPE_VARCHAR};
  const parquet_columns *columns = ((const column_scan *)duckdb.bind_get_extra_info(info))->columns;
  for (int64_t i = 0; i < columns->count; i++) {
    duckdb_logical_type type = duckdb.create_logical_type(ids[columns->types[i]]);
    duckdb.bind_add_result_column(info, columns->names[i], type);
    duckdb.destroy_logical_type(&type);
  }
}

static void init_scan(duckdb_init_info info) {
  (void)info;
}

static void store_number(parquet_type type, void *values, int64_t index, double value) {
  switch (type) {
  case PARQUET_INT8:
    ((int8_t *)values)[index] = (int8_t)value;
    break;
  case PARQUET_INT32:
    ((int32_t *)values)[index] = (int32_t)value;
    break;
  case PARQUET_INT64:
    ((int64_t *)values)[index] = (int64_t)value;
    break;
  case PARQUET_FLOAT:
    ((float *)values)[index] = (float)value;
    break;
  case PARQUET_DOUBLE:
    ((double *)values)[index] = value;
    break;
  default:
    ((uint8_t *)values)[index] = (uint8_t)value;
  }
}

/* Copies `count` rows of a column, from scan->next_row on, to `vector` from index `first` on. */
static void fill_vector(const column_scan *scan, int64_t column, duckdb_vector vector,
                        int64_t first, int64_t count) {
  const column_values *values = &scan->batch.columns[column];
  parquet_type type = scan->columns->types[column];
  void *data = duckdb.vector_get_data(vector);
  for (int64_t index = first, row = scan->next_row; index < first + count; index++, row++) {
    const char *text = values->strings ? values->strings[row] : NULL;
    double number = text ? 0 : values->numbers[row * values->stride];
    if (text ? !*text : isnan(number)) {
      duckdb.vector_ensure_validity_writable(vector);
      duckdb.validity_set_row_invalid(duckdb.vector_get_validity(vector), (idx_t)index);
    } else if (type == PARQUET_STRING) {
      duckdb.vector_assign_string_element(vector, (idx_t)index, text);
    } else if (text) {
      ((int64_t *)data)[index] = strtoll(text, NULL, 10);
    } else {
      store_number(type, data, index, number);
    }
  }
}

static void fill_chunk(duckdb_function_info info, duckdb_data_chunk chunk) {
  column_scan *scan = duckdb.function_get_extra_info(info);
  const parquet_columns *columns = scan->columns;
  int64_t size = 0, capacity = (int64_t)duckdb.vector_size();
  while (size < capacity && !scan->is_at_end) {
    if (scan->next_row == scan->batch.row_count) {
      scan->status = columns->read_batch(columns->user, &scan->batch);
      scan->next_row = 0;
      scan->is_at_end = scan->status != CENTRIK_OK || scan->batch.row_count == 0;
      continue;
    }
    int64_t count = min_int64(capacity - size, scan->batch.row_count - scan->next_row);
    for (int64_t i = 0; i < columns->count; i++)
      fill_vector(scan, i, duckdb.data_chunk_get_vector(chunk, (idx_t)i), size, count);
    scan->next_row += count;
    size += count;
  }
  duckdb.data_chunk_set_size(chunk, (idx_t)size);
  if (scan->status != CENTRIK_OK) duckdb.function_set_error(info, scan->error_state->message);
}

static centrik_status register_columns(arena *arena, const database *database, const char *name,
                                       const parquet_columns *columns) {
  column_scan *scan = NULL;
  ALLOCATE(arena, scan, 1);
  ALLOCATE(arena, scan->batch.columns, columns->count);
  scan->columns = columns;
  scan->error_state = arena->error_state;
  duckdb_table_function function = duckdb.create_table_function();
  duckdb.table_function_set_name(function, name);
  duckdb.table_function_set_extra_info(function, scan, NULL);
  duckdb.table_function_set_bind(function, bind_columns);
  duckdb.table_function_set_init(function, init_scan);
  duckdb.table_function_set_function(function, fill_chunk);
  duckdb_state state = duckdb.register_table_function(database->connection, function);
  duckdb.destroy_table_function(&function);
  return state == DuckDBSuccess ? CENTRIK_OK : FAIL_MEMORY(arena->error_state);
}

/* Appends the scan of content->sources, and a join. */
static centrik_status append_sources(arena *arena, const parquet_content *content,
                                     byte_buffer *sql) {
  for (int i = 0; i < content->source_count; i++) {
    const input_file *file = &content->sources[i].file;
    stream *stream = NULL;
    int descriptor = -1;
    TRY(input_file_check_unchanged(file, arena->error_state));
    TRY(stream_open(arena, file, &stream));
    TRY(get_parquet_descriptor(arena, stream, &descriptor));
    TRY(append_sql(sql, "%s'/dev/fd/%d'", i ? ", " : "read_parquet([", descriptor));
  }
  return append_sql(sql, "], union_by_name = %s) POSITIONAL JOIN ",
                    content->source_count > 1 ? "true" : "false");
}

static centrik_status copy_to_output(arena *arena, input_file *file, output *output) {
  stream *stream = NULL;
  char *chunk = NULL;
  ALLOCATE(arena, chunk, CHUNK_BYTES);
  TRY(stream_open(arena, file, &stream));
  for (size_t size = CHUNK_BYTES; size == CHUNK_BYTES;) {
    TRY(stream_read(stream, chunk, CHUNK_BYTES, &size));
    TRY(output_write(output, chunk, size));
  }
  return CENTRIK_OK;
}

centrik_status parquet_write(arena *arena, output *output, const parquet_content *content) {
  const char *path = output_get_path(output);
  database *database = NULL;
  byte_buffer *sql = NULL;
  query *query = NULL;
  input_file copy;
  TRY(parquet_load_library(arena->error_state, CENTRIK_ERROR_ARGUMENT, path));
  ALLOCATE(arena, database, 1);
  *database = (struct database){.error_state = arena->error_state,
                                .failure_status = CENTRIK_ERROR_IO,
                                .failure_prefix = arena_format(arena, "%s: cannot write %s",
                                                               output_get_option(output), path)};
  if (!database->failure_prefix) return CENTRIK_ERROR_MEMORY;
  TRY(database_open(arena, database));
  TRY(byte_buffer_create(arena, &sql));
  TRY(append_sql(sql, "COPY (SELECT * FROM "));
  if (content->source_count > 0) TRY(append_sources(arena, content, sql));
  if (content->input) {
    TRY(register_columns(arena, database, "input_columns", content->input));
    TRY(append_sql(sql, "input_columns() POSITIONAL JOIN "));
  }
  TRY(register_columns(arena, database, "added_columns", content->added));
  TRY(temporary_file_create(arena, path, &copy));
  TRY(append_sql(
      sql,
      "added_columns()) TO '/dev/fd/%d' (FORMAT parquet, USE_TMP_FILE false, ROW_GROUP_SIZE %lld)",
      copy.descriptor,
      (long long)clamp_int64(ROW_GROUP_VALUES / content->row_size, MIN_ROW_GROUP_ROWS,
                             MAX_ROW_GROUP_ROWS)));
  TRY(query_start(arena, database, sql->bytes, &query));
  return copy_to_output(arena, &copy, output);
}
