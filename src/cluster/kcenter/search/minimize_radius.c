#include "cluster/kcenter/search/minimize_radius.h"

#include "base/numbers.h"
#include "cluster/common/site_lists.h"
#include "cluster/kcenter/search/core_set.h"
#include "cluster/kcenter/search/recenter.h"
#include "data/metric/units.h"

#include <string.h>

/* The constants and work estimates in this file affect the search: changing one changes results, so
 * none may depend on the hardware. */

typedef struct effort_limits {
  double work;
  double min_pass_count; /* raises `work` to that of this many labelling passes */
  double swaps_per_row;
  int max_recenter_rounds;
} effort_limits;

static const effort_limits normal_limits = {3e8, 0, 30, 8};
static const effort_limits thorough_limits = {1.2e10, 60, 4000, 30};

/* A step is the fraction by which the target radius is below the best. It is divided by 4 whenever
 * a search fails within STEP_BUDGET_FRACTION of the budget. */
#define INITIAL_STEP 0.16
#define MIN_STEP 0.002
#define STEP_BUDGET_FRACTION (1.0 / 16)

enum {
  /* Normal effort only recenters once if there are more rows, or it allows fewer passes. */
  MAX_SEARCHED_ROWS = 100000,
  MIN_SEARCH_PASSES = 16,
  MAX_CORE_SAMPLE_SIZE = 1 << 14,
  MIN_BUCKET_COUNT = 32 /* of all clusters; each bucket adds up to one missed row */
};

typedef struct radius_search {
  const dataset *dataset;
  const centrik_options *options;
  solution *best;
  host_assignment trial;
  bool *is_excluded; /* by site */
  random_stream random;
  work_budget budget; /* remaining */
  double total_work;
  progress_span span;
  bool is_optimal;

  core_set core;
  cover_problem cover;
  far_row *farthest;    /* scratch, by bucket */
  int64_t *missed_rows; /* scratch */
} radius_search;

/* Returns the work of labelling all rows by k centers. A unit is about 64 column operations. */
static double estimate_pass_work(const dataset *dataset, int k) {
  double operations = (double)(dataset->column_count + 4) * (k + 32);
  return (double)dataset->row_count * (operations / 64 + 8) + 2e5;
}

static void copy_trial_to_best(const radius_search *search) {
  search->best->k = search->trial.k;
  search->best->objective = search->trial.radius;
  memcpy(search->best->center_rows, search->trial.centers,
         (size_t)search->trial.k * sizeof(int64_t));
}

static void copy_best_to_trial(radius_search *search) {
  search->trial.k = search->best->k;
  memcpy(search->trial.centers, search->best->center_rows,
         (size_t)search->trial.k * sizeof(int64_t));
}

/* Labels all rows by the trial's centers, within an empty progress span so that the labelling does
 * not advance the reported progress. */
static centrik_status evaluate_trial(radius_search *search) {
  job *job = search->dataset->execution->job;
  search->budget.work -= estimate_pass_work(search->dataset, search->trial.k);
  double fraction = fmin(1 - search->budget.work / search->total_work, 1);
  job_set_progress_span(job, search->span, fraction, fraction);
  TRY(job_report(job, "improving", 0,
                 reduced_to_input_units(search->dataset, search->best->objective)));
  return host_assignment_update(&search->trial);
}

/* Recenters until the radius stops decreasing or half of the work is spent. Before and after, the
 * trial is the best solution, evaluated. */
static centrik_status run_recenter_rounds(radius_search *search, int max_rounds) {
  double reserved_work = search->budget.work / 2;
  for (int round = 0; round < max_rounds && search->budget.work > reserved_work; round++) {
    double previous_radius = search->trial.radius;
    TRY(recenter_clusters(&search->trial, search->cover.fixed_count, search->is_excluded));
    search->budget.work -= 2 * RECENTER_ITERATIONS * estimate_pass_work(search->dataset, 0);
    TRY(evaluate_trial(search));
    copy_trial_to_best(search);
    if (search->trial.radius == previous_radius) break;
  }
  return CENTRIK_OK;
}

