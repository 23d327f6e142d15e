#include "api/batch/worker_contexts.h"

#include "base/numbers.h"

#include <inttypes.h>
#include <stdio.h>

/* The contexts of a GPU take turns, so workers would only add to its memory use. */
int count_workers(const centrik_context *parent) {
  if (parent->device_count != 1 || parent->is_selection_fixed) return 1;
  const device *device = parent->devices[0];
  if (!device->descriptor->is_cpu) return 1;
  return (int)min_int64(device->work_group_count, PARALLEL_MAX_THREADS);
}

int64_t get_worker_memory_limit(const centrik_context *parent) {
  return max_int64(parent->devices[0]->default_memory_limit / count_workers(parent), 1);
}

static void destroy_context(void *context) {
  centrik_context_destroy(context);
}

static centrik_status set_integer(centrik_context *parent, centrik_context *worker,
                                  const char *name, int64_t value) {
  char text[24];
  (void)snprintf(text, sizeof text, "%" PRId64, value);
  return settings_set(&worker->settings, name, text, FROM_CALLER, &parent->error_state);
}

static centrik_status create_worker(centrik_context *parent, centrik_context **created) {
  if (centrik_context_create(created) != CENTRIK_OK) return FAIL_MEMORY(&parent->error_state);
  centrik_context *worker = *created;
  TRY(arena_defer(&parent->device_arena, destroy_context, worker));
  worker->settings = parent->settings;
  worker->device_list = parent->device_list;
  worker->has_device_list = true;
  worker->validates_arguments = parent->validates_arguments;
  TRY(set_integer(parent, worker, "device",
                  parent->devices[0]->descriptor - parent->device_list.entries));
  TRY(set_integer(parent, worker, "threads", 1));
  return set_integer(parent, worker, "memory_limit", get_worker_memory_limit(parent));
}

centrik_status open_worker_contexts(centrik_context *parent) {
  worker_contexts *workers = parent->worker_contexts;
  if (!workers || workers->device != parent->devices[0]) {
    ALLOCATE(&parent->device_arena, workers, 1);
    workers->device = parent->devices[0];
    parent->worker_contexts = workers;
  }
  for (; workers->count < count_workers(parent); workers->count++)
    TRY(create_worker(parent, &workers->contexts[workers->count]));
  for (int i = 0; i < workers->count; i++)
    workers->contexts[i]->optimizations = parent->optimizations;
  return CENTRIK_OK;
}
