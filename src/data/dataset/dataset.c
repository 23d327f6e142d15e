#include "data/dataset/dataset.h"

#include "data/sparse/sparse_dataset.h"

#include <float.h>

/* The limit of divide_by_count in cl/common/rounding.cl. The Jaccard operator also packs two such
 * counts in the bits of one real. */
enum { MAX_SINGLE_PRECISION_COLUMN_COUNT = 32767 };

centrik_status dataset_allgather_rows(const dataset *dataset, void *items, size_t item_bytes) {
  int64_t local_row_count = 0;
  for (int i = 0; i < dataset->block_count; i++) local_row_count += dataset->blocks[i].row_count;
  int64_t first_row = local_row_count ? dataset->blocks[0].first_row : 0;
  return comm_allgather_in_place(
      dataset->execution->communicator, items, (size_t)dataset->row_count * item_bytes,
      (size_t)first_row * item_bytes, (size_t)local_row_count * item_bytes);
}

centrik_status dataset_fetch_points(const dataset *dataset, const int64_t *rows, int64_t count,
                                    double *points) {
  const row_store *store = dataset->store;
  if (dataset->has_site_points) {
    for (int64_t i = 0; i < count; i++) points[i * dataset->column_count] = (double)rows[i];
    return CENTRIK_OK;
  }
  TRY(store->methods->fetch_rows(store, dataset->execution->communicator, rows, count, points,
                                 dataset->arena->error_state));
  store->methods->convert_to_points(store, points, count);
  return CENTRIK_OK;
}

static bool have_shards_capacity(const dataset *dataset, shard_range shards, int64_t derived_bytes,
                                 int64_t state_bytes) {
  for (int i = shards.first; i < shards.end; i++) {
    const shard *shard = &dataset->execution->shards[i];
    if (shard_is_streamed(shard) ? state_bytes > STREAMED_ROW_STATE_BYTES
                                 : derived_bytes + state_bytes > shard->spare_row_bytes)
      return false;
  }
  return true;
}

bool dataset_has_capacity(const dataset *dataset, int64_t derived_bytes, int64_t state_bytes) {
  return have_shards_capacity(dataset, (shard_range){0, dataset->execution->shard_count},
                              derived_bytes, state_bytes);
}

bool dataset_has_local_capacity(const dataset *dataset, int64_t derived_bytes,
                                int64_t state_bytes) {
  return have_shards_capacity(dataset, dataset->shards, derived_bytes, state_bytes);
}

double dataset_get_underflow_bound(const dataset *dataset) {
  double min_normal = dataset->store->transform.precision == CENTRIK_FLOAT32 ? FLT_MIN : DBL_MIN;
  double min_difference = sqrt(min_normal / dataset->weights.min_positive);
  return dataset->store->range.quantum < min_difference ? min_difference : 0;
}

bool dataset_has_sufficient_precision(const dataset *dataset, double radius) {
  const transform *transform = &dataset->store->transform;
  value_range range = dataset->store->range;
  if (transform->precision == CENTRIK_FLOAT64) return true;
  if (dataset->weights.min_positive < MIN_SINGLE_PRECISION_WEIGHT) return false;
  if (transform->interpretation == ROWS_AS_BOOLEAN)
    return count_distance_terms(dataset) <= MAX_SINGLE_PRECISION_COLUMN_COUNT;
  if (transform->interpretation == ROWS_AS_CATEGORICAL)
    return !range.was_rounded && range.quantum >= FLT_MIN;
  /* Numbers are in [1, 2], and only a category code can reach 2^24. */
  if (transform->interpretation == ROWS_AS_MIXED) {
    return dataset->column_count <= MAX_SINGLE_PRECISION_COLUMN_COUNT &&
           dataset->store->max_magnitude < 0x1p24 &&
           (!range.was_rounded || 0x1p-23 <= radius * 0x1p-10);
  }
  double error_bound = dataset_get_underflow_bound(dataset);
  /* Unrounded rows that equal their centers have no error. The rounding error of a cost stays
   * relative to that cost, because costs are never subtracted. */
  if (transform->interpretation != ROWS_AS_COSTS && transform_may_round(transform) &&
      (range.was_rounded || radius > 0)) {
    error_bound = fmax(error_bound, range.max_magnitude * 0x1p-24);
  }
  /* A compensated distance has an error relative to the norms, unless all its terms are exact. */
  const sparse_rows *sparse = dataset->store->sparse_rows;
  if (sparse) {
    double max_length =
        is_squared_euclidean(dataset->metric) ? sqrt(sparse->max_norm) : sparse->max_norm;
    if (max_length * 0x1p-9 > fmax(radius, range.quantum)) return false;
  }
  return error_bound <= radius * 0x1p-10;
}
