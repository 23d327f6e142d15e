/* Divides each block's rows into segments of rows that are close together. */
#ifndef CENTRIK_OPS_NEIGHBORS_SEGMENTS_H
#define CENTRIK_OPS_NEIGHBORS_SEGMENTS_H

#include "ops/neighbors/neighbor_arrays.h"

typedef struct segments {
  row_array *order;   /* the row at each position of a block */
  row_array *lengths; /* the row count of the segment that starts at each position, or 0 */
  int max_row_count;
} segments;

/* Groups the rows of a view of one shard by the nearest of pivot_count evenly spaced centers, and
 * splits each group evenly into segments. The data set's arena owns the arrays. */
centrik_status segments_create(const dataset *dataset, const neighbor_arrays *arrays,
                               int pivot_count, int max_row_count, segments *created);

#endif