/* Adds each bucket's farthest row to the core set if the trial does not cover it. */
static centrik_status add_missed_rows(radius_search *search) {
  int buckets_per_cluster = 1;
  int64_t count = 0;
  while (buckets_per_cluster * search->trial.k < MIN_BUCKET_COUNT) buckets_per_cluster *= 2;
  host_assignment_find_farthest(&search->trial, buckets_per_cluster, search->farthest);
  for (int i = 0; i < buckets_per_cluster * search->trial.k; i++) {
    far_row farthest = search->farthest[i];
    if (farthest.distance > search->cover.radius) search->missed_rows[count++] = farthest.row;
  }
  search->budget.work -= (double)(count + 128) * search->core.distances.site_count *
                         estimate_core_distance_work(search->dataset);
  return core_set_add_rows(&search->core, search->missed_rows, count);
}

static bool has_budget_above(const radius_search *search, work_budget reserve) {
  return search->budget.work > reserve.work && search->budget.swaps > reserve.swaps;
}

/* Alternates covering the core set and adding the rows that the cover misses, until all rows are
 * within cover.radius, the core set is full, or only `reserve` is left of the budget. */
static centrik_status cover_all_rows(radius_search *search, work_budget reserve,
                                     cover_outcome *outcome) {
  cover_problem *cover = &search->cover;
  host_assignment *trial = &search->trial;
  core_set *core = &search->core;
  int previous_row_count = 0;
  do {
    work_budget available = {search->budget.work - reserve.work,
                             search->budget.swaps - reserve.swaps};
    TRY(search_cover(search->dataset->execution->job, cover, &search->random, &available, outcome));
    search->budget = (work_budget){reserve.work + available.work, reserve.swaps + available.swaps};
    cover->removes_one_site = false;
    if (*outcome != COVER_FOUND) return CENTRIK_OK;
    trial->k = cover->open_count;
    for (int i = 0; i < trial->k; i++) trial->centers[i] = core->sites[cover->open_sites[i]];
    TRY(evaluate_trial(search));
    if (trial->radius <= core->max_distance) copy_trial_to_best(search);
    if (trial->radius <= cover->radius) return CENTRIK_OK;
    previous_row_count = core->distances.row_count;
    if (search->options->radius < 0) core->max_distance = nextafter(search->best->objective, 0);
    TRY(add_missed_rows(search));
  } while (core->distances.row_count > previous_row_count && has_budget_above(search, reserve));
  *outcome = COVER_BUDGET_EXHAUSTED;
  return CENTRIK_OK;
}

/* Once the step is below MIN_STEP, the rest of the budget goes to any radius below the best. */
static centrik_status decrease_radius(radius_search *search) {
  const work_budget no_reserve = {0};
  const work_budget step_budget = {search->budget.work * STEP_BUDGET_FRACTION,
                                   search->budget.swaps * STEP_BUDGET_FRACTION};
  solution *best = search->best;
  double step = INITIAL_STEP;
  while (has_budget_above(search, no_reserve) && best->objective > fmax(best->lower_bound, 0)) {
    bool is_final_step = step < MIN_STEP;
    work_budget reserve = {fmax(search->budget.work - step_budget.work, 0),
                           fmax(search->budget.swaps - step_budget.swaps, 0)};
    cover_outcome outcome = COVER_FOUND;
    core_set_lower_max_distance(&search->core, nextafter(best->objective, 0));
    search->cover.radius = search->core.max_distance * (is_final_step ? 1 : 1 - step);
    TRY(cover_all_rows(search, is_final_step ? no_reserve : reserve, &outcome));
    if (outcome == COVER_FOUND) continue;
    step /= 4;
    if (!is_final_step) continue;
    search->is_optimal = outcome == COVER_INFEASIBLE && search->core.has_all_sites;
    break;
  }
  return CENTRIK_OK;
}

static centrik_status decrease_center_count(radius_search *search) {
  const work_budget no_reserve = {0};
  cover_problem *cover = &search->cover;
  cover_outcome outcome = COVER_FOUND;
  cover->radius = search->core.max_distance;
  while (outcome == COVER_FOUND && cover->open_count > max_int64(cover->fixed_count, 1) &&
         has_budget_above(search, no_reserve)) {
    cover->removes_one_site = true;
    TRY(cover_all_rows(search, no_reserve, &outcome));
  }
  return CENTRIK_OK;
}

