/* The rows of all ranks, in rank order, as one matrix. */
#ifndef CENTRIK_DATA_INPUT_DISTRIBUTED_MATRIX_H
#define CENTRIK_DATA_INPUT_DISTRIBUTED_MATRIX_H

#include "comm/communicator.h"
#include "data/input/convert.h"
#include "data/input/matrix.h"

typedef struct distributed_matrix {
  centrik_matrix
      matrix; /* a read is collective: all ranks read the same rows, on their calling threads */
  communicator *communicator;
  local_partition local;
} distributed_matrix;

/* Collective. Fails unless local_rows has the same type and column count on all ranks. *distributed
 * must not move afterwards. */
centrik_status distributed_matrix_create(communicator *communicator, arena *arena,
                                         const centrik_matrix *local_rows,
                                         distributed_matrix *distributed);

/* Collective. Replaces *weights, those of the local rows or NULL for all 1, with those of all rows,
 * owned by `arena`. It stays NULL if it is NULL on every rank. */
centrik_status allgather_weights(const distributed_matrix *distributed, arena *arena,
                                 const double **weights);

/* Collective. Extends *range by the ranges of all ranks. */
centrik_status allreduce_value_range(communicator *communicator, arena *arena, value_range *range);

#endif
