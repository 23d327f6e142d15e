// Computes the bounding box of each cell of `cell_rows` rows that starts in the launch's rows. The
// layout of `boxes` is that of get_cell_box.
#include "common/work_group.cl"

KERNEL compute_cell_boxes(WORK_GROUP_PARAMETERS, int cell_rows, global real *boxes) {
  DECLARE_WORK_GROUP(work_group);
  int column_count = launch.column_count;
  points_t chunk;
  while (claim_next_chunk(work_group, &chunk)) {
    int first_cell = (chunk.first + cell_rows - 1) / cell_rows;
    for (int cell = first_cell + LOCAL_ID; (long)cell * cell_rows < chunk.first + chunk.count;
         cell += GROUP_SIZE) {
      points_t rows = slice_points(work_group->rows, cell * cell_rows, cell_rows);
      for (int column = 0; column < column_count; column += LANES) {
        real_v low = INFINITY, high = -INFINITY;
        for (int index = 0; index < rows.count; index++) {
          real_v values =
              load_padded(get_point_values(rows, index) + column, column_count - column);
          low = MIN(values, low);
          high = MAX(values, high);
        }
        points_t columns = make_points(0, column_count, 0);
        write_reals(boxes + 2L * cell * column_count, columns, column, low);
        write_reals(boxes + (2L * cell + 1) * column_count, columns, column, high);
      }
    }
  }
}
