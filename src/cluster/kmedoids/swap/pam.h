/* The SWAP phase of Partitioning Around Medoids: L. Kaufman and P. Rousseeuw, "Finding Groups in
 * Data", 1990, chapter 2. */
#ifndef CENTRIK_CLUSTER_KMEDOIDS_SWAP_PAM_H
#define CENTRIK_CLUSTER_KMEDOIDS_SWAP_PAM_H

#include "cluster/kmedoids/swap/swap_search.h"

/* A local_search_fn. An iteration evaluates all candidates and applies the best swap: on a tie that
 * of the lowest site, then of the lowest medoid. It converges when no swap lowers the cost. */
centrik_status run_pam_swap(swap_search *search);

#endif
