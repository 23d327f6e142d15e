#include "io/format/row_batch.h"

#include "base/math/tolerances.h"
#include "base/numbers.h"
#include "base/vectorize.h"
#include "io/file/number.h"

#include <float.h>
#include <stdio.h>
#include <string.h>

centrik_status row_batch_init(arena *arena, const table_options *options, const source *source,
                              const selection *selection, row_batch *batch) {
  *batch = (row_batch){
      .source = source,
      .selection = selection,
      .kind = options->kind,
      .has_costs =
          (options->kind == TABLE_MATRIX && !options->is_side_file) || options->is_cost_list,
      .keeps_missing = should_keep_missing(options),
      .has_selectable_columns = options->kind <= TABLE_UNIT_VECTORS && !options->required_columns &&
                                !options->is_side_file,
      .rejects_missing = options->missing == MISSING_ERROR || options->kind >= TABLE_MATRIX};
  byte_buffer **buffers[] = {&batch->values,      &batch->weights,    &batch->demands,
                             &batch->ids,         &batch->categories, &batch->group_names,
                             &batch->skipped_rows};
  for (int i = 0; i < COUNT_OF(buffers); i++) {
    TRY(byte_buffer_create(arena, buffers[i]));
    (*buffers[i])->error_state = &batch->error_state;
  }
  ALLOCATE(arena, batch->missing_counts, selection->value_count + 2);
  ALLOCATE(arena, batch->numeric_excess, source->schema.column_count);
  return CENTRIK_OK;
}

void row_batch_clear(row_batch *batch) {
  batch->values->size = batch->weights->size = batch->ids->size = batch->skipped_rows->size = 0;
  batch->categories->size = 0;
  batch->demands->size = 0;
  batch->group_names->size = 0;
  batch->row_count = 0;
  batch->failed_column = -1;
}

/* Returns why `value` is invalid in a column with this role, or NULL if it is valid. */
static const char *get_value_error(const row_batch *batch, int64_t role, double value) {
  if (isnan(value)) return batch->rejects_missing ? "the value is missing" : NULL;
  bool is_cost = batch->has_costs && role != ROLE_WEIGHT;
  if (isinf(value) && !is_cost) return "the value is infinite";
  if (role == ROLE_WEIGHT) return value < 0 ? "the weight is negative" : NULL;
  /* The library decides whether a tiny negative value is a rounding error. */
  if (batch->kind >= TABLE_MATRIX)
    return value < -MAX_COST_ROUNDING_ERROR ? "the value is negative" : NULL;
  if (batch->kind != TABLE_COORDINATES) return NULL;
  if (role == 0) return fabs(value) > MAX_LATITUDE ? "the latitude is past 90 degrees" : NULL;
  return fabs(value) > MAX_LONGITUDE ? "the longitude is past 360 degrees" : NULL;
}

static centrik_status validate_demand(row_batch *batch, double demand) {
  if (demand >= 0 && demand < INFINITY) return CENTRIK_OK;
  int64_t column = 0;
  while (batch->source->roles[column] != ROLE_DEMAND) column++;
  batch->is_value_error = true;
  return FAIL_ROW(batch, column, "the demand is %s",
                  isnan(demand) ? "missing"
                  : demand < 0  ? "negative"
                                : "infinite");
}

