/* A Parquet file as a table_format. A list of numbers becomes the columns NAME[0], NAME[1] and so
 * on. A column that is neither numeric nor such a list is text. */
#include "base/elements/element_type.h"
#include "base/numbers.h"
#include "io/format/column_buffer.h"
#include "io/parquet/database.h"
#include "io/parquet/parquet.h"

#define SCAN "read_parquet('/dev/fd/%d')"

/* A top-level column of the file. */
typedef struct parquet_field {
  const char *name;
  column_type type;
  centrik_type element_type;
  bool is_list;
  bool is_blob; /* float16 values, which DuckDB 0.10 yields as their two bytes */
  int64_t first_column;
  int64_t column_count;
  bool is_selected; /* the query has it */
} parquet_field;

typedef struct parquet_state {
  arena *arena;
  const char *name;
  database database;
  int descriptor;
  parquet_field *fields;
  int64_t field_count;
  int64_t declared_row_count;

  query *query;      /* NULL before the first batch */
  int64_t chunk_row; /* the next row of query->chunk */
  int64_t row_count; /* of the previous batches */
  column_buffer buffer;
} parquet_state;

static void classify_type(duckdb_type type, parquet_field *field) {
  static const struct {
    duckdb_type id;
    column_type type;
    centrik_type element_type;
  } types[] = {{DUCKDB_TYPE_BOOLEAN, COLUMN_INTEGER, CENTRIK_UINT8},
               {DUCKDB_TYPE_TINYINT, COLUMN_INTEGER, CENTRIK_INT8},
               {DUCKDB_TYPE_UTINYINT, COLUMN_INTEGER, CENTRIK_UINT8},
               {DUCKDB_TYPE_SMALLINT, COLUMN_INTEGER, CENTRIK_FLOAT32},
               {DUCKDB_TYPE_USMALLINT, COLUMN_INTEGER, CENTRIK_FLOAT32},
               {DUCKDB_TYPE_INTEGER, COLUMN_INTEGER, CENTRIK_FLOAT64},
               {DUCKDB_TYPE_UINTEGER, COLUMN_INTEGER, CENTRIK_FLOAT64},
               {DUCKDB_TYPE_BIGINT, COLUMN_INTEGER, CENTRIK_FLOAT64},
               {DUCKDB_TYPE_UBIGINT, COLUMN_INTEGER, CENTRIK_FLOAT64},
               {DUCKDB_TYPE_FLOAT, COLUMN_REAL, CENTRIK_FLOAT32},
               {DUCKDB_TYPE_DOUBLE, COLUMN_REAL, CENTRIK_FLOAT64},
               {DUCKDB_TYPE_DECIMAL, COLUMN_REAL, CENTRIK_FLOAT64}};
  field->type = COLUMN_TEXT;
  field->element_type = CENTRIK_FLOAT64;
  for (int i = 0; i < COUNT_OF(types); i++) {
    if (types[i].id != type) continue;
    field->type = types[i].type;
    field->element_type = types[i].element_type;
  }
}

static void classify_field(duckdb_logical_type type, bool has_float16, parquet_field *field) {
  duckdb_type id = duckdb.get_type_id(type);
  bool is_list = id == DUCKDB_TYPE_LIST;
  if (is_list) {
    duckdb_logical_type child = duckdb.list_type_child_type(type);
    id = duckdb.get_type_id(child);
    duckdb.destroy_logical_type(&child);
  }
  field->is_blob = has_float16 && id == DUCKDB_TYPE_BLOB;
  classify_type(field->is_blob ? DUCKDB_TYPE_FLOAT : id, field);
  if (has_float16 && field->type == COLUMN_REAL) field->element_type = CENTRIK_FLOAT16;
  field->is_list = is_list && field->type != COLUMN_TEXT;
  duckdb.destroy_logical_type(&type);
}

static int64_t *get_integers(const query *query, int column) {
  return duckdb.vector_get_data(duckdb.data_chunk_get_vector(query->chunk, (idx_t)column));
}

/* Appends a bool for each field: whether its last leaf in the file's schema tree is float16, which
 * DuckDB has no type for. Version 0.10 drops the annotation, so there any two bytes count. */
