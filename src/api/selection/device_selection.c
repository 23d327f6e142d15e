/* Selects, opens and verifies the devices of a call. */
#include "api/context.h"

#include "device/discovery/selection.h"
#include "device/program/program.h"
#include "ops/probes/known_answer.h"
#include "ops/probes/timing.h"

#include <string.h>

enum { NO_DEVICE = -1 };

static centrik_status prepare_selection(centrik_context *context) {
  TRY(check_not_forked(&context->error_state));
  TRY(context_read_environment(context));
  return context_read_device_list(context);
}

static centrik_status open_slot(centrik_context *context, int index) {
  device_slot *slot = &context->slots[index];
  if (slot->device) return CENTRIK_OK;
  arena_entry *mark = arena_mark(&context->device_arena);
  device *device = NULL;
  centrik_status status = device_open(&context->device_list.entries[index], &context->settings,
                                      &context->device_arena, &device);
  if (status == CENTRIK_OK) {
    device->validates_arguments = context->validates_arguments;
    slot->device = device;
  } else {
    arena_rewind(&context->device_arena, mark);
  }
  return status;
}

/* Opens the devices at `indices`, and puts them in context->devices. */
static centrik_status activate_devices(centrik_context *context, const int *indices, int count) {
  context->device_count = 0;
  for (int i = 0; i < count; i++) {
    TRY(open_slot(context, indices[i]));
    context->devices[i] = context->slots[indices[i]].device;
  }
  context->device_count = count;
  return CENTRIK_OK;
}

centrik_status context_open(centrik_context *context) {
  int indices[MAX_DEVICES];
  int count = 0;
  TRY(prepare_selection(context));
  if (context->is_selection_fixed) return CENTRIK_OK;
  TRY(device_list_select(&context->device_list, context->settings.device, indices, &count,
                         &context->error_state));
  return activate_devices(context, indices, count);
}

centrik_status centrik_context_prepare(centrik_context *context) {
  if (!context) return CENTRIK_ERROR_ARGUMENT;
  TRY(context_open(context));
  for (int i = 0; i < context->device_count; i++) TRY(start_compiler(context->devices[i]));
  return CENTRIK_OK;
}

static const verdict *get_verdict(centrik_context *context, int index) {
  verdict *verdict = &context->slots[index].verdict;
  if (verdict->kind == VERDICT_UNKNOWN)
    *verdict = verdict_load(&context->device_list.entries[index], &context->settings);
  return verdict;
}

static centrik_status test_device(centrik_context *context, job *job, int index) {
  device_slot *slot = &context->slots[index];
  TRY(open_slot(context, index));
  device_discard_errors(slot->device);
  TRY(run_known_answer_test(job, slot->device, &slot->verdict));
  verdict_store(slot->device->descriptor, &context->settings, &slot->verdict);
  return CENTRIK_OK;
}

/* Opens the device, unless it fails the known-answer test. The test runs if it has no verdict. */
static centrik_status open_verified_device(centrik_context *context, job *job, int index) {
  const device_descriptor *descriptor = &context->device_list.entries[index];
  job->progress.device = descriptor->info.name;
  if (descriptor->is_cpu) return open_slot(context, index);
  const verdict *verdict = get_verdict(context, index);
  if (verdict->kind != VERDICT_PASSED && verdict->kind != VERDICT_FAILED)
    TRY(test_device(context, job, index));
  if (verdict->kind == VERDICT_PASSED) return open_slot(context, index);
  return FAIL(&context->error_state, CENTRIK_ERROR_DEVICE,
              "%s failed the known-answer test with driver %s: %s", descriptor->info.name,
              descriptor->info.driver, verdict->reason);
}

static bool is_faster_than_cpu(centrik_context *context, int index, int cpu_index,
                               workload workload) {
  const device_descriptor *gpu = &context->device_list.entries[index];
  const settings *settings = &context->settings;
  if (!gpu->is_gpu || (workload.requires_double && !gpu->info.has_double)) return false;
  device_readiness readiness = {context->slots[index].device != NULL, .is_verified = true};
  double cpu_seconds =
      estimate_job_seconds(&context->device_list.entries[cpu_index], settings, readiness, workload);
  /* The first comparison spares a small job the read of the cache. */
  if (estimate_job_seconds(gpu, settings, readiness, workload) >= cpu_seconds) return false;
  readiness.is_verified = get_verdict(context, index)->kind != VERDICT_UNKNOWN;
  return estimate_job_seconds(gpu, settings, readiness, workload) < cpu_seconds;
}

