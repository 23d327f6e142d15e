// Saturates a device to measure its peak bandwidth or arithmetic rate. Each work-item reads
// read_count * CHAINS distinct vectors, then applies `fma_count` fused multiply-adds to each sum.
//
//   CHAINS  independent sums in a work-item
#include "common/work_group.cl"

KERNEL measure_peak_rate(global const real_v *values, int read_count, int fma_count, real factor,
                         global real_v *results) {
  real_v sums[CHAINS];
  UNROLL
  for (int chain = 0; chain < CHAINS; chain++) sums[chain] = factor * (real)chain;
  values += get_group_id(0) * read_count * CHAINS * GROUP_SIZE + get_local_id(0);
  for (int i = 0; i < read_count; i++, values += CHAINS * GROUP_SIZE) {
    UNROLL
    for (int chain = 0; chain < CHAINS; chain++) sums[chain] += values[chain * GROUP_SIZE];
  }
  for (int i = 0; i < fma_count; i++) {
    UNROLL
    for (int chain = 0; chain < CHAINS; chain++)
      sums[chain] = fma(sums[chain], (real_v)factor, (real_v)factor);
  }
  UNROLL
  for (int chain = 1; chain < CHAINS; chain++) sums[0] += sums[chain];
  results[get_global_id(0)] = sums[0];
}
