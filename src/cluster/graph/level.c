#include "cluster/graph/level.h"

#include "base/ordering.h"

typedef struct voronoi_cells {
  const level *fine;
  search search;  /* its lengths are from each node's landmark */
  int32_t *cells; /* by fine node */
  int *landmarks; /* by cell */
  int count;
} voronoi_cells;

centrik_status allocate_node_values(arena *arena, level *level) {
  ALLOCATE(arena, level->weights, level->graph.node_count);
  ALLOCATE(arena, level->row_counts, level->graph.node_count);
  ALLOCATE(arena, level->is_allowed, level->graph.node_count);
  return CENTRIK_OK;
}

static void add_landmark(voronoi_cells *voronoi, int node) {
  if (!relax_node(&voronoi->search, (heap_entry){0, node})) return;
  voronoi->cells[node] = voronoi->count;
  voronoi->landmarks[voronoi->count++] = node;
}

static void grow_cells(voronoi_cells *voronoi) {
  while (voronoi->search.heap_size > 0) {
    heap_entry current = pop_nearest(&voronoi->search);
    FOR_EACH_EDGE(&voronoi->fine->graph, current.node, edge) {
      if (relax_node(&voronoi->search, (heap_entry){current.length + edge->length, edge->node}))
        voronoi->cells[edge->node] = voronoi->cells[current.node];
    }
  }
}

/* Half of the landmarks are allowed nodes, and every node that none reaches gets a new one. */
static void build_cells(voronoi_cells *voronoi, int target_count, random_stream *random) {
  const level *fine = voronoi->fine;
  int node_count = fine->graph.node_count;
  int allowed_count = 0;
  for (int node = 0; node < node_count; node++) allowed_count += fine->is_allowed[node];
  for (int node = 0; node < node_count; node++) {
    double frequency = 1.0 / node_count + (fine->is_allowed[node] ? 1.0 / allowed_count : 0);
    if (random_uniform(random) < frequency * target_count / 2) add_landmark(voronoi, node);
  }
  grow_cells(voronoi);
  for (int node = 0; node < node_count; node++) {
    if (voronoi->search.lengths[node] < INFINITY) continue;
    add_landmark(voronoi, node);
    grow_cells(voronoi);
  }
}

/* Appends the shortest edge from the cell of `members` to each adjacent cell. edge_ends[cell] is 1
 * + the index of the last edge to that cell. */
static int64_t append_cell_edges(const voronoi_cells *voronoi, const int *members, int64_t count,
                                 int64_t first_edge, int64_t *edge_ends, heap_entry *edges) {
  const double *lengths = voronoi->search.lengths;
  int64_t edge_count = first_edge;
  for (const int *node = members; node < members + count; node++) {
    FOR_EACH_EDGE(&voronoi->fine->graph, *node, edge) {
      int target = voronoi->cells[edge->node];
      if (target == voronoi->cells[*node]) continue;
      if (edge_ends[target] <= first_edge) {
        edges[edge_count++] = (heap_entry){INFINITY, target};
        edge_ends[target] = edge_count;
      }
      double *length = &edges[edge_ends[target] - 1].length;
      *length = fmin(*length, lengths[*node] + edge->length + lengths[edge->node]);
    }
  }
  return edge_count;
}

static centrik_status connect_cells(arena *arena, const voronoi_cells *voronoi, graph *coarse) {
  int node_count = voronoi->fine->graph.node_count;
  int64_t *member_ends = NULL, *edge_ends = NULL;
  int *members = NULL;
  ALLOCATE(arena, member_ends, voronoi->count + 1);
  ALLOCATE(arena, edge_ends, voronoi->count);
  ALLOCATE(arena, members, node_count);
  compute_label_offsets(voronoi->cells, NULL, node_count, voronoi->count, member_ends);
  for (int node = 0; node < node_count; node++) members[member_ends[voronoi->cells[node]]++] = node;
  for (int64_t cell = 0, first = 0; cell < voronoi->count; first = member_ends[cell++]) {
    coarse->edge_offsets[cell + 1] =
        append_cell_edges(voronoi, members + first, member_ends[cell] - first,
                          coarse->edge_offsets[cell], edge_ends, coarse->edges);
  }
  return CENTRIK_OK;
}

centrik_status coarsen_level(arena *arena, const level *fine, const int *centers, int k,
                             int target_count, random_stream *random, level *coarse) {
  int node_count = fine->graph.node_count;
  voronoi_cells voronoi = {.fine = fine};
  TRY(search_create(arena, node_count, &voronoi.search));
  ALLOCATE(arena, voronoi.cells, node_count);
  ALLOCATE(arena, voronoi.landmarks, node_count);
  reset_distances(&fine->graph, voronoi.search, INFINITY);
  for (int i = 0; i < k; i++) add_landmark(&voronoi, centers[i]);
  build_cells(&voronoi, target_count, random);

  *coarse = (level){.graph = {.node_count = voronoi.count, .is_directed = fine->graph.is_directed},
                    .fine_nodes = voronoi.landmarks};
  TRY(allocate_node_values(arena, coarse));
  int64_t crossing_count = 0;
  for (int node = 0; node < node_count; node++) {
    int cell = voronoi.cells[node];
    coarse->weights[cell] += fine->weights[node];
    coarse->row_counts[cell] += fine->row_counts[node];
    FOR_EACH_EDGE(&fine->graph, node, edge) crossing_count += voronoi.cells[edge->node] != cell;
  }
  for (int cell = 0; cell < voronoi.count; cell++)
    coarse->is_allowed[cell] = fine->is_allowed[voronoi.landmarks[cell]];
  ALLOCATE(arena, coarse->graph.edge_offsets, voronoi.count + 1);
  ALLOCATE(arena, coarse->graph.edges, crossing_count);
  TRY_SCOPED(arena, connect_cells(arena, &voronoi, &coarse->graph));
  return reverse_graph(arena, &coarse->graph, &coarse->reversed);
}
