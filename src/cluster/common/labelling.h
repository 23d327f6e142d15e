/* The labels and objective of given centers, for any problem and any kind of input. */
#ifndef CENTRIK_CLUSTER_COMMON_LABELLING_H
#define CENTRIK_CLUSTER_COMMON_LABELLING_H

#include "cluster/common/solution.h"

/* Sets the labels and distances of `solution` in the data set's arena, from its centers; for a
 * graph without a matrix, or with has_site_points, from its center_rows. */
centrik_status label_by_centers(const dataset *dataset, solution *solution);

/* Sets solution->objective from its distances. */
centrik_status measure_objective(centrik_objective objective, solution *solution);

#endif
