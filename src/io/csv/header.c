
#include "io/csv/header.h"

#include "base/numbers.h"
#include "io/csv/numeric_header.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <strings.h>

#define MAX_SEARCHED_NAMES 32 /* each takes a pass over the record */

/* Statistics of the fields that one record has in the numeric columns. */
typedef struct record_profile {
  int64_t text_count;
  int64_t malformed_count; /* text fields that start like a number */
  int64_t number_count;
  int64_t date_count;
  int64_t unit_count;
  bool is_ascending; /* two or more integers, strictly increasing */
} record_profile;

/* Matches the forms 2024, 202401 and 20240131. */
static bool is_date_code(const field *field, double value) {
  size_t length = field_get_length(field);
  if (length == 8 && fmod(value, 100) <= 31) {
    value = floor(value / 100);
    length = 6;
  }
  if (length == 6 && fmod(value, 100) >= 1 && fmod(value, 100) <= 12) {
    value = floor(value / 100);
    length = 4;
  }
  return length == 4 && value >= 1800 && value <= 2200;
}

static record_profile profile_record(const csv_sample *sample, const record *record) {
  record_profile profile = {.is_ascending = true};
  cursor fields = record->fields;
  double last = -INFINITY;
  for (int64_t column = 0; column < record->trimmed_count && column < sample->field_count;
       column++) {
    field field = cursor_read_field(&fields);
    if (!is_numeric_column(sample->columns[column])) continue;
    field_kind kind = field_classify(&field);
    profile.text_count += kind == FIELD_TEXT;
    profile.malformed_count += kind == FIELD_TEXT && strchr("0123456789.+-", *field.begin);
    profile.unit_count += kind == FIELD_TEXT && field_is_unit(&field);
    if (kind != FIELD_NUMBER) continue;
    double value = 0;
    field_parse(&field, fields.dialect.decimal_separator, &value);
    profile.number_count++;
    profile.date_count += is_date_code(&field, value);
    profile.is_ascending &= value > last && !memchr(field.begin, fields.dialect.decimal_separator,
                                                    field_get_length(&field));
    last = value;
  }
  profile.is_ascending &= profile.number_count >= 2;
  return profile;
}

/* Returns whether the profile suggests column names, as opposed to a row with a malformed field. */
static bool is_header_profile(record_profile profile) {
  if (profile.text_count == 0) return false;
  if (profile.text_count > profile.number_count)
    return profile.text_count > 1 || !profile.malformed_count;
  return !profile.malformed_count &&
         (profile.text_count == profile.number_count || profile.is_ascending);
}

/* Compares without regard to ASCII case. */
static bool field_equals(const field *field, const char *text) {
  return field_get_length(field) == strlen(text) &&
         strncasecmp(field->begin, text, strlen(text)) == 0;
}

/* Matches the default header of pandas, 0,1,2,...; optionally with an empty field above the
 * index, and with a final label column. */
static bool is_range_from_zero(const record *record) {
  cursor fields = record->fields;
  int64_t next = 0;
  for (int64_t column = 0; column < record->trimmed_count; column++) {
    field field = cursor_read_field(&fields);
    double value = 0;
    if (column == 0 && field_get_length(&field) == 0) continue;
    if (field_parse(&field, '\0', &value) != FIELD_NUMBER || value != (double)next) {
      return next >= 2 && column == record->trimmed_count - 1 &&
             (field_equals(&field, "cluster") || field_equals(&field, "label") ||
              field_equals(&field, "class"));
    }
    next++;
  }
  return next > 0;
}

/* Returns whether in some column exactly one number, presumably the header, lacks a decimal
 * separator. */
static bool rows_have_fractions(const csv_sample *sample) {
  for (int64_t column = 0; column < sample->column_count; column++) {
    column_counts counts = sample->columns[column];
    if (counts.fraction_count >= 2 && counts.fraction_count == counts.number_count - 1) return true;
  }
  return false;
}

