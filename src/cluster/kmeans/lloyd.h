/* Lloyd's algorithm: S. Lloyd, "Least squares quantization in PCM", IEEE Transactions on
 * Information Theory 28, 1982. An iteration moves each center to its cluster's mean, and assigns
 * each row to its nearest center. */
#ifndef CENTRIK_CLUSTER_KMEANS_LLOYD_H
#define CENTRIK_CLUSTER_KMEANS_LLOYD_H

#include "cluster/common/solution.h"
#include "ops/kmeans/partition.h"

/* Iterations always end when no row changes its label. A negative minimum turns its test off. */
typedef struct stop_rule {
  int64_t max_iterations;
  double min_shift;           /* of one iteration: the sum of the centers' squared moves */
  double min_gain;            /* of one iteration, as a fraction of the objective */
  double estimated_objective; /* used with min_gain in place of a measured objective; or 0 */
} stop_rule;

/* Allocates k centers, and a distance for each row, in the data set's arena. */
centrik_status solution_create(const dataset *dataset, int k, solution *solution);

/* Iterates from the solution's centers. No cluster is left empty; k is lowered only if the rows
 * have too few distinct values. The labels, distances and objective are those of the final centers.
 */
centrik_status run_lloyd(partition *partition, const stop_rule *stop, solution *solution);

#endif
