/* The data that the host and the kernels of mini-batch k-means share. Compiled as both C and OpenCL
 * C.
 *
 * A grid point is a row or a center with int16 coordinates, padded with zeros. Its norm is at most
 * GRID_RADIUS plus rounding, so a dot product fits an int32 and a squared distance a uint32. */
#ifndef CENTRIK_CL_KMEANS_MINIBATCH_LAYOUT_H
#define CENTRIK_CL_KMEANS_MINIBATCH_LAYOUT_H

#include "contract.h"

enum {
  GRID_RADIUS = 32000,
  GRID_ALIGNMENT = 2 * MAX_LANES, /* coordinates; it divides the stride of grid points */
  MAX_RUN_QUERIES = 16,           /* that a CPU compares with one list at a time */
  WEIGHT_BITS = 20,               /* the maximum weight is 2^WEIGHT_BITS */
  AXIS_BITS = 14,                 /* a unit axis has the norm 2^AXIS_BITS */
  PROJECTION_SHIFT = 10           /* low bits dropped from weight * projection */
};

/* Asks to compare a point with the targets of one candidate list. */
typedef struct list_query {
  int point;
  int list;
} list_query_t;

#define NO_COST 0xFFFFFFFFU

/* The answer to a query. A cost is a squared distance in grid steps, rounded down by at most 1. */
typedef struct list_match {
  int target; /* the nearest; the first in the list wins a tie */
  unsigned cost;
  unsigned second_cost; /* of the second nearest; NO_COST if there is none */
} list_match_t;

/* A row of a batch in the list of its cluster. */
typedef struct batch_member {
  int slot;
  int weight;
} batch_member_t;

static inline int get_grid_stride(int column_count) {
  return (column_count + GRID_ALIGNMENT - 1) / GRID_ALIGNMENT * GRID_ALIGNMENT;
}

/* Returns the row that batch `batch_index` of an epoch takes from rows [window * window_rows,
 * (window + 1) * window_rows). The window_rows batches of an epoch take each row once. */
static inline int64 select_window_row(uint64 key, int64 window, int window_rows, int batch_index) {
  unsigned rotation = (unsigned)(generate_random_bits(key, (uint64)window) >> 33);
  return window * window_rows + (rotation + (unsigned)batch_index) % (unsigned)window_rows;
}

#endif
