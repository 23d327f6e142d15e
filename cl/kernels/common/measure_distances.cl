// Writes the canonical distance from each row to the center with index labels[row].
#include "distance/tile.cl"

KERNEL measure_distances(WORK_GROUP_PARAMETERS, global const int *labels,
                         global const real *center_values, global real *distances) {
  DECLARE_WORK_GROUP(work_group);
  points_t centers = make_points(center_values, 0, launch.column_count);
  points_t chunk;
  while (claim_next_chunk(work_group, &chunk)) {
    FOR_EACH_PANEL(chunk, panel) {
      real_v panel_distances[TILE_VECTORS];
      compute_pair_distances(work_group, panel,
                             select_points(centers, labels + panel.first, panel.count),
                             panel_distances);
      FOR_EACH_VECTOR(v) write_reals(distances, panel, VECTOR_INDEX(v), panel_distances[v]);
    }
  }
}
