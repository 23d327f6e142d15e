#include "ops/common/distance_cache.h"

#include "base/numbers.h"
#include "data/exec/pass.h"
#include "data/input/matrix.h"
#include "ops/common/point_set.h"
#include "ops/common/tuning.h"

/* These two affect searches through should_prefer_distance_cache, so they change results. */
#define MAX_CACHE_BYTES 4e9
enum { MIN_PREFERRED_COLUMNS = 48 };

enum { BATCH_SITES = 1024 };

static bool fits_in_memory(const dataset *dataset, int64_t stride) {
  double row_bytes = (double)stride * (double)get_type_size(dataset->store->transform.precision);
  double bytes = row_bytes * (double)dataset->row_count;
  for (int i = 0; i < dataset->block_count; i++) {
    const device *device = dataset->execution->shards[dataset->blocks[i].shard_index].device;
    if (bytes > (double)device->memory_limit / 4) return false;
    if (row_bytes * dataset->blocks[i].row_count > (double)device->descriptor->max_buffer_bytes)
      return false;
  }
  return bytes <= MAX_CACHE_BYTES;
}

static bool is_cache_profitable(const dataset *dataset, double pass_count) {
  const tuning *tuning = get_tuning(dataset->execution->shards[0].variant);
  double column_count = (double)dataset->column_count;
  double saved_operations = pass_count * (column_count - tuning->cache_read_operations) -
                            (column_count / 2 + tuning->cache_write_operations);
  return exceeds_compile_threshold(saved_operations * (double)dataset->row_count *
                                   (double)dataset->row_count);
}

bool should_prefer_distance_cache(const dataset *dataset) {
  double bytes = (double)dataset->row_count * (double)dataset->row_count * sizeof(float);
  return is_precomputed(dataset->metric) ||
         (!dataset->is_sample && dataset->site_count == dataset->row_count &&
          dataset->column_count >= MIN_PREFERRED_COLUMNS && bytes <= MAX_CACHE_BYTES);
}

/* The CPU variant transposes every site again for each chunk, so chunks are as long as load
 * balancing allows. */
static int select_chunk_rows(const dataset *dataset) {
  const shard *shard = &dataset->execution->shards[dataset->execution->local_shards.first];
  const tuning *tuning = get_tuning(shard->variant);
  int64_t rows_per_group = dataset->row_count / shard->device->work_group_count;
  if (rows_per_group >= tuning->cache_min_rows_for_long_chunks) return 256;
  return rows_per_group >= tuning->cache_min_rows_for_short_chunks ? 128 : 0;
}

/* Fills sites [first, first + count). If `site_values` is NULL, they are the rows of the only
 * block. */
static centrik_status fill_sites(const dataset *dataset, const distance_cache *cache,
                                 const replicated_array *site_values, int64_t first,
                                 int64_t count) {
  return run_pass(
      dataset,
      &(pass){.kernel = KERNEL_FILL_DISTANCE_CACHE,
              .operations_per_row = (double)((dataset->column_count + 8) * count),
              .cell_rows = select_chunk_rows(dataset),
              .arguments = {REPLICATED_ARGUMENT("site_values", site_values),
                            INT_ARGUMENT("first_site", first), INT_ARGUMENT("site_count", count),
                            DISTANCE_CACHE_ARGUMENTS(*cache)}});
}

static centrik_status fill_in_batches(const dataset *dataset, const distance_cache *cache) {
  int64_t capacity = min_int64(BATCH_SITES, dataset->row_count);
  int64_t rows[BATCH_SITES];
  point_set *sites = NULL;
  double *points = NULL;
  TRY(point_set_create(dataset, (int)capacity, false, &sites));
  ALLOCATE(dataset->arena, points, capacity * dataset->column_count);
  for (int64_t first = 0; first < dataset->row_count; first += capacity) {
    int64_t count = min_int64(capacity, dataset->row_count - first);
    for (int64_t i = 0; i < count; i++) rows[i] = first + i;
    TRY(dataset_fetch_points(dataset, rows, count, points));
    TRY(point_set_write(sites, points, (int)count));
    TRY(fill_sites(dataset, cache, sites->values, first, count));
    TRY(job_poll(dataset->execution->job));
  }
  return CENTRIK_OK;
}

centrik_status distance_cache_create(const dataset *dataset, double pass_count,
                                     distance_cache *cache) {
  *cache = (distance_cache){.exists = is_precomputed(dataset->metric)};
  /* With an odd number of cache lines in a row, a column's entries map to different CPU cache
   * sets. */
  int64_t stride = round_up(dataset->row_count, MAX_LANES) | MAX_LANES;
  if (cache->exists || pass_count == 0 || dataset->site_count != dataset->row_count ||
      !fits_in_memory(dataset, stride) ||
      !should_use_optimization(dataset, OPTIMIZATION_DISTANCE_CACHE,
                               is_cache_profitable(dataset, pass_count))) {
    return CENTRIK_OK;
  }
  *cache = (distance_cache){.exists = true,
                            .stride = stride,
                            .is_symmetric = dataset->blocks[0].row_count == dataset->row_count};
  TRY(row_reals_create(dataset, (int)stride, &cache->values));
  if (cache->is_symmetric) return fill_sites(dataset, cache, NULL, 0, dataset->row_count);
  TRY_SCOPED(dataset->arena, fill_in_batches(dataset, cache));
  return CENTRIK_OK;
}
