// The tile of the CPU variant: one work-item, explicit vectors, and every sum in a register.
//
// load_panel transposes the panel into the work-group's scratch memory, one slab of LANES x LANES
// values at a time:
//
//   row 0:  a0 a1 a2 ...        column 0:  a0 b0 c0 ...   TILE_VECTORS vectors
//   row 1:  b0 b1 b2 ...   ->   column 1:  a1 b1 c1 ...
//
// The rows therefore need no transposed copy, and any list of rows fills a panel.

typedef struct {
  global const real *rows[LANES];
  long prefetch_offset; // in elements; 0 disables prefetching
} lane_rows_t;

// Stores the addresses of points [index, index + LANES) in `lanes`.
INLINE void find_lane_rows(points_t points, int index, lane_rows_t *lanes) {
  if (points.list && index + LANES <= points.count) {
    for (int lane = 0; lane < LANES; lane++)
      lanes->rows[lane] = points.values + points.list[points.first + index + lane] * points.stride;
  } else {
    for (int lane = 0; lane < LANES; lane++)
      lanes->rows[lane] = get_point_values(points, index + lane);
  }
  long prefetch_rows = points.stride < 64 ? 2 * PANEL_ROWS : LANES;
  lanes->prefetch_offset = EXPANDS_ROWS          ? 0
                           : !points.list        ? prefetch_rows * points.stride
                           : points.stride > 128 ? 128
                                                 : 0;
}

#ifdef HAS_LANE_PERMUTE
// Splits `a` and `b` into their even and odd lanes within each group of four or, with `by_quads`,
// into their even and odd groups of four. It uses assembly because the compiler combines such
// shuffles into more and slower ones.
INLINE void deinterleave_pair(bool by_quads, real_v a, real_v b, real_v *even, real_v *odd) {
#define SHUFFLE(operation, destination)                                                            \
  __asm__(operation ", %2, %1, %0" : "=v"(*(destination)) : "v"(a), "v"(b))
  if (!by_quads) {
    SHUFFLE("vshufps $0x88", even);
    SHUFFLE("vshufps $0xDD", odd);
  } else {
#if LANES == 16
    SHUFFLE("vshuff32x4 $0x88", even);
    SHUFFLE("vshuff32x4 $0xDD", odd);
#else
    *even = (real_v)(a.lo, b.lo);
    *odd = (real_v)(a.hi, b.hi);
#endif
  }
}
#define SUBVECTOR_LANES 4
#else
INLINE void deinterleave_pair(bool by_quads, real_v a, real_v b, real_v *even, real_v *odd) {
  *even = (real_v)(a.even, b.even);
  *odd = (real_v)(a.odd, b.odd);
}
#define SUBVECTOR_LANES LANES
#endif

// Transposes `size` vectors that are `stride` apart, in log2(size) stages of deinterleaving. The
// loop bounds do not use `size`, because the compiler unrolls before it inlines.
INLINE void transpose_square(real_v *square, int size, int stride, bool by_quads) {
  UNROLL
  for (int stage = 1; stage < SUBVECTOR_LANES; stage *= 2) {
    real_v shuffled[LANES];
    UNROLL
    for (int pair = 0; pair < SUBVECTOR_LANES / 2; pair++) {
      if (stage >= size || pair >= size / 2) continue;
      deinterleave_pair(by_quads, square[2 * pair * stride], square[(2 * pair + 1) * stride],
                        &shuffled[pair], &shuffled[pair + size / 2]);
    }
    UNROLL
    for (int i = 0; i < SUBVECTOR_LANES; i++) {
      if (stage < size && i < size) square[i * stride] = shuffled[i];
    }
  }
}

INLINE void transpose_slab(real_v slab[LANES]) {
  UNROLL
  for (int first = 0; first < LANES; first += SUBVECTOR_LANES)
    transpose_square(slab + first, SUBVECTOR_LANES, 1, false);
  UNROLL
  for (int first = 0; first < SUBVECTOR_LANES; first++)
    transpose_square(slab + first, LANES / SUBVECTOR_LANES, SUBVECTOR_LANES, true);
}

