#include "base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool write_all(int descriptor, const void *bytes, size_t size) {
  for (size_t done = 0; done < size;) {
    ssize_t written = write(descriptor, (const char *)bytes + done, size - done);
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) done += (size_t)written;
  }
  return true;
}

const char *get_temporary_directory(void) {
  const char *directory = getenv("TMPDIR");
  return directory && *directory ? directory : "/var/tmp";
}

int create_temporary_file(void) {
  char path[PATH_MAX];
  if (snprintf(path, sizeof path, "%s/centrik-XXXXXX", get_temporary_directory()) >= PATH_MAX) {
    errno = ENAMETOOLONG;
    return -1;
  }
  int descriptor = mkostemp(path, O_CLOEXEC);
  if (descriptor >= 0) unlink(path);
  return descriptor;
}

int create_replacement_file(const char *path, mode_t mode, char *temporary_path) {
  enum { MAX_ATTEMPTS = 1000 };
  const char *slash = strrchr(path, '/');
  int directory_length = slash ? (int)(slash - path) + 1 : 0;
  for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
    if (snprintf(temporary_path, PATH_MAX, "%.*s.centrik-%ld-%d.tmp", directory_length, path,
                 (long)getpid(), attempt) >= PATH_MAX) {
      errno = ENAMETOOLONG;
      break;
    }
    int descriptor = open(temporary_path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (descriptor >= 0 || errno != EEXIST) return descriptor;
  }
  return -1;
}

bool replace_file(const char *path, file_contents contents) {
  char temporary[PATH_MAX];
  int descriptor = create_replacement_file(path, 0600, temporary);
  if (descriptor < 0) return false;
  bool is_written = write_all(descriptor, contents.head, contents.head_size) &&
                    write_all(descriptor, contents.body, contents.body_size) &&
                    (!contents.is_durable || fsync(descriptor) == 0);
  if (close(descriptor) == 0 && is_written && rename(temporary, path) == 0) return true;
  int cause = errno;
  unlink(temporary);
  errno = cause;
  return false;
}
