/* Bulk conversion of input rows to transformed values, which also measures their range. */
#ifndef CENTRIK_DATA_INPUT_CONVERT_H
#define CENTRIK_DATA_INPUT_CONVERT_H

#include "base/job.h"
#include "data/input/transform.h"

typedef struct value_range {
  double max_magnitude; /* not finite if some value is not */
  /* A power of two that divides every value before its rounding to the grid; infinite while all
   * values are 0. */
  double quantum;
  bool was_rounded; /* the rounding to the precision changed some value */
} value_range;

#define EMPTY_RANGE ((value_range){.quantum = INFINITY})

/* Extends *range to include `other`. */
void range_merge(value_range *range, value_range other);

enum { CONVERSION_CHUNK_VALUES = 2048 };

/* Rounds count <= CONVERSION_CHUNK_VALUES values to `precision` and then to `grid`, and extends
 * *range by them. Returns the rounded values: `floats` in single precision, otherwise `values`. */
const void *round_and_measure(centrik_type precision, double grid, double *values, int64_t count,
                              float *floats, value_range *range);

/* Returns whether the transform changes no value and the matrix is in memory with a small stride,
 * so that devices can read it in place. */
bool is_zero_copy(const centrik_matrix *matrix, const transform *transform);

/* Where transformed rows are written: to `memory` or to `staging`, whichever is not NULL. */
typedef struct destination {
  char *memory;
  struct staging *staging;
  size_t byte_offset;            /* of the first row */
  normalization *normalizations; /* receives that of each row; or NULL */
} destination;

#define NO_DESTINATION ((destination){0})

/* Transforms rows [first_row, first_row + row_count), writes them to `to`, and extends *range. */
centrik_status convert_rows(job *job, const centrik_matrix *matrix, const transform *transform,
                            int64_t first_row, int64_t row_count, destination to,
                            value_range *range);

#endif
