#include "io/lines/line_reader.h"

#include "io/file/number.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

centrik_status line_reader_open(arena *arena, const char *name, stream *stream,
                                line_reader *reader) {
  *reader = (line_reader){.error_state = arena->error_state};
  return window_open(arena, name, stream, &reader->window);
}

static bool is_blank(char byte) {
  return byte == ' ' || byte == '\t' || byte == '\r' || byte == '\n';
}

void skip_bytes(field *text, size_t count) {
  text->begin += count;
  while (text->begin < text->end && is_blank(*text->begin)) text->begin++;
}

static void trim_end(field *text) {
  while (text->end > text->begin && is_blank(text->end[-1])) text->end--;
}

centrik_status line_reader_advance(line_reader *reader) {
  cursor *buffered = &reader->buffered;
  do {
    if (buffered->position == buffered->end) {
      if (buffered->end) window_consume(&reader->window, buffered->end);
      TRY(window_peek_lines(&reader->window, CHUNK_BYTES, buffered));
    }
    reader->line = (field){.begin = buffered->position, .end = buffered->position};
    reader->is_at_end = buffered->position == buffered->end;
    if (reader->is_at_end) break;
    reader->line.end = memchr(buffered->position, reader->window.newline,
                              (size_t)(buffered->end - buffered->position));
    buffered->position = reader->line.end + 1;
    reader->line_number++;
    skip_bytes(&reader->line, 0);
    trim_end(&reader->line);
  } while (reader->line.begin == reader->line.end);
  return CENTRIK_OK;
}

static bool is_word_end(const field *text, const char *position, const char *delimiters) {
  if (position == text->end) return true;
  while (*delimiters && *delimiters != *position) delimiters++;
  return *delimiters != '\0';
}

field take_word(field *text, const char *delimiters) {
  field word = {.begin = text->begin, .end = text->begin};
  while (!is_word_end(text, word.end, delimiters)) word.end++;
  skip_bytes(text, field_get_length(&word));
  trim_end(&word);
  return word;
}

bool is_keyword(field word, const char *keyword) {
  return field_get_length(&word) == strlen(keyword) &&
         strncasecmp(word.begin, keyword, strlen(keyword)) == 0;
}

bool parse_count_word(field word, int64_t *count) {
  char text[NUMBER_TEXT_SIZE] = "";
  if (field_get_length(&word) >= sizeof text) return false;
  memcpy(text, word.begin, field_get_length(&word));
  return parse_integer(text, count) && *count >= 0;
}

centrik_status line_reader_take_number(line_reader *reader, const char *delimiters, double *value) {
  field *line = &reader->line;
  if (line->begin == line->end) return reject_line(reader, "the row has too few values");
  const char *end = scan_number(line->begin, line->end, '.', value);
  if (end && is_word_end(line, end, delimiters)) {
    skip_bytes(line, (size_t)(end - line->begin));
    return CENTRIK_OK;
  }
  field word = take_word(line, delimiters);
  field_kind kind = field_parse(&word, '.', value);
  if (kind == FIELD_NUMBER || kind == FIELD_MISSING) return CENTRIK_OK;
  return reject_line(reader, "'%.*s' is not a number", QUOTE_FIELD(word));
}

const char *peek_first_line(const stream *stream) {
  const char *start = stream_peek(stream);
  if (strncmp(start, "\xEF\xBB\xBF", 3) == 0) start += 3;
  return start + strspn(start, BLANK_BYTES "\r\n");
}

const char *peek_next_line(const char *line) {
  line += strcspn(line, "\r\n");
  return line + strspn(line, BLANK_BYTES "\r\n");
}

centrik_status reject_line(const line_reader *reader, const char *format, ...) {
  char message[512];
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  return FAIL(reader->error_state, CENTRIK_ERROR_DATA, "%s, line %lld: %s", reader->window.name,
              (long long)reader->line_number, message);
}
