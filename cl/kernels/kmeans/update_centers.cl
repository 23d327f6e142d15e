// Runs phases of kmeans/center_update.cl. A task is clusters_per_task clusters. A launch of one
// task can run all phases; otherwise those that run once need a launch of one task of their own.
#include "kmeans/center_update.cl"
#include "kmeans/stop_flag.cl"

KERNEL update_centers(WORK_GROUP_PARAMETERS, int phases, int clusters_per_task,
                      ACCUMULATOR_PARAMETERS(sums), real top_unit, int limb_count, int k,
                      UPDATE_PARAMETERS) {
  DECLARE_WORK_GROUP(work_group);
  GROUP_SHARED ordered_sum_t ordered_sums[2];
  update_t update =
      open_update(work_group, ordered_sums, sums_replicas, sums_size, sums_replica_count, top_unit,
                  limb_count, k, shard_state, total_sums, transform, previous_k, capacity, centers,
                  next_centers, means, summaries, shifts, decrements);
  skip_launch_if_stopped(work_group, &shard_state->iteration);
  points_t task;
  while (claim_next_chunk(work_group, &task)) {
    int first = task.first * clusters_per_task;
    run_update_phases(&update, phases, first, min(first + clusters_per_task, k));
  }
}
