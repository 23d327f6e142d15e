// Like assign_tiled, with the half-precision prefilter. The rows that it leaves ambiguous are
// scored again, to list the few centers that may be their nearest; only those pairs get canonical
// distances.
#include "distance/half_nearest.cl"
#include "kmeans/row_bounds.cl"

// A pair is center * PANEL_ROWS + index in the panel. By then the list of active rows is free.
enum { CANDIDATE_PAIRS = ACTIVE_ROWS, PAIR_DISTANCES = AMBIGUOUS_ROWS + 1 };

// The cost of the distance of one pair, in distances of a tile.
#define PAIR_COST 16

// Records the labels that the prefilter decides, and returns the other rows. Their entries of
// bound_gaps then hold their score limits.
// Collective: every work-item of the group must call it.
INLINE points_t assign_by_prefilter(work_group_t *work_group, points_t rows,
                                    const half_prefilter_t *prefilter, int k, sums_t *sums,
                                    global real *bound_gaps) {
  list_clear(work_group, AMBIGUOUS_ROWS);
  FOR_EACH_PANEL(rows, panel) {
    half_nearest_t nearest = find_half_nearest(work_group, prefilter, panel, k);
    real_v gap = compute_bound_gap(work_group, nearest.upper_bound, nearest.second_lower_bound);
    int_v labels = nearest.is_ambiguous ? (int_v)KEEP_LABEL : nearest.center;
    list_add(work_group, AMBIGUOUS_ROWS, panel, VECTOR_INDEX(0), nearest.is_ambiguous);
    write_reals(bound_gaps, panel, VECTOR_INDEX(0),
                nearest.is_ambiguous ? nearest.score_limit : gap);
    record_labels(work_group, sums, panel, &labels);
  }
  return list_select_rows(work_group, AMBIGUOUS_ROWS);
}

// Lists the pairs of the tile of rows at `first` whose score is within the row's limit. Pairs
// beyond the list's capacity are only counted. Every work-item of the warp must call it.
INLINE void list_candidate_pairs(work_group_t *work_group, const half_prefilter_t *prefilter,
                                 points_t rows, int first, int k, global const real *score_limits) {
  uint row_offsets[ROW_STRIPS];
  float limits[ROW_STRIPS];
  find_half_rows(prefilter, rows, first, row_offsets);
  FOR_EACH_STRIP(r, ROW_STRIPS) {
    int index = first + r * HALF_STRIP_POINTS + STRIP_POINT;
    limits[r] = index < rows.count ? score_limits[get_point_id(rows, index)] : -INFINITY;
  }
  for (int first_center = 0; first_center < k; first_center += HALF_TILE_POINTS) {
    half_scores_t scores;
    score_half_tile(prefilter, row_offsets, first_center, scores);
    FOR_EACH_STRIP(r, ROW_STRIPS) {
      uint candidates = 0;
      FOR_EACH_STRIP(c, CENTER_STRIPS) {
        candidates |= (uint)(scores[r][c].x <= limits[r]) << 2 * c;
        candidates |= (uint)(scores[r][c].y <= limits[r]) << (2 * c + 1);
      }
      int offset = list_reserve(work_group, CANDIDATE_PAIRS, candidates);
      FOR_EACH_SET_BIT(candidates, bit) {
        int center =
            min(first_center + (int)(bit / 2 * HALF_STRIP_POINTS + bit % 2) + 2 * QUARTER, k - 1);
        if (offset < MAX_CHUNK_ROWS) {
          list_get_storage(work_group, CANDIDATE_PAIRS)[offset++] =
              center * PANEL_ROWS + first + r * HALF_STRIP_POINTS + STRIP_POINT;
        }
      }
    }
  }
}

