/* Samples the input's rows as doubles, from memory or from disk. */
#ifndef CENTRIK_CLI_TASK_ROW_SAMPLE_H
#define CENTRIK_CLI_TASK_ROW_SAMPLE_H

#include "io/table/table.h"

typedef struct row_sample {
  int64_t row_count, column_count;
  double *values;
} row_sample;

/* Takes a deterministic stratified sample of at most 4096 rows of a non-empty matrix. */
centrik_status sample_rows(arena *arena, const centrik_matrix *matrix, row_sample *sample);

/* As sample_rows; collective, with each rank contributing its local rows. `communicator` may be
 * NULL. */
centrik_status sample_distributed_rows(arena *arena, communicator *communicator, const table *table,
                                       row_sample *sample);

/* Computes the column means into `means`, which must be zeroed, and subtracts them from the
 * sample. */
void center_sample(row_sample *sample, double *means);

#endif
