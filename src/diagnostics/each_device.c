#include "diagnostics/each_device.h"

#include <string.h>

static centrik_status run_on_device(centrik_context *context, device *device, device_fn *function,
                                    void *user) {
  job job = {.arena.error_state = &context->error_state, .thread_count = 1};
  tile_size tile = device->tile;
  context->devices[0] = device;
  context->device_count = 1;
  device_discard_errors(device);
  centrik_status status = function(context, &job, user);
  device_set_tile(device, tile);
  arena_rewind(&job.arena, NULL);
  return status;
}

centrik_status for_each_device(centrik_context *context, device_fn *function, void *user) {
  if (!context) return CENTRIK_ERROR_ARGUMENT;
  if (context->communicator.transport.add) {
    return FAIL(&context->error_state, CENTRIK_ERROR_ARGUMENT,
                "device diagnostics need a context without a centrik_team");
  }
  TRY(context_open(context));
  device *devices[MAX_DEVICES];
  memcpy((void *)devices, (const void *)context->devices, sizeof devices);
  int device_count = context->device_count;
  bool was_selection_fixed = context->is_selection_fixed;
  optimization_policy optimizations = context->optimizations;
  centrik_status status = CENTRIK_OK;
  context->is_selection_fixed = true;
  for (int i = 0; i < device_count && status == CENTRIK_OK; i++)
    status = run_on_device(context, devices[i], function, user);
  context->devices[0] = devices[0];
  context->device_count = device_count;
  context->is_selection_fixed = was_selection_fixed;
  context->optimizations = optimizations;
  return status;
}
