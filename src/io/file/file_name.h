/* The extensions of file names. */
#ifndef CENTRIK_IO_FILE_FILE_NAME_H
#define CENTRIK_IO_FILE_FILE_NAME_H

#include <stdbool.h>

/* Returns whether `path` ends in `extension`, such as ".npy", ignoring case and a final ".gz" or
 * ".zst". */
bool has_extension(const char *path, const char *extension);

bool has_gzip_extension(const char *path);
bool has_zstd_extension(const char *path);

#endif
