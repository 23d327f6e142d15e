#include "ops/kmeans/center_updater.h"

#include "base/numbers.h"
#include "ops/common/point_tasks.h"
#include "ops/common/sparse_points.h"

#include <stdio.h>
#include <string.h>

enum { OPERATIONS_PER_VALUE = 64 };

int64_t get_cluster_sum_count(const dataset *dataset, int capacity, limb_format format) {
  return MAX_LANES + get_limb_stride((int)dataset->column_count) * format.limb_count * capacity;
}

/* Writes a center_transform_t and its three arrays. */
static centrik_status write_transform(center_updater *updater, size_t bytes) {
  const row_store *store = updater->dataset->store;
  const transform *transform = &store->transform;
  size_t array_bytes = (size_t)updater->dataset->column_count * sizeof(double);
  center_transform_t header = {.to_input_factor = ldexp(1, -transform->exponent),
                               .to_working_factor = ldexp(1, transform->exponent),
                               .grid_rounder = transform->grid * 0x1p52,
                               .is_affine = transform->is_affine,
                               .has_float32_input = transform->storage_type == STORAGE_FLOAT32};
  memcpy(header.origin, transform->origin, sizeof header.origin);
  size_t input_row_bytes = (size_t)transform->column_count * sizeof(double);
  char *contents = NULL;
  ALLOCATE(updater->dataset->arena, contents, bytes);
  memcpy(contents, &header, sizeof header);
  memcpy(contents + sizeof header, store->median, array_bytes);
  memcpy(contents + sizeof header + array_bytes, transform->shift, input_row_bytes);
  memcpy(contents + sizeof header + 2 * array_bytes, transform->scale, input_row_bytes);
  return replicated_write(updater->transform, contents, bytes);
}

centrik_status center_updater_init(center_updater *updater, const dataset *dataset,
                                   assignment_arrays *arrays) {
  int capacity = arrays->capacity;
  size_t mean_bytes = (size_t)dataset->column_count * sizeof(double);
  int64_t work_group_count = 1;
  FOR_EACH_LOCAL_SHARD(dataset, i) {
    work_group_count =
        max_int64(work_group_count, dataset->execution->shards[i].descriptor.work_group_count);
  }
  *updater = (center_updater){.dataset = dataset, .arrays = arrays};
  TRY(replicated_create(dataset, sizeof(shard_state_t), &arrays->state));
  TRY(replicated_reals_create(dataset, capacity, &arrays->shifts));
  TRY(replicated_reals_create(dataset, capacity + 2 * MAX_LANES, &arrays->decrements));
  TRY(replicated_reals_create(dataset, capacity * dataset->column_count, &updater->next_centers));
  TRY(replicated_create(dataset, (size_t)capacity * sizeof(cluster_summary_t),
                        &updater->summaries));
  /* GET_SCRATCH_SIZE of cl/kmeans/center_update.cl. */
  size_t scratch_bytes =
      arrays->center_table ? 2 * mean_bytes + MAX_LANES * sizeof(double) : mean_bytes;
  TRY(replicated_create(dataset, (size_t)min_int64(capacity, work_group_count) * scratch_bytes,
                        &updater->means));
  size_t transform_bytes = sizeof(center_transform_t) + 3 * mean_bytes;
  TRY(replicated_create(dataset, transform_bytes, &updater->transform));
  TRY(write_transform(updater, transform_bytes));
  if (dataset->execution->shard_count == 1) return CENTRIK_OK;
  int64_t sum_count = get_cluster_sum_count(dataset, capacity, arrays->format);
  ALLOCATE(dataset->arena, updater->host_sums, sum_count);
  return replicated_create(dataset, (size_t)sum_count * sizeof(int64_t), &updater->total_sums);
}

/* Collective. Adds the sums of all shards on the host, and writes the totals to total_sums. */
static centrik_status allreduce_cluster_sums(center_updater *updater) {
  const assignment_arrays *arrays = updater->arrays;
  int64_t count = get_cluster_sum_count(updater->dataset, arrays->k, arrays->format);
  TRY(accumulator_read(arrays->sums, updater->host_sums, count));
  return replicated_write(updater->total_sums, updater->host_sums, (size_t)count * sizeof(int64_t));
}

void format_update_defines(const dataset *dataset, int shard_index,
                           char defines[UPDATE_DEFINES_SIZE]) {
  row_interpretation interpretation = dataset->store->transform.interpretation;
  (void)snprintf(defines, UPDATE_DEFINES_SIZE, "%s -DHAS_UNIT_ROWS=%d -DHAS_GEOGRAPHIC_ROWS=%d",
                 get_float64_define(dataset, shard_index), interpretation == ROWS_AS_UNIT_VECTORS,
                 interpretation == ROWS_AS_GEOGRAPHIC);
}

/* Queues one launch of update_centers on a shard, unless `phases` is 0. */
static centrik_status launch_phases(const center_updater *updater, int shard_index, unsigned phases,
                                    int clusters_per_task) {
  const dataset *dataset = updater->dataset;
  const assignment_arrays *arrays = updater->arrays;
  if (phases == 0) return CENTRIK_OK;
  char defines[UPDATE_DEFINES_SIZE];
  format_update_defines(dataset, shard_index, defines);
  pass pass = {.kernel = KERNEL_UPDATE_CENTERS,
               .defines = defines,
               .operations_per_row =
                   get_point_operations_per_row(dataset, arrays->k, OPERATIONS_PER_VALUE),
               .arguments = {INT_ARGUMENT("phases", phases),
                             INT_ARGUMENT("clusters_per_task", clusters_per_task),
                             ACCUMULATOR_ARGUMENTS("sums", arrays->sums),
                             REAL_ARGUMENT("top_unit", arrays->format.top_unit),
                             INT_ARGUMENT("limb_count", arrays->format.limb_count),
                             INT_ARGUMENT("k", arrays->k), UPDATE_ARGUMENTS(updater)}};
  return run_shard_tasks(dataset, shard_index, &pass,
                         (int)ceil_divide(arrays->k, clusters_per_task));
}

centrik_status center_updater_queue(center_updater *updater, unsigned phases) {
  int k = updater->arrays->k;
  if (updater->total_sums && phases & UPDATE_MEANS) TRY(allreduce_cluster_sums(updater));
  FOR_EACH_LOCAL_SHARD(updater->dataset, i) {
    int clusters_per_task = get_points_per_task(updater->dataset, i);
    if (clusters_per_task >= k) {
      TRY(launch_phases(updater, i, phases, k));
      continue;
    }
    TRY(launch_phases(updater, i, phases & (UPDATE_MEANS | UPDATE_GIVEN_SHIFTS),
                      clusters_per_task));
    TRY(launch_phases(updater, i, phases & (UPDATE_STATUS | UPDATE_DECREMENTS), k));
    TRY(launch_phases(updater, i, phases & UPDATE_CENTERS, clusters_per_task));
  }
  updater->previous_k = k;
  const assignment_arrays *arrays = updater->arrays;
  if (!arrays->center_table || !(phases & UPDATE_CENTERS)) return CENTRIK_OK;
  return point_table_update(arrays->center_table, arrays->centers, k, arrays->state);
}
