/* The row stores whose rows hold a cost for each site. A center or point is one number: its
 * index. */
#ifndef CENTRIK_DATA_STORE_COST_STORES_H
#define CENTRIK_DATA_STORE_COST_STORES_H

#include "data/store/row_store.h"

/* For a cost matrix in memory: the input itself, or the shortest paths of a graph. */
extern const row_store_methods precomputed_store_methods;

/* For a graph with a path_finder. Costs are computed on the host, and blocks hold no values. */
extern const row_store_methods graph_store_methods;

#endif
