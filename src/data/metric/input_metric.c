#include "data/metric/input_metric.h"

#include "base/geometry.h"
#include "base/numbers.h"
#include "base/vectorize.h"
#include "data/metric/host_distance.h"

#include <string.h>

/* A smaller sum of squares may have lost terms to underflow. It is computed again from differences
 * that are multiplied by UNDERFLOW_FACTOR. */
#define MIN_ACCURATE_SQUARE 0x1p-900
#define UNDERFLOW_FACTOR 0x1p600

bool supports_input_metric(const dataset *dataset) {
  row_interpretation interpretation = dataset->metric->interpretation;
  return interpretation != ROWS_AS_CATEGORICAL && interpretation != ROWS_AS_BOOLEAN &&
         !dataset->store->path_finder && !dataset->store->sparse_rows;
}

transform get_unrounded_transform(const dataset *dataset) {
  transform unrounded = dataset->store->transform;
  unrounded.precision = CENTRIK_FLOAT64;
  unrounded.exponent = 0;
  unrounded.grid = 0;
  unrounded.saturates = false;
  /* A shift does not change a difference, but its rounding would. */
  if (unrounded.interpretation == ROWS_AS_COORDINATES) unrounded.is_affine = false;
  return unrounded;
}

const double *get_input_point(const transform *unrounded, const double *row, double *scratch) {
  if (unrounded->interpretation == ROWS_AS_COORDINATES ||
      unrounded->interpretation == ROWS_AS_COSTS || unrounded->interpretation == ROWS_AS_MIXED)
    return row;
  memcpy(scratch, row, (size_t)unrounded->column_count * sizeof *row);
  transform_apply(unrounded, scratch, 1);
  return scratch;
}

/* The last panel is padded with the last center. */
static centrik_status create_panels(input_metric *metric) {
  int64_t padded_count = round_up(metric->k, PANEL_CENTERS);
  int64_t width = metric->width;
  ALLOCATE(metric->dataset->arena, metric->panels, padded_count * width);
  for (int64_t i = 0; i < padded_count; i++) {
    const double *center = metric->centers + min_int64(i, metric->k - 1) * width;
    double *lane = metric->panels + (i - i % PANEL_CENTERS) * width + i % PANEL_CENTERS;
    for (int64_t j = 0; j < width; j++) lane[j * PANEL_CENTERS] = center[j];
  }
  return CENTRIK_OK;
}

centrik_status input_metric_init(input_metric *metric, const dataset *dataset,
                                 const double *centers, int k) {
  transform unrounded = get_unrounded_transform(dataset);
  *metric = (input_metric){dataset, unrounded, get_transformed_width(&unrounded), .k = k};
  ALLOCATE(dataset->arena, metric->centers, k * dataset->column_count);
  memcpy(metric->centers, centers,
         (size_t)(k * dataset->store->shape.center_width) * sizeof *centers);
  if (is_precomputed(dataset->metric) || is_gower(dataset->metric)) return CENTRIK_OK;
  transform_apply(&unrounded, metric->centers, k);
  ALLOCATE(dataset->arena, metric->column_scales, metric->width);
  for (int64_t j = 0; j < metric->width; j++) {
    metric->column_scales[j] =
        unrounded.interpretation == ROWS_AS_COORDINATES ? unrounded.scale[j] : 1;
    metric->has_column_scales |= metric->column_scales[j] != 1;
  }
  return create_panels(metric);
}

static inline double accumulate_difference(int operator_id, double sum, double difference) {
  if (operator_id == OPERATOR_SQUARED_L2) return sum + difference * difference;
  if (operator_id == OPERATOR_L1) return sum + fabs(difference);
  return fabs(difference) > sum ? fabs(difference) : sum;
}

static const double *get_center(const input_metric *metric, int center) {
  return metric->centers + center * metric->width;
}

static double reduce_differences(const input_metric *metric, const double *point, int center,
                                 double factor) {
  const double *values = get_center(metric, center);
  double sum = 0;
  for (int64_t j = 0; j < metric->width; j++) {
    sum = accumulate_difference(metric->dataset->metric->operator_id, sum,
                                (point[j] - values[j]) * metric->column_scales[j] * factor);
  }
  return sum;
}

