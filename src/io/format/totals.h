/* Detects a spreadsheet's row of totals, which would form a cluster by itself. */
#ifndef CENTRIK_IO_FORMAT_TOTALS_H
#define CENTRIK_IO_FORMAT_TOTALS_H

#include <stdbool.h>
#include <stdint.h>

enum { SUMMED_COLUMN_COUNT = 8, LAST_ROW_COUNT = 12 };

/* A summary of the first SUMMED_COLUMN_COUNT values of consecutive rows. Zero is the summary of no
 * rows. */
typedef struct row_totals {
  double sums[SUMMED_COLUMN_COUNT];
  double max_labelled_total; /* the first value of largest magnitude in rows labelled as totals */
  double first_row[SUMMED_COLUMN_COUNT];
  int last_row_count;
  double last_rows[LAST_ROW_COUNT][SUMMED_COLUMN_COUNT];
} row_totals;

/* Adds row-major `values` to totals->sums, ignoring NaN. */
void totals_add_sums(row_totals *totals, const double *values, int64_t row_count,
                     int64_t column_count);

/* Appends row-major `values` to totals->last_rows, which keeps the last ones. The first row ever
 * appended is also kept. */
void totals_append_rows(row_totals *totals, const double *values, int64_t row_count,
                        int64_t column_count);

/* Records the first value of a row that has a label such as "Total". */
void totals_add_labelled(row_totals *totals, double value);

/* Adds the summary of the rows that follow those of `totals`. */
void totals_merge(row_totals *totals, const row_totals *addend);

typedef enum total_row_kind {
  NO_TOTAL_ROW,
  DOUBTFUL_TOTAL_ROW, /* it has only small integers, which equal their columns' sums by chance */
  CERTAIN_TOTAL_ROW
} total_row_kind;

/* Finds whether one of `row_count` rows is the sum of the others, apart from further summary rows
 * at the end, such as averages. */
total_row_kind totals_find_total_row(const row_totals *totals, int64_t row_count);

#endif
