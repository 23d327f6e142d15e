/* Chooses the parameters of the pruned search, by simulating it on a few rows. */
#ifndef CENTRIK_OPS_NEIGHBORS_SEARCH_PLAN_H
#define CENTRIK_OPS_NEIGHBORS_SEARCH_PLAN_H

#include "ops/common/quantizer.h"
#include "ops/neighbors/projection.h"

/* With fewer rows on a shard, neither a projection nor pivots amortize their setup. */
enum { MIN_PLANNED_ROWS = 8192 };

typedef struct search_plan {
  int pivot_count;         /* evenly spaced centers, by the nearest of which rows are grouped */
  projection projection;   /* of no components if each point is its own sketch */
  double scanned_fraction; /* of the centers, that the triangle inequality leaves to a row */
  double relative_cost;    /* against scoring every pair with the quantized prefilter */
} search_plan;

static inline int64_t get_pivot_center(int pivot_count, int k, int64_t pivot) {
  return (2 * pivot + 1) * k / (2 * (int64_t)pivot_count);
}

/* Plans the search for list_length neighbors on the quantizer's data set, which must be a view of
 * one shard. `centers` is a copy of the quantizer's, and `scratch` owns the projection. */
centrik_status plan_search(arena *scratch, const quantizer *quantizer, quantized_points centers,
                           int list_length, search_plan *plan);

#endif
