#include "device/discovery/verdict.h"

#include "base/hash.h"
#include "device/discovery/kernel_variant.h"
#include "device/program/cache.h"
#include "device/program/sources.h"

#include <inttypes.h>

/* Returns the key, and sets *directory. Both belong to `arena`. Returns NULL without a cache. */
static const char *format_cache_key(const device_descriptor *descriptor, const settings *settings,
                                    arena *arena, const char **directory) {
  const centrik_device_info *info = &descriptor->info;
  tile_size tile;
  if (cache_resolve_directory(settings->cache_dir, arena, directory) != CENTRIK_OK || !*directory ||
      select_tile(descriptor, settings, &tile, arena->error_state) != CENTRIK_OK)
    return NULL;
  uint64_t source_hash = hash_text("");
  for (const kernel_source *source = kernel_sources; source < kernel_sources + KERNEL_COUNT;
       source++)
    source_hash = hash_append(source_hash, source->digest, strlen(source->digest));
  return arena_format(arena, "verdict\n%016" PRIx64 "\n%s\n%s\n%s\n%s", source_hash, tile.name,
                      info->name, info->platform, info->driver);
}

verdict verdict_load(const device_descriptor *descriptor, const settings *settings) {
  error_state ignored;
  arena scratch = {.error_state = &ignored};
  const char *directory = NULL;
  const char *key = format_cache_key(descriptor, settings, &scratch, &directory);
  size_t size = 0;
  const unsigned char *bytes = key ? cache_load(directory, key, &scratch, &size) : NULL;
  verdict loaded = {.kind = VERDICT_UNKNOWN};
  if (bytes && size == sizeof loaded) memcpy(&loaded, bytes, size);
  arena_rewind(&scratch, NULL);
  return loaded;
}

void verdict_store(const device_descriptor *descriptor, const settings *settings,
                   const verdict *verdict) {
  error_state ignored;
  arena scratch = {.error_state = &ignored};
  const char *directory = NULL;
  const char *key = format_cache_key(descriptor, settings, &scratch, &directory);
  if (key) cache_store(directory, key, (const unsigned char *)verdict, sizeof *verdict);
  arena_rewind(&scratch, NULL);
}
