#include "data/input/validation.h"

#include "data/input/matrix.h"

#include <inttypes.h>

centrik_status reject_value(error_state *error_state, const char *noun, int64_t row, int64_t column,
                            double value) {
  const char *reason = isinf(value) ? "infinite" : "beyond the limit of 1e150";
  return FAIL(error_state, CENTRIK_ERROR_DATA, "%s %" PRId64 ", column %" PRId64 " is %s", noun,
              row, column, isnan(value) ? "NaN" : reason);
}

centrik_status validate_row(row_interpretation interpretation, const double *values,
                            const double *shift, int64_t column_count, const char *noun,
                            int64_t row, error_state *error_state) {
  bool is_zero = true;
  for (int64_t j = 0; j < column_count; j++) {
    is_zero &= values[j] == (shift ? shift[j] : 0);
    if (!(fabs(values[j]) <= MAX_INPUT_MAGNITUDE))
      return reject_value(error_state, noun, row, j, values[j]);
  }
  if (interpretation == ROWS_AS_GEOGRAPHIC && fabs(values[0]) > 90) {
    return FAIL(error_state, CENTRIK_ERROR_DATA,
                "%s %" PRId64
                ", column 0 is a latitude of %g, past 90 degrees; the haversine metric "
                "takes latitude first, then longitude",
                noun, row, values[0]);
  }
  if (!is_zero || interpretation != ROWS_AS_UNIT_VECTORS) return CENTRIK_OK;
  return FAIL(error_state, CENTRIK_ERROR_DATA,
              "%s %" PRId64 " is all zeros, so it has no direction for the cosine metric", noun,
              row);
}

centrik_status validate_weight(double weight, int64_t row, error_state *error_state) {
  if (weight >= 0 && weight <= MAX_INPUT_MAGNITUDE) return CENTRIK_OK;
  const char *reason = weight < 0 ? "negative" : "infinite or beyond 1e150";
  return FAIL(error_state, CENTRIK_ERROR_DATA, "the weight of row %" PRId64 " is %s", row,
              isnan(weight) ? "NaN" : reason);
}

static centrik_status validate_mixed_row(const transform *transform, const double *values,
                                         const char *noun, int64_t row, error_state *error_state) {
  for (int64_t j = 0; j < transform->column_count; j++) {
    if (fabs(values[j]) > MAX_INPUT_MAGNITUDE)
      return reject_value(error_state, noun, row, j, values[j]);
    if (isnan(values[j]) || !is_categorical_column(transform, j) || is_category_code(values[j]))
      continue;
    return FAIL(error_state, CENTRIK_ERROR_DATA,
                "%s %" PRId64 ", column %" PRId64
                " is %.17g, but a category code must be an integer of magnitude at most 2^52",
                noun, row, j, values[j]);
  }
  return CENTRIK_OK;
}

/* `values` is scratch for one row. */
static centrik_status validate_sparse_row(const centrik_matrix *matrix, int64_t row,
                                          row_interpretation interpretation, const char *noun,
                                          double *values, error_state *error_state) {
  int64_t first = matrix->row_offsets[row];
  int64_t count = matrix->row_offsets[row + 1] - first;
  read_entry_values(matrix, first, count, values);
  for (int64_t i = 0; i < count; i++) {
    if (!(fabs(values[i]) <= MAX_INPUT_MAGNITUDE))
      return reject_value(error_state, noun, row, matrix->column_indices[first + i], values[i]);
  }
  return validate_row(interpretation, values, NULL, count, noun, row, error_state);
}

centrik_status report_invalid_value(job *job, const centrik_matrix *matrix,
                                    const transform *transform, const char *noun,
                                    int64_t first_row) {
  error_state *error_state = job->arena.error_state;
  double *values = NULL;
  ALLOCATE(&job->arena, values, matrix->columns);
  for (int64_t row = 0; row < matrix->rows; row++) {
    if (matrix_is_sparse(matrix) && transform->interpretation != ROWS_AS_GEOGRAPHIC) {
      TRY(validate_sparse_row(matrix, row, transform->interpretation, noun, values, error_state));
      continue;
    }
    TRY(matrix_read_doubles(matrix, row, 1, values, error_state));
    TRY(transform->interpretation == ROWS_AS_MIXED
            ? validate_mixed_row(transform, values, noun, first_row + row, error_state)
            : validate_row(transform->interpretation, values, transform->shift, matrix->columns,
                           noun, first_row + row, error_state));
  }
  return FAIL(error_state, CENTRIK_ERROR_DATA,
              "some %s is beyond the limit of 1e150 once it is shifted "
              "and scaled",
              noun);
}

centrik_status validate_range(job *job, value_range range, const centrik_matrix *matrix,
                              const transform *transform, const char *noun, int64_t first_row) {
  if (ldexp(range.max_magnitude, -transform->exponent) <= MAX_INPUT_MAGNITUDE * 1.000001)
    return CENTRIK_OK;
  if (matrix->values || matrix->read)
    return report_invalid_value(job, matrix, transform, noun, first_row);
  return FAIL(job->arena.error_state, CENTRIK_ERROR_DATA,
              "a path length of %g is beyond the limit of 1e150", range.max_magnitude);
}
