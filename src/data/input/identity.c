#include "data/input/identity.h"

#include "base/parallel.h"
#include "checkpoint/digest.h"
#include "data/input/scan.h"

typedef struct row_digests {
  int64_t first_row;
  size_t row_bytes;
  uint64_t sums[PARALLEL_MAX_THREADS];
} row_digests;

static void add_batch_digests(void *user, const row_batch *batch) {
  row_digests *digests = user;
  uint64_t sum = 0;
  for (int64_t i = 0; i < batch->row_count; i++) {
    sum += digest_append((uint64_t)(digests->first_row + batch->first_row + i),
                         (const char *)batch->values + i * digests->row_bytes, digests->row_bytes);
  }
  digests->sums[batch->thread_index] += sum;
}

static uint64_t digest_sparse_rows(const centrik_matrix *matrix) {
  size_t first = (size_t)matrix->row_offsets[0];
  size_t count = (size_t)count_matrix_entries(matrix);
  size_t value_size = get_type_size(matrix->type);
  uint64_t digest =
      digest_append((uint64_t)matrix->columns << 8 | matrix->type, matrix->row_offsets,
                    (size_t)(matrix->rows + 1) * sizeof *matrix->row_offsets);
  digest = digest_append(digest, matrix->column_indices + first, count * sizeof(int32_t));
  return digest_append(digest, (const char *)matrix->values + first * value_size,
                       count * value_size);
}

/* Adds to *sum the digest of each row with its index, counted from first_row. */
static centrik_status add_row_digests(job *job, const centrik_matrix *matrix, int64_t first_row,
                                      uint64_t *sum) {
  if (matrix_is_sparse(matrix)) {
    *sum += digest_sparse_rows(matrix);
    return CENTRIK_OK;
  }
  row_digests digests = {first_row, (size_t)matrix->columns * sizeof(double), {0}};
  TRY(scan_rows(job, &(scan){matrix, 0, matrix->rows, true, add_batch_digests, .user = &digests}));
  for (int thread_index = 0; thread_index < job->thread_count; thread_index++)
    *sum += digests.sums[thread_index];
  return CENTRIK_OK;
}

centrik_status compute_journal_identity(job *job, const char *problem_name,
                                        const centrik_options *options, const centrik_matrix *rows,
                                        const distributed_matrix *distributed,
                                        journal_identity *identity) {
  communicator *communicator = distributed->communicator;
  *identity = (journal_identity){.options = compute_options_digest(problem_name, options)};
  if (options->is_categorical)
    identity->options = digest_append(identity->options, options->is_categorical,
                                      (size_t)rows->columns * sizeof(bool));
  if (options->init_centers)
    TRY(add_row_digests(job, options->init_centers, 0, &identity->options));
  TRY(add_row_digests(job, communicator ? distributed->local.matrix : rows,
                      distributed->local.first_row, &identity->data));
  TRY(comm_allreduce_sum(communicator, (int64_t *)&identity->data, 1));
  identity->data = digest_append(identity->data + get_type_precision(rows->type), options->weights,
                                 options->weights ? (size_t)rows->rows * sizeof(double) : 0);
  return CENTRIK_OK;
}
