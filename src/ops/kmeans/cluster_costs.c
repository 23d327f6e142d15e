#include "ops/kmeans/cluster_costs.h"

#include "data/exec/pass.h"
#include "ops/kmeans/small_iterations.h"
#include "ops/seeding/candidate_evaluator.h"

centrik_status cluster_costs_create(const partition *partition, cluster_costs *costs) {
  const dataset *dataset = partition->dataset;
  int64_t size = 2 * (int64_t)partition->capacity;
  ALLOCATE(dataset->arena, costs->errors, partition->capacity);
  ALLOCATE(dataset->arena, costs->utilities, partition->capacity);
  ALLOCATE(dataset->arena, costs->sums, size);
  return accumulator_create(dataset, size, &costs->accumulator);
}

void cluster_costs_request(partition *partition, double objective) {
  double max_total = objective * (double)partition->dataset->row_count;
  partition->cost_format = (cost_format){objective, get_fixed_point_scale_root(max_total)};
}

static centrik_status run_cost_pass(cluster_costs *costs, const partition *partition) {
  const dataset *dataset = partition->dataset;
  cost_format format = partition->cost_format;
  int k = partition->centers->count;
  TRY(run_pass(
      dataset,
      &(pass){.kernel = KERNEL_MEASURE_CLUSTER_COSTS,
              .expands_compact_rows = true,
              .operations_per_row = (double)(dataset->column_count + 4) * (k + 16),
              .arguments = {REPLICATED_ARGUMENT("center_values", partition->centers->values),
                            INT_ARGUMENT("k", k), REAL_ARGUMENT("max_cost", format.max_cost),
                            REAL_ARGUMENT("scale_root", format.scale_root),
                            ACCUMULATOR_ARGUMENTS("costs", costs->accumulator)}}));
  return accumulator_read_and_reset(costs->accumulator, costs->sums, 2 * (int64_t)k);
}

centrik_status cluster_costs_measure(cluster_costs *costs, const partition *partition) {
  int k = partition->centers->count;
  double scale_root = partition->cost_format.scale_root;
  TRY(partition->measuring_launch
          ? small_iterations_read_costs(partition->measuring_launch, costs->sums)
          : run_cost_pass(costs, partition));
  for (int cluster = 0; cluster < k; cluster++) {
    costs->errors[cluster] = (double)costs->sums[cluster] / scale_root / scale_root;
    costs->utilities[cluster] = (double)costs->sums[k + cluster] / scale_root / scale_root;
  }
  return CENTRIK_OK;
}