// Loads columns [column, column + LANES), one row in each vector, with 0 past the last column.
INLINE void load_row_vectors(const lane_rows_t *lanes, int column, int column_count,
                             real_v slab[LANES]) {
  if (column + LANES <= column_count) {
    UNROLL
    for (int lane = 0; lane < LANES; lane++) slab[lane] = load_v(0, lanes->rows[lane] + column);
  } else {
    UNROLL
    for (int lane = 0; lane < LANES; lane++) {
      slab[lane] = load_padded(lanes->rows[lane] + column, min(column_count - column, LANES - 1));
    }
  }
  if (!lanes->prefetch_offset) return;
  UNROLL
  for (int lane = 0; lane < LANES; lane++)
    prefetch_line(lanes->rows[lane] + column + lanes->prefetch_offset);
}

// Like load_row_vectors, but with one column in each vector.
INLINE void load_slab(const lane_rows_t *lanes, int column, int column_count, real_v slab[LANES]) {
  load_row_vectors(lanes, column, column_count, slab);
  transpose_slab(slab);
}

// Rows of up to REGISTER_COLUMNS columns are loaded without a full transpose. The limit is higher
// if the column count is a compile-time constant.
#if defined(COLUMNS) && COLUMNS <= LANES / 2
#define REGISTER_COLUMNS COLUMNS
#else
#define REGISTER_COLUMNS 4
#endif

#define FOR_EACH_REGISTER_COLUMN(j)                                                                \
  UNROLL                                                                                           \
  for (int j = 0; j < REGISTER_COLUMNS; j++)

// Loads points [index, index + LANES), one column in each vector. The vectors from `column_count`
// on are undefined.
INLINE void load_low_dimensional(points_t points, int index, int column_count,
                                 real_v slab[REGISTER_COLUMNS]) {
  if (is_contiguous(points, index) && points.stride == column_count) {
    global const real *values = points.values + (long)(points.first + index) * column_count;
    FOR_EACH_REGISTER_COLUMN(j) {
      if (j < column_count) prefetch_line(values + 8 * PANEL_ROWS * column_count + j * LANES);
    }
#ifdef HAS_LANE_PERMUTE
    real_v vectors[REGISTER_COLUMNS + 1];
    FOR_EACH_REGISTER_COLUMN(j)
    vectors[j + 1] = vectors[j] = load_v(min(j, column_count - 1), values);
    FOR_EACH_REGISTER_COLUMN(j) {
      if (j >= column_count) break;
      int_v indices = LANE_INDICES * column_count + j;
      slab[j] = permute_lanes(vectors[0], vectors[1], indices);
      UNROLL
      for (int vector = 2; vector < REGISTER_COLUMNS; vector += 2)
        slab[j] = indices < vector * LANES
                      ? slab[j]
                      : permute_lanes(vectors[vector], vectors[vector + 1], indices);
    }
    return;
#endif
  }
  lane_rows_t lanes;
  find_lane_rows(points, index, &lanes);
  real gathered[REGISTER_COLUMNS][LANES];
  _Pragma("nounroll") for (int j = 0; j < column_count; j++) {
    real column[LANES];
    UNROLL
    for (int lane = 0; lane < LANES; lane++) column[lane] = lanes.rows[lane][j];
    store_v(load_v(0, column), 0, gathered[j]);
  }
  FOR_EACH_REGISTER_COLUMN(j) slab[j] = load_v(0, gathered[j]);
}

