// Rounds centers to the grid of distance/quantized_prefilter.cl, in one task. If all centers lie in
// a smaller ball than the rows, their grid is finer by the ratio of the radii. CPU variant only.
#include "distance/quantized_prefilter.cl"

// Adding and subtracting this rounds a float to the nearest integer.
#define ROUNDER 0x1.8p23f

// Exceeds what single precision adds to the rounding error of a point, in quantization steps.
#define ARITHMETIC_ERROR 0.05f

INLINE real_v load_relative(points_t centers, int center, int column, global const real *origin) {
  return load_padded(get_point_values(centers, center) + column, centers.stride - column) -
         load_v(0, origin + column);
}

// Returns the distance from the origin.
INLINE real compute_center_norm(points_t centers, int center, global const real *origin) {
  real_v sum = 0;
  for (int column = 0; column < centers.stride; column += LANES) {
    real_v values = load_relative(centers, center, column, origin);
    sum = fma(values, values, sum);
  }
  return sqrt(reduce_sum(sum));
}

// Writes the center times -scale, padded with zeros to a multiple of LANES. Sets *squared_norm to
// that of the rounded point, and returns the squared rounding error.
INLINE real round_center(points_t centers, int center, global const real *origin, real scale,
                         global short *destination, int *squared_norm) {
  int_v squares = 0;
  real_v squared_errors = 0;
  for (int column = 0; column < centers.stride; column += LANES) {
    real_v exact = load_relative(centers, center, column, origin) * -scale;
    real_v rounded = (exact + ROUNDER) - ROUNDER;
    int_v integers = to_int_v(rounded);
    store_v(CONVERT_LANES(short, integers), 0, destination + column);
    squares += integers * integers;
    squared_errors = fma(exact - rounded, exact - rounded, squared_errors);
  }
  *squared_norm = reduce_sum_long(to_long_v(squares));
  return reduce_sum(squared_errors);
}

// `scale` is the rows' quantization steps per unit. `origin` is padded with zeros to a multiple of
// LANES, and quantized_centers has LANES spare words. Unless `shifts` is NULL, scaled_shifts gets
// them in quantization steps.
KERNEL quantize_centers(WORK_GROUP_PARAMETERS, global const real *center_values, int k,
                        global const real *origin, real scale, global const real *shifts,
                        global real *scaled_shifts, global int *quantized_centers,
                        global quantized_scale_t *quantized_scale) {
  DECLARE_WORK_GROUP(work_group);
  int column_count = launch.column_count;
  points_t centers = make_points(center_values, k, column_count), task;
  real radius = QUANTIZED_RADIUS / scale;
  real inflation = 1 + (column_count + 24) * ROUNDOFF; // covers the error of a computed norm
  while (claim_next_chunk(work_group, &task)) {
    real max_norm = radius / 1024, max_squared_error = 0;
    for (int center = 0; center < k; center++)
      max_norm = max(max_norm, compute_center_norm(centers, center, origin));
    real center_step = max_norm < radius ? max_norm / radius : 1; // in the rows' steps
    for (int center = 0; center < k; center++) {
      global int *header =
          quantized_centers + (long)center * (QUANTIZED_HEADER_WORDS + (column_count + 1) / 2);
      real norm = max_norm > radius ? compute_center_norm(centers, center, origin) : 0;
      bool is_projected = norm > radius;
      int squared_norm;
      real squared_error = round_center(
          centers, center, origin, is_projected ? QUANTIZED_RADIUS / norm : scale / center_step,
          (global short *)(header + QUANTIZED_HEADER_WORDS), &squared_norm);
      max_squared_error = max(max_squared_error, squared_error);
      header[0] = (int)(squared_norm * center_step * 0.5f);
      header[1] = is_projected;
      if (shifts) scaled_shifts[center] = min(shifts[center] * scale, 4.0f * QUANTIZED_RADIUS);
    }
    quantized_scale->step = 1 / scale;
    quantized_scale->score_unit = 2 * center_step;
    quantized_scale->row_error = sqrt((real)column_count) / 2 + ARITHMETIC_ERROR;
    quantized_scale->center_error =
        sqrt(max_squared_error) * inflation * center_step + ARITHMETIC_ERROR;
    quantized_scale->max_center_norm = QUANTIZED_RADIUS * center_step * inflation;
  }
}
