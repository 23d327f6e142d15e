/* NumPy's .npz: a zip archive of named .npy files. Any number of its arrays may be open at once. */
#ifndef CENTRIK_IO_ARRAY_NPZ_H
#define CENTRIK_IO_ARRAY_NPZ_H

#include "io/array/array.h"
#include "io/file/zip.h"

typedef struct npz_archive {
  input_file file;
  int64_t array_count;
  const char **names; /* without ".npy" */
  zip_member *members;
} npz_archive;

/* Recognizes an archive by its extension, or by the name of its first member. */
bool is_npz_file(const input_file *file, const stream *stream);

/* Lists the arrays of the archive that `stream` is at the start of. A pipe or a compressed archive
 * is first copied to a temporary file. */
centrik_status npz_open(arena *arena, stream *stream, npz_archive *archive);

bool npz_has_array(const npz_archive *archive, const char *name);

/* Returns whether the archive is one that scipy.sparse.save_npz wrote. */
bool npz_is_sparse(const npz_archive *archive);

/* Opens the array `name` for array_read; fails if there is none. A stored array has random access,
 * and a deflated one is a stream. */
centrik_status npz_open_array(arena *arena, const npz_archive *archive, const char *name,
                              array *array);

/* Reads the array `name`, which holds one string, such as SciPy's "format". */
centrik_status npz_read_string(arena *arena, const npz_archive *archive, const char *name,
                               const char **text);

#endif
