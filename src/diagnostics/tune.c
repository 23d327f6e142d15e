/* centrik_tune: the fastest tile for each device. */
#include "base/numbers.h"
#include "diagnostics/each_device.h"
#include "diagnostics/microbenchmarks.h"

#include <string.h>

#define MIN_SPEEDUP 1.05 /* over the default tile; less may be noise */

enum { ROUND_COUNT = 3, QUICK_TILE_COUNT = 2 };

/* The three loops that fits spend their time in. A variant that cannot quantize runs the
 * dot-product prefilter in the second. */
static const benchmark_plan plans[] = {
    {"dot prefilter", time_distance_map, 1 << 21, 64, 256,
     .optimizations = WITH_PREFILTERS(OPTIMIZATION_DOT_PREFILTER)},
    {"quantized prefilter", time_distance_map, 1 << 21, 64, 256,
     .optimizations = WITH_PREFILTERS(OPTIMIZATION_DOT_PREFILTER | OPTIMIZATION_QUANTIZATION)},
    {"swap deltas", time_swap_deltas, 1 << 21, 64, 16, .optimizations = WITHOUT_OPTIMIZATIONS},
};

typedef struct tune_request {
  bool is_quick;
  centrik_tuning_fn *report;
  void *user;
} tune_request;

typedef struct candidate_tile {
  tile_size tile;
  double seconds; /* for the current plan */
  double speed;   /* relative to the default tile: the geometric mean over all plans */
  const char *failure;
} candidate_tile;

/* candidates[0] is the default tile. */
typedef struct tuning_run {
  centrik_context *context;
  job *job;
  candidate_tile candidates[MAX_TILES];
  int count;
  error_state failures[MAX_TILES];
} tuning_run;

static void list_candidates(tuning_run *run, int max_count) {
  const device_descriptor *descriptor = run->context->devices[0]->descriptor;
  tile_size default_tile = get_default_tile(descriptor, run->context->settings.kernels);
  tile_size tiles[MAX_TILES];
  int count = parse_tile_list(default_tile.group_size > 1 ? GPU_TILES : CPU_TILES, tiles);
  run->candidates[run->count++] = (candidate_tile){default_tile, .speed = 1};
  for (int i = 0; i < count && run->count < max_count; i++) {
    if (tile_fits(descriptor, tiles[i]) && strcmp(tiles[i].name, default_tile.name) != 0)
      run->candidates[run->count++] = (candidate_tile){tiles[i], .speed = 1};
  }
}

/* Excludes a candidate that the driver cannot build or run. Returns any other failure, and any
 * failure of the default tile. */
static centrik_status record_failure(tuning_run *run, int index, centrik_status status) {
  if (status != CENTRIK_ERROR_DEVICE || index == 0) return status;
  run->failures[index] = run->context->error_state;
  run->candidates[index].failure = run->failures[index].message;
  return CENTRIK_OK;
}

/* The runs of the tiles are interleaved, so that background load affects all of them alike. */
static centrik_status time_candidates(tuning_run *run, benchmark_plan plan) {
  microbenchmark benchmark = {plan, run->job, .device = run->context->devices[0]};
  candidate_tile *candidates = run->candidates;
  device_set_tile(benchmark.device, candidates[0].tile);
  TRY(benchmark_grow_until(&benchmark, MIN_TIMED_SECONDS));
  for (int i = 0; i < run->count; i++) candidates[i].seconds = INFINITY;
  for (int step = 0; step < ROUND_COUNT * run->count; step++) {
    int i = step % run->count;
    if (candidates[i].failure) continue;
    device_set_tile(benchmark.device, candidates[i].tile);
    TRY(record_failure(run, i, benchmark_run(&benchmark)));
    candidates[i].seconds = fmin(candidates[i].seconds, benchmark.seconds);
  }
  for (int i = 0; i < run->count; i++)
    candidates[i].speed *=
        pow(candidates[0].seconds / candidates[i].seconds, 1.0 / COUNT_OF(plans));
  return CENTRIK_OK;
}

/* Returns 0 unless a working candidate reaches MIN_SPEEDUP. */
static int find_fastest(const tuning_run *run) {
  int best = 0;
  double threshold = MIN_SPEEDUP;
  for (int i = 1; i < run->count; i++) {
    if (run->candidates[i].failure || run->candidates[i].speed < threshold) continue;
    best = i;
    threshold = run->candidates[i].speed;
  }
  return best;
}

/* The timings run few of the kernels and verify no result, so the fastest must pass the self-test.
 */
static centrik_status verify_fastest(tuning_run *run) {
  for (int best = find_fastest(run); best > 0; best = find_fastest(run)) {
    device_set_tile(run->context->devices[0], run->candidates[best].tile);
    TRY(record_failure(run, best, centrik_selftest(run->context, false, NULL, NULL)));
    if (!run->candidates[best].failure) break;
  }
  return CENTRIK_OK;
}

static centrik_status report_tiles(const tune_request *request, const tuning_run *run) {
  for (int i = 0; i < run->count; i++) {
    const candidate_tile *candidate = &run->candidates[i];
    centrik_tuning tuning = {.device = run->context->devices[0]->descriptor->info.name,
                             .setting = get_tile_setting_name(candidate->tile),
                             .tile = candidate->tile.name,
                             .failure = candidate->failure,
                             .speed = candidate->failure ? NAN : candidate->speed,
                             .is_best = i == find_fastest(run)};
    if (request->report(request->user, &tuning))
      return FAIL(&run->context->error_state, CENTRIK_CANCELLED, "tuning was cancelled");
  }
  return CENTRIK_OK;
}

static centrik_status tune_device(centrik_context *context, job *job, void *user) {
  const tune_request *request = user;
  tuning_run run = {.context = context, .job = job};
  list_candidates(&run, request->is_quick ? QUICK_TILE_COUNT : MAX_TILES);
  for (int i = 0; i < COUNT_OF(plans); i++)
    TRY_SCOPED(&job->arena, time_candidates(&run, adapt_plan(plans[i], request->is_quick)));
  if (!request->is_quick) TRY(verify_fastest(&run));
  return report_tiles(request, &run);
}

centrik_status centrik_tune(centrik_context *context, bool is_quick, centrik_tuning_fn *report,
                            void *user) {
  if (!context) return CENTRIK_ERROR_ARGUMENT;
  if (!report)
    return FAIL(&context->error_state, CENTRIK_ERROR_ARGUMENT,
                "the report callback must not be NULL");
  return for_each_device(context, tune_device, &(tune_request){is_quick, report, user});
}
