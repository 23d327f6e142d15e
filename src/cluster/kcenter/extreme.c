#include "cluster/kcenter/extreme.h"

#include "base/math/elementary.h"
#include "base/numbers.h"
#include "base/ordering.h"
#include "data/dataset/subset.h"
#include "ops/kcenter/coverage.h"
#include "ops/kcenter/subproblems.h"
#include "ops/seeding/weighted_sampling.h"

/* The constants in this file affect the algorithm: changing one changes results. */

/* Retained rows as multiples of k: the first round's target, later rounds', and the minimum. */
enum { FIRST_ROWS_PER_CENTER = 4, LATER_ROWS_PER_CENTER = 3, MIN_ROWS_PER_CENTER = 2 };

/* The cover radius is estimated from about PILOT_BAG_COUNT bags, or every MAX_PILOT_STRIDE-th. */
enum { PILOT_BAG_COUNT = 64, MAX_PILOT_STRIDE = 16 };

/* A bag over this multiple of the mean size is split, which retains more rows but still covers. */
enum { MAX_BAG_SIZE_RATIO = 32 };

typedef struct round_state {
  const dataset *dataset;
  int64_t *hubs;
  subproblem *bags;
  int64_t bag_count;
  far_row *selected; /* the output arrays of all bags, one entry for each row */
  subproblem_solver *solver;
} round_state;

/* Writes the rows of positive weight to sorted_rows by nearest hub, each with its distance to it.
 * The rows of hub h end at ends[h]; `ends` has hub_count + 1 entries. */
static centrik_status sort_rows_by_hub(const round_state *round, int64_t hub_count,
                                       far_row *sorted_rows, int64_t *ends) {
  const dataset *dataset = round->dataset;
  int32_t *labels = NULL;
  double *distances = NULL;
  ALLOCATE(dataset->arena, labels, dataset->row_count);
  ALLOCATE(dataset->arena, distances, dataset->row_count);
  TRY(compute_nearest_sites(dataset, (centrik_row_list){round->hubs, hub_count}, labels,
                            distances));
  for (int64_t row = 0; dataset->weights.given && row < dataset->row_count; row++) {
    if (dataset_get_weight(dataset, row) == 0) labels[row] = -1;
  }
  compute_label_offsets(labels, NULL, dataset->row_count, (int)hub_count, ends);
  for (int64_t row = 0; row < dataset->row_count; row++) {
    if (labels[row] >= 0) sorted_rows[ends[labels[row]]++] = (far_row){row, distances[row]};
  }
  return CENTRIK_OK;
}

/* Samples the hubs, and creates their bags and the solver. */
static centrik_status init_round(const dataset *dataset, int64_t hub_count, random_stream *random,
                                 round_state *round) {
  int64_t row_count = dataset->weights.positive_row_count;
  int64_t max_bag_size =
      min_int64(MAX_BAG_SIZE_RATIO * ceil_divide(row_count, hub_count), row_count);
  far_row *sorted_rows = NULL;
  int64_t *ends = NULL;
  *round = (round_state){.dataset = dataset};
  ALLOCATE(dataset->arena, round->hubs, hub_count);
  ALLOCATE(dataset->arena, round->bags, hub_count + row_count / max_bag_size);
  ALLOCATE(dataset->arena, round->selected, row_count);
  ALLOCATE(dataset->arena, sorted_rows, row_count);
  ALLOCATE(dataset->arena, ends, hub_count + 1);
  TRY(sample_distinct_rows(dataset, hub_count, random, round->hubs));
  TRY_SCOPED(dataset->arena, sort_rows_by_hub(round, hub_count, sorted_rows, ends));
  for (int64_t hub = 0, first = 0; hub < hub_count; hub++) {
    while (first < ends[hub]) {
      int size = (int)min_int64(max_bag_size, ends[hub] - first);
      round->bags[round->bag_count++] = (subproblem){.rows = sorted_rows + first,
                                                     .row_count = size,
                                                     .max_selected_count = size,
                                                     .selected = round->selected + first};
      first += size;
    }
  }
  int64_t capacity = max_int64(max_bag_size, select_subproblem_capacity(dataset, hub_count));
  return subproblem_solver_create(dataset, capacity, &round->solver);
}

