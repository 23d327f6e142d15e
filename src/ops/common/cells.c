#include "ops/common/cells.h"

#include "base/spatial/spatial_sort.h"
#include "data/dataset/reordered.h"
#include "data/exec/pass.h"

bool can_create_cells(const dataset *dataset) {
  return dataset->store->transform.precision == CENTRIK_FLOAT32 &&
         dataset->column_count <= MAX_SPATIAL_COLUMNS;
}

static centrik_status sort_block(const dataset *dataset, const block *block, int leaf_rows,
                                 buffer *sorted, buffer *original_rows) {
  buffer_mapping mappings[] = {{block->values, ACCESS_READ, NULL},
                               {sorted, ACCESS_WRITE, NULL},
                               {original_rows, ACCESS_WRITE, NULL}};
  TRY(buffers_map(mappings, 3));
  centrik_status status =
      sort_spatially(dataset->execution->job,
                     &(spatial_sort){(const float *)mappings[0].bytes + block->offset,
                                     block->stride, block->row_count, (int)dataset->column_count,
                                     mappings[1].bytes, mappings[2].bytes, leaf_rows});
  TRY(buffers_unmap(mappings, 3));
  return status;
}

centrik_status cells_create_bisected(const dataset *dataset, int leaf_rows, cells **created) {
  cells *cells = NULL;
  row_array *values = NULL;
  row_array *weights = NULL;
  ALLOCATE(dataset->arena, cells, 1);
  TRY(row_reals_create(dataset, (int)dataset->column_count, &values));
  TRY(row_array_create(dataset, sizeof(int32_t), &cells->original_rows));
  FOR_EACH_LOCAL_BLOCK(dataset, i) {
    block points;
    TRY(expand_block(dataset, i, &points));
    TRY(sort_block(dataset, &points, leaf_rows, values->blocks[i],
                   cells->original_rows->blocks[i]));
  }
  if (dataset->weights.values) TRY(row_reals_create(dataset, 1, &weights));
  TRY(dataset_view_reordered(dataset, values, cells->original_rows, weights, &cells->sorted));
  if (weights) TRY(cells_reorder(cells, dataset->weights.values, weights, TO_CELL_ORDER));
  *created = cells;
  return CENTRIK_OK;
}

centrik_status cells_create(const dataset *dataset, cells **created) {
  return cells_create_bisected(dataset, 0, created);
}

centrik_status cells_compute_boxes(const cells *cells, int cell_rows, row_array **boxes) {
  const dataset *sorted = &cells->sorted;
  TRY(row_groups_create(sorted, cell_rows, 2 * (size_t)sorted->column_count * sizeof(float),
                        boxes));
  return run_pass(sorted, &(pass){.kernel = KERNEL_COMPUTE_CELL_BOXES,
                                  .operations_per_row = 16 * (double)sorted->column_count,
                                  .arguments = {INT_ARGUMENT("cell_rows", cell_rows),
                                                ROWS_ARGUMENT("boxes", *boxes)}});
}

centrik_status cells_reorder(const cells *cells, const row_array *source, row_array *destination,
                             row_order order) {
  return run_pass(&cells->sorted,
                  &(pass){.kernel = KERNEL_REORDER_VALUES,
                          .skips_row_values = true,
                          .operations_per_row = 64,
                          .arguments = {ROWS_ARGUMENT("original_rows", cells->original_rows),
                                        ROWS_ARGUMENT("source", source),
                                        ROWS_ARGUMENT("destination", destination),
                                        INT_ARGUMENT("to_row_order", order == TO_ROW_ORDER)}});
}
