/* k-means and k-medoids with bounds on each cluster's size: the starts, and the searches of each
 * effort. Only for a single process. */
#ifndef CENTRIK_CLUSTER_BOUNDS_BOUNDED_FIT_H
#define CENTRIK_CLUSTER_BOUNDS_BOUNDED_FIT_H

#include "cluster/bounds/size_bounds.h"
#include "cluster/k_range.h"

/* Solves the problem of `solve`, which ignores the bounds and gives the starts. The options have
 * size bounds or demands. Fails with CENTRIK_ERROR_DATA unless the solution is within the bounds.
 */
centrik_status solve_within_bounds(const dataset *dataset, const centrik_options *options,
                                   solve_fn *solve, solution *solution);

#endif
