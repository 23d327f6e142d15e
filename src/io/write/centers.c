#include "io/write/centers.h"

#include "io/array/array.h"
#include "io/write/buffered_writer.h"

#include <string.h>

static void write_little_endian(buffered_writer *writer, uint32_t word) {
  for (int shift = 0; shift < 32; shift += 8) writer_put_char(writer, (char)(word >> shift));
}

static void write_vectors(buffered_writer *writer, array_format format, const double *values,
                          int64_t rows, int64_t columns) {
  if (format == ARRAY_FBIN) write_little_endian(writer, (uint32_t)rows);
  for (int64_t i = 0; i < rows * columns; i++) {
    if (format == ARRAY_FVECS ? i % columns == 0 : i == 0)
      write_little_endian(writer, (uint32_t)columns);
    float value = (float)values[i];
    uint32_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    write_little_endian(writer, bits);
  }
}

static void write_npy(buffered_writer *writer, centrik_type type, const double *values,
                      int64_t rows, int64_t columns) {
  writer_put_npy_header(writer, type == CENTRIK_FLOAT32 ? "f4" : "f8", rows, columns);
  for (int64_t i = 0; i < rows * columns; i++) {
    float narrow = (float)values[i];
    writer_put_bytes(writer, type == CENTRIK_FLOAT32 ? (const void *)&narrow : &values[i],
                     get_type_size(type));
  }
}

static void write_csv(buffered_writer *writer, const column_set *columns, const encoding *encoding,
                      const char *const *group_fields, centrik_type type, const double *values,
                      int64_t rows) {
  char delimiter = get_output_delimiter(writer->output);
  for (int64_t row = columns->has_header ? -1 : 0; row < rows; row++) {
    if (group_fields) {
      writer_put_csv_field(writer, group_fields[row + 1], delimiter);
      writer_put_char(writer, delimiter);
    }
    for (int64_t column = 0; column < columns->count; column++) {
      if (row < 0) {
        writer_put_csv_field(writer, columns->names[column], delimiter);
      } else if (encoding_get_dictionary(encoding, column)) {
        const char *category = encoding_decode_category(encoding, column, values);
        writer_put_csv_field(writer, category ? category : "nan", delimiter);
      } else {
        writer_put_real(writer, *values, type);
      }
      if (row >= 0) values += encoding_get_width(encoding, column);
      writer_put_char(writer, (char)(column + 1 < columns->count ? delimiter : '\n'));
    }
  }
}

centrik_status write_encoded_centers(output *output, const column_set *columns,
                                     const encoding *encoding, const char *const *group_fields,
                                     centrik_type type, const double *centers, int64_t k) {
  if (!output) return CENTRIK_OK;
  buffered_writer writer = {.output = output};
  int64_t width = encoding_count_columns(encoding, columns->count);
  array_format format = get_array_format_by_extension(output_get_path(output));
  if (format == ARRAY_NONE) {
    write_csv(&writer, columns, encoding, group_fields, type, centers, k);
  } else if (format == ARRAY_NPY) {
    write_npy(&writer, type, centers, k, width);
  } else {
    write_vectors(&writer, format, centers, k, width);
  }
  return writer_flush(&writer);
}

centrik_status write_centers(output *output, const column_set *columns, centrik_type type,
                             const double *centers, int64_t k) {
  return write_encoded_centers(output, columns, &(encoding){0}, NULL, type, centers, k);
}
