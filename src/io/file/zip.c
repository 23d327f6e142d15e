#include "io/file/zip.h"

#include "base/numbers.h"
#include "io/file/byte_buffer.h"

#include <string.h>
#include <unzip.h>

enum { MAX_NAME_BYTES = 1024, MAX_EXTRA_BYTES = 1024, FLAG_ENCRYPTED = 1, METHOD_STORED = 0 };

/* The state of minizip's I/O callbacks, which get it as `opaque`. */
typedef struct archive_reader {
  const input_file *file;
  uint64_t offset;
  centrik_status status; /* of the first read that failed */
  error_state *error_state;
} archive_reader;

static voidpf open_archive(voidpf opaque, const void *path, int mode) {
  (void)path, (void)mode;
  return opaque;
}

static uLong read_archive(voidpf opaque, voidpf handle, void *bytes, uLong size) {
  (void)handle;
  archive_reader *reader = opaque;
  if (reader->status != CENTRIK_OK || reader->offset >= (uint64_t)reader->file->size) return 0;
  int64_t count = min_int64((int64_t)size, reader->file->size - (int64_t)reader->offset);
  reader->status = input_file_read_at(reader->file, (int64_t)reader->offset, bytes, (size_t)count,
                                      reader->error_state);
  reader->offset += (uint64_t)count;
  return reader->status == CENTRIK_OK ? (uLong)count : 0;
}

static ZPOS64_T get_archive_offset(voidpf opaque, voidpf handle) {
  (void)handle;
  return ((archive_reader *)opaque)->offset;
}

static long seek_archive(voidpf opaque, voidpf handle, ZPOS64_T offset, int origin) {
  (void)handle;
  archive_reader *reader = opaque;
  if (origin == ZLIB_FILEFUNC_SEEK_CUR) offset += reader->offset;
  if (origin == ZLIB_FILEFUNC_SEEK_END) offset += (uint64_t)reader->file->size;
  reader->offset = offset;
  return 0;
}

static int close_archive(voidpf opaque, voidpf handle) {
  (void)opaque, (void)handle;
  return 0;
}

/* minizip calls this after a short read, which is always an error in a directory. */
static int get_archive_error(voidpf opaque, voidpf handle) {
  (void)opaque, (void)handle;
  return 1;
}

static centrik_status reject_archive(const archive_reader *reader) {
  TRY(reader->status);
  return FAIL(reader->error_state, CENTRIK_ERROR_DATA, "%s is a truncated or corrupt zip archive",
              reader->file->name);
}

/* Reads the fixed part of a header at `offset`, and checks its signature. */
static centrik_status read_header(const archive_reader *reader, int64_t offset,
                                  const char *signature, char *header, size_t size) {
  if (offset < 0 || offset > reader->file->size - (int64_t)size) return reject_archive(reader);
  TRY(input_file_read_at(reader->file, offset, header, size, reader->error_state));
  return memcmp(header, signature, 4) == 0 ? CENTRIK_OK : reject_archive(reader);
}

/* Returns the values of the Zip64 block in a member's extra field, and sets *end; or NULL. */
static const char *find_zip64_values(const char *extra, const char **end) {
  enum { ZIP64_BLOCK_ID = 1 };
  for (int64_t offset = 0, size = 0; offset + 4 <= MAX_EXTRA_BYTES; offset += 4 + size) {
    size = read_little_endian(extra + offset + 2, 2);
    *end = extra + min_int64(offset + 4 + size, MAX_EXTRA_BYTES);
    if (read_little_endian(extra + offset, 2) == ZIP64_BLOCK_ID) return extra + offset + 4;
  }
  return NULL;
}

/* Sets *slice to the data of the current member. minizip 1.1 ignores the Zip64 values of a member
 * where long has 64 bits, and NumPy writes them from 2 GiB on; so this reads those three fields. */
