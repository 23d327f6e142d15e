/* The cheapest assignment of all rows to given centers within the size bounds, by column
 * generation: transport.h solves it on each row's few cheapest centers, and its prices select the
 * next lists. With demands it is the linear relaxation, which may split a row. */
#ifndef CENTRIK_CLUSTER_BOUNDS_ASSIGNMENT_H
#define CENTRIK_CLUSTER_BOUNDS_ASSIGNMENT_H

#include "cluster/bounds/size_bounds.h"
#include "cluster/bounds/transport.h"

typedef struct bounded_assignment {
  const dataset *dataset;
  const size_bounds *bounds;
  int k;
  center_lists lists;
  transport transport;
  double supply_per_unit; /* supplies are demands times this, rounded */
  const bool *is_outlier; /* with demands, the fixed outliers; or NULL */
  int32_t *labels;        /* the center that serves most of each row; -1 for an outlier */
  double *row_costs;      /* each row's weighted cost at that center */
  double cost;            /* of the flow */
} bounded_assignment;

/* Without demands, each gives a flow within the bounds. */
typedef enum assignment_scope {
  WITHIN_LISTS,       /* optimal for the present lists */
  WITHIN_FRESH_LISTS, /* and for the cheapest centers at the present prices */
  AMONG_ALL_CENTERS
} assignment_scope;

/* Allocates in dataset->arena. *assignment must not move afterwards. */
centrik_status bounded_assignment_init(bounded_assignment *assignment, const dataset *dataset,
                                       const centrik_options *options, const size_bounds *bounds);

/* With demands: leaves these rows out of the next assignments. It borrows the flags. */
void fix_outliers(bounded_assignment *assignment, const bool *is_outlier);

/* Sets the labels and costs for the k transformed `points`, starting from the last flow. */
centrik_status assign_within_bounds(bounded_assignment *assignment, const double *points,
                                    assignment_scope scope);

/* With demands: repeats the assignment to the same points with narrower bounds on the clusters
 * whose labels violate theirs, up to round_count times. The labels may still violate the bounds. */
centrik_status round_assignment(bounded_assignment *assignment, const double *points,
                                int round_count);

/* Returns the row's scaled weight; in place of 0 a negligible one, so that it prefers near centers.
 */
static inline double get_positive_weight(const dataset *dataset, int64_t row) {
  return fmax(dataset_get_weight(dataset, row), dataset->weights.min_positive * 0x1p-24);
}

#endif
