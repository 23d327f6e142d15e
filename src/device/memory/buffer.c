#include "device/memory/buffer.h"

#include "base/numbers.h"
#include "device/memory/allocator.h"
#include "device/memory/non_resident.h"
#include "device/memory/staging.h"
#include "device/queue.h"

#include <stdlib.h>
#include <string.h>

enum {
  MIN_IN_PLACE_BYTES = 2 << 20,
  MAX_HOST_COPY_BYTES = 2 << 20,
  HOST_ALIGNMENT = 128,
  SIZE_MULTIPLE = 64
};

static bool has_pending_write(const buffer *buffer) {
  return buffer->device->wait_count < buffer->write_wait_count;
}

/* Waits only if a queued command may use host memory that is released with the buffer. */
static void release_buffer(void *resource) {
  buffer *buffer = resource;
  struct device_handles *handles = buffer->device->handles;
  bool may_use_host_memory =
      !buffer->is_poolable || has_pending_write(buffer) || buffer->is_counter_unverified;
  if (handles->is_busy && may_use_host_memory) queue_drain(buffer->device);
  allocator_release(buffer, !handles->is_busy);
  free(buffer->host_copy);
}

static centrik_status allocate_buffer(device *device, arena *arena, allocation_request request,
                                      buffer **created) {
  buffer *buffer = NULL;
  ALLOCATE(arena, buffer, 1);
  *buffer = (struct buffer){.device = device, .bytes = request.bytes};
  TRY(allocator_acquire(buffer, request));
  *created = buffer;
  return arena_defer(arena, release_buffer, buffer);
}

/* Arena memory is zeroed, and its huge pages cost nothing until they are touched. */
static centrik_status allocate_in_host_memory(device *device, arena *arena, size_t bytes,
                                              buffer **created) {
  char *memory = NULL;
  ALLOCATE(arena, memory, bytes + HOST_ALIGNMENT);
  memory += -(uintptr_t)memory % HOST_ALIGNMENT;
  allocation_request request = {bytes, CL_MEM_USE_HOST_PTR, .host = memory};
  TRY(allocate_buffer(device, arena, request, created));
  (*created)->shared_memory = memory;
  return CENTRIK_OK;
}

static centrik_status probe_shared_host_memory(device *device) {
  buffer *buffer = NULL;
  TRY(allocate_in_host_memory(device, device->arena, HOST_ALIGNMENT, &buffer));
  TRY(buffer_fill(buffer, &(int32_t){1}, sizeof(int32_t)));
  TRY(queue_finish(device));
  device->shares_host_memory = *(const int32_t *)buffer->shared_memory == 1;
  return CENTRIK_OK;
}

/* Each command wakes the threads of a CPU runtime, which takes longer than a small pass. So if a
 * fill is visible in host memory without a map, the host accesses buffers directly. */
centrik_status detect_shared_host_memory(device *device) {
  if (device_is_zero_copy(device)) TRY_SCOPED(device->arena, probe_shared_host_memory(device));
  return CENTRIK_OK;
}

static bool is_host_accessible(const buffer *buffer) {
  return buffer->shared_memory && buffer->device->shares_host_memory;
}

static void record_request(device *device, size_t bytes) {
  device->peak_requested_bytes =
      max_int64(device->peak_requested_bytes, device->allocated_bytes + (int64_t)bytes);
}

static centrik_status create_writable(device *device, arena *arena, size_t bytes,
                                      bool requires_idle, buffer **created) {
  bytes = (size_t)round_up(max_int64((int64_t)bytes, 1), SIZE_MULTIPLE);
  record_request(device, bytes);
  if (device->shares_host_memory) return allocate_in_host_memory(device, arena, bytes, created);
  allocation_request request = {bytes, CL_MEM_READ_WRITE, .requires_idle = requires_idle};
  return allocate_buffer(device, arena, request, created);
}

centrik_status buffer_create_uninitialized(device *device, arena *arena, size_t bytes,
                                           buffer **created) {
  return create_writable(device, arena, bytes, true, created);
}

centrik_status buffer_create(device *device, arena *arena, size_t bytes, buffer **created) {
  TRY(create_writable(device, arena, bytes, false, created));
  if (device->shares_host_memory) return CENTRIK_OK;
  return buffer_fill(*created, &(int64_t){0}, sizeof(int64_t));
}

