// Writes the canonical distances from every row to sites [first_site, first_site + site_count) into
// the cache, as [row][site].
//
// If `site_values` is 0, the sites are the rows of the block and the cache is symmetric. A chunk
// then computes only the sites up to its own last row, and also writes the transposed entries of
// the sites before its first row.
#include "distance/tile.cl"

// Writes the entries of all `rows` for up to PANEL_ROWS `sites`.
// Collective: every work-item of the group must call it.
INLINE void fill_from_panel(work_group_t *work_group, points_t rows, points_t sites,
                            global real *cache_values, long cache_stride, bool writes_transpose) {
  panel_t panel = load_panel(work_group, sites, 0);
  for (int first = 0; first < rows.count; first += TILE_POINTS) {
    points_t tile_rows = slice_points(rows, first, TILE_POINTS);
    tile_t distances;
    run_tile(work_group, &panel, tile_rows, TILE_POINTS, CANONICAL, distances);
    real entries[TILE_VECTORS][TILE_POINTS][LANES];
    UNROLL
    for (int operand = 0; operand < TILE_POINTS; operand++) {
      FOR_EACH_VECTOR(v) store_v(distances[operand][v], 0, entries[v][operand]);
    }
    for (int v = 0; v < TILE_VECTORS; v++) {
      for (int operand = 0; operand < tile_rows.count; operand++) {
        write_reals(cache_values + (tile_rows.first + operand) * cache_stride, sites,
                    VECTOR_INDEX(v), load_v(0, entries[v][operand]));
      }
      for (int lane = 0; writes_transpose && lane < min(LANES, sites.count - VECTOR_INDEX(v));
           lane++) {
        global real *mirrored_entries =
            cache_values + (sites.first + VECTOR_INDEX(v) + lane) * cache_stride + tile_rows.first;
        for (int operand = 0; operand < tile_rows.count; operand++)
          mirrored_entries[operand] = entries[v][operand][lane];
      }
    }
  }
}

KERNEL fill_distance_cache(WORK_GROUP_PARAMETERS, global const real *site_values, int first_site,
                           int site_count, global real *cache_values, long cache_stride) {
  DECLARE_WORK_GROUP(work_group);
  points_t chunk;
  while (claim_next_chunk(work_group, &chunk)) {
    points_t sites = site_values ? make_points(site_values, site_count, launch.column_count)
                                 : slice_points(work_group->rows, 0, chunk.first + chunk.count);
    FOR_EACH_PANEL(sites, panel) {
      bool writes_transpose = !site_values && panel.first < chunk.first;
      fill_from_panel(work_group, chunk, panel, cache_values + first_site, cache_stride,
                      writes_transpose);
    }
  }
}
