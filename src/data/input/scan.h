/* Parallel iteration over the rows of a matrix on host threads. */
#ifndef CENTRIK_DATA_INPUT_SCAN_H
#define CENTRIK_DATA_INPUT_SCAN_H

#include "base/job.h"

/* Rows [first_row, first_row + row_count) of the matrix. */
typedef struct row_batch {
  int thread_index; /* less than job->thread_count */
  int64_t first_row;
  int64_t row_count;
  /* With scan.copies_values, a copy that `visit` may change, with capacity for one more column. */
  double *values;
} row_batch;

typedef struct scan {
  const centrik_matrix *matrix;
  int64_t first_row;
  int64_t row_count;
  bool copies_values;
  void (*visit)(void *user, const row_batch *batch);
  void *user;
  int max_thread_count; /* 0 for job->thread_count */
} scan;

/* Calls scan->visit concurrently, in any order, on batches that cover each row once. */
centrik_status scan_rows(job *job, const scan *scan);

#endif
