// Writes the operands of distance/dot_prefilter.cl for `count` points: -2c and |c|^2, relative to
// the origin that prefilter_values starts with. A task is points_per_task points.
#include "common/float64.cl"

KERNEL prepare_dot_operands(WORK_GROUP_PARAMETERS, global const real *point_values, int count,
                            int points_per_task, global real *prefilter_values) {
  DECLARE_WORK_GROUP(work_group);
  GROUP_SHARED ordered_sum_t sum;
  int column_count = launch.column_count;
  global const real *origin = prefilter_values;
  global real *norms = prefilter_values + column_count + MAX_LANES;
  points_t task;
  while (claim_next_chunk(work_group, &task)) {
    int first = task.first * points_per_task;
    for (int i = first; i < min(first + points_per_task, count); i++) {
      global const real *point = point_values + (long)i * column_count;
      global real *operand = norms + count + (long)i * column_count;
      for (int j = LOCAL_ID; j < column_count; j += GROUP_SIZE)
        operand[j] = -2 * (point[j] - origin[j]);
      FOR_EACH_TERM(j, column_count) {
        add_term(&sum, j, f64_square_difference(f64_from_real(point[j]), f64_from_real(origin[j])));
      }
      f64 norm = reduce_terms(&sum, column_count);
      if (LOCAL_ID == 0) norms[i] = f64_to_real(norm);
    }
  }
}
