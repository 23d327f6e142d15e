/* Cluster means in double precision, from the input rows on the host. */
#ifndef CENTRIK_OPS_REFINE_MEANS_H
#define CENTRIK_OPS_REFINE_MEANS_H

#include "data/exec/arrays.h"

/* Returns whether means of the transformed rows have fewer digits than the input's type. */
bool should_refine_means(const dataset *dataset);

/* Collective. Writes the k `points` to `centers`, which has their capacity, in input units. A point
 * that equals the mean of its cluster up to the rounding of the rows is replaced by the mean of the
 * input rows. The others are not means of these labels, because the search stopped early, and keep
 * their values. */
centrik_status refine_means(row_array *labels, const double *points, int k, double *centers);

#endif
