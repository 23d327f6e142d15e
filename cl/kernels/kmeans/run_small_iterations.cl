// Up to assignment_count of Lloyd's iterations in one work-group and one launch, for rows so few
// that a launch takes longer than a pass over them. It runs first_phases of
// kmeans/center_update.cl, and then alternates assignments and updates until the status is no
// longer ITERATION_RUNNING. Its last pass measures the result, which saves the launches for that.
#include "kmeans/center_update.cl"
#include "kmeans/cluster_costs.cl"
#include "kmeans/row_bounds.cl"

// The extra cost of a cached row that is not next to the previous one, in operations.
#define SCATTERED_ROW_OPERATIONS (IS_CPU_VARIANT ? 96 : 0)

// Like select_unpruned_rows, for rows that are in the cache.
// Collective: every work-item of the group must call it.
INLINE points_t select_cached_rows(work_group_t *work_group, points_t chunk,
                                   global const int *labels, global real *bound_gaps,
                                   global const real *decrements, int k) {
  long operations = (long)k * (work_group->launch.column_count + 2);
  points_t rows = chunk;
  if (decrements) rows = select_active_rows(work_group, chunk, labels, bound_gaps, decrements, k);
  if (rows.count * (operations + SCATTERED_ROW_OPERATIONS) > chunk.count * operations) rows = chunk;
  return rows;
}

// Gives a nonzero shift to each cluster that a listed row is about to leave or join.
// Collective: every work-item of the group must call it.
INLINE void mark_changed_clusters(work_group_t *work_group, global const int *labels,
                                  global real *shifts) {
  points_t moved = list_select_rows(work_group, MOVED_ROWS);
  _Pragma("nounroll") for (int i = 0; LOCAL_ID == 0 && i < moved.count; i++) {
    shifts[max(labels[moved.list[i]], 0)] = 1;
    shifts[list_get_storage(work_group, NEW_LABELS)[i]] = 1;
  }
}

// bound_gaps is NULL if none are kept. Unless has_valid_bounds, the first assignment does not read
// them. `distances` gets each row's distance to its center. cost_request is NULL, or the bits of
// max_cost and scale_root as doubles, followed by the zeroed sums of kmeans/cluster_costs.cl.
KERNEL run_small_iterations(WORK_GROUP_PARAMETERS, int first_phases, int assignment_count,
                            global int *labels, ACCUMULATOR_PARAMETERS(sums), LIMB_PARAMETERS,
                            int k, UPDATE_PARAMETERS, global real *bound_gaps, int has_valid_bounds,
                            global real *distances, global long *cost_request) {
  DECLARE_WORK_GROUP(work_group);
  GROUP_SHARED ordered_sum_t ordered_sums[2];
  update_t update =
      open_update(work_group, ordered_sums, sums_replicas, sums_size, sums_replica_count, top_unit,
                  limb_count, k, shard_state, total_sums, transform, previous_k, capacity, centers,
                  next_centers, means, summaries, shifts, decrements);
  points_t all_centers = make_points(centers, k, launch.column_count);
  real max_cost = cost_request ? f64_to_real(cost_request[0]) : 0;
  real scale_root = cost_request ? f64_to_real(cost_request[1]) : 0;
  points_t task;
  while (claim_next_chunk(work_group, &task)) {
    int phases = first_phases;
    bool is_last_pass = false;
    for (int assignment = 1;; assignment++) {
      run_update_phases(&update, phases, 0, k);
      if (is_last_pass) break;
      // Once the status has changed, the centers stay, so the pass moves no row.
      bool is_running = shard_state->iteration.status == ITERATION_RUNNING;
      is_last_pass = !is_running || assignment == assignment_count;
      sums_t sums = OPEN_SUMS(work_group, 0);
      bool reads_bounds = bound_gaps && !is_last_pass && (has_valid_bounds || assignment > 1);
      for (int first = 0; first < work_group->rows.count; first += MAX_CHUNK_ROWS) {
        points_t chunk = slice_points(work_group->rows, first, MAX_CHUNK_ROWS);
        points_t rows = select_cached_rows(work_group, chunk, labels, bound_gaps,
                                           reads_bounds ? decrements : 0, k);
        FOR_EACH_PANEL(rows, panel) {
          nearest_t nearest = find_nearest(work_group, panel, all_centers);
          write_bound_gaps(work_group, bound_gaps, panel, &nearest);
          record_labels(work_group, &sums, panel, nearest.center);
          FOR_EACH_VECTOR(v) {
            if (is_last_pass) write_reals(distances, panel, VECTOR_INDEX(v), nearest.minimum[v]);
          }
          if (is_last_pass && cost_request) {
            accumulator_t costs = {cost_request + 2, !IS_CPU_VARIANT};
            add_cluster_costs(work_group, costs, panel, &nearest, k, max_cost, scale_root);
          }
        }
        mark_changed_clusters(work_group, labels, shifts);
        apply_moves(work_group, &sums);
      }
      close_sums(work_group, &sums);
      synchronize_group();
      update.previous_k = k;
      update.skips_unshifted = assignment > 1;
      phases = (is_running ? UPDATE_MEANS | UPDATE_STATUS : 0) |
               (is_last_pass ? 0 : UPDATE_DECREMENTS | UPDATE_CENTERS);
    }
  }
}
