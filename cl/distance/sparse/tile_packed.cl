// The tile for sparse rows in which both sides are packed rows.
//
// The CPU variant scatters the panel into a table with a slot for each column that is non-zero in
// any of its points. An operand's entry then costs one vector operation for LANES distances:
//
//   slots[column] -> table[slot]   PANEL_ROWS values; slot 0 is all zeros
//
// The table stays in the work-group's scratch memory until the next load_panel clears it. The GPU
// variant has too many work-groups for that, and merges the entries of each pair.

#if IS_CPU_VARIANT
typedef struct {
  global int *slots;   // by column
  global int *columns; // by slot; entry 0 is the last slot in use
  global real_v *table;
} panel_table_t;

INLINE panel_table_t open_panel_table(work_group_t *work_group) {
  int column_count = work_group->launch.column_count;
  global int *slots = (global int *)work_group->panel_store;
  panel_table_t panel_table = {slots, slots + column_count,
                               (global real_v *)(slots + get_slot_map_size(column_count))};
  return panel_table;
}

INLINE panel_t load_panel(work_group_t *work_group, points_t points, global const real *origin) {
  panel_table_t scratch = open_panel_table(work_group);
  for (int slot = scratch.columns[0]; slot > 0; slot--) {
    scratch.slots[scratch.columns[slot]] = 0;
    FOR_EACH_VECTOR(v) scratch.table[slot * TILE_VECTORS + v] = 0;
  }
  real norms[PANEL_ROWS];
  FOR_EACH_VECTOR(v) store_v((real_v)0, v, norms);
  int last_slot = 0;
  FOR_EACH_INDEX(index, points.count) {
    sparse_point_t point = get_selected_point(points, index);
    norms[index] = point.norm.high;
    for (int i = 0; i < point.entry_count; i++) {
      int column = point.entries[i].column, slot = scratch.slots[column];
      scratch.columns[last_slot + 1] = column;
      last_slot += slot == 0;
      scratch.slots[column] = slot |= last_slot & -(slot == 0);
      ((global real *)scratch.table)[slot * PANEL_ROWS + index] = point.entries[i].value;
    }
  }
  scratch.columns[0] = last_slot;
  panel_t panel = {points};
  FOR_EACH_VECTOR(v) panel.norms[v] = load_v(v, norms);
  return panel;
}

// Stores the distances from the panel to the first of `operands`.
INLINE void compute_operand_distances(work_group_t *work_group, const panel_t *panel,
                                      points_t operands, real_v *distances) {
  panel_table_t scratch = open_panel_table(work_group);
  sparse_point_t operand = get_selected_point(operands, 0);
  real_v overlaps[TILE_VECTORS];
  FOR_EACH_VECTOR(v) overlaps[v] = 0;
  for (int i = 0; i < operand.entry_count; i++) {
    global const real_v *values =
        scratch.table + scratch.slots[operand.entries[i].column] * TILE_VECTORS;
    real_v value = operand.entries[i].value;
    FOR_EACH_VECTOR(v) {
      overlaps[v] = ADD_OVERLAP(METRIC_OPERATOR, real_v, overlaps[v], values[v], value);
    }
  }
  uint cancelled_vectors = 0;
  FOR_EACH_VECTOR(v) {
    real_v norm_sums = panel->norms[v] + operand.norm.high;
    real_v differences = SUBTRACT_OVERLAP(norm_sums, overlaps[v]);
    cancelled_vectors |= (mask_to_bits(HAS_CANCELLED(norm_sums, differences)) != 0) << v;
    distances[v] = finalize_sparse_distances(differences, norm_sums);
  }
  FOR_EACH_SET_BIT(cancelled_vectors, v) {
    distances[v] = compute_packed_distances(panel->points, VECTOR_INDEX(v), operands, 0);
  }
}
#else
INLINE panel_t load_panel(work_group_t *work_group, points_t points, global const real *origin) {
  panel_t panel = {points};
  return panel;
}

INLINE void compute_operand_distances(work_group_t *work_group, const panel_t *panel,
                                      points_t operands, real_v *distances) {
  FOR_EACH_INDEX(v, TILE_VECTORS) {
    distances[v] = compute_packed_distances(panel->points, VECTOR_INDEX(v), operands, 0);
  }
}
#endif

INLINE void run_tile(work_group_t *work_group, const panel_t *panel, points_t operands,
                     int tile_size, tile_mode_t mode, tile_t sums) {
  synchronize_group(); // as in the dense tile, which callers rely on to order reads before writes
  clear_tile(sums, tile_size);
  FOR_EACH_INDEX(operand, min(tile_size, operands.count)) {
    compute_operand_distances(work_group, panel, slice_points(operands, operand, 1), sums[operand]);
  }
}

INLINE void compute_pair_distances(work_group_t *work_group, points_t points, points_t partners,
                                   real_v distances[TILE_VECTORS]) {
  FOR_EACH_INDEX(v, TILE_VECTORS) {
    distances[v] = compute_packed_distances(points, VECTOR_INDEX(v), partners, 1);
  }
}