/* Covers each of `bags` within cover_radius, and lists their selected rows at the front of
 * round->selected. */
static centrik_status solve_bags(const round_state *round, subproblem *bags, int64_t bag_count,
                                 double cover_radius, far_row_list *selected) {
  *selected =
      (far_row_list){.items = round->selected, .threshold = make_threshold_above(cover_radius)};
  TRY(solve_subproblems(round->solver, bags, bag_count, selected->threshold));
  for (int64_t i = 0; i < bag_count; i++) {
    memmove(selected->items + selected->count, bags[i].selected,
            (size_t)bags[i].selected_count * sizeof *selected->items);
    selected->count += bags[i].selected_count;
  }
  return CENTRIK_OK;
}

/* Finds the cover radius at which a sample of the bags retains `fraction` of its rows. */
static centrik_status estimate_cover_radius(const round_state *round, double fraction,
                                            double *cover_radius) {
  int64_t stride = clamp_int64(round->bag_count / PILOT_BAG_COUNT, 1, MAX_PILOT_STRIDE);
  int64_t pilot_count = ceil_divide(round->bag_count, stride);
  subproblem *pilots = NULL;
  double expected_count = 0;
  ALLOCATE(round->dataset->arena, pilots, pilot_count);
  for (int64_t i = 0; i < pilot_count; i++) {
    pilots[i] = round->bags[i * stride];
    int size = pilots[i].row_count;
    pilots[i].max_selected_count = (int)fmin(size, 3 * fraction * size + 8);
    expected_count += fraction * size;
  }
  far_row_list selected;
  TRY(solve_bags(round, pilots, pilot_count, 0, &selected));
  far_row_list_truncate(&selected, (int64_t)expected_count + 1);
  *cover_radius = selected.threshold.distance;
  return CENTRIK_OK;
}

/* Solves all bags. An estimated cover radius is lowered until 3/4 of the target is selected. */
static centrik_status select_rows(const round_state *round, round_parameters parameters,
                                  far_row_list *selected) {
  double fraction = 1.1 * (double)parameters.target_row_count /
                    (double)round->dataset->weights.positive_row_count;
  double cover_radius = parameters.cover_radius;
  bool is_estimated = cover_radius < 0;
  do {
    if (is_estimated) TRY(estimate_cover_radius(round, fmin(fraction, 1), &cover_radius));
    TRY(solve_bags(round, round->bags, round->bag_count, cover_radius, selected));
    fraction *= 2;
  } while (is_estimated && cover_radius > 0 &&
           selected->count < parameters.target_row_count * 3 / 4);
  return CENTRIK_OK;
}

/* Runs a round and sets is_retained for the hubs and the farthest selected rows. A bag selects rows
 * at decreasing distances, so those above any larger radius cover it within that radius. */
static centrik_status mark_retained_rows(const dataset *dataset, round_parameters parameters,
                                         random_stream *random, bool *is_retained,
                                         double *cover_radius) {
  round_state round;
  far_row_list selected;
  TRY(init_round(dataset, parameters.hub_count, random, &round));
  TRY(select_rows(&round, parameters, &selected));
  far_row_list farthest = selected;
  far_row_list_truncate(&farthest,
                        max_int64(parameters.target_row_count - parameters.hub_count, 1));
  far_row threshold = farthest.threshold.distance <= parameters.max_cover_radius
                          ? farthest.threshold
                          : make_threshold_above(parameters.max_cover_radius);
  *cover_radius = threshold.distance;
  for (int64_t i = 0; i < parameters.hub_count; i++) is_retained[round.hubs[i]] = true;
  for (int64_t i = 0; i < selected.count; i++) {
    is_retained[selected.items[i].row] = !far_row_precedes(threshold, selected.items[i]);
  }
  return CENTRIK_OK;
}

centrik_status sample_and_solve(const dataset *dataset, round_parameters parameters,
                                random_stream *random, retained_rows *retained) {
  bool *is_retained = NULL;
  *retained = (retained_rows){0};
  ALLOCATE(dataset->arena, is_retained, dataset->row_count);
  TRY_SCOPED(dataset->arena,
             mark_retained_rows(dataset, parameters, random, is_retained, &retained->cover_radius));
  for (int64_t row = 0; row < dataset->row_count; row++) retained->count += is_retained[row];
  ALLOCATE(dataset->arena, retained->rows, retained->count);
  for (int64_t row = 0, count = 0; row < dataset->row_count; row++) {
    if (is_retained[row]) retained->rows[count++] = row;
  }
  return CENTRIK_OK;
}

