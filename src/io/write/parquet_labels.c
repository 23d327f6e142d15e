#include "io/write/parquet_labels.h"

#include "base/numbers.h"
#include "io/write/parquet_table.h"

enum { BATCH_ROWS = 2048 };

typedef struct label_scan {
  const table *table;
  const added_columns *added;
  bool is_per_point;
  int64_t next_row, row_count; /* file rows, or points */
  double row_numbers[BATCH_ROWS];
  double values[ADDED_COLUMN_COUNT][BATCH_ROWS];
  const char *center_ids[BATCH_ROWS];
} label_scan;

static centrik_status read_labels(void *user, column_batch *batch) {
  label_scan *scan = user;
  const table *table = scan->table;
  const added_columns *added = scan->added;
  column_values *column = batch->columns;
  batch->row_count = min_int64(BATCH_ROWS, scan->row_count - scan->next_row);
  if (scan->is_per_point) {
    *column++ = table->ids ? (column_values){.strings = table->ids + scan->next_row}
                           : (column_values){.numbers = scan->row_numbers, .stride = 1};
  }
  for (int i = 0; i < ADDED_COLUMN_COUNT; i++) {
    if (!added->names[i]) continue;
    *column++ = i == ADDED_CENTER && added->center_ids
                    ? (column_values){.strings = scan->center_ids}
                    : (column_values){.numbers = scan->values[i], .stride = 1};
  }
  for (int64_t i = 0; i < batch->row_count; i++, scan->next_row++) {
    int64_t row = table_get_kept_row(table, scan->next_row);
    int64_t center = get_center_index(added, row);
    scan->row_numbers[i] = (double)scan->next_row;
    scan->values[ADDED_LABEL][i] = row >= 0 ? added->labels[row] : -1;
    scan->values[ADDED_DISTANCE][i] = row >= 0 && added->distances ? added->distances[row] : NAN;
    scan->values[ADDED_CENTER][i] =
        center >= 0 && added->center_rows ? (double)added->center_rows[center] : NAN;
    scan->center_ids[i] = center >= 0 && added->center_ids ? added->center_ids[center] : "";
  }
  return CENTRIK_OK;
}

centrik_status write_parquet_labels(arena *arena, output *output, const table *table,
                                    const added_columns *added, bool is_per_point) {
  label_scan *scan = NULL;
  ALLOCATE(arena, scan, 1);
  scan->table = table;
  scan->added = added;
  scan->is_per_point = is_per_point;
  scan->row_count = table->row_count + table->skipped_rows.count;
  const parquet_type added_types[] = {PARQUET_INT32, PARQUET_DOUBLE,
                                      added->center_ids ? PARQUET_STRING : PARQUET_INT64};
  const char *names[1 + ADDED_COLUMN_COUNT] = {table->ids ? "node" : "row"};
  parquet_type types[1 + ADDED_COLUMN_COUNT] = {table->ids ? PARQUET_STRING : PARQUET_INT64};
  parquet_columns columns = {is_per_point, names, types, read_labels, scan};
  for (int i = 0; i < ADDED_COLUMN_COUNT; i++) {
    if (!added->names[i]) continue;
    names[columns.count] = added->names[i];
    types[columns.count++] = added_types[i];
  }
  if (!is_per_point) return write_parquet_table(arena, output, table, &columns);
  return parquet_write(arena, output,
                       &(parquet_content){.added = &columns, .row_size = columns.count});
}
