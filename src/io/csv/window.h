/* A sliding window over a text stream. UTF-16 is converted to UTF-8. */
#ifndef CENTRIK_IO_CSV_WINDOW_H
#define CENTRIK_IO_CSV_WINDOW_H

#include "io/csv/record.h"
#include "io/file/stream.h"

#include <iconv.h>

#define MAX_RECORD_BYTES ((size_t)64 << 20)

typedef struct window {
  const char *name;
  stream *stream;
  byte_buffer *text;
  size_t start;             /* the offset in `text` of the first unconsumed byte */
  int64_t line;             /* the line number at `start`, from 1 */
  bool is_at_end;           /* `text` extends to the end of the stream */
  int64_t offset;           /* of `text` in the stream, counted in UTF-8 bytes */
  int64_t stop_offset;      /* records that start here or later are not returned */
  bool stops_in_quotes;     /* the first line break from stop_offset is inside a field */
  bool lacks_final_newline; /* the window has added it */
  bool has_bom;
  char newline;
  iconv_t utf16_converter; /* NULL for other encodings, which are not converted */
  byte_buffer *encoded;
  byte_buffer *next_text; /* this and the next three fields come from window_read_ahead */
  int64_t next_offset;
  int64_t next_line;
  bool next_is_at_end;
} window;

/* Reads the start of `stream`, and detects its encoding and newline. Fails if it contains NUL
 * bytes. `name` is used in messages. */
centrik_status window_open(arena *arena, const char *name, stream *stream, window *window);

/* Sets `records` to the complete records in about the next `bytes` bytes: at least one, until
 * the stream ends. Consumes nothing. The cursor is valid until the window is next read. */
centrik_status window_peek_records(window *window, dialect dialect, size_t bytes, cursor *records);

/* As window_peek_records, for lines and ignoring quotes. */
centrik_status window_peek_lines(window *window, size_t bytes, cursor *lines);

/* Consumes the text before `to`, which points into the window. */
void window_consume(window *window, const char *to);

/* Reads `bytes` bytes of text from `to` on into a second buffer, so that other threads can
 * continue to read the current one. */
centrik_status window_read_ahead(window *window, const char *to, size_t bytes);

/* Switches to the buffer that window_read_ahead has filled. */
void window_advance(window *window);

centrik_status window_skip_lines(window *window, int64_t count);

/* Seeks to the first line that starts at `offset` or later, without reading the text before it.
 * That line may be inside a quoted field, and line numbers are invalid afterwards. */
centrik_status window_seek_line(window *window, int64_t offset);

/* Consumes the records that start before `offset`. */
centrik_status window_scan_to_offset(window *window, dialect dialect, int64_t offset);

static inline int64_t window_get_offset(const window *window) {
  return window->offset + (int64_t)window->start;
}

/* Returns the line number of `position`, which points into the window. */
int64_t window_get_line_number(const window *window, const char *position);

/* Returns whether `position` is the end of the stream. */
bool window_ends_at(const window *window, const char *position);

#endif
