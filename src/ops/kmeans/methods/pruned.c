/* A single assignment to many centers, by the pruned search for one neighbor. */
#include "ops/kmeans/method.h"
#include "ops/neighbors/pruned_search.h"

/* Above this estimate, quantized_method is the safer choice. */
#define MAX_RELATIVE_COST 0.85

/* The search keeps no cluster sums, and is planned for one set of centers. */
static bool is_supported(const assignment *assignment) {
  return !assignment->is_repeated && can_prune_search(assignment->dataset);
}

static double estimate_cost(const assignment *assignment) {
  return is_pruned_labelling_amortized(assignment->dataset, assignment->arrays->k) ? 0.2 : INFINITY;
}

static centrik_status create_state(const assignment *assignment, void **created) {
  const assignment_arrays *arrays = assignment->arrays;
  neighbor_arrays lists = {arrays->centers, arrays->k, arrays->labels, .list_length = 1};
  pruned_search *search = NULL;
  TRY(row_reals_create(assignment->dataset, 1, &lists.distances));
  TRY(pruned_search_create(assignment->dataset, &lists, MAX_RELATIVE_COST, &search));
  *created = search;
  return CENTRIK_OK;
}

static centrik_status prepare_pass(void *search, const assignment *assignment, shard_pass *result) {
  (void)assignment;
  result->pass = ((pruned_search *)search)->pass;
  return CENTRIK_OK;
}

static centrik_status export_labels(void *search, const assignment *assignment) {
  (void)assignment;
  return pruned_search_finish(search);
}

const assignment_method pruned_method = {.optimization = OPTIMIZATION_PRUNED_SEARCH,
                                         .is_supported = is_supported,
                                         .estimate_cost = estimate_cost,
                                         .create = create_state,
                                         .prepare = prepare_pass,
                                         .export_labels = export_labels};
