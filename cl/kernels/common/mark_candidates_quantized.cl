// Marks the rows to which a candidate may be nearer than distances[row], by the quantized
// prefilter. The mark is bit i % 32 of candidate_masks[i / 32][row], where i is the candidate's
// index, or if shares_bits that of its group of MAX_LANES candidates.
#include "distance/quantized_prefilter.cl"

// A candidate that may be nearer than `distances` has a score below the result.
INLINE int_v compute_score_limit(quantized_t quantized, real_v distances, int_v norm) {
  real_v center_distance = sqrt(distances) / quantized.scale.step * (1 + 0x1p-18f);
  real_v radius =
      compute_exclusion_radius(quantized, center_distance) + quantized.scale.center_error;
  real_v limit =
      (radius * radius - to_real_v(norm) + 2 * SQUARE_SLACK) / quantized.scale.score_unit;
  return ((norm < 0) | (limit > 0x1.ep30f)) ? (int_v)INT_MAX : to_int_v(MAX(limit, -0x1.ep30f));
}

// Sets `bits` to the marks of candidates [first, end), which are those of one word.
INLINE void mark_word(quantized_t quantized, global const int_v *panel, int first, int end,
                      bool shares_bits, const int_v limit[TILE_VECTORS], int_v bits[TILE_VECTORS]) {
  FOR_EACH_VECTOR(v) bits[v] = 0;
  for (; first < end; first += TILE_POINTS) {
    scores_t scores;
    score_tile(quantized, panel, (points_t){.first = first, .count = TILE_POINTS}, TILE_POINTS,
               first / TILE_POINTS, scores);
    if (shares_bits) {
      int_v bit = (int)(1u << first / MAX_LANES % 32);
      FOR_EACH_VECTOR(v) {
        int_v minimum = scores[0][v];
        UNROLL
        for (int operand = 1; operand < TILE_POINTS; operand++)
          minimum = min(minimum, scores[operand][v]);
        bits[v] |= (minimum < limit[v]) & bit;
      }
      continue;
    }
    UNROLL
    for (int operand = 0; operand < TILE_POINTS; operand++) {
      int_v bit = (int)(1u << (first + operand) % 32);
      FOR_EACH_VECTOR(v) bits[v] = scores[operand][v] < limit[v] ? bits[v] | bit : bits[v];
    }
  }
}

KERNEL mark_candidates_quantized(WORK_GROUP_PARAMETERS, QUANTIZED_PARAMETERS, int candidate_count,
                                 int shares_bits, global const real *distances,
                                 global int *candidate_masks) {
  DECLARE_WORK_GROUP(work_group);
  quantized_t quantized =
      open_quantized(work_group, quantized_rows, quantized_centers, quantized_scale);
  int word_candidates = shares_bits ? 32 * MAX_LANES : 32;
  points_t chunk;
  while (claim_next_chunk(work_group, &chunk)) {
    FOR_EACH_PANEL(chunk, rows) {
      global const int_v *panel = get_quantized_panel(quantized, rows.first);
      int_v limit[TILE_VECTORS];
      FOR_EACH_VECTOR(v)
      limit[v] =
          compute_score_limit(quantized, read_reals(distances, rows, VECTOR_INDEX(v)), panel[v]);
      for (int word = 0; word * word_candidates < candidate_count; word++) {
        int_v bits[TILE_VECTORS];
        mark_word(quantized, panel, word * word_candidates,
                  min(candidate_count, (word + 1) * word_candidates), shares_bits, limit, bits);
        FOR_EACH_VECTOR(v)
        write_ints(candidate_masks + (long)word * launch.block_row_count, rows, VECTOR_INDEX(v),
                   bits[v]);
      }
    }
  }
}
