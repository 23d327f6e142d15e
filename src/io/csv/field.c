/* Parses a field as a number, in any supported format. */
#include "io/csv/field.h"

#include "io/file/number.h"

#include <math.h>
#include <string.h>
#include <strings.h>

#define MAX_FORMATTED_BYTES 64

/* Currency signs, the percent sign and spaces: each in UTF-8, then in Windows-1252 if it exists
 * there. */
static const char *const affixes[] = {"$",        "US$",  "R$",           "%", "€", "\x80", "£",
                                      "\xA3",     "¥",    "\xA5",         "₹", "₩", "₽",  " ",
                                      "\xC2\xA0", "\xA0", "\xE2\x80\xAF", NULL};
static const char *const group_separators[] = {
    ",", ".", "'", "’", " ", "\xC2\xA0", "\xA0", "\xE2\x80\xAF", NULL};
static const char *const minus_signs[] = {"-", "−", "–", "\x96", NULL};
static const char *const missing_words[] = {"NA",   "N/A",  "NaN",  "null", "?",
                                            "#N/A", "<NA>", "-nan", NULL};
static const char *const placeholders[] = {
    "\\N",    "None",    "-",       "–",     "—",     ".",      "..",     "n.a.", "missing",
    "(null)", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!", "#NV",  NULL};
static const char *const infinite_words[] = {"inf",       "+inf",      "-inf", "infinity",
                                             "+infinity", "-infinity", NULL};

static inline bool is_one_of(const field *field, const char *const *words) {
  size_t length = field_get_length(field);
#pragma GCC unroll 32 /* the first bytes become constants */
  for (; *words; words++) {
    if ((**words | 0x20) != (*field->begin | 0x20) || strlen(*words) != length) continue;
    if (strncasecmp(*words, field->begin, length) == 0) return true;
  }
  return false;
}

/* Advances rest->begin past the first of `prefixes` that matches, and returns whether one did. */
static bool skip_prefix(field *rest, const char *const *prefixes) {
  for (; *prefixes && rest->begin < rest->end; prefixes++) {
    if (**prefixes != *rest->begin) continue;
    size_t length = strlen(*prefixes);
    if (length > field_get_length(rest) || memcmp(*prefixes, rest->begin, length) != 0) continue;
    rest->begin += length;
    return true;
  }
  return false;
}

static void skip_affixes(field *rest) {
  while (skip_prefix(rest, affixes)) continue;
}

static size_t count_digits(const field *rest) {
  size_t count = 0;
  while (count < field_get_length(rest) && rest->begin[count] >= '0' && rest->begin[count] <= '9') {
    count++;
  }
  return count;
}

/* Copies `rest` to `plain` without digit group separators, as in 1,200 or 1,20,000. Returns the
 * length, or 0 if the last group does not have three digits. */
static size_t copy_ungrouped(field rest, char decimal_separator, char *plain) {
  size_t digits = count_digits(&rest);
  bool may_group = digits >= 1 && digits <= 3 && *rest.begin != '0';
  size_t length = 0;
  size_t last_group = 3;
  while (may_group) {
    memcpy(plain + length, rest.begin, digits);
    length += digits;
    rest.begin += digits;
    field next = rest;
    if (!skip_prefix(&next, group_separators) || *rest.begin == decimal_separator) break;
    digits = count_digits(&next);
    if (digits != 3 && (digits != 2 || *rest.begin != ',')) break;
    last_group = digits;
    rest = next;
  }
  memcpy(plain + length, rest.begin, field_get_length(&rest));
  return last_group == 3 ? length + field_get_length(&rest) : 0;
}

/* Parses a number with affixes, digit groups, a Unicode minus sign, or parentheses for negation. */
static bool parse_formatted_number(field rest, char decimal_separator, double *value) {
  size_t length = field_get_length(&rest);
  if (length > MAX_FORMATTED_BYTES) return false;
  /* Most text starts with a letter, which only the affixes US$ and R$ do. */
  if (length > 0 && (unsigned)((*rest.begin | 0x20) - 'a') < 26 && !strchr("UR", *rest.begin))
    return false;
  const char *begin = rest.begin;
  skip_affixes(&rest);
  bool negative = field_get_length(&rest) > 2 && *rest.begin == '(' && rest.end[-1] == ')';
  rest.begin += negative;
  rest.end -= negative;
  negative = negative || skip_prefix(&rest, minus_signs);
  const char *sign_end = rest.begin;
  skip_affixes(&rest);
  if (negative && rest.begin == rest.end) { /* the accounting format writes zero as $- or - € */
    *value = 0;
    return rest.begin > sign_end ||
           !skip_prefix(&(field){.begin = begin, .end = sign_end}, minus_signs);
  }
  char plain[MAX_FORMATTED_BYTES];
  field tail = {.end = plain + copy_ungrouped(rest, decimal_separator, plain)};
  tail.begin = scan_number(plain, tail.end, decimal_separator, value);
  if (!tail.begin || (negative && *plain == '-')) return false;
  skip_affixes(&tail);
  if (negative) *value = -*value;
  return tail.begin == tail.end;
}

field_kind field_parse(const field *field, char decimal_separator, double *value) {
  if (scan_number(field->begin, field->end, decimal_separator, value) == field->end)
    return FIELD_NUMBER;
  if (parse_formatted_number(*field, decimal_separator, value)) return FIELD_FORMATTED_NUMBER;
  *value = NAN;
  if (field->begin == field->end || is_one_of(field, missing_words)) return FIELD_MISSING;
  if (is_one_of(field, placeholders)) return FIELD_PLACEHOLDER;
  if (!is_one_of(field, infinite_words)) return FIELD_TEXT;
  *value = *field->begin == '-' ? -INFINITY : INFINITY;
  return FIELD_NUMBER;
}

field_kind field_classify(const field *field) {
  double value = 0;
  field_kind kind = field_parse(field, '.', &value);
  if (kind == FIELD_TEXT && memchr(field->begin, ',', field_get_length(field))) {
    kind = field_parse(field, ',', &value);
  }
  return kind == FIELD_FORMATTED_NUMBER ? FIELD_NUMBER : kind;
}

bool field_parse_boolean(const field *field, double *value) {
  static const char *const words[] = {"true", "false", NULL};
  if (!is_one_of(field, words)) return false;
  *value = field_get_length(field) == strlen("true");
  return true;
}

bool field_is_unit(const field *field) {
  static const char *const units[] = {
      "m",      "mm",    "cm",      "km",      "nm",    "um",   "ft",    "in",    "mi",  "g",
      "mg",     "kg",    "t",       "lb",      "lbs",   "s",    "ms",    "sec",   "min", "h",
      "hr",     "d",     "yr",      "l",       "ml",    "K",    "C",     "F",     "V",   "mV",
      "A",      "mA",    "W",       "kW",      "kWh",   "J",    "N",     "Hz",    "Pa",  "hPa",
      "kPa",    "bar",   "psi",     "dB",      "mol",   "ppm",  "ppb",   "rpm",   "mph", "deg",
      "degC",   "rad",   "m2",      "m3",      "USD",   "EUR",  "GBP",   "count", "pcs", "percent",
      "meters", "grams", "seconds", "minutes", "hours", "days", "years", NULL};
  size_t length = field_get_length(field);
  if (length == 0 || length > 24) return false;
  if (strchr("([", *field->begin) && strchr(")]", field->end[-1])) return true;
  for (const char *position = field->begin; position < field->end; position++) {
    if (strchr("/%^$", *position) || (length <= 6 && (*position & 0x80))) return true;
  }
  return is_one_of(field, units);
}

bool field_is_total_label(const field *field) {
  static const char *const words[] = {"total", "total:", "totals", "grand total", "sum", NULL};
  return is_one_of(field, words);
}
