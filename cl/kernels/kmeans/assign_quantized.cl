// Like assign_tiled, with the quantized prefilter. Depending on their count, a chunk's active rows
// are scored with the whole chunk, gathered into panels of their own, or computed canonically. CPU
// variant only.
#include "distance/quantized_prefilter.cl"
#include "kmeans/row_bounds.cl"

// In quantized distances: a canonical distance to a scattered row, and gathering a quantized row.
#define SCATTERED_COST 6
#define GATHER_COST (2 * LANES)

// The two smallest scores of each row, and the center of the smallest.
typedef struct {
  int_v minimum[TILE_VECTORS];
  int_v second[TILE_VECTORS];
  int_v center[TILE_VECTORS];
} top2_t;

// Scores the panel against up to tile_size consecutive `centers`, and merges the scores into *top2.
INLINE void reduce_scores(quantized_t quantized, global const int_v *panel, points_t centers,
                          int tile_size, top2_t *top2) {
  scores_t scores;
  score_tile(quantized, panel, centers, tile_size, centers.first / TILE_POINTS, scores);
  UNROLL
  for (int operand = 0; operand < tile_size; operand++) {
    if (operand >= centers.count) break;
    FOR_EACH_VECTOR(v) {
      int_v score = scores[operand][v], minimum = top2->minimum[v];
      top2->second[v] = min(top2->second[v], max(score, minimum));
      top2->center[v] = score < minimum ? (int_v)(centers.first + operand) : top2->center[v];
      top2->minimum[v] = min(score, minimum);
    }
  }
}

INLINE top2_t find_top2(quantized_t quantized, global const int_v *panel, int k) {
  top2_t top2;
  FOR_EACH_VECTOR(v) top2.minimum[v] = top2.second[v] = top2.center[v] = INT_MAX;
  int first = 0;
  for (; k - first >= TILE_POINTS; first += TILE_POINTS) {
    reduce_scores(quantized, panel, (points_t){.first = first, .count = TILE_POINTS}, TILE_POINTS,
                  &top2);
  }
  for (; first < k; first += TILE_POINTS / 2) {
    reduce_scores(quantized, panel, (points_t){.first = first, .count = k - first}, TILE_POINTS / 2,
                  &top2);
  }
  return top2;
}

// Copies the quantized `rows` into the work-group's scratch panel, and returns it.
INLINE global const int_v *gather_panel(work_group_t *work_group, quantized_t quantized,
                                        points_t rows) {
  global const int *sources[PANEL_ROWS];
  for (int index = 0; index < PANEL_ROWS; index++) {
    uint row = get_point_id(rows, index);
    sources[index] = (global const int *)get_quantized_panel(quantized, row) + row % PANEL_ROWS;
  }
  global int *destination = (global int *)work_group->panel_store;
  _Pragma("nounroll") for (int first = 0; first < PANEL_ROWS; first += 8) {
    _Pragma("nounroll") for (long offset = 0; offset <= quantized.pair_count * PANEL_ROWS;
                             offset += PANEL_ROWS) {
      UNROLL
      for (int index = first; index < first + 8; index++)
        destination[offset + index] = sources[index][offset];
    }
  }
  return (global const int_v *)destination;
}

// Records the labels that the prefilter decides, and returns the other rows.
INLINE points_t assign_by_prefilter(work_group_t *work_group, points_t selected_rows,
                                    quantized_t quantized, int k, sums_t *sums,
                                    global real *bound_gaps) {
  list_clear(work_group, AMBIGUOUS_ROWS);
  FOR_EACH_PANEL(selected_rows, rows) {
    global const int_v *panel = rows.list ? gather_panel(work_group, quantized, rows)
                                          : get_quantized_panel(quantized, rows.first);
    top2_t top2 = find_top2(quantized, panel, k);
    FOR_EACH_VECTOR(v) {
      real_v upper_bound = score_to_upper_bound(quantized, top2.minimum[v], panel[v]);
      real_v lower_bound = score_to_lower_bound(quantized, top2.second[v], panel[v]);
      int_v is_ambiguous = is_out_of_range(quantized, panel[v], top2.center[v]) |
                           ~is_unambiguous(quantized, upper_bound, lower_bound);
      list_add(work_group, AMBIGUOUS_ROWS, rows, VECTOR_INDEX(v), is_ambiguous);
      top2.center[v] = is_ambiguous ? (int_v)KEEP_LABEL : top2.center[v];
      real_v bound_gap = lower_bound * (1 - 2 * quantized.slack) -
                         compute_exclusion_radius(quantized, upper_bound);
      write_reals(bound_gaps, rows, VECTOR_INDEX(v), bound_gap * quantized.scale.step);
    }
    record_labels(work_group, sums, rows, top2.center);
  }
  points_t ambiguous = list_select_rows(work_group, AMBIGUOUS_ROWS);
  sums->ambiguous_row_count += ambiguous.count;
  return ambiguous;
}

KERNEL assign_quantized(WORK_GROUP_PARAMETERS, ASSIGNMENT_PARAMETERS, QUANTIZED_PARAMETERS,
                        global real *bound_gaps, global const real *decrements) {
  DECLARE_WORK_GROUP(work_group);
  sums_t sums = OPEN_SUMS(work_group, state);
  points_t chunk;
  while (claim_next_chunk(work_group, &chunk)) {
    points_t rows = decrements
                        ? select_active_rows(work_group, chunk, labels, bound_gaps, decrements, k)
                        : chunk;
    sums.distance_count += (long)rows.count * k;
    bool has_many_centers = k >= GATHER_COST; // otherwise the pass is memory-bound
    bool is_gathered =
        has_many_centers && (long)rows.count * (k + GATHER_COST) < (long)chunk.count * k;
    if (has_many_centers || rows.count * SCATTERED_COST > chunk.count)
      rows = assign_by_prefilter(
          work_group, is_gathered ? rows : chunk,
          open_quantized(work_group, quantized_rows, quantized_centers, quantized_scale), k, &sums,
          bound_gaps);
    assign_canonically(work_group, rows, make_points(center_values, k, launch.column_count), &sums,
                       bound_gaps);
    apply_moves(work_group, &sums);
  }
  close_sums(work_group, &sums);
}
