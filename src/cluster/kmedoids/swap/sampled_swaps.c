#include "cluster/kmedoids/swap/sampled_swaps.h"

#include "base/numbers.h"
#include "cluster/common/site_lists.h"
#include "cluster/kmedoids/swap/eager.h"
#include "cluster/kmedoids/swap/site_order.h"
#include "data/dataset/subset.h"
#include "ops/seeding/weighted_sampling.h"

/* These constants affect the search, so they change results and must not depend on the hardware. */
#define MAX_FULL_PASS_OPERATIONS 5e11
#define MAX_ESTIMATION_OPERATIONS 1e11
enum { MIN_SAMPLE_SIZE = 6000, SAMPLE_ROWS_PER_CLUSTER = 50, TOP_CANDIDATES_PER_CLUSTER = 4 };

static double count_operations_per_candidate(const dataset *dataset) {
  return (double)dataset->row_count * estimate_distance_operations(dataset, (distance_cache){0});
}

int64_t get_estimation_sample_size(const dataset *dataset, int64_t candidate_count, int k) {
  int64_t sample_size = max_int64(MIN_SAMPLE_SIZE, (int64_t)SAMPLE_ROWS_PER_CLUSTER * k);
  bool exceeds_budget =
      count_operations_per_candidate(dataset) * (double)candidate_count > MAX_FULL_PASS_OPERATIONS;
  bool can_sample =
      !is_precomputed(dataset->metric) && 2 * sample_size < dataset->weights.positive_row_count;
  return exceeds_budget && can_sample ? sample_size : 0;
}

centrik_status create_sampled_search(const swap_search *full, int64_t sample_size,
                                     random_stream random, swap_search *sampled) {
  const dataset *parent = full->medoids->dataset;
  int64_t *row_indices = NULL;
  dataset *sample = NULL;
  distance_cache cache;
  ALLOCATE(parent->arena, row_indices, sample_size);
  TRY(sample_distinct_rows(parent, sample_size, &random, row_indices));
  centrik_row_list rows = sort_sites(row_indices, sample_size);
  TRY(dataset_create_sample(parent, rows, &sample));
  bool rows_are_candidates = sites_are_rows(parent);
  for (int64_t i = 0; i < sample_size; i++)
    rows_are_candidates &= contains_site(full->candidates, row_indices[i]);
  *sampled = (swap_search){.candidates = rows_are_candidates ? rows : full->candidates,
                           .kept_count = full->kept_count,
                           .max_iterations = full->max_iterations};
  TRY(subsample_sites(parent->arena, sample_size, &sampled->candidates));
  TRY(distance_cache_create(sample, 0, &cache));
  return swap_search_init(sampled, sample, full->medoids->capacity, cache);
}

centrik_status apply_estimated_swaps(swap_search *full, swap_search *sampled) {
  const dataset *sample = sampled->medoids->dataset;
  centrik_row_list sites = full->candidates;
  int64_t max_within_budget =
      (int64_t)(MAX_ESTIMATION_OPERATIONS / count_operations_per_candidate(sample));
  top_candidates top;
  TRY(subsample_sites(sample->arena, max_int64(max_within_budget, 2 * sample->row_count), &sites));
  TRY(order_sites_for_evaluation(full->medoids, &sites));
  TRY(top_candidates_init(&top, sample->arena, full->medoids->k, TOP_CANDIDATES_PER_CLUSTER));
  for (int64_t first = 0; first < sites.count; first += get_batch_capacity(sampled)) {
    centrik_row_list batch = get_batch(sampled, sites, first);
    swap *swaps = NULL;
    TRY(compute_swap_deltas(sampled->evaluator, batch.rows, (int)batch.count, &swaps));
    top_candidates_add_swaps(&top, sampled->medoids, swaps, (int)batch.count);
    TRY(job_report(sample->execution->job, "estimating", (double)first / (double)sites.count / 2,
                   NAN));
  }
  return run_eager_search_among(full, top_candidates_drain(&top));
}
