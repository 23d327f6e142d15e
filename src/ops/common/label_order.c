#include "ops/common/label_order.h"

#include "base/ordering.h"

static centrik_status sort_blocks(const row_array *labels, int k, row_array *order) {
  const dataset *dataset = order->dataset;
  int64_t *offsets = NULL;
  ALLOCATE(dataset->arena, offsets, k + 1);
  FOR_EACH_LOCAL_BLOCK(dataset, i) {
    buffer_mapping mappings[] = {{labels->blocks[i], ACCESS_READ, NULL},
                                 {order->blocks[i], ACCESS_WRITE, NULL}};
    TRY(buffers_map(mappings, 2));
    const int32_t *block_labels = mappings[0].bytes;
    int32_t *block_order = mappings[1].bytes;
    int row_count = dataset->blocks[i].row_count;
    compute_label_offsets(block_labels, NULL, row_count, k, offsets);
    for (int row = 0; row < row_count; row++) block_order[offsets[block_labels[row]]++] = row;
    TRY(buffers_unmap(mappings, 2));
  }
  return CENTRIK_OK;
}

centrik_status order_by_label(const row_array *labels, int k, row_array *order) {
  TRY_SCOPED(order->dataset->arena, sort_blocks(labels, k, order));
  return CENTRIK_OK;
}
