#ifndef CENTRIK_DATA_INPUT_STANDARDIZE_H
#define CENTRIK_DATA_INPUT_STANDARDIZE_H

#include "base/job.h"
#include "comm/communicator.h"
#include "data/input/transform.h"

/* Collective. Sets transform->shift and transform->scale so that each column has mean 0 and
 * standard deviation 1 over all rows, ignoring weights. On entry, each shift must be one of its
 * column's values, so that a constant column becomes exactly 0. `matrix` holds this rank's rows, of
 * which the first has the index first_row. */
centrik_status fit_standardization(job *job, communicator *communicator,
                                   const centrik_matrix *matrix, int64_t first_row,
                                   transform *transform);

#endif
