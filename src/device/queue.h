/* Waiting for a device's queue, and detecting commands that failed after they were queued.
 *
 * OpenCL reports such a failure in the command's event: clFinish and blocking transfers may return
 * CL_SUCCESS, as they do on ROCm and PoCL. So each wait reads the status of every event, and
 * compares the counters of buffer_expect_counter_value. Only src/device includes this. */
#ifndef CENTRIK_DEVICE_QUEUE_H
#define CENTRIK_DEVICE_QUEUE_H

#include "device/opencl.h"

/* Takes the return code and the event of a clEnqueue call on the main queue, and owns the event.
 * Fails, with `action` in the message, unless `code` is CL_SUCCESS. */
centrik_status queue_track_command(device *device, cl_int code, cl_event event, const char *action);

/* Waits for every queued command. Sets no message: the next wait with a status reports a failure.
 */
void queue_drain(device *device);

/* Waits for every queued command, and fails if any of them failed. */
centrik_status queue_finish(device *device);

/* These enclose a blocking transfer on the main queue, which then serves as a queue_finish. `code`
 * is the transfer's return code. */
void queue_begin_blocking_transfer(device *device);
centrik_status queue_end_blocking_transfer(device *device, cl_int code);

/* Queues a marker and waits for that of the previous call. On failure, calls queue_finish. */
centrik_status queue_wait_for_previous_marker(device *device);

/* Creates handles->transfer_queue unless it exists. */
cl_int open_transfer_queue(struct device_handles *handles);

#endif
