#include "api/sites.h"

#include "api/validation.h"
#include "cluster/common/site_lists.h"
#include "data/metric/host_distance.h"
#include "data/metric/units.h"
#include "data/store/site_store.h"
#include "ops/common/distances.h"

#include <inttypes.h>

/* Returns a description of the first option that excludes options->sites, or NULL. */
static const char *find_conflict_with_sites(const centrik_options *options) {
  if (options->metric == CENTRIK_METRIC_PRECOMPUTED)
    return "the precomputed metric, whose sites are its columns";
  if (options->metric == CENTRIK_METRIC_GRAPH)
    return "the graph metric; list its nodes as candidates";
  if (options->algorithm == CENTRIK_ALGORITHM_EXTREME) return "the extreme algorithm";
  if (options->algorithm == CENTRIK_ALGORITHM_STREAM) return "the stream algorithm";
  if (options->last_k) return "a range of k";
  return options->checkpoint ? "checkpoint" : NULL;
}

centrik_status check_site_options(const centrik_options *options, error_state *error_state) {
  if (options->directed && options->metric != CENTRIK_METRIC_GRAPH) {
    return FAIL(error_state, CENTRIK_ERROR_ARGUMENT, "directed needs the graph metric, not %s",
                get_metric_name((int)options->metric));
  }
  const char *conflict = options->sites ? find_conflict_with_sites(options) : NULL;
  if (!conflict) return CENTRIK_OK;
  return FAIL(error_state, CENTRIK_ERROR_ARGUMENT, "sites cannot be combined with %s", conflict);
}

centrik_status check_site_table(const call *call) {
  const centrik_matrix *sites = call->options.sites;
  error_state *error_state = call->job.arena.error_state;
  if (!sites) return CENTRIK_OK;
  TRY(check_matrix(sites, "sites", error_state));
  if (sites->rows == 0) return FAIL(error_state, CENTRIK_ERROR_DATA, "sites has no rows");
  if (sites->rows > INT32_MAX - call->rows->rows) {
    return FAIL(error_state, CENTRIK_ERROR_DATA,
                "there are %" PRId64 " rows and sites; the limit is %d",
                sites->rows + call->rows->rows, INT32_MAX);
  }
  if (sites->columns == call->rows->columns) return CENTRIK_OK;
  return FAIL(error_state, CENTRIK_ERROR_DATA,
              "the sites have %" PRId64 " columns and the rows have %" PRId64, sites->columns,
              call->rows->columns);
}

centrik_status list_allowed_sites(arena *arena, const centrik_options *options,
                                  centrik_row_list *sites) {
  centrik_row_list keep = options->keep, candidates = options->candidates;
  int64_t *merged = NULL;
  ALLOCATE(arena, merged, keep.count + candidates.count);
  for (int64_t i = 0; i < keep.count; i++) merged[i] = keep.rows[i];
  for (int64_t i = 0; i < candidates.count; i++) merged[keep.count + i] = candidates.rows[i];
  *sites = sort_distinct_sites(merged, keep.count + candidates.count);
  return CENTRIK_OK;
}

/* The solvers check this too, but their messages would have the data set's indices. */
static centrik_status check_initial_sites(arena *arena, const centrik_options *options) {
  centrik_row_list allowed;
  if (options->candidates.count == 0) return CENTRIK_OK;
  TRY(list_allowed_sites(arena, options, &allowed));
  for (int64_t i = 0; i < options->init_rows.count; i++) {
    if (contains_site(allowed, options->init_rows.rows[i])) continue;
    return FAIL(arena->error_state, CENTRIK_ERROR_DATA,
                "starting row %" PRId64 " cannot be a center: it is not a candidate",
                options->init_rows.rows[i]);
  }
  return CENTRIK_OK;
}

/* With `list->rows` NULL, the list is 0, 1, 2, ... */
static centrik_status renumber_list(call *call, centrik_row_list *list) {
  int64_t *sites = NULL;
  ALLOCATE(&call->job.arena, sites, list->count);
  for (int64_t i = 0; i < list->count; i++) {
    int64_t site = list->rows ? list->rows[i] : i;
    sites[i] = call->options.sites ? call->rows->rows + site
                                   : find_site_index(call->costs.site_nodes, site);
  }
  list->rows = sites;
  return CENTRIK_OK;
}

