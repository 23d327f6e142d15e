/* centrik_bench: times a fixed list of jobs, and relates their rates to the device's peak rates. */
#include "base/numbers.h"
#include "diagnostics/each_device.h"
#include "diagnostics/microbenchmarks.h"

/* The peak rates are measured first. */
static const benchmark_plan plans[] = {
    {"FMA limit", time_arithmetic, .row_count = 0},
    {"bandwidth limit", time_reading, .row_count = 1 << 25},
    {"distance map", time_distance_map, 1 << 17, 64, 256,
     .optimizations = WITH_PREFILTERS(OPTIMIZATION_DOT_PREFILTER)},
    {"reduction", time_reduction, 1 << 25, 1, .optimizations = WITHOUT_OPTIMIZATIONS},
    {"swap deltas", time_swap_deltas, 1 << 16, 64, 16, .optimizations = WITHOUT_OPTIMIZATIONS},
    {"k-means fit", time_kmeans, 1 << 17, 32, .k = 100},
    {"k-medoids fit", time_kmedoids, 1 << 13, 32, .k = 20},
    {"k-center fit", time_kcenter, 1 << 18, 32, .k = 500},
};

typedef struct bench_request {
  bool is_quick;
  centrik_timing_fn *report;
  void *user;
} bench_request;

static bool is_fit(const benchmark_plan *plan) {
  return plan->measure == time_kmeans || plan->measure == time_kmedoids ||
         plan->measure == time_kcenter;
}

/* On a fast GPU the default row count takes no longer than a launch does, which would hide the
 * rates. So it grows, while the rows stay resident with a margin. */
static int64_t select_row_count(const benchmark_plan *plan, const device *device) {
  enum { MAX_GROWTH = 16, STATE_BYTES = 96 /* for each row, margin included */ };
  if (is_fit(plan) || plan->row_count == 0 || !device->descriptor->has_dedicated_memory)
    return plan->row_count;
  int64_t bytes = plan->row_count * (int64_t)sizeof(float) * max_int64(plan->column_count, 1);
  int64_t state_bytes = plan->column_count ? plan->row_count * STATE_BYTES : 0;
  int64_t growth = min_int64(device->memory_limit / (2 * bytes + state_bytes),
                             device->descriptor->max_buffer_bytes / bytes);
  return plan->row_count * clamp_int64(growth, 1, MAX_GROWTH);
}

static centrik_status generate_and_run(microbenchmark *benchmark) {
  TRY(generate_probe_rows(&benchmark->job->arena, benchmark->plan.row_count,
                          benchmark->plan.column_count, &benchmark->rows));
  return benchmark_run(benchmark);
}

static centrik_status bench_device(centrik_context *context, job *job, void *user) {
  const bench_request *request = user;
  double fma_limit = NAN;
  double byte_limit = NAN;
  for (const benchmark_plan *plan = plans; plan < plans + COUNT_OF(plans); plan++) {
    microbenchmark benchmark = {adapt_plan(*plan, request->is_quick), job, context->devices[0],
                                .context = context};
    if (!request->is_quick) benchmark.plan.row_count = select_row_count(plan, benchmark.device);
    TRY_SCOPED(&job->arena, generate_and_run(&benchmark));
    centrik_timing timing = {plan->name, benchmark.device->descriptor->info.name, benchmark.seconds,
                             .fmas_per_second = benchmark.fma_count / benchmark.seconds,
                             .bytes_per_second = benchmark.byte_count / benchmark.seconds};
    if (plan->measure == time_arithmetic) fma_limit = timing.fmas_per_second;
    if (plan->measure == time_reading) byte_limit = timing.bytes_per_second;
    timing.share_of_limit =
        fmax(timing.fmas_per_second / fma_limit, timing.bytes_per_second / byte_limit);
    if (request->report(request->user, &timing)) {
      return FAIL(&context->error_state, CENTRIK_CANCELLED, "the benchmark was cancelled");
    }
  }
  return CENTRIK_OK;
}

centrik_status centrik_bench(centrik_context *context, bool is_quick, centrik_timing_fn *report,
                             void *user) {
  if (!context) return CENTRIK_ERROR_ARGUMENT;
  if (!report)
    return FAIL(&context->error_state, CENTRIK_ERROR_ARGUMENT,
                "the report callback must not be NULL");
  bench_request request = {.is_quick = is_quick, .report = report, .user = user};
  return for_each_device(context, bench_device, &request);
}