/* Builds a core set with up to a third of the remaining work, and searches it with the rest. */
static centrik_status search_core_set(radius_search *search) {
  const dataset *dataset = search->dataset;
  const solution *best = search->best;
  double radius = search->options->radius;
  double distance_work = estimate_core_distance_work(dataset);
  double max_distance_count = fmax(search->budget.work, 0) / 3 / distance_work;
  int sample_size = (int)fmin(sqrt(max_distance_count), MAX_CORE_SAMPLE_SIZE);
  if (sample_size < best->k || best->objective == 0) return CENTRIK_OK;
  double max_distance = radius < 0 ? best->objective : radius_to_reduced(dataset, radius);
  TRY(core_set_init(dataset, (centrik_row_list){best->center_rows, best->k}, search->is_excluded,
                    sample_size, max_distance, &search->random, &search->core));
  const sparse_distances *distances = &search->core.distances;
  search->budget.work -= (double)distances->row_count * distances->site_count * distance_work;
  search->budget.work -= estimate_pass_work(dataset, search->core.outlier_count) / 2;
  search->cover = (cover_problem){
      .distances = distances, .open_count = best->k, .fixed_count = search->cover.fixed_count};
  ALLOCATE(dataset->arena, search->cover.open_sites, best->k);
  ALLOCATE(dataset->arena, search->cover.row_weights, search->core.max_row_count);
  ALLOCATE(dataset->arena, search->farthest, best->k + 2 * MIN_BUCKET_COUNT);
  ALLOCATE(dataset->arena, search->missed_rows, best->k + 2 * MIN_BUCKET_COUNT);
  for (int i = 0; i < best->k; i++) search->cover.open_sites[i] = i;
  return radius < 0 ? decrease_radius(search) : decrease_center_count(search);
}

/* Runs the search of one effort level from the best solution, with a new budget. */
static centrik_status search_within_limits(radius_search *search, const effort_limits *limits) {
  const dataset *dataset = search->dataset;
  double pass_work = estimate_pass_work(dataset, search->best->k);
  bool has_points = !is_precomputed(dataset->metric);
  bool is_large =
      dataset->row_count > MAX_SEARCHED_ROWS || MIN_SEARCH_PASSES * pass_work > limits->work;
  search->total_work = fmax(limits->work, limits->min_pass_count * pass_work);
  search->budget =
      (work_budget){search->total_work, limits->swaps_per_row * (double)dataset->row_count};
  search->span = dataset->execution->job->span;
  copy_best_to_trial(search);
  if (limits == &thorough_limits) {
    TRY(evaluate_trial(search));
    copy_trial_to_best(search);
  } else if (has_points && is_large) {
    TRY(recenter_clusters(&search->trial, search->cover.fixed_count, search->is_excluded));
    copy_trial_to_best(search);
    return CENTRIK_OK;
  }
  if (has_points) TRY(run_recenter_rounds(search, limits->max_recenter_rounds));
  return search_core_set(search);
}

centrik_status minimize_radius(const dataset *dataset, const centrik_options *options,
                               solution *solution) {
  job *job = dataset->execution->job;
  progress_span span = job->span;
  bool is_thorough = options->effort == CENTRIK_EFFORT_THOROUGH;
  radius_search search = {.dataset = dataset,
                          .options = options,
                          .best = solution,
                          .random = random_branch(options->seed, UINT64_MAX),
                          .cover.fixed_count = (int)options->keep.count};
  TRY(mark_excluded_sites(dataset, options->candidates, &search.is_excluded));
  TRY(host_assignment_init(dataset, solution->k, &search.trial));
  TRY(host_assignment_read(&search.trial, solution->labels, solution->distances));
  job_set_progress_span(job, span, 0, is_thorough ? 0.03 : 1);
  TRY_SCOPED(dataset->arena, search_within_limits(&search, &normal_limits));
  if (is_thorough && !search.is_optimal && solution->k > options->keep.count) {
    job_set_progress_span(job, span, 0.03, 1);
    TRY_SCOPED(dataset->arena, search_within_limits(&search, &thorough_limits));
  }
  if (!search.is_optimal) return CENTRIK_OK;
  solution->lower_bound = solution->objective;
  solution->has_lower_bound = true;
  return CENTRIK_OK;
}
