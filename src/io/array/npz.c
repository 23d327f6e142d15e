#include "io/array/npz.h"

#include "io/file/file_name.h"

#include <string.h>

#define MEMBER_SUFFIX ".npy"
#define SUFFIX_LENGTH ((int64_t)sizeof MEMBER_SUFFIX - 1)

static bool is_array_name(const char *name, int64_t length) {
  return length >= SUFFIX_LENGTH &&
         memcmp(name + length - SUFFIX_LENGTH, MEMBER_SUFFIX, SUFFIX_LENGTH) == 0;
}

bool is_npz_file(const input_file *file, const stream *stream) {
  enum { NAME_LENGTH_OFFSET = 26, NAME_OFFSET = 30 }; /* in a local file header */
  const char *start = stream_peek(stream);
  int64_t name_length = read_little_endian(start + NAME_LENGTH_OFFSET, 2);
  return has_extension(file->name, ".npz") ||
         (memcmp(start, "PK\3\4", 4) == 0 && NAME_OFFSET + name_length <= STREAM_PEEK_SIZE &&
          is_array_name(start + NAME_OFFSET, name_length));
}

centrik_status npz_open(arena *arena, stream *stream, npz_archive *archive) {
  int64_t member_count = 0;
  *archive = (npz_archive){0};
  TRY(stream_get_seekable_file(arena, stream, &archive->file));
  TRY(zip_list_members(arena, &archive->file, &archive->members, &member_count));
  ALLOCATE(arena, archive->names, member_count);
  for (int64_t i = 0; i < member_count; i++) {
    zip_member member = archive->members[i];
    int64_t length = (int64_t)strlen(member.name);
    if (!is_array_name(member.name, length)) continue;
    const char *name = arena_format(arena, "%.*s", (int)(length - SUFFIX_LENGTH), member.name);
    if (!name) return CENTRIK_ERROR_MEMORY;
    archive->names[archive->array_count] = name;
    archive->members[archive->array_count++] = member;
  }
  return CENTRIK_OK;
}

/* Of members with the same name, returns the last, as NumPy does. */
static const zip_member *find_member(const npz_archive *archive, const char *name) {
  for (int64_t i = archive->array_count - 1; i >= 0; i--) {
    if (strcmp(archive->names[i], name) == 0) return &archive->members[i];
  }
  return NULL;
}

bool npz_has_array(const npz_archive *archive, const char *name) {
  return find_member(archive, name) != NULL;
}

bool npz_is_sparse(const npz_archive *archive) {
  return npz_has_array(archive, "format") && npz_has_array(archive, "shape") &&
         npz_has_array(archive, "data");
}

static centrik_status open_member(arena *arena, const npz_archive *archive, const char *name,
                                  input_file *file, stream **stream) {
  const zip_member *member = find_member(archive, name);
  if (!member) {
    return FAIL(arena->error_state, CENTRIK_ERROR_DATA, "%s has no array '%s'", archive->file.name,
                name);
  }
  *file = member->file;
  file->name = arena_format(arena, "the array '%s' of %s", name, archive->file.name);
  if (!file->name) return CENTRIK_ERROR_MEMORY;
  if (member->is_readable) return stream_open(arena, file, stream);
  return FAIL(arena->error_state, CENTRIK_ERROR_DATA,
              "%s is encrypted, or has a compression method other than deflate", file->name);
}

centrik_status npz_open_array(arena *arena, const npz_archive *archive, const char *name,
                              array *array) {
  input_file file;
  stream *stream = NULL;
  TRY(open_member(arena, archive, name, &file, &stream));
  return npy_open(arena, &file, stream, array);
}

centrik_status npz_read_string(arena *arena, const npz_archive *archive, const char *name,
                               const char **text) {
  input_file file;
  stream *stream = NULL;
  TRY(open_member(arena, archive, name, &file, &stream));
  return npy_read_string(arena, &file, stream, text);
}
