#include "cluster/bounds/alternation.h"

#include "data/metric/units.h"

enum { REFRESH_GROWTH = 3 }; /* the lists are refreshed at iterations 0, 1, 4, 13, ... */

centrik_status center_set_create(const alternation *search, center_set *created) {
  *created = (center_set){.cost = INFINITY};
  ALLOCATE(search->dataset->arena, created->points, search->k * search->dataset->column_count);
  ALLOCATE(search->dataset->arena, created->sites, search->k);
  ALLOCATE(search->dataset->arena, created->prices, search->k + 2);
  return CENTRIK_OK;
}

void copy_center_set(const alternation *search, center_set *destination, const center_set *source) {
  size_t price_count = (size_t)search->assignment.transport.cluster_count + 1;
  copy_centers(search->dataset, destination->points, source->points, search->k);
  memcpy(destination->sites, source->sites, (size_t)search->k * sizeof *source->sites);
  memcpy(destination->prices, source->prices, price_count * sizeof *source->prices);
  destination->cost = source->cost;
}

centrik_status alternation_init(alternation *search, const dataset *dataset,
                                const centrik_options *options, const size_bounds *bounds) {
  *search = (alternation){dataset, options, .k = (int)options->k, .min_shift = -1,
                          .random = random_branch(~options->seed, ~UINT64_C(16))};
  TRY(bounded_assignment_init(&search->assignment, dataset, options, bounds));
  TRY(center_set_create(search, &search->centers));
  search->centers.prices = search->assignment.transport.prices;
  return CENTRIK_OK;
}

centrik_status upload_served_labels(const dataset *dataset, const int32_t *labels,
                                    int32_t outlier_label, row_array **created) {
  int32_t *replaced = NULL;
  ALLOCATE(dataset->arena, replaced, dataset->row_count);
  for (int64_t row = 0; row < dataset->row_count; row++)
    replaced[row] = labels[row] < 0 ? outlier_label : labels[row];
  return row_ints_upload(dataset, replaced, created);
}

centrik_status assign_to_centers(alternation *search, assignment_scope scope) {
  TRY(assign_within_bounds(&search->assignment, search->centers.points, scope));
  search->centers.cost = search->assignment.cost;
  return CENTRIK_OK;
}

centrik_status report_alternation(const alternation *search, double fraction) {
  const dataset *dataset = search->dataset;
  double cost = search->centers.cost;
  return job_report(dataset->execution->job, "balancing", fraction,
                    search->assignment.lists.sums_distances ? total_to_input_units(dataset, cost)
                                                            : sse_to_input_units(dataset, cost));
}

/* Moves the centers, and sets *shift to the sum of their squared moves. */
static centrik_status move_and_measure_centers(alternation *search, double *shift) {
  int64_t count = search->k * search->dataset->column_count;
  double *previous = NULL;
  ALLOCATE(search->dataset->arena, previous, count);
  copy_centers(search->dataset, previous, search->centers.points, search->k);
  TRY(search->methods->move_centers(search));
  *shift = 0;
  for (int64_t i = 0; i < count; i++) {
    double difference = search->centers.points[i] - previous[i];
    *shift += difference * difference;
  }
  return CENTRIK_OK;
}

centrik_status run_iteration(alternation *search, assignment_scope scope, double *gain) {
  double previous_cost = search->centers.cost;
  double shift = 0;
  TRY_SCOPED(search->dataset->arena, move_and_measure_centers(search, &shift));
  TRY(assign_to_centers(search, scope));
  *gain = previous_cost - search->centers.cost;
  if (*gain <= search->min_gain * previous_cost || shift <= search->min_shift) *gain = 0;
  return CENTRIK_OK;
}

centrik_status run_alternation(alternation *search, assignment_scope last_scope) {
  int64_t max_iterations = search->options->max_iterations;
  TRY(assign_to_centers(search, max_iterations > 0 ? WITHIN_FRESH_LISTS : last_scope));
  search->converged = false;
  double gain = INFINITY;
  /* After an approximation, the first move is small. */
  int64_t next_refresh = search->methods->approximate ? REFRESH_GROWTH + 1 : 1;
  for (search->iterations = 0; search->iterations < max_iterations && !search->converged;) {
    assignment_scope scope = WITHIN_LISTS;
    if (++search->iterations == next_refresh) {
      scope = WITHIN_FRESH_LISTS;
      next_refresh = next_refresh * REFRESH_GROWTH + 1;
    }
    if (gain == 0 || search->iterations == max_iterations) scope = last_scope;
    TRY(run_iteration(search, scope, &gain));
    search->converged =
        gain == 0 && (scope == last_scope || are_all_centers_listed(&search->assignment.lists));
    TRY(report_alternation(search, (double)search->iterations / (double)(search->iterations + 20)));
  }
  return CENTRIK_OK;
}
