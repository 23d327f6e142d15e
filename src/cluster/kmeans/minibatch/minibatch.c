#include "cluster/kmeans/minibatch/minibatch.h"

#include "base/numbers.h"
#include "cluster/kmeans/fit.h"
#include "cluster/kmeans/lloyd.h"
#include "cluster/kmeans/minibatch/training.h"
#include "ops/seeding/weighted_sampling.h"

#define TRAINING_STREAM (~UINT64_C(2))

/* The values from here to the functions change results; docs/algorithms.md lists them. */
#define MIN_DEFAULT_OPERATIONS 4e9 /* rows x k x columns */
enum {
  MIN_ROWS = 4096,
  MIN_DEFAULT_K = 1024,
  MAX_BOX_COLUMNS = 4, /* up to here, boxes prune Lloyd's algorithm and k-means++ */
  MIN_DEFAULT_K_WITH_BOXES = 16384,

  MIN_RANDOM_START_K = 512, /* a smaller k starts from a fit of a sample */
  START_ROWS_PER_CENTER = 16,
  MIN_START_ROWS = 2048,
  START_ITERATIONS = 8,
  START_RESTART_CENTERS = 48, /* that fit has this / k restarts */

  SAMPLING_FACTOR = 8 /* an input of this many times the rows that training reads is sampled */
};

static bool is_large_k(const dataset *dataset, int64_t k) {
  int64_t min_k =
      dataset->column_count > MAX_BOX_COLUMNS ? MIN_DEFAULT_K : MIN_DEFAULT_K_WITH_BOXES;
  double row_count = (double)dataset->weights.positive_row_count;
  return k >= min_k && row_count * (double)(k * dataset->column_count) >= MIN_DEFAULT_OPERATIONS;
}

bool should_use_minibatches(const dataset *dataset, const centrik_options *options,
                            bool has_initial_centers) {
  int64_t row_count = dataset->weights.positive_row_count;
  if (row_count < max_int64(MIN_ROWS, options->k)) return false;
  if (dataset->store->sparse_rows) {
    if (options->algorithm == CENTRIK_ALGORITHM_MINIBATCH)
      job_warn(dataset->execution->job,
               "the rows are sparse, so Lloyd's algorithm ran instead of minibatch");
    return false;
  }
  if (options->algorithm == CENTRIK_ALGORITHM_MINIBATCH) return true;
  return !has_initial_centers && options->init == CENTRIK_INIT_DEFAULT &&
         is_large_k(dataset, options->k);
}

static bool is_start_of_lloyd(const centrik_options *options) {
  return options->algorithm == CENTRIK_ALGORITHM_LLOYD ||
         (options->algorithm == CENTRIK_ALGORITHM_DEFAULT && options->tolerance >= 0);
}

/* Lloyd's algorithm and the searches never raise the objective, so more effort is never worse. */
static bool continues_with_lloyd(const centrik_options *options) {
  bool is_named = options->algorithm == CENTRIK_ALGORITHM_MINIBATCH;
  return is_start_of_lloyd(options) ||
         options->effort > (is_named ? CENTRIK_EFFORT_QUICK : CENTRIK_EFFORT_NORMAL);
}

static centrik_status initialize_centers(const dataset *dataset, centrik_options options,
                                         random_stream *random, solution *start) {
  bool is_default = options.init == CENTRIK_INIT_DEFAULT;
  if (options.init == CENTRIK_INIT_RANDOM || (is_default && options.k >= MIN_RANDOM_START_K)) {
    int64_t *rows = NULL;
    ALLOCATE(dataset->arena, rows, options.k);
    TRY(sample_distinct_rows(dataset, options.k, random, rows));
    return dataset_fetch_points(dataset, rows, options.k, start->centers);
  }
  options.sample = min_int64(max_int64(START_ROWS_PER_CENTER * options.k, MIN_START_ROWS),
                             dataset->weights.positive_row_count);
  options.seed = random_next(random);
  options.effort = CENTRIK_EFFORT_QUICK;
  options.tolerance = 0;
  options.max_iterations = is_default && options.max_iterations > 0 ? START_ITERATIONS : 0;
  options.restarts = is_default ? max_int64(START_RESTART_CENTERS / options.k, 1) : 1;
  return fit_sample(dataset, options, fit_all_rows, NULL, random, start);
}

static centrik_status train_on_sample(const dataset *parent, const training_request *request,
                                      random_stream *random, solution *solution,
                                      bool *is_resolved) {
  int64_t sample_rows = get_training_row_count(request->length, solution->k);
  if (parent->weights.positive_row_count < SAMPLING_FACTOR * sample_rows)
    return train_centers(parent, request, solution, is_resolved);
  dataset *sample = NULL;
  TRY(create_weighted_sample(parent, sample_rows, random, &sample));
  TRY(train_centers(sample, request, solution, is_resolved));
  solution->objective *= parent->weights.total / sample->weights.total;
  return CENTRIK_OK;
}

typedef struct minibatch_fit {
  const dataset *dataset;
  const centrik_options *options;
  const double *initial_centers;
  int64_t restart_count;
  bool is_resolved; /* see train_centers */
} minibatch_fit;

