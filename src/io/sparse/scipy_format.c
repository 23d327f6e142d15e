/* The .npz archive that scipy.sparse.save_npz writes. Its arrays are read in chunks, so that memory
 * follows the values that the file has, whatever sizes it declares. */
#include "io/sparse/scipy_format.h"

#include "io/sparse/sparse_file.h"

#include <string.h>

typedef struct array_cursor {
  array array;
  array_request chunk;
  int64_t capacity; /* of `chunk` */
  int64_t position; /* in `chunk` */
} array_cursor;

static centrik_status open_cursor(arena *arena, const npz_archive *archive, const char *name,
                                  array_cursor *cursor) {
  *cursor = (array_cursor){0};
  TRY(npz_open_array(arena, archive, name, &cursor->array));
  if (cursor->array.column_count != 1) {
    return FAIL(arena->error_state, CENTRIK_ERROR_DATA, "%s is not one-dimensional",
                cursor->array.file.name);
  }
  TRY(array_request_init(arena, &cursor->array, CENTRIK_FLOAT64, &cursor->chunk));
  cursor->capacity = cursor->chunk.row_count;
  cursor->chunk.row_count = 0;
  return CENTRIK_OK;
}

static centrik_status check_length(const array_cursor *cursor, int64_t length) {
  if (cursor->array.row_count == length) return CENTRIK_OK;
  return FAIL(cursor->chunk.error_state, CENTRIK_ERROR_DATA, "%s has %lld values instead of %lld",
              cursor->array.file.name, (long long)cursor->array.row_count, (long long)length);
}

/* The caller reads no more than array.row_count values. */
static centrik_status read_value(array_cursor *cursor, double *value) {
  array_request *chunk = &cursor->chunk;
  if (cursor->position == chunk->row_count) {
    chunk->first_row += chunk->row_count;
    chunk->row_count = cursor->capacity;
    cursor->position = 0;
    TRY(array_read(&cursor->array, chunk));
  }
  *value = ((const double *)chunk->values)[cursor->position++];
  if (chunk->first_row + cursor->position < cursor->array.row_count) return CENTRIK_OK;
  /* An empty read at the end verifies the length and the checksum. */
  chunk->first_row = cursor->array.row_count;
  return array_read(&cursor->array, chunk);
}

/* Reads an integer from `minimum` to `maximum`. */
static centrik_status read_index(array_cursor *cursor, int64_t minimum, int64_t maximum,
                                 int64_t *index) {
  double value = 0;
  TRY(read_value(cursor, &value));
  if (!(value >= (double)minimum && value <= fmin((double)maximum, 0x1p53)) ||
      value != trunc(value)) {
    return FAIL(cursor->chunk.error_state, CENTRIK_ERROR_DATA,
                "%s has %.17g where an integer from %lld to %lld is required",
                cursor->array.file.name, value, (long long)minimum, (long long)maximum);
  }
  *index = (int64_t)value;
  return CENTRIK_OK;
}

static centrik_status read_shape(arena *arena, const npz_archive *archive, sparse_file *file) {
  array_cursor shape;
  int64_t row_count = 0, column_count = 0;
  TRY(open_cursor(arena, archive, "shape", &shape));
  TRY(check_length(&shape, 2));
  TRY(read_index(&shape, 0, INT64_MAX, &row_count));
  TRY(read_index(&shape, 0, INT64_MAX, &column_count));
  return sparse_file_set_shape(file, row_count, column_count);
}

static centrik_status read_coordinates(arena *arena, const npz_archive *archive, array_cursor *data,
                                       sparse_file *file) {
  array_cursor rows, columns;
  TRY(open_cursor(arena, archive, "row", &rows));
  TRY(open_cursor(arena, archive, "col", &columns));
  TRY(check_length(&rows, data->array.row_count));
  TRY(check_length(&columns, data->array.row_count));
  for (int64_t i = 0, row = 0, column = 0; i < data->array.row_count; i++) {
    double value = 0;
    TRY(read_index(&rows, 0, file->row_count - 1, &row));
    TRY(read_index(&columns, 0, file->column_count - 1, &column));
    TRY(read_value(data, &value));
    TRY(sparse_file_add_entry(file, row, column, value));
  }
  return CENTRIK_OK;
}

/* The major axis is the one that "indptr" divides: the rows of CSR, or the columns of CSC. */
static centrik_status read_compressed(arena *arena, const npz_archive *archive, bool is_csr,
                                      array_cursor *data, sparse_file *file) {
  int64_t major_count = is_csr ? file->row_count : file->column_count;
  int64_t minor_count = is_csr ? file->column_count : file->row_count;
  int64_t entry_count = data->array.row_count, entry = 0;
  array_cursor offsets, indices;
  TRY(open_cursor(arena, archive, "indptr", &offsets));
  TRY(open_cursor(arena, archive, "indices", &indices));
  TRY(check_length(&offsets, major_count + 1));
  TRY(check_length(&indices, entry_count));
  TRY(read_index(&offsets, 0, 0, &entry));
  for (int64_t major = 0, end = 0; major < major_count; major++) {
    TRY(read_index(&offsets, major == major_count - 1 ? entry_count : entry, entry_count, &end));
    for (int64_t minor = 0; entry < end; entry++) {
      double value = 0;
      TRY(read_index(&indices, 0, minor_count - 1, &minor));
      TRY(read_value(data, &value));
      TRY(sparse_file_add_entry(file, is_csr ? major : minor, is_csr ? minor : major, value));
    }
  }
  return CENTRIK_OK;
}

static centrik_status read_matrix(arena *arena, const npz_archive *archive, sparse_file *file,
                                  centrik_type *type) {
  const char *layout = NULL;
  TRY(npz_read_string(arena, archive, "format", &layout));
  bool is_csr = strcmp(layout, "csr") == 0, is_coo = strcmp(layout, "coo") == 0;
  if (!is_csr && !is_coo && strcmp(layout, "csc") != 0) {
    return FAIL(arena->error_state, CENTRIK_ERROR_DATA,
                "%s has the sparse format '%s'; save it as csr, csc or coo", file->name, layout);
  }
  array_cursor data;
  TRY(read_shape(arena, archive, file));
  TRY(open_cursor(arena, archive, "data", &data));
  *type = array_get_type(&data.array);
  return is_coo ? read_coordinates(arena, archive, &data, file)
                : read_compressed(arena, archive, is_csr, &data, file);
}

centrik_status open_scipy_matrix(const open_request *request, const npz_archive *archive,
                                 source *source) {
  static const table_format format = {.read_batch = sparse_file_read_batch};
  sparse_file *file = NULL;
  source->format = &format;
  TRY(sparse_file_create(request, source, &file));
  TRY_SCOPED(request->stream_arena,
             read_matrix(request->stream_arena, archive, file, &source->schema.value_type));
  return sparse_file_finish(request, NULL, source);
}
