// Accumulates the error and the utility of each cluster.
#include "kmeans/cluster_costs.cl"

KERNEL measure_cluster_costs(WORK_GROUP_PARAMETERS, global const real *center_values, int k,
                             real max_cost, real scale_root, ACCUMULATOR_PARAMETERS(costs)) {
  DECLARE_WORK_GROUP(work_group);
  accumulator_t accumulator =
      open_accumulator(work_group, costs_replicas, costs_size, costs_replica_count);
  points_t chunk;
  while (claim_next_chunk(work_group, &chunk)) {
    FOR_EACH_PANEL(chunk, rows) {
      nearest_t nearest =
          find_nearest(work_group, rows, make_points(center_values, k, launch.column_count));
      add_cluster_costs(work_group, accumulator, rows, &nearest, k, max_cost, scale_root);
    }
  }
}
