/* With t the highest cost of an inlier, a swap can lower the trimmed sum only if it lowers the sum
 * of min(cost, t). One pass computes that change for all centers, and the few best are verified.
 * The constants in this file change results. */
#include "cluster/outliers/trimmed_swaps.h"

#include "base/numbers.h"
#include "cluster/common/site_lists.h"
#include "data/dataset/subset.h"
#include "ops/common/distances.h"

#define MIN_RELATIVE_GAIN 1e-9

enum {
  MIN_SAMPLE_ROWS = 2048,
  MAX_SAMPLED_SITES = 1024, /* unless the sample has all rows */
  ROWS_PER_CENTER = 32,
  MIN_ROWS_PER_CENTER = 4, /* with fewer there is no search */
  MAX_TABLE_ENTRIES = 1 << 23,
  MAX_VERIFIED_SWAPS = 4, /* of one site */
  TRIM_WORK_PER_ROW = 8,
  BATCH_COLUMNS = 32
};

typedef struct row_assignment {
  double cost;
  double second_cost;
  int slot; /* an index of open_columns */
} row_assignment;

typedef struct trimmed_search {
  job *job;
  centrik_objective objective;
  int k;
  int kept_count;
  int column_count; /* the initial centers, then the sampled sites */
  double *table;    /* [column][row of the sample] */
  cost_list trial;  /* scratch, with the sample's counts */
  int *open_columns;
  bool *is_open; /* by column */
  row_assignment *rows;
  trimmed_cost cost;
  double *slot_losses; /* scratch */
  int *best_columns;
  double best_objective;
  double remaining_work;
} trimmed_search;

static inline double get_min(double a, double b) {
  return a < b ? a : b;
}

static const double *get_column(const trimmed_search *search, int column) {
  return search->table + column * search->trial.count;
}

/* Trims search->trial, which holds the costs with `column` in `slot`, and records a new best. */
static trimmed_cost evaluate_trial(trimmed_search *search, int slot, int column) {
  trimmed_cost cost = trim_costs(search->trial);
  double objective = get_trimmed_objective(search->objective, cost);
  search->remaining_work -= TRIM_WORK_PER_ROW * (double)search->trial.count;
  if (objective < search->best_objective * (1 - MIN_RELATIVE_GAIN)) {
    search->best_objective = objective;
    memcpy(search->best_columns, search->open_columns, (size_t)search->k * sizeof(int));
    search->best_columns[slot] = column;
  }
  return cost;
}

/* Recomputes all state from open_columns. */
static void assign_rows(trimmed_search *search) {
  int64_t row_count = search->trial.count;
  memset(search->is_open, 0, (size_t)search->column_count * sizeof(bool));
  for (int64_t i = 0; i < row_count; i++) search->rows[i] = (row_assignment){INFINITY, INFINITY, 0};
  for (int slot = 0; slot < search->k; slot++) {
    const double *costs = get_column(search, search->open_columns[slot]);
    search->is_open[search->open_columns[slot]] = true;
    for (int64_t i = 0; i < row_count; i++) {
      row_assignment *row = &search->rows[i];
      if (costs[i] >= row->second_cost) continue;
      row->second_cost = costs[i];
      if (costs[i] < row->cost) *row = (row_assignment){costs[i], row->cost, slot};
    }
  }
  for (int64_t i = 0; i < row_count; i++)
    search->trial.items[i] = (row_cost){search->rows[i].cost, i};
  search->remaining_work -= (double)row_count * search->k;
  search->cost = evaluate_trial(search, 0, search->open_columns[0]);
}

/* Returns by how much opening `costs` lowers the capped sum, and sets slot_losses to how much
 * closing each slot then raises it. */
static double compute_capped_deltas(trimmed_search *search, const double *costs) {
  double cap = search->cost.max;
  double gain = 0;
  memset(search->slot_losses, 0, (size_t)search->k * sizeof(double));
  for (int64_t i = 0; i < search->trial.count; i++) {
    row_assignment row = search->rows[i];
    double offered = get_min(costs[i], cap);
    double new_cost = get_min(row.cost, offered);
    gain += get_min(row.cost, cap) - new_cost;
    search->slot_losses[row.slot] += get_min(row.second_cost, offered) - new_cost;
  }
  search->remaining_work -= (double)search->trial.count;
  return gain;
}

