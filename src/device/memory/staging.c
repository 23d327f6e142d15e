#include "device/memory/staging.h"

#include "base/numbers.h"
#include "base/parallel.h"
#include "device/queue.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { SLOT_BYTES = 2 << 20, MIN_STAGED_BYTES = 8 << 20 };

/* A thread fills one of its two slots while the other is being transferred. */
typedef struct thread_state {
  cl_event transfer_events[2];
  int slot_index;
  size_t buffer_offset; /* of the contents of that slot */
  size_t filled_bytes;
  char padding[64]; /* prevents false sharing */
} thread_state;

struct staging {
  device *device;
  cl_mem pinned_memory;
  char *slots; /* the mapping of pinned_memory */
  buffer *buffer;
  _Atomic cl_int error_code;
  thread_state threads[PARALLEL_MAX_THREADS];
};

static cl_command_queue get_queue(const staging *staging) {
  return staging->device->handles->transfer_queue;
}

int staging_get_thread_count(const staging *staging) {
  return staging->device->host_thread_count;
}

void staging_release(device *device) {
  staging *staging = device->handles->staging;
  if (!staging) return;
  if (staging->slots) {
    clEnqueueUnmapMemObject(get_queue(staging), staging->pinned_memory, staging->slots, 0, NULL,
                            NULL);
    clFinish(get_queue(staging));
  }
  if (staging->pinned_memory) clReleaseMemObject(staging->pinned_memory);
  free(staging);
  device->handles->staging = NULL;
}

/* After a failure, the next call resumes at the step that failed. */
staging *staging_acquire(device *device, size_t bytes) {
  struct device_handles *handles = device->handles;
  if (!device->descriptor->has_dedicated_memory || bytes < MIN_STAGED_BYTES) return NULL;
  if (!handles->staging) handles->staging = calloc(1, sizeof *handles->staging);
  staging *staging = handles->staging;
  if (!staging || open_transfer_queue(handles) != CL_SUCCESS) return NULL;
  staging->device = device;
  size_t pinned_bytes = (size_t)device->host_thread_count * 2 * SLOT_BYTES;
  if (!staging->pinned_memory) {
    staging->pinned_memory =
        clCreateBuffer(handles->context, CL_MEM_ALLOC_HOST_PTR, pinned_bytes, NULL, NULL);
  }
  if (staging->pinned_memory && !staging->slots) {
    staging->slots =
        clEnqueueMapBuffer(get_queue(staging), staging->pinned_memory, CL_TRUE,
                           CL_MAP_READ | CL_MAP_WRITE, 0, pinned_bytes, 0, NULL, NULL, NULL);
  }
  return staging->slots ? staging : NULL;
}

void staging_begin(staging *staging, buffer *buffer) {
  staging->buffer = buffer;
  staging->error_code = CL_SUCCESS;
}

/* Keeps the first error, which may say that the buffer's deferred allocation failed. */
static void record_error(staging *staging, cl_int code) {
  cl_int expected = CL_SUCCESS;
  if (code != CL_SUCCESS) atomic_compare_exchange_strong(&staging->error_code, &expected, code);
}

static char *get_current_slot(const staging *staging, int thread_index) {
  int slot_index = 2 * thread_index + staging->threads[thread_index].slot_index;
  return staging->slots + (size_t)slot_index * SLOT_BYTES;
}

static void wait_for_transfer(staging *staging, cl_event *event) {
  if (*event) record_error(staging, clWaitForEvents(1, event));
  release_event(event);
}

static void send_current_slot(staging *staging, int thread_index) {
  thread_state *thread = &staging->threads[thread_index];
  if (thread->filled_bytes == 0) return;
  cl_int code = clEnqueueWriteBuffer(get_queue(staging), staging->buffer->memory, CL_FALSE,
                                     thread->buffer_offset, thread->filled_bytes,
                                     get_current_slot(staging, thread_index), 0, NULL,
                                     &thread->transfer_events[thread->slot_index]);
  record_error(staging, code);
  record_error(staging, clFlush(get_queue(staging)));
  thread->slot_index ^= 1;
  thread->filled_bytes = 0;
}

void staging_write(staging *staging, int thread_index, size_t offset, const void *bytes,
                   size_t size) {
  thread_state *thread = &staging->threads[thread_index];
  if (offset != thread->buffer_offset + thread->filled_bytes)
    send_current_slot(staging, thread_index);
  for (size_t copied_bytes = 0; copied_bytes < size;) {
    if (thread->filled_bytes == 0) thread->buffer_offset = offset + copied_bytes;
    wait_for_transfer(staging, &thread->transfer_events[thread->slot_index]);
    size_t chunk_bytes = (size_t)min_int64((int64_t)(size - copied_bytes),
                                           SLOT_BYTES - (int64_t)thread->filled_bytes);
    memcpy(get_current_slot(staging, thread_index) + thread->filled_bytes,
           (const char *)bytes + copied_bytes, chunk_bytes);
    copied_bytes += chunk_bytes;
    thread->filled_bytes += chunk_bytes;
    if (thread->filled_bytes == (size_t)SLOT_BYTES) send_current_slot(staging, thread_index);
  }
}

centrik_status staging_finish(staging *staging) {
  int thread_count = staging_get_thread_count(staging);
  for (int i = 0; i < thread_count; i++) send_current_slot(staging, i);
  record_error(staging, clFinish(get_queue(staging)));
  for (int i = 0; i < 2 * thread_count; i++)
    wait_for_transfer(staging, &staging->threads[i / 2].transfer_events[i % 2]);
  return opencl_check(staging->device, staging->error_code, "transfer a buffer");
}

typedef struct transfer_request {
  staging *staging;
  int64_t bytes;
  const char *source; /* for an upload, else NULL */
  char *destination;  /* for a download, else NULL */
  _Atomic int64_t next_offset;
} transfer_request;

static void download_chunk(staging *staging, int thread_index, size_t offset, void *destination,
                           size_t size) {
  cl_event *event = staging->threads[thread_index].transfer_events;
  char *slot = get_current_slot(staging, thread_index);
  record_error(staging, clEnqueueReadBuffer(get_queue(staging), staging->buffer->memory, CL_FALSE,
                                            offset, size, slot, 0, NULL, event));
  wait_for_transfer(staging, event);
  memcpy(destination, slot, size);
}

static void transfer_chunks(void *user, int thread_index) {
  transfer_request *request = user;
  int64_t offset = 0;
  while ((offset = atomic_fetch_add(&request->next_offset, SLOT_BYTES)) < request->bytes) {
    size_t size = (size_t)min_int64(SLOT_BYTES, request->bytes - offset);
    if (request->source) {
      staging_write(request->staging, thread_index, (size_t)offset, request->source + offset, size);
    } else {
      download_chunk(request->staging, thread_index, (size_t)offset, request->destination + offset,
                     size);
    }
  }
}

static centrik_status run_transfer(buffer *buffer, transfer_request *request) {
  staging *staging = request->staging;
  staging_begin(staging, buffer);
  int64_t thread_count =
      min_int64(staging_get_thread_count(staging), ceil_divide(request->bytes, SLOT_BYTES));
  parallel_run((int)thread_count, transfer_chunks, request);
  return staging_finish(staging);
}

centrik_status staging_upload(staging *staging, buffer *buffer, const void *source, size_t bytes) {
  return run_transfer(buffer, &(transfer_request){staging, (int64_t)bytes, .source = source});
}

centrik_status staging_download(staging *staging, buffer *buffer, void *destination, size_t bytes) {
  return run_transfer(buffer,
                      &(transfer_request){staging, (int64_t)bytes, .destination = destination});
}
