#include "ops/kmeans/small_iterations.h"

#include "base/numbers.h"
#include "data/input/matrix.h"
#include "ops/kmeans/methods/row_bounds.h"

/* About 0.1 s for one work-group of a slow GPU. */
#define MAX_LAUNCH_OPERATIONS 1e8

/* What the update of one center value costs, in distance operations. */
enum { UPDATE_OPERATIONS_PER_VALUE = 128 };

struct small_iterations {
  center_updater *updater;
  row_bounds bounds;
  row_array *distances;
  replicated_array *cost_request; /* a cost_format, then two sums for each cluster */
  cost_format *initial_request;   /* the same on the host, with sums of 0 */
};

static size_t get_cost_sum_bytes(int k) {
  return 2 * (size_t)k * sizeof(int64_t);
}

static double get_iteration_operations(const dataset *dataset, int k) {
  return (double)dataset->row_count * get_unpruned_operations(dataset, k) +
         (double)k * (double)dataset->column_count * UPDATE_OPERATIONS_PER_VALUE;
}

centrik_status small_iterations_create(center_updater *updater, small_iterations **created) {
  const dataset *dataset = updater->dataset;
  const shard *shard = &dataset->execution->shards[0];
  int capacity = updater->arrays->capacity;
  *created = NULL;
  if (dataset->execution->shard_count > 1 || dataset->block_count != 1 || shard_is_streamed(shard))
    return CENTRIK_OK;
  /* A policy that forces an assignment method must get it. */
  bool is_method_forced = dataset->execution->optimizations.always &
                          ~(unsigned)(OPTIMIZATION_OPTIMIZED_BUILD | OPTIMIZATION_ROW_BOUNDS |
                                      OPTIMIZATION_SINGLE_LAUNCH);
  bool is_small = get_iteration_operations(dataset, capacity) <=
                  get_tuning(shard->variant)->small_iteration_operations;
  if (is_method_forced || !should_use_optimization(dataset, OPTIMIZATION_SINGLE_LAUNCH, is_small))
    return CENTRIK_OK;
  ALLOCATE(dataset->arena, *created, 1);
  (*created)->updater = updater;
  ALLOCATE(dataset->arena, (*created)->initial_request, 1 + capacity);
  TRY(replicated_create(dataset, sizeof(cost_format) + get_cost_sum_bytes(capacity),
                        &(*created)->cost_request));
  TRY(row_reals_create(dataset, 1, &(*created)->distances));
  return row_bounds_init(&(*created)->bounds, dataset, capacity);
}

centrik_status small_iterations_queue(small_iterations *iterations, unsigned first_phases,
                                      int64_t max_assignment_count, cost_format format) {
  center_updater *updater = iterations->updater;
  const dataset *dataset = updater->dataset;
  const assignment_arrays *arrays = updater->arrays;
  double operations = get_iteration_operations(dataset, arrays->k);
  int64_t count =
      clamp_int64((int64_t)(MAX_LAUNCH_OPERATIONS / operations), 1, max_assignment_count);
  replicated_array *cost_request = format.max_cost > 0 ? iterations->cost_request : NULL;
  if (cost_request) {
    *iterations->initial_request = format;
    TRY(replicated_write(cost_request, iterations->initial_request,
                         sizeof format + get_cost_sum_bytes(arrays->k)));
  }
  char defines[UPDATE_DEFINES_SIZE];
  format_update_defines(dataset, 0, defines);
  /* Most runs converge within this many iterations; the estimate only decides when to optimize. */
  const int64_t typical_count = 8;
  pass pass = {.kernel = KERNEL_RUN_SMALL_ITERATIONS,
               .defines = defines,
               .operations_per_row = operations * (double)min_int64(count, typical_count) /
                                     (double)dataset->row_count,
               .arguments = {
                   INT_ARGUMENT("first_phases", first_phases),
                   INT_ARGUMENT("assignment_count", count), ROWS_ARGUMENT("labels", arrays->labels),
                   ACCUMULATOR_ARGUMENTS("sums", arrays->sums), LIMB_ARGUMENTS(arrays->format),
                   INT_ARGUMENT("k", arrays->k), UPDATE_ARGUMENTS(updater),
                   ROWS_ARGUMENT("bound_gaps", iterations->bounds.gaps),
                   INT_ARGUMENT("has_valid_bounds", iterations->bounds.are_valid),
                   ROWS_ARGUMENT("distances", iterations->distances),
                   REPLICATED_ARGUMENT("cost_request", cost_request)}};
  iterations->bounds.are_valid = true;
  updater->previous_k = arrays->k;
  return run_block_task(dataset, &pass, 0);
}

centrik_status small_iterations_copy_distances(const small_iterations *iterations,
                                               row_array *distances) {
  const dataset *dataset = iterations->updater->dataset;
  buffer_mapping destination = {distances->blocks[0], ACCESS_WRITE, NULL};
  TRY(buffers_map(&destination, 1));
  centrik_status status =
      buffer_read(iterations->distances->blocks[0], destination.bytes,
                  (size_t)dataset->row_count * get_type_size(dataset->store->transform.precision));
  TRY(buffers_unmap(&destination, 1));
  return status;
}

centrik_status small_iterations_read_costs(const small_iterations *iterations, int64_t *sums) {
  return buffer_read_range(iterations->cost_request->shards[0], sizeof(cost_format), sums,
                           get_cost_sum_bytes(iterations->updater->arrays->k));
}
