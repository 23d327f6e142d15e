#include "data/sparse/sparse_dataset.h"

#include "base/numbers.h"
#include "distance/sparse/layout.h"

/* These affect the work budgets of searches, so they change results. */
enum { COLUMNS_PER_ENTRY = 3, MIN_EQUIVALENT_COLUMNS = 16, MAX_EQUIVALENT_COLUMNS = 16384 };

int64_t get_equivalent_column_count(const dataset *dataset) {
  const sparse_rows *rows = dataset->store->sparse_rows;
  if (!rows) return dataset->column_count;
  return clamp_int64(COLUMNS_PER_ENTRY * rows->mean_entry_count, MIN_EQUIVALENT_COLUMNS,
                     MAX_EQUIVALENT_COLUMNS);
}

int64_t count_distance_terms(const dataset *dataset) {
  const row_store *store = dataset->store;
  if (!dataset->has_site_points) return dataset->column_count;
  return min_int64(2 * store->sparse_rows->max_entry_count, store->shape.column_count);
}

void use_site_points(dataset *dataset) {
  dataset->has_site_points = true;
  dataset->column_count = get_equivalent_column_count(dataset);
}

centrik_status view_with_site_points(const dataset **viewed) {
  if (!has_point_tables(*viewed)) return CENTRIK_OK;
  dataset *view = NULL;
  ALLOCATE((*viewed)->arena, view, 1);
  *view = **viewed;
  use_site_points(view);
  *viewed = view;
  return CENTRIK_OK;
}

centrik_status view_array_with_site_points(row_array **array) {
  if (!has_point_tables((*array)->dataset)) return CENTRIK_OK;
  row_array *view = NULL;
  ALLOCATE((*array)->dataset->arena, view, 1);
  *view = **array;
  *array = view;
  return view_with_site_points(&view->dataset);
}

/* See cl/distance/sparse/tile_packed.cl. */
int64_t get_sparse_panel_bytes(const dataset *dataset, kernel_variant variant) {
  const row_store *store = dataset->store;
  int64_t column_count = store->shape.column_count;
  int64_t panel_rows = get_panel_rows(variant);
  int64_t slot_count =
      min_int64(panel_rows * store->sparse_rows->max_entry_count, column_count) + 1;
  return get_slot_map_size(column_count) * (int64_t)sizeof(int32_t) +
         slot_count * panel_rows * (int64_t)get_type_size(store->transform.precision);
}
