// Copies a 32-bit value for each row between cell order and row order.
#include "common/work_group.cl"

KERNEL reorder_values(WORK_GROUP_PARAMETERS, global const int *original_rows,
                      global const int *source, global int *destination, int to_row_order) {
  DECLARE_WORK_GROUP(work_group);
  points_t chunk;
  while (claim_next_chunk(work_group, &chunk)) {
    for (int row = chunk.first + LOCAL_ID; row < chunk.first + chunk.count; row += GROUP_SIZE) {
      if (to_row_order) {
        destination[original_rows[row]] = source[row];
      } else {
        destination[row] = source[original_rows[row]];
      }
    }
  }
}
