/* A key-value store on disk, for compiled kernels and for the verdicts of known-answer tests. It
 * only saves time, so every failure is treated as a miss. */
#ifndef CENTRIK_DEVICE_PROGRAM_CACHE_H
#define CENTRIK_DEVICE_PROGRAM_CACHE_H

#include "base/arena.h"

/* Sets *directory to the path that the `cache_dir` setting stands for, or to NULL for no cache. The
 * path belongs to `arena`. */
centrik_status cache_resolve_directory(const char *setting, arena *arena, const char **directory);

/* Returns the bytes stored under `key`, which belong to `arena`, and sets *size. Returns NULL if
 * they are absent or corrupt. */
const unsigned char *cache_load(const char *directory, const char *key, arena *arena, size_t *size);

/* Replaces the entry atomically, and creates the directory if needed. */
void cache_store(const char *directory, const char *key, const unsigned char *bytes, size_t size);

#endif
