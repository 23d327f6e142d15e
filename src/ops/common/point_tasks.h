/* Sizing launches whose tasks are centers or candidates, not rows. */
#ifndef CENTRIK_OPS_COMMON_POINT_TASKS_H
#define CENTRIK_OPS_COMMON_POINT_TASKS_H

#include "base/numbers.h"
#include "data/dataset/dataset.h"
#include "ops/common/tuning.h"

/* Returns how many points one task takes on a local shard. */
static inline int get_points_per_task(const dataset *dataset, int shard_index) {
  const tuning *tuning = get_tuning(dataset->execution->shards[shard_index].variant);
  return (int)ceil_divide(tuning->point_task_values, dataset->column_count + 16);
}

/* Returns pass.operations_per_row for a launch on point_count points. */
static inline double get_point_operations_per_row(const dataset *dataset, int point_count,
                                                  int operations_per_value) {
  return (double)point_count * (double)(dataset->column_count + 16) * operations_per_value /
         (double)dataset->row_count;
}

/* Returns the build option of cl/common/float64.cl for a local shard. The GPU variant on a CPU is
 * for testing, and emulates doubles as a GPU without them must. */
static inline const char *get_float64_define(const dataset *dataset, int shard_index) {
  const shard *shard = &dataset->execution->shards[shard_index];
  const device_descriptor *descriptor = shard->device->descriptor;
  bool is_emulated =
      dataset->store->transform.precision == CENTRIK_FLOAT32 &&
      (!descriptor->info.has_double || (descriptor->is_cpu && shard->variant.group_size > 1));
  return is_emulated ? "-DEMULATES_FLOAT64=1" : "-DEMULATES_FLOAT64=0";
}

#endif
