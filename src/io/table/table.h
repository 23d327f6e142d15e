/* A loaded input, in the form that the library takes. */
#ifndef CENTRIK_IO_TABLE_TABLE_H
#define CENTRIK_IO_TABLE_TABLE_H

#include "io/table/reader/reader_types.h"

typedef struct table {
  /* The kept rows; `values` is NULL if `read` fetches them from disk. For TABLE_EDGES: float64 rows
   * of from, to, length, with nodes numbered from 0. If ranks partition the table, it may have only
   * a shape. */
  centrik_matrix matrix;
  centrik_matrix local; /* this rank's rows; equal to `matrix` for one process */
  int64_t local_first_row;
  const void *local_values; /* this rank's rows, if load_random_access_rows keeps them in memory */
  int64_t row_count;        /* items that get a label: kept rows, graph nodes or matrix points */
  bool is_condensed;        /* TABLE_MATRIX: one column that holds the upper triangle */
  const double *weights;    /* row_count of them, or NULL */
  const double *demands;    /* row_count of them, or NULL */
  const char *const *ids;   /* row_count of them, or NULL; graph nodes always have ids */
  const char *const *implicit_ids; /* or NULL; see selection.has_implicit_ids */
  const char *group_names;         /* row_count consecutive strings, or NULL */
  int64_t site_count;              /* candidate centers: the rows, or the columns of a matrix */
  const char *const *site_ids;     /* or NULL */
  centrik_row_list skipped_rows;   /* file rows, ascending */
  const table_report *report;
  reader *reader;
} table;

/* Returns the file row of kept row `row`. */
int64_t table_get_file_row(const table *table, int64_t row);

/* Returns the kept row of `file_row`, or -1 if it was skipped. */
int64_t table_get_kept_row(const table *table, int64_t file_row);

/* Copies `count` rows from row `first` on to `values`, row-major. */
centrik_status fetch_rows_as_doubles(const centrik_matrix *matrix, int64_t first, int64_t count,
                                     double *values);

#endif
