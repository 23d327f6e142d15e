#include "io/csv/record.h"

#include "base/vectorize.h"

#include <string.h>

static bool is_blank(dialect dialect, char c) {
  if (c == ' ') return true;
  if (c == dialect.delimiter || c == dialect.newline) return false;
  return c == '\t' || c == '\r' || c == '\n';
}

static bool is_field_terminator(dialect dialect, char c) {
  return c == dialect.delimiter || c == dialect.newline || (dialect.delimiter == ' ' && c == '\t');
}

static const char *skip_blanks(dialect dialect, const char *position) {
  while (is_blank(dialect, *position)) position++;
  return position;
}

/* Skips doubled quotes. Returns NULL if the closing quote is not before `end`. */
static const char *find_closing_quote(const char *opening, const char *end) {
  for (const char *position = opening + 1;
       (position = memchr(position, '"', (size_t)(end - position))); position += 2) {
    if (position + 1 == end || position[1] != '"') return position;
  }
  return NULL;
}

static bool is_field_start(dialect dialect, const char *begin, const char *position) {
  while (position > begin && !is_field_terminator(dialect, position[-1]) &&
         is_blank(dialect, position[-1]))
    position--;
  return position == begin || is_field_terminator(dialect, position[-1]);
}

const char *find_complete_records_end(dialect dialect, const char *begin, const char *end) {
  const char *records_end = begin;
  for (const char *position = begin; position < end;) {
    const char *quote =
        dialect.quotes == QUOTES_NO ? NULL : memchr(position, '"', (size_t)(end - position));
    const char *line = quote ? quote : end;
    while (line > position && line[-1] != dialect.newline) line--;
    if (line > position) records_end = line;
    if (quote && is_field_start(dialect, begin, quote)) quote = find_closing_quote(quote, end);
    if (!quote) break;
    position = quote + 1;
  }
  return records_end;
}

static void trim_field(dialect dialect, field *field) {
  while (field->begin < field->end && is_blank(dialect, *field->begin)) field->begin++;
  while (field->end > field->begin && is_blank(dialect, field->end[-1])) field->end--;
}

field cursor_read_field(cursor *cursor) {
  dialect dialect = cursor->dialect;
  const char *begin = skip_blanks(dialect, cursor->position);
  const char *closing =
      *begin == '"' && dialect.quotes != QUOTES_NO ? find_closing_quote(begin, cursor->end) : NULL;
  const char *position = closing ? closing : begin;
  while (!is_field_terminator(dialect, *position)) position++;
  field field = {.begin = begin, .end = position};
  trim_field(dialect, &field);
  if (closing && field.end == closing + 1) {
    field = (struct field){.begin = begin + 1, .end = closing, .is_quoted = true};
    trim_field(dialect, &field);
  } else if (closing) {
    field.has_stray_quote = memchr(begin, dialect.newline, (size_t)(closing - begin)) != NULL;
  }
  if (dialect.delimiter == ' ') position = skip_blanks(dialect, position);
  cursor->record_ended = *position == dialect.newline;
  cursor->position = position + (cursor->record_ended || dialect.delimiter != ' ');
  return field;
}

/* Returns the length, with its newline, of a line that a database client prints around a table: a
 * border such as +---+, or a count such as (4 rows). Returns 0 for any other line. */
static size_t measure_decoration(dialect dialect, const char *line) {
  const char *position = line + 1;
  if (*line == '+' && *position == '-') {
    while (*position == '-' || *position == '+') position++;
    if (position[-1] != '+') return 0;
  } else if (*line == '(') {
    while (*position >= '0' && *position <= '9') position++;
    if (position == line + 1 || *position != ' ' || position[1] != 'r' || position[2] != 'o' ||
        position[3] != 'w')
      return 0;
    while (*position == ' ' || (*position >= 'a' && *position <= 'z')) position++;
    if (*position++ != ')') return 0;
  } else {
    return 0;
  }
  position = skip_blanks(dialect, position);
  return *position == dialect.newline ? (size_t)(position + 1 - line) : 0;
}

bool cursor_find_record(cursor *cursor, int64_t *empty_row_count) {
  cursor->record_ended = false;
  while (cursor->position < cursor->end) {
    if (*cursor->position >= '-' && *cursor->position <= '9') return true;
    if (*cursor->position >= 'A' && *cursor->position != cursor->dialect.delimiter) return true;
    size_t decoration_length = measure_decoration(cursor->dialect, cursor->position);
    cursor->position += decoration_length;
    if (decoration_length > 0) continue;
    struct cursor probe = *cursor;
    int64_t fields = 0;
    for (; !probe.record_ended; fields++) {
      field field = cursor_read_field(&probe);
      /* A line with only "" is how a missing value is written in a table of one column. */
      if (field_get_length(&field) || (field.is_quoted && fields == 0 && probe.record_ended))
        return true;
    }
    *empty_row_count += fields > 1;
    cursor->position = probe.position;
  }
  return false;
}

void cursor_finish_record(cursor *cursor) {
  while (!cursor->record_ended) cursor_read_field(cursor);
}

const char *cursor_get_text_end(const cursor *cursor, const char *begin) {
  const char *end = cursor->position - 1;
  while (end > begin && (end[-1] == '\r' || (cursor->dialect.delimiter == ' ' && end[-1] == ' '))) {
    end--;
  }
  return end;
}

VECTORIZED static int64_t count_bytes(const char *begin, const char *end, char byte) {
  enum { CHUNK_SIZE = 224 }; /* a multiple of the vector width whose match count fits a byte */
  int64_t count = 0;
  for (; end - begin >= CHUNK_SIZE; begin += CHUNK_SIZE) {
    unsigned char match_count = 0;
    for (int i = 0; i < CHUNK_SIZE; i++) match_count += begin[i] == byte;
    count += match_count;
  }
  for (; begin < end; begin++) count += *begin == byte;
  return count;
}

int64_t count_lines(dialect dialect, const char *begin, const char *end) {
  return count_bytes(begin, end, dialect.newline);
}
