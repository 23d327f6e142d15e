/* The row store for rows of coordinates, in memory or behind a callback. Site i is row i. */
#ifndef CENTRIK_DATA_STORE_DENSE_STORE_H
#define CENTRIK_DATA_STORE_DENSE_STORE_H

#include "data/store/row_store.h"

extern const row_store_methods dense_store_methods;

/* For a sparse matrix, whose store has sparse_rows. */
extern const row_store_methods sparse_store_methods;

/* Creates a store of rows[count] of `parent`, with the same transform and range, owned by `arena`.
 * `rows` is ascending. It, `parent` and `communicator` must outlive the store. */
centrik_status dense_store_create_subset(const row_store *parent, communicator *communicator,
                                         arena *arena, const int64_t *rows, int64_t count,
                                         const row_store **created);

#endif
