/* The NODE_COORD_SECTION of a TSPLIB file as a table_format: a column of ids, then coordinates. */
#include "io/format/column_buffer.h"
#include "io/format/format.h"
#include "io/lines/line_reader.h"

#include <ctype.h>
#include <string.h>

#define COORDINATE_SECTION "NODE_COORD_SECTION"
#define WEIGHT_SECTION "EDGE_WEIGHT_SECTION"

typedef struct tsplib_state {
  line_reader reader;     /* at the next row */
  int64_t declared_count; /* DIMENSION, or -1 */
  int64_t row_count;
  bool is_geographic; /* coordinates are DDD.MM: degrees and minutes */
  column_buffer buffer;
} tsplib_state;

static bool probe_tsplib(const input_file *file, const stream *stream) {
  (void)file;
  for (const char *line = peek_first_line(stream); isupper((unsigned char)*line);
       line = peek_next_line(line)) {
    field key = {.begin = line, .end = line + strcspn(line, BLANK_BYTES ":\r\n")};
    if (is_keyword(key, COORDINATE_SECTION) || is_keyword(key, WEIGHT_SECTION)) return true;
  }
  return false;
}

static centrik_status parse_header(tsplib_state *state) {
  line_reader *reader = &state->reader;
  for (;;) {
    TRY(line_reader_advance(reader));
    field key = take_word(&reader->line, BLANK_BYTES ":");
    if (is_keyword(key, COORDINATE_SECTION)) return line_reader_advance(reader);
    if (reader->is_at_end || is_keyword(key, WEIGHT_SECTION)) {
      return reject_line(reader, "only a TSPLIB file with a " COORDINATE_SECTION
                                 " is supported, not one with explicit edge weights");
    }
    skip_bytes(&reader->line, reader->line.begin < reader->line.end && *reader->line.begin == ':');
    if (is_keyword(key, "EDGE_WEIGHT_TYPE")) state->is_geographic = is_keyword(reader->line, "GEO");
    if (is_keyword(key, "DIMENSION") && !parse_count_word(reader->line, &state->declared_count))
      return reject_line(reader, "DIMENSION must be a count, got '%.*s'",
                         QUOTE_FIELD(reader->line));
  }
}

static int64_t count_words(field line) {
  int64_t count = 0;
  for (; line.begin < line.end; count++) take_word(&line, BLANK_BYTES);
  return count;
}

static centrik_status open_tsplib(const open_request *request, source *source) {
  static const char *names[][4] = {{"id", "x", "y", "z"}, {"id", "latitude", "longitude"}};
  tsplib_state *state = NULL;
  ALLOCATE(request->stream_arena, state, 1);
  source->state = state;
  state->declared_count = -1;
  TRY(line_reader_open(request->stream_arena, source->file.name, request->stream, &state->reader));
  TRY(parse_header(state));
  bool has_z = !state->is_geographic && count_words(state->reader.line) == 4;
  TRY(schema_init_columns(request->context->arena, 3 + has_z, names[state->is_geographic],
                          &source->schema));
  source->schema.types[0] = COLUMN_INTEGER;
  source->schema.value_type = source->schema.element_type = CENTRIK_FLOAT64;
  if (state->is_geographic) {
    TRY(ADD_NOTE(request->context, "%s: GEO coordinates are converted from DDD.MM to degrees",
                 source->file.name));
  }
  return column_buffer_init(request->stream_arena, &source->schema, &state->buffer);
}

static centrik_status parse_row(tsplib_state *state, double *cells) {
  line_reader *reader = &state->reader;
  for (int64_t column = 0; column < state->buffer.column_count; column++) {
    TRY(line_reader_take_number(reader, BLANK_BYTES, &cells[column]));
    double degrees = trunc(cells[column]);
    if (state->is_geographic && column > 0 && isfinite(degrees))
      cells[column] = degrees + 5 * (cells[column] - degrees) / 3;
  }
  if (reader->line.begin < reader->line.end)
    return reject_line(reader, "the node has more coordinates than the first one");
  state->row_count++;
  return line_reader_advance(reader);
}

/* The section ends at EOF, or at the keyword of another one. */
static bool is_section_end(const line_reader *reader) {
  field line = reader->line;
  field key = take_word(&line, BLANK_BYTES ":");
  return reader->is_at_end || is_keyword(key, "EOF") ||
         (isupper((unsigned char)*key.begin) && memchr(key.begin, '_', field_get_length(&key)));
}

static centrik_status read_batch(arena *arena, source *source, column_batch *batch) {
  tsplib_state *state = source->state;
  int64_t row_count = 0;
  for (; row_count < state->buffer.capacity && !is_section_end(&state->reader); row_count++)
    TRY(parse_row(state, column_buffer_get_row(&state->buffer, row_count)));
  if (row_count == 0 && state->declared_count >= 0 && state->declared_count != state->row_count) {
    return FAIL(arena->error_state, CENTRIK_ERROR_DATA,
                "%s is %s: it has %lld nodes, but its DIMENSION is %lld", source->file.name,
                state->row_count < state->declared_count ? "truncated"
                                                         : "longer than its header says",
                (long long)state->row_count, (long long)state->declared_count);
  }
  return column_buffer_get_batch(&state->buffer, row_count, batch);
}

const table_format tsplib_table_format = {
    .probe = probe_tsplib, .open = open_tsplib, .read_batch = read_batch};