/* Two rows with no value are equal, as in convert_mixed_rows. */
static double measure_gower_distance(const transform *transform, const double *a, const double *b) {
  double total = 0;
  int64_t common_count = 0;
  bool has_value = false;
  for (int64_t j = 0; j < transform->column_count; j++) {
    has_value |= !isnan(a[j]) || !isnan(b[j]);
    double difference = a[j] - b[j];
    if (isnan(difference)) continue;
    if (!is_categorical_column(transform, j)) difference *= transform->scale[j];
    total += fabs(difference) < 1 ? fabs(difference) : 1;
    common_count++;
  }
  return common_count ? total / (double)common_count : has_value;
}

input_distance measure_input_distance(const input_metric *metric, const double *point, int center) {
  double reduced = 0;
  if (is_gower(metric->dataset->metric)) {
    reduced = measure_gower_distance(&metric->transform, point, get_center(metric, center));
  } else if (!metric->panels) {
    reduced = point[(int64_t)metric->centers[center]] + 0.0;
  } else if (is_squared_euclidean(metric->dataset->metric) && !metric->has_column_scales) {
    reduced = compute_squared_distance(point, get_center(metric, center), metric->width);
  } else {
    reduced = reduce_differences(metric, point, center, 1);
  }
  if (!is_squared_euclidean(metric->dataset->metric)) return (input_distance){reduced, reduced};
  if (reduced >= MIN_ACCURATE_SQUARE) return (input_distance){reduced, sqrt(reduced)};
  double magnified = reduce_differences(metric, point, center, UNDERFLOW_FACTOR);
  return (input_distance){reduced, sqrt(magnified) / UNDERFLOW_FACTOR};
}

__attribute__((always_inline)) static inline void
reduce_lanes(int operator_id, const input_metric *metric, const double *point,
             const double *restrict panel, double *restrict reduced) {
  for (int lane = 0; lane < PANEL_CENTERS; lane++) reduced[lane] = 0;
  for (int64_t j = 0; j < metric->width; j++, panel += PANEL_CENTERS) {
    double value = point[j];
    double scale = metric->column_scales[j];
    /* GCC vectorizes this loop only if it is not unrolled first. */
#pragma GCC unroll 4
    for (int lane = 0; lane < PANEL_CENTERS; lane++)
      reduced[lane] =
          accumulate_difference(operator_id, reduced[lane], (value - panel[lane]) * scale);
  }
}

enum { VECTOR_LANES = 4, PANEL_VECTORS = PANEL_CENTERS / VECTOR_LANES };
typedef double double_vector __attribute__((vector_size(VECTOR_LANES * sizeof(double))));

/* Like reduce_lanes for the most common case, with the sums in registers. It writes only the first
 * vector_count vectors. */
__attribute__((always_inline)) static inline void sum_lane_squares(int vector_count, int64_t width,
                                                                   const double *point,
                                                                   const double *panel,
                                                                   double *reduced) {
  double_vector sums[PANEL_VECTORS] = {0};
  for (int64_t j = 0; j < width; j++, panel += PANEL_CENTERS) {
#pragma GCC unroll 4
    for (int64_t i = 0; i < vector_count; i++) {
      double_vector difference;
      memcpy(&difference, panel + i * VECTOR_LANES, sizeof difference);
      difference -= point[j];
      sums[i] += difference * difference;
    }
  }
#pragma GCC unroll 4
  for (int64_t i = 0; i < vector_count; i++) {
    double_vector sum = sums[i];
    memcpy(reduced + i * VECTOR_LANES, &sum, sizeof sum);
  }
}

/* Writes the reduced distances to up to PANEL_CENTERS centers from index `first`. */
VECTORIZED static void reduce_panel(const input_metric *metric, const double *point, int first,
                                    double *reduced) {
  int operator_id = metric->dataset->metric->operator_id;
  if (!metric->panels) {
    for (int lane = 0; lane < min_int64(PANEL_CENTERS, metric->k - first); lane++)
      reduced[lane] = measure_input_distance(metric, point, first + lane).reduced;
    return;
  }
  const double *panel = metric->panels + first * metric->width;
  if (operator_id == OPERATOR_L1) {
    reduce_lanes(OPERATOR_L1, metric, point, panel, reduced);
  } else if (operator_id == OPERATOR_LINF) {
    reduce_lanes(OPERATOR_LINF, metric, point, panel, reduced);
  } else if (metric->has_column_scales) {
    reduce_lanes(OPERATOR_SQUARED_L2, metric, point, panel, reduced);
  } else if (metric->k - first <= PANEL_CENTERS / 2) {
    sum_lane_squares(PANEL_VECTORS / 2, metric->width, point, panel, reduced);
  } else {
    sum_lane_squares(PANEL_VECTORS, metric->width, point, panel, reduced);
  }
}

