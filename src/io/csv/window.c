#include "io/csv/window.h"

#include "base/numbers.h"
#include "io/format/option_ids.h"

#include <errno.h>
#include <string.h>

#define INITIAL_BYTES ((size_t)64 << 10)

static centrik_status append_from_stream(window *window, byte_buffer *bytes, size_t count) {
  size_t read_count = 0;
  TRY(byte_buffer_reserve(bytes, count));
  TRY(stream_read(window->stream, bytes->bytes + bytes->size, count, &read_count));
  bytes->size += read_count;
  window->is_at_end = read_count < count;
  return CENTRIK_OK;
}

static centrik_status read_utf16(window *window, size_t count) {
  byte_buffer *encoded = window->encoded;
  TRY(append_from_stream(window, encoded, count));
  size_t capacity = 2 * encoded->size;
  TRY(byte_buffer_reserve(window->text, capacity));
  char *from = encoded->bytes;
  char *to = window->text->bytes + window->text->size;
  if (iconv(window->utf16_converter, &from, &encoded->size, &to, &capacity) == (size_t)-1 &&
      (errno != EINVAL || window->is_at_end)) {
    return FAIL(encoded->error_state, CENTRIK_ERROR_DATA, "%s: the UTF-16 text is corrupt",
                window->name);
  }
  memmove(encoded->bytes, from, encoded->size);
  window->text->size = (size_t)(to - window->text->bytes);
  return CENTRIK_OK;
}

/* Reads until `bytes` unconsumed bytes are buffered or the stream ends. May move the text. */
static centrik_status fill_window(window *window, size_t bytes) {
  byte_buffer *text = window->text;
  if (window->is_at_end || text->size - window->start >= bytes) return CENTRIK_OK;
  window->offset = window_get_offset(window);
  text->size -= window->start;
  memmove(text->bytes, text->bytes + window->start, text->size);
  window->start = 0;
  while (!window->is_at_end && text->size < bytes) {
    size_t count = bytes - text->size;
    TRY(window->utf16_converter ? read_utf16(window, count + 4)
                                : append_from_stream(window, text, count));
  }
  return CENTRIK_OK;
}

/* At the end of the stream, removes a DOS end-of-file character and adds a missing final
 * newline. */
static centrik_status terminate_last_line(window *window) {
  byte_buffer *text = window->text;
  if (!window->is_at_end) return CENTRIK_OK;
  if (text->size > window->start && text->bytes[text->size - 1] == '\x1A') text->size--;
  if (text->size == window->start || text->bytes[text->size - 1] == window->newline) {
    return CENTRIK_OK;
  }
  window->lacks_final_newline = true;
  return byte_buffer_append(text, &window->newline, 1);
}

static void close_converter(void *converter) {
  iconv_close(converter);
}

static centrik_status open_utf16_converter(arena *arena, window *window, const char *encoding) {
  iconv_t converter = iconv_open("UTF-8", encoding);
  if ((intptr_t)converter == -1) {
    return FAIL(arena->error_state, CENTRIK_ERROR_IO, "%s: this system cannot convert UTF-16 text",
                window->name);
  }
  window->utf16_converter = converter;
  TRY(arena_defer(arena, close_converter, converter));
  return byte_buffer_create(arena, &window->encoded);
}

/* Returns CR if it is over twice as frequent as LF, else LF. */
static char detect_newline(const byte_buffer *text) {
  dialect lf_dialect = {.newline = '\n'};
  dialect cr_dialect = {.newline = '\r'};
  const char *end = text->bytes + text->size;
  return count_lines(cr_dialect, text->bytes, end) > 2 * count_lines(lf_dialect, text->bytes, end)
             ? '\r'
             : '\n';
}

centrik_status window_open(arena *arena, const char *name, stream *stream, window *window) {
  *window = (struct window){.name = name, .stream = stream, .line = 1, .stop_offset = INT64_MAX};
  TRY(byte_buffer_create(arena, &window->text));
  TRY(byte_buffer_create(arena, &window->next_text));
  const char *first = stream_peek(stream);
  if (memcmp(first, "\xFF\xFE", 2) == 0) TRY(open_utf16_converter(arena, window, "UTF-16LE"));
  if (memcmp(first, "\xFE\xFF", 2) == 0) TRY(open_utf16_converter(arena, window, "UTF-16BE"));
  TRY(fill_window(window, INITIAL_BYTES));
  const byte_buffer *text = window->text;
  if (memchr(text->bytes, '\0', text->size)) {
    return FAIL(arena->error_state, CENTRIK_ERROR_DATA,
                "%s is not text, nor a .npy or vector file such as .fvecs: it has NUL bytes", name);
  }
  window->has_bom = text->size >= 3 && memcmp(text->bytes, "\xEF\xBB\xBF", 3) == 0;
  window->start = window->has_bom ? 3 : 0;
  window->newline = detect_newline(text);
  return CENTRIK_OK;
}

static const char *find_complete_lines_end(dialect dialect, const char *begin, const char *end) {
  while (end > begin && end[-1] != dialect.newline) end--;
  return end;
}

