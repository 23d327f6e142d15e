/* The output of a clustering algorithm, before src/api converts it to a centrik_result. */
#ifndef CENTRIK_CLUSTER_COMMON_SOLUTION_H
#define CENTRIK_CLUSTER_COMMON_SOLUTION_H

#include "data/exec/arrays.h"

#include <string.h>

/* Values are in transformed units. The arrays are owned by the data set's arena. */
typedef struct solution {
  int k;
  double *centers;             /* k x column_count; may be NULL if center_rows is set */
  const double *input_centers; /* `centers` in input units, or NULL to use transform_invert */
  int64_t *center_rows;    /* the site of each center, by label; NULL if centers are not sites */
  double *center_gaps;     /* reduced distances for centrik_result.center_gaps, or NULL */
  row_array *labels;       /* NULL if only the centers were requested */
  row_array *distances;    /* each row's reduced distance to its center */
  bool has_bounded_labels; /* they meet size bounds, so they need not be the nearest centers */
  double *loads;           /* k sums of options.demands, or NULL */
  const struct neighbor_table *neighbors; /* NULL without options.neighbor_count */
  /* k-means: the weighted sum of reduced distances (distances_sum_reduced). k-medoids: the weighted
   * sum of distances (distances_sum). k-center: the maximum reduced distance. */
  double objective;
  double lower_bound; /* on `objective`; valid only if has_lower_bound */
  bool has_lower_bound;
  int64_t iterations;
  bool converged;
  centrik_row_list outliers; /* in no order; they still have labels and distances */
  /* With outliers, the view of the rows in which they have weight 0. `objective` is in its units.
   */
  const dataset *inliers;
  double label_seconds; /* for centrik_result.label_seconds */
} solution;

/* Copies `count` centers of dataset->column_count values. The ranges may overlap. */
static inline void copy_centers(const dataset *dataset, double *destination, const double *source,
                                int count) {
  memmove(destination, source, (size_t)(count * dataset->column_count) * sizeof *destination);
}

/* Returns a static string, for a warning, that says why there are fewer centers than requested. */
static inline const char *describe_center_shortage(const dataset *dataset) {
  if (dataset->weights.min_positive >= 0x1p-1000) return "there are too few distinct rows for more";
  return "too few distinct rows have a weight above 2^-1000 of the maximum weight";
}

#endif
