/* Farthest-first traversal: T. Gonzalez, "Clustering to minimize the maximum intercluster
 * distance", Theoretical Computer Science 38, 1985.
 *
 * It does not need a pass over all rows for each center. List the rows that are farther than a
 * threshold: no other row can be selected while a listed row is still above it. So the traversal
 * runs on the list alone, and one pass then applies all the centers that it selected. */
#ifndef CENTRIK_CLUSTER_SEEDING_FARTHEST_FIRST_H
#define CENTRIK_CLUSTER_SEEDING_FARTHEST_FIRST_H

#include "ops/kcenter/coverage.h"

/* Adds the farthest row, the lowest of a tie, as a center until the coverage is full or no row is
 * farther than target_radius. Sets *radius to the distance of the row that is then farthest. Both
 * are reduced distances, and the metric must not be precomputed. */
centrik_status traverse_farthest_first(coverage *coverage, double target_radius, double *radius);

/* Writes up to max_count rows in farthest-first order to `rows`, starting from the reduced
 * `distances` to existing centers, which it overwrites. *selected_count is lower only if all other
 * rows are at distance 0. With infinite distances the first row is selected first. */
centrik_status select_farthest_rows(row_array *distances, int max_count, int64_t *rows,
                                    int *selected_count);

#endif
