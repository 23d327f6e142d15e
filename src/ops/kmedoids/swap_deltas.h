/* The change of the k-medoids cost if a candidate site is added, or replaces a medoid. */
#ifndef CENTRIK_OPS_KMEDOIDS_SWAP_DELTAS_H
#define CENTRIK_OPS_KMEDOIDS_SWAP_DELTAS_H

#include "ops/kmedoids/medoids.h"

/* A candidate's best swap. gain and delta are exact, in the units of medoids.cost. Checkpoints
 * store this struct. */
typedef struct swap {
  int64_t site;         /* the candidate */
  int64_t gain;         /* the decrease of the cost if `site` is added and no medoid removed */
  int64_t delta;        /* the change of the cost if `site` replaces `medoid` */
  int medoid;           /* the best medoid to remove; the lowest index on a tie */
  int dominant_cluster; /* the cluster for whose rows `site` is the best substitute */
} swap;

typedef struct swap_evaluator swap_evaluator;

/* Allocates an evaluator in the data set's arena. It reads the current state of `medoids` in each
 * call, and treats the first kept_count medoids as not removable. */
centrik_status swap_evaluator_create(const medoids *medoids, int kept_count,
                                     swap_evaluator **created);

/* Returns the maximum number of sites per call. It affects the search, so it depends only on
 * medoids.capacity. */
int swap_evaluator_get_capacity(const swap_evaluator *evaluator);

/* Returns whether evaluating all total_count candidates in ascending order is faster than
 * evaluating subset_count scattered ones. The answer depends on the devices, so it must not change
 * a result. */
bool swap_evaluator_prefers_full_scan(const swap_evaluator *evaluator, int64_t subset_count,
                                      int64_t total_count);

/* Sets *swaps to the best swap of each of the `count` sites. The evaluator owns the array, which is
 * valid until the next call; the caller may reorder it. */
centrik_status compute_swap_deltas(swap_evaluator *evaluator, const int64_t *sites, int count,
                                   swap **swaps);

/* Like compute_swap_deltas, but may start evaluating next_sites before it returns, to overlap that
 * with communication. unimproved_count is the number of candidates evaluated since the last swap.
 * Unless next_sites is empty, the caller must pass it as `sites` in the next call, or call
 * swap_evaluator_discard_pending before it changes the medoids. */
centrik_status compute_swap_deltas_pipelined(swap_evaluator *evaluator, centrik_row_list sites,
                                             centrik_row_list next_sites, int64_t unimproved_count,
                                             swap **swaps);

/* Drops the evaluation of next_sites, if compute_swap_deltas_pipelined has started one. */
centrik_status swap_evaluator_discard_pending(swap_evaluator *evaluator);

/* Evaluates each of the `count` sites as the replacement of each medoid in [first_medoid,
 * first_medoid + medoid_count), on that medoid's rows only. Call medoids_freeze_labels first. */
centrik_status compute_deltas_within_clusters(swap_evaluator *evaluator, const int64_t *sites,
                                              int count, int first_medoid, int medoid_count);

/* Returns the change of the cost if sites[site_index] of the last compute_deltas_within_clusters
 * replaces `medoid`. */
int64_t get_delta_within_cluster(const swap_evaluator *evaluator, int site_index, int medoid);

#endif
