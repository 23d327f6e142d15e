/* Decides between a decimal point and a decimal comma. */
#ifndef CENTRIK_IO_CSV_DECIMAL_SEPARATOR_H
#define CENTRIK_IO_CSV_DECIMAL_SEPARATOR_H

#include "io/csv/window.h"
#include "io/format/read_context.h"

/* Sets *separator from options->decimal, or from `lines`, which start the window. If no field
 * determines it, a nonzero *separator is kept, and 0 may remain. May read the window further,
 * which invalidates `lines`. */
centrik_status detect_decimal_separator(const read_context *context, window *window, cursor lines,
                                        char *separator);

#endif
