/* Sites that are a separate table, not the rows. */
#ifndef CENTRIK_DATA_STORE_SITE_STORE_H
#define CENTRIK_DATA_STORE_SITE_STORE_H

#include "data/store/row_store.h"

/* Creates a store with the rows of the dense store `parent`, in which row j of `sites` is the site
 * with index row count + j. Lower indices still name the rows. `sites` must have been the parent's
 * dataset_request.centers, so that they are validated and within its range. */
centrik_status site_store_create(arena *arena, const row_store *parent, const centrik_matrix *sites,
                                 const row_store **created);

#endif
