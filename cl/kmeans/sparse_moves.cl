// move_rows of kmeans/cluster_sums.cl for sparse rows: only a row's entries change the sums.

// Moves LANES terms, times `weight`, from the sums of cluster `from` to those of `to`. Only the
// first `count` are stored, and term i belongs to columns[i].
INLINE void move_sparse_terms(const sums_t *sums, int from, int to, real_v terms,
                              global const real *weight, const int columns[LANES], int count,
                              long limb_stride) {
  long cluster_size = sums->limb_count * limb_stride;
  real_v factor = weight ? *weight : 1, rounded = terms * factor;
  FOR_EACH_INDEX(part, weight ? 2 : 1) {
    limbs_t limbs = split_into_limbs(part == 0 ? rounded : fma(terms, factor, -rounded),
                                     sums->top_unit, sums->inverse_top_unit);
    for (int limb = 0; limb < sums->limb_count && has_more_limbs(&limbs); limb++) {
      long values[LANES], offset = MAX_LANES + limb * limb_stride;
      long_v limb_values = extract_next_limb(&limbs);
      store_v(limb_values, 0, values);
      FOR_EACH_SET_BIT(mask_to_bits(to_mask_v(limb_values != 0)) & ((1u << count) - 1), lane) {
        long index = offset + columns[lane];
        accumulator_add(sums->accumulator, index + to * cluster_size, values[lane]);
        if (from >= 0)
          accumulator_add(sums->accumulator, index + from * cluster_size, -values[lane]);
      }
    }
  }
}

// Prefetches the first two limbs of the sums that a move changes, which are scattered.
INLINE void prefetch_sums(const sums_t *sums, const sparse_point_t *point, int from, int to,
                          long limb_stride) {
  long cluster_size = sums->limb_count * limb_stride;
  FOR_EACH_INDEX(i, point->entry_count) {
    global const long *limbs = sums->accumulator.values + MAX_LANES + point->entries[i].column;
    FOR_EACH_INDEX(limb, min(sums->limb_count, 2)) {
      prefetch_line(limbs + to * cluster_size + limb * limb_stride);
      if (from >= 0) prefetch_line(limbs + from * cluster_size + limb * limb_stride);
    }
  }
}

// Each work-item moves whole rows. A row's weight is one more entry, in the column after the last.
INLINE void move_rows(work_group_t *work_group, sums_t sums, points_t moved,
                      global const real *weights) {
  int column_count = work_group->launch.column_count;
  real weight_unit = sums.top_unit * (LIMB_RADIX / 2);
  for (int i = LOCAL_ID; i < moved.count; i += GROUP_SIZE) {
    int row = moved.list[i];
    sparse_point_t point = get_sparse_point(moved.values, row);
    int from = sums.labels[row], to = list_get_storage(work_group, NEW_LABELS)[i];
    if (IS_CPU_VARIANT) prefetch_sums(&sums, &point, from, to, get_limb_stride(column_count));
    for (int first = 0; first <= point.entry_count; first += LANES) {
      real terms[LANES];
      int columns[LANES];
      UNROLL
      for (int lane = 0; lane < LANES; lane++) {
        bool is_entry = first + lane < point.entry_count;
        terms[lane] = is_entry ? point.entries[first + lane].value : weight_unit;
        columns[lane] = is_entry ? (int)point.entries[first + lane].column : column_count;
      }
      move_sparse_terms(&sums, from, to, load_v(0, terms), weights ? weights + row : 0, columns,
                        min(point.entry_count + 1 - first, LANES), get_limb_stride(column_count));
    }
  }
}
