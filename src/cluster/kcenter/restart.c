#include "cluster/kcenter/restart.h"

#include "base/numbers.h"
#include "cluster/common/site_lists.h"
#include "cluster/kcenter/extreme.h"
#include "cluster/kcenter/suppliers.h"
#include "cluster/seeding/farthest_first.h"
#include "data/dataset/subset.h"
#include "data/metric/host_distance.h"
#include "data/metric/units.h"
#include "ops/seeding/weighted_sampling.h"

#include <inttypes.h>

/* Creates restart->coverage, with the kept and initial rows as its first centers. */
static centrik_status init_coverage(const dataset *dataset, const centrik_options *options,
                                    restart *restart) {
  coverage **coverage = &restart->coverage;
  int64_t capacity =
      options->radius < 0 ? options->k : min_int64(dataset->site_count, CENTRIK_MAX_CLUSTERS);
  TRY(restart->needs_labels ? coverage_create(dataset, (int)capacity, NULL, coverage)
                            : coverage_create_unlabelled(dataset, (int)capacity, coverage));
  coverage_add_sites(*coverage, options->keep);
  coverage_add_sites(*coverage, options->init_rows);
  return CENTRIK_OK;
}

/* The selected rows and the farthest row outnumber the free centers by one, and all are at least
 * the radius from each other and from the kept centers. So one center must serve two of them. */
bool is_half_radius_a_bound(const dataset *dataset, const centrik_options *options) {
  centrik_row_list initial = options->init_rows;
  bool starts_at_one_row = initial.count == 1 && options->keep.count == 0 &&
                           dataset->row_count == dataset->site_count &&
                           dataset_get_weight(dataset, initial.rows[0]) > 0;
  return options->candidates.count == 0 && (initial.count == 0 || starts_at_one_row);
}

centrik_status run_greedy(const dataset *dataset, const centrik_options *options,
                          restart *restart) {
  double target_radius = options->radius < 0 ? 0 : radius_to_reduced(dataset, options->radius);
  supplier_result result = {0};
  TRY(init_coverage(dataset, options, restart));
  if (options->candidates.count > 0 || is_precomputed(dataset->metric)) {
    TRY(traverse_suppliers(restart->coverage, options->candidates, target_radius, &result));
  } else {
    TRY(traverse_farthest_first(restart->coverage, target_radius, &result.farthest.distance));
  }
  restart->radius = result.farthest.distance;
  restart->lower_bound = result.lower_bound > 0 ? result.lower_bound : NAN;
  if (is_half_radius_a_bound(dataset, options)) {
    restart->lower_bound =
        fmax(restart->lower_bound, halve_reduced_distance(dataset, restart->radius));
  }
  if (options->radius < 0 || restart->radius <= target_radius) return CENTRIK_OK;
  if (restart->coverage->count == CENTRIK_MAX_CLUSTERS) {
    return FAIL(dataset->arena->error_state, CENTRIK_ERROR_DATA,
                "radius %g requires more than the limit of %d centers", options->radius,
                CENTRIK_MAX_CLUSTERS);
  }
  return FAIL(dataset->arena->error_state, CENTRIK_ERROR_DATA,
              "%s %" PRId64 " is farther than the radius, %g, from every allowed center",
              options->metric == CENTRIK_METRIC_GRAPH ? "node" : "row", result.farthest.row,
              options->radius);
}

/* Replaces `retained` with its union with `keep`, and writes each kept row's index in that union to
 * kept_indices. */
