#include "io/csv/row_parser.h"

#include "io/csv/short_number.h"

#include <string.h>

#define MAX_QUOTED_BYTES 40 /* of a field in an error message */

typedef struct row_parser {
  row_batch *batch;
  cursor text;
  const char *text_begin;
} row_parser;

/* Fails because `field` is not a number. batch->ids is used as scratch space. */
static centrik_status reject_text_field(const row_parser *parser, int64_t column, field field) {
  row_batch *batch = parser->batch;
  bool has_other_separator = field_classify(&field) == FIELD_NUMBER;
  bool is_long = field_get_length(&field) > MAX_QUOTED_BYTES;
  if (is_long) field.end = field.begin + MAX_QUOTED_BYTES;
  while (is_long && field.end > field.begin && (*field.end & 0xC0) == 0x80) field.end--;
  batch->ids->size = 0;
  TRY(field_append_text(batch->ids, &field));
  for (char *byte = batch->ids->bytes; *byte; byte++) {
    if ((unsigned char)*byte < ' ') *byte = ' ';
  }
  const char *reason = parser->text.dialect.decimal_separator == '.'
                           ? ", as the file's decimal separator is a point"
                           : ", as the file's decimal separator is a comma";
  const char *hint = row_batch_get_text_hint(batch, column);
  if (batch->kind <= TABLE_UNIT_VECTORS && batch->source->roles[column] >= 0 &&
      batch->source->schema.traits[column] & TRAIT_BOOLEAN) {
    return FAIL_ROW(batch, column, "'%s%s' is not true or false, as the first rows are%s",
                    batch->ids->bytes, is_long ? "..." : "", hint);
  }
  return FAIL_ROW(batch, column, "'%s%s' is not a number%s", batch->ids->bytes,
                  is_long ? "..." : "", has_other_separator ? reason : hint);
}

/* Appends a node, group or category. In a column of text, a comma is no decimal separator. */
static centrik_status append_name(const row_parser *parser, byte_buffer *names, int64_t column,
                                  const field *field) {
  if (parser->batch->source->schema.types[column] == COLUMN_TEXT)
    return field_append_name(names, field, '.');
  return field_append_name(names, field, parser->text.dialect.decimal_separator);
}

static centrik_status parse_id(const row_parser *parser, int64_t column, const field *field) {
  row_batch *batch = parser->batch;
  if (batch->kind != TABLE_EDGES) return field_append_text(batch->ids, field);
  if (field_get_length(field) == 0) return FAIL_ROW(batch, column, "the node is missing");
  return append_name(parser, batch->ids, column, field);
}

/* Returns whether a quoted field spans lines that would be rows if its quotes were ordinary
 * characters: each line break in it comes with the delimiters of one row, and with a number. */
static bool encloses_rows(const row_parser *parser, const field *quoted) {
  cursor text = {
      .dialect = parser->text.dialect, .position = quoted->begin - 1, .end = parser->text.end};
  if (text.dialect.quotes != QUOTES_DETECT) return false;
  /* Trimming may have removed a delimiter or a line break next to a quote. */
  const char *closing = quoted->end;
  while (*text.position != '"') text.position--;
  while (*closing != '"') closing++;
  if (!memchr(text.position, text.dialect.newline, (size_t)(closing - text.position))) return false;
  text.dialect.quotes = QUOTES_NO;
  int64_t line_count = 0, field_count = 0, number_count = 0;
  for (field field = cursor_read_field(&text); field.end <= closing;
       field = cursor_read_field(&text)) {
    field_count++;
    line_count += text.record_ended;
    number_count += field_classify(&field) == FIELD_NUMBER;
  }
  return number_count >= line_count &&
         field_count == line_count * parser->batch->source->schema.column_count;
}

/* Appends the name of a category, and sets *value to 0; or to NaN if it is missing. */
static centrik_status parse_category(const row_parser *parser, int64_t column, field field,
                                     double *value) {
  row_batch *batch = parser->batch;
  field_kind kind = field_classify(&field);
  bool is_missing = kind == FIELD_MISSING || (kind == FIELD_PLACEHOLDER &&
                                              batch->source->schema.types[column] < COLUMN_TEXT);
  *value = is_missing ? NAN : 0;
  if (is_missing) return CENTRIK_OK;
  field_skip_formula_escape(&field);
  double boolean = 0;
  if (!field_parse_boolean(&field, &boolean))
    return append_name(parser, batch->categories, column, &field);
  const char *name = boolean ? "true" : "false";
  return byte_buffer_append_string(batch->categories, name, strlen(name));
}

/* A column that is empty in the sample may be boolean too. */
static bool may_be_boolean(const row_batch *batch, int64_t column) {
  const table_schema *schema = &batch->source->schema;
  return batch->kind <= TABLE_UNIT_VECTORS && batch->source->roles[column] >= 0 &&
         ((schema->traits[column] & TRAIT_BOOLEAN) || schema->types[column] == COLUMN_EMPTY);
}

