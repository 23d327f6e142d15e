/* Building kernels: from the binary cache if they are there, else from source. */
#ifndef CENTRIK_DEVICE_PROGRAM_PROGRAM_H
#define CENTRIK_DEVICE_PROGRAM_PROGRAM_H

#include "base/job.h"
#include "device/device_state.h"
#include "kernel_ids.h"

typedef struct kernel_request {
  kernel_id id;
  centrik_type precision;
  kernel_variant variant;
  const char *defines; /* only integer -D options */
  /* For a kernel with WORK_GROUP_PARAMETERS, the comma-separated names of its parameters from the
   * last of those on; else NULL. */
  const char *parameter_names;
  /* The work that the kernel is about to do. A CPU's kernel is rebuilt with optimization once the
   * total makes that profitable. */
  double operation_count;
  job *job; /* gets a report before the kernel is compiled; may be NULL */
} kernel_request;

/* Sets *found to the requested kernel, which is built on first use and belongs to the device. */
centrik_status kernel_get_or_build(device *device, const kernel_request *request, kernel **found);

/* Builds a small kernel. Unless it is cached, that makes the driver load its compiler. */
centrik_status start_compiler(device *device);

#endif