/* Opens `column` in place of a center if that lowers the trimmed sum. Returns whether it does. */
static bool try_column(trimmed_search *search, int column) {
  const double *costs = get_column(search, column);
  double gain = compute_capped_deltas(search, costs);
  for (int attempt = 0; attempt < MAX_VERIFIED_SWAPS; attempt++) {
    int slot = search->kept_count;
    for (int other = slot + 1; other < search->k; other++) {
      if (search->slot_losses[other] < search->slot_losses[slot]) slot = other;
    }
    if (!(search->slot_losses[slot] < gain)) break;
    search->slot_losses[slot] = INFINITY;
    for (int64_t i = 0; i < search->trial.count; i++) {
      row_assignment row = search->rows[i];
      search->trial.items[i] =
          (row_cost){get_min(costs[i], row.slot == slot ? row.second_cost : row.cost), i};
    }
    if (!(evaluate_trial(search, slot, column).sum < search->cost.sum * (1 - MIN_RELATIVE_GAIN)))
      continue;
    search->open_columns[slot] = column;
    assign_rows(search);
    return true;
  }
  return false;
}

static centrik_status run_local_search(trimmed_search *search, random_stream *random) {
  int column = (int)(random_next(random) % (uint64_t)search->column_count);
  for (int failure_count = 0; failure_count < search->column_count && search->remaining_work > 0;) {
    column = (column + 1) % search->column_count;
    failure_count = !search->is_open[column] && try_column(search, column) ? 0 : failure_count + 1;
    if (column % BATCH_COLUMNS == 0) TRY(job_poll(search->job));
  }
  return CENTRIK_OK;
}

/* Returns to the best centers, and moves up to three of them to random columns. */
static void perturb_best(trimmed_search *search, random_stream *random) {
  memcpy(search->open_columns, search->best_columns, (size_t)search->k * sizeof(int));
  memset(search->is_open, 0, (size_t)search->column_count * sizeof(bool));
  for (int slot = 0; slot < search->k; slot++) search->is_open[search->open_columns[slot]] = true;
  for (int i = 0; i < 3; i++) {
    int column = (int)(random_next(random) % (uint64_t)search->column_count);
    int slot = search->kept_count +
               (int)(random_next(random) % (uint64_t)(search->k - search->kept_count));
    if (!search->is_open[column]) search->open_columns[slot] = column;
    search->is_open[column] = true;
  }
  assign_rows(search);
}

/* Samples outliers and inliers apart, so that the sample has as many far rows as it may trim. */
static centrik_row_list sample_rows(cost_list costs, cost_list sample, random_stream *random,
                                    int64_t *rows) {
  int64_t count = 0;
  for (int64_t i = 0; i < costs.count; i++) {
    bool is_outlier = i < costs.outlier_count;
    if (random_should_select(random, (is_outlier ? costs.outlier_count : costs.count) - i,
                             (is_outlier ? sample.outlier_count : sample.count) - count))
      rows[count++] = costs.items[i].row;
  }
  return sort_sites(rows, count);
}

/* Lists up to max_count allowed sites that are not centers; preferably the sampled `rows`. */
static centrik_status sample_sites(const dataset *dataset, const centrik_options *options,
                                   const solution *solution, centrik_row_list rows,
                                   int64_t max_count, centrik_row_list *sites) {
  bool *is_center = NULL;
  int64_t *free_sites = NULL;
  int64_t count = 0;
  *sites = rows;
  if (options->candidates.count > 0 || !sites_are_rows(dataset))
    TRY(list_candidates(dataset, options, sites));
  TRY(subsample_sites(dataset->arena, max_count, sites));
  ALLOCATE(dataset->arena, is_center, dataset->site_count);
  ALLOCATE(dataset->arena, free_sites, sites->count);
  for (int i = 0; solution->center_rows && i < solution->k; i++)
    is_center[solution->center_rows[i]] = true;
  for (int64_t i = 0; i < sites->count; i++) {
    if (!is_center[sites->rows[i]]) free_sites[count++] = sites->rows[i];
  }
  *sites = (centrik_row_list){free_sites, count};
  return CENTRIK_OK;
}

/* k-center's costs are (distance / radius)^4, whose sum falls with each cluster's radius. */
static centrik_status fill_table(const trimmed_search *search, const dataset *dataset,
                                 centrik_row_list rows, const double *points, double radius) {
  struct dataset *sample = NULL;
  double *distances = NULL;
  TRY(dataset_create_sample(dataset, rows, &sample));
  ALLOCATE(dataset->arena, distances, rows.count * BATCH_COLUMNS);
  for (int64_t first = 0; first < search->column_count; first += BATCH_COLUMNS) {
    int count = (int)min_int64(BATCH_COLUMNS, search->column_count - first);
    TRY(compute_pairwise_distances(sample, points + first * dataset->column_count, count,
                                   distances));
    for (int64_t i = 0; i < rows.count; i++) {
      double weight = dataset_get_weight(dataset, rows.rows[i]);
      for (int j = 0; j < count; j++) {
        double cost =
            compute_row_cost(dataset, search->objective, distances[i * count + j], weight);
        if (search->objective == CENTRIK_OBJECTIVE_LARGEST) {
          double ratio = get_min(cost / radius, 0x1p200);
          double square = is_squared_euclidean(dataset->metric) ? ratio : ratio * ratio;
          cost = square * square;
        }
        search->table[(first + j) * rows.count + i] = cost;
      }
    }
  }
  return CENTRIK_OK;
}

