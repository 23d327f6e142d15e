/* The vertices of a PLY file as a table_format, with a column for each scalar property. The other
 * elements are read only to verify the counts in the header. */
#include "base/numbers.h"
#include "io/array/array_format.h"
#include "io/file/number.h"
#include "io/format/column_buffer.h"
#include "io/lines/line_reader.h"
#include "io/ply/ply_header.h"

#include <string.h>

enum { BUFFER_BYTES = 64 << 10 };

typedef struct ply_state {
  ply_header header;
  const char *name;
  error_state *error_state;
  const ply_element *vertices;
  const ply_element *element; /* of the next record */
  int64_t record_index;
  column_buffer buffer;

  line_reader reader; /* for an ASCII file */

  stream *stream; /* for a binary file */
  size_t position, size;
  char bytes[BUFFER_BYTES];
} ply_state;

static const table_format ply_array_format;

static bool probe_ply(const input_file *file, const stream *stream) {
  (void)file;
  const char *start = stream_peek(stream), *second_line = peek_next_line(start);
  return (strncmp(start, "ply\n", 4) == 0 || strncmp(start, "ply\r\n", 5) == 0) &&
         (strncmp(second_line, "format", 6) == 0 || strncmp(second_line, "comment", 7) == 0);
}

static centrik_status reject_record(const ply_state *state, const char *reason) {
  return FAIL(state->error_state, CENTRIK_ERROR_DATA, "%s %s %.40s %lld of %lld", state->name,
              reason, state->element->name, (long long)state->record_index,
              (long long)state->element->record_count);
}

/* Moves the unread bytes to the start of the buffer, and fills the rest. */
static centrik_status refill_bytes(ply_state *state) {
  size_t kept_count = state->size - state->position;
  memmove(state->bytes, state->bytes + state->position, kept_count);
  state->position = 0;
  TRY(stream_read(state->stream, state->bytes + kept_count, BUFFER_BYTES - kept_count,
                  &state->size));
  state->size += kept_count;
  return CENTRIK_OK;
}

/* `count` stored values, byte_stride apart, and their destinations, cell_stride apart. */
typedef struct value_run {
  char *bytes;
  size_t byte_stride;
  double *cells;
  int64_t cell_stride;
  int64_t count;
} value_run;

#define DEFINE_DECODER(name, stored_type)                                                          \
  static void name(value_run run) {                                                                \
    for (int64_t i = 0; i < run.count; i++) {                                                      \
      stored_type stored;                                                                          \
      memcpy(&stored, run.bytes + (size_t)i * run.byte_stride, sizeof stored);                     \
      run.cells[i * run.cell_stride] = stored;                                                     \
    }                                                                                              \
  }

DEFINE_DECODER(decode_int8, int8_t)
DEFINE_DECODER(decode_int16, int16_t)
DEFINE_DECODER(decode_int32, int32_t)
DEFINE_DECODER(decode_uint8, uint8_t)
DEFINE_DECODER(decode_uint16, uint16_t)
DEFINE_DECODER(decode_uint32, uint32_t)
DEFINE_DECODER(decode_float, float)
DEFINE_DECODER(decode_double, double)

static void decode_values(element type, value_run run) {
  static void (*const decoders[3][9])(value_run) = {
      {[1] = decode_int8, [2] = decode_int16, [4] = decode_int32},
      {[1] = decode_uint8, [2] = decode_uint16, [4] = decode_uint32},
      {[4] = decode_float, [8] = decode_double}};
  for (int64_t i = 0; type.is_byte_swapped && i < run.count; i++)
    swap_bytes(run.bytes + (size_t)i * run.byte_stride, 1, type.size);
  decoders[type.kind == 'f' ? 2 : type.kind == 'u'][type.size](run);
}

static inline centrik_status read_binary_value(ply_state *state, element type, double *value) {
  if (state->size - state->position < (size_t)type.size) {
    TRY(refill_bytes(state));
    if (state->size < (size_t)type.size) return reject_record(state, "is truncated in");
  }
  decode_values(type,
                (value_run){.bytes = state->bytes + state->position, .cells = value, .count = 1});
  state->position += (size_t)type.size;
  return CENTRIK_OK;
}

