#include "io/file/byte_buffer.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#if defined(MREMAP_MAYMOVE) && defined(MADV_HUGEPAGE)
#define MIN_MAPPED_BYTES ((size_t)4 << 20)

static char *reallocate_bytes(const byte_buffer *buffer, size_t capacity) {
  if (capacity < MIN_MAPPED_BYTES) return realloc(buffer->bytes, capacity);
  bool was_mapped = buffer->capacity >= MIN_MAPPED_BYTES;
  char *pages =
      was_mapped ? mremap(buffer->bytes, buffer->capacity, capacity, MREMAP_MAYMOVE)
                 : mmap(NULL, capacity, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED) return NULL;
  madvise(pages, capacity, MADV_HUGEPAGE);
  if (!was_mapped && buffer->bytes) {
    memcpy(pages, buffer->bytes, buffer->size);
    free(buffer->bytes);
  }
  return pages;
}

static void free_bytes(void *resource) {
  const byte_buffer *buffer = resource;
  if (buffer->capacity >= MIN_MAPPED_BYTES) {
    munmap(buffer->bytes, buffer->capacity);
  } else {
    free(buffer->bytes);
  }
}
#else
static char *reallocate_bytes(const byte_buffer *buffer, size_t capacity) {
  return realloc(buffer->bytes, capacity);
}

static void free_bytes(void *resource) {
  free(((byte_buffer *)resource)->bytes);
}
#endif

centrik_status byte_buffer_create(arena *arena, byte_buffer **created) {
  ALLOCATE(arena, *created, 1);
  (*created)->error_state = arena->error_state;
  TRY(arena_defer(arena, free_bytes, *created));
  return byte_buffer_reserve(*created, 1);
}

void byte_buffer_release(byte_buffer *buffer) {
  free_bytes(buffer);
  *buffer = (struct byte_buffer){.error_state = buffer->error_state};
}

centrik_status byte_buffer_reserve(byte_buffer *buffer, size_t count) {
  if (count <= buffer->capacity - buffer->size) return CENTRIK_OK;
  if (count > SIZE_MAX / 4 - buffer->size) return FAIL_MEMORY(buffer->error_state);
  size_t capacity = buffer->capacity ? buffer->capacity : 256;
  /* Pages past `size` are never touched, so they cost no memory. */
  while (capacity < buffer->size + count) capacity *= 2;
  char *bytes = reallocate_bytes(buffer, capacity);
  if (!bytes) return FAIL_MEMORY(buffer->error_state);
  buffer->bytes = bytes;
  buffer->capacity = capacity;
  return CENTRIK_OK;
}

centrik_status byte_buffer_append(byte_buffer *buffer, const void *bytes, size_t count) {
  if (count == 0) return CENTRIK_OK;
  TRY(byte_buffer_reserve(buffer, count));
  memcpy(buffer->bytes + buffer->size, bytes, count);
  buffer->size += count;
  return CENTRIK_OK;
}

centrik_status byte_buffer_append_string(byte_buffer *buffer, const char *text, size_t length) {
  TRY(byte_buffer_append(buffer, text, length));
  return byte_buffer_append(buffer, "", 1);
}

centrik_status byte_buffer_list_strings(arena *arena, const byte_buffer *buffer, int64_t count,
                                        const char ***strings) {
  ALLOCATE(arena, *strings, count);
  const char *text = buffer->bytes;
  for (int64_t i = 0; i < count; i++, text += strlen(text) + 1) (*strings)[i] = text;
  return CENTRIK_OK;
}
