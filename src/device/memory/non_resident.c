#include "device/memory/non_resident.h"

#include "device/memory/allocator.h"
#include "device/memory/staging.h"
#include "device/queue.h"

centrik_status buffer_create_non_resident(device *device, arena *arena, size_t bytes,
                                          backing_store store, buffer **created) {
  ALLOCATE(arena, *created, 1);
  **created = (buffer){.device = device, .bytes = bytes, .store = store};
  return CENTRIK_OK;
}

bool buffer_is_non_resident(const buffer *buffer) {
  return buffer && buffer->store.open;
}

static centrik_status upload_contents(buffer *buffer) {
  struct device_handles *handles = buffer->device->handles;
  staging *staging = staging_acquire(buffer->device, buffer->bytes);
  if (staging) return staging_upload(staging, buffer, buffer->opened_bytes, buffer->bytes);
  TRY(opencl_check(buffer->device, open_transfer_queue(handles), "create a queue"));
  cl_event event = NULL;
  cl_int code = clEnqueueWriteBuffer(handles->transfer_queue, buffer->memory, CL_FALSE, 0,
                                     buffer->bytes, buffer->opened_bytes, 0, NULL, &event);
  if (code == CL_SUCCESS) code = clFinish(handles->transfer_queue);
  if (code == CL_SUCCESS) code = clWaitForEvents(1, &event);
  release_event(&event);
  return opencl_check(buffer->device, code, "write a buffer");
}

size_t buffer_get_page_offset(const buffer *buffer) {
  bool is_in_place = buffer && buffer->store.is_read_only && device_is_zero_copy(buffer->device);
  return is_in_place ? (uintptr_t)buffer->opened_bytes % PAGE_BYTES : 0;
}

centrik_status buffer_make_resident(buffer *buffer) {
  if (buffer->opened_bytes) return CENTRIK_OK;
  device *device = buffer->device;
  void *host = NULL;
  TRY(buffer->store.open(&buffer->store, buffer->bytes, &host));
  buffer->opened_bytes = host;
  buffer->next_resident = device->handles->resident_buffers;
  device->handles->resident_buffers = buffer;
  bool is_in_place = device_is_zero_copy(device);
  size_t offset = buffer_get_page_offset(buffer);
  allocation_request request = {
      .bytes = buffer->bytes,
      .flags = (buffer->store.is_read_only ? CL_MEM_READ_ONLY : CL_MEM_READ_WRITE) |
               (is_in_place ? CL_MEM_USE_HOST_PTR : 0),
      .host = is_in_place ? (char *)host - offset : NULL,
      .host_offset = offset,
      .requires_idle = true};
  TRY(allocator_acquire(buffer, request));
  return is_in_place ? CENTRIK_OK : upload_contents(buffer);
}

centrik_status buffer_schedule_eviction(buffer *buffer) {
  buffer->eviction = EVICTION_SCHEDULED;
  if (buffer->store.is_read_only) return CENTRIK_OK;
  cl_event event = NULL;
  cl_int code = clEnqueueReadBuffer(buffer->device->handles->queue, buffer->memory, CL_FALSE, 0,
                                    buffer->bytes, buffer->opened_bytes, 0, NULL, &event);
  return queue_track_command(buffer->device, code, event, "read a buffer");
}

bool mark_all_for_eviction(device *device) {
  for (buffer *buffer = device->handles->resident_buffers; buffer; buffer = buffer->next_resident)
    buffer->eviction = EVICTION_SCHEDULED;
  return device->handles->resident_buffers != NULL;
}

void evict_completed_buffers(device *device, bool is_queue_empty) {
  for (buffer **link = &device->handles->resident_buffers; *link;) {
    buffer *buffer = *link;
    bool is_pending = buffer->eviction == EVICTION_SCHEDULED && !is_queue_empty;
    if (is_pending) buffer->eviction = EVICTION_BEFORE_MARKER;
    if (is_pending || buffer->eviction == EVICTION_NONE) {
      link = &buffer->next_resident;
      continue;
    }
    *link = buffer->next_resident;
    if (buffer->memory) allocator_release(buffer, true);
    buffer->store.close(&buffer->store, buffer->bytes, buffer->opened_bytes);
    *buffer = (struct buffer){.device = device, .bytes = buffer->bytes, .store = buffer->store};
  }
}
