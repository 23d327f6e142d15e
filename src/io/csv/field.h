/* One field of delimited text, and its value. */
#ifndef CENTRIK_IO_CSV_FIELD_H
#define CENTRIK_IO_CSV_FIELD_H

#include "io/file/byte_buffer.h"

/* A range of the input text, without enclosing quotes and whitespace. */
typedef struct field {
  const char *begin;
  const char *end;
  bool is_quoted;
  bool has_stray_quote; /* text follows a quote that closed on a later line */
} field;

typedef enum field_kind {
  FIELD_MISSING,
  FIELD_NUMBER,           /* including infinity */
  FIELD_FORMATTED_NUMBER, /* a number with grouped digits, a currency, a percent sign or parentheses
                           */
  FIELD_PLACEHOLDER,      /* such as None or #DIV/0!: missing among numbers, and text among text */
  FIELD_TEXT
} field_kind;

/* Returns the kind of `field`, and sets *value to its number or to NaN. */
field_kind field_parse(const field *field, char decimal_separator, double *value);

/* As field_parse, but returns FIELD_NUMBER for a number in any format and with either
 * decimal separator. */
field_kind field_classify(const field *field);

/* Returns whether the field is true or false, in any case. If so, sets *value to 1 or 0. */
bool field_parse_boolean(const field *field, double *value);

/* Returns whether the field is a unit of measurement, such as kg, m/s or [ppm]. */
bool field_is_unit(const field *field);

/* Returns whether the field is a label such as "Total", which marks a spreadsheet's row of sums. */
bool field_is_total_label(const field *field);

static inline size_t field_get_length(const field *field) {
  return (size_t)(field->end - field->begin);
}

/* Appends the field as NUL-terminated UTF-8, with doubled quotes unescaped. Text that is not
 * valid UTF-8 is decoded as Windows-1252. Thread-safe. */
centrik_status field_append_text(byte_buffer *buffer, const field *field);

/* As field_append_text, but 7.0 becomes 7: programs that store all columns as reals write
 * integer names that way. Any other number gets a point in place of decimal_separator. */
centrik_status field_append_name(byte_buffer *buffer, const field *field, char decimal_separator);

/* Returns whether a spreadsheet evaluates text that starts with `first` as a formula. */
bool is_formula_prefix(char first);

/* Skips the apostrophe with which writer_put_csv_field escapes a formula, if `text` has one. */
static inline const char *skip_formula_escape(const char *text) {
  return text + (text[0] == '\'' && is_formula_prefix(text[1]));
}

static inline void field_skip_formula_escape(field *field) {
  if (field_get_length(field) > 1) field->begin = skip_formula_escape(field->begin);
}

#endif
