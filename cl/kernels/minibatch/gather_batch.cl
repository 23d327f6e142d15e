// Rounds the rows of one batch to grid points. The row of window w goes to slot w - first_window.
#include "common/work_group.cl"
#include "kmeans/minibatch_layout.h"

// Adding and subtracting this rounds a real to the nearest integer.
#define ROUNDER ((real)(REAL_BITS == 32 ? 0x1.8p23f : 0x1.8p52f))

enum { PREFETCH_WINDOWS = 2 };

// `origin` is padded with zeros to a multiple of LANES. A row of weight 0 may lie outside the
// grid's ball; its slot is then undefined.
KERNEL gather_batch(WORK_GROUP_PARAMETERS, global const real *origin, real scale, long random_key,
                    int window_rows, int batch_index, long first_window, global short *batch) {
  DECLARE_WORK_GROUP(work_group);
  int column_count = launch.column_count;
  points_t chunk;
  while (claim_next_chunk(work_group, &chunk)) {
    long first_row = launch.first_row + chunk.first;
    for (long window = first_row / window_rows; window * window_rows < first_row + chunk.count;
         window++) {
      long index = select_window_row(random_key, window, window_rows, batch_index) - first_row;
      if (index < 0 || index >= chunk.count) continue;
      long next_index =
          select_window_row(random_key, window + PREFETCH_WINDOWS, window_rows, batch_index) -
          first_row;
      if (next_index < chunk.count) prefetch_row(work_group, chunk.first + (int)next_index);
      global const real *values =
          get_point_values(load_rows(work_group, slice_points(chunk, (int)index, 1)), 0);
      global short *point = batch + (window - first_window) * get_grid_stride(column_count);
      for (int column = LOCAL_ID * LANES; column < column_count; column += GROUP_SIZE * LANES) {
        real_v exact =
            (load_padded(values + column, column_count - column) - load_v(0, origin + column)) *
            scale;
        store_v(CONVERT_LANES(short, to_int_v((exact + ROUNDER) - ROUNDER)), 0, point + column);
      }
    }
  }
}
