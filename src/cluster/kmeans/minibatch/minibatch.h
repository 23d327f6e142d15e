/* k-means by mini-batches: when to use them, the start, restarts, and what follows the training. */
#ifndef CENTRIK_CLUSTER_KMEANS_MINIBATCH_MINIBATCH_H
#define CENTRIK_CLUSTER_KMEANS_MINIBATCH_MINIBATCH_H

#include "cluster/common/solution.h"

/* Returns whether a fit uses mini-batches, as its algorithm or as the start of Lloyd's. It depends
 * on the options and the sizes alone. */
bool should_use_minibatches(const dataset *dataset, const centrik_options *options,
                            bool has_initial_centers);

/* Like fit_all_rows. With options->centers_only, the solution may have no labels, and an estimate
 * as its objective. */
centrik_status fit_by_minibatches(const dataset *dataset, const centrik_options *options,
                                  const double *initial_centers, solution *solution);

#endif
