/* The machine's OpenCL devices. */
#ifndef CENTRIK_DEVICE_DISCOVERY_DEVICE_LIST_H
#define CENTRIK_DEVICE_DISCOVERY_DEVICE_LIST_H

#include "base/arena.h"

enum { MAX_DEVICES = 64 };

typedef struct device_descriptor {
  centrik_device_info info;
  void *id;              /* a cl_device_id */
  bool rounds_correctly; /* single-precision roots and quotients, with the build option */
  bool is_cpu;
  bool is_gpu;
  bool is_intel;
  bool is_pocl_cpu;
  bool has_tensor_cores; /* NVIDIA's half-precision mma instruction */
  bool has_dedicated_memory;
  int native_float_width;
  int64_t max_buffer_bytes;
  int64_t local_memory_bytes;
  int64_t max_group_size;
} device_descriptor;

typedef struct device_list {
  device_descriptor entries[MAX_DEVICES];
  int count;
} device_list;

/* Lists every device, usable or not. The strings belong to `arena`. */
centrik_status device_list_read(device_list *device_list, arena *arena);

/* Fails, with installation advice, unless some device is usable. */
centrik_status device_list_check(const device_list *device_list, error_state *error_state);

/* Fails in the child of a process that has used OpenCL, where the driver's threads do not exist. */
centrik_status check_not_forked(error_state *error_state);

#endif