/* Returns the rounding error of the L-infinity distance, signed as the exact one minus the rounded
 * one (Knuth's two-sum). */
static double get_max_difference_error(const input_metric *metric, const double *point,
                                       const double *center) {
  double max_difference = -1;
  double max_error = 0;
  for (int64_t j = 0; j < metric->width; j++) {
    double difference = point[j] - center[j];
    double center_part = point[j] - difference;
    double error = (point[j] - (difference + center_part)) + (center_part - center[j]);
    error *= copysign(metric->column_scales[j], difference);
    difference = fabs(difference * metric->column_scales[j]);
    if (difference < max_difference || (difference == max_difference && error <= max_error))
      continue;
    max_difference = difference;
    max_error = error;
  }
  return max_error;
}

/* For centers at equal rounded distances: returns whether `center` is nearer than `other` by more
 * than the rounding error of their difference, in which what the distances share cancels. */
static bool is_nearer_by_difference(const input_metric *metric, const double *point, int center,
                                    int other, double reduced) {
  int operator_id = metric->dataset->metric->operator_id;
  if (!metric->panels) return false;
  const double *a = get_center(metric, center);
  const double *b = get_center(metric, other);
  if (operator_id == OPERATOR_LINF)
    return get_max_difference_error(metric, point, a) < get_max_difference_error(metric, point, b);
  double factor = reduced < MIN_ACCURATE_SQUARE ? UNDERFLOW_FACTOR : 1;
  double sum = 0;
  double magnitude = 0;
  for (int64_t j = 0; j < metric->width; j++) {
    double scale = metric->column_scales[j];
    double value = point[j];
    if (operator_id == OPERATOR_L1) value = fmin(fmax(value, fmin(a[j], b[j])), fmax(a[j], b[j]));
    double to_a = (value - a[j]) * scale * factor;
    double to_b = (value - b[j]) * scale * factor;
    double gap = operator_id == OPERATOR_L1 ? 1 : (b[j] - a[j]) * scale * factor;
    sum += operator_id == OPERATOR_L1 ? fabs(to_a) - fabs(to_b) : gap * (to_a + to_b);
    magnitude += fabs(gap) * (fabs(to_a) + fabs(to_b));
  }
  return sum < -magnitude * (double)(metric->width + 4) * 0x1p-53;
}

int find_nearest_input_center(const input_metric *metric, const double *point) {
  int nearest = 0;
  double min_reduced = INFINITY;
  for (int first = 0; first < metric->k; first += PANEL_CENTERS) {
    double reduced[PANEL_CENTERS];
    reduce_panel(metric, point, first, reduced);
    for (int lane = 0; lane < min_int64(PANEL_CENTERS, metric->k - first); lane++) {
      bool is_nearer = reduced[lane] < min_reduced;
      if (reduced[lane] == min_reduced)
        is_nearer = is_nearer_by_difference(metric, point, first + lane, nearest, min_reduced);
      nearest = is_nearer ? first + lane : nearest;
      min_reduced = reduced[lane] < min_reduced ? reduced[lane] : min_reduced;
    }
  }
  return nearest;
}

input_distance unscale_reduced_distance(const dataset *dataset, double reduced) {
  int exponent = -dataset->store->transform.exponent;
  bool is_square = is_squared_euclidean(dataset->metric);
  double length = is_square ? sqrt(reduced) : reduced;
  if (exponent == 0) return (input_distance){reduced, length};
  return (input_distance){ldexp(reduced, is_square ? 2 * exponent : exponent),
                          ldexp(length, exponent)};
}

double get_metric_value(const dataset *dataset, input_distance distance) {
  const metric *metric = dataset->metric;
  double value = metric->distance_mapping == DISTANCE_ROOT ? distance.length : distance.reduced;
  if (metric->distance_mapping == DISTANCE_ARC) value = compute_arc(CENTRIK_FLOAT64, value);
  double no_path_cost = dataset->store->no_path_cost;
  return no_path_cost > 0 && value >= no_path_cost ? INFINITY : value * metric->unit;
}

double get_weighted_square(input_distance distance, double weight) {
  return distance.reduced >= MIN_ACCURATE_SQUARE ? weight * distance.reduced
                                                 : weight * distance.length * distance.length;
}
