/* Scales columns by their ranges, for Gower's distance. */
#ifndef CENTRIK_DATA_INPUT_COLUMN_RANGES_H
#define CENTRIK_DATA_INPUT_COLUMN_RANGES_H

#include "base/job.h"
#include "comm/communicator.h"
#include "data/input/transform.h"

/* Collective. For each numeric column, sets transform->shift to the minimum and transform->scale to
 * 1 / range, over the local_rows of all ranks and over `centers`, which may be NULL. A constant
 * column gets scale 1. Missing and invalid values are ignored. Also sets is_complete. */
centrik_status fit_column_ranges(job *job, communicator *communicator,
                                 const centrik_matrix *local_rows, const centrik_matrix *centers,
                                 transform *transform);

#endif
