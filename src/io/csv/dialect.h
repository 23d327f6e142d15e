/* The first step of schema inference: the delimiter and the decimal separator. */
#ifndef CENTRIK_IO_CSV_DIALECT_H
#define CENTRIK_IO_CSV_DIALECT_H

#include "io/csv/window.h"
#include "io/format/read_context.h"

/* Consumes options->skip_lines lines and any `sep=` line, and sets the dialects of `text` from the
 * options or from the lines that follow. `known` decides where those are ambiguous. */
centrik_status detect_dialect(const read_context *context, window *window, known_dialect known,
                              text_layout *text);

#endif
