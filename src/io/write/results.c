#include "io/write/results.h"

#include "io/array/array.h"
#include "io/file/file_name.h"
#include "io/write/buffered_writer.h"

#include <math.h>

static bool is_npy_output(const output *output) {
  return get_array_format_by_extension(output_get_path(output)) == ARRAY_NPY;
}

/* Writes column_count values for each file row, or with 0 one value and a 1-D .npy array.
 * `write_value` gets the index -1 in a skipped row. */
static centrik_status write_columns(output *output, const table *table, const char *npy_type,
                                    const void *values, int64_t column_count,
                                    void (*write_value)(buffered_writer *, const void *,
                                                        int64_t index, bool is_npy)) {
  if (!output) return CENTRIK_OK;
  buffered_writer writer = {.output = output};
  bool is_npy = is_npy_output(output);
  int64_t file_rows = table->row_count + table->skipped_rows.count;
  if (is_npy) writer_put_npy_header(&writer, npy_type, file_rows, column_count);
  int64_t width = column_count ? column_count : 1;
  char delimiter = get_output_delimiter(output);
  for (int64_t file_row = 0; file_row < file_rows && writer.status == CENTRIK_OK; file_row++) {
    int64_t row = table_get_kept_row(table, file_row);
    for (int64_t j = 0; j < width; j++) {
      write_value(&writer, values, row < 0 ? -1 : row * width + j, is_npy);
      if (!is_npy && j + 1 < width) writer_put_char(&writer, delimiter);
    }
    if (!is_npy) writer_put_char(&writer, '\n');
  }
  return writer_flush(&writer);
}

static void write_label(buffered_writer *writer, const void *labels, int64_t index, bool is_npy) {
  int32_t label = index < 0 ? -1 : ((const int32_t *)labels)[index];
  if (is_npy) {
    writer_put_bytes(writer, &label, sizeof label);
  } else {
    writer_put_integer(writer, label);
  }
}

static void write_distance(buffered_writer *writer, const void *distances, int64_t index,
                           bool is_npy) {
  double distance = index < 0 ? NAN : ((const double *)distances)[index];
  if (is_npy) {
    writer_put_bytes(writer, &distance, sizeof distance);
  } else {
    writer_put_real(writer, distance, CENTRIK_FLOAT64);
  }
}

centrik_status write_labels(output *output, const table *table, const int32_t *labels) {
  return write_columns(output, table, "i4", labels, 0, write_label);
}

centrik_status write_distances(output *output, const table *table, const double *distances) {
  return write_columns(output, table, "f8", distances, 0, write_distance);
}

centrik_status write_neighbors(output *labels, output *distances, const table *table,
                               const centrik_result *result) {
  TRY(write_columns(labels, table, "i4", result->neighbor_labels, result->neighbor_count,
                    write_label));
  return write_columns(distances, table, "f8", result->neighbor_distances, result->neighbor_count,
                       write_distance);
}

centrik_status write_center_rows(output *output, const int64_t *file_rows, const char *const *ids,
                                 int64_t count) {
  if (!output) return CENTRIK_OK;
  buffered_writer writer = {.output = output};
  bool is_npy = is_npy_output(output);
  if (is_npy) writer_put_npy_header(&writer, "i8", count, 0);
  for (int64_t i = 0; i < count; i++) {
    if (is_npy) {
      writer_put_bytes(&writer, &file_rows[i], sizeof *file_rows);
    } else if (!ids) {
      writer_put_integer(&writer, file_rows[i]);
    } else if (has_extension(output_get_path(output), ".csv")) {
      writer_put_csv_field(&writer, ids[i], ',');
    } else {
      writer_put_list_item(&writer, ids[i]);
    }
    if (!is_npy) writer_put_char(&writer, '\n');
  }
  return writer_flush(&writer);
}
