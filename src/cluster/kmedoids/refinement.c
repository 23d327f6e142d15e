#include "cluster/kmedoids/refinement.h"

#include "base/numbers.h"
#include "cluster/kmedoids/annealing.h"
#include "cluster/kmedoids/iterated_search.h"
#include "cluster/kmedoids/swap/eager.h"

/* The constants in this file affect the search, so they change results and must not depend on the
 * hardware. */
typedef struct work_budget {
  double max_list_pairs;    /* (row, candidate) distances for building the neighbor lists */
  int64_t max_list_entries; /* in all neighbor lists */
  int64_t max_annealing_work;
  int64_t trials_per_medoid;
  int cycle_count;
  double local_search_count; /* the iterated search gets the work of this many local searches, */
  double min_total_work;     /* or this minus the work of the first one, if that is more */
} work_budget;

static const work_budget budgets[] = {
    [CENTRIK_EFFORT_NORMAL] = {5e8, 3 << 20, 150000000, 100, 1, 2, 1.2e9},
    [CENTRIK_EFFORT_THOROUGH] = {5e9, 12 << 20, 8000000000, 3000, 4, 20, 5e10},
};

/* Neighbor list lengths, as multiples of candidate_count / k, plus LIST_MARGIN entries. A row's
 * second-nearest medoid is usually within 3 such multiples. */
enum { MIN_LIST_CLUSTERS = 4, MAX_LIST_CLUSTERS = 12, LIST_MARGIN = 32 };

/* One round of the iterated search counts as this many annealing trials. */
enum { TRIALS_PER_ROUND = 32 };

/* Returns the length of the neighbor lists, or 0 if the minimum length exceeds `budget`. */
static int select_list_length(const swap_search *search, const work_budget *budget) {
  int64_t candidate_count = search->candidates.count;
  int64_t k = search->medoids->k;
  int64_t row_count = search->medoids->dataset->row_count;
  if ((double)row_count * (double)candidate_count > budget->max_list_pairs) return 0;
  int64_t min_length =
      min_int64(MIN_LIST_CLUSTERS * candidate_count / k + LIST_MARGIN, candidate_count);
  int64_t max_length =
      min_int64(MAX_LIST_CLUSTERS * candidate_count / k + LIST_MARGIN, candidate_count);
  int64_t length = min_int64(budget->max_list_entries / row_count, max_length);
  return length >= min_length ? (int)length : 0;
}

centrik_status refine_medoids(swap_search *search, centrik_effort effort, double local_search_work,
                              random_stream random) {
  const work_budget *budget = &budgets[effort];
  job *job = search->medoids->dataset->execution->job;
  int movable_count = search->medoids->k - search->kept_count;
  /* With one movable medoid, a swap optimum is the global optimum. */
  if (movable_count == 1 || search->medoids->cost == 0) return run_eager_search(search);
  int64_t max_trials = budget->trials_per_medoid * movable_count;
  int list_length = select_list_length(search, budget);
  if (list_length == 0) {
    double max_work = fmax(budget->local_search_count * local_search_work,
                           budget->min_total_work - local_search_work);
    return run_iterated_search(search, max_work, max_trials / TRIALS_PER_ROUND, random);
  }
  annealing_budget limits = {.list_length = list_length,
                             .cycle_count = budget->cycle_count,
                             .max_trials = max_trials,
                             .max_work = budget->max_annealing_work};
  TRY(run_annealing(search, limits, random));
  job_set_progress_span(job, job->span, 1, 1);
  return run_eager_search(search);
}
