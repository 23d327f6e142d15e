/* Data sets of sparse rows. Their points are of one of two kinds.
 *
 * A dense point has a value for each column, as a mean must. Devices hold such points in a point
 * table (cl/distance/sparse/layout.h).
 *
 * With dataset.has_site_points, every point is a row, and devices hold it packed. On the host its
 * first value is the site index. The others are unused: column_count is the number of dense columns
 * that cost as much, so that estimates of work need no special case. */
#ifndef CENTRIK_DATA_SPARSE_SPARSE_DATASET_H
#define CENTRIK_DATA_SPARSE_SPARSE_DATASET_H

#include "data/exec/arrays.h"
#include "data/sparse/sparse_rows.h"

/* Returns the number of dense columns whose distance costs as much as that of an average row. */
int64_t get_equivalent_column_count(const dataset *dataset);

/* Returns the most columns in which two points of any data set can differ. */
int64_t count_distance_terms(const dataset *dataset);

/* Makes the points of a data set under construction sites. */
void use_site_points(dataset *dataset);

/* If *viewed is sparse and has dense points, replaces it with a view of the same rows that has site
 * points. Row arrays fit both. The data set's arena owns the view. */
centrik_status view_with_site_points(const dataset **viewed);

/* The same for the data set of a row array; the new array shares its buffers. */
centrik_status view_array_with_site_points(row_array **array);

/* Returns the bytes of scratch memory that the tile needs in one work-group. */
int64_t get_sparse_panel_bytes(const dataset *dataset, kernel_variant variant);

#endif
