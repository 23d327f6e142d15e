/* A test that defines an OpenCL function replaces the loader's for the whole library. */
#ifndef CENTRIK_TESTS_LIBRARY_DEVICE_INTERPOSE_H
#define CENTRIK_TESTS_LIBRARY_DEVICE_INTERPOSE_H

#include "device/opencl.h"

#include <dlfcn.h>

/* Evaluates to the loader's own definition of the function `name`. */
#define REAL_FUNCTION(name) (__extension__(__typeof__(name) *) dlsym(RTLD_NEXT, #name))

#define EVENT_PARAMETERS cl_uint wait_count, const cl_event *wait_list, cl_event *event
#define EVENT_ARGUMENTS wait_count, wait_list, event

#define LAUNCH_PARAMETERS                                                                          \
  cl_command_queue queue, cl_kernel kernel, cl_uint dimension_count, const size_t *offset,         \
      const size_t *global_size, const size_t *local_size, EVENT_PARAMETERS
#define LAUNCH_ARGUMENTS                                                                           \
  queue, kernel, dimension_count, offset, global_size, local_size, EVENT_ARGUMENTS

#endif
