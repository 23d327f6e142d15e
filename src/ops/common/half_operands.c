#include "ops/common/half_operands.h"

#include "base/numbers.h"
#include "distance/half_layout.h"
#include "ops/common/point_tasks.h"

/* For smaller values, the square of the scale would overflow a float. */
#define MIN_MAX_MAGNITUDE 0x1p-30

enum {
  MAX_SCALED_EXPONENT = 12, /* -2 times the difference of two scaled values must fit a half */
  MAX_COLUMNS = 16384,
  MAX_CENTERS = 1 << 20, /* a center and an index in a panel share 31 bits */
  OPERATIONS_PER_VALUE = 16
};

static size_t get_point_bytes(const dataset *dataset) {
  return (size_t)round_up(dataset->column_count, HALF_SEGMENT_COLUMNS) * sizeof(uint16_t);
}

static bool has_only_tensor_core_devices(const dataset *dataset) {
  FOR_EACH_LOCAL_SHARD(dataset, i) {
    if (!dataset->execution->shards[i].device->descriptor->has_tensor_cores) return false;
  }
  return true;
}

bool can_use_half_operands(const dataset *dataset, int capacity) {
  bool is_enabled = has_only_tensor_core_devices(dataset);
  FOR_EACH_LOCAL_SHARD(dataset, i) {
    const shard *shard = &dataset->execution->shards[i];
    if (shard->variant.group_size == 1 || shard_is_streamed(shard)) return false;
    /* Kernels address a block of halves by 32-bit offsets of 16 bytes. */
    if ((double)dataset->row_count * (double)get_point_bytes(dataset) > 0x1p35) return false;
    is_enabled &= shard->device->may_use_tensor_cores;
  }
  return should_use_optimization(dataset, OPTIMIZATION_TENSOR_CORES, is_enabled) &&
         dataset->store->transform.precision == CENTRIK_FLOAT32 &&
         is_squared_euclidean(dataset->metric) && dataset->column_count <= MAX_COLUMNS &&
         capacity <= MAX_CENTERS && dataset->store->max_magnitude >= MIN_MAX_MAGNITUDE &&
         dataset_has_local_capacity(dataset, 0,
                                    (int64_t)(get_point_bytes(dataset) + 3 * sizeof(float)));
}

/* Tensor cores are reached by inline assembly, which no OpenCL driver promises to accept. */
static centrik_status test_tensor_cores(const half_operands *operands, int shard_index) {
  const dataset *dataset = operands->dataset;
  device *device = dataset->execution->shards[shard_index].device;
  replicated_array *points = NULL;
  replicated_array *norms = NULL;
  replicated_array *match_count = NULL;
  TRY(replicated_create(dataset, sizeof(uint16_t) * 2 * HALF_TILE_POINTS * HALF_SEGMENT_COLUMNS,
                        &points));
  TRY(replicated_reals_create(dataset, HALF_TILE_POINTS, &norms));
  TRY(replicated_create(dataset, sizeof(int32_t), &match_count));
  pass pass = {.kernel = KERNEL_CHECK_TENSOR_CORES,
               .variant = HALF_KERNEL_VARIANT,
               .defines = operands->defines,
               .operations_per_row = 1,
               .arguments = {REPLICATED_ARGUMENT("points", points),
                             REPLICATED_ARGUMENT("norms", norms),
                             REPLICATED_ARGUMENT("match_count", match_count)}};
  int32_t count = 0;
  centrik_status status = build_pass_kernel(dataset, shard_index, &pass);
  if (status != CENTRIK_ERROR_DEVICE) {
    TRY(status);
    TRY(run_shard_tasks(dataset, shard_index, &pass, 1));
    TRY(buffer_read(match_count->shards[shard_index], &count, sizeof count));
  }
  device->tensor_core_verdict =
      count == pass.variant.group_size ? TENSOR_CORES_PASSED : TENSOR_CORES_FAILED;
  return CENTRIK_OK;
}

