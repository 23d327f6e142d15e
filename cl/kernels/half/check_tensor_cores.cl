// The known-answer test of the tensor cores, in one task. It scores one tile of small integers,
// which involves no rounding, and counts the work-items whose scores equal those of the reference
// form.
#include "distance/half_prefilter.cl"

// `points` has capacity for one segment of HALF_TILE_POINTS rows and as many centers. `norms` holds
// HALF_TILE_POINTS zeros.
KERNEL check_tensor_cores(WORK_GROUP_PARAMETERS, global uint4 *points, global const float *norms,
                          global int *match_count) {
  DECLARE_WORK_GROUP(work_group);
  const int tile_values = HALF_TILE_POINTS * HALF_SEGMENT_COLUMNS;
  half_prefilter_t prefilter = {points, 0, points + tile_values / 8, norms, 1};
  points_t task;
  while (claim_next_chunk(work_group, &task)) {
    for (int i = LOCAL_ID; i < 2 * tile_values; i += GROUP_SIZE)
      vstore_half((float)(generate_random_bits(1, i) & 63) - 32, i, (global half *)points);
    synchronize_group();
    uint row_offsets[ROW_STRIPS];
    half_scores_t scores;
    find_half_rows(&prefilter, make_points(0, HALF_TILE_POINTS, 0), 0, row_offsets);
    score_half_tile(&prefilter, row_offsets, 0, scores);
    bool is_equal = true;
    FOR_EACH_STRIP(r, ROW_STRIPS) FOR_EACH_STRIP(c, CENTER_STRIPS) {
      global const uint4 *centers =
          prefilter.centers + get_half_offset(c * HALF_STRIP_POINTS, 0, 1);
      is_equal &= all(scores[r][c] == add_segment(0, points + row_offsets[r], centers));
    }
    if (is_equal) atomic_inc(match_count);
  }
}
