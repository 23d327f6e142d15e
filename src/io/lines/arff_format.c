/* Weka's ARFF as a table_format. Nominal, string and date attributes are text columns. */
#include "io/file/file_name.h"
#include "io/format/column_buffer.h"
#include "io/format/format.h"
#include "io/lines/line_reader.h"

#include <string.h>
#include <strings.h>

/* What ends an unquoted value. Only a number ends at a space. */
#define VALUE_DELIMITERS ",\t}%"
#define NUMBER_DELIMITERS VALUE_DELIMITERS " "

typedef struct attribute {
  column_type type;
  size_t name_offset;
  size_t default_offset; /* of the text that a sparse row omits: the first nominal value */
} attribute;

typedef struct arff_state {
  line_reader reader;
  byte_buffer *attributes;
  byte_buffer *header_text; /* the strings of the attributes */
  byte_buffer *unescaped;   /* scratch */
  column_buffer buffer;
} arff_state;

static bool probe_arff(const input_file *file, const stream *stream) {
  const char *first_line = peek_first_line(stream), *line = first_line;
  while (*line == '%') line = peek_next_line(line);
  /* The comments may be longer than the peek. */
  return strncasecmp(line, "@relation", 9) == 0 ||
         (has_extension(file->name, ".arff") && *first_line == '%' && strlen(line) < 9);
}

static bool take_byte(field *line, char byte) {
  bool is_next = line->begin < line->end && *line->begin == byte;
  if (is_next) skip_bytes(line, 1);
  return is_next;
}

static bool is_line_finished(const field *line) {
  return line->begin == line->end || *line->begin == '%';
}

static centrik_status skip_to_content(line_reader *reader) {
  do {
    TRY(line_reader_advance(reader));
  } while (!reader->is_at_end && is_line_finished(&reader->line));
  return CENTRIK_OK;
}

static char unescape_byte(char byte) {
  if (byte == 'n') return '\n';
  if (byte == 'r') return '\r';
  return (char)(byte == 't' ? '\t' : byte);
}

static bool starts_with_quote(const field *line) {
  return line->begin < line->end && (*line->begin == '\'' || *line->begin == '"');
}

/* Removes a quoted string from the line, and sets *value to its text in state->unescaped. */
static centrik_status take_quoted(arff_state *state, field *value) {
  field *line = &state->reader.line;
  TRY(byte_buffer_reserve(state->unescaped, field_get_length(line)));
  char *end = state->unescaped->bytes;
  const char *position = line->begin + 1;
  for (; position < line->end && *position != *line->begin; position++) {
    *end = *position;
    if (*position == '\\' && position + 1 < line->end) *end = unescape_byte(*++position);
    end++;
  }
  if (position == line->end) return reject_line(&state->reader, "a quote is never closed");
  skip_bytes(line, (size_t)(position + 1 - line->begin));
  *value = (field){.begin = state->unescaped->bytes, .end = end};
  return CENTRIK_OK;
}

/* Removes a string from the line, and appends it to `text`. A missing value is the empty string. */
static centrik_status take_string(arff_state *state, const char *delimiters, byte_buffer *text) {
  field value;
  if (starts_with_quote(&state->reader.line)) {
    TRY(take_quoted(state, &value));
  } else {
    value = take_word(&state->reader.line, delimiters);
    if (is_keyword(value, "?")) value.end = value.begin;
  }
  return field_append_text(text, &value);
}

static centrik_status parse_attribute(arff_state *state) {
  line_reader *reader = &state->reader;
  attribute attribute = {.type = COLUMN_TEXT, .name_offset = state->header_text->size};
  if (BUFFER_COUNT(state->attributes, struct attribute) == CENTRIK_MAX_COLUMNS)
    return reject_line(reader, "the limit is %d attributes", CENTRIK_MAX_COLUMNS);
  TRY(take_string(state, BLANK_BYTES "{", state->header_text));
  attribute.default_offset = state->header_text->size - 1;
  if (take_byte(&reader->line, '{')) {
    attribute.default_offset++;
    TRY(take_string(state, VALUE_DELIMITERS, state->header_text));
  } else {
    field type = take_word(&reader->line, BLANK_BYTES "%[");
    if (is_keyword(type, "numeric") || is_keyword(type, "real")) attribute.type = COLUMN_REAL;
    if (is_keyword(type, "integer")) attribute.type = COLUMN_INTEGER;
    if (attribute.type == COLUMN_TEXT && !is_keyword(type, "string") && !is_keyword(type, "date"))
      return reject_line(reader, "the ARFF type '%.*s' is not supported", QUOTE_FIELD(type));
  }
  return byte_buffer_append(state->attributes, &attribute, sizeof attribute);
}

