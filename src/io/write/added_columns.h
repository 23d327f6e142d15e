/* The columns that are appended to the input table. */
#ifndef CENTRIK_IO_WRITE_ADDED_COLUMNS_H
#define CENTRIK_IO_WRITE_ADDED_COLUMNS_H

#include <stdint.h>

enum { ADDED_LABEL, ADDED_DISTANCE, ADDED_CENTER, ADDED_COLUMN_COUNT };

typedef struct added_columns {
  const char *names[ADDED_COLUMN_COUNT]; /* NULL omits a column; the label is required */
  const int32_t *labels;                 /* one per kept row; -1 has no center */
  const double *distances;               /* one per kept row */
  const char *const *center_ids;         /* one per label; if NULL, center_rows names the centers */
  const int64_t *center_rows;
  const int64_t
      *center_offsets; /* NULL, or one per kept row: what its label is offset by in those */
} added_columns;

/* Returns the index in center_ids and center_rows for a kept row; -1 if `row` or its label is. */
static inline int64_t get_center_index(const added_columns *added, int64_t row) {
  if (row < 0 || added->labels[row] < 0) return -1;
  return added->labels[row] + (added->center_offsets ? added->center_offsets[row] : 0);
}

#endif
