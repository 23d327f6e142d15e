#include "io/array/array.h"

#include "base/numbers.h"

#include <string.h>

void swap_bytes(char *bytes, int64_t count, int size) {
  for (char *end = bytes + count * size; bytes < end; bytes += size) {
    for (int low = 0, high = size - 1; low < high; low++, high--) {
      char swapped_byte = bytes[low];
      bytes[low] = bytes[high];
      bytes[high] = swapped_byte;
    }
  }
}

/* `count` stored elements; element i is converted to request->values[first + i * stride]. */
typedef struct element_run {
  char *stored;
  int64_t count;
  int64_t first;
  int64_t stride;
} element_run;

#define DEFINE_CONVERSION(name, stored_type)                                                       \
  static void name(element_run run, const array_request *request) {                                \
    const stored_type *stored = (const void *)run.stored;                                          \
    if (request->type == CENTRIK_FLOAT32) {                                                        \
      float *values = (float *)request->values + run.first;                                        \
      for (int64_t i = 0; i < run.count; i++) values[i * run.stride] = (float)stored[i];           \
    } else {                                                                                       \
      double *values = (double *)request->values + run.first;                                      \
      for (int64_t i = 0; i < run.count; i++) values[i * run.stride] = (double)stored[i];          \
    }                                                                                              \
  }

DEFINE_CONVERSION(convert_int16, int16_t)
DEFINE_CONVERSION(convert_int32, int32_t)
DEFINE_CONVERSION(convert_int64, int64_t)
DEFINE_CONVERSION(convert_uint16, uint16_t)
DEFINE_CONVERSION(convert_uint32, uint32_t)
DEFINE_CONVERSION(convert_uint64, uint64_t)
DEFINE_CONVERSION(convert_float, float)
DEFINE_CONVERSION(convert_double, double)
DEFINE_CONVERSION(convert_long_double, long double)

/* Copies elements of a compact type, or widens them if the request has another type. */
static void convert_compact(centrik_type type, element_run run, const array_request *request) {
  enum { CHUNK_VALUES = 256 };
  int64_t size = (int64_t)get_type_size(type);
  if (request->type == type) {
    int64_t contiguous_count = run.stride == 1 ? run.count : 1;
    for (int64_t i = 0; i < run.count; i += contiguous_count) {
      memcpy((char *)request->values + (run.first + i * run.stride) * size, run.stored + i * size,
             (size_t)(contiguous_count * size));
    }
    return;
  }
  for (int64_t done = 0; done < run.count; done += CHUNK_VALUES) {
    float floats[CHUNK_VALUES];
    int64_t count = min_int64(CHUNK_VALUES, run.count - done);
    widen_to_floats(type, run.stored + done * size, count, floats);
    convert_float((element_run){(char *)floats, count, run.first + done * run.stride, run.stride},
                  request);
  }
}

static void convert_elements(const array *array, element_run run, const array_request *request) {
  typedef void conversion(struct element_run, const array_request *);
  static conversion *const conversions[3][9] = {
      {[2] = convert_int16, [4] = convert_int32, [8] = convert_int64},
      {[2] = convert_uint16, [4] = convert_uint32, [8] = convert_uint64},
      {[4] = convert_float, [8] = convert_double}};
  element element = array->element;
  if (element.is_byte_swapped) swap_bytes(run.stored, run.count, element.size);
  if (is_compact_type(array_get_element_type(array))) {
    convert_compact(array_get_element_type(array), run, request);
  } else if (element.size > 8) {
    convert_long_double(run, request);
  } else {
    int kind = element.kind == 'f' ? 2 : element.kind != 'i';
    conversions[kind][element.size](run, request);
  }
}

static centrik_status read_columns(const array *array, const array_request *request) {
  int size = array->element.size;
  for (int64_t column = 0; column < array->column_count; column++) {
    int64_t offset = array->data_offset + (column * array->row_count + request->first_row) * size;
    TRY(input_file_read_at(&array->file, offset, request->scratch,
                           (size_t)(request->row_count * size), request->error_state));
    convert_elements(
        array, (element_run){request->scratch, request->row_count, column, array->column_count},
        request);
  }
  return CENTRIK_OK;
}

