/* The first records of a text file with their statistics: the input of schema inference. */
#ifndef CENTRIK_IO_CSV_SAMPLE_H
#define CENTRIK_IO_CSV_SAMPLE_H

#include "io/csv/window.h"

typedef struct record {
  const char *begin;
  cursor fields; /* at the first field, after any "# " */
  int64_t field_count;
  int64_t trimmed_count; /* fields up to the last non-empty one */
  int64_t nonempty_count;
  int64_t number_count;
  bool is_comment; /* or a rule */
  bool is_rule;    /* a line of dashes, as under the header that a database client prints */
} record;

typedef struct column_counts {
  int64_t number_count;
  int64_t text_count;
  int64_t boolean_count;  /* among the text fields */
  int64_t fraction_count; /* numbers with a decimal separator */
  int64_t placeholder_count;
  int64_t natural_count;   /* integers >= 0 */
  int64_t increase_count;  /* numbers above the previous one */
  int64_t successor_count; /* numbers that exceed the previous one by 1 */
  double min, max, last;   /* valid if number_count > 0 */
} column_counts;

typedef struct csv_sample {
  const record *records;
  int64_t record_count;
  const char *end;
  int64_t field_count;    /* of a typical row */
  int64_t column_count;   /* field_count without the trailing fields that are always empty */
  column_counts *columns; /* field_count of them */
} csv_sample;

/* Samples the records at the start of `window` without consuming them. The records point into
 * the window, and are valid until it is next read. */
centrik_status csv_sample_read(arena *arena, window *window, dialect dialect, csv_sample *sample);

/* Recomputes sample->columns over the records from index `first` on that have the shape of a row
 * and at least min_number_count numbers. */
void csv_sample_count_columns(csv_sample *sample, int64_t first, int64_t min_number_count);

/* Returns whether the field count of `record` is compatible with a typical row. */
static inline bool has_row_shape(const csv_sample *sample, const record *record) {
  return record->field_count >= sample->column_count &&
         record->trimmed_count <= sample->field_count;
}

static inline bool is_numeric_column(column_counts counts) {
  return counts.number_count > 0 &&
         counts.number_count >=
             counts.text_count + (counts.text_count ? counts.placeholder_count : 0);
}

/* Returns whether the column counts 0, 1, ... or 1, 2, ... in two or more rows. */
static inline bool is_row_index(column_counts counts) {
  return counts.number_count >= 2 && counts.successor_count == counts.number_count - 1 &&
         counts.text_count == 0 && (counts.min == 0 || counts.min == 1);
}

static inline field get_first_field(const record *record) {
  cursor fields = record->fields;
  return cursor_read_field(&fields);
}

/* Counts the records in the window, and stops at max_count + 1. Sets *count to -1 if that would
 * take more than MAX_RECORD_BYTES. Consumes nothing. */
centrik_status count_records(window *window, dialect dialect, int64_t max_count, int64_t *count);

#endif
