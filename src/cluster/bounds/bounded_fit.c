#include "cluster/bounds/bounded_fit.h"

#include "base/numbers.h"
#include "cluster/bounds/means/mean_methods.h"
#include "cluster/bounds/medoids/demand_outliers.h"
#include "cluster/bounds/medoids/medoid_methods.h"
#include "cluster/bounds/medoids/regions.h"
#include "cluster/bounds/relocation.h"
#include "cluster/common/labelling.h"
#include "cluster/common/site_lists.h"
#include "cluster/outliers/outliers.h"
#include "cluster/outliers/trimmed_fit.h"
#include "ops/common/distances.h"

#include <inttypes.h>

/* The values from here to the functions change results. */
/* Bounds within this fraction of the mean load are tight, and get a shorter unbounded start. */
#define TIGHT_SLACK 0.05
/* A start that violates at most this fraction of the total demand is solved at higher efforts. */
#define LOOSE_VIOLATION 0.05
enum {
  TIGHT_START_ITERATIONS = 8,
  ROUNDING_ROUNDS = 16,
  MEDOID_BUDGET_FACTOR = 4,        /* their trials have no cheap approximation */
  MIN_ROUNDED_CLUSTER_ROWS = 16,   /* in a smaller mean cluster, narrower bounds cost too much */
  MIN_RELOCATED_CLUSTER_ROWS = 32, /* k-medoids: annealing relocates smaller clusters better */
  MAX_ANNEALED_CLUSTER_ROWS = 128  /* unless there are demands */
};

/* The iterations of the relocation search: row_iterations / row count, within the limits. */
static const struct relocation_budget {
  int64_t row_iterations;
  int64_t min_iterations;
  int64_t max_iterations;
} relocation_budgets[] = {
    [CENTRIK_EFFORT_NORMAL] = {80000, 4, 100},
    [CENTRIK_EFFORT_THOROUGH] = {20000000, 200, 2000},
};

typedef struct bounded_fit {
  const dataset *dataset;
  const centrik_options *options;
  solve_fn *solve;
  size_bounds bounds;
  bool has_medoids;
  centrik_row_list candidates;
  alternation search;
  int32_t *labels; /* of search.centers, before they are compared with the best */
  int64_t *loads;  /* scratch */
  /* With both demands and outliers: each row's cost in the last start, and the outliers. */
  double *start_costs;
  bool *is_outlier;

  center_set best;
  int32_t *best_labels;
  int64_t best_violation;
  solution result; /* has the scalars of the best solution */
} bounded_fit;

static int64_t measure_violation(const bounded_fit *fit, const int32_t *labels) {
  int64_t violation = 0;
  memset(fit->loads, 0, (size_t)fit->search.k * sizeof *fit->loads);
  add_loads(&fit->bounds, labels, fit->dataset->row_count, fit->loads);
  for (int i = 0; i < fit->search.k; i++)
    violation = min_int64(violation + get_violation(&fit->bounds, fit->loads[i]), INT64_MAX / 2);
  return violation;
}

/* Sets the labels and distances of *solution, in the arena of `dataset`. */
static centrik_status measure_labels(const dataset *dataset, const double *points,
                                     const int32_t *labels, solution *solution) {
  point_set *centers = NULL;
  TRY(upload_served_labels(dataset, labels, 0, &solution->labels));
  TRY(row_reals_create(dataset, 1, &solution->distances));
  TRY(point_set_create(dataset, solution->k, false, &centers));
  TRY(point_set_write(centers, points, solution->k));
  return distances_measure(solution->distances, solution->labels, centers);
}

static centrik_status read_row_costs(const bounded_fit *fit, row_array *distances, double *costs) {
  const dataset *dataset = fit->dataset;
  TRY(row_reals_read(distances, costs));
  for (int64_t row = 0; row < dataset->row_count; row++) {
    costs[row] = compute_row_cost(dataset, fit->options->objective, costs[row],
                                  dataset_get_weight(dataset, row));
  }
  return CENTRIK_OK;
}

/* Sums the costs of the rows that `labels` assigns to search.centers. */
static centrik_status measure_cost(const bounded_fit *fit, const int32_t *labels, double *cost) {
  const dataset *dataset = fit->dataset;
  solution measured = {.k = fit->search.k};
  double *costs = NULL;
  ALLOCATE(dataset->arena, costs, dataset->row_count);
  TRY(measure_labels(dataset, fit->search.centers.points, labels, &measured));
  TRY(read_row_costs(fit, measured.distances, costs));
  *cost = 0;
  for (int64_t row = 0; row < dataset->row_count; row++) *cost += labels[row] >= 0 ? costs[row] : 0;
  return CENTRIK_OK;
}

