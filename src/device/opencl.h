/* The OpenCL objects behind devices, buffers and kernels. Only src/device includes this. */
#ifndef CENTRIK_DEVICE_OPENCL_H
#define CENTRIK_DEVICE_OPENCL_H

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include "device/device_state.h"
#include "device/memory/backing_store.h"

enum { MAX_TRACKED_EVENTS = 1024, MAX_POOLED_BUFFERS = 256 };

/* A cl_int that OpenCL does not define: a counter shows that a launch did not run completely. */
enum { INCOMPLETE_LAUNCH = 1 };

/* A ring of the events of queued commands whose status has not been read, oldest first. */
typedef struct event_ring {
  cl_event events[MAX_TRACKED_EVENTS];
  int first;
  int count;
} event_ring;

typedef struct pooled_memory {
  cl_mem memory;
  size_t capacity;
  uint64_t idle_wait_count; /* no command uses it once device.wait_count reaches this */
} pooled_memory;

/* Released dedicated memory that awaits reuse, oldest first. */
typedef struct buffer_pool {
  pooled_memory entries[MAX_POOLED_BUFFERS];
  int count;
  int64_t bytes;
} buffer_pool;

struct device_handles {
  cl_device_id id;
  cl_context context;
  cl_command_queue queue;
  cl_command_queue transfer_queue; /* for transfers that overlap kernels; created on first use */
  struct staging *staging;         /* created on first use */
  kernel *kernels;                 /* a list of those built so far */
  const char *cache_directory;     /* NULL without a cache */

  buffer *resident_buffers; /* a list of the non-resident buffers that are now on the device */
  buffer_pool pool;
  bool is_out_of_memory; /* the driver has reported so since the last allocation */

  bool is_busy;          /* a command has been queued since the last wait */
  bool polls_last_event; /* the last launch leaves the host a core to poll it from */
  cl_event marker;       /* of the last queue_wait_for_previous_marker since a wait, or NULL */
  event_ring commands;
  buffer *counters;      /* a list of the buffers whose expected_count is not verified yet */
  cl_int deferred_error; /* the first failure of a queued command that is not reported yet */
};

typedef enum eviction_state {
  EVICTION_NONE,
  EVICTION_SCHEDULED,
  EVICTION_BEFORE_MARKER /* complete once the queue passes the current marker */
} eviction_state;

struct buffer {
  device *device;
  cl_mem memory;
  size_t bytes;
  size_t capacity;           /* of `memory`; a pooled allocation may exceed `bytes` */
  bool is_poolable;          /* `memory` is dedicated memory in a known state */
  void *shared_memory;       /* the host memory that it was created in, or NULL */
  uint64_t write_wait_count; /* a write reads host memory until device.wait_count reaches this */
  void *host_copy;           /* stands in for a mapping of dedicated memory, or NULL */
  bool is_host_copy_modified;

  /* See buffer_expect_counter_value. */
  bool is_counter_unverified;
  uint32_t expected_count;
  uint32_t actual_count;
  buffer *next_counter;

  /* For a non-resident buffer. */
  backing_store store;
  void *opened_bytes; /* from store.open while the buffer is on the device, else NULL */
  buffer *next_resident;
  eviction_state eviction;
};

struct kernel {
  kernel *next;
  device *device;
  const struct kernel_source *source;
  const char *options;
  cl_kernel handle;
  bool is_unoptimized;
  double operation_count; /* the sum over all calls of kernel_get_or_build */
  bool has_run;
};

/* Releases *event unless it is NULL, and sets it to NULL. */
static inline void release_event(cl_event *event) {
  if (*event) clReleaseEvent(*event);
  *event = NULL;
}

/* Converts a driver's error code to a status and a message. `action` follows "failed to". */
centrik_status opencl_check(const device *device, cl_int code, const char *action);

#endif
