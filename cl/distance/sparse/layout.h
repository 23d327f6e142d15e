/* Constants of sparse rows that the host and the kernels share. Compiled as both C and OpenCL C. */
#ifndef CENTRIK_CL_DISTANCE_SPARSE_LAYOUT_H
#define CENTRIK_CL_DISTANCE_SPARSE_LAYOUT_H

#include "contract.h"

/* The values of SPARSE_TILE: what the rows of a sparse block are compared with. */
#define SPARSE_TILE_TABLE 1  /* dense points, in a point table */
#define SPARSE_TILE_PACKED 2 /* other packed rows */

/* Zeroed entries after the last row of a buffer of packed rows, so that kernels may read ahead. */
enum { PADDING_ENTRIES = 32 };

/* The largest ratio of the norms' sum to a distance that is computed without compensation. */
#define GET_MAX_CANCELLATION(real_bytes) ((real_bytes) == 4 ? 32 : 1024)

/* A point table is an array of reals, in which `stride` is the point count rounded up to MAX_LANES:
 *
 *   MAX_LANES          the first is stride / MAX_LANES
 *   2 x stride         the high parts of the points' norms, then the low parts
 *   columns x stride   the points' values, column by column
 *   MAX_LANES          padding, which a vector past the last point may read */
static inline int64 get_table_size(int64 stride, int64 column_count) {
  return (2 + column_count) * stride + 2 * (int64)MAX_LANES;
}

/* The scratch memory of the CPU variant's packed tile starts with this many ints. */
static inline int64 get_slot_map_size(int64 column_count) {
  return (2 * column_count / MAX_LANES + 2) * MAX_LANES;
}

#endif
