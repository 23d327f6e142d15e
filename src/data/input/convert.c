#include "data/input/convert.h"

#include "base/numbers.h"
#include "base/parallel.h"
#include "base/vectorize.h"
#include "data/input/matrix.h"
#include "data/input/scan.h"
#include "device/memory/staging.h"

#include <float.h>
#include <string.h>

/* Defines measure_floats or measure_doubles. Magnitudes are compared as integers, which
 * vectorizes and orders NaN above infinity. Subtracting a value with its lowest set bit cleared
 * leaves the value of that bit (for a power of two, at least half of it). */
#define DEFINE_MEASURE(real, bits_type, magnitude_mask)                                            \
  VECTORIZED static value_range measure_##real##s(const real *values, int64_t count) {             \
    typedef union {                                                                                \
      real value;                                                                                  \
      bits_type bits;                                                                              \
    } number;                                                                                      \
    number max_magnitude = {0};                                                                    \
    number quantum = {INFINITY};                                                                   \
    for (int64_t i = 0; i < count; i++) {                                                          \
      number magnitude = {.bits = (number){values[i]}.bits & (magnitude_mask)};                    \
      number lowest_bit = {magnitude.value -                                                       \
                           (number){.bits = magnitude.bits & (magnitude.bits - 1)}.value};         \
      bits_type candidate =                                                                        \
          ((lowest_bit.bits & (magnitude_mask)) - 1) & (magnitude_mask); /* 0 sorts last */        \
      max_magnitude.bits =                                                                         \
          magnitude.bits > max_magnitude.bits ? magnitude.bits : max_magnitude.bits;               \
      quantum.bits = candidate < quantum.bits ? candidate : quantum.bits;                          \
    }                                                                                              \
    if (quantum.value < INFINITY) quantum.bits++;                                                  \
    return (value_range){.max_magnitude = max_magnitude.value, .quantum = quantum.value};          \
  }

DEFINE_MEASURE(float, int32_t, INT32_MAX)
DEFINE_MEASURE(double, int64_t, INT64_MAX)

void range_merge(value_range *range, value_range other) {
  if (other.max_magnitude > range->max_magnitude || isnan(other.max_magnitude))
    range->max_magnitude = other.max_magnitude;
  range->quantum = fmin(range->quantum, other.quantum);
  range->was_rounded |= other.was_rounded;
}

static value_range measure_values(centrik_type type, const void *values, int64_t count) {
  value_range range =
      type == CENTRIK_FLOAT64 ? measure_doubles(values, count) : measure_floats(values, count);
  if (isfinite(range.quantum)) range.quantum = ldexp(1, ilogb(range.quantum));
  return range;
}

/* Returns whether any value changed. */
VECTORIZED static bool narrow_to_floats(const double *values, int64_t count, float *floats) {
  int64_t was_rounded = 0;
  for (int64_t i = 0; i < count; i++) {
    floats[i] = (float)values[i];
    was_rounded |= values[i] != floats[i];
  }
  return was_rounded;
}

const void *round_and_measure(centrik_type precision, double grid, double *values, int64_t count,
                              float *floats, value_range *range) {
  value_range wide = measure_values(CENTRIK_FLOAT64, values, count);
  if (precision == CENTRIK_FLOAT64) {
    for (int64_t i = 0; wide.quantum < grid && i < count; i++)
      values[i] = round_to_grid(values[i], grid);
    range_merge(range, wide);
    return values;
  }
  bool was_rounded = narrow_to_floats(values, count, floats);
  value_range narrow = measure_values(CENTRIK_FLOAT32, floats, count);
  for (int64_t i = 0; narrow.quantum < grid && i < count; i++)
    floats[i] = (float)round_to_grid(floats[i], grid);
  /* The caller rescales by max_magnitude, so it must survive overflow and underflow of a float. */
  narrow.max_magnitude = isfinite(narrow.max_magnitude)
                             ? fmax(narrow.max_magnitude, wide.max_magnitude)
                             : wide.max_magnitude;
  /* Values that underflowed to 0 must count too. */
  if (wide.quantum < FLT_TRUE_MIN) narrow.quantum = wide.quantum;
  narrow.was_rounded = was_rounded;
  range_merge(range, narrow);
  return floats;
}

bool is_zero_copy(const centrik_matrix *matrix, const transform *transform) {
  return matrix->type == transform->precision && matrix_is_dense_in_memory(matrix) &&
         transform_is_identity(transform);
}

typedef struct conversion {
  const centrik_matrix *matrix;
  const transform *transform;
  int64_t first_row;
  destination to;
  value_range ranges[PARALLEL_MAX_THREADS];
} conversion;

