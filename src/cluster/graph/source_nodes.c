#include "cluster/graph/source_nodes.h"

typedef struct traversal {
  const level *level;
  bool *is_reached;
  int *stack;
} traversal;

/* Marks the nodes that `source` reaches. Returns whether one of positive weight was unmarked. */
static bool mark_reachable(const traversal *traversal, int source) {
  bool has_weight = false;
  int depth = 0;
  if (!traversal->is_reached[source]) traversal->stack[depth++] = source;
  traversal->is_reached[source] = true;
  while (depth > 0) {
    int node = traversal->stack[--depth];
    has_weight |= traversal->level->weights[node] > 0;
    FOR_EACH_EDGE(&traversal->level->graph, node, edge) {
      if (!traversal->is_reached[edge->node]) traversal->stack[depth++] = edge->node;
      traversal->is_reached[edge->node] = true;
    }
  }
  return has_weight;
}

/* No root of the first traversal is reached by an earlier one. So in reverse order, a root that is
 * still unmarked is reached by no other. */
centrik_status append_source_nodes(arena *arena, const level *level, int max_count, int *centers,
                                   int *count) {
  int node_count = level->graph.node_count;
  traversal traversal = {.level = level};
  int *roots = NULL;
  int root_count = 0;
  ALLOCATE(arena, traversal.is_reached, node_count);
  ALLOCATE(arena, traversal.stack, node_count);
  ALLOCATE(arena, roots, node_count);
  for (int node = 0; node < node_count; node++) {
    if (!level->is_allowed[node] || traversal.is_reached[node]) continue;
    roots[root_count++] = node;
    mark_reachable(&traversal, node);
  }
  ALLOCATE(arena, traversal.is_reached, node_count);
  for (int i = 0; i < *count; i++) mark_reachable(&traversal, centers[i]);
  while (root_count > 0 && *count < max_count) {
    int root = roots[--root_count];
    if (mark_reachable(&traversal, root)) centers[(*count)++] = root;
  }
  return CENTRIK_OK;
}
