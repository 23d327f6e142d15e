#include "data/graph/dijkstra.h"

#include "base/numbers.h"
#include "data/input/convert.h"
#include "data/input/matrix.h"

#include <inttypes.h>
#include <math.h>

static centrik_status check_edge(const centrik_matrix *edges, int64_t row,
                                 error_state *error_state) {
  for (int64_t j = 0; j < 3; j++) {
    double value = matrix_get_entry(edges, row, j);
    bool is_node = j < 2;
    if (!(value >= 0 && value <= MAX_INPUT_MAGNITUDE) || (is_node && value != floor(value))) {
      return FAIL(error_state, CENTRIK_ERROR_DATA, "row %" PRId64 ", column %" PRId64 " is %g; %s",
                  row, j, value,
                  is_node ? "nodes are integers from 0"
                          : "a length must be finite and not negative");
    }
    if (is_node && value >= CENTRIK_MAX_SEARCHED_NODES) {
      return FAIL(error_state, CENTRIK_ERROR_DATA,
                  "the graph has over %d nodes, which is the limit", CENTRIK_MAX_SEARCHED_NODES);
    }
  }
  return CENTRIK_OK;
}

/* Converts each node's edge count in graph->edge_offsets to the end of its edges, and allocates
 * them. */
static centrik_status allocate_edges(arena *arena, graph *graph) {
  for (int node = 0; node < graph->node_count; node++)
    graph->edge_offsets[node + 1] += graph->edge_offsets[node];
  ALLOCATE(arena, graph->edges, graph->edge_offsets[graph->node_count]);
  return CENTRIK_OK;
}

centrik_status read_graph(arena *arena, const centrik_matrix *edges, bool is_directed,
                          graph *graph) {
  *graph = (struct graph){.is_directed = is_directed, .min_positive_length = INFINITY};
  for (int64_t row = 0; row < edges->rows; row++) {
    TRY(check_edge(edges, row, arena->error_state));
    for (int end = 0; end < 2; end++)
      graph->node_count =
          (int)max_int64(graph->node_count, (int)matrix_get_entry(edges, row, end) + 1);
  }
  ALLOCATE(arena, graph->edge_offsets, graph->node_count + 1);
  for (int64_t row = 0; row < edges->rows; row++) {
    for (int end = 0; end < 2 - is_directed; end++)
      graph->edge_offsets[(int)matrix_get_entry(edges, row, end)]++;
  }
  TRY(allocate_edges(arena, graph));
  for (int64_t row = 0; row < edges->rows; row++) {
    int from = (int)matrix_get_entry(edges, row, 0);
    int to = (int)matrix_get_entry(edges, row, 1);
    double length = matrix_get_entry(edges, row, 2);
    graph->edges[--graph->edge_offsets[from]] = (heap_entry){length, to};
    if (!is_directed) graph->edges[--graph->edge_offsets[to]] = (heap_entry){length, from};
    graph->max_length = fmax(graph->max_length, length);
    if (length > 0) graph->min_positive_length = fmin(graph->min_positive_length, length);
  }
  return CENTRIK_OK;
}

centrik_status reverse_graph(arena *arena, const graph *graph, struct graph *reversed) {
  *reversed = *graph;
  if (!graph->is_directed) return CENTRIK_OK;
  ALLOCATE(arena, reversed->edge_offsets, graph->node_count + 1);
  for (int64_t i = 0; i < graph->edge_offsets[graph->node_count]; i++)
    reversed->edge_offsets[graph->edges[i].node]++;
  TRY(allocate_edges(arena, reversed));
  for (int node = 0; node < graph->node_count; node++) {
    FOR_EACH_EDGE(graph, node, edge) {
      reversed->edges[--reversed->edge_offsets[edge->node]] = (heap_entry){edge->length, node};
    }
  }
  return CENTRIK_OK;
}

centrik_status search_create(arena *arena, int node_count, search *search) {
  ALLOCATE(arena, search->lengths, node_count);
  ALLOCATE(arena, search->heap_indices, node_count);
  ALLOCATE(arena, search->heap, node_count + 2);
  return CENTRIK_OK;
}

void run_queued_searches(const graph *graph, search *queued) {
  search search = *queued;
  while (search.heap_size > 0) {
    heap_entry current = pop_nearest(&search);
    FOR_EACH_EDGE(graph, current.node, edge) {
      relax_node(&search, (heap_entry){current.length + edge->length, edge->node});
    }
  }
  queued->heap_size = 0;
}

void run_dijkstra(const graph *graph, int source, search search) {
  search.lengths[source] = 0;
  push_node(&search, (heap_entry){0, source});
  run_queued_searches(graph, &search);
}

void reset_distances(const graph *graph, search search, double no_path_cost) {
  for (int node = 0; node < graph->node_count; node++) search.lengths[node] = no_path_cost;
}
