/* The state of an open device. device.h has the functions that open and use one. */
#ifndef CENTRIK_DEVICE_DEVICE_STATE_H
#define CENTRIK_DEVICE_DEVICE_STATE_H

#include "device/discovery/kernel_variant.h"

enum { PAGE_BYTES = 4096 };

typedef struct buffer buffer;
typedef struct kernel kernel;

typedef struct device {
  const device_descriptor *descriptor;
  tile_size tile;
  kernel_variant variants[2];   /* of `tile`, indexed by centrik_type */
  int work_group_count;         /* in a launch that occupies the whole device */
  int host_thread_count;        /* that share a staged transfer */
  double operations_per_second; /* see get_launch_sizing_rate */
  double relative_speed;        /* compared with the other devices of its context */
  int64_t memory_limit;
  int64_t allocated_bytes;      /* in live buffers; excludes the buffer pool */
  int64_t peak_requested_bytes; /* the peak of allocated_bytes, including a failed request */
  int64_t default_memory_limit; /* a call that runs out of memory lowers memory_limit */
  bool shares_host_memory;      /* kernels work in the host memory that a buffer is created from */
  bool validates_arguments;     /* see kernel_validate_parameter; tests set it */
  bool may_use_tensor_cores;    /* the `tensor_cores` setting */
  enum { TENSOR_CORES_UNTESTED, TENSOR_CORES_PASSED, TENSOR_CORES_FAILED } tensor_core_verdict;
  double compile_seconds;
  uint64_t wait_count; /* times that the host has waited for the queue to empty */
  uint64_t launch_count;
  uint64_t launch_limit; /* if not 0, launches fail once launch_count reaches it */
  arena *arena;          /* lives as long as the device */
  struct device_handles *handles;
} device;

/* Restores the default memory limit, and restarts peak_requested_bytes. */
static inline void device_reset_limit(device *device) {
  device->memory_limit = device->default_memory_limit;
  device->peak_requested_bytes = device->allocated_bytes;
}

/* Returns whether kernels can read page-aligned host memory without a copy. */
static inline bool device_is_zero_copy(const device *device) {
  return is_vector_cpu(device->descriptor) && !device->descriptor->has_dedicated_memory;
}

#endif
