#include "data/dataset/layout.h"

#include "base/numbers.h"
#include "contract.h"
#include "data/dataset/compact_blocks.h"
#include "data/input/matrix.h"
#include "data/sparse/sparse_dataset.h"

#include <stdio.h>

enum {
  MAX_ROW_ARRAY_BYTES = 256, /* for each row; no row array is wider than both this and the rows */
  MAX_BLOCK_ROWS = 1 << 30,
  MAX_STREAMED_BLOCK_BYTES = 32 << 20,
  MIN_STREAMED_BLOCK_ROWS = 64
};

/* Sparse rows differ in size: this returns their mean, and get_max_row_bytes their maximum. */
static int64_t get_device_row_bytes(const dataset *dataset) {
  const sparse_rows *sparse = dataset->store->sparse_rows;
  if (sparse) return get_sparse_row_bytes(sparse, sparse->mean_entry_count);
  int64_t width = get_transformed_width(&dataset->store->transform);
  const centrik_matrix *matrix = dataset->store->local.matrix;
  return (is_zero_copy(matrix, &dataset->store->transform) ? matrix_get_stride(matrix) : width) *
         (int64_t)get_type_size(dataset->store->transform.precision);
}

static int64_t get_max_row_bytes(const dataset *dataset) {
  const sparse_rows *sparse = dataset->store->sparse_rows;
  return sparse ? get_sparse_row_bytes(sparse, sparse->max_entry_count)
                : get_device_row_bytes(dataset);
}

static centrik_status open_shard(dataset *dataset, device *device, shard *shard) {
  centrik_type precision = dataset->store->transform.precision;
  if (precision == CENTRIK_FLOAT64 && !device->descriptor->info.has_double) {
    if (dataset->store->sparse_rows && dataset->store->matrix->type == CENTRIK_FLOAT64) {
      return FAIL(dataset->arena->error_state, CENTRIK_ERROR_PRECISION,
                  "sparse float64 rows need double precision, and %s has none; use another device, "
                  "such as the CPU, or convert the rows to float32",
                  device->descriptor->info.name);
    }
    return FAIL(dataset->arena->error_state, CENTRIK_ERROR_PRECISION,
                "single precision cannot tell these rows apart, and %s has no double precision; "
                "use another device, such as the CPU, or remove the far-off rows",
                device->descriptor->info.name);
  }
  *shard = (struct shard){.descriptor = {.relative_speed = device->relative_speed,
                                         .max_buffer_bytes = device->descriptor->max_buffer_bytes,
                                         .work_group_count = device->work_group_count},
                          .variant = device->variants[precision],
                          .device = device};
  /* Gower's distance has two sums for each pair, so the default GPU tile would spill registers. */
  if (is_gower(dataset->metric) && shard->variant.group_size == 64) shard->variant.points = 4;
  (void)snprintf(shard->descriptor.device_name, sizeof shard->descriptor.device_name, "%s",
                 device->descriptor->info.name);
  int64_t list_bytes =
      (int64_t)sizeof(int32_t) * WORK_GROUP_LIST_COUNT * (MAX_CHUNK_ROWS + MAX_LANES);
  int64_t panel_bytes = get_panel_rows(shard->variant) *
                        round_up(dataset->column_count, MAX_LANES) *
                        (int64_t)get_type_size(precision);
  /* A second panel takes expanded compact rows; the rest keeps prefetches in this work-group. */
  if (is_compact_type(dataset->store->local.matrix->type))
    panel_bytes = 2 * panel_bytes + PAGE_BYTES;
  if (dataset->store->sparse_rows) panel_bytes = get_sparse_panel_bytes(dataset, shard->variant);
  shard->scratch_bytes =
      round_up(list_bytes + (shard->variant.group_size == 1 ? panel_bytes : 0), 128);
  TRY(buffer_create(device, dataset->arena,
                    (size_t)(shard->scratch_bytes * device->work_group_count), &shard->scratch));
  return buffer_create(device, dataset->arena, sizeof shard->chunk_counter_value,
                       &shard->chunk_counter);
}

typedef struct shard_plan {
  int64_t row_count;
  int64_t block_rows;
  int64_t resident_rows; /* the rest are streamed */
  bool is_compact;
} shard_plan;

/* Also sets shard->resident_limit and shard->spare_row_bytes. If the rows do not fit, a quarter of
 * the available memory is reserved for two streamed blocks, and an eighth for host arrays. Row
 * state has priority over rows for the rest, because streaming it would need a write-back. */
static shard_plan plan_shard(const dataset *dataset, int64_t max_block_rows, int64_t row_count,
                             shard *shard) {
  const device *device = shard->device;
  int64_t point_bytes = get_device_row_bytes(dataset);
  int64_t available = max_int64(device->memory_limit - device->allocated_bytes, 0);
  int64_t block_rows = (device->descriptor->max_buffer_bytes - 8192) /
                       max_int64(get_max_row_bytes(dataset), MAX_ROW_ARRAY_BYTES);
  block_rows = clamp_int64(max_block_rows ? min_int64(max_block_rows, block_rows) : block_rows, 1,
                           MAX_BLOCK_ROWS);
  bool is_compact = should_keep_rows_compact(dataset, device, row_count, available);
  int64_t row_bytes = is_compact ? get_compact_row_bytes(dataset) : point_bytes;
  if (is_compact) {
    block_rows =
        min_int64(block_rows, get_max_compact_block_rows(dataset, device, row_count, available));
    available = max_int64(available - min_int64(block_rows, row_count) * point_bytes, 0);
  }
  shard->resident_limit = device->memory_limit;
  shard->spare_row_bytes =
      row_count ? available / row_count - row_bytes - ROW_STATE_BYTES : INT64_MAX;
  if (shard->spare_row_bytes >= 0)
    return (shard_plan){row_count, block_rows, row_count, is_compact};
  int64_t streamed_row_bytes = row_bytes + STREAMED_ROW_STATE_BYTES;
  int64_t streamed_rows = min_int64(available / 8, MAX_STREAMED_BLOCK_BYTES) / streamed_row_bytes;
  block_rows = min_int64(block_rows, max_int64(streamed_rows, MIN_STREAMED_BLOCK_ROWS));
  int64_t reserved = 2 * block_rows * streamed_row_bytes + available / 8;
  shard->resident_limit -= reserved;
  int64_t derived_bytes = block_rows * point_bytes / 2;
  int64_t state_bytes = row_count * ROW_STATE_BYTES + derived_bytes;
  return (shard_plan){row_count, block_rows, (available - reserved - state_bytes) / row_bytes,
                      is_compact};
}