// Returns, for this work-item's rows, the center of the pair with the smallest canonical distance;
// the lowest of a tie. Distances are not negative, so they are in the order of their bits.
// Collective: every work-item of the group must call it.
INLINE int_v reduce_pairs(work_group_t *work_group, points_t rows, points_t centers,
                          points_t pairs) {
  int column_count = work_group->launch.column_count;
  bool is_aligned =
      has_aligned_quads(rows, column_count) && has_aligned_quads(centers, column_count);
  local int *minima = (local int *)work_group->shared->panel, *nearest = minima + PANEL_ROWS;
  global int *distances = list_get_storage(work_group, PAIR_DISTANCES);
  for (int i = LOCAL_ID; i < 2 * PANEL_ROWS; i += GROUP_SIZE) minima[i] = INT_MAX;
  synchronize_group();
  FOR_EACH_VECTOR_INDEX(pairs, index) {
    global const real *lane_rows[LANES], *lane_centers[LANES];
    FOR_EACH_LANE(lane) {
      uint pair = get_point_id(pairs, index + lane);
      lane_rows[lane] = get_point_values(rows, pair % PANEL_ROWS);
      lane_centers[lane] = get_point_values(centers, pair / PANEL_ROWS);
    }
    store_v(as_mask_v(compute_lane_distances(lane_rows, lane_centers, column_count, is_aligned)), 0,
            distances + index);
  }
  synchronize_group();
  for (int i = LOCAL_ID; i < pairs.count; i += GROUP_SIZE)
    atomic_min(minima + pairs.list[i] % PANEL_ROWS, distances[i]);
  synchronize_group();
  for (int i = LOCAL_ID; i < pairs.count; i += GROUP_SIZE) {
    int index = pairs.list[i] % PANEL_ROWS;
    if (distances[i] == minima[index]) atomic_min(nearest + index, pairs.list[i] / PANEL_ROWS);
  }
  synchronize_group();
  return load_v(0, nearest + VECTOR_INDEX(0));
}

// Records the labels of a panel of ambiguous rows and returns no rows; or returns the panel if it
// has too many pairs to list.
// Collective: every work-item of the group must call it.
INLINE points_t assign_by_pairs(work_group_t *work_group, points_t rows,
                                const half_prefilter_t *prefilter, points_t centers, sums_t *sums,
                                global real *bound_gaps) {
  list_clear(work_group, CANDIDATE_PAIRS);
  FOR_EACH_WARP_TILE(rows, first) {
    list_candidate_pairs(work_group, prefilter, rows, first, centers.count, bound_gaps);
  }
  points_t pairs = list_select_rows(work_group, CANDIDATE_PAIRS);
  bool is_listed = pairs.count <= MAX_CHUNK_ROWS;
  if (LOCAL_ID == 0)
    sums->ambiguous_row_count +=
        is_listed ? min(pairs.count * PAIR_COST / centers.count, rows.count) : rows.count;
  pairs.count = is_listed ? pairs.count : 0;
  int_v labels = reduce_pairs(work_group, rows, centers, pairs);
  points_t decided = slice_points(rows, 0, is_listed ? rows.count : 0);
  write_reals(bound_gaps, decided, VECTOR_INDEX(0), (real_v)0);
  record_labels(work_group, sums, decided, &labels);
  return slice_points(rows, 0, rows.count - decided.count);
}

// `decrements` is NULL if the bound gaps are to be written but not read.
KERNEL assign_half(WORK_GROUP_PARAMETERS, ASSIGNMENT_PARAMETERS, HALF_PARAMETERS,
                   global real *bound_gaps, global const real *decrements) {
  DECLARE_WORK_GROUP(work_group);
  sums_t sums = OPEN_SUMS(work_group, state);
  half_prefilter_t prefilter =
      open_half_prefilter(work_group, half_rows, half_row_norms, half_centers, half_center_norms,
                          half_limits, half_limits_index, half_scale);
  points_t centers = make_points(center_values, k, launch.column_count);
  points_t chunk;
  while (claim_next_chunk(work_group, &chunk)) {
    points_t rows = decrements
                        ? select_active_rows(work_group, chunk, labels, bound_gaps, decrements, k)
                        : chunk;
    if (LOCAL_ID == 0) sums.distance_count += (long)rows.count * k;
    rows = assign_by_prefilter(work_group, rows, &prefilter, k, &sums, bound_gaps);
    FOR_EACH_PANEL(rows, panel) {
      points_t remaining =
          assign_by_pairs(work_group, panel, &prefilter, centers, &sums, bound_gaps);
      assign_canonically(work_group, remaining, centers, &sums, bound_gaps);
    }
    apply_moves(work_group, &sums);
  }
  close_sums(work_group, &sums);
}
