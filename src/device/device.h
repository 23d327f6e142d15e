/* An open device, with one in-order queue. Including this header gives buffers and kernels too.
 *
 * Every function that waits for the queue fails if a command before it failed or did not run. */
#ifndef CENTRIK_DEVICE_DEVICE_H
#define CENTRIK_DEVICE_DEVICE_H

#include "device/device_state.h"
#include "device/memory/buffer.h"
#include "device/memory/non_resident.h"
#include "device/program/kernel.h"
#include "device/program/program.h"

/* The device belongs to `arena`, and closes when that rewinds. `descriptor` must outlive it. */
centrik_status device_open(const device_descriptor *descriptor, const settings *settings,
                           arena *arena, device **opened);

/* Selects the tile of later kernels. No data set may be on the device. */
void device_set_tile(device *device, tile_size tile);

/* Waits for every queued command, and completes the scheduled evictions. */
centrik_status device_wait(device *device);

/* Queues a marker and waits for that of the previous call, so the device keeps work in its queue
 * while the host continues. Completes the evictions that were scheduled before that marker. */
centrik_status device_wait_for_previous_marker(device *device);

/* Evicts every non-resident buffer, and waits if there was any. One whose eviction was not
 * scheduled may lose its changes. */
centrik_status device_evict_all(device *device);

/* Forgets the failures of commands that an earlier call queued and never waited for. */
void device_discard_errors(device *device);

#endif
