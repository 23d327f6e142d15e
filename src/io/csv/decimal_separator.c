#include "io/csv/decimal_separator.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define EXTENDED_SAMPLE_BYTES ((size_t)4 << 20)
#define DECISIVE_MARGIN 1000 /* of votes, at which counting stops */

typedef struct separator_votes {
  int64_t point, comma; /* fields that parse with only this decimal separator */
  /* The first field that parses with both, such as 1,200; one with a comma takes precedence. */
  field ambiguous;
  /* Sets of columns, as bits modulo 64. */
  uint64_t small_integer_columns; /* have an integer from 1 to 999 */
  uint64_t trailing_zero_columns; /* have an ambiguous field that ends in 0 */
} separator_votes;

static bool contains(const field *field, char character) {
  return field->begin && memchr(field->begin, character, field_get_length(field));
}

static void add_vote(separator_votes *votes, const field *field, uint64_t column_bit) {
  bool has_comma = contains(field, ',');
  if (!has_comma && !contains(field, '.')) {
    if (field_get_length(field) <= 3 && *field->begin >= '1' && *field->begin <= '9')
      votes->small_integer_columns |= column_bit;
    return;
  }
  double point_value = 0, comma_value = 0;
  field_parse(field, '.', &point_value);
  field_parse(field, ',', &comma_value);
  votes->point += !isnan(point_value) && isnan(comma_value);
  votes->comma += isnan(point_value) && !isnan(comma_value);
  if (isnan(point_value) || isnan(comma_value)) return;
  if (field->end[-1] == '0') votes->trailing_zero_columns |= column_bit;
  if (!votes->ambiguous.begin || (has_comma && !contains(&votes->ambiguous, ',')))
    votes->ambiguous = *field;
}

static separator_votes count_votes(cursor records, int64_t *column_count) {
  separator_votes votes = {0};
  records.end = find_complete_records_end(records.dialect, records.position, records.end);
  for (int64_t column = 0;
       records.position < records.end && llabs(votes.point - votes.comma) < DECISIVE_MARGIN;) {
    field field = cursor_read_field(&records);
    add_vote(&votes, &field, UINT64_C(1) << column++ % 64);
    if (!records.record_ended) continue;
    *column_count = column;
    column = 0;
  }
  return votes;
}

/* Decides where every number with a separator, such as 1.200 or 1,200, has two readings. */
static centrik_status resolve_ambiguity(const read_context *context, const window *window,
                                        const separator_votes *votes, char delimiter,
                                        char *separator) {
  bool is_comma = contains(&votes->ambiguous, ',');
  /* No format with decimals writes both 850 and 1.200: it pads both, or neither. */
  bool suggests_grouping = (votes->small_integer_columns & votes->trailing_zero_columns) != 0;
  if (!is_comma && delimiter != ';' && (!suggests_grouping || delimiter == ',' || delimiter == ' '))
    return CENTRIK_OK;
  const char *subject =
      arena_format(context->arena, "%s, line %lld: the %s in '%.*s'", window->name,
                   (long long)window_get_line_number(window, votes->ambiguous.begin),
                   is_comma ? "comma" : "point", (int)field_get_length(&votes->ambiguous),
                   votes->ambiguous.begin);
  if (!subject) return CENTRIK_ERROR_MEMORY;
  if (is_comma ? delimiter == ',' : delimiter == ';' && suggests_grouping) {
    *separator = is_comma ? '.' : ',';
    return ADD_NOTE(context,
                    "%s is taken to group thousands; " IO_OPTION_DECIMAL
                    " %c reads it as the decimal separator",
                    subject, is_comma ? ',' : '.');
  }
  if (is_comma && delimiter == ';' && !suggests_grouping) {
    *separator = ',';
    return ADD_NOTE(context,
                    "%s is taken as the decimal separator; " IO_OPTION_DECIMAL " . reads thousands",
                    subject);
  }
  return FAIL_DATA(context,
                   "%s may group thousands or be the decimal separator; give " IO_OPTION_DECIMAL
                   " . or " IO_OPTION_DECIMAL " ,",
                   subject);
}

/* Semicolons come from locales with either separator, so the default of a point is unsupported.
 * Counts the votes again from the first line that has a point or a comma, in a longer sample. */
static centrik_status count_later_votes(window *window, dialect dialect, size_t sample_size,
                                        separator_votes *votes) {
  cursor lines;
  int64_t column_count = 0;
  TRY(window_peek_lines(window, EXTENDED_SAMPLE_BYTES, &lines));
  const char *first = lines.end;
  for (const char *mark = ".,"; *mark; mark++) {
    const char *found = memchr(lines.position, *mark, (size_t)(first - lines.position));
    if (found) first = found;
  }
  lines.dialect = dialect;
  lines.position = find_complete_records_end(dialect, lines.position, first);
  if ((size_t)(lines.end - first) > sample_size) lines.end = first + sample_size;
  *votes = count_votes(lines, &column_count);
  return CENTRIK_OK;
}

centrik_status detect_decimal_separator(const read_context *context, window *window, cursor lines,
                                        char *separator) {
  const char *option_value = context->options->decimal;
  if (option_value) {
    *separator = *option_value;
    if (strcmp(option_value, ".") == 0 || strcmp(option_value, ",") == 0) return CENTRIK_OK;
    return FAIL_OPTION(context, IO_OPTION_DECIMAL " takes '.' or ',', not '%s'", option_value);
  }
  int64_t column_count = 0;
  char delimiter = lines.dialect.delimiter;
  separator_votes votes = count_votes(lines, &column_count);
  if (delimiter == ';' && !votes.point && !votes.comma && !votes.ambiguous.begin)
    TRY(count_later_votes(window, lines.dialect, (size_t)(lines.end - lines.position), &votes));
  if (votes.point || votes.comma) *separator = votes.comma > votes.point ? ',' : '.';
  if (*separator || !votes.ambiguous.begin) return CENTRIK_OK;
  /* In a single column, the default delimiter is no evidence for a point. */
  if (column_count == 1 && delimiter == ',' && !contains(&votes.ambiguous, ',')) delimiter = '\0';
  return resolve_ambiguity(context, window, &votes, delimiter, separator);
}
