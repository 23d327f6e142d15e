/* Where and how to compute. No setting changes a result. */
#ifndef CENTRIK_DEVICE_DISCOVERY_SETTINGS_H
#define CENTRIK_DEVICE_DISCOVERY_SETTINGS_H

#include "base/error.h"
#include "device/discovery/tile_sizes.h"

#include <limits.h>

typedef enum variant_kind { VARIANT_AUTO, VARIANT_CPU, VARIANT_GPU } variant_kind;

/* In ascending order of precedence. */
typedef enum setting_source {
  FROM_BUILT_IN,
  FROM_DEFAULT,
  FROM_ENVIRONMENT,
  FROM_CALLER
} setting_source;

enum { SETTING_COUNT = 9 };

typedef struct settings {
  char device[256];
  variant_kind kernels;
  int64_t threads;
  int64_t memory_limit;
  int64_t block_rows;
  char cache_dir[PATH_MAX]; /* empty for the user's cache directory */
  tile_overrides cpu_tiles, gpu_tiles;
  bool tensor_cores;
  setting_source sources[SETTING_COUNT];
} settings;

/* Validates the value, and stores it unless a source of higher precedence has set this name. */
centrik_status settings_set(settings *settings, const char *name, const char *value,
                            setting_source source, error_state *error_state);

/* Applies each CENTRIK_ variable that is set, unless the caller has set its setting. */
centrik_status settings_read_environment(settings *settings, error_state *error_state);

#endif
