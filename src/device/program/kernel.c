#include "device/program/kernel.h"

#include "device/program/sources.h"
#include "device/queue.h"

#include <string.h>

centrik_status kernel_set_value(kernel *kernel, int index, const void *value, size_t size) {
  cl_int code = clSetKernelArg(kernel->handle, (cl_uint)index, size, value);
  return opencl_check(kernel->device, code, "set a kernel's argument");
}

centrik_status kernel_set_buffer(kernel *kernel, int index, const buffer *buffer) {
  cl_mem memory = buffer ? buffer->memory : NULL;
  return kernel_set_value(kernel, index, &memory, sizeof(cl_mem));
}

centrik_status kernel_validate_parameter(const kernel *kernel, int index, const char *name,
                                         const char *scalar_type) {
  if (!kernel->device->validates_arguments) return CENTRIK_OK;
  char actual_name[64] = "";
  char actual_type[64] = "";
  cl_uint parameter_count = 0;
  clGetKernelInfo(kernel->handle, CL_KERNEL_NUM_ARGS, sizeof parameter_count, &parameter_count,
                  NULL);
  if ((cl_uint)index < parameter_count) {
    cl_int code = clGetKernelArgInfo(kernel->handle, (cl_uint)index, CL_KERNEL_ARG_NAME,
                                     sizeof actual_name, actual_name, NULL);
    if (code == CL_KERNEL_ARG_INFO_NOT_AVAILABLE) return CENTRIK_OK;
    clGetKernelArgInfo(kernel->handle, (cl_uint)index, CL_KERNEL_ARG_TYPE_NAME, sizeof actual_type,
                       actual_type, NULL);
  }
  bool is_pointer = strchr(actual_type, '*') != NULL;
  bool has_type = scalar_type ? !is_pointer && strstr(actual_type, scalar_type) : is_pointer;
  if (name ? has_type && strcmp(name, actual_name) == 0 : (cl_uint)index == parameter_count)
    return CENTRIK_OK;
  return FAIL(kernel->device->arena->error_state, CENTRIK_ERROR_DEVICE,
              "parameter %d of kernel %s is '%s %s', but the argument is '%s %s'", index,
              kernel->source->name, actual_type, actual_name, scalar_type ? scalar_type : "*",
              name ? name : "(none)");
}

centrik_status kernel_launch(kernel *kernel, int work_group_count, int group_size) {
  device *device = kernel->device;
  struct device_handles *handles = device->handles;
  size_t local_size = (size_t)group_size;
  size_t global_size = local_size * (size_t)work_group_count;
  cl_event event = NULL;
  if (device->launch_limit && device->launch_count >= device->launch_limit) {
    return FAIL(device->arena->error_state, CENTRIK_ERROR_DEVICE,
                "the computation did not end within its limit of kernel launches");
  }
  device->launch_count++;
  kernel->has_run = true;
  cl_int code = clEnqueueNDRangeKernel(handles->queue, kernel->handle, 1, NULL, &global_size,
                                       &local_size, 0, NULL, &event);
  TRY(queue_track_command(device, code, event, "launch a kernel"));
  handles->polls_last_event =
      device->shares_host_memory && work_group_count < device->work_group_count;
  return opencl_check(device, clFlush(handles->queue), "launch a kernel");
}

bool kernel_has_run(const kernel *kernel) {
  return kernel->has_run;
}
