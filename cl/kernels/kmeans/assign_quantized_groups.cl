// Assignment by row groups, whose shared bounds prune whole tiles of the quantized prefilter. CPU
// variant only; assign_row_groups is the same idea on canonical distances.
//
// A row group is a quantized panel of rows that had the same label when it was formed. Each row has
// an upper bound, beyond which no center can be its nearest. The group has a bound gap for each
// center: every row's distance to that center exceeds the row's upper bound by at least the gap.
// Each pass
//
//   1. scores the centers that the group's rows are labelled with, for new upper bounds;
//   2. subtracts each center's shift, and the growth of the upper bounds, from the gaps;
//   3. scores the candidates, whose gap is no longer positive, and gives them new gaps;
//   4. ranks those that still have none, and lists near ties for recompute_ambiguous_rows.
//
// A gap is stored as the upper 16 bits of a float, which rounds it down. Negative gaps become 0.
#include "distance/nearest.cl"
#include "distance/quantized_prefilter.cl"
#include "kmeans/cluster_sums.cl"

enum { CANDIDATE_CENTERS = FIRST_FREE_LIST, AMBIGUOUS_ROWS, TWO_WAY_TIES };
enum { MAX_TWO_WAY_TIES = MAX_CHUNK_ROWS / 3 };
enum { LOAD_COST = 8, TIE_BREAK_COST = 16 }; // for a row, in canonical distances

#define INFINITE_GAP 0x7F80
typedef PASTE(ushort, LANES) gap_v;

// Each row's three smallest scores, and the centers of the first two.
typedef struct {
  int_v scores[3][TILE_VECTORS];
  int_v centers[2][TILE_VECTORS];
} top3_t;

typedef struct {
  points_t rows;
  global const int_v *panel;
  top3_t top3;
  real_v upper_bounds[TILE_VECTORS];
  real min_upper_bound;
  real growth; // the largest increase of an upper bound in this pass
  global ushort *bound_gaps;
  int tile_count;
  int close_center_count; // centers that were inserted into top3
} row_group_t;

INLINE gap_v encode_gaps(real_v values) {
  return CONVERT_LANES(ushort, as_mask_v(MAX(values, 0)) >> 16);
}

INLINE real_v decode_gaps(gap_v bound_gaps) {
  return as_real_v(to_int_v(bound_gaps) << 16);
}

INLINE void insert_scores(top3_t *top3, const int_v scores[TILE_VECTORS], int center) {
  FOR_EACH_VECTOR(v) {
    int_v score = scores[v], first = top3->scores[0][v], second = top3->scores[1][v];
    int_v second_center = score < second ? (int_v)center : top3->centers[1][v];
    top3->centers[1][v] = score < first ? top3->centers[0][v] : second_center;
    top3->centers[0][v] = score < first ? (int_v)center : top3->centers[0][v];
    top3->scores[2][v] = min(top3->scores[2][v], max(score, second));
    top3->scores[1][v] = min(second, max(score, first));
    top3->scores[0][v] = min(first, score);
  }
}

// Returns the distinct labels of `rows`. The label of a removed center, k or more, counts as k - 1.
INLINE points_t list_own_centers(work_group_t *work_group, points_t rows, global const int *labels,
                                 int k) {
  int_v all[TILE_VECTORS], last = k - 1; // Oclgrind gets the min of a vector and a scalar wrong
  int lanes[PANEL_ROWS];
  FOR_EACH_VECTOR(v)
  store_v(all[v] = min(read_ints(labels, rows, VECTOR_INDEX(v)), last), v, lanes);
  global int *own = list_get_storage(work_group, CANDIDATE_CENTERS);
  int count = 0;
  for (ulong left = ~0UL >> (64 - PANEL_ROWS); left; count++) {
    int label = own[count] = lanes[find_lowest_bit(left)];
    FOR_EACH_VECTOR(v) left &= ~((ulong)mask_to_bits(all[v] == label) << v * LANES);
  }
  return select_points(rows, own, count);
}

// Resets group->top3, and inserts the scores of `own`, the result of list_own_centers.
INLINE void score_own_centers(row_group_t *group, quantized_t quantized, points_t own) {
  FOR_EACH_VECTOR(v) {
    for (int index = 0; index < 3; index++) group->top3.scores[index][v] = INT_MAX;
  }
  for (int first = 0; first < own.count; first += TILE_POINTS / 2) {
    points_t tile_centers = slice_points(own, first, TILE_POINTS / 2);
    scores_t scores;
    score_tile(quantized, group->panel, tile_centers, TILE_POINTS / 2, 2, scores);
    UNROLL
    for (int operand = 0; operand < TILE_POINTS / 2; operand++) {
      if (operand < tile_centers.count)
        insert_scores(&group->top3, scores[operand], get_point_id(tile_centers, operand));
    }
  }
}

