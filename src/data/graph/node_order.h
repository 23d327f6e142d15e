/* A numbering of a graph's nodes in which neighbors are near in memory. */
#ifndef CENTRIK_DATA_GRAPH_NODE_ORDER_H
#define CENTRIK_DATA_GRAPH_NODE_ORDER_H

#include "data/graph/dijkstra.h"

typedef struct ordered_graph {
  graph graph;
  int *original_nodes; /* by node of `graph` */
  int *ordered_nodes;  /* the inverse */
} ordered_graph;

/* Copies `original` to `arena`, numbered by small breadth-first regions. */
centrik_status order_graph(arena *arena, const graph *original, ordered_graph *ordered);

#endif
