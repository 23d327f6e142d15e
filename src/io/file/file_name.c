#include "io/file/file_name.h"

#include <string.h>
#include <strings.h>

static bool ends_with(const char *text, size_t length, const char *suffix) {
  size_t size = strlen(suffix);
  return length >= size && strncasecmp(text + length - size, suffix, size) == 0;
}

bool has_gzip_extension(const char *path) {
  return ends_with(path, strlen(path), ".gz");
}

bool has_zstd_extension(const char *path) {
  return ends_with(path, strlen(path), ".zst");
}

bool has_extension(const char *path, const char *extension) {
  bool is_compressed = has_gzip_extension(path) || has_zstd_extension(path);
  return ends_with(path, is_compressed ? (size_t)(strrchr(path, '.') - path) : strlen(path),
                   extension);
}
