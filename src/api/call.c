#include "api/call.h"

#include "api/bounds/size_options.h"
#include "api/costs.h"
#include "api/outliers.h"
#include "api/result.h"
#include "api/selection/workload.h"
#include "api/sites.h"
#include "api/validation.h"
#include "base/clock.h"
#include "base/numbers.h"
#include "base/parallel.h"
#include "cluster/bounds/bounded_fit.h"
#include "cluster/graph/graph_search.h"
#include "cluster/outliers/outliers.h"
#include "data/input/identity.h"
#include "data/metric/input_metric.h"
#include "data/sparse/sparse_options.h"
#include "ops/kmeans/upload_assignment.h"

#include <inttypes.h>
#include <string.h>

enum { MAX_ATTEMPTS = 5 };

void centrik_options_init_sized(centrik_options *options, size_t size) {
  centrik_options defaults = {
      .size = size, .restarts = 1, .max_iterations = 300, .tolerance = -1, .radius = -1};
  memset(options, 0, size);
  memcpy(options, &defaults, size < sizeof defaults ? size : sizeof defaults);
}

static void reset_unused_options(const problem *problem, centrik_options *options) {
#define FIELD(name) offsetof(centrik_options, name), sizeof options->name
  static const struct {
    unsigned bit;
    size_t offset;
    size_t size;
  } fields[] = {
      {USES_K, FIELD(k)},
      {USES_ALGORITHM, FIELD(algorithm)},
      {USES_EFFORT, FIELD(effort)},
      {USES_INIT, FIELD(init)},
      {USES_INIT_CENTERS, FIELD(init_centers)},
      {USES_INIT_ROWS, FIELD(init_rows)},
      {USES_WEIGHTS, FIELD(weights)},
      {USES_SEED, FIELD(seed)},
      {USES_RESTARTS, FIELD(restarts)},
      {USES_MAX_ITERATIONS, FIELD(max_iterations)},
      {USES_TOLERANCE, FIELD(tolerance)},
      {USES_STANDARDIZE, FIELD(standardize)},
      {USES_WANT_DISTANCES, FIELD(want_distances)},
      {USES_FRAME, FIELD(frame)},
      {USES_KEEP, FIELD(keep)},
      {USES_CANDIDATES, FIELD(candidates)},
      {USES_SAMPLE, FIELD(sample)},
      {USES_RADIUS, FIELD(radius)},
      {USES_OBJECTIVE, FIELD(objective)},
      {USES_LAST_K, FIELD(last_k)},
      {USES_CHECKPOINT, FIELD(checkpoint)},
      {USES_WANT_PARTIAL, FIELD(want_partial)},
      {USES_NEIGHBOR_COUNT, FIELD(neighbor_count)},
      {USES_CENTERS_ONLY, FIELD(centers_only)},
      {USES_SIZE_BOUNDS, FIELD(min_size)},
      {USES_SIZE_BOUNDS, FIELD(max_size)},
      {USES_SIZE_BOUNDS, FIELD(balanced)},
      {USES_DEMANDS, FIELD(demands)},
      {USES_OUTLIER_COUNT, FIELD(outlier_count)},
      {USES_SITES, FIELD(sites)},
      {USES_DIRECTED, FIELD(directed)},
  };
#undef FIELD
  centrik_options defaults;
  centrik_options_init(&defaults);
  defaults.objective = problem->objective;
  for (int i = 0; i < COUNT_OF(fields); i++) {
    if (problem->used_options & fields[i].bit) continue;
    memcpy((char *)options + fields[i].offset, (char *)&defaults + fields[i].offset,
           fields[i].size);
  }
}

static centrik_effort select_default_effort(const centrik_options *options) {
  bool requests_one_method = options->init_centers || options->init_rows.count > 0 ||
                             options->radius >= 0 || options->sample > 0 ||
                             options->algorithm != CENTRIK_ALGORITHM_DEFAULT;
  return requests_one_method ? CENTRIK_EFFORT_QUICK : CENTRIK_EFFORT_NORMAL;
}

