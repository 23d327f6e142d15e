#include "device/queue.h"

#include "base/clock.h"

#include <sched.h>

#define MAX_POLL_SECONDS 1e-4

static void defer_error(struct device_handles *handles, cl_int code) {
  if (handles->deferred_error == CL_SUCCESS) handles->deferred_error = code;
}

static centrik_status report_deferred_error(device *device) {
  cl_int code = device->handles->deferred_error;
  device->handles->deferred_error = CL_SUCCESS;
  return opencl_check(device, code, "run a kernel or a transfer");
}

/* Returns a positive state while the command is pending, then CL_COMPLETE or a negative error. */
static cl_int get_event_status(cl_event event) {
  cl_int status = CL_QUEUED;
  cl_int code =
      clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
  return code == CL_SUCCESS ? status : code;
}

static cl_event *get_ring_slot(event_ring *ring, int index) {
  return &ring->events[(ring->first + index) % MAX_TRACKED_EVENTS];
}

/* Releases the oldest events up to the first pending one, and defers their errors. Waits for the
 * first min_count of them. */
static void retire_events(struct device_handles *handles, int min_count) {
  event_ring *ring = &handles->commands;
  for (int retired_count = 0; ring->count > 0; retired_count++) {
    cl_event *oldest = get_ring_slot(ring, 0);
    cl_int status = get_event_status(*oldest);
    if (status > CL_COMPLETE) {
      if (retired_count >= min_count) return;
      cl_int code = clWaitForEvents(1, oldest);
      status = get_event_status(*oldest);
      if (status >= CL_COMPLETE) status = code;
    }
    defer_error(handles, status);
    release_event(oldest);
    ring->first = (ring->first + 1) % MAX_TRACKED_EVENTS;
    ring->count--;
  }
}

centrik_status queue_track_command(device *device, cl_int code, cl_event event,
                                   const char *action) {
  struct device_handles *handles = device->handles;
  TRY(opencl_check(device, code, action));
  if (handles->commands.count == MAX_TRACKED_EVENTS) retire_events(handles, 1);
  *get_ring_slot(&handles->commands, handles->commands.count++) = event;
  handles->is_busy = true;
  handles->polls_last_event = false;
  return CENTRIK_OK;
}

/* If polls_last_event is set, spins until the last command completes, for at most
 * MAX_POLL_SECONDS. Waking from a blocking wait would take longer than a small launch does. */
static void poll_last_event(struct device_handles *handles) {
  if (!handles->polls_last_event || handles->commands.count == 0) return;
  cl_event event = *get_ring_slot(&handles->commands, handles->commands.count - 1);
  double deadline = get_monotonic_seconds() + MAX_POLL_SECONDS;
  do {
    sched_yield();
  } while (get_event_status(event) > CL_COMPLETE && get_monotonic_seconds() < deadline);
}

/* Queues a read of each unverified counter into its actual_count, unless the device shares host
 * memory. The reads complete within the wait that follows. */
static void enqueue_counter_reads(device *device) {
  struct device_handles *handles = device->handles;
  if (device->shares_host_memory) return;
  for (buffer *counter = handles->counters; counter; counter = counter->next_counter) {
    defer_error(handles, clEnqueueReadBuffer(handles->queue, counter->memory, CL_FALSE, 0,
                                             sizeof counter->actual_count, &counter->actual_count,
                                             0, NULL, NULL));
  }
}

/* Call it once the queue is empty. Defers the first error of an event, or else of a counter that
 * differs from its expected_count. Then marks the device idle and increments its wait_count. */
static void verify_completed_commands(device *device) {
  struct device_handles *handles = device->handles;
  retire_events(handles, MAX_TRACKED_EVENTS);
  for (buffer *counter = handles->counters; counter; counter = counter->next_counter) {
    if (device->shares_host_memory) counter->actual_count = *(uint32_t *)counter->shared_memory;
    if (counter->actual_count != counter->expected_count) defer_error(handles, INCOMPLETE_LAUNCH);
    counter->is_counter_unverified = false;
  }
  handles->counters = NULL;
  release_event(&handles->marker);
  handles->is_busy = false;
  device->wait_count++;
}

void queue_drain(device *device) {
  struct device_handles *handles = device->handles;
  poll_last_event(handles);
  enqueue_counter_reads(device);
  /* Rusticl 22's clFinish waits only if some command has not been flushed yet. */
  if (!device->shares_host_memory)
    defer_error(handles, clEnqueueMarkerWithWaitList(handles->queue, 0, NULL, NULL));
  defer_error(handles, clFinish(handles->queue));
  verify_completed_commands(device);
}

centrik_status queue_finish(device *device) {
  queue_drain(device);
  return report_deferred_error(device);
}

void queue_begin_blocking_transfer(device *device) {
  enqueue_counter_reads(device);
}

centrik_status queue_end_blocking_transfer(device *device, cl_int code) {
  if (code == CL_SUCCESS) {
    verify_completed_commands(device);
  } else {
    queue_drain(device);
    defer_error(device->handles, code);
  }
  return report_deferred_error(device);
}

centrik_status queue_wait_for_previous_marker(device *device) {
  struct device_handles *handles = device->handles;
  cl_event previous = handles->marker;
  handles->marker = NULL;
  handles->is_busy = true;
  cl_int code = clEnqueueMarkerWithWaitList(handles->queue, 0, NULL, &handles->marker);
  if (code == CL_SUCCESS) code = clFlush(handles->queue);
  if (code == CL_SUCCESS && previous) code = clWaitForEvents(1, &previous);
  release_event(&previous);
  retire_events(handles, 0);
  defer_error(handles, code);
  return handles->deferred_error == CL_SUCCESS ? CENTRIK_OK : queue_finish(device);
}

cl_int open_transfer_queue(struct device_handles *handles) {
  cl_int code = CL_SUCCESS;
  if (!handles->transfer_queue)
    handles->transfer_queue = clCreateCommandQueue(handles->context, handles->id, 0, &code);
  return code;
}
