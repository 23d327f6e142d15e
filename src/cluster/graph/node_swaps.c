#include "cluster/graph/node_swaps.h"

/* A search goes this factor beyond a node's second center, to allow for rounding. */
#define PRUNING_SLACK (1 + 0x1p-30)

enum { SLOTS_PER_WORK_UNIT = 64 };

/* A slot is k, and a length infinite, where there is no such center. */
typedef struct nearest_centers {
  double first_length;
  double second_length;
  int first_slot;
  int second_slot;
} nearest_centers;

static inline double compute_real_cost(const node_swaps *swaps, int node, double length) {
  double weight = swaps->level->weights[node];
  double power = length / swaps->cost.unit;
  if (weight == 0) return 0;
  for (int i = 0; i < swaps->cost.squaring_count; i++) power *= power;
  double max_cost = swaps->cost.max_row_cost * swaps->level->row_counts[node];
  return weight * power < max_cost ? weight * power : max_cost;
}

static inline int64_t compute_cost(const node_swaps *swaps, int node, double length) {
  double cost = compute_real_cost(swaps, node, length) * swaps->cost_scale;
  return (int64_t)(cost < swaps->max_node_cost ? cost : swaps->max_node_cost);
}

/* Adds (sign = 1) or subtracts (sign = -1) the node's part of its nearest center's loss. */
static void account_for_node(const node_swaps *swaps, int node, int sign) {
  nearest_centers nearest = swaps->nearest[node];
  swaps->losses[nearest.first_slot] += sign * (compute_cost(swaps, node, nearest.second_length) -
                                               compute_cost(swaps, node, nearest.first_length));
}

/* Fills swaps->visited with up to max_count nodes, nearest first, that `source` is at least as near
 * to as their second center. Returns their number. */
static int visit_nodes(node_swaps *swaps, int source, int max_count) {
  search search = swaps->search;
  int count = 0;
  relax_node(&search, (heap_entry){0, source});
  while (search.heap_size > 0) {
    heap_entry current = swaps->visited[count++] = pop_nearest(&search);
    if (count >= max_count) continue;
    FOR_EACH_EDGE(&swaps->level->graph, current.node, edge) {
      heap_entry next = {current.length + edge->length, edge->node};
      if (next.length < search.lengths[next.node] &&
          next.length <= swaps->nearest[next.node].second_length * PRUNING_SLACK)
        relax_node(&search, next);
    }
  }
  for (int i = 0; i < count; i++) search.lengths[swaps->visited[i].node] = INFINITY;
  swaps->work += count;
  return count < max_count ? count : max_count;
}

/* Offers `node` the nearest center of `neighbor` other than its own first, over an edge. */
static inline void offer_second_center(const node_swaps *swaps, search *search, int node,
                                       int neighbor, double edge_length) {
  nearest_centers *nearest = &swaps->nearest[node];
  const nearest_centers *offered = &swaps->nearest[neighbor];
  bool has_same_first = offered->first_slot == nearest->first_slot;
  double length = (has_same_first ? offered->second_length : offered->first_length) + edge_length;
  if (length >= nearest->second_length) return;
  nearest->second_length = length;
  nearest->second_slot = has_same_first ? offered->second_slot : offered->first_slot;
  push_node(search, (heap_entry){length, node});
}

/* Finds the second center of the first `count` nodes of swaps->visited, which have none. */
static void find_second_centers(node_swaps *swaps, int count) {
  search search = swaps->search;
  for (int i = 0; i < count; i++) {
    int node = swaps->visited[i].node;
    FOR_EACH_EDGE(&swaps->level->reversed, node, edge) {
      offer_second_center(swaps, &search, node, edge->node, edge->length);
    }
  }
  for (; search.heap_size > 0; swaps->work++) {
    int node = pop_nearest(&search).node;
    FOR_EACH_EDGE(&swaps->level->graph, node, edge) {
      offer_second_center(swaps, &search, edge->node, node, edge->length);
    }
  }
}

static void find_first_centers(node_swaps *swaps) {
  const graph *graph = &swaps->level->graph;
  search search = swaps->search;
  reset_distances(graph, search, INFINITY);
  for (int node = 0; node < graph->node_count; node++) {
    swaps->nearest[node] = (nearest_centers){INFINITY, INFINITY, swaps->k, swaps->k};
    swaps->visited[node].node = node;
  }
  for (int slot = 0; slot < swaps->k; slot++) {
    swaps->is_center[swaps->centers[slot]] = true;
    swaps->nearest[swaps->centers[slot]].first_slot = slot;
    relax_node(&search, (heap_entry){0, swaps->centers[slot]});
  }
  while (search.heap_size > 0) {
    heap_entry current = pop_nearest(&search);
    swaps->nearest[current.node].first_length = current.length;
    FOR_EACH_EDGE(graph, current.node, edge) {
      if (relax_node(&search, (heap_entry){current.length + edge->length, edge->node}))
        swaps->nearest[edge->node].first_slot = swaps->nearest[current.node].first_slot;
    }
  }
  reset_distances(graph, search, INFINITY);
}

/* Sums of max_node_cost over all nodes fit in 61 bits, and the total of the served nodes becomes a
 * sixteenth of it. So no swap that leaves a node unserved is an improvement. */