// Sets the upper bounds from the smallest scores, replaces `stored` with them, and sets
// min_upper_bound and growth. Gaps shrink with min_upper_bound, so each bound is raised to at least
// half their mean.
INLINE void update_upper_bounds(row_group_t *group, quantized_t quantized, global real *stored) {
  real_v total = 0, minimum = INFINITY, min_decrease = 0;
  FOR_EACH_VECTOR(v) {
    real_v upper_bound = score_to_upper_bound(quantized, group->top3.scores[0][v], group->panel[v]);
    total += group->upper_bounds[v] = compute_exclusion_radius(quantized, upper_bound);
  }
  real min_allowed = reduce_sum(total) * (0.5f / PANEL_ROWS);
  FOR_EACH_VECTOR(v) {
    real_v upper_bound = group->upper_bounds[v] = MAX(group->upper_bounds[v], min_allowed);
    minimum = MIN(upper_bound, minimum);
    min_decrease = MIN(load_v(v, stored) - upper_bound, min_decrease);
    store_v(upper_bound, v, stored);
  }
  group->min_upper_bound = reduce_min(minimum);
  group->growth = -reduce_min(min_decrease) * (1 + 0x1p-20f);
}

// Decrements the gaps of `centers`, and returns those whose gap is no longer positive.
INLINE points_t select_candidates(work_group_t *work_group, const row_group_t *group,
                                  points_t centers, global const real *shifts) {
  list_clear(work_group, CANDIDATE_CENTERS);
  FOR_EACH_VECTOR_INDEX(centers, index) {
    global gap_v *stored = (global gap_v *)(group->bound_gaps + centers.first + index);
    real_v decrement = load_v(0, shifts + centers.first + index) + group->growth;
    real_v bound_gaps = fma(decode_gaps(*stored), 1 - 0x1p-22f, -decrement);
    *stored = encode_gaps(bound_gaps);
    list_add(work_group, CANDIDATE_CENTERS, centers, index, bound_gaps <= 0);
  }
  return list_select(work_group, CANDIDATE_CENTERS, centers);
}

// Returns lower bounds on d - r. With upper bound r and distance d, a row's lead is (d^2 - r^2) /
// 2r, which needs no root. Then d - r = sqrt(r^2 + 2 r lead) - r, and that rises with both r and
// the lead.
INLINE real_v leads_to_gaps(real_v leads, real min_upper_bound) {
  real_v ratio = MAX(leads * (2 / min_upper_bound), 0);
  return ratio / (sqrt(1 + ratio) + 1) * (min_upper_bound * 0.999f);
}

// Gives the candidates new gaps, and inserts those without a positive one into top3.
INLINE void score_candidates(row_group_t *group, quantized_t quantized, points_t candidates) {
  real_v slope[TILE_VECTORS], base[TILE_VECTORS];
  FOR_EACH_VECTOR(v) {
    real_v upper_bound = group->upper_bounds[v] + quantized.scale.center_error;
    real_v lead_scale = 0.5f / upper_bound;
    slope[v] = lead_scale * quantized.scale.score_unit;
    base[v] = lead_scale * (to_real_v(group->panel[v]) - 2 * SQUARE_SLACK -
                            upper_bound * upper_bound * (1 + 0x1p-20f));
  }
  for (int first = 0; first < candidates.count; first += TILE_POINTS) {
    points_t tile_centers = slice_points(candidates, first, TILE_POINTS);
    scores_t scores, saved_scores;
    score_tile(quantized, group->panel, tile_centers, TILE_POINTS, group->tile_count++, scores);
    real_v leads[TILE_POINTS];
    UNROLL
    for (int operand = 0; operand < TILE_POINTS; operand++) {
      FOR_EACH_VECTOR(v) {
        real_v lead =
            fma(to_real_v(saved_scores[operand][v] = scores[operand][v]), slope[v], base[v]);
        leads[operand] = v == 0 ? lead : MIN(lead, leads[operand]);
      }
    }
    real_v min_leads = reduce_min_each(leads);
    real_v bound_gaps = leads_to_gaps(min_leads, group->min_upper_bound);
    ushort lanes[LANES];
    store_v(encode_gaps(bound_gaps), 0, lanes);
    UNROLL
    for (int operand = TILE_POINTS - 1; operand >= 0; operand--) {
      group->bound_gaps[get_point_id(tile_centers, operand)] = lanes[operand];
    }
    FOR_EACH_SET_BIT(mask_to_bits(min_leads <= 0) & ((1 << tile_centers.count) - 1), operand) {
      insert_scores(&group->top3, saved_scores[operand], get_point_id(tile_centers, operand));
      group->close_center_count++;
    }
  }
}

