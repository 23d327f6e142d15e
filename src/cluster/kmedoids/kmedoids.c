#include "cluster/kmedoids/kmedoids.h"

#include "base/numbers.h"
#include "cluster/common/site_lists.h"
#include "cluster/kmedoids/initialization.h"
#include "cluster/kmedoids/refinement.h"
#include "cluster/kmedoids/swap/alternate.h"
#include "cluster/kmedoids/swap/eager.h"
#include "cluster/kmedoids/swap/pam.h"
#include "cluster/kmedoids/swap/sampled_swaps.h"
#include "ops/common/distances.h"

#include <inttypes.h>
#include <string.h>

/* These only scale the progress reports. */
#define SEEDING_FRACTION 0.1       /* of a local search */
#define SAMPLE_FRACTION 0.3        /* of a restart that estimates swaps */
#define LOWER_EFFORT_FRACTION 0.25 /* of an effort level, taken by the levels below it */

/* The total number of samples at each effort level. It affects the search. */
static const int sample_counts[] = {
    [CENTRIK_EFFORT_QUICK] = 1, [CENTRIK_EFFORT_NORMAL] = 3, [CENTRIK_EFFORT_THOROUGH] = 30};

typedef struct search_plan {
  const centrik_options *options;
  local_search_fn *run_local_search;
  int64_t restart_count;
  int64_t sample_size;   /* 0 to search all rows */
  bool estimates_swaps;  /* a sample's search is followed by apply_estimated_swaps */
  centrik_effort effort; /* of the refinement after the restarts */
} search_plan;

static search_plan make_plan(const dataset *dataset, const centrik_options *options,
                             int64_t candidate_count) {
  search_plan plan = {
      .options = options, .run_local_search = run_eager_search, .restart_count = options->restarts};
  if (options->algorithm == CENTRIK_ALGORITHM_PAM) plan.run_local_search = run_pam_swap;
  if (options->algorithm == CENTRIK_ALGORITHM_ALTERNATE)
    plan.run_local_search = run_alternating_search;
  if (options->sample < dataset->weights.positive_row_count) plan.sample_size = options->sample;
  if (options->sample == 0 && plan.run_local_search == run_eager_search &&
      options->max_iterations > 0) {
    plan.sample_size = get_estimation_sample_size(dataset, candidate_count, (int)options->k);
    plan.estimates_swaps = plan.sample_size > 0;
  }
  bool has_fixed_init = options->init_rows.count > 0 || options->init == CENTRIK_INIT_BUILD;
  if (has_fixed_init && plan.sample_size == 0) plan.restart_count = 1;
  plan.effort = options->max_iterations > 0 ? options->effort : CENTRIK_EFFORT_QUICK;
  if (plan.sample_size > 0 && !plan.estimates_swaps) {
    /* CLARA: higher effort means more samples, and no refinement on all rows. */
    plan.restart_count = min_int64(plan.restart_count, INT32_MAX) * sample_counts[plan.effort];
    plan.effort = CENTRIK_EFFORT_QUICK;
  }
  return plan;
}

/* Estimates how many times the search needs the distance of each pair of rows. */
static double estimate_pass_count(const dataset *dataset, const search_plan *plan,
                                  int64_t candidate_count) {
  if (plan->sample_size > 0) return 0;
  double k = (double)plan->options->k;
  double passes_per_restart = plan->run_local_search == run_eager_search ? 4
                              : plan->run_local_search == run_pam_swap   ? 4 + k
                                                                         : 8 / k;
  return fmin(passes_per_restart, (double)plan->options->max_iterations + 1) *
         (double)plan->restart_count * (double)candidate_count / (double)dataset->row_count;
}

/* Initializes the medoids of `search`, which is `full` or a sample of it, and runs the local
 * search. */
static centrik_status run_restart(const search_plan *plan, const swap_search *full, int64_t restart,
                                  swap_search *search) {
  job *job = search->medoids->dataset->execution->job;
  progress_span span = job->span;
  job_set_progress_span(job, span, 0, SEEDING_FRACTION);
  TRY(initialize_medoids(full, plan->options, restart, search));
  job_set_progress_span(job, span, SEEDING_FRACTION, 1);
  search->iterations = 0;
  search->converged = search->medoids->cost == 0 || search->medoids->k == search->kept_count;
  return search->converged ? CENTRIK_OK : plan->run_local_search(search);
}

