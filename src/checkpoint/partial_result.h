/* The latest centers that a search has evaluated, which a cancelled call returns. */
#ifndef CENTRIK_CHECKPOINT_PARTIAL_RESULT_H
#define CENTRIK_CHECKPOINT_PARTIAL_RESULT_H

#include "comm/communicator.h"

typedef struct partial_result {
  centrik_objective objective; /* centers that are recorded for another objective are ignored */
  int64_t min_k;               /* as are fewer centers than this, or more than max_k */
  int64_t max_k;
  int64_t column_count; /* of a transformed point */
  int k;                /* 0 until centers are recorded */
  double *points;       /* k x column_count under CENTRIK_OBJECTIVE_SQUARES; otherwise NULL */
  int64_t *sites;       /* k site indices under the other objectives; otherwise NULL */
  double score;         /* of `sites`; lower is better */
} partial_result;

/* Creates an empty partial result for a search with these options, owned by `arena`. */
centrik_status partial_result_create(arena *arena, const centrik_options *options,
                                     int64_t site_count, int64_t column_count,
                                     partial_result **created);

/* Copies k transformed k-means centers. Does nothing if `partial` is NULL. */
void record_partial_centers(partial_result *partial, const double *points, int k);

/* Copies k site indices that are `stride` bytes apart. Does nothing if `partial` is NULL, or if it
 * holds sites whose score is finite and at most `score`. */
void record_partial_sites(partial_result *partial, centrik_objective objective,
                          const int64_t *sites, size_t stride, int k, double score);

/* Collective. Gives every rank the centers of rank 0: ranks stop at different points. */
centrik_status partial_result_broadcast(partial_result *partial, communicator *communicator);

#endif
