#include "api/costs.h"

#include "api/sites.h"
#include "api/validation.h"
#include "base/clock.h"
#include "cluster/bounds/size_bounds.h"
#include "data/graph/shortest_paths.h"

static const centrik_matrix *get_only_centers(const call *call) {
  return call->problem->measures_only ? call->options.init_centers : NULL;
}

centrik_status load_costs(call *call) {
  const centrik_options *options = &call->options;
  double start = get_monotonic_seconds();
  centrik_matrix input = *call->rows;
  if (call->problem->measures_only) {
    TRY(check_centers_for_metric(call->rows, options->init_centers, options->metric,
                                 call->job.arena.error_state));
  }
  TRY(matrix_load_into_memory(&call->job, &input));
  if (options->metric == CENTRIK_METRIC_GRAPH) {
    TRY(load_graph(&call->job, &input, options->directed, &call->costs));
  } else {
    cost_requirements requirements = {.only_centers = get_only_centers(call)};
    TRY(load_precomputed_costs(&call->job, &input, requirements, &call->costs));
    TRY(replace_infinite_costs(&call->job, options->weights, &call->costs));
  }
  call->rows = &call->costs.matrix;
  call->cost_seconds = get_monotonic_seconds() - start;
  return CENTRIK_OK;
}

/* Returns a description of the first option that only a matrix supports, or NULL. */
static const char *find_matrix_user(const call *call) {
  const centrik_options *options = &call->options;
  unsigned used_options = call->problem->used_options;
  if (options->neighbor_count) return "a list of nearest centers";
  if (call->problem->measures_only) return used_options & USES_OBJECTIVE ? NULL : "transform";
  if (!(used_options & USES_K) ||
      (call->context->optimizations.always & OPTIMIZATION_DISTANCE_CACHE))
    return call->problem->name;
  if (options->last_k) return "a range of k";
  if (options->checkpoint) return "checkpoint";
  if (options->objective == CENTRIK_OBJECTIVE_LARGEST) return NULL;
  if (has_size_bounds(options)) return "a fit with size bounds";
  if (options->sample) return "sample";
  if (options->algorithm > CENTRIK_ALGORITHM_EAGER) return "an algorithm other than eager";
  bool is_random = options->init == CENTRIK_INIT_DEFAULT || options->init == CENTRIK_INIT_RANDOM;
  return is_random ? NULL : "an init other than random";
}

centrik_status complete_graph_costs(call *call) {
  const centrik_options *options = &call->options;
  double start = get_monotonic_seconds();
  cost_requirements requirements = {.only_centers = get_only_centers(call),
                                    .matrix_user = find_matrix_user(call),
                                    .is_site_by_site = call->problem->quick_is_site_by_site &&
                                                       options->effort == CENTRIK_EFFORT_QUICK &&
                                                       options->outlier_count == 0};
  /* The silhouettes of a range of k need all sites. */
  if (options->candidates.count > 0 && !options->last_k)
    TRY(list_allowed_sites(&call->job.arena, options, &requirements.only_sites));
  TRY(compute_graph_costs(&call->job, options, requirements, &call->costs));
  call->cost_seconds += get_monotonic_seconds() - start;
  return CENTRIK_OK;
}
