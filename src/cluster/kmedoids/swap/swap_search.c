#include "cluster/kmedoids/swap/swap_search.h"

#include "base/numbers.h"
#include "checkpoint/partial_result.h"
#include "data/metric/units.h"

#include <string.h>

/* Returns how many top candidates to track per cluster. It affects the search. */
static int get_top_candidate_count(int64_t candidate_count, int k) {
  int64_t mean_cluster_size = candidate_count / k;
  return (int)clamp_int64(min_int64(max_int64(mean_cluster_size / 32, 8), mean_cluster_size / 4), 1,
                          12);
}

centrik_status swap_search_init(swap_search *search, const dataset *dataset, int k,
                                distance_cache cache) {
  TRY(medoids_create(dataset, k, cache, &search->medoids));
  TRY(swap_evaluator_create(search->medoids, search->kept_count, &search->evaluator));
  ALLOCATE(dataset->arena, search->saved_sites, k);
  ALLOCATE(dataset->arena, search->new_sites, k);
  ALLOCATE(dataset->arena, search->is_cluster_claimed, k);
  return top_candidates_init(&search->top_candidates, dataset->arena, k,
                             get_top_candidate_count(search->candidates.count, k));
}

centrik_row_list get_batch(const swap_search *search, centrik_row_list sites, int64_t first) {
  return (centrik_row_list){sites.rows + first,
                            min_int64(get_batch_capacity(search), sites.count - first)};
}

int64_t *copy_medoid_sites(swap_search *search) {
  const medoids *medoids = search->medoids;
  return memcpy(search->new_sites, medoids->sites, (size_t)medoids->k * sizeof *medoids->sites);
}

centrik_status apply_new_sites(swap_search *search, int k) {
  TRY(medoids_update(search->medoids, search->new_sites, k));
  return medoids_rescale_costs(search->medoids);
}

centrik_status finish_search_step(const swap_search *search, double pass_count,
                                  double typical_pass_count) {
  const medoids *medoids = search->medoids;
  const dataset *dataset = medoids->dataset;
  double fraction = fmax(pass_count / (double)search->max_iterations,
                         pass_count / (pass_count + typical_pass_count));
  double total = total_to_input_units(dataset, medoids_get_total(medoids));
  /* A sample's total is an estimate, so any result on all rows replaces it. */
  record_partial_sites(dataset_get_partial_result(dataset), CENTRIK_OBJECTIVE_SUM, medoids->sites,
                       sizeof *medoids->sites, medoids->k, dataset->is_sample ? INFINITY : total);
  return job_report(dataset->execution->job, "swapping", fraction,
                    dataset->is_sample ? NAN : total);
}
