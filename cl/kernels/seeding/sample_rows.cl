// Lists the rows that may be sampled: those whose uniform variate is at most weight * value *
// threshold_root^2. The host decides among them in double precision. `values` is 0 if all are 1,
// and `original_rows` is 0 if the rows are not reordered. `listed_count` also counts the rows that
// exceed `capacity`.
#include "common/work_group.cl"
#include "seeding/weighting.cl"

KERNEL sample_rows(WORK_GROUP_PARAMETERS, global const real *values,
                   global const int *original_rows, ulong random_key, real threshold_root,
                   global uint *listed_count, global long *listed_rows, global real *listed_weights,
                   int capacity) {
  DECLARE_WORK_GROUP(work_group);
  points_t chunk;
  while (claim_next_chunk(work_group, &chunk)) {
    FOR_EACH_VECTOR_INDEX(chunk, index) {
      real_v sampling_weights = read_weights(work_group->weights, chunk, index);
      if (values)
        sampling_weights = apply_weights(read_reals(values, chunk, index), sampling_weights);
      int rows[LANES], random_bits[LANES];
      store_v(original_rows ? read_ints(original_rows, chunk, index)
                            : LANE_INDICES + chunk.first + index,
              0, rows);
      for (int lane = 0; lane < LANES; lane++)
        random_bits[lane] = generate_random_bits(random_key, launch.first_row + rows[lane]) >> 40;
      real_v variates = to_real_v(load_v(0, random_bits)) * 0x1p-24f;
      FOR_EACH_SET_BIT(
          mask_to_bits((variates <= sampling_weights * threshold_root * threshold_root) &
                       (sampling_weights > 0)),
          lane) {
        real lanes[LANES];
        store_v(sampling_weights, 0, lanes);
        uint position = atomic_inc(listed_count);
        if (position >= capacity) continue;
        listed_rows[position] = launch.first_row + rows[lane];
        listed_weights[position] = lanes[lane];
      }
    }
  }
}
