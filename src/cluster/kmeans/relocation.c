#include "cluster/kmeans/relocation.h"

#include "base/numbers.h"
#include "cluster/kmeans/hartigan.h"
#include "data/metric/units.h"

#include <string.h>

/* Every constant in this file affects the search, so it changes results. */
#define MAX_PASS_OPERATIONS 1e7
#define MIN_SEARCH_OPERATIONS 1e7
#define MIN_IMPROVEMENT                                                                            \
  1e-4                      /* of a mean cluster's error; less is kept, but counts as a failure    \
                             */
#define MAX_GAIN_MULTIPLE 5 /* of a pass's gain, that the later passes are assumed to add up to */
#define RANDOM_REMOVAL_PROBABILITY 0.07
#define IMMEDIATE_REMOVAL_PROBABILITY 0.2

enum { MAX_ROW_COUNT = 16384, GROWTH_PASS_COUNT = 2, MAX_PASS_COUNT = 200 };

static const struct search_budget {
  double passes_per_center; /* the work, in passes that skip no row */
  double max_operations;
  int failures_per_center; /* consecutive trials without an improvement */
  int min_failures;
} budgets[] = {
    [CENTRIK_EFFORT_NORMAL] = {8, 2e9, 2, 16},
    [CENTRIK_EFFORT_THOROUGH] = {1000, 6e10, 100, 500},
};

typedef struct search {
  host_rows rows;
  host_partition best;
  host_partition trial;      /* its `operations` are those of the entire search */
  double *cumulative_errors; /* of the rows in `best` */
  random_stream *random;
} search;

static double estimate_pass_operations(const dataset *dataset, int k) {
  return (double)dataset->weights.positive_row_count *
         estimate_visit_operations(dataset->column_count, k);
}

bool should_use_relocation_search(const dataset *dataset, int k) {
  return dataset->metric->interpretation == ROWS_AS_COORDINATES &&
         dataset->store->transform.precision == CENTRIK_FLOAT32 &&
         dataset->row_count <= MAX_ROW_COUNT && k < HARTIGAN_MAX_CLUSTERS &&
         estimate_pass_operations(dataset, k) <= MAX_PASS_OPERATIONS;
}

/* Copies the points of positive weight. */
static centrik_status fetch_rows(const dataset *dataset, host_rows *rows) {
  int64_t column_count = dataset->column_count;
  int64_t *indices = NULL;
  double *points = NULL;
  *rows = (host_rows){.column_count = (int)column_count,
                      .stride = (int)round_up(column_count, HARTIGAN_COLUMN_MULTIPLE)};
  ALLOCATE(dataset->arena, indices, dataset->row_count);
  ALLOCATE(dataset->arena, rows->weights, dataset->row_count);
  for (int64_t row = 0; row < dataset->row_count; row++) {
    indices[rows->count] = row;
    rows->weights[rows->count] = (float)dataset_get_weight(dataset, row);
    rows->count += rows->weights[rows->count] > 0;
  }
  ALLOCATE(dataset->arena, rows->values, (int64_t)rows->count * rows->stride);
  ALLOCATE(dataset->arena, points, rows->count * column_count);
  TRY(dataset_fetch_points(dataset, indices, rows->count, points));
  for (int64_t row = 0; row < rows->count; row++) {
    for (int64_t j = 0; j < column_count; j++)
      rows->values[row * rows->stride + j] = (float)points[row * column_count + j];
  }
  return CENTRIK_OK;
}

/* Runs passes until one gains at most min_gain times a mean cluster's error, or too little to reach
 * target_objective. */
static void run_passes(host_partition *partition, int max_count, double min_gain,
                       double target_objective) {
  for (int pass = 0; pass < max_count; pass++) {
    double gain = hartigan_run_pass(partition);
    if (gain <= min_gain * partition->objective / partition->k) return;
    if (pass > 0 && partition->objective - MAX_GAIN_MULTIPLE * gain > target_objective) return;
  }
}