/* value_index counts values from the start of conversion->first_row. */
static void write_values(const conversion *conversion, int thread_index, int64_t value_index,
                         const void *values, int64_t count) {
  destination to = conversion->to;
  size_t size = get_type_size(conversion->transform->precision);
  size_t offset = to.byte_offset + (size_t)value_index * size;
  if (to.memory) memcpy(to.memory + offset, values, (size_t)count * size);
  if (to.staging) staging_write(to.staging, thread_index, offset, values, (size_t)count * size);
}

/* Measures and writes `count` values of the matrix. Compact ones are widened to floats first. */
static void forward_values(const conversion *conversion, int thread_index, int64_t value_index,
                           const char *values, int64_t count, value_range *range) {
  centrik_type type = conversion->matrix->type;
  int64_t chunk_values = is_compact_type(type) ? CONVERSION_CHUNK_VALUES : count;
  for (int64_t done = 0; done < count; done += chunk_values) {
    float floats[CONVERSION_CHUNK_VALUES];
    int64_t chunk_count = min_int64(chunk_values, count - done);
    const void *chunk = values + (size_t)done * get_type_size(type);
    if (is_compact_type(type)) {
      widen_to_floats(type, chunk, chunk_count, floats);
      chunk = floats;
    }
    range_merge(range, measure_values(get_type_precision(type), chunk, chunk_count));
    write_values(conversion, thread_index, value_index + done, chunk, chunk_count);
  }
}

/* For a matrix in memory whose values need no arithmetic. */
static void forward_batch(void *user, const row_batch *batch) {
  conversion *conversion = user;
  const centrik_matrix *matrix = conversion->matrix;
  value_range range = conversion->ranges[batch->thread_index];
  int64_t contiguous_rows = matrix_get_stride(matrix) == matrix->columns ? batch->row_count : 1;
  int64_t count = contiguous_rows * matrix->columns;
  for (int64_t row = batch->first_row; row < batch->first_row + batch->row_count;
       row += contiguous_rows) {
    forward_values(conversion, batch->thread_index, (row - conversion->first_row) * matrix->columns,
                   matrix_get_row(matrix, row), count, &range);
  }
  conversion->ranges[batch->thread_index] = range;
}

static void convert_batch(void *user, const row_batch *batch) {
  conversion *conversion = user;
  const transform *transform = conversion->transform;
  value_range range = conversion->ranges[batch->thread_index];
  int64_t width = get_transformed_width(transform);
  int64_t first_index = (batch->first_row - conversion->first_row) * width;
  normalization *normalizations = conversion->to.normalizations;
  if (normalizations) normalizations += batch->first_row - conversion->first_row;
  transform_apply_and_record(transform, batch->values, batch->row_count, normalizations);
  for (int64_t done = 0; done < batch->row_count * width; done += CONVERSION_CHUNK_VALUES) {
    float floats[CONVERSION_CHUNK_VALUES];
    int64_t count = min_int64(CONVERSION_CHUNK_VALUES, batch->row_count * width - done);
    const void *rounded = round_and_measure(transform->precision, transform->grid,
                                            batch->values + done, count, floats, &range);
    write_values(conversion, batch->thread_index, first_index + done, rounded, count);
  }
  conversion->ranges[batch->thread_index] = range;
}

centrik_status convert_rows(job *job, const centrik_matrix *matrix, const transform *transform,
                            int64_t first_row, int64_t row_count, destination to,
                            value_range *range) {
  conversion conversion = {
      .matrix = matrix, .transform = transform, .first_row = first_row, .to = to};
  for (int i = 0; i < job->thread_count; i++) conversion.ranges[i] = EMPTY_RANGE;
  bool is_only_widened = is_compact_type(matrix->type) && matrix->values &&
                         !matrix_is_sparse(matrix) && transform->precision == CENTRIK_FLOAT32 &&
                         transform_is_identity(transform);
  bool is_unchanged = is_only_widened || (!to.memory && is_zero_copy(matrix, transform));
  TRY(scan_rows(
      job, &(scan){.matrix = matrix,
                   .first_row = first_row,
                   .row_count = row_count,
                   .copies_values = !is_unchanged,
                   .visit = is_unchanged ? forward_batch : convert_batch,
                   .user = &conversion,
                   .max_thread_count = to.staging ? staging_get_thread_count(to.staging) : 0}));
  for (int i = 0; i < job->thread_count; i++) range_merge(range, conversion.ranges[i]);
  return CENTRIK_OK;
}
