/* The constants in this file change results. */
#include "cluster/graph/graph_search.h"

#include "base/numbers.h"
#include "cluster/common/labelling.h"
#include "cluster/common/site_lists.h"
#include "cluster/graph/multilevel.h"
#include "cluster/graph/source_nodes.h"
#include "cluster/kcenter/kcenter.h"
#include "cluster/kmedoids/initialization.h"
#include "cluster/outliers/trimming.h"
#include "data/graph/shortest_paths.h"

#define GRAPH_STREAM (~UINT64_C(8))

/* k-center minimizes the sum of (distance / radius)^32, in which an outlier costs this much. */
#define RADIUS_OUTLIER_COST 2
enum { RADIUS_SQUARING_COUNT = 5 };

/* What each effort adds to the next lower one. */
static const struct effort_level {
  int cycle_count;
  double final_work_multiple;
  double progress_end; /* relative to those of the other efforts */
} effort_levels[] = {[CENTRIK_EFFORT_QUICK] = {1, 0, 1},
                     [CENTRIK_EFFORT_NORMAL] = {1, 1, 3},
                     [CENTRIK_EFFORT_THOROUGH] = {8, 12, 23}};

typedef struct evaluation {
  int64_t unserved_count; /* of inliers */
  trimmed_cost cost;      /* of the served inliers */
} evaluation;

typedef struct graph_search {
  const dataset *dataset;
  const centrik_options *options;
  level level;
  multilevel_search multilevel;
  int *centers;
  int *best_centers;
  evaluation best; /* its unserved_count is INT64_MAX before the first */
  search paths;
  cost_list costs;
  int64_t cycle_count;
} graph_search;

static bool is_kcenter(const centrik_options *options) {
  return options->objective == CENTRIK_OBJECTIVE_LARGEST;
}

static centrik_status init_search(graph_search *search) {
  const dataset *dataset = search->dataset;
  const centrik_options *options = search->options;
  const path_finder *finder = dataset->store->path_finder;
  level *level = &search->level;
  bool *is_excluded = NULL;
  *level = (struct level){.graph = finder->graph, .reversed = finder->reversed};
  TRY(allocate_node_values(dataset->arena, level));
  TRY(mark_excluded_sites(dataset, options->candidates, &is_excluded));
  for (int node = 0; node < level->graph.node_count; node++) {
    double weight = dataset_get_weight(dataset, node);
    level->row_counts[node] = weight > 0;
    level->weights[node] = is_kcenter(options) ? level->row_counts[node] : weight;
    level->is_allowed[node] = !is_excluded[node];
  }
  search->multilevel = (multilevel_search){.job = dataset->execution->job,
                                           .kept_count = (int)options->keep.count,
                                           .random = random_branch(options->seed, GRAPH_STREAM)};
  search->best.unserved_count = INT64_MAX;
  search->costs =
      (cost_list){NULL, dataset->weights.positive_row_count, (int64_t)options->outlier_count};
  ALLOCATE(dataset->arena, search->costs.items, search->costs.count);
  ALLOCATE(dataset->arena, search->centers, options->k);
  ALLOCATE(dataset->arena, search->best_centers, options->k);
  return search_create(dataset->arena, level->graph.node_count, &search->paths);
}

static evaluation evaluate_centers(graph_search *search) {
  const level *level = &search->level;
  const double *lengths = search->paths.lengths;
  reset_distances(&level->graph, search->paths, INFINITY);
  for (int i = 0; i < search->multilevel.k; i++)
    relax_node(&search->paths, (heap_entry){0, search->centers[i]});
  run_queued_searches(&level->graph, &search->paths);
  cost_list served = {search->costs.items, 0, search->costs.outlier_count};
  for (int node = 0; node < level->graph.node_count; node++) {
    if (level->weights[node] == 0) continue;
    if (lengths[node] < INFINITY) {
      served.items[served.count++] = (row_cost){level->weights[node] * lengths[node], node};
    } else {
      served.outlier_count--;
    }
  }
  int64_t unserved_count = max_int64(-served.outlier_count, 0);
  served.outlier_count = clamp_int64(served.outlier_count, 0, served.count - 1);
  return (evaluation){unserved_count, trim_costs(served)};
}

