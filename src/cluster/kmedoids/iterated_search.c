#include "cluster/kmedoids/iterated_search.h"

#include "cluster/kmedoids/swap/eager.h"

#include <string.h>

/* Moves a few medoids to random candidates. Each move takes the medoid with the lower removal loss
 * of a random pair. */
static centrik_status perturb_medoids(swap_search *search, random_stream *random) {
  const medoids *medoids = search->medoids;
  const int64_t *losses = medoids->removal_losses;
  uint64_t movable_count = (uint64_t)(medoids->k - search->kept_count);
  int64_t *sites = copy_medoid_sites(search);
  uint64_t move_count = 1 + random_next(random) % (3 + movable_count / 16);
  for (uint64_t move = 0; move < move_count; move++) {
    int64_t site =
        search->candidates.rows[random_next(random) % (uint64_t)search->candidates.count];
    int first = search->kept_count + (int)(random_next(random) % movable_count);
    int second = search->kept_count + (int)(random_next(random) % movable_count);
    bool is_medoid = false;
    for (int i = 0; i < medoids->k; i++) is_medoid |= sites[i] == site;
    if (!is_medoid) sites[losses[first] < losses[second] ? first : second] = site;
  }
  return apply_new_sites(search, medoids->k);
}

static centrik_status run_rounds(swap_search *search, double max_work, int64_t max_rounds,
                                 random_stream random) {
  medoids *medoids = search->medoids;
  job *job = medoids->dataset->execution->job;
  progress_span span = job->span;
  size_t bytes = (size_t)medoids->k * sizeof *medoids->sites;
  int64_t *best_sites = NULL;
  ALLOCATE(medoids->dataset->arena, best_sites, medoids->k);
  double initial_work = search->work;
  double progress = 0;
  for (int64_t round = 0; round < max_rounds && progress * (double)(round + 1) <= (double)round;
       round++) {
    double best_total = medoids_get_total(medoids);
    memcpy(best_sites, medoids->sites, bytes);
    job_set_progress_span(job, span, progress, progress);
    TRY(perturb_medoids(search, &random));
    TRY(run_eager_search(search));
    if (medoids_get_total(medoids) > best_total) {
      memcpy(search->new_sites, best_sites, bytes);
      TRY(apply_new_sites(search, medoids->k));
    }
    progress = (search->work - initial_work) / max_work;
  }
  job_set_progress_span(job, span, 1, 1);
  return CENTRIK_OK;
}

centrik_status run_iterated_search(swap_search *search, double max_work, int64_t max_rounds,
                                   random_stream random) {
  TRY_SCOPED(search->medoids->dataset->arena, run_rounds(search, max_work, max_rounds, random));
  return CENTRIK_OK;
}
