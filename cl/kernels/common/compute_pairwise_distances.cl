// Writes the canonical distance from each row to each of `point_count` points, as
// distances[point][row].
#include "distance/tile.cl"

KERNEL compute_pairwise_distances(WORK_GROUP_PARAMETERS, global const real *point_values,
                                  int point_count, global real *distances) {
  DECLARE_WORK_GROUP(work_group);
  points_t points = make_points(point_values, point_count, launch.column_count);
  points_t chunk;
  while (claim_next_chunk(work_group, &chunk)) {
    FOR_EACH_PANEL(chunk, rows) {
      panel_t panel = load_panel(work_group, rows, 0);
      for (int first = 0; first < point_count; first += TILE_POINTS) {
        tile_t tile;
        run_tile(work_group, &panel, slice_points(points, first, TILE_POINTS), TILE_POINTS,
                 CANONICAL, tile);
        UNROLL
        for (int operand = 0; operand < TILE_POINTS; operand++) {
          if (first + operand >= point_count) break;
          global real *point_distances =
              distances + (long)(first + operand) * launch.block_row_count;
          FOR_EACH_VECTOR(v) write_reals(point_distances, rows, VECTOR_INDEX(v), tile[operand][v]);
        }
      }
    }
  }
}
