#include "io/file/stream.h"

#include "base/files.h"
#include "base/numbers.h"
#include "io/file/vector_layout.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#define COPY_BYTES (64 << 10)
#define MAX_DEFLATE_RATIO 1032 /* it spends two bits or more on a run of at most 258 bytes */
#define MAX_ZSTD_RATIO 32768   /* it spends 4 bytes or more on a block of at most 128 KiB */

typedef enum compression {
  COMPRESSION_NONE,
  COMPRESSION_GZIP,
  COMPRESSION_DEFLATE,
  COMPRESSION_ZSTD
} compression;

struct stream {
  input_file file;
  error_state *error_state;
  compression compression;
  bool is_at_file_end;
  bool is_at_member_end; /* a gzip file is a sequence of members, and a zstd file of frames */
  int64_t slice_offset;  /* of the next byte that read_file returns from a slice */
  uLong crc32;           /* of the inflated bytes of a slice before `offset` */
  ZSTD_DCtx *zstd_decoder;
  int64_t offset;    /* of the next byte that read_content returns */
  z_stream inflater; /* next_in and avail_in hold the unread part of `input`, in any file */
  unsigned char input[COPY_BYTES / 4];
  char peeked[STREAM_PEEK_SIZE + 1];
  size_t peeked_size;
  size_t peeked_offset;
};

static centrik_status fail_to_read(error_state *error_state, const char *name, int error) {
  return FAIL(error_state, CENTRIK_ERROR_IO, "cannot read %s: %s", name, strerror(error));
}

static void close_descriptor(void *descriptor) {
  if (*(int *)descriptor >= 0) close(*(int *)descriptor);
}

/* Allocates a descriptor variable, initially -1, that is closed when `arena` is rewound. */
static centrik_status create_descriptor_owner(arena *arena, int **descriptor) {
  ALLOCATE(arena, *descriptor, 1);
  **descriptor = -1;
  return arena_defer(arena, close_descriptor, *descriptor);
}

