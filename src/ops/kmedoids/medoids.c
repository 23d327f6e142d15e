#include "ops/kmedoids/medoids.h"

#include "base/numbers.h"
#include "data/exec/pass.h"
#include "data/metric/host_distance.h"

#include <string.h>

centrik_status medoids_create(const dataset *dataset, int capacity, distance_cache cache,
                              medoids **created) {
  medoids *medoids = NULL;
  ALLOCATE(dataset->arena, medoids, 1);
  /* 3 * row_count * max_row_cost fits in int64_t. */
  *medoids = (struct medoids){.dataset = dataset,
                              .capacity = capacity,
                              .cache = cache,
                              .max_row_cost = ldexp(1, 60 - ilogb((double)dataset->row_count))};
  int point_count = cache.exists ? 0 : capacity;
  ALLOCATE(dataset->arena, medoids->sites, capacity);
  ALLOCATE(dataset->arena, medoids->points, point_count * dataset->column_count);
  ALLOCATE(dataset->arena, medoids->indices, 2 * capacity);
  ALLOCATE(dataset->arena, medoids->sums, MAX_LANES + capacity);
  medoids->removal_losses = medoids->sums + MAX_LANES;
  TRY(point_set_create(dataset, point_count, false, &medoids->point_set));
  TRY(replicated_create(dataset, 2 * sizeof(int32_t) * (size_t)capacity, &medoids->index_array));
  TRY(accumulator_create(dataset, MAX_LANES + capacity, &medoids->accumulator));
  TRY(row_array_create(dataset, sizeof(int32_t), &medoids->labels));
  TRY(row_array_create(dataset, sizeof(int32_t), &medoids->second_labels));
  TRY(row_reals_create(dataset, 1, &medoids->distances));
  TRY(row_reals_create(dataset, 1, &medoids->second_distances));
  TRY(row_array_create(dataset, 2 * sizeof(int64_t), &medoids->row_costs));
  *created = medoids;
  return CENTRIK_OK;
}

/* Sets row_costs, cost and removal_losses. If second_distances is NULL, labels are frozen. */
static centrik_status compute_row_costs(medoids *medoids, const row_array *second_distances) {
  TRY(run_pass(
      medoids->dataset,
      &(pass){.kernel = KERNEL_COMPUTE_ROW_COSTS,
              .skips_row_values = true,
              .needs_distances = true,
              .operations_per_row = 128,
              .arguments = {COST_SCALE_ARGUMENTS(medoids), ROWS_ARGUMENT("labels", medoids->labels),
                            ROWS_ARGUMENT("distances", medoids->distances),
                            ROWS_ARGUMENT("second_distances", second_distances),
                            ROWS_ARGUMENT("row_costs", medoids->row_costs),
                            ACCUMULATOR_ARGUMENTS("sums", medoids->accumulator)}}));
  TRY(accumulator_read_and_reset(medoids->accumulator, medoids->sums,
                                 MAX_LANES + medoids->capacity));
  medoids->cost = medoids->sums[0];
  return CENTRIK_OK;
}

centrik_status medoids_freeze_labels(medoids *medoids) {
  return compute_row_costs(medoids, NULL);
}

/* Updates point_set for the `count` medoids in `changed`. They are fetched in one call, because
 * each fetch is a collective operation. */
static centrik_status upload_points(medoids *medoids, const int32_t *changed, int count) {
  const dataset *dataset = medoids->dataset;
  int64_t column_count = dataset->column_count;
  int64_t *sites = NULL;
  double *points = NULL;
  ALLOCATE(dataset->arena, sites, count);
  ALLOCATE(dataset->arena, points, count * column_count);
  for (int i = 0; i < count; i++) sites[i] = medoids->sites[changed[i]];
  TRY(dataset_fetch_points(dataset, sites, count, points));
  for (int i = 0; i < count; i++) {
    memcpy(medoids->points + changed[i] * column_count, points + i * column_count,
           (size_t)column_count * sizeof *points);
  }
  return point_set_write(medoids->point_set, medoids->points, medoids->k);
}

/* Stores the new sites, and uploads them with the indices of the medoids that changed. */
static centrik_status upload_sites(medoids *medoids, const int64_t *sites, int k,
                                   int *changed_count) {
  int32_t *changed = medoids->indices + k;
  *changed_count = 0;
  for (int i = 0; i < k; i++) {
    medoids->indices[i] = (int32_t)sites[i];
    if (i < medoids->k && medoids->sites[i] == sites[i]) continue;
    medoids->sites[i] = sites[i];
    changed[(*changed_count)++] = i;
  }
  medoids->k = k;
  if (!medoids->cache.exists)
    TRY_SCOPED(medoids->dataset->arena, upload_points(medoids, changed, *changed_count));
  return replicated_write(medoids->index_array, medoids->indices,
                          (size_t)(k + *changed_count) * sizeof *medoids->indices);
}