/* Fills the centers and scalars of `trained`. Several restarts need exact objectives. */
static centrik_status run_restart(minibatch_fit *fit, int64_t restart_index, solution *trained) {
  const dataset *dataset = fit->dataset;
  const centrik_options *options = fit->options;
  job *job = dataset->execution->job;
  progress_span span = job->span;
  random_stream random =
      random_branch(generate_random_bits(options->seed, TRAINING_STREAM), (uint64_t)restart_index);
  bool is_long = options->algorithm == CENTRIK_ALGORITHM_DEFAULT && !is_start_of_lloyd(options);
  training_request request = {.length = is_long ? TRAINING_LONG : TRAINING_SHORT,
                              .max_epochs =
                                  is_start_of_lloyd(options) ? INT64_MAX : options->max_iterations,
                              .random_key = random_next(&random)};
  job_set_progress_span(job, span, 0, 0);
  if (fit->initial_centers) {
    copy_centers(dataset, trained->centers, fit->initial_centers, (int)options->k);
  } else {
    TRY_SCOPED(dataset->arena, initialize_centers(dataset, *options, &random, trained));
  }
  trained->k = (int)options->k;
  job_set_progress_span(job, span, 0, 1);
  if (request.max_epochs > 0)
    TRY_SCOPED(dataset->arena,
               train_on_sample(dataset, &request, &random, trained, &fit->is_resolved));
  if (fit->is_resolved && fit->restart_count > 1) TRY(assign_once(dataset, trained));
  trained->labels = NULL;
  return CENTRIK_OK;
}

static centrik_status run_restarts(minibatch_fit *fit, solution *best) {
  const dataset *dataset = fit->dataset;
  job *job = dataset->execution->job;
  progress_span span = job->span;
  double *centers = best->centers;
  solution current = *best;
  if (fit->restart_count > 1)
    ALLOCATE(dataset->arena, current.centers, best->k * dataset->column_count);
  for (int64_t i = 0; i < fit->restart_count && fit->is_resolved; i++) {
    job_set_progress_span(job, span, (double)i / (double)fit->restart_count,
                          (double)(i + 1) / (double)fit->restart_count);
    TRY_SCOPED(dataset->arena, run_restart(fit, i, &current));
    if (i > 0 && current.objective >= best->objective) continue;
    copy_centers(dataset, centers, current.centers, current.k);
    *best = current;
    best->centers = centers;
  }
  return CENTRIK_OK;
}

static centrik_status count_empty_clusters(const dataset *dataset, const solution *solution,
                                           int *empty_count) {
  int32_t *labels = NULL;
  bool *has_row = NULL;
  ALLOCATE(dataset->arena, labels, dataset->row_count);
  ALLOCATE(dataset->arena, has_row, solution->k);
  TRY(row_ints_read(solution->labels, labels));
  *empty_count = solution->k;
  for (int64_t row = 0; row < dataset->row_count; row++) {
    int32_t label = labels[row];
    if (!is_valid_index(label, solution->k) || has_row[label]) continue;
    has_row[label] = dataset_get_weight(dataset, row) > 0;
    *empty_count -= has_row[label];
  }
  return CENTRIK_OK;
}

/* A fit of 0 iterations moves the centers of empty clusters to the farthest rows. */
static centrik_status label_trained_centers(const dataset *dataset, centrik_options options,
                                            solution *solution) {
  int empty_count = 0;
  arena_entry *mark = arena_mark(dataset->arena);
  TRY(assign_once(dataset, solution));
  TRY_SCOPED(dataset->arena, count_empty_clusters(dataset, solution, &empty_count));
  if (empty_count == 0) return CENTRIK_OK;
  arena_rewind(dataset->arena, mark);
  struct solution trained = *solution;
  options.max_iterations = 0;
  options.tolerance = 0;
  options.effort = CENTRIK_EFFORT_QUICK;
  TRY(fit_all_rows(dataset, &options, trained.centers, solution));
  solution->iterations = trained.iterations;
  solution->converged = trained.converged;
  return CENTRIK_OK;
}

centrik_status fit_by_minibatches(const dataset *dataset, const centrik_options *options,
                                  const double *initial_centers, solution *solution) {
  job *job = dataset->execution->job;
  progress_span span = job->span;
  bool runs_lloyd = continues_with_lloyd(options);
  bool needs_labels = !options->centers_only || options->max_iterations == 0;
  double training_fraction = runs_lloyd ? 0.1 : needs_labels ? 0.7 : 1;
  minibatch_fit fit = {dataset, options, initial_centers, initial_centers ? 1 : options->restarts,
                       .is_resolved = true};
  TRY(solution_create(dataset, (int)options->k, solution));
  job_set_progress_span(job, span, 0, training_fraction);
  TRY_SCOPED(dataset->arena, run_restarts(&fit, solution));
  job_set_progress_span(job, span, training_fraction, 1);
  if (!fit.is_resolved) {
    job_warn(job, "Lloyd's algorithm ran in place of mini-batches: the clusters are too small "
                  "relative to the farthest row, or the weights span too wide a range");
    centrik_options lloyd_options = *options;
    if (options->init == CENTRIK_INIT_DEFAULT && is_large_k(dataset, options->k))
      lloyd_options.init = CENTRIK_INIT_RANDOM; /* k-means++ would make k passes */
    return fit_all_rows(dataset, &lloyd_options, initial_centers, solution);
  }
  if (runs_lloyd) return fit_all_rows(dataset, options, solution->centers, solution);
  return needs_labels ? label_trained_centers(dataset, *options, solution) : CENTRIK_OK;
}
