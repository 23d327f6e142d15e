/* Input files, and byte streams over them that decompress gzip and zstd transparently. */
#ifndef CENTRIK_IO_FILE_STREAM_H
#define CENTRIK_IO_FILE_STREAM_H

#include "base/arena.h"

/* The number of bytes that one thread processes at a time, chosen to fit its cache. */
#define CHUNK_BYTES ((size_t)512 << 10)

typedef struct input_file {
  const char *name;
  int descriptor;
  bool is_seekable;
  int64_t start_offset;      /* the offset at which a seekable file's content begins */
  int64_t size;              /* in bytes, from start_offset */
  int64_t modification_time; /* in nanoseconds, when it was opened; 0 for a temporary copy */

  /* A slice is a range of another file, such as a member of an archive. Its compression is never
   * detected, and its streams are independent of each other. */
  bool is_slice;
  int64_t trailing_size; /* the bytes of the other file after the slice */
  bool is_deflated;      /* the slice is raw deflate data, with the next two properties */
  int64_t inflated_size;
  uint32_t inflated_crc32;
} input_file;

/* Opens `path`, or standard input for "-". `arena` owns the descriptor. */
centrik_status input_file_open(arena *arena, const char *path, input_file *file);

/* Returns whether `path` is a regular file, which can be opened and read again. */
bool is_regular_file(const char *path);

/* Returns `size` bytes from `offset` of a seekable file, which must contain them. The slice shares
 * the descriptor of `file`. */
input_file input_file_slice(const input_file *file, int64_t offset, int64_t size);

/* Replaces the descriptor with a duplicate that `arena` owns. */
centrik_status input_file_retain(arena *arena, input_file *file);

/* Fails if the size or modification time differs from when the file was opened. */
centrik_status input_file_check_unchanged(const input_file *file, error_state *error_state);

centrik_status fail_as_changed(const input_file *file, error_state *error_state);

/* Reads exactly `count` bytes of a seekable file. Threads may share the file. */
centrik_status input_file_read_at(const input_file *file, int64_t offset, void *bytes, size_t count,
                                  error_state *error_state);

/* Maps `count` bytes at `offset` read-only, until input_file_unmap. Returns NULL on failure. */
const void *input_file_map(const input_file *file, int64_t offset, size_t count);
void input_file_unmap(const void *bytes, size_t count);

/* Creates an unlinked temporary file that `arena` owns. `name` is the input that it holds a copy
 * of, for messages. */
centrik_status temporary_file_create(arena *arena, const char *name, input_file *file);
centrik_status temporary_file_append(input_file *file, const void *bytes, size_t count,
                                     error_state *error_state);

/* Returns the unsigned integer in `size` bytes, which is at most 7. */
int64_t read_little_endian(const void *bytes, int size);

typedef struct stream stream;

/* Opens a stream that `arena` owns. It starts at the beginning if the file is seekable. */
centrik_status stream_open(arena *arena, const input_file *file, stream **opened);

/* Reads `count` bytes; *read_count is smaller only at the end of the stream. */
centrik_status stream_read(stream *stream, void *bytes, size_t count, size_t *read_count);

/* Seeks to an offset in the decompressed bytes. The file must be seekable. */
centrik_status stream_seek(stream *stream, int64_t offset);

/* Sets *length to the decompressed size of the file, which takes a pass over a compressed one. */
centrik_status measure_stream_size(arena *arena, const char *path, int64_t *length);

#define STREAM_PEEK_SIZE (16 << 10)

/* Returns the first STREAM_PEEK_SIZE bytes of the stream, padded with zeros and followed by one. */
const char *stream_peek(const stream *stream);

bool stream_is_compressed(const stream *stream);

/* Returns an upper bound on the decompressed size, without reading. */
double stream_get_max_size(const stream *stream);

/* Copies the rest of the stream to a temporary file, and sets *file to it. Stops early once the
 * copy exceeds max_size bytes. */
centrik_status stream_spool(arena *arena, stream *stream, int64_t max_size, input_file *file);

/* Sets *file to the decompressed content with random access: the stream's own file, or a temporary
 * copy. The stream must be at its start. `arena` owns the descriptor. */
centrik_status stream_get_seekable_file(arena *arena, stream *stream, input_file *file);

#endif
