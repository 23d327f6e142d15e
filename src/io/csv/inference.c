
#include "io/csv/inference.h"

#include "base/numbers.h"
#include "io/csv/dialect.h"
#include "io/csv/header.h"
#include "io/format/column_names.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Parses a line of exactly two non-negative integers. Returns the start of the next line, or
 * NULL. */
static const char *scan_integer_pair(const cursor *lines, int64_t pair[2]) {
  const char *position = lines->position;
  for (int i = 0; i < 2; i++) {
    while (*position == ' ' || *position == '\t' ||
           (i > 0 && *position == lines->dialect.delimiter))
      position++;
    char *end = NULL;
    if (*position < '0' || *position > '9') return NULL;
    pair[i] = strtoll(position, &end, 10);
    position = end;
  }
  while (*position != lines->dialect.newline &&
         (*position == ' ' || *position == '\t' || *position == '\r'))
    position++;
  return *position == lines->dialect.newline && pair[0] < INT64_MAX - 2 ? position + 1 : NULL;
}

/* Consumes a first line `n d` that declares the shape. If d is 2 that line could be a row, so it
 * is consumed only if exactly n rows follow. Sets *is_sample_stale if the window has moved or
 * grown. */
static centrik_status skip_size_line(const read_context *context, window *window,
                                     const csv_sample *sample, text_layout *text,
                                     bool *is_sample_stale) {
  int64_t size[2];
  const record *first = sample->records;
  const char *next = scan_integer_pair(&first->fields, size);
  if (!next || first->is_comment || sample->record_count < 2) return CENTRIK_OK;
  /* In word2vec's format, d does not count the word that starts each row. */
  field first_field = get_first_field(first + 1);
  int64_t field_count = first[1].trimmed_count;
  bool has_words =
      size[1] >= 2 && size[1] == field_count - 1 && field_classify(&first_field) != FIELD_NUMBER;
  if ((size[1] != field_count && !has_words) ||
      (sample->record_count > 2 && field_count != sample->column_count))
    return CENTRIK_OK;
  ptrdiff_t length = next - (window->text->bytes + window->start);
  int64_t line = window_get_line_number(window, first->begin);
  if (first->field_count == field_count) {
    if (size[0] < sample->record_count - 1) return CENTRIK_OK;
    int64_t count = 0;
    *is_sample_stale = true;
    TRY(count_records(window, text->dialect, size[0] + 1, &count));
    if (count < 0) text->suspected_row_count = size[0];
    if (count != size[0] + 1) return CENTRIK_OK;
  }
  *is_sample_stale = true;
  text->declared_row_count = size[0];
  window_consume(window, window->text->bytes + window->start + length);
  return ADD_NOTE(context, "%s, line %lld gives the size, %lld x %lld, and is not taken as a row",
                  window->name, (long long)line, (long long)size[0], (long long)size[1]);
}

/* Reads the sample, after the two checks that may count records beyond it: for a size line, and
 * for a square matrix under a header 0, 1, ... */
static centrik_status read_sample(const read_context *context, arena *scratch, window *window,
                                  text_layout *text, csv_sample *sample, header_hints *hints) {
  const table_options *options = context->options;
  TRY(csv_sample_read(scratch, window, text->dialect, sample));
  if (sample->record_count == 0 || options->header != HEADER_DETECT) return CENTRIK_OK;
  const char *first = sample->records->begin;
  bool is_sample_stale = false;
  if (options->kind == TABLE_MATRIX && *first == '0' && first[1] == text->dialect.delimiter &&
      first[2] == '1') {
    int64_t count = 0;
    TRY(count_records(window, text->dialect, sample->column_count + 1, &count));
    hints->rest_is_square = count == sample->column_count + 1;
    is_sample_stale = true;
  } else if (!options->has_skip_lines) {
    TRY(skip_size_line(context, window, sample, text, &is_sample_stale));
  }
  return is_sample_stale ? csv_sample_read(scratch, window, text->dialect, sample) : CENTRIK_OK;
}

