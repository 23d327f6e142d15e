#include "io/write/buffered_writer.h"

#include "io/array/array.h"
#include "io/csv/field.h"
#include "io/file/file_name.h"
#include "io/file/number.h"

#include <stdio.h>
#include <string.h>

static void write_through(buffered_writer *writer, const void *bytes, size_t count) {
  if (writer->status == CENTRIK_OK) writer->status = output_write(writer->output, bytes, count);
}

centrik_status writer_flush(buffered_writer *writer) {
  write_through(writer, writer->bytes, writer->size);
  writer->size = 0;
  return writer->status;
}

void writer_put_bytes(buffered_writer *writer, const void *bytes, size_t count) {
  if (count > sizeof writer->bytes - writer->size) writer_flush(writer);
  if (count > sizeof writer->bytes) {
    write_through(writer, bytes, count);
  } else {
    memcpy(writer->bytes + writer->size, bytes, count);
    writer->size += count;
  }
}

void writer_put_char(buffered_writer *writer, char c) {
  writer_put_bytes(writer, &c, 1);
}

void writer_put_integer(buffered_writer *writer, int64_t value) {
  char text[NUMBER_TEXT_SIZE];
  writer_put_bytes(writer, text, (size_t)format_integer(text, value));
}

void writer_put_real(buffered_writer *writer, double value, centrik_type type) {
  char text[NUMBER_TEXT_SIZE];
  writer_put_bytes(writer, text, (size_t)format_real(text, value, type));
}

static void write_text(buffered_writer *writer, const char *prefix, const char *text,
                       bool is_quoted) {
  if (is_quoted) writer_put_char(writer, '"');
  writer_put_bytes(writer, prefix, strlen(prefix));
  for (; *text; text++) {
    if (*text == '"') writer_put_char(writer, '"');
    writer_put_char(writer, *text);
  }
  if (is_quoted) writer_put_char(writer, '"');
}

char get_output_delimiter(const output *output) {
  return has_extension(output_get_path(output), ".tsv") ? '\t' : ',';
}

void writer_put_csv_field(buffered_writer *writer, const char *text, char delimiter) {
  double value = 0;
  const char *end = text + strlen(text);
  bool is_formula = is_formula_prefix(*text) && scan_number(text, end, '.', &value) != end;
  write_text(writer, is_formula ? "'" : "", text,
             !*text || strpbrk(text, "\",;\t\r\n") || strchr(text, delimiter));
}

void writer_put_list_item(buffered_writer *writer, const char *text) {
  write_text(writer, "", text, !*text || strpbrk(text, "\",\r\n"));
}

void writer_put_npy_header(buffered_writer *writer, const char *type, int64_t rows,
                           int64_t columns) {
  enum { PREFIX = 10, SIZE = 128 };
  char header[SIZE] = "\x93NUMPY\1";
  char column_count[NUMBER_TEXT_SIZE] = "";
  if (columns > 0) format_integer(column_count, columns);
  header[8] = SIZE - PREFIX;
  int length =
      PREFIX + snprintf(header + PREFIX, SIZE - PREFIX,
                        "{'descr': '%c%.2s', 'fortran_order': False, 'shape': (%lld,%.20s), }",
                        is_host_big_endian() ? '>' : '<', type, (long long)rows, column_count);
  memset(header + length, ' ', (size_t)(SIZE - length));
  header[SIZE - 1] = '\n';
  writer_put_bytes(writer, header, SIZE);
}
