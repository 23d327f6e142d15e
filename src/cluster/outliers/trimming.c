#include "cluster/outliers/trimming.h"

#include "base/ordering.h"

static bool is_trimmed_before(const void *first, const void *second) {
  const row_cost *a = first, *b = second;
  return a->cost > b->cost || (a->cost == b->cost && a->row > b->row);
}

trimmed_cost trim_costs(cost_list costs) {
  trimmed_cost total = {0};
  if (costs.outlier_count > 0)
    select_nth_item(costs.items, costs.count, sizeof(row_cost), costs.outlier_count,
                    is_trimmed_before);
  for (int64_t i = costs.outlier_count; i < costs.count; i++) {
    double cost = costs.items[i].cost;
    total.sum += cost > 0 ? cost : 0;
    total.max = cost > total.max ? cost : total.max;
  }
  return total;
}
