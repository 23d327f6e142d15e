/* Selects and runs the search that continues from a swap optimum at normal and thorough effort.
 * Budgets depend only on the input's dimensions and on counted work, never on time. */
#ifndef CENTRIK_CLUSTER_KMEDOIDS_REFINEMENT_H
#define CENTRIK_CLUSTER_KMEDOIDS_REFINEMENT_H

#include "base/random.h"
#include "cluster/kmedoids/swap/swap_search.h"

/* Runs the stage for `effort`, normal or thorough, from search->medoids. local_search_work is the
 * search->work of the first local search. The cost can increase, so the caller must compare. */
centrik_status refine_medoids(swap_search *search, centrik_effort effort, double local_search_work,
                              random_stream random);

#endif
