// Assignment for a few columns and small clusters. The spatially sorted rows of a chunk form a tree
// of bounding boxes, and each node inherits from its parent only the centers that can be nearest
// somewhere in its box (the filtering algorithm of Kanungo et al., 2002). CPU variant only, with a
// panel of one leaf.
//
// COLUMNS  the number of columns
#include "distance/boxes.cl"
#include "kmeans/box_tree_layout.h"
#include "kmeans/cluster_sums.cl"

// Times R^2, the squared distance from the anchor to the farthest corner of a box, this exceeds the
// rounding errors of filter_centers and of two canonical distances, for a center within 4R of the
// anchor. A center beyond that is at least three times as far as the anchor from all of the box.
#define FILTER_SLACK 0x1p-13f

// Center ids in ascending order, and their values by column.
typedef struct {
  global int *ids;
  global real *columns;
  long stride; // from one column to the next
  int count;
} center_list_t;

// Returns one of a work-group's TREE_LIST_COUNT lists, with `count` centers.
INLINE center_list_t get_center_list(global int *lists, int list, long stride, int count) {
  global int *ids = lists + list * (1 + COLUMNS) * stride;
  return (center_list_t){ids, (global real *)(ids + stride), stride, count};
}

// Copies `count` points to one array for each column. The last point pads them.
INLINE void gather_columns(points_t points, int count, global real *columns, long stride) {
  _Pragma("nounroll") for (int index = 0; index < count; index++) {
    global const real *values = get_point_values(points, index);
    FOR_EACH_COLUMN(j) columns[j * stride + index] = values[j];
  }
}

// Returns the index of a point that is nearest to `target`, among `count` that are stored by
// column, in groups of TREE_LEAF_ROWS that are group_stride apart.
INLINE int find_nearest_index(global const real *columns, long stride, int group_stride, int count,
                              global const real *target) {
  real_v minimum = INFINITY;
  int_v nearest = 0;
  _Pragma("nounroll") for (int index = 0; index < count; index += LANES) {
    global const real *values =
        columns + index / TREE_LEAF_ROWS * group_stride + index % TREE_LEAF_ROWS;
    real_v distance = 0;
    FOR_EACH_COLUMN(j) {
      distance = accumulate_distance(distance, load_v(0, values + j * stride), target[j]);
    }
    mask_v is_nearer = (distance < minimum) & (LANE_INDICES < count - index);
    nearest = is_nearer ? LANE_INDICES + index : nearest;
    minimum = is_nearer ? distance : minimum;
  }
  return reduce_min_mask(minimum == reduce_min(minimum) ? nearest : INT_MAX);
}

// It has get_node_words(COLUMNS) words.
typedef struct {
  real low[COLUMNS];
  real high[COLUMNS];
  real mean[COLUMNS];
  int central_row; // the nearest to the mean
} node_t;

// Returns the node of this level that starts at `row`.
INLINE global node_t *get_node(global node_t *nodes, int level, uint row) {
  const uint subtree_rows = get_node_rows(TREE_LEVELS - 1);
  uint level_offset = SUBTREE_NODES - (SUBTREE_NODES >> 2 * level);
  return nodes + row / subtree_rows * SUBTREE_NODES + level_offset +
         (row % subtree_rows >> 2 * level) / TREE_LEAF_ROWS;
}

// Sets the node of `rows` from their transposed leaves.
INLINE void describe_node(points_t rows, global const real *leaves, global node_t *node) {
  global const real *first_leaf = leaves + (long)rows.first * COLUMNS;
  _Pragma("nounroll") for (int j = 0; j < COLUMNS; j++) {
    real_v low = INFINITY, high = -INFINITY, sum = 0;
    int count = 0;
    _Pragma("nounroll") for (; count < rows.count; count += TREE_LEAF_ROWS) {
      FOR_EACH_VECTOR(v) {
        real_v values = load_v(v, first_leaf + count * COLUMNS + j * TREE_LEAF_ROWS);
        low = MIN(values, low);
        high = MAX(values, high);
        sum += values;
      }
    }
    node->low[j] = reduce_min(low);
    node->high[j] = reduce_max(high);
    node->mean[j] = reduce_sum(sum) / count;
  }
  node->central_row =
      rows.first + find_nearest_index(first_leaf, TREE_LEAF_ROWS, COLUMNS * TREE_LEAF_ROWS,
                                      rows.count, node->mean);
}

