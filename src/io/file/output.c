#include "io/file/output.h"

#include "base/files.h"
#include "io/file/file_name.h"
#include "io/file/stream.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>
#include <zstd.h>

#define MAX_SYMLINK_DEPTH 40

typedef struct protected_file {
  struct protected_file *next;
  const char *path;
  struct stat status;
} protected_file;

/* Outputs are opened inside scopes that end before the commit, so they take nothing from the arena
 * after output_add. */
struct output {
  output *next;
  error_state *error_state;
  const char *option;
  const char *path;
  char target_path[PATH_MAX];    /* a regular file's real path, else "" */
  char temporary_path[PATH_MAX]; /* "" unless it exists */
  bool exists;
  struct stat status;
  int inherited_descriptor; /* the descriptor that the path is a name for, or -1 */
  gzFile file;              /* zlib also writes plain bytes */
  ZSTD_CCtx *zstd_encoder;  /* NULL unless the name ends in .zst and `file` is open */
};

struct output_set {
  arena *arena;
  output *outputs;
  protected_file *inputs;
};

static centrik_status fail_to_write(const output *output, int error) {
  return FAIL(output->error_state, CENTRIK_ERROR_IO, "%s: cannot write %s: %s", output->option,
              strcmp(output->path, "-") == 0 ? "standard output" : output->path, strerror(error));
}

