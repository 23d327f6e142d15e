/* Swaps of centers on one level of a graph, without a matrix. Each node knows its two nearest
 * centers. A search from a candidate stops at the nodes whose second center is nearer, so it visits
 * about 3 / k of the graph, and gives the exact change of the total for all k swaps. */
#ifndef CENTRIK_CLUSTER_GRAPH_NODE_SWAPS_H
#define CENTRIK_CLUSTER_GRAPH_NODE_SWAPS_H

#include "cluster/graph/level.h"

/* A node costs min(weight * (distance / unit)^(2^squaring_count), row count * max_row_cost). */
typedef struct cost_function {
  double unit;
  int squaring_count;
  double max_row_cost; /* infinite without outliers */
} cost_function;

typedef struct node_swaps {
  const level *level;
  int *centers; /* the node in each slot */
  int k;
  int kept_count; /* slots below this never change; less than k */
  cost_function cost;
  int64_t work; /* nodes visited so far */

  /* Private. Costs are integers, so sums are exact. */
  double cost_scale;
  double max_node_cost;
  struct nearest_centers *nearest; /* by node */
  bool *is_center;                 /* by node */
  int64_t *losses;      /* by slot: the increase of the total if its center were removed */
  int64_t *corrections; /* by slot; all 0 between calls */
  search search;        /* its lengths are infinite between calls */
  heap_entry *visited;
} node_swaps;

/* Completes *swaps in `arena`, once the caller has set its public fields. */
centrik_status node_swaps_init(arena *arena, node_swaps *swaps);

/* Makes `node` a center in place of another, if it is allowed and that lowers the total. Returns
 * whether it does. */
bool try_node_swap(node_swaps *swaps, int node);

/* Returns the farthest allowed node among the max_count that are nearest to the center in `slot`
 * and have it as one of their two nearest, or that center if there is none. */
int find_nearby_node(node_swaps *swaps, int slot, int max_count);

#endif
