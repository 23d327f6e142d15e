#include "data/metric/recheck.h"

#include "base/numbers.h"
#include "base/random.h"
#include "data/metric/host_distance.h"

#include <inttypes.h>
#include <string.h>

enum {
  MAX_ROWS_PER_SHARD = 8,
  PREFERRED_CENTERS_PER_ROW = 32, /* more rows take precedence over more centers than this */
  /* The cost of reading one distance, in operations: a copy on a CPU, otherwise a round trip. */
  CPU_READ_OPERATIONS = 64,
  GPU_READ_OPERATIONS = 4096
};

typedef struct recheck {
  const dataset *dataset;
  const labelling *labelling;
  random_stream random;
  double *row_point;
  double *center_point;
} recheck;

/* Returns the host operations, of about 3 ns each, that take under 2% of the fastest conceivable
 * fit: 0.1 ms, plus reading the rows at 100 GB/s, plus one assignment at 5e13 operations a second.
 */
static int64_t get_operation_budget(const dataset *dataset, int k) {
  double rows = (double)dataset->row_count / dataset->execution->shard_count;
  double columns = (double)dataset->column_count;
  return (int64_t)fmin(512 + rows * (columns + 32) * 0x1p-12 + rows * k * columns * 0x1p-23, 1e7);
}

static double compute_distance_to_center(const recheck *recheck, int label) {
  const dataset *dataset = recheck->dataset;
  const row_store *store = dataset->store;
  const labelling *labelling = recheck->labelling;
  if (!labelling->center_sites)
    return compute_reduced_distance(dataset, recheck->row_point,
                                    labelling->centers + label * dataset->column_count);
  if (dataset->has_site_points) {
    double site = (double)labelling->center_sites[label];
    return compute_reduced_distance(dataset, recheck->row_point, &site);
  }
  int64_t width = store->shape.center_width;
  memcpy(recheck->center_point, labelling->centers + label * width, (size_t)width * sizeof(double));
  store->methods->convert_to_points(store, recheck->center_point, 1);
  return compute_reduced_distance(dataset, recheck->row_point, recheck->center_point);
}

static const char *get_device_name(const dataset *dataset, int block_index) {
  return dataset->execution->shards[dataset->blocks[block_index].shard_index]
      .descriptor.device_name;
}

static centrik_status check_distance(const recheck *recheck, int block_index, int64_t row,
                                     double expected) {
  const dataset *dataset = recheck->dataset;
  int index_in_block = (int)(row - dataset->blocks[block_index].first_row);
  double actual = 0;
  TRY(row_reals_read_one(recheck->labelling->distances, block_index, index_in_block, &actual));
  if (actual == expected) return CENTRIK_OK;
  return FAIL(dataset->arena->error_state, CENTRIK_ERROR_DEVICE,
              "%s gave row %" PRId64 " the reduced distance %.17g, but the host computes %.17g; "
              "check the device with centrik selftest",
              get_device_name(dataset, block_index), row, actual, expected);
}

/* Checks the row's distance, and its label against center_count centers. */
static centrik_status check_row(recheck *recheck, int block_index, int64_t row, int center_count) {
  const dataset *dataset = recheck->dataset;
  const row_store *store = dataset->store;
  int k = recheck->labelling->k;
  int label = recheck->labelling->labels[row];
  if (dataset->has_site_points) {
    TRY(dataset_fetch_points(dataset, &row, 1, recheck->row_point));
  } else {
    TRY(store->methods->fetch_rows(store, NULL, &row, 1, recheck->row_point,
                                   dataset->arena->error_state));
    store->methods->convert_to_points(store, recheck->row_point, 1);
  }
  double distance = compute_distance_to_center(recheck, label);
  TRY(check_distance(recheck, block_index, row, distance));
  if (recheck->labelling->checks_only_distances) return CENTRIK_OK;
  int first_center = (int)(random_next(&recheck->random) % (uint64_t)k);
  for (int i = 0; i < center_count; i++) {
    int other = (first_center + i) % k;
    if (other == label) continue;
    double other_distance = compute_distance_to_center(recheck, other);
    if (other_distance > distance || (other_distance == distance && other > label)) continue;
    return FAIL(dataset->arena->error_state, CENTRIK_ERROR_DEVICE,
                "%s gave row %" PRId64
                " the label %d at reduced distance %.17g, but the host finds label %d at %.17g; "
                "check the device with centrik selftest",
                get_device_name(dataset, block_index), row, label, distance, other, other_distance);
  }
  return CENTRIK_OK;
}

/* `row` must be local. */
static int find_block(const dataset *dataset, int64_t row) {
  int index = 0;
  while (row >= dataset->blocks[index].first_row + dataset->blocks[index].row_count) index++;
  return index;
}

static centrik_status check_shard(recheck *recheck, int shard_index) {
  const dataset *dataset = recheck->dataset;
  int64_t first_row = 0;
  int64_t row_count = 0;
  for (int i = dataset->block_count - 1; i >= 0; i--) {
    if (dataset->blocks[i].shard_index != shard_index) continue;
    first_row = dataset->blocks[i].first_row;
    row_count += dataset->blocks[i].row_count;
  }
  int k = recheck->labelling->k;
  bool is_cpu = dataset->execution->shards[shard_index].device->descriptor->is_cpu;
  int64_t budget = get_operation_budget(dataset, k);
  int64_t center_cost = 2 * dataset->column_count + 8; /* a transform and a distance */
  int64_t row_cost = (is_cpu ? CPU_READ_OPERATIONS : GPU_READ_OPERATIONS) +
                     min_int64(k, PREFERRED_CENTERS_PER_ROW) * center_cost;
  int64_t sample_count = clamp_int64(budget / row_cost, 1, MAX_ROWS_PER_SHARD);
  int center_count = (int)clamp_int64(budget / (sample_count * center_cost), 1, k);
  for (int64_t i = 0; i < min_int64(sample_count, row_count); i++) {
    int64_t row = first_row + (int64_t)(random_next(&recheck->random) % (uint64_t)row_count);
    TRY(check_row(recheck, find_block(dataset, row), row, center_count));
  }
  return CENTRIK_OK;
}

static centrik_status check_sampled_rows(const dataset *dataset, const labelling *labelling) {
  recheck recheck = {dataset, labelling,
                     .random = random_branch((uint64_t)dataset->row_count, (uint64_t)labelling->k)};
  /* Without a cost matrix, the host computed every distance and a device only stored it. One more
   * search could cost as much as the fit, so the check is a center's distance from itself. */
  if (dataset->store->path_finder) {
    int64_t node = labelling->center_sites[labelling->k - 1];
    return check_distance(&recheck, find_block(dataset, node), node, 0);
  }
  ALLOCATE(dataset->arena, recheck.row_point, 2 * dataset->column_count);
  recheck.center_point = recheck.row_point + dataset->column_count;
  FOR_EACH_LOCAL_SHARD(dataset, i) TRY(check_shard(&recheck, i));
  return CENTRIK_OK;
}

centrik_status recheck_labelling(const dataset *dataset, const labelling *labelling) {
  TRY_SCOPED(dataset->arena, check_sampled_rows(dataset, labelling));
  return CENTRIK_OK;
}
