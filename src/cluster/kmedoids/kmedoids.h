/* The k-medoids driver: restarts, sampling, and the stages of each effort level. */
#ifndef CENTRIK_CLUSTER_KMEDOIDS_KMEDOIDS_H
#define CENTRIK_CLUSTER_KMEDOIDS_KMEDOIDS_H

#include "cluster/common/solution.h"

/* Sets *best to the best solution of all restarts, refined according to options->effort. Its arrays
 * are in dataset->arena. The caller has validated `options`. */
centrik_status solve_kmedoids(const dataset *dataset, const centrik_options *options,
                              solution *best);

#endif
