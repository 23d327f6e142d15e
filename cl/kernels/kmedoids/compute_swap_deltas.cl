// Evaluates all k swaps of each candidate in one pass, with one candidate per lane.
//
// A row has costs c1 <= c2 at its two nearest medoids, and c at a candidate. It contributes
//
//   gain            = max(c1 - c, 0)           whichever medoid is removed
//   loss correction = c2 - clamp(c, c1, c2)    to the removal loss of its nearest medoid
//
// Most candidates are farther than the second-nearest medoid and contribute 0 to both, so costs are
// computed only for vectors with a nearer lane. The layout of `sums` is
// [group of MAX_LANES candidates][gain, then label_count corrections][lane].
//
// If second_distances is NULL, labels are frozen (see compute_row_costs.cl), and only the rows of
// clusters [first_label, first_label + label_count) contribute.
#include "common/accumulator.cl"
#include "common/lists.cl"
#include "distance/distance_cache.cl"
#include "kmedoids/costs.cl"

enum { MEMBER_ROWS, UNPRUNED_ROWS };
enum { MASK_BITS = 32, PREFETCH_ROWS = 3, STRIP_ROWS = 1024 };

typedef struct {
  cost_scale_t scale;
  global const int *labels;
  global const real *second_distances;
  global const long2 *row_costs;
  global const int *candidate_masks; // from mark_candidates_quantized.cl, or NULL
  accumulator_t accumulator;
  int first_label;
  int label_count;
} evaluation_t;

// Returns the reduced distance from which candidates contribute nothing for `row`.
INLINE real get_cutoff(const evaluation_t *evaluation, int row) {
  return evaluation->second_distances ? evaluation->second_distances[row] : INFINITY;
}

INLINE uint has_lane_below(real_v distances, real cutoff) {
  return mask_to_bits(distances < cutoff) != 0;
}

// Adds the gains and loss corrections of `row`, which is at `distances` from candidates
// [first, first + LANES).
INLINE void add_contributions(work_group_t *work_group, const evaluation_t *evaluation, int row,
                              int first, real_v distances) {
  long2 costs = evaluation->row_costs[row];
  real_v nearest_cost = (real)costs.x, second_cost = (real)costs.y;
  real_v cost = compute_real_cost(evaluation->scale, distances,
                                  work_group->weights ? work_group->weights[row] : 1);
  long offset = (first & -MAX_LANES) * (evaluation->label_count + 1L) + (first & (MAX_LANES - 1));
  // Truncation keeps the order of costs, so they are clamped as reals, which is faster.
  long_v clamped_cost = truncate_costs(MIN(cost, second_cost));
  long_v gain = to_long_v(cost < nearest_cost) & (costs.x - clamped_cost);
  accumulator_add_lanes(evaluation->accumulator, offset, gain, LANES);
  offset += (evaluation->labels[row] - evaluation->first_label + 1L) * MAX_LANES;
  accumulator_add_lanes(evaluation->accumulator, offset, costs.y - clamped_cost - gain, LANES);
}

// Returns vectors[index]. The GPU variant uses selects, because a run-time index would move the
// array from registers to memory.
INLINE real_v get_tile_vector(const real_v vectors[TILE_POINTS * TILE_VECTORS], int index) {
#if IS_CPU_VARIANT
  return vectors[index];
#else
  real_v vector = 0;
  UNROLL
  for (int i = 0; i < TILE_POINTS * TILE_VECTORS; i++) vector = i == index ? vectors[i] : vector;
  return vector;
#endif
}

// Adds the contributions of `rows` to the candidates in `panel`.
// Collective: every work-item of the group must call it.
INLINE void evaluate_panel(work_group_t *work_group, const evaluation_t *evaluation, points_t rows,
                           const panel_t *panel) {
  for (int first = 0; first < rows.count; first += TILE_POINTS) {
    points_t tile_rows = slice_points(rows, first, TILE_POINTS);
    tile_t distances;
    run_tile(work_group, panel, tile_rows, TILE_POINTS, CANONICAL, distances);
    real_v vectors[TILE_POINTS * TILE_VECTORS];
    uint near_bits = 0;
    UNROLL
    for (int i = 0; i < TILE_POINTS; i++) {
      real cutoff = get_cutoff(evaluation, get_point_id(tile_rows, i));
      FOR_EACH_VECTOR(v) {
        vectors[i * TILE_VECTORS + v] = distances[i][v];
        near_bits |= has_lane_below(distances[i][v], cutoff) << (i * TILE_VECTORS + v);
      }
    }
    FOR_EACH_SET_BIT(near_bits & ~0u >> (MASK_BITS - tile_rows.count * TILE_VECTORS), bit) {
      int index = VECTOR_INDEX(bit % TILE_VECTORS);
      if (index >= panel->points.count) continue;
      add_contributions(work_group, evaluation, get_point_id(tile_rows, bit / TILE_VECTORS),
                        panel->points.first + index, get_tile_vector(vectors, bit));
    }
  }
}

