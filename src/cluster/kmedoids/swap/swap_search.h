/* The state that all k-medoids searches share. It is created once and serves any number of local
 * searches: change the medoids, then run another. */
#ifndef CENTRIK_CLUSTER_KMEDOIDS_SWAP_SWAP_SEARCH_H
#define CENTRIK_CLUSTER_KMEDOIDS_SWAP_SWAP_SEARCH_H

#include "cluster/kmedoids/swap/top_candidates.h"

typedef struct swap_search {
  medoids *medoids;
  swap_evaluator *evaluator;
  centrik_row_list candidates; /* the sites that may become medoids, in ascending order */
  int kept_count;              /* the first kept_count medoids never change */
  int64_t max_iterations;
  int64_t iterations; /* of the last local search */
  bool converged;
  double work; /* of all eager searches so far, in (row, candidate) pairs before pruning */

  top_candidates top_candidates;
  int64_t *saved_sites; /* scratch space, with one entry per medoid */
  int64_t *new_sites;
  bool *is_cluster_claimed;
} swap_search;

/* Improves search->medoids, and sets search->iterations and search->converged. */
typedef centrik_status local_search_fn(swap_search *search);

/* Allocates the state for up to k medoids in dataset->arena. The caller first sets `candidates`,
 * kept_count and max_iterations. */
centrik_status swap_search_init(swap_search *search, const dataset *dataset, int k,
                                distance_cache cache);

/* Returns the maximum number of candidates that are evaluated at a time. */
static inline int get_batch_capacity(const swap_search *search) {
  return swap_evaluator_get_capacity(search->evaluator);
}

/* Returns the slice of `sites` from index `first`, with at most get_batch_capacity entries. */
centrik_row_list get_batch(const swap_search *search, centrik_row_list sites, int64_t first);

/* Copies the medoids' sites to search->new_sites and returns that array for the caller to edit. */
int64_t *copy_medoid_sites(swap_search *search);

/* Makes the first k entries of search->new_sites the medoids. It may change the cost's unit. */
centrik_status apply_new_sites(swap_search *search, int k);

/* Ends a batch or an iteration of a local search: records the medoids as the partial result,
 * reports progress, and returns CENTRIK_CANCELLED on request. pass_count may be fractional.
 * typical_pass_count, the expected length of this search, scales the progress. */
centrik_status finish_search_step(const swap_search *search, double pass_count,
                                  double typical_pass_count);

#endif
