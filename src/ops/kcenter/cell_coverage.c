#include "ops/kcenter/cell_coverage.h"

#include "base/numbers.h"
#include "data/exec/pass.h"
#include "ops/common/cells.h"
#include "ops/kcenter/coverage_tuning.h"

#include <stdio.h>

enum { MIN_CELL_ROWS = 32, CELLS_PER_GROUP = 32 };

/* The row arrays are in cell order. */
struct cell_coverage {
  const dataset *dataset;
  cells *cells;
  int cell_rows;
  int group_rows;
  row_array *group_boxes;
  row_array *cell_boxes;
  row_array *radii; /* the maximum distance in each cell */
  row_array *distances;
  row_array *labels;      /* or NULL */
  double *center_columns; /* the batch in column-major order */
  replicated_array *device_center_columns;
  char defines[80];
};

bool should_use_cell_coverage(const dataset *dataset, int center_count) {
  if (is_precomputed(dataset->metric) || dataset->metric->operator_id == OPERATOR_JACCARD ||
      is_gower(dataset->metric))
    return false;
  const tuning *tuning = get_coverage_tuning(dataset);
  int64_t column_count = dataset->column_count;
  double operations = (double)dataset->row_count * (double)(column_count + 4) * center_count;
  bool is_profitable = column_count <= tuning->coverage_max_box_columns &&
                       center_count >= tuning->coverage_box_center_factor << column_count &&
                       exceeds_compile_threshold(operations / 8);
  return can_create_cells(dataset) &&
         should_use_optimization(dataset, OPTIMIZATION_BOXES, is_profitable);
}

/* A cell holds complete panels on every shard. */
static int select_cell_rows(const dataset *dataset) {
  int64_t cell_rows = MIN_CELL_ROWS;
  for (int i = 0; i < dataset->execution->shard_count; i++) {
    cell_rows = max_int64(cell_rows, get_panel_rows(dataset->execution->shards[i].variant));
  }
  return (int)cell_rows;
}

static centrik_status create_row_arrays(cell_coverage *coverage, bool has_labels) {
  const dataset *dataset = coverage->dataset;
  TRY(cells_compute_boxes(coverage->cells, coverage->cell_rows, &coverage->cell_boxes));
  TRY(cells_compute_boxes(coverage->cells, coverage->group_rows, &coverage->group_boxes));
  TRY(row_groups_create(dataset, coverage->cell_rows, sizeof(float), &coverage->radii));
  TRY(row_reals_fill(coverage->radii, INFINITY));
  TRY(row_reals_create(dataset, 1, &coverage->distances));
  TRY(row_reals_fill(coverage->distances, INFINITY));
  return has_labels ? row_array_create(dataset, sizeof(int32_t), &coverage->labels) : CENTRIK_OK;
}

centrik_status cell_coverage_create(const dataset *dataset, int batch_capacity, bool has_labels,
                                    cell_coverage **created) {
  cell_coverage *coverage = NULL;
  ALLOCATE(dataset->arena, coverage, 1);
  int cell_rows = select_cell_rows(dataset);
  int group_rows = (int)min_int64((int64_t)cell_rows * CELLS_PER_GROUP, MAX_CHUNK_ROWS);
  *coverage = (cell_coverage){.dataset = dataset, .cell_rows = cell_rows, .group_rows = group_rows};
  (void)snprintf(coverage->defines, sizeof coverage->defines,
                 "-DCOLUMNS=%d -DCELL_ROWS=%d -DGROUP_ROWS=%d -DHAS_LABELS=%d",
                 (int)dataset->column_count, cell_rows, group_rows, has_labels);
  TRY(cells_create(dataset, &coverage->cells));
  TRY(create_row_arrays(coverage, has_labels));
  /* The kernel's last vector load may extend past the last center. */
  int64_t value_count = batch_capacity * dataset->column_count + MAX_LANES;
  ALLOCATE(dataset->arena, coverage->center_columns, value_count);
  *created = coverage;
  return replicated_reals_create(dataset, value_count, &coverage->device_center_columns);
}

centrik_status cell_coverage_create_finder(const cell_coverage *coverage, int max_count,
                                           far_row_finder **created) {
  cell_order order = {coverage->cells->original_rows, coverage->radii, coverage->cell_rows};
  return far_row_finder_create(&coverage->cells->sorted, coverage->distances, order, max_count,
                               created);
}

centrik_status cell_coverage_apply_batch(const cell_coverage *coverage, const center_batch *batch) {
  int64_t column_count = coverage->dataset->column_count;
  int count = batch->count;
  for (int64_t j = 0; j < column_count; j++) {
    for (int i = 0; i < count; i++)
      coverage->center_columns[j * count + i] = batch->points[i * column_count + j];
  }
  TRY(replicated_reals_write(coverage->device_center_columns, coverage->center_columns,
                             count * column_count));
  double centers_per_row =
      count * get_coverage_tuning(coverage->dataset)->coverage_box_center_fraction;
  return run_pass(
      &coverage->cells->sorted,
      &(pass){.kernel = KERNEL_COVER_CELLS,
              .defines = coverage->defines,
              .operations_per_row = (double)(column_count + 4) * (8 + centers_per_row),
              .cell_rows = coverage->group_rows,
              .arguments = {REPLICATED_ARGUMENT("center_values", batch->device_points->values),
                            INT_ARGUMENT("center_count", count),
                            REPLICATED_ARGUMENT("center_columns", coverage->device_center_columns),
                            INT_ARGUMENT("first_label", batch->first_label),
                            ROWS_ARGUMENT("group_boxes", coverage->group_boxes),
                            ROWS_ARGUMENT("cell_boxes", coverage->cell_boxes),
                            ROWS_ARGUMENT("radii", coverage->radii),
                            ROWS_ARGUMENT("distances", coverage->distances),
                            ROWS_ARGUMENT("labels", coverage->labels)}});
}

centrik_status cell_coverage_copy_labels(const cell_coverage *coverage, row_array **labels,
                                         row_array **distances) {
  TRY(row_array_create(coverage->dataset, sizeof(int32_t), labels));
  TRY(row_reals_create(coverage->dataset, 1, distances));
  TRY(cells_reorder(coverage->cells, coverage->labels, *labels, TO_ROW_ORDER));
  return cells_reorder(coverage->cells, coverage->distances, *distances, TO_ROW_ORDER);
}
