#include "cluster/bounds/move_graph.h"

#include "base/numbers.h"

#include <stdlib.h>
#include <string.h>

typedef struct member {
  int32_t row;
  int32_t entry;
} member;

static void free_pools(void *resource) {
  move_graph *graph = resource;
  free(graph->arcs.items);
  free(graph->moves.items);
  free(graph->members.items);
}

centrik_status move_graph_init(move_graph *graph, const center_lists *lists, int cluster_count) {
  arena *arena = lists->dataset->arena;
  *graph = (move_graph){.lists = lists, .cluster_count = cluster_count};
  ALLOCATE(arena, graph->ranges, cluster_count);
  ALLOCATE(arena, graph->arc_indices, cluster_count);
  ALLOCATE(arena, graph->member_offsets, cluster_count + 2);
  return arena_defer(arena, free_pools, graph);
}

centrik_status reserve_items(const move_graph *graph, pool *pool, int64_t count, size_t item_size) {
  if (pool->count + count <= pool->capacity) return CENTRIK_OK;
  int64_t capacity = (pool->count + count) * 3 / 2;
  void *items = realloc(pool->items, (size_t)capacity * item_size);
  if (!items) return FAIL_MEMORY(graph->lists->dataset->arena->error_state);
  pool->items = items;
  pool->capacity = capacity;
  return CENTRIK_OK;
}

/* Moves a full range of a pool to its end, with twice the capacity. */
static centrik_status grow_range(const move_graph *graph, pool *pool, size_t item_size,
                                 int64_t *first, int32_t *capacity) {
  int32_t new_capacity = (int32_t)min_int64(2 * (int64_t)*capacity + 2, INT32_MAX);
  TRY(reserve_items(graph, pool, new_capacity, item_size));
  char *items = pool->items;
  memcpy(items + (size_t)pool->count * item_size, items + (size_t)*first * item_size,
         (size_t)*capacity * item_size);
  *first = pool->count;
  *capacity = new_capacity;
  pool->count += new_capacity;
  return CENTRIK_OK;
}

centrik_status move_graph_reset(move_graph *graph, const uint16_t *flow_masks, int64_t *loads) {
  memset(graph->ranges, 0, (size_t)graph->cluster_count * sizeof *graph->ranges);
  memset(loads, 0, (size_t)graph->cluster_count * sizeof *loads);
  graph->arcs.count = graph->moves.count = 0;
  const center_lists *lists = graph->lists;
  int64_t *cursors = graph->member_offsets + 1;
  memset(graph->member_offsets, 0, (size_t)(graph->cluster_count + 2) * sizeof *cursors);
  for (int64_t row = 0; row < lists->dataset->row_count; row++) {
    for (unsigned rest = flow_masks[row]; rest; rest &= rest - 1) {
      const list_entry *entry = get_center_list(lists, row) + __builtin_ctz(rest);
      cursors[entry->center + 1]++;
      loads[entry->center] += entry->flow;
    }
  }
  for (int cluster = 0; cluster < graph->cluster_count; cluster++)
    cursors[cluster + 1] += cursors[cluster];
  TRY(reserve_items(graph, &graph->members, cursors[graph->cluster_count] + 1, sizeof(member)));
  member *members = graph->members.items;
  for (int64_t row = 0; row < lists->dataset->row_count; row++) {
    for (unsigned rest = flow_masks[row]; rest; rest &= rest - 1) {
      int entry = __builtin_ctz(rest);
      members[cursors[get_center_list(lists, row)[entry].center]++] = (member){(int32_t)row, entry};
    }
  }
  return CENTRIK_OK;
}

/* The arc must have capacity for the move. */
static inline void add_move(const move_graph *graph, arc *arc, heap_item move) {
  heap_item *moves = get_moves(graph, arc);
  int index = arc->count++;
  if (arc->is_heap) {
    sift_up(moves, index, move);
  } else if (move.key < arc->min_cost) {
    if (index > 0) moves[index] = moves[0];
    moves[0] = move;
  } else {
    moves[index] = move;
  }
  arc->min_cost = move.key < arc->min_cost ? move.key : arc->min_cost;
}

static inline heap_item make_move(const list_entry *list, int64_t row, int from, int to) {
  return (heap_item){list[to].cost - list[from].cost, (int32_t)row, (uint8_t)from, (uint8_t)to};
}

/* Drops the leading moves of rows that have left, which updates arc->min_cost. */
static void drop_stale_moves(const move_graph *graph, arc *arc) {
  const center_lists *lists = graph->lists;
  heap_item *moves = get_moves(graph, arc);
  while (arc->count > 0 && get_center_list(lists, moves->index)[moves->from_entry].flow == 0) {
    for (int i = arc->is_heap ? 0 : arc->count / 2; i-- > 1;)
      sift_down(moves, arc->count, i, moves[i]);
    arc->is_heap = true;
    arc->count--;
    sift_down(moves, arc->count, 0, moves[arc->count]);
    arc->min_cost = arc->count > 0 ? moves->key : INFINITY;
  }
}

