#include "cluster/common/labelling.h"

#include "cluster/kmeans/fit.h"
#include "ops/common/distances.h"
#include "ops/kcenter/coverage.h"

centrik_status label_by_centers(const dataset *dataset, solution *solution) {
  if (dataset->store->path_finder || dataset->has_site_points) {
    coverage *coverage = NULL;
    TRY(coverage_create(dataset, solution->k, NULL, &coverage));
    coverage_add_sites(coverage, (centrik_row_list){solution->center_rows, solution->k});
    return coverage_label(coverage, &solution->labels, &solution->distances);
  }
  TRY(row_reals_create(dataset, 1, &solution->distances));
  return assign_once(dataset, solution);
}

centrik_status measure_objective(centrik_objective objective, solution *solution) {
  int64_t row = 0;
  if (objective == CENTRIK_OBJECTIVE_LARGEST)
    return distances_find_farthest(solution->distances, &row, &solution->objective);
  return objective == CENTRIK_OBJECTIVE_SUM
             ? distances_sum(solution->distances, &solution->objective)
             : distances_sum_reduced(solution->distances, &solution->objective);
}
