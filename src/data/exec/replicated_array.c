#include "data/exec/arrays.h"

#include "data/input/matrix.h"

#include <string.h>

centrik_status replicated_create(const dataset *dataset, size_t bytes, replicated_array **created) {
  replicated_array *array = NULL;
  char *host_copy = NULL;
  ALLOCATE(dataset->arena, array, 1);
  ALLOCATE(dataset->arena, array->shards, dataset->execution->shard_count);
  ALLOCATE(dataset->arena, array->write_epochs, dataset->execution->shard_count);
  ALLOCATE(dataset->arena, host_copy, bytes);
  array->dataset = dataset;
  array->host_copy = host_copy;
  FOR_EACH_LOCAL_SHARD(dataset, i) {
    TRY(buffer_create(dataset->execution->shards[i].device, dataset->arena, bytes,
                      &array->shards[i]));
  }
  *created = array;
  return CENTRIK_OK;
}

centrik_status replicated_reals_create(const dataset *dataset, int64_t count,
                                       replicated_array **created) {
  return replicated_create(
      dataset, (size_t)count * get_type_size(dataset->store->transform.precision), created);
}

static centrik_status wait_for_pending_writes(const replicated_array *array) {
  FOR_EACH_LOCAL_SHARD(array->dataset, i) {
    device *device = array->dataset->execution->shards[i].device;
    if (array->write_epochs[i] == device->wait_count + 1) TRY(device_wait(device));
  }
  return CENTRIK_OK;
}

static centrik_status queue_writes(replicated_array *array, size_t bytes) {
  if (bytes == 0) return CENTRIK_OK;
  FOR_EACH_LOCAL_SHARD(array->dataset, i) {
    TRY(buffer_write(array->shards[i], array->host_copy, bytes));
    array->write_epochs[i] = array->dataset->execution->shards[i].device->wait_count + 1;
  }
  return CENTRIK_OK;
}

centrik_status replicated_write(replicated_array *array, const void *values, size_t bytes) {
  TRY(wait_for_pending_writes(array));
  memcpy(array->host_copy, values, bytes);
  return queue_writes(array, bytes);
}

centrik_status replicated_reals_write(replicated_array *array, const double *values,
                                      int64_t count) {
  centrik_type precision = array->dataset->store->transform.precision;
  TRY(wait_for_pending_writes(array));
  narrow_values(precision, values, count, array->host_copy);
  return queue_writes(array, (size_t)count * get_type_size(precision));
}

centrik_status replicated_read(replicated_array *array, int shard_index, void *values,
                               size_t bytes) {
  bool is_local = is_local_shard(array->dataset, shard_index);
  if (is_local) TRY(buffer_read(array->shards[shard_index], values, bytes));
  return comm_allgather_in_place(array->dataset->execution->communicator, values, bytes, 0,
                                 is_local ? bytes : 0);
}

centrik_status replicated_read_each(replicated_array *array, const int64_t *counts,
                                    size_t item_bytes, void *items) {
  const dataset *dataset = array->dataset;
  size_t total_bytes = 0;
  size_t local_offset = 0;
  size_t local_bytes = 0;
  for (int i = 0; i < dataset->execution->shard_count; i++) {
    size_t bytes = (size_t)(counts ? counts[i] : 1) * item_bytes;
    if (i == dataset->execution->local_shards.first) local_offset = total_bytes;
    if (is_local_shard(dataset, i) && bytes > 0) {
      TRY(buffer_read(array->shards[i], (char *)items + total_bytes, bytes));
      local_bytes += bytes;
    }
    total_bytes += bytes;
  }
  return comm_allgather_in_place(dataset->execution->communicator, items, total_bytes, local_offset,
                                 local_bytes);
}
