// Adds the exact sum of weight * value over the rows to the accumulator, one limb in each element.
// If METRIC_DISTANCE is defined, the values are reduced distances and are converted to distances
// first.
#include "common/accumulator.cl"
#include "common/exact_sum.cl"
#include "distance/metrics.cl"

KERNEL sum_weighted_values(WORK_GROUP_PARAMETERS, global const real *values,
                           ACCUMULATOR_PARAMETERS(sum), LIMB_PARAMETERS) {
  DECLARE_WORK_GROUP(work_group);
  long_v sums[MAX_LIMBS];
  for (int limb = 0; limb < limb_count; limb++) sums[limb] = 0;
  points_t chunk;
  while (claim_next_chunk(work_group, &chunk)) {
    FOR_EACH_VECTOR_INDEX(chunk, index) {
      real_v terms = read_reals(values, chunk, index);
#ifdef METRIC_DISTANCE
      terms = reduced_to_distance(terms);
#endif
      terms *= read_weights(work_group->weights, chunk, index);
      limbs_t limbs = split_into_limbs(terms, top_unit, inverse_top_unit);
      for (int limb = 0; limb < limb_count && has_more_limbs(&limbs); limb++) {
        sums[limb] += extract_next_limb(&limbs);
      }
    }
  }
  for (int limb = 0; limb < limb_count; limb++) {
    accumulator_add_reduced(work_group,
                            open_accumulator(work_group, sum_replicas, sum_size, sum_replica_count),
                            limb, reduce_sum_long(sums[limb]));
  }
}
