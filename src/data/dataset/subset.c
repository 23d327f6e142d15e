#include "data/dataset/subset.h"

#include "data/dataset/compact_blocks.h"
#include "data/dataset/weights.h"
#include "data/exec/spill.h"
#include "data/sparse/sparse_rows.h"
#include "data/store/dense_store.h"

static size_t get_row_bytes(const dataset *parent, const block *block) {
  const row_store *store = parent->store;
  return (size_t)block->stride *
         get_type_size(block->is_compact ? store->local.matrix->type : store->transform.precision);
}

/* Writes parent rows rows[block->first_row...] to `to`, as points unless the block is compact. */
static centrik_status copy_rows(const dataset *parent, const int64_t *rows, const block *block,
                                char *to) {
  const centrik_matrix *matrix = parent->store->local.matrix;
  const transform *transform = &parent->store->transform;
  size_t row_bytes = get_row_bytes(parent, block);
  double *point = NULL;
  ALLOCATE(parent->arena, point, block->stride);
  for (int i = 0; i < block->row_count; i++, to += row_bytes) {
    int64_t row = rows[block->first_row + i] - parent->store->local.first_row;
    if (block->is_compact || is_zero_copy(matrix, transform)) {
      TRY(matrix_read_rows(matrix, row, 1, to, parent->arena->error_state));
      continue;
    }
    TRY(matrix_read_doubles(matrix, row, 1, point, parent->arena->error_state));
    transform_points(transform, point, 1);
    narrow_values(transform->precision, point, block->stride, to);
  }
  return CENTRIK_OK;
}

static centrik_status load_sparse_block(const dataset *parent, const int64_t *rows, spill **spill,
                                        block *block) {
  const sparse_rows *source = parent->store->sparse_rows;
  row_selection selection = {rows, block->first_row, block->row_count};
  void *mapped = NULL;
  block->stride = 0;
  TRY(block_buffer_create(parent, block->shard_index, gather_sparse_rows(source, selection, NULL),
                          spill, &block->values));
  TRY(buffer_map(block->values, ACCESS_WRITE, &mapped));
  gather_sparse_rows(source, selection, mapped);
  return buffer_unmap(block->values, mapped);
}

static centrik_status load_block(const dataset *parent, const int64_t *rows, spill **spill,
                                 block *block) {
  if (parent->store->sparse_rows) return load_sparse_block(parent, rows, spill, block);
  size_t bytes = (size_t)block->row_count * get_row_bytes(parent, block);
  void *mapped = NULL;
  TRY(block_buffer_create(parent, block->shard_index, bytes, spill, &block->values));
  TRY(buffer_map(block->values, ACCESS_WRITE, &mapped));
  centrik_status status = copy_rows(parent, rows, block, mapped);
  if (status == CENTRIK_OK && block->is_compact) {
    centrik_matrix copy = {parent->store->local.matrix->type, block->row_count, block->stride,
                           .values = mapped};
    status = expansion_table_create(parent, &copy, 0, spill, block, &EMPTY_RANGE);
  }
  TRY(buffer_unmap(block->values, mapped));
  return status;
}

/* Divides the local rows of the list into `blocks`, and returns their number. Each row stays on its
 * shard, and no block is longer than the parent's. */
static int divide_into_blocks(const dataset *parent, centrik_row_list list, block *blocks) {
  int block_count = 0;
  int64_t end = 0;
  block *current = NULL;
  while (end < list.count && list.rows[end] < parent->store->local.first_row) end++;
  for (const block *from = parent->blocks; from < parent->blocks + parent->block_count; from++) {
    int64_t first = end;
    while (end < list.count && list.rows[end] < from->first_row + from->row_count) end++;
    if (end == first) continue;
    if (!current || current->shard_index != from->shard_index ||
        end - current->first_row > from->row_count) {
      const device *device = parent->execution->shards[from->shard_index].device;
      current = &blocks[block_count++];
      *current = (block){
          .shard_index = from->shard_index,
          .first_row = first,
          .is_compact = from->is_compact &&
                        should_keep_rows_compact(parent, device, list.count, device->memory_limit),
          .stride = get_transformed_width(&parent->store->transform)};
    }
    current->row_count = (int)(end - current->first_row);
  }
  return block_count;
}

/* With is_sample, the data set shares the parent's row store and sites. `weights` may be NULL. */
static centrik_status create_from_rows(const dataset *parent, centrik_row_list list,
                                       const double *weights, bool is_sample, dataset **created) {
  const row_store *store = parent->store;
  dataset *subset = NULL;
  block *blocks = NULL;
  spill *spill = NULL;
  if (!is_sample)
    TRY(dense_store_create_subset(parent->store, parent->execution->communicator, parent->arena,
                                  list.rows, list.count, &store));
  ALLOCATE(parent->arena, subset, 1);
  ALLOCATE(parent->arena, blocks, parent->block_count);
  *subset = (dataset){.execution = parent->execution,
                      .arena = parent->arena,
                      .store = store,
                      .metric = parent->metric,
                      .row_count = list.count,
                      .site_count = store->shape.site_count,
                      .column_count = parent->column_count,
                      .is_sample = is_sample,
                      .has_site_points = parent->has_site_points,
                      .shards = parent->shards,
                      .blocks = blocks,
                      .block_count = divide_into_blocks(parent, list, blocks)};
  for (int i = 0; i < subset->block_count; i++)
    TRY(load_block(parent, list.rows, &spill, &blocks[i]));
  *created = subset;
  return row_weights_create(subset, weights, &subset->weights);
}

/* A row is sampled with probability min(weight / mean_weight, 1), so its inverse probability weight
 * is max(weight, mean_weight). */
static centrik_status create_from_sampled_rows(const dataset *parent, centrik_row_list list,
                                               bool is_sample, dataset **created) {
  double mean_weight = parent->weights.total / (double)list.count;
  double *weights = NULL;
  if (parent->weights.values) ALLOCATE(parent->arena, weights, list.count);
  for (int64_t i = 0; weights && i < list.count; i++)
    weights[i] = fmax(dataset_get_weight(parent, list.rows[i]), mean_weight);
  return create_from_rows(parent, list, weights, is_sample, created);
}

centrik_status dataset_create_subset(const dataset *parent, const int64_t *rows, int64_t count,
                                     dataset **created) {
  return create_from_rows(parent, (centrik_row_list){rows, count}, NULL, false, created);
}

centrik_status dataset_create_weighted_subset(const dataset *parent, centrik_row_list rows,
                                              const double *weights, dataset **created) {
  return create_from_rows(parent, rows, weights, false, created);
}

centrik_status dataset_create_from_drawn_rows(const dataset *parent, centrik_row_list rows,
                                              dataset **created) {
  return create_from_sampled_rows(parent, rows, false, created);
}

centrik_status dataset_create_sample(const dataset *parent, centrik_row_list rows,
                                     dataset **created) {
  return create_from_sampled_rows(parent, rows, true, created);
}
