/* Reductions of one value for each row run on the host if the rows are so few that a launch, or
 * compiling its kernel, would take longer. The results have the same bits. */
#ifndef CENTRIK_OPS_COMMON_HOST_REDUCTION_H
#define CENTRIK_OPS_COMMON_HOST_REDUCTION_H

#include "data/exec/arrays.h"

bool should_reduce_on_host(const dataset *dataset);

/* Sets *values to a copy of the reals of `array` in the data set's arena; to ones if it is NULL. */
centrik_status read_values_or_ones(const dataset *dataset, const row_array *array, double **values);

/* Multiplies each row's value by its weight, as apply_weights of cl/seeding/weighting.cl does. */
centrik_status apply_row_weights(const dataset *dataset, double *values);

#endif
