/* For each cluster, the few candidates with the lowest score, which is usually a swap delta. */
#ifndef CENTRIK_CLUSTER_KMEDOIDS_SWAP_TOP_CANDIDATES_H
#define CENTRIK_CLUSTER_KMEDOIDS_SWAP_TOP_CANDIDATES_H

#include "ops/kmedoids/swap_deltas.h"

typedef struct top_candidates {
  int k;
  int capacity;                /* entries per cluster */
  int *counts;                 /* entries in use, by cluster */
  struct scored_site *entries; /* k x capacity, each cluster's in ascending order of score */
  int64_t *sites;              /* the output of top_candidates_drain */
} top_candidates;

/* Allocates k empty lists of `capacity` entries in `arena`. */
centrik_status top_candidates_init(top_candidates *top, arena *arena, int k, int capacity);

/* Adds each swap's site to its dominant cluster, scored by its delta. `medoids` must be in the
 * state in which the swaps were evaluated. */
void top_candidates_add_swaps(top_candidates *top, const medoids *medoids, const swap *swaps,
                              int count);

/* Adds each site to its cluster, scored by its distance to the medoid. Sites must be rows. It
 * allocates scratch space in the data set's arena. */
centrik_status top_candidates_add_nearest(top_candidates *top, const medoids *medoids,
                                          centrik_row_list sites);

/* Empties the lists and returns their sites in ascending order, valid until the next call. */
centrik_row_list top_candidates_drain(top_candidates *top);

#endif
