/* Each row's nearest centers, without a rows x k matrix. */
#ifndef CENTRIK_OPS_NEIGHBORS_NEIGHBORS_H
#define CENTRIK_OPS_NEIGHBORS_NEIGHBORS_H

#include "ops/common/point_set.h"

/* Host arrays of row_count x count entries, by canonical distance and then by label. */
typedef struct neighbor_table {
  int count;
  int32_t *labels;
  double *distances; /* reduced */
} neighbor_table;

/* Collective. Finds each row's `count` nearest centers, where 1 <= count <= centers->count. The
 * data set's arena owns the arrays of *table. */
centrik_status find_neighbors(const point_set *centers, int count, neighbor_table *table);

/* Creates a row array of each row's first label in `table`. */
centrik_status create_nearest_labels(const dataset *dataset, const neighbor_table *table,
                                     row_array **labels);

#endif
