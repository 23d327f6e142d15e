/* Cost-based splitting: a center that is cheap to remove moves to a cluster that gains more from
 * being split along its principal axis. */
#ifndef CENTRIK_CLUSTER_KMEANS_MINIBATCH_SPLITTING_H
#define CENTRIK_CLUSTER_KMEANS_MINIBATCH_SPLITTING_H

#include "cluster/kmeans/minibatch/moving_averages.h"
#include "ops/minibatch/center_index.h"

/* Moves up to an eighth of the centers, and sets successors[c] to the center that takes the rows of
 * center c: c itself unless it moved. It allocates in `scratch`. */
centrik_status split_clusters(moving_averages *averages, center_index *index, arena *scratch,
                              int32_t *successors);

#endif