static centrik_status read_header(arena *arena, header_location location, int64_t column_count,
                                  table_schema *schema) {
  byte_buffer *names = NULL;
  byte_buffer *line = NULL;
  TRY(byte_buffer_create(arena, &names));
  TRY(byte_buffer_create(arena, &line));
  cursor fields = location.header->fields;
  if (location.lacks_index_header) {
    TRY(byte_buffer_append(names, "", 1));
    TRY(byte_buffer_append(line, "\"\"", 2));
    TRY(byte_buffer_append(line, &fields.dialect.delimiter, 1));
  }
  for (int64_t column = location.lacks_index_header; column < column_count; column++) {
    field field = cursor_read_field(&fields);
    field_skip_formula_escape(&field);
    TRY(field_append_text(names, &field));
  }
  const char *begin = location.header->fields.position;
  TRY(byte_buffer_append(line, begin, (size_t)(cursor_get_text_end(&fields, begin) - begin)));
  schema->text.header = line->bytes;
  schema->text.header_size = line->size;
  const char **name_list = NULL;
  TRY(byte_buffer_list_strings(arena, names, column_count, &name_list));
  return schema_init_columns(arena, column_count, name_list, schema);
}

/* Returns whether the values confirm what the name of a column suggests. */
static bool has_identifier_values(identifier_hint hint, column_counts counts) {
  if (hint == HINT_POSTAL_CODE) return counts.min >= 100 && counts.max >= 1000;
  if (hint == HINT_PHONE_NUMBER) return counts.min >= 1e6;
  double count = (double)counts.number_count, span = counts.max - counts.min + 1;
  if (count >= 3 && 2 * counts.successor_count > counts.number_count) return true;
  if (hint == HINT_SERIAL) return false;
  bool has_fixed_width = counts.min >= 1e4 && floor(log10(counts.min)) == floor(log10(counts.max));
  if (has_fixed_width || (count >= 3 && counts.increase_count == counts.number_count - 1))
    return true;
  /* Fewer integers than rows implies repeats. A shuffled index has no gaps. */
  return hint == HINT_KEY ? span >= count || counts.min >= 1000 : count >= 8 && span == count;
}

/* Marks a column of natural numbers as an identifier if its name and its values both indicate one.
 */
static centrik_status infer_identifier(const read_context *context, column_counts counts,
                                       int64_t column, table_schema *schema) {
  const table_options *options = context->options;
  if (!schema->has_header || counts.natural_count != counts.number_count ||
      options->kind >= TABLE_MATRIX || (schema->traits[column] & TRAIT_IDENTIFIER))
    return CENTRIK_OK;
  identifier_hint hint = get_identifier_hint(schema->names[column]);
  if (hint != HINT_NONE && has_identifier_values(hint, counts)) {
    schema->traits[column] |= TRAIT_IDENTIFIER;
  } else if (hint > HINT_SERIAL && !options->columns && !options->exclude &&
             !options->required_columns && !options->id) {
    return ADD_NOTE(context,
                    "column '%s' is named like an identifier, but its values are not typical of "
                    "one; " IO_OPTION_EXCLUDE " leaves it out",
                    schema->names[column]);
  }
  return CENTRIK_OK;
}

static centrik_status infer_columns(const read_context *context, const window *window,
                                    csv_sample *sample, header_location location,
                                    table_schema *schema) {
  int64_t column_count = sample->column_count;
  if (location.header && !location.lacks_index_header && !has_row_shape(sample, location.header)) {
    return FAIL_DATA(context, "%s, line %lld: the header has %lld fields, but the rows have %lld",
                     window->name,
                     (long long)window_get_line_number(window, location.header->begin),
                     (long long)location.header->field_count, (long long)sample->field_count);
  }
  if (location.header) column_count = max_int64(column_count, location.header->trimmed_count);
  TRY(location.header ? read_header(context->arena, location, column_count, schema)
                      : schema_init_columns(context->arena, column_count, NULL, schema));
  csv_sample_count_columns(sample, location.first_row, 0);
  for (int64_t column = 0; column < schema->column_count; column++) {
    column_counts counts = sample->columns[column];
    if (is_numeric_column(counts)) TRY(infer_identifier(context, counts, column, schema));
    if (is_numeric_column(counts) || location.first_row == sample->record_count) continue;
    schema->types[column] = counts.text_count ? COLUMN_TEXT : COLUMN_EMPTY;
    if (counts.text_count && counts.boolean_count == counts.text_count)
      schema->traits[column] |= TRAIT_BOOLEAN;
  }
  return CENTRIK_OK;
}