/* Runs a restart on a new sample, copies its medoids to `full`, and improves them there if
 * plan->estimates_swaps. */
static centrik_status run_sampled_restart(const search_plan *plan, swap_search *full,
                                          int64_t restart) {
  job *job = full->medoids->dataset->execution->job;
  progress_span span = job->span;
  swap_search sampled;
  random_stream random = random_branch(plan->options->seed, ~(uint64_t)restart);
  TRY(create_sampled_search(full, plan->sample_size, random, &sampled));
  job_set_progress_span(job, span, 0, plan->estimates_swaps ? SAMPLE_FRACTION : 1);
  TRY(run_restart(plan, full, restart, &sampled));
  TRY(medoids_reset(full->medoids, sampled.medoids->sites, sampled.medoids->k));
  full->iterations = sampled.iterations;
  full->converged = sampled.converged;
  if (!plan->estimates_swaps) return CENTRIK_OK;
  job_set_progress_span(job, span, SAMPLE_FRACTION, 1);
  return apply_estimated_swaps(full, &sampled);
}

/* Copies the medoids of `search` to *best if their objective is lower. */
static centrik_status record_if_best(const swap_search *search, solution *best) {
  const medoids *medoids = search->medoids;
  double total = 0;
  TRY(distances_sum(medoids->distances, &total));
  if (total >= best->objective) return CENTRIK_OK;
  best->objective = total;
  best->k = medoids->k;
  best->iterations = search->iterations;
  best->converged = search->converged;
  memcpy(best->center_rows, medoids->sites, (size_t)medoids->k * sizeof *medoids->sites);
  return CENTRIK_OK;
}

/* Resets `medoids` to those of `best`, unless they are equal. */
static centrik_status restore_best_medoids(medoids *medoids, const solution *best) {
  size_t bytes = (size_t)best->k * sizeof *medoids->sites;
  if (best->k == medoids->k && memcmp(best->center_rows, medoids->sites, bytes) == 0) {
    return CENTRIK_OK;
  }
  return medoids_reset(medoids, best->center_rows, best->k);
}

/* Improves the medoids of `full` with swaps that are estimated on a new sample. */
static centrik_status run_estimation_round(const search_plan *plan, swap_search *full,
                                           random_stream random) {
  swap_search sampled;
  TRY(create_sampled_search(full, plan->sample_size, random, &sampled));
  TRY(medoids_reset(sampled.medoids, full->medoids->sites, full->medoids->k));
  return apply_estimated_swaps(full, &sampled);
}

/* Runs one estimation round for each sample that `effort` adds to the level below it. */
static centrik_status refine_with_estimates(const search_plan *plan, swap_search *full,
                                            centrik_effort effort, random_stream random) {
  const dataset *dataset = full->medoids->dataset;
  job *job = dataset->execution->job;
  progress_span span = job->span;
  int round_count = sample_counts[effort] - sample_counts[effort - 1];
  for (int round = 0; round < round_count; round++) {
    job_set_progress_span(job, span, (double)round / round_count,
                          (double)(round + 1) / round_count);
    TRY_SCOPED(dataset->arena,
               run_estimation_round(plan, full, random_branch(random.key, (uint64_t)round)));
  }
  return CENTRIK_OK;
}

/* Returns the fraction of the call's progress at which the stage for `effort` ends. */
static double get_progress_after(const search_plan *plan, centrik_effort effort) {
  return pow(LOWER_EFFORT_FRACTION, (int)plan->effort - (int)effort);
}

/* Runs one refinement stage for each effort level above quick. Each starts from *best, so higher
 * effort never gives a worse result. */
