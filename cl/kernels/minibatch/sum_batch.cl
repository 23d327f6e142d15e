// Computes each cluster's exact sums over its rows of a batch. A task is task_clusters clusters.
// The work-group shares the columns of one cluster at a time, so no addition is atomic.
//
// A cluster has `sum_count` sums, of which each vector has the stride of a grid point:
//
//   weight * x
//   moment * x    only with axes; moment = weight * (x . axis - offset), shifted right
//   moment        only with axes; one number
#include "kmeans/list_scores.cl"

enum { PREFETCH_MEMBERS = 8 };

// Lane i of a vector of a grid point holds columns 2i and 2i + 1. Their sums are stored apart: the
// even columns fill the first half of `sums`, and the odd ones the second.
INLINE void sum_members(global const int *batch, global const batch_member_t *members,
                        global const int *moments, int begin, int end, int column_count,
                        global long *sums) {
  for (int i = LOCAL_ID; i < get_grid_vector_count(column_count); i += GROUP_SIZE) {
    long_v even_sums = 0, odd_sums = 0;
    for (int member = begin; member < end; member++) {
      int_v pairs = get_grid_point(batch, members[member].slot, column_count)[i];
      int factor = moments ? moments[member] : members[member].weight;
      even_sums += to_long_v(pairs << 16 >> 16) * (long)factor;
      odd_sums += to_long_v(pairs >> 16) * (long)factor;
    }
    store_v(even_sums, i, sums);
    store_v(odd_sums, i, sums + get_grid_stride(column_count) / 2);
  }
}

// On this device, cluster c has the members from member_offsets[first_offset + c] to the next
// offset.
KERNEL sum_batch(WORK_GROUP_PARAMETERS, global const int *batch,
                 global const batch_member_t *members, global const int *member_offsets,
                 int first_offset, int k, int task_clusters, global const int *axes,
                 global const int *axis_offsets, global int *moments, int sum_count,
                 global long *sums) {
  DECLARE_WORK_GROUP(work_group);
  int column_count = launch.column_count, stride = get_grid_stride(column_count);
  points_t task;
  while (claim_next_chunk(work_group, &task)) {
    int first_cluster = task.first * task_clusters;
    for (int cluster = first_cluster; cluster < min(first_cluster + task_clusters, k); cluster++) {
      int begin = member_offsets[first_offset + cluster];
      int end = member_offsets[first_offset + cluster + 1];
      for (int member = begin + PREFETCH_MEMBERS;
           IS_CPU_VARIANT && member < min(end + PREFETCH_MEMBERS, member_offsets[first_offset + k]);
           member++)
        prefetch_grid_point(batch, members[member].slot, column_count);
      global long *cluster_sums = sums + (long)cluster * sum_count;
      sum_members(batch, members, 0, begin, end, column_count, cluster_sums);
      if (!axes) continue;
      long moment_sum = 0;
      for (int member = begin + LOCAL_ID; member < end; member += GROUP_SIZE) {
        long dot = compute_grid_dot(get_grid_point(batch, members[member].slot, column_count),
                                    get_grid_point(axes, cluster, column_count), column_count);
        long projection = (dot - axis_offsets[cluster] + (1 << (AXIS_BITS - 1))) >> AXIS_BITS;
        moment_sum += moments[member] =
            (int)(projection * members[member].weight >> PROJECTION_SHIFT);
      }
      moment_sum = reduce_across_group(work_group, REDUCE_SUM, moment_sum);
      if (LOCAL_ID == 0) cluster_sums[2 * stride] = moment_sum;
      sum_members(batch, members, moments, begin, end, column_count, cluster_sums + stride);
    }
  }
}
