/* The search for a better k-means optimum on a small input. It runs on the host, where a trial
 * takes less time than a few launches would. A trial adds a cluster at a row that is sampled as in
 * k-means++, removes another cluster, and runs Hartigan's method. It is kept if the objective
 * decreases. */
#ifndef CENTRIK_CLUSTER_KMEANS_RELOCATION_H
#define CENTRIK_CLUSTER_KMEANS_RELOCATION_H

#include "base/random.h"
#include "data/dataset/dataset.h"

/* It affects the search, so it depends only on the sizes, the metric and the precision. */
bool should_use_relocation_search(const dataset *dataset, int k);

/* Overwrites the k >= 2 transformed `centers` with the best solution found at an effort above
 * quick. */
centrik_status run_relocation_search(const dataset *dataset, centrik_effort effort,
                                     random_stream *random, double *centers, int k);

#endif