static centrik_status find_float16_fields(arena *scratch, const parquet_state *state,
                                          byte_buffer *flags) {
  query *query = NULL;
  TRY(query_start(
      scratch, &state->database,
      arena_format(scratch,
                   "SELECT coalesce(num_children, 0)::BIGINT, coalesce("
                   "type = 'FIXED_LEN_BYTE_ARRAY' AND type_length::BIGINT = 2 AND "
                   "converted_type IS NULL AND "
                   "(logical_type IS NOT NULL OR version() LIKE 'v0.%%'), false)::BIGINT "
                   "FROM parquet_schema('/dev/fd/%d') OFFSET 1",
                   state->descriptor),
      &query));
  int64_t unvisited_count = 0; /* descendants of the current field; nodes are in preorder */
  do {
    TRY(query_fetch_chunk(query));
    for (int64_t row = 0; row < query->row_count; row++) {
      unvisited_count += get_integers(query, 0)[row] - (unvisited_count > 0);
      if (unvisited_count == 0)
        TRY(byte_buffer_append(flags, &(bool){get_integers(query, 1)[row]}, sizeof(bool)));
    }
  } while (query->row_count > 0);
  return CENTRIK_OK;
}

/* The names are allocated from `names_arena`. */
static centrik_status list_fields(arena *scratch, arena *names_arena, parquet_state *state) {
  query *query = NULL;
  byte_buffer *float16_flags = NULL;
  TRY(byte_buffer_create(scratch, &float16_flags));
  TRY_SCOPED(scratch, find_float16_fields(scratch, state, float16_flags));
  TRY(query_start(scratch, &state->database,
                  arena_format(scratch, "SELECT * FROM " SCAN " LIMIT 0", state->descriptor),
                  &query));
  state->field_count = (int64_t)duckdb.column_count(&query->result);
  ALLOCATE(names_arena, state->fields, state->field_count);
  for (int64_t i = 0; i < state->field_count; i++) {
    parquet_field *field = &state->fields[i];
    field->name = arena_format(names_arena, "%s", duckdb.column_name(&query->result, (idx_t)i));
    if (!field->name) return CENTRIK_ERROR_MEMORY;
    classify_field(duckdb.column_logical_type(&query->result, (idx_t)i),
                   i < BUFFER_COUNT(float16_flags, bool) && BUFFER_ITEMS(float16_flags, bool)[i],
                   field);
  }
  return CENTRIK_OK;
}

/* Runs a query that yields at most one BIGINT, never null. Sets *value to 0 if it has no row. */
static centrik_status query_integer(arena *scratch, const parquet_state *state, const char *sql,
                                    int64_t *value) {
  query *query = NULL;
  TRY(query_start(scratch, &state->database, sql, &query));
  TRY(query_fetch_chunk(query));
  *value = query->row_count > 0 ? *get_integers(query, 0) : 0;
  return CENTRIK_OK;
}

/* Sets the columns of each field, and *column_count to their total. A list has the length of its
 * first value that is not empty. */
static centrik_status measure_fields(arena *scratch, parquet_state *state, int64_t *column_count) {
  for (int64_t i = 0; i < state->field_count; i++) {
    parquet_field *field = &state->fields[i];
    if (field->is_list) {
      TRY_SCOPED(scratch,
                 query_integer(scratch, state,
                               arena_format(scratch,
                                            "SELECT n FROM (SELECT len(#%lld) AS n FROM " SCAN
                                            ") WHERE n > 0 LIMIT 1",
                                            (long long)i + 1, state->descriptor),
                               &field->column_count));
    }
    field->column_count = max_int64(field->column_count, 1);
    field->first_column = *column_count;
    *column_count += field->column_count;
  }
  if (*column_count <= CENTRIK_MAX_COLUMNS) return CENTRIK_OK;
  return FAIL(scratch->error_state, CENTRIK_ERROR_DATA, "%s has %lld columns; the limit is %d",
              state->name, (long long)*column_count, CENTRIK_MAX_COLUMNS);
}

static centrik_status build_schema(arena *arena, const parquet_state *state, int64_t column_count,
                                   table_schema *schema) {
  const parquet_field *end = state->fields + state->field_count;
  const char **names = NULL;
  ALLOCATE(arena, names, column_count);
  for (const parquet_field *field = state->fields; field < end; field++) {
    for (int64_t i = 0; i < field->column_count; i++) {
      names[field->first_column + i] =
          field->is_list ? arena_format(arena, "%s[%lld]", field->name, (long long)i) : field->name;
      if (!names[field->first_column + i]) return CENTRIK_ERROR_MEMORY;
    }
  }
  TRY(schema_init_columns(arena, column_count, names, schema));
  ALLOCATE(arena, schema->element_types, column_count);
  for (const parquet_field *field = state->fields; field < end; field++) {
    for (int64_t i = 0; i < field->column_count; i++) {
      schema->types[field->first_column + i] = field->type;
      schema->element_types[field->first_column + i] = field->element_type;
    }
    if (strncmp(field->name, "__index_level_", 14) == 0) /* pandas' unnamed index */
      schema->traits[field->first_column] |= TRAIT_INDEX | TRAIT_IDENTIFIER;
  }
  return CENTRIK_OK;
}

