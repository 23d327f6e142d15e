/* A graph in compressed sparse row form, and Dijkstra's algorithm on it. */
#ifndef CENTRIK_DATA_GRAPH_DIJKSTRA_H
#define CENTRIK_DATA_GRAPH_DIJKSTRA_H

#include "base/arena.h"
#include "data/graph/node_heap.h"

typedef struct graph {
  int node_count;
  int64_t *edge_offsets; /* node i has edges [edge_offsets[i], edge_offsets[i + 1]) */
  heap_entry *edges;     /* outgoing; each input edge in both directions, unless is_directed */
  bool is_directed;
  double min_positive_length;
  double max_length;
} graph;

/* Validates rows of (from, to, length) that are in memory, and fills *graph from `arena`. */
centrik_status read_graph(arena *arena, const centrik_matrix *edges, bool is_directed,
                          graph *graph);

/* Fills *reversed with the incoming edges of each node. An undirected graph shares its arrays. */
centrik_status reverse_graph(arena *arena, const graph *graph, struct graph *reversed);

// NOLINTBEGIN(bugprone-macro-parentheses): `edge` is declared here
#define FOR_EACH_EDGE(graph, from, edge)                                                           \
  for (const heap_entry *edge = (graph)->edges + (graph)->edge_offsets[from],                      \
                        *edge##_end = (graph)->edges + (graph)->edge_offsets[(from) + 1];          \
       edge < edge##_end; edge++)
// NOLINTEND(bugprone-macro-parentheses)

centrik_status search_create(arena *arena, int node_count, search *search);

/* Sets every entry of search.lengths to no_path_cost. */
void reset_distances(const graph *graph, search search, double no_path_cost);

/* Continues from the nodes in queued->heap until it is empty. */
void run_queued_searches(const graph *graph, search *queued);

/* Lowers each entry of search.lengths to the node's distance from `source`, where that is less. */
void run_dijkstra(const graph *graph, int source, search search);

#endif
