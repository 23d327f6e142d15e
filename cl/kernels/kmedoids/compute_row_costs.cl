// Converts each row's distances to its two nearest medoids into row_costs. sums[0] receives the
// total cost, and sums[MAX_LANES + m] the increase of the total if medoid m is removed.
//
// If second_distances is NULL, labels are frozen: each row's costs are (0, max_row_cost), so that
// compute_swap_deltas sums unclamped costs.
#include "common/accumulator.cl"
#include "kmedoids/costs.cl"

KERNEL compute_row_costs(WORK_GROUP_PARAMETERS, COST_SCALE_PARAMETERS, global const int *labels,
                         global const real *distances, global const real *second_distances,
                         global long2 *row_costs, ACCUMULATOR_PARAMETERS(sums)) {
  DECLARE_WORK_GROUP(work_group);
  accumulator_t accumulator =
      open_accumulator(work_group, sums_replicas, sums_size, sums_replica_count);
  cost_scale_t scale = {inverse_unit_root, max_row_cost};
  long_v total = 0;
  points_t chunk;
  while (claim_next_chunk(work_group, &chunk)) {
    FOR_EACH_VECTOR_INDEX(chunk, index) {
      real_v weight = read_weights(work_group->weights, chunk, index);
      real_v second_distance =
          second_distances ? read_reals(second_distances, chunk, index) : (real_v)INFINITY;
      long_v cost = compute_cost(scale, read_reals(distances, chunk, index), weight);
      long nearest_costs[LANES], second_costs[LANES];
      store_v(cost, 0, nearest_costs);
      store_v(compute_cost(scale, second_distance, weight), 0, second_costs);
      total += cost;
      for (int lane = 0; lane < min(LANES, chunk.count - index); lane++) {
        int row = chunk.first + index + lane;
        row_costs[row] = (long2)(second_distances ? nearest_costs[lane] : 0, second_costs[lane]);
        accumulator_add(accumulator, MAX_LANES + labels[row],
                        second_costs[lane] - nearest_costs[lane]);
      }
    }
  }
  accumulator_add_reduced(work_group, accumulator, 0, reduce_sum_long(total));
}