centrik_status renumber_site_options(call *call) {
  centrik_options *options = &call->options;
  if (!options->sites && call->costs.site_nodes.count == 0) return CENTRIK_OK;
  TRY_SCOPED(&call->job.arena, check_initial_sites(&call->job.arena, options));
  if (options->sites && options->candidates.count == 0)
    options->candidates = (centrik_row_list){NULL, options->sites->rows};
  TRY(renumber_list(call, &options->keep));
  TRY(renumber_list(call, &options->candidates));
  return renumber_list(call, &options->init_rows);
}

centrik_status apply_site_options(const call *call, dataset *dataset) {
  if (call->options.sites) {
    TRY(site_store_create(dataset->arena, dataset->store, call->options.sites, &dataset->store));
    dataset->site_count = dataset->store->shape.site_count;
  }
  if (!call->options.directed && call->costs.site_nodes.count == 0) return CENTRIK_OK;
  /* The costs are asymmetric, or lack the distances between rows. */
  metric *asymmetric = NULL;
  ALLOCATE(dataset->arena, asymmetric, 1);
  *asymmetric = *dataset->metric;
  asymmetric->has_triangle_inequality = false;
  dataset->metric = asymmetric;
  return CENTRIK_OK;
}

void renumber_result_sites(const call *call, centrik_result *result) {
  centrik_row_list nodes = call->costs.site_nodes;
  int64_t *sites = (int64_t *)result->center_rows;
  for (int64_t i = 0; sites && i < result->k; i++) {
    if (call->options.sites) sites[i] -= call->rows->rows;
    if (nodes.count == 0) continue;
    sites[i] = nodes.rows[sites[i]];
    ((double *)result->centers)[i] = (double)sites[i];
  }
}

centrik_status find_unserved_row(const dataset *dataset, const solution *solution, int64_t *row) {
  double reduced = 0;
  if (dataset->store->no_path_cost > 0)
    TRY(distances_find_farthest(solution->distances, row, &reduced));
  if (reduced_to_input_units(dataset, reduced) < INFINITY) *row = -1;
  return CENTRIK_OK;
}

/* Sets *has_site to whether some kept or candidate site has a finite cost for `row`. */
static centrik_status check_row_has_site(const dataset *dataset, const centrik_options *options,
                                         int64_t row, bool *has_site) {
  bool *is_excluded = NULL;
  TRY(mark_excluded_sites(dataset, options->candidates, &is_excluded));
  for (int64_t i = 0; i < options->keep.count; i++) is_excluded[options->keep.rows[i]] = false;
  int64_t site = find_site_for_row(dataset, row, is_excluded);
  *has_site = site >= 0 &&
              reduced_to_input_units(
                  dataset, dataset->store->methods->get_cost(dataset->store, row, site)) < INFINITY;
  return CENTRIK_OK;
}

centrik_status check_rows_are_served(const call *call, const dataset *dataset,
                                     const solution *solution) {
  const centrik_options *options = &call->options;
  error_state *error_state = dataset->arena->error_state;
  int64_t row = 0;
  TRY(find_unserved_row(dataset, solution, &row));
  if (row < 0) return CENTRIK_OK;
  bool is_graph = options->metric == CENTRIK_METRIC_GRAPH;
  const char *noun = is_graph ? "node" : "row";
  if (is_graph && !options->directed && !solution->has_bounded_labels) {
    return FAIL(error_state, CENTRIK_ERROR_DATA,
                "the graph is disconnected, and the component of node %" PRId64 " has no center",
                row);
  }
  if (call->problem->measures_only) {
    return FAIL(error_state, CENTRIK_ERROR_DATA,
                "%s %" PRId64 " has an infinite cost from every center", noun, row);
  }
  bool has_site = false;
  TRY_SCOPED(dataset->arena, check_row_has_site(dataset, options, row, &has_site));
  if (!has_site) {
    return FAIL(error_state, CENTRIK_ERROR_DATA,
                "%s %" PRId64 " has an infinite cost from every allowed site; give it weight 0, or "
                "allow more outliers",
                noun, row);
  }
  if (solution->has_bounded_labels) {
    return FAIL(error_state, CENTRIK_ERROR_DATA,
                "no assignment was found that meets the size bounds of %d clusters at a finite "
                "cost, though one may exist: the best one leaves %s %" PRId64
                " unserved; raise k or the effort, or widen the bounds",
                solution->k, noun, row);
  }
  return FAIL(error_state, CENTRIK_ERROR_DATA,
              "no centers were found that serve every %s with k = %d: %s %" PRId64
              " has an infinite cost from the best ones; raise k or the effort, or allow more "
              "outliers",
              noun, solution->k, noun, row);
}
