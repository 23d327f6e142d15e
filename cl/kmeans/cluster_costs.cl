// Two fixed-point costs for each of k clusters: its error, the weighted distances from its rows to
// its center; and its utility, how much those would grow at their second nearest center. The
// accumulator holds the errors, then the utilities.
#include "common/accumulator.cl"
#include "distance/nearest.cl"

// Adds the costs of a panel. A row adds at most max_cost to each. scale_root is the square root of
// the fixed-point scale.
INLINE void add_cluster_costs(work_group_t *work_group, accumulator_t accumulator, points_t rows,
                              const nearest_t *nearest, int k, real max_cost, real scale_root) {
  FOR_EACH_VECTOR(v) {
    real_v weight = read_weights(work_group->weights, rows, VECTOR_INDEX(v));
    real_v error = nearest->minimum[v] * weight;
    real_v utility = (nearest->second[v] - nearest->minimum[v]) * weight;
    real errors[LANES], utilities[LANES];
    mask_t labels[LANES];
    store_v(MIN(error, max_cost) * scale_root * scale_root, 0, errors);
    store_v(MIN(utility, max_cost) * scale_root * scale_root, 0, utilities);
    store_v(nearest->center[v], 0, labels);
    _Pragma("nounroll") for (int lane = 0; lane < min(LANES, rows.count - VECTOR_INDEX(v));
                             lane++) {
      accumulator_add(accumulator, labels[lane], (long)errors[lane]);
      accumulator_add(accumulator, k + labels[lane], (long)utilities[lane]);
    }
  }
}
