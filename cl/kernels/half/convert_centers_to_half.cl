// Writes k centers, their norms and the limits on both for distance/half_prefilter.cl. A task is
// one tile of centers.
#include "distance/half_conversion.cl"

// half_limits holds two pairs of floats. The launch writes the maximum norm and relative rounding
// error to pair half_limits_index, which must be 0, and clears the other for the next launch.
// Non-negative floats are in the order of their bits.
KERNEL convert_centers_to_half(WORK_GROUP_PARAMETERS, global const real *center_values, int k,
                               global const real4 *origin, real scale, global uint4 *half_centers,
                               global float *half_center_norms, global int *half_limits,
                               int half_limits_index) {
  DECLARE_WORK_GROUP(work_group);
  int column_count = launch.column_count;
  global int *limits = half_limits + 2 * half_limits_index;
  points_t task;
  while (claim_next_chunk(work_group, &task)) {
    if (task.first == 0 && LOCAL_ID < 2) half_limits[2 * (1 - half_limits_index) + LOCAL_ID] = 0;
    points_t centers = slice_points(make_points(center_values, k, column_count),
                                    task.first * HALF_TILE_POINTS, HALF_TILE_POINTS);
    convert_panel(work_group, centers, origin, -2 * scale, half_centers);
    for (int index = LOCAL_ID; index < HALF_TILE_POINTS; index += GROUP_SIZE) {
      real squared_norm = INFINITY;
      if (index < centers.count) {
        float2 norms = get_converted_norms(work_group, index) * (float2)(0.25f, 0.5f);
        squared_norm = norms.x;
        real norm = sqrt(squared_norm), excess_error = norms.y - get_flush_error(column_count);
        atomic_max(limits, as_int(norm * (1 + (column_count + 16) * ROUNDOFF)));
        if (excess_error > 0) atomic_max(limits + 1, as_int(excess_error / norm));
      }
      half_center_norms[centers.first + index] = squared_norm;
    }
  }
}