#define HAS_BOXES                                                                                  \
  (IS_CPU_VARIANT && !SPARSE_TILE && !HAS_DISTANCE_CACHE && METRIC_OPERATOR != OPERATOR_JACCARD && \
   METRIC_OPERATOR != OPERATOR_GOWER)
#if HAS_BOXES
enum { BOX_COLUMNS = LANES < 8 ? LANES : 8 };

// STRIP_ROWS rows, transposed: one row per lane and one vector per column.
typedef real_v strip_t[STRIP_ROWS / LANES][BOX_COLUMNS];

INLINE void load_strip(points_t rows, int column_count, strip_t strip) {
  FOR_EACH_VECTOR_INDEX(rows, index) {
    lane_rows_t lane_rows;
    real_v slab[LANES];
    find_lane_rows(rows, index, &lane_rows);
    load_slab(&lane_rows, 0, column_count, slab);
    UNROLL
    for (int j = 0; j < BOX_COLUMNS; j++) strip[index / LANES][j] = slab[j];
  }
}

// Returns the rows that are nearer to the bounding box of the loaded panel than to their
// second-nearest medoid. accumulate_distance is monotonic in each coordinate difference, rounding
// included, so no candidate is nearer than the box.
INLINE points_t select_rows_near_panel(work_group_t *work_group, const evaluation_t *evaluation,
                                       points_t rows, strip_t strip) {
  int column_count = work_group->launch.column_count;
  real low[BOX_COLUMNS], high[BOX_COLUMNS];
  for (int j = 0; j < column_count; j++) {
    global const real_v *column = work_group->panel_store + j * TILE_VECTORS;
    real_v minimum = column[0], maximum = column[0];
    FOR_EACH_VECTOR(v) {
      minimum = MIN(minimum, column[v]);
      maximum = MAX(maximum, column[v]);
    }
    low[j] = reduce_min(minimum);
    high[j] = -reduce_min(-maximum);
  }
  list_clear(work_group, UNPRUNED_ROWS);
  FOR_EACH_VECTOR_INDEX(rows, index) {
    real_v box_distance = 0;
    for (int j = 0; j < column_count; j++) {
      real_v value = strip[index / LANES][j];
      real_v clamped = MAX(value, (real_v)low[j]);
      box_distance = accumulate_distance(box_distance, value, MIN(clamped, (real_v)high[j]));
    }
    list_add(work_group, UNPRUNED_ROWS, rows, index,
             box_distance < read_reals(evaluation->second_distances, rows, index));
  }
  return list_select_rows(work_group, UNPRUNED_ROWS);
}
#endif

// Returns the rows whose candidate mask marks a group of `candidates`. Only the CPU variant has
// masks.
INLINE points_t select_marked_rows(work_group_t *work_group, const evaluation_t *evaluation,
                                   points_t rows, points_t candidates) {
  int last_group = (candidates.first + candidates.count - 1) / MAX_LANES;
  int group_bits = (int)((2u << last_group) - (1u << candidates.first / MAX_LANES));
  list_clear(work_group, UNPRUNED_ROWS);
  FOR_EACH_VECTOR_INDEX(rows, index) {
    list_add(work_group, UNPRUNED_ROWS, rows, index,
             to_mask_v((read_ints(evaluation->candidate_masks, rows, index) & group_bits) != 0));
  }
  return list_select_rows(work_group, UNPRUNED_ROWS);
}

