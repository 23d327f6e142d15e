/* Buffers small writes to an output. Initialize only `output`. The first error is stored, and
 * writer_flush returns it. */
#ifndef CENTRIK_IO_WRITE_BUFFERED_WRITER_H
#define CENTRIK_IO_WRITE_BUFFERED_WRITER_H

#include "io/file/output.h"

typedef struct buffered_writer {
  output *output;
  centrik_status status;
  size_t size;
  char bytes[16 << 10];
} buffered_writer;

void writer_put_bytes(buffered_writer *writer, const void *bytes, size_t count);
void writer_put_char(buffered_writer *writer, char c);
void writer_put_integer(buffered_writer *writer, int64_t value);
void writer_put_real(buffered_writer *writer, double value, centrik_type type);

/* Returns a tab if the name of `output` ends in .tsv, else a comma. */
char get_output_delimiter(const output *output);

/* Writes one CSV field, quoted if necessary. Text that a spreadsheet would evaluate is prefixed
 * with an apostrophe. */
void writer_put_csv_field(buffered_writer *writer, const char *text, char delimiter);

/* Writes one item of a list, quoted if necessary, without escaping formulas. */
void writer_put_list_item(buffered_writer *writer, const char *text);

/* Writes a .npy header. `type` is NumPy's code, such as "f8". If `columns` is 0 the array is
 * 1-D. */
void writer_put_npy_header(buffered_writer *writer, const char *type, int64_t rows,
                           int64_t columns);

centrik_status writer_flush(buffered_writer *writer);

#endif
