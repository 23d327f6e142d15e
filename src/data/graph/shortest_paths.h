/* The costs of the `graph` metric: the lengths of shortest paths between the nodes of an edge
 * list. */
#ifndef CENTRIK_DATA_GRAPH_SHORTEST_PATHS_H
#define CENTRIK_DATA_GRAPH_SHORTEST_PATHS_H

#include "data/graph/dijkstra.h"
#include "data/input/cost_matrix.h"

/* Computes entries of the cost matrix on demand. It serves one thread at a time. */
typedef struct path_finder {
  graph graph;
  graph reversed;
  double no_path_cost; /* infinite if the graph is connected */
  double large_cost;   /* an entry of the cost matrix that is at least half of any other */
  search from_site;
  int cached_site; /* the source of from_site, or -1 */
  search from_row;
} path_finder;

/* Returns the unrounded entry [row][site]. It runs a search unless `site` is that of the last call.
 */
double find_path_length(path_finder *finder, int row, int site);

/* Returns the distance from each site to `row`, valid until the next call. These paths are summed
 * in the opposite direction, so their last bits may differ from find_path_length's. */
const double *find_paths_from_row(path_finder *finder, int row);

/* Validates edges that are in memory, and gives *costs the shape of the full matrix and a
 * path_finder from job->arena. compute_graph_costs must follow. */
centrik_status load_graph(job *job, const centrik_matrix *edges, bool is_directed,
                          cost_matrix *costs);

/* Completes *costs: as a matrix, or with its path_finder. The cost of a node with no path is so
 * high that a search first serves every node of positive weight. Fails if an undirected graph has
 * more connected components of positive weight than options->k, unless that is 0 or there are
 * outliers. */
centrik_status compute_graph_costs(job *job, const centrik_options *options,
                                   cost_requirements requirements, cost_matrix *costs);

#endif
