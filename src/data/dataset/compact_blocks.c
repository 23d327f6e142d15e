#include "data/dataset/compact_blocks.h"

#include "base/numbers.h"
#include "common/expansion_table.h"

#include <string.h>

/* A shard's buffer for the points of one block is this fraction of the points of all its rows, or
 * the minimum size. Smaller blocks would leave a GPU idle, and row groups with mixed labels. */
enum {
  EXPANDED_FRACTION = 8,
  MIN_CPU_EXPANDED_BYTES = 8 << 20,
  MIN_GPU_EXPANDED_BYTES = 128 << 20
};

static bool is_normalized(const transform *transform) {
  return transform->interpretation == ROWS_AS_UNIT_VECTORS;
}

static int64_t get_point_bytes(const dataset *dataset) {
  return dataset->column_count * (int64_t)get_type_size(dataset->store->transform.precision);
}

static int64_t get_min_expanded_bytes(const device *device) {
  return device->descriptor->is_cpu ? MIN_CPU_EXPANDED_BYTES : MIN_GPU_EXPANDED_BYTES;
}

int64_t get_compact_row_bytes(const dataset *dataset) {
  const centrik_matrix *matrix = dataset->store->local.matrix;
  int64_t stride = matrix_is_dense_in_memory(matrix) ? matrix_get_stride(matrix) : matrix->columns;
  return stride * (int64_t)get_type_size(matrix->type) +
         (is_normalized(&dataset->store->transform) ? (int64_t)sizeof(normalization) : 0);
}

bool can_expand_rows(const dataset *dataset, const device *device) {
  const transform *transform = &dataset->store->transform;
  return is_compact_type(dataset->store->local.matrix->type) &&
         transform->interpretation != ROWS_AS_GEOGRAPHIC &&
         transform->interpretation != ROWS_AS_MIXED && !transform->saturates &&
         (device->descriptor->info.has_double || !transform_needs_doubles(transform)) &&
         get_compact_row_bytes(dataset) < get_point_bytes(dataset);
}

bool should_keep_rows_compact(const dataset *dataset, const device *device, int64_t row_count,
                              int64_t available_bytes) {
  int64_t max_copy_bytes = min_int64(2 * get_min_expanded_bytes(device), available_bytes / 2);
  return can_expand_rows(dataset, device) &&
         should_use_optimization(dataset, OPTIMIZATION_COMPACT_ROWS,
                                 row_count > max_copy_bytes / get_point_bytes(dataset));
}

int64_t get_max_compact_block_rows(const dataset *dataset, const device *device, int64_t row_count,
                                   int64_t available_bytes) {
  int64_t point_bytes = get_point_bytes(dataset);
  int64_t block_rows = max_int64(ceil_divide(row_count, EXPANDED_FRACTION),
                                 get_min_expanded_bytes(device) / point_bytes);
  return max_int64(min_int64(block_rows, available_bytes / EXPANDED_FRACTION / point_bytes), 1);
}

static int get_element_type(centrik_type type) {
  if (type == CENTRIK_FLOAT16) return ELEMENT_FLOAT16;
  if (type == CENTRIK_BFLOAT16) return ELEMENT_BFLOAT16;
  return type == CENTRIK_UINT8 ? ELEMENT_UINT8 : ELEMENT_INT8;
}

/* Returns the number of shifts in a table, which is that of its scales. */
static int64_t get_shift_count(const transform *transform) {
  return transform->is_affine ? transform->column_count + MAX_LANES : 0;
}

static centrik_status fill_table(const dataset *dataset, const centrik_matrix *matrix,
                                 int64_t first_row, int row_count, expansion_table_t *table,
                                 value_range *range) {
  const transform *transform = &dataset->store->transform;
  int64_t shift_count = get_shift_count(transform);
  double *parameters = (double *)(table + 1);
  for (int64_t j = 0; j < shift_count; j++) {
    parameters[j] = j < transform->column_count ? transform->shift[j] : 0;
    parameters[shift_count + j] = j < transform->column_count ? transform->scale[j] : 0;
  }
  destination to = {.normalizations = is_normalized(transform)
                                          ? (normalization *)(parameters + 2 * shift_count)
                                          : NULL};
  value_range block_range = EMPTY_RANGE;
  TRY(convert_rows(dataset->execution->job, matrix, transform, first_row, row_count, to,
                   &block_range));
  range_merge(range, block_range);
  *table = (expansion_table_t){.element_type = get_element_type(matrix->type),
                               .is_boolean = transform->interpretation == ROWS_AS_BOOLEAN,
                               .is_affine = transform->is_affine,
                               .is_normalized = is_normalized(transform)};
  double power_of_two = ldexp(1, transform->exponent);
  memcpy(&table->power_of_two, &power_of_two, sizeof power_of_two);
  if (block_range.quantum < transform->grid)
    memcpy(&table->grid, &transform->grid, sizeof transform->grid);
  return CENTRIK_OK;
}

centrik_status expansion_table_create(const dataset *dataset, const centrik_matrix *matrix,
                                      int64_t first_row, spill **spill, block *block,
                                      value_range *range) {
  const transform *transform = &dataset->store->transform;
  size_t bytes = sizeof(expansion_table_t) +
                 2 * (size_t)get_shift_count(transform) * sizeof(double) +
                 (is_normalized(transform) ? (size_t)block->row_count * sizeof(normalization) : 0);
  void *table = NULL;
  TRY(block_buffer_create(dataset, block->shard_index, bytes, spill, &block->expansion_table));
  TRY(buffer_map(block->expansion_table, ACCESS_WRITE, &table));
  centrik_status status = fill_table(dataset, matrix, first_row, block->row_count, table, range);
  TRY(buffer_unmap(block->expansion_table, table));
  return status;
}
