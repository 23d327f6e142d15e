#include "io/ply/ply_header.h"

#include "base/numbers.h"
#include "io/lines/line_reader.h"

#include <string.h>

enum { MAX_HEADER_BYTES = 1 << 20 };

typedef struct header_parser {
  arena *arena;
  const char *name;
  ply_header *header;
  bool has_format;
  bool is_byte_swapped;
  byte_buffer *elements;
  byte_buffer *properties; /* of all elements, in order */
  byte_buffer *line;
  byte_buffer *text; /* scratch */
} header_parser;

static centrik_status reject_header(const header_parser *parser, const char *reason) {
  return FAIL(parser->arena->error_state, CENTRIK_ERROR_DATA, "%s, line %lld: the PLY header %s",
              parser->name, (long long)parser->header->line_count, reason);
}

/* Reads a byte at a time, as binary data may follow. */
static centrik_status read_line(header_parser *parser, stream *stream, field *line) {
  parser->line->size = 0;
  parser->header->line_count++;
  for (char byte = 0; byte != '\n';) {
    size_t read_count = 0;
    TRY(stream_read(stream, &byte, 1, &read_count));
    if (read_count == 0) return reject_header(parser, "is truncated");
    if (++parser->header->size > MAX_HEADER_BYTES) return reject_header(parser, "is over 1 MiB");
    if (byte != '\n' && byte != '\r') TRY(byte_buffer_append(parser->line, &byte, 1));
  }
  *line = (field){.begin = parser->line->bytes, .end = parser->line->bytes + parser->line->size};
  skip_bytes(line, 0);
  return CENTRIK_OK;
}

static centrik_status take_name(header_parser *parser, field *line, const char **name) {
  field word = take_word(line, BLANK_BYTES);
  parser->text->size = 0;
  TRY(field_append_text(parser->text, &word));
  *name = arena_format(parser->arena, "%s", parser->text->bytes);
  return *name ? CENTRIK_OK : CENTRIK_ERROR_MEMORY;
}

static centrik_status parse_format(header_parser *parser, field line) {
  field encoding = take_word(&line, BLANK_BYTES);
  bool is_big_endian = is_keyword(encoding, "binary_big_endian");
  parser->header->is_ascii = is_keyword(encoding, "ascii");
  parser->is_byte_swapped = is_big_endian != is_host_big_endian();
  parser->has_format =
      parser->header->is_ascii || is_big_endian || is_keyword(encoding, "binary_little_endian");
  return parser->has_format ? CENTRIK_OK : reject_header(parser, "has an unknown format");
}

static centrik_status parse_element(header_parser *parser, field line) {
  ply_element element = {0};
  TRY(take_name(parser, &line, &element.name));
  if (!parse_count_word(take_word(&line, BLANK_BYTES), &element.record_count))
    return reject_header(parser, "has an element without a count");
  return byte_buffer_append(parser->elements, &element, sizeof element);
}

static centrik_status parse_type(const header_parser *parser, field word, element *type) {
  static const struct {
    const char *name, *sized_name;
    char kind;
    int size;
  } types[] = {{"char", "int8", 'i', 1},     {"uchar", "uint8", 'u', 1},
               {"short", "int16", 'i', 2},   {"ushort", "uint16", 'u', 2},
               {"int", "int32", 'i', 4},     {"uint", "uint32", 'u', 4},
               {"float", "float32", 'f', 4}, {"double", "float64", 'f', 8}};
  for (int i = 0; i < COUNT_OF(types); i++) {
    if (!is_keyword(word, types[i].name) && !is_keyword(word, types[i].sized_name)) continue;
    *type = (element){types[i].kind, types[i].size, parser->is_byte_swapped};
    return CENTRIK_OK;
  }
  return reject_header(parser, "has an unknown type");
}

static centrik_status parse_property(header_parser *parser, field line) {
  ply_property property = {0};
  int64_t element_count = BUFFER_COUNT(parser->elements, ply_element);
  if (element_count == 0) return reject_header(parser, "has a property before any element");
  field type = take_word(&line, BLANK_BYTES);
  if (is_keyword(type, "list")) {
    TRY(parse_type(parser, take_word(&line, BLANK_BYTES), &property.length));
    type = take_word(&line, BLANK_BYTES);
  }
  TRY(parse_type(parser, type, &property.value));
  TRY(take_name(parser, &line, &property.name));
  BUFFER_ITEMS(parser->elements, ply_element)[element_count - 1].property_count++;
  return byte_buffer_append(parser->properties, &property, sizeof property);
}

static centrik_status parse_line(header_parser *parser, field keyword, field rest) {
  if (is_keyword(keyword, "ply") || is_keyword(keyword, "comment") ||
      is_keyword(keyword, "obj_info") || is_keyword(keyword, ""))
    return CENTRIK_OK;
  if (!parser->has_format) {
    return is_keyword(keyword, "format") ? parse_format(parser, rest)
                                         : reject_header(parser, "has no format");
  }
  if (is_keyword(keyword, "element")) return parse_element(parser, rest);
  if (is_keyword(keyword, "property")) return parse_property(parser, rest);
  return reject_header(parser, "has an unknown keyword");
}

centrik_status ply_read_header(arena *arena, const char *name, stream *stream, ply_header *header) {
  header_parser parser = {.arena = arena, .name = name, .header = header};
  *header = (ply_header){0};
  byte_buffer **buffers[] = {&parser.elements, &parser.properties, &parser.line, &parser.text};
  for (int i = 0; i < COUNT_OF(buffers); i++) TRY(byte_buffer_create(arena, buffers[i]));
  for (field line;;) {
    TRY(read_line(&parser, stream, &line));
    field keyword = take_word(&line, BLANK_BYTES);
    if (is_keyword(keyword, "end_header")) break;
    TRY(parse_line(&parser, keyword, line));
  }
  ply_element *elements = BUFFER_ITEMS(parser.elements, ply_element);
  const ply_property *properties = BUFFER_ITEMS(parser.properties, ply_property);
  header->elements = elements;
  header->element_count = BUFFER_COUNT(parser.elements, ply_element);
  for (int64_t i = 0; i < header->element_count; properties += elements[i++].property_count) {
    elements[i].properties = properties;
    if (elements[i].property_count == 0) elements[i].record_count = 0; /* they take no bytes */
  }
  return CENTRIK_OK;
}
