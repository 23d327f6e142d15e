#include "data/metric/host_distance.h"

#include "data/sparse/sparse_dataset.h"
#include "distance/sparse/layout.h"

/* A double has more than twice the digits of a float, so double rounding is harmless for one
 * sum, product, quotient or square root. It is not for a fused multiply-add. */
static inline double round_to_precision(bool is_single, double value) {
  return is_single ? (float)value : value;
}

static inline double compute_fma(bool is_single, double a, double b, double c) {
  return is_single ? fmaf((float)a, (float)b, (float)c) : fma(a, b, c);
}

static bool is_single_precision(const dataset *dataset) {
  return dataset->store->transform.precision == CENTRIK_FLOAT32;
}

double path_length_to_reduced(const dataset *dataset, double length) {
  return transform_cost(&dataset->store->transform, length);
}

static double compute_jaccard_distance(const double *a, const double *b, int64_t column_count) {
  int64_t difference_count = 0;
  int64_t union_count = 0;
  for (int64_t j = 0; j < column_count; j++) {
    difference_count += a[j] != b[j];
    union_count += a[j] + b[j] > 0;
  }
  return union_count ? (double)difference_count / (double)union_count : 0;
}

static double compute_gower_distance(bool is_single, const double *a, const double *b,
                                     int64_t column_count) {
  double total = 0;
  int64_t common_count = 0;
  for (int64_t j = 0; j < column_count; j++) {
    if (a[j] == 0 || b[j] == 0) continue;
    double difference = round_to_precision(is_single, fabs(a[j] - b[j]));
    total = round_to_precision(is_single, total + (difference < 1 ? difference : 1));
    common_count++;
  }
  return common_count ? round_to_precision(is_single, total / (double)common_count) : 1;
}

static inline double accumulate_distance(int operator_id, bool is_single, double sum, double a,
                                         double b) {
  double difference = round_to_precision(is_single, fabs(a - b));
  if (operator_id == OPERATOR_SQUARED_L2)
    return compute_fma(is_single, difference, difference, sum);
  if (operator_id == OPERATOR_L1) return round_to_precision(is_single, sum + difference);
  if (operator_id == OPERATOR_LINF) return difference > sum ? difference : sum;
  return sum + (a != b);
}

double compute_reduced_distance(const dataset *dataset, const double *row, const double *center) {
  int operator_id = dataset->metric->operator_id;
  bool is_single = is_single_precision(dataset);
  if (operator_id == OPERATOR_LOOKUP)
    return dataset->store->methods->get_cost(dataset->store, (int64_t)*row, (int64_t)*center);
  if (operator_id == OPERATOR_GOWER)
    return compute_gower_distance(is_single, row, center, dataset->column_count);
  const sparse_rows *sparse = dataset->store->sparse_rows;
  if (dataset->has_site_points)
    return sparse->codec->compare_rows(operator_id, sparse->buffer, (int64_t)*row,
                                       (int64_t)*center);
  if (sparse) return sparse->codec->compare_points(operator_id, row, center, dataset->column_count);
  if (operator_id == OPERATOR_JACCARD) {
    return round_to_precision(is_single,
                              compute_jaccard_distance(row, center, dataset->column_count));
  }
  double sum = 0;
  for (int64_t j = 0; j < dataset->column_count; j++)
    sum = accumulate_distance(operator_id, is_single, sum, row[j], center[j]);
  return sum;
}

double compute_arc(centrik_type precision, double squared_chord) {
  bool is_single = precision == CENTRIK_FLOAT32;
  static const int64_t terms[] = {ARCSINE_TERMS};
  double pi = round_to_precision(is_single, M_PI);
  double third_of_pi = round_to_precision(is_single, M_PI / 3);
  double square = fmin(squared_chord / 4, 1);
  bool is_short = square <= 0.25;
  if (!is_short)
    square = round_to_precision(is_single, 1 - round_to_precision(is_single, sqrt(square))) / 2;
  double series = 0;
  for (int i = (is_single ? ARCSINE_TERMS_SINGLE : ARCSINE_TERMS_DOUBLE) - 1; i >= 0; i--) {
    series = compute_fma(is_single, series, square,
                         round_to_precision(is_single, (double)terms[i]) * 0x1p-52);
  }
  double arcsine =
      round_to_precision(is_single, series * round_to_precision(is_single, sqrt(square)));
  if (is_short) return fmin(2 * arcsine, third_of_pi);
  return fmax(round_to_precision(is_single, pi - 4 * arcsine), third_of_pi);
}

double reduced_to_distance(const dataset *dataset, double reduced) {
  switch (dataset->metric->distance_mapping) {
  case DISTANCE_ROOT:
    return round_to_precision(is_single_precision(dataset), sqrt(reduced));
  case DISTANCE_ARC:
    return reduced < INFINITY ? compute_arc(dataset->store->transform.precision, reduced) : reduced;
  default:
    return reduced;
  }
}

/* The outer factor of 2 allows for the rounding of means and of reduced distances. */
double get_max_reduced_distance(const dataset *dataset) {
  double max_difference = 2 * dataset->store->max_magnitude;
  double column_count = (double)count_distance_terms(dataset);
  switch (dataset->metric->operator_id) {
  case OPERATOR_SQUARED_L2:
    return 2 * max_difference * max_difference * column_count;
  case OPERATOR_L1:
    return 2 * max_difference * column_count;
  case OPERATOR_HAMMING:
    return column_count;
  case OPERATOR_GOWER:
    return 1;
  default:
    return 2 * max_difference;
  }
}

double count_distance_roundoffs(const dataset *dataset) {
  double count = (double)(count_distance_terms(dataset) + 3);
  if (!dataset->store->sparse_rows) return count;
  return count * GET_MAX_CANCELLATION(get_type_size(dataset->store->transform.precision));
}

/* Each of three compensated sums has an error below (n u)^2 times the norms, for n terms. */
double get_absolute_distance_error(const dataset *dataset) {
  const sparse_rows *sparse = dataset->store->sparse_rows;
  if (!sparse || dataset->metric->operator_id == OPERATOR_JACCARD) return 0;
  double error =
      (double)(sparse->max_entry_count + 3) * (is_single_precision(dataset) ? 0x1p-24 : 0x1p-53);
  return 8 * error * error * sparse->max_norm;
}

double halve_reduced_distance(const dataset *dataset, double reduced) {
  const metric *metric = dataset->metric;
  if (metric->operator_id == OPERATOR_HAMMING) return ceil(reduced / 2);
  double roundoff = is_single_precision(dataset) ? 0x1p-24 : 0x1p-53;
  double lower_bound = fmax(reduced * (1 - 2 * count_distance_roundoffs(dataset) * roundoff) -
                                5 * get_absolute_distance_error(dataset),
                            0);
  if (metric->distance_mapping == DISTANCE_ARC)
    return lower_bound / (2 + sqrt(fmax(4 - lower_bound, 0)));
  if (is_squared_euclidean(metric)) return lower_bound / 4;
  /* Gower's distance is a metric only without missing values. */
  return metric->has_triangle_inequality || dataset->store->transform.is_complete ? lower_bound / 2
                                                                                  : NAN;
}

int64_t find_site_for_row(const dataset *dataset, int64_t row, const bool *is_excluded) {
  return dataset->store->methods->find_nearest_site(dataset->store, row, is_excluded);
}