/* Decides whether a record that matches is_range_from_zero is a header and not a row. */
static bool is_range_header(const csv_sample *sample, const record *record, header_hints hints) {
  field first_field = get_first_field(record);
  if (field_get_length(&first_field) == 0) return true;
  if (hints.options->kind == TABLE_EDGES || record->trimmed_count == 1) return false;
  if (rows_have_fractions(sample)) return true;
  return hints.options->kind == TABLE_MATRIX ? hints.rest_is_square : record->trimmed_count >= 3;
}

/* Returns whether `record` contains the names of `required`, in order. */
static bool has_required_names(const record *record, const column_set *required) {
  if (!required || !required->has_header) return false;
  cursor fields = record->fields;
  int64_t found = 0;
  while (!fields.record_ended && found < required->count) {
    field field = cursor_read_field(&fields);
    found += field_equals(&field, required->names[found]);
  }
  return found == required->count;
}

/* Returns whether `record` contains the names of `required` in any order. A row of data has two
 * such numbers by chance, so two names count only after a field of text. */
static bool has_reordered_names(const record *record, const column_set *required) {
  if (!required || !required->has_header) return false;
  if (required->count < 3 && field_classify((field[]){get_first_field(record)}) != FIELD_TEXT)
    return false;
  for (int64_t i = 0; i < min_int64(required->count, MAX_SEARCHED_NAMES); i++) {
    column_set name = {.has_header = true, .count = 1, .names = required->names + i};
    if (!has_required_names(record, &name)) return false;
  }
  return true;
}

/* Takes a numeric first row as the header if it has a model's column names, counts from 0, lists
 * dates, has the empty top-left field of a matrix, or is inconsistent with the rows below it. */
static void detect_numeric_header(csv_sample *sample, header_hints hints,
                                  header_location *location) {
  const record *record = &sample->records[location->first_row];
  if (hints.expects_no_header || record->is_comment || !has_row_shape(sample, record)) return;
  record_profile profile = profile_record(sample, record);
  field first_field = get_first_field(record);
  bool has_next = location->first_row + 1 < sample->record_count;
  bool is_header = true;
  if (has_required_names(record, hints.options->required_columns) ||
      has_required_names(record, &hints.first_columns) || (has_next && record[1].is_rule)) {
    location->note = NULL;
  } else if (is_range_from_zero(record)) {
    is_header = has_next && is_range_header(sample, record, hints);
    if (is_header) {
      location->note =
          "counts 0, 1, ... and is taken as a header; " IO_OPTION_HEADER " no makes it a row";
    } else if (hints.options->kind < TABLE_MATRIX &&
               (record->trimmed_count > 1 || rows_have_fractions(sample))) {
      location->note =
          "counts from 0 but is taken as a row; " IO_OPTION_HEADER " yes makes it a header";
    }
  } else if (profile.is_ascending && profile.date_count == profile.number_count && has_next &&
             profile_record(sample, record + 1).date_count <
                 profile.date_count - 1 + (profile.date_count == 2)) {
    location->note =
        "lists years or dates and is taken as a header; " IO_OPTION_HEADER " no makes it a row";
  } else if (hints.options->kind != TABLE_MATRIX || field_get_length(&first_field) > 0) {
    header_evidence evidence = weigh_numeric_header(sample, location->first_row, hints.options);
    is_header = evidence == HEADER_LIKELY;
    location->is_ambiguous =
        evidence == HEADER_AMBIGUOUS ||
        (!is_header && (has_reordered_names(record, hints.options->required_columns) ||
                        has_reordered_names(record, &hints.first_columns)));
    if (is_header)
      location->note = "differs from the rows below and is taken as a header; " IO_OPTION_HEADER
                       " no makes it a row";
    if (evidence == HEADER_UNLIKELY)
      location->note = "could name the columns but is taken as a row; " IO_OPTION_HEADER
                       " yes makes it a header";
  }
  if (!is_header) return;
  location->header = record;
  location->first_row++;
}

/* Matches a title that a spreadsheet has padded with empty fields to the width of the table. */
static bool is_padded_title(const csv_sample *sample, const record *record) {
  return record->trimmed_count == 1 && record->number_count == 0 && sample->column_count >= 2 &&
         (sample->column_count > 2 || is_numeric_column(sample->columns[1])) &&
         field_classify((field[]){get_first_field(record)}) == FIELD_TEXT;
}

