#include "cluster/bounds/medoids/demand_outliers.h"

#include "base/numbers.h"
#include "cluster/outliers/trimming.h"

#include <string.h>

centrik_status select_demand_outliers(const dataset *dataset, const size_bounds *bounds, int k,
                                      const double *costs, int64_t forced_count, bool *is_outlier,
                                      bool *fits) {
  int64_t row_count = dataset->row_count;
  double mean_load = (double)bounds->total_demand / k;
  bool lacks_demand = bounds->min_load > 0 &&
                      mean_load - (double)bounds->min_load < (double)bounds->max_load - mean_load;
  row_cost *items = NULL;
  int64_t oversized_count = 0;
  ALLOCATE(dataset->arena, items, row_count);
  for (int64_t row = 0; row < row_count; row++) {
    double demand = (double)bounds->demands[row];
    bool is_oversized = bounds->demands[row] > bounds->max_load;
    items[row] = (row_cost){lacks_demand && !is_oversized ? -demand : demand, row};
    oversized_count += is_oversized;
  }
  forced_count = max_int64(forced_count, oversized_count);
  trim_costs((cost_list){items, row_count, forced_count});
  for (int64_t i = 0; i < row_count; i++)
    items[i].cost = i < forced_count ? INFINITY : costs[items[i].row];
  trim_costs((cost_list){items, row_count, bounds->outlier_count});
  int64_t served_demand = bounds->total_demand;
  memset(is_outlier, 0, (size_t)row_count);
  for (int64_t i = 0; i < bounds->outlier_count; i++) {
    is_outlier[items[i].row] = true;
    served_demand -= bounds->demands[items[i].row];
  }
  *fits =
      ceil_divide(served_demand, k) <= bounds->max_load && served_demand / k >= bounds->min_load;
  return CENTRIK_OK;
}
