/* The priority queue of Dijkstra's algorithm: a binary heap of nodes, with decrease-key. */
#ifndef CENTRIK_DATA_GRAPH_NODE_HEAP_H
#define CENTRIK_DATA_GRAPH_NODE_HEAP_H

#include <math.h>
#include <stdbool.h>

/* A node with its distance from the source, or, as an edge, with the edge's length. */
typedef struct heap_entry {
  double length;
  int node;
} heap_entry;

/* The working memory of one thread's searches. */
typedef struct search {
  double *lengths;   /* of the shortest known path to each node */
  int *heap_indices; /* of each node; 0 if it is not in the heap */
  heap_entry *heap;  /* a binary min-heap whose root has index 1 */
  int heap_size;
} search;

static inline void sift_up(search *search, int index, heap_entry entry) {
  for (; index > 1 && search->heap[index / 2].length > entry.length; index /= 2) {
    search->heap[index] = search->heap[index / 2];
    search->heap_indices[search->heap[index].node] = index;
  }
  search->heap[index] = entry;
  search->heap_indices[entry.node] = index;
}

/* Inserts entry.node, or lowers its length if it is in the heap. search->lengths is unchanged. */
static inline void push_node(search *search, heap_entry entry) {
  int index = search->heap_indices[entry.node];
  sift_up(search, index ? index : ++search->heap_size, entry);
}

/* Bottom-up deletion: the vacancy moves to a leaf with no unpredictable branch, and the last
 * entry sifts up from there. */
static inline heap_entry pop_nearest(search *search) {
  heap_entry *heap = search->heap;
  heap_entry nearest = heap[1];
  heap_entry last = heap[search->heap_size];
  heap[search->heap_size--].length = INFINITY;
  int index = 1;
  for (int child = 2; child <= search->heap_size; index = child, child *= 2) {
    child += heap[child + 1].length < heap[child].length;
    heap[index] = heap[child];
    search->heap_indices[heap[index].node] = index;
  }
  if (search->heap_size > 0) sift_up(search, index, last);
  search->heap_indices[nearest.node] = 0;
  return nearest;
}

/* Records and queues `entry` if it is shorter than the node's length. Returns whether it is. */
static inline bool relax_node(search *search, heap_entry entry) {
  if (entry.length >= search->lengths[entry.node]) return false;
  search->lengths[entry.node] = entry.length;
  push_node(search, entry);
  return true;
}

#endif