centrik_status row_batch_validate_row(row_batch *batch, const pending_row *row, bool *is_skipped) {
  int64_t value_count = batch->selection->value_count;
  bool is_zero_vector = batch->kind == TABLE_UNIT_VECTORS && !batch->selection->is_categorical;
  for (int64_t column = 0; column < batch->source->schema.column_count; column++) {
    int64_t role = batch->source->roles[column];
    if (role < 0 && role != ROLE_WEIGHT) continue;
    double value = role < 0 ? row->weight : row->values[role];
    const char *message = get_value_error(batch, role, value);
    batch->is_value_error = message != NULL;
    if (message) return FAIL_ROW(batch, column, "%s", message);
    bool causes_skip = isnan(value) && (role < 0 || !batch->keeps_missing);
    batch->missing_counts[role < 0 ? value_count : role] += causes_skip;
    *is_skipped |= causes_skip;
    is_zero_vector &= role < 0 || value == 0;
  }
  if (is_zero_vector && batch->rejects_missing)
    return FAIL_ROW(batch, -1, "the row is all zeros, so it has no direction");
  batch->missing_counts[value_count + 1] += is_zero_vector;
  *is_skipped |= is_zero_vector;
  return *is_skipped ? CENTRIK_OK : validate_demand(batch, row->demand);
}

VECTORIZED static bool are_float32_exact(const double *values, int64_t count) {
  enum { CHUNK_SIZE = 256 };
  int64_t is_rounded = 0;
  for (int64_t first = 0; first < count && !is_rounded; first += CHUNK_SIZE) {
    for (int64_t i = first; i < min_int64(first + CHUNK_SIZE, count); i++)
      is_rounded |= values[i] != (float)values[i];
  }
  return !is_rounded;
}

void row_batch_finish(row_batch *batch) {
  batch->is_float32_exact =
      are_float32_exact(BUFFER_ITEMS(batch->values, double), BUFFER_COUNT(batch->values, double));
}

/* Appends an id or a group name to `names`. */
static centrik_status add_name(row_batch *batch, byte_buffer *names, const column_values *values,
                               int64_t column, int64_t row) {
  const char *text = values->strings ? values->strings[row] : NULL;
  double number = text ? 0 : values->numbers[row * values->stride];
  if (batch->kind == TABLE_EDGES && (text ? !*text : isnan(number)))
    return FAIL_ROW(batch, column, "the node is missing");
  return text ? byte_buffer_append_string(names, text, strlen(text))
              : append_number_name(names, number,
                                   schema_get_precision(&batch->source->schema, column));
}

/* Appends the name of a category, and sets *value to 0; or to NaN if it is missing. */
static centrik_status add_category(row_batch *batch, const column_values *values, int64_t row,
                                   double *value) {
  const char *text = values->strings ? values->strings[row] : NULL;
  double number = text ? 0 : values->numbers[row * values->stride];
  *value = (text ? !*text : isnan(number)) ? NAN : 0;
  if (isnan(*value)) return CENTRIK_OK;
  return text ? byte_buffer_append_string(batch->categories, text, strlen(text))
              : append_number_name(batch->categories, number, CENTRIK_FLOAT64);
}

const char *row_batch_get_text_hint(const row_batch *batch, int64_t column) {
  return batch->has_selectable_columns && batch->source->roles[column] >= 0
             ? "; " IO_OPTION_CATEGORICAL " reads the column as categories, and " IO_OPTION_EXCLUDE
               " leaves it out"
             : "";
}

static centrik_status add_row(row_batch *batch, const column_batch *input, int64_t index) {
  pending_row row;
  TRY(row_batch_begin_row(batch, &row));
  for (int64_t column = 0; column < batch->source->schema.column_count; column++) {
    const column_values *values = &input->columns[column];
    int64_t role = batch->source->roles[column];
    if (role == ROLE_ID) TRY(add_name(batch, batch->ids, values, column, index));
    if (role == ROLE_GROUP) TRY(add_name(batch, batch->group_names, values, column, index));
    if (!get_number_field(&row, role)) continue;
    double value = 0;
    if (is_categorical_role(batch->selection, role)) {
      TRY(add_category(batch, values, index, &value));
    } else if (values->strings) {
      return FAIL_ROW(batch, column, "the column has text, not numbers%s",
                      row_batch_get_text_hint(batch, column));
    } else {
      value = values->numbers[index * values->stride];
    }
    *get_number_field(&row, role) = value;
    row.is_finite &= isfinite(value) != 0;
  }
  return row_batch_end_row(batch, &row);
}

