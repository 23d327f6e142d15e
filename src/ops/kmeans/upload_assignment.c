#include "ops/kmeans/upload_assignment.h"

#include "base/numbers.h"
#include "data/input/matrix.h"
#include "ops/kmeans/method.h"

enum {
  MAX_CENTERS = 2048,  /* with more, canonical distances take longer than the transfer */
  MAX_BLOCK_COUNT = 4, /* each block adds a launch to every later pass */
  MIN_BLOCK_BYTES = 256 << 20
};

typedef struct upload_assignment {
  upload_observer observer;
  const centrik_matrix *centers;
  assignment_arrays arrays;
} upload_assignment;

/* Uploads the transformed centers, and creates the labels, which become execution.upload_labels. */
static centrik_status create_arrays(upload_assignment *upload, const dataset *dataset) {
  assignment_arrays *arrays = &upload->arrays;
  int k = (int)upload->centers->rows;
  double *points = NULL;
  ALLOCATE(dataset->arena, points, k * dataset->column_count);
  TRY(matrix_read_doubles(upload->centers, 0, k, points, dataset->arena->error_state));
  transform_points(&dataset->store->transform, points, k);
  *arrays = (assignment_arrays){.capacity = k, .k = k, .format = {.top_unit = 1}};
  TRY(replicated_reals_create(dataset, k * dataset->column_count, &arrays->centers));
  TRY(replicated_reals_write(arrays->centers, points, k * dataset->column_count));
  TRY(accumulator_create(dataset, COUNTER_COUNT, &arrays->sums));
  TRY(row_array_create(dataset, sizeof(int32_t), &arrays->labels));
  dataset->execution->upload_labels = arrays->labels;
  return CENTRIK_OK;
}

/* The observer's callback: labels an uploaded block, unless some local shard is streamed. */
static centrik_status assign_block(upload_observer *observer, const dataset *dataset,
                                   int block_index) {
  upload_assignment *upload = (upload_assignment *)observer;
  const assignment_arrays *arrays = &upload->arrays;
  FOR_EACH_LOCAL_SHARD(dataset, i) {
    if (shard_is_streamed(&dataset->execution->shards[i])) return CENTRIK_OK;
  }
  if (block_index == 0) TRY(create_arrays(upload, dataset));
  pass pass;
  describe_tiled_pass(dataset, arrays, &pass);
  return run_block_pass(dataset, &pass, block_index);
}

centrik_status overlap_assignment_with_upload(arena *arena, dataset_request *request) {
  if (!request->centers || matrix_is_sparse(request->matrix) ||
      is_precomputed(get_metric(request->metric)))
    return CENTRIK_OK;
  const centrik_matrix *rows = request->communicator ? request->local.matrix : request->matrix;
  int64_t shard_rows = rows->rows / request->device_count;
  int64_t row_bytes = rows->columns * (int64_t)get_type_size(request->precision);
  int64_t block_count = min_int64(shard_rows * row_bytes / MIN_BLOCK_BYTES, MAX_BLOCK_COUNT);
  bool is_profitable = block_count > 1 && request->centers->rows <= MAX_CENTERS;
  for (int i = 0; i < request->device_count; i++) {
    const device *device = request->devices[i];
    is_profitable &= device->descriptor->has_dedicated_memory && !device->may_use_tensor_cores;
  }
  if (!is_optimization_selected(request->optimizations, OPTIMIZATION_UPLOAD_OVERLAP, is_profitable))
    return CENTRIK_OK;
  upload_assignment *upload = NULL;
  ALLOCATE(arena, upload, 1);
  *upload = (upload_assignment){.observer = {assign_block}, .centers = request->centers};
  request->upload_observer = &upload->observer;
  if (is_profitable && request->block_rows == 0)
    request->block_rows = shard_rows / block_count + request->device_count;
  return CENTRIK_OK;
}
