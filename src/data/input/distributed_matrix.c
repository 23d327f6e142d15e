#include "data/input/distributed_matrix.h"

#include "base/numbers.h"

#include <inttypes.h>
#include <string.h>

static int read_collectively(void *user, int64_t first, int64_t count, void *values) {
  const distributed_matrix *distributed = user;
  const centrik_matrix *local_rows = distributed->local.matrix;
  size_t row_bytes = (size_t)local_rows->columns * get_type_size(local_rows->type);
  int64_t begin = clamp_int64(distributed->local.first_row - first, 0, count);
  int64_t end = clamp_int64(distributed->local.first_row + local_rows->rows - first, 0, count);
  int64_t first_local_row = first + begin - distributed->local.first_row;
  char *to = (char *)values + begin * row_bytes;
  if (!local_rows->values && end > begin &&
      local_rows->read(local_rows->user, first_local_row, end - begin, to))
    return 1;
  for (int64_t i = 0; local_rows->values && i < end - begin; i++)
    memcpy(to + i * row_bytes, matrix_get_row(local_rows, first_local_row + i), row_bytes);
  return (int)comm_allgather_in_place(distributed->communicator, values, count * row_bytes,
                                      begin * row_bytes, (end - begin) * row_bytes);
}

centrik_status distributed_matrix_create(communicator *communicator, arena *arena,
                                         const centrik_matrix *local_rows,
                                         distributed_matrix *distributed) {
  void *gathered = NULL;
  TRY(comm_allgather(communicator, arena, local_rows, sizeof *local_rows, &gathered));
  const centrik_matrix *all = gathered;
  *distributed = (distributed_matrix){
      {local_rows->type, 0, local_rows->columns, .read = read_collectively, .user = distributed},
      communicator,
      {.matrix = local_rows}};
  if (local_rows->columns != all->columns) {
    return FAIL(arena->error_state, CENTRIK_ERROR_DATA,
                "its rows have %" PRId64 " columns, and those of rank 0 have %" PRId64,
                local_rows->columns, all->columns);
  }
  if (local_rows->type != all->type)
    return FAIL(arena->error_state, CENTRIK_ERROR_DATA,
                "its values differ in type from those of rank 0");
  for (int rank = 0; rank < communicator->transport.size; rank++) {
    if (rank == communicator->transport.rank)
      distributed->local.first_row = distributed->matrix.rows;
    distributed->matrix.rows += all[rank].rows;
  }
  return CENTRIK_OK;
}

centrik_status allgather_weights(const distributed_matrix *distributed, arena *arena,
                                 const double **weights) {
  const double *local_weights = *weights;
  int64_t weighted_rank_count = local_weights != NULL;
  TRY(comm_allreduce_sum(distributed->communicator, &weighted_rank_count, 1));
  if (weighted_rank_count == 0) return CENTRIK_OK;
  double *all = NULL;
  ALLOCATE(arena, all, distributed->matrix.rows);
  for (int64_t i = 0; i < distributed->local.matrix->rows; i++)
    all[distributed->local.first_row + i] = local_weights ? local_weights[i] : 1;
  *weights = all;
  return comm_merge_bytes(distributed->communicator, all,
                          (size_t)distributed->matrix.rows * sizeof *all);
}

centrik_status allreduce_value_range(communicator *communicator, arena *arena, value_range *range) {
  void *all = NULL;
  if (communicator) TRY(comm_allgather(communicator, arena, range, sizeof *range, &all));
  for (int rank = 0; all && rank < communicator->transport.size; rank++)
    range_merge(range, ((const value_range *)all)[rank]);
  return CENTRIK_OK;
}
