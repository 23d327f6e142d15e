#include "device/memory/allocator.h"

#include "base/numbers.h"
#include "device/queue.h"

#include <string.h>

enum { MAX_EXCESS_BYTES = 1 << 20, POOL_LIMIT_DIVISOR = 4 };

static pooled_memory remove_entry(buffer_pool *pool, int index) {
  pooled_memory entry = pool->entries[index];
  pool->count--;
  pool->bytes -= (int64_t)entry.capacity;
  memmove(&pool->entries[index], &pool->entries[index + 1],
          (size_t)(pool->count - index) * sizeof entry);
  return entry;
}

/* Frees the oldest entries until the pool is within both limits. */
static void trim_pool(buffer_pool *pool, int64_t max_bytes, int max_count) {
  while (pool->count > 0 && (pool->bytes > max_bytes || pool->count > max_count))
    clReleaseMemObject(remove_entry(pool, 0).memory);
}

void allocator_empty_pool(device *device) {
  trim_pool(&device->handles->pool, 0, 0);
}

static int64_t get_pool_limit(const device *device) {
  if (device->handles->is_out_of_memory) return 0;
  return min_int64(device->memory_limit / POOL_LIMIT_DIVISOR,
                   device->memory_limit - device->allocated_bytes);
}

/* Returns the index of the smallest entry that holds `bytes` with little excess, or -1. */
static int find_best_fit(const buffer_pool *pool, size_t bytes) {
  size_t max_capacity = bytes + (size_t)min_int64((int64_t)bytes, MAX_EXCESS_BYTES);
  int best = -1;
  for (int i = 0; i < pool->count; i++) {
    size_t capacity = pool->entries[i].capacity;
    if (capacity < bytes || capacity > max_capacity) continue;
    if (best < 0 || capacity < pool->entries[best].capacity) best = i;
  }
  return best;
}

/* Sets the buffer's memory and capacity to a new cl_mem, after trimming the pool to leave
 * request.bytes of the limit. If dedicated memory runs out, empties the pool and retries once. */
static centrik_status create_memory(buffer *buffer, allocation_request request) {
  device *device = buffer->device;
  struct device_handles *handles = device->handles;
  int64_t available_bytes = device->memory_limit - device->allocated_bytes - (int64_t)request.bytes;
  trim_pool(&handles->pool, available_bytes, MAX_POOLED_BUFFERS);
  cl_mem_flags flags = buffer->is_poolable ? CL_MEM_READ_WRITE : request.flags;
  cl_int code = CL_SUCCESS;
  size_t size = request.host_offset + request.bytes;
  buffer->capacity = request.bytes;
  buffer->memory = clCreateBuffer(handles->context, flags, size, request.host, &code);
  if (!buffer->memory && device->descriptor->has_dedicated_memory) {
    /* The driver frees released memory only after the commands that use it have completed. */
    allocator_empty_pool(device);
    TRY(queue_finish(device));
    buffer->memory = clCreateBuffer(handles->context, flags, size, request.host, &code);
  }
  /* Mesa's Rusticl reports a failed allocation with this code. */
  if (code == CL_OUT_OF_RESOURCES) code = CL_MEM_OBJECT_ALLOCATION_FAILURE;
  return opencl_check(device, code, "create a buffer");
}

centrik_status allocator_acquire(buffer *buffer, allocation_request request) {
  device *device = buffer->device;
  buffer_pool *pool = &device->handles->pool;
  trim_pool(pool, get_pool_limit(device), MAX_POOLED_BUFFERS);
  device->handles->is_out_of_memory = false;
  buffer->is_poolable = device->descriptor->has_dedicated_memory && !request.host;
  int index = buffer->is_poolable ? find_best_fit(pool, request.bytes) : -1;
  if (index < 0) {
    TRY(create_memory(buffer, request));
  } else {
    if (request.requires_idle && device->wait_count < pool->entries[index].idle_wait_count)
      TRY(queue_finish(device));
    pooled_memory entry = remove_entry(pool, index);
    buffer->memory = entry.memory;
    buffer->capacity = entry.capacity;
  }
  device->allocated_bytes += (int64_t)buffer->capacity;
  return CENTRIK_OK;
}

void allocator_release(buffer *buffer, bool is_idle) {
  device *device = buffer->device;
  buffer_pool *pool = &device->handles->pool;
  int64_t capacity = (int64_t)buffer->capacity;
  device->allocated_bytes -= capacity;
  int64_t limit = get_pool_limit(device);
  if (buffer->is_poolable && capacity <= limit) {
    trim_pool(pool, limit - capacity, MAX_POOLED_BUFFERS - 1);
    pool->entries[pool->count++] =
        (pooled_memory){buffer->memory, buffer->capacity, is_idle ? 0 : device->wait_count + 1};
    pool->bytes += capacity;
  } else {
    trim_pool(pool, limit, MAX_POOLED_BUFFERS);
    clReleaseMemObject(buffer->memory);
  }
  buffer->memory = NULL;
}