static centrik_status allocate_search(arena *arena, trimmed_search *search) {
  ALLOCATE(arena, search->table, search->column_count * search->trial.count);
  ALLOCATE(arena, search->trial.items, search->trial.count);
  ALLOCATE(arena, search->rows, search->trial.count);
  ALLOCATE(arena, search->is_open, search->column_count);
  ALLOCATE(arena, search->open_columns, search->k);
  ALLOCATE(arena, search->best_columns, search->k);
  ALLOCATE(arena, search->slot_losses, search->k);
  for (int slot = 0; slot < search->k; slot++)
    search->open_columns[slot] = search->best_columns[slot] = slot;
  return CENTRIK_OK;
}

static centrik_status run_iterated_search(trimmed_search *search, int perturbation_count,
                                          random_stream *random) {
  assign_rows(search);
  TRY(run_local_search(search, random));
  for (int i = 0; i < perturbation_count && search->remaining_work > 0; i++) {
    perturb_best(search, random);
    TRY(run_local_search(search, random));
  }
  return CENTRIK_OK;
}

/* Returns the counts of the sample of `costs` for k centers. */
static cost_list plan_sample(cost_list costs, int k) {
  int64_t count = min_int64(max_int64(MIN_SAMPLE_ROWS, (int64_t)ROWS_PER_CENTER * k),
                            MAX_TABLE_ENTRIES / (k + MAX_SAMPLED_SITES));
  count = min_int64(count, costs.count);
  int64_t outlier_count = ceil_divide(costs.outlier_count * count, costs.count);
  return (cost_list){NULL, count, min_int64(outlier_count, count - 1)};
}

/* Returns the sample's outlier count plus three standard deviations. Sampling may overrepresent a
 * group of far inliers, and a swap that makes them outliers would then seem to cost. */
static int64_t add_sampling_margin(cost_list sample, int64_t row_count) {
  double variance = (double)sample.outlier_count * (1 - (double)sample.count / (double)row_count);
  return min_int64(sample.outlier_count + (int64_t)ceil(3 * sqrt(variance)), sample.count - 1);
}

centrik_status search_trimmed_swaps(const dataset *dataset, const centrik_options *options,
                                    cost_list costs, swap_limits limits, random_stream *random,
                                    solution *solution, bool *has_changed) {
  int k = solution->k;
  trimmed_search search = {.job = dataset->execution->job,
                           .objective = options->objective,
                           .k = k,
                           .kept_count = (int)options->keep.count,
                           .trial = plan_sample(costs, k),
                           .best_objective = INFINITY,
                           .remaining_work = limits.max_work};
  bool has_all_rows = search.trial.count == costs.count;
  double max_cost = costs.items[costs.outlier_count].cost;
  *has_changed = false;
  if (k <= search.kept_count || max_cost <= 0 ||
      (!has_all_rows && search.trial.count < (int64_t)MIN_ROWS_PER_CENTER * k))
    return CENTRIK_OK;

  int64_t *row_indices = NULL;
  double *points = NULL;
  centrik_row_list sites;
  ALLOCATE(dataset->arena, row_indices, search.trial.count);
  centrik_row_list rows = sample_rows(costs, search.trial, random, row_indices);
  TRY(sample_sites(dataset, options, solution, rows,
                   has_all_rows ? MIN_SAMPLE_ROWS : MAX_SAMPLED_SITES, &sites));
  search.trial.outlier_count = add_sampling_margin(search.trial, costs.count);
  search.column_count = k + (int)sites.count;
  ALLOCATE(dataset->arena, points, search.column_count * dataset->column_count);
  copy_centers(dataset, points, solution->centers, k);
  TRY(dataset_fetch_points(dataset, sites.rows, sites.count, points + k * dataset->column_count));
  TRY(allocate_search(dataset->arena, &search));
  TRY_SCOPED(dataset->arena, fill_table(&search, dataset, rows, points, max_cost));
  TRY(run_iterated_search(&search, limits.perturbation_count, random));

  int64_t *column_sites = NULL;
  ALLOCATE(dataset->arena, column_sites, search.column_count);
  for (int i = 0; solution->center_rows && i < search.column_count; i++)
    column_sites[i] = i < k ? solution->center_rows[i] : sites.rows[i - k];
  for (int slot = 0; slot < k; slot++) {
    int column = search.best_columns[slot];
    *has_changed |= column >= k;
    copy_centers(dataset, solution->centers + slot * dataset->column_count,
                 points + column * dataset->column_count, 1);
    if (solution->center_rows) solution->center_rows[slot] = column_sites[column];
  }
  return CENTRIK_OK;
}
