#include "cluster/common/nearest_centers.h"

#include "ops/common/distances.h"
#include "ops/neighbors/neighbors.h"

centrik_status list_nearest_centers(const dataset *dataset, const centrik_options *options,
                                    solution *solution) {
  point_set *centers = NULL;
  neighbor_table *neighbors = NULL;
  ALLOCATE(dataset->arena, neighbors, 1);
  *solution = (struct solution){.k = (int)options->k,
                                .centers = dataset->store->given_centers,
                                .neighbors = neighbors,
                                .converged = true};
  TRY(point_set_create(dataset, solution->k, false, &centers));
  TRY(point_set_write(centers, solution->centers, solution->k));
  TRY(find_neighbors(centers, (int)options->neighbor_count, neighbors));
  TRY(create_nearest_labels(dataset, neighbors, &solution->labels));
  TRY(row_reals_create(dataset, 1, &solution->distances));
  TRY(distances_measure(solution->distances, solution->labels, centers));
  return distances_sum_reduced(solution->distances, &solution->objective);
}
