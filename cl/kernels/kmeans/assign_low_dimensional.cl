// Assignment for a few columns, with the rows in registers. If the rows are sorted spatially, a
// cell is compared only with the centers that can be nearest somewhere in its bounding box (the
// test is from Kanungo et al., "An efficient k-means clustering algorithm", 2002).
//
// COLUMNS  the number of columns
#include "distance/boxes.cl"
#include "kmeans/cluster_sums.cl"

enum { CHUNK_CANDIDATES = FIRST_FREE_LIST, CELL_CANDIDATES };

// Exceeds the relative rounding error of a canonical distance and of the box test together.
#define BOX_SLACK 0x1p-18f

// The rows of one box test. The GPU variant tests whole panels, which are at least one cell.
#define TESTED_ROWS MAX(KMEANS_CELL_ROWS, PANEL_ROWS)

typedef struct {
  real low[COLUMNS];
  real high[COLUMNS];
} extent_t;

// Returns the bounding box of `rows`, which start at a cell.
INLINE extent_t merge_cell_boxes(global const real *boxes, points_t rows) {
  extent_t extent;
  FOR_EACH_COLUMN(j) {
    extent.low[j] = INFINITY;
    extent.high[j] = -INFINITY;
  }
  for (int first = rows.first; first < rows.first + rows.count; first += KMEANS_CELL_ROWS) {
    box_t box = get_cell_box(boxes, first / KMEANS_CELL_ROWS, COLUMNS);
    FOR_EACH_COLUMN(j) {
      extent.low[j] = MIN(box.low[j], extent.low[j]);
      extent.high[j] = MAX(box.high[j], extent.high[j]);
    }
  }
  return extent;
}

// Loads points [index, index + LANES), one column in each vector. `slab` has SLAB_VECTORS entries.
#define SLAB_VECTORS (IS_CPU_VARIANT ? LANES + COLUMNS : COLUMNS)
INLINE void load_columns(points_t points, int index, real_v *slab) {
#if !IS_CPU_VARIANT
  FOR_EACH_COLUMN(j) {
    real values[LANES];
    FOR_EACH_LANE(lane) values[lane] = get_point_values(points, index + lane)[j];
    slab[j] = load_v(0, values);
  }
#elif COLUMNS <= REGISTER_COLUMNS
  load_low_dimensional(points, index, COLUMNS, slab);
#else
  lane_rows_t lanes;
  find_lane_rows(points, index, &lanes);
  UNROLL
  for (int column = 0; column < COLUMNS; column += LANES)
    load_slab(&lanes, column, COLUMNS, slab + column);
#endif
}

// Returns the id of a center that is nearest to the midpoint of the box.
// Collective: every work-item of the group must call it.
INLINE int find_central_center(work_group_t *work_group, extent_t extent, points_t centers) {
  real_v minimum = INFINITY;
  int_v nearest = 0;
  FOR_EACH_VECTOR_INDEX(centers, index) {
    real_v slab[SLAB_VECTORS], distance = 0;
    load_columns(centers, index, slab);
    FOR_EACH_COLUMN(j) {
      distance = accumulate_distance(distance, slab[j], (extent.low[j] + extent.high[j]) * 0.5f);
    }
    nearest = distance < minimum ? LANE_INDICES + index : nearest;
    minimum = MIN(distance, minimum);
  }
  real item_minimum = reduce_min(minimum);
  long key = (long)as_int(item_minimum) << 32 |
             reduce_min_mask(minimum == item_minimum ? nearest : INT_MAX);
  return get_point_id(centers, (int)-reduce_across_group(work_group, REDUCE_MAX, -key));
}

