#include "ops/neighbors/segments.h"

#include "base/numbers.h"
#include "base/ordering.h"
#include "data/input/matrix.h"
#include "ops/common/label_order.h"
#include "ops/kmeans/partition.h"
#include "ops/neighbors/search_plan.h"

/* Writes the index of each row's nearest pivot to `labels`. */
static centrik_status assign_to_pivots(const dataset *dataset, const neighbor_arrays *arrays,
                                       int pivot_count, row_array *labels) {
  size_t point_bytes = (size_t)dataset->column_count * sizeof(float);
  double *pivots = NULL;
  partition *partition = NULL;
  ALLOCATE(dataset->arena, pivots, pivot_count * dataset->column_count);
  for (int i = 0; i < pivot_count; i++) {
    size_t center = (size_t)get_pivot_center(pivot_count, arrays->k, i);
    TRY(buffer_read_range(arrays->centers->shards[dataset->shards.first], center * point_bytes,
                          (char *)pivots + (size_t)i * point_bytes, point_bytes));
  }
  widen_in_place(CENTRIK_FLOAT32, CENTRIK_FLOAT64, pivots, pivot_count * dataset->column_count);
  TRY(partition_create(dataset, pivot_count, LABELS_ONLY, &partition));
  partition->labels = labels;
  TRY(partition_assign(partition, pivots, pivot_count));
  return partition_export_labels(partition);
}

typedef struct group_split {
  int group_count;
  int max_row_count;
  int64_t *offsets;
} group_split;

/* Replaces a block's labels with its segment lengths. */
static void split_block_groups(void *user, const block *block, void *values) {
  const group_split *split = user;
  int32_t *lengths = values;
  compute_label_offsets(values, NULL, block->row_count, split->group_count, split->offsets);
  memset(lengths, 0, (size_t)block->row_count * sizeof *lengths);
  for (int group = 0; group < split->group_count; group++) {
    int64_t position = split->offsets[group];
    int64_t end = split->offsets[group + 1];
    for (int64_t count = ceil_divide(end - position, split->max_row_count); count > 0; count--) {
      lengths[position] = (int32_t)((end - position) / count);
      position += lengths[position];
    }
  }
}

centrik_status segments_create(const dataset *dataset, const neighbor_arrays *arrays,
                               int pivot_count, int max_row_count, segments *created) {
  group_split split = {.group_count = pivot_count, .max_row_count = max_row_count};
  created->max_row_count = max_row_count;
  ALLOCATE(dataset->arena, split.offsets, pivot_count + 1);
  TRY(row_array_create(dataset, sizeof(int32_t), &created->order));
  TRY(row_array_create(dataset, sizeof(int32_t), &created->lengths));
  if (pivot_count > 1)
    TRY_SCOPED(dataset->arena, assign_to_pivots(dataset, arrays, pivot_count, created->lengths));
  TRY(order_by_label(created->lengths, pivot_count, created->order));
  return row_array_visit(created->lengths, ACCESS_READ_WRITE, split_block_groups, &split);
}
