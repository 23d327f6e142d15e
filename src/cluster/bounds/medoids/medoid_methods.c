#include "cluster/bounds/medoids/medoid_methods.h"

#include "base/numbers.h"
#include "cluster/common/site_lists.h"
#include "data/metric/host_distance.h"
#include "ops/common/distances.h"

/* The values from here to the functions change results. */
#define MIN_GAIN 1e-4
enum {
  MAX_EXHAUSTIVE_PAIRS = 1 << 20, /* rows x candidates */
  MIN_TRIALS = 16,                /* for each cluster, in one move */
  MAX_TRIALS = 64,
  MAX_TRIAL_PAIRS = 1 << 22, /* rows x trials, beyond MIN_TRIALS */
  SITES_PER_BATCH = 32
};

typedef struct medoid_state {
  centrik_row_list candidates;
  bool *is_excluded; /* by site: not a candidate, or a medoid at the start of the move */
} medoid_state;

/* The state of one move of all medoids. */
typedef struct medoid_move {
  alternation *search;
  const bool *is_excluded;
  double *best_costs; /* by cluster */
  double *costs;      /* of the sites under evaluation: sites x k */
  double *points;
} medoid_move;

static void exclude_sites(const alternation *search) {
  const medoid_state *state = search->method_state;
  memset(state->is_excluded, true, (size_t)search->dataset->site_count);
  for (int64_t i = 0; i < state->candidates.count; i++)
    state->is_excluded[state->candidates.rows[i]] = false;
  for (int i = 0; i < search->k; i++) state->is_excluded[search->centers.sites[i]] = true;
}

static double get_weighted_cost(const dataset *dataset, int64_t row, double reduced) {
  return get_positive_weight(dataset, row) * reduced_to_distance(dataset, reduced);
}

/* All candidates ------------------------------------------------------------------------------ */

static void add_batch_costs(void *user, const distance_batch *batch) {
  const medoid_move *move = user;
  const alternation *search = move->search;
  for (int64_t i = 0; i < batch->row_count; i++) {
    int64_t row = batch->first_row + i;
    int label = search->assignment.labels[row];
    for (int point = 0; point < batch->point_count && label >= 0; point++) {
      move->costs[(int64_t)(batch->first_point + point) * search->k + label] +=
          get_weighted_cost(search->dataset, row, get_batch_distance(batch, point, i));
    }
  }
}

/* Gives `site` to the cluster that it improves the most, if any. */
static void offer_site(const medoid_move *move, int64_t site, const double *costs) {
  alternation *search = move->search;
  int best = -1;
  double max_gain = 0;
  for (int i = (int)search->options->keep.count; i < search->k; i++) {
    if (!is_lower_key(costs[i], move->best_costs[i]) || move->best_costs[i] - costs[i] <= max_gain)
      continue;
    max_gain = move->best_costs[i] - costs[i];
    best = i;
  }
  if (best < 0) return;
  search->centers.sites[best] = site;
  move->best_costs[best] = costs[best];
}

static centrik_status try_all_candidates(medoid_move *move, centrik_row_list candidates) {
  const dataset *dataset = move->search->dataset;
  int64_t k = move->search->k;
  ALLOCATE(dataset->arena, move->costs, SITES_PER_BATCH * k);
  ALLOCATE(dataset->arena, move->points, SITES_PER_BATCH * dataset->column_count);
  for (int64_t first = 0; first < candidates.count; first += SITES_PER_BATCH) {
    const int64_t *sites = candidates.rows + first;
    int count = (int)min_int64(SITES_PER_BATCH, candidates.count - first);
    memset(move->costs, 0, (size_t)(count * k) * sizeof *move->costs);
    TRY(dataset_fetch_points(dataset, sites, count, move->points));
    TRY(visit_pairwise_distances(dataset, move->points, count, add_batch_costs, move));
    for (int i = 0; i < count; i++) {
      if (!move->is_excluded[sites[i]]) offer_site(move, sites[i], move->costs + i * k);
    }
  }
  return CENTRIK_OK;
}

/* The rows nearest to each medoid ------------------------------------------------------------- */

typedef struct trial_site {
  double distance; /* from its cluster's medoid; infinite for none */
  int64_t site;
} trial_site;

/* Fills k x trial_count `trials` with each cluster's candidates that are nearest to its medoid. */
static void select_trials(const medoid_move *move, int trial_count, trial_site *trials) {
  const alternation *search = move->search;
  for (int64_t i = 0; i < (int64_t)search->k * trial_count; i++)
    trials[i] = (trial_site){INFINITY, search->centers.sites[i / trial_count]};
  for (int64_t row = 0; row < search->dataset->row_count; row++) {
    int64_t label = search->assignment.labels[row];
    if (label < search->options->keep.count || move->is_excluded[row]) continue;
    trial_site *list = trials + label * trial_count;
    double distance = search->assignment.row_costs[row] / get_positive_weight(search->dataset, row);
    int index = trial_count - 1;
    if (distance >= list[index].distance) continue;
    for (; index > 0 && list[index - 1].distance > distance; index--) list[index] = list[index - 1];
    list[index] = (trial_site){distance, row};
  }
}

/* One pass evaluates one trial site for every cluster. */
typedef struct trial_pass {
  row_array *labels;
  row_array *distances;
  point_set *centers;
  int64_t *sites;
  double *host_distances;
} trial_pass;

