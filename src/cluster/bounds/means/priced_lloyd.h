/* Lloyd's algorithm with a price on each center, which a proportional-integral controller moves
 * against the cluster's violation of its bounds. It meets the bounds only roughly, but an iteration
 * costs a small part of an exact assignment, and it leaves prices from which that is fast. */
#ifndef CENTRIK_CLUSTER_BOUNDS_MEANS_PRICED_LLOYD_H
#define CENTRIK_CLUSTER_BOUNDS_MEANS_PRICED_LLOYD_H

#include "cluster/bounds/alternation.h"
#include "ops/bounds/cheapest_centers.h"
#include "ops/kmeans/partition.h"

/* Changes the points and prices of search->centers, and search->assignment.labels. k must be at
 * least 2, with no outliers. In the first relocating_count iterations, it also moves the centers
 * that the prices show to be worth less than a second center elsewhere. */
centrik_status run_priced_lloyd(alternation *search, cheapest_centers *finder, partition *partition,
                                int iteration_count, int relocating_count);

#endif
