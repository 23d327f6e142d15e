/* Locates and updates the user's settings file. */
#ifndef CENTRIK_CLI_ARGS_CONFIG_FILE_H
#define CENTRIK_CLI_ARGS_CONFIG_FILE_H

#include "base/arena.h"

/* Sets *path to the settings file, or to NULL if neither XDG_CONFIG_HOME nor HOME is set. */
centrik_status config_get_path(arena *arena, const char **path);

/* Creates the file's directory, and checks that the file can be replaced. */
centrik_status config_prepare(arena *arena, const char *path);

/* Appends `setting = tile device`, and removes any earlier line for that setting and device. The
 * file is replaced atomically, with all other lines preserved. */
centrik_status config_save_tile(arena *arena, const char *path, const char *setting,
                                const char *tile, const char *device);

#endif
