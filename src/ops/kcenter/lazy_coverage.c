#include "ops/kcenter/lazy_coverage.h"

#include "data/exec/pass.h"
#include "ops/common/quantizer.h"
#include "ops/kcenter/coverage_tuning.h"
#include "ops/kmeans/partition.h"

/* Rows slightly below the requested distance are updated too, because the next request is lower. */
#define THRESHOLD_MARGIN 0.98

bool should_prefilter_coverage(const dataset *dataset, int center_count) {
  const tuning *tuning = get_coverage_tuning(dataset);
  double operations = (double)dataset->row_count * (double)dataset->column_count * center_count;
  bool is_profitable = dataset->column_count >= tuning->coverage_min_prefilter_columns &&
                       center_count >= tuning->coverage_min_prefilter_centers &&
                       exceeds_compile_threshold(operations);
  return should_use_optimization(dataset, OPTIMIZATION_DOT_PREFILTER, is_profitable);
}

centrik_status lazy_coverage_enable_tensor_cores(lazy_coverage *coverage, int center_count,
                                                 int batch_capacity) {
  const dataset *dataset = coverage->dataset;
  if (!can_use_half_operands(dataset, batch_capacity) ||
      !should_use_optimization(dataset, OPTIMIZATION_TENSOR_CORES,
                               should_prefilter_coverage(dataset, center_count)))
    return CENTRIK_OK;
  return half_operands_create(dataset, batch_capacity, &coverage->half_operands);
}

centrik_status lazy_coverage_create(const dataset *dataset, row_array *initial_distances,
                                    lazy_coverage **created) {
  lazy_coverage *coverage = NULL;
  ALLOCATE(dataset->arena, coverage, 1);
  *coverage = (lazy_coverage){.dataset = dataset, .distances = initial_distances};
  TRY(row_array_create(dataset, sizeof(int32_t), &coverage->applied_counts));
  if (!initial_distances) {
    TRY(row_reals_create(dataset, 1, &coverage->distances));
    TRY(row_reals_fill(coverage->distances, INFINITY));
  }
  *created = coverage;
  return row_array_create(dataset, sizeof(int32_t), &coverage->labels);
}

bool lazy_coverage_set_threshold(lazy_coverage *coverage, double min_distance) {
  bool includes_stale_rows = min_distance < coverage->update_threshold;
  double threshold = should_use_optimization(coverage->dataset, OPTIMIZATION_ROW_BOUNDS, true)
                         ? min_distance * THRESHOLD_MARGIN
                         : UPDATE_ALL_ROWS;
  if (includes_stale_rows || threshold > coverage->update_threshold)
    coverage->update_threshold = threshold;
  return includes_stale_rows;
}

static double estimate_batch_operations(const lazy_coverage *coverage, const center_batch *batch) {
  const dataset *dataset = coverage->dataset;
  double row_fraction = coverage->update_threshold > 0
                            ? get_coverage_tuning(dataset)->coverage_updated_row_fraction
                            : 1;
  return (double)(dataset->column_count + 4) * (batch->count + 8) * row_fraction;
}

static centrik_status run_half_prefilter(const lazy_coverage *coverage, const center_batch *batch) {
  half_operands *operands = coverage->half_operands;
  TRY(half_operands_update_centers(operands, batch->device_points->values, batch->count));
  return run_pass(
      coverage->dataset,
      &(pass){.kernel = KERNEL_PREFILTER_COVERAGE_HALF,
              .variant = HALF_KERNEL_VARIANT,
              .defines = operands->defines,
              .operations_per_row = estimate_batch_operations(coverage, batch),
              .arguments = {HALF_ARGUMENTS(operands), INT_ARGUMENT("center_count", batch->count),
                            INT_ARGUMENT("first_label", batch->first_label),
                            REAL_ARGUMENT("update_threshold", coverage->update_threshold),
                            ROWS_ARGUMENT("distances", coverage->distances),
                            ROWS_ARGUMENT("applied_counts", coverage->applied_counts)}});
}

