/* The rows of a table, divided by the name in its group column. */
#ifndef CENTRIK_IO_TABLE_GROUPS_H
#define CENTRIK_IO_TABLE_GROUPS_H

#include "io/table/table.h"

typedef struct row_groups {
  const char *column_name;
  int64_t count;
  const char **names;  /* ascending if all are integers, else in order of first appearance */
  int64_t *first_rows; /* count + 1: group i has the entries of `rows` from first_rows[i] on */
  int64_t *rows;       /* the kept rows, by group and ascending within each */
} row_groups;

/* Groups the kept rows by table->group_names. */
centrik_status table_find_groups(arena *arena, const table *table, row_groups *groups);

/* Sets matrices[groups->count] to a copy in memory of each group's rows, in the table's type. */
centrik_status copy_grouped_rows(arena *arena, const table *table, const row_groups *groups,
                                 centrik_matrix *matrices);

#endif
