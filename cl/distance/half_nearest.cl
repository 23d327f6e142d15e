// The nearest-center reduction of the half-precision prefilter.
#include "distance/half_prefilter.cl"

// The two smallest scores, and the center of the smallest.
typedef struct {
  float minimum, second;
  int center;
} top2_t;

INLINE void insert_score(top2_t *top2, float score, int center) {
  top2->second = fmin(top2->second, fmax(score, top2->minimum));
  top2->center = score < top2->minimum ? center : top2->center;
  top2->minimum = fmin(score, top2->minimum);
}

// Scores the tile of rows at `first` against k centers. Each of the four work-items of a row leaves
// its top2 in the staged panel. Every work-item of the warp must call it.
INLINE void score_warp_tile(work_group_t *work_group, const half_prefilter_t *prefilter,
                            points_t rows, int first, int k) {
  uint row_offsets[ROW_STRIPS];
  top2_t top2[ROW_STRIPS];
  find_half_rows(prefilter, rows, first, row_offsets);
  FOR_EACH_STRIP(r, ROW_STRIPS) top2[r] = (top2_t){INFINITY, INFINITY, 0};
  for (int first_center = 0; first_center < k; first_center += HALF_TILE_POINTS) {
    half_scores_t scores;
    score_half_tile(prefilter, row_offsets, first_center, scores);
    FOR_EACH_STRIP(c, CENTER_STRIPS) FOR_EACH_STRIP(r, ROW_STRIPS) {
      int center = first_center + c * HALF_STRIP_POINTS + 2 * QUARTER;
      insert_score(&top2[r], scores[r][c].x, center);
      insert_score(&top2[r], scores[r][c].y, center + 1);
    }
  }
  FOR_EACH_STRIP(r, ROW_STRIPS) {
    STAGED_PANEL(work_group, QUARTER, first + r * HALF_STRIP_POINTS + STRIP_POINT) =
        (float4)(top2[r].minimum, top2[r].second, top2[r].center, 0);
  }
}

// Merges the four top2 that score_warp_tile stored for the row at `index` of the panel.
INLINE top2_t merge_top2(work_group_t *work_group, int index) {
  top2_t top2 = {INFINITY, INFINITY, 0};
  for (int quarter = 0; quarter < 4; quarter++) {
    float4 part = STAGED_PANEL(work_group, quarter, index);
    insert_score(&top2, part.s0, (int)part.s2);
    top2.second = fmin(top2.second, part.s1);
  }
  return top2;
}

// The bounds are on exact squared distances, in transformed units.
typedef struct {
  int_v center;              // that has the smallest score
  real_v upper_bound;        // on the distance to `center`
  real_v lower_bound;        // on the distance to any center
  real_v second_lower_bound; // on the distance to any other center
  real_v score_limit;        // the canonical nearest center scores at most this
  int_v is_ambiguous;        // a second center is within score_limit
} half_nearest_t;

// Scores up to PANEL_ROWS `rows` against k centers, and returns the result for this work-item's.
// Collective: every work-item of the group must call it.
INLINE half_nearest_t find_half_nearest(work_group_t *work_group, const half_prefilter_t *prefilter,
                                        points_t rows, int k) {
  synchronize_group();
  FOR_EACH_WARP_TILE(rows, first) score_warp_tile(work_group, prefilter, rows, first, k);
  synchronize_group();
  real4 lane_scores[LANES], lane_norms[LANES];
  FOR_EACH_LANE(lane) {
    int index = min(VECTOR_INDEX(0) + lane, rows.count - 1);
    top2_t top2 = merge_top2(work_group, index);
    lane_scores[lane] =
        (real4)(top2.minimum, top2.second, top2.center, prefilter->center_norms[top2.center]);
    lane_norms[lane] = (real4)(prefilter->row_norms[get_point_id(rows, index)], 0, 0);
  }
  quad_v scores = transpose_quads(lane_scores[0], lane_scores[1], lane_scores[2], lane_scores[3]);
  quad_v norms = transpose_quads(lane_norms[0], lane_norms[1], lane_norms[2], lane_norms[3]);
  real_v minimum = scores.s0, second = scores.s1, squared_norm = norms.s0, row_error = norms.s1;
  real slack = prefilter->slack;
  real_v row_norm = sqrt(squared_norm) * (1 + slack) + row_error;
  // A center with a larger norm than this is farther from the row than `center` is. Its own error
  // then does not matter, so a far outlier among the centers widens no bound.
  real_v outer_norm = (2 * row_norm + sqrt(scores.s3)) * (1 + 4 * slack) + 1 + prefilter->underflow;
  real_v outer_distance = (outer_norm - row_norm) * (1 - slack);
  real_v outer_bound =
      outer_norm < prefilter->max_center_norm ? outer_distance * outer_distance : (real_v)INFINITY;
  real_v error = bound_score_error(prefilter, row_norm, row_error,
                                   MIN(outer_norm, (real_v)prefilter->max_center_norm));
  real_v upper_bound = fma(squared_norm, 1 + slack, minimum + error);
  half_nearest_t nearest;
  nearest.center = to_int_v(scores.s2);
  nearest.upper_bound = upper_bound * prefilter->unit;
  nearest.lower_bound = fma(squared_norm, 1 - slack, minimum - error) * prefilter->unit;
  nearest.second_lower_bound =
      fmin(fma(squared_norm, 1 - slack, second - error), outer_bound) * prefilter->unit;
  nearest.score_limit = minimum + 2 * error + 2 * slack * upper_bound + prefilter->underflow;
  nearest.is_ambiguous = second <= nearest.score_limit;
  return nearest;
}
