/* Eager swapping, after E. Schubert and P. Rousseeuw, "Fast and eager k-medoids clustering",
 * Information Systems 101, 2021: swaps are applied as they are found, not once per pass.
 *
 * Here a batch of candidates is evaluated at once, and its best swaps in different clusters are
 * applied together. Between passes, the top candidates are evaluated until none lowers the cost. */
#ifndef CENTRIK_CLUSTER_KMEDOIDS_SWAP_EAGER_H
#define CENTRIK_CLUSTER_KMEDOIDS_SWAP_EAGER_H

#include "cluster/kmedoids/swap/swap_search.h"

/* A local_search_fn. An iteration is one pass over the candidates. It converges when no swap lowers
 * the cost. */
centrik_status run_eager_search(swap_search *search);

/* Applies swaps until none of `sites` has one that lowers the cost. It counts no iterations. */
centrik_status run_eager_search_among(swap_search *search, centrik_row_list sites);

#endif