/* Like open_verified_device. With an alternative to fall back on, a driver error is remembered for
 * the life of the context, so that each call does not repeat a build that fails. */
static centrik_status try_device(centrik_context *context, job *job, int index,
                                 bool has_alternative) {
  verdict *verdict = &context->slots[index].verdict;
  if (has_alternative && verdict->kind == VERDICT_DRIVER_ERROR)
    return FAIL(&context->error_state, CENTRIK_ERROR_DEVICE, "%s", verdict->reason);
  centrik_status status = open_verified_device(context, job, index);
  if (status == CENTRIK_ERROR_DEVICE && verdict->kind != VERDICT_FAILED) {
    *verdict = (struct verdict){.kind = VERDICT_DRIVER_ERROR};
    memcpy(verdict->reason, context->error_state.message, sizeof verdict->reason - 1);
  }
  return status;
}

/* Tries the devices other than CPUs in rank order, or only gpu_index, and then the best CPU. */
static centrik_status select_automatically(centrik_context *context, job *job, workload workload,
                                           int gpu_index, int *selected) {
  const device_descriptor *entries = context->device_list.entries;
  int ranking[MAX_DEVICES];
  int count = device_list_rank(&context->device_list, ranking);
  int cpu_index = NO_DEVICE;
  for (int i = count - 1; i >= 0; i--) {
    if (entries[ranking[i]].is_cpu) cpu_index = ranking[i];
  }
  bool has_cpu = cpu_index != NO_DEVICE;
  centrik_status status = CENTRIK_OK;
  for (int i = 0; i < count; i++) {
    *selected = ranking[i];
    if (entries[*selected].is_cpu || (gpu_index != ANY_DEVICE && gpu_index != *selected)) continue;
    if (has_cpu && !is_faster_than_cpu(context, *selected, cpu_index, workload)) continue;
    status = try_device(context, job, *selected, has_cpu || i + 1 < count);
    if (status != CENTRIK_ERROR_DEVICE && status != CENTRIK_ERROR_MEMORY) return status;
    const char *message = context->error_state.message;
    job_warn(job, "device %d was not used: %.*s", *selected, (int)strcspn(message, "\n"), message);
  }
  if (!has_cpu) return status;
  *selected = cpu_index;
  return CENTRIK_OK;
}

/* Rows are shared in proportion to speed, which is measured once if the devices differ. */
static centrik_status measure_speeds(centrik_context *context, job *job) {
  device *const *devices = context->devices;
  bool are_identical = true;
  for (int i = 1; i < context->device_count; i++) {
    are_identical &=
        strcmp(devices[i]->descriptor->info.name, devices[0]->descriptor->info.name) == 0;
  }
  if (are_identical || context->has_speeds) return CENTRIK_OK;
  for (int i = 0; i < context->device_count; i++) TRY(measure_relative_speed(job, devices[i]));
  context->has_speeds = true;
  return CENTRIK_OK;
}

static centrik_status select_and_activate(centrik_context *context, job *job, workload workload) {
  int indices[MAX_DEVICES];
  int count = 0;
  int gpu_index = ANY_DEVICE;
  TRY(device_list_select(&context->device_list, context->settings.device, indices, &count,
                         &context->error_state));
  if (parse_automatic_selection(context->settings.device, &gpu_index)) {
    TRY(select_automatically(context, job, workload, gpu_index, indices));
  } else {
    for (int i = 0; i < count; i++) TRY(open_verified_device(context, job, indices[i]));
  }
  return activate_devices(context, indices, count);
}

centrik_status context_select_devices(centrik_context *context, job *job, workload workload) {
  TRY(prepare_selection(context));
  if (context->communicator.transport.add) {
    workload.operation_count /= context->communicator.transport.size;
    workload.input_bytes /= context->communicator.transport.size;
  }
  if (!context->is_selection_fixed) TRY(select_and_activate(context, job, workload));
  for (int i = 0; i < context->device_count; i++) device_discard_errors(context->devices[i]);
  job->progress.device = context->devices[0]->descriptor->info.name;
  return measure_speeds(context, job);
}
