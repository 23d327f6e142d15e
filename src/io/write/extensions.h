/* Checks that the name of an output does not claim another format than the one written to it. */
#ifndef CENTRIK_IO_WRITE_EXTENSIONS_H
#define CENTRIK_IO_WRITE_EXTENSIONS_H

#include "base/error.h"

typedef enum output_content {
  CONTENT_COLUMN, /* labels, distances or center rows */
  CONTENT_CENTERS,
  CONTENT_TABLE, /* the labelled input */
  CONTENT_MODEL
} output_content;

/* Fails with CENTRIK_ERROR_ARGUMENT if `path` has the extension of a known format in which
 * `content` is not written, or one that this build cannot write. `path` may be NULL. `option` names
 * the output in the message. */
centrik_status check_output_extension(error_state *error_state, const char *option,
                                      const char *path, output_content content);

#endif
