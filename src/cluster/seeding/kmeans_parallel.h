/* k-means||: B. Bahmani et al., "Scalable k-means++", VLDB 2012. Each of a few rounds samples
 * about 2k candidate rows by weight times reduced distance. k-means++ then selects among the
 * candidates, each weighted by the rows that are nearest to it. */
#ifndef CENTRIK_CLUSTER_SEEDING_KMEANS_PARALLEL_H
#define CENTRIK_CLUSTER_SEEDING_KMEANS_PARALLEL_H

#include "base/random.h"
#include "data/dataset/dataset.h"

/* Fills the caller's `rows` with k distinct rows, or fewer if the data set has fewer distinct
 * rows, and stores their number in `selected_count`. */
centrik_status seed_kmeans_parallel(const dataset *dataset, int k, random_stream *random,
                                    int64_t *rows, int *selected_count);

#endif
