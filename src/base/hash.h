/* FNV-1a, for names and keys. */
#ifndef CENTRIK_BASE_HASH_H
#define CENTRIK_BASE_HASH_H

#include <stdint.h>
#include <string.h>

/* Returns `hash` extended by `size` bytes. */
static inline uint64_t hash_append(uint64_t hash, const void *bytes, size_t size) {
  for (size_t i = 0; i < size; i++)
    hash = (hash ^ ((const unsigned char *)bytes)[i]) * 0x100000001B3U;
  return hash;
}

static inline uint64_t hash_text(const char *text) {
  return hash_append(0xCBF29CE484222325U, text, strlen(text));
}

#endif
