#include "data/sparse/sparse_rows.h"

#include "base/elements/element_type.h"
#include "base/numbers.h"
#include "base/parallel.h"
#include "base/sparse_matrix.h"
#include "distance/sparse/layout.h"

#include <string.h>

enum { MIN_ENTRIES_PER_THREAD = 1 << 16 };

centrik_status sparse_rows_create(arena *arena, const centrik_matrix *matrix,
                                  centrik_type precision, sparse_rows **created) {
  sparse_rows *rows = NULL;
  ALLOCATE(arena, rows, 1);
  rows->codec = precision == CENTRIK_FLOAT64 ? &float64_codec : &float32_codec;
  rows->mean_entry_count = ceil_divide(count_matrix_entries(matrix), matrix->rows);
  for (int64_t row = 0; row < matrix->rows; row++) {
    rows->max_entry_count =
        max_int64(rows->max_entry_count, matrix->row_offsets[row + 1] - matrix->row_offsets[row]);
  }
  *created = rows;
  return CENTRIK_OK;
}

typedef struct packer {
  const sparse_rows *rows;
  const centrik_matrix *matrix;
  const transform *transform;
  int operator_id;
  int thread_count;
  void *buffer;
  /* For each thread: the values of a batch, then the scratch of normalize_row. */
  double *scratch;
  int64_t batch_capacity;
  int64_t scratch_stride;
  value_range ranges[PARALLEL_MAX_THREADS];
  double max_norms[PARALLEL_MAX_THREADS];
} packer;

/* The norm of a dense row has NORM_CHAIN_COUNT partial sums. So that it has the same bits, each
 * value moves to an index of `spread` that is congruent to its column. Returns false for a row
 * without entries. */
static bool normalize_row(transform transform, const int32_t *columns, int64_t count,
                          double *values, double *spread) {
  int64_t chain_lengths[NORM_CHAIN_COUNT] = {0};
  transform.column_count = 0;
  memset(spread, 0, (size_t)count * NORM_CHAIN_COUNT * sizeof *spread);
  for (int64_t i = 0; i < count; i++) {
    int chain = columns[i] % NORM_CHAIN_COUNT;
    int64_t index = chain_lengths[chain]++ * NORM_CHAIN_COUNT + chain;
    spread[index] = values[i];
    transform.column_count = max_int64(transform.column_count, index + 1);
  }
  transform_apply(&transform, spread, 1);
  for (int64_t i = count - 1; i >= 0; i--) {
    int chain = columns[i] % NORM_CHAIN_COUNT;
    values[i] = spread[--chain_lengths[chain] * NORM_CHAIN_COUNT + chain];
  }
  return count > 0;
}

/* Writes the transformed values of rows [first, end) to `values`, and extends *range. */
static void transform_batch(const packer *packer, int64_t first, int64_t end, double *values,
                            value_range *range) {
  const int64_t *offsets = packer->matrix->row_offsets;
  int64_t count = offsets[end] - offsets[first];
  transform transform = *packer->transform;
  transform.column_count = count;
  read_entry_values(packer->matrix, offsets[first], count, values);
  bool is_normalized = transform.interpretation == ROWS_AS_UNIT_VECTORS;
  if (!is_normalized) transform_apply(&transform, values, 1);
  for (int64_t row = first; is_normalized && row < end; row++) {
    if (!normalize_row(transform, packer->matrix->column_indices + offsets[row],
                       offsets[row + 1] - offsets[row], values + offsets[row] - offsets[first],
                       values + packer->batch_capacity))
      range->max_magnitude = NAN;
  }
  for (int64_t done = 0; done < count; done += CONVERSION_CHUNK_VALUES) {
    float floats[CONVERSION_CHUNK_VALUES];
    int64_t chunk_count = min_int64(CONVERSION_CHUNK_VALUES, count - done);
    if (round_and_measure(transform.precision, transform.grid, values + done, chunk_count, floats,
                          range) == floats)
      widen_values(CENTRIK_FLOAT32, floats, chunk_count, values + done);
  }
}

static void pack_on_thread(void *user, int thread_index) {
  packer *packer = user;
  const centrik_matrix *matrix = packer->matrix;
  double *values = packer->scratch + thread_index * packer->scratch_stride;
  value_range range = EMPTY_RANGE;
  double max_norm = 0;
  int64_t end_row = matrix->rows * (thread_index + 1) / packer->thread_count;
  for (int64_t first = matrix->rows * thread_index / packer->thread_count; first < end_row;) {
    int64_t end = first + 1;
    while (end < end_row &&
           matrix->row_offsets[end + 1] - matrix->row_offsets[first] <= packer->batch_capacity)
      end++;
    transform_batch(packer, first, end, values, &range);
    transformed_rows batch = {matrix, first, end - first, values};
    max_norm =
        fmax(max_norm, packer->rows->codec->pack_rows(packer->operator_id, batch, packer->buffer));
    first = end;
  }
  packer->ranges[thread_index] = range;
  packer->max_norms[thread_index] = max_norm;
}

static centrik_status run_packer(packer *packer, arena *arena) {
  int64_t max_entry_count = packer->rows->max_entry_count;
  packer->batch_capacity = max_int64(CONVERSION_CHUNK_VALUES, max_entry_count);
  packer->scratch_stride = packer->batch_capacity + NORM_CHAIN_COUNT * max_entry_count;
  ALLOCATE(arena, packer->scratch, packer->thread_count * packer->scratch_stride);
  parallel_run(packer->thread_count, pack_on_thread, packer);
  return CENTRIK_OK;
}

centrik_status sparse_rows_pack(sparse_rows *rows, job *job, const centrik_matrix *matrix,
                                const transform *transform, int operator_id, value_range *range) {
  int64_t entry_count = count_matrix_entries(matrix);
  char *buffer = NULL;
  ALLOCATE(&job->arena, buffer,
           matrix->rows * rows->codec->row_bytes +
               (entry_count + PADDING_ENTRIES) * rows->codec->entry_bytes);
  packer packer = {rows,
                   matrix,
                   transform,
                   operator_id,
                   (int)clamp_int64(entry_count / MIN_ENTRIES_PER_THREAD, 1, job->thread_count),
                   .buffer = buffer};
  TRY_SCOPED(&job->arena, run_packer(&packer, &job->arena));
  rows->buffer = buffer;
  rows->max_norm = 0;
  for (int i = 0; i < packer.thread_count; i++) {
    range_merge(range, packer.ranges[i]);
    rows->max_norm = fmax(rows->max_norm, packer.max_norms[i]);
  }
  return job_poll(job);
}

centrik_status copy_sparse_rows(const sparse_rows *rows, row_selection selection, arena *arena,
                                const void **buffer, size_t *bytes) {
  char *copy = NULL;
  *bytes = gather_sparse_rows(rows, selection, NULL);
  ALLOCATE(arena, copy, *bytes);
  gather_sparse_rows(rows, selection, copy);
  *buffer = copy;
  return CENTRIK_OK;
}
