// The tile for precomputed costs, in both variants. One side is rows of the block. Each point of
// the other side holds a site index, which is a column of the matrix. The reduced distance is the
// entry at that row and column.

// Returns the offset of a row in the block's values, or of a site within a row.
INLINE long get_entry_offset(work_group_t *work_group, points_t points, int index) {
  if (points.values == work_group->rows.values) return get_point_id(points, index) * points.stride;
  return (int)*get_point_values(points, index);
}

INLINE void find_offsets(work_group_t *work_group, points_t points, int index,
                         long offsets[LANES]) {
  for (int lane = 0; lane < LANES; lane++) {
    offsets[lane] = get_entry_offset(work_group, points, index + lane);
  }
}

// Returns values[offsets[i]] in lane i. Adding 0 converts -0 to 0.
INLINE real_v gather_entries(global const real *values, const long offsets[LANES]) {
  real entries[LANES];
  UNROLL
  for (int lane = 0; lane < LANES; lane++) entries[lane] = values[offsets[lane]];
  return load_v(0, entries) + 0;
}

INLINE panel_t load_panel(work_group_t *work_group, points_t points, global const real *origin) {
  panel_t panel = {points};
  FOR_EACH_VECTOR(v) {
    find_offsets(work_group, points, VECTOR_INDEX(v), panel.offsets[v]);
    long_v relative_offsets = load_v(0, panel.offsets[v]) - panel.offsets[v][0];
    panel.is_consecutive[v] = all(to_int_v(relative_offsets == to_long_v(LANE_INDICES)));
  }
  return panel;
}

INLINE void run_tile(work_group_t *work_group, const panel_t *panel, points_t operands,
                     int tile_size, tile_mode_t mode, tile_t sums) {
  UNROLL
  for (int operand = 0; operand < tile_size; operand++) {
    global const real *values =
        work_group->rows.values + get_entry_offset(work_group, operands, operand);
    FOR_EACH_VECTOR(v) {
      sums[operand][v] = panel->is_consecutive[v] ? load_v(0, values + panel->offsets[v][0]) + 0
                                                  : gather_entries(values, panel->offsets[v]);
    }
  }
}

INLINE void compute_pair_distances(work_group_t *work_group, points_t points, points_t partners,
                                   real_v distances[TILE_VECTORS]) {
  FOR_EACH_VECTOR(v) {
    long offsets[LANES];
    find_offsets(work_group, points, VECTOR_INDEX(v), offsets);
    for (int lane = 0; lane < LANES; lane++) {
      offsets[lane] += get_entry_offset(work_group, partners, VECTOR_INDEX(v) + lane);
    }
    distances[v] = gather_entries(work_group->rows.values, offsets);
  }
}
