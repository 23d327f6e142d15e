#include "cluster/kmedoids/swap/eager.h"

#include "cluster/common/site_lists.h"
#include "cluster/kmedoids/swap/site_order.h"

#include <stdlib.h>
#include <string.h>

/* These constants affect the search, so they change results and must not depend on the hardware.
 * The first two are overheads that count toward search->work, in units of one distance. */
enum { WORK_PER_BATCH = 400000, WORK_PER_SWAP_DELTA = 8 };
enum { WARM_UP_ROUNDS = 5, MIN_BATCHES_FOR_WARM_UP = 16 };

#define NO_SITES ((centrik_row_list){0})

static int compare_swap_deltas(const void *first, const void *second) {
  const swap *a = first;
  const swap *b = second;
  if (a->delta != b->delta) return a->delta < b->delta ? -1 : 1;
  return (a->site > b->site) - (a->site < b->site);
}

/* Moves to the front of `swaps`, best first, those that lower the cost and share no cluster with a
 * better selected swap. Returns their count. */
static int select_independent_swaps(swap_search *search, swap *swaps, int count) {
  int improving_count = 0;
  for (int i = 0; i < count; i++) {
    if (swaps[i].delta < 0) swaps[improving_count++] = swaps[i];
  }
  qsort(swaps, (size_t)improving_count, sizeof *swaps, compare_swap_deltas);
  bool *is_claimed =
      memset(search->is_cluster_claimed, 0, (size_t)search->medoids->k * sizeof(bool));
  int selected_count = 0;
  for (int i = 0; i < improving_count; i++) {
    if (is_claimed[swaps[i].medoid] || is_claimed[swaps[i].dominant_cluster]) continue;
    is_claimed[swaps[i].medoid] = is_claimed[swaps[i].dominant_cluster] = true;
    swaps[selected_count++] = swaps[i];
  }
  return selected_count;
}

/* Applies `swaps`, which are sorted best first. Swaps in adjacent clusters can interfere, so the
 * worse half is undone repeatedly until the cost is at most that of applying swaps[0] alone. */
static centrik_status apply_swaps(swap_search *search, const swap *swaps, int count) {
  medoids *medoids = search->medoids;
  size_t bytes = (size_t)medoids->k * sizeof *medoids->sites;
  int64_t single_swap_cost = medoids->cost + swaps[0].delta;
  memcpy(search->saved_sites, medoids->sites, bytes);
  do {
    memcpy(search->new_sites, search->saved_sites, bytes);
    for (int i = 0; i < count; i++) search->new_sites[swaps[i].medoid] = swaps[i].site;
    TRY(medoids_update(medoids, search->new_sites, medoids->k));
    count /= 2;
  } while (count > 0 && medoids->cost > single_swap_cost);
  return medoids_rescale_costs(medoids);
}

/* Returns the batch after the one at index `first`, or NO_SITES if the list wraps around or the
 * search converges before it. */
static centrik_row_list peek_next_batch(const swap_search *search, centrik_row_list sites,
                                        int64_t first, int64_t unimproved_count) {
  int64_t capacity = get_batch_capacity(search);
  bool has_next = first + capacity < sites.count && unimproved_count + capacity < sites.count;
  return has_next ? get_batch(search, sites, first + capacity) : NO_SITES;
}

/* Evaluates `batch`, adds it to `top` unless that is NULL, and applies its best swaps.
 * *unimproved_count is the number of candidates evaluated since the last swap. next_batch is
 * NO_SITES, or the batch of the next call if this one applies no swap. */
static centrik_status process_batch(swap_search *search, centrik_row_list batch,
                                    centrik_row_list next_batch, top_candidates *top,
                                    int64_t *unimproved_count) {
  const medoids *medoids = search->medoids;
  swap *swaps = NULL;
  TRY(compute_swap_deltas_pipelined(search->evaluator, batch, next_batch, *unimproved_count,
                                    &swaps));
  int64_t work_per_site = medoids->dataset->row_count + (int64_t)WORK_PER_SWAP_DELTA * medoids->k;
  search->work += (double)(batch.count * work_per_site + WORK_PER_BATCH);
  if (top) top_candidates_add_swaps(top, medoids, swaps, (int)batch.count);
  int selected_count = select_independent_swaps(search, swaps, (int)batch.count);
  *unimproved_count = selected_count > 0 ? 0 : *unimproved_count + batch.count;
  if (selected_count == 0) return CENTRIK_OK;
  TRY(swap_evaluator_discard_pending(search->evaluator));
  return apply_swaps(search, swaps, selected_count);
}

