#include "io/array/array.h"

#include "base/elements/limits.h"
#include "io/file/file_name.h"
#include "io/file/vector_layout.h"

#include <stdlib.h>
#include <string.h>

#define MAX_NPY_HEADER_BYTES 65535

#define FAIL_ARRAY(arena, array, format, ...)                                                      \
  FAIL((arena)->error_state, CENTRIK_ERROR_DATA, "%s " format, (array)->file.name, __VA_ARGS__)

bool is_host_big_endian(void) {
  const uint16_t one = 1;
  return *(const char *)&one == 0;
}

array_format get_array_format_by_extension(const char *path) {
  if (has_extension(path, ".npy")) return ARRAY_NPY;
  if (has_extension(path, ".fvecs")) return ARRAY_FVECS;
  return has_extension(path, ".fbin") ? ARRAY_FBIN : ARRAY_NONE;
}

static bool has_npy_magic(const stream *stream) {
  return memcmp(stream_peek(stream), "\x93NUMPY", 6) == 0;
}

array_format detect_array_format(const input_file *file, const stream *stream) {
  if (has_npy_magic(stream) || has_extension(file->name, ".npy")) return ARRAY_NPY;
  const vector_layout *layout = find_vector_layout(file->name);
  if (!layout) return ARRAY_NONE;
  return layout->has_row_prefix ? ARRAY_FVECS : ARRAY_FBIN;
}

centrik_type array_get_type(const array *array) {
  int max_size = array->element.kind == 'f' ? 4 : 2;
  return array->element.size <= max_size ? CENTRIK_FLOAT32 : CENTRIK_FLOAT64;
}

centrik_type array_get_element_type(const array *array) {
  element element = array->element;
  if (element.size == 1) return element.kind == 'i' ? CENTRIK_INT8 : CENTRIK_UINT8;
  if (element.kind == 'V') return CENTRIK_BFLOAT16;
  return element.kind == 'f' && element.size == 2 ? CENTRIK_FLOAT16 : array_get_type(array);
}

static centrik_status read_header_bytes(arena *arena, array *array, void *bytes, size_t count) {
  size_t read_count = 0;
  TRY(stream_read(array->stream, bytes, count, &read_count));
  array->data_offset += (int64_t)read_count;
  return read_count == count ? CENTRIK_OK
                             : FAIL_ARRAY(arena, array, "is truncated %s", "inside its header");
}

/* Returns the text after `key` and its colon in the header dictionary, or "". */
static const char *find_header_value(const char *header, const char *key) {
  const char *position = strstr(header, key);
  return position ? position + strlen(key) + strspn(position + strlen(key), "'\": ") : "";
}

static centrik_status parse_element(arena *arena, array *array, const char *type) {
  if (*type == '[')
    return FAIL_ARRAY(arena, array, "is a %s array; save plain numbers", "structured");
  bool has_byte_order = *type && strchr("<>|=", *type);
  char kind = type[has_byte_order];
  long size = kind ? strtol(type + has_byte_order + 1, NULL, 10) : 0;
  if (kind == 'O') return FAIL_ARRAY(arena, array, "is an %s array; save plain numbers", "object");
  bool is_common_size = size == 2 || size == 4 || size == 8;
  bool is_supported = kind == 'f' ? is_common_size || size == (long)sizeof(long double)
                                  : kind && strchr("iub", kind) && (is_common_size || size == 1);
  /* ml_dtypes saves bfloat16 as 2 opaque bytes with a byte order; NumPy's own have none. */
  is_supported |= kind == 'V' && size == 2 && (*type == '<' || *type == '>');
  if (!is_supported) {
    return FAIL_ARRAY(arena, array, "holds the type '%.*s', which is neither real nor integer",
                      (int)strcspn(type, "'\""), type);
  }
  array->element = (element){kind, (int)size, *type == (is_host_big_endian() ? '<' : '>')};
  return CENTRIK_OK;
}

centrik_status array_set_shape(arena *arena, array *array, const int64_t *sizes,
                               int64_t dimension_count) {
  if (dimension_count < 1 || dimension_count > 2) {
    return FAIL_ARRAY(arena, array, "has %lld dimensions; reshape it to rows x columns",
                      (long long)dimension_count);
  }
  array->row_count = sizes[0];
  array->column_count = dimension_count == 2 ? sizes[1] : 1;
  return CENTRIK_OK;
}

static centrik_status parse_shape(arena *arena, array *array, const char *position) {
  int64_t sizes[2] = {1, 1};
  int count = 0;
  bool is_tuple = *position == '(';
  for (position += is_tuple; *position >= '0' && *position <= '9'; count++) {
    char *end = NULL;
    sizes[count % 2] = strtoll(position, &end, 10);
    position = end + strspn(end, "L, ");
  }
  if (!is_tuple || *position != ')') return FAIL_ARRAY(arena, array, "has a corrupt %s", "header");
  return array_set_shape(arena, array, sizes, count);
}

/* Reads the header, and sets *dictionary to its text. */
static centrik_status read_npy_header(arena *arena, array *array, char **dictionary) {
  if (!has_npy_magic(array->stream))
    return FAIL_ARRAY(arena, array, "is not a %s file", "NumPy .npy");
  char start[12];
  int version = (unsigned char)stream_peek(array->stream)[6];
  if (version < 1 || version > 3)
    return FAIL_ARRAY(arena, array, "has the .npy version %d", version);
  int length_size = version == 1 ? 2 : 4;
  TRY(read_header_bytes(arena, array, start, 8 + (size_t)length_size));
  int64_t length = read_little_endian(start + 8, length_size);
  if (length > MAX_NPY_HEADER_BYTES) return FAIL_ARRAY(arena, array, "has a corrupt %s", "header");
  ALLOCATE(arena, *dictionary, length + 1);
  return read_header_bytes(arena, array, *dictionary, (size_t)length);
}