centrik_status call_begin(call *call, centrik_context *context, const problem *problem,
                          const centrik_matrix *rows, const centrik_options *options) {
  if (!context) return CENTRIK_ERROR_ARGUMENT;
  error_state *error_state = &context->error_state;
  if (!options || options->size == 0) {
    return FAIL(error_state, CENTRIK_ERROR_ARGUMENT,
                "the options must come from centrik_options_init");
  }
  if (options->size > sizeof *options) {
    return FAIL(error_state, CENTRIK_ERROR_ARGUMENT,
                "the program was built for a newer centrik than %s", centrik_version());
  }
  *call = (struct call){.context = context, .problem = problem, .rows = rows};
  centrik_options_init(&call->options);
  memcpy(&call->options, options, options->size);
  TRY(check_unused_options(problem, &call->options, error_state));
  reset_unused_options(problem, &call->options);
  call->job = (job){.arena = {.error_state = error_state},
                    .callback = call->options.progress,
                    .user = call->options.progress_user,
                    .progress = {.stage = "preparing", .objective = NAN},
                    .span = {0, 1}};
  TRY(check_options(problem, &call->options, error_state));
  TRY(check_site_options(&call->options, error_state));
  if (!call->options.effort) call->options.effort = select_default_effort(&call->options);
  /* Categories are never rounded: they get the precision that holds them, whatever the fit's
   * was. */
  if (get_metric(call->options.metric)->interpretation == ROWS_AS_CATEGORICAL)
    call->options.frame = NULL;
  return CENTRIK_OK;
}

/* Collective. Replaces call->rows and options.weights with those of all ranks. No row is sent. */
static centrik_status distribute_rows(call *call) {
  arena *arena = &call->job.arena;
  communicator *communicator = call->distributed.communicator;
  TRY(check_distributed_options(call->problem, &call->options, communicator, arena));
  TRY(distributed_matrix_create(communicator, arena, call->rows, &call->distributed));
  call->rows = &call->distributed.matrix;
  return allgather_weights(&call->distributed, arena, &call->options.weights);
}

/* Validates call->rows, and redirects it to the distributed matrix or cost matrix, if any. */
static centrik_status prepare_rows(call *call) {
  centrik_metric metric = call->options.metric;
  TRY(check_matrix(call->rows, "rows", call->job.arena.error_state));
  TRY(check_sparse_options(call->rows, &call->options, call->distributed.communicator,
                           call->job.arena.error_state));
  if (call->distributed.communicator) TRY(distribute_rows(call));
  TRY(check_width(call->rows, metric, call->job.arena.error_state));
  TRY(check_site_table(call));
  return is_precomputed(get_metric(metric)) && call->rows->rows > 0 ? load_costs(call) : CENTRIK_OK;
}

centrik_status call_prepare(call *call) {
  centrik_context *context = call->context;
  TRY(context_read_environment(context));
  int64_t threads = context->settings.threads;
  call->job.thread_count =
      (int)min_int64(threads ? threads : PARALLEL_MAX_THREADS, get_core_count());
  call->job.progress.device = "";
  TRY(prepare_rows(call));
  if (call->problem->check)
    TRY(call->problem->check(call->rows, &call->options, &context->error_state));
  TRY(check_sizes(call->rows, &call->options, &context->error_state));
  call->options.outlier_count =
      resolve_outlier_count(call->options.outlier_count, call->rows->rows);
  if (call->costs.path_finder) TRY(complete_graph_costs(call));
  TRY(renumber_site_options(call));
  task_kind task = call->problem->measures_only ? TASK_LABEL : TASK_FIT;
  if (call->labels) task = TASK_SCORE;
  return context_select_devices(context, &call->job,
                                estimate_workload(task, call->rows, &call->options));
}

centrik_status call_load(call *call, centrik_type precision, dataset **dataset) {
  const centrik_context *context = call->context;
  const centrik_options *options = &call->options;
  if (needs_sparse_doubles(call->rows, options, call->problem->measures_only))
    precision = CENTRIK_FLOAT64;
  dataset_request request = {.matrix = call->rows,
                             .weights = options->weights,
                             .centers = call->costs.centers.rows ? &call->costs.centers
                                                                 : options->init_centers,
                             .given_transform = options->frame,
                             .is_prediction = call->problem->measures_only,
                             .has_mean_centers = options->objective == CENTRIK_OBJECTIVE_SQUARES,
                             .metric = options->metric,
                             .is_categorical = options->is_categorical,
                             .no_path_cost = call->costs.no_path_cost,
                             .path_finder = call->costs.path_finder,
                             .precision = precision,
                             .standardize = options->standardize,
                             .devices = context->devices,
                             .device_count = context->device_count,
                             .block_rows = context->settings.block_rows,
                             .optimizations = context->optimizations,
                             .journal = call->journal,
                             .communicator = call->distributed.communicator,
                             .local = call->distributed.local};
  if (options->sites) request.centers = options->sites;
  bool uses_all_rows = options->sample == 0 && options->algorithm != CENTRIK_ALGORITHM_MINIBATCH;
  if (call->problem->assigns_first && uses_all_rows && options->neighbor_count == 0 &&
      options->outlier_count == 0)
    TRY(overlap_assignment_with_upload(&call->job.arena, &request));
  TRY(dataset_create(&call->job, &request, dataset));
  return apply_site_options(call, *dataset);
}

