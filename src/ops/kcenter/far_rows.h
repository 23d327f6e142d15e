/* Rows in farthest-first order: by decreasing distance, and by increasing row index in a tie. */
#ifndef CENTRIK_OPS_KCENTER_FAR_ROWS_H
#define CENTRIK_OPS_KCENTER_FAR_ROWS_H

#include "data/exec/arrays.h"

/* Has the size and field offsets of far_row_t in cl/kcenter/far_rows.cl. */
typedef struct far_row {
  int64_t row;
  double distance; /* reduced */
} far_row;

static inline bool far_row_precedes(far_row a, far_row b) {
  return (a.distance > b.distance) | ((a.distance == b.distance) & (a.row < b.row));
}

/* A threshold is a position in farthest-first order; a row reaches it unless the threshold precedes
 * the row. Returns the threshold that exactly the rows farther than `distance` reach. */
static inline far_row make_threshold_above(double distance) {
  return (far_row){.row = -1, .distance = distance};
}

/* Every row that reaches `threshold`, unordered. The list does not own `items`. */
typedef struct far_row_list {
  far_row *items;
  int64_t count;
  far_row threshold;
} far_row_list;

/* If the list has over max_count rows, moves the first max_count in farthest-first order to the
 * front, drops the rest, and sets the threshold to the last row kept. max_count >= 1. */
void far_row_list_truncate(far_row_list *list, int64_t max_count);

/* Converts, in place, far_row_t values that a kernel wrote in the data set's precision. */
void convert_device_far_rows(const dataset *dataset, far_row *rows, int64_t count);

#endif
