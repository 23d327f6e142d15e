/* k-medoids and k-center on a graph without a matrix of costs, in memory that grows with its nodes
 * and edges. */
#ifndef CENTRIK_CLUSTER_GRAPH_GRAPH_SEARCH_H
#define CENTRIK_CLUSTER_GRAPH_GRAPH_SEARCH_H

#include "cluster/common/solution.h"

/* Solves the problem of options->objective on a data set with a path_finder. The centers allow for
 * options->outlier_count, an integer, but the labels and objective are those of all rows. */
centrik_status solve_on_graph(const dataset *dataset, const centrik_options *options,
                              solution *solution);

#endif
