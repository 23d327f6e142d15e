#include "io/format/totals.h"

#include "base/numbers.h"
#include "base/vectorize.h"

#include <math.h>
#include <string.h>

#define MIN_SUMMED_ROWS 4 /* for a total without a label */
#define MIN_DISTINCTIVE_TOTAL 100
#define MAX_FOOTER_ROWS 6
#define LABELLED_TOLERANCE 0.01
#define ROUNDING_TOLERANCE 0.002 /* a spreadsheet sums its values before it rounds them */

/* Adds `width` values at each multiple of `stride` to `sums`. `width` is a multiple of 8. */
VECTORIZED static void add_strided(const double *restrict values, int64_t count, int64_t stride,
                                   int64_t width, double *restrict sums) {
  for (int64_t first = 0; first < width; first += 8) {
    double lanes[8] = {0};
    for (int64_t i = 0; i < count; i++) {
      for (int lane = 0; lane < 8; lane++) {
        double value = values[i * stride + first + lane];
        lanes[lane] += isnan(value) ? 0 : value;
      }
    }
    memcpy(sums + first, lanes, sizeof lanes);
  }
}

void totals_add_sums(row_totals *totals, const double *values, int64_t row_count,
                     int64_t column_count) {
  int64_t width = min_int64(column_count, SUMMED_COLUMN_COUNT);
  int64_t group_count = row_count / 8;
  if (group_count > 0) { /* eight narrow rows fill whole vectors */
    double sums[8 * SUMMED_COLUMN_COUNT];
    int64_t rows_per_step = column_count < SUMMED_COLUMN_COUNT ? 8 : 1;
    add_strided(values, group_count * 8 / rows_per_step, rows_per_step * column_count,
                rows_per_step * width, sums);
    for (int64_t i = 0; i < rows_per_step * width; i++) totals->sums[i % width] += sums[i];
  }
  for (int64_t row = group_count * 8; row < row_count; row++) {
    for (int64_t column = 0; column < width; column++) {
      double value = values[row * column_count + column];
      if (!isnan(value)) totals->sums[column] += value;
    }
  }
}

void totals_append_rows(row_totals *totals, const double *values, int64_t row_count,
                        int64_t column_count) {
  size_t row_bytes = (size_t)min_int64(column_count, SUMMED_COLUMN_COUNT) * sizeof *values;
  if (totals->last_row_count == 0 && row_count > 0) memcpy(totals->first_row, values, row_bytes);
  for (int64_t row = max_int64(row_count - LAST_ROW_COUNT, 0); row < row_count; row++) {
    if (totals->last_row_count == LAST_ROW_COUNT)
      memmove(totals->last_rows, totals->last_rows + 1,
              (size_t)--totals->last_row_count * sizeof *totals->last_rows);
    memcpy(totals->last_rows[totals->last_row_count++], values + row * column_count, row_bytes);
  }
}

void totals_add_labelled(row_totals *totals, double value) {
  if (fabs(value) > fabs(totals->max_labelled_total)) totals->max_labelled_total = value;
}

void totals_merge(row_totals *totals, const row_totals *addend) {
  totals_add_sums(totals, addend->sums, 1, SUMMED_COLUMN_COUNT);
  totals_add_labelled(totals, addend->max_labelled_total);
  bool is_empty = totals->last_row_count == 0;
  totals_append_rows(totals, (const double *)addend->last_rows, addend->last_row_count,
                     SUMMED_COLUMN_COUNT);
  if (is_empty) memcpy(totals->first_row, addend->first_row, sizeof totals->first_row);
}

static bool is_close(double value, double expected, double tolerance) {
  return value != 0 && fabs(value - expected) <= tolerance * fabs(value);
}

/* Returns whether `value` exceeds last_rows[begin, end), of which two or more are nonzero.
 * Sparse or signed columns equal their sum by chance. */
static bool is_dominant(const row_totals *totals, int begin, int end, int column, double value) {
  int nonzero_count = 0;
  for (int row = begin; row < end; row++) {
    if (fabs(totals->last_rows[row][column]) >= fabs(value)) return false;
    nonzero_count += totals->last_rows[row][column] != 0;
  }
  return nonzero_count >= 2;
}

/* Returns whether last_rows from index `footer` on summarize the data_count rows before them, whose
 * sums are `sums`: one is their total, and it is labelled, alone, or accompanied by their mean. */
static bool is_footer(const row_totals *totals, int footer, const double *sums,
                      int64_t data_count) {
  bool has_total = false, has_mean = false;
  for (int row = footer; row < totals->last_row_count; row++) {
    const double *values = totals->last_rows[row];
    if (data_count >= 2 && values[0] == totals->max_labelled_total &&
        is_close(values[0], sums[0], LABELLED_TOLERANCE))
      return true;
    int sum_count = 0, mean_count = 0;
    for (int column = 0; column < SUMMED_COLUMN_COUNT; column++) {
      sum_count += is_close(values[column], sums[column], ROUNDING_TOLERANCE) &&
                   is_dominant(totals, 0, footer, column, values[column]);
      mean_count += is_close(values[column], sums[column] / (double)data_count, LABELLED_TOLERANCE);
    }
    has_total |= sum_count >= 2;
    has_mean |= mean_count >= 2;
  }
  return data_count >= MIN_SUMMED_ROWS && has_total &&
         (has_mean || footer == totals->last_row_count - 1);
}

static bool starts_with_total(const row_totals *totals, int64_t row_count) {
  int sum_count = 0;
  for (int column = 0; column < SUMMED_COLUMN_COUNT; column++) {
    double value = totals->first_row[column];
    sum_count += is_close(value, totals->sums[column] - value, ROUNDING_TOLERANCE) &&
                 is_dominant(totals, 1, totals->last_row_count, column, value);
  }
  return row_count > MIN_SUMMED_ROWS && sum_count >= 2;
}

static bool has_labelled_total_or_footer(const row_totals *totals, int64_t row_count) {
  double labelled = totals->max_labelled_total;
  if (is_close(labelled, totals->sums[0] - labelled, LABELLED_TOLERANCE)) return true;
  double sums[SUMMED_COLUMN_COUNT];
  memcpy(sums, totals->sums, sizeof sums);
  for (int count = 1; count <= MAX_FOOTER_ROWS && count < totals->last_row_count; count++) {
    int footer = totals->last_row_count - count;
    for (int column = 0; column < SUMMED_COLUMN_COUNT; column++)
      sums[column] -= totals->last_rows[footer][column];
    if (is_footer(totals, footer, sums, row_count - count)) return true;
  }
  return false;
}

total_row_kind totals_find_total_row(const row_totals *totals, int64_t row_count) {
  bool is_first = starts_with_total(totals, row_count);
  if (!is_first && !has_labelled_total_or_footer(totals, row_count)) return NO_TOTAL_ROW;
  const double *values =
      is_first ? totals->first_row : totals->last_rows[totals->last_row_count - 1];
  for (int column = 0; column < SUMMED_COLUMN_COUNT; column++) {
    if (values[column] != floor(values[column]) || fabs(values[column]) >= MIN_DISTINCTIVE_TOTAL)
      return CERTAIN_TOTAL_ROW;
  }
  return DOUBTFUL_TOTAL_ROW;
}