static centrik_status read_labels(const solution *solution, int32_t *labels) {
  TRY(row_ints_read(solution->labels, labels));
  for (int64_t i = 0; i < solution->outliers.count; i++) labels[solution->outliers.rows[i]] = -1;
  return CENTRIK_OK;
}

/* Keeps search.centers and `labels` if their violation is the lowest so far, or else their cost. */
static centrik_status record_if_best(bounded_fit *fit, const int32_t *labels) {
  alternation *search = &fit->search;
  double cost = 0;
  int64_t violation = measure_violation(fit, labels);
  TRY_SCOPED(fit->dataset->arena, measure_cost(fit, labels, &cost));
  if (violation > fit->best_violation ||
      (violation == fit->best_violation && cost >= fit->best.cost))
    return CENTRIK_OK;
  copy_center_set(search, &fit->best, &search->centers);
  memcpy(fit->best_labels, labels, (size_t)fit->dataset->row_count * sizeof *labels);
  fit->best.cost = cost;
  fit->best_violation = violation;
  fit->result.iterations = search->iterations;
  fit->result.converged = search->converged;
  return CENTRIK_OK;
}

static int64_t get_mean_cluster_rows(const bounded_fit *fit) {
  return fit->dataset->row_count / fit->search.k;
}

static region_search describe_regions(bounded_fit *fit) {
  alternation *search = &fit->search;
  int kept_count = fit->options->max_iterations > 0 ? (int)fit->options->keep.count : search->k;
  return (region_search){
      fit->dataset,    &fit->bounds,          fit->candidates,        search->k,  kept_count,
      &search->random, search->centers.sites, search->centers.points, fit->labels};
}

/* Runs the local search from search.centers, makes its flow an assignment, and records that. */
static centrik_status descend_and_record(bounded_fit *fit, centrik_effort effort) {
  alternation *search = &fit->search;
  if (!fit->bounds.demands) {
    TRY(run_alternation(search, AMONG_ALL_CENTERS));
    return record_if_best(fit, search->assignment.labels);
  }
  TRY(run_alternation(search, WITHIN_FRESH_LISTS));
  if (get_mean_cluster_rows(fit) >= MIN_ROUNDED_CLUSTER_ROWS)
    TRY(round_assignment(&search->assignment, search->centers.points, ROUNDING_ROUNDS));
  memcpy(fit->labels, search->assignment.labels,
         (size_t)fit->dataset->row_count * sizeof *fit->labels);
  TRY(repair_regions(describe_regions(fit), effort));
  return record_if_best(fit, fit->labels);
}

/* Starts ----------------------------------------------------------------------------------------
 */

static bool has_tight_bounds(const bounded_fit *fit) {
  double served_fraction = 1 - (double)fit->bounds.outlier_count / (double)fit->dataset->row_count;
  double mean_load = served_fraction * (double)fit->bounds.total_demand / fit->search.k;
  return fit->options->balanced || (double)fit->bounds.max_load < mean_load * (1 + TIGHT_SLACK) ||
         (double)fit->bounds.min_load > mean_load * (1 - TIGHT_SLACK);
}

static bool is_far_from_bounds(const bounded_fit *fit, int64_t violation) {
  return (double)violation > LOOSE_VIOLATION * (double)fit->bounds.total_demand;
}

static bool has_given_start(const centrik_options *options) {
  return options->init_centers || options->init_rows.count > 0;
}

/* Completes `count` medoids to k with other candidates, as rows with equal values need. */
static centrik_status add_missing_medoids(bounded_fit *fit, int count) {
  int64_t *sites = fit->search.centers.sites;
  bool *is_medoid = NULL;
  ALLOCATE(fit->dataset->arena, is_medoid, fit->dataset->site_count);
  for (int i = 0; i < count; i++) is_medoid[sites[i]] = true;
  for (int64_t i = 0; i < fit->candidates.count && count < fit->search.k; i++) {
    if (!is_medoid[fit->candidates.rows[i]]) sites[count++] = fit->candidates.rows[i];
  }
  if (count == fit->search.k) return CENTRIK_OK;
  return FAIL(fit->dataset->arena->error_state, CENTRIK_ERROR_DATA,
              "size bounds need k = %d clusters, but only %d rows can be centers", fit->search.k,
              count);
}

