#include "ops/kcenter/center_batch.h"

centrik_status center_batch_init(const dataset *dataset, int capacity, bool with_prefilter,
                                 center_batch *batch) {
  *batch = (center_batch){.dataset = dataset, .capacity = capacity};
  ALLOCATE(dataset->arena, batch->sites, capacity);
  ALLOCATE(dataset->arena, batch->points, capacity * dataset->column_count);
  return point_set_create(dataset, capacity, with_prefilter, &batch->device_points);
}

centrik_status center_batch_load(center_batch *batch, const far_row *centers, int first_label,
                                 int count) {
  batch->first_label = first_label;
  batch->count = count;
  for (int i = 0; i < count; i++) batch->sites[i] = centers[first_label + i].row;
  TRY(dataset_fetch_points(batch->dataset, batch->sites, count, batch->points));
  return point_set_write(batch->device_points, batch->points, count);
}
