#include "data/store/site_store.h"

typedef struct site_store {
  row_store store; /* first, so that its address is that of the site_store */
  row_store_methods methods;
  const row_store *parent;
  const centrik_matrix *sites;
} site_store;

static centrik_status fetch_rows_or_sites(const row_store *store, communicator *communicator,
                                          const int64_t *indices, int64_t count, double *values,
                                          error_state *error_state) {
  const row_store *parent = ((const site_store *)store)->parent;
  for (int64_t i = 0; i < count; i++, values += store->shape.center_width) {
    int64_t site = indices[i] - parent->shape.site_count;
    TRY(site >= 0
            ? matrix_read_doubles(((const site_store *)store)->sites, site, 1, values, error_state)
            : parent->methods->fetch_rows(parent, communicator, indices + i, 1, values,
                                          error_state));
  }
  return CENTRIK_OK;
}

centrik_status site_store_create(arena *arena, const row_store *parent, const centrik_matrix *sites,
                                 const row_store **created) {
  site_store *extended = NULL;
  ALLOCATE(arena, extended, 1);
  *extended = (site_store){*parent, *parent->methods, parent, sites};
  extended->methods.fetch_rows = fetch_rows_or_sites;
  extended->store.methods = &extended->methods;
  extended->store.shape.site_count += sites->rows;
  *created = &extended->store;
  return CENTRIK_OK;
}