/* Returns the distance, in transformed units, that is typical of an objective of this kind. */
static double get_typical_radius(const dataset *dataset, centrik_objective kind, double objective) {
  double value = kind == CENTRIK_OBJECTIVE_LARGEST ? objective : objective / dataset->weights.total;
  bool is_reduced =
      kind != CENTRIK_OBJECTIVE_SUM || dataset->metric->distance_mapping == DISTANCE_IDENTITY;
  return is_reduced && is_squared_euclidean(dataset->metric) ? sqrt(value) : value;
}

bool call_has_sufficient_precision(const call *call, const dataset *dataset, double objective) {
  if (call->problem->measures_only && supports_input_metric(dataset))
    return !is_gower(dataset->metric) || dataset_has_sufficient_precision(dataset, INFINITY);
  return dataset_has_sufficient_precision(
      dataset, get_typical_radius(dataset, call->options.objective, objective));
}

static centrik_status run_solver(const call *call, const dataset *dataset,
                                 const centrik_options *options, solution *solution) {
  bool is_graph_fit = dataset->store->path_finder && !call->problem->measures_only;
  solve_fn *solve = is_graph_fit ? solve_on_graph : call->problem->solve;
  TRY(check_outlier_count(dataset, options));
  if (get_size_option_name(options)) return solve_within_bounds(dataset, options, solve, solution);
  return solve_with_outliers(dataset, options, solve, solution);
}

/* Serving every row of a matrix with infinite costs is a set cover, which a quick search can miss.
 * That of normal effort then runs. */
static centrik_status solve_for_one_k(const call *call, const dataset *dataset,
                                      solution *solution) {
  centrik_options options = call->options;
  int64_t unserved_row = -1;
  TRY(run_solver(call, dataset, &options, solution));
  if (options.effort == CENTRIK_EFFORT_QUICK && !call->problem->measures_only &&
      !options.checkpoint)
    TRY(find_unserved_row(solution->inliers ? solution->inliers : dataset, solution,
                          &unserved_row));
  options.effort = CENTRIK_EFFORT_NORMAL;
  return unserved_row < 0 ? CENTRIK_OK : run_solver(call, dataset, &options, solution);
}

/* Collective. With several ranks, the search must then end with comm_agree_on_status, so that all
 * of them return a partial result or none does. */
static centrik_status enable_partial_result(const dataset *dataset,
                                            const centrik_options *options) {
  execution *execution = dataset->execution;
  TRY(partial_result_create(dataset->arena, options, dataset->site_count, dataset->column_count,
                            &execution->partial_result));
  return comm_barrier(execution->communicator);
}

static centrik_status solve_in_precision(call *call, centrik_type precision,
                                         centrik_result **result) {
  dataset *dataset = NULL;
  solution solution = {0};
  TRY(call_load(call, precision, &dataset));
  if (!call_has_sufficient_precision(call, dataset, INFINITY)) return CENTRIK_OK;
  k_selection selection = {0};
  if (call->options.want_partial) TRY(enable_partial_result(dataset, &call->options));
  centrik_status status =
      call->options.last_k
          ? select_k(dataset, &call->options, call->problem->solve, &solution, &selection)
          : solve_for_one_k(call, dataset, &solution);
  if (dataset->execution->partial_result)
    status = comm_agree_on_status(dataset->execution->communicator, status);
  if (status == CENTRIK_OK || status == CENTRIK_CANCELLED) TRY(journal_save(call->journal));
  if (status == CENTRIK_CANCELLED) {
    TRY(result_create_partial(dataset, &call->options, result));
    return CENTRIK_CANCELLED;
  }
  TRY(status);
  const struct dataset *served = solution.inliers ? solution.inliers : dataset;
  TRY(check_rows_are_served(call, served, &solution));
  if (!call_has_sufficient_precision(call, served, solution.objective)) return CENTRIK_OK;
  /* The search has ended, so a cancellation must not discard its centers. */
  centrik_progress_fn *callback = call->job.callback;
  if (call->options.want_partial) call->job.callback = NULL;
  status = result_create(served, &call->options, &solution, &selection, result);
  call->job.callback = callback;
  return status;
}

