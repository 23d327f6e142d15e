#include "cluster/kcenter/kcenter.h"

#include "base/clock.h"
#include "cluster/kcenter/lower_bound.h"
#include "cluster/kcenter/restart.h"
#include "cluster/kcenter/search/minimize_radius.h"
#include "data/metric/host_distance.h"
#include "ops/common/distances.h"

#define SELECTION_FRACTION 0.6 /* of the progress of a quick fit; labelling is the rest */

/* With a target radius, fewer centers are better, and the radius only breaks ties. */
static bool is_better(const centrik_options *options, restart restart, const solution *best) {
  int k = restart.coverage->count;
  return options->radius >= 0 && k != best->k ? k < best->k : restart.radius < best->objective;
}

static void copy_restart_centers(restart restart, solution *solution) {
  solution->k = restart.coverage->count;
  solution->objective = restart.radius;
  for (int i = 0; i < solution->k; i++) {
    solution->center_rows[i] = restart.coverage->centers[i].row;
    solution->center_gaps[i] = restart.coverage->centers[i].distance;
  }
}

/* Runs restart 0, and initializes `solution` from it. */
static centrik_status run_first_restart(const dataset *dataset, const centrik_options *options,
                                        restart *restart, solution *solution) {
  TRY(run_restart(dataset, options, 0, restart));
  *solution = (struct solution){.lower_bound = restart->lower_bound, .converged = true};
  ALLOCATE(dataset->arena, solution->center_rows, restart->coverage->capacity + options->k);
  ALLOCATE(dataset->arena, solution->center_gaps, restart->coverage->capacity + options->k);
  copy_restart_centers(*restart, solution);
  return CENTRIK_OK;
}

/* Runs a later restart. If it is better, copies it to `best` and clears *is_first_best. */
static centrik_status run_later_restart(const dataset *dataset, const centrik_options *options,
                                        int64_t restart_index, solution *best,
                                        bool *is_first_best) {
  restart restart = {0};
  TRY(run_restart(dataset, options, restart_index, &restart));
  bool is_improvement = is_better(options, restart, best);
  /* A bound holds for the restart's center count or fewer, which varies with a target radius. */
  if (restart.coverage->count >= best->k || is_improvement)
    best->lower_bound = fmax(best->lower_bound, restart.lower_bound);
  if (!is_improvement) return CENTRIK_OK;
  copy_restart_centers(restart, best);
  *is_first_best = false;
  return CENTRIK_OK;
}

/* Raises the lower bound by a separate traversal without initial rows or candidates, for a solution
 * whose own radius proves no bound. */
static centrik_status raise_bound_by_traversal(const dataset *dataset,
                                               const centrik_options *options, solution *solution) {
  centrik_options unconstrained = *options;
  restart restart = {0};
  unconstrained.k = solution->k;
  unconstrained.radius = -1;
  unconstrained.init_rows = unconstrained.candidates = (centrik_row_list){0};
  TRY(run_greedy(dataset, &unconstrained, &restart));
  solution->lower_bound =
      fmax(solution->lower_bound, halve_reduced_distance(dataset, restart.radius));
  return CENTRIK_OK;
}

static double get_seconds_without_compiling(const dataset *dataset) {
  return get_monotonic_seconds() - dataset_get_compile_seconds(dataset);
}

/* Sets the solution's labels, distances and objective from a coverage that holds its centers. */
static centrik_status label_from_coverage(coverage *coverage, solution *solution) {
  double start_seconds = get_seconds_without_compiling(coverage->dataset);
  int64_t farthest_row = 0;
  TRY(coverage_label(coverage, &solution->labels, &solution->distances));
  TRY(distances_find_farthest(solution->distances, &farthest_row, &solution->objective));
  solution->label_seconds = get_seconds_without_compiling(coverage->dataset) - start_seconds;
  return CENTRIK_OK;
}

