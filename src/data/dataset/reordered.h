/* A data set whose rows are permuted within each block. */
#ifndef CENTRIK_DATA_DATASET_REORDERED_H
#define CENTRIK_DATA_DATASET_REORDERED_H

#include "data/exec/arrays.h"

/* Sets *view to the rows of `parent` in another order within each block. `values` holds the
 * reordered rows, original_rows the index in its block that each came from, and `weights` their
 * scaled weights, or NULL if `parent` has none. Row arrays fit both data sets. Functions that take
 * row indices on the host still take the original ones. */
centrik_status dataset_view_reordered(const dataset *parent, const row_array *values,
                                      row_array *original_rows, row_array *weights, dataset *view);

#endif
