/* Selection of k by the silhouette, for k-means, k-medoids and k-center. */
#ifndef CENTRIK_CLUSTER_K_RANGE_H
#define CENTRIK_CLUSTER_K_RANGE_H

#include "cluster/common/solution.h"

/* Solves one clustering problem for options->k. */
typedef centrik_status solve_fn(const dataset *dataset, const centrik_options *options,
                                solution *solution);

typedef struct k_selection {
  centrik_tried_k *tried; /* objectives are in transformed units */
  int64_t tried_count;
  centrik_scores scores; /* of the selected k */
} k_selection;

/* Solves for each k from options->k to options->last_k at quick effort, each time from the previous
 * centers plus one, and then at options->effort for the k of the highest silhouettes. Sets *best to
 * the solution with the highest silhouette, the lowest k on a tie. *selection must be zeroed. The
 * arrays of both are in dataset->arena. */
centrik_status select_k(const dataset *dataset, const centrik_options *options, solve_fn *solve,
                        solution *best, k_selection *selection);

#endif
