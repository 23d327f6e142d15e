/* Each node's nearest center on a graph that has no distance matrix, computed on the host. */
#ifndef CENTRIK_OPS_KCENTER_GRAPH_COVERAGE_H
#define CENTRIK_OPS_KCENTER_GRAPH_COVERAGE_H

#include "ops/kcenter/far_rows.h"

typedef struct graph_coverage graph_coverage;

/* Creates a coverage with no centers, in the data set's arena. */
centrik_status graph_coverage_create(const dataset *dataset, graph_coverage **created);

/* Runs one shortest-path search for each of the `count` centers that was not in an earlier call. */
centrik_status graph_coverage_apply_centers(graph_coverage *coverage, const far_row *centers,
                                            int count);

/* Returns the farthest node of positive weight, or an empty list if its distance is 0. The item is
 * valid until the next call. */
far_row_list graph_coverage_list_farthest(graph_coverage *coverage);

/* Copies the labels and reduced distances to new row arrays. */
centrik_status graph_coverage_copy_labels(const graph_coverage *coverage, row_array **labels,
                                          row_array **distances);

#endif