static centrik_status merge_kept_rows(const dataset *dataset, centrik_row_list keep,
                                      retained_rows *retained, int64_t *kept_indices) {
  int64_t *indices = NULL; /* by row: first a membership flag, then the index in the union */
  ALLOCATE(dataset->arena, indices, dataset->row_count);
  for (int64_t i = 0; i < retained->count; i++) indices[retained->rows[i]] = 1;
  for (int64_t i = 0; i < keep.count; i++) indices[keep.rows[i]] = 1;
  ALLOCATE(dataset->arena, retained->rows, retained->count + keep.count);
  retained->count = 0;
  for (int64_t row = 0; row < dataset->row_count; row++) {
    if (!indices[row]) continue;
    indices[row] = retained->count;
    retained->rows[retained->count++] = row;
  }
  for (int64_t i = 0; i < keep.count; i++) kept_indices[i] = indices[keep.rows[i]];
  return CENTRIK_OK;
}

/* Runs the rounds of `extreme`, then greedy on the retained and kept rows, and adds its centers to
 * restart->coverage. A lower bound for that subset holds for all rows. */
static centrik_status select_extreme_centers(const dataset *dataset, const centrik_options *options,
                                             random_stream *random, restart *restart) {
  retained_rows retained;
  int64_t *kept_indices = NULL;
  TRY(run_extreme_rounds(dataset, options->k, random, &retained));
  ALLOCATE(dataset->arena, kept_indices, options->keep.count);
  TRY(merge_kept_rows(dataset, options->keep, &retained, kept_indices));

  struct dataset *subset = NULL;
  struct restart subset_restart = {0};
  centrik_options subset_options = *options;
  subset_options.keep.rows = kept_indices;
  TRY(dataset_create_subset(dataset, retained.rows, retained.count, &subset));
  TRY(run_greedy(subset, &subset_options, &subset_restart));
  for (int64_t i = options->keep.count; i < subset_restart.coverage->count; i++) {
    far_row center = subset_restart.coverage->centers[i];
    coverage_add_center(restart->coverage, (far_row){retained.rows[center.row], center.distance});
  }
  restart->lower_bound = subset_restart.lower_bound;
  return CENTRIK_OK;
}

/* The radius needs a pass over all rows, so it is computed only to compare restarts: a traversal of
 * a full coverage adds no center and returns the radius. */
static centrik_status run_extreme(const dataset *dataset, const centrik_options *options,
                                  random_stream *random, restart *restart) {
  TRY(init_coverage(dataset, options, restart));
  TRY_SCOPED(dataset->arena, select_extreme_centers(dataset, options, random, restart));
  restart->radius = NAN;
  if (options->restarts == 1) return CENTRIK_OK;
  restart->coverage->capacity = restart->coverage->count;
  return traverse_farthest_first(restart->coverage, 0, &restart->radius);
}

/* Samples one of the candidates; without any, the site nearest to a row sampled by weight. */
static centrik_status sample_site(const dataset *dataset, centrik_row_list candidates,
                                  random_stream *random, int64_t *site) {
  if (candidates.count > 0) {
    *site = candidates.rows[random_next(random) % (uint64_t)candidates.count];
    return CENTRIK_OK;
  }
  TRY(sample_distinct_rows(dataset, 1, random, site));
  if (dataset->site_count != dataset->row_count) *site = find_site_for_row(dataset, *site, NULL);
  return CENTRIK_OK;
}

bool can_randomize_first_center(const centrik_options *options) {
  return options->init_rows.count == 0 &&
         (options->radius >= 0 || options->keep.count < options->k);
}

centrik_status run_restart(const dataset *dataset, const centrik_options *options,
                           int64_t restart_index, restart *restart) {
  random_stream random = random_branch(options->seed, (uint64_t)restart_index);
  if (options->algorithm == CENTRIK_ALGORITHM_EXTREME)
    return run_extreme(dataset, options, &random, restart);
  centrik_options restart_options = *options;
  int64_t site = 0;
  if (can_randomize_first_center(options) &&
      (restart_index > 0 || options->init == CENTRIK_INIT_RANDOM)) {
    TRY(sample_site(dataset, options->candidates, &random, &site));
    restart_options.init_rows = (centrik_row_list){&site, !is_kept_site(options, site)};
  }
  return run_greedy(dataset, &restart_options, restart);
}