/* Sets search.centers and fit->labels to a solution without bounds. */
static centrik_status find_start(bounded_fit *fit, centrik_effort effort, int64_t restart_index) {
  const dataset *dataset = fit->dataset;
  alternation *search = &fit->search;
  centrik_options options = *fit->options;
  solution start = {0};
  options.effort = effort;
  options.centers_only = false;
  if (effort == CENTRIK_EFFORT_QUICK) options.restarts = 1;
  if (restart_index > 0) options.seed = generate_random_bits(options.seed, (uint64_t)restart_index);
  if (has_given_start(&options) && effort == CENTRIK_EFFORT_QUICK) options.max_iterations = 0;
  if (has_tight_bounds(fit))
    options.max_iterations = min_int64(options.max_iterations, TIGHT_START_ITERATIONS);
  TRY(solve_with_outliers(dataset, &options, fit->solve, &start));
  TRY(read_labels(&start, fit->labels));
  if (fit->start_costs) TRY(read_row_costs(fit, start.distances, fit->start_costs));
  search->iterations = start.iterations;
  search->converged = start.converged && start.k == search->k;
  memset(search->centers.prices, 0,
         (size_t)(search->assignment.transport.cluster_count + 1) * sizeof(double));
  if (fit->has_medoids) {
    memcpy(search->centers.sites, start.center_rows, (size_t)start.k * sizeof(int64_t));
    TRY(add_missing_medoids(fit, start.k));
    return dataset_fetch_points(dataset, search->centers.sites, search->k, search->centers.points);
  }
  for (int i = 0; i < search->k; i++) {
    copy_centers(dataset, search->centers.points + i * dataset->column_count,
                 start.centers + i % start.k * dataset->column_count, 1);
  }
  return CENTRIK_OK;
}

/* Makes more and more of the outliers serve the bounds, until a solution meets them. */
static centrik_status descend_with_fixed_outliers(bounded_fit *fit, centrik_effort effort) {
  int64_t outlier_count = fit->bounds.outlier_count;
  for (int64_t count = 0;; count = min_int64(count + count / 2 + 1, outlier_count)) {
    bool fits = false;
    TRY_SCOPED(fit->dataset->arena,
               select_demand_outliers(fit->dataset, &fit->bounds, fit->search.k, fit->start_costs,
                                      count, fit->is_outlier, &fits));
    if (!fits && count < outlier_count) continue;
    fix_outliers(&fit->search.assignment, fit->is_outlier);
    TRY(descend_and_record(fit, effort));
    if (fit->best_violation == 0 || count == outlier_count) return CENTRIK_OK;
  }
}

/* Records the best solution that one start leads to, and sets *violation to that of the start. */
static centrik_status run_start(bounded_fit *fit, centrik_effort effort, int64_t restart_index,
                                int64_t *violation) {
  job *job = fit->dataset->execution->job;
  progress_span span = job->span;
  int warning_count = job->warning_count;
  job_set_progress_span(job, span, 0, 0.5);
  TRY_SCOPED(fit->dataset->arena, find_start(fit, effort, restart_index));
  job_set_progress_span(job, span, 0.5, 1);
  *violation = measure_violation(fit, fit->labels);
  if (*violation == 0 && fit->search.converged) return record_if_best(fit, fit->labels);
  job->warning_count = warning_count;
  /* Given centers start a plain local search, which never raises their cost. */
  if (fit->search.methods->approximate && !has_given_start(fit->options) &&
      is_far_from_bounds(fit, *violation))
    TRY(fit->search.methods->approximate(&fit->search, true));
  return fit->start_costs ? descend_with_fixed_outliers(fit, effort)
                          : descend_and_record(fit, effort);
}

/* Searches --------------------------------------------------------------------------------------
 */

static centrik_status relocate_best_centers(bounded_fit *fit, centrik_effort effort) {
  const struct relocation_budget *budget = &relocation_budgets[effort];
  alternation *search = &fit->search;
  int64_t max_iterations = clamp_int64(budget->row_iterations / fit->dataset->row_count,
                                       budget->min_iterations, budget->max_iterations);
  if (fit->has_medoids) max_iterations *= MEDOID_BUDGET_FACTOR;
  bool has_improved = false;
  copy_center_set(search, &search->centers, &fit->best);
  TRY(run_priced_relocations(search, max_iterations, &has_improved));
  return has_improved ? descend_and_record(fit, effort) : CENTRIK_OK;
}

