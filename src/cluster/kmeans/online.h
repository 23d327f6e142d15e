/* Online k-means: one batch at a time, with no state but the centers and their weights. Rows are
 * assigned exactly. */
#ifndef CENTRIK_CLUSTER_KMEANS_ONLINE_H
#define CENTRIK_CLUSTER_KMEANS_ONLINE_H

#include "cluster/common/solution.h"

/* Moves the data set's given centers, or those of a fit of it, and updates center_weights[k], which
 * is in the units of the input's weights. With options->centers_only, the solution has no labels,
 * and the objective of the centers before the move. */
centrik_status update_centers_online(const dataset *dataset, const centrik_options *options,
                                     double *center_weights, solution *solution);

#endif
