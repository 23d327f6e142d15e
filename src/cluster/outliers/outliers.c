/* After S. Chawla and A. Gionis, "k-means--: a unified approach to clustering and outlier
 * detection", SDM 2013: fit the inliers, take the rows of the highest cost as the outliers, and
 * repeat. Neither step can raise the objective. The constants in this file change results. */
#include "cluster/outliers/outliers.h"

#include "base/numbers.h"
#include "cluster/kcenter/lower_bound.h"
#include "cluster/kcenter/restart.h"
#include "cluster/outliers/trimmed_fit.h"
#include "cluster/outliers/trimmed_swaps.h"

#include <inttypes.h>

#define DEFAULT_MIN_GAIN 1e-5
#define MAX_LOWER_BOUND_OPERATIONS 4e9
#define STEP_FRACTION 0.2 /* of the remaining progress, for each fit of the inliers */
#define OUTLIER_STREAM (~UINT64_C(7))

enum {
  MAX_MEAN_STEPS = 100, /* of one alternation */
  MAX_SITE_STEPS = 6,
  MAX_SMALL_ROWS = 2048
};

/* What each effort adds to the next lower one. */
static const struct effort_level {
  int small_restart_count; /* on up to MAX_SMALL_ROWS rows */
  int swap_round_count;    /* it ends at the first round that changes nothing */
  swap_limits swaps;
} effort_levels[] = {[CENTRIK_EFFORT_QUICK] = {0, 2, {5e7, 0}},
                     [CENTRIK_EFFORT_NORMAL] = {4, 4, {1e8, 32}},
                     [CENTRIK_EFFORT_THOROUGH] = {32, 12, {2e9, 1000}}};

typedef struct outlier_search {
  trimmed_problem problem;
  trimmed_fit best;
  trimmed_fit current;
  trimmed_fit next;
  bool *is_marked; /* for have_same_outliers */
  random_stream random;
  progress_span span;
  double progress;
} outlier_search;

static void swap_fits(trimmed_fit *first, trimmed_fit *second) {
  trimmed_fit saved = *first;
  *first = *second;
  *second = saved;
}

/* Fits search->next to the inliers of `start`. */
static centrik_status run_step(outlier_search *search, centrik_options options,
                               const trimmed_fit *start) {
  double begin = search->progress;
  search->progress += (1 - begin) * STEP_FRACTION;
  job_set_progress_span(search->problem.dataset->execution->job, search->span, begin,
                        search->progress);
  return fit_inliers(&search->problem, options, start, &search->next);
}

/* Alternates from search->current until its outliers are stable, and keeps it if it is the best.
 * The steps share options->max_iterations. */
static centrik_status alternate_and_keep_best(outlier_search *search) {
  centrik_options options = *search->problem.options;
  trimmed_fit *current = &search->current, *next = &search->next;
  int64_t max_iterations = options.max_iterations;
  int step_count = current->solution.center_rows ? MAX_SITE_STEPS : MAX_MEAN_STEPS;
  double min_gain = options.tolerance == 0 ? 0 : DEFAULT_MIN_GAIN;
  options.effort = CENTRIK_EFFORT_QUICK;
  /* k-center keeps its initial rows at quick effort. */
  bool is_done = options.objective == CENTRIK_OBJECTIVE_LARGEST;
  for (int step = 0; step < step_count && !is_done; step++) {
    options.max_iterations = max_int64(max_iterations - current->solution.iterations, 0);
    TRY(run_step(search, options, current));
    if (next->objective > current->objective) break;
    is_done = have_same_outliers(current, next, search->is_marked) ||
              next->objective >= current->objective * (1 - min_gain);
    next->solution.iterations += current->solution.iterations;
    next->solution.converged &= is_done;
    is_done |= next->solution.iterations >= max_iterations;
    swap_fits(current, next);
  }
  if (search->best.solution.k == 0 || current->objective < search->best.objective)
    swap_fits(&search->best, current);
  return CENTRIK_OK;
}

