// Transposes point_count row-major points into a point table (distance/sparse/layout.h), and
// computes their norms. A task is MAX_LANES points; the last is repeated as padding. It does
// nothing if `state` is not NULL and the iterations have stopped.
#include "distance/sparse/distances.cl"
#include "kmeans/stop_flag.cl"

enum { SLAB_COLUMNS = 256, TASK_VECTORS = MAX_LANES / LANES };

// Copies columns [first_column, end_column) of the task's points to `columns`.
INLINE void transpose_columns(points_t points, int first_column, int end_column,
                              global real *columns, long stride) {
  FOR_EACH_INDEX(v, TASK_VECTORS) {
    global const real *lane_points[LANES];
    UNROLL
    for (int lane = 0; lane < LANES; lane++)
      lane_points[lane] = get_point_values(points, v * LANES + lane);
    for (int column = first_column + LOCAL_ID; column < end_column; column += GROUP_SIZE) {
      real values[LANES];
      UNROLL
      for (int lane = 0; lane < LANES; lane++) values[lane] = lane_points[lane][column];
      store_v(load_v(0, values), v, columns + column * stride);
    }
  }
}

KERNEL fill_point_table(WORK_GROUP_PARAMETERS, global const iteration_state_t *state,
                        global const real *point_values, int point_count, global real *table) {
  DECLARE_WORK_GROUP(work_group);
  skip_launch_if_stopped(work_group, state);
  int column_count = launch.column_count, task_count = (point_count + MAX_LANES - 1) / MAX_LANES;
  long stride = task_count * MAX_LANES;
  points_t all_points = make_points(point_values, point_count, column_count);
  points_t task;
  while (claim_next_chunk(work_group, &task)) {
    points_t points = slice_points(all_points, task.first * MAX_LANES, MAX_LANES);
    global real *norms = table + MAX_LANES + points.first, *columns = norms + 2 * stride;
    real_v high[TASK_VECTORS], low[TASK_VECTORS];
    for (int v = 0; v < TASK_VECTORS; v++) high[v] = low[v] = 0;
    for (int first = 0; first < column_count; first += SLAB_COLUMNS) {
      int end = min(first + SLAB_COLUMNS, column_count);
      transpose_columns(points, first, end, columns, stride);
      synchronize_group();
      for (int v = LOCAL_ID; v < TASK_VECTORS; v += GROUP_SIZE) {
        real_v slab_high = high[v], slab_low = low[v];
        for (int column = first; column < end; column++) {
          real_v values = load_v(v, columns + column * stride);
          ADD_COMPENSATED_OVERLAP(METRIC_OPERATOR, real_v, slab_high, slab_low, values, values);
        }
        high[v] = slab_high;
        low[v] = slab_low;
      }
    }
    for (int v = LOCAL_ID; v < TASK_VECTORS; v += GROUP_SIZE) {
      NORMALIZE_SUM(real_v, high[v], low[v]);
      store_v(high[v], v, norms);
      store_v(low[v], v, norms + stride);
    }
    if (task.first == 0 && LOCAL_ID == 0) table[0] = task_count;
  }
}
