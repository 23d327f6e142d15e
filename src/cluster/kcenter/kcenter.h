/* The k-center solvers. Both take validated options, and allocate the solution's arrays in the data
 * set's arena. */
#ifndef CENTRIK_CLUSTER_KCENTER_KCENTER_H
#define CENTRIK_CLUSTER_KCENTER_KCENTER_H

#include "cluster/common/solution.h"

/* Finds the best of options->restarts solutions, improves it unless the effort is quick, and labels
 * the rows. The solution has a lower bound where the metric or the allowed sites prove one. */
centrik_status solve_kcenter(const dataset *dataset, const centrik_options *options,
                             solution *solution);

/* Selects options->k rows in farthest-first order, without labels. If there are fewer distinct
 * rows, the lowest unselected rows follow them. */
centrik_status sample_farthest_points(const dataset *dataset, const centrik_options *options,
                                      solution *solution);

/* Appends the lowest rows that are not in solution->center_rows, until that has k. */
centrik_status append_unselected_rows(const dataset *dataset, int64_t k, solution *solution);

#endif
