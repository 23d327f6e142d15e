/* Consecutive rows of one file after column selection and validation. One thread fills a batch. */
#ifndef CENTRIK_IO_FORMAT_ROW_BATCH_H
#define CENTRIK_IO_FORMAT_ROW_BATCH_H

#include "io/format/read_context.h"
#include "io/format/source.h"

/* One column of a column_batch: `strings` for COLUMN_TEXT, else `numbers`. A COLUMN_INTEGER that is
 * an id, or whose source has no roles, may have decimal strings, which do not round. */
typedef struct column_values {
  const double *numbers; /* row i is numbers[i * stride]; NaN is a missing value */
  int64_t stride;
  const char *const *strings; /* UTF-8; the empty string is a missing value */
} column_values;

/* Rows as a format yields them, with every column of the file. Valid until the next read. */
typedef struct column_batch {
  int64_t row_count;
  column_values *columns;
} column_batch;

typedef struct row_batch {
  const source *source;
  const selection *selection;
  table_kind kind;
  bool has_costs; /* its values may be infinite */
  bool rejects_missing;
  bool keeps_missing;
  bool has_selectable_columns; /* options choose its features, and which are categories */

  byte_buffer *values;  /* double, row-major */
  byte_buffer *weights; /* double */
  byte_buffer *demands; /* double */
  byte_buffer *ids;     /* NUL-terminated strings */
  /* A NUL-terminated name for each categorical value that is not NaN, in the file's column order.
   * Those values are 0 until the reader replaces them with codes. */
  byte_buffer *categories;
  byte_buffer *group_names;  /* NUL-terminated strings */
  byte_buffer *skipped_rows; /* int64_t indices in this batch */
  int64_t row_count;         /* including skipped rows */
  bool is_float32_exact;     /* float32 represents every value exactly */

  /* Accumulated over an entire file. */
  int64_t *missing_counts; /* per value, then for the weight, then for all-zero rows */
  int64_t *numeric_excess; /* per ROLE_MONITORED column: numeric fields minus text fields */
  text_statistics statistics;

  /* After a failure, the invalid row is the one with index row_count. */
  centrik_status status;
  int64_t failed_column; /* or -1 */
  bool is_value_error;   /* the row was well-formed, but a value is not allowed */
  error_state error_state;
} row_batch;

/* The row being added, whose values are stored just past the end of batch->values. */
typedef struct pending_row {
  double *values;
  double weight;
  double demand;
  size_t ids_size; /* batch->ids->size before this row */
  size_t categories_size;
  size_t group_names_size;
  bool is_total;  /* a field has a label such as "Total" */
  bool is_finite; /* all values so far */
} pending_row;

/* Returns where the row stores the number of a column with this role, or NULL if it has none. */
static inline double *get_number_field(pending_row *row, int64_t role) {
  if (role >= 0) return &row->values[role];
  return role == ROLE_WEIGHT ? &row->weight : role == ROLE_DEMAND ? &row->demand : NULL;
}

/* Records an error in the pending row; `column` may be -1. Yields CENTRIK_ERROR_DATA. */
#define FAIL_ROW(batch, column, ...)                                                               \
  ((batch)->failed_column = (column), FAIL(&(batch)->error_state, CENTRIK_ERROR_DATA, __VA_ARGS__))

/* Creates an empty batch for rows of `source`. It must not be moved afterwards. */
centrik_status row_batch_init(arena *arena, const table_options *options, const source *source,
                              const selection *selection, row_batch *batch);

/* Removes the rows, and keeps the accumulated statistics. */
void row_batch_clear(row_batch *batch);

/* Adds the rows of `input` to an empty batch, finishes it, and sets batch->status. */
void row_batch_add_columns(row_batch *batch, const column_batch *input);

/* Sets is_float32_exact. Call it after the last row. */
void row_batch_finish(row_batch *batch);

/* Copies the error of a failed batch to `context`, prefixed with the file name, a location such as
 * `unit` "line" and `position` 7, and the column. `hint` is appended. */
centrik_status row_batch_report_error(const read_context *context, const row_batch *batch,
                                      const char *unit, int64_t position, const char *hint);

/* Returns the end of an error about text in `column`: the options that accept it, if any apply. */
const char *row_batch_get_text_hint(const row_batch *batch, int64_t column);

/* The slow path of row_batch_end_row: rejects invalid values and counts missing ones. */
centrik_status row_batch_validate_row(row_batch *batch, const pending_row *row, bool *is_skipped);

/* Reserves the values of one row, which the caller fills in before row_batch_end_row. */
static inline centrik_status row_batch_begin_row(row_batch *batch, pending_row *row) {
  TRY(byte_buffer_reserve(batch->values, (size_t)batch->selection->value_count * sizeof(double)));
  *row = (pending_row){.values = (void *)(batch->values->bytes + batch->values->size),
                       .weight = 1,
                       .ids_size = batch->ids->size,
                       .group_names_size = batch->group_names->size,
                       .categories_size = batch->categories->size,
                       .is_finite = true};
  return CENTRIK_OK;
}

/* Validates the pending row, and then keeps it or records it as skipped. */
static inline centrik_status row_batch_end_row(row_batch *batch, const pending_row *row) {
  bool is_skipped = false;
  if (!row->is_finite || row->weight != 1 || row->demand != 0 || batch->kind != TABLE_POINTS)
    TRY(row_batch_validate_row(batch, row, &is_skipped));
  if (is_skipped) {
    batch->ids->size = row->ids_size;
    batch->group_names->size = row->group_names_size;
    batch->categories->size = row->categories_size;
    totals_add_sums(&batch->statistics.totals, row->values, 1, batch->selection->value_count);
    TRY(byte_buffer_append(batch->skipped_rows, &batch->row_count, sizeof batch->row_count));
  } else {
    if (row->is_total) totals_add_labelled(&batch->statistics.totals, row->values[0]);
    batch->values->size += (size_t)batch->selection->value_count * sizeof(double);
    if (batch->selection->weight_name)
      TRY(byte_buffer_append(batch->weights, &row->weight, sizeof(double)));
    if (batch->selection->has_demand_column)
      TRY(byte_buffer_append(batch->demands, &row->demand, sizeof(double)));
  }
  batch->row_count++;
  return CENTRIK_OK;
}

#endif
