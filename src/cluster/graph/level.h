/* One level of a multilevel search: the input graph, or a coarser one whose nodes stand for cells
 * of the level below. */
#ifndef CENTRIK_CLUSTER_GRAPH_LEVEL_H
#define CENTRIK_CLUSTER_GRAPH_LEVEL_H

#include "base/random.h"
#include "data/graph/dijkstra.h"

typedef struct level {
  graph graph;
  graph reversed;
  double *weights;    /* by node: the total of its rows */
  double *row_counts; /* by node: of its rows of positive weight */
  bool *is_allowed;   /* by node: it may become a center */
  int *fine_nodes;    /* by node: the same node in the level below; NULL for the input graph */
} level;

/* Allocates the weights, row_counts and is_allowed of level->graph's nodes. */
centrik_status allocate_node_values(arena *arena, level *level);

/* Contracts the Voronoi cells of about target_count random nodes. centers[k], which are distinct,
 * become the nodes 0 to k - 1. Edges of *coarse are as long as a path through both cells. */
centrik_status coarsen_level(arena *arena, const level *fine, const int *centers, int k,
                             int target_count, random_stream *random, level *coarse);

#endif