/* Halves each device's memory limit, unless that leaves less than min_limit, and returns whether
 * any changed. With several ranks it does nothing, because one rank cannot retry alone. */
static bool halve_memory_limits(const call *call) {
  const int64_t min_limit = 1 << 20;
  bool was_lowered = false;
  for (int i = 0; i < call->context->device_count && !call->distributed.communicator; i++) {
    device *device = call->context->devices[i];
    int64_t limit = min_int64(device->memory_limit, device->peak_requested_bytes) / 2;
    if (limit < min_limit) continue;
    device->memory_limit = limit;
    was_lowered = true;
  }
  return was_lowered;
}

static centrik_status attempt_with_memory_retries(call *call, attempt_fn *attempt,
                                                  centrik_type precision, centrik_result **result) {
  job *job = &call->job;
  arena_entry *mark = arena_mark(&job->arena);
  size_t journal_offset = journal_get_offset(call->journal);
  for (int attempt_count = 1;; attempt_count++) {
    centrik_status status = attempt(call, precision, result);
    arena_rewind(&job->arena, mark);
    if (status != CENTRIK_ERROR_MEMORY || attempt_count == MAX_ATTEMPTS ||
        !halve_memory_limits(call))
      return status;
    journal_seek(call->journal, journal_offset);
    job->span = (progress_span){0, 1};
    job_warn(job, "memory ran out, so the work began again with less of it resident; a lower "
                  "memory limit avoids that");
  }
}

static centrik_status open_journal(call *call) {
  journal_identity identity;
  TRY(compute_journal_identity(&call->job, call->problem->name, &call->options, call->rows,
                               &call->distributed, &identity));
  return journal_open(&call->job.arena, call->distributed.communicator, call->options.checkpoint,
                      identity, &call->journal);
}

/* Runs call_prepare and `attempt`, again in double precision if needed; sets the result's times. */
static centrik_status prepare_and_attempt(call *call, attempt_fn *attempt,
                                          centrik_result **result) {
  TRY(call_prepare(call));
  int preparation_warning_count = call->job.warning_count;
  double start = get_monotonic_seconds() - call->cost_seconds;
  if (call->options.checkpoint) TRY(open_journal(call));
  double compiled_before = context_get_compile_seconds(call->context);
  const centrik_frame *frame = call->options.frame;
  arena *arena = &call->job.arena;
  TRY(attempt_with_memory_retries(call, attempt, frame ? frame->precision : CENTRIK_FLOAT32,
                                  result));
  if (!*result) {
    call->job.warning_count = preparation_warning_count;
    call->job.span = (progress_span){0, 1};
    call->job.progress.fraction = 0;
    TRY(attempt_with_memory_retries(call, attempt, CENTRIK_FLOAT64, result));
  }
  if (!*result)
    return FAIL(arena->error_state, CENTRIK_ERROR_PRECISION,
                "double precision is insufficient for these rows");
  (*result)->compile_seconds = context_get_compile_seconds(call->context) - compiled_before;
  (*result)->fit_seconds = get_monotonic_seconds() - start - (*result)->compile_seconds;
  return CENTRIK_OK;
}

centrik_status call_run(call *call, attempt_fn *attempt, centrik_result **result) {
  if (!result)
    return FAIL(&call->context->error_state, CENTRIK_ERROR_ARGUMENT, "the result pointer is NULL");
  centrik_context *context = call->context;
  arena_entry *mark = arena_mark(&call->job.arena);
  call->distributed.communicator =
      context->communicator.transport.add ? &context->communicator : NULL;
  centrik_status status = comm_agree_on_status(call->distributed.communicator,
                                               prepare_and_attempt(call, attempt, result));
  if (*result) renumber_result_sites(call, *result);
  arena_rewind(&call->job.arena, mark);
  for (int i = 0; i < context->device_count; i++) device_reset_limit(context->devices[i]);
  bool is_partial = status == CENTRIK_CANCELLED && *result && !(*result)->labels;
  if (status == CENTRIK_OK || is_partial || !call->distributed.communicator) return status;
  centrik_result_free(*result);
  *result = NULL;
  return status;
}

centrik_status call_solve(call *call, centrik_result **result) {
  return call_run(call, solve_in_precision, result);
}
