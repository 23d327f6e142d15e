/* A search for a better k-means optimum: B. Fritzke, "The breathing k-means algorithm", 2020.
 *
 * One cycle adds a few centers in the clusters with the largest error, runs Lloyd's algorithm,
 * removes as many centers of the lowest utility, and runs it again. The result is kept if the
 * objective decreases. Once these greedy cycles stop improving it, randomized cycles follow.
 * Those may also add centers at distant rows and remove a random center, as random swap does (P.
 * Franti, "Efficiency of random swap clustering", 2018). */
#ifndef CENTRIK_CLUSTER_KMEANS_BREATHING_H
#define CENTRIK_CLUSTER_KMEANS_BREATHING_H

#include "base/random.h"
#include "data/dataset/dataset.h"

typedef struct breathing_limits {
  double max_operations;            /* in total, as estimate_assignment_operations counts them */
  int64_t max_consecutive_failures; /* cycles without an improvement */
  int64_t max_iterations;           /* of one run of Lloyd's algorithm */
} breathing_limits;

/* Returns the nominal cost of assigning every row to one of k centers, without pruning. It
 * affects the search, so it depends only on the sizes. */
double estimate_assignment_operations(const dataset *dataset, int k);

/* Overwrites the k transformed `centers` with the best solution found. k must be at least 2. */
centrik_status run_breathing_search(const dataset *dataset, breathing_limits limits,
                                    random_stream *random, double *centers, int k);

#endif