typedef struct {
  mask_v labels[TILE_VECTORS];        // KEEP_LABEL for an undecided row
  int_v is_two_way_tie[TILE_VECTORS]; // undecided between two centers
  int_v is_ambiguous[TILE_VECTORS];   // undecided between more
  int cost;                           // of deciding those rows one by one, in distances
  bool has_out_of_range_rows;
} filter_result_t;

// Labels each row whose smallest score is unambiguous, and flags the others by kind.
INLINE filter_result_t classify_rows(const row_group_t *group, quantized_t quantized, int k) {
  const top3_t *top3 = &group->top3;
  filter_result_t result = {0};
  FOR_EACH_VECTOR(v) {
    int_v norm = group->panel[v];
    real_v upper_bound = score_to_upper_bound(quantized, top3->scores[0][v], norm);
    int_v is_outside = is_out_of_range(quantized, norm, top3->centers[0][v]);
    int_v is_undecided =
        get_active_lanes(group->rows, VECTOR_INDEX(v)) &
        (is_outside | ~is_unambiguous(quantized, upper_bound,
                                      score_to_lower_bound(quantized, top3->scores[1][v], norm)));
    result.labels[v] = is_undecided ? (int_v)KEEP_LABEL : top3->centers[0][v];
    if (!mask_to_bits(is_undecided)) continue;
    result.is_two_way_tie[v] =
        is_undecided & ~is_outside &
        is_unambiguous(quantized, upper_bound,
                       score_to_lower_bound(quantized, top3->scores[2][v], norm));
    result.is_ambiguous[v] = is_undecided & ~result.is_two_way_tie[v];
    result.cost += popcount(mask_to_bits(result.is_two_way_tie[v])) * TIE_BREAK_COST +
                   popcount(mask_to_bits(result.is_ambiguous[v])) * (k + LOAD_COST);
    result.has_out_of_range_rows |= mask_to_bits(is_outside) != 0;
  }
  return result;
}

// Appends the undecided rows to AMBIGUOUS_ROWS, or to TWO_WAY_TIES while that has capacity.
// TWO_WAY_TIES has three parts: the rows, their lower centers and their higher centers.
INLINE void list_ambiguous_rows(work_group_t *work_group, const row_group_t *group,
                                const filter_result_t *result) {
  FOR_EACH_VECTOR(v) {
    bool has_capacity = work_group->shared->counts[TWO_WAY_TIES] <= MAX_TWO_WAY_TIES - 2 * LANES;
    list_add(work_group, AMBIGUOUS_ROWS, group->rows, VECTOR_INDEX(v),
             result->is_ambiguous[v] | (has_capacity ? (int_v)0 : result->is_two_way_tie[v]));
    uint bits = has_capacity ? mask_to_bits(result->is_two_way_tie[v]) : 0;
    global int *to =
        list_get_storage(work_group, TWO_WAY_TIES) + list_reserve(work_group, TWO_WAY_TIES, bits);
    int_v first = group->top3.centers[0][v], second = group->top3.centers[1][v];
    compress_point_ids(group->rows, VECTOR_INDEX(v), bits, to);
    compress_lanes(min(first, second), bits, to + MAX_TWO_WAY_TIES);
    compress_lanes(max(first, second), bits, to + 2 * MAX_TWO_WAY_TIES);
  }
}

// Returns the centers whose gap is 0, or all centers if those overflow the list.
INLINE points_t select_close_centers(work_group_t *work_group, const row_group_t *group,
                                     points_t centers) {
  list_clear(work_group, CANDIDATE_CENTERS);
  FOR_EACH_VECTOR_INDEX(centers, index) {
    gap_v bound_gaps = *(global const gap_v *)(group->bound_gaps + index);
    if (list_is_full(work_group, CANDIDATE_CENTERS)) return centers;
    list_add(work_group, CANDIDATE_CENTERS, centers, index, to_int_v(bound_gaps) == 0);
  }
  return list_select(work_group, CANDIDATE_CENTERS, centers);
}

// Records the labels that top3 decides, and lists the other rows for recompute_ambiguous_rows. If
// it costs less, labels all rows by canonical distances to the group's close centers instead.
INLINE void label_group(work_group_t *work_group, const row_group_t *group, quantized_t quantized,
                        points_t centers, sums_t *sums) {
  filter_result_t result = classify_rows(group, quantized, centers.count);
  if (!result.has_out_of_range_rows &&
      result.cost > PANEL_ROWS * (group->close_center_count + LOAD_COST)) {
    nearest_t nearest =
        find_nearest(work_group, group->rows, select_close_centers(work_group, group, centers));
    FOR_EACH_VECTOR(v) result.labels[v] = nearest.center[v];
    sums->ambiguous_row_count +=
        PANEL_ROWS * (group->close_center_count + LOAD_COST) / (centers.count + LOAD_COST);
  } else if (result.cost > 0) {
    list_ambiguous_rows(work_group, group, &result);
  }
  record_labels(work_group, sums, group->rows, result.labels);
}

