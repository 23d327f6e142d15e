#include "cluster/bounds/transport.h"

#include "base/numbers.h"
#include "base/parallel.h"
#include "cluster/bounds/move_graph.h"

#include <stdlib.h>
#include <string.h>

enum {
  /* With more excess rows than this for each cluster, phases that move rows within a tolerance of
   * their lowest keys come first. It changes which of several optimal flows is found. */
  MAX_EXACT_EXCESS_ROWS = 8,
  TOLERANCE_DIVISOR = 4,
  MAX_SCALING_PHASES = 12,
  MIN_ENTRIES_PER_THREAD = 1 << 16,
  SEARCHES_PER_POLL = 256,
  SINK_ARC = -1
};

typedef struct node {
  bool is_blocked;    /* it reaches no deficit */
  int32_t parent;     /* in the last search */
  int32_t parent_arc; /* among the parent's arcs, or SINK_ARC */
  int64_t quota;      /* a cluster's flow to the sink */
  int64_t excess;     /* inflow minus outflow; a deficit if negative */
} node;

typedef struct transport_graph {
  const transport *transport;
  job *job;
  int sink;
  double tolerance; /* of this phase; it is 0 in the last, which is exact */
  node *nodes;
  double *distances; /* by node; infinite outside a search */
  int32_t *reached;  /* the nodes of finite distance */
  int reached_count;
  move_graph moves;
  pool frontier;
  int64_t *loads;       /* by cluster, at the start of the phase */
  uint16_t *flow_masks; /* for each row: the entries of its list with a flow, as bits */
  int thread_count;
} transport_graph;

static void free_frontier(void *resource) {
  free(((transport_graph *)resource)->frontier.items);
}

centrik_status transport_init(transport *transport, center_lists *lists) {
  const dataset *dataset = lists->dataset;
  arena *arena = dataset->arena;
  int sink = lists->k + lists->has_outlier_entry;
  *transport = (struct transport){.lists = lists, .cluster_count = sink};
  ALLOCATE(arena, transport->supplies, dataset->row_count);
  ALLOCATE(arena, transport->min_loads, sink);
  ALLOCATE(arena, transport->max_loads, sink);
  ALLOCATE(arena, transport->prices, sink + 1);
  ALLOCATE(arena, transport->graph, 1);
  transport_graph *graph = transport->graph;
  *graph = (transport_graph){transport, dataset->execution->job, .sink = sink};
  graph->thread_count = (int)clamp_int64(
      dataset->row_count * lists->length / MIN_ENTRIES_PER_THREAD, 1, graph->job->thread_count);
  ALLOCATE(arena, graph->nodes, sink + 1);
  ALLOCATE(arena, graph->distances, sink + 1);
  ALLOCATE(arena, graph->reached, sink + 1);
  ALLOCATE(arena, graph->loads, sink);
  ALLOCATE(arena, graph->flow_masks, dataset->row_count);
  for (int i = 0; i <= sink; i++) graph->distances[i] = INFINITY;
  TRY(move_graph_init(&graph->moves, lists, sink));
  return arena_defer(arena, free_frontier, graph);
}

/* Shortest paths ------------------------------------------------------------------------------ */

/* Returns the residual capacity between a cluster and the sink, in the given direction. */
static inline int64_t get_sink_capacity(const transport_graph *graph, int from, int to) {
  const transport *transport = graph->transport;
  return to == graph->sink ? transport->max_loads[from] - graph->nodes[from].quota
                           : graph->nodes[to].quota - transport->min_loads[to];
}

typedef struct path_search {
  transport_graph *graph;
  int target; /* the nearest node with a deficit so far, or -1 */
  double target_distance;
} path_search;

/* Returns the distance of `to` by an arc from `from`. A reduced cost within the tolerance counts as
 * 0. */
static inline double extend_path(const transport_graph *graph, int from, int to, double cost) {
  const double *prices = graph->transport->prices;
  double reduced_cost = cost + prices[to] - prices[from];
  return graph->distances[from] + (reduced_cost > graph->tolerance ? reduced_cost : 0);
}

