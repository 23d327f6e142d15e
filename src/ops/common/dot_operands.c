#include "ops/common/dot_operands.h"

#include "data/exec/pass.h"
#include "ops/common/point_tasks.h"

enum { OPERATIONS_PER_VALUE = 16 };

centrik_status dot_operands_create(const dataset *dataset, int capacity,
                                   replicated_array **created) {
  int64_t column_count = dataset->column_count;
  TRY(replicated_reals_create(dataset, column_count + MAX_LANES + capacity * (1 + column_count),
                              created));
  return replicated_reals_write(*created, dataset->store->median, column_count);
}

centrik_status dot_operands_update(replicated_array *operands, const replicated_array *points,
                                   int count) {
  const dataset *dataset = operands->dataset;
  FOR_EACH_LOCAL_SHARD(dataset, i) {
    int points_per_task = get_points_per_task(dataset, i);
    pass pass = {
        .kernel = KERNEL_PREPARE_DOT_OPERANDS,
        .defines = get_float64_define(dataset, i),
        .operations_per_row = get_point_operations_per_row(dataset, count, OPERATIONS_PER_VALUE),
        .arguments = {REPLICATED_ARGUMENT("point_values", points), INT_ARGUMENT("count", count),
                      INT_ARGUMENT("points_per_task", points_per_task),
                      REPLICATED_ARGUMENT("prefilter_values", operands)}};
    TRY(run_shard_tasks(dataset, i, &pass, (int)ceil_divide(count, points_per_task)));
  }
  return CENTRIK_OK;
}
