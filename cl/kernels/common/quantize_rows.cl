// Quantizes the rows into the panels of distance/quantized_prefilter.cl. Position i holds row
// order[i], or row i if `order` is 0.
#include "distance/row_quantization.cl"

// `origin` is padded with zeros to a multiple of LANES.
KERNEL quantize_rows(WORK_GROUP_PARAMETERS, global const int *order, global const real *origin,
                     real scale, global int_v *quantized_rows) {
  DECLARE_WORK_GROUP(work_group);
  points_t ordered_rows = select_points(work_group->rows, order, launch.block_row_count);
  points_t chunk;
  while (claim_next_chunk(work_group, &chunk)) {
    FOR_EACH_PANEL(chunk, positions) {
      global int_v *panel = quantized_rows + get_quantized_panel_offset(
                                                 positions.first, (launch.column_count + 1) / 2);
      points_t rows = slice_points(ordered_rows, positions.first, positions.count);
      prefetch_next_panel(ordered_rows, rows, launch.column_count);
      rows = load_rows(work_group, rows);
      for (int v = 0; v < TILE_VECTORS; v++) {
        lane_rows_t lanes;
        find_lane_rows(rows, VECTOR_INDEX(v), &lanes);
        quantize_vector(&lanes, launch.column_count, origin, scale, panel + v);
      }
    }
  }
}
