// The k-medoids cost of a row: its weight times its distance, as an integer number of fixed-point
// units. Sums of costs are exact in any order, so a swap's delta is exactly the change of the
// total. Costs saturate at max_row_cost, which the host keeps above the total.
#include "distance/metrics.cl"

#define COST_SCALE_PARAMETERS real inverse_unit_root, real max_row_cost

typedef struct {
  real inverse_unit_root; // sqrt(1 / unit), a power of two; its square may overflow `real`
  real max_row_cost;
} cost_scale_t;

// Returns the costs of rows at these reduced distances, before truncate_costs. Non-decreasing in
// reduced_distance.
INLINE real_v compute_real_cost(cost_scale_t scale, real_v reduced_distance, real_v weight) {
  real_v cost = reduced_to_distance(reduced_distance) * scale.inverse_unit_root * weight *
                scale.inverse_unit_root;
  cost = MIN(cost, (real_v)scale.max_row_cost);
  return weight > 0 ? cost : (real_v)0;
}

// Rounds costs in [0, 2^62) toward zero. Each result converts back to a `real` exactly.
INLINE long_v truncate_costs(real_v costs) {
#if IS_CPU_VARIANT && defined(__AVX2__) && !defined(__AVX512DQ__) && REAL_BITS == 32
  // AVX2 converts one lane at a time. This shifts the significand down from bit 62 instead.
  int_v bits = as_mask_v(costs) & INT_MAX;
  int_v shifts = 189 - (bits >> 23);
  return to_long_v((bits & 0x7FFFFF) | 0x800000) << 39 >> to_long_v(MIN(shifts, (int_v)63));
#else
  return to_long_v(costs);
#endif
}

INLINE long_v compute_cost(cost_scale_t scale, real_v reduced_distance, real_v weight) {
  return truncate_costs(compute_real_cost(scale, reduced_distance, weight));
}
