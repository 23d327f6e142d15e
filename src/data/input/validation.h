/* Validation of input values. Each failure is CENTRIK_ERROR_DATA. `noun` is "row" or "center",
 * and `row` is the index that the message gives. */
#ifndef CENTRIK_DATA_INPUT_VALIDATION_H
#define CENTRIK_DATA_INPUT_VALIDATION_H

#include "data/input/convert.h"

/* Always fails, for a `value` that is NaN or whose magnitude exceeds MAX_INPUT_MAGNITUDE. */
centrik_status reject_value(error_state *error_state, const char *noun, int64_t row, int64_t column,
                            double value);

/* Fails unless values[column_count], in input units, is a valid row under `interpretation`. `shift`
 * is subtracted before the test for a zero vector; it may be NULL. */
centrik_status validate_row(row_interpretation interpretation, const double *values,
                            const double *shift, int64_t column_count, const char *noun,
                            int64_t row, error_state *error_state);

/* Fails unless 0 <= weight <= MAX_INPUT_MAGNITUDE. */
centrik_status validate_weight(double weight, int64_t row, error_state *error_state);

/* Always fails, for a matrix whose transformed range is invalid. The message names its first
 * invalid value; first_row is the index of the matrix's first row. */
centrik_status report_invalid_value(job *job, const centrik_matrix *matrix,
                                    const transform *transform, const char *noun,
                                    int64_t first_row);

/* Calls report_invalid_value unless `range`, which includes the transformed matrix, is finite and
 * within MAX_INPUT_MAGNITUDE apart from transform->exponent. */
centrik_status validate_range(job *job, value_range range, const centrik_matrix *matrix,
                              const transform *transform, const char *noun, int64_t first_row);

#endif
