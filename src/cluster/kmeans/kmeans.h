/* k-means on all rows, on a sample or on mini-batches. The options must have been validated, and
 * the data set's arena owns the arrays of `solution`. */
#ifndef CENTRIK_CLUSTER_KMEANS_KMEANS_H
#define CENTRIK_CLUSTER_KMEANS_KMEANS_H

#include "cluster/common/solution.h"

/* Fills `solution` with the best of options->restarts runs. */
centrik_status solve_kmeans(const dataset *dataset, const centrik_options *options,
                            solution *solution);

/* Like solve_kmeans. `initial_centers` is NULL, or k transformed points that replace
 * options->init. */
centrik_status solve_kmeans_from(const dataset *dataset, const centrik_options *options,
                                 const double *initial_centers, solution *solution);

/* Assigns each row to the nearest of the data set's given centers, without updating them. */
centrik_status label_rows(const dataset *dataset, const centrik_options *options,
                          solution *solution);

#endif