static centrik_status evaluate_trial_sites(medoid_move *move, const trial_pass *pass) {
  alternation *search = move->search;
  const dataset *dataset = search->dataset;
  TRY(dataset_fetch_points(dataset, pass->sites, search->k, move->points));
  TRY(point_set_write(pass->centers, move->points, search->k));
  TRY(distances_measure(pass->distances, pass->labels, pass->centers));
  TRY(row_reals_read(pass->distances, pass->host_distances));
  memset(move->costs, 0, (size_t)search->k * sizeof *move->costs);
  for (int64_t row = 0; row < dataset->row_count; row++) {
    int label = search->assignment.labels[row];
    if (label >= 0)
      move->costs[label] += get_weighted_cost(dataset, row, pass->host_distances[row]);
  }
  for (int i = 0; i < search->k; i++) {
    if (!is_lower_key(move->costs[i], move->best_costs[i])) continue;
    move->best_costs[i] = move->costs[i];
    search->centers.sites[i] = pass->sites[i];
  }
  return job_poll(dataset->execution->job);
}

static centrik_status try_nearest_rows(medoid_move *move) {
  alternation *search = move->search;
  const dataset *dataset = search->dataset;
  int trial_count = (int)clamp_int64(MAX_TRIAL_PAIRS / dataset->row_count, MIN_TRIALS, MAX_TRIALS);
  trial_site *trials = NULL;
  trial_pass pass;
  ALLOCATE(dataset->arena, trials, (int64_t)search->k * trial_count);
  ALLOCATE(dataset->arena, move->costs, search->k);
  ALLOCATE(dataset->arena, move->points, search->k * dataset->column_count);
  ALLOCATE(dataset->arena, pass.sites, search->k);
  ALLOCATE(dataset->arena, pass.host_distances, dataset->row_count);
  TRY(upload_served_labels(dataset, search->assignment.labels, 0, &pass.labels));
  TRY(row_reals_create(dataset, 1, &pass.distances));
  TRY(point_set_create(dataset, search->k, false, &pass.centers));
  select_trials(move, trial_count, trials);
  for (int index = 0; index < trial_count; index++) {
    bool has_trial = false;
    for (int64_t i = 0; i < search->k; i++) {
      pass.sites[i] = trials[i * trial_count + index].site;
      has_trial |= trials[i * trial_count + index].distance < INFINITY;
    }
    if (!has_trial) break;
    TRY(evaluate_trial_sites(move, &pass));
  }
  return CENTRIK_OK;
}

/* The methods --------------------------------------------------------------------------------- */

static centrik_status move_medoids(alternation *search) {
  const dataset *dataset = search->dataset;
  const medoid_state *state = search->method_state;
  medoid_move move = {search, .is_excluded = state->is_excluded};
  ALLOCATE(dataset->arena, move.best_costs, search->k);
  for (int64_t row = 0; row < dataset->row_count; row++) {
    int label = search->assignment.labels[row];
    if (label >= 0) move.best_costs[label] += search->assignment.row_costs[row];
  }
  exclude_sites(search);
  int64_t count = state->candidates.count;
  bool tries_all = !sites_are_rows(dataset) || count <= MAX_EXHAUSTIVE_PAIRS / dataset->row_count ||
                   (count < dataset->row_count / 8 && count <= (int64_t)MIN_TRIALS * search->k);
  TRY(tries_all ? try_all_candidates(&move, state->candidates) : try_nearest_rows(&move));
  return dataset_fetch_points(dataset, search->centers.sites, search->k, search->centers.points);
}

/* Finds the candidate nearest to `row` that is not a medoid, among a few; or -1. */
static centrik_status find_nearby_site(alternation *search, int64_t row, int64_t *site) {
  enum { MAX_SAMPLED_SITES = 256 };
  const dataset *dataset = search->dataset;
  const medoid_state *state = search->method_state;
  double *points = NULL;
  *site = find_site_for_row(dataset, row, state->is_excluded);
  if (*site >= 0) return CENTRIK_OK;
  ALLOCATE(dataset->arena, points, 2 * dataset->column_count);
  TRY(dataset_fetch_points(dataset, &row, 1, points));
  double min_distance = INFINITY;
  for (int i = 0; i < MAX_SAMPLED_SITES; i++) {
    int64_t other =
        state->candidates.rows[random_next(&search->random) % (uint64_t)state->candidates.count];
    if (state->is_excluded[other]) continue;
    TRY(dataset_fetch_points(dataset, &other, 1, points + dataset->column_count));
    double distance = compute_reduced_distance(dataset, points, points + dataset->column_count);
    if (distance >= min_distance) continue;
    min_distance = distance;
    *site = other;
  }
  return CENTRIK_OK;
}

static centrik_status relocate_medoid(alternation *search, int cluster, int64_t row) {
  const dataset *dataset = search->dataset;
  int64_t site = -1;
  exclude_sites(search);
  TRY_SCOPED(dataset->arena, find_nearby_site(search, row, &site));
  if (site < 0) return CENTRIK_OK;
  search->centers.sites[cluster] = site;
  return dataset_fetch_points(dataset, &site, 1,
                              search->centers.points + cluster * dataset->column_count);
}

centrik_status use_medoid_methods(alternation *search, centrik_row_list candidates) {
  static const center_methods methods = {move_medoids, relocate_medoid, NULL};
  medoid_state *state = NULL;
  ALLOCATE(search->dataset->arena, state, 1);
  ALLOCATE(search->dataset->arena, state->is_excluded, search->dataset->site_count);
  state->candidates = candidates;
  search->methods = &methods;
  search->method_state = state;
  search->min_gain = MIN_GAIN;
  return CENTRIK_OK;
}
