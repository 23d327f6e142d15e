#include "data/exec/arrays.h"

#include "base/numbers.h"
#include "base/vectorize.h"
#include "contract.h"
#include "data/sparse/sparse_dataset.h"

#include <string.h>

enum { MAX_GPU_REPLICAS = 32 };

/* Returns the number of replicas of `size` sums: on a CPU, one for each work-group while they
 * are small beside the rows. A GPU has too many work-groups for that, and its replicas cross the
 * bus. */
static int select_replica_count(const dataset *dataset, const shard *shard, int64_t size) {
  int64_t bytes = size * (int64_t)sizeof(int64_t);
  if (shard->variant.group_size > 1)
    return (int)clamp_int64((1 << 20) / bytes, 1, MAX_GPU_REPLICAS);
  int64_t max_bytes =
      max_int64(32 << 20, dataset->row_count * get_equivalent_column_count(dataset));
  max_bytes = min_int64(max_bytes, shard->device->descriptor->max_buffer_bytes);
  max_bytes = min_int64(max_bytes, max_int64(shard->device->memory_limit / 8, 1 << 20));
  return (int)clamp_int64(max_bytes / bytes, 1, shard->device->work_group_count);
}

centrik_status accumulator_create(const dataset *dataset, int64_t size, accumulator **created) {
  accumulator *accumulator = NULL;
  ALLOCATE(dataset->arena, accumulator, 1);
  ALLOCATE(dataset->arena, accumulator->shards, dataset->execution->shard_count);
  ALLOCATE(dataset->arena, accumulator->replica_counts, dataset->execution->shard_count);
  accumulator->dataset = dataset;
  accumulator->size = round_up(size, MAX_LANES);
  FOR_EACH_LOCAL_SHARD(dataset, i) {
    accumulator->replica_counts[i] =
        select_replica_count(dataset, &dataset->execution->shards[i], accumulator->size);
    size_t bytes = (size_t)(accumulator->replica_counts[i] * accumulator->size) * sizeof(int64_t);
    TRY(buffer_create(dataset->execution->shards[i].device, dataset->arena, bytes,
                      &accumulator->shards[i]));
  }
  *created = accumulator;
  return CENTRIK_OK;
}

/* Unsigned, because one replica's partial sum may wrap although the total does not. */
VECTORIZED static void add_replica(int64_t *restrict sums, const int64_t *restrict replica,
                                   int64_t count) {
  for (int64_t i = 0; i < count; i++) sums[i] = (int64_t)((uint64_t)sums[i] + (uint64_t)replica[i]);
}

static centrik_status sum_local_replicas(accumulator *accumulator, buffer_access access,
                                         int64_t *sums, int64_t count) {
  size_t bytes = (size_t)count * sizeof *sums;
  bool is_first = true;
  FOR_EACH_LOCAL_SHARD(accumulator->dataset, i) {
    void *mapped = NULL;
    TRY(buffer_map(accumulator->shards[i], access, &mapped));
    for (int replica = 0; replica < accumulator->replica_counts[i]; replica++) {
      int64_t *values = (int64_t *)mapped + replica * accumulator->size;
      if (is_first) {
        memcpy(sums, values, bytes);
      } else {
        add_replica(sums, values, count);
      }
      is_first = false;
      if (access == ACCESS_READ_WRITE) memset(values, 0, bytes);
    }
    TRY(buffer_unmap(accumulator->shards[i], mapped));
  }
  return CENTRIK_OK;
}

centrik_status accumulator_read(accumulator *accumulator, int64_t *sums, int64_t count) {
  TRY(sum_local_replicas(accumulator, ACCESS_READ, sums, count));
  return comm_allreduce_sum(accumulator->dataset->execution->communicator, sums, count);
}

centrik_status accumulator_read_and_reset(accumulator *accumulator, int64_t *sums, int64_t count) {
  TRY(accumulator_read_and_reset_local(accumulator, sums, count));
  return comm_allreduce_sum(accumulator->dataset->execution->communicator, sums, count);
}

centrik_status accumulator_read_and_reset_local(accumulator *accumulator, int64_t *sums,
                                                int64_t count) {
  return sum_local_replicas(accumulator, ACCESS_READ_WRITE, sums, count);
}
