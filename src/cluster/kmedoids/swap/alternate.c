#include "cluster/kmedoids/swap/alternate.h"

#include "base/numbers.h"
#include "cluster/common/site_lists.h"

#include <string.h>

typedef struct alternating_state {
  swap_search *search;
  int32_t *labels;      /* NULL if sites are not rows */
  int64_t *members;     /* the candidates, sorted by label */
  int64_t *offsets;     /* scratch space for sort_sites_by_label */
  int64_t *best_deltas; /* by cluster: the delta of its best member so far */
} alternating_state;

/* `site` is a member of the clusters from get_first_cluster to get_last_cluster, inclusive. */
static int get_first_cluster(const alternating_state *state, int64_t site) {
  return state->labels ? state->labels[site] : 0;
}

static int get_last_cluster(const alternating_state *state, int64_t site) {
  return state->labels ? state->labels[site] : state->search->medoids->k - 1;
}

/* Stores in search->new_sites each site of `batch` that is its cluster's best member so far. */
static centrik_status evaluate_members(alternating_state *state, centrik_row_list batch) {
  swap_search *search = state->search;
  int first = get_first_cluster(state, batch.rows[0]);
  int last = get_last_cluster(state, batch.rows[batch.count - 1]);
  TRY(compute_deltas_within_clusters(search->evaluator, batch.rows, (int)batch.count, first,
                                     last - first + 1));
  for (int i = 0; i < batch.count; i++) {
    int64_t site = batch.rows[i];
    int cluster = (int)max_int64(get_first_cluster(state, site), search->kept_count);
    for (; cluster <= get_last_cluster(state, site); cluster++) {
      int64_t delta = get_delta_within_cluster(search->evaluator, i, cluster);
      if (delta >= state->best_deltas[cluster]) continue;
      state->best_deltas[cluster] = delta;
      search->new_sites[cluster] = site;
    }
  }
  return CENTRIK_OK;
}

/* Moves each medoid to its cluster's best member, reassigns the rows, and sets search->converged.
 */
static centrik_status run_iteration(alternating_state *state) {
  swap_search *search = state->search;
  medoids *medoids = search->medoids;
  centrik_row_list members = search->candidates;
  if (state->labels) {
    TRY(row_ints_read(medoids->labels, state->labels));
    sort_sites_by_label(members, state->labels, medoids->k, state->offsets, state->members);
    members.rows = state->members;
  }
  TRY(medoids_freeze_labels(medoids));
  memset(state->best_deltas, 0, (size_t)medoids->k * sizeof *state->best_deltas);
  const int64_t *sites = copy_medoid_sites(search);
  for (int64_t first = 0; first < members.count; first += get_batch_capacity(search)) {
    TRY(evaluate_members(state, get_batch(search, members, first)));
  }
  search->converged = memcmp(sites, medoids->sites, (size_t)medoids->k * sizeof *sites) == 0;
  return apply_new_sites(search, medoids->k);
}

/* Returns the last movable medoid whose removal would not raise the cost, such as the medoid of an
 * empty cluster, or -1 if there is none. */
static int find_redundant_medoid(const swap_search *search) {
  for (int medoid = search->medoids->k - 1; medoid >= search->kept_count; medoid--) {
    if (search->medoids->removal_losses[medoid] == 0) return medoid;
  }
  return -1;
}

/* Moves redundant medoids, which run_iteration cannot do for an empty cluster. Each takes the
 * candidate with the highest gain in the next batch that has a positive one, so every move lowers
 * the cost. Clears search->converged if a medoid moves. */
static centrik_status relocate_redundant_medoids(swap_search *search) {
  for (int64_t first = 0; first < search->candidates.count;) {
    int redundant = find_redundant_medoid(search);
    if (redundant < 0 || search->medoids->cost == 0) break;
    centrik_row_list batch = get_batch(search, search->candidates, first);
    swap *swaps = NULL;
    TRY(compute_swap_deltas(search->evaluator, batch.rows, (int)batch.count, &swaps));
    const swap *best = swaps;
    for (int i = 1; i < batch.count; i++) {
      if (swaps[i].gain > best->gain) best = &swaps[i];
    }
    if (best->gain == 0) {
      first += batch.count;
      continue;
    }
    copy_medoid_sites(search)[redundant] = best->site;
    TRY(apply_new_sites(search, search->medoids->k));
    search->converged = false;
  }
  return CENTRIK_OK;
}

static centrik_status iterate_until_converged(swap_search *search) {
  const dataset *dataset = search->medoids->dataset;
  alternating_state state = {.search = search};
  if (sites_are_rows(dataset)) {
    ALLOCATE(dataset->arena, state.labels, dataset->row_count);
    ALLOCATE(dataset->arena, state.members, search->candidates.count);
    ALLOCATE(dataset->arena, state.offsets, search->medoids->k + 1);
  }
  ALLOCATE(dataset->arena, state.best_deltas, search->medoids->k);
  while (!search->converged && search->iterations < search->max_iterations) {
    TRY(run_iteration(&state));
    if (search->converged) TRY(relocate_redundant_medoids(search));
    TRY(finish_search_step(search, (double)++search->iterations, 4));
  }
  return CENTRIK_OK;
}

centrik_status run_alternating_search(swap_search *search) {
  search->iterations = 0;
  search->converged = false;
  TRY_SCOPED(search->medoids->dataset->arena, iterate_until_converged(search));
  return CENTRIK_OK;
}