static centrik_status parse_header(arff_state *state) {
  line_reader *reader = &state->reader;
  for (;;) {
    TRY(skip_to_content(reader));
    if (reader->is_at_end) return reject_line(reader, "the ARFF file is truncated before @data");
    field keyword = take_word(&reader->line, BLANK_BYTES "%");
    if (is_keyword(keyword, "@data")) break;
    if (is_keyword(keyword, "@attribute")) {
      TRY(parse_attribute(state));
    } else if (!is_keyword(keyword, "@relation")) {
      return reject_line(reader, "expected @attribute or @data, got '%.*s'", QUOTE_FIELD(keyword));
    }
  }
  if (!is_line_finished(&reader->line)) return reject_line(reader, "text follows @data");
  return state->attributes->size ? CENTRIK_OK : reject_line(reader, "no @attribute precedes @data");
}

static centrik_status open_arff(const open_request *request, source *source) {
  arena *arena = request->context->arena, *stream_arena = request->stream_arena;
  arff_state *state = NULL;
  ALLOCATE(stream_arena, state, 1);
  source->state = state;
  TRY(line_reader_open(stream_arena, source->file.name, request->stream, &state->reader));
  TRY(byte_buffer_create(stream_arena, &state->attributes));
  TRY(byte_buffer_create(stream_arena, &state->unescaped));
  TRY(byte_buffer_create(arena, &state->header_text));
  TRY(parse_header(state));
  const attribute *attributes = BUFFER_ITEMS(state->attributes, attribute);
  int64_t count = BUFFER_COUNT(state->attributes, attribute);
  const char **names = NULL;
  ALLOCATE(arena, names, count);
  for (int64_t i = 0; i < count; i++)
    names[i] = state->header_text->bytes + attributes[i].name_offset;
  TRY(schema_init_columns(arena, count, names, &source->schema));
  for (int64_t i = 0; i < count; i++) source->schema.types[i] = attributes[i].type;
  source->schema.value_type = source->schema.element_type = CENTRIK_FLOAT64;
  return column_buffer_init(stream_arena, &source->schema, &state->buffer);
}

/* Removes one value and the comma after it from the line, and stores it in cells[column]. */
static centrik_status take_value(arff_state *state, int64_t column, double *cells) {
  line_reader *reader = &state->reader;
  if (is_line_finished(&reader->line)) return reject_line(reader, "the row has too few values");
  if (state->buffer.has_strings[column]) {
    cells[column] = (double)state->buffer.text->size;
    TRY(take_string(state, VALUE_DELIMITERS, state->buffer.text));
  } else if (starts_with_quote(&reader->line)) {
    field text = {0};
    TRY(take_quoted(state, &text));
    if (field_parse(&text, '.', &cells[column]) > FIELD_NUMBER)
      return reject_line(reader, "'%.*s' is not a number", QUOTE_FIELD(text));
  } else {
    TRY(line_reader_take_number(reader, NUMBER_DELIMITERS, &cells[column]));
  }
  take_byte(&reader->line, ',');
  return CENTRIK_OK;
}

/* Parses `index value, ...}`. An omitted value is 0, or the attribute's first nominal value. */
static centrik_status parse_sparse_row(arff_state *state, double *cells) {
  line_reader *reader = &state->reader;
  column_buffer *buffer = &state->buffer;
  for (int64_t column = 0; column < buffer->column_count; column++) {
    cells[column] = buffer->has_strings[column] ? (double)buffer->text->size : 0;
    if (!buffer->has_strings[column]) continue;
    const char *text = state->header_text->bytes +
                       BUFFER_ITEMS(state->attributes, attribute)[column].default_offset;
    TRY(byte_buffer_append_string(buffer->text, text, strlen(text)));
  }
  while (!take_byte(&reader->line, '}')) {
    int64_t column = 0;
    field index = take_word(&reader->line, BLANK_BYTES);
    if (!parse_count_word(index, &column) || column >= buffer->column_count)
      return reject_line(reader, "expected an attribute index or }, got '%.*s'",
                         QUOTE_FIELD(index));
    TRY(take_value(state, column, cells));
  }
  take_byte(&reader->line, ',');
  return CENTRIK_OK;
}

static centrik_status parse_row(arff_state *state, double *cells) {
  line_reader *reader = &state->reader;
  if (take_byte(&reader->line, '{')) {
    TRY(parse_sparse_row(state, cells));
  } else {
    for (int64_t column = 0; column < state->buffer.column_count; column++)
      TRY(take_value(state, column, cells));
  }
  if (is_line_finished(&reader->line)) return CENTRIK_OK;
  return reject_line(reader, *reader->line.begin == '{'
                                 ? "instance weights are not supported; see " IO_OPTION_WEIGHTS
                                 : "the row has more values than the file has attributes");
}

static centrik_status read_batch(arena *arena, source *source, column_batch *batch) {
  (void)arena;
  arff_state *state = source->state;
  column_buffer *buffer = &state->buffer;
  int64_t row_count = 0;
  column_buffer_clear(buffer);
  for (; row_count < buffer->capacity && buffer->text->size < CHUNK_BYTES; row_count++) {
    TRY(skip_to_content(&state->reader));
    if (state->reader.is_at_end) break;
    TRY(parse_row(state, column_buffer_get_row(buffer, row_count)));
  }
  return column_buffer_get_batch(buffer, row_count, batch);
}

const table_format arff_table_format = {
    .probe = probe_arff, .open = open_arff, .read_batch = read_batch};