static bool is_same_file(const struct stat *a, const struct stat *b) {
  return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static bool is_open_as(const output *output, int descriptor) {
  struct stat status;
  return output->exists && fstat(descriptor, &status) == 0 &&
         is_same_file(&status, &output->status);
}

centrik_status output_set_create(arena *arena, output_set **set) {
  ALLOCATE(arena, *set, 1);
  (*set)->arena = arena;
  return CENTRIK_OK;
}

centrik_status output_set_protect(output_set *set, const char *path) {
  struct stat status;
  if (!path || (strcmp(path, "-") == 0 ? fstat(STDIN_FILENO, &status) : stat(path, &status)) ||
      !S_ISREG(status.st_mode)) {
    return CENTRIK_OK;
  }
  protected_file *input = NULL;
  ALLOCATE(set->arena, input, 1);
  *input = (protected_file){set->inputs, path, status};
  set->inputs = input;
  return CENTRIK_OK;
}

static int get_directory_length(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? (int)(slash - path) + 1 : 0;
}

static bool check_path_length(int length) {
  if (length >= PATH_MAX) errno = ENAMETOOLONG;
  return length >= 0 && length < PATH_MAX;
}

/* Sets target_path by following symbolic links, even to a file that does not exist yet, so that
 * a link is preserved and its target replaced. Sets errno on failure. */
static bool resolve_target_path(output *output) {
  char path[PATH_MAX];
  char link[PATH_MAX];
  char directory[PATH_MAX];
  if (!check_path_length(snprintf(path, PATH_MAX, "%s", output->path))) return false;
  ssize_t length = 0;
  for (int links = 0; links < MAX_SYMLINK_DEPTH && (length = readlink(path, link, PATH_MAX)) > 0;
       links++) {
    int prefix_length = link[0] == '/' ? 0 : get_directory_length(path);
    if (!check_path_length(prefix_length + (int)length)) return false;
    memcpy(path + prefix_length, link, (size_t)length);
    path[prefix_length + length] = '\0';
  }
  int prefix_length = get_directory_length(path);
  return check_path_length(snprintf(link, PATH_MAX, "%.*s.", prefix_length, path)) &&
         realpath(link, directory) &&
         check_path_length(
             snprintf(output->target_path, PATH_MAX, "%s/%s", directory, path + prefix_length));
}

/* Creates the temporary file with the group and permissions of the file that it will replace. */
static int create_temporary(output *output) {
  mode_t mode = output->exists ? output->status.st_mode & 0777 : 0666;
  int descriptor = create_replacement_file(output->target_path, mode, output->temporary_path);
  if (descriptor < 0) {
    output->temporary_path[0] = '\0';
  } else if (output->exists) {
    if (fchown(descriptor, (uid_t)-1, output->status.st_gid)) mode &= ~(mode_t)S_IRWXG;
    fchmod(descriptor, mode);
  }
  return descriptor;
}

static void discard_output(void *resource) {
  output *output = resource;
  if (output->file) gzclose(output->file);
  if (output->temporary_path[0]) unlink(output->temporary_path);
  ZSTD_freeCCtx(output->zstd_encoder);
  output->zstd_encoder = NULL;
  output->file = NULL;
  output->temporary_path[0] = '\0';
}

/* Classifies the path as an inherited descriptor, a regular file to replace, or a pipe or
 * device. */
static centrik_status resolve_output(output *output) {
  if (strcmp(output->path, "-") == 0) {
    output->inherited_descriptor = STDOUT_FILENO;
    output->exists = fstat(STDOUT_FILENO, &output->status) == 0;
    return output->exists ? CENTRIK_OK : fail_to_write(output, errno);
  }
  output->exists = stat(output->path, &output->status) == 0;
  if (!output->exists && errno != ENOENT) return fail_to_write(output, errno);
  if (S_ISDIR(output->status.st_mode)) return fail_to_write(output, EISDIR);
  bool is_null_device = strcmp(output->path, "/dev/null") == 0;
  if (!is_null_device && is_open_as(output, STDERR_FILENO))
    output->inherited_descriptor = STDERR_FILENO;
  if (!is_null_device && is_open_as(output, STDOUT_FILENO))
    output->inherited_descriptor = STDOUT_FILENO;
  bool is_replaced =
      output->inherited_descriptor < 0 && (!output->exists || S_ISREG(output->status.st_mode));
  return !is_replaced || resolve_target_path(output) ? CENTRIK_OK : fail_to_write(output, errno);
}

static bool have_same_destination(const output *a, const output *b) {
  if (output_is_file(a)) return strcmp(a->target_path, b->target_path) == 0;
  if (a->inherited_descriptor >= 0) return a->inherited_descriptor == b->inherited_descriptor;
  return b->exists && S_ISFIFO(a->status.st_mode) && is_same_file(&a->status, &b->status);
}

static centrik_status check_conflicts(const output_set *set, const output *added) {
  for (const protected_file *input = set->inputs; input; input = input->next) {
    if (!added->exists || !is_same_file(&input->status, &added->status)) continue;
    return FAIL(added->error_state, CENTRIK_ERROR_ARGUMENT, "%s %s would overwrite the input %s",
                added->option, added->path, input->path);
  }
  for (const output *other = set->outputs; other; other = other->next) {
    if (!have_same_destination(added, other)) continue;
    return FAIL(added->error_state, CENTRIK_ERROR_ARGUMENT, "%s and %s both write to %s",
                other->option, added->option, added->path);
  }
  return CENTRIK_OK;
}

/* Creates a temporary file and removes it again, so that a run that is killed leaves no file. */
static centrik_status check_writable(output *output) {
  if (output->inherited_descriptor >= 0) return CENTRIK_OK;
  if (output->exists && access(output->path, W_OK)) return fail_to_write(output, errno);
  if (!output_is_file(output)) return CENTRIK_OK;
  int descriptor = create_temporary(output);
  if (descriptor < 0) return fail_to_write(output, errno);
  close(descriptor);
  discard_output(output);
  return CENTRIK_OK;
}

centrik_status output_add(output_set *set, const char *option, const char *path, output **added) {
  *added = NULL;
  if (!path) return CENTRIK_OK;
  if (!*path)
    return FAIL(set->arena->error_state, CENTRIK_ERROR_ARGUMENT, "%s needs a file name", option);
  output *output = NULL;
  ALLOCATE(set->arena, output, 1);
  output->error_state = set->arena->error_state;
  output->option = option;
  output->path = path;
  output->inherited_descriptor = -1;
  TRY(arena_defer(set->arena, discard_output, output));
  TRY(resolve_output(output));
  TRY(check_conflicts(set, output));
  TRY(check_writable(output));
  output->next = set->outputs;
  *added = set->outputs = output;
  return CENTRIK_OK;
}

bool output_set_uses_stdout(const output_set *set) {
  const output *output = set->outputs;
  while (output && output->inherited_descriptor != STDOUT_FILENO) output = output->next;
  return output != NULL;
}

const char *output_get_path(const output *output) {
  return output->path;
}

const char *output_get_option(const output *output) {
  return output->option;
}

const char *output_get_target_path(const output *output) {
  return output->target_path;
}

bool output_is_file(const output *output) {
  return output->target_path[0] != '\0';
}

static int open_descriptor(output *output) {
  if (output->inherited_descriptor >= 0) return dup(output->inherited_descriptor);
  return output_is_file(output) ? create_temporary(output)
                                : open(output->path, O_WRONLY | O_CLOEXEC);
}

static centrik_status open_output(output *output) {
  int descriptor = open_descriptor(output);
  if (descriptor < 0) return fail_to_write(output, errno);
  output->file = gzdopen(descriptor, has_gzip_extension(output->path) ? "wb" : "wT");
  if (!output->file) {
    close(descriptor);
    return FAIL_MEMORY(output->error_state);
  }
  gzbuffer(output->file, 128 << 10);
  if (!has_zstd_extension(output->path)) return CENTRIK_OK;
  output->zstd_encoder = ZSTD_createCCtx();
  if (!output->zstd_encoder) return FAIL_MEMORY(output->error_state);
  ZSTD_CCtx_setParameter(output->zstd_encoder, ZSTD_c_checksumFlag, 1);
  return CENTRIK_OK;
}

static centrik_status write_file(output *output, const void *bytes, size_t count) {
  if (count == 0 || gzfwrite(bytes, 1, count, output->file) == count) return CENTRIK_OK;
  return fail_to_write(output, errno);
}

static centrik_status write_zstd(output *output, ZSTD_inBuffer input, ZSTD_EndDirective directive) {
  char compressed[16 << 10];
  size_t pending_size = 0;
  do {
    ZSTD_outBuffer chunk = {compressed, sizeof compressed, 0};
    pending_size = ZSTD_compressStream2(output->zstd_encoder, &chunk, &input, directive);
    if (ZSTD_isError(pending_size)) return FAIL_MEMORY(output->error_state);
    TRY(write_file(output, compressed, chunk.pos));
  } while (directive == ZSTD_e_end ? pending_size > 0 : input.pos < input.size);
  return CENTRIK_OK;
}

centrik_status output_write(output *output, const void *bytes, size_t count) {
  if (!output->file) TRY(open_output(output));
  return output->zstd_encoder
             ? write_zstd(output, (ZSTD_inBuffer){bytes, count, 0}, ZSTD_e_continue)
             : write_file(output, bytes, count);
}

static centrik_status close_output(output *output) {
  if (!output->file) return CENTRIK_OK;
  if (output->zstd_encoder) TRY(write_zstd(output, (ZSTD_inBuffer){"", 0, 0}, ZSTD_e_end));
  int zlib_status = gzclose(output->file);
  output->file = NULL;
  return zlib_status == Z_OK ? CENTRIK_OK : fail_to_write(output, errno);
}

static bool format_final_path(const output *output, bool partial, char *path) {
  return check_path_length(
      snprintf(path, PATH_MAX, "%s%s", output->target_path, partial ? ".partial" : ""));
}

void output_remove_partial(const output *output) {
  char path[PATH_MAX];
  if (format_final_path(output, true, path)) unlink(path);
}

static centrik_status rename_temporary_file(output *output, bool partial) {
  if (!output->temporary_path[0]) return CENTRIK_OK;
  char path[PATH_MAX];
  if (!format_final_path(output, partial, path) || rename(output->temporary_path, path)) {
    return fail_to_write(output, errno);
  }
  output->temporary_path[0] = '\0';
  return CENTRIK_OK;
}

centrik_status output_set_commit(output_set *set, bool partial) {
  for (output *output = set->outputs; output; output = output->next) TRY(close_output(output));
  for (output *output = set->outputs; output; output = output->next) {
    TRY(rename_temporary_file(output, partial));
  }
  return CENTRIK_OK;
}