static centrik_status run_cover_pass(const lazy_coverage *coverage, const center_batch *batch,
                                     bool uses_prefilter) {
  const dataset *dataset = coverage->dataset;
  const point_set *centers = batch->device_points;
  return run_pass(
      dataset, &(pass){.kernel = KERNEL_COVER_ROWS,
                       .expands_compact_rows = true,
                       .defines = uses_prefilter ? "-DUSES_PREFILTER=1" : "-DUSES_PREFILTER=0",
                       .operations_per_row = estimate_batch_operations(coverage, batch),
                       .arguments = {REPLICATED_ARGUMENT("center_values", centers->values),
                                     INT_ARGUMENT("center_count", batch->count),
                                     REPLICATED_ARGUMENT("prefilter_values", centers->prefilter),
                                     INT_ARGUMENT("first_label", batch->first_label),
                                     REAL_ARGUMENT("update_threshold", coverage->update_threshold),
                                     ROWS_ARGUMENT("distances", coverage->distances),
                                     ROWS_ARGUMENT("labels", coverage->labels),
                                     ROWS_ARGUMENT("applied_counts", coverage->applied_counts)}});
}

/* The GPU variant of the prefiltered kernel only excludes rows; a second pass updates the rest. */
centrik_status lazy_coverage_apply_batch(const lazy_coverage *coverage, const center_batch *batch) {
  if (coverage->half_operands) TRY(run_half_prefilter(coverage, batch));
  bool has_prefilter = batch->device_points->prefilter && !coverage->half_operands;
  if (has_prefilter) TRY(run_cover_pass(coverage, batch, true));
  if (has_prefilter && has_only_cpu_variants(coverage->dataset)) return CENTRIK_OK;
  return run_cover_pass(coverage, batch, false);
}

/* Most rows have been compared with few of the centers, so an assignment with a 16-bit
 * prefilter is faster although it repeats those comparisons. */
bool lazy_coverage_should_relabel(const lazy_coverage *coverage, int center_count) {
  const dataset *dataset = coverage->dataset;
  const tuning *tuning = get_coverage_tuning(dataset);
  double operations = (double)dataset->row_count * (double)dataset->column_count * center_count;
  bool is_profitable = center_count >= tuning->coverage_min_relabel_centers &&
                       dataset->column_count >= tuning->coverage_min_relabel_columns &&
                       exceeds_compile_threshold(operations / 8);
  bool uses_quantizer = can_quantize(dataset, 2 * sizeof(float)) &&
                        should_use_optimization(dataset, OPTIMIZATION_QUANTIZATION, is_profitable);
  bool uses_tensor_cores =
      can_use_half_operands(dataset, center_count) &&
      should_use_optimization(dataset, OPTIMIZATION_TENSOR_CORES, is_profitable);
  return coverage->update_threshold >= 0 && center_count > 0 &&
         (uses_quantizer || uses_tensor_cores);
}

centrik_status lazy_coverage_relabel(lazy_coverage *coverage, const far_row *centers,
                                     int center_count) {
  const dataset *dataset = coverage->dataset;
  partition *partition = NULL;
  int64_t *sites = NULL;
  double *points = NULL;
  ALLOCATE(dataset->arena, sites, center_count);
  ALLOCATE(dataset->arena, points, center_count * dataset->column_count);
  for (int i = 0; i < center_count; i++) sites[i] = centers[i].row;
  TRY(dataset_fetch_points(dataset, sites, center_count, points));
  TRY(job_report(dataset->execution->job, "labelling", 0, NAN));
  TRY(partition_create(dataset, center_count, LABELS_ONLY, &partition));
  partition->labels = coverage->labels;
  TRY(partition_assign(partition, points, center_count));
  TRY(partition_measure(partition, coverage->distances, &(double){0}));
  coverage->update_threshold = UPDATE_ALL_ROWS;
  return row_ints_fill(coverage->applied_counts, center_count);
}