static centrik_status locate_data(const archive_reader *reader, unzFile zip, const char *extra,
                                  input_file *slice) {
  enum { INFLATED_SIZE, STORED_SIZE, HEADER_OFFSET, FIELD_COUNT };
  static const int field_offsets[FIELD_COUNT] = {24, 20, 42};
  char central[46], local[30];
  int64_t fields[FIELD_COUNT];
  const char *end = NULL, *wide = find_zip64_values(extra, &end);
  TRY(read_header(reader, (int64_t)unzGetOffset64(zip), "PK\1\2", central, sizeof central));
  for (int i = 0; i < FIELD_COUNT; i++) {
    fields[i] = read_little_endian(central + field_offsets[i], 4);
    if (fields[i] != UINT32_MAX) continue;
    if (!wide || end - wide < 8 || wide[7]) return reject_archive(reader);
    fields[i] = read_little_endian(wide, 7);
    wide += 8;
  }
  TRY(read_header(reader, fields[HEADER_OFFSET], "PK\3\4", local, sizeof local));
  int64_t offset = fields[HEADER_OFFSET] + (int64_t)sizeof local +
                   read_little_endian(local + 26, 2) + read_little_endian(local + 28, 2);
  if (fields[STORED_SIZE] > reader->file->size - offset) return reject_archive(reader);
  *slice = input_file_slice(reader->file, offset, fields[STORED_SIZE]);
  slice->inflated_size = fields[INFLATED_SIZE];
  return CENTRIK_OK;
}

/* Describes the current member of `zip`. */
static centrik_status describe_member(arena *arena, const archive_reader *reader, unzFile zip,
                                      zip_member *member) {
  char name[MAX_NAME_BYTES + 1] = "", extra[MAX_EXTRA_BYTES] = "";
  unz_file_info64 info;
  if (unzGetCurrentFileInfo64(zip, &info, name, MAX_NAME_BYTES, extra, sizeof extra, NULL, 0) !=
      UNZ_OK)
    return reject_archive(reader);
  bool is_deflated = info.compression_method == Z_DEFLATED;
  *member = (zip_member){.name = arena_format(arena, "%s", name),
                         .is_readable = !(info.flag & FLAG_ENCRYPTED) &&
                                        (is_deflated || info.compression_method == METHOD_STORED)};
  if (!member->name) return CENTRIK_ERROR_MEMORY;
  if (!member->is_readable) return CENTRIK_OK;
  TRY(locate_data(reader, zip, extra, &member->file));
  member->file.is_deflated = is_deflated;
  member->file.inflated_crc32 = (uint32_t)info.crc;
  return CENTRIK_OK;
}

static centrik_status append_members(arena *arena, const archive_reader *reader, unzFile zip,
                                     byte_buffer *members) {
  unz_global_info64 directory;
  if (unzGetGlobalInfo64(zip, &directory) != UNZ_OK) return reject_archive(reader);
  for (uint64_t i = 0; i < directory.number_entry; i++) {
    zip_member member;
    if ((i ? unzGoToNextFile(zip) : unzGoToFirstFile(zip)) != UNZ_OK) return reject_archive(reader);
    TRY(describe_member(arena, reader, zip, &member));
    TRY(byte_buffer_append(members, &member, sizeof member));
  }
  return CENTRIK_OK;
}

centrik_status zip_list_members(arena *arena, const input_file *archive, zip_member **members,
                                int64_t *member_count) {
  archive_reader reader = {.file = archive, .error_state = arena->error_state};
  byte_buffer *list = NULL;
  TRY(byte_buffer_create(arena, &list));
  unzFile zip =
      unzOpen2_64(archive->name, &(zlib_filefunc64_def){.zopen64_file = open_archive,
                                                        .zread_file = read_archive,
                                                        .ztell64_file = get_archive_offset,
                                                        .zseek64_file = seek_archive,
                                                        .zclose_file = close_archive,
                                                        .zerror_file = get_archive_error,
                                                        .opaque = &reader});
  if (!zip) return reject_archive(&reader);
  centrik_status status = append_members(arena, &reader, zip, list);
  unzClose(zip);
  *members = BUFFER_ITEMS(list, zip_member);
  *member_count = BUFFER_COUNT(list, zip_member);
  return status;
}