INLINE void build_tree(points_t chunk, global real *leaves, global node_t *nodes) {
  _Pragma("nounroll") for (int level = 0; level < TREE_LEVELS; level++) {
    for (int offset = 0; offset < chunk.count; offset += get_node_rows(level)) {
      points_t rows = slice_points(chunk, offset, get_node_rows(level));
      if (level == 0)
        gather_columns(rows, TREE_LEAF_ROWS, leaves + (long)rows.first * COLUMNS, TREE_LEAF_ROWS);
      describe_node(rows, leaves, get_node(nodes, level, rows.first));
    }
  }
}

// Stores in `kept` the centers that are as near as `anchor`, any center, to some point x
// of the node's box, and returns their count. With the anchor as the origin, center u is farther
// than it by u . (u - 2x), which is lowest at a corner. A leaf needs only the ids.
INLINE int filter_centers(center_list_t centers, global const node_t *node,
                          global const real *anchor, center_list_t kept, bool is_leaf) {
  real origin[COLUMNS], twice_low[COLUMNS], twice_high[COLUMNS], squared_radius = 0;
  FOR_EACH_COLUMN(j) {
    origin[j] = anchor[j];
    real low = node->low[j] - origin[j], high = node->high[j] - origin[j];
    twice_low[j] = low + low;
    twice_high[j] = high + high;
    squared_radius += fma(low, low, high * high); // at least R^2
  }
  real slack = FILTER_SLACK * squared_radius + UNDERFLOW;
  // The tests of 64 centers precede their stores. Where speculative store bypass is disabled, a
  // load would wait for each earlier test to give the address of its store.
  int kept_count = 0;
  for (int first = 0; first < centers.count; first += 64) {
    int count = min(centers.count - first, 64);
    global const real *columns = centers.columns + first;
    ulong bits = 0;
    _Pragma("nounroll") for (int index = 0; index < count; index += LANES) {
      real_v min_excess = 0;
      FOR_EACH_COLUMN(j) {
        real_v offset = load_v(0, columns + j * centers.stride + index) - origin[j];
        real_v twice_corner = as_mask_v(offset) < 0 ? (real_v)twice_low[j] : (real_v)twice_high[j];
        min_excess = fma(offset, offset - twice_corner, min_excess);
      }
      bits |= (ulong)mask_to_bits(min_excess <= slack) << index;
    }
    bits &= ULONG_MAX >> (64 - count);
    _Pragma("nounroll") for (int index = 0; index < count; index += LANES, bits >>= LANES) {
      uint lanes = bits & ((1 << LANES) - 1);
      compress_lanes(load_v(0, centers.ids + first + index), lanes, kept.ids + kept_count);
      if (!is_leaf) {
        FOR_EACH_COLUMN(j) {
          compress_lanes(as_mask_v(load_v(0, columns + j * centers.stride + index)), lanes,
                         (global int *)(kept.columns + j * kept.stride + kept_count));
        }
      }
      kept_count += popcount(lanes);
    }
  }
  return kept_count;
}

// Sets `nearest` to the id of the nearest of the listed centers for each row of a transposed leaf.
INLINE void find_nearest_in_leaf(global const real *leaf, points_t centers,
                                 mask_v nearest[TILE_VECTORS]) {
  real_v columns[COLUMNS][TILE_VECTORS], minimum[TILE_VECTORS];
  FOR_EACH_VECTOR(v) {
    FOR_EACH_COLUMN(j) columns[j][v] = load_v(v, leaf + j * TREE_LEAF_ROWS);
    minimum[v] = INFINITY;
    nearest[v] = 0;
  }
  _Pragma("nounroll") for (int index = 0; index < centers.count; index++) {
    int center = centers.list[index];
    global const real *values = centers.values + (long)center * COLUMNS;
    FOR_EACH_VECTOR(v) {
      real_v distance = 0;
      FOR_EACH_COLUMN(j) distance = accumulate_distance(distance, columns[j][v], values[j]);
      nearest[v] = distance < minimum[v] ? (mask_v)center : nearest[v];
      minimum[v] = MIN(distance, minimum[v]);
    }
  }
}

