/* The options' bounds on cluster sizes, as integers, and the proofs that they cannot be met. */
#ifndef CENTRIK_CLUSTER_BOUNDS_SIZE_BOUNDS_H
#define CENTRIK_CLUSTER_BOUNDS_SIZE_BOUNDS_H

#include "base/arena.h"

/* A load is the sum of a cluster's demands. Both count units, so sums are exact and below 2^53. */
typedef struct size_bounds {
  int64_t min_load;
  int64_t max_load;
  int64_t *demands; /* for each row; NULL if each is 1 */
  int64_t total_demand;
  int64_t max_demand;
  double units_per_size;
  int64_t outlier_count;
} size_bounds;

static inline bool has_size_bounds(const centrik_options *options) {
  return options->min_size > 0 || options->max_size > 0 || options->balanced;
}

/* Converts the options. Fails with CENTRIK_ERROR_DATA if a demand is invalid, or if counting proves
 * that no assignment meets the bounds. `arena` owns bounds->demands. */
centrik_status size_bounds_init(size_bounds *bounds, arena *arena, const centrik_options *options,
                                int64_t row_count);

/* Adds each row's demand to loads[label], unless its label is negative. */
void add_loads(const size_bounds *bounds, const int32_t *labels, int64_t row_count, int64_t *loads);

static inline int64_t get_demand(const size_bounds *bounds, int64_t row) {
  return bounds->demands ? bounds->demands[row] : 1;
}

/* Returns by how many units `load` is outside the bounds. */
static inline int64_t get_violation(const size_bounds *bounds, int64_t load) {
  return (load > bounds->max_load ? load - bounds->max_load : 0) +
         (load < bounds->min_load ? bounds->min_load - load : 0);
}

static inline double load_to_size(const size_bounds *bounds, int64_t load) {
  return (double)load / bounds->units_per_size;
}

#endif
