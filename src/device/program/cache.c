#include "device/program/cache.h"

#include "base/files.h"
#include "base/hash.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { MAX_ENTRY_BYTES = 64 << 20 };

typedef struct entry_header {
  uint64_t size;
  uint64_t checksum; /* of the key, then the bytes: drivers crash on corrupt binaries */
} entry_header;

static bool format_entry_path(const char *directory, const char *key, char path[PATH_MAX]) {
  return snprintf(path, PATH_MAX, "%s/%016" PRIx64 ".bin", directory, hash_text(key)) < PATH_MAX;
}

centrik_status cache_resolve_directory(const char *setting, arena *arena, const char **directory) {
  const char *cache_home = getenv("XDG_CACHE_HOME");
  const char *home = getenv("HOME");
  *directory = NULL;
  if (strcmp(setting, "off") == 0) return CENTRIK_OK;
  if (*setting) {
    *directory = arena_format(arena, "%s", setting);
  } else if (cache_home && *cache_home) {
    *directory = arena_format(arena, "%s/centrik", cache_home);
  } else if (home && *home) {
    *directory = arena_format(arena, "%s/.cache/centrik", home);
  } else {
    return CENTRIK_OK;
  }
  return *directory ? CENTRIK_OK : CENTRIK_ERROR_MEMORY;
}

static const unsigned char *read_entry(FILE *file, const char *key, arena *arena, size_t *size) {
  entry_header header;
  if (fread(&header, sizeof header, 1, file) != 1 || header.size > MAX_ENTRY_BYTES) return NULL;
  *size = header.size;
  unsigned char *bytes = arena_allocate(arena, *size, 1);
  if (!bytes || fread(bytes, 1, *size, file) != *size) return NULL;
  return hash_append(hash_text(key), bytes, *size) == header.checksum ? bytes : NULL;
}

const unsigned char *cache_load(const char *directory, const char *key, arena *arena,
                                size_t *size) {
  char path[PATH_MAX];
  FILE *file = format_entry_path(directory, key, path) ? fopen(path, "rbe") : NULL;
  if (!file) return NULL;
  const unsigned char *bytes = read_entry(file, key, arena, size);
  (void)fclose(file);
  return bytes;
}

/* Private to the user: the entries are code that will be run. */
static void create_parent_directories(char *path) {
  for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
    *slash = '\0';
    mkdir(path, S_IRWXU);
    *slash = '/';
  }
}

void cache_store(const char *directory, const char *key, const unsigned char *bytes, size_t size) {
  char path[PATH_MAX];
  if (!format_entry_path(directory, key, path)) return;
  create_parent_directories(path);
  entry_header header = {.size = size, .checksum = hash_append(hash_text(key), bytes, size)};
  replace_file(path, (file_contents){&header, sizeof header, bytes, size, .is_durable = false});
}
