/* The table of input formats. */
#ifndef CENTRIK_IO_TABLE_READER_FORMATS_H
#define CENTRIK_IO_TABLE_READER_FORMATS_H

#include "io/format/format.h"

/* Sets source->format for source->file, whose bytes `stream` yields. Fails for a file that has the
 * signature of an unsupported format. */
centrik_status detect_format(const read_context *context, const stream *stream, source *source);

#endif
