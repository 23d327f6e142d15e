/* The BUILD phase of Partitioning Around Medoids: L. Kaufman and P. Rousseeuw, "Finding Groups in
 * Data", 1990, chapter 2. */
#ifndef CENTRIK_CLUSTER_KMEDOIDS_PAM_BUILD_H
#define CENTRIK_CLUSTER_KMEDOIDS_PAM_BUILD_H

#include "cluster/kmedoids/swap/swap_search.h"

/* Adds to search->medoids the candidate that lowers the cost most, the lowest site on a tie, until
 * there are k medoids or no candidates remain. */
centrik_status run_pam_build(swap_search *search, int k);

#endif
