/* Writing files. A failure sets errno. */
#ifndef CENTRIK_BASE_FILES_H
#define CENTRIK_BASE_FILES_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

bool write_all(int descriptor, const void *bytes, size_t size);

/* Returns $TMPDIR, or /var/tmp: /tmp is often backed by memory. */
const char *get_temporary_directory(void);

/* Returns the descriptor of a new unlinked file in that directory, or -1. The caller closes it. */
int create_temporary_file(void);

/* Creates a hidden file with a unique name in the directory of `path`, so that renaming it to
 * `path` is atomic. `mode` is subject to the umask. Writes its path to temporary_path, which has
 * PATH_MAX bytes, and returns its descriptor or -1. The caller closes it, and renames or unlinks
 * it. */
int create_replacement_file(const char *path, mode_t mode, char *temporary_path);

typedef struct file_contents {
  const void *head;
  size_t head_size;
  const void *body;
  size_t body_size;
  bool is_durable; /* through a loss of power, at the price of waiting for the disk */
} file_contents;

/* Writes a private file beside `path` and renames it, so that no reader sees a part of it. A
 * failure leaves all as it was. */
bool replace_file(const char *path, file_contents contents);

#endif
