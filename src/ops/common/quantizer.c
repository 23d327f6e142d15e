#include "ops/common/quantizer.h"

#include "base/geometry.h"
#include "base/numbers.h"
#include "data/input/matrix.h"
#include "ops/common/point_tasks.h"

#include <stdlib.h>

/* In a smaller ball, canonical distances lose digits to underflow. */
#define MIN_RADIUS 0x1p-30

enum {
  MAX_SAMPLE_ROWS = 256,
  ALLOCATION_ROWS = 32, /* a multiple of every panel size of the CPU variant */
  MAX_COLUMNS = 16384,
  MIN_STREAMED_CENTERS = 64,
  OPERATIONS_PER_VALUE = 16
};

static int64_t get_pair_count(const dataset *dataset) {
  return ceil_divide(dataset->column_count, 2);
}

static size_t get_quantized_row_bytes(const dataset *dataset) {
  return (size_t)(get_pair_count(dataset) + 1) * sizeof(int32_t);
}

bool supports_quantization(const dataset *dataset) {
  FOR_EACH_LOCAL_SHARD(dataset, i) {
    if (dataset->execution->shards[i].variant.group_size > 1) return false;
  }
  return dataset->store->transform.precision == CENTRIK_FLOAT32 &&
         is_squared_euclidean(dataset->metric) && dataset->column_count <= MAX_COLUMNS;
}

bool can_quantize(const dataset *dataset, size_t extra_row_bytes) {
  return supports_quantization(dataset) &&
         dataset_has_local_capacity(dataset, (int64_t)get_quantized_row_bytes(dataset),
                                    (int64_t)extra_row_bytes);
}

static int compare_doubles(const void *first, const void *second) {
  double a = *(const double *)first;
  double b = *(const double *)second;
  return (a > b) - (a < b);
}

/* Returns a radius around `origin` that holds the points with a margin, except for far outliers. */
static double estimate_radius(const double *points, int64_t count, const double *origin,
                              int64_t column_count) {
  double squares[MAX_SAMPLE_ROWS];
  for (int64_t i = 0; i < count; i++)
    squares[i] = compute_squared_distance(points + i * column_count, origin, column_count);
  qsort(squares, (size_t)count, sizeof *squares, compare_doubles);
  return fmin(1.3 * sqrt(squares[count - 1]), 2.5 * sqrt(squares[count * 63 / 64]));
}

centrik_status read_spaced_points(const dataset *dataset, int64_t count, double *points) {
  const row_store *store = dataset->store;
  for (int64_t i = 0; i < count; i++) {
    double *point = points + i * dataset->column_count;
    TRY(matrix_read_doubles(store->local.matrix,
                            (2 * i + 1) * store->local.matrix->rows / (2 * count), 1, point,
                            dataset->arena->error_state));
    transform_points(&store->transform, point, 1);
  }
  return CENTRIK_OK;
}

/* Sets `origin`, which starts as zeros, to the mean of a sample without its outliers, and *scale to
 * the steps per unit, or to 0 if there is no usable grid. */
static centrik_status choose_grid(const dataset *dataset, double *origin, double *scale) {
  const row_store *store = dataset->store;
  int64_t column_count = dataset->column_count;
  int64_t row_count = store->local.matrix->rows;
  int64_t count =
      min_int64(clamp_int64(row_count / 16, MAX_SAMPLE_ROWS / 4, MAX_SAMPLE_ROWS), row_count);
  *scale = 0;
  if (count == 0) return CENTRIK_OK;
  double *points = NULL;
  ALLOCATE(dataset->arena, points, count * column_count);
  TRY(read_spaced_points(dataset, count, points));
  double radius = estimate_radius(points, count, store->median, column_count);
  int inlier_count = 0;
  for (const double *point = points; point < points + count * column_count; point += column_count) {
    if (compute_squared_distance(point, store->median, column_count) > radius * radius) continue;
    for (int64_t j = 0; j < column_count; j++) origin[j] += point[j];
    inlier_count++;
  }
  for (int64_t j = 0; j < column_count; j++) origin[j] = (float)(origin[j] / inlier_count);
  radius = estimate_radius(points, count, origin, column_count);
  if (radius >= MIN_RADIUS) *scale = (float)(QUANTIZED_RADIUS / radius);
  return CENTRIK_OK;
}

const char *get_pair_product_defines(void) {
#if defined(__x86_64__) && defined(__GNUC__)
  if (__builtin_cpu_supports("avx512vnni")) return "-DFUSES_PAIRS=1";
#endif
  return "-DFUSES_PAIRS=0";
}

static bool is_quantization_amortized(const dataset *dataset, int center_count) {
  FOR_EACH_LOCAL_SHARD(dataset, i) {
    if (shard_is_streamed(&dataset->execution->shards[i]))
      return center_count >= MIN_STREAMED_CENTERS;
  }
  return true;
}

