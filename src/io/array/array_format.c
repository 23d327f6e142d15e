#include "io/array/array_format.h"

#include "base/numbers.h"

#include <string.h>

enum { MAX_LISTED_ARRAYS = 12 };

typedef struct array_state {
  array array;
  int64_t next_row;
  int64_t end_row;
  array_request request; /* allocated by the first read */
} array_state;

static bool probe_array(const input_file *file, const stream *stream) {
  return detect_array_format(file, stream) != ARRAY_NONE;
}

centrik_status select_named_array(const read_context *context, const char *file_name,
                                  const char *const *names, int64_t count, int64_t *index) {
  const char *requested = context->options->array;
  if (count == 0) return FAIL_DATA(context, "%s holds no array", file_name);
  for (*index = 0; *index < count; ++*index) {
    if (requested ? strcmp(names[*index], requested) == 0 : count == 1) return CENTRIK_OK;
  }
  const char *list = "";
  for (int64_t i = 0; list && i < min_int64(count, MAX_LISTED_ARRAYS); i++)
    list = arena_format(context->arena, "%s%s%.100s", list, i ? ", " : "", names[i]);
  if (!list) return CENTRIK_ERROR_MEMORY;
  const char *ellipsis = count > MAX_LISTED_ARRAYS ? ", ..." : "";
  if (requested) {
    return FAIL_OPTION(context, IO_OPTION_ARRAY ": %s has no array '%s'; it has %s%s", file_name,
                       requested, list, ellipsis);
  }
  return FAIL_OPTION(context,
                     "%s has %lld arrays (%s%s); " IO_OPTION_ARRAY " NAME selects one as INPUT",
                     file_name, (long long)count, list, ellipsis);
}

centrik_status array_source_init(arena *arena, const array *array, const char **names,
                                 source *source) {
  table_schema *schema = &source->schema;
  array_state *state = NULL;
  ALLOCATE(arena, state, 1);
  state->end_row = INT64_MAX;
  state->array = *array;
  source->state = state;
  source->array = state->array.stream ? NULL : &state->array;
  TRY(schema_init_columns(arena, state->array.column_count, names, schema));
  schema->value_type = array_get_type(&state->array);
  schema->element_type = array_get_element_type(&state->array);
  bool is_integer = state->array.element.kind != 'f' && schema->element_type != CENTRIK_BFLOAT16;
  for (int64_t i = 0; is_integer && i < schema->column_count; i++)
    schema->types[i] = COLUMN_INTEGER;
  return CENTRIK_OK;
}

static centrik_status open_array(const open_request *request, source *source) {
  array array;
  TRY(array_open(request->context->arena, &source->file, request->stream, &array));
  return array_source_init(request->context->arena, &array, NULL, source);
}

centrik_status array_source_read_batch(arena *arena, source *source, column_batch *batch) {
  array_state *state = source->state;
  if (!state->request.values)
    TRY(array_request_init(arena, &state->array, CENTRIK_FLOAT64, &state->request));
  array_request request = state->request;
  request.first_row = state->next_row;
  request.row_count = clamp_int64(state->end_row - state->next_row, 0, request.row_count);
  if (request.row_count > 0) TRY(array_read(&state->array, &request));
  state->next_row += request.row_count;
  batch->row_count = request.row_count;
  for (int64_t column = 0; column < state->array.column_count; column++) {
    batch->columns[column] = (column_values){.numbers = (const double *)request.values + column,
                                             .stride = state->array.column_count};
  }
  return CENTRIK_OK;
}

centrik_status array_source_select_range(arena *arena, source *source, file_range range) {
  array_state *state = source->state;
  const array *array = &state->array;
  int64_t row_count = range_needs_size(range) ? array->row_count : 0;
  if (row_count < 0) {
    int64_t size = 0;
    TRY_SCOPED(arena, measure_stream_size(arena, range.path, &size));
    row_count = size / array_get_row_size(array);
  }
  state->end_row = range_get_end(range, row_count);
  state->next_row = source->start_position = (int64_t)(range.begin * (double)row_count);
  if (!array->stream || state->next_row == 0) return CENTRIK_OK;
  return stream_seek(array->stream,
                     array->data_offset + state->next_row * array_get_row_size(array));
}

const table_format array_table_format = {.probe = probe_array,
                                         .open = open_array,
                                         .read_batch = array_source_read_batch,
                                         .select_range = array_source_select_range};
