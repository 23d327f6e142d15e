// Bounding boxes of cells, which are ranges of spatially sorted rows (src/ops/common/cells.h).
#include "distance/metrics.cl"

#define FOR_EACH_COLUMN(j)                                                                         \
  UNROLL                                                                                           \
  for (int j = 0; j < COLUMNS; j++)

typedef struct {
  global const real *low;  // the minimum of each column
  global const real *high; // the maximum of each column
} box_t;

INLINE box_t get_cell_box(global const real *boxes, int cell, int column_count) {
  global const real *low = boxes + 2L * cell * column_count;
  box_t box = {low, low + column_count};
  return box;
}

// Adds one column to the reduced distance from `center` to the nearest point of a box. Rounding is
// monotonic, so the result is at most the canonical distance to any row in the box.
INLINE real_v accumulate_box_distance(real_v sum, real_v low, real_v high, real_v center) {
  real_v clamped_below = MAX(center, low);
  return accumulate_distance(sum, MIN(clamped_below, high), center);
}
