// Marks, for each candidate, the rows to which it may be nearer than distances[row]. The mark is
// bit candidate % 32 of candidate_masks[candidate / 32][row].
#include "distance/dot_prefilter.cl"

KERNEL mark_candidates(WORK_GROUP_PARAMETERS, PREFILTER_PARAMETERS, int candidate_count,
                       global const real *distances, global int *candidate_masks) {
  DECLARE_WORK_GROUP(work_group);
  prefilter_t prefilter = open_prefilter(work_group, prefilter_values, candidate_count);
  points_t chunk;
  while (claim_next_chunk(work_group, &chunk)) {
    FOR_EACH_PANEL(chunk, rows) {
      panel_t panel = load_panel(work_group, rows, prefilter.origin);
      real_v limit[TILE_VECTORS];
      mask_v bits[TILE_VECTORS];
      FOR_EACH_VECTOR(v) {
        limit[v] = prefilter_compute_score_limit(
            prefilter, read_reals(distances, rows, VECTOR_INDEX(v)), panel.norms[v]);
        bits[v] = 0;
      }
      for (int first = 0; first < candidate_count; first += TILE_POINTS) {
        points_t tile_candidates = slice_points(prefilter.points, first, TILE_POINTS);
        tile_t dot_products;
        run_tile(work_group, &panel, tile_candidates, TILE_POINTS, DOT_PRODUCT, dot_products);
        UNROLL
        for (int operand = 0; operand < TILE_POINTS; operand++) {
          mask_v bit = (int)(1u << (first + operand) % 32);
          FOR_EACH_VECTOR(v) {
            real_v score = prefilter_compute_score(
                prefilter, get_point_id(tile_candidates, operand), dot_products[operand][v]);
            bits[v] = score < limit[v] ? bits[v] | bit : bits[v];
          }
        }
        if ((first + TILE_POINTS) % 32 == 0 || first + TILE_POINTS >= candidate_count) {
          global int *words = candidate_masks + (long)(first / 32) * launch.block_row_count;
          FOR_EACH_VECTOR(v) {
            write_ints(words, rows, VECTOR_INDEX(v), to_int_v(bits[v]));
            bits[v] = 0;
          }
        }
      }
    }
  }
}
