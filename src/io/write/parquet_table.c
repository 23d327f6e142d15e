#include "io/write/parquet_table.h"

#include "base/numbers.h"
#include "io/file/number.h"
#include "io/table/reader/reader_state.h"
#include "io/write/second_pass.h"

#include <errno.h>
#include <stdlib.h>
#include <strings.h>

/* The type of a missing value, which a column of any type can hold. */
#define ANY_TYPE ((parquet_type)(PARQUET_STRING + 1))

/* The rows of all sources, in order. */
typedef struct input_scan {
  const reader *reader;
  arena source_arena; /* owns `pass` */
  int next_source;
  second_pass pass; /* pass.original is NULL between sources */
  int64_t next_row; /* of pass.batch */
  parquet_type *types;
  column_buffer converted;
} input_scan;

/* Reads the next batch into scan->pass, which has 0 rows after the last source. */
static centrik_status advance_scan(input_scan *scan) {
  const reader *reader = scan->reader;
  for (scan->next_row = 0;; scan->pass = (second_pass){0}) {
    if (!scan->pass.original) {
      arena_rewind(&scan->source_arena, NULL);
      if (scan->next_source == reader->options.path_count) return CENTRIK_OK;
      TRY(second_pass_open(&scan->source_arena, &reader->options,
                           &reader->sources[scan->next_source++], &scan->pass));
    }
    TRY(second_pass_read(&scan->pass));
    if (scan->pass.batch.row_count > 0) return CENTRIK_OK;
  }
}

static field_kind parse_text(const source *source, const char *text, double *value) {
  char separator =
      (char)(source->schema.is_text ? source->schema.text.dialect.decimal_separator : '.');
  return field_parse(&(field){.begin = text, .end = text + strlen(text)}, separator, value);
}

static parquet_type infer_text_type(const source *source, int64_t column, const char *text) {
  if (!*text) return ANY_TYPE;
  if (source->schema.is_text && (strcasecmp(text, "true") == 0 || strcasecmp(text, "false") == 0))
    return PARQUET_BOOLEAN;
  if (source->schema.types[column] == COLUMN_TEXT) return PARQUET_STRING;
  const char *digits = text + (*text == '-');
  if (*digits && !digits[strspn(digits, "0123456789")]) {
    errno = 0;
    (void)strtoll(text, NULL, 10);
    bool is_in_range = errno == 0, is_value = source->roles[column] >= 0;
    /* A code with leading zeros or too many digits would change as a number. */
    if (!is_value && (!is_in_range || (digits[0] == '0' && digits[1]))) return PARQUET_STRING;
    return is_in_range ? PARQUET_INT64 : PARQUET_DOUBLE;
  }
  double value = 0;
  if (parse_text(source, text, &value) == FIELD_TEXT) return PARQUET_STRING;
  return isnan(value) ? ANY_TYPE : PARQUET_DOUBLE;
}

static parquet_type infer_number_type(const table_schema *schema, int64_t column, double value) {
  if (isnan(value)) return ANY_TYPE;
  if (schema->types[column] == COLUMN_REAL || !is_small_integer(value))
    return schema_get_precision(schema, column) == CENTRIK_FLOAT32 ? PARQUET_FLOAT : PARQUET_DOUBLE;
  centrik_type type = schema->element_types ? schema->element_types[column] : schema->element_type;
  if (type == CENTRIK_INT8) return PARQUET_INT8;
  return type == CENTRIK_UINT8 ? PARQUET_UINT8 : PARQUET_INT64;
}

static parquet_type merge_types(parquet_type a, parquet_type b) {
  if (a == b || b == ANY_TYPE) return a;
  if (a == ANY_TYPE) return b;
  if (a == PARQUET_STRING || b == PARQUET_STRING || a == PARQUET_BOOLEAN || b == PARQUET_BOOLEAN)
    return PARQUET_STRING;
  return a <= PARQUET_INT64 && b <= PARQUET_INT64 ? PARQUET_INT64 : PARQUET_DOUBLE;
}

static void merge_batch_types(input_scan *scan) {
  const source *source = scan->pass.original;
  for (int64_t column = 0; column < source->schema.column_count; column++) {
    const column_values *values = &scan->pass.batch.columns[column];
    parquet_type *type = &scan->types[column];
    for (int64_t row = 0; row < scan->pass.batch.row_count && *type != PARQUET_STRING; row++) {
      *type = merge_types(*type, values->strings
                                     ? infer_text_type(source, column, values->strings[row])
                                     : infer_number_type(&source->schema, column,
                                                         values->numbers[row * values->stride]));
    }
  }
}

