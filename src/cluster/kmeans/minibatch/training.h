/* Mini-batch k-means with moving averages and cost-based splitting, after e-means (Bessa et al.,
 * "E-Means: Scaling Laws for Mini-Batch K-Means", arXiv:2611.09501), in which a row is compared
 * with a few candidate centers (ops/minibatch/center_index.h). */
#ifndef CENTRIK_CLUSTER_KMEANS_MINIBATCH_TRAINING_H
#define CENTRIK_CLUSTER_KMEANS_MINIBATCH_TRAINING_H

#include "cluster/common/solution.h"

typedef enum training_length { TRAINING_SHORT, TRAINING_LONG } training_length;

typedef struct training_request {
  training_length length;
  int64_t max_epochs; /* positive */
  uint64_t random_key;
} training_request;

/* Returns about how many rows a training reads, if the input has at least that many. */
int64_t get_training_row_count(training_length length, int64_t k);

/* Moves the solution's centers, sets its iterations to the number of epochs, and its objective to
 * an estimate. Sets *is_resolved to false, and leaves the solution unchanged, if the rows or the
 * weights span too wide a range for the integer grid. */
centrik_status train_centers(const dataset *dataset, const training_request *request,
                             solution *solution, bool *is_resolved);

#endif
