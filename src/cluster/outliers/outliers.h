/* Any of the three problems, with a number of rows that cost nothing. */
#ifndef CENTRIK_CLUSTER_OUTLIERS_OUTLIERS_H
#define CENTRIK_CLUSTER_OUTLIERS_OUTLIERS_H

#include "cluster/k_range.h"

/* Like `solve`, which is the problem's solver without outliers, or solve_on_graph. It also sets the
 * `outliers` and `inliers` of `solution`. options->outlier_count is an integer >= 0. */
centrik_status solve_with_outliers(const dataset *dataset, const centrik_options *options,
                                   solve_fn *solve, solution *solution);

/* Fails unless k rows of positive weight remain, which solve_with_outliers requires. */
centrik_status check_outlier_count(const dataset *dataset, const centrik_options *options);

#endif
