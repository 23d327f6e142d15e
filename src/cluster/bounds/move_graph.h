/* The arcs of transport.c: for each pair of clusters, a heap of the rows that can move from the one
 * to the other. */
#ifndef CENTRIK_CLUSTER_BOUNDS_MOVE_GRAPH_H
#define CENTRIK_CLUSTER_BOUNDS_MOVE_GRAPH_H

#include "ops/bounds/center_lists.h"

/* In an arc: the cost of moving `index`, a row, between two entries of its list. In the search's
 * frontier: the distance of `index`, a node. */
typedef struct heap_item {
  double key;
  int32_t index;
  uint8_t from_entry;
  uint8_t to_entry;
} heap_item;

/* The moves to one target. The first is valid; others may be of rows that have left. */
typedef struct arc {
  double min_cost; /* of the first move; infinite if there is none */
  int64_t first_move;
  int32_t target;
  int32_t count;
  int32_t capacity;
  bool is_heap; /* until the first move is removed, only that is in order */
} arc;

typedef struct arc_range {
  int64_t first_arc;
  int32_t arc_count;
  int32_t arc_capacity;
  bool has_arcs; /* they are built on first use after each reset */
} arc_range;

/* An array that grows by appending. */
typedef struct pool {
  void *items;
  int64_t count;
  int64_t capacity;
} pool;

typedef struct move_graph {
  const center_lists *lists;
  int cluster_count;
  arc_range *ranges; /* by cluster, into `arcs` */
  pool arcs;
  pool moves;
  int32_t *arc_indices;    /* scratch, by target: 1 + the index of its arc, or 0 */
  int64_t *member_offsets; /* by cluster, into `members` */
  pool members;            /* the indices of the list entries with a flow, as of the last reset */
} move_graph;

/* The arena of the lists' data set frees the graph's memory, so *graph must outlive it. */
centrik_status move_graph_init(move_graph *graph, const center_lists *lists, int cluster_count);

/* Discards all arcs, and sets `loads` to the flow into each cluster. Bit i of a row's flow mask
 * tells whether entry i of its list has a flow. */
centrik_status move_graph_reset(move_graph *graph, const uint16_t *flow_masks, int64_t *loads);

/* Creates the arcs from `cluster`, unless they exist. */
centrik_status build_arcs(move_graph *graph, int cluster);

/* Moves `amount` of a row's flow, and updates the arcs of both clusters. */
centrik_status apply_move(move_graph *graph, heap_item move, int32_t amount);

/* Makes room for `count` more items. It invalidates pointers into the pool. */
centrik_status reserve_items(const move_graph *graph, pool *pool, int64_t count, size_t item_size);

static inline arc *get_arcs(const move_graph *graph, int cluster) {
  return (arc *)graph->arcs.items + graph->ranges[cluster].first_arc;
}

static inline heap_item *get_moves(const move_graph *graph, const arc *arc) {
  return (heap_item *)graph->moves.items + arc->first_move;
}

static inline void sift_down(heap_item *heap, int64_t count, int64_t index, heap_item item) {
  for (int64_t child = 2 * index + 1; child < count; index = child, child = 2 * child + 1) {
    child += child + 1 < count && heap[child + 1].key < heap[child].key;
    if (heap[child].key >= item.key) break;
    heap[index] = heap[child];
  }
  heap[index] = item;
}

static inline void sift_up(heap_item *heap, int64_t index, heap_item item) {
  for (; index > 0 && heap[(index - 1) / 2].key > item.key; index = (index - 1) / 2)
    heap[index] = heap[(index - 1) / 2];
  heap[index] = item;
}

#endif
