#include "io/csv/numeric_header.h"

#include "base/numbers.h"
#include "io/format/column_names.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#define MAX_COMPARED_ROWS 32

/* The numbers of one record, in column order. */
typedef struct number_sequence {
  int64_t count;
  int64_t quoted_count; /* in quotes that they do not need */
  int64_t zero_count, last_zero_index;
  double first, step;
  bool is_monotonic; /* strictly */
  bool is_evenly_spaced;
} number_sequence;

static number_sequence measure_sequence(const record *record) {
  number_sequence sequence = {.is_monotonic = true, .is_evenly_spaced = true};
  double last = 0, value = 0;
  for (cursor fields = record->fields; !fields.record_ended;) {
    field field = cursor_read_field(&fields);
    field_parse(&field, fields.dialect.decimal_separator, &value);
    if (isnan(value)) continue;
    sequence.quoted_count +=
        field.is_quoted && !memchr(field.begin, fields.dialect.delimiter, field_get_length(&field));
    sequence.zero_count += value == 0;
    if (value == 0) sequence.last_zero_index = sequence.count;
    if (++sequence.count == 1) sequence.first = value;
    if (sequence.count == 2) sequence.step = value - last;
    if (sequence.count >= 2) {
      sequence.is_monotonic &= (value - last) * sequence.step > 0;
      sequence.is_evenly_spaced &= fabs(value - last - sequence.step) <= 1e-6 * fabs(sequence.step);
    }
    last = value;
  }
  return sequence;
}

/* A candidate header and the rows that it is compared with. */
typedef struct comparison {
  const csv_sample *sample;
  const record *candidate;
  number_sequence sequence;
  int64_t row_count;
  int64_t quoted_row_count, monotonic_row_count, same_step_row_count;
  int64_t zero_diagonal_row_count; /* rows whose only 0 is on the diagonal that starts below */
} comparison;

static void count_similar_rows(comparison *comparison) {
  for (int64_t i = 1; i <= comparison->row_count; i++) {
    number_sequence row = measure_sequence(comparison->candidate + i);
    comparison->quoted_row_count += row.quoted_count == row.count;
    comparison->zero_diagonal_row_count += row.zero_count == 1 && row.last_zero_index == i - 1;
    comparison->monotonic_row_count += row.is_monotonic;
    comparison->same_step_row_count +=
        row.is_evenly_spaced && row.step == comparison->sequence.step;
  }
}

static bool has_digit(const field *field) {
  for (const char *position = field->begin; position < field->end; position++) {
    if (isdigit((unsigned char)*position)) return true;
  }
  return false;
}

/* Compares the first field with the row names below it. Returns -2 if it is one of their kind, 2
 * if it lacks a property that they all share, 1 if neither is known, and 0 without row names. */
static int score_row_name(const comparison *comparison) {
  column_counts counts = comparison->sample->columns[0];
  field name = get_first_field(comparison->candidate);
  if (field_get_length(&name) == 0)
    return 2 * (counts.number_count + counts.text_count >= comparison->row_count &&
                counts.text_count > 0);
  if (is_numeric_column(counts) || field_classify(&name) != FIELD_TEXT) return 0;
  bool all_have_digits = true, are_all_short = true;
  for (int64_t i = 1; i <= comparison->row_count; i++) {
    field other = get_first_field(comparison->candidate + i);
    size_t length = field_get_length(&other);
    if (length == field_get_length(&name) && memcmp(other.begin, name.begin, length) == 0)
      return -2;
    all_have_digits &= has_digit(&other);
    are_all_short &= length <= 2;
  }
  if ((all_have_digits && has_digit(&name)) || (are_all_short && field_get_length(&name) <= 2))
    return -2;
  return (all_have_digits || are_all_short) && comparison->row_count >= 2 ? 2 : 1;
}

/* Returns 0 to 3 for how regular the sequence is: names are ordered, and often evenly spaced. */
static int score_order(const comparison *comparison) {
  number_sequence sequence = comparison->sequence;
  if (sequence.count == 2) return sequence.step == 1;
  return 1 + sequence.is_evenly_spaced +
         (sequence.count >= 5 && 2 * comparison->monotonic_row_count < comparison->row_count);
}

/* Returns 0 to 2 for how far every number lies outside the range of its column, plus 1 if most are
 * integers above columns of fractions. */