centrik_status quantizer_create_without_rows(const dataset *dataset, int capacity,
                                             quantizer **created) {
  quantizer *quantizer = *created = NULL;
  int64_t padded_column_count = round_up(dataset->column_count, MAX_LANES);
  double *origin = NULL;
  ALLOCATE(dataset->arena, origin, padded_column_count);
  ALLOCATE(dataset->arena, quantizer, 1);
  *quantizer = (struct quantizer){.dataset = dataset, .defines = get_pair_product_defines()};
  TRY_SCOPED(dataset->arena, choose_grid(dataset, origin, &quantizer->scale));
  if (quantizer->scale == 0) return CENTRIK_OK;
  TRY(replicated_reals_create(dataset, padded_column_count, &quantizer->origin));
  TRY(replicated_reals_write(quantizer->origin, origin, padded_column_count));
  quantizer->host_origin = origin;
  int64_t word_count = capacity * (QUANTIZED_HEADER_WORDS + get_pair_count(dataset)) + MAX_LANES;
  TRY(replicated_create(dataset, (size_t)word_count * sizeof(int32_t), &quantizer->centers));
  TRY(replicated_create(dataset, sizeof(quantized_scale_t), &quantizer->center_scale));
  *created = quantizer;
  return replicated_reals_create(dataset, capacity + MAX_LANES, &quantizer->scaled_shifts);
}

centrik_status quantizer_create(const dataset *dataset, int capacity, quantizer **created) {
  *created = NULL;
  if (should_use_optimization(dataset, OPTIMIZATION_QUANTIZATION,
                              is_quantization_amortized(dataset, capacity)))
    TRY(quantizer_create_without_rows(dataset, capacity, created));
  if (!*created) return CENTRIK_OK;
  return row_groups_create_derived(dataset, ALLOCATION_ROWS,
                                   ALLOCATION_ROWS * get_quantized_row_bytes(dataset),
                                   &(*created)->row_producer, &(*created)->rows);
}

centrik_status quantize_rows(quantizer *quantizer, const row_array *order) {
  quantizer->row_producer = (pass){
      .kernel = KERNEL_QUANTIZE_ROWS,
      .expands_compact_rows = true,
      .defines = quantizer->defines,
      .operations_per_row = OPERATIONS_PER_VALUE * (double)(quantizer->dataset->column_count + 4),
      .arguments = {ROWS_ARGUMENT("order", order), REPLICATED_ARGUMENT("origin", quantizer->origin),
                    REAL_ARGUMENT("scale", quantizer->scale),
                    ROWS_ARGUMENT("quantized_rows", quantizer->rows)}};
  return run_pass(quantizer->dataset, &quantizer->row_producer);
}

centrik_status quantize_centers(quantizer *quantizer, const replicated_array *centers, int count,
                                const replicated_array *shifts) {
  const dataset *dataset = quantizer->dataset;
  pass pass = {
      .kernel = KERNEL_QUANTIZE_CENTERS,
      .defines = quantizer->defines,
      .operations_per_row = get_point_operations_per_row(dataset, count, OPERATIONS_PER_VALUE),
      .arguments = {REPLICATED_ARGUMENT("center_values", centers), INT_ARGUMENT("k", count),
                    REPLICATED_ARGUMENT("origin", quantizer->origin),
                    REAL_ARGUMENT("scale", quantizer->scale), REPLICATED_ARGUMENT("shifts", shifts),
                    REPLICATED_ARGUMENT("scaled_shifts", quantizer->scaled_shifts),
                    REPLICATED_ARGUMENT("quantized_centers", quantizer->centers),
                    REPLICATED_ARGUMENT("quantized_scale", quantizer->center_scale)}};
  FOR_EACH_LOCAL_SHARD(dataset, i) TRY(run_shard_tasks(dataset, i, &pass, 1));
  return CENTRIK_OK;
}

centrik_status quantizer_mark_candidates(quantizer *quantizer, const point_set *candidates,
                                         bool shares_bits, const row_array *distances,
                                         row_array *masks) {
  int count = candidates->count;
  TRY(quantize_centers(quantizer, candidates->values, count, NULL));
  return run_pass(
      quantizer->dataset,
      &(pass){.kernel = KERNEL_MARK_CANDIDATES_QUANTIZED,
              .skips_row_values = true,
              .defines = quantizer->defines,
              .operations_per_row = (double)(quantizer->dataset->column_count + 8) * count / 2,
              .arguments = {QUANTIZED_ARGUMENTS(quantizer), INT_ARGUMENT("candidate_count", count),
                            INT_ARGUMENT("shares_bits", shares_bits),
                            ROWS_ARGUMENT("distances", distances),
                            ROWS_ARGUMENT("candidate_masks", masks)}});
}
