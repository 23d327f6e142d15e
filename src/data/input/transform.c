#include "data/input/transform.h"

#include "base/numbers.h"
#include "base/vectorize.h"

#include <float.h>

static inline double compute_norm(const double *point, int64_t column_count) {
  _Static_assert(NORM_CHAIN_COUNT == 4, "the sums are unrolled");
  double sums[NORM_CHAIN_COUNT] = {0};
  int64_t j = 0;
  for (; j + 4 <= column_count; j += 4) {
    for (int lane = 0; lane < 4; lane++) sums[lane] += point[j + lane] * point[j + lane];
  }
  if (j < column_count) sums[0] += point[j] * point[j];
  if (j + 1 < column_count) sums[1] += point[j + 1] * point[j + 1];
  if (j + 2 < column_count) sums[2] += point[j + 2] * point[j + 2];
  return sqrt((sums[0] + sums[1]) + (sums[2] + sums[3]));
}

static inline void multiply_values(double *values, int64_t count, double factor) {
  for (int64_t i = 0; i < count; i++) values[i] *= factor;
}

static inline void divide_values(double *values, int64_t count, double divisor) {
  for (int64_t i = 0; i < count; i++) values[i] /= divisor;
}

static inline double find_max_magnitude(const double *values, int64_t count) {
  double max_magnitude = 0;
  for (int64_t i = 0; i < count; i++)
    max_magnitude = fabs(values[i]) > max_magnitude ? fabs(values[i]) : max_magnitude;
  return max_magnitude;
}

/* A point whose norm is within `tolerance` of 1 is unchanged, so the function is idempotent. */
VECTORIZED static void scale_to_unit_length(const transform *transform, double *points,
                                            int64_t count, normalization *normalizations) {
  enum { BATCH_POINTS = 16 }; /* interleaved, to hide the latency of each point's steps */
  int64_t column_count = transform->column_count;
  double tolerance = transform->precision == CENTRIK_FLOAT32 ? 0x1p-23 : 0x1p-50;
  for (int64_t next = 0; next < count;) {
    double *pending[BATCH_POINTS];
    normalization steps[BATCH_POINTS];
    int pending_count = 0;
    for (int64_t end = min_int64(next + BATCH_POINTS, count); next < end; next++) {
      double *point = points + next * column_count;
      if (normalizations) normalizations[next] = (normalization){1, 1};
      if (!(fabs(compute_norm(point, column_count) - 1) <= tolerance))
        pending[pending_count++] = point;
    }
    /* Dividing by the largest magnitude first gives multiples of one row the same bits. */
    for (int i = 0; i < pending_count; i++) {
      steps[i].divisor = find_max_magnitude(pending[i], column_count);
      divide_values(pending[i], column_count, steps[i].divisor);
    }
    for (int i = 0; i < pending_count; i++)
      steps[i].factor = 1 / compute_norm(pending[i], column_count);
    for (int i = 0; i < pending_count; i++)
      multiply_values(pending[i], column_count, steps[i].factor);
    for (int i = 0; normalizations && i < pending_count; i++)
      normalizations[(pending[i] - points) / column_count] = steps[i];
  }
}

VECTORIZED static void shift_and_scale(const transform *transform, double *restrict points,
                                       int64_t count) {
  for (int64_t i = 0; i < count; i++, points += transform->column_count) {
    for (int64_t j = 0; j < transform->column_count; j++) {
      points[j] = (points[j] - transform->shift[j]) * transform->scale[j];
    }
  }
}

/* Taylor series on |x| <= pi/4, truncated below 2^-58. The last bits of libm's sin and cos depend
 * on its version and on the instructions that it selects at run time. */