INLINE panel_t load_panel(work_group_t *work_group, points_t points, global const real *origin) {
  int column_count = work_group->launch.column_count;
  panel_t panel = {points, origin};
  points = load_rows(work_group, points);
  if (!origin && column_count <= REGISTER_COLUMNS) {
    FOR_EACH_VECTOR(v) {
      real_v slab[REGISTER_COLUMNS];
      load_low_dimensional(points, VECTOR_INDEX(v), column_count, slab);
      FOR_EACH_REGISTER_COLUMN(j) work_group->panel_store[j * TILE_VECTORS + v] = slab[j];
    }
    return panel;
  }
  real_v sums[TILE_VECTORS];
  for (int v = 0; v < TILE_VECTORS; v++) {
    lane_rows_t lanes;
    find_lane_rows(points, VECTOR_INDEX(v), &lanes);
    real_v norms[4] = {0, 0, 0, 0};
    for (int column = 0; column < column_count; column += LANES) {
      real_v slab[LANES];
      load_slab(&lanes, column, column_count, slab);
      if (origin) {
        UNROLL
        for (int j = 0; j < LANES; j++) {
          slab[j] -= origin[column + j];
          norms[j % 4] = fma(slab[j], slab[j], norms[j % 4]);
        }
      }
      global real_v *destination = work_group->panel_store + (long)column * TILE_VECTORS + v;
      UNROLL
      for (int j = 0; j < LANES; j++) destination[j * TILE_VECTORS] = slab[j];
    }
    sums[v] = (norms[0] + norms[1]) + (norms[2] + norms[3]);
  }
  // Indexing panel.norms at run time would emit an LLVM intrinsic that Oclgrind lacks.
  FOR_EACH_VECTOR(v) panel.norms[v] = sums[v];
  return panel;
}

// Returns the minimum of vectors[i] in lane i, and overwrites `vectors`.
INLINE real_v reduce_min_each(real_v vectors[TILE_POINTS]) {
  UNROLL
  for (int lanes = LANES, count = TILE_POINTS; lanes > 1; lanes /= 2, count = (count + 1) / 2) {
    UNROLL
    for (int pair = 0; pair < (count + 1) / 2; pair++) {
      real_v a = vectors[2 * pair], b = vectors[count > 1 ? 2 * pair + 1 : 0];
      vectors[pair] = MIN((real_v)(a.even, b.even), (real_v)(a.odd, b.odd));
    }
  }
  return vectors[0];
}

// Tiles 0 and 1 each prefetch half of the next panel, which overlaps memory access with arithmetic.
INLINE global const real *get_prefetch_start(points_t rows, int tile_index) {
  int index = rows.list || tile_index > 1 ? 0 : PANEL_ROWS + tile_index * (PANEL_ROWS / 2);
  return rows.values + (rows.list ? 0 : (rows.first + index) * rows.stride);
}

#if METRIC_OPERATOR == OPERATOR_GOWER
// Gives the sums of accumulate_distance with half of the registers. Missing values are rare, so it
// branches on those of the operands, and counts them in memory.
INLINE void accumulate_columns(global const real_v *lanes, global const real *const *rows,
                               int column_count, int tile_size, tile_mode_t mode,
                               global const real *prefetch_start, partial_tile_t sums) {
  volatile tile_t skipped_counts;
  real_v value_counts[TILE_VECTORS] = {0};
  UNROLL
  for (int operand = 0; operand < tile_size; operand++)
    FOR_EACH_VECTOR(v) skipped_counts[operand][v] = 0;
  for (long column = 0; column < column_count; column++, lanes += TILE_VECTORS) {
    real_v values[TILE_VECTORS];
    FOR_EACH_VECTOR(v) {
      values[v] = lanes[v];
      value_counts[v] += get_presence(values[v]);
    }
    UNROLL
    for (int operand = 0; operand < tile_size; operand++) {
      if (((global const mask_t *)rows[operand])[column] == 0) {
        FOR_EACH_VECTOR(v) skipped_counts[operand][v] += get_presence(values[v]);
      } else {
        FOR_EACH_VECTOR(v)
        sums[operand][v].total += compute_gower_term(values[v], rows[operand][column]);
      }
    }
  }
  UNROLL
  for (int operand = 0; operand < tile_size; operand++)
    FOR_EACH_VECTOR(v) sums[operand][v].common_count = value_counts[v] - skipped_counts[operand][v];
}
#else
// Adds every column of the transposed panel `lanes` and of the first tile_size `rows` to `sums`.
INLINE void accumulate_columns(global const real_v *lanes, global const real *const *rows,
                               int column_count, int tile_size, tile_mode_t mode,
                               global const real *prefetch_start, partial_tile_t sums) {
  for (long column = 0; column < column_count; column++, lanes += TILE_VECTORS) {
    prefetch_line(prefetch_start + column * (PANEL_ROWS / 2));
    UNROLL
    for (int operand = 0; operand < tile_size; operand++) {
      FOR_EACH_VECTOR(v)
      sums[operand][v] =
          accumulate_tile_column(mode, sums[operand][v], lanes[v], rows[operand][column]);
    }
  }
}
#endif

