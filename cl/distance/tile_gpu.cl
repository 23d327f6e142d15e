// The tile of the GPU variant: both sides are staged in local memory, and each work-item has a
// register tile. Columns are moved in quads of four, and the last quad of a point is padded with 0.
//
//   global memory        local memory, STAGE_QUADS deep     registers
//   adjacent work-items  shared->panel[quad][slot]          ITEM_ROWS x TILE_POINTS sums;
//   read along a row     shared->operands[quad][operand]    the operands are broadcast
//
// A panel of at most STAGE_COLUMNS columns is staged only once. Local memory also holds its row
// offsets, so a work-group can have only one panel loaded at a time.

#define STAGE_COLUMNS (4 * STAGE_QUADS)
#define STAGED_PANEL(work_group, quad_index, slot)                                                 \
  (work_group)->shared->panel[(quad_index) * (PANEL_ROWS + STAGE_PADDING) + (slot)]
#define TILE_STRIP 8 // a partial tile skips operands in multiples of this

INLINE bool has_aligned_quads(points_t points, int column_count) {
  return ((size_t)points.values / sizeof(real) | points.stride | column_count) % 4 == 0;
}

// Loads min(remaining_columns, 4) values and pads with 0. `remaining_columns` must be at least 1.
INLINE real4 load_quad(global const real *values, int remaining_columns, bool is_aligned) {
  if (is_aligned) return *(global const real4 *)values;
  return (real4)(values[0], remaining_columns > 1 ? values[1] : 0,
                 remaining_columns > 2 ? values[2] : 0, remaining_columns > 3 ? values[3] : 0);
}

// Each work-item stages the same quad of every row, so the reads along a row are coalesced.
#define LOCAL_QUAD ((uint)LOCAL_ID % STAGE_QUADS)
#define FIRST_SLOT ((uint)LOCAL_ID / STAGE_QUADS)
#define SLOT_STRIDE (GROUP_SIZE / STAGE_QUADS)

INLINE void stage_operands(work_group_t *work_group, points_t operands, int first_column) {
  int column = first_column + 4 * LOCAL_QUAD,
      remaining_columns = work_group->launch.column_count - column;
  bool is_aligned = has_aligned_quads(operands, work_group->launch.column_count);
  UNROLL
  for (int first = 0; first < TILE_POINTS; first += SLOT_STRIDE) {
    int operand = first + FIRST_SLOT;
    if (remaining_columns <= 0 || operand >= TILE_POINTS) continue;
    work_group->shared->operands[LOCAL_QUAD * (TILE_POINTS + STAGE_PADDING) + operand] =
        load_quad(get_point_values(operands, operand) + column, remaining_columns, is_aligned);
  }
}

INLINE void stage_quads(work_group_t *work_group, const panel_t *panel, int column,
                        bool is_aligned) {
  global const real *values = panel->points.values + column;
  real4 shift = panel->origin ? *(global const real4 *)(panel->origin + column) : (real4)0;
  _Pragma("unroll 8") for (uint slot = FIRST_SLOT; slot < PANEL_ROWS; slot += SLOT_STRIDE) {
    real4 loaded = load_quad(values + work_group->shared->row_offsets[slot],
                             work_group->launch.column_count - column, is_aligned);
    STAGED_PANEL(work_group, LOCAL_QUAD, slot) = panel->origin ? loaded - shift : loaded;
  }
}

INLINE void stage_panel(work_group_t *work_group, const panel_t *panel, int first_column) {
  int column = first_column + 4 * LOCAL_QUAD;
  if (column >= work_group->launch.column_count) return;
  if (has_aligned_quads(panel->points, work_group->launch.column_count)) {
    stage_quads(work_group, panel, column, true);
  } else {
    stage_quads(work_group, panel, column, false);
  }
}

// The slot of a point in local memory. Adjacent work-items have adjacent slots, which avoids bank
// conflicts.
#define SLOT(v, lane) (((lane)*TILE_VECTORS + (v)) * GROUP_SIZE + LOCAL_ID)

// One quad of each lane's point, with one column in each vector. It is not an array, which Intel's
// compiler would keep in memory.
typedef struct {
  real_v s0, s1, s2, s3;
} quad_v;

#if LANES == 4
#define TRANSPOSE_QUADS(GET_QUAD)                                                                  \
  transpose_quads(GET_QUAD(0), GET_QUAD(1), GET_QUAD(2), GET_QUAD(3))
INLINE quad_v transpose_quads(real4 a, real4 b, real4 c, real4 d) {
  return (quad_v){(real_v)(a.s0, b.s0, c.s0, d.s0), (real_v)(a.s1, b.s1, c.s1, d.s1),
                  (real_v)(a.s2, b.s2, c.s2, d.s2), (real_v)(a.s3, b.s3, c.s3, d.s3)};
}
#else
#define TRANSPOSE_QUADS(GET_QUAD) transpose_quads(GET_QUAD(0), GET_QUAD(1))
INLINE quad_v transpose_quads(real4 a, real4 b) {
  return (quad_v){(real_v)(a.s0, b.s0), (real_v)(a.s1, b.s1), (real_v)(a.s2, b.s2),
                  (real_v)(a.s3, b.s3)};
}
#endif

