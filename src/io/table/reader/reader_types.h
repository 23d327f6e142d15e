/* What a reader returns. A file row is an index among the data rows of all files, including rows
 * that are skipped for a missing value; the other rows are the kept rows. */
#ifndef CENTRIK_IO_TABLE_READER_READER_TYPES_H
#define CENTRIK_IO_TABLE_READER_READER_TYPES_H

#include "io/format/source.h"

typedef struct reader reader;

/* Describes the input. The counts and notes are complete after the last block. */
typedef struct table_report {
  column_set columns; /* of the matrix; a one-hot column is named COLUMN=CATEGORY */
  encoding encoding;
  column_set unencoded_columns; /* valid if encoding.dictionaries is set */
  const excluded_column *excluded_columns;
  int64_t excluded_column_count;
  centrik_type type; /* float32 for small binary types, and for a matrix that is exact in float32 */
  bool has_text;     /* at least one file is delimited text */
  known_dialect dialect; /* of the first file */
  int64_t file_row_count;
  int64_t skipped_row_count;
  const int64_t *missing_counts; /* missing values in each selected column */
  const char *const *notes;      /* heuristic decisions, for spell_option_ids; ends with NULL */
  const char *skipped_note;      /* the skipped rows counted by column; NULL if there are none */
} table_report;

/* Returns the selected columns of the input, before any one-hot encoding. */
static inline const column_set *get_input_columns(const table_report *report) {
  return report->encoding.dictionaries ? &report->unencoded_columns : &report->columns;
}

/* Consecutive rows, owned by the reader and valid until its next block. */
typedef struct row_block {
  centrik_matrix matrix; /* the kept rows, possibly none; always float64 */
  bool is_float32_exact;
  const double *weights;   /* one per kept row, or NULL */
  const double *demands;   /* the same, from a column of their own */
  const char *ids;         /* consecutive strings: one per kept row, two per edge; or NULL */
  size_t ids_size;         /* in bytes */
  const char *group_names; /* consecutive strings: one per kept row if there is a group column */
  size_t group_names_size;
  int64_t first_file_row;        /* the block covers matrix.rows + skipped_rows.count file rows */
  centrik_row_list skipped_rows; /* file rows, ascending */
} row_block;

#endif