static int64_t get_modification_time(const struct stat *status) {
#ifdef __APPLE__
  struct timespec time = status->st_mtimespec;
#else
  struct timespec time = status->st_mtim;
#endif
  return (int64_t)((uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec);
}

centrik_status fail_as_changed(const input_file *file, error_state *error_state) {
  return FAIL(error_state, CENTRIK_ERROR_IO, "%s changed while in use", file->name);
}

centrik_status input_file_check_unchanged(const input_file *file, error_state *error_state) {
  struct stat status;
  if (fstat(file->descriptor, &status)) return fail_to_read(error_state, file->name, errno);
  bool is_unchanged =
      status.st_size == file->start_offset + file->size + file->trailing_size &&
      (!file->modification_time || get_modification_time(&status) == file->modification_time);
  return is_unchanged ? CENTRIK_OK : fail_as_changed(file, error_state);
}

centrik_status input_file_open(arena *arena, const char *path, input_file *file) {
  bool is_stdin = strcmp(path, "-") == 0;
  const char *name = is_stdin ? "standard input" : path;
  int *descriptor = NULL;
  TRY(create_descriptor_owner(arena, &descriptor));
  *descriptor = is_stdin ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
  struct stat status;
  if (*descriptor < 0 || fstat(*descriptor, &status))
    return fail_to_read(arena->error_state, name, errno);
  if (S_ISDIR(status.st_mode)) return fail_to_read(arena->error_state, name, EISDIR);
  *file = (input_file){.name = name, .descriptor = *descriptor};
  if (S_ISREG(status.st_mode)) {
    file->start_offset = lseek(*descriptor, 0, SEEK_CUR);
    file->size = status.st_size - file->start_offset;
    file->is_seekable = file->start_offset >= 0;
    file->modification_time = get_modification_time(&status);
  }
  return CENTRIK_OK;
}

bool is_regular_file(const char *path) {
  struct stat status;
  return strcmp(path, "-") != 0 && stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

input_file input_file_slice(const input_file *file, int64_t offset, int64_t size) {
  input_file slice = *file;
  slice.is_slice = true;
  slice.start_offset += offset;
  slice.size = size;
  slice.trailing_size += file->size - offset - size;
  return slice;
}

centrik_status input_file_retain(arena *arena, input_file *file) {
  int *descriptor = NULL;
  TRY(create_descriptor_owner(arena, &descriptor));
  file->descriptor = *descriptor = dup(file->descriptor);
  return *descriptor >= 0 ? CENTRIK_OK : fail_to_read(arena->error_state, file->name, errno);
}

centrik_status input_file_read_at(const input_file *file, int64_t offset, void *bytes, size_t count,
                                  error_state *error_state) {
  for (size_t done = 0; done < count;) {
    ssize_t read_count = pread(file->descriptor, (char *)bytes + done, count - done,
                               file->start_offset + offset + (int64_t)done);
    if (read_count == 0) return fail_as_changed(file, error_state);
    if (read_count < 0 && errno != EINTR) return fail_to_read(error_state, file->name, errno);
    if (read_count > 0) done += (size_t)read_count;
  }
  return CENTRIK_OK;
}

static size_t get_page_offset(uint64_t offset) {
  return offset % (size_t)sysconf(_SC_PAGESIZE);
}

/* All pages are populated here, so only a later truncation of the file can raise SIGBUS. */
const void *input_file_map(const input_file *file, int64_t offset, size_t count) {
#ifdef MADV_POPULATE_READ
  int64_t start = file->start_offset + offset;
  size_t page_offset = get_page_offset((uint64_t)start);
  char *pages = mmap(NULL, page_offset + count, PROT_READ, MAP_SHARED, file->descriptor,
                     start - (int64_t)page_offset);
  if (pages == MAP_FAILED) return NULL;
  (void)madvise(pages, page_offset + count,
                MADV_HUGEPAGE); /* small pages map as slowly as they copy */
  if (madvise(pages, page_offset + count, MADV_POPULATE_READ) == 0 &&
      input_file_check_unchanged(file, &(error_state){0}) == CENTRIK_OK)
    return pages + page_offset;
  munmap(pages, page_offset + count);
#else
  (void)file, (void)offset, (void)count;
#endif
  return NULL;
}

void input_file_unmap(const void *bytes, size_t count) {
  size_t page_offset = get_page_offset((uintptr_t)bytes);
  munmap((char *)bytes - page_offset, page_offset + count);
}

static centrik_status read_slice(stream *stream, void *bytes, size_t count, size_t *read_count) {
  int64_t size =
      clamp_int64(stream->file.size - stream->slice_offset, 0, (int64_t)(count - *read_count));
  TRY(input_file_read_at(&stream->file, stream->slice_offset, (char *)bytes + *read_count,
                         (size_t)size, stream->error_state));
  stream->slice_offset += size;
  *read_count += (size_t)size;
  return CENTRIK_OK;
}

/* Adds to *read_count, until it equals `count` or the file ends. */
static centrik_status read_file(stream *stream, void *bytes, size_t count, size_t *read_count) {
  if (stream->file.is_slice) return read_slice(stream, bytes, count, read_count);
  while (*read_count < count && !stream->is_at_file_end) {
    ssize_t size = read(stream->file.descriptor, (char *)bytes + *read_count,
                        (size_t)min_int64((int64_t)(count - *read_count), INT32_MAX));
    if (size < 0) return fail_to_read(stream->error_state, stream->file.name, errno);
    stream->is_at_file_end = size == 0;
    *read_count += (size_t)size;
  }
  return CENTRIK_OK;
}

static centrik_status refill_input(stream *stream) {
  size_t size = 0;
  TRY(read_file(stream, stream->input, sizeof stream->input, &size));
  stream->inflater.next_in = stream->input;
  stream->inflater.avail_in = (uInt)size;
  return CENTRIK_OK;
}

static centrik_status read_plain(stream *stream, void *bytes, size_t count, size_t *read_count) {
  z_stream *inflater = &stream->inflater;
  *read_count = (size_t)min_int64((int64_t)count, inflater->avail_in);
  memcpy(bytes, inflater->next_in, *read_count);
  inflater->next_in += *read_count;
  inflater->avail_in -= (uInt)*read_count;
  return read_file(stream, bytes, count, read_count);
}

static centrik_status reject_data(const stream *stream, const char *codec, bool is_truncated) {
  return FAIL(stream->error_state, CENTRIK_ERROR_DATA, "%s: the %s data is %s", stream->file.name,
              codec, is_truncated ? "truncated" : "corrupt");
}

/* Calls inflate once, and adds its output to *read_count. `codec` is a name for messages. */
static centrik_status inflate_input(stream *stream, const char *codec, void *bytes, size_t count,
                                    size_t *read_count) {
  z_stream *inflater = &stream->inflater;
  inflater->next_out = (Bytef *)bytes + *read_count;
  inflater->avail_out = (uInt)min_int64((int64_t)(count - *read_count), INT32_MAX);
  int result = inflate(inflater, Z_NO_FLUSH);
  *read_count = (size_t)(inflater->next_out - (Bytef *)bytes);
  stream->is_at_member_end = result == Z_STREAM_END;
  if (result == Z_OK || result == Z_STREAM_END) return CENTRIK_OK;
  if (result == Z_MEM_ERROR) return FAIL_MEMORY(stream->error_state);
  return reject_data(stream, codec, result == Z_BUF_ERROR);
}

/* Only another member or zero padding may follow a member. gzread ignores any other bytes, and so
 * drops every row from a member with a corrupt signature on. */
static centrik_status read_gzip(stream *stream, void *bytes, size_t count, size_t *read_count) {
  z_stream *inflater = &stream->inflater;
  for (*read_count = 0; *read_count < count;) {
    if (inflater->avail_in == 0) TRY(refill_input(stream));
    if (stream->is_at_member_end) {
      if (inflater->avail_in == 0) break;
      for (; inflater->avail_in > 0 && *inflater->next_in == 0; inflater->avail_in--)
        inflater->next_in++;
      if (inflater->avail_in == 0) continue;
      inflateReset(inflater);
    }
    TRY(inflate_input(stream, "gzip", bytes, count, read_count));
  }
  return CENTRIK_OK;
}

static centrik_status read_deflate(stream *stream, void *bytes, size_t count, size_t *read_count) {
  int64_t remaining = stream->file.inflated_size - stream->offset;
  count = (size_t)min_int64((int64_t)count, remaining);
  if (stream->offset == 0) {
    inflateReset(&stream->inflater);
    stream->is_at_member_end = false;
    stream->crc32 = 0;
  }
  for (*read_count = 0; *read_count < count;) {
    if (stream->is_at_member_end) return reject_data(stream, "zip", true);
    if (stream->inflater.avail_in == 0) TRY(refill_input(stream));
    TRY(inflate_input(stream, "zip", bytes, count, read_count));
  }
  stream->crc32 = crc32_z(stream->crc32, bytes, count);
  bool is_intact = (int64_t)count < remaining || stream->crc32 == stream->file.inflated_crc32;
  return is_intact ? CENTRIK_OK : reject_data(stream, "zip", false);
}

static centrik_status reject_zstd_result(const stream *stream, size_t result) {
  ZSTD_ErrorCode code = ZSTD_getErrorCode(result);
  if (code == ZSTD_error_memory_allocation) return FAIL_MEMORY(stream->error_state);
  if (code != ZSTD_error_frameParameter_windowTooLarge) return reject_data(stream, "zstd", false);
  return FAIL(
      stream->error_state, CENTRIK_ERROR_DATA,
      "%s: the zstd data needs a window of over 128 MiB; pipe it through zstd -dc --long=31",
      stream->file.name);
}

static centrik_status read_zstd(stream *stream, void *bytes, size_t count, size_t *read_count) {
  z_stream *unread = &stream->inflater;
  ZSTD_outBuffer output = {bytes, count, 0};
  while (output.pos < count) {
    if (unread->avail_in == 0) TRY(refill_input(stream));
    if (unread->avail_in == 0 && stream->is_at_member_end) break;
    ZSTD_inBuffer input = {unread->next_in, unread->avail_in, 0};
    size_t previous_position = output.pos;
    size_t result = ZSTD_decompressStream(stream->zstd_decoder, &output, &input);
    if (ZSTD_isError(result)) return reject_zstd_result(stream, result);
    unread->next_in += input.pos;
    unread->avail_in -= (uInt)input.pos;
    stream->is_at_member_end = result == 0;
    if (result > 0 && input.size == 0 && output.pos == previous_position)
      return reject_data(stream, "zstd", true);
  }
  *read_count = output.pos;
  return CENTRIK_OK;
}

static centrik_status read_content(stream *stream, void *bytes, size_t count, size_t *read_count) {
  typedef centrik_status content_reader(struct stream *, void *, size_t, size_t *);
  static content_reader *const readers[] = {[COMPRESSION_NONE] = read_plain,
                                            [COMPRESSION_GZIP] = read_gzip,
                                            [COMPRESSION_DEFLATE] = read_deflate,
                                            [COMPRESSION_ZSTD] = read_zstd};
  TRY(readers[stream->compression](stream, bytes, count, read_count));
  stream->offset += (int64_t)*read_count;
  return CENTRIK_OK;
}

int64_t read_little_endian(const void *bytes, int size) {
  int64_t value = 0;
  while (size--) value = value << 8 | ((const unsigned char *)bytes)[size];
  return value;
}

/* A vector layout has no signature, and its first count can equal that of a codec. Such a file is
 * uncompressed if its size is the one that its counts imply. */
static bool has_size_of_vectors(const input_file *file, const unsigned char *start) {
  const vector_layout *layout = find_vector_layout(file->name);
  if (!layout || !file->is_seekable) return false;
  int64_t vector_size = layout->value_size * read_little_endian(start, 4); /* a row or a column */
  if (layout->has_row_prefix) return file->size % (4 + vector_size) == 0;
  return (file->size - 8) % vector_size == 0 &&
         (file->size - 8) / vector_size == read_little_endian(start + 4, 4);
}

static compression detect_compression(const input_file *file, const unsigned char *start) {
  if (file->is_slice) return file->is_deflated ? COMPRESSION_DEFLATE : COMPRESSION_NONE;
  int64_t magic = read_little_endian(start, 4);
  bool is_zstd = magic == ZSTD_MAGICNUMBER ||
                 (magic & ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START;
  bool is_gzip = memcmp(start, "\x1F\x8B\x08", 3) == 0;
  if (!(is_zstd || is_gzip) || has_size_of_vectors(file, start)) return COMPRESSION_NONE;
  return is_zstd ? COMPRESSION_ZSTD : COMPRESSION_GZIP;
}

static void release_inflater(void *inflater) {
  inflateEnd(inflater);
}

static void release_zstd_decoder(void *decoder) {
  ZSTD_freeDCtx(decoder);
}

static centrik_status create_decoder(arena *arena, stream *stream) {
  enum { GZIP_WRAPPER = 16 };
  if (stream->compression == COMPRESSION_ZSTD) {
    stream->zstd_decoder = ZSTD_createDCtx();
    if (!stream->zstd_decoder) return FAIL_MEMORY(arena->error_state);
    return arena_defer(arena, release_zstd_decoder, stream->zstd_decoder);
  }
  int window_bits = stream->compression == COMPRESSION_GZIP ? MAX_WBITS + GZIP_WRAPPER : -MAX_WBITS;
  if (inflateInit2(&stream->inflater, window_bits) != Z_OK) return FAIL_MEMORY(arena->error_state);
  return arena_defer(arena, release_inflater, &stream->inflater);
}

centrik_status stream_open(arena *arena, const input_file *file, stream **opened) {
  stream *stream = NULL;
  ALLOCATE(arena, stream, 1);
  stream->file = *file;
  stream->error_state = arena->error_state;
  if (file->is_seekable && !file->is_slice) lseek(file->descriptor, file->start_offset, SEEK_SET);
  TRY(input_file_retain(arena, &stream->file));
  TRY(refill_input(stream));
  stream->compression = detect_compression(file, stream->input);
  if (stream_is_compressed(stream)) TRY(create_decoder(arena, stream));
  *opened = stream;
  return read_content(stream, stream->peeked, STREAM_PEEK_SIZE, &stream->peeked_size);
}

centrik_status stream_read(stream *stream, void *bytes, size_t count, size_t *read_count) {
  size_t peeked_count =
      (size_t)min_int64((int64_t)count, (int64_t)(stream->peeked_size - stream->peeked_offset));
  memcpy(bytes, stream->peeked + stream->peeked_offset, peeked_count);
  stream->peeked_offset += peeked_count;
  TRY(read_content(stream, (char *)bytes + peeked_count, count - peeked_count, read_count));
  *read_count += peeked_count;
  return CENTRIK_OK;
}

centrik_status stream_seek(stream *stream, int64_t offset) {
  stream->peeked_offset = stream->peeked_size;
  if (!stream_is_compressed(stream) || offset < stream->offset) {
    stream->offset = stream->slice_offset = stream_is_compressed(stream) ? 0 : offset;
    if (stream->zstd_decoder) ZSTD_DCtx_reset(stream->zstd_decoder, ZSTD_reset_session_only);
    if (!stream->file.is_slice &&
        lseek(stream->file.descriptor, stream->file.start_offset + stream->offset, SEEK_SET) < 0)
      return fail_to_read(stream->error_state, stream->file.name, errno);
    stream->inflater.avail_in = 0;
    stream->is_at_file_end = false;
    stream->is_at_member_end = true;
  }
  char discarded[COPY_BYTES / 4];
  for (size_t read_count = 1; stream->offset < offset && read_count > 0;) {
    TRY(read_content(stream, discarded,
                     (size_t)min_int64(offset - stream->offset, sizeof discarded), &read_count));
  }
  return CENTRIK_OK;
}

centrik_status measure_stream_size(arena *arena, const char *path, int64_t *length) {
  input_file file;
  stream *stream = NULL;
  char *chunk = NULL;
  TRY(input_file_open(arena, path, &file));
  TRY(stream_open(arena, &file, &stream));
  *length = file.size;
  if (!stream_is_compressed(stream)) return CENTRIK_OK;
  ALLOCATE(arena, chunk, COPY_BYTES);
  *length = 0;
  for (size_t read_count = COPY_BYTES; read_count == COPY_BYTES; *length += (int64_t)read_count)
    TRY(stream_read(stream, chunk, COPY_BYTES, &read_count));
  return CENTRIK_OK;
}

const char *stream_peek(const stream *stream) {
  return stream->peeked;
}

bool stream_is_compressed(const stream *stream) {
  return stream->compression != COMPRESSION_NONE;
}

double stream_get_max_size(const stream *stream) {
  if (!stream->file.is_seekable) return 0x1p62;
  double size = (double)stream->file.size;
  if (stream->compression == COMPRESSION_ZSTD) return MAX_ZSTD_RATIO * size;
  if (stream->compression == COMPRESSION_NONE) return size;
  double max_size = MAX_DEFLATE_RATIO * size;
  return stream->file.is_deflated ? fmin(max_size, (double)stream->file.inflated_size) : max_size;
}

static centrik_status fail_to_copy(const input_file *file, error_state *error_state) {
  return FAIL(error_state, CENTRIK_ERROR_IO, "cannot keep a copy of %s in %s: %s; set TMPDIR",
              file->name, get_temporary_directory(), strerror(errno));
}

centrik_status temporary_file_create(arena *arena, const char *name, input_file *file) {
  int *descriptor = NULL;
  TRY(create_descriptor_owner(arena, &descriptor));
  *descriptor = create_temporary_file();
  *file = (input_file){.name = name, .descriptor = *descriptor, .is_seekable = true};
  return *descriptor >= 0 ? CENTRIK_OK : fail_to_copy(file, arena->error_state);
}

centrik_status temporary_file_append(input_file *file, const void *bytes, size_t count,
                                     error_state *error_state) {
  if (!write_all(file->descriptor, bytes, count)) return fail_to_copy(file, error_state);
  file->size += (int64_t)count;
  return CENTRIK_OK;
}

centrik_status stream_spool(arena *arena, stream *stream, int64_t max_size, input_file *file) {
  char *chunk = NULL;
  ALLOCATE(arena, chunk, COPY_BYTES);
  TRY(temporary_file_create(arena, stream->file.name, file));
  for (size_t read_count = COPY_BYTES; read_count == COPY_BYTES && file->size <= max_size;) {
    TRY(stream_read(stream, chunk, COPY_BYTES, &read_count));
    TRY(temporary_file_append(file, chunk, read_count, arena->error_state));
  }
  return CENTRIK_OK;
}

centrik_status stream_get_seekable_file(arena *arena, stream *stream, input_file *file) {
  if (!stream->file.is_seekable || stream_is_compressed(stream))
    return stream_spool(arena, stream, INT64_MAX, file);
  *file = stream->file;
  return input_file_retain(arena, file);
}
