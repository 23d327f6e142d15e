// The tile for sparse rows and dense points, in both variants. The panel is rows of the block, and
// the operands are a point table (distance/sparse/layout.h). A row's entry then selects one column
// of the table, which is contiguous over the points.

typedef struct {
  global const real *norms;
  global const real *columns;
  long stride;
} point_table_t;

INLINE point_table_t open_point_table(global const real *values) {
  long stride = (int)values[0] * MAX_LANES;
  point_table_t table = {values + MAX_LANES, values + MAX_LANES + 2 * stride, stride};
  return table;
}

// Returns the sum of differences of `row` and a point for which HAS_CANCELLED is true.
INLINE real sum_compensated_differences(const point_table_t *table, const sparse_point_t *row,
                                        int point) {
  real high = 0, low = 0;
  FOR_EACH_INDEX(i, row->entry_count) {
    real a = row->entries[i].value;
    real b = table->columns[row->entries[i].column * table->stride + point];
    ADD_COMPENSATED_OVERLAP(METRIC_OPERATOR, real, high, low, a, b);
  }
  compensated_sum_t norm = {table->norms[point], table->norms[table->stride + point]};
  return subtract_compensated_overlap(&row->norm, &norm, high, low);
}

// Returns the canonical distances from rows [index, index + LANES) to `partners`: to those at the
// same indices if partner_step is 1, and to the first if it is 0. Lanes past the end are 0.
INLINE real_v compute_table_distances(points_t rows, int index, points_t partners,
                                      int partner_step) {
  point_table_t table = open_point_table(partners.values);
  real differences[LANES], norm_sums[LANES];
  store_v((real_v)0, 0, differences);
  store_v((real_v)0, 0, norm_sums);
  FOR_EACH_INDEX(lane, min(LANES, rows.count - index)) {
    sparse_point_t row = get_selected_point(rows, index + lane);
    int point = get_point_id(partners, (index + lane) * partner_step);
    real overlap = 0;
    for (int i = 0; i < row.entry_count; i++) {
      real a = row.entries[i].value;
      real b = table.columns[row.entries[i].column * table.stride + point];
      overlap = ADD_OVERLAP(METRIC_OPERATOR, real, overlap, a, b);
    }
    real norm_sum = norm_sums[lane] = row.norm.high + table.norms[point];
    real difference = SUBTRACT_OVERLAP(norm_sum, overlap);
    differences[lane] = HAS_CANCELLED(norm_sum, difference)
                            ? sum_compensated_differences(&table, &row, point)
                            : difference;
  }
  return finalize_sparse_distances(load_v(0, differences), load_v(0, norm_sums));
}

enum { MAX_SWEEP_VECTORS = 8, MAX_SWEEP_POINTS = MAX_SWEEP_VECTORS * LANES };
enum { PREFETCH_ENTRIES = 16 };

// Stores the overlaps of `row` with vector_count vectors of points from `first`, in one sweep over
// its entries. vector_count is a compile-time constant.
INLINE void sweep_entries(const point_table_t *table, const sparse_point_t *row, int first,
                          int vector_count, real *overlaps) {
  real_v sums[MAX_SWEEP_VECTORS];
  UNROLL
  for (int v = 0; v < MAX_SWEEP_VECTORS; v++) sums[v] = 0;
  FOR_EACH_INDEX(i, row->entry_count) {
    global const real *column = table->columns + first + row->entries[i].column * table->stride;
    real_v a = row->entries[i].value;
    global const real *later_column =
        table->columns + first + row->entries[i + PREFETCH_ENTRIES].column * table->stride;
    UNROLL
    for (int v = 0; v < MAX_SWEEP_VECTORS; v++) {
      if (v >= vector_count) continue;
      if (v * sizeof(real_v) % 64 == 0) prefetch_line(later_column + v * LANES);
      real_v b = load_v(v, column);
      sums[v] = ADD_OVERLAP(METRIC_OPERATOR, real_v, sums[v], a, b);
    }
  }
  UNROLL
  for (int v = 0; v < MAX_SWEEP_VECTORS; v++) {
    if (v < vector_count) store_v(sums[v], v, overlaps);
  }
}