static inline bool is_shorter(const path_search *search, int to, double distance) {
  const transport_graph *graph = search->graph;
  return (distance < search->target_distance) & (distance < graph->distances[to]) &&
         !graph->nodes[to].is_blocked;
}

static inline void record_path(path_search *search, int from, int arc_index, int to,
                               double distance) {
  transport_graph *graph = search->graph;
  if (graph->distances[to] == INFINITY) graph->reached[graph->reached_count++] = to;
  graph->distances[to] = distance;
  graph->nodes[to].parent = from;
  graph->nodes[to].parent_arc = arc_index;
  if (graph->nodes[to].excess < 0) {
    search->target = to;
    search->target_distance = distance;
  } else {
    sift_up(graph->frontier.items, graph->frontier.count++, (heap_item){distance, .index = to});
  }
}

static inline void relax_sink_arc(path_search *search, int from, int to) {
  double distance = extend_path(search->graph, from, to, 0);
  if (is_shorter(search, to, distance) && get_sink_capacity(search->graph, from, to) > 0)
    record_path(search, from, SINK_ARC, to, distance);
}

static centrik_status relax_arcs(path_search *search, int from) {
  transport_graph *graph = search->graph;
  TRY(reserve_items(&graph->moves, &graph->frontier, graph->sink + 1, sizeof(heap_item)));
  if (from == graph->sink) {
    for (int to = 0; to < graph->sink; to++) relax_sink_arc(search, from, to);
    return CENTRIK_OK;
  }
  relax_sink_arc(search, from, graph->sink);
  if (search->target_distance <= graph->distances[from]) return CENTRIK_OK;
  TRY(build_arcs(&graph->moves, from));
  const arc *arcs = get_arcs(&graph->moves, from);
  for (int i = 0, count = graph->moves.ranges[from].arc_count; i < count; i++) {
    int to = arcs[i].target;
    double distance = extend_path(graph, from, to, arcs[i].min_cost);
    if (is_shorter(search, to, distance)) record_path(search, from, i, to, distance);
  }
  return CENTRIK_OK;
}

/* Dijkstra's algorithm, up to the nearest node with a deficit. Raises the prices so that the path
 * to *target has a reduced cost of 0. If there is none, *target is -1. */
static centrik_status find_path(transport_graph *graph, int source, int *target) {
  path_search search = {graph, -1, INFINITY};
  graph->reached_count = 0;
  graph->frontier.count = 0;
  TRY(reserve_items(&graph->moves, &graph->frontier, 1, sizeof(heap_item)));
  record_path(&search, source, SINK_ARC, source, 0);
  while (graph->frontier.count > 0) {
    heap_item *frontier = graph->frontier.items;
    heap_item nearest = frontier[0];
    if (nearest.key + graph->tolerance >= search.target_distance) break;
    graph->frontier.count--;
    sift_down(frontier, graph->frontier.count, 0, frontier[graph->frontier.count]);
    if (nearest.key == graph->distances[nearest.index]) TRY(relax_arcs(&search, nearest.index));
  }
  for (int i = 0; i < graph->reached_count; i++) {
    int index = graph->reached[i];
    if (search.target < 0) {
      graph->nodes[index].is_blocked = true;
    } else if (graph->distances[index] < search.target_distance) {
      graph->transport->prices[index] += search.target_distance - graph->distances[index];
    }
    graph->distances[index] = INFINITY;
  }
  *target = search.target;
  return CENTRIK_OK;
}

/* Returns how much the path can carry by the first move of each arc. After the first augmentation,
 * a move counts only if its reduced cost is within the tolerance. */
