#include "cluster/kmedoids/initialization.h"

#include "cluster/common/site_lists.h"
#include "cluster/kmedoids/pam_build.h"
#include "cluster/seeding/initial_rows.h"

#include <inttypes.h>

centrik_status check_site_constraints(const dataset *dataset, const centrik_options *options,
                                      centrik_row_list candidates) {
  centrik_row_list keep = options->keep;
  if (keep.count > options->k) {
    return FAIL(dataset->arena->error_state, CENTRIK_ERROR_DATA,
                "k is %" PRId64 ", but keep lists %" PRId64 " rows", options->k, keep.count);
  }
  int64_t allowed_count = candidates.count;
  for (int64_t i = 0; i < keep.count; i++)
    allowed_count += !contains_site(candidates, keep.rows[i]);
  if (allowed_count >= options->k || options->candidates.count == 0) return CENTRIK_OK;
  return FAIL(dataset->arena->error_state, CENTRIK_ERROR_DATA,
              "k is %" PRId64 ", but candidates and keep list only %" PRId64 " distinct rows",
              options->k, allowed_count);
}

/* Distinct sites, in the order of their labels. */
typedef struct site_selection {
  const dataset *dataset;
  int64_t *sites;
  int64_t count;
  bool *is_selected; /* by site */
} site_selection;

/* Appends `site` unless it is already selected. */
static void add_site(site_selection *selection, int64_t site) {
  if (!selection->is_selected[site]) selection->sites[selection->count++] = site;
  selection->is_selected[site] = true;
}

/* Allocates a selection that holds options->keep. */
static centrik_status select_kept_sites(const dataset *dataset, const centrik_options *options,
                                        site_selection *selection) {
  *selection = (site_selection){.dataset = dataset};
  ALLOCATE(dataset->arena, selection->sites,
           options->k + options->keep.count + options->init_rows.count);
  ALLOCATE(dataset->arena, selection->is_selected, dataset->site_count);
  for (int64_t i = 0; i < options->keep.count; i++) add_site(selection, options->keep.rows[i]);
  return CENTRIK_OK;
}

/* Adds options->init_rows. Fails unless each is kept or a candidate, and there are then k sites. */
static centrik_status add_given_sites(site_selection *selection, const centrik_options *options,
                                      centrik_row_list candidates) {
  error_state *error_state = selection->dataset->arena->error_state;
  for (int64_t i = 0; i < options->init_rows.count; i++) {
    int64_t site = options->init_rows.rows[i];
    if (!selection->is_selected[site] && !contains_site(candidates, site)) {
      return FAIL(error_state, CENTRIK_ERROR_DATA,
                  "starting row %" PRId64 " cannot be a center: %s", site,
                  options->candidates.count ? "it is not a candidate" : "its weight is 0");
    }
    add_site(selection, site);
  }
  if (selection->count == options->k) return CENTRIK_OK;
  return FAIL(error_state, CENTRIK_ERROR_DATA,
              "k is %" PRId64 ", but the starting and kept rows are %" PRId64 " distinct centers",
              options->k, selection->count);
}

centrik_status list_given_medoids(const dataset *dataset, const centrik_options *options,
                                  centrik_row_list *sites) {
  site_selection selection;
  centrik_row_list candidates;
  TRY(list_candidates(dataset, options, &candidates));
  TRY(select_kept_sites(dataset, options, &selection));
  TRY(add_given_sites(&selection, options, candidates));
  *sites = (centrik_row_list){selection.sites, selection.count};
  return CENTRIK_OK;
}

/* Adds random candidates until there are k sites. After 4 * k samples, it adds them in order. */
static void add_random_sites(site_selection *selection, int64_t k, centrik_row_list candidates,
                             random_stream random) {
  for (int64_t i = 0; i < 4 * k && selection->count < k; i++) {
    add_site(selection, candidates.rows[random_next(&random) % (uint64_t)candidates.count]);
  }
  for (int64_t i = 0; i < candidates.count && selection->count < k; i++) {
    add_site(selection, candidates.rows[i]);
  }
}

/* Adds the rows that options->init selects. The seeding methods ignore options->candidates, so rows
 * that are not candidates are replaced with random candidates. */
static centrik_status add_seeded_sites(site_selection *selection, const centrik_options *options,
                                       int64_t restart, const swap_search *full) {
  int64_t *seeds = NULL;
  int seed_count = 0;
  ALLOCATE(selection->dataset->arena, seeds, options->k);
  centrik_options seeding = *options;
  /* Seeding would cost as much as several passes over a distance cache, and swaps quickly improve
   * random medoids. */
  if (!seeding.init && should_prefer_distance_cache(selection->dataset))
    seeding.init = CENTRIK_INIT_RANDOM;
  if (seeding.init != CENTRIK_INIT_RANDOM || sites_are_rows(selection->dataset)) {
    TRY(select_initial_rows(&seeding, restart, full->medoids->distances, seeds, &seed_count));
  }
  for (int i = 0; i < seed_count && selection->count < options->k; i++) {
    if (contains_site(full->candidates, seeds[i])) add_site(selection, seeds[i]);
  }
  add_random_sites(selection, options->k, full->candidates,
                   random_branch(~options->seed, (uint64_t)restart));
  return CENTRIK_OK;
}

static bool should_use_pam_build(const centrik_options *options, int64_t restart) {
  if (options->init_rows.count > 0) return false;
  if (options->init != CENTRIK_INIT_DEFAULT) return options->init == CENTRIK_INIT_BUILD;
  bool is_constrained = options->keep.count > 0 || options->candidates.count > 0;
  return restart == 0 && (is_constrained || options->algorithm == CENTRIK_ALGORITHM_PAM);
}

static centrik_status select_initial_medoids(const swap_search *full,
                                             const centrik_options *options, int64_t restart,
                                             swap_search *search) {
  site_selection selection;
  TRY(select_kept_sites(full->medoids->dataset, options, &selection));
  bool uses_pam_build = should_use_pam_build(options, restart);
  if (options->init_rows.count > 0) {
    TRY(add_given_sites(&selection, options, full->candidates));
  } else if (!uses_pam_build) {
    TRY(add_seeded_sites(&selection, options, restart, full));
  }
  TRY(medoids_reset(search->medoids, selection.sites, (int)selection.count));
  return uses_pam_build ? run_pam_build(search, (int)options->k) : CENTRIK_OK;
}

centrik_status initialize_medoids(const swap_search *full, const centrik_options *options,
                                  int64_t restart, swap_search *search) {
  TRY_SCOPED(full->medoids->dataset->arena, select_initial_medoids(full, options, restart, search));
  return CENTRIK_OK;
}