/* Returns whether the options give every initial center. k-center completes any starting rows. */
static bool has_given_centers(const centrik_options *options) {
  return options->objective != CENTRIK_OBJECTIVE_LARGEST &&
         (options->init_centers || options->init_rows.count > 0);
}

static centrik_status assign_given_centers(outlier_search *search) {
  const dataset *dataset = search->problem.dataset;
  centrik_options options = *search->problem.options;
  solution given = {.k = (int)options.k, .centers = dataset->store->given_centers};
  if (options.objective == CENTRIK_OBJECTIVE_SUM) {
    options.outlier_count = 0;
    options.max_iterations = options.sample = 0;
    TRY(search->problem.solve(dataset, &options, &given));
  } else if (!options.init_centers) {
    ALLOCATE(dataset->arena, given.centers, options.k * dataset->column_count);
    TRY(dataset_fetch_points(dataset, options.init_rows.rows, options.k, given.centers));
  }
  return trimmed_fit_assign(&search->problem, &given, &search->current);
}

/* Isolated rows are trimmed before the first fit, because seeding would make them centers. */
static centrik_status run_initial_fit(outlier_search *search, uint64_t seed) {
  centrik_options options = *search->problem.options;
  options.effort = CENTRIK_EFFORT_QUICK;
  options.seed = seed;
  if (has_given_centers(&options)) {
    TRY_SCOPED(search->problem.dataset->arena, assign_given_centers(search));
  } else {
    TRY(trim_isolated_rows(&search->problem, &search->random, &search->current));
    TRY(run_step(search, options, &search->current));
    swap_fits(&search->current, &search->next);
  }
  return alternate_and_keep_best(search);
}

/* Sets search->current to the result of a swap search from the best fit, if *has_changed. */
static centrik_status swap_from_best(outlier_search *search, swap_limits limits,
                                     bool *has_changed) {
  const dataset *dataset = search->problem.dataset;
  const solution *best = &search->best.solution;
  solution *swapped = &search->current.solution;
  *swapped =
      (solution){best->k, swapped->centers, .center_rows = swapped->center_rows, .converged = true};
  copy_centers(dataset, swapped->centers, best->centers, best->k);
  if (best->center_rows)
    memcpy(swapped->center_rows, best->center_rows, (size_t)best->k * sizeof(int64_t));
  TRY_SCOPED(dataset->arena,
             search_trimmed_swaps(dataset, search->problem.options, search->best.costs, limits,
                                  &search->random, swapped, has_changed));
  return *has_changed ? trimmed_fit_assign(&search->problem, swapped, &search->current)
                      : CENTRIK_OK;
}

static centrik_status run_swap_rounds(outlier_search *search, const struct effort_level *level) {
  swap_limits limits = level->swaps;
  /* A row seldom replaces a mean, so a perturbation would only be undone. */
  if (!search->best.solution.center_rows) limits.perturbation_count = 0;
  for (int round = 0; round < level->swap_round_count; round++) {
    double previous_objective = search->best.objective;
    bool has_changed = false;
    TRY(swap_from_best(search, limits, &has_changed));
    if (has_changed) TRY(alternate_and_keep_best(search));
    if (search->best.objective == previous_objective) break;
  }
  return CENTRIK_OK;
}

/* Runs the problem's own search of `effort` on the inliers of the best fit. */
static centrik_status search_inliers(outlier_search *search, centrik_effort effort) {
  centrik_options options = *search->problem.options;
  options.effort = effort;
  TRY(run_step(search, options, &search->best));
  swap_fits(&search->current, &search->next);
  return alternate_and_keep_best(search);
}