// Stores the canonical distances from `row` to the `count` points from `first`, which are at most
// MAX_SWEEP_POINTS. The rest of the last vector is INFINITY.
INLINE void compute_row_distances(const point_table_t *table, const sparse_point_t *row, int first,
                                  int count, real distances[MAX_SWEEP_POINTS]) {
  if (count <= LANES) {
    sweep_entries(table, row, first, 1, distances);
  } else if (count <= 2 * LANES) {
    sweep_entries(table, row, first, 2, distances);
  } else if (count <= 3 * LANES) {
    sweep_entries(table, row, first, 3, distances);
  } else if (count <= 4 * LANES) {
    sweep_entries(table, row, first, 4, distances);
  } else if (count <= 6 * LANES) {
    sweep_entries(table, row, first, 6, distances);
  } else {
    sweep_entries(table, row, first, MAX_SWEEP_VECTORS, distances);
  }
  FOR_EACH_INDEX(v, (count + LANES - 1) / LANES) {
    mask_v is_point = to_mask_v(LANE_INDICES < count - v * LANES);
    real_v norm_sums = row->norm.high + load_v(v, table->norms + first);
    real_v differences = SUBTRACT_OVERLAP(norm_sums, load_v(v, distances));
    uint cancelled_lanes = mask_to_bits(is_point & HAS_CANCELLED(norm_sums, differences));
    if (cancelled_lanes) {
      store_v(differences, v, distances);
      FOR_EACH_SET_BIT(cancelled_lanes, lane) {
        int index = v * LANES + lane;
        distances[index] = sum_compensated_differences(table, row, first + index);
      }
      differences = load_v(v, distances);
    }
    store_v(is_point ? finalize_sparse_distances(differences, norm_sums) : (real_v)INFINITY, v,
            distances);
  }
}

// Stores the two smallest distances from `row` to the first `count` points, and returns the nearest
// point; the first wins a tie.
INLINE int find_nearest_point(const point_table_t *table, const sparse_point_t *row, int count,
                              real *min_distance, real *second_distance) {
  real_v minimum = INFINITY, second = INFINITY;
  mask_v nearest = 0;
  for (int first = 0; first < count; first += MAX_SWEEP_POINTS) {
    int sweep_count = min(count - first, (int)MAX_SWEEP_POINTS);
    real distances[MAX_SWEEP_POINTS];
    compute_row_distances(table, row, first, sweep_count, distances);
    FOR_EACH_INDEX(v, (sweep_count + LANES - 1) / LANES) {
      real_v values = load_v(v, distances), larger_values = MAX(values, minimum);
      second = MIN(larger_values, second);
      nearest = values < minimum ? to_mask_v(LANE_INDICES + (first + v * LANES)) : nearest;
      minimum = MIN(values, minimum);
    }
  }
  *min_distance = reduce_min(minimum);
  mask_v is_minimum = minimum == *min_distance;
  mask_t point = reduce_min_mask(is_minimum ? nearest : (mask_v)INT_MAX);
  *second_distance = reduce_min((is_minimum & (nearest == point)) ? second : minimum);
  return point;
}

INLINE panel_t load_panel(work_group_t *work_group, points_t points, global const real *origin) {
  panel_t panel = {points};
  return panel;
}

INLINE void run_tile(work_group_t *work_group, const panel_t *panel, points_t operands,
                     int tile_size, tile_mode_t mode, tile_t sums) {
  synchronize_group(); // as in the dense tile, which callers rely on to order reads before writes
  clear_tile(sums, tile_size);
  FOR_EACH_INDEX(i, min(tile_size, operands.count) * TILE_VECTORS) {
    int operand = i / TILE_VECTORS, v = i % TILE_VECTORS;
    sums[operand][v] = compute_table_distances(panel->points, VECTOR_INDEX(v),
                                               slice_points(operands, operand, 1), 0);
  }
}

INLINE void compute_pair_distances(work_group_t *work_group, points_t points, points_t partners,
                                   real_v distances[TILE_VECTORS]) {
  FOR_EACH_INDEX(v, TILE_VECTORS) {
    distances[v] = compute_table_distances(points, VECTOR_INDEX(v), partners, 1);
  }
}
