#include "cluster/kmeans/breathing.h"

#include "base/geometry.h"
#include "base/numbers.h"
#include "cluster/kmeans/lloyd.h"
#include "data/sparse/sparse_dataset.h"
#include "ops/kmeans/cluster_costs.h"
#include "ops/seeding/weighted_sampling.h"

/* Every constant in this file affects the search, so it changes results. */
#define ASSIGNMENT_OVERHEAD_OPERATIONS 4e6
#define SPARSE_UPDATE_OPERATIONS 128  /* for each value of a center; negligible for dense rows */
#define MIN_RELATIVE_IMPROVEMENT 1e-6 /* a smaller one is kept, but counts as a failure */

typedef struct cycle {
  int center_count;       /* added and then removed */
  double noise;           /* the range of the random factor on scores; 0 for none */
  bool adds_far_rows;     /* instead of splitting clusters */
  bool removes_at_random; /* instead of by utility */
} cycle;

typedef struct search {
  const dataset *dataset;
  partition *partition;
  cluster_costs costs;
  random_stream *random;
  int64_t max_iterations;
  solution current;
  double *scores;
  double operations; /* spent so far */
  int k;
  /* Every cycle starts from the best solution, so a failed one needs no assignment to undo it. */
  double *best_centers;
  double best_objective;
  row_array *best_distances;
  double *best_errors;
  double *best_weights;
} search;

double estimate_assignment_operations(const dataset *dataset, int k) {
  double update_operations =
      has_point_tables(dataset) ? SPARSE_UPDATE_OPERATIONS * (double)dataset->column_count * k : 0;
  return (double)dataset->row_count * (double)(get_equivalent_column_count(dataset) + 4) *
             (k + 16) +
         update_operations + ASSIGNMENT_OVERHEAD_OPERATIONS;
}

static double *get_center(const search *search, int index) {
  return search->current.centers + index * search->dataset->column_count;
}

/* Runs at most `iterations` of Lloyd's algorithm on the current solution, and counts their cost. */
static centrik_status run_local_search(search *search, int64_t iterations, double min_gain) {
  stop_rule stop = {min_int64(iterations, search->max_iterations), -1, min_gain,
                    search->best_objective};
  TRY(run_lloyd(search->partition, &stop, &search->current));
  search->operations += (double)(search->current.iterations + 4) *
                        estimate_assignment_operations(search->dataset, search->k);
  return CENTRIK_OK;
}

/* Sets the score of each cluster to sign * cost * a random factor in [1, 1 + noise). */
static void score_clusters(search *search, const double *costs, double sign, double noise) {
  for (int cluster = 0; cluster < search->current.k; cluster++) {
    search->scores[cluster] = sign * costs[cluster] * (1 + noise * random_uniform(search->random));
  }
}

/* Returns the index of the maximum of the first `count` scores, and sets it to -infinity. */
static int pop_max_score(search *search, int count) {
  int max_index = 0;
  for (int i = 1; i < count; i++)
    max_index = search->scores[i] > search->scores[max_index] ? i : max_index;
  search->scores[max_index] = -INFINITY;
  return max_index;
}

/* Adds a slightly perturbed copy of the center of each of the clusters with the largest error. */
static void split_worst_clusters(search *search, cycle cycle) {
  int64_t column_count = search->dataset->column_count;
  score_clusters(search, search->best_errors, 1, cycle.noise);
  for (int added = 0; added < cycle.center_count; added++) {
    int worst = pop_max_score(search, search->k);
    double spread =
        sqrt(search->best_errors[worst] / search->best_weights[worst] / (double)column_count);
    double *center = get_center(search, search->current.k++);
    for (int64_t j = 0; j < column_count; j++) {
      center[j] =
          get_center(search, worst)[j] + 0.05 * spread * (random_uniform(search->random) - 0.5);
    }
    round_to_input_type(&search->dataset->store->transform, center, 1);
  }
}

/* Adds up to `center_count` rows as centers, sampled by weight times squared distance. */
static centrik_status add_far_rows(search *search, int center_count) {
  solution *current = &search->current;
  sampled_rows sample = {0};
  TRY(sample_with_replacement(search->dataset, search->best_distances, search->best_objective,
                              center_count + 8, search->random, &sample));
  for (int i = 0; i < min_int64(center_count, sample.count); i++) {
    TRY(dataset_fetch_points(search->dataset, &sample.items[i].row, 1,
                             get_center(search, current->k++)));
  }
  return CENTRIK_OK;
}

/* Excludes the center nearest to `removed` from removal: each of two close centers has low
 * utility only while the other exists. */
static void protect_nearest_center(search *search, int removed) {
  int nearest = removed;
  double min_distance = INFINITY;
  for (int other = 0; other < search->current.k; other++) {
    double distance = compute_squared_distance(
        get_center(search, removed), get_center(search, other), search->dataset->column_count);
    if (other == removed || distance >= min_distance) continue;
    min_distance = distance;
    nearest = other;
  }
  search->scores[nearest] = -INFINITY;
}

/* The last center moves to index `removed`, so that all others keep their labels. */
static void remove_center(search *search, int removed) {
  int last = --search->current.k;
  copy_centers(search->dataset, get_center(search, removed), get_center(search, last), 1);
  search->scores[removed] = search->scores[last];
}