/* Creates the cluster's empty arcs, each with the capacity for its moves. Sets arc_indices. */
static void count_moves(move_graph *graph, int cluster, const member *members, int64_t count) {
  const center_lists *lists = graph->lists;
  arc_range *range = &graph->ranges[cluster];
  arc *arcs = get_arcs(graph, cluster);
  for (int64_t i = 0; i < count; i++) {
    const list_entry *list = get_center_list(lists, members[i].row);
    const list_entry *next_list = get_center_list(lists, members[min_int64(i + 8, count - 1)].row);
    __builtin_prefetch(next_list);
    __builtin_prefetch(next_list + lists->length - 1);
    for (int to = 0; to < lists->length; to++) {
      int32_t *arc_index = &graph->arc_indices[list[to].center];
      if (*arc_index == 0) {
        arcs[range->arc_count] = (arc){INFINITY, .target = list[to].center};
        *arc_index = ++range->arc_count;
      }
      arcs[*arc_index - 1].capacity += to != members[i].entry;
    }
  }
}

centrik_status build_arcs(move_graph *graph, int cluster) {
  arc_range *range = &graph->ranges[cluster];
  if (range->has_arcs) return CENTRIK_OK;
  const center_lists *lists = graph->lists;
  const member *members = (const member *)graph->members.items + graph->member_offsets[cluster];
  int64_t count = graph->member_offsets[cluster + 1] - graph->member_offsets[cluster];
  TRY(reserve_items(graph, &graph->arcs, min_int64(count * lists->length, graph->cluster_count) + 1,
                    sizeof(arc)));
  TRY(reserve_items(graph, &graph->moves, count * lists->length + 1, sizeof(heap_item)));
  range->has_arcs = true;
  range->first_arc = graph->arcs.count;
  count_moves(graph, cluster, members, count);
  graph->arcs.count += range->arc_capacity = range->arc_count;
  arc *arcs = get_arcs(graph, cluster);
  for (int i = 0; i < range->arc_count; i++) {
    arcs[i].first_move = graph->moves.count;
    graph->moves.count += arcs[i].capacity;
  }
  for (int64_t i = 0; i < count; i++) {
    const list_entry *list = get_center_list(lists, members[i].row);
    for (int to = 0; to < lists->length; to++) {
      if (to == members[i].entry) continue;
      add_move(graph, &arcs[graph->arc_indices[list[to].center] - 1],
               make_move(list, members[i].row, members[i].entry, to));
    }
  }
  for (int i = 0; i < range->arc_count; i++) graph->arc_indices[arcs[i].target] = 0;
  return CENTRIK_OK;
}

/* Returns the index of the arc from `cluster` to `target`; if there is none, the arc count. */
static int find_arc(const move_graph *graph, int cluster, int target) {
  const arc *arcs = get_arcs(graph, cluster);
  int index = 0;
  for (int count = graph->ranges[cluster].arc_count; index < count && arcs[index].target != target;)
    index++;
  return index;
}

/* Adds one move to the arc from `cluster` to `target`, which it creates if necessary. */
static centrik_status insert_move(move_graph *graph, int cluster, int target, heap_item move) {
  arc_range *range = &graph->ranges[cluster];
  int index = find_arc(graph, cluster, target);
  if (index == range->arc_capacity)
    TRY(grow_range(graph, &graph->arcs, sizeof(arc), &range->first_arc, &range->arc_capacity));
  arc *arc = get_arcs(graph, cluster) + index;
  if (index == range->arc_count) {
    range->arc_count++;
    *arc = (struct arc){INFINITY, .target = target};
  }
  if (arc->count == arc->capacity)
    TRY(grow_range(graph, &graph->moves, sizeof move, &arc->first_move, &arc->capacity));
  add_move(graph, arc, move);
  return CENTRIK_OK;
}

centrik_status apply_move(move_graph *graph, heap_item move, int32_t amount) {
  const center_lists *lists = graph->lists;
  list_entry *list = get_center_list(lists, move.index);
  list_entry *destination = &list[move.to_entry];
  TRY(build_arcs(graph, destination->center));
  for (int to = 0; to < lists->length && destination->flow == 0; to++) {
    if (to == move.to_entry) continue;
    TRY(insert_move(graph, destination->center, list[to].center,
                    make_move(list, move.index, move.to_entry, to)));
  }
  list[move.from_entry].flow -= amount;
  destination->flow += amount;
  const list_entry *origin = &list[move.from_entry];
  for (int to = 0; to < lists->length && origin->flow == 0; to++) {
    if (to == move.from_entry) continue;
    arc *arc = get_arcs(graph, origin->center) + find_arc(graph, origin->center, list[to].center);
    if (arc->min_cost == list[to].cost - origin->cost) drop_stale_moves(graph, arc);
  }
  return CENTRIK_OK;
}
