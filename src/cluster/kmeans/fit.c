#include "cluster/kmeans/fit.h"

#include "base/numbers.h"
#include "cluster/common/site_lists.h"
#include "cluster/kmeans/breathing.h"
#include "cluster/kmeans/lloyd.h"
#include "cluster/kmeans/relocation.h"
#include "cluster/seeding/initial_rows.h"
#include "data/dataset/subset.h"
#include "ops/refine/labels.h"
#include "ops/refine/means.h"
#include "ops/seeding/weighted_sampling.h"

#define DEFAULT_MIN_GAIN 1e-5
#define SEEDING_FRACTION 0.2 /* of the progress span of one restart */

#define SEARCH_STREAM (~UINT64_C(1))

/* The state of a fit on one data set. `current` has the partition's labels. */
typedef struct fit {
  const dataset *dataset;
  const centrik_options *options;
  const double *initial_centers;
  partition *partition;
  stop_rule stop;
  solution current;
  solution best;
  bool best_is_current;
  double operations; /* spent on Lloyd's algorithm */
} fit;

centrik_status compute_mean_variance(const dataset *dataset, double *variance) {
  partition *partition = NULL;
  solution single_cluster = {0};
  TRY(partition_create(dataset, 1, LABELS_AND_MEANS, &partition));
  TRY(solution_create(dataset, 1, &single_cluster));
  TRY(run_lloyd(partition, &(stop_rule){1, -1, -1, 0}, &single_cluster));
  *variance = single_cluster.objective / dataset->weights.total / (double)dataset->column_count;
  return CENTRIK_OK;
}

static centrik_status begin_fit(const dataset *dataset, const centrik_options *options, fit *fit) {
  int k = (int)options->k;
  *fit = (struct fit){.dataset = dataset, .options = options};
  fit->stop =
      (stop_rule){options->max_iterations, -1, options->tolerance < 0 ? DEFAULT_MIN_GAIN : -1, 0};
  if (options->tolerance > 0) {
    TRY_SCOPED(dataset->arena, compute_mean_variance(dataset, &fit->stop.min_shift));
    fit->stop.min_shift *= options->tolerance;
  }
  TRY(partition_create(dataset, k, LABELS_AND_MEANS, &fit->partition));
  ALLOCATE(dataset->arena, fit->best.centers, k * dataset->column_count);
  return solution_create(dataset, k, &fit->current);
}

/* Runs Lloyd's algorithm from fit->current, and copies the result to fit->best if it is better. */
static centrik_status run_lloyd_and_keep_best(fit *fit) {
  partition_restart(fit->partition);
  TRY(run_lloyd(fit->partition, &fit->stop, &fit->current));
  /* Iterations after the 64th move few rows, and are not counted. */
  fit->operations += (double)(min_int64(fit->current.iterations, 64) + 8) *
                     estimate_assignment_operations(fit->dataset, fit->current.k);
  fit->best_is_current = fit->best.k == 0 || fit->current.objective < fit->best.objective;
  if (!fit->best_is_current) return CENTRIK_OK;
  double *centers = fit->best.centers;
  copy_centers(fit->dataset, centers, fit->current.centers, fit->current.k);
  fit->best = fit->current;
  fit->best.centers = centers;
  return CENTRIK_OK;
}

/* Returns the best solution, and recomputes its labels and distances if a later run replaced
 * them. */
static centrik_status end_fit(fit *fit, solution *solution) {
  *solution = fit->best;
  if (fit->best_is_current) return CENTRIK_OK;
  partition_restart(fit->partition);
  TRY(partition_assign(fit->partition, solution->centers, solution->k));
  return partition_measure(fit->partition, solution->distances, &solution->objective);
}

/* Gives the centers the digits that the transformed rows lack. A center that then rounds to another
 * point may have other rows, which the partition's bounds find cheaply. */
static centrik_status refine_centers(const fit *fit, solution *solution) {
  const dataset *dataset = fit->dataset;
  double *centers = NULL;
  ALLOCATE(dataset->arena, centers, solution->k * dataset->column_count);
  TRY(refine_means(solution->labels, solution->centers, solution->k, centers));
  solution->input_centers = centers;
  if (recomputes_all_labels(dataset, solution->k)) return CENTRIK_OK;
  copy_centers(dataset, solution->centers, centers, solution->k);
  transform_points(&dataset->store->transform, solution->centers, solution->k);
  TRY(partition_assign(fit->partition, solution->centers, solution->k));
  return partition_measure(fit->partition, solution->distances, &solution->objective);
}