static centrik_status read_stream(const array *array, array_request *request, void *bytes) {
  size_t row_bytes = (size_t)array_get_row_size(array);
  size_t requested = (size_t)request->row_count * row_bytes;
  size_t read_count = 0;
  char extra = 0;
  TRY(requested ? stream_read(array->stream, bytes, requested, &read_count)
                : stream_read(array->stream, &extra, 1, &read_count));
  request->row_count = (int64_t)(read_count / row_bytes);
  if (read_count == requested || (array->row_count < 0 && read_count % row_bytes == 0))
    return CENTRIK_OK;
  return FAIL(request->error_state, CENTRIK_ERROR_DATA, "%s is %s row %lld", array->file.name,
              requested ? "truncated in" : "longer than its header says: it has a",
              (long long)(request->first_row + request->row_count));
}

static centrik_status convert_vectors(const array *array, const array_request *request) {
  for (int64_t row = 0; row < request->row_count; row++) {
    char *stored = (char *)request->scratch + row * array_get_row_size(array);
    int32_t columns = 0;
    if (array->element.is_byte_swapped) swap_bytes(stored, 1, sizeof columns);
    memcpy(&columns, stored, sizeof columns);
    if (columns != array->column_count) {
      return FAIL(request->error_state, CENTRIK_ERROR_DATA, "%s, row %lld: has %d values, not %lld",
                  array->file.name, (long long)(request->first_row + row), columns,
                  (long long)array->column_count);
    }
    convert_elements(array, (element_run){stored + sizeof columns, columns, row * columns, 1},
                     request);
  }
  return CENTRIK_OK;
}

centrik_status array_request_init(arena *arena, const array *array, centrik_type type,
                                  array_request *request) {
  size_t row_bytes = (size_t)array->column_count * get_type_size(type);
  int64_t count = (int64_t)(CHUNK_BYTES / row_bytes) + 1;
  /* Each column takes a separate read, so read more rows to amortize it. */
  if (array->is_column_major) count = max_int64(count, min_int64(512, 32 * count));
  *request = (array_request){.row_count = count, .type = type, .error_state = arena->error_state};
  request->values = arena_allocate(arena, (size_t)request->row_count, row_bytes);
  request->scratch =
      arena_allocate(arena, (size_t)request->row_count, (size_t)array_get_row_size(array));
  return request->values && request->scratch ? CENTRIK_OK : CENTRIK_ERROR_MEMORY;
}

bool array_is_stored_as(const array *array, centrik_type type) {
  element element = array->element;
  bool has_type = is_compact_type(type)
                      ? type == array_get_element_type(array)
                      : element.kind == 'f' && (size_t)element.size == get_type_size(type);
  return has_type && !element.is_byte_swapped && !array->row_prefix_size && !array->is_column_major;
}

centrik_status array_read(const array *array, array_request *request) {
  if (array->row_count >= 0 && request->row_count > array->row_count - request->first_row) {
    request->row_count = array->row_count - request->first_row;
  }
  if (array->is_column_major) return read_columns(array, request);
  bool is_stored_as_requested = array_is_stored_as(array, request->type);
  void *bytes = is_stored_as_requested ? request->values : request->scratch;
  int64_t row_bytes = array_get_row_size(array);
  TRY(array->stream ? read_stream(array, request, bytes)
                    : input_file_read_at(
                          &array->file, array->data_offset + request->first_row * row_bytes, bytes,
                          (size_t)(request->row_count * row_bytes), request->error_state));
  if (array->row_prefix_size) return convert_vectors(array, request);
  if (!is_stored_as_requested)
    convert_elements(array, (element_run){bytes, request->row_count * array->column_count, 0, 1},
                     request);
  return CENTRIK_OK;
}
