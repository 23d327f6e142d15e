#include "data/input/scan.h"

#include "base/numbers.h"
#include "base/parallel.h"
#include "data/input/matrix.h"

#include <pthread.h>
#include <stdatomic.h>

enum { BATCH_VALUES = 1 << 15, MIN_VALUES_PER_THREAD = 1 << 18, VALUES_BETWEEN_POLLS = 1 << 27 };

typedef struct scanner {
  const scan *scan;
  error_state *error_state;
  int64_t batch_rows;
  double *batches; /* one for each thread */
  _Atomic int64_t next_row;
  int64_t end_row;
  pthread_mutex_t read_mutex;
  centrik_status status;
} scanner;

static bool read_batch(scanner *scanner, const row_batch *batch) {
  const centrik_matrix *matrix = scanner->scan->matrix;
  if (matrix->values)
    return !matrix_read_doubles(matrix, batch->first_row, batch->row_count, batch->values, NULL);
  pthread_mutex_lock(&scanner->read_mutex);
  if (scanner->status == CENTRIK_OK) {
    scanner->status = matrix_read_doubles(matrix, batch->first_row, batch->row_count, batch->values,
                                          scanner->error_state);
  }
  bool was_read = scanner->status == CENTRIK_OK;
  pthread_mutex_unlock(&scanner->read_mutex);
  return was_read;
}

static void scan_on_thread(void *user, int thread_index) {
  /* Consecutive batches keep threads from sharing pages. */
  enum { CONSECUTIVE_BATCHES = 16 };
  scanner *scanner = user;
  const scan *scan = scanner->scan;
  int64_t batch_rows = scanner->batch_rows;
  row_batch batch = {.thread_index = thread_index};
  if (scan->copies_values)
    batch.values = scanner->batches + thread_index * batch_rows * (scan->matrix->columns + 1);
  for (;;) {
    int64_t first_row = atomic_fetch_add(&scanner->next_row, batch_rows * CONSECUTIVE_BATCHES);
    int64_t end_row = min_int64(first_row + batch_rows * CONSECUTIVE_BATCHES, scanner->end_row);
    if (first_row >= end_row) return;
    for (batch.first_row = first_row; batch.first_row < end_row; batch.first_row += batch_rows) {
      batch.row_count = min_int64(batch_rows, end_row - batch.first_row);
      if (scan->copies_values && !read_batch(scanner, &batch)) return;
      scan->visit(scan->user, &batch);
    }
  }
}

static centrik_status scan_with_polling(job *job, const scan *scan) {
  int64_t columns = scan->matrix->columns;
  int thread_count =
      (int)clamp_int64(scan->row_count * columns / MIN_VALUES_PER_THREAD, 1, job->thread_count);
  if (scan->max_thread_count) thread_count = (int)min_int64(thread_count, scan->max_thread_count);
  scanner scanner = {.scan = scan,
                     .error_state = job->arena.error_state,
                     .batch_rows =
                         clamp_int64(BATCH_VALUES / columns, 1, max_int64(scan->row_count, 1)),
                     .end_row = scan->first_row,
                     .read_mutex = PTHREAD_MUTEX_INITIALIZER};
  if (scan->copies_values) {
    ALLOCATE(&job->arena, scanner.batches, thread_count * scanner.batch_rows * (columns + 1));
  }
  while (scanner.end_row < scan->first_row + scan->row_count) {
    scanner.next_row = scanner.end_row;
    scanner.end_row = min_int64(scanner.end_row + VALUES_BETWEEN_POLLS / columns,
                                scan->first_row + scan->row_count);
    parallel_run(thread_count, scan_on_thread, &scanner);
    TRY(scanner.status);
    TRY(job_poll(job));
  }
  return CENTRIK_OK;
}

centrik_status scan_rows(job *job, const scan *scan) {
  TRY_SCOPED(&job->arena, scan_with_polling(job, scan));
  return CENTRIK_OK;
}
