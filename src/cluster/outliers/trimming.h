/* The trimmed objective: that of all rows but the few of the highest cost. */
#ifndef CENTRIK_CLUSTER_OUTLIERS_TRIMMING_H
#define CENTRIK_CLUSTER_OUTLIERS_TRIMMING_H

#include "data/metric/host_distance.h"

typedef struct row_cost {
  double cost; /* a negative one counts as 0, and is trimmed last */
  int64_t row;
} row_cost;

/* The costs of the rows of positive weight. */
typedef struct cost_list {
  row_cost *items;
  int64_t count;
  int64_t outlier_count; /* less than `count` */
} cost_list;

typedef struct trimmed_cost {
  double sum;
  double max;
} trimmed_cost;

/* Moves the outlier_count highest costs to the front, the higher row of a tie first, and returns
 * the sum and maximum of the others. */
trimmed_cost trim_costs(cost_list costs);

static inline double get_trimmed_objective(centrik_objective objective, trimmed_cost cost) {
  return objective == CENTRIK_OBJECTIVE_LARGEST ? cost.max : cost.sum;
}

/* Returns a row's term of `objective`, given its reduced distance and its scaled weight. */
static inline double compute_row_cost(const dataset *dataset, centrik_objective objective,
                                      double reduced, double weight) {
  if (objective == CENTRIK_OBJECTIVE_LARGEST) return reduced;
  return weight *
         (objective == CENTRIK_OBJECTIVE_SUM ? reduced_to_distance(dataset, reduced) : reduced);
}

#endif