static centrik_status initialize_centers(fit *fit, int64_t restart_index) {
  const dataset *dataset = fit->dataset;
  const centrik_options *options = fit->options;
  solution *solution = &fit->current;
  solution->k = (int)options->k;
  if (fit->initial_centers) {
    copy_centers(dataset, solution->centers, fit->initial_centers, solution->k);
    return CENTRIK_OK;
  }
  int64_t *rows = NULL;
  ALLOCATE(dataset->arena, rows, options->k);
  if (options->init == CENTRIK_INIT_ROUND_ROBIN) {
    /* A cluster with no mean keeps its first row. */
    for (int cluster = 0; cluster < solution->k; cluster++) rows[cluster] = cluster;
    TRY(dataset_fetch_points(dataset, rows, solution->k, solution->centers));
    return partition_assign_round_robin(fit->partition, solution->centers, solution->k);
  }
  const state_part *state = STATE_PARTS(STATE_VALUE(solution->k), STATE_ARRAY(rows, options->k));
  journal_step step;
  TRY(journal_step_begin(dataset->execution->journal, STEP_SEEDING,
                         STATE_PARTS(STATE_VALUE(options->k), STATE_VALUE(restart_index)), &step));
  if (!journal_restore_state(&step, state)) {
    TRY(select_initial_rows(options, restart_index, solution->distances, rows, &solution->k));
    TRY(journal_save_state(&step, state));
  }
  TRY(journal_validate_state(&step, solution->k >= 1 && solution->k <= options->k));
  journal_step_end(&step);
  return dataset_fetch_points(dataset, rows, solution->k, solution->centers);
}

static int64_t get_restart_count(const fit *fit) {
  return fit->initial_centers || fit->options->init == CENTRIK_INIT_ROUND_ROBIN
             ? 1
             : fit->options->restarts;
}

static centrik_status run_restarts(fit *fit, progress_span span) {
  job *job = fit->dataset->execution->job;
  int64_t restart_count = get_restart_count(fit);
  for (int64_t restart_index = 0; restart_index < restart_count; restart_index++) {
    double span_begin = (double)restart_index / (double)restart_count;
    double seeding_end = span_begin + SEEDING_FRACTION / (double)restart_count;
    job_set_progress_span(job, span, span_begin, seeding_end);
    TRY_SCOPED(fit->dataset->arena, initialize_centers(fit, restart_index));
    job_set_progress_span(job, span, seeding_end, span_begin + 1 / (double)restart_count);
    TRY(run_lloyd_and_keep_best(fit));
  }
  return CENTRIK_OK;
}

centrik_status create_weighted_sample(const dataset *parent, int64_t count, random_stream *random,
                                      dataset **sample) {
  int64_t *rows = NULL;
  ALLOCATE(parent->arena, rows, count);
  TRY(sample_distinct_rows(parent, count, random, rows));
  return dataset_create_from_drawn_rows(parent, sort_sites(rows, count), sample);
}

/* The search that each effort adds to the next lower one. These values change results. */
static const struct effort_level {
  double min_operations;        /* the minimum work budget */
  double min_sample_operations; /* the same for a search on a sample */
  double restart_multiple;      /* the budget in multiples of the cost of one restart */
  int64_t rows_per_center;      /* a larger input is sampled to this size */
  int64_t failures_per_center;  /* consecutive cycles without an improvement */
} effort_levels[] = {
    [CENTRIK_EFFORT_NORMAL] = {1e10, 5e9, 0.7, 256, 4},
    [CENTRIK_EFFORT_THOROUGH] = {1.6e12, 4e11, 20, 2048, 200},
};