// Adds the contributions of `chunk` to all `candidates`, computing the distances.
// Collective: every work-item of the group must call it.
INLINE void evaluate_with_tiles(work_group_t *work_group, const evaluation_t *evaluation,
                                points_t chunk, points_t candidates, bool uses_boxes) {
  for (int first = 0; first < chunk.count; first += STRIP_ROWS) {
    points_t rows = slice_points(chunk, first, STRIP_ROWS);
#if HAS_BOXES
    strip_t strip;
    uses_boxes &= evaluation->second_distances && !evaluation->candidate_masks &&
                  work_group->launch.column_count <= BOX_COLUMNS;
    if (uses_boxes) load_strip(rows, work_group->launch.column_count, strip);
#endif
    FOR_EACH_PANEL(candidates, panel_candidates) {
      panel_t panel = load_panel(work_group, panel_candidates, 0);
      points_t unpruned = rows;
      if (IS_CPU_VARIANT && METRIC_OPERATOR == OPERATOR_SQUARED_L2 && evaluation->candidate_masks)
        unpruned = select_marked_rows(work_group, evaluation, rows, panel_candidates);
#if HAS_BOXES
      if (uses_boxes) unpruned = select_rows_near_panel(work_group, evaluation, rows, strip);
#endif
      evaluate_panel(work_group, evaluation, unpruned, &panel);
    }
  }
}

// Adds the contributions of `rows` to the candidates `sites`, reading the distances from `cache`.
INLINE void evaluate_with_cache(work_group_t *work_group, const evaluation_t *evaluation,
                                points_t rows, points_t sites, points_t cache) {
  const int stride = GROUP_SIZE * LANES;
  for (int i = 0; i < rows.count; i++) {
    int row = get_point_id(rows, i);
    global const real *entries = get_cache_row(cache, row);
    global const real *later_entries = get_cache_row(cache, get_point_id(rows, i + PREFETCH_ROWS));
    real cutoff = get_cutoff(evaluation, row);
    for (int first = LOCAL_ID * LANES; first < sites.count; first += MASK_BITS * stride) {
      uint near_bits = 0;
      for (int bit = 0, index = first; bit < MASK_BITS && index < sites.count; index += stride) {
        // Each row reads a short range far from the previous row's, so it needs a prefetch.
        prefetch_line(later_entries + get_point_id(sites, index));
        near_bits |= has_lane_below(read_reals(entries, sites, index), cutoff) << bit++;
      }
      FOR_EACH_SET_BIT(near_bits, bit) {
        int index = first + bit * stride;
        add_contributions(work_group, evaluation, row, index, read_reals(entries, sites, index));
      }
    }
  }
}

// Returns the rows with a label in [first_label, first_label + label_count).
// Collective: every work-item of the group must call it.
INLINE points_t select_member_rows(work_group_t *work_group, points_t rows,
                                   global const int *labels, int first_label, int label_count) {
  list_clear(work_group, MEMBER_ROWS);
  FOR_EACH_VECTOR_INDEX(rows, index) {
    int_v label = read_ints(labels, rows, index);
    list_add(work_group, MEMBER_ROWS, rows, index,
             to_mask_v((label >= first_label) & (label < first_label + label_count)));
  }
  return list_select_rows(work_group, MEMBER_ROWS);
}

// The candidates are the points in candidate_values. If HAS_DISTANCE_CACHE, they are the sites in
// site_list instead, or the consecutive sites from first_site if site_list is NULL.
KERNEL compute_swap_deltas(WORK_GROUP_PARAMETERS, DISTANCE_CACHE_PARAMETERS,
                           global const real *candidate_values, global const int *site_list,
                           int first_site, int candidate_count, COST_SCALE_PARAMETERS,
                           global const int *labels, global const real *second_distances,
                           global const long2 *row_costs, int first_label, int label_count,
                           int uses_boxes, global const int *candidate_masks,
                           ACCUMULATOR_PARAMETERS(sums)) {
  DECLARE_WORK_GROUP(work_group);
  evaluation_t evaluation = {
      .scale = {inverse_unit_root, max_row_cost},
      .labels = labels,
      .second_distances = second_distances,
      .row_costs = row_costs,
      .candidate_masks = candidate_masks,
      .accumulator = open_accumulator(work_group, sums_replicas, sums_size, sums_replica_count),
      .first_label = first_label,
      .label_count = label_count};
  points_t chunk;
  while (claim_next_chunk(work_group, &chunk)) {
    points_t rows = chunk;
    if (!second_distances)
      rows = select_member_rows(work_group, chunk, labels, first_label, label_count);
#if HAS_DISTANCE_CACHE
    points_t sites = {0, 0, site_list, first_site, candidate_count};
    evaluate_with_cache(work_group, &evaluation, rows, sites,
                        open_distance_cache(work_group, cache_values, cache_stride));
#else
    points_t candidates = make_points(candidate_values, candidate_count, launch.column_count);
    evaluate_with_tiles(work_group, &evaluation, rows, candidates, uses_boxes);
#endif
  }
}
