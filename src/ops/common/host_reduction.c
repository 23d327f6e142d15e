#include "ops/common/host_reduction.h"

#include <float.h>

enum { MAX_HOST_ROWS = 4096 };

bool should_reduce_on_host(const dataset *dataset) {
  return dataset->execution->shard_count == 1 && dataset->block_count == 1 &&
         !dataset->original_rows &&
         should_use_optimization(dataset, OPTIMIZATION_SINGLE_LAUNCH,
                                 dataset->row_count <= MAX_HOST_ROWS);
}

centrik_status read_values_or_ones(const dataset *dataset, const row_array *array,
                                   double **values) {
  ALLOCATE(dataset->arena, *values, dataset->row_count);
  if (array) return row_reals_read((row_array *)array, *values);
  for (int64_t row = 0; row < dataset->row_count; row++) (*values)[row] = 1;
  return CENTRIK_OK;
}

centrik_status apply_row_weights(const dataset *dataset, double *values) {
  bool is_single = dataset->store->transform.precision == CENTRIK_FLOAT32;
  double *weights = NULL;
  if (dataset->weights.values) TRY(read_values_or_ones(dataset, dataset->weights.values, &weights));
  for (int64_t row = 0; row < dataset->row_count; row++) {
    double product = weights ? values[row] * weights[row] : values[row];
    if (is_single) product = (float)product;
    values[row] = product > (is_single ? FLT_MIN : DBL_MIN) ? product : 0;
  }
  return CENTRIK_OK;
}
