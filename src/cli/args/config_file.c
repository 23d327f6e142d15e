#include "cli/args/config_file.h"

#include "io/file/output.h"

#include <errno.h>
#include <ini.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#define SUBDIRECTORY "/centrik"
#define FILE_NAME "/config.ini"

/* The library compares only this prefix of a device name, and inih limits lines to 200 bytes. */
enum { MAX_NAME_BYTES = 127 };

centrik_status config_get_path(arena *arena, const char **path) {
  const char *directory = getenv("XDG_CONFIG_HOME");
  bool has_config_home = directory && *directory;
  *path = NULL;
  if (!has_config_home) directory = getenv("HOME");
  if (!directory) return CENTRIK_OK;
  *path = arena_format(arena, "%s%s" SUBDIRECTORY FILE_NAME, directory,
                       has_config_home ? "" : "/.config");
  return *path ? CENTRIK_OK : CENTRIK_ERROR_MEMORY;
}

static centrik_status open_output(arena *arena, const char *path, output_set **set, output **file) {
  TRY(output_set_create(arena, set));
  return output_add(*set, "the settings file", path, file);
}

/* Creates the directory `path` without its last suffix_length bytes. A failure is reported when
 * the file is opened. */
static centrik_status create_directory(arena *arena, const char *path, size_t suffix_length) {
  const char *directory = arena_format(arena, "%.*s", (int)(strlen(path) - suffix_length), path);
  if (directory) mkdir(directory, S_IRWXU);
  return directory ? CENTRIK_OK : CENTRIK_ERROR_MEMORY;
}

centrik_status config_prepare(arena *arena, const char *path) {
  output_set *set = NULL;
  output *file = NULL;
  TRY(create_directory(arena, path, strlen(SUBDIRECTORY FILE_NAME)));
  TRY(create_directory(arena, path, strlen(FILE_NAME)));
  TRY_SCOPED(arena, open_output(arena, path, &set, &file));
  return CENTRIK_OK;
}

typedef struct rewriter {
  const char *setting, *device;
  FILE *old_file;
  char *line;
  bool is_stale; /* the current line is the one to replace */
} rewriter;

static void release_rewriter(void *resource) {
  rewriter *rewriter = resource;
  if (rewriter->old_file) (void)fclose(rewriter->old_file);
  free(rewriter->line);
}

static int mark_if_stale(void *user, const char *section, const char *name, const char *value) {
  (void)section;
  rewriter *rewriter = user;
  value += strcspn(value, " \t");
  value += strspn(value, " \t");
  rewriter->is_stale = strcasecmp(name, rewriter->setting) == 0 &&
                       strncmp(value, rewriter->device, MAX_NAME_BYTES) == 0;
  return 1;
}

static centrik_status copy_other_lines(rewriter *rewriter, output *file) {
  size_t capacity = 0;
  for (ssize_t length; (length = getline(&rewriter->line, &capacity, rewriter->old_file)) > 0;) {
    rewriter->is_stale = false;
    ini_parse_string(rewriter->line, mark_if_stale, rewriter);
    if (rewriter->is_stale) continue;
    TRY(output_write(file, rewriter->line, (size_t)length));
    if (rewriter->line[length - 1] != '\n') TRY(output_write(file, "\n", 1));
  }
  return CENTRIK_OK;
}

static centrik_status rewrite_config(arena *arena, const char *path, rewriter *rewriter,
                                     const char *tile) {
  output_set *set = NULL;
  output *file = NULL;
  TRY(open_output(arena, path, &set, &file));
  TRY(arena_defer(arena, release_rewriter, rewriter));
  rewriter->old_file = fopen(path, "re");
  if (rewriter->old_file) TRY(copy_other_lines(rewriter, file));
  if (rewriter->old_file ? !feof(rewriter->old_file) : errno != ENOENT)
    return FAIL(arena->error_state, CENTRIK_ERROR_IO, "cannot read %s: %s", path, strerror(errno));
  const char *line = arena_format(arena, "%s = %s %.*s\n", rewriter->setting, tile, MAX_NAME_BYTES,
                                  rewriter->device);
  if (!line) return CENTRIK_ERROR_MEMORY;
  TRY(output_write(file, line, strlen(line)));
  return output_set_commit(set, false);
}

centrik_status config_save_tile(arena *arena, const char *path, const char *setting,
                                const char *tile, const char *device) {
  rewriter rewriter = {.setting = setting, .device = device};
  TRY_SCOPED(arena, rewrite_config(arena, path, &rewriter, tile));
  return CENTRIK_OK;
}
