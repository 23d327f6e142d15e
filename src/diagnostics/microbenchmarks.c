#include "diagnostics/microbenchmarks.h"

#include "base/numbers.h"
#include "diagnostics/each_device.h"
#include "ops/common/distances.h"
#include "ops/kmedoids/swap_deltas.h"

#define CHAINS 12 /* independent sums, which hide the latency of each operation */
#define CHAINS_DEFINE "-DCHAINS=12"

enum { QUICK_ROW_DIVISOR = 64, MAX_ROUND_COUNT = 1 << 24 };

/* Times a kernel that read_count float_count floats, and runs round_count FMAs on each chain. */
static centrik_status time_probe(microbenchmark *benchmark, int64_t float_count, int round_count) {
  device *device = benchmark->device;
  kernel_variant variant = device->variants[CENTRIK_FLOAT32];
  int64_t lane_count = (int64_t)device->work_group_count * variant.group_size * variant.lanes;
  int read_count = (int)max_int64(float_count / (lane_count * CHAINS), 1);
  size_t bytes = (size_t)(lane_count * CHAINS * read_count) * sizeof(float);
  const float factor = 0.5F;
  bool skips_optimization = benchmark->plan.optimizations.never & OPTIMIZATION_OPTIMIZED_BUILD;
  kernel *probe = NULL;
  buffer *values = NULL;
  buffer *output = NULL;
  kernel_request request = {.id = KERNEL_MEASURE_PEAK_RATE,
                            .precision = CENTRIK_FLOAT32,
                            .variant = device->variants[CENTRIK_FLOAT32],
                            .defines = CHAINS_DEFINE,
                            .operation_count = skips_optimization ? 0 : INFINITY};
  TRY(kernel_get_or_build(device, &request, &probe));
  TRY(buffer_create(device, &benchmark->job->arena, bytes, &values));
  TRY(buffer_create(device, &benchmark->job->arena, (size_t)lane_count * sizeof(float), &output));
  /* Memory that was never written may map to a single zero page. */
  TRY(buffer_fill(values, &factor, sizeof factor));
  TRY(kernel_set_buffer(probe, 0, values));
  TRY(kernel_set_value(probe, 1, &read_count, sizeof read_count));
  TRY(kernel_set_value(probe, 2, &round_count, sizeof round_count));
  TRY(kernel_set_value(probe, 3, &factor, sizeof factor));
  TRY(kernel_set_buffer(probe, 4, output));
  MEASURE_MIN_SECONDS(benchmark,
                      kernel_launch(probe, device->work_group_count, variant.group_size));
  benchmark->fma_count = round_count ? (double)lane_count * CHAINS * round_count : NAN;
  benchmark->byte_count = round_count ? NAN : (double)bytes;
  return CENTRIK_OK;
}

centrik_status time_arithmetic(microbenchmark *benchmark) {
  benchmark->seconds = 0;
  for (int round_count = 16;
       round_count <= MAX_ROUND_COUNT && benchmark->seconds < MIN_TIMED_SECONDS; round_count *= 4) {
    TRY_SCOPED(&benchmark->job->arena, time_probe(benchmark, 0, round_count));
  }
  return CENTRIK_OK;
}

centrik_status time_reading(microbenchmark *benchmark) {
  return time_probe(benchmark, benchmark->rows.rows, 0);
}

centrik_status time_reduction(microbenchmark *benchmark) {
  dataset *dataset = NULL;
  row_array *values = NULL;
  double total = 0;
  TRY(benchmark_load_rows(benchmark, 0, &dataset));
  TRY(row_reals_create(dataset, 1, &values));
  TRY(row_reals_fill(values, 1));
  MEASURE_MIN_SECONDS(benchmark, distances_sum_reduced(values, &total));
  benchmark->byte_count = (double)dataset->row_count * sizeof(float);
  return CENTRIK_OK;
}

centrik_status time_swap_deltas(microbenchmark *benchmark) {
  int k = benchmark->plan.k;
  dataset *dataset = NULL;
  medoids *medoids = NULL;
  swap_evaluator *evaluator = NULL;
  int64_t *sites = NULL;
  swap *swaps = NULL;
  TRY(benchmark_load_rows(benchmark, 0, &dataset));
  ALLOCATE(dataset->arena, sites, dataset->row_count);
  for (int64_t i = 0; i < dataset->row_count; i++) sites[i] = i;
  TRY(medoids_create(dataset, k, (distance_cache){0}, &medoids));
  TRY(medoids_reset(medoids, sites, k));
  TRY(swap_evaluator_create(medoids, 0, &evaluator));
  int count = (int)min_int64(swap_evaluator_get_capacity(evaluator), dataset->row_count - k);
  MEASURE_MIN_SECONDS(benchmark, compute_swap_deltas(evaluator, sites + k, count, &swaps));
  benchmark->fma_count = (double)dataset->row_count * (double)dataset->column_count * count;
  return CENTRIK_OK;
}

static centrik_status run_fit(const microbenchmark *benchmark, fit_fn *fit) {
  centrik_options options;
  centrik_options_init(&options);
  options.k = benchmark->plan.k;
  options.effort = CENTRIK_EFFORT_QUICK;
  centrik_result *result = NULL;
  TRY(fit(benchmark->context, &benchmark->rows, &options, &result));
  centrik_result_free(result);
  return CENTRIK_OK;
}

static centrik_status time_fit(microbenchmark *benchmark, fit_fn *fit) {
  benchmark->context->optimizations = benchmark->plan.optimizations;
  MEASURE_MIN_SECONDS(benchmark, run_fit(benchmark, fit));
  return CENTRIK_OK;
}

centrik_status time_kmeans(microbenchmark *benchmark) {
  return time_fit(benchmark, centrik_kmeans);
}

centrik_status time_kmedoids(microbenchmark *benchmark) {
  return time_fit(benchmark, centrik_kmedoids);
}

centrik_status time_kcenter(microbenchmark *benchmark) {
  return time_fit(benchmark, centrik_kcenter);
}

benchmark_plan adapt_plan(benchmark_plan plan, bool is_quick) {
  plan.optimizations.always |= OPTIMIZATION_OPTIMIZED_BUILD;
  if (!is_quick) return plan;
  plan.optimizations.never |= OPTIMIZATION_OPTIMIZED_BUILD;
  plan.row_count /= QUICK_ROW_DIVISOR;
  return plan;
}
