// What the sparse tiles and kernels share. `work_group->rows.values` is a buffer of packed rows.
//
// SPARSE_TILE  a SPARSE_TILE_ value; undefined if the rows are dense
#include "common/work_group.cl"
#include "distance/metrics.cl"

#if SPARSE_TILE
#include "distance/sparse/packed_rows.h"

#define FOR_EACH_INDEX(i, count) _Pragma("nounroll") for (int i = 0; i < (count); i++)

// Returns the reduced distances for sums of differences. Under OPERATOR_JACCARD those count the
// columns that are true in exactly one point.
INLINE real_v finalize_sparse_distances(real_v differences, real_v norm_sums) {
  if (METRIC_OPERATOR != OPERATOR_JACCARD) return differences;
  return divide_by_count(differences, MAX((norm_sums + differences) * 0.5f, (real_v)1));
}

INLINE sparse_point_t get_selected_point(points_t points, int index) {
  return get_sparse_point(points.values, get_point_id(points, index));
}

// Returns the canonical distances from packed points [index, index + LANES) to `partners`: to those
// at the same indices if partner_step is 1, and to the first if it is 0. Lanes past the end are 0.
INLINE real_v compute_packed_distances(points_t points, int index, points_t partners,
                                       int partner_step) {
  real differences[LANES], norm_sums[LANES];
  store_v((real_v)0, 0, differences);
  store_v((real_v)0, 0, norm_sums);
  FOR_EACH_INDEX(lane, min(LANES, points.count - index)) {
    sparse_point_t point = get_selected_point(points, index + lane);
    sparse_point_t partner = get_selected_point(partners, (index + lane) * partner_step);
    differences[lane] = sum_sparse_differences(METRIC_OPERATOR, &point, &partner);
    norm_sums[lane] = point.norm.high + partner.norm.high;
  }
  return finalize_sparse_distances(load_v(0, differences), load_v(0, norm_sums));
}
#endif