static centrik_status create_blocks(dataset *dataset, const shard_plan *plans, int plan_count) {
  int64_t block_count = 0;
  for (int i = 0; i < plan_count; i++)
    block_count += ceil_divide(plans[i].row_count, plans[i].block_rows);
  if (block_count > INT32_MAX) {
    return FAIL(dataset->arena->error_state, CENTRIK_ERROR_MEMORY,
                "the memory limit is too small: the rows need over %d blocks", INT32_MAX);
  }
  ALLOCATE(dataset->arena, dataset->blocks, block_count);
  int64_t first_row = dataset->store->local.first_row;
  for (int i = 0; i < plan_count; i++) {
    for (int64_t done = 0; done < plans[i].row_count; done += plans[i].block_rows) {
      int row_count = (int)min_int64(plans[i].block_rows, plans[i].row_count - done);
      dataset->blocks[dataset->block_count++] =
          (block){.shard_index = dataset->execution->local_shards.first + i,
                  .row_count = row_count,
                  .first_row = first_row + done,
                  .is_streamed = done + row_count > plans[i].resident_rows};
    }
    first_row += plans[i].row_count;
  }
  return CENTRIK_OK;
}

/* Collective. Fills in the fields of remote shards that every rank knows. */
static centrik_status exchange_shard_descriptors(dataset *dataset) {
  execution *execution = dataset->execution;
  struct {
    shard_descriptor descriptor;
    kernel_variant variant;
    int64_t spare_row_bytes;
  } *messages = NULL;
  ALLOCATE(dataset->arena, messages, execution->shard_count);
  FOR_EACH_LOCAL_SHARD(dataset, i) {
    messages[i].descriptor = execution->shards[i].descriptor;
    messages[i].variant = execution->shards[i].variant;
    messages[i].spare_row_bytes = execution->shards[i].spare_row_bytes;
  }
  TRY(comm_merge_bytes(execution->communicator, messages,
                       (size_t)execution->shard_count * sizeof *messages));
  for (int i = 0; i < execution->shard_count; i++) {
    if (is_local_shard(dataset, i)) continue;
    execution->shards[i] = (shard){.descriptor = messages[i].descriptor,
                                   .variant = messages[i].variant,
                                   .spare_row_bytes = messages[i].spare_row_bytes};
  }
  return CENTRIK_OK;
}

/* Collective. Allocates the shards of all ranks, and finds the range of the local ones. */
static centrik_status allocate_shards(dataset *dataset, int local_count) {
  execution *execution = dataset->execution;
  communicator *communicator = execution->communicator;
  void *counts = NULL;
  TRY(comm_allgather(communicator, dataset->arena, &local_count, sizeof local_count, &counts));
  for (int rank = 0; rank < (communicator ? communicator->transport.size : 1); rank++) {
    if (communicator && rank == communicator->transport.rank)
      execution->local_shards.first = execution->shard_count;
    execution->shard_count += ((const int *)counts)[rank];
  }
  execution->local_shards.end = execution->local_shards.first + local_count;
  dataset->shards = execution->local_shards;
  ALLOCATE(dataset->arena, execution->shards, execution->shard_count);
  ALLOCATE(dataset->arena, execution->expanded_rows, execution->shard_count);
  return CENTRIK_OK;
}

centrik_status lay_out_blocks(dataset *dataset, device *const *devices, int device_count,
                              int64_t max_block_rows) {
  shard_plan plans[MAX_DEVICES];
  double total_speed = 0;
  for (int i = 0; i < device_count; i++) total_speed += devices[i]->relative_speed;
  TRY(allocate_shards(dataset, device_count));
  int64_t local_rows = dataset->store->local.matrix->rows;
  int64_t remaining_rows = local_rows;
  for (int i = 0; i < device_count; i++) {
    shard *shard = &dataset->execution->shards[dataset->shards.first + i];
    TRY(open_shard(dataset, devices[i], shard));
    int64_t row_count = (int64_t)((double)local_rows * devices[i]->relative_speed / total_speed);
    row_count = i == device_count - 1 ? remaining_rows : min_int64(row_count, remaining_rows);
    plans[i] = plan_shard(dataset, max_block_rows, row_count, shard);
    remaining_rows -= row_count;
    if (!plans[i].is_compact) continue;
    int64_t bytes = min_int64(plans[i].block_rows, row_count) * get_device_row_bytes(dataset);
    TRY(buffer_create_uninitialized(devices[i], dataset->arena, (size_t)bytes,
                                    &dataset->execution->expanded_rows[dataset->shards.first + i]));
  }
  TRY(create_blocks(dataset, plans, device_count));
  return dataset->execution->communicator ? exchange_shard_descriptors(dataset) : CENTRIK_OK;
}