centrik_status medoids_update(medoids *medoids, const int64_t *sites, int k) {
  const dataset *dataset = medoids->dataset;
  int changed_count = 0;
  TRY(upload_sites(medoids, sites, k, &changed_count));
  /* Above k / 4 changes, most rows have lost one of their two nearest medoids. A count of 0 makes
   * the kernel recompute every row. */
  if (changed_count > k / 4 + 1 || changed_count == k) changed_count = 0;
  double distances_per_row = changed_count ? 3 * changed_count + 16 : k + 16;
  TRY(run_pass(
      dataset,
      &(pass){.kernel = KERNEL_FIND_NEAREST_MEDOIDS,
              .defines = get_distance_cache_defines(medoids->cache),
              .operations_per_row =
                  estimate_distance_operations(dataset, medoids->cache) * distances_per_row,
              .arguments = {DISTANCE_CACHE_ARGUMENTS(medoids->cache),
                            INT_ARGUMENT("is_symmetric", medoids->cache.is_symmetric),
                            REPLICATED_ARGUMENT("medoid_values", medoids->point_set->values),
                            REPLICATED_ARGUMENT("indices", medoids->index_array),
                            INT_ARGUMENT("k", k), INT_ARGUMENT("changed_count", changed_count),
                            ROWS_ARGUMENT("labels", medoids->labels),
                            ROWS_ARGUMENT("second_labels", medoids->second_labels),
                            ROWS_ARGUMENT("distances", medoids->distances),
                            ROWS_ARGUMENT("second_distances", medoids->second_distances)}}));
  return compute_row_costs(medoids, medoids->second_distances);
}

/* Returns the limit that rescaling keeps the total cost under. While the total is below
 * max_row_cost, a swap that saturates a row cannot be an improvement. Above about 10 million rows
 * that limit would leave too few units per row, so it is raised and distant outliers saturate. */
static double get_max_total_cost(const medoids *medoids) {
  return fmax(medoids->max_row_cost, (double)medoids->dataset->row_count * 0x1p14);
}

/* Returns an exponent e, as large as ilogb can show, with value * 4^e < get_max_total_cost / 2. */
static int find_fitting_exponent(const medoids *medoids, double value) {
  return (int)floor((ilogb(get_max_total_cost(medoids)) - ilogb(value) - 2) / 2.0);
}

/* Returns the largest cost_exponent, for which 2^cost_exponent is finite in the kernels. */
static int get_max_exponent(const medoids *medoids) {
  return medoids->dataset->store->transform.precision == CENTRIK_FLOAT32 ? 126 : 1000;
}

/* Returns a cost_exponent at which the total of any set of medoids fits, unless some row is at an
 * infinite distance from all of them. */
static int get_safe_exponent(const medoids *medoids) {
  const dataset *dataset = medoids->dataset;
  double max_total =
      reduced_to_distance(dataset, get_max_reduced_distance(dataset)) * dataset->weights.total;
  return max_total > 0
             ? (int)min_int64(find_fitting_exponent(medoids, max_total), get_max_exponent(medoids))
             : 0;
}

centrik_status medoids_rescale_costs(medoids *medoids) {
  if ((double)medoids->cost >= get_max_total_cost(medoids) &&
      medoids->cost_exponent > get_safe_exponent(medoids)) {
    medoids->cost_exponent = get_safe_exponent(medoids);
    TRY(compute_row_costs(medoids, medoids->second_distances));
  }
  int max_exponent = get_max_exponent(medoids);
  for (;;) {
    /* Truncation has removed less than one unit from each row. */
    int increase =
        find_fitting_exponent(medoids, (double)(medoids->cost + medoids->dataset->row_count));
    if (increase < 2 || medoids->cost_exponent == max_exponent) return CENTRIK_OK;
    medoids->cost_exponent = (int)min_int64(medoids->cost_exponent + increase, max_exponent);
    TRY(compute_row_costs(medoids, medoids->second_distances));
  }
}

centrik_status medoids_reset(medoids *medoids, const int64_t *sites, int k) {
  medoids->k = 0;
  medoids->cost_exponent = get_safe_exponent(medoids);
  TRY(medoids_update(medoids, sites, k));
  return medoids_rescale_costs(medoids);
}