centrik_status half_operands_create(const dataset *dataset, int capacity, half_operands **created) {
  half_operands *operands = *created = NULL;
  ALLOCATE(dataset->arena, operands, 1);
  *operands = (half_operands){
      .dataset = dataset,
      .scale = ldexp(1, MAX_SCALED_EXPONENT - ilogb(dataset->store->max_magnitude)),
      .defines = has_only_tensor_core_devices(dataset) ? "-DTENSOR_CORES=1" : "-DTENSOR_CORES=0"};
  FOR_EACH_LOCAL_SHARD(dataset, i) {
    const device *device = dataset->execution->shards[i].device;
    if (device->tensor_core_verdict == TENSOR_CORES_UNTESTED)
      TRY_SCOPED(dataset->arena, test_tensor_cores(operands, i));
    if (device->tensor_core_verdict == TENSOR_CORES_PASSED) continue;
    /* The self-test forces the prefilter, and must not pass without it. */
    if (dataset->execution->optimizations.always & OPTIMIZATION_TENSOR_CORES) {
      return FAIL(
          dataset->arena->error_state, CENTRIK_ERROR_DEVICE,
          "the half-precision prefilter does not compile on %s, or fails its known-answer test",
          device->descriptor->info.name);
    }
    job_warn(dataset->execution->job,
             "the tensor cores of %s failed their known-answer test, and are not used",
             device->descriptor->info.name);
    return CENTRIK_OK;
  }
  size_t point_bytes = get_point_bytes(dataset);
  int64_t padded_capacity = round_up(capacity, HALF_TILE_POINTS);
  TRY(replicated_reals_create(dataset, round_up(dataset->column_count, 4), &operands->origin));
  TRY(replicated_reals_write(operands->origin, dataset->store->median, dataset->column_count));
  TRY(replicated_create(dataset, (size_t)padded_capacity * point_bytes, &operands->centers));
  TRY(replicated_reals_create(dataset, padded_capacity, &operands->center_norms));
  TRY(replicated_reals_create(dataset, 4, &operands->limits));
  TRY(row_groups_create(dataset, HALF_STRIP_POINTS, HALF_STRIP_POINTS * point_bytes,
                        &operands->rows));
  TRY(row_reals_create(dataset, 2, &operands->row_norms));
  *created = operands;
  return run_pass(
      dataset, &(pass){.kernel = KERNEL_CONVERT_ROWS_TO_HALF,
                       .variant = HALF_KERNEL_VARIANT,
                       .defines = operands->defines,
                       .operations_per_row = OPERATIONS_PER_VALUE *
                                             (double)(dataset->column_count + HALF_SEGMENT_COLUMNS),
                       .arguments = {REPLICATED_ARGUMENT("origin", operands->origin),
                                     REAL_ARGUMENT("scale", operands->scale),
                                     ROWS_ARGUMENT("half_rows", operands->rows),
                                     ROWS_ARGUMENT("half_row_norms", operands->row_norms)}});
}

centrik_status half_operands_update_centers(half_operands *operands,
                                            const replicated_array *centers, int count) {
  const dataset *dataset = operands->dataset;
  operands->limits_index = 1 - operands->limits_index;
  pass pass = {
      .kernel = KERNEL_CONVERT_CENTERS_TO_HALF,
      .variant = HALF_KERNEL_VARIANT,
      .defines = operands->defines,
      .operations_per_row = get_point_operations_per_row(dataset, count, OPERATIONS_PER_VALUE),
      .arguments = {REPLICATED_ARGUMENT("center_values", centers), INT_ARGUMENT("k", count),
                    REPLICATED_ARGUMENT("origin", operands->origin),
                    REAL_ARGUMENT("scale", operands->scale),
                    REPLICATED_ARGUMENT("half_centers", operands->centers),
                    REPLICATED_ARGUMENT("half_center_norms", operands->center_norms),
                    REPLICATED_ARGUMENT("half_limits", operands->limits),
                    INT_ARGUMENT("half_limits_index", operands->limits_index)}};
  FOR_EACH_LOCAL_SHARD(dataset, i) {
    TRY(run_shard_tasks(dataset, i, &pass, (int)ceil_divide(count, HALF_TILE_POINTS)));
  }
  return CENTRIK_OK;
}