static centrik_status note_blob_fields(const read_context *context, const parquet_state *state) {
  for (int64_t i = 0; i < state->field_count; i++) {
    if (!state->fields[i].is_blob) continue;
    return ADD_NOTE(context,
                    "%s: columns of two-byte values, such as '%s', are read as float16; "
                    "DuckDB 0.10 cannot tell it from other binary data",
                    state->name, state->fields[i].name);
  }
  return CENTRIK_OK;
}

static centrik_status open_parquet(const open_request *request, source *source) {
  const read_context *context = request->context;
  arena *arena = request->stream_arena, scratch = {.error_state = arena->error_state};
  TRY(parquet_load_library(arena->error_state, CENTRIK_ERROR_DATA, source->file.name));
  parquet_state *state = NULL;
  ALLOCATE(arena, state, 1);
  source->state = state;
  state->arena = arena;
  state->name = source->file.name;
  state->database =
      (database){.error_state = arena->error_state,
                 .failure_status = CENTRIK_ERROR_DATA,
                 .failure_prefix = arena_format(
                     arena, "%s is a truncated, corrupt or unsupported Parquet file", state->name)};
  if (!state->database.failure_prefix) return CENTRIK_ERROR_MEMORY;
  int64_t column_count = 0;
  TRY(get_parquet_descriptor(arena, request->stream, &state->descriptor));
  TRY(database_open(arena, &state->database));
  TRY_SCOPED(&scratch, list_fields(&scratch, context->arena, state));
  TRY_SCOPED(&scratch,
             query_integer(&scratch, state,
                           arena_format(&scratch,
                                        "SELECT num_rows FROM parquet_file_metadata('/dev/fd/%d')",
                                        state->descriptor),
                           &state->declared_row_count));
  TRY(note_blob_fields(context, state));
  TRY(measure_fields(&scratch, state, &column_count));
  return build_schema(context->arena, state, column_count, &source->schema);
}

/* `roles` is NULL if every column is needed. */
static bool is_field_used(const parquet_field *field, const int64_t *roles) {
  for (int64_t i = 0; i < field->column_count; i++) {
    int64_t role = roles ? roles[field->first_column + i] : 0;
    if (role != ROLE_IGNORED && role != ROLE_MONITORED) return true;
  }
  return false;
}

/* A double would round a 64-bit integer, so one that is a name or is only copied is read as text.
 */
static bool is_read_as_text(const parquet_field *field, const int64_t *roles) {
  return field->type == COLUMN_TEXT || (field->type == COLUMN_INTEGER && !field->is_list &&
                                        field->element_type == CENTRIK_FLOAT64 &&
                                        (!roles || roles[field->first_column] == ROLE_ID ||
                                         roles[field->first_column] == ROLE_GROUP));
}

/* Starts the query of the fields that source->roles uses. */
static centrik_status start_scan(parquet_state *state, const source *source) {
  column_buffer *buffer = &state->buffer;
  byte_buffer *sql = NULL;
  const char *separator = "SELECT";
  TRY(column_buffer_init(state->arena, &source->schema, buffer));
  TRY(byte_buffer_create(state->arena, &sql));
  for (int64_t i = 0; i < state->field_count; i++) {
    parquet_field *field = &state->fields[i];
    field->is_selected = is_field_used(field, source->roles);
    if (!field->is_selected) continue;
    bool is_text = buffer->has_strings[field->first_column] = is_read_as_text(field, source->roles);
    const char *number_type = field->element_type == CENTRIK_FLOAT64 ? "DOUBLE" : "FLOAT";
    if (field->is_blob) number_type = "BLOB";
    TRY(append_sql(sql, "%s #%lld::%s%s", separator, (long long)i + 1,
                   is_text ? "VARCHAR" : number_type, field->is_list ? "[]" : ""));
    separator = ",";
  }
  TRY(append_sql(sql, " FROM " SCAN, state->descriptor));
  return query_start(state->arena, &state->database, sql->bytes, &state->query);
}

typedef struct vector_view {
  const void *values;
  const uint64_t *validity; /* NULL if no value is null */
} vector_view;

static vector_view view_vector(duckdb_vector vector) {
  return (vector_view){duckdb.vector_get_data(vector), duckdb.vector_get_validity(vector)};
}

static bool is_null(vector_view vector, int64_t index) {
  return vector.validity && !(vector.validity[index / 64] >> (index % 64) & 1);
}