static centrik_status label_from_center_rows(const dataset *dataset, solution *solution) {
  coverage *coverage = NULL;
  TRY(coverage_create(dataset, solution->k, NULL, &coverage));
  coverage_add_sites(coverage, (centrik_row_list){solution->center_rows, solution->k});
  return label_from_coverage(coverage, solution);
}

/* Runs all restarts, and labels the rows by the best. */
static centrik_status solve_at_quick_effort(const dataset *dataset, const centrik_options *options,
                                            solution *solution) {
  job *job = dataset->execution->job;
  progress_span span = job->span;
  int64_t restart_count = can_randomize_first_center(options) ? options->restarts : 1;
  double fraction = SELECTION_FRACTION / (double)restart_count;
  restart first = {.needs_labels = true};
  bool is_first_best = true;
  job_set_progress_span(job, span, 0, fraction);
  TRY(run_first_restart(dataset, options, &first, solution));
  for (int64_t i = 1; i < restart_count; i++) {
    job_set_progress_span(job, span, fraction * (double)i, fraction * (double)(i + 1));
    TRY_SCOPED(dataset->arena, run_later_restart(dataset, options, i, solution, &is_first_best));
  }
  bool adds_random_to_kept = options->init == CENTRIK_INIT_RANDOM && options->keep.count > 0;
  bool metric_has_bound = !isnan(halve_reduced_distance(dataset, 0));
  if (metric_has_bound && (adds_random_to_kept || !is_half_radius_a_bound(dataset, options)))
    TRY_SCOPED(dataset->arena, raise_bound_by_traversal(dataset, options, solution));
  solution->has_lower_bound = !isnan(solution->lower_bound);

  job_set_progress_span(job, span, SELECTION_FRACTION, 1);
  return is_first_best ? label_from_coverage(first.coverage, solution)
                       : label_from_center_rows(dataset, solution);
}

/* Improves the quick solution by local search. */
static centrik_status solve_with_search(const dataset *dataset, const centrik_options *options,
                                        solution *solution) {
  job *job = dataset->execution->job;
  progress_span span = job->span;
  double quick_fraction = options->effort == CENTRIK_EFFORT_NORMAL ? 0.35 : 0.02;
  job_set_progress_span(job, span, 0, quick_fraction);
  TRY(solve_at_quick_effort(dataset, options, solution));
  solution->center_gaps = NULL;
  if (solution->objective == 0 || solution->k == options->keep.count) return CENTRIK_OK;
  job_set_progress_span(job, span, quick_fraction, 1 - quick_fraction / 2);
  TRY_SCOPED(dataset->arena, minimize_radius(dataset, options, solution));
  job_set_progress_span(job, span, 1 - quick_fraction / 2, 1);
  return label_from_center_rows(dataset, solution);
}

centrik_status solve_kcenter(const dataset *dataset, const centrik_options *options,
                             solution *solution) {
  TRY(options->effort == CENTRIK_EFFORT_QUICK ? solve_at_quick_effort(dataset, options, solution)
                                              : solve_with_search(dataset, options, solution));
  if (solution->has_lower_bound)
    solution->lower_bound = subtract_rounding_error(dataset, solution->lower_bound);
  return CENTRIK_OK;
}

centrik_status append_unselected_rows(const dataset *dataset, int64_t k, solution *solution) {
  bool *is_selected = NULL;
  if (solution->k >= k) return CENTRIK_OK;
  ALLOCATE(dataset->arena, is_selected, dataset->site_count);
  for (int i = 0; i < solution->k; i++) is_selected[solution->center_rows[i]] = true;
  for (int64_t site = 0; solution->k < k; site++) {
    if (!is_selected[site]) solution->center_rows[solution->k++] = site;
  }
  return CENTRIK_OK;
}

centrik_status sample_farthest_points(const dataset *dataset, const centrik_options *options,
                                      solution *solution) {
  restart restart = {0};
  TRY(run_first_restart(dataset, options, &restart, solution));
  return append_unselected_rows(dataset, options->k, solution);
}