/* Searches from fit->best, and leaves the resulting centers in fit->current. */
static centrik_status run_search(fit *fit, centrik_effort effort, double restart_operations) {
  const struct effort_level *level = &effort_levels[effort];
  dataset *sample = NULL;
  int k = fit->best.k;
  random_stream random =
      random_branch(generate_random_bits(fit->options->seed, SEARCH_STREAM), effort);
  fit->current.k = k;
  copy_centers(fit->dataset, fit->current.centers, fit->best.centers, k);
  if (should_use_relocation_search(fit->dataset, k))
    return run_relocation_search(fit->dataset, effort, &random, fit->current.centers, k);
  int64_t sample_rows = level->rows_per_center * max_int64(k, 32);
  if (2 * sample_rows < fit->dataset->weights.positive_row_count)
    TRY(create_weighted_sample(fit->dataset, sample_rows, &random, &sample));
  double min_operations = sample ? level->min_sample_operations : level->min_operations;
  /* A small k has few local optima, so it gets a lower limit. */
  int64_t max_consecutive_failures =
      ceil_divide(level->failures_per_center * k * min_int64(k, 16), 16) + 2;
  breathing_limits limits = {fmax(min_operations, level->restart_multiple * restart_operations),
                             max_consecutive_failures, fit->stop.max_iterations};
  return run_breathing_search(sample ? sample : fit->dataset, limits, &random, fit->current.centers,
                              k);
}

static bool can_improve(const fit *fit) {
  return fit->best.k > 1 && fit->best.objective > 0 && fit->stop.max_iterations > 0;
}

/* Each effort starts from the result of the next lower one, so the objective never increases
 * with effort. */
centrik_status fit_all_rows(const dataset *dataset, const centrik_options *options,
                            const double *initial_centers, solution *solution) {
  /* [requested effort][stage]: the progress at the end of the stage of that effort. */
  static const double span_ends_by_effort[][4] = {[CENTRIK_EFFORT_QUICK] = {0, 1},
                                                  [CENTRIK_EFFORT_NORMAL] = {0, 0.4, 1},
                                                  [CENTRIK_EFFORT_THOROUGH] = {0, 0.04, 0.1, 1}};
  const double *span_ends = span_ends_by_effort[options->effort];
  job *job = dataset->execution->job;
  progress_span parent_span = job->span;
  fit fit;
  job_set_progress_span(job, parent_span, 0, 0);
  TRY(begin_fit(dataset, options, &fit));
  fit.initial_centers = initial_centers;
  job_set_progress_span(job, parent_span, 0, span_ends[CENTRIK_EFFORT_QUICK]);
  TRY(run_restarts(&fit, job->span));
  double restart_operations = fit.operations / (double)get_restart_count(&fit);
  for (centrik_effort effort = CENTRIK_EFFORT_NORMAL;
       effort <= options->effort && can_improve(&fit); effort++) {
    double search_end = (span_ends[effort - 1] + 2 * span_ends[effort]) / 3;
    int64_t iterations = fit.best.iterations;
    job_set_progress_span(job, parent_span, span_ends[effort - 1], search_end);
    TRY_SCOPED(dataset->arena, run_search(&fit, effort, restart_operations));
    job_set_progress_span(job, parent_span, search_end, span_ends[effort]);
    TRY(run_lloyd_and_keep_best(&fit));
    fit.best.iterations = max_int64(fit.best.iterations, iterations);
  }
  TRY(end_fit(&fit, solution));
  /* fit_geographic_centers refines the centers when it converts them to degrees. */
  if (should_refine_means(dataset) && dataset->metric->interpretation != ROWS_AS_GEOGRAPHIC)
    TRY(refine_centers(&fit, solution));
  partition_close(fit.partition);
  return CENTRIK_OK;
}

centrik_status fit_sample(const dataset *parent, centrik_options options, fit_points_fn *fit_points,
                          const double *initial_centers, random_stream *random, solution *result) {
  dataset *sample = NULL;
  solution sample_solution = {0};
  TRY(create_weighted_sample(parent, options.sample, random, &sample));
  options.centers_only = true;
  TRY(fit_points(sample, &options, initial_centers, &sample_solution));
  for (int i = 0; i < options.k; i++) {
    copy_centers(parent, result->centers + i * parent->column_count,
                 sample_solution.centers + i % sample_solution.k * parent->column_count, 1);
  }
  result->k = sample_solution.k;
  result->objective = sample_solution.objective / sample->weights.total * parent->weights.total;
  result->iterations = sample_solution.iterations;
  result->converged = sample_solution.converged;
  return CENTRIK_OK;
}

centrik_status assign_once(const dataset *dataset, solution *solution) {
  partition *partition = NULL;
  TRY(partition_create(dataset, solution->k, LABELS_ONLY, &partition));
  TRY(partition_assign(partition, solution->centers, solution->k));
  solution->labels = partition->labels;
  TRY(partition_measure(partition, solution->distances, &solution->objective));
  partition_close(partition);
  return CENTRIK_OK;
}