centrik_status buffer_wrap_host_memory(device *device, arena *arena, const void *bytes, size_t size,
                                       buffer **created, size_t *offset) {
  /* Drivers use host memory in place only from the start of a page. Kernels skip *offset bytes. */
  bool is_in_place = device_is_zero_copy(device) && size >= MIN_IN_PLACE_BYTES;
  *offset = is_in_place ? (uintptr_t)bytes % PAGE_BYTES : 0;
  if (device->descriptor->has_dedicated_memory) {
    TRY(create_writable(device, arena, size, false, created));
    return buffer_write(*created, bytes, size);
  }
  record_request(device, size);
  allocation_request request = {.bytes = size,
                                .flags = CL_MEM_READ_ONLY |
                                         (is_in_place ? CL_MEM_USE_HOST_PTR : CL_MEM_COPY_HOST_PTR),
                                .host = (char *)bytes - *offset,
                                .host_offset = *offset};
  return allocate_buffer(device, arena, request, created);
}

centrik_status buffer_write(buffer *buffer, const void *bytes, size_t size) {
  device *device = buffer->device;
  if (is_host_accessible(buffer) && !device->handles->is_busy) {
    memcpy(buffer->shared_memory, bytes, size);
    return CENTRIK_OK;
  }
  cl_event event = NULL;
  cl_int code = clEnqueueWriteBuffer(device->handles->queue, buffer->memory, CL_FALSE, 0, size,
                                     bytes, 0, NULL, &event);
  buffer->write_wait_count = device->wait_count + 1;
  return queue_track_command(device, code, event, "write a buffer");
}

static centrik_status fill_on_host(buffer *buffer, const void *pattern, size_t pattern_size) {
  char word[8];
  for (size_t i = 0; i < sizeof word; i++) word[i] = ((const char *)pattern)[i % pattern_size];
  void *bytes = NULL;
  TRY(buffer_map(buffer, ACCESS_WRITE, &bytes));
  for (size_t offset = 0; offset < buffer->bytes; offset += sizeof word)
    memcpy((char *)bytes + offset, word, sizeof word);
  return buffer_unmap(buffer, bytes);
}

centrik_status buffer_fill(buffer *buffer, const void *pattern, size_t pattern_size) {
  device *device = buffer->device;
  if (buffer_is_non_resident(buffer) || (is_host_accessible(buffer) && !device->handles->is_busy))
    return fill_on_host(buffer, pattern, pattern_size);
  cl_event event = NULL;
  cl_int code = clEnqueueFillBuffer(device->handles->queue, buffer->memory, pattern, pattern_size,
                                    0, buffer->bytes, 0, NULL, &event);
  return queue_track_command(device, code, event, "fill a buffer");
}

void buffer_expect_counter_value(buffer *counter, uint32_t value) {
  struct device_handles *handles = counter->device->handles;
  counter->expected_count = value;
  if (counter->is_counter_unverified) return;
  counter->is_counter_unverified = handles->is_busy = true;
  counter->next_counter = handles->counters;
  handles->counters = counter;
}

static centrik_status read_blocking(buffer *buffer, size_t offset, void *bytes, size_t size) {
  device *device = buffer->device;
  if (size == 0) return queue_finish(device);
  queue_begin_blocking_transfer(device);
  cl_int code = clEnqueueReadBuffer(device->handles->queue, buffer->memory, CL_TRUE, offset, size,
                                    bytes, 0, NULL, NULL);
  return queue_end_blocking_transfer(device, code);
}

/* For a small buffer in dedicated memory, a read and a write are faster than a map and an unmap. */
static centrik_status map_host_copy(buffer *buffer, buffer_access access, void **bytes) {
  if (!buffer->host_copy) buffer->host_copy = calloc(1, buffer->bytes);
  if (!buffer->host_copy) return FAIL_MEMORY(buffer->device->arena->error_state);
  *bytes = buffer->host_copy;
  buffer->is_host_copy_modified = access != ACCESS_READ;
  if (access != ACCESS_WRITE) return read_blocking(buffer, 0, *bytes, buffer->bytes);
  return has_pending_write(buffer) ? queue_finish(buffer->device) : CENTRIK_OK;
}