/* Yields the value that a binary file would have. */
static centrik_status read_ascii_value(ply_state *state, element type, double *value) {
  TRY(line_reader_take_number(&state->reader, BLANK_BYTES, value));
  if (type.kind == 'f') {
    if (type.size == 4) *value = (float)*value;
    return CENTRIK_OK;
  }
  double range = (double)(INT64_C(1) << (8 * type.size)), min = type.kind == 'u' ? 0 : -range / 2;
  if (*value >= min && *value < min + range && is_small_integer(*value)) return CENTRIK_OK;
  return reject_line(&state->reader, "%g is not a value of the property's integer type", *value);
}

static inline centrik_status read_value(ply_state *state, element type, double *value) {
  return state->header.is_ascii ? read_ascii_value(state, type, value)
                                : read_binary_value(state, type, value);
}

static centrik_status skip_list(ply_state *state, const ply_property *list) {
  double length = 0, item = 0;
  TRY(read_value(state, list->length, &length));
  if (length < 0 || !is_small_integer(length))
    return reject_record(state, "has an invalid list length in");
  double size = length * list->value.size;
  if (!state->header.is_ascii && size <= (double)(state->size - state->position)) {
    state->position += (size_t)size;
    return CENTRIK_OK;
  }
  for (int64_t i = 0; i < (int64_t)length; i++) TRY(read_value(state, list->value, &item));
  return CENTRIK_OK;
}

/* Reads the next record of state->element, and stores its scalars in `cells` unless that is NULL.
 */
static centrik_status read_record(ply_state *state, double *cells) {
  const ply_element *element = state->element;
  line_reader *reader = &state->reader;
  if (state->header.is_ascii) TRY(line_reader_advance(reader));
  if (reader->is_at_end) return reject_record(state, "is truncated in");
  for (int64_t i = 0; i < element->property_count; i++) {
    const ply_property *property = &element->properties[i];
    double discarded = 0;
    TRY(property->length.size ? skip_list(state, property)
                              : read_value(state, property->value, cells ? cells++ : &discarded));
  }
  if (reader->line.begin != reader->line.end)
    return reject_line(reader, "the %.40s has more values than properties", element->name);
  state->record_index++;
  return CENTRIK_OK;
}

static centrik_status skip_to_element(ply_state *state, const ply_element *target) {
  for (; state->element < target; state->element++, state->record_index = 0) {
    while (state->record_index < state->element->record_count) TRY(read_record(state, NULL));
  }
  return CENTRIK_OK;
}

/* Reads the remaining elements, after which only white space may follow. */
static centrik_status verify_end(ply_state *state) {
  TRY(skip_to_element(state, state->header.elements + state->header.element_count));
  TRY(state->header.is_ascii ? line_reader_advance(&state->reader) : refill_bytes(state));
  field rest = {.begin = state->bytes, .end = state->bytes + state->size};
  skip_bytes(&rest, 0);
  if (state->header.is_ascii ? state->reader.is_at_end : rest.begin == rest.end) return CENTRIK_OK;
  return FAIL(state->error_state, CENTRIK_ERROR_DATA, "%s is longer than its header says",
              state->name);
}

/* Returns the size of each binary record of `element`, or 0 if that varies. */
static size_t get_record_size(const ply_element *element) {
  size_t size = 0;
  for (int64_t i = 0; i < element->property_count; i++) {
    if (element->properties[i].length.size) return 0;
    size += (size_t)element->properties[i].value.size;
  }
  return size;
}

/* Reads row_count vertices into state->buffer. Those that have a fixed size and are buffered are
 * decoded a column at a time. */
static centrik_status read_vertices(ply_state *state, int64_t row_count) {
  size_t record_size = state->header.is_ascii ? 0 : get_record_size(state->vertices);
  for (int64_t row = 0; row < row_count;) {
    double *cells = column_buffer_get_row(&state->buffer, row);
    int64_t count = record_size ? (int64_t)((state->size - state->position) / record_size) : 0;
    count = min_int64(count, row_count - row);
    row += max_int64(count, 1);
    if (count == 0) TRY(read_record(state, cells));
    char *bytes = state->bytes + state->position;
    for (int64_t i = 0; count > 0 && i < state->buffer.column_count; i++) {
      element type = state->vertices->properties[i].value;
      decode_values(type,
                    (value_run){bytes, record_size, cells + i, state->buffer.column_count, count});
      bytes += type.size;
    }
    state->position += (size_t)count * record_size;
    state->record_index += count;
  }
  return CENTRIK_OK;
}

