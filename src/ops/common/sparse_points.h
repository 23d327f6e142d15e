/* The device arrays of a point_set of sparse rows. See data/sparse/sparse_dataset.h. */
#ifndef CENTRIK_OPS_COMMON_SPARSE_POINTS_H
#define CENTRIK_OPS_COMMON_SPARSE_POINTS_H

#include "data/exec/arrays.h"

/* Creates a point table for up to `capacity` points, owned by the data set's arena. */
centrik_status point_table_create(const dataset *dataset, int capacity, replicated_array **created);

/* Queues a fill of `table` from `count` row-major points. It is skipped if `state`, which is NULL
 * or holds an iteration_state_t, has stopped. */
centrik_status point_table_update(replicated_array *table, const replicated_array *points,
                                  int count, const replicated_array *state);

/* Creates an array of packed rows, owned by the data set's arena. It grows as needed. */
centrik_status packed_sites_create(const dataset *dataset, replicated_array **created);

/* Replaces the contents of such an array with the rows `sites`. */
centrik_status packed_sites_write(replicated_array *array, centrik_row_list sites);

#endif