/* Converts `count` values from index `first` to cells[0], cells[stride] and so on. */
static inline void copy_numbers(const parquet_field *field, vector_view vector, int64_t first,
                                int64_t count, double *cells, int64_t stride) {
  if (field->is_blob) {
    for (int64_t i = 0; i < count; i++) {
      const duckdb_string_t *blob = (const duckdb_string_t *)vector.values + first + i;
      uint16_t bits = (uint16_t)read_little_endian(blob->value.inlined.inlined, sizeof bits);
      widen_values(CENTRIK_FLOAT16, &bits, 1, &cells[i * stride]);
    }
  } else if (field->element_type == CENTRIK_FLOAT64) {
    for (int64_t i = 0; i < count; i++)
      cells[i * stride] = ((const double *)vector.values)[first + i];
  } else {
    for (int64_t i = 0; i < count; i++)
      cells[i * stride] = ((const float *)vector.values)[first + i];
  }
  for (int64_t i = 0; vector.validity && i < count; i++) {
    if (is_null(vector, first + i)) cells[i * stride] = NAN;
  }
}

static centrik_status copy_lists(const parquet_state *state, const parquet_field *field,
                                 duckdb_vector vector, int64_t row_count) {
  vector_view lists = view_vector(vector),
              items = view_vector(duckdb.list_vector_get_child(vector));
  for (int64_t row = 0; row < row_count; row++) {
    double *cells = column_buffer_get_row(&state->buffer, row) + field->first_column;
    if (is_null(lists, state->chunk_row + row)) {
      for (int64_t i = 0; i < field->column_count; i++) cells[i] = NAN;
      continue;
    }
    duckdb_list_entry list = ((const duckdb_list_entry *)lists.values)[state->chunk_row + row];
    if (list.length != (uint64_t)field->column_count) {
      return FAIL(state->arena->error_state, CENTRIK_ERROR_DATA,
                  "%s, row %lld: the list '%.200s' has %lld values, not %lld. " IO_OPTION_EXCLUDE
                  " leaves it out, and only a Parquet " IO_OPTION_OUTPUT " can copy it",
                  state->name, (long long)(state->row_count + row), field->name,
                  (long long)list.length, (long long)field->column_count);
    }
    copy_numbers(field, items, (int64_t)list.offset, field->column_count, cells, 1);
  }
  return CENTRIK_OK;
}

static centrik_status copy_strings(const parquet_state *state, const parquet_field *field,
                                   vector_view vector, int64_t row_count) {
  const column_buffer *buffer = &state->buffer;
  for (int64_t row = 0; row < row_count; row++) {
    bool is_missing = is_null(vector, state->chunk_row + row);
    column_buffer_get_row(buffer, row)[field->first_column] =
        is_missing ? 0 : (double)buffer->text->size;
    if (is_missing) continue;
    const duckdb_string_t *text = (const duckdb_string_t *)vector.values + state->chunk_row + row;
    size_t length = text->value.inlined.length;
    bool is_inlined = length <= sizeof text->value.inlined.inlined;
    TRY(byte_buffer_append_string(
        buffer->text, is_inlined ? text->value.inlined.inlined : text->value.pointer.ptr, length));
  }
  return CENTRIK_OK;
}

static centrik_status copy_field(const parquet_state *state, const parquet_field *field,
                                 duckdb_vector vector, int64_t row_count) {
  const column_buffer *buffer = &state->buffer;
  if (field->is_list) return copy_lists(state, field, vector, row_count);
  if (buffer->has_strings[field->first_column])
    return copy_strings(state, field, view_vector(vector), row_count);
  copy_numbers(field, view_vector(vector), state->chunk_row, row_count,
               buffer->cells + field->first_column, buffer->column_count);
  return CENTRIK_OK;
}

static centrik_status read_batch(arena *arena, source *source, column_batch *batch) {
  parquet_state *state = source->state;
  if (!state->query) TRY(start_scan(state, source));
  query *query = state->query;
  if (state->chunk_row == query->row_count) {
    TRY(query_fetch_chunk(query));
    state->chunk_row = 0;
  }
  int64_t row_count = min_int64(state->buffer.capacity, query->row_count - state->chunk_row);
  if (row_count == 0 && state->row_count != state->declared_row_count) {
    return FAIL(arena->error_state, CENTRIK_ERROR_DATA,
                "%s is corrupt: it has %lld rows, but its footer says %lld", state->name,
                (long long)state->row_count, (long long)state->declared_row_count);
  }
  column_buffer_clear(&state->buffer);
  for (int64_t i = 0, vector_index = 0; row_count > 0 && i < state->field_count; i++) {
    if (!state->fields[i].is_selected) continue;
    TRY(copy_field(state, &state->fields[i],
                   duckdb.data_chunk_get_vector(query->chunk, (idx_t)vector_index++), row_count));
  }
  state->chunk_row += row_count;
  state->row_count += row_count;
  return column_buffer_get_batch(&state->buffer, row_count, batch);
}

const table_format parquet_table_format = {
    .probe = is_parquet_file, .open = open_parquet, .read_batch = read_batch};
