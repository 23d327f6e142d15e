#include "device/opencl.h"

centrik_status opencl_check(const device *device, cl_int code, const char *action) {
  if (code == CL_SUCCESS) return CENTRIK_OK;
  error_state *error_state = device->arena->error_state;
  const char *name = device->descriptor->info.name;
  if (code == INCOMPLETE_LAUNCH) {
    return FAIL(error_state, CENTRIK_ERROR_DEVICE,
                "%s did not run a queued kernel to completion, and its driver reported no error",
                name);
  }
  if (code == CL_MEM_OBJECT_ALLOCATION_FAILURE || code == CL_OUT_OF_HOST_MEMORY ||
      code == CL_INVALID_BUFFER_SIZE) {
    device->handles->is_out_of_memory = true;
    return FAIL(error_state, CENTRIK_ERROR_MEMORY, "%s ran out of memory, and failed to %s", name,
                action);
  }
  return FAIL(error_state, CENTRIK_ERROR_DEVICE, "%s failed to %s (OpenCL error %d)", name, action,
              code);
}
