#include "device/discovery/settings.h"

#include <ctype.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static bool parse_text(const char *value, char *text, size_t size) {
  return (size_t)snprintf(text, size, "%s", value) < size;
}

static bool parse_count(const char *value, int64_t *count) {
  char *end = NULL;
  *count = strtoll(value, &end, 10);
  return isdigit((unsigned char)*value) && *end == '\0' && *count <= INT32_MAX;
}

static bool parse_device(const char *value, settings *settings) {
  return *value && parse_text(value, settings->device, sizeof settings->device);
}

static bool parse_kernels(const char *value, settings *settings) {
  static const char *const names[] = {
      [VARIANT_AUTO] = "auto", [VARIANT_CPU] = "cpu", [VARIANT_GPU] = "gpu"};
  for (variant_kind kind = VARIANT_AUTO; kind <= VARIANT_GPU; kind++) {
    settings->kernels = kind;
    if (strcasecmp(value, names[kind]) == 0) return true;
  }
  return false;
}

static bool parse_threads(const char *value, settings *settings) {
  return parse_count(value, &settings->threads);
}

/* The C locale keeps "1.5G" independent of the locale of the host program. */
static bool parse_memory_limit(const char *value, settings *settings) {
  static const char units[] = "KMGT";
  locale_t c_locale = isdigit((unsigned char)*value) ? newlocale(LC_ALL_MASK, "C", NULL) : NULL;
  if (!c_locale) return false;
  char *end = NULL;
  double bytes = strtod_l(value, &end, c_locale);
  freelocale(c_locale);
  /* In hexadecimal, the B of "0x1B" would be ambiguous. */
  if (strpbrk(value, "xX")) return false;
  const char *unit = *end ? strchr(units, toupper((unsigned char)*end)) : NULL;
  if (unit) {
    bytes *= (double)(1LL << (10 * (unit - units + 1)));
    end++;
  }
  if (bytes > 0x1p62) return false;
  settings->memory_limit = (int64_t)bytes;
  return !*end || strcasecmp(end, "B") == 0 || (unit && strcasecmp(end, "iB") == 0);
}

static bool parse_block_rows(const char *value, settings *settings) {
  return parse_count(value, &settings->block_rows);
}

static bool parse_cache_dir(const char *value, settings *settings) {
  return parse_text(value, settings->cache_dir, sizeof settings->cache_dir);
}

static bool parse_cpu_tile(const char *value, settings *settings) {
  return parse_tile_override(&settings->cpu_tiles, CPU_TILES, value);
}

static bool parse_gpu_tile(const char *value, settings *settings) {
  return parse_tile_override(&settings->gpu_tiles, GPU_TILES, value);
}

static bool parse_tensor_cores(const char *value, settings *settings) {
  settings->tensor_cores = strcasecmp(value, "on") == 0;
  return settings->tensor_cores || strcasecmp(value, "off") == 0;
}

#define ONE_OF(tiles)                                                                              \
  "one of " tiles ", optionally followed by a device's name (at most 16 devices)"

static const struct setting {
  const char *name;
  const char *variable;
  bool (*parse)(const char *value, settings *settings);
  const char *expected;
} definitions[SETTING_COUNT] = {
    {"device", "CENTRIK_DEVICE", parse_device,
     "auto, auto:INDEX, gpu, cpu, all, an index or part of a name"},
    {"kernels", "CENTRIK_KERNELS", parse_kernels, "auto, cpu or gpu"},
    {"threads", "CENTRIK_THREADS", parse_threads, "a non-negative integer, 0 for all"},
    {"memory_limit", "CENTRIK_MEMORY_LIMIT", parse_memory_limit, "a size such as 512M or 4G"},
    {"block_rows", "CENTRIK_BLOCK_ROWS", parse_block_rows, "a non-negative integer"},
    {"cache_dir", "CENTRIK_CACHE_DIR", parse_cache_dir, "a directory, or off"},
    {"cpu_tile", "CENTRIK_CPU_TILE", parse_cpu_tile, ONE_OF(CPU_TILES)},
    {"gpu_tile", "CENTRIK_GPU_TILE", parse_gpu_tile, ONE_OF(GPU_TILES)},
    {"tensor_cores", "CENTRIK_TENSOR_CORES", parse_tensor_cores, "on or off"},
};

static centrik_status apply_setting(settings *current, int index, const char *value,
                                    setting_source source, error_state *error_state) {
  const struct setting *setting = &definitions[index];
  settings changed = *current;
  if (!setting->parse(value, &changed)) {
    return FAIL(error_state, CENTRIK_ERROR_ARGUMENT, "%s must be %s, not '%.200s'",
                source == FROM_ENVIRONMENT ? setting->variable : setting->name, setting->expected,
                value);
  }
  changed.sources[index] = source;
  if (source >= current->sources[index]) *current = changed;
  return CENTRIK_OK;
}

centrik_status settings_set(settings *settings, const char *name, const char *value,
                            setting_source source, error_state *error_state) {
  char names[256] = "";
  for (int index = 0, length = 0; index < SETTING_COUNT; index++) {
    if (strcmp(name, definitions[index].name) == 0)
      return apply_setting(settings, index, value, source, error_state);
    length +=
        snprintf(names + length, sizeof names - (size_t)length, ", %s", definitions[index].name);
  }
  return FAIL(error_state, CENTRIK_ERROR_ARGUMENT, "unknown setting '%.200s'; the settings are%s",
              name, names + 1);
}

centrik_status settings_read_environment(settings *settings, error_state *error_state) {
  for (int index = 0; index < SETTING_COUNT; index++) {
    const char *value = getenv(definitions[index].variable);
    if (value && *value && settings->sources[index] != FROM_CALLER) {
      TRY(apply_setting(settings, index, value, FROM_ENVIRONMENT, error_state));
    }
  }
  return CENTRIK_OK;
}