/* Sets `units` to the complete records or lines, as delimited by find_end, in the next `bytes`
 * bytes. Doubles `bytes` until there is at least one. */
static centrik_status
peek_complete_units(window *window, size_t bytes,
                    const char *(*find_end)(dialect, const char *, const char *), cursor *units) {
  for (;; bytes *= 2) {
    if (bytes > MAX_RECORD_BYTES) bytes = MAX_RECORD_BYTES;
    TRY(fill_window(window, bytes));
    TRY(terminate_last_line(window));
    size_t buffered_size = window->text->size - window->start;
    units->position = window->text->bytes + window->start;
    units->end = find_end(units->dialect, units->position,
                          units->position + (buffered_size < bytes ? buffered_size : bytes));
    if (units->end > units->position || buffered_size == 0) return CENTRIK_OK;
    bool is_rest_of_stream = window->is_at_end && buffered_size <= bytes;
    if (is_rest_of_stream || bytes >= MAX_RECORD_BYTES) {
      return FAIL(window->text->error_state, CENTRIK_ERROR_DATA, "%s, line %lld: %s", window->name,
                  (long long)window->line,
                  is_rest_of_stream
                      ? "a quote is never closed; " IO_OPTION_QUOTES
                        " no reads quotes as ordinary characters"
                      : "a row is longer than the limit of 64 MiB, or a quote is never closed");
    }
  }
}

/* Ends `records` after the last record that starts before `stop`. */
static void truncate_at_stop(window *window, const char *stop, cursor *records) {
  cursor last = *records;
  last.position = find_complete_records_end(last.dialect, last.position, stop);
  if (last.position < stop) cursor_finish_record(&last);
  window->stops_in_quotes = count_lines(last.dialect, stop - 1, last.position) > 1;
  records->end = last.position;
}

centrik_status window_peek_records(window *window, dialect dialect, size_t bytes, cursor *records) {
  const char *position = window->text->bytes + window->start;
  int64_t remaining = window->stop_offset - window_get_offset(window);
  *records = (cursor){.dialect = dialect, .position = position, .end = position};
  if (remaining <= 0) return CENTRIK_OK;
  TRY(peek_complete_units(window, (size_t)min_int64((int64_t)bytes, remaining),
                          find_complete_records_end, records));
  if (records->end - records->position > remaining)
    truncate_at_stop(window, records->position + remaining, records);
  return CENTRIK_OK;
}

centrik_status window_peek_lines(window *window, size_t bytes, cursor *lines) {
  *lines = (cursor){.dialect = {.delimiter = window->newline, .newline = window->newline}};
  return peek_complete_units(window, bytes, find_complete_lines_end, lines);
}

int64_t window_get_line_number(const window *window, const char *position) {
  dialect dialect = {.newline = window->newline};
  return window->line + count_lines(dialect, window->text->bytes + window->start, position);
}

void window_consume(window *window, const char *to) {
  size_t start = (size_t)(to - window->text->bytes);
  window->line = window_get_line_number(window, to);
  window->start = start;
}

centrik_status window_read_ahead(window *window, const char *to, size_t bytes) {
  struct window next = *window;
  next.text = window->next_text;
  next.start = next.text->size = 0;
  TRY(byte_buffer_append(next.text, to, (size_t)(window->text->bytes + window->text->size - to)));
  window->next_offset = window->offset + (to - window->text->bytes);
  TRY(fill_window(
      &next, (size_t)clamp_int64(window->stop_offset - window->next_offset, 0, (int64_t)bytes)));
  window->next_line = window_get_line_number(window, to);
  window->next_is_at_end = next.is_at_end;
  return CENTRIK_OK;
}

void window_advance(window *window) {
  byte_buffer *consumed = window->text;
  window->text = window->next_text;
  window->next_text = consumed;
  window->start = 0;
  window->offset = window->next_offset;
  window->line = window->next_line;
  window->is_at_end = window->next_is_at_end;
}

bool window_ends_at(const window *window, const char *position) {
  return window->is_at_end && position == window->text->bytes + window->text->size;
}

centrik_status window_skip_lines(window *window, int64_t count) {
  while (count > 0) {
    cursor lines;
    TRY(window_peek_lines(window, INITIAL_BYTES, &lines));
    if (lines.position == lines.end) break;
    for (; count > 0 && lines.position < lines.end; lines.position++)
      count -= *lines.position == window->newline;
    window_consume(window, lines.position);
  }
  return CENTRIK_OK;
}

centrik_status window_seek_line(window *window, int64_t offset) {
  window->offset = offset - 1;
  window->start = window->text->size = 0;
  window->is_at_end = false;
  TRY(stream_seek(window->stream, window->offset));
  return window_skip_lines(window, 1);
}

centrik_status window_scan_to_offset(window *window, dialect dialect, int64_t offset) {
  int64_t stop = window->stop_offset;
  window->stop_offset = offset;
  for (cursor records;; window_consume(window, records.end)) {
    TRY(window_peek_records(window, dialect, CHUNK_BYTES, &records));
    if (records.position == records.end) break;
  }
  window->stop_offset = stop;
  window->stops_in_quotes = false;
  return CENTRIK_OK;
}
