// Fills the rows' neighbor lists from their canonical distances to all centers.
#include "common/lists.cl"
#include "distance/tile.cl"
#include "neighbors/neighbor_lists.cl"

enum { PENDING_ROWS };

// The state of LANES rows. A center enters a list if it follows (min_distance, min_label) and is
// nearer than max_distance, the distance of the list's last entry.
typedef struct {
  real_v min_distance;
  mask_v min_label;
  real_v max_distance;
} window_t;

// Returns the window of rows [index, index + LANES), and clears their lists. With is_continuation
// the window starts after each list's last entry.
INLINE window_t open_window(neighbor_lists_t lists, points_t rows, int index,
                            bool is_continuation) {
  real distances[LANES];
  mask_t labels[LANES];
  UNROLL
  for (int lane = 0; lane < LANES; lane++) {
    distances[lane] = -INFINITY;
    labels[lane] = 0;
    if (index + lane >= rows.count) continue;
    long row = get_point_id(rows, index + lane);
    if (is_continuation) {
      distances[lane] = lists.distances[(row + 1) * lists.length - 1];
      labels[lane] = lists.labels[(row + 1) * lists.length - 1];
    }
    clear_neighbors(lists, row);
  }
  return (window_t){load_v(0, distances), load_v(0, labels),
                    get_active_lanes(rows, index) ? (real_v)INFINITY : (real_v)-INFINITY};
}

// Inserts the entries of vector `v` of `tile` that lie in the window, nearest first. Each round
// reduces the tile again, because indexing it at run time would move it out of registers.
INLINE void insert_tile(neighbor_lists_t lists, points_t rows, points_t centers, tile_t tile, int v,
                        window_t *window) {
  real_v min_distance = window->min_distance;
  mask_v min_label = window->min_label;
  for (;;) {
    real_v minimum = window->max_distance;
    mask_v nearest = -1;
    UNROLL
    for (int operand = 0; operand < TILE_POINTS; operand++) {
      if (operand >= centers.count) continue;
      real_v distance = tile[operand][v];
      mask_v label = centers.first + operand;
      mask_v is_nearer =
          (distance < minimum) &
          ((distance > min_distance) | ((distance == min_distance) & (label > min_label)));
      minimum = is_nearer ? distance : minimum;
      nearest = is_nearer ? label : nearest;
    }
    uint found = mask_to_bits(nearest >= 0);
    if (!found) return;
    real distances[LANES], max_distances[LANES];
    mask_t labels[LANES];
    store_v(minimum, 0, distances);
    store_v(nearest, 0, labels);
    store_v(window->max_distance, 0, max_distances);
    FOR_EACH_SET_BIT(found, lane) {
      max_distances[lane] = insert_neighbor(lists, get_point_id(rows, VECTOR_INDEX(v) + lane),
                                            labels[lane], distances[lane]);
    }
    window->max_distance = load_v(0, max_distances);
    min_distance = minimum;
    min_label = nearest;
  }
}

// Returns the rows of `chunk` whose first entry is empty.
// Collective: every work-item of the group must call it.
INLINE points_t select_pending_rows(work_group_t *work_group, neighbor_lists_t lists,
                                    points_t chunk) {
  list_clear(work_group, PENDING_ROWS);
  FOR_EACH_VECTOR_INDEX(chunk, index) {
    mask_t labels[LANES];
    UNROLL
    for (int lane = 0; lane < LANES; lane++)
      labels[lane] = lists.labels[(long)get_point_id(chunk, index + lane) * lists.length];
    list_add(work_group, PENDING_ROWS, chunk, index, load_v(0, labels) < 0);
  }
  return list_select_rows(work_group, PENDING_ROWS);
}

// If is_continuation is 0, fills the lists whose first entry is empty. If it is 1, replaces each
// full list with the centers that follow it; entries past the k-th center stay empty.
KERNEL find_neighbors(WORK_GROUP_PARAMETERS, NEIGHBOR_PARAMETERS, int is_continuation) {
  DECLARE_WORK_GROUP(work_group);
  neighbor_lists_t lists = {neighbor_labels, neighbor_distances, list_length};
  points_t centers = make_points(center_values, k, launch.column_count);
  points_t chunk;
  while (claim_next_chunk(work_group, &chunk)) {
    points_t pending = select_pending_rows(work_group, lists, chunk);
    if (is_continuation || pending.count == chunk.count) pending = chunk;
    FOR_EACH_PANEL(pending, rows) {
      window_t windows[TILE_VECTORS];
      FOR_EACH_VECTOR(v) windows[v] = open_window(lists, rows, VECTOR_INDEX(v), is_continuation);
      panel_t panel = load_panel(work_group, rows, 0);
      for (int first = 0; first < k; first += TILE_POINTS) {
        points_t tile_centers = slice_points(centers, first, TILE_POINTS);
        tile_t tile;
        run_tile(work_group, &panel, tile_centers, TILE_POINTS, CANONICAL, tile);
        FOR_EACH_VECTOR(v) insert_tile(lists, rows, tile_centers, tile, v, &windows[v]);
      }
    }
  }
}
