/* The state that a context keeps between calls. selection/device_selection.c selects its devices.
 */
#ifndef CENTRIK_API_CONTEXT_H
#define CENTRIK_API_CONTEXT_H

#include "data/dataset/dataset.h"
#include "device/discovery/cost_model.h"
#include "device/discovery/verdict.h"

/* What the context knows of one entry of its device list. */
typedef struct device_slot {
  device *device; /* NULL until first use; it then stays open until a setting changes */
  verdict verdict;
} device_slot;

struct centrik_context {
  error_state error_state;
  arena arena;
  settings settings;
  optimization_policy optimizations;
  device_list device_list;
  bool has_device_list;
  bool validates_arguments;  /* copied to each device as it opens */
  communicator communicator; /* transport.add is NULL in a single process */

  /* The rest is reset when a setting changes. */
  arena device_arena;             /* owns the open devices */
  device_slot slots[MAX_DEVICES]; /* indexed like device_list.entries */
  device *devices[MAX_DEVICES];   /* those of the current or latest call */
  int device_count;
  struct worker_contexts *worker_contexts; /* see api/batch/worker_contexts.h; or NULL */
  bool has_speeds;                         /* each of `devices` has a measured relative_speed */
  bool is_selection_fixed; /* a diagnostic is running, and calls keep `devices` as they are */
};

/* Fills context->device_list, unless that is done. */
centrik_status context_read_device_list(centrik_context *context);

/* Opens the devices that the `device` setting names, and puts them in context->devices. "auto" is
 * the highest-ranked device. It runs no known-answer test. */
centrik_status context_open(centrik_context *context);

/* Sets context->devices and job->progress.device for a call. Under "auto" it selects the device
 * with the lowest estimated time for the workload, and warns of each faster one that is unusable.
 * Every selected device but a CPU has passed its known-answer test. */
centrik_status context_select_devices(centrik_context *context, job *job, workload workload);

/* Returns the time that context->devices have spent compiling. */
double context_get_compile_seconds(const centrik_context *context);

/* Applies the CENTRIK_ variables, unless a device is open: that keeps its settings. */
static inline centrik_status context_read_environment(centrik_context *context) {
  if (context->device_arena.last_entry) return CENTRIK_OK;
  return settings_read_environment(&context->settings, &context->error_state);
}

#endif
