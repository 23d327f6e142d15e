// The centers of sparse rows are mostly zeros, so a center's update visits only the columns in
// which its present or next value is not 0.

// Returns the lanes of [column, column + LANES) in which `center` or the next center is not 0. The
// latter is `next_center`, or with from_sums the cluster's mean.
INLINE uint find_nonzero_lanes(const update_t *update, int cluster, bool from_sums, int column) {
  const sum_reader_t *sums = &update->sums;
  long offset = (long)cluster * update->column_count + column;
  int count = update->column_count - column;
  mask_v is_nonzero = load_padded(update->centers + offset, count) != 0;
  if (!from_sums) {
    is_nonzero |= load_padded(update->next_centers + offset, count) != 0;
    return mask_to_bits(is_nonzero);
  }
  long_v bits = 0;
  global const long *limbs = sums->replicas + get_sum_offset(sums, cluster, column);
  for (int limb = 0; limb < sums->limb_count; limb++, limbs += sums->limb_stride) {
    PASTE(ulong, LANES) total = 0;
    for (int i = 0; i < sums->replica_count; i++)
      total += load_v(0, (global const ulong *)limbs + i * sums->replica_size);
    bits |= PASTE(as_long, LANES)(total);
  }
  return mask_to_bits((is_nonzero | to_mask_v(bits != 0)) & to_mask_v(LANE_INDICES < count));
}

// Collective. Writes the columns of find_nonzero_lanes to update->columns in ascending order, and
// returns their count. With from_sums, it also clears the cluster's next center.
INLINE int list_columns(const update_t *update, int cluster, bool from_sums) {
  int column_count = update->column_count;
  int range = (column_count + GROUP_SIZE * LANES - 1) / (GROUP_SIZE * LANES) * LANES;
  int first = LOCAL_ID * range, end = min(first + range, column_count), count = 0;
#if !IS_CPU_VARIANT
  // Each work-item lists one range of columns, after those of the lower work-items.
  local long *counts = update->work_group->shared->reduction_values;
  for (int column = first; column < end; column += LANES)
    count += popcount(find_nonzero_lanes(update, cluster, from_sums, column));
  synchronize_group();
  counts[LOCAL_ID] = count;
  synchronize_group();
  count = 0;
  for (int i = 0; i < LOCAL_ID; i++) count += counts[i];
#endif
  for (int column = first; column < end; column += LANES) {
    uint lanes = find_nonzero_lanes(update, cluster, from_sums, column);
    compress_lanes(LANE_INDICES + column, lanes, update->columns + count);
    count += popcount(lanes);
  }
  global real *next_center = update->next_centers + (long)cluster * column_count;
  FOR_EACH_SHARED_INDEX(j, from_sums ? column_count : 0) next_center[j] = 0;
  return reduce_across_group(update->work_group, REDUCE_MAX, count);
}
