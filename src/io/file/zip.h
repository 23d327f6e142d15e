/* The members of a zip archive, as slices of its file. minizip reads the directory. */
#ifndef CENTRIK_IO_FILE_ZIP_H
#define CENTRIK_IO_FILE_ZIP_H

#include "io/file/stream.h"

typedef struct zip_member {
  const char *name;
  bool is_readable; /* stored or deflated, and not encrypted */
  input_file file;  /* if is_readable; stream_open yields the member's content */
} zip_member;

/* Lists the members of `archive`, which must be seekable and must outlive them. */
centrik_status zip_list_members(arena *arena, const input_file *archive, zip_member **members,
                                int64_t *member_count);

#endif