centrik_status npy_read_string(arena *arena, const input_file *file, stream *stream,
                               const char **text) {
  enum { MAX_STRING_BYTES = 256 };
  array array = {.file = *file, .stream = stream};
  char *header = NULL, *bytes = NULL;
  size_t size = 0, length = 0;
  TRY(read_npy_header(arena, &array, &header));
  const char *type = find_header_value(header, "descr");
  if (!*type || (type[1] != 'S' && type[1] != 'U'))
    return FAIL_ARRAY(arena, &array, "is not a %s", "string");
  ALLOCATE(arena, bytes, MAX_STRING_BYTES + 1);
  TRY(stream_read(stream, bytes, MAX_STRING_BYTES, &size));
  for (size_t i = 0; i < size; i++) { /* type U has four bytes for each character */
    if (bytes[i]) bytes[length++] = bytes[i];
  }
  bytes[length] = '\0';
  *text = bytes;
  return CENTRIK_OK;
}

static centrik_status parse_npy_header(arena *arena, array *array) {
  char *header = NULL;
  TRY(read_npy_header(arena, array, &header));
  TRY(parse_element(arena, array, find_header_value(header, "descr")));
  TRY(parse_shape(arena, array, find_header_value(header, "shape")));
  array->is_column_major = *find_header_value(header, "fortran_order") == 'T' &&
                           array->row_count > 1 && array->column_count > 1;
  return CENTRIK_OK;
}

static centrik_status open_vectors(arena *arena, array *array) {
  const vector_layout *layout = find_vector_layout(array->file.name);
  array->element = (element){layout->kind, layout->value_size, is_host_big_endian()};
  if (array->format == ARRAY_FVECS) {
    array->row_count = -1;
    array->column_count = read_little_endian(stream_peek(array->stream), 4);
    array->row_prefix_size = 4;
    return CENTRIK_OK;
  }
  char sizes[8];
  TRY(read_header_bytes(arena, array, sizes, sizeof sizes));
  array->row_count = read_little_endian(sizes, 4);
  array->column_count = read_little_endian(sizes + 4, 4);
  return CENTRIK_OK;
}

/* Switches the array to random access, and checks the file size against the header. */
static centrik_status check_size(arena *arena, array *array) {
  int64_t bytes = array->file.size - array->data_offset;
  int64_t row_bytes = array_get_row_size(array);
  array->stream = NULL;
  if (array->row_count < 0) array->row_count = (bytes + row_bytes - 1) / row_bytes;
  bool is_truncated = bytes / row_bytes < array->row_count;
  if (!is_truncated && bytes == array->row_count * row_bytes) return CENTRIK_OK;
  return FAIL_ARRAY(arena, array, "is %s: it has %lld bytes of data for %lld rows of %lld bytes",
                    is_truncated ? "truncated" : "longer than its header says", (long long)bytes,
                    (long long)array->row_count, (long long)row_bytes);
}

/* Rejects a shape that the stream cannot possibly contain, before any row is loaded into memory. */
static centrik_status check_stream_size(arena *arena, const array *array) {
  double max_size = stream_get_max_size(array->stream);
  if ((double)array->row_count * (double)array_get_row_size(array) <= max_size) return CENTRIK_OK;
  return FAIL_ARRAY(arena, array, "is truncated: it cannot hold %lld rows of %lld bytes",
                    (long long)array->row_count, (long long)array_get_row_size(array));
}

/* Copies a column-major stream to a temporary file, as its first row needs random access. */
static centrik_status spool_to_file(arena *arena, array *array) {
  int64_t bytes = array->row_count * array_get_row_size(array);
  TRY(stream_spool(arena, array->stream, bytes, &array->file));
  array->data_offset = 0;
  if (array->file.size <= bytes) return check_size(arena, array);
  return FAIL_ARRAY(arena, array, "is longer than its header says: it has over %lld bytes of data",
                    (long long)bytes);
}

centrik_status array_validate(arena *arena, array *array) {
  if (array->column_count < 1 || array->column_count > CENTRIK_MAX_COLUMNS) {
    return FAIL_ARRAY(arena, array, "has %lld columns; the limits are 1 and %d",
                      (long long)array->column_count, CENTRIK_MAX_COLUMNS);
  }
  bool is_sequential =
      array->stream && (!array->file.is_seekable || stream_is_compressed(array->stream));
  TRY(is_sequential ? check_stream_size(arena, array) : check_size(arena, array));
  if (array->row_count > MAX_ROWS) {
    return FAIL_ARRAY(arena, array, "has %lld rows; the limit is %lld", (long long)array->row_count,
                      (long long)MAX_ROWS);
  }
  return array->stream && array->is_column_major ? spool_to_file(arena, array) : CENTRIK_OK;
}

centrik_status npy_open(arena *arena, const input_file *file, stream *stream, array *array) {
  *array = (struct array){.format = ARRAY_NPY, .file = *file, .stream = stream};
  TRY(parse_npy_header(arena, array));
  return array_validate(arena, array);
}

centrik_status array_open(arena *arena, const input_file *file, stream *stream, array *array) {
  array_format format = detect_array_format(file, stream);
  if (format != ARRAY_FVECS && format != ARRAY_FBIN) return npy_open(arena, file, stream, array);
  *array = (struct array){.format = format, .file = *file, .stream = stream};
  TRY(open_vectors(arena, array));
  return array_validate(arena, array);
}
