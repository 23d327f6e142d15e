/* Large transfers to and from dedicated memory. A driver copies pageable memory on one thread, at a
 * fraction of the bus's rate; here several threads copy it through pinned slots. */
#ifndef CENTRIK_DEVICE_MEMORY_STAGING_H
#define CENTRIK_DEVICE_MEMORY_STAGING_H

#include "device/device_state.h"

typedef struct staging staging;

/* Returns the device's staging area, which the device owns. Returns NULL if a transfer of `bytes`
 * would not gain from it, or if no memory can be pinned. */
staging *staging_acquire(device *device, size_t bytes);

/* Frees the device's staging area, if it has one. */
void staging_release(device *device);

int staging_get_thread_count(const staging *staging);

/* Starts a transfer to `buffer`. Call staging_finish before the next staging_begin, also after an
 * error. Staged transfers are not ordered with the device's queue. */
void staging_begin(staging *staging, buffer *buffer);

/* Copies `size` bytes to `offset` in the buffer. Concurrent callers pass distinct values of
 * thread_index, below staging_get_thread_count. One thread's contiguous writes are sent together.
 * staging_finish reports a failure. */
void staging_write(staging *staging, int thread_index, size_t offset, const void *bytes,
                   size_t size);

/* Waits for every write since staging_begin. */
centrik_status staging_finish(staging *staging);

/* Each runs a complete transfer of the buffer's first `bytes`, and waits for it. */
centrik_status staging_upload(staging *staging, buffer *buffer, const void *source, size_t bytes);
centrik_status staging_download(staging *staging, buffer *buffer, void *destination, size_t bytes);

#endif