#define FOR_EACH_LANE(lane)                                                                        \
  UNROLL                                                                                           \
  for (int lane = 0; lane < LANES; lane++)

#define FOR_EACH_QUAD(quad_index, first_column, column_count)                                      \
  _Pragma("nounroll") for (int quad_index = 0;                                                     \
                           4 * quad_index < min(STAGE_COLUMNS, column_count - first_column);       \
                           quad_index++)

INLINE quad_v load_staged_quads(work_group_t *work_group, int quad_index, int v) {
#define STAGED_QUAD(lane) STAGED_PANEL(work_group, quad_index, SLOT(v, lane))
  return TRANSPOSE_QUADS(STAGED_QUAD);
}

INLINE panel_t load_panel(work_group_t *work_group, points_t points, global const real *origin) {
  int column_count = work_group->launch.column_count;
  panel_t panel = {points, origin};
  FOR_EACH_VECTOR(v) {
    panel.norms[v] = 0;
    FOR_EACH_LANE(lane) {
      work_group->shared->row_offsets[SLOT(v, lane)] =
          get_point_id(points, VECTOR_INDEX(v) + lane) * points.stride;
    }
  }
  for (int first = 0; first < (origin || column_count <= STAGE_COLUMNS ? column_count : 0);
       first += STAGE_COLUMNS) {
    synchronize_group();
    stage_panel(work_group, &panel, first);
    synchronize_group();
    FOR_EACH_QUAD(quad_index, first, (origin ? column_count : 0)) {
      FOR_EACH_VECTOR(v) {
        quad_v x = load_staged_quads(work_group, quad_index, v);
        real_v sum = fma(x.s1, x.s1, fma(x.s0, x.s0, panel.norms[v]));
        panel.norms[v] = fma(x.s3, x.s3, fma(x.s2, x.s2, sum));
      }
    }
  }
  return panel;
}

INLINE void run_tile(work_group_t *work_group, const panel_t *panel, points_t operands,
                     int tile_size, tile_mode_t mode, tile_t sums) {
  int column_count = work_group->launch.column_count;
  partial_tile_t partial_sums;
  clear_tile(partial_sums, tile_size);
  for (int first = 0; first < column_count; first += STAGE_COLUMNS) {
    synchronize_group();
    stage_operands(work_group, operands, first);
    if (column_count > STAGE_COLUMNS) stage_panel(work_group, panel, first);
    synchronize_group();
    FOR_EACH_QUAD(quad_index, first, column_count) {
      FOR_EACH_VECTOR(v) {
        quad_v x = load_staged_quads(work_group, quad_index, v);
        UNROLL
        for (int operand = 0; operand < tile_size; operand++) {
          if (operand >= TILE_STRIP && operand / TILE_STRIP * TILE_STRIP >= operands.count)
            continue;
          real4 y =
              work_group->shared->operands[quad_index * (TILE_POINTS + STAGE_PADDING) + operand];
          sum_v sum = accumulate_tile_column(
              mode, accumulate_tile_column(mode, partial_sums[operand][v], x.s0, y.s0), x.s1, y.s1);
          partial_sums[operand][v] = accumulate_tile_column(
              mode, accumulate_tile_column(mode, sum, x.s2, y.s2), x.s3, y.s3);
        }
      }
    }
  }
  finish_tile(partial_sums, tile_size, sums);
}

INLINE quad_v read_quads(global const real *points[LANES], int column, int column_count,
                         bool is_aligned) {
#define READ_QUAD(lane) load_quad(points[lane] + column, column_count - column, is_aligned)
  return TRANSPOSE_QUADS(READ_QUAD);
}

// Returns the canonical distance from each lane's point to its partner. Each value is read once, so
// local memory is not used.
INLINE real_v compute_lane_distances(global const real *points[LANES],
                                     global const real *partners[LANES], int column_count,
                                     bool is_aligned) {
  sum_v sum = EMPTY_SUM;
  _Pragma("unroll 2") for (int column = 0; column < column_count; column += 4) {
    quad_v x = read_quads(points, column, column_count, is_aligned);
    quad_v y = read_quads(partners, column, column_count, is_aligned);
    sum = accumulate_distance(accumulate_distance(sum, x.s0, y.s0), x.s1, y.s1);
    sum = accumulate_distance(accumulate_distance(sum, x.s2, y.s2), x.s3, y.s3);
  }
  return finalize_reduced_distance(sum);
}

INLINE void compute_pair_distances(work_group_t *work_group, points_t points, points_t partners,
                                   real_v distances[TILE_VECTORS]) {
  int column_count = work_group->launch.column_count;
  bool is_aligned =
      has_aligned_quads(points, column_count) && has_aligned_quads(partners, column_count);
  FOR_EACH_VECTOR(v) {
    global const real *point_values[LANES], *partner_values[LANES];
    FOR_EACH_LANE(lane) {
      point_values[lane] = get_point_values(points, VECTOR_INDEX(v) + lane);
      partner_values[lane] = get_point_values(partners, VECTOR_INDEX(v) + lane);
    }
    distances[v] = compute_lane_distances(point_values, partner_values, column_count, is_aligned);
  }
}
