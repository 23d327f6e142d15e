/* An exact search for each row's nearest centers that skips most distances at a large k:
 * cl/kernels/neighbors/find_neighbors_pruned.cl. Every function takes a view of one shard, and none
 * is collective. */
#ifndef CENTRIK_OPS_NEIGHBORS_PRUNED_SEARCH_H
#define CENTRIK_OPS_NEIGHBORS_PRUNED_SEARCH_H

#include "ops/neighbors/neighbor_arrays.h"

typedef struct pruned_search {
  const dataset *dataset;
  neighbor_arrays arrays;
  pass pass; /* fills the lists, except those that pruned_search_finish must */
} pruned_search;

/* Returns whether the shard's kernel variant, precision and metric allow the search. */
bool can_prune_search(const dataset *dataset);

/* Returns whether to use the search in place of an exhaustive pass on `arrays`. */
bool should_prune_neighbors(const dataset *dataset, const neighbor_arrays *arrays);

/* Returns whether labelling the shard's rows with k centers amortizes planning the search. */
bool is_pruned_labelling_amortized(const dataset *dataset, int k);

/* Plans the search for the present values of arrays->centers, and groups the rows. Sets *created to
 * NULL if the rows have no quantization grid, the memory limit is too low, or the search would take
 * over max_relative_cost times as long as the quantized prefilter on all pairs. The data set's
 * arena owns the search. */
centrik_status pruned_search_create(const dataset *dataset, const neighbor_arrays *arrays,
                                    double max_relative_cost, pruned_search **created);

/* Queues the filling of the lists that search->pass left empty. */
centrik_status pruned_search_finish(const pruned_search *search);

#endif
