/* Farthest-first order in many small data sets at once. */
#ifndef CENTRIK_CLUSTER_KCENTER_BATCHED_SAMPLING_H
#define CENTRIK_CLUSTER_KCENTER_BATCHED_SAMPLING_H

#include "cluster/common/solution.h"

/* Sets each of `count` solutions as sample_farthest_points would for the data set of its index.
 * The kernels run where those of `loaded` do, and its arena owns the solutions. All data sets are
 * unweighted, and have the metric, precision and column count of `loaded`; with a random start,
 * also its row count. The options have no radius and at most one initial row. */
centrik_status sample_farthest_points_of_each(const dataset *loaded, dataset *const *datasets,
                                              int count, const centrik_options *options,
                                              solution *solutions);

#endif
