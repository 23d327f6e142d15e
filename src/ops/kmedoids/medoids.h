/* A set of medoids, each row's two nearest medoids, and the total cost.
 *
 * A row's cost is its weight times its distance, truncated to an integer number of fixed-point
 * units (cl/kmedoids/costs.cl). The unit is so small relative to the total that truncation loses
 * less than the rounding of the distances does. */
#ifndef CENTRIK_OPS_KMEDOIDS_MEDOIDS_H
#define CENTRIK_OPS_KMEDOIDS_MEDOIDS_H

#include "ops/common/distance_cache.h"
#include "ops/common/point_set.h"

typedef struct medoids {
  const dataset *dataset;
  int k;
  int capacity;                  /* the maximum k */
  int64_t *sites;                /* the site of each medoid */
  row_array *labels;             /* each row's nearest medoid */
  row_array *distances;          /* each row's reduced distance to that medoid */
  int64_t cost;                  /* sum of the rows' costs; too low if any of them saturates */
  const int64_t *removal_losses; /* the increase of `cost` if each medoid were removed */
  int cost_exponent;             /* a unit is 4^-cost_exponent */
  distance_cache cache;

  /* Private to src/ops/kmedoids. */
  double max_row_cost; /* a row's cost saturates at this many units */
  row_array *second_labels;
  row_array *second_distances;
  row_array *row_costs; /* two for each row: with and without its nearest medoid */
  point_set *point_set;
  double *points; /* host copy of point_set */
  replicated_array *index_array;
  int32_t *indices; /* host copy of index_array: k sites, then the medoids that changed */
  accumulator *accumulator;
  int64_t *sums; /* host copy of accumulator */
} medoids;

/* The arguments for COST_SCALE_PARAMETERS of cl/kmedoids/costs.cl. */
#define COST_SCALE_ARGUMENTS(medoids)                                                              \
  REAL_ARGUMENT("inverse_unit_root", ldexp(1, (medoids)->cost_exponent)),                          \
      REAL_ARGUMENT("max_row_cost", (medoids)->max_row_cost)

/* Allocates a set for up to `capacity` medoids in dataset->arena. Call medoids_reset before any
 * other function. */
centrik_status medoids_create(const dataset *dataset, int capacity, distance_cache cache,
                              medoids **created);

/* Replaces the medoids with a copy of the k >= 0 `sites`, assigns all rows, and selects a unit for
 * their cost. */
centrik_status medoids_reset(medoids *medoids, const int64_t *sites, int k);

/* Replaces the medoids with a copy of the k >= medoids->k `sites`. The unit is unchanged, so the
 * old and new costs are comparable. The work is proportional to the number of changed medoids. */
centrik_status medoids_update(medoids *medoids, const int64_t *sites, int k);

/* Selects a new unit if the cost has outgrown the current unit or has become too small for it. */
centrik_status medoids_rescale_costs(medoids *medoids);

/* Recomputes the costs as if no row could change its label, for compute_deltas_within_clusters.
 * The next medoids_update or medoids_reset undoes this. */
centrik_status medoids_freeze_labels(medoids *medoids);

/* Converts `cost` from fixed-point units to a weighted sum of transformed distances. */
static inline double medoids_unscale_cost(const medoids *medoids, int64_t cost) {
  return ldexp((double)cost, -2 * medoids->cost_exponent);
}

/* Returns the weighted sum of the rows' transformed distances to their nearest medoids. */
static inline double medoids_get_total(const medoids *medoids) {
  return medoids_unscale_cost(medoids, medoids->cost);
}

#endif
