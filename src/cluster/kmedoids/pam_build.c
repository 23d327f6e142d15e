/* A candidate's gain never increases as medoids are added, so an old gain is an upper bound, and
 * most candidates need no new evaluation (Minoux's lazy greedy method). */
#include "cluster/kmedoids/pam_build.h"

#include "base/numbers.h"
#include "cluster/common/site_lists.h"

#include <stdlib.h>

#define UNKNOWN_GAIN INT64_MAX

enum { MIN_BATCH_SIZE = 32 };

typedef struct gain_bound {
  int64_t gain; /* an upper bound on the gain of adding `site` */
  int64_t site;
} gain_bound;

/* The candidates that are not medoids. */
typedef struct bound_list {
  gain_bound *items;
  int64_t count;
  int64_t *batch_sites; /* scratch space for one batch */
} bound_list;

static int compare_bound_sites(const void *first, const void *second) {
  const gain_bound *a = first;
  const gain_bound *b = second;
  return (a->site > b->site) - (a->site < b->site);
}

/* Orders by descending gain, then by ascending site. */
static int compare_bound_gains(const void *first, const void *second) {
  const gain_bound *a = first;
  const gain_bound *b = second;
  if (a->gain != b->gain) return a->gain > b->gain ? -1 : 1;
  return compare_bound_sites(a, b);
}

/* Replaces bounds [first, first + count) with their exact gains, sorted by site. */
static centrik_status refresh_bounds(swap_search *search, bound_list *bounds, int64_t first,
                                     int count) {
  gain_bound *items = bounds->items + first;
  swap *swaps = NULL;
  for (int i = 0; i < count; i++) bounds->batch_sites[i] = items[i].site;
  sort_sites(bounds->batch_sites, count);
  TRY(compute_swap_deltas(search->evaluator, bounds->batch_sites, count, &swaps));
  for (int i = 0; i < count; i++) items[i] = (gain_bound){swaps[i].gain, swaps[i].site};
  return CENTRIK_OK;
}

/* Replaces all bounds with their exact gains, sorted by site. The medoids are evaluated too, so
 * that the distance cache is read sequentially. */
static centrik_status refresh_all_bounds(swap_search *search, bound_list *bounds) {
  qsort(bounds->items, (size_t)bounds->count, sizeof *bounds->items, compare_bound_sites);
  gain_bound *next = bounds->items;
  for (int64_t first = 0; first < search->candidates.count; first += get_batch_capacity(search)) {
    centrik_row_list batch = get_batch(search, search->candidates, first);
    swap *swaps = NULL;
    TRY(compute_swap_deltas(search->evaluator, batch.rows, (int)batch.count, &swaps));
    for (int i = 0; i < batch.count && next < bounds->items + bounds->count; i++) {
      if (swaps[i].site == next->site) next++->gain = swaps[i].gain;
    }
  }
  return CENTRIK_OK;
}

/* Counts the bounds from index `first`, which are sorted by gain, that precede `best`. */
static int64_t count_better_bounds(const bound_list *bounds, int64_t first,
                                   const gain_bound *best) {
  int64_t end = first;
  while (end < bounds->count && compare_bound_gains(&bounds->items[end], best) < 0) end++;
  return end - first;
}

/* Removes the candidate with the highest gain from `bounds`, and sets *site to it. Bounds are
 * refreshed in batches of doubling size until no stale bound exceeds the best exact gain. */
static centrik_status pop_best_candidate(swap_search *search, bound_list *bounds, int64_t *site) {
  gain_bound *items = bounds->items;
  qsort(items, (size_t)bounds->count, sizeof *items, compare_bound_gains);
  int64_t best = 0;
  int64_t next = 0;
  for (int64_t stale_count = 1; stale_count > 0;
       stale_count = count_better_bounds(bounds, next, &items[best])) {
    int64_t batch_size = clamp_int64(items[next].gain == UNKNOWN_GAIN ? bounds->count : next,
                                     MIN_BATCH_SIZE, get_batch_capacity(search));
    int64_t end = min_int64(next + batch_size, bounds->count);
    if (swap_evaluator_prefers_full_scan(search->evaluator, stale_count, bounds->count)) {
      TRY(refresh_all_bounds(search, bounds));
      best = next = 0;
      end = bounds->count;
    } else {
      TRY(refresh_bounds(search, bounds, next, (int)(end - next)));
    }
    for (; next < end; next++) {
      if (compare_bound_gains(&items[next], &items[best]) < 0) best = next;
    }
  }
  *site = items[best].site;
  items[best] = items[--bounds->count];
  return CENTRIK_OK;
}

/* Fills the empty list `bounds` with the candidates that are not medoids, at UNKNOWN_GAIN. */
static centrik_status init_bounds(swap_search *search, bound_list *bounds) {
  const medoids *medoids = search->medoids;
  centrik_row_list candidates = search->candidates;
  ALLOCATE(medoids->dataset->arena, bounds->items, candidates.count);
  ALLOCATE(medoids->dataset->arena, bounds->batch_sites, get_batch_capacity(search));
  centrik_row_list medoid_sites = sort_sites(copy_medoid_sites(search), medoids->k);
  for (int64_t i = 0; i < candidates.count; i++) {
    if (contains_site(medoid_sites, candidates.rows[i])) continue;
    bounds->items[bounds->count++] = (gain_bound){UNKNOWN_GAIN, candidates.rows[i]};
  }
  return CENTRIK_OK;
}

static centrik_status add_medoids(swap_search *search, int k) {
  medoids *medoids = search->medoids;
  bound_list bounds = {0};
  TRY(init_bounds(search, &bounds));
  while (medoids->k < k && bounds.count > 0) {
    int old_exponent = medoids->cost_exponent;
    TRY(pop_best_candidate(search, &bounds, &copy_medoid_sites(search)[medoids->k]));
    TRY(apply_new_sites(search, medoids->k + 1));
    /* Gains relative to an empty set of medoids, or in another unit, are not upper bounds. */
    if (medoids->k == 1 || medoids->cost_exponent != old_exponent) {
      for (int64_t i = 0; i < bounds.count; i++) bounds.items[i].gain = UNKNOWN_GAIN;
    }
    TRY(job_report(medoids->dataset->execution->job, "seeding", (double)medoids->k / k, NAN));
  }
  return CENTRIK_OK;
}

centrik_status run_pam_build(swap_search *search, int k) {
  TRY_SCOPED(search->medoids->dataset->arena, add_medoids(search, k));
  return CENTRIK_OK;
}
