#include "cli/report/text.h"

#include "base/numbers.h"
#include "io/file/utf8.h"
#include "io/format/option_ids.h"

#include <math.h>
#include <stdarg.h>
#include <string.h>

#define LINE_WIDTH 100
#define COLUMN_GAP 2

/* Matches controls, line and paragraph separators, bidirectional controls, and noncharacters. */
static bool is_unsafe_character(uint32_t code_point) {
  static const uint32_t ranges[][2] = {{0, 0x1F},        {0x7F, 0x9F},     {0x61C, 0x61C},
                                       {0x200E, 0x200F}, {0x2028, 0x202E}, {0x2066, 0x2069},
                                       {0xFDD0, 0xFDEF}};
  for (int i = 0; i < COUNT_OF(ranges); i++) {
    if (code_point >= ranges[i][0] && code_point <= ranges[i][1]) return true;
  }
  return (code_point & 0xFFFE) == 0xFFFE;
}

/* Consumes one character of the text [*position, end), and returns the bytes to show for it. */
static const char *consume_character(const char **position, const char *end, size_t *size) {
  const char *character = *position;
  uint32_t code_point = 0;
  int length = decode_utf8(character, end, &code_point);
  bool is_replaced = length == 0 || is_unsafe_character(code_point);
  *position += length ? length : 1;
  *size = is_replaced ? 1 : (size_t)length;
  return !is_replaced ? character : length ? " " : "?";
}

void copy_sanitized(char *output, size_t output_size, const char *text) {
  size_t used = 0, size = 0;
  for (const char *end = text + strlen(text); text < end; used += size) {
    const char *bytes = consume_character(&text, end, &size);
    if (used + size >= output_size) break;
    memcpy(output + used, bytes, size);
  }
  output[used] = '\0';
}

static void print_text(FILE *stream, const char *text, bool keep_line_breaks) {
  size_t size = 0;
  for (const char *end = text + strlen(text); text < end;) {
    bool is_line_break = keep_line_breaks && *text == '\n';
    const char *bytes = consume_character(&text, end, &size);
    fwrite(is_line_break ? "\n" : bytes, 1, size, stream);
  }
}

void print_sanitized(FILE *stream, const char *text) {
  print_text(stream, text, false);
}

void print_message(const char *prefix, const char *message) {
  fputs(prefix, stderr);
  print_text(stderr, message, true);
  fputc('\n', stderr);
}

void print_io_message(const char *prefix, const char *message) {
  error_state spelled;
  spell_option_ids(message, (option_spelling){"--", '-'}, spelled.message, sizeof spelled.message);
  print_message(prefix, spelled.message);
}

number_text format_number(double value, int digits) {
  number_text number;
  if (fabs(value) >= pow(10, digits - 1) && fabs(value) < 1e15) {
    snprintf(number.text, sizeof number.text, "%.0f", value);
  } else {
    snprintf(number.text, sizeof number.text, "%.*g", digits, value);
  }
  return number;
}

number_text format_duration(double seconds) {
  number_text duration;
  double unit = seconds < 90 ? 1 : seconds < 90 * 60 ? 60 : 3600;
  const char *name = unit == 1 ? "s" : unit == 60 ? "min" : "h";
  snprintf(duration.text, sizeof duration.text, "%.20s %s", format_number(seconds / unit, 2).text,
           name);
  return duration;
}

centrik_status grid_create(arena *arena, int64_t rows, int64_t max_column_count, grid *grid) {
  *grid = (struct grid){.arena = arena, .line_count = rows + 1};
  ALLOCATE(arena, grid->cells, grid->line_count * max_column_count);
  return CENTRIK_OK;
}

void grid_add(grid *grid, const char *format, ...) {
  char text[256];
  va_list values;
  va_start(values, format);
  vsnprintf(text, sizeof text, format, values);
  va_end(values);
  const char *copy = arena_format(grid->arena, "%s", text);
  grid->cells[grid->cell_count++] = copy;
  if (!copy) grid->has_failed = true;
}

/* Returns the number of UTF-8 code points. */
static int get_text_width(const char *text) {
  int width = 0;
  for (; *text; text++) width += (*text & 0xC0) != 0x80;
  return width;
}

static void print_cell(FILE *stream, const char *text, int width) {
  fprintf(stream, "%*s", width - get_text_width(text), "");
  print_sanitized(stream, text);
}

static void print_columns(const grid *grid, FILE *stream, const int *widths, int64_t first,
                          int64_t end) {
  fputc('\n', stream);
  for (int64_t line = 0; line < grid->line_count; line++) {
    print_cell(stream, grid->cells[line], widths[0]);
    for (int64_t column = first; column < end; column++) {
      print_cell(stream, grid->cells[column * grid->line_count + line],
                 COLUMN_GAP + widths[column]);
    }
    fputc('\n', stream);
  }
}

centrik_status grid_print(const grid *grid, FILE *stream) {
  if (grid->has_failed) return CENTRIK_ERROR_MEMORY;
  int64_t columns = grid->cell_count / grid->line_count;
  int *widths = NULL;
  ALLOCATE(grid->arena, widths, columns);
  for (int64_t cell = 0; cell < grid->cell_count; cell++) {
    int *width = &widths[cell / grid->line_count];
    *width = (int)max_int64(*width, get_text_width(grid->cells[cell]));
  }
  for (int64_t first = 1, end = 1; first < columns; first = end) {
    int used = widths[0] + COLUMN_GAP + widths[end++];
    for (; end < columns && used + COLUMN_GAP + widths[end] <= LINE_WIDTH; end++) {
      used += COLUMN_GAP + widths[end];
    }
    print_columns(grid, stream, widths, first, end);
  }
  return CENTRIK_OK;
}
