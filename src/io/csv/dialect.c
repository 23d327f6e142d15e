
#include "io/csv/dialect.h"

#include "io/csv/decimal_separator.h"

#include <string.h>

#define SAMPLE_BYTES ((size_t)64 << 10)
#define SAMPLE_RECORDS 200

/* The result of splitting the sample at one candidate delimiter. */
typedef struct delimiter_score {
  int64_t field_count;  /* the most frequent count among records that have a number */
  int64_t digit_count;  /* in the numeric fields of those records */
  int64_t text_count;   /* text fields in those records */
  int64_t record_count; /* of those records */
} delimiter_score;

static int64_t count_field_digits(const field *field) {
  int64_t digits = 0;
  for (const char *position = field->begin; position < field->end; position++)
    digits += *position >= '0' && *position <= '9';
  return digits;
}

static delimiter_score score_delimiter(cursor lines, char delimiter) {
  lines.dialect.delimiter = delimiter;
  lines.end = find_complete_records_end(lines.dialect, lines.position, lines.end);
  delimiter_score records[SAMPLE_RECORDS] = {0};
  int count = 0;
  int64_t empty_row_count = 0;
  for (; count < SAMPLE_RECORDS && cursor_find_record(&lines, &empty_row_count); count++) {
    for (; !lines.record_ended; records[count].field_count++) {
      field field = cursor_read_field(&lines);
      field_kind kind = field_classify(&field);
      if (kind == FIELD_NUMBER) records[count].digit_count += count_field_digits(&field);
      records[count].text_count += kind == FIELD_TEXT;
    }
  }
  delimiter_score best = {0};
  int max_votes = 0;
  for (int i = 0; i < count; i++) {
    delimiter_score score = {.field_count = records[i].field_count};
    int votes = 0;
    for (int j = 0; j < count; j++) {
      if (records[j].field_count != score.field_count) continue;
      votes += records[j].digit_count > 0 ? SAMPLE_RECORDS : 1;
      score.record_count++;
      score.digit_count += records[j].digit_count;
      if (records[j].digit_count > 0) score.text_count += records[j].text_count;
    }
    if (votes > max_votes || (votes == max_votes && score.field_count > best.field_count)) {
      best = score;
      max_votes = votes;
    }
  }
  return best;
}

/* Returns the delimiter that leaves the most digits in numeric fields. Spaces also occur inside
 * fields, so a space replaces another delimiter only if it yields no more text fields, or if few
 * records contain the other. `delimiter` is the result for a single column. */
static char detect_delimiter(cursor lines, char delimiter) {
  delimiter_score best = {.digit_count = -1};
  bool is_one_line = count_lines(lines.dialect, lines.position, lines.end) == 1;
  for (const char *candidate = "\t;|, "; *candidate; candidate++) {
    delimiter_score score = score_delimiter(lines, *candidate);
    if (score.field_count < 2 || score.digit_count <= best.digit_count) continue;
    if (*candidate == ' ' && best.field_count > 0 && (best.digit_count > 0 || is_one_line) &&
        score.text_count > best.text_count && score.record_count <= 4 * best.record_count)
      continue;
    best = score;
    delimiter = *candidate;
  }
  return delimiter;
}

static centrik_status parse_delimiter(const read_context *context, const char *option_value,
                                      char *delimiter) {
  if (strcmp(option_value, "\\t") == 0 || strcmp(option_value, "tab") == 0) option_value = "\t";
  if (strcmp(option_value, "space") == 0) option_value = " ";
  if (strlen(option_value) != 1 || !is_valid_delimiter(*option_value)) {
    return FAIL_OPTION(context,
                       IO_OPTION_DELIMITER
                       " takes 'tab', 'space' or one character that is not a quote or "
                       "part of a number, not '%s'",
                       option_value);
  }
  *delimiter = *option_value;
  return CENTRIK_OK;
}

/* Returns whether quotes are ordinary characters: a field that starts with one is not closed on
 * its line, although every line splits into the same count of fields, one of them a number. Only
 * writers of tab- and space-delimited text omit quoting. */
static bool has_literal_quotes(cursor lines) {
  if (!strchr("\t ", lines.dialect.delimiter) ||
      !memchr(lines.position, '"', (size_t)(lines.end - lines.position)))
    return false;
  lines.dialect.quotes = QUOTES_NO;
  int64_t row_field_count = 0, empty_row_count = 0;
  bool has_open_quote = false;
  for (int line = 0; cursor_find_record(&lines, &empty_row_count); line++) {
    int64_t field_count = 0;
    bool is_open = false, has_number = false;
    for (; !lines.record_ended; field_count++) {
      field field = cursor_read_field(&lines);
      bool opens = !is_open && *field.begin == '"';
      is_open =
          (is_open || opens) && !memchr(field.begin + opens, '"', field_get_length(&field) - opens);
      has_number = has_number || field_classify(&field) == FIELD_NUMBER;
    }
    has_open_quote |= is_open;
    if (line > 0 && (!has_number || (line > 1 && field_count != row_field_count))) return false;
    row_field_count = field_count;
  }
  return has_open_quote;
}

/* Peeks at least 16 lines, unless the file ends or they exceed MAX_RECORD_BYTES / 4. */
static centrik_status sample_lines(window *window, cursor *lines) {
  for (size_t bytes = SAMPLE_BYTES;; bytes *= 2) {
    TRY(window_peek_lines(window, bytes, lines));
    if (count_lines(lines->dialect, lines->position, lines->end) >= 16 ||
        bytes >= MAX_RECORD_BYTES / 4 || window_ends_at(window, lines->end)) {
      return CENTRIK_OK;
    }
  }
}

centrik_status detect_dialect(const read_context *context, window *window, known_dialect known,
                              text_layout *text) {
  const table_options *options = context->options;
  if (options->has_skip_lines) TRY(window_skip_lines(window, options->skip_lines));
  cursor lines;
  TRY(sample_lines(window, &lines));
  const char *option_value = options->delimiter;
  char declared[2] = "";
  if (lines.end - lines.position > 5 &&
      memcmp(lines.position, "sep=", 4) == 0) { /* Excel's delimiter declaration */
    declared[0] = lines.position[4];
    if (!option_value) option_value = declared;
    TRY(window_skip_lines(window, 1));
    TRY(sample_lines(window, &lines));
  }
  lines.dialect.quotes = (uint8_t)options->quotes;
  if (option_value) {
    TRY(parse_delimiter(context, option_value, &lines.dialect.delimiter));
  } else {
    lines.dialect.delimiter = detect_delimiter(
        lines, (char)(known.delimiter && known.delimiter != ' ' ? known.delimiter : ','));
  }
  if (options->quotes == QUOTES_DETECT && has_literal_quotes(lines)) {
    lines.dialect.quotes = QUOTES_NO;
    TRY(ADD_NOTE(context,
                 "%s: quotes are unbalanced, and are read as ordinary characters; " IO_OPTION_QUOTES
                 " yes lets them enclose fields",
                 window->name));
  }
  char *separator = &text->known_dialect.decimal_separator;
  text->known_dialect.delimiter = lines.dialect.delimiter;
  if (known.delimiter == lines.dialect.delimiter) *separator = known.decimal_separator;
  TRY(detect_decimal_separator(context, window, lines, separator));
  text->dialect = lines.dialect;
  text->dialect.decimal_separator = *separator == ',' ? ',' : '.';
  return CENTRIK_OK;
}
