// The distance cache: stored canonical distances, as a row-major [row][site] matrix.
//
//   HAS_DISTANCE_CACHE  1 if a kernel reads its distances from the cache
#include "distance/tile.cl"

// The kernel parameters that DISTANCE_CACHE_ARGUMENTS fills.
#define DISTANCE_CACHE_PARAMETERS global const real *cache_values, long cache_stride

// If `cache_values` is 0, the block's rows are precomputed costs and serve as the cache.
INLINE points_t open_distance_cache(work_group_t *work_group, DISTANCE_CACHE_PARAMETERS) {
  points_t cache = {cache_values, cache_stride, 0, 0, work_group->rows.count};
  return cache_values ? cache : work_group->rows;
}

INLINE global const real *get_cache_row(points_t cache, int row) {
  return cache.values + row * cache.stride;
}

// Returns the distances from rows [index, index + LANES) to `site`.
INLINE real_v read_cache_column(points_t cache, points_t rows, int index, int site,
                                bool is_symmetric) {
  if (is_symmetric) return read_reals(get_cache_row(cache, site), rows, index);
  real lanes[LANES];
  UNROLL
  for (int lane = 0; lane < LANES; lane++) {
    lanes[lane] = get_cache_row(cache, get_point_id(rows, index + lane))[site];
  }
  return load_v(0, lanes);
}
