#include "ops/common/sparse_points.h"

#include "base/numbers.h"
#include "data/exec/pass.h"
#include "data/sparse/sparse_rows.h"
#include "distance/sparse/layout.h"
#include "ops/common/point_tasks.h"

enum { TABLE_OPERATIONS_PER_VALUE = 16 };

centrik_status point_table_create(const dataset *dataset, int capacity,
                                  replicated_array **created) {
  return replicated_reals_create(
      dataset, get_table_size(round_up(capacity, MAX_LANES), dataset->column_count), created);
}

centrik_status point_table_update(replicated_array *table, const replicated_array *points,
                                  int count, const replicated_array *state) {
  const dataset *dataset = table->dataset;
  pass pass = {.kernel = KERNEL_FILL_POINT_TABLE,
               .operations_per_row = get_point_operations_per_row(
                   dataset, (int)round_up(count, MAX_LANES), TABLE_OPERATIONS_PER_VALUE),
               .arguments = {
                   REPLICATED_ARGUMENT("state", state), REPLICATED_ARGUMENT("point_values", points),
                   INT_ARGUMENT("point_count", count), REPLICATED_ARGUMENT("table", table)}};
  FOR_EACH_LOCAL_SHARD(dataset, i) {
    TRY(run_shard_tasks(dataset, i, &pass, (int)ceil_divide(count, MAX_LANES)));
  }
  return CENTRIK_OK;
}

typedef struct packed_sites {
  replicated_array array; /* first, so that its address is that of the packed_sites */
  dataset view;           /* allocates from `arena` */
  arena arena;
  size_t capacity_bytes;
} packed_sites;

static void release_packed_sites(void *resource) {
  packed_sites *sites = resource;
  arena_rewind(&sites->arena, NULL);
  sites->capacity_bytes = 0;
}

static centrik_status reserve_bytes(packed_sites *sites, size_t bytes) {
  if (bytes <= sites->capacity_bytes) return CENTRIK_OK;
  replicated_array *array = NULL;
  if (sites->capacity_bytes > 0) bytes += bytes / 2;
  release_packed_sites(sites);
  TRY(replicated_create(&sites->view, bytes, &array));
  sites->array = *array;
  sites->capacity_bytes = bytes;
  return CENTRIK_OK;
}

centrik_status packed_sites_create(const dataset *dataset, replicated_array **created) {
  packed_sites *sites = NULL;
  ALLOCATE(dataset->arena, sites, 1);
  sites->arena.error_state = dataset->arena->error_state;
  sites->view = *dataset;
  sites->view.arena = &sites->arena;
  TRY(arena_defer(dataset->arena, release_packed_sites, sites));
  *created = &sites->array;
  return reserve_bytes(sites, 1);
}

static centrik_status write_through_copy(packed_sites *sites, row_selection rows, arena *scratch) {
  const void *buffer = NULL;
  size_t bytes = 0;
  TRY(copy_sparse_rows(sites->view.store->sparse_rows, rows, scratch, &buffer, &bytes));
  TRY(reserve_bytes(sites, bytes));
  return replicated_write(&sites->array, buffer, bytes);
}

centrik_status packed_sites_write(replicated_array *array, centrik_row_list sites) {
  packed_sites *packed = (packed_sites *)array;
  arena scratch = {.error_state = packed->arena.error_state};
  TRY_SCOPED(&scratch,
             write_through_copy(packed, (row_selection){sites.rows, 0, sites.count}, &scratch));
  return CENTRIK_OK;
}
