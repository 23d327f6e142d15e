/* Formats text for a terminal: sanitized messages, numbers and tables. */
#ifndef CENTRIK_CLI_REPORT_TEXT_H
#define CENTRIK_CLI_REPORT_TEXT_H

#include "base/arena.h"

#include <stdio.h>

/* Prints `text`, which may come from an input file, as valid UTF-8: a space replaces each control
 * character, bidirectional control and noncharacter, and "?" each invalid byte. */
void print_sanitized(FILE *stream, const char *text);

/* As print_sanitized, into output_size >= 1 bytes. Truncates between characters. */
void copy_sanitized(char *output, size_t output_size, const char *text);

/* Prints `prefix`, the sanitized `message` with its line breaks, and a newline on stderr. */
void print_message(const char *prefix, const char *message);

/* As print_message, with the option ids of src/io spelled as command-line options. */
void print_io_message(const char *prefix, const char *message);

static inline const char *get_plural_suffix(int64_t count) {
  return count == 1 ? "" : "s";
}

typedef struct number_text {
  char text[32];
} number_text;

/* Formats `value` with `digits` significant digits; a larger value below 1e15 gets all integer
 * digits and no exponent. */
number_text format_number(double value, int digits);

/* Returns text such as "40 s" or "3 min". */
number_text format_duration(double seconds);

/* A table that is filled a column at a time, heading first. */
typedef struct grid {
  arena *arena;
  int64_t line_count;
  int64_t cell_count; /* cells so far */
  const char **cells;
  bool has_failed; /* an allocation failed; grid_print reports it */
} grid;

centrik_status grid_create(arena *arena, int64_t rows, int64_t max_column_count, grid *grid);
void grid_add(grid *grid, const char *format, ...) PRINTF_LIKE(2);

/* Prints the table. Columns that exceed the line width continue below, with the first column
 * repeated. */
centrik_status grid_print(const grid *grid, FILE *stream);

#endif
