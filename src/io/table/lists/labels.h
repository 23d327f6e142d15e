/* A file with one label for each file row of a table. */
#ifndef CENTRIK_IO_TABLE_LISTS_LABELS_H
#define CENTRIK_IO_TABLE_LISTS_LABELS_H

#include "io/table/table.h"

typedef struct labelling {
  const int32_t *labels;    /* one per kept row, below `count`; -1 for -1 or a missing value */
  const char *const *names; /* ascending if all are integers, else in order of first appearance */
  int64_t count;
} labelling;

/* Reads the first record of a label file, for table_options.side_columns. A pipe or an array
 * yields no columns. */
centrik_status read_label_columns(arena *arena, const char *path, column_set *columns);

/* Reads numbers or text from a list, an array, or the label column of a table. A column of ids
 * joins them to the rows, as key_join.h describes. */
centrik_status table_load_labels(arena *arena, const table *table, const char *path,
                                 labelling *labelling);

#endif
