// Accumulators: arrays of 64-bit integers that work-groups add to and the host sums. Integer
// addition is associative, so the sums are the same on every device.
//
// Each work-group has its own replica of the array if memory allows. Otherwise, and in the GPU
// variant, additions are atomic.
#include "common/work_group.cl"

// The kernel parameters that ACCUMULATOR_ARGUMENTS fills and open_accumulator takes.
#define ACCUMULATOR_PARAMETERS(name)                                                               \
  global long *name##_replicas, long name##_size, int name##_replica_count

typedef __typeof__(((long_v)0).lo) half_long_v;

typedef struct {
  global long *values;
  bool is_shared; // other work-items add to the same replica
} accumulator_t;

// Returns this work-group's replica, of `size` values.
INLINE accumulator_t open_accumulator(const work_group_t *work_group, global long *replicas,
                                      long size, int replica_count) {
  accumulator_t accumulator = {replicas + (int)work_group->index % replica_count * size,
                               !IS_CPU_VARIANT || replica_count < work_group->count};
  return accumulator;
}

#if !IS_CPU_VARIANT && defined(cl_khr_int64_base_atomics)
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
INLINE void add_atomically(global long *destination, long value) {
  if (value) atom_add(destination, value);
}
#else
// Emulates a 64-bit atomic addition with two 32-bit ones and a carry.
INLINE void add_atomically(global long *destination, long value) {
  volatile global uint *words = (volatile global uint *)destination;
  uint low = (uint)value, high = (uint)((ulong)value >> 32);
  if (low) high += atomic_add(words, low) + low < low;
  if (high) atomic_add(words + 1, high);
}
#endif

INLINE void accumulator_add(accumulator_t accumulator, long index, long value) {
  if (accumulator.is_shared) {
    add_atomically(accumulator.values + index, value);
  } else {
    accumulator.values[index] += value;
  }
}

// Adds lane i of `values` to element index + i * stride, atomically.
INLINE void accumulator_add_strided(accumulator_t accumulator, long index, long_v values,
                                    int stride) {
  long lanes[LANES];
  store_v(values, 0, lanes);
  for (int lane = 0; lane < LANES; lane++)
    add_atomically(accumulator.values + index + lane * stride, lanes[lane]);
}

// Adds lane i of `values` to element index + i. `index` must be a multiple of LANES, and the lanes
// from `count` on must be 0.
INLINE void accumulator_add_lanes(accumulator_t accumulator, long index, long_v values, int count) {
  if (accumulator.is_shared) {
    accumulator_add_strided(accumulator, index, values, 1);
  } else if (count <= LANES / 2) {
    *(global half_long_v *)(accumulator.values + index) += values.lo;
  } else {
    *(global long_v *)(accumulator.values + index) += values;
  }
}

// Sums `value` over the work-group and adds the sum to element `index`.
// Collective: every work-item of the group must call it.
INLINE void accumulator_add_reduced(work_group_t *work_group, accumulator_t accumulator, long index,
                                    long value) {
  long sum = reduce_across_group(work_group, REDUCE_SUM, value);
  if (LOCAL_ID == 0) add_atomically(accumulator.values + index, sum);
}
