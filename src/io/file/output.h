/* The output files of a run: either all are replaced, or none.
 *
 * Add each output before the work starts, write to them, and then commit the set. Rewinding the
 * arena removes whatever was not committed. */
#ifndef CENTRIK_IO_FILE_OUTPUT_H
#define CENTRIK_IO_FILE_OUTPUT_H

#include "base/arena.h"

typedef struct output_set output_set;
typedef struct output output;

centrik_status output_set_create(arena *arena, output_set **set);

/* Registers an input that no output may replace; call it before output_add. Ignores NULL and a
 * path that does not exist. */
centrik_status output_set_protect(output_set *set, const char *path);

/* Adds an output after checking that `path` is writable. "-" is stdout, and a name that ends in
 * .gz or .zst is compressed. The path of an input or of another output is CENTRIK_ERROR_ARGUMENT. A
 * NULL path yields a NULL output. `option` is the caller's name for the output, for messages. */
centrik_status output_add(output_set *set, const char *option, const char *path, output **added);

/* Returns whether an output goes to stdout, as "-" or under another name. */
bool output_set_uses_stdout(const output_set *set);

const char *output_get_path(const output *output);

/* Returns the `option` that was passed to output_add. */
const char *output_get_option(const output *output);

/* Returns whether the output is a regular file, and not stdout, a pipe or a device. */
bool output_is_file(const output *output);

/* Returns the path with symbolic links resolved, or "" unless output_is_file. */
const char *output_get_target_path(const output *output);

centrik_status output_write(output *output, const void *bytes, size_t count);

/* Removes FILE.partial if it exists. The output must be a file. */
void output_remove_partial(const output *output);

/* Closes every output that was written to, and then renames each to its target; if `partial`, to
 * FILE.partial. */
centrik_status output_set_commit(output_set *set, bool partial);

#endif