static int64_t get_path_capacity(const transport_graph *graph, int source, int target,
                                 bool is_first) {
  const transport *transport = graph->transport;
  int64_t amount = min_int64(graph->nodes[source].excess, -graph->nodes[target].excess);
  for (int to = target; to != source && amount > 0; to = graph->nodes[to].parent) {
    int from = graph->nodes[to].parent;
    if (graph->nodes[to].parent_arc == SINK_ARC) {
      amount = min_int64(amount, get_sink_capacity(graph, from, to));
      continue;
    }
    const arc *arc = get_arcs(&graph->moves, from) + graph->nodes[to].parent_arc;
    if (!is_first &&
        arc->min_cost + transport->prices[to] - transport->prices[from] > graph->tolerance)
      return 0;
    const heap_item *move = get_moves(&graph->moves, arc);
    amount =
        min_int64(amount, get_center_list(transport->lists, move->index)[move->from_entry].flow);
  }
  return amount;
}

/* It goes backward, so that no row enters a cluster before that cluster's move is read. */
static centrik_status augment_path(transport_graph *graph, int source, int target, int64_t amount) {
  node *nodes = graph->nodes;
  nodes[source].excess -= amount;
  nodes[target].excess += amount;
  for (int to = target; to != source; to = nodes[to].parent) {
    int from = nodes[to].parent;
    if (to == graph->sink) {
      nodes[from].quota += amount;
    } else if (from == graph->sink) {
      nodes[to].quota -= amount;
    } else {
      const arc *arc = get_arcs(&graph->moves, from) + nodes[to].parent_arc;
      TRY(apply_move(&graph->moves, *get_moves(&graph->moves, arc), (int32_t)amount));
    }
  }
  return CENTRIK_OK;
}

static centrik_status route_from_node(transport_graph *graph, int source) {
  int target = -1;
  TRY(find_path(graph, source, &target));
  for (bool is_first = true; target >= 0; is_first = false) {
    int64_t amount = get_path_capacity(graph, source, target, is_first);
    if (amount == 0) break;
    TRY(augment_path(graph, source, target, amount));
  }
  return CENTRIK_OK;
}

/* Routes all excess that reaches a deficit. The sources take turns, which keeps paths short. */
static centrik_status route_excess(transport_graph *graph, bool *is_feasible) {
  int64_t search_count = 0;
  for (bool has_source = true; has_source;) {
    has_source = false;
    *is_feasible = true;
    for (int source = 0; source <= graph->sink; source++) {
      if (graph->nodes[source].excess <= 0) continue;
      *is_feasible = false;
      if (graph->nodes[source].is_blocked) continue;
      has_source = true;
      TRY(route_from_node(graph, source));
      if (++search_count % SEARCHES_PER_POLL == 0) TRY(job_poll(graph->job));
    }
  }
  return CENTRIK_OK;
}

/* Phases -------------------------------------------------------------------------------------- */

/* Moves the supply that is not at the row's lowest key there. */
static inline void reassign_row(const transport_graph *graph, int64_t row) {
  const transport *transport = graph->transport;
  int length = transport->lists->length;
  list_entry *list = get_center_list(transport->lists, row);
  double keys[MAX_CENTER_LIST_LENGTH];
  double min_key = INFINITY;
  int cheapest = 0;
  unsigned mask = 0;
  for (int i = 0; i < length; i++) {
    keys[i] = list[i].cost + transport->prices[list[i].center];
    cheapest = keys[i] < min_key ? i : cheapest;
    min_key = keys[i] < min_key ? keys[i] : min_key;
    mask |= (unsigned)(list[i].flow > 0) << i;
  }
  int32_t free_supply = transport->supplies[row];
  for (unsigned rest = mask; rest; rest &= rest - 1) {
    int i = __builtin_ctz(rest);
    if (list[i].flow > free_supply || is_lower_key(min_key, keys[i])) {
      list[i].flow = 0;
      mask &= ~(1U << i);
    }
    free_supply -= list[i].flow;
  }
  list[cheapest].flow += free_supply;
  graph->flow_masks[row] = (uint16_t)(mask | (unsigned)(free_supply > 0) << cheapest);
}

