// Labels each row with the center of the lowest key: its weight times its canonical distance, plus
// the center's price. The first center wins a tie. It also writes the row's two lowest keys. No
// price is subnormal or 0, so no key is.
#include "distance/tile.cl"

KERNEL find_cheapest_centers(WORK_GROUP_PARAMETERS, global const real *center_values,
                             global const real *prices, int k, global int *labels,
                             global real *lowest_keys, global real *second_keys) {
  DECLARE_WORK_GROUP(work_group);
  points_t centers = make_points(center_values, k, launch.column_count);
  points_t chunk;
  while (claim_next_chunk(work_group, &chunk)) {
    FOR_EACH_PANEL(chunk, rows) {
      real_v weights[TILE_VECTORS], lowest[TILE_VECTORS], second[TILE_VECTORS];
      mask_v cheapest[TILE_VECTORS];
      FOR_EACH_VECTOR(v) {
        weights[v] = read_weights(work_group->weights, rows, VECTOR_INDEX(v));
        lowest[v] = second[v] = INFINITY;
        cheapest[v] = 0;
      }
      panel_t panel = load_panel(work_group, rows, 0);
      for (int first = 0; first < k; first += TILE_POINTS) {
        tile_t tile;
        run_tile(work_group, &panel, slice_points(centers, first, TILE_POINTS), TILE_POINTS,
                 CANONICAL, tile);
        UNROLL
        for (int operand = 0; operand < TILE_POINTS; operand++) {
          if (first + operand >= k) continue; // a break would spill `tile` on a GPU
          FOR_EACH_VECTOR(v) {
            real_v key = fma(weights[v], tile[operand][v], (real_v)prices[first + operand]);
            real_v higher_key = MAX(key, lowest[v]);
            second[v] = MIN(higher_key, second[v]);
            cheapest[v] = key < lowest[v] ? (mask_v)(first + operand) : cheapest[v];
            lowest[v] = MIN(key, lowest[v]);
          }
        }
      }
      FOR_EACH_VECTOR(v) {
        write_ints(labels, rows, VECTOR_INDEX(v), to_int_v(cheapest[v]));
        write_reals(lowest_keys, rows, VECTOR_INDEX(v), lowest[v]);
        write_reals(second_keys, rows, VECTOR_INDEX(v), second[v]);
      }
    }
  }
}
