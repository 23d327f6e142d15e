#include "data/graph/node_order.h"

enum { REGION_NODES = 256, UNNUMBERED = -1, QUEUED = -2 };

typedef struct numbering {
  const graph *graph;
  ordered_graph *ordered;
  int count;
  int *seeds; /* a queue of the nodes that border a region, each at most once */
  int seed_count;
} numbering;

static void number_node(numbering *numbering, int node) {
  numbering->ordered->ordered_nodes[node] = numbering->count;
  numbering->ordered->original_nodes[numbering->count++] = node;
}

static void grow_region(numbering *numbering, int seed) {
  int *numbers = numbering->ordered->ordered_nodes;
  int first = numbering->count;
  if (numbers[seed] >= 0) return;
  number_node(numbering, seed);
  for (int i = first; i < numbering->count; i++) {
    FOR_EACH_EDGE(numbering->graph, numbering->ordered->original_nodes[i], edge) {
      if (numbers[edge->node] < 0 && numbering->count - first < REGION_NODES) {
        number_node(numbering, edge->node);
      } else if (numbers[edge->node] == UNNUMBERED) {
        numbers[edge->node] = QUEUED;
        numbering->seeds[numbering->seed_count++] = edge->node;
      }
    }
  }
}

static centrik_status number_nodes(arena *arena, numbering numbering) {
  int node_count = numbering.graph->node_count;
  ALLOCATE(arena, numbering.seeds, node_count);
  for (int node = 0; node < node_count; node++) numbering.ordered->ordered_nodes[node] = UNNUMBERED;
  for (int node = 0, next_seed = 0; node < node_count; node++) {
    grow_region(&numbering, node);
    while (next_seed < numbering.seed_count) grow_region(&numbering, numbering.seeds[next_seed++]);
  }
  return CENTRIK_OK;
}

centrik_status order_graph(arena *arena, const graph *original, ordered_graph *ordered) {
  graph *graph = &ordered->graph;
  *graph = *original;
  ALLOCATE(arena, ordered->original_nodes, graph->node_count);
  ALLOCATE(arena, ordered->ordered_nodes, graph->node_count);
  ALLOCATE(arena, graph->edge_offsets, graph->node_count + 1);
  ALLOCATE(arena, graph->edges, original->edge_offsets[graph->node_count]);
  TRY_SCOPED(arena, number_nodes(arena, (numbering){original, .ordered = ordered}));
  for (int64_t node = 0, count = 0; node < graph->node_count; node++) {
    FOR_EACH_EDGE(original, ordered->original_nodes[node], edge) {
      graph->edges[count++] = (heap_entry){edge->length, ordered->ordered_nodes[edge->node]};
    }
    graph->edge_offsets[node + 1] = count;
  }
  return CENTRIK_OK;
}