/* Sets scan->types in a pass over all rows, and rewinds the scan. */
static centrik_status infer_types(input_scan *scan) {
  int64_t column_count = scan->converted.column_count;
  for (int64_t column = 0; column < column_count; column++) scan->types[column] = ANY_TYPE;
  for (;;) {
    TRY(advance_scan(scan));
    if (!scan->pass.original) break;
    merge_batch_types(scan);
  }
  for (int64_t column = 0; column < column_count; column++) {
    if (scan->types[column] == ANY_TYPE) scan->types[column] = PARQUET_DOUBLE;
  }
  scan->next_source = 0;
  return CENTRIK_OK;
}

/* Stores one value of the current batch in `cell`, in the form that parquet_columns requires. */
static centrik_status convert_value(input_scan *scan, int64_t column, int64_t row, double *cell) {
  const source *source = scan->pass.original;
  const column_values *values = &scan->pass.batch.columns[column];
  parquet_type type = scan->types[column];
  const char *text = values->strings ? values->strings[row] : NULL;
  double value = text ? NAN : values->numbers[row * values->stride];
  if (text && *text && type == PARQUET_BOOLEAN) value = strcasecmp(text, "true") == 0;
  if (text && type != PARQUET_BOOLEAN && type != PARQUET_STRING) parse_text(source, text, &value);
  if (!scan->converted.has_strings[column]) {
    *cell = value;
    return CENTRIK_OK;
  }
  bool is_missing = isnan(value) && !(text && type == PARQUET_STRING);
  *cell = is_missing ? 0 : (double)scan->converted.text->size;
  if (is_missing) return CENTRIK_OK;
  return text ? byte_buffer_append_string(scan->converted.text, text, strlen(text))
              : append_number_name(scan->converted.text, value,
                                   schema_get_precision(&source->schema, column));
}

static centrik_status read_converted_batch(void *user, column_batch *batch) {
  input_scan *scan = user;
  column_buffer *converted = &scan->converted;
  if (scan->next_row == scan->pass.batch.row_count) TRY(advance_scan(scan));
  int64_t row_count = min_int64(converted->capacity, scan->pass.batch.row_count - scan->next_row);
  column_buffer_clear(converted);
  for (int64_t column = 0; row_count > 0 && column < converted->column_count; column++) {
    parquet_type type = scan->types[column];
    converted->has_strings[column] =
        type == PARQUET_STRING ||
        (type == PARQUET_INT64 && scan->pass.batch.columns[column].strings);
    for (int64_t row = 0; row < row_count; row++) {
      TRY(convert_value(scan, column, scan->next_row + row,
                        column_buffer_get_row(converted, row) + column));
    }
  }
  scan->next_row += row_count;
  return column_buffer_get_batch(converted, row_count, batch);
}

static int compare_names(const void *a, const void *b) {
  return strcasecmp(*(const char *const *)a, *(const char *const *)b);
}

centrik_status check_parquet_names(const read_context *context, const source *source,
                                   const char *added_name) {
  int64_t count = source->schema.column_count;
  const char **names = NULL;
  ALLOCATE(context->arena, names, count + 1);
  for (int64_t i = 0; i < count; i++) names[i] = source->schema.names[i];
  names[count] = added_name;
  qsort((void *)names, (size_t)count + 1, sizeof *names, compare_names);
  for (int64_t i = 0; i < count; i++) {
    if (strcasecmp(names[i], names[i + 1]) != 0) continue;
    return FAIL_OPTION(
        context,
        IO_OPTION_OUTPUT
        ": a Parquet file cannot have both columns '%s' and '%s'; rename one, or write CSV",
        names[i], names[i + 1]);
  }
  return CENTRIK_OK;
}

static void release_scan(void *scan) {
  arena_rewind(&((input_scan *)scan)->source_arena, NULL);
}

centrik_status write_parquet_table(arena *arena, output *output, const table *table,
                                   const parquet_columns *added) {
  const reader *reader = table->reader;
  const table_schema *schema = &reader->sources->schema;
  parquet_content content = {.added = added, .row_size = schema->column_count};
  bool is_parquet = true;
  for (int i = 0; i < reader->options.path_count; i++)
    is_parquet &= reader->sources[i].format == &parquet_table_format;
  if (is_parquet) {
    content.sources = reader->sources;
    content.source_count = reader->options.path_count;
    return parquet_write(arena, output, &content);
  }
  input_scan *scan = NULL;
  ALLOCATE(arena, scan, 1);
  scan->reader = reader;
  scan->source_arena.error_state = arena->error_state;
  TRY(arena_defer(arena, release_scan, scan));
  ALLOCATE(arena, scan->types, schema->column_count);
  TRY(column_buffer_init(arena, schema, &scan->converted));
  TRY(infer_types(scan));
  parquet_columns input = {schema->column_count, schema->names, scan->types, read_converted_batch,
                           scan};
  content.input = &input;
  return parquet_write(arena, output, &content);
}
