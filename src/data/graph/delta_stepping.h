/* Single-source shortest paths by delta stepping, which on a large graph is several times as fast
 * as a heap: the nodes of a round are known in advance, so their cache misses overlap. */
#ifndef CENTRIK_DATA_GRAPH_DELTA_STEPPING_H
#define CENTRIK_DATA_GRAPH_DELTA_STEPPING_H

#include "data/graph/dijkstra.h"

/* Sets search.lengths to the distances from `source`, or to no_path_cost where that is less. They
 * have the bits that run_dijkstra gives, which it falls back on where steps make slow progress. */
void find_all_paths(const graph *graph, int source, double no_path_cost, search search);

#endif