/* Matches a header that is one field short because the row names have no heading. */
static bool lacks_index_header(const csv_sample *sample, const record *record) {
  if (record->field_count != sample->column_count - 1 ||
      record->nonempty_count != record->field_count ||
      record + 1 == sample->records + sample->record_count) {
    return false;
  }
  if (get_first_field(record).is_quoted && get_first_field(record + 1).is_quoted) return true;
  if (record->field_count < 2 || record->is_comment) return false;
  if (!is_numeric_column(sample->columns[0])) return record->number_count == 0;
  if (!is_row_index(sample->columns[0])) return false;
  if (record->number_count == 0) return sample->columns[0].number_count >= 3;
  /* The default names of a distance matrix repeat its row index. */
  field first_field = get_first_field(record);
  return field_equals(&first_field, sample->columns[0].min == 0 ? "0" : "1") &&
         sample->columns[0].number_count == record->field_count;
}

/* Returns whether `record` looks like data, as opposed to a title or a header. */
static bool is_row(const csv_sample *sample, const record *record) {
  if (record->is_comment || record->number_count == 0) return false;
  if (!has_row_shape(sample, record))
    return record->number_count == record->nonempty_count && !lacks_index_header(sample, record);
  if (profile_record(sample, record).text_count > 0)
    return !is_header_profile(profile_record(sample, record));
  return true;
}

/* Matches a record without numbers in which most fields above numeric columns are units. */
static bool is_unit_row(const csv_sample *sample, const record *record) {
  if (record->is_comment || !has_row_shape(sample, record)) return false;
  record_profile profile = profile_record(sample, record);
  return profile.number_count == 0 && 2 * profile.unit_count > profile.text_count;
}

/* Advances location->first_row past the further lines of the header: as many as the option gives,
 * or else rules and a row of units. */
static void skip_header_lines(const csv_sample *sample, int64_t header_lines,
                              header_location *location) {
  for (; location->first_row < sample->record_count; location->first_row++) {
    const record *record = &sample->records[location->first_row];
    bool is_header_line = header_lines ? record - location->header < header_lines
                                       : record->is_rule || (record == location->header + 1 &&
                                                             is_unit_row(sample, record));
    if (!is_header_line) return;
  }
}

/* Returns the record before first_data_index with the most text fields in numeric columns, or
 * NULL. Space-delimited prose can have the shape of a row by chance, so there the last record
 * wins a tie. */
static const record *select_header(const csv_sample *sample, int64_t first_data_index) {
  const record *best = NULL;
  int64_t max_text_count = 0;
  for (const record *record = sample->records; record < sample->records + first_data_index;
       record++) {
    if (record->is_rule || !has_row_shape(sample, record) || is_padded_title(sample, record))
      continue;
    if (best && record == best + 1 && is_unit_row(sample, record)) continue;
    record_profile profile = profile_record(sample, record);
    if (!is_header_profile(profile)) continue;
    bool wins_tie =
        best && (best->is_comment || record->fields.dialect.delimiter == ' ' ||
                 sample->column_count == 1 || record->nonempty_count > best->nonempty_count);
    if (profile.text_count > max_text_count || (profile.text_count == max_text_count && wins_tie)) {
      best = record;
      max_text_count = profile.text_count;
    }
  }
  return best;
}

static bool is_preamble(const csv_sample *sample, const record *record) {
  if (record->is_comment || is_padded_title(sample, record)) return true;
  if (has_row_shape(sample, record) || record->number_count == record->nonempty_count) return false;
  return record->nonempty_count == 1 || record->fields.dialect.delimiter == ' ';
}