static void compute_sine_and_cosine(double degrees, double *sine, double *cosine) {
  static const double sine_terms[] = {
      -1 / 6.0,        1 / 120.0,        -1 / 5040.0,          1 / 362880.0,
      -1 / 39916800.0, 1 / 6227020800.0, -1 / 1307674368000.0, 1 / 355687428096000.0};
  static const double cosine_terms[] = {
      -1 / 2.0,       1 / 24.0,        -1 / 720.0,         1 / 40320.0,
      -1 / 3628800.0, 1 / 479001600.0, -1 / 87178291200.0, 1 / 20922789888000.0};
  /* The reduction is exact in degrees. */
  if (fabs(degrees) > 180) degrees = remainder(degrees, 360);
  int quadrant = (degrees > 45) + (degrees > 135) - (degrees < -45) - (degrees < -135);
  double x = (degrees - 90 * quadrant) * (M_PI / 180);
  double sine_series = 0;
  double cosine_series = 0;
  for (int i = COUNT_OF(sine_terms) - 1; i >= 0; i--) {
    sine_series = (sine_series + sine_terms[i]) * (x * x);
    cosine_series = (cosine_series + cosine_terms[i]) * (x * x);
  }
  double sin_x = x + x * sine_series;
  double cos_x = 1 + cosine_series;
  const double sines[] = {sin_x, cos_x, -sin_x, -cos_x};
  *sine = sines[(quadrant + 4) % 4];
  *cosine = sines[(quadrant + 5) % 4];
}

/* Adding 0 turns -0 into 0, so that equal locations have equal bits. */
void convert_to_unit_sphere(double latitude, double longitude, double point[3]) {
  double sin_latitude = 0, cos_latitude = 0, sin_longitude = 0, cos_longitude = 0;
  compute_sine_and_cosine(fabs(latitude) <= 90 ? latitude : NAN, &sin_latitude, &cos_latitude);
  compute_sine_and_cosine(longitude, &sin_longitude, &cos_longitude);
  point[0] = cos_latitude * cos_longitude + 0.0;
  point[1] = cos_latitude * sin_longitude + 0.0;
  point[2] = sin_latitude + 0.0;
}

/* In descending order, because each row grows from 2 values to 3. */
static void convert_locations(const transform *transform, double *points, int64_t count) {
  for (int64_t i = count - 1; i >= 0; i--) {
    convert_to_unit_sphere(points[2 * i], points[2 * i + 1], points + 3 * i);
    for (int j = 0; j < 3; j++) points[3 * i + j] -= transform->origin[j];
  }
}

/* Returns atan2(y, x) in degrees, with the same bits on every host. Each step takes the error e,
 * which starts below pi/2, to e - sin(e). */
static double compute_angle(double y, double x) {
  double radius = sqrt(x * x + y * y);
  double degrees = x >= 0 ? 0 : y < 0 ? -180 : 180;
  for (int step = 0; step < 5 && radius > 0; step++) {
    double sine = 0, cosine = 0;
    compute_sine_and_cosine(degrees, &sine, &cosine);
    degrees += (y * cosine - x * sine) / radius * (180 / M_PI);
  }
  return degrees;
}

/* The inverse of convert_locations. A point that is off the sphere is projected onto it. */
static void convert_to_degrees(const transform *transform, double *points, int64_t count) {
  for (int64_t i = 0; i < count; i++) {
    double x = points[3 * i] + transform->origin[0], y = points[3 * i + 1] + transform->origin[1],
           z = points[3 * i + 2] + transform->origin[2];
    points[2 * i] = fmax(-90, fmin(compute_angle(z, sqrt(x * x + y * y)), 90));
    points[2 * i + 1] = compute_angle(y, x);
  }
}

static void convert_to_boolean(double *values, int64_t count) {
  for (int64_t i = 0; i < count; i++)
    values[i] = isfinite(values[i]) ? (double)(values[i] != 0) : NAN;
}

/* Numbers saturate at this many column ranges, where a float still has a fraction. */
#define MAX_MIXED_NUMBER 0x1p20

/* Returns the point value of a number or a code, which is never 0; NaN if `value` is invalid. The
 * range of a numeric column becomes [1, 2], so no difference is subnormal. No code becomes 1. */
static double convert_mixed_value(const transform *transform, int64_t column, double value) {
  if (is_categorical_column(transform, column))
    return is_category_code(value) ? value + 2 * (value >= 0) : NAN;
  if (fabs(value) > MAX_INPUT_MAGNITUDE) return NAN;
  double scaled = (value - transform->shift[column]) * transform->scale[column] + 1;
  if (fabs(scaled) > MAX_MIXED_NUMBER) return copysign(MAX_MIXED_NUMBER, scaled);
  return scaled == 0 ? 0x1p-53 : scaled;
}

/* Prepares rows for OPERATOR_GOWER, to which 0 is a missing value. A row with no value gets values
 * that no other row has: it is then 1 from those rows, and 0 from itself, as searches require. */