/* The state of the rounds after the first. */
typedef struct later_rounds {
  const dataset *dataset;
  int64_t k;
  random_stream *random;
  retained_rows *retained;
  double first_cover_radius;
  double distance_budget; /* the number of distances that they may still compute */
} later_rounds;

/* Replaces the retained rows with the result of a round on them, unless it has too few. */
static centrik_status reduce_retained_rows(const later_rounds *rounds,
                                           round_parameters parameters) {
  retained_rows *retained = rounds->retained;
  dataset *subset = NULL;
  retained_rows reduced;
  TRY(dataset_create_subset(rounds->dataset, retained->rows, retained->count, &subset));
  TRY(sample_and_solve(subset, parameters, rounds->random, &reduced));
  if (reduced.count < MIN_ROWS_PER_CENTER * rounds->k) return CENTRIK_OK;
  for (int64_t i = 0; i < reduced.count; i++) retained->rows[i] = retained->rows[reduced.rows[i]];
  retained->count = reduced.count;
  return CENTRIK_OK;
}

/* Skips a round that exceeds the budget or has over k / 8 hubs, which would cost more than it saves
 * the final greedy traversal. */
static centrik_status run_later_round(later_rounds *rounds, double rows_per_hub,
                                      double max_cover_radius) {
  int64_t row_count = rounds->retained->count;
  round_parameters parameters = {.hub_count = (int64_t)ceil((double)row_count / rows_per_hub),
                                 .cover_radius = rounds->first_cover_radius,
                                 .target_row_count = LATER_ROWS_PER_CENTER * rounds->k,
                                 .max_cover_radius = max_cover_radius};
  double distance_count = (double)row_count * (double)parameters.hub_count;
  if (distance_count > rounds->distance_budget || parameters.hub_count > rounds->k / 8 ||
      row_count <= parameters.target_row_count) {
    return CENTRIK_OK;
  }
  rounds->distance_budget -= distance_count;
  TRY_SCOPED(rounds->dataset->arena, reduce_retained_rows(rounds, parameters));
  rounds->retained->cover_radius = INFINITY;
  return CENTRIK_OK;
}

static double compute_clamped_log(double value) {
  return fmax(compute_log(value), 1);
}

centrik_status run_extreme_rounds(const dataset *dataset, int64_t k, random_stream *random,
                                  retained_rows *retained) {
  double row_count = (double)dataset->weights.positive_row_count;
  double log_log = compute_clamped_log(compute_clamped_log(row_count));
  double rows_per_hub = sqrt(row_count);
  int64_t hub_count = (int64_t)ceil(row_count / rows_per_hub - 0.5);
  round_parameters first = {.hub_count = hub_count,
                            .cover_radius = -1,
                            .target_row_count = FIRST_ROWS_PER_CENTER * max_int64(k, hub_count),
                            .max_cover_radius = INFINITY};
  TRY(sample_and_solve(dataset, first, random, retained));
  later_rounds rounds = {.dataset = dataset,
                         .k = k,
                         .random = random,
                         .retained = retained,
                         .first_cover_radius = retained->cover_radius,
                         .distance_budget = row_count * (double)k / 10};

  /* Phase 1 keeps the cover radius. */
  for (int round = 0; round < (int)(3 * log_log); round++) {
    rows_per_hub = sqrt(rows_per_hub);
    TRY(run_later_round(&rounds, rows_per_hub, rounds.first_cover_radius));
  }
  /* Phase 2 lets it grow by a factor of log log row_count. */
  double max_cover_radius = rounds.first_cover_radius *
                            (is_squared_euclidean(dataset->metric) ? log_log * log_log : log_log);
  rows_per_hub = compute_clamped_log(row_count) * log_log;
  for (int round = 0; round < (int)(3 * compute_clamped_log(log_log)); round++) {
    TRY(run_later_round(&rounds, rows_per_hub, max_cover_radius));
    rows_per_hub = compute_exp(compute_log(rows_per_hub) * 2 / 3);
  }
  return CENTRIK_OK;
}
