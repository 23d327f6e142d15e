/* The last step of a call that labels rows or measures distances: the host recomputes in double
 * precision what the devices' precision does not resolve. Whether it recomputes a row depends only
 * on that row, the centers and the frame. */
#ifndef CENTRIK_OPS_REFINE_LABELS_H
#define CENTRIK_OPS_REFINE_LABELS_H

#include "data/metric/input_metric.h"

struct row_array;

typedef struct given_centers {
  const double *values; /* k rows in input units, or k site indices */
  int k;
  bool has_frame; /* a fit chose the transform, and found its rounding small */
} given_centers;

/* The devices' result, in input units. */
typedef struct labelled_result {
  given_centers centers;
  struct row_array *device_distances; /* reduced, between transformed points */
  double device_objective;            /* in transformed units */
  centrik_objective objective_kind;
  bool keeps_labels; /* they need not be the nearest centers, so only distances are refined */
  int32_t *labels;
  int64_t *sizes;
  double *distances;  /* or NULL */
  int neighbor_count; /* the next two have this many entries for each row; or 0 */
  int32_t *neighbor_labels;
  double *neighbor_distances;
  double objective;
} labelled_result;

/* Returns whether refine_labels makes every label the nearest of k centers in double precision.
 * With more centers that would cost as much as a fit. */
static inline bool recomputes_all_labels(const dataset *dataset, int k) {
  return dataset->store->transform.storage_type == STORAGE_FLOAT64 && k <= PANEL_CENTERS;
}

/* Collective. Updates the labels, sizes, distances, neighbors and objective of *result. */
centrik_status refine_labels(const dataset *dataset, labelled_result *result);

/* Fills distances[row_count x k] with the metric's value for each row and center. The data set's
 * given_centers must be `centers` as points. Only for a single process. */
centrik_status compute_refined_distances(const dataset *dataset, given_centers centers,
                                         double *distances);

#endif
