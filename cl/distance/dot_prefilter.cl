// The dot-product prefilter: an estimate of the squared distance with an error bound, for half the
// arithmetic of the canonical distance.
//
// With x and c relative to a common origin near the data, it estimates |x - c|^2 as |x|^2 + |c|^2 -
// 2 x.c. prepare_dot_operands supplies -2c and |c|^2. With u the unit roundoff and g =
// (column_count + 8) u, the rounding error of the estimate is below g (2 |x|^2 + |c|^2), and that
// of the canonical distance D is below g D. As |c|^2 <= 2 |x|^2 + 2 D, the two differ by less than
// g (4 |x|^2 + 3 D), so a distant center does not widen the bound of any other center.
//
// Below, `norm` is |x|^2.
#include "distance/tile.cl"

#define PREFILTER_PARAMETERS global const real *prefilter_values

typedef struct {
  global const real *origin; // padded with zeros to a multiple of LANES
  global const real *norms;  // |c|^2
  points_t points;           // -2c
  real error;                // slightly more than g
} prefilter_t;

// `values` holds `count` points as prepare_dot_operands writes them.
INLINE prefilter_t open_prefilter(work_group_t *work_group, global const real *values, int count) {
  int column_count = work_group->launch.column_count;
  global const real *norms = values + column_count + MAX_LANES;
  // The excess over g covers the division by 1 - 3g, and rounding in the bounds themselves.
  real error = (column_count + 12) * ROUNDOFF * (1 + 8 * (column_count + 12) * ROUNDOFF);
  prefilter_t prefilter = {values, norms, make_points(norms + count, count, column_count), error};
  return prefilter;
}

// Returns the estimate minus |x|^2, a term that all estimates of one row have in common.
INLINE real_v prefilter_compute_score(prefilter_t prefilter, int point, real_v dot_product) {
  return dot_product + prefilter.norms[point];
}

// Returns the derivative of prefilter_compute_lower_bound with respect to `score`.
INLINE real prefilter_get_lower_slope(prefilter_t prefilter) {
  return 1 - 3 * prefilter.error;
}

// These two bound both the canonical and the exact squared distance.
INLINE real_v prefilter_compute_lower_bound(prefilter_t prefilter, real_v score, real_v norm) {
  return (fma(norm, (real_v)(1 - 4 * prefilter.error), score) - UNDERFLOW) *
         prefilter_get_lower_slope(prefilter);
}

INLINE real_v prefilter_compute_upper_bound(prefilter_t prefilter, real_v score, real_v norm) {
  return (fma(norm, (real_v)(1 + 4 * prefilter.error), score) + UNDERFLOW) *
         (1 + 3 * prefilter.error);
}

// If the exact squared distance of a point exceeds the result, its canonical distance exceeds
// `squared_distance`.
INLINE real_v prefilter_inflate_distance(prefilter_t prefilter, real_v squared_distance) {
  return fma(squared_distance, (real_v)(1 + 3 * prefilter.error), (real_v)UNDERFLOW);
}

// If the canonical distance of a point is at most `squared_distance`, its score is below the
// result.
INLINE real_v prefilter_compute_score_limit(prefilter_t prefilter, real_v squared_distance,
                                            real_v norm) {
  return fma(norm, (real_v)(4 * prefilter.error - 1),
             prefilter_inflate_distance(prefilter, squared_distance));
}
