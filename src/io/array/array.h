/* Binary arrays of numbers: .npy, and the formats of io/file/vector_layout.h. */
#ifndef CENTRIK_IO_ARRAY_ARRAY_H
#define CENTRIK_IO_ARRAY_ARRAY_H

#include "base/elements/element_type.h"
#include "io/file/stream.h"

/* As the format of an input, the last two stand for every vector_layout with and without a row
 * prefix. */
typedef enum array_format { ARRAY_NONE, ARRAY_NPY, ARRAY_FVECS, ARRAY_FBIN } array_format;

typedef struct element {
  char kind; /* NumPy's code: 'f', 'i', 'u', 'b', or 'V' for bfloat16 */
  int size;
  bool is_byte_swapped; /* relative to the host's byte order */
} element;

typedef struct array {
  array_format format;
  element element;
  int64_t row_count; /* -1 for prefixed rows in a stream, whose length is unknown */
  int64_t column_count;
  bool is_column_major;
  int64_t data_offset;     /* of the first row */
  int64_t row_prefix_size; /* bytes before each row's values */
  input_file file;
  stream *stream; /* NULL if the file has random access */
} array;

bool is_host_big_endian(void);

/* Reverses the byte order of `count` elements of `size` bytes. */
void swap_bytes(char *bytes, int64_t count, int size);

/* Returns one of the formats that can be written, or ARRAY_NONE. */
array_format get_array_format_by_extension(const char *path);

/* Detects the format by the .npy signature, else by extension. Returns ARRAY_NONE if neither
 * matches. */
array_format detect_array_format(const input_file *file, const stream *stream);

/* Reads and validates the header. `stream` must be at the start of `file`. */
centrik_status array_open(arena *arena, const input_file *file, stream *stream, array *array);

/* As array_open, for a .npy file of any name. */
centrik_status npy_open(arena *arena, const input_file *file, stream *stream, array *array);

/* For an array that another header describes: sets its row and column counts from `sizes`, which is
 * read only if dimension_count is 1 or 2. Fails for any other count. */
centrik_status array_set_shape(arena *arena, array *array, const int64_t *sizes,
                               int64_t dimension_count);

/* Checks the shape of such an array against the limits and against the size of array->file. */
centrik_status array_validate(arena *arena, array *array);

/* Reads a .npy file that holds one ASCII string, of up to 64 characters. */
centrik_status npy_read_string(arena *arena, const input_file *file, stream *stream,
                               const char **text);

/* Returns float32 if it represents every value of the element type, else float64. */
centrik_type array_get_type(const array *array);

/* Returns the compact type of the elements if they have one, else array_get_type. */
centrik_type array_get_element_type(const array *array);

static inline int64_t array_get_row_size(const array *array) {
  return array->row_prefix_size + array->column_count * array->element.size;
}

/* A range of rows to read into `values`, row-major and converted to `type`, which is compact only
 * if it is array_get_element_type. */
typedef struct array_request {
  int64_t first_row;
  int64_t row_count;
  centrik_type type;
  void *values;
  void *scratch; /* row_count * array_get_row_size bytes */
  error_state *error_state;
} array_request;

/* Initializes a request for the first rows, about CHUNK_BYTES in size, and allocates its
 * buffers. */
centrik_status array_request_init(arena *arena, const array *array, centrik_type type,
                                  array_request *request);

/* Returns whether the file stores row-major values of `type` that need no conversion. */
bool array_is_stored_as(const array *array, centrik_type type);

/* Reads the requested rows, and reduces request->row_count at the end of the array. A stream
 * must be read in order; an array with random access is thread-safe. */
centrik_status array_read(const array *array, array_request *request);

#endif
