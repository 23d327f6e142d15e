#include "cluster/kmedoids/annealing.h"

#include "base/numbers.h"
#include "cluster/common/site_lists.h"
#include "cluster/kmedoids/open_sites.h"

#include <string.h>

/* These affect the search, so they change results. All three are fractions of opening_cost. */
#define MAX_TEMPERATURE 0.1
#define OPENING_COST_RATE 0.05 /* the change of opening_cost over about k trials */
#define SURPLUS_PENALTY 0.02   /* multiplied by the squared surplus */

/* A trial's kind is uniform in [0, TRIAL_KIND_COUNT). The unnamed half move a medoid nearby. */
enum { TRIAL_OPEN, TRIAL_CLOSE, TRIAL_FAR_MOVE, TRIAL_KIND_COUNT = 6 };
enum { WORK_BETWEEN_REPORTS = 1 << 22 };

typedef struct annealing_state {
  open_sites sites;
  random_stream random;
  int target_count; /* of movable medoids: k - kept_count */
  double opening_cost;
  int64_t best_cost;
  int *best_sites; /* the movable medoids at best_cost */
} annealing_state;

/* Returns a random integer in [0, count). */
static int sample_index(annealing_state *state, int64_t count) {
  return (int)(random_next(&state->random) % (uint64_t)count);
}

/* Returns the site with the lowest loss among sample_count random movable sites. */
static int select_site_to_close(annealing_state *state, int sample_count) {
  const open_sites *sites = &state->sites;
  int best = NO_SITE;
  for (int i = 0; i < sample_count; i++) {
    int site = sites->movable.members[sample_index(state, sites->movable.count)];
    if (best == NO_SITE || sites->losses[site] < sites->losses[best]) best = site;
  }
  return best;
}

/* Returns the closed site with the highest gain among sample_count random sites, or NO_SITE if all
 * of them are open. */
static int select_site_to_open(annealing_state *state, int sample_count) {
  const open_sites *sites = &state->sites;
  int best = NO_SITE;
  for (int i = 0; i < sample_count; i++) {
    int site = sample_index(state, sites->lists->site_count);
    if (sites->is_open[site]) continue;
    if (best == NO_SITE || sites->gains[site] > sites->gains[best]) best = site;
  }
  return best;
}

/* Returns a random closed site within about one cluster diameter of `site`, or NO_SITE if no sample
 * finds one. */
static int select_nearby_site(annealing_state *state, int site) {
  const neighbor_lists *lists = state->sites.lists;
  int64_t first = lists->reverse_offsets[site];
  int64_t count = lists->reverse_offsets[site + 1] - first;
  int64_t prefix_length =
      min_int64(2 * (int64_t)lists->site_count / state->target_count + 2, lists->length);
  for (int64_t i = 0; i < count; i++) {
    reverse_neighbor entry = lists->reverse_neighbors[first + sample_index(state, count)];
    int nearby = get_neighbors(lists, entry.row)[sample_index(state, prefix_length)].site;
    if (entry.position < prefix_length && !state->sites.is_open[nearby]) return nearby;
  }
  return NO_SITE;
}

/* Returns the number of open sites minus k. */
static int get_surplus(const annealing_state *state) {
  return state->sites.movable.count - state->target_count;
}

/* Opens, closes or moves one medoid at random. Then it runs a local search with that change fixed,
 * and another without constraint. */
static void perturb_sites(annealing_state *state) {
  open_sites *sites = &state->sites;
  int sample_count = 1 << sample_index(state, 4);
  int kind = sample_index(state, TRIAL_KIND_COUNT);
  int added = NO_SITE;
  int removed = NO_SITE;
  if (kind == TRIAL_OPEN) {
    added = select_site_to_open(state, 2 * sample_count);
  } else if (kind == TRIAL_CLOSE && sites->movable.count > 1) {
    removed = select_site_to_close(state, sample_count);
  } else {
    removed = select_site_to_close(state, 1);
    added = kind == TRIAL_FAR_MOVE ? select_site_to_open(state, 2 * sample_count)
                                   : select_nearby_site(state, removed);
    if (added == NO_SITE) return;
  }
  if (added != NO_SITE) open_sites_toggle(sites, added);
  if (removed != NO_SITE) open_sites_toggle(sites, removed);
  open_sites_run_local_search(sites, added != NO_SITE ? added : removed);
  open_sites_run_local_search(sites, NO_SITE);
}

/* Returns the value that annealing minimizes: the cost plus the charge for the surplus. */
static double compute_energy(const annealing_state *state) {
  double surplus = get_surplus(state);
  return (double)state->sites.cost +
         state->opening_cost * surplus * (1 + SURPLUS_PENALTY * surplus);
}

/* Records the open sites if there are exactly k and their cost is the lowest so far. */
static void record_if_best(annealing_state *state) {
  const open_sites *sites = &state->sites;
  if (get_surplus(state) != 0 || sites->cost >= state->best_cost) return;
  state->best_cost = sites->cost;
  memcpy(state->best_sites, sites->movable.members,
         (size_t)state->target_count * sizeof *state->best_sites);
}

