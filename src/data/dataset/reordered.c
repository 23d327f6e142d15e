#include "data/dataset/reordered.h"

centrik_status dataset_view_reordered(const dataset *parent, const row_array *values,
                                      row_array *original_rows, row_array *weights, dataset *view) {
  block *blocks = NULL;
  ALLOCATE(parent->arena, blocks, parent->block_count);
  for (int i = 0; i < parent->block_count; i++) {
    const block *original = &parent->blocks[i];
    blocks[i] = (block){.shard_index = original->shard_index,
                        .row_count = original->row_count,
                        .first_row = original->first_row,
                        .values = values->blocks[i],
                        .stride = parent->column_count,
                        .is_streamed = original->is_streamed};
  }
  *view = *parent;
  view->blocks = blocks;
  view->original_rows = original_rows;
  view->weights.values = weights;
  return CENTRIK_OK;
}
