#include "cluster/bounds/relocation.h"

#include "base/numbers.h"

#include <stdlib.h>

/* The values from here to the functions change results. */
#define SPLIT_GAIN                                                                                 \
  0.1 /* the assumed saving of a second center, as a fraction of a cluster's cost */
enum {
  MIN_TRIAL_ITERATIONS = 3,
  GAIN_HORIZON = 6, /* a trial ends if this many more iterations of its last gain are too few */
  APPROXIMATION_ITERATIONS = 3, /* that an approximation counts as */
  CENTERS_PER_RELOCATION = 25,
  MAX_FAILURES_PER_CENTER = 2
};

centrik_status center_values_create(const alternation *search, center_values *created) {
  ALLOCATE(search->dataset->arena, created->removal_losses, search->k);
  ALLOCATE(search->dataset->arena, created->split_losses, search->k);
  return CENTRIK_OK;
}

/* A center's capacity is worth its price. */
void add_center_value(const alternation *search, center_values values, int cluster, double supply,
                      double cost, double gap_sum) {
  const double *prices = search->centers.prices;
  double price = prices[cluster] - prices[search->assignment.transport.cluster_count];
  values.removal_losses[cluster].score += supply * price + gap_sum;
  values.split_losses[cluster].score -= supply * price + SPLIT_GAIN * cost;
}

static int compare_scores(const void *first, const void *second) {
  const scored_cluster *a = first, *b = second;
  return a->score != b->score ? (a->score > b->score) - (a->score < b->score)
                              : a->cluster - b->cluster;
}

void sort_center_values(const alternation *search, center_values values) {
  for (int i = 0; i < search->k; i++)
    values.removal_losses[i].cluster = values.split_losses[i].cluster = i;
  qsort(values.removal_losses, (size_t)search->k, sizeof(scored_cluster), compare_scores);
  qsort(values.split_losses, (size_t)search->k, sizeof(scored_cluster), compare_scores);
}

static void estimate_center_values(const alternation *search, center_values values) {
  const bounded_assignment *assignment = &search->assignment;
  const double *prices = search->centers.prices;
  for (int i = 0; i < search->k; i++)
    values.removal_losses[i].score = values.split_losses[i].score = 0;
  for (int64_t row = 0; row < search->dataset->row_count; row++) {
    const list_entry *list = get_center_list(&assignment->lists, row);
    int label = assignment->labels[row];
    double supply = assignment->transport.supplies[row];
    double next_key = INFINITY;
    if (label < 0 || supply == 0) continue;
    for (int i = 0; i < assignment->lists.length; i++) {
      double key = list[i].cost + prices[list[i].center];
      if (list[i].center != label && key < next_key) next_key = key;
    }
    double cost = assignment->row_costs[row];
    add_center_value(search, values, label, supply, cost,
                     supply * (next_key - prices[label]) - cost);
  }
  sort_center_values(search, values);
}

/* Returns the first unused cluster from a random index below `window`, and marks it; or -1. */
static int draw_cluster(alternation *search, const scored_cluster *order, int64_t window,
                        bool *is_used) {
  double fraction = random_uniform(&search->random);
  int first = (int)(fraction * fraction * (double)min_int64(window, search->k));
  for (int i = 0; i < search->k; i++) {
    int cluster = order[(first + i) % search->k].cluster;
    if (is_used[cluster]) continue;
    is_used[cluster] = true;
    return cluster;
  }
  return -1;
}

