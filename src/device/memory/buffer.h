/* Device memory. A buffer belongs to an arena, and is released when that rewinds. */
#ifndef CENTRIK_DEVICE_MEMORY_BUFFER_H
#define CENTRIK_DEVICE_MEMORY_BUFFER_H

#include "device/device_state.h"

/* Creates a buffer that is filled with zeros. */
centrik_status buffer_create(device *device, arena *arena, size_t bytes, buffer **created);

/* Creates a buffer with undefined contents, for the caller to overwrite. No queued command uses
 * it, so a staged transfer may start at once. */
centrik_status buffer_create_uninitialized(device *device, arena *arena, size_t bytes,
                                           buffer **created);

/* Creates a read-only buffer that holds `bytes` from *offset on. A CPU reads them in place, so they
 * must stay unchanged until the buffer is released. */
centrik_status buffer_wrap_host_memory(device *device, arena *arena, const void *bytes, size_t size,
                                       buffer **created, size_t *offset);

/* Queues a write of the first `size` bytes. `bytes` must stay unchanged until the next wait, or
 * until the buffer is released. */
centrik_status buffer_write(buffer *buffer, const void *bytes, size_t size);

/* Waits for the queue, and copies the first `size` bytes to the host. */
centrik_status buffer_read(buffer *buffer, void *bytes, size_t size);

/* Like buffer_read, from `offset` on and with no staging, so it suits small sizes. */
centrik_status buffer_read_range(buffer *buffer, size_t offset, void *bytes, size_t size);

/* Queues a fill of the whole buffer. pattern_size is 1, 4 or 8. */
centrik_status buffer_fill(buffer *buffer, const void *pattern, size_t pattern_size);

/* Declares that the first uint32 of a resident buffer from buffer_create equals `value` once the
 * queued launches have run. The next wait fails if it does not. This detects a launch that a driver
 * drops without an error. */
void buffer_expect_counter_value(buffer *counter, uint32_t value);

typedef enum buffer_access { ACCESS_READ, ACCESS_WRITE, ACCESS_READ_WRITE } buffer_access;

/* Sets *bytes to the buffer's contents after the queued commands, until buffer_unmap. With
 * ACCESS_WRITE the contents are undefined. After a failure, nothing is mapped. */
centrik_status buffer_map(buffer *buffer, buffer_access access, void **bytes);
centrik_status buffer_unmap(buffer *buffer, void *bytes);

typedef struct buffer_mapping {
  buffer *buffer;
  buffer_access access;
  void *bytes;
} buffer_mapping;

/* Maps all `count` buffers, or none of them. */
centrik_status buffers_map(buffer_mapping *mappings, int count);
centrik_status buffers_unmap(const buffer_mapping *mappings, int count);

/* Sets device.shares_host_memory; device_open calls it. */
centrik_status detect_shared_host_memory(device *device);

#endif