/* Each effort continues from the best fit of the next lower one. */
static centrik_status run_effort_levels(outlier_search *search) {
  const centrik_options *options = search->problem.options;
  bool has_start = options->init_centers || options->init_rows.count > 0;
  bool may_restart = !has_start && search->best.costs.count <= MAX_SMALL_ROWS;
  TRY(run_initial_fit(search, options->seed));
  if (options->max_iterations == 0 && options->objective != CENTRIK_OBJECTIVE_LARGEST)
    return CENTRIK_OK;
  if (!has_start) TRY(run_swap_rounds(search, &effort_levels[CENTRIK_EFFORT_QUICK]));
  for (centrik_effort effort = CENTRIK_EFFORT_NORMAL;
       effort <= options->effort && search->best.objective > 0; effort++) {
    const struct effort_level *level = &effort_levels[effort];
    for (int i = 0; may_restart && i < level->small_restart_count; i++)
      TRY(run_initial_fit(search, random_next(&search->random)));
    TRY(run_swap_rounds(search, level));
    TRY(search_inliers(search, effort));
  }
  return CENTRIK_OK;
}

/* The graph search handles outliers itself. */
static centrik_status assign_graph_solution(outlier_search *search) {
  const trimmed_problem *problem = &search->problem;
  solution solution = {0};
  TRY(problem->solve(problem->dataset, problem->options, &solution));
  return trimmed_fit_assign(problem, &solution, &search->best);
}

/* Of k + outlier_count + 1 rows in farthest-first order, one center must serve two inliers. */
static centrik_status add_lower_bound(const dataset *dataset, centrik_options options,
                                      solution *solution) {
  options.k += (int64_t)options.outlier_count;
  options.init_rows = options.candidates = (centrik_row_list){0};
  double operations =
      (double)dataset->row_count * (double)options.k * (double)(dataset->column_count + 4);
  if (isnan(halve_reduced_distance(dataset, 0)) || operations > MAX_LOWER_BOUND_OPERATIONS)
    return CENTRIK_OK;
  /* These centers must not become the partial result. */
  execution *execution = dataset->execution;
  partial_result *partial = execution->partial_result;
  restart restart = {0};
  execution->partial_result = NULL;
  centrik_status status = run_greedy(dataset, &options, &restart);
  execution->partial_result = partial;
  TRY(status);
  solution->lower_bound =
      subtract_rounding_error(dataset, halve_reduced_distance(dataset, restart.radius));
  solution->has_lower_bound = true;
  return CENTRIK_OK;
}

centrik_status check_outlier_count(const dataset *dataset, const centrik_options *options) {
  int64_t row_count = dataset->weights.positive_row_count;
  if (options->outlier_count == 0 || options->outlier_count <= (double)(row_count - options->k))
    return CENTRIK_OK;
  return FAIL(dataset->arena->error_state, CENTRIK_ERROR_DATA,
              "an outlier count of %.0f leaves fewer than k = %" PRId64 " of the %" PRId64
              " rows%s",
              options->outlier_count, options->k, row_count,
              row_count < dataset->row_count ? " of positive weight" : "");
}

centrik_status solve_with_outliers(const dataset *dataset, const centrik_options *options,
                                   solve_fn *solve, solution *solution) {
  if (options->outlier_count == 0) return solve(dataset, options, solution);
  job *job = dataset->execution->job;
  outlier_search search = {{dataset, options, solve},
                           .random = random_branch(options->seed, OUTLIER_STREAM),
                           .span = job->span};
  TRY(trimmed_fit_create(&search.problem, &search.best));
  if (dataset->store->path_finder) {
    TRY_SCOPED(dataset->arena, assign_graph_solution(&search));
  } else {
    TRY(trimmed_fit_create(&search.problem, &search.current));
    TRY(trimmed_fit_create(&search.problem, &search.next));
    ALLOCATE(dataset->arena, search.is_marked, dataset->row_count);
    TRY(run_effort_levels(&search));
  }
  job_set_progress_span(job, search.span, 1, 1);
  TRY(trimmed_fit_finish(&search.problem, &search.best, solution));
  if (options->objective == CENTRIK_OBJECTIVE_LARGEST)
    TRY_SCOPED(dataset->arena, add_lower_bound(dataset, *options, solution));
  return CENTRIK_OK;
}