static centrik_status run_refinement_stages(const search_plan *plan, swap_search *search,
                                            progress_span full_span, solution *best) {
  double local_search_work = search->work / (double)plan->restart_count;
  for (centrik_effort effort = CENTRIK_EFFORT_NORMAL; effort <= plan->effort; effort++) {
    if (best->objective == 0 || best->k == search->kept_count) break;
    random_stream random = random_branch(~plan->options->seed, ~(uint64_t)effort);
    job_set_progress_span(search->medoids->dataset->execution->job, full_span,
                          get_progress_after(plan, effort - 1), get_progress_after(plan, effort));
    TRY(restore_best_medoids(search->medoids, best));
    TRY(plan->estimates_swaps ? refine_with_estimates(plan, search, effort, random)
                              : refine_medoids(search, effort, local_search_work, random));
    TRY(record_if_best(search, best));
  }
  return CENTRIK_OK;
}

/* If the objective is 0, removes the movable medoids of empty clusters, which are duplicates of
 * other medoids. Warns about any other empty cluster. */
static centrik_status remove_duplicate_medoids(const swap_search *search, solution *best) {
  const dataset *dataset = search->medoids->dataset;
  int32_t *labels = NULL;
  bool *has_rows = NULL;
  ALLOCATE(dataset->arena, labels, dataset->row_count);
  ALLOCATE(dataset->arena, has_rows, best->k);
  TRY(row_ints_read(best->labels, labels));
  for (int64_t row = 0; row < dataset->row_count; row++) has_rows[labels[row]] = true;
  int count = 0;
  int empty_count = 0;
  for (int i = 0; i < best->k; i++) {
    if (!has_rows[i] && i >= search->kept_count && best->objective == 0) continue;
    empty_count += !has_rows[i];
    best->center_rows[count++] = best->center_rows[i];
  }
  if (empty_count > 0)
    job_warn(dataset->execution->job, "%d of the centers are nearest to no row", empty_count);
  if (count == best->k) return CENTRIK_OK;
  best->k = count;
  return medoids_reset(search->medoids, best->center_rows, count);
}

/* Sets best->labels and best->distances for the medoids of `best`. */
static centrik_status finalize_solution(const swap_search *search, solution *best) {
  medoids *medoids = search->medoids;
  TRY(restore_best_medoids(medoids, best));
  best->labels = medoids->labels;
  best->distances = medoids->distances;
  TRY_SCOPED(medoids->dataset->arena, remove_duplicate_medoids(search, best));
  return CENTRIK_OK;
}

centrik_status solve_kmedoids(const dataset *dataset, const centrik_options *options,
                              solution *best) {
  job *job = dataset->execution->job;
  progress_span full_span = job->span;
  swap_search search = {.max_iterations = options->max_iterations};
  distance_cache cache;
  TRY(list_candidates(dataset, options, &search.candidates));
  TRY(check_site_constraints(dataset, options, search.candidates));
  search.kept_count = (int)options->keep.count;
  search_plan plan = make_plan(dataset, options, search.candidates.count);
  TRY(distance_cache_create(dataset, estimate_pass_count(dataset, &plan, search.candidates.count),
                            &cache));
  TRY(swap_search_init(&search, dataset, (int)options->k, cache));
  *best = (solution){.objective = INFINITY};
  ALLOCATE(dataset->arena, best->center_rows, options->k);

  double fraction = get_progress_after(&plan, CENTRIK_EFFORT_QUICK) / (double)plan.restart_count;
  for (int64_t restart = 0; restart < plan.restart_count; restart++) {
    job_set_progress_span(job, full_span, (double)restart * fraction,
                          (double)(restart + 1) * fraction);
    TRY_SCOPED(dataset->arena, plan.sample_size > 0
                                   ? run_sampled_restart(&plan, &search, restart)
                                   : run_restart(&plan, &search, restart, &search));
    TRY(record_if_best(&search, best));
  }
  TRY(run_refinement_stages(&plan, &search, full_span, best));
  if (plan.estimates_swaps) {
    job_warn(job,
             "swaps were estimated on a sample of %" PRId64 " rows, and the best confirmed on all; "
             "for a full search, set the sample to %" PRId64,
             plan.sample_size, dataset->row_count);
  }
  return finalize_solution(&search, best);
}
