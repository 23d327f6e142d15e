// Exact scores of grid points against candidate lists. The score of target c for point x is
// floor(|c|^2 / 2) - x.c, which is half their squared distance less a constant of x. It is an
// integer, so every order of summation gives the same bits.
//
// Both sides are row-major, so any row meets any list without a transpose: the columns are in the
// lanes, and LANES dot products are reduced together at the end. On a CPU, consecutive queries of
// one list form a run, which reuses LANES targets from the first-level cache.
#include "distance/pair_products.cl"
#include "distance/tile.cl"
#include "kmeans/minibatch_layout.h"

#define MAX_RUN (IS_CPU_VARIANT ? MAX_RUN_QUERIES : 1)

#define FOR_EACH_TARGET(lane)                                                                      \
  UNROLL                                                                                           \
  for (int lane = 0; lane < LANES; lane++)

// List i is list_items[list_offsets[i] .. list_offsets[i + 1]). Without offsets, every list has
// list_length items; without items, it is the targets from 0 on. A task is task_queries queries,
// from first_query on.
#define LIST_PARAMETERS                                                                            \
  global const int *point_values, global const int *target_values, global const int *half_norms,   \
      global const int *list_items, global const int *list_offsets, int list_length,               \
      global const list_query_t *queries, int first_query, int end_query, int task_queries

// The list functions of common/points.cl apply to a selection of targets, which has no `values`.
INLINE points_t get_candidate_list(global const int *items, global const int *offsets, int length,
                                   int list) {
  points_t targets = {0, 0, items, 0, length};
  if (offsets) targets.count = offsets[list + 1] - offsets[list];
  if (items) targets.list += offsets ? offsets[list] : (long)list * length;
  return targets;
}

// Returns the number of queries from `first` on that have its list, up to MAX_RUN.
INLINE int count_run_queries(global const list_query_t *queries, int first, int end) {
  int count = 1;
  while (count < min(MAX_RUN, end - first) && queries[first + count].list == queries[first].list)
    count++;
  return count;
}

INLINE global const int_v *get_grid_point(global const int *values, int point, int column_count) {
  return (global const int_v *)(values + (long)point * (get_grid_stride(column_count) / 2));
}

INLINE int get_grid_vector_count(int column_count) {
  return (column_count + 2 * LANES - 1) / (2 * LANES);
}

INLINE void prefetch_grid_point(global const int *values, int point, int column_count) {
  prefetch_values((global const real *)get_grid_point(values, point, column_count),
                  (column_count * 2 - 1) / (int)sizeof(real) + 1);
}

// Like add_pair_products, with *b as a memory operand, which saves a third of the instructions.
INLINE int_v add_loaded_pair_products(int_v sum, int_v a, global const int_v *b) {
#if defined(__AVX2__) && LANES == 8
  int_v products;
  __asm__("vpmaddwd %2, %1, %0" : "=v"(products) : "v"(a), "m"(*(const int_v *)(ulong)b));
  return sum + products;
#else
  return add_pair_products(sum, a, *b);
#endif
}

// Returns the sum of the lanes of vectors[i] in lane i, and overwrites `vectors`.
INLINE int_v reduce_sum_each(int_v vectors[LANES]) {
  UNROLL
  for (int count = LANES / 2; count > 0; count /= 2) {
    UNROLL
    for (int pair = 0; pair < LANES / 2; pair++) {
      if (pair >= count) continue;
      int_v a = vectors[2 * pair], b = vectors[2 * pair + 1];
#if IS_CPU_VARIANT && REAL_BITS == 32
      real_v even, odd;
      deinterleave_pair(count * SUBVECTOR_LANES < LANES, as_real_v(a), as_real_v(b), &even, &odd);
      vectors[pair] = as_mask_v(even) + as_mask_v(odd);
#else
      vectors[pair] = (int_v)(a.even, b.even) + (int_v)(a.odd, b.odd);
#endif
    }
  }
  return vectors[0];
}

INLINE int compute_grid_dot(global const int_v *a, global const int_v *b, int column_count) {
  int_v sum = 0;
  for (int i = 0; i < get_grid_vector_count(column_count); i++)
    sum = add_pair_products(sum, a[i], b[i]);
  return (int)reduce_sum_long(to_long_v(sum));
}

// LANES consecutive targets of a list.
typedef struct {
  global const int_v *values[LANES];
  int_v half_norms;
  int_v is_padding; // true past the end of the list
} target_tile_t;

INLINE void load_target_tile(global const int *target_values, global const int *half_norms,
                             points_t targets, int index, int column_count, target_tile_t *tile) {
  FOR_EACH_TARGET(lane) {
    tile->values[lane] =
        get_grid_point(target_values, get_point_id(targets, index + lane), column_count);
  }
  tile->half_norms = read_ints(half_norms, targets, index);
  tile->is_padding = LANE_INDICES >= targets.count - index;
}

// Prefetches part `part` of `part_count` of the targets [index, index + LANES), so that the queries
// of a run share the work.
INLINE void prefetch_targets(global const int *target_values, points_t targets, int index, int part,
                             int part_count, int column_count) {
  if (!IS_CPU_VARIANT || !targets.list) return;
  for (int lane = part; lane < LANES; lane += part_count)
    prefetch_grid_point(target_values, get_point_id(targets, index + lane), column_count);
}

// Returns the score of each target of `tile`, and INT_MAX past the end of its list.
INLINE int_v score_targets(global const int_v *point, const target_tile_t *tile, int column_count) {
  int_v sums[LANES];
  FOR_EACH_TARGET(lane) sums[lane] = add_loaded_pair_products(0, point[0], tile->values[lane]);
  _Pragma("nounroll") for (long i = 1; i < get_grid_vector_count(column_count); i++) {
    int_v pairs = point[i];
    FOR_EACH_TARGET(lane) {
      sums[lane] = add_loaded_pair_products(sums[lane], pairs, tile->values[lane] + i);
    }
  }
  int_v scores = tile->half_norms - reduce_sum_each(sums);
  return tile->is_padding ? (int_v)INT_MAX : scores;
}

DEFINE_LANE_REDUCTION(min_int_of, int, MIN)
DEFINE_LANE_REDUCTION(int_sum_of, int, ADD)
#define reduce_min_int PASTE(min_int_of, LANES)
#define reduce_sum_int PASTE(int_sum_of, LANES)