static int score_values(const comparison *comparison) {
  double min_distance = INFINITY; /* in multiples of a column's range */
  int64_t integer_count = 0;
  cursor fields = comparison->candidate->fields;
  for (int64_t column = 0; column < comparison->candidate->trimmed_count; column++) {
    field field = cursor_read_field(&fields);
    column_counts counts = comparison->sample->columns[column];
    double value = 0;
    field_parse(&field, fields.dialect.decimal_separator, &value);
    if (isnan(value) || counts.number_count < 2) continue;
    double distance = fmax(counts.min - value, value - counts.max);
    if (distance <= 0 || counts.max > counts.min)
      min_distance = fmin(min_distance, distance <= 0 ? 0 : distance / (counts.max - counts.min));
    integer_count +=
        2 * counts.fraction_count > counts.number_count &&
        !memchr(field.begin, fields.dialect.decimal_separator, field_get_length(&field));
  }
  if (isinf(min_distance)) min_distance = 0;
  return (min_distance > 1) + (min_distance > 10 && comparison->row_count >= 3) +
         (2 * integer_count > comparison->sequence.count);
}

/* Matches a first field such as "zone" or "id", which is a column's name and not a row's. */
static bool is_row_name_heading(const field *corner) {
  char name[32];
  size_t length = field_get_length(corner);
  if (length == 0 || length >= sizeof name) return false;
  snprintf(name, sizeof name, "%.*s", (int)length, corner->begin);
  return is_row_name(name) || is_identifier_name(name);
}

/* Judges numbers in no order, such as product codes. Only a first field that is unlike the row
 * names distinguishes them from an outlier. */
static header_evidence weigh_unordered_numbers(const comparison *comparison, int name_score) {
  field corner = get_first_field(comparison->candidate);
  int value_score = score_values(comparison);
  if (name_score == 2)
    return value_score > 0 || field_get_length(&corner) == 0 ? HEADER_AMBIGUOUS : HEADER_UNLIKELY;
  if (name_score != 1 || value_score == 0) return HEADER_NO_EVIDENCE;
  return value_score == 3 ? HEADER_AMBIGUOUS : HEADER_UNLIKELY;
}

static header_evidence weigh_ordered_numbers(const comparison *comparison, int name_score,
                                             bool has_model) {
  bool is_typical = name_score < 2 && 2 * comparison->same_step_row_count >= comparison->row_count;
  int order_score = is_typical ? 0 : score_order(comparison);
  int score = name_score + order_score + score_values(comparison);
  if (score >= 4 && order_score > 0 && !has_model) return HEADER_LIKELY;
  /* Two numbers are always monotonic, so without other evidence they are only an outlier. */
  if (score >= 3 && (order_score > 0 || name_score == 2)) return HEADER_AMBIGUOUS;
  return score >= 2 && order_score > 0 ? HEADER_UNLIKELY : HEADER_NO_EVIDENCE;
}

/* Returns whether the rows below the candidate are square and have a zero diagonal. */
static bool precedes_distance_matrix(const comparison *comparison) {
  return comparison->sequence.count >= 3 &&
         comparison->row_count == min_int64(comparison->sequence.count, MAX_COMPARED_ROWS) &&
         comparison->zero_diagonal_row_count == comparison->row_count;
}

header_evidence weigh_numeric_header(csv_sample *sample, int64_t index,
                                     const table_options *options) {
  comparison comparison = {.sample = sample,
                           .candidate = &sample->records[index],
                           .sequence = measure_sequence(&sample->records[index]),
                           .row_count =
                               min_int64(sample->record_count - index - 1, MAX_COMPARED_ROWS)};
  number_sequence sequence = comparison.sequence;
  const column_set *required = options->required_columns;
  if (comparison.row_count == 0 || sequence.count == 0) return HEADER_NO_EVIDENCE;
  field corner = get_first_field(comparison.candidate);
  if (options->kind != TABLE_EDGES && is_row_name_heading(&corner) &&
      score_row_name(&comparison) >= 0)
    return HEADER_LIKELY;
  /* A header would have to contain the model's names, which the caller has ruled out. */
  if (required && required->has_header) return HEADER_NO_EVIDENCE;
  count_similar_rows(&comparison);
  if (sequence.quoted_count == sequence.count && comparison.quoted_row_count == 0)
    return HEADER_LIKELY;
  if (options->kind == TABLE_MATRIX && precedes_distance_matrix(&comparison))
    return sequence.is_evenly_spaced ? HEADER_LIKELY : HEADER_AMBIGUOUS;
  /* Nodes are arbitrary numbers, and a distance matrix starts on its diagonal. */
  if (options->kind == TABLE_EDGES || (options->kind == TABLE_MATRIX && sequence.first == 0))
    return HEADER_NO_EVIDENCE;
  if (field_get_length(&corner) == 0 && is_row_index(sample->columns[0])) return HEADER_LIKELY;
  if (sequence.count < 2) return HEADER_NO_EVIDENCE;

  csv_sample_count_columns(sample, index + 1, 0);
  int name_score = score_row_name(&comparison);
  if (!sequence.is_monotonic) return weigh_unordered_numbers(&comparison, name_score);
  return weigh_ordered_numbers(&comparison, name_score, required != NULL);
}