/* Evaluates search->centers, keeps them if they are the best, and fits the cost function to them.
 */
static centrik_status record_centers(graph_search *search) {
  centrik_objective kind = search->options->objective;
  int k = search->multilevel.k;
  evaluation current = evaluate_centers(search);
  if (current.unserved_count < search->best.unserved_count ||
      (current.unserved_count == search->best.unserved_count &&
       get_trimmed_objective(kind, current.cost) <
           get_trimmed_objective(kind, search->best.cost))) {
    search->best = current;
    memcpy(search->best_centers, search->centers, (size_t)k * sizeof(int));
  }
  double max_cost = current.cost.max > 0 ? current.cost.max : 1;
  cost_function *cost = &search->multilevel.cost;
  *cost = is_kcenter(search->options)
              ? (cost_function){max_cost, RADIUS_SQUARING_COUNT, RADIUS_OUTLIER_COST}
              : (cost_function){1, 0, max_cost};
  if (search->costs.outlier_count == 0 || current.unserved_count > 0) cost->max_row_cost = INFINITY;
  return job_report(search->multilevel.job, "improving", 1, NAN);
}

/* Sets search->centers to the kept nodes, nodes that reach all others, and random allowed ones. */
static centrik_status seed_centers(graph_search *search) {
  const level *level = &search->level;
  arena *arena = search->dataset->arena;
  int k = (int)search->options->k;
  int count = 0;
  bool *is_center = NULL;
  for (; count < search->options->keep.count; count++)
    search->centers[count] = (int)search->options->keep.rows[count];
  if (search->dataset->store->no_path_cost > 0 && search->costs.outlier_count == 0)
    TRY(append_source_nodes(arena, level, k, search->centers, &count));
  ALLOCATE(arena, is_center, level->graph.node_count);
  for (int i = 0; i < count; i++) is_center[search->centers[i]] = true;
  int64_t free_count = 0;
  for (int node = 0; node < level->graph.node_count; node++)
    free_count += level->is_allowed[node] && !is_center[node];
  for (int node = 0; node < level->graph.node_count; node++) {
    if (level->is_allowed[node] && !is_center[node] &&
        random_should_select(&search->multilevel.random, free_count--, k - count))
      search->centers[count++] = node;
  }
  search->multilevel.k = count;
  return CENTRIK_OK;
}

static centrik_status assign_sites(graph_search *search, centrik_row_list sites) {
  search->multilevel.k = (int)sites.count;
  for (int64_t i = 0; i < sites.count; i++) search->centers[i] = (int)sites.rows[i];
  return record_centers(search);
}

static bool can_move_centers(const graph_search *search) {
  return search->multilevel.k > search->multilevel.kept_count &&
         (search->best.unserved_count > 0 || search->best.cost.max > 0) &&
         (search->options->max_iterations > 0 || is_kcenter(search->options));
}

/* With outliers a second cycle follows, because the first caps costs too high. */
static centrik_status run_cycles(graph_search *search) {
  for (int i = 0; i < 1 + (search->costs.outlier_count > 0) && can_move_centers(search); i++) {
    TRY(run_multilevel_cycle(&search->multilevel, &search->level, search->centers));
    TRY(record_centers(search));
    search->cycle_count++;
  }
  return CENTRIK_OK;
}

static centrik_status run_from_new_seeds(graph_search *search) {
  TRY_SCOPED(search->dataset->arena, seed_centers(search));
  TRY(record_centers(search));
  return run_cycles(search);
}

static centrik_status run_quick_search(graph_search *search) {
  const centrik_options *options = search->options;
  if (options->init_rows.count == 0) {
    for (int64_t i = 0; i < options->restarts; i++) TRY(run_from_new_seeds(search));
    return CENTRIK_OK;
  }
  centrik_row_list sites;
  TRY(list_given_medoids(search->dataset, options, &sites));
  TRY(assign_sites(search, sites));
  return run_cycles(search);
}