/* Detects an ambiguity: "price" above lines such as 1,5 is either one column with decimal commas
 * or a title above two columns. */
static bool may_have_decimal_commas(const csv_sample *sample, header_location location) {
  if (location.header || location.preamble_count != 1 || sample->column_count != 2) return false;
  const record *title = sample->records;
  return title->fields.dialect.delimiter == ',' && title->field_count == 1 && !title->is_comment &&
         sample->columns[0].fraction_count + sample->columns[1].fraction_count == 0;
}

/* Adds notes for a skipped preamble and an uncertain header, or fails if the layout is
 * ambiguous. */
static centrik_status report_header_location(const read_context *context, const window *window,
                                             const csv_sample *sample, header_location location) {
  long long line = window_get_line_number(window, sample->records[location.preamble_count].begin);
  if (location.is_ambiguous) {
    return FAIL_DATA(context,
                     "%s, line %lld may be a header of numbers or a row; give " IO_OPTION_HEADER
                     " yes or " IO_OPTION_HEADER " no",
                     window->name, line);
  }
  if (location.header && location.first_row > location.preamble_count + 1 &&
      !context->options->header_lines) {
    TRY(ADD_NOTE(context,
                 "%s, line %lld has units or a rule, and is skipped; " IO_OPTION_HEADER_LINES
                 " 1 makes it a row",
                 window->name,
                 (long long)window_get_line_number(window, location.header[1].begin)));
  }
  if (may_have_decimal_commas(sample, location)) {
    return FAIL_DATA(context,
                     "%s, line %lld: give " IO_OPTION_DELIMITER
                     " ';' if this is one column with decimal "
                     "commas, or " IO_OPTION_SKIP_LINES " %lld if it is two columns under a title",
                     window->name, line, line - 1);
  }
  if (location.preamble_count > 0) {
    TRY(ADD_NOTE(context, "%s: the table starts on line %lld; the text above it is skipped",
                 window->name, line));
  }
  return location.note ? ADD_NOTE(context, "%s, line %lld %s", window->name, line, location.note)
                       : CENTRIK_OK;
}

/* Infers everything except the dialect. The sample is allocated from `scratch`. */
static centrik_status infer_layout(const read_context *context, arena *scratch, header_hints hints,
                                   window *window, table_schema *schema) {
  csv_sample sample;
  TRY(read_sample(context, scratch, window, &schema->text, &sample, &hints));
  header_location location = detect_header(&sample, hints);
  if (location.preamble_count == sample.record_count) {
    return reject_empty_input(context, window->name);
  }
  TRY(infer_columns(context, window, &sample, location, schema));
  TRY(report_header_location(context, window, &sample, location));
  cursor rest = sample.records[location.first_row - (location.header != NULL)].fields;
  if (location.header) cursor_finish_record(&rest);
  window_consume(window,
                 location.header ? rest.position : sample.records[location.first_row].begin);
  schema->text.data_line = window->line;
  return CENTRIK_OK;
}

centrik_status infer_csv_schema(const read_context *context, const table_schema *first_schema,
                                window *window, table_schema *schema) {
  /* Centers are written in value_type too, and even a mean of integers needs float64. */
  *schema = (table_schema){
      .value_type = context->options->kind == TABLE_MATRIX ? CENTRIK_FLOAT32 : CENTRIK_FLOAT64,
      .is_text = true,
      .text = {.has_bom = window->has_bom, .declared_row_count = -1, .suspected_row_count = -1}};
  known_dialect known =
      first_schema ? first_schema->text.known_dialect : context->options->model_dialect;
  TRY(detect_dialect(context, window, known, &schema->text));
  header_hints hints = {.options = context->options,
                        .expects_no_header = first_schema && !first_schema->has_header};
  if (first_schema) {
    hints.first_columns = (column_set){.names = first_schema->names,
                                       .count = first_schema->column_count,
                                       .has_header = first_schema->has_header};
  }
  arena scratch = {.error_state = context->arena->error_state};
  TRY_SCOPED(&scratch, infer_layout(context, &scratch, hints, window, schema));
  return CENTRIK_OK;
}
