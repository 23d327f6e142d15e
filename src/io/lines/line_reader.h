/* Reads a text format line by line, and splits a line into words and numbers. */
#ifndef CENTRIK_IO_LINES_LINE_READER_H
#define CENTRIK_IO_LINES_LINE_READER_H

#include "io/csv/window.h"

typedef struct line_reader {
  window window;
  cursor buffered;     /* complete lines that were not yet returned */
  int64_t line_number; /* of `line`, from 1 */
  field line;          /* the unread part of the current line, without blanks at either end */
  bool is_at_end;
  error_state *error_state;
} line_reader;

/* Reads from the current position of `stream`. `name` is used in messages. */
centrik_status line_reader_open(arena *arena, const char *name, stream *stream,
                                line_reader *reader);

/* Advances to the next line that is not blank, or sets is_at_end. */
centrik_status line_reader_advance(line_reader *reader);

/* Removes the first `count` bytes of `text`, and the blanks after them. */
void skip_bytes(field *text, size_t count);

/* Removes and returns the start of `text`, up to one of `delimiters` and without trailing blanks.
 * Blanks after it are removed, but no other delimiter is. */
field take_word(field *text, const char *delimiters);

/* Compares `word` with `keyword`, ignoring case. */
bool is_keyword(field word, const char *keyword);

/* Returns whether `word` is a decimal count of at most 18 digits. */
bool parse_count_word(field word, int64_t *count);

/* Removes a number from reader->line, as take_word does. A missing value such as `?` is NaN. Fails
 * if the line has ended, or has other text. */
centrik_status line_reader_take_number(line_reader *reader, const char *delimiters, double *value);

/* Returns the first line of stream_peek that is not blank, without its indentation. */
const char *peek_first_line(const stream *stream);

/* Returns the next such line, or the end of the text. */
const char *peek_next_line(const char *line);

#define BLANK_BYTES " \t"

/* The arguments of "%.*s" that quote the start of a field in a message. */
#define QUOTE_FIELD(text)                                                                          \
  (int)(field_get_length(&(text)) < 40 ? field_get_length(&(text)) : 40), (text).begin

/* Fails with the file name, the line number and a formatted message. */
centrik_status reject_line(const line_reader *reader, const char *format, ...) PRINTF_LIKE(2);

#endif