static centrik_status remove_low_utility_centers(search *search, cycle cycle) {
  TRY(cluster_costs_measure(&search->costs, search->partition));
  score_clusters(search, search->costs.utilities, -1, cycle.noise);
  while (search->current.k > search->k) {
    int removed = pop_max_score(search, search->current.k);
    protect_nearest_center(search, removed);
    remove_center(search, removed);
  }
  return CENTRIK_OK;
}

static centrik_status run_cycle(search *search, cycle cycle) {
  solution *current = &search->current;
  current->k = search->k;
  copy_centers(search->dataset, current->centers, search->best_centers, search->k);
  if (cycle.adds_far_rows) {
    TRY(add_far_rows(search, cycle.center_count));
  } else {
    split_worst_clusters(search, cycle);
  }
  if (cycle.removes_at_random) {
    while (current->k > search->k)
      remove_center(search, (int)(random_next(search->random) % (uint64_t)search->k));
  } else {
    TRY(run_local_search(search, 8, 1e-3));
    TRY(remove_low_utility_centers(search, cycle));
  }
  TRY(run_local_search(search, 12, 2e-4));
  bool is_promising = current->objective < search->best_objective * 1.003;
  return is_promising && search->partition->state.moved_row_count > 0
             ? run_local_search(search, 100, 1e-5)
             : CENTRIK_OK;
}

static cycle make_random_cycle(const search *search) {
  uint64_t bits = random_next(search->random);
  bool removes_at_random = bits % 3 == 0;
  int max_center_count = removes_at_random ? 1 : (int)clamp_int64(search->k / 3, 1, 5);
  return (cycle){1 + (int)((bits >> 8) % (uint64_t)max_center_count), 2, bits >> 32 & 1,
                 removes_at_random};
}

/* Stores the current solution as the best. */
static centrik_status accept_current(search *search) {
  solution *current = &search->current;
  size_t cost_bytes = (size_t)search->k * sizeof(double);
  search->best_objective = current->objective;
  copy_centers(search->dataset, search->best_centers, current->centers, search->k);
  if (current->objective == 0) return CENTRIK_OK;
  double max_cost = search->partition->cost_format.max_cost;
  if (max_cost == 0 || max_cost > 2 * current->objective) {
    cluster_costs_request(search->partition, current->objective);
    TRY(run_local_search(search, 0, -1));
  }
  TRY(cluster_costs_measure(&search->costs, search->partition));
  memcpy(search->best_errors, search->costs.errors, cost_bytes);
  memcpy(search->best_weights, search->partition->weights, cost_bytes);
  row_array *free_distances = search->best_distances;
  search->best_distances = current->distances;
  current->distances = free_distances;
  return CENTRIK_OK;
}

static centrik_status run_search(search *search, breathing_limits limits) {
  const dataset *dataset = search->dataset;
  job *job = dataset->execution->job;
  progress_span parent_span = job->span;
  int greedy_center_count = (int)clamp_int64(search->k / 8, min_int64(5, search->k / 2), 64);
  int capacity = search->k + greedy_center_count;
  TRY(partition_create(dataset, capacity, LABELS_AND_MEANS, &search->partition));
  TRY(cluster_costs_create(search->partition, &search->costs));
  TRY(solution_create(dataset, capacity, &search->current));
  TRY(row_reals_create(dataset, 1, &search->best_distances));
  ALLOCATE(dataset->arena, search->scores, capacity);
  ALLOCATE(dataset->arena, search->best_errors, search->k);
  ALLOCATE(dataset->arena, search->best_weights, search->k);

  job_set_progress_span(job, parent_span, 0, 0);
  search->current.k = search->k;
  copy_centers(search->dataset, search->current.centers, search->best_centers, search->k);
  TRY(run_local_search(search, 100, 1e-4));
  if (search->current.k < search->k) return CENTRIK_OK;
  TRY(accept_current(search));

  int64_t failure_count = 0;
  while (search->operations < limits.max_operations &&
         failure_count < limits.max_consecutive_failures && search->best_objective > 0) {
    double target_objective = search->best_objective * (1 - MIN_RELATIVE_IMPROVEMENT);
    cycle cycle = greedy_center_count > 0 ? (struct cycle){.center_count = greedy_center_count}
                                          : make_random_cycle(search);
    TRY_SCOPED(dataset->arena, run_cycle(search, cycle));
    if (search->current.k == search->k && search->current.objective < search->best_objective)
      TRY(accept_current(search));
    failure_count = search->best_objective < target_objective ? 0 : failure_count + 1;
    if (search->best_objective > target_objective * (1 - 1e-4))
      greedy_center_count = greedy_center_count * 2 / 3;
    double progress = fmin(fmax(search->operations / limits.max_operations,
                                (double)failure_count / (double)limits.max_consecutive_failures),
                           1);
    job_set_progress_span(job, parent_span, progress, progress);
  }
  return CENTRIK_OK;
}

centrik_status run_breathing_search(const dataset *dataset, breathing_limits limits,
                                    random_stream *random, double *centers, int k) {
  search search = {
      .dataset = dataset, .random = random, .max_iterations = limits.max_iterations, .k = k};
  search.best_centers = centers;
  TRY_SCOPED(dataset->arena, run_search(&search, limits));
  return CENTRIK_OK;
}
