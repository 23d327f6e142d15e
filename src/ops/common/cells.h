/* A spatially sorted copy of each block of low-dimensional rows, in which any range of rows (a
 * cell) has a small bounding box. The order depends on the block layout, so no result may depend
 * on it. */
#ifndef CENTRIK_OPS_COMMON_CELLS_H
#define CENTRIK_OPS_COMMON_CELLS_H

#include "data/exec/arrays.h"

typedef struct cells {
  /* The view to run passes on. Its blocks have the original sizes, so any row array fits it. Its
   * rows and device weights are in cell order; host functions still take original row indices. */
  dataset sorted;
  row_array *original_rows; /* int32: original index of each sorted row in its block */
} cells;

/* True in single precision with at most MAX_SPATIAL_COLUMNS columns. */
bool can_create_cells(const dataset *dataset);

/* Sorts the rows. The data set's arena owns the result: a copy of the rows and weights, and 4
 * bytes for each row. */
centrik_status cells_create(const dataset *dataset, cells **created);

/* Like cells_create, with tighter boxes for cells of leaf_rows times a power of two. See
 * spatial_sort.leaf_size. */
centrik_status cells_create_bisected(const dataset *dataset, int leaf_rows, cells **created);

/* Creates `boxes` in the data set's arena, with the bounding box of every `cell_rows`
 * consecutive rows of each block, in the layout of cl/distance/boxes.cl. A second call with a
 * larger `cell_rows` gives a second level. */
centrik_status cells_compute_boxes(const cells *cells, int cell_rows, row_array **boxes);

typedef enum row_order { TO_ROW_ORDER, TO_CELL_ORDER } row_order;

/* Copies one 32-bit value for each row from `source` to `destination`, permuted into `order`. */
centrik_status cells_reorder(const cells *cells, const row_array *source, row_array *destination,
                             row_order order);

#endif