INLINE void run_tile(work_group_t *work_group, const panel_t *panel, points_t operands,
                     int tile_size, tile_mode_t mode, tile_t sums) {
  global const real *rows[TILE_POINTS];
  UNROLL
  for (int operand = 0; operand < tile_size; operand++)
    rows[operand] = get_point_values(operands, operand);
  partial_tile_t partial_sums;
  clear_tile(partial_sums, tile_size);
  accumulate_columns(work_group->panel_store, rows, work_group->launch.column_count, tile_size,
                     mode, get_prefetch_start(panel->points, operands.first / TILE_POINTS),
                     partial_sums);
  finish_tile(partial_sums, tile_size, sums);
}

// Adds the LANES columns of two row-major slabs to `sum`, and overwrites the slabs. An operator
// that depends only on differences subtracts first, which leaves one slab to transpose.
INLINE sum_v accumulate_slab_distances(sum_v sum, real_v slab[LANES], real_v partner_slab[LANES]) {
  UNROLL
  for (int lane = 0; METRIC_OPERATOR <= OPERATOR_LINF && lane < LANES; lane++) {
    slab[lane] -= partner_slab[lane];
    partner_slab[lane] = 0;
  }
  transpose_slab(slab);
  if (METRIC_OPERATOR > OPERATOR_LINF) transpose_slab(partner_slab);
  UNROLL
  for (int j = 0; j < LANES; j++) sum = accumulate_distance(sum, slab[j], partner_slab[j]);
  return sum;
}

INLINE real_v compute_low_dimensional_distances(points_t points, points_t partners, int index,
                                                int column_count) {
  real_v slab[REGISTER_COLUMNS], partner_slab[REGISTER_COLUMNS];
  sum_v sum = EMPTY_SUM;
  load_low_dimensional(points, index, column_count, slab);
  load_low_dimensional(partners, index, column_count, partner_slab);
  FOR_EACH_REGISTER_COLUMN(j) {
    if (j < column_count) sum = accumulate_distance(sum, slab[j], partner_slab[j]);
  }
  return finalize_reduced_distance(sum);
}

INLINE void compute_pair_distances(work_group_t *work_group, points_t points, points_t partners,
                                   real_v distances[TILE_VECTORS]) {
  int column_count = work_group->launch.column_count;
  points = load_rows(work_group, points);
  for (int v = 0; v < TILE_VECTORS; v++) {
    if (column_count <= REGISTER_COLUMNS) {
      distances[v] =
          compute_low_dimensional_distances(points, partners, VECTOR_INDEX(v), column_count);
      continue;
    }
    lane_rows_t lanes, partner_lanes;
    find_lane_rows(points, VECTOR_INDEX(v), &lanes);
    find_lane_rows(partners, VECTOR_INDEX(v), &partner_lanes);
    sum_v sum = EMPTY_SUM;
    for (int column = 0; column < column_count; column += LANES) {
      real_v slab[LANES], partner_slab[LANES];
      load_row_vectors(&lanes, column, column_count, slab);
      load_row_vectors(&partner_lanes, column, column_count, partner_slab);
      sum = accumulate_slab_distances(sum, slab, partner_slab);
    }
    distances[v] = finalize_reduced_distance(sum);
  }
}
