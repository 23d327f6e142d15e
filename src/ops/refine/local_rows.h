/* Parallel iteration over this rank's input rows, as doubles. */
#ifndef CENTRIK_OPS_REFINE_LOCAL_ROWS_H
#define CENTRIK_OPS_REFINE_LOCAL_ROWS_H

#include "data/dataset/dataset.h"

typedef struct input_row {
  int thread_index;
  int64_t index; /* among the rows of all ranks */
  const double *values;
  double *scratch; /* the thread's own, with capacity for one more value than the row */
} input_row;

typedef struct row_visitor {
  void (*visit)(void *user, const input_row *row);
  void *user;
  int max_thread_count; /* 0 for the job's thread_count */
} row_visitor;

/* Calls visitor.visit concurrently, once for each local row, in any order. */
centrik_status visit_local_rows(const dataset *dataset, row_visitor visitor);

#endif
