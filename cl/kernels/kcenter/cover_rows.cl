// Moves each row to the nearest of a batch of new centers if that is nearer than its current one.
//
// The centers have the labels from first_label on. applied_counts[row] is the number of centers
// that the row has been compared with. A row is left stale if its distance is below
// update_threshold or its weight is 0; with update_threshold < 0, no row is.
//
// USES_PREFILTER  1 to exclude centers by the dot-product prefilter. The GPU variant then only
//                 advances applied_counts of the rows that no center can improve, and leaves the
//                 rest to a launch with 0: PoCL takes minutes to compile both as one kernel.
#include "distance/nearest.cl"
#include "kcenter/pending_rows.cl"

enum { SINGLE_CANDIDATE_ROWS = FIRST_FREE_LIST, AMBIGUOUS_ROWS, CANDIDATE_CENTERS };

// For the vector of rows at `index`, stores `distance` and the label of the batch's `center` in the
// lanes where `distance` is below the current one.
INLINE void store_if_nearer(coverage_t coverage, points_t rows, int index, real_v distance,
                            int_v center) {
  real_v current = read_reals(coverage.distances, rows, index);
  if (!mask_to_bits((distance < current) & get_active_lanes(rows, index))) return;
  int_v label = read_ints(coverage.labels, rows, index);
  write_ints(coverage.labels, rows, index,
             to_int_v(distance < current) ? center + coverage.first_label : label);
  write_reals(coverage.distances, rows, index, MIN(distance, current));
}

// In the CPU variant, lists the rows that only one center can improve in SINGLE_CANDIDATE_ROWS,
// with that center stored temporarily in applied_counts, and those that several can in
// AMBIGUOUS_ROWS. Collective: every work-item of the group must call it.
INLINE void prefilter_rows(work_group_t *work_group, points_t rows, prefilter_t prefilter,
                           coverage_t coverage) {
  list_clear(work_group, SINGLE_CANDIDATE_ROWS);
  list_clear(work_group, AMBIGUOUS_ROWS);
  FOR_EACH_PANEL(rows, panel_rows) {
    panel_t panel = load_panel(work_group, panel_rows, prefilter.origin);
    nearest_t nearest =
        reduce_nearest(work_group, &panel, prefilter.points, DOT_PRODUCT, prefilter);
    FOR_EACH_VECTOR(v) {
      int index = VECTOR_INDEX(v);
      if (index >= panel_rows.count) continue;
      real_v current = read_reals(coverage.distances, panel_rows, index), norm = panel.norms[v];
      real_v second = prefilter_compute_lower_bound(prefilter, nearest.second[v], norm);
      mask_v may_improve =
          prefilter_compute_lower_bound(prefilter, nearest.minimum[v], norm) < current;
      mask_v has_one_candidate =
          (prefilter_compute_upper_bound(prefilter, nearest.minimum[v], norm) < second) |
          (current <= second);
      if (!IS_CPU_VARIANT) {
        int_v applied_count = to_int_v(may_improve) ? (int_v)0 : (int_v)prefilter.points.count;
        write_ints(coverage.applied_counts, panel_rows, index,
                   coverage.first_label + applied_count);
        continue;
      }
      write_ints(coverage.applied_counts, panel_rows, index, to_int_v(nearest.center[v]));
      list_add(work_group, SINGLE_CANDIDATE_ROWS, panel_rows, index,
               may_improve & has_one_candidate);
      list_add(work_group, AMBIGUOUS_ROWS, panel_rows, index, may_improve & ~has_one_candidate);
    }
  }
}

// Compares each row with the one center that prefilter_rows stored in applied_counts.
// Collective: every work-item of the group must call it.
INLINE void apply_single_candidates(work_group_t *work_group, points_t rows, points_t centers,
                                    coverage_t coverage) {
  global int *candidates = list_get_storage(work_group, CANDIDATE_CENTERS);
  for (int index = LOCAL_ID; index < rows.count; index += GROUP_SIZE) {
    candidates[index] = coverage.applied_counts[get_point_id(rows, index)];
  }
  synchronize_group();
  FOR_EACH_PANEL(rows, panel_rows) {
    points_t panel_centers =
        select_points(centers, candidates + panel_rows.first, panel_rows.count);
    real_v distances[TILE_VECTORS];
    compute_pair_distances(work_group, panel_rows, panel_centers, distances);
    FOR_EACH_VECTOR(v) {
      if (VECTOR_INDEX(v) >= panel_rows.count) continue;
      store_if_nearer(coverage, panel_rows, VECTOR_INDEX(v), distances[v],
                      read_ints(coverage.applied_counts, panel_rows, VECTOR_INDEX(v)));
    }
  }
}

KERNEL cover_rows(WORK_GROUP_PARAMETERS, global const real *center_values, int center_count,
                  PREFILTER_PARAMETERS, int first_label, real update_threshold,
                  global real *distances, global int *labels, global int *applied_counts) {
  DECLARE_WORK_GROUP(work_group);
  coverage_t coverage = {distances, labels, applied_counts, first_label};
  points_t centers = make_points(center_values, center_count, launch.column_count);
  int end_label = first_label + center_count;
  points_t chunk;
  while (claim_next_chunk(work_group, &chunk)) {
    points_t pending =
        select_pending_rows(work_group, chunk, coverage, end_label, update_threshold);
    points_t rows = pending;
#if USES_PREFILTER
    prefilter_rows(work_group, pending, open_prefilter(work_group, prefilter_values, center_count),
                   coverage);
    if (!IS_CPU_VARIANT) continue;
    apply_single_candidates(work_group, list_select_rows(work_group, SINGLE_CANDIDATE_ROWS),
                            centers, coverage);
    rows = list_select_rows(work_group, AMBIGUOUS_ROWS);
#endif
    FOR_EACH_PANEL(rows, panel_rows) {
      nearest_t nearest = find_nearest(work_group, panel_rows, centers);
      FOR_EACH_VECTOR(v) {
        if (VECTOR_INDEX(v) >= panel_rows.count) continue;
        store_if_nearer(coverage, panel_rows, VECTOR_INDEX(v), nearest.minimum[v],
                        to_int_v(nearest.center[v]));
      }
    }
    synchronize_group();
    FOR_EACH_VECTOR_INDEX(pending, index) {
      write_ints(applied_counts, pending, index, (int_v)end_label);
    }
  }
}