/* The greedy centers stay the best until the search finds better ones. With outliers they are the
 * far nodes, and if they leave nodes unserved they may lack the sources, so the search runs too. */
static centrik_status start_from_greedy(graph_search *search, const solution *greedy) {
  TRY(assign_sites(search, (centrik_row_list){greedy->center_rows, greedy->k}));
  bool needs_search = search->costs.outlier_count > 0 || search->best.unserved_count > 0;
  return needs_search && can_move_centers(search) ? run_from_new_seeds(search) : CENTRIK_OK;
}

static centrik_status run_effort_level(graph_search *search, const struct effort_level *level) {
  job *job = search->multilevel.job;
  progress_span span = job->span;
  double step = 1.0 / (level->cycle_count + 1);
  for (int i = 0; i < level->cycle_count && can_move_centers(search); i++) {
    job_set_progress_span(job, span, i * step, (i + 1) * step);
    TRY(run_from_new_seeds(search));
  }
  job_set_progress_span(job, span, 1 - step, 1);
  if (!can_move_centers(search)) return CENTRIK_OK;
  memcpy(search->centers, search->best_centers, (size_t)search->multilevel.k * sizeof(int));
  TRY(record_centers(search));
  TRY(move_centers_nearby(&search->multilevel, &search->level, level->final_work_multiple,
                          search->centers));
  return record_centers(search);
}

/* Replaces the centers of `solution`, which for k-center are the greedy ones. */
static centrik_status search_centers(const dataset *dataset, const centrik_options *options,
                                     progress_span span, solution *solution) {
  job *job = dataset->execution->job;
  graph_search search = {.dataset = dataset, .options = options};
  double end = effort_levels[options->effort].progress_end;
  TRY(init_search(&search));
  TRY(is_kcenter(options) ? start_from_greedy(&search, solution) : run_quick_search(&search));
  for (centrik_effort effort = CENTRIK_EFFORT_NORMAL; effort <= options->effort; effort++) {
    job_set_progress_span(job, span, effort_levels[effort - 1].progress_end / end,
                          effort_levels[effort].progress_end / end);
    TRY(run_effort_level(&search, &effort_levels[effort]));
  }
  solution->k = search.multilevel.k;
  solution->iterations = is_kcenter(options) ? 0 : search.cycle_count;
  solution->converged = is_kcenter(options) || options->max_iterations > 0;
  solution->center_gaps = NULL;
  for (int i = 0; i < solution->k; i++) solution->center_rows[i] = search.best_centers[i];
  return CENTRIK_OK;
}

centrik_status solve_on_graph(const dataset *dataset, const centrik_options *options,
                              solution *solution) {
  job *job = dataset->execution->job;
  progress_span span = job->span;
  job_set_progress_span(job, span, 0, 1 / effort_levels[options->effort].progress_end);
  if (is_kcenter(options)) {
    centrik_options greedy = *options;
    greedy.effort = CENTRIK_EFFORT_QUICK;
    TRY(solve_kcenter(dataset, &greedy, solution));
    double no_path_cost = dataset->store->no_path_cost;
    bool is_served =
        no_path_cost == 0 || solution->objective < path_length_to_reduced(dataset, no_path_cost);
    bool is_final =
        options->effort == CENTRIK_EFFORT_QUICK && options->outlier_count == 0 && is_served;
    if (is_final || options->radius >= 0 || solution->k < options->k) return CENTRIK_OK;
  } else {
    centrik_row_list candidates;
    TRY(list_candidates(dataset, options, &candidates));
    TRY(check_site_constraints(dataset, options, candidates));
    *solution = (struct solution){0};
    ALLOCATE(dataset->arena, solution->center_rows, options->k);
  }
  TRY_SCOPED(dataset->arena, search_centers(dataset, options, span, solution));
  TRY(label_by_centers(dataset, solution));
  return measure_objective(options->objective, solution);
}
