// Advances applied_counts of the pending rows that no center of the batch can improve, by the
// half-precision prefilter. A launch of cover_rows then handles the other rows.
#include "distance/half_nearest.cl"
#include "kcenter/pending_rows.cl"

KERNEL prefilter_coverage_half(WORK_GROUP_PARAMETERS, HALF_PARAMETERS, int center_count,
                               int first_label, real update_threshold, global real *distances,
                               global int *applied_counts) {
  DECLARE_WORK_GROUP(work_group);
  half_prefilter_t prefilter =
      open_half_prefilter(work_group, half_rows, half_row_norms, half_centers, half_center_norms,
                          half_limits, half_limits_index, half_scale);
  coverage_t coverage = {distances, 0, applied_counts, first_label};
  int end_label = first_label + center_count;
  points_t chunk;
  while (claim_next_chunk(work_group, &chunk)) {
    points_t pending =
        select_pending_rows(work_group, chunk, coverage, end_label, update_threshold);
    FOR_EACH_PANEL(pending, rows) {
      half_nearest_t nearest = find_half_nearest(work_group, &prefilter, rows, center_count);
      if (VECTOR_INDEX(0) >= rows.count) continue;
      real_v min_canonical =
          fma(nearest.lower_bound, (real_v)(1 - prefilter.slack), (real_v)-0x1p-100f);
      int_v may_improve = min_canonical < read_reals(distances, rows, VECTOR_INDEX(0));
      write_ints(applied_counts, rows, VECTOR_INDEX(0),
                 may_improve ? (int_v)first_label : (int_v)end_label);
    }
  }
}
