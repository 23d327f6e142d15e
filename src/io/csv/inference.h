/* Schema inference for delimited text. Every decision about the layout of a file is made here;
 * later steps read only the resulting schema. */
#ifndef CENTRIK_IO_CSV_INFERENCE_H
#define CENTRIK_IO_CSV_INFERENCE_H

#include "io/csv/window.h"
#include "io/format/read_context.h"

/* Infers the dialect, preamble, header, column types and column traits from a sample: the start of
 * `window`, extended as needed up to MAX_RECORD_BYTES. context->options override what they specify.
 * `first_schema` is that of the input's first file, or NULL for that file.
 *
 * An uncertain decision adds a note; an ambiguous one fails and names the options that resolve it.
 * On success the window starts at the first data row. */
centrik_status infer_csv_schema(const read_context *context, const table_schema *first_schema,
                                window *window, table_schema *schema);

#endif
