#include "api/context.h"

#include <stdlib.h>
#include <string.h>

const char *centrik_version(void) {
  return CENTRIK_VERSION_TEXT;
}

centrik_status centrik_context_create(centrik_context **context) {
  if (!context) return CENTRIK_ERROR_ARGUMENT;
  *context = calloc(1, sizeof **context);
  if (!*context) return CENTRIK_ERROR_MEMORY;
  (*context)->arena.error_state = (*context)->device_arena.error_state = &(*context)->error_state;
  return CENTRIK_OK;
}

static void close_devices(centrik_context *context) {
  /* In a forked child, releasing the parent's handles would block forever. */
  error_state unused;
  if (context->device_arena.last_entry && check_not_forked(&unused) == CENTRIK_OK) {
    arena_rewind(&context->device_arena, NULL);
  }
  memset(context->slots, 0, sizeof context->slots);
  context->device_count = 0;
  context->worker_contexts = NULL;
  context->has_speeds = false;
}

void centrik_context_destroy(centrik_context *context) {
  if (!context) return;
  close_devices(context);
  arena_rewind(&context->arena, NULL);
  free(context);
}

const char *centrik_context_error(const centrik_context *context) {
  return context ? context->error_state.message : "context is NULL";
}

static centrik_status apply_setting(centrik_context *context, const char *name, const char *value,
                                    setting_source source) {
  if (!context) return CENTRIK_ERROR_ARGUMENT;
  if (!name || !value) {
    return FAIL(&context->error_state, CENTRIK_ERROR_ARGUMENT,
                "the name and the value of a setting must not be NULL");
  }
  TRY(settings_set(&context->settings, name, value, source, &context->error_state));
  close_devices(context);
  return CENTRIK_OK;
}

centrik_status centrik_context_set(centrik_context *context, const char *name, const char *value) {
  return apply_setting(context, name, value, FROM_CALLER);
}

centrik_status centrik_context_set_default(centrik_context *context, const char *name,
                                           const char *value) {
  return apply_setting(context, name, value, FROM_DEFAULT);
}

centrik_status centrik_context_join(centrik_context *context, const centrik_team *team) {
  if (!context) return CENTRIK_ERROR_ARGUMENT;
  if (team && (!team->add || team->rank < 0 || team->rank >= team->size)) {
    return FAIL(&context->error_state, CENTRIK_ERROR_ARGUMENT,
                "team.add must not be NULL, and team.rank must be in [0, %d), got %d", team->size,
                team->rank);
  }
  context->communicator = (struct communicator){.transport = team ? *team : (centrik_team){0},
                                                .error_state = &context->error_state};
  return CENTRIK_OK;
}

centrik_traffic centrik_context_traffic(const centrik_context *context) {
  return context ? context->communicator.traffic : (centrik_traffic){0};
}

centrik_status context_read_device_list(centrik_context *context) {
  if (!context->has_device_list) TRY(device_list_read(&context->device_list, &context->arena));
  context->has_device_list = true;
  return CENTRIK_OK;
}

centrik_status centrik_device_count(centrik_context *context, int *count) {
  if (!context || !count) return CENTRIK_ERROR_ARGUMENT;
  *count = 0;
  TRY(context_read_device_list(context));
  *count = context->device_list.count;
  return device_list_check(&context->device_list, &context->error_state);
}

centrik_status centrik_device_describe(centrik_context *context, int index,
                                       const centrik_device_info **info) {
  if (!context || !info) return CENTRIK_ERROR_ARGUMENT;
  TRY(context_read_device_list(context));
  if (index < 0 || index >= context->device_list.count) {
    return FAIL(&context->error_state, CENTRIK_ERROR_ARGUMENT,
                "the device index must be in [0, %d), got %d", context->device_list.count, index);
  }
  *info = &context->device_list.entries[index].info;
  return CENTRIK_OK;
}

double context_get_compile_seconds(const centrik_context *context) {
  double seconds = 0;
  for (int i = 0; i < context->device_count; i++) seconds += context->devices[i]->compile_seconds;
  return seconds;
}
