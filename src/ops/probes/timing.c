#include "ops/probes/timing.h"

#include "ops/kmeans/partition.h"

#define MIN_SPEED_SAMPLE_SECONDS 0.005 /* makes the overhead of a launch negligible */

enum { MIN_ROW_COUNT = 1 << 9, ROW_GROWTH_FACTOR = 4 };

centrik_status benchmark_load_rows(microbenchmark *benchmark, int k, dataset **loaded) {
  return load_with_centers(benchmark->job, &benchmark->device, benchmark->plan.optimizations,
                           &benchmark->rows, k, loaded);
}

centrik_status benchmark_run(microbenchmark *benchmark) {
  benchmark->fma_count = benchmark->byte_count = NAN;
  TRY_SCOPED(&benchmark->job->arena, benchmark->plan.measure(benchmark));
  return CENTRIK_OK;
}

centrik_status benchmark_grow_until(microbenchmark *benchmark, double min_seconds) {
  arena *arena = &benchmark->job->arena;
  arena_entry *mark = arena_mark(arena);
  for (int64_t row_count = MIN_ROW_COUNT;; row_count *= ROW_GROWTH_FACTOR) {
    TRY(generate_probe_rows(arena, row_count, benchmark->plan.column_count, &benchmark->rows));
    TRY(benchmark_run(benchmark));
    bool is_largest = row_count * ROW_GROWTH_FACTOR > benchmark->plan.row_count;
    if (benchmark->seconds >= min_seconds || is_largest) return CENTRIK_OK;
    arena_rewind(arena, mark);
  }
}

centrik_status time_distance_map(microbenchmark *benchmark) {
  int k = benchmark->plan.k;
  dataset *dataset = NULL;
  partition *partition = NULL;
  TRY(benchmark_load_rows(benchmark, k, &dataset));
  TRY(partition_create(dataset, k, LABELS_ONLY, &partition));
  MEASURE_MIN_SECONDS(benchmark, partition_assign(partition, dataset->store->given_centers, k));
  benchmark->fma_count = (double)dataset->row_count * (double)dataset->column_count * k;
  return CENTRIK_OK;
}

centrik_status measure_relative_speed(job *job, device *device) {
  benchmark_plan plan = {
      "labelling",        time_distance_map, .row_count = 1 << 19,
      .column_count = 32, .k = 128,          .optimizations = force_only_optimizations(0)};
  microbenchmark benchmark = {.plan = plan, .job = job, .device = device};
  TRY_SCOPED(&job->arena, benchmark_grow_until(&benchmark, MIN_SPEED_SAMPLE_SECONDS));
  device->relative_speed = (double)benchmark.rows.rows / benchmark.seconds;
  return CENTRIK_OK;
}
