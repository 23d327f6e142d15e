// The nearest-center reduction: for each panel point, the two smallest distances and the nearest
// center.
#include "distance/dot_prefilter.cl"

typedef struct {
  real_v minimum[TILE_VECTORS];
  real_v second[TILE_VECTORS]; // the second smallest
  mask_v center[TILE_VECTORS]; // the id of the center at `minimum`
} nearest_t;

// Updates `nearest` with the first `tile_size` of `centers`; `tile_size` is a compile-time
// constant.
// Collective: every work-item of the group must call it.
INLINE void reduce_tile(work_group_t *work_group, const panel_t *panel, points_t centers,
                        int tile_size, tile_mode_t mode, prefilter_t prefilter,
                        nearest_t *nearest) {
  tile_t sums;
  run_tile(work_group, panel, centers, tile_size, mode, sums);
  UNROLL
  for (int operand = 0; operand < tile_size; operand++) {
    if (operand >= centers.count) continue; // a break would spill `sums` on a GPU
    int center = get_point_id(centers, operand);
    FOR_EACH_VECTOR(v) {
      real_v value = sums[operand][v], minimum = nearest->minimum[v];
      if (mode == DOT_PRODUCT) value = prefilter_compute_score(prefilter, center, value);
      real_v larger_value = MAX(value, minimum);
      nearest->second[v] = MIN(larger_value, nearest->second[v]);
      nearest->center[v] = value < minimum ? (mask_v)center : nearest->center[v];
      nearest->minimum[v] = MIN(value, minimum);
    }
  }
}

// Reduces over all `centers`; the first wins a tie. With DOT_PRODUCT the values are prefilter
// scores.
// Collective: every work-item of the group must call it.
INLINE nearest_t reduce_nearest(work_group_t *work_group, const panel_t *panel, points_t centers,
                                tile_mode_t mode, prefilter_t prefilter) {
  nearest_t nearest;
  FOR_EACH_VECTOR(v) {
    nearest.minimum[v] = nearest.second[v] = INFINITY;
    nearest.center[v] = 0;
  }
  // On a CPU a half tile avoids padding a short tail. A GPU is memory-bound there and gains
  // nothing.
  const int tail_size = IS_CPU_VARIANT ? TILE_POINTS / 2 : 0;
  int first = 0;
  for (; centers.count - first > tail_size; first += TILE_POINTS) {
    points_t tile_centers = slice_points(centers, first, TILE_POINTS);
    reduce_tile(work_group, panel, tile_centers, TILE_POINTS, mode, prefilter, &nearest);
  }
  if (tail_size > 0 && first < centers.count) {
    reduce_tile(work_group, panel, slice_points(centers, first, tail_size), tail_size, mode,
                prefilter, &nearest);
  }
  return nearest;
}

// Finds the nearest of `centers` to up to PANEL_ROWS `rows` by canonical distance.
// Collective: every work-item of the group must call it.
INLINE nearest_t find_nearest(work_group_t *work_group, points_t rows, points_t centers) {
#if SPARSE_TILE && SPARSE_TILE == SPARSE_TILE_TABLE
  // One row at a time, with the centers in the lanes; they must be all points of the table.
  point_table_t table = open_point_table(centers.values);
  real minimums[ITEM_ROWS], seconds[ITEM_ROWS];
  mask_t labels[ITEM_ROWS];
  FOR_EACH_INDEX(i, ITEM_ROWS) {
    int index = VECTOR_INDEX(i / LANES) + i % LANES;
    sparse_point_t row = get_selected_point(rows, index);
    labels[i] = find_nearest_point(&table, &row, index < rows.count ? centers.count : 0,
                                   &minimums[i], &seconds[i]);
  }
  nearest_t nearest;
  FOR_EACH_VECTOR(v) {
    nearest.minimum[v] = load_v(v, minimums);
    nearest.second[v] = load_v(v, seconds);
    nearest.center[v] = load_v(v, labels);
  }
  return nearest;
#else
  panel_t panel = load_panel(work_group, rows, 0);
  prefilter_t no_prefilter = {0};
  return reduce_nearest(work_group, &panel, centers, CANONICAL, no_prefilter);
#endif
}

// Like find_nearest, but `minimum` is an upper bound and `second` a lower bound. Where minimum <
// second, `center` is the canonical nearest center.
// Collective: every work-item of the group must call it.
INLINE nearest_t prefilter_nearest(work_group_t *work_group, points_t rows, prefilter_t prefilter) {
  panel_t panel = load_panel(work_group, rows, prefilter.origin);
  nearest_t nearest = reduce_nearest(work_group, &panel, prefilter.points, DOT_PRODUCT, prefilter);
  FOR_EACH_VECTOR(v) {
    nearest.minimum[v] =
        prefilter_compute_upper_bound(prefilter, nearest.minimum[v], panel.norms[v]);
    nearest.second[v] = prefilter_compute_lower_bound(prefilter, nearest.second[v], panel.norms[v]);
  }
  return nearest;
}