// Runs steps 1 to 4 above on one group. upper_bounds holds its bounds of the previous pass.
INLINE void assign_group(work_group_t *work_group, row_group_t *group, quantized_t quantized,
                         points_t centers, global const real *shifts, global real *upper_bounds,
                         sums_t *sums) {
  points_t own = list_own_centers(work_group, group->rows, sums->labels, centers.count);
  score_own_centers(group, quantized, own);
  update_upper_bounds(group, quantized, upper_bounds);

  int own_centers[PANEL_ROWS], scored_count = own.count;
  for (int i = 0; i < own.count; i++)
    group->bound_gaps[own_centers[i] = own.list[i]] = INFINITE_GAP;
  for (int first = 0; first < centers.count; first += MAX_CHUNK_ROWS) {
    points_t candidates =
        select_candidates(work_group, group, slice_points(centers, first, MAX_CHUNK_ROWS), shifts);
    scored_count += candidates.count;
    if (candidates.count > 0) score_candidates(group, quantized, candidates);
  }
  for (int i = 0; i < own.count; i++) group->bound_gaps[own_centers[i]] = 0;
  sums->distance_count += (long)scored_count * group->rows.count;
  group->close_center_count += own.count;
  label_group(work_group, group, quantized, centers, sums);
}

// Chooses between the two centers of each listed row by canonical distance.
INLINE void break_ties(work_group_t *work_group, points_t rows, points_t centers,
                       mask_v nearest_centers[TILE_VECTORS]) {
  real_v minimum[TILE_VECTORS], distances[TILE_VECTORS];
  FOR_EACH_VECTOR(v) minimum[v] = INFINITY;
  _Pragma("nounroll") for (int side = 1; side <= 2; side++) {
    global const int *tied_centers = rows.list + side * MAX_TWO_WAY_TIES + rows.first;
    compute_pair_distances(work_group, rows, select_points(centers, tied_centers, rows.count),
                           distances);
    FOR_EACH_VECTOR(v) {
      nearest_centers[v] = distances[v] < minimum[v] ? load_v(v, tied_centers) : nearest_centers[v];
      minimum[v] = distances[v];
    }
  }
}

// Labels the rows of AMBIGUOUS_ROWS and TWO_WAY_TIES by canonical distance, and clears both lists.
INLINE void recompute_ambiguous_rows(work_group_t *work_group, points_t centers, sums_t *sums) {
  _Pragma("nounroll") for (int list = AMBIGUOUS_ROWS; list <= TWO_WAY_TIES; list++) {
    points_t rows = list_select_rows(work_group, list);
    FOR_EACH_PANEL(rows, panel) {
      nearest_t nearest;
      prefetch_next_panel(rows, panel, work_group->launch.column_count);
      if (list == TWO_WAY_TIES) {
        break_ties(work_group, panel, centers, nearest.center);
      } else {
        nearest = find_nearest(work_group, panel, centers);
        sums->ambiguous_row_count += panel.count;
      }
      record_labels(work_group, sums, panel, nearest.center);
    }
    list_clear(work_group, list);
  }
}

// `order` lists the block's rows by group. `shifts` is in quantization steps; it and each group's
// gaps are padded to a multiple of MAX_LANES.
KERNEL assign_quantized_groups(WORK_GROUP_PARAMETERS, ASSIGNMENT_PARAMETERS, QUANTIZED_PARAMETERS,
                               global const real *shifts, global const int *order,
                               global real *upper_bounds, global ushort *bound_gaps,
                               int gaps_per_group) {
  DECLARE_WORK_GROUP(work_group);
  sums_t sums = OPEN_SUMS(work_group, state);
  points_t centers = make_points(center_values, k, launch.column_count);
  points_t ordered = select_points(work_group->rows, order, launch.block_row_count);
  quantized_t quantized =
      open_quantized(work_group, quantized_rows, quantized_centers, quantized_scale);
  list_clear(work_group, AMBIGUOUS_ROWS);
  list_clear(work_group, TWO_WAY_TIES);
  points_t chunk;
  while (claim_next_chunk(work_group, &chunk)) {
    FOR_EACH_PANEL(chunk, positions) {
      row_group_t group = {slice_points(ordered, positions.first, positions.count),
                           get_quantized_panel(quantized, positions.first)};
      group.bound_gaps = bound_gaps + (long)(positions.first / PANEL_ROWS) * gaps_per_group;
      assign_group(work_group, &group, quantized, centers, shifts, upper_bounds + positions.first,
                   &sums);
    }
    recompute_ambiguous_rows(work_group, centers, &sums);
    apply_moves(work_group, &sums);
  }
  close_sums(work_group, &sums);
}