static centrik_status map_through_driver(buffer *buffer, buffer_access access, void **bytes) {
  static const cl_map_flags flags[] = {[ACCESS_READ] = CL_MAP_READ,
                                       [ACCESS_WRITE] = CL_MAP_WRITE_INVALIDATE_REGION,
                                       [ACCESS_READ_WRITE] = CL_MAP_READ | CL_MAP_WRITE};
  device *device = buffer->device;
  cl_command_queue queue = device->handles->queue;
  cl_int code = CL_SUCCESS;
  queue_begin_blocking_transfer(device);
  *bytes = clEnqueueMapBuffer(queue, buffer->memory, CL_TRUE, flags[access], 0, buffer->bytes, 0,
                              NULL, NULL, &code);
  centrik_status status = queue_end_blocking_transfer(device, code);
  if (status == CENTRIK_OK || code != CL_SUCCESS) return status;
  clEnqueueUnmapMemObject(queue, buffer->memory, *bytes, 0, NULL, NULL);
  buffer->is_poolable = false;
  device->handles->is_busy = true;
  return status;
}

centrik_status buffer_map(buffer *buffer, buffer_access access, void **bytes) {
  if (buffer_is_non_resident(buffer))
    return buffer->store.open(&buffer->store, buffer->bytes, bytes);
  if (is_host_accessible(buffer)) {
    *bytes = buffer->shared_memory;
    return queue_finish(buffer->device);
  }
  if (buffer->device->descriptor->has_dedicated_memory && buffer->bytes <= MAX_HOST_COPY_BYTES)
    return map_host_copy(buffer, access, bytes);
  return map_through_driver(buffer, access, bytes);
}

centrik_status buffer_unmap(buffer *buffer, void *bytes) {
  if (buffer_is_non_resident(buffer)) {
    buffer->store.close(&buffer->store, buffer->bytes, bytes);
    return CENTRIK_OK;
  }
  if (is_host_accessible(buffer)) return CENTRIK_OK;
  if (buffer->host_copy)
    return buffer->is_host_copy_modified ? buffer_write(buffer, bytes, buffer->bytes) : CENTRIK_OK;
  cl_event event = NULL;
  cl_int code = clEnqueueUnmapMemObject(buffer->device->handles->queue, buffer->memory, bytes, 0,
                                        NULL, &event);
  if (code != CL_SUCCESS) buffer->is_poolable = false;
  return queue_track_command(buffer->device, code, event, "unmap a buffer");
}

centrik_status buffer_read_range(buffer *buffer, size_t offset, void *bytes, size_t size) {
  if (!buffer_is_non_resident(buffer) && !is_host_accessible(buffer))
    return read_blocking(buffer, offset, bytes, size);
  void *mapped = NULL;
  TRY(buffer_map(buffer, ACCESS_READ, &mapped));
  memcpy(bytes, (const char *)mapped + offset, size);
  return buffer_unmap(buffer, mapped);
}

centrik_status buffer_read(buffer *buffer, void *bytes, size_t size) {
  staging *staging = buffer_is_non_resident(buffer) ? NULL : staging_acquire(buffer->device, size);
  if (!staging) return buffer_read_range(buffer, 0, bytes, size);
  TRY(queue_finish(buffer->device));
  return staging_download(staging, buffer, bytes, size);
}

centrik_status buffers_unmap(const buffer_mapping *mappings, int count) {
  centrik_status status = CENTRIK_OK;
  for (int i = 0; i < count; i++) {
    centrik_status unmap_status = buffer_unmap(mappings[i].buffer, mappings[i].bytes);
    if (status == CENTRIK_OK) status = unmap_status;
  }
  return status;
}

centrik_status buffers_map(buffer_mapping *mappings, int count) {
  for (int i = 0; i < count; i++) {
    centrik_status status = buffer_map(mappings[i].buffer, mappings[i].access, &mappings[i].bytes);
    if (status == CENTRIK_OK) continue;
    (void)buffers_unmap(mappings, i);
    return status;
  }
  return CENTRIK_OK;
}