/* Cycles through `sites` until none lowers the cost. Sets *has_swapped if it applies a swap. */
static centrik_status swap_until_converged(swap_search *search, centrik_row_list sites,
                                           bool *has_swapped) {
  TRY(order_sites_for_evaluation(search->medoids, &sites));
  for (int64_t first = 0, unimproved_count = 0; unimproved_count < sites.count;) {
    centrik_row_list batch = get_batch(search, sites, first);
    centrik_row_list next_batch = peek_next_batch(search, sites, first, unimproved_count);
    TRY(process_batch(search, batch, next_batch, NULL, &unimproved_count));
    *has_swapped |= unimproved_count == 0;
    first = (first + batch.count) % sites.count;
  }
  return CENTRIK_OK;
}

centrik_status run_eager_search_among(swap_search *search, centrik_row_list sites) {
  bool has_swapped = false;
  TRY_SCOPED(search->medoids->dataset->arena, swap_until_converged(search, sites, &has_swapped));
  return CENTRIK_OK;
}

/* Runs one iteration: a pass over `sites`, then a search among that pass's top candidates. */
static centrik_status run_iteration(swap_search *search, centrik_row_list sites,
                                    int64_t *unimproved_count) {
  const dataset *dataset = search->medoids->dataset;
  for (int64_t first = 0; first < sites.count && *unimproved_count < sites.count;) {
    centrik_row_list batch = get_batch(search, sites, first);
    centrik_row_list next_batch = peek_next_batch(search, sites, first, *unimproved_count);
    TRY(process_batch(search, batch, next_batch, &search->top_candidates, unimproved_count));
    first += batch.count;
    double pass_count = (double)search->iterations + (double)first / (double)sites.count;
    TRY(finish_search_step(search, pass_count, 2));
  }
  centrik_row_list top_sites = top_candidates_drain(&search->top_candidates);
  bool has_swapped = false;
  if (*unimproved_count < sites.count && sites.count > get_batch_capacity(search) &&
      !should_prefer_distance_cache(dataset)) {
    TRY_SCOPED(dataset->arena, swap_until_converged(search, top_sites, &has_swapped));
  }
  if (has_swapped) *unimproved_count = 0;
  return CENTRIK_OK;
}

/* Makes one pass over the candidates that are nearest to each medoid. */
static centrik_status process_nearest_candidates(swap_search *search) {
  TRY(top_candidates_add_nearest(&search->top_candidates, search->medoids, search->candidates));
  centrik_row_list sites = top_candidates_drain(&search->top_candidates);
  TRY(order_sites_for_evaluation(search->medoids, &sites));
  int64_t unimproved_count = 0;
  for (int64_t first = 0; first < sites.count; first += get_batch_capacity(search)) {
    TRY(process_batch(search, get_batch(search, sites, first), NO_SITES, NULL, &unimproved_count));
  }
  return CENTRIK_OK;
}

/* Improves the initial medoids at a fraction of the cost of a full pass: a few batches find the
 * long-range swaps, and the candidates nearest to the medoids find most of the rest. */
static centrik_status run_warm_up(swap_search *search) {
  const dataset *dataset = search->medoids->dataset;
  int64_t min_candidate_count = (int64_t)MIN_BATCHES_FOR_WARM_UP * get_batch_capacity(search);
  bool is_profitable =
      search->candidates.count >= min_candidate_count && !should_prefer_distance_cache(dataset);
  if (!is_profitable || !sites_are_rows(dataset) || search->max_iterations == 0) return CENTRIK_OK;
  for (int64_t round = 0, unimproved_count = 0; round < WARM_UP_ROUNDS; round++) {
    int64_t first = search->candidates.count * round / WARM_UP_ROUNDS;
    TRY(process_batch(search, get_batch(search, search->candidates, first), NO_SITES, NULL,
                      &unimproved_count));
    TRY_SCOPED(dataset->arena, process_nearest_candidates(search));
  }
  return CENTRIK_OK;
}

static centrik_status iterate_until_converged(swap_search *search) {
  centrik_row_list sites = search->candidates;
  TRY(run_warm_up(search));
  TRY(order_sites_for_evaluation(search->medoids, &sites));
  int64_t unimproved_count = 0;
  search->iterations = 0;
  while (unimproved_count < sites.count && search->iterations < search->max_iterations) {
    TRY(run_iteration(search, sites, &unimproved_count));
    search->iterations++;
  }
  search->converged = unimproved_count >= sites.count;
  return CENTRIK_OK;
}

centrik_status run_eager_search(swap_search *search) {
  TRY_SCOPED(search->medoids->dataset->arena, iterate_until_converged(search));
  return CENTRIK_OK;
}
