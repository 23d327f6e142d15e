#include "ops/bounds/cheapest_centers.h"

#include "base/numbers.h"
#include "data/exec/pass.h"

#include <float.h>
#include <inttypes.h>

centrik_status cheapest_centers_init(cheapest_centers *finder, const dataset *dataset, int k) {
  *finder = (cheapest_centers){dataset, .k = k};
  ALLOCATE(dataset->arena, finder->costs, dataset->row_count);
  ALLOCATE(dataset->arena, finder->gaps, dataset->row_count);
  ALLOCATE(dataset->arena, finder->rounded_prices, k);
  TRY(row_array_create(dataset, sizeof(int32_t), &finder->labels));
  TRY(row_reals_create(dataset, 1, &finder->lowest_keys));
  TRY(row_reals_create(dataset, 1, &finder->second_keys));
  TRY(replicated_reals_create(dataset, k, &finder->prices));
  return point_set_create(dataset, k, false, &finder->centers);
}

/* Shifts the prices so that the lowest is the smallest normal number. */
static void round_prices(cheapest_centers *finder, const double *prices) {
  bool is_single = finder->dataset->store->transform.precision == CENTRIK_FLOAT32;
  double min_price = INFINITY;
  for (int i = 0; i < finder->k; i++) min_price = fmin(min_price, prices[i]);
  for (int i = 0; i < finder->k; i++) {
    double price = prices[i] - min_price;
    finder->rounded_prices[i] =
        is_single ? (float)fmin(fmax(price, FLT_MIN), FLT_MAX / 4) : fmax(price, DBL_MIN);
  }
}

centrik_status find_cheapest_centers(cheapest_centers *finder, const double *points,
                                     const double *prices, int32_t *host_labels) {
  const dataset *dataset = finder->dataset;
  round_prices(finder, prices);
  TRY(replicated_reals_write(finder->prices, finder->rounded_prices, finder->k));
  TRY(point_set_write(finder->centers, points, finder->k));
  TRY(run_pass(
      dataset,
      &(pass){.kernel = KERNEL_FIND_CHEAPEST_CENTERS,
              .expands_compact_rows = true,
              .operations_per_row = (double)(dataset->column_count + 4) * (finder->k + 8),
              .arguments = {REPLICATED_ARGUMENT("center_values", finder->centers->values),
                            REPLICATED_ARGUMENT("prices", finder->prices),
                            INT_ARGUMENT("k", finder->k), ROWS_ARGUMENT("labels", finder->labels),
                            ROWS_ARGUMENT("lowest_keys", finder->lowest_keys),
                            ROWS_ARGUMENT("second_keys", finder->second_keys)}}));
  TRY(row_ints_read(finder->labels, host_labels));
  TRY(row_reals_read(finder->lowest_keys, finder->costs));
  TRY(row_reals_read(finder->second_keys, finder->gaps));
  for (int64_t row = 0; row < dataset->row_count; row++) {
    if (!is_valid_index(host_labels[row], finder->k)) {
      return FAIL(dataset->arena->error_state, CENTRIK_ERROR_DEVICE,
                  "the device gave row %" PRId64 " the label %d; check it with centrik selftest",
                  row, host_labels[row]);
    }
    finder->gaps[row] -= finder->costs[row];
    finder->costs[row] -= finder->rounded_prices[host_labels[row]];
  }
  return CENTRIK_OK;
}
