/* Centers that reach every node of a graph that is directed or disconnected. */
#ifndef CENTRIK_CLUSTER_GRAPH_SOURCE_NODES_H
#define CENTRIK_CLUSTER_GRAPH_SOURCE_NODES_H

#include "cluster/graph/level.h"

/* Appends allowed nodes to centers[*count], up to max_count in all, until every node of positive
 * weight that can be reached is. If all nodes are allowed, no fewer would do. */
centrik_status append_source_nodes(arena *arena, const level *level, int max_count, int *centers,
                                   int *count);

#endif
