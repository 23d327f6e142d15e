/* After U. Meyer and P. Sanders, "Delta-stepping: a parallelizable shortest path algorithm".
 * Rounded addition is monotone, so every order of relaxations ends at the same lengths. */
#include "data/graph/delta_stepping.h"

enum {
  MIN_STEPPED_NODES = 4096, /* a smaller graph fits the cache */
  PREFETCH_DISTANCE = 8,
  /* The step grows or shrinks to keep its number of rounds in this range. */
  MIN_ROUNDS = 8,
  MAX_ROUNDS = 10,
  /* Beyond either multiple of the node and edge count, a heap is faster. */
  MAX_RELAXATIONS = 3,
  MAX_ENTRY_MOVES = 16
};

/* An entry is stale if its node has a shorter length. */
typedef struct entry_list {
  heap_entry *entries;
  int64_t count;
} entry_list;

typedef struct frontier {
  const graph *graph;
  double *lengths;
  double max_length;  /* the end of the current step */
  entry_list current; /* the nodes of this round */
  entry_list near;    /* those of the next round */
  entry_list far;     /* beyond max_length */
  int64_t capacity;   /* of each list */
  int64_t remaining_relaxations;
} frontier;

/* A copy of the whole struct would load it in one vector, which stalls on the stores of its fields.
 */
static inline void store_entry(heap_entry *destination, heap_entry entry) {
  destination->length = entry.length;
  destination->node = entry.node;
}

/* Starts a step of this length at the nearest far entry. Here and below, an entry is written to
 * each list and counted in one, which avoids unpredictable branches. */
static void begin_step(frontier *frontier, double step_length) {
  heap_entry *far = frontier->far.entries, *near = frontier->near.entries;
  int64_t count = frontier->far.count, far_count = 0, near_count = 0;
  double min_length = INFINITY;
  for (int64_t i = 0; i < count; i++)
    min_length = far[i].length < min_length ? far[i].length : min_length;
  double max_length = frontier->max_length = min_length + step_length;
  for (int64_t i = 0; i < count; i++) {
    heap_entry entry = far[i];
    store_entry(&near[near_count], entry);
    store_entry(&far[far_count], entry);
    near_count += entry.length <= max_length;
    far_count += entry.length > max_length;
  }
  frontier->far.count = far_count;
  frontier->near.count = near_count;
}

/* Moves the near entries that are not stale to frontier->current. */
static void begin_round(frontier *frontier) {
  const heap_entry *near = frontier->near.entries;
  const int64_t *offsets = frontier->graph->edge_offsets;
  const double *lengths = frontier->lengths;
  heap_entry *current = frontier->current.entries;
  int64_t count = 0;
  for (int64_t i = 0, end = frontier->near.count; i < end; i++) {
    heap_entry entry = near[i];
    store_entry(&current[count], entry);
    __builtin_prefetch(&offsets[entry.node]);
    count += entry.length == lengths[entry.node];
  }
  frontier->current.count = count;
}

/* Relaxes the edges of the current nodes. Returns false if a list or the work is over its limit. */
static bool run_round(frontier *state) {
  const frontier frontier = *state;
  const graph graph = *frontier.graph;
  int64_t near_count = 0, far_count = frontier.far.count, relaxation_count = 0;
  for (int64_t i = 0; i < frontier.current.count; i++) {
    const heap_entry *from = &frontier.current.entries[i];
    if (i + PREFETCH_DISTANCE < frontier.current.count) {
      const heap_entry *ahead = graph.edges + graph.edge_offsets[from[PREFETCH_DISTANCE].node];
      __builtin_prefetch(ahead);
    }
    double from_length = from->length;
    int64_t degree = graph.edge_offsets[from->node + 1] - graph.edge_offsets[from->node];
    if (near_count + far_count + degree >= frontier.capacity) return false;
    relaxation_count += degree + 1;
    FOR_EACH_EDGE(&graph, from->node, edge) {
      heap_entry next = {from_length + edge->length, edge->node};
      double known_length = frontier.lengths[next.node];
      int is_shorter = next.length < known_length;
      int is_near = is_shorter & (next.length <= frontier.max_length);
      store_entry(&frontier.near.entries[near_count], next);
      store_entry(&frontier.far.entries[far_count], next);
      near_count += is_near;
      far_count += is_shorter - is_near;
      frontier.lengths[next.node] = known_length < next.length ? known_length : next.length;
    }
  }
  state->near.count = near_count;
  state->far.count = far_count;
  state->remaining_relaxations -= relaxation_count;
  return state->remaining_relaxations >= 0;
}

/* Returns false if it gives up. The three lists borrow the memory of search.heap. */
static bool run_steps(const graph *graph, int source, search search) {
  int64_t size = graph->node_count + graph->edge_offsets[graph->node_count];
  int64_t capacity = graph->node_count / 3;
  frontier frontier = {graph,
                       search.lengths,
                       .current = {search.heap, 0},
                       .near = {search.heap + capacity, 0},
                       .far = {search.heap + 2 * capacity, 1},
                       .capacity = capacity,
                       .remaining_relaxations = MAX_RELAXATIONS * size};
  double step_length = graph->min_positive_length;
  frontier.far.entries[0] = (heap_entry){0, source};
  search.lengths[source] = 0;
  for (int64_t move_count = 0; frontier.far.count > 0; move_count += frontier.far.count) {
    int round_count = 0;
    if (move_count > MAX_ENTRY_MOVES * size) return false;
    for (begin_step(&frontier, step_length); frontier.near.count > 0; round_count++) {
      begin_round(&frontier);
      if (!run_round(&frontier)) return false;
    }
    if (round_count < MIN_ROUNDS) step_length *= 1.5;
    if (round_count > MAX_ROUNDS) step_length = fmax(step_length / 1.5, graph->min_positive_length);
  }
  return true;
}

void find_all_paths(const graph *graph, int source, double no_path_cost, search search) {
  if (graph->node_count >= MIN_STEPPED_NODES) {
    reset_distances(graph, search, no_path_cost);
    if (run_steps(graph, source, search)) return;
  }
  reset_distances(graph, search, no_path_cost);
  run_dijkstra(graph, source, search);
}