/* Perturbs the sites, accepts or reverts that, and adjusts opening_cost. `temperature` is the
 * largest acceptable increase of the energy, as a fraction of opening_cost. */
static void run_trial(annealing_state *state, double temperature) {
  double max_energy =
      compute_energy(state) + temperature * state->opening_cost * random_uniform(&state->random);
  perturb_sites(state);
  record_if_best(state);
  (compute_energy(state) <= max_energy ? open_sites_commit : open_sites_revert)(&state->sites);
  double rate = OPENING_COST_RATE / (state->target_count + 8);
  int surplus = get_surplus(state);
  if (surplus != 0) state->opening_cost *= surplus > 0 ? 1 + rate : 1 - rate;
}

/* Returns the midpoint between the highest gain of opening a site and the lowest loss of closing
 * one. The loss is capped at twice the gain. */
static double estimate_opening_cost(const open_sites *sites) {
  int64_t max_gain = 1;
  int64_t min_loss = INT64_MAX;
  for (int site = 0; site < sites->lists->site_count; site++) {
    max_gain = max_int64(max_gain, sites->gains[site]);
    if (site_set_contains(&sites->movable, site))
      min_loss = min_int64(min_loss, sites->losses[site]);
  }
  return ((double)max_gain + (double)min_int64(min_loss, 2 * max_gain)) / 2;
}

/* Runs trials until `budget` is used or the cost is 0. In each cycle, the temperature falls
 * quadratically from MAX_TEMPERATURE to 0. */
static centrik_status run_cooling_schedule(annealing_state *state, annealing_budget budget,
                                           job *job) {
  int64_t next_report_work = 0;
  for (int64_t trial = 0; state->best_cost > 0; trial++) {
    int64_t work = state->sites.work;
    double progress =
        fmax((double)trial / (double)budget.max_trials, (double)work / (double)budget.max_work);
    if (progress >= 1) break;
    double cycle_remainder = 1 - fmod(progress * budget.cycle_count, 1);
    run_trial(state, MAX_TEMPERATURE * cycle_remainder * cycle_remainder);
    if (work < next_report_work) continue;
    next_report_work = work + WORK_BETWEEN_REPORTS;
    TRY(job_report(job, "annealing", progress, NAN));
  }
  return CENTRIK_OK;
}

/* Lists the medoids in label order, followed by the other candidates in random order. */
static centrik_status list_shuffled_sites(swap_search *search, random_stream *random,
                                          centrik_row_list *shuffled) {
  const medoids *medoids = search->medoids;
  centrik_row_list medoid_sites = sort_sites(copy_medoid_sites(search), medoids->k);
  int64_t *sites = NULL;
  int64_t count = medoids->k;
  ALLOCATE(medoids->dataset->arena, sites, count + search->candidates.count);
  memcpy(sites, medoids->sites, (size_t)count * sizeof *sites);
  for (int64_t i = 0; i < search->candidates.count; i++) {
    if (contains_site(medoid_sites, search->candidates.rows[i])) continue;
    int64_t index = count - (int64_t)(random_next(random) % (uint64_t)(count - medoids->k + 1));
    sites[count++] = sites[index];
    sites[index] = search->candidates.rows[i];
  }
  *shuffled = (centrik_row_list){sites, count};
  return CENTRIK_OK;
}

static centrik_status build_lists_and_anneal(swap_search *search, annealing_budget budget,
                                             random_stream random) {
  const medoids *medoids = search->medoids;
  const dataset *dataset = medoids->dataset;
  centrik_row_list sites;
  neighbor_lists lists;
  TRY(list_shuffled_sites(search, &random, &sites));
  TRY(neighbor_lists_create(dataset, sites, budget.list_length, medoids_get_total(medoids),
                            &lists));
  annealing_state state = {
      .random = random, .target_count = medoids->k - search->kept_count, .best_cost = INT64_MAX};
  ALLOCATE(dataset->arena, state.best_sites, state.target_count);
  TRY(open_sites_create(dataset->arena, &lists, search->kept_count, medoids->k, &state.sites));
  open_sites_run_local_search(&state.sites, NO_SITE);
  open_sites_commit(&state.sites);
  record_if_best(&state);
  state.opening_cost = estimate_opening_cost(&state.sites);
  TRY(run_cooling_schedule(&state, budget, dataset->execution->job));
  int64_t *movable_sites = copy_medoid_sites(search) + search->kept_count;
  for (int i = 0; i < state.target_count; i++) movable_sites[i] = sites.rows[state.best_sites[i]];
  return apply_new_sites(search, medoids->k);
}

centrik_status run_annealing(swap_search *search, annealing_budget budget, random_stream random) {
  TRY_SCOPED(search->medoids->dataset->arena, build_lists_and_anneal(search, budget, random));
  return CENTRIK_OK;
}
