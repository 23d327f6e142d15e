/* Iterated local search: move a few medoids at random, run the eager search, and keep the result
 * unless it is worse. It needs no neighbor lists, so it suits inputs too large for annealing. */
#ifndef CENTRIK_CLUSTER_KMEDOIDS_ITERATED_SEARCH_H
#define CENTRIK_CLUSTER_KMEDOIDS_ITERATED_SEARCH_H

#include "base/random.h"
#include "cluster/kmedoids/swap/swap_search.h"

/* Improves search->medoids in at most max_rounds rounds. It stops earlier if one more round of the
 * mean work so far would exceed max_work, which is in the units of search->work. */
centrik_status run_iterated_search(swap_search *search, double max_work, int64_t max_rounds,
                                   random_stream random);

#endif
