/* The metrics by their textbook formulas, in double precision. */
#include "support.h"

static double compute_great_circle_distance(centrik_matrix rows, int64_t a, int64_t b) {
  const double radian = M_PI / 180;
  double latitude_term = sin((get_value(rows, a, 0) - get_value(rows, b, 0)) * radian / 2);
  double longitude_term = sin((get_value(rows, a, 1) - get_value(rows, b, 1)) * radian / 2);
  double cosine_product = cos(get_value(rows, a, 0) * radian) * cos(get_value(rows, b, 0) * radian);
  return 2 * 6371.0088 *
         asin(fmin(
             sqrt(latitude_term * latitude_term + cosine_product * longitude_term * longitude_term),
             1));
}

static double compute_column_range(centrik_matrix rows, int64_t column) {
  double min = INFINITY, max = -INFINITY;
  for (int64_t i = 0; i < rows.rows; i++) {
    double value = get_value(rows, i, column);
    if (value < min) min = value;
    if (value > max) max = value;
  }
  return max - min;
}

double compute_gower_reference(centrik_matrix rows, const bool *is_categorical, int64_t row,
                               int64_t site) {
  double total = 0, common_count = 0;
  for (int64_t j = 0; j < rows.columns; j++) {
    double a = get_value(rows, row, j), b = get_value(rows, site, j);
    if (isnan(a) || isnan(b)) continue;
    common_count++;
    if (a != b)
      total +=
          is_categorical && is_categorical[j] ? 1 : fabs(a - b) / compute_column_range(rows, j);
  }
  return common_count ? total / common_count : site != row;
}

double compute_reference_distance(centrik_metric metric, centrik_matrix rows, int64_t row,
                                  int64_t site) {
  if (metric == CENTRIK_METRIC_PRECOMPUTED) return get_value(rows, row, site);
  if (metric == CENTRIK_METRIC_HAVERSINE) return compute_great_circle_distance(rows, row, site);
  if (metric == CENTRIK_METRIC_GOWER) return compute_gower_reference(rows, NULL, row, site);
  struct {
    double squares, absolute_differences, max_difference, unequal, difference_count, union_count,
        dot, row_norm, site_norm;
  } sum = {0};
  for (int64_t j = 0; j < rows.columns; j++) {
    double a = get_value(rows, row, j);
    double b = get_value(rows, site, j);
    sum.squares += (a - b) * (a - b);
    sum.absolute_differences += fabs(a - b);
    sum.max_difference = fmax(sum.max_difference, fabs(a - b));
    sum.unequal += a != b;
    sum.difference_count += (a != 0) != (b != 0);
    sum.union_count += a != 0 || b != 0;
    sum.dot += a * b;
    sum.row_norm += a * a;
    sum.site_norm += b * b;
  }
  double distances[] = {
      [CENTRIK_METRIC_EUCLIDEAN] = sqrt(sum.squares),
      [CENTRIK_METRIC_COSINE] = 1 - sum.dot / sqrt(sum.row_norm * sum.site_norm),
      [CENTRIK_METRIC_SQEUCLIDEAN] = sum.squares,
      [CENTRIK_METRIC_MANHATTAN] = sum.absolute_differences,
      [CENTRIK_METRIC_CHEBYSHEV] = sum.max_difference,
      [CENTRIK_METRIC_HAMMING] = sum.unequal / (double)rows.columns,
      [CENTRIK_METRIC_JACCARD] = sum.difference_count / fmax(sum.union_count, 1),
  };
  return distances[metric];
}
