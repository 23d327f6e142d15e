/* Plain double-precision references on a table of costs, rows x sites. */
#ifndef CENTRIK_TESTS_LIBRARY_SITES_COST_TABLES_H
#define CENTRIK_TESTS_LIBRARY_SITES_COST_TABLES_H

#include "support.h"

/* Returns the distance from each row to each site, under a metric of coordinates. */
centrik_matrix tabulate_distances(centrik_metric metric, centrik_matrix rows, centrik_matrix sites);

/* Returns the length of the shortest path from each site to each row, by Floyd and Warshall. */
centrik_matrix tabulate_paths(centrik_matrix edges, int64_t node_count, bool is_directed);

/* Returns the objective of options.k `sites`, with the options' weights and integer outlier_count.
 */
double compute_table_objective(centrik_matrix costs, const int64_t *sites, centrik_options options);

/* Returns the minimum of that objective over all choices that options.keep allows. */
double find_table_optimum(centrik_matrix costs, centrik_options options);

/* Asserts that the labels are the nearest sites, that the sizes and outliers match them, and that
 * the objective is that of the result's sites. */
void assert_consistent_result(centrik_matrix costs, centrik_options options,
                              const centrik_result *result);

/* The objective of `options` selects k-medoids or k-center. */
fit_function *get_site_fit(centrik_options options);

#endif