centrik_status relocate_centers(alternation *search, center_values values, int count,
                                int64_t window) {
  const dataset *dataset = search->dataset;
  bool *is_removed = NULL, *is_split = NULL;
  int64_t *rows = NULL, *sizes = NULL;
  ALLOCATE(dataset->arena, is_removed, search->k);
  ALLOCATE(dataset->arena, is_split, search->k);
  ALLOCATE(dataset->arena, rows, search->k);
  ALLOCATE(dataset->arena, sizes, search->k);
  for (int64_t row = 0; row < dataset->row_count; row++) {
    int label = search->assignment.labels[row];
    if (label >= 0 && random_should_select(&search->random, ++sizes[label], 1)) rows[label] = row;
  }
  for (int i = 0; i < search->k; i++) {
    is_removed[i] = i < search->options->keep.count;
    is_split[i] = sizes[i] == 0;
  }
  for (int i = 0; i < count; i++) {
    int split = draw_cluster(search, values.split_losses, window, is_split);
    if (split < 0) break;
    is_removed[split] = true;
    int removed = draw_cluster(search, values.removal_losses, window, is_removed);
    if (removed < 0) break;
    is_split[removed] = true;
    TRY(search->methods->relocate_center(search, removed, rows[split]));
    search->centers.prices[removed] = search->centers.prices[split];
  }
  return CENTRIK_OK;
}

/* Iterates until the cost converges or is unlikely to fall below best_cost. */
static centrik_status run_trial(alternation *search, double best_cost, int64_t *iteration_count) {
  bool is_approximated = search->methods->approximate;
  if (is_approximated) TRY(search->methods->approximate(search, false));
  TRY(assign_to_centers(search, WITHIN_FRESH_LISTS));
  *iteration_count += 1 + is_approximated * APPROXIMATION_ITERATIONS;
  for (int64_t i = 1; i <= search->options->max_iterations; i++) {
    double gain = 0;
    TRY(run_iteration(search, i == 2 && !is_approximated ? WITHIN_FRESH_LISTS : WITHIN_LISTS,
                      &gain));
    ++*iteration_count;
    double margin = search->centers.cost - best_cost;
    if (gain == 0 || margin < 0) break;
    if (margin > GAIN_HORIZON * gain && (is_approximated || i >= MIN_TRIAL_ITERATIONS)) break;
  }
  return CENTRIK_OK;
}

static centrik_status search_relocations(alternation *search, int64_t max_iterations,
                                         bool *has_improved) {
  arena *arena = search->dataset->arena;
  center_set best;
  center_values values;
  TRY(center_set_create(search, &best));
  int32_t *best_labels = NULL;
  size_t label_bytes = (size_t)search->dataset->row_count * sizeof *best_labels;
  ALLOCATE(arena, best_labels, search->dataset->row_count);
  TRY(center_values_create(search, &values));
  TRY(assign_to_centers(search, WITHIN_LISTS));
  copy_center_set(search, &best, &search->centers);
  memcpy(best_labels, search->assignment.labels, label_bytes);
  estimate_center_values(search, values);
  int count = (int)ceil_divide(search->k, CENTERS_PER_RELOCATION);
  int64_t failure_count = 0;
  for (int64_t iteration_count = 0; iteration_count < max_iterations && best.cost > 0 &&
                                    failure_count < (int64_t)MAX_FAILURES_PER_CENTER * search->k;) {
    TRY_SCOPED(arena, relocate_centers(search, values, count, count + 2 * failure_count));
    TRY(run_trial(search, best.cost, &iteration_count));
    if (search->centers.cost < best.cost * (1 - search->min_gain)) {
      copy_center_set(search, &best, &search->centers);
      memcpy(best_labels, search->assignment.labels, label_bytes);
      estimate_center_values(search, values);
      failure_count = 0;
      *has_improved = true;
    } else {
      copy_center_set(search, &search->centers, &best);
      memcpy(search->assignment.labels, best_labels, label_bytes);
      failure_count++;
      count = (count + 1) / 2;
    }
    TRY(report_alternation(search, fmin((double)iteration_count / (double)max_iterations, 1)));
  }
  return CENTRIK_OK;
}

centrik_status run_priced_relocations(alternation *search, int64_t max_iterations,
                                      bool *has_improved) {
  *has_improved = false;
  if (search->k > 1 && search->k > search->options->keep.count)
    TRY_SCOPED(search->dataset->arena, search_relocations(search, max_iterations, has_improved));
  return CENTRIK_OK;
}
