/* Estimates of a device's rate, and of the time of a job on it. docs/devices.md lists the
 * constants, and says which of them are assumptions. */
#ifndef CENTRIK_DEVICE_DISCOVERY_COST_MODEL_H
#define CENTRIK_DEVICE_DISCOVERY_COST_MODEL_H

#include "device/discovery/device_list.h"
#include "device/discovery/settings.h"

/* The size of a job, whichever device runs it. One operation is one column of one distance. */
typedef struct workload {
  double operation_count;
  double input_bytes;
  double pass_count; /* times that kernels read the whole input */
  double wait_count; /* times that the host waits for the device */
  bool requires_double;
} workload;

/* The start-up work that a device has behind it. */
typedef struct device_readiness {
  bool is_open;
  bool is_verified; /* its known-answer test has a cached verdict, or it needs none */
} device_readiness;

/* Returns the expected wall time of the workload on the device, start-up included. */
double estimate_job_seconds(const device_descriptor *descriptor, const settings *settings,
                            device_readiness readiness, workload workload);

/* Returns the number of work-groups in a launch that occupies the whole device. */
int get_work_group_count(const device_descriptor *descriptor, const settings *settings);

/* Returns the operations per second that launches are sized by. For a GPU it is a lower bound, so
 * that no launch reaches the timeout of a display driver. */
double get_launch_sizing_rate(const device_descriptor *descriptor, const settings *settings);

/* Returns the memory_limit setting, or the default for the device if that is 0. */
int64_t get_memory_limit(const device_descriptor *descriptor, const settings *settings);

#endif
