/* Buffers whose contents live in a backing store. They map and fill like any other buffer, but a
 * kernel can use one only between buffer_make_resident and buffer_schedule_eviction. */
#ifndef CENTRIK_DEVICE_MEMORY_NON_RESIDENT_H
#define CENTRIK_DEVICE_MEMORY_NON_RESIDENT_H

#include "device/device_state.h"
#include "device/memory/backing_store.h"

/* The buffer belongs to `arena`, and must be evicted before that rewinds. */
centrik_status buffer_create_non_resident(device *device, arena *arena, size_t bytes,
                                          backing_store store, buffer **created);

/* Returns whether the buffer has a backing store; false for NULL. */
bool buffer_is_non_resident(const buffer *buffer);

/* Puts the contents on the device, unless they are there. Queued kernels run meanwhile. */
centrik_status buffer_make_resident(buffer *buffer);

/* Returns the number of bytes that kernels see before the contents. It is non-zero only for a
 * read-only buffer that is used in place and starts within a page; 0 for NULL. */
size_t buffer_get_page_offset(const buffer *buffer);

/* Queues the write-back. The buffer is evicted by the first wait that passes it. */
centrik_status buffer_schedule_eviction(buffer *buffer);

/* The rest is for device.c. */

/* Marks every resident buffer for eviction, with no write-back. Returns whether there is any. */
bool mark_all_for_eviction(device *device);

/* Evicts every scheduled buffer if is_queue_empty. Otherwise the queue must have passed the
 * previous marker: those that were scheduled before it are evicted, and the rest by the next call.
 */
void evict_completed_buffers(device *device, bool is_queue_empty);

#endif