/* Returns how many of the first 64 fields of `first` occur again in their columns. */
static int count_recurring_fields(const csv_sample *sample, const record *first) {
  uint64_t recurring_bits = 0;
  for (const record *other = first + 1; other < sample->records + sample->record_count; other++) {
    cursor fields = first->fields, other_fields = other->fields;
    for (int column = 0; column < min_int64(min_int64(first->field_count, other->field_count), 64);
         column++) {
      field a = cursor_read_field(&fields), b = cursor_read_field(&other_fields);
      size_t length = field_get_length(&a);
      if (length > 0 && length == field_get_length(&b) && memcmp(a.begin, b.begin, length) == 0)
        recurring_bits |= UINT64_C(1) << column;
    }
  }
  return __builtin_popcountll(recurring_bits);
}

/* Decides whether the first record of a table without numbers is a header. Categories recur in
 * their columns, and column names do not. */
static void detect_text_header(const csv_sample *sample, header_hints hints,
                               header_location *location) {
  const record *first = &sample->records[location->preamble_count];
  const column_set *required = hints.options->required_columns;
  int recurring_count = count_recurring_fields(sample, first);
  bool has_known_names =
      has_required_names(first, required) || has_required_names(first, &hints.first_columns);
  bool expects_row = hints.expects_no_header || (required && !required->has_header);
  bool can_use_text = may_need_encoding(hints.options);
  if (!can_use_text || has_known_names || (!expects_row && recurring_count == 0)) {
    location->header = first;
  } else if (expects_row || 2 * (int64_t)recurring_count >= min_int64(first->nonempty_count, 64)) {
    location->note =
        "has no numbers but is taken as a row; " IO_OPTION_HEADER " yes makes it a header";
  } else {
    location->header = first;
    location->note = "has values that recur below but is taken as a header; " IO_OPTION_HEADER
                     " no makes it a row";
  }
}

/* Sets location->header to the record after the preamble if an option says so, or if it has only
 * names. has_numeric_rows tells whether any record looks like data. */
static void classify_first_record(const csv_sample *sample, header_hints hints,
                                  bool has_numeric_rows, header_location *location) {
  const table_options *options = hints.options;
  const record *first = &sample->records[location->preamble_count];
  bool may_be_names = options->header == HEADER_DETECT && first->number_count == 0;
  if (options->header == HEADER_YES || options->header_lines ||
      (may_be_names && !has_row_shape(sample, first))) {
    location->header = first;
  } else if (may_be_names && !has_numeric_rows) {
    detect_text_header(sample, hints, location);
  }
}

static header_location locate_header(csv_sample *sample, header_hints hints) {
  const table_options *options = hints.options;
  const record *records = sample->records;
  int64_t first_data_index = 0;
  while (first_data_index < sample->record_count && !is_row(sample, &records[first_data_index]))
    first_data_index++;
  if (options->has_skip_lines && first_data_index > 1) first_data_index = 1;
  header_location location = {0};
  if (options->header != HEADER_NO && !options->header_lines)
    location.header = select_header(sample, first_data_index);
  if (options->header != HEADER_NO && first_data_index > 0 &&
      lacks_index_header(sample, &records[first_data_index - 1])) {
    if (!location.header) location.header = &records[first_data_index - 1];
    location.lacks_index_header = location.header == &records[first_data_index - 1];
  }
  while (!options->has_skip_lines && location.preamble_count < first_data_index &&
         is_preamble(sample, &records[location.preamble_count])) {
    location.preamble_count++;
  }
  if (!location.header && location.preamble_count < sample->record_count)
    classify_first_record(sample, hints, first_data_index < sample->record_count, &location);
  if (location.header) location.preamble_count = location.header - records;
  location.first_row = location.preamble_count + (location.header != NULL);
  if (options->header != HEADER_DETECT || options->header_lines || location.note ||
      location.first_row == sample->record_count)
    return location;
  if (!location.header) {
    detect_numeric_header(sample, hints, &location);
  } else if (!location.lacks_index_header &&
             profile_record(sample, location.header).number_count > 0) {
    location.note =
        "mixes words and numbers and is taken as a header; " IO_OPTION_HEADER " no makes it a row";
  }
  return location;
}

header_location detect_header(csv_sample *sample, header_hints hints) {
  header_location location = locate_header(sample, hints);
  if (location.header) skip_header_lines(sample, hints.options->header_lines, &location);
  return location;
}
