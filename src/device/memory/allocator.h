/* Creates and releases the cl_mem objects of buffers, and counts them in device.allocated_bytes.
 *
 * Allocating and freeing dedicated memory is slow on NVIDIA's driver, so released allocations wait
 * in a pool for reuse. The pool holds at most a quarter of the memory limit, and only what live
 * buffers leave of that limit. It is emptied when the device runs out of memory. */
#ifndef CENTRIK_DEVICE_MEMORY_ALLOCATOR_H
#define CENTRIK_DEVICE_MEMORY_ALLOCATOR_H

#include "device/opencl.h"

typedef struct allocation_request {
  size_t bytes;
  cl_mem_flags flags;
  void *host;         /* the host_ptr of clCreateBuffer, or NULL */
  size_t host_offset; /* bytes at `host` that precede the contents, and are not counted */
  bool requires_idle; /* no queued command may still use it, since another queue will write it */
} allocation_request;

/* Sets the buffer's memory, capacity and is_poolable. The contents are undefined without `host`. */
centrik_status allocator_acquire(buffer *buffer, allocation_request request);

/* Frees or pools the buffer's memory, without waiting. is_idle says that no queued command uses it.
 */
void allocator_release(buffer *buffer, bool is_idle);

void allocator_empty_pool(device *device);

#endif