static void select_cost_scale(node_swaps *swaps) {
  int node_count = swaps->level->graph.node_count;
  double total = 0;
  for (int node = 0; node < node_count; node++) {
    double cost = compute_real_cost(swaps, node, swaps->nearest[node].first_length);
    if (cost < INFINITY) total += cost;
  }
  swaps->max_node_cost = ldexp(1, 60 - ilogb(node_count));
  swaps->cost_scale =
      fmin(swaps->max_node_cost / 16 / (total > 0 ? fmin(total, 0x1p1000) : 1), 0x1p1000);
}

centrik_status node_swaps_init(arena *arena, node_swaps *swaps) {
  int node_count = swaps->level->graph.node_count;
  ALLOCATE(arena, swaps->nearest, node_count);
  ALLOCATE(arena, swaps->is_center, node_count);
  ALLOCATE(arena, swaps->visited, node_count);
  ALLOCATE(arena, swaps->losses, swaps->k + 1);
  ALLOCATE(arena, swaps->corrections, swaps->k + 1);
  TRY(search_create(arena, node_count, &swaps->search));
  find_first_centers(swaps);
  find_second_centers(swaps, node_count);
  select_cost_scale(swaps);
  for (int node = 0; node < node_count; node++) account_for_node(swaps, node, 1);
  swaps->work = 0;
  return CENTRIK_OK;
}

static void remove_center(node_swaps *swaps, int slot) {
  int visited_count = visit_nodes(swaps, swaps->centers[slot], INT32_MAX);
  int changed_count = 0;
  for (int i = 0; i < visited_count; i++) {
    int node = swaps->visited[i].node;
    nearest_centers *nearest = &swaps->nearest[node];
    if (nearest->first_slot != slot && nearest->second_slot != slot) continue;
    account_for_node(swaps, node, -1);
    *nearest =
        nearest->first_slot == slot
            ? (nearest_centers){nearest->second_length, INFINITY, nearest->second_slot, swaps->k}
            : (nearest_centers){nearest->first_length, INFINITY, nearest->first_slot, swaps->k};
    swaps->visited[changed_count++].node = node;
  }
  find_second_centers(swaps, changed_count);
  for (int i = 0; i < changed_count; i++) account_for_node(swaps, swaps->visited[i].node, 1);
  swaps->is_center[swaps->centers[slot]] = false;
}

/* A center's own node takes it as its first center, even in a tie. */
static void insert_center(node_swaps *swaps, int slot, int center) {
  int count = visit_nodes(swaps, center, INT32_MAX);
  for (int i = 0; i < count; i++) {
    heap_entry entry = swaps->visited[i];
    nearest_centers *nearest = &swaps->nearest[entry.node];
    account_for_node(swaps, entry.node, -1);
    if (entry.length < nearest->first_length || entry.node == center) {
      *nearest = (nearest_centers){entry.length, nearest->first_length, slot, nearest->first_slot};
    } else if (entry.length < nearest->second_length) {
      nearest->second_length = entry.length;
      nearest->second_slot = slot;
    }
    account_for_node(swaps, entry.node, 1);
  }
  swaps->centers[slot] = center;
  swaps->is_center[center] = true;
}

/* Returns by how much a new center at `node` lowers the total, and sets swaps->corrections to the
 * part of each loss that it also prevents. */
static int64_t compute_gain(node_swaps *swaps, int node) {
  int count = visit_nodes(swaps, node, INT32_MAX);
  int64_t gain = 0;
  for (int i = 0; i < count; i++) {
    heap_entry entry = swaps->visited[i];
    nearest_centers nearest = swaps->nearest[entry.node];
    if (entry.length >= nearest.second_length) continue;
    int64_t cost = compute_cost(swaps, entry.node, entry.length);
    if (entry.length < nearest.first_length) {
      int64_t first_cost = compute_cost(swaps, entry.node, nearest.first_length);
      gain += first_cost - cost;
      cost = first_cost;
    }
    swaps->corrections[nearest.first_slot] +=
        compute_cost(swaps, entry.node, nearest.second_length) - cost;
  }
  return gain;
}

bool try_node_swap(node_swaps *swaps, int node) {
  swaps->work++;
  if (!swaps->level->is_allowed[node] || swaps->is_center[node]) return false;
  int64_t min_loss = compute_gain(swaps, node);
  int best_slot = -1;
  for (int slot = 0; slot < swaps->k; slot++) {
    int64_t loss = swaps->losses[slot] - swaps->corrections[slot];
    swaps->corrections[slot] = 0;
    if (loss >= min_loss || slot < swaps->kept_count) continue;
    min_loss = loss;
    best_slot = slot;
  }
  swaps->work += swaps->k / SLOTS_PER_WORK_UNIT;
  if (best_slot < 0) return false;
  remove_center(swaps, best_slot);
  insert_center(swaps, best_slot, node);
  return true;
}

int find_nearby_node(node_swaps *swaps, int slot, int max_count) {
  int index = visit_nodes(swaps, swaps->centers[slot], max_count) - 1;
  while (index > 0 && !swaps->level->is_allowed[swaps->visited[index].node]) index--;
  return swaps->visited[index].node;
}
