/* Nearest centers of low-dimensional rows. The rows are sorted into cells, and a new center is
 * compared only with the cells whose bounding box it can improve, so every row stays current. */
#ifndef CENTRIK_OPS_KCENTER_CELL_COVERAGE_H
#define CENTRIK_OPS_KCENTER_CELL_COVERAGE_H

#include "ops/kcenter/center_batch.h"
#include "ops/kcenter/far_row_finder.h"

typedef struct cell_coverage cell_coverage;

/* Returns whether the metric and memory limit allow cells, and center_count amortizes the sort. */
bool should_use_cell_coverage(const dataset *dataset, int center_count);

/* Sorts the rows and sets every distance to infinity. The data set's arena owns the result. */
centrik_status cell_coverage_create(const dataset *dataset, int batch_capacity, bool has_labels,
                                    cell_coverage **created);

/* Creates a finder on the coverage's distances, which lists rows by their original indices. */
centrik_status cell_coverage_create_finder(const cell_coverage *coverage, int max_count,
                                           far_row_finder **created);

/* Queues a pass that moves each row to the batch's nearest center, if that is nearer. */
centrik_status cell_coverage_apply_batch(const cell_coverage *coverage, const center_batch *batch);

/* Copies the labels and distances to new arrays in row order. Requires has_labels. */
centrik_status cell_coverage_copy_labels(const cell_coverage *coverage, row_array **labels,
                                         row_array **distances);

#endif
