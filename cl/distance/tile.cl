// The distance tile: distances from a panel of points, one in each lane, to a few operand points.
//
//                operand 0   operand 1  ...  operand TILE_POINTS - 1
//   vector 0     sums[0][0]  sums[1][0]                               LANES points of the panel
//   vector 1     sums[0][1]  sums[1][1]                               the next LANES
//
// Either side may be any selection of points. With precomputed costs, exactly one side must be rows
// of the block. Sparse rows have tiles of their own, which compute only canonical distances. Each
// variant defines these collective functions, which every work-item of the group must call:
//
//   panel_t load_panel(work_group, points, origin)
//     Loads up to PANEL_ROWS points. Unless `origin` is 0, subtracts it and fills `norms`.
//   void run_tile(work_group, panel, operands, tile_size, mode, sums)
//     Accumulates `mode` over the columns for the first `tile_size` operands; `tile_size` is a
//     compile-time constant. Past operands.count, the CPU variant repeats the last operand, and
//     the sums of the GPU variant are undefined.
//   void compute_pair_distances(work_group, points, partners, distances)
//     Computes the canonical distance from points[i] to partners[i], for up to PANEL_ROWS points.
#include "common/work_group.cl"
#include "distance/metrics.cl"
#include "distance/sparse/distances.cl"

typedef enum { CANONICAL, DOT_PRODUCT } tile_mode_t;

typedef struct {
  points_t points;
  global const real *origin;
  real_v norms[TILE_VECTORS]; // squared
#if METRIC_OPERATOR == OPERATOR_LOOKUP
  long offsets[TILE_VECTORS][LANES];
  bool is_consecutive[TILE_VECTORS]; // offsets[v][i] == offsets[v][0] + i
#endif
} panel_t;

typedef real_v tile_t[TILE_POINTS][TILE_VECTORS];
typedef sum_v partial_tile_t[TILE_POINTS][TILE_VECTORS]; // before finish_tile

// The index in the panel of the first point of this work-item's vector `v`.
#define VECTOR_INDEX(v) (((v)*GROUP_SIZE + LOCAL_ID) * LANES)

#define FOR_EACH_PANEL(points, panel)                                                              \
  for (points_t panel = slice_points(points, 0, PANEL_ROWS); panel.count > 0;                      \
       panel = slice_points(points, panel.first - (points).first + PANEL_ROWS, PANEL_ROWS))

// Prefetches the first 128 columns of the rows of `points` that follow `panel`, if they are listed:
// hardware prefetchers cannot predict scattered rows.
INLINE void prefetch_next_panel(points_t points, points_t panel, int column_count) {
  if (!IS_CPU_VARIANT || EXPANDS_ROWS || !points.list) return;
  points_t next = slice_points(points, panel.first - points.first + PANEL_ROWS, PANEL_ROWS);
  for (int index = 0; index < next.count; index++)
    prefetch_values(get_point_values(next, index), min(column_count, 128));
}

INLINE void clear_tile(partial_tile_t sums, int tile_size) {
  UNROLL
  for (int operand = 0; operand < tile_size; operand++)
    FOR_EACH_VECTOR(v) sums[operand][v] = EMPTY_SUM;
}

INLINE sum_v accumulate_tile_column(tile_mode_t mode, sum_v sum, real_v panel_values,
                                    real operand) {
#if METRIC_OPERATOR == OPERATOR_GOWER
  return accumulate_distance(sum, panel_values, operand); // it has no dot-product prefilter
#else
  return mode == DOT_PRODUCT ? fma(panel_values, (real_v)operand, sum)
                             : accumulate_distance(sum, panel_values, operand);
#endif
}

INLINE void finish_tile(partial_tile_t partial_sums, int tile_size, tile_t sums) {
  UNROLL
  for (int operand = 0; operand < tile_size; operand++)
    FOR_EACH_VECTOR(v) sums[operand][v] = finalize_reduced_distance(partial_sums[operand][v]);
}

#if SPARSE_TILE
#if SPARSE_TILE == SPARSE_TILE_TABLE
#include "distance/sparse/tile_table.cl"
#else
#include "distance/sparse/tile_packed.cl"
#endif
#elif METRIC_OPERATOR == OPERATOR_LOOKUP
#include "distance/tile_lookup.cl"
#elif IS_CPU_VARIANT
#include "distance/tile_cpu.cl"
#else
#include "distance/tile_gpu.cl"
#endif
