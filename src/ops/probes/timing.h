/* Timing one operation on one device, on synthetic rows. */
#ifndef CENTRIK_OPS_PROBES_TIMING_H
#define CENTRIK_OPS_PROBES_TIMING_H

#include "base/clock.h"
#include "ops/probes/probe_dataset.h"

#include <math.h>

typedef struct microbenchmark microbenchmark;

/* Sets benchmark->seconds, and fma_count or byte_count where one applies. */
typedef centrik_status timing_fn(microbenchmark *benchmark);

typedef struct benchmark_plan {
  const char *name;
  timing_fn *measure;
  int64_t row_count;
  int column_count; /* if 0, row_count is only a size, and no rows are generated */
  int k;
  optimization_policy optimizations;
} benchmark_plan;

struct microbenchmark {
  benchmark_plan plan;
  job *job;
  device *device;
  centrik_context *context; /* for a fit, else NULL; it uses only `device` */
  centrik_matrix rows;
  double seconds;
  double fma_count, byte_count; /* NaN where they do not apply */
};

enum { TIMED_RUN_COUNT = 3 };

/* Sets benchmark->seconds to the minimum of TIMED_RUN_COUNT runs of `call`, after a warm-up run
 * that compiles. Returns from the caller on failure. */
#define MEASURE_MIN_SECONDS(benchmark, call)                                                       \
  do {                                                                                             \
    (benchmark)->seconds = INFINITY;                                                               \
    for (int run = 0; run <= TIMED_RUN_COUNT; run++) {                                             \
      double start = get_monotonic_seconds();                                                      \
      TRY(call);                                                                                   \
      TRY(device_wait((benchmark)->device));                                                       \
      double elapsed = get_monotonic_seconds() - start;                                            \
      if (run > 0) (benchmark)->seconds = fmin((benchmark)->seconds, elapsed);                     \
    }                                                                                              \
  } while (0)

/* Loads benchmark->rows as load_with_centers does. */
centrik_status benchmark_load_rows(microbenchmark *benchmark, int k, dataset **loaded);

/* Runs plan.measure on benchmark->rows. */
centrik_status benchmark_run(microbenchmark *benchmark);

/* Runs on ever more rows, up to plan.row_count, until a run takes min_seconds. The last rows stay
 * in benchmark->rows, and belong to the job's arena. */
centrik_status benchmark_grow_until(microbenchmark *benchmark, double min_seconds);

/* A timing_fn that labels the rows with the nearest of plan.k centers. */
centrik_status time_distance_map(microbenchmark *benchmark);

/* Sets device->relative_speed to the rows that it labels in a second. */
centrik_status measure_relative_speed(job *job, device *device);

#endif