VECTORIZED static bool are_finite(const double *values, int64_t count) {
  int64_t is_infinite_or_nan = 0;
  for (int64_t i = 0; i < count; i++) is_infinite_or_nan |= !(fabs(values[i]) <= DBL_MAX);
  return !is_infinite_or_nan;
}

/* Returns whether every column is an id, unused, or a number that is valid if it is finite. */
static bool has_plain_columns(const row_batch *batch, const column_batch *input) {
  bool is_plain = batch->kind == TABLE_POINTS && !batch->selection->is_categorical;
  for (int64_t column = 0; column < batch->source->schema.column_count; column++) {
    int64_t role = batch->source->roles[column];
    is_plain &= role >= 0 ? !input->columns[column].strings
                          : role == ROLE_IGNORED || role == ROLE_MONITORED || role == ROLE_ID;
  }
  return is_plain;
}

/* Returns how many columns from `first` on are adjacent both in `input` and among the values. */
static int64_t count_adjacent_columns(const source *source, const column_batch *input,
                                      int64_t first) {
  const column_values *columns = input->columns + first;
  int64_t count = 1;
  while (first + count < source->schema.column_count &&
         source->roles[first + count] == source->roles[first] + count &&
         columns[count].numbers == columns->numbers + count &&
         columns[count].stride == columns->stride)
    count++;
  return count;
}

/* The fast path for plain columns: adds all rows at once, or none if a value is not finite. */
static centrik_status add_finite_rows(row_batch *batch, const column_batch *input) {
  const source *source = batch->source;
  int64_t width = batch->selection->value_count, id_column = -1;
  size_t size = (size_t)(input->row_count * width) * sizeof(double);
  TRY(byte_buffer_reserve(batch->values, size));
  double *values = BUFFER_ITEMS(batch->values, double);
  for (int64_t column = 0, count = 0; column < source->schema.column_count; column += count) {
    int64_t role = source->roles[column];
    count = role >= 0 ? count_adjacent_columns(source, input, column) : 1;
    if (role == ROLE_ID) id_column = column;
    column_values from = input->columns[column];
    for (int64_t row = 0; role >= 0 && row < input->row_count; row++) {
      for (int64_t i = 0; i < count; i++)
        values[row * width + role + i] = from.numbers[row * from.stride + i];
    }
  }
  if (!are_finite(values, input->row_count * width)) return CENTRIK_OK;
  for (int64_t row = 0; id_column >= 0 && row < input->row_count; row++)
    TRY(add_name(batch, batch->ids, &input->columns[id_column], id_column, row));
  batch->values->size = size;
  batch->row_count = input->row_count;
  return CENTRIK_OK;
}

void row_batch_add_columns(row_batch *batch, const column_batch *input) {
  if (input->row_count > 0 && has_plain_columns(batch, input))
    batch->status = add_finite_rows(batch, input);
  for (int64_t i = batch->row_count; i < input->row_count && batch->status == CENTRIK_OK; i++)
    batch->status = add_row(batch, input, i);
  row_batch_finish(batch);
}

centrik_status row_batch_report_error(const read_context *context, const row_batch *batch,
                                      const char *unit, int64_t position, const char *hint) {
  const source *source = batch->source;
  if (batch->status != CENTRIK_ERROR_DATA)
    return FAIL(context->arena->error_state, batch->status, "%s", batch->error_state.message);
  char column[256] = "";
  if (batch->failed_column >= 0) {
    (void)snprintf(column, sizeof column,
                   source->schema.has_header ? ", column %lld ('%.200s')" : ", column %lld",
                   (long long)batch->failed_column, source->display_names[batch->failed_column]);
  }
  return FAIL_DATA(context, "%s, %s %lld%s: %s%s", source->file.name, unit, (long long)position,
                   column, batch->error_state.message, hint);
}
