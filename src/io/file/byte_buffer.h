/* A growable byte array. A large one grows by remapping its pages, without copying. */
#ifndef CENTRIK_IO_FILE_BYTE_BUFFER_H
#define CENTRIK_IO_FILE_BYTE_BUFFER_H

#include "base/arena.h"

typedef struct byte_buffer {
  char *bytes;
  size_t size;
  size_t capacity;
  error_state *error_state;
} byte_buffer;

/* Creates an empty buffer, which `arena` owns. */
centrik_status byte_buffer_create(arena *arena, byte_buffer **created);

/* Empties the buffer and frees its memory; it remains usable. */
void byte_buffer_release(byte_buffer *buffer);

/* Ensures capacity for `count` more bytes. May move `bytes`. */
centrik_status byte_buffer_reserve(byte_buffer *buffer, size_t count);

centrik_status byte_buffer_append(byte_buffer *buffer, const void *bytes, size_t count);

/* Appends the bytes and a NUL. */
centrik_status byte_buffer_append_string(byte_buffer *buffer, const char *text, size_t length);

/* Allocates pointers to the first `count` NUL-terminated strings in `buffer`, which must not
 * grow afterwards. */
centrik_status byte_buffer_list_strings(arena *arena, const byte_buffer *buffer, int64_t count,
                                        const char ***strings);

#define BUFFER_ITEMS(buffer, type) ((type *)(void *)(buffer)->bytes)
#define BUFFER_COUNT(buffer, type) ((int64_t)((buffer)->size / sizeof(type)))

#endif
