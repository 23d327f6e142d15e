#include "data/input/fit_transform.h"

#include "base/numbers.h"
#include "base/vectorize.h"
#include "data/input/standardize.h"

#include <string.h>

enum { MEDIAN_SAMPLE_ROWS = 31 };

VECTORIZED static void compare_and_swap_columns(double *restrict low, double *restrict high,
                                                int64_t count) {
  for (int64_t j = 0; j < count; j++) {
    double a = low[j];
    double b = high[j];
    low[j] = b < a ? b : a;
    high[j] = b < a ? a : b;
  }
}

/* An odd-even transposition sort orders all columns at once. */
static centrik_status sort_sample_columns(job *job, const centrik_matrix *matrix,
                                          const transform *transform, double *medians) {
  int64_t count = min_int64(MEDIAN_SAMPLE_ROWS, matrix->rows);
  int64_t columns = matrix->columns;
  double *sample = NULL;
  ALLOCATE(&job->arena, sample, count * (columns + 1));
  for (int64_t i = 0; i < count; i++) {
    int64_t row = (2 * i + 1) * matrix->rows / (2 * count);
    TRY(matrix_read_doubles(matrix, row, 1, sample + i * columns, job->arena.error_state));
  }
  if (transform) {
    transform_points(transform, sample, count);
    columns = get_transformed_width(transform);
  }
  for (int64_t round = 0; round < count; round++) {
    for (int64_t i = round % 2; i + 1 < count; i += 2)
      compare_and_swap_columns(sample + i * columns, sample + (i + 1) * columns, columns);
  }
  memcpy(medians, sample + count / 2 * columns, (size_t)columns * sizeof *medians);
  return CENTRIK_OK;
}

centrik_status compute_sample_medians(job *job, const centrik_matrix *matrix,
                                      const transform *transform, double *medians) {
  TRY_SCOPED(&job->arena, sort_sample_columns(job, matrix, transform, medians));
  return CENTRIK_OK;
}

centrik_status fit_transform(job *job, communicator *communicator, const centrik_matrix *matrix,
                             local_partition local, const centrik_frame *given, bool standardize,
                             transform *transform) {
  bool has_coordinates = transform->interpretation == ROWS_AS_COORDINATES;
  bool allows_affine = has_coordinates || transform->interpretation == ROWS_AS_UNIT_VECTORS;
  bool is_geographic = transform->interpretation == ROWS_AS_GEOGRAPHIC;
  if (!allows_affine && !is_geographic && transform->interpretation != ROWS_AS_MIXED) given = NULL;
  ALLOCATE(&job->arena, transform->shift, transform->column_count);
  ALLOCATE(&job->arena, transform->scale, transform->column_count);
  for (int64_t j = 0; j < transform->column_count; j++) {
    transform->shift[j] = given ? given->shift[j] : 0;
    transform->scale[j] = given ? given->scale[j] : 1;
  }
  /* Doubles are shifted to their median before narrowing, because floats are densest near 0. A mean
   * would follow one outlier. */
  bool narrows =
      has_coordinates && !storage_fits_precision(transform->storage_type, transform->precision);
  standardize = standardize && allows_affine;
  if (!given && (narrows || standardize || is_geographic)) {
    TRY(compute_sample_medians(job, matrix, NULL, transform->shift));
    if (standardize)
      TRY(fit_standardization(job, communicator, local.matrix, local.first_row, transform));
  }
  if (is_geographic)
    convert_to_unit_sphere(transform->shift[0], transform->shift[1], transform->origin);
  for (int64_t j = 0; allows_affine && j < transform->column_count; j++) {
    transform->is_affine |= transform->shift[j] != 0 || transform->scale[j] != 1;
  }
  return CENTRIK_OK;
}