static centrik_status anneal_best_medoids(bounded_fit *fit, centrik_effort effort) {
  copy_center_set(&fit->search, &fit->search.centers, &fit->best);
  memcpy(fit->labels, fit->best_labels, (size_t)fit->dataset->row_count * sizeof *fit->labels);
  TRY(repair_regions(describe_regions(fit), effort));
  TRY(improve_regions(describe_regions(fit), effort));
  return fit->bounds.demands ? record_if_best(fit, fit->labels) : descend_and_record(fit, effort);
}

/* Runs what `effort` adds to the next lower one. *violation is that of the last start. */
static centrik_status run_effort_stage(bounded_fit *fit, centrik_effort effort,
                                       int64_t *violation) {
  job *job = fit->dataset->execution->job;
  progress_span span = job->span;
  int64_t cluster_rows = get_mean_cluster_rows(fit);
  bool anneals =
      fit->has_medoids && (fit->bounds.demands || cluster_rows <= MAX_ANNEALED_CLUSTER_ROWS);
  if (!has_tight_bounds(fit) && !is_far_from_bounds(fit, *violation)) {
    job_set_progress_span(job, span, 0, 0.3);
    TRY(run_start(fit, effort, 0, violation));
    if (*violation == 0) return CENTRIK_OK;
  }
  job_set_progress_span(job, span, 0.3, anneals ? 0.4 : 1);
  if (!fit->has_medoids || cluster_rows >= MIN_RELOCATED_CLUSTER_ROWS)
    TRY(relocate_best_centers(fit, effort));
  job_set_progress_span(job, span, 0.4, 1);
  return anneals ? anneal_best_medoids(fit, effort) : CENTRIK_OK;
}

/* Each effort starts from the best solution of the lower ones, so it is never worse. */
static centrik_status run_stages(bounded_fit *fit) {
  const centrik_options *options = fit->options;
  job *job = fit->dataset->execution->job;
  progress_span span = job->span;
  centrik_effort last_effort = options->max_iterations > 0 ? options->effort : CENTRIK_EFFORT_QUICK;
  int64_t restart_count = has_given_start(options) ? 1 : options->restarts;
  int64_t violation = 0;
  double end = ldexp(1, 2 * ((int)CENTRIK_EFFORT_QUICK - (int)last_effort));
  for (int64_t i = 0; i < restart_count; i++) {
    job_set_progress_span(job, span, end * (double)i / (double)restart_count,
                          end * (double)(i + 1) / (double)restart_count);
    TRY(run_start(fit, CENTRIK_EFFORT_QUICK, i, &violation));
  }
  for (centrik_effort effort = CENTRIK_EFFORT_NORMAL; effort <= last_effort; effort++) {
    if (fit->best_violation == 0 && fit->best.cost == 0) break;
    job_set_progress_span(job, span, end, 4 * end);
    end *= 4;
    TRY(run_effort_stage(fit, effort, &violation));
  }
  return CENTRIK_OK;
}

/* The result ------------------------------------------------------------------------------------
 */

static centrik_status check_best_solution(const bounded_fit *fit) {
  if (measure_violation(fit, fit->best_labels) == 0) return CENTRIK_OK;
  const size_bounds *bounds = &fit->bounds;
  int64_t min_load = INT64_MAX, max_load = 0;
  for (int i = 0; i < fit->search.k; i++) {
    min_load = min_int64(min_load, fit->loads[i]);
    max_load = max_int64(max_load, fit->loads[i]);
  }
  return FAIL(
      fit->dataset->arena->error_state, CENTRIK_ERROR_DATA,
      "no assignment was found that gives %d clusters loads from %.15g to %.15g, though one "
      "may exist: the total demand is %.15g, and the best loads were from %.15g to %.15g; "
      "raise the effort, or widen the bounds",
      fit->search.k, load_to_size(bounds, bounds->min_load), load_to_size(bounds, bounds->max_load),
      load_to_size(bounds, bounds->total_demand), load_to_size(bounds, min_load),
      load_to_size(bounds, max_load));
}

