// Labels each row with its nearest center by the distance tile, and updates the cluster sums.
//
// USES_PREFILTER  1 to compute canonical distances only for the rows that the dot-product prefilter
//                 leaves ambiguous
#include "kmeans/row_bounds.cl"

// Records the labels that the prefilter decides, and returns the other rows.
// Collective: every work-item of the group must call it.
INLINE points_t assign_by_prefilter(work_group_t *work_group, points_t rows, prefilter_t prefilter,
                                    sums_t *sums, global real *bound_gaps) {
  list_clear(work_group, AMBIGUOUS_ROWS);
  FOR_EACH_PANEL(rows, panel) {
    nearest_t nearest = prefilter_nearest(work_group, panel, prefilter);
    FOR_EACH_VECTOR(v) {
      mask_v ambiguous = nearest.minimum[v] >= nearest.second[v];
      list_add(work_group, AMBIGUOUS_ROWS, panel, VECTOR_INDEX(v), ambiguous);
      nearest.center[v] = ambiguous ? (mask_v)KEEP_LABEL : nearest.center[v];
    }
    write_bound_gaps(work_group, bound_gaps, panel, &nearest);
    record_labels(work_group, sums, panel, nearest.center);
  }
  return list_select_rows(work_group, AMBIGUOUS_ROWS);
}

// bound_gaps is NULL if none are kept. `decrements` is NULL if they are to be written but not read.
KERNEL assign_tiled(WORK_GROUP_PARAMETERS, ASSIGNMENT_PARAMETERS, PREFILTER_PARAMETERS,
                    global real *bound_gaps, global const real *decrements) {
  DECLARE_WORK_GROUP(work_group);
  sums_t sums = OPEN_SUMS(work_group, state);
  points_t centers = make_points(center_values, k, launch.column_count);
  points_t chunk;
  while (claim_next_chunk(work_group, &chunk)) {
    points_t rows = select_unpruned_rows(work_group, chunk, &sums, bound_gaps, decrements, k);
    if (USES_PREFILTER)
      rows = assign_by_prefilter(work_group, rows, open_prefilter(work_group, prefilter_values, k),
                                 &sums, bound_gaps);
    assign_canonically(work_group, rows, centers, &sums, bound_gaps);
    apply_moves(work_group, &sums);
  }
  close_sums(work_group, &sums);
}
