/* The constants in this file change results. */
#include "cluster/graph/multilevel.h"

#include "base/numbers.h"

#include <math.h>

/* The work of one level, in visited nodes. */
#define BASE_WORK 2e6
#define WORK_PER_NODE 16
#define COARSEST_WORK_MULTIPLE 8

enum {
  MIN_COARSEST_NODES = 1024,
  COARSEST_NODES_PER_CENTER = 32,
  CONTRACTION_FACTOR = 8,
  MAX_COARSE_SQUARING_COUNT = 3,
  MAX_FAILURES_PER_CENTER = 64, /* consecutive */
  SCAN_STEP = 1000003           /* a prime */
};

static double get_level_work(const level *level) {
  return BASE_WORK + WORK_PER_NODE * (double)level->graph.node_count;
}

/* Tries every node, in a scattered cyclic order, until none lowers the total. */
static centrik_status scan_all_nodes(multilevel_search *search, node_swaps *swaps) {
  int node_count = swaps->level->graph.node_count;
  int64_t step = node_count % SCAN_STEP ? SCAN_STEP : 1;
  double max_work = COARSEST_WORK_MULTIPLE * get_level_work(swaps->level);
  int node = (int)(random_next(&search->random) % (uint64_t)node_count);
  for (int failure_count = 0; failure_count < node_count && (double)swaps->work < max_work;) {
    node = (int)((node + step) % node_count);
    failure_count = try_node_swap(swaps, node) ? 0 : failure_count + 1;
    TRY(job_poll(search->job));
  }
  return CENTRIK_OK;
}

/* Offers each center in turn its m-th nearest node, with m log-uniform up to a fraction of the mean
 * cluster, or up to many allowed nodes where those are sparse. */
static centrik_status try_nearby_nodes(multilevel_search *search, node_swaps *swaps,
                                       double work_multiple) {
  int64_t node_count = swaps->level->graph.node_count;
  int64_t allowed_count = 1;
  for (int node = 0; node < node_count; node++) allowed_count += swaps->level->is_allowed[node];
  int64_t min_count = ceil_divide(node_count, allowed_count);
  int octave_count = 1 + ilogb(fmax((double)node_count / search->k / 32 / (double)min_count, 8));
  int movable_count = search->k - search->kept_count;
  double max_work = work_multiple * get_level_work(swaps->level);
  double max_failures = work_multiple * MAX_FAILURES_PER_CENTER * movable_count;
  for (int64_t trial = 0, failure_count = 0;
       (double)failure_count < max_failures && (double)swaps->work < max_work; trial++) {
    int64_t count = min_count << random_next(&search->random) % (uint64_t)octave_count;
    count += 1 + (int64_t)(random_next(&search->random) % (uint64_t)count);
    int node = find_nearby_node(swaps, search->kept_count + (int)(trial % movable_count),
                                (int)min_int64(count, node_count));
    failure_count = try_node_swap(swaps, node) ? 0 : failure_count + 1;
    TRY(job_poll(search->job));
  }
  return CENTRIK_OK;
}

/* A work_multiple of 0 scans all nodes. */
static centrik_status search_level(multilevel_search *search, const level *level,
                                   double work_multiple, int *centers) {
  node_swaps swaps = {level, .k = search->k, .kept_count = search->kept_count,
                      .cost = search->cost};
  swaps.centers = centers;
  if (level->fine_nodes)
    swaps.cost.squaring_count =
        (int)min_int64(swaps.cost.squaring_count, MAX_COARSE_SQUARING_COUNT);
  TRY(node_swaps_init(&search->job->arena, &swaps));
  return work_multiple > 0 ? try_nearby_nodes(search, &swaps, work_multiple)
                           : scan_all_nodes(search, &swaps);
}

centrik_status move_centers_nearby(multilevel_search *search, const level *level,
                                   double work_multiple, int *centers) {
  TRY_SCOPED(&search->job->arena, search_level(search, level, work_multiple, centers));
  return CENTRIK_OK;
}

/* Each level has at most two thirds of the nodes of the one below, which bounds their number. */
enum { MAX_LEVELS = 48 };

/* Contraction fails where nodes are mostly unconnected, and the last level is then larger. */
static centrik_status search_all_levels(multilevel_search *search, const level *input,
                                        int *centers) {
  arena *arena = &search->job->arena;
  int64_t min_node_count =
      max_int64(MIN_COARSEST_NODES, (int64_t)COARSEST_NODES_PER_CENTER * search->k);
  level levels[MAX_LEVELS] = {*input};
  int depth = 0;
  while (levels[depth].graph.node_count > 2 * min_node_count) {
    int node_count = levels[depth].graph.node_count;
    TRY(coarsen_level(arena, &levels[depth], centers, search->k,
                      (int)max_int64(node_count / CONTRACTION_FACTOR, min_node_count),
                      &search->random, &levels[depth + 1]));
    TRY(job_poll(search->job));
    if (levels[depth + 1].graph.node_count > node_count / 3 * 2) break;
    depth++;
    for (int i = 0; i < search->k; i++) centers[i] = i;
  }
  TRY_SCOPED(arena, search_level(search, &levels[depth], 0, centers));
  for (; depth > 0; depth--) {
    for (int i = 0; i < search->k; i++) centers[i] = levels[depth].fine_nodes[centers[i]];
    TRY(move_centers_nearby(search, &levels[depth - 1], 1, centers));
  }
  return CENTRIK_OK;
}

centrik_status run_multilevel_cycle(multilevel_search *search, const level *level, int *centers) {
  TRY_SCOPED(&search->job->arena, search_all_levels(search, level, centers));
  return CENTRIK_OK;
}