static centrik_status read_batch(arena *arena, source *source, column_batch *batch) {
  (void)arena;
  ply_state *state = source->state;
  TRY(skip_to_element(state, state->vertices));
  int64_t row_count =
      state->element == state->vertices
          ? min_int64(state->buffer.capacity, state->vertices->record_count - state->record_index)
          : 0;
  TRY(read_vertices(state, row_count));
  if (row_count == 0) TRY(verify_end(state));
  return column_buffer_get_batch(&state->buffer, row_count, batch);
}

static centrik_status describe_vertices(const read_context *context, const ply_element *vertices,
                                        source *source) {
  table_schema *schema = &source->schema;
  const char **names = NULL;
  int64_t count = 0;
  ALLOCATE(context->arena, names, vertices ? vertices->property_count : 0);
  for (int64_t i = 0; vertices && i < vertices->property_count; i++) {
    if (!vertices->properties[i].length.size) names[count++] = vertices->properties[i].name;
  }
  if (count == 0)
    return FAIL_DATA(context, "%s has no PLY element 'vertex' with properties", source->file.name);
  TRY(schema_init_columns(context->arena, count, names, schema));
  ALLOCATE(context->arena, schema->element_types, count);
  for (int64_t i = 0, column = 0; column < count; i++) {
    element type = vertices->properties[i].value;
    if (vertices->properties[i].length.size) continue;
    schema->types[column] = type.kind == 'f' ? COLUMN_REAL : COLUMN_INTEGER;
    schema->element_types[column++] = array_get_element_type(&(array){.element = type});
  }
  const table_options *options = context->options;
  if (count <= 3 || options->columns || options->exclude || options->required_columns)
    return CENTRIK_OK;
  return ADD_NOTE(context,
                  "%s: every vertex property is a column; " IO_OPTION_COLUMNS
                  " x,y,z uses only the positions",
                  source->file.name);
}

/* Returns whether the records of the file are the rows of one binary array. */
static bool is_plain_array(const ply_state *state, const input_file *file) {
  const ply_element *vertices = state->vertices;
  element type = vertices->properties->value;
  bool is_plain =
      !state->header.is_ascii && file->is_seekable && !stream_is_compressed(state->stream);
  for (int64_t i = 0; i < state->header.element_count; i++)
    is_plain &= &state->header.elements[i] == vertices || !state->header.elements[i].record_count;
  for (int64_t i = 0; i < vertices->property_count; i++) {
    const ply_property *property = &vertices->properties[i];
    is_plain &= !property->length.size && property->value.kind == type.kind &&
                property->value.size == type.size;
  }
  return is_plain &&
         (double)(file->size - state->header.size) ==
             (double)vertices->record_count * (double)vertices->property_count * type.size;
}

static centrik_status open_as_array(arena *arena, const ply_state *state, source *source) {
  array array = {.element = state->vertices->properties->value,
                 .row_count = state->vertices->record_count,
                 .column_count = state->vertices->property_count,
                 .data_offset = state->header.size,
                 .file = source->file};
  TRY(array_validate(arena, &array));
  source->format = &ply_array_format;
  return array_source_init(arena, &array, source->schema.names, source);
}

static centrik_status open_ply(const open_request *request, source *source) {
  const read_context *context = request->context;
  ply_state *state = NULL;
  ALLOCATE(request->stream_arena, state, 1);
  source->state = state;
  state->name = source->file.name;
  state->error_state = context->arena->error_state;
  state->stream = request->stream;
  TRY(ply_read_header(context->arena, state->name, state->stream, &state->header));
  state->element = state->header.elements;
  for (int64_t i = 0; !state->vertices && i < state->header.element_count; i++) {
    if (strcmp(state->element[i].name, "vertex") == 0) state->vertices = &state->element[i];
  }
  TRY(describe_vertices(context, state->vertices, source));
  if (is_plain_array(state, &source->file)) return open_as_array(context->arena, state, source);
  if (state->header.is_ascii) {
    TRY(line_reader_open(request->stream_arena, state->name, state->stream, &state->reader));
    state->reader.line_number = state->header.line_count;
  }
  return column_buffer_init(request->stream_arena, &source->schema, &state->buffer);
}

const table_format ply_table_format = {
    .probe = probe_ply, .open = open_ply, .read_batch = read_batch};

/* open_ply switches to this where it can, so that the rows are read in place. */
static const table_format ply_array_format = {.open = open_ply,
                                              .read_batch = array_source_read_batch,
                                              .select_range = array_source_select_range};