/* The general path, for one field with any role and any quoting. */
static centrik_status parse_field(row_parser *parser, int64_t column, pending_row *row) {
  row_batch *batch = parser->batch;
  field field = cursor_read_field(&parser->text);
  int64_t role = batch->source->roles[column];
  if (field.has_stray_quote || (field.is_quoted && role < 0 && encloses_rows(parser, &field))) {
    return FAIL_ROW(batch, column,
                    "a quote opens here and runs into a later row; " IO_OPTION_QUOTES
                    " no reads quotes as ordinary characters%s",
                    field.has_stray_quote ? "" : ", and " IO_OPTION_QUOTES " yes reads one field");
  }
  bool is_categorical = is_categorical_role(batch->selection, role);
  row->is_total |= (role < 0 || is_categorical) && field_is_total_label(&field);
  if (role == ROLE_IGNORED) return CENTRIK_OK;
  if (role == ROLE_ID) return parse_id(parser, column, &field);
  if (role == ROLE_GROUP) return append_name(parser, batch->group_names, column, &field);
  if (role == ROLE_MONITORED) {
    field_kind kind = field_classify(&field);
    bool is_text = kind == FIELD_TEXT || (kind == FIELD_PLACEHOLDER &&
                                          batch->source->schema.types[column] == COLUMN_TEXT);
    batch->numeric_excess[column] += (kind == FIELD_NUMBER) - is_text;
    return CENTRIK_OK;
  }
  double *value = get_number_field(row, role);
  field_kind kind = FIELD_NUMBER;
  if (is_categorical) {
    TRY(parse_category(parser, column, field, value));
  } else if (!may_be_boolean(batch, column) || !field_parse_boolean(&field, value)) {
    kind = field_parse(&field, parser->text.dialect.decimal_separator, value);
  }
  if (role >= 0) row->is_finite &= isfinite(*value) != 0;
  batch->statistics.has_formatted_numbers |= kind == FIELD_FORMATTED_NUMBER;
  return kind == FIELD_TEXT ? reject_text_field(parser, column, field) : CENTRIK_OK;
}

/* Returns the start of the next field if a delimiter or newline is at `position`, which is the end
 * of a number or NULL. Otherwise returns NULL. */
static inline const char *skip_terminator(dialect dialect, const char *position,
                                          bool *record_ended) {
  if (!position) return NULL;
  if (*position == dialect.delimiter)
    return dialect.delimiter == ' ' && (unsigned char)position[1] <= ' ' ? NULL : position + 1;
  position += *position == '\r' && dialect.newline == '\n';
  *record_ended = *position == dialect.newline;
  return *record_ended ? position + 1 : NULL;
}

/* The fast path: parses consecutive value fields that are plain finite numbers, from `column` on.
 * Returns the first column that it did not parse. */
static int64_t parse_plain_numbers(row_parser *parser, int64_t column, double *values) {
  const int64_t *roles = parser->batch->source->roles;
  int64_t column_count = parser->batch->source->schema.column_count;
  dialect dialect = parser->text.dialect;
  const char *position = parser->text.position, *end = parser->text.end,
             *begin = parser->text_begin;
  bool record_ended = false;
  if (dialect.decimal_separator == dialect.delimiter) return column;
  const bool *is_categorical = parser->batch->selection->is_categorical;
  for (; column < column_count && roles[column] >= 0 && !record_ended; column++) {
    if (is_categorical && is_categorical[roles[column]]) break;
    double *value = &values[roles[column]];
    const char *next = NULL;
    if (position - begin >= SHORT_NUMBER_BYTES && end - position >= SHORT_NUMBER_BYTES) {
      next = skip_terminator(dialect, scan_short_number(position, dialect.decimal_separator, value),
                             &record_ended);
    }
    if (!next) {
      const char *number_end = scan_number(position, end, dialect.decimal_separator, value);
      if (number_end && isfinite(*value))
        next = skip_terminator(dialect, number_end, &record_ended);
      if (!next) break;
    }
    position = next;
  }
  parser->text.position = position;
  parser->text.record_ended = record_ended;
  return column;
}

static centrik_status parse_record(row_parser *parser) {
  row_batch *batch = parser->batch;
  int64_t column_count = batch->source->schema.column_count;
  cursor *text = &parser->text;
  pending_row row;
  TRY(row_batch_begin_row(batch, &row));
  int64_t column = 0;
  while (column < column_count && !text->record_ended) {
    column = parse_plain_numbers(parser, column, row.values);
    if (column < column_count && !text->record_ended) TRY(parse_field(parser, column++, &row));
  }
  if (column < column_count) {
    return FAIL_ROW(batch, column, "the row ends after %lld of %lld fields", (long long)column,
                    (long long)column_count);
  }
  for (; !text->record_ended; column++) {
    field extra = cursor_read_field(text);
    if (field_get_length(&extra) == 0) continue;
    return FAIL_ROW(batch, -1, "the row has a field in column %lld, but the table has %lld columns",
                    (long long)column, (long long)column_count);
  }
  return row_batch_end_row(batch, &row);
}

const char *parse_rows(cursor records, row_batch *batch) {
  row_parser parser = {.batch = batch, .text = records, .text_begin = records.position};
  const char *record = records.position;
  while (batch->status == CENTRIK_OK &&
         cursor_find_record(&parser.text, &batch->statistics.empty_row_count)) {
    record = parser.text.position;
    batch->status = parse_record(&parser);
  }
  int64_t value_count = batch->selection->value_count;
  totals_add_sums(&batch->statistics.totals, BUFFER_ITEMS(batch->values, double),
                  BUFFER_COUNT(batch->values, double) / value_count, value_count);
  row_batch_finish(batch);
  return record;
}
