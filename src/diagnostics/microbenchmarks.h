/* The timed operations of centrik_bench and centrik_tune. */
#ifndef CENTRIK_DIAGNOSTICS_MICROBENCHMARKS_H
#define CENTRIK_DIAGNOSTICS_MICROBENCHMARKS_H

#include "ops/probes/timing.h"

#define MIN_TIMED_SECONDS 0.02 /* makes the overhead of a launch negligible */

/* Initializers of an optimization_policy with no pruning, so that the reported rates are real. */
#define WITHOUT_OPTIMIZATIONS                                                                      \
  { .never = ~OPTIMIZATION_OPTIMIZED_BUILD }
#define WITH_PREFILTERS(prefilters)                                                                \
  { .never = ~((prefilters) | OPTIMIZATION_OPTIMIZED_BUILD), .always = (prefilters) }

timing_fn time_arithmetic;  /* fused multiply-adds in registers */
timing_fn time_reading;     /* reading plan.row_count floats */
timing_fn time_reduction;   /* the exact sum of one value for each row */
timing_fn time_swap_deltas; /* one batch of k-medoids swap candidates */
timing_fn time_kmeans, time_kmedoids,
    time_kcenter; /* a fit at quick effort; these need a context */

/* Returns the plan with optimized builds; or, if is_quick, with few rows and unoptimized builds. */
benchmark_plan adapt_plan(benchmark_plan plan, bool is_quick);

#endif
