#include "cluster/kmedoids/swap/pam.h"

/* Sets *best to the swap with the lowest delta, or zeroes it if no swap lowers the cost. */
static centrik_status find_best_swap(swap_search *search, swap *best) {
  *best = (swap){0};
  for (int64_t first = 0; first < search->candidates.count; first += get_batch_capacity(search)) {
    centrik_row_list batch = get_batch(search, search->candidates, first);
    swap *swaps = NULL;
    TRY(compute_swap_deltas(search->evaluator, batch.rows, (int)batch.count, &swaps));
    for (int i = 0; i < batch.count; i++) {
      if (swaps[i].delta < best->delta) *best = swaps[i];
    }
  }
  return CENTRIK_OK;
}

centrik_status run_pam_swap(swap_search *search) {
  search->iterations = 0;
  search->converged = false;
  while (search->iterations < search->max_iterations) {
    swap best;
    TRY(find_best_swap(search, &best));
    search->iterations++;
    search->converged = best.delta == 0;
    if (search->converged) break;
    copy_medoid_sites(search)[best.medoid] = best.site;
    TRY(apply_new_sites(search, search->medoids->k));
    TRY(finish_search_step(search, (double)search->iterations, search->medoids->k / 2.0));
  }
  return CENTRIK_OK;
}