/* Converting means to input units may move them, so the rows are then assigned again. */
static centrik_status convert_best_means(bounded_fit *fit) {
  alternation *search = &fit->search;
  size_t bytes = (size_t)(search->k * fit->dataset->column_count) * sizeof(double);
  copy_center_set(search, &search->centers, &fit->best);
  TRY(convert_means(search, fit->best_labels, search->centers.points, &fit->result.input_centers));
  if (memcmp(search->centers.points, fit->best.points, bytes) == 0) return CENTRIK_OK;
  TRY(assign_to_centers(search, AMONG_ALL_CENTERS));
  fit->best = search->centers;
  fit->best_labels = search->assignment.labels;
  return CENTRIK_OK;
}

/* Lists the outliers in *solution, and replaces their best_labels by their nearest centers. */
static centrik_status list_outliers(bounded_fit *fit, solution *solution) {
  const dataset *dataset = fit->dataset;
  cost_list rows = {.count = dataset->row_count, .outlier_count = fit->bounds.outlier_count};
  ALLOCATE(dataset->arena, rows.items, rows.count);
  TRY(label_by_centers(dataset, solution));
  TRY(row_ints_read(solution->labels, fit->labels));
  for (int64_t row = 0; row < rows.count; row++) {
    rows.items[row] = (row_cost){fit->best_labels[row] < 0, row};
    if (fit->best_labels[row] < 0) fit->best_labels[row] = fit->labels[row];
  }
  trim_costs(rows);
  return set_outliers(dataset, rows, solution);
}

static centrik_status sum_loads(const dataset *dataset, const size_bounds *bounds,
                                solution *solution) {
  int32_t *labels = NULL;
  int64_t *loads = NULL;
  ALLOCATE(dataset->arena, labels, dataset->row_count);
  ALLOCATE(dataset->arena, loads, solution->k);
  ALLOCATE(dataset->arena, solution->loads, solution->k);
  TRY(read_labels(solution, labels));
  add_loads(bounds, labels, dataset->row_count, loads);
  for (int i = 0; i < solution->k; i++) solution->loads[i] = load_to_size(bounds, loads[i]);
  return CENTRIK_OK;
}

static centrik_status fit_within_bounds(bounded_fit *fit, solution *solution) {
  const dataset *dataset = fit->dataset;
  alternation *search = &fit->search;
  TRY(alternation_init(search, dataset, fit->options, &fit->bounds));
  if (fit->has_medoids) TRY(list_candidates(dataset, fit->options, &fit->candidates));
  TRY(fit->has_medoids ? use_medoid_methods(search, fit->candidates) : use_mean_methods(search));
  TRY(center_set_create(search, &fit->best));
  ALLOCATE(dataset->arena, fit->labels, dataset->row_count);
  ALLOCATE(dataset->arena, fit->best_labels, dataset->row_count);
  ALLOCATE(dataset->arena, fit->loads, search->k);
  if (fit->bounds.demands && fit->bounds.outlier_count > 0) {
    ALLOCATE(dataset->arena, fit->start_costs, dataset->row_count);
    ALLOCATE(dataset->arena, fit->is_outlier, dataset->row_count);
    fix_outliers(&search->assignment, fit->is_outlier);
  }
  TRY(run_stages(fit));
  if (!fit->has_medoids) TRY(convert_best_means(fit));
  TRY(check_best_solution(fit));
  *solution = fit->result;
  solution->k = search->k;
  solution->centers = fit->best.points;
  solution->center_rows = fit->has_medoids ? fit->best.sites : NULL;
  solution->has_bounded_labels = true;
  if (fit->bounds.outlier_count > 0) TRY(list_outliers(fit, solution));
  TRY(measure_labels(solution->inliers ? solution->inliers : dataset, fit->best.points,
                     fit->best_labels, solution));
  return measure_objective(fit->options->objective, solution);
}

centrik_status solve_within_bounds(const dataset *dataset, const centrik_options *options,
                                   solve_fn *solve, solution *solution) {
  bounded_fit *fit = NULL;
  ALLOCATE(dataset->arena, fit, 1);
  *fit = (bounded_fit){dataset, options, solve,
                       .has_medoids = options->objective == CENTRIK_OBJECTIVE_SUM,
                       .best_violation = INT64_MAX};
  TRY(size_bounds_init(&fit->bounds, dataset->arena, options, dataset->row_count));
  TRY(has_size_bounds(options) ? fit_within_bounds(fit, solution)
                               : solve_with_outliers(dataset, options, solve, solution));
  return options->demands ? sum_loads(dataset, &fit->bounds, solution) : CENTRIK_OK;
}