static void reassign_rows(void *user, int thread_index) {
  transport_graph *graph = user;
  int64_t row_count = graph->transport->lists->dataset->row_count;
  int64_t end = row_count * (thread_index + 1) / graph->thread_count;
  for (int64_t row = row_count * thread_index / graph->thread_count; row < end; row++)
    reassign_row(graph, row);
}

/* Starts from flows and quotas that agree with the prices. Sets *excess_rows to the total excess,
 * in rows of the mean supply. */
static centrik_status begin_phase(transport_graph *graph, double *excess_rows) {
  const transport *transport = graph->transport;
  node *sink = &graph->nodes[graph->sink];
  memset(graph->nodes, 0, (size_t)(graph->sink + 1) * sizeof *graph->nodes);
  parallel_run(graph->thread_count, reassign_rows, graph);
  TRY(move_graph_reset(&graph->moves, graph->flow_masks, graph->loads));
  double sink_price = transport->prices[graph->sink];
  int64_t total_supply = 0;
  int64_t total_excess = 0;
  for (int cluster = 0; cluster < graph->sink; cluster++) {
    node *node = &graph->nodes[cluster];
    int64_t min_load = transport->min_loads[cluster];
    int64_t max_load = transport->max_loads[cluster];
    int64_t load = graph->loads[cluster];
    node->quota = clamp_int64(load, min_load, max_load);
    if (is_lower_key(sink_price, transport->prices[cluster])) node->quota = max_load;
    if (is_lower_key(transport->prices[cluster], sink_price)) node->quota = min_load;
    total_supply += load;
    node->excess = load - node->quota;
    sink->excess -= node->excess;
    total_excess += max_int64(node->excess, 0);
  }
  total_excess += max_int64(sink->excess, 0);
  *excess_rows = (double)total_excess / (double)max_int64(total_supply, 1) *
                 (double)transport->lists->dataset->row_count;
  return CENTRIK_OK;
}

/* Returns the mean difference between the two lowest keys of a sample of the rows. */
static double estimate_key_gap(const transport *transport) {
  const center_lists *lists = transport->lists;
  int64_t step = lists->dataset->row_count / 1024 + 1;
  double total = 0;
  for (int64_t row = 0; row < lists->dataset->row_count; row += step) {
    const list_entry *list = get_center_list(lists, row);
    double lowest = INFINITY;
    double second = INFINITY;
    for (int i = 0; i < lists->length && transport->supplies[row] > 0; i++) {
      double key = list[i].cost + transport->prices[list[i].center];
      second = fmin(second, fmax(lowest, key));
      lowest = fmin(lowest, key);
    }
    if (second < INFINITY) total += second - lowest;
  }
  return total * (double)step / (double)lists->dataset->row_count;
}

centrik_status transport_solve(transport *transport, bool *is_feasible) {
  transport_graph *graph = transport->graph;
  double row_count = (double)transport->lists->dataset->row_count;
  graph->tolerance = INFINITY;
  for (int phase = 0;; phase++) {
    double excess_rows = 0;
    TRY(begin_phase(graph, &excess_rows));
    /* About this fraction of the rows is within this fraction of the mean gap of a tie. */
    graph->tolerance =
        excess_rows > MAX_EXACT_EXCESS_ROWS * (double)graph->sink && phase < MAX_SCALING_PHASES
            ? fmin(graph->tolerance, estimate_key_gap(transport) * excess_rows / row_count) /
                  TOLERANCE_DIVISOR
            : 0;
    TRY(route_excess(graph, is_feasible));
    if (graph->tolerance == 0 || !*is_feasible) return CENTRIK_OK;
  }
}

bool transport_needs_flow(const transport *transport, int cluster) {
  const transport_graph *graph = transport->graph;
  return graph->nodes[cluster].excess < 0 || (graph->nodes[graph->sink].excess < 0 &&
                                              get_sink_capacity(graph, cluster, graph->sink) > 0);
}
