/* Multilevel swap search on a graph: centers are placed on a small contraction of it, and then
 * moved to nearby nodes on each finer level. */
#ifndef CENTRIK_CLUSTER_GRAPH_MULTILEVEL_H
#define CENTRIK_CLUSTER_GRAPH_MULTILEVEL_H

#include "base/job.h"
#include "cluster/graph/node_swaps.h"

typedef struct multilevel_search {
  job *job;
  int k;
  int kept_count;     /* the first centers never move; less than k */
  cost_function cost; /* of the input graph; coarser levels have a lower exponent */
  random_stream random;
} multilevel_search;

/* Improves centers[k], which are distinct, on every level. A small graph is its own coarsest level,
 * and ends at a swap optimum. */
centrik_status run_multilevel_cycle(multilevel_search *search, const level *level, int *centers);

/* Moves centers to nearby nodes of `level` alone, with work_multiple times the work of a cycle. */
centrik_status move_centers_nearby(multilevel_search *search, const level *level,
                                   double work_multiple, int *centers);

#endif
