/* Swap search for the trimmed objective, on a sample of rows and sites. Unlike a fit of the
 * inliers, it can move a center from a few far rows to a cluster of outliers. */
#ifndef CENTRIK_CLUSTER_OUTLIERS_TRIMMED_SWAPS_H
#define CENTRIK_CLUSTER_OUTLIERS_TRIMMED_SWAPS_H

#include "base/random.h"
#include "cluster/common/solution.h"
#include "cluster/outliers/trimming.h"

typedef struct swap_limits {
  double max_work; /* in costs read */
  int perturbation_count;
} swap_limits;

/* Replaces some of solution->centers, and their center_rows if it has any, where that lowers the
 * objective of the sample, and sets *has_changed. `costs` are the solution's, trimmed. */
centrik_status search_trimmed_swaps(const dataset *dataset, const centrik_options *options,
                                    cost_list costs, swap_limits limits, random_stream *random,
                                    solution *solution, bool *has_changed);

#endif
