#include "device/device.h"

#include "base/numbers.h"
#include "base/parallel.h"
#include "device/discovery/cost_model.h"
#include "device/memory/allocator.h"
#include "device/memory/staging.h"
#include "device/pinning.h"
#include "device/program/cache.h"
#include "device/queue.h"

enum { DEFAULT_MAX_HOST_THREADS = 16 /* each has its own pinned staging memory */ };

static void release_context(void *context) {
  clReleaseContext(context);
}

static void release_queues(void *resource) {
  device *device = resource;
  device_discard_errors(device);
  allocator_empty_pool(device);
  staging_release(device);
  if (device->handles->transfer_queue) clReleaseCommandQueue(device->handles->transfer_queue);
  clReleaseCommandQueue(device->handles->queue);
}

static centrik_status create_context_and_queue(device *device) {
  struct device_handles *handles = device->handles;
  cl_int code = CL_SUCCESS;
  handles->id = device->descriptor->id;
  handles->context = clCreateContext(NULL, 1, &handles->id, NULL, NULL, &code);
  TRY(opencl_check(device, code, "create a context"));
  TRY(arena_defer(device->arena, release_context, handles->context));
  handles->queue = clCreateCommandQueue(handles->context, handles->id, 0, &code);
  TRY(opencl_check(device, code, "create a queue"));
  return arena_defer(device->arena, release_queues, device);
}

void device_set_tile(device *device, tile_size tile) {
  device->tile = tile;
  device->variants[CENTRIK_FLOAT32] = get_kernel_variant(device->descriptor, tile, CENTRIK_FLOAT32);
  device->variants[CENTRIK_FLOAT64] = get_kernel_variant(device->descriptor, tile, CENTRIK_FLOAT64);
}

centrik_status device_open(const device_descriptor *descriptor, const settings *settings,
                           arena *arena, device **opened) {
  device *device = NULL;
  ALLOCATE(arena, device, 1);
  ALLOCATE(arena, device->handles, 1);
  device->descriptor = descriptor;
  device->arena = arena;
  tile_size tile;
  TRY(select_tile(descriptor, settings, &tile, arena->error_state));
  device_set_tile(device, tile);
  device->work_group_count = get_work_group_count(descriptor, settings);
  device->host_thread_count = (int)min_int64(
      settings->threads ? settings->threads : DEFAULT_MAX_HOST_THREADS, get_core_count());
  device->operations_per_second = get_launch_sizing_rate(descriptor, settings);
  device->may_use_tensor_cores = settings->tensor_cores;
  device->relative_speed = device->operations_per_second;
  device->default_memory_limit = get_memory_limit(descriptor, settings);
  device_reset_limit(device);
  TRY(cache_resolve_directory(settings->cache_dir, arena, &device->handles->cache_directory));
  TRY(create_context_and_queue(device));
  TRY(pin_driver_threads(device));
  TRY(detect_shared_host_memory(device));
  *opened = device;
  return CENTRIK_OK;
}

centrik_status device_wait(device *device) {
  centrik_status status = queue_finish(device);
  evict_completed_buffers(device, true);
  return status;
}

centrik_status device_wait_for_previous_marker(device *device) {
  TRY(queue_wait_for_previous_marker(device));
  evict_completed_buffers(device, false);
  return CENTRIK_OK;
}

centrik_status device_evict_all(device *device) {
  return mark_all_for_eviction(device) ? device_wait(device) : CENTRIK_OK;
}

void device_discard_errors(device *device) {
  if (device->handles->is_busy) queue_drain(device);
  device->handles->deferred_error = CL_SUCCESS;
}