// Returns the centers that may be nearest somewhere in the box, or all of them if those overflow
// `list`. A center is pruned if the central one is nearer at every corner.
// Collective: every work-item of the group must call it.
INLINE points_t select_candidates(work_group_t *work_group, int list, extent_t extent,
                                  points_t centers) {
  if (IS_CPU_VARIANT && centers.count == 1) return centers;
  global const real *central =
      centers.values + find_central_center(work_group, extent, centers) * COLUMNS;
  list_clear(work_group, list);
  FOR_EACH_VECTOR_INDEX(centers, index) {
    real_v slab[SLAB_VECTORS], min_excess = 0;
    load_columns(centers, index, slab);
    FOR_EACH_COLUMN(j) {
      real low = extent.low[j], high = extent.high[j];
      real_v at_low = (slab[j] - low) * (slab[j] - low) -
                      (1 + BOX_SLACK) * (central[j] - low) * (central[j] - low);
      real_v at_high = (slab[j] - high) * (slab[j] - high) -
                       (1 + BOX_SLACK) * (central[j] - high) * (central[j] - high);
      min_excess += MIN(at_low, at_high);
    }
    uint bits = mask_to_bits((min_excess <= UNDERFLOW) & get_active_lanes(centers, index));
    int offset = min(list_reserve(work_group, list, bits), MAX_CHUNK_ROWS);
    if (offset < MAX_CHUNK_ROWS)
      compress_point_ids(centers, index, bits, list_get_storage(work_group, list) + offset);
  }
  points_t candidates = list_select(work_group, list, centers);
  return candidates.count > MAX_CHUNK_ROWS ? centers : candidates;
}

// Sets `nearest` to the id of each row's nearest center. Takes the centers one at a time, because a
// cell has too few for a tile. The GPU variant lists them in any order, so it compares ids on a
// tie.
INLINE void find_nearest_in_registers(points_t rows, points_t centers,
                                      mask_v nearest[TILE_VECTORS]) {
  real_v columns[COLUMNS][TILE_VECTORS], minimum[TILE_VECTORS];
  FOR_EACH_VECTOR(v) {
    real_v slab[SLAB_VECTORS];
    load_columns(rows, VECTOR_INDEX(v), slab);
    minimum[v] = INFINITY;
    FOR_EACH_COLUMN(j) columns[j][v] = slab[j];
  }
#if IS_CPU_VARIANT
#pragma nounroll
#else
#pragma unroll 4
#endif
  for (int index = 0; index < centers.count; index++) {
    int center = centers.list ? centers.list[index] : index;
    FOR_EACH_VECTOR(v) {
      real_v distance = 0;
      FOR_EACH_COLUMN(j) {
        distance =
            accumulate_distance(distance, columns[j][v], centers.values[center * COLUMNS + j]);
      }
      mask_v is_nearer = distance < minimum[v];
      if (!IS_CPU_VARIANT && centers.list)
        is_nearer |= (distance == minimum[v]) & (center < nearest[v]);
      nearest[v] = is_nearer ? (mask_v)center : nearest[v];
      minimum[v] = MIN(distance, minimum[v]);
    }
  }
}

// Records the nearest of `centers`, the candidates of the cell, as the label of each row.
INLINE void assign_cell(work_group_t *work_group, points_t rows, points_t centers, sums_t *sums) {
  FOR_EACH_PANEL(rows, panel) {
    mask_v nearest[TILE_VECTORS];
    FOR_EACH_VECTOR(v) nearest[v] = get_point_id(centers, 0);
    if (centers.count > 1) find_nearest_in_registers(panel, centers, nearest);
    record_labels(work_group, sums, panel, nearest);
  }
  if (LOCAL_ID == 0) sums->distance_count += (long)rows.count * centers.count;
}

// `boxes` is NULL if the rows are not sorted.
KERNEL assign_low_dimensional(WORK_GROUP_PARAMETERS, ASSIGNMENT_PARAMETERS,
                              global const real *boxes) {
  launch.column_count = COLUMNS;
  DECLARE_WORK_GROUP(work_group);
  sums_t sums = OPEN_SUMS(work_group, state);
  points_t chunk;
  while (claim_next_chunk(work_group, &chunk)) {
    points_t chunk_centers = make_points(center_values, k, COLUMNS);
    if (boxes)
      chunk_centers = select_candidates(work_group, CHUNK_CANDIDATES,
                                        merge_cell_boxes(boxes, chunk), chunk_centers);
    for (int first = 0; first < chunk.count; first += TESTED_ROWS) {
      points_t cell = slice_points(chunk, first, TESTED_ROWS), cell_centers = chunk_centers;
      if (boxes)
        cell_centers = select_candidates(work_group, CELL_CANDIDATES, merge_cell_boxes(boxes, cell),
                                         chunk_centers);
      assign_cell(work_group, cell, cell_centers, &sums);
    }
    apply_moves(work_group, &sums);
  }
  close_sums(work_group, &sums);
}
