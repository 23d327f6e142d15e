/* Simulated annealing over swap optima, in host memory.
 *
 * A trial opens, closes or moves one medoid and runs a local search around it, so it affects only a
 * small region. To let regions exchange medoids, the medoid count may differ from k, and each
 * medoid has an opening cost (a Lagrange multiplier) that rises while the count is above k and
 * falls while it is below. */
#ifndef CENTRIK_CLUSTER_KMEDOIDS_ANNEALING_H
#define CENTRIK_CLUSTER_KMEDOIDS_ANNEALING_H

#include "base/random.h"
#include "cluster/kmedoids/swap/swap_search.h"

/* The search ends when it reaches max_trials or max_work. */
typedef struct annealing_budget {
  int list_length; /* of each row's neighbor list */
  int cycle_count; /* heating and cooling cycles, which divide both limits equally */
  int64_t max_trials;
  int64_t max_work; /* neighbor list entries to read */
} annealing_budget;

/* Replaces search->medoids with the best set of k that it finds. Its costs are approximate, so the
 * exact cost can increase, and the caller must compare. */
centrik_status run_annealing(swap_search *search, annealing_budget budget, random_stream random);

#endif
