// One step of seeding (seeding/candidates.cl) on spatially sorted rows. radii[cell] is the maximum
// of `distances` in a cell, and the cell evaluates only the candidates that are nearer than that to
// its bounding box. CPU variant only.
//
//   COLUMNS  the column count
#include "distance/boxes.cl"
#include "seeding/candidates.cl"

enum { PADDED_CANDIDATES = (MAX_STEP_CANDIDATES / LANES + 1) * LANES };

// Returns a bit for each candidate whose reduced distance to `box` is below `radius`.
INLINE uint find_near_candidates(real candidate_columns[COLUMNS][PADDED_CANDIDATES], int count,
                                 box_t box, real radius) {
  uint candidate_bits = 0;
  for (int index = 0; index < count; index += LANES) {
    real_v box_distance = 0;
    FOR_EACH_COLUMN(j)
    box_distance = accumulate_box_distance(box_distance, box.low[j], box.high[j],
                                           load_v(0, candidate_columns[j] + index));
    candidate_bits |= mask_to_bits(box_distance < radius) << index;
  }
  return candidate_bits;
}

INLINE real compute_cell_radius(points_t cell, global const real *distances) {
  real_v radius = 0;
  FOR_EACH_VECTOR_INDEX(cell, index) {
    real_v row_distances = read_reals(distances, cell, index);
    radius = MAX(row_distances, radius);
  }
  return reduce_max(radius);
}

KERNEL evaluate_candidates_on_cells(WORK_GROUP_PARAMETERS, EVALUATION_PARAMETERS, int cell_rows,
                                    global const real *boxes, global real *radii) {
  launch.stride = launch.column_count = COLUMNS;
  DECLARE_WORK_GROUP(work_group);
  evaluation_t evaluation =
      open_evaluation(work_group, candidate_values, candidate_ids, candidate_count, pending_count,
                      distances, scale_root, gain_replicas, gain_size, gain_replica_count);
  gain_t gains[MAX_STEP_CANDIDATES + 1] = {0};
  real candidate_columns[COLUMNS][PADDED_CANDIDATES];
  for (int index = 0; index < PADDED_CANDIDATES; index++) FOR_EACH_COLUMN(j)
  candidate_columns[j][index] = get_point_values(evaluation.candidates, index)[j];
  points_t chunk;
  while (claim_next_chunk(work_group, &chunk)) {
    for (int offset = 0, cell = chunk.first / cell_rows; offset < chunk.count;
         offset += cell_rows, cell++) {
      points_t rows = slice_points(chunk, offset, cell_rows);
      uint candidate_bits = find_near_candidates(candidate_columns, candidate_count,
                                                 get_cell_box(boxes, cell, COLUMNS), radii[cell]);
      if (candidate_bits) evaluate_on_rows(work_group, evaluation, rows, candidate_bits, gains);
      if (candidate_bits & pending_count) radii[cell] = compute_cell_radius(rows, distances);
    }
  }
  accumulate_gains(work_group, evaluation, gains);
}