static void accept_trial(search *search) {
  hartigan_copy(&search->trial, &search->best);
  double total = 0;
  for (int row = 0; row < search->rows.count; row++) {
    total += (double)search->rows.weights[row] * search->best.row_states[row].distance;
    search->cumulative_errors[row] = total;
  }
}

/* Samples a row by its weight times its squared distance in the best partition. */
static int sample_row(const search *search) {
  int low = 0;
  int high = search->rows.count - 1;
  double threshold = random_uniform(search->random) * search->cumulative_errors[high];
  while (low < high) {
    int middle = (low + high) / 2;
    if (search->cumulative_errors[middle] > threshold) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return low;
}

/* Returns the cluster, other than the added one, of the lowest utility after random noise. */
static int select_low_utility_cluster(const search *search) {
  double noise = random_uniform(search->random);
  double min_score = INFINITY;
  int selected = 0;
  for (int i = 0; i < search->best.k; i++) {
    double score = search->trial.clusters[i].utility * (1 + noise * random_uniform(search->random));
    if (score >= min_score) continue;
    min_score = score;
    selected = i;
  }
  return selected;
}

/* Most trials let the added cluster grow first, so that the utilities account for it. */
static void run_trial(search *search) {
  host_partition *trial = &search->trial;
  double best_objective = search->best.objective;
  hartigan_copy(&search->best, trial);
  if (!hartigan_add_cluster(trial, sample_row(search))) return;
  double variate = random_uniform(search->random);
  if (variate >= IMMEDIATE_REMOVAL_PROBABILITY) {
    run_passes(trial, GROWTH_PASS_COUNT, 1e-2, INFINITY);
    hartigan_measure(trial);
  }
  hartigan_remove_cluster(trial, variate < RANDOM_REMOVAL_PROBABILITY
                                     ? (int)(random_next(search->random) % (uint64_t)search->best.k)
                                     : select_low_utility_cluster(search));
  run_passes(trial, MAX_PASS_COUNT, 1e-6, best_objective);
  if (trial->objective >= best_objective * (1 - 1e-9)) return;
  hartigan_recompute(trial);
  if (trial->objective < best_objective) accept_trial(search);
}

static centrik_status run_trials(const dataset *dataset, const struct search_budget *budget,
                                 search *search) {
  int k = search->best.k;
  double max_operations = fmin(budget->passes_per_center * k * estimate_pass_operations(dataset, k),
                               budget->max_operations) +
                          MIN_SEARCH_OPERATIONS;
  int max_failures = budget->failures_per_center * k + budget->min_failures;
  double progress = 0;
  for (int failure_count = 0; progress < 1 && search->best.objective > 0;) {
    TRY(job_report(dataset->execution->job, "iterating", progress,
                   sse_to_input_units(dataset, search->best.objective)));
    double target_objective = search->best.objective * (1 - MIN_IMPROVEMENT / k);
    run_trial(search);
    failure_count = search->best.objective < target_objective ? 0 : failure_count + 1;
    progress = fmax(progress, fmax(search->trial.operations / max_operations,
                                   (double)failure_count / max_failures));
  }
  return CENTRIK_OK;
}

centrik_status run_relocation_search(const dataset *dataset, centrik_effort effort,
                                     random_stream *random, double *centers, int k) {
  search search = {.random = random};
  TRY(fetch_rows(dataset, &search.rows));
  TRY(hartigan_create(dataset->arena, &search.rows, k + 1, &search.best));
  TRY(hartigan_create(dataset->arena, &search.rows, k + 1, &search.trial));
  ALLOCATE(dataset->arena, search.cumulative_errors, search.rows.count);
  hartigan_start(&search.trial, centers, k);
  run_passes(&search.trial, MAX_PASS_COUNT, 1e-6, INFINITY);
  hartigan_recompute(&search.trial);
  accept_trial(&search);
  TRY(run_trials(dataset, &budgets[effort], &search));
  for (int64_t i = 0; i < k; i++) {
    memcpy(centers + i * dataset->column_count, search.best.means + i * search.rows.stride,
           (size_t)dataset->column_count * sizeof *centers);
  }
  round_to_input_type(&dataset->store->transform, centers, k);
  return CENTRIK_OK;
}