// `leaves` holds each leaf by column. Unless has_tree, this launch writes it and `nodes`. The
// anchor of a node is the center nearest to its mean; with has_near_labels, that of its central
// row.
KERNEL assign_by_box_tree(WORK_GROUP_PARAMETERS, ASSIGNMENT_PARAMETERS, global node_t *nodes,
                          global real *leaves, int has_tree, int has_near_labels,
                          global int *tree_scratch) {
  launch.stride = launch.column_count = COLUMNS;
  DECLARE_WORK_GROUP(work_group);
  sums_t sums = OPEN_SUMS(work_group, state);
  long stride = get_tree_list_stride(k);
  global int *lists = tree_scratch + work_group->index * TREE_LIST_COUNT * (1 + COLUMNS) * stride;
  points_t all_centers = make_points(center_values, k, COLUMNS);
  int counts[TREE_LIST_COUNT];
  counts[TREE_LIST_COUNT - 1] = k;
  center_list_t root = get_center_list(lists, TREE_LIST_COUNT - 1, stride, k);
  for (int id = 0; id < k; id++) root.ids[id] = id;
  gather_columns(all_centers, k, root.columns, stride);
  points_t chunk;
  while (claim_next_chunk(work_group, &chunk)) {
    if (!has_tree) build_tree(chunk, leaves, nodes);
    _Pragma("nounroll") for (int offset = 0; offset < chunk.count; offset += TREE_LEAF_ROWS)
        prefetch_line(labels + chunk.first + offset);
    for (int offset = 0; offset < chunk.count; offset += get_node_rows(1)) {
      _Pragma("nounroll") for (int level = TREE_LEVELS - 1; level >= 0; level--) {
        int node_rows = get_node_rows(level);
        if (offset & (node_rows * TREE_FANOUT - 1)) continue;
        int parent =
            (level + 1) * TREE_FANOUT + (offset >> 2 * (level + 1)) / TREE_LEAF_ROWS % TREE_FANOUT;
        center_list_t centers = get_center_list(lists, parent, stride, counts[parent]);
        _Pragma("nounroll") for (int child = 0; child < TREE_FANOUT; child++) {
          if (offset + child * node_rows >= chunk.count) break;
          global const node_t *node =
              get_node(nodes, level, chunk.first + offset + child * node_rows);
          prefetch_line(node + TREE_FANOUT);
          int anchor = has_near_labels ? labels[node->central_row] : -1;
          if (anchor < 0 || anchor >= k)
            anchor = centers.ids[find_nearest_index(centers.columns, stride, TREE_LEAF_ROWS,
                                                    centers.count, node->mean)];
          int list = level * TREE_FANOUT + child;
          counts[list] = filter_centers(centers, node, center_values + (long)anchor * COLUMNS,
                                        get_center_list(lists, list, stride, 0), level == 0);
        }
      }
      mask_v nearest[TREE_FANOUT][TILE_VECTORS];
      _Pragma("nounroll") for (int child = 0; child < TREE_FANOUT; child++) {
        points_t rows = slice_points(chunk, offset + child * TREE_LEAF_ROWS, TREE_LEAF_ROWS);
        if (rows.count <= 0) break;
        global const real *leaf = leaves + (long)rows.first * COLUMNS;
        FOR_EACH_COLUMN(j) prefetch_line(leaf + (TREE_FANOUT * COLUMNS + j) * TREE_LEAF_ROWS);
        mask_v leaf_nearest[TILE_VECTORS];
        find_nearest_in_leaf(
            leaf,
            select_points(all_centers, get_center_list(lists, child, stride, 0).ids, counts[child]),
            leaf_nearest);
        FOR_EACH_VECTOR(v) nearest[child][v] = leaf_nearest[v];
        sums.distance_count += (long)rows.count * counts[child];
      }
      _Pragma("nounroll") for (int child = 0; child < TREE_FANOUT; child++) {
        record_labels(work_group, &sums,
                      slice_points(chunk, offset + child * TREE_LEAF_ROWS, TREE_LEAF_ROWS),
                      nearest[child]);
      }
    }
    // The passes read the leaves, so the rows themselves are not in the cache.
    points_t moved = list_select_rows(work_group, MOVED_ROWS);
    _Pragma("nounroll") for (int i = 0; i < moved.count; i++)
        prefetch_line(get_point_values(moved, i));
    apply_moves(work_group, &sums);
  }
  close_sums(work_group, &sums);
}