static void convert_mixed_rows(const transform *transform, double *points, int64_t count) {
  int64_t column_count = transform->column_count;
  for (double *point = points; point < points + count * column_count; point += column_count) {
    bool is_empty = true;
    for (int64_t j = 0; j < column_count; j++) {
      is_empty &= isnan(point[j]) != 0;
      point[j] = isnan(point[j]) ? 0 : convert_mixed_value(transform, j, point[j]);
    }
    for (int64_t j = 0; is_empty && j < column_count; j++)
      point[j] = is_categorical_column(transform, j) ? 1 : 2 * MAX_MIXED_NUMBER;
  }
}

static void saturate_values(double *values, int64_t count) {
  for (int64_t i = 0; i < count; i++) {
    if (fabs(values[i]) > MAX_SAFE_MAGNITUDE) values[i] = copysign(MAX_SAFE_MAGNITUDE, values[i]);
  }
}

void transform_apply_and_record(const transform *transform, double *points, int64_t count,
                                normalization *normalizations) {
  if (transform->interpretation == ROWS_AS_GEOGRAPHIC) convert_locations(transform, points, count);
  if (transform->interpretation == ROWS_AS_BOOLEAN)
    convert_to_boolean(points, count * transform->column_count);
  if (transform->interpretation == ROWS_AS_MIXED) convert_mixed_rows(transform, points, count);
  if (transform->is_affine) shift_and_scale(transform, points, count);
  if (transform->interpretation == ROWS_AS_UNIT_VECTORS)
    scale_to_unit_length(transform, points, count, normalizations);
  if (transform->exponent)
    multiply_values(points, count * transform->column_count, ldexp(1, transform->exponent));
  if (transform->saturates) saturate_values(points, count * transform->column_count);
}

void transform_apply(const transform *transform, double *points, int64_t count) {
  transform_apply_and_record(transform, points, count, NULL);
}

/* A difference of multiples of the grid is one too, and its square is 0 or at least grid^2. */
double select_grid(const metric *metric, centrik_type precision) {
  if (metric->interpretation == ROWS_AS_CATEGORICAL || metric->interpretation == ROWS_AS_BOOLEAN)
    return 0;
  double min_normal = precision == CENTRIK_FLOAT32 ? FLT_MIN : DBL_MIN;
  return is_squared_euclidean(metric) ? sqrt(min_normal) : min_normal;
}

VECTORIZED static void round_values(centrik_type precision, double grid, double *values,
                                    int64_t count) {
  for (int64_t i = 0; precision == CENTRIK_FLOAT32 && i < count; i++) values[i] = (float)values[i];
  for (int64_t i = 0; i < count; i++) values[i] = round_to_grid(values[i], grid);
}

double transform_cost(const transform *transform, double cost) {
  cost = round_to_storage(transform->storage_type, cost);
  if (transform->exponent) cost = ldexp(cost, transform->exponent);
  if (transform->precision == CENTRIK_FLOAT32) cost = (float)cost;
  return round_to_grid(cost, transform->grid) + 0.0;
}

void transform_points(const transform *transform, double *points, int64_t count) {
  transform_apply(transform, points, count);
  round_values(transform->precision, transform->grid, points,
               count * get_transformed_width(transform));
}

void transform_invert(const transform *transform, double *points, int64_t count) {
  int64_t column_count = transform->column_count;
  if (transform->interpretation == ROWS_AS_GEOGRAPHIC) convert_to_degrees(transform, points, count);
  if (transform->exponent)
    multiply_values(points, count * column_count, ldexp(1, -transform->exponent));
  for (int64_t i = 0; transform->is_affine && i < count; i++) {
    double *point = points + i * column_count;
    for (int64_t j = 0; j < column_count; j++)
      point[j] = point[j] / transform->scale[j] + transform->shift[j];
  }
  storage_type type = transform->storage_type;
  for (int64_t i = 0; i < count * column_count; i++) points[i] = round_to_storage(type, points[i]);
}

void round_to_input_type(const transform *transform, double *points, int64_t count) {
  if (transform->interpretation == ROWS_AS_UNIT_VECTORS)
    scale_to_unit_length(transform, points, count, NULL);
  transform_invert(transform, points, count);
  transform_points(transform, points, count);
}
