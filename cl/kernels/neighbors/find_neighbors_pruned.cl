// Fills the rows' neighbor lists without comparing each row with every center. For each segment
// (neighbors/segment.cl):
//
// 1. The centers are sorted by the distance of their sketches from the centroid of the rows'.
// 2. They are scanned in that order, in batches. A row stops once the triangle inequality puts all
//    remaining centers outside its exclusion radius, which shrinks as it finds nearer centers.
// 3. The tile scores sketches. A pair that this lower bound does not exclude gets its quantized
//    score, and each row keeps the centers of its smallest scores as candidates.
// 4. Canonical distances sort the candidates that the error bound leaves.
//
// A row that is out of range, or has more near ties than SPARE_CANDIDATES, gets an empty list, for
// find_neighbors to fill. CPU variant and single precision only.
#include "common/lists.cl"
#include "neighbors/neighbor_lists.cl"
#include "neighbors/segment.cl"

enum { ACTIVE_INDICES, SURVIVING_PAIRS, PAIR_ROWS, PAIR_CENTERS };

// A multiple of every TILE_POINTS. Rows are compacted into new panels for each batch.
#define BATCH_CENTERS 192

// Writes the mean of the rows' sketches to the workspace, rounded toward zero, and returns its
// squared norm.
INLINE int compute_centroid(const segment_t *segment) {
  global int *centroid = WORKSPACE(segment, int, centroid);
  int pair_count = segment->center_sketches.pair_count, row_count = segment->rows.count;
  real inverse_count = (1 - 8 * ROUNDOFF) / row_count;
  for (int pair = 0; pair < pair_count; pair += LANES) {
    int_v low = 0, high = 0;
    for (int index = 0; index < row_count; index++) {
      int_v pairs = load_v(0, get_sketch(segment, index) + pair);
      low += pairs << 16 >> 16;
      high += pairs >> 16;
    }
    low = to_int_v(to_real_v(low) * inverse_count);
    high = to_int_v(to_real_v(high) * inverse_count);
    store_v((low & 0xFFFF) | high << 16, 0, centroid + pair);
  }
  return compute_quantized_dot(centroid, centroid, pair_count);
}

// Sets each row's bound on its distance to the centroid, and clears its candidates.
INLINE void reset_rows(const segment_t *segment, int centroid_norm) {
  global const int *centroid = WORKSPACE(segment, int, centroid);
  int pair_count = segment->center_sketches.pair_count;
  for (int index = 0; index < segment->rows.count; index++) {
    global const int *sketch = get_sketch(segment, index);
    long square = (long)centroid_norm + compute_quantized_dot(sketch, sketch, pair_count) -
                  2L * compute_quantized_dot(sketch, centroid, pair_count);
    // The added step covers the rounding of all terms of the triangle inequality.
    WORKSPACE(segment, real, centroid_bounds)
    [index] =
        sqrt((real)square) + get_sketch_error(segment, WORKSPACE(segment, int, norms)[index]) + 1;
    WORKSPACE(segment, int, last_scores)[index] = INT_MAX;
    for (int i = 0; i < segment->list_length + SPARE_CANDIDATES; i++)
      get_candidates(segment, index)[i].score = INT_MAX;
  }
}

// A counting sort, which fills center_order. A center's bucket times BUCKET_WIDTH is a lower bound
// on its distance to the centroid.
INLINE void sort_centers(const segment_t *segment, int k, int centroid_norm) {
  global int *buckets = WORKSPACE(segment, int, center_buckets);
  global int *offsets = WORKSPACE(segment, int, bucket_offsets);
  quantized_t sketches = segment->center_sketches;
  for (int center = 0; center < k; center++)
    buckets[center] = compute_score(sketches, WORKSPACE(segment, int, centroid), center);
  for (int first = 0; first < k; first += LANES) {
    real_v bound = score_to_lower_bound(sketches, load_v(0, buckets + first), centroid_norm);
    store_v(to_int_v(MIN(bound * (1.0f / BUCKET_WIDTH), BUCKET_COUNT - 1)), 0, buckets + first);
  }
  for (int bucket = 0; bucket < BUCKET_COUNT; bucket++) offsets[bucket] = 0;
  for (int center = 0; center < k; center++) offsets[buckets[center]]++;
  for (int bucket = 0, total = 0; bucket < BUCKET_COUNT; bucket++) {
    int size = offsets[bucket];
    offsets[bucket] = total;
    total += size;
  }
  for (int center = 0; center < k; center++)
    WORKSPACE(segment, int, center_order)[offsets[buckets[center]]++] = center;
}

// A center beyond the result is canonically farther than each center that scores at most `score`.
INLINE real_v score_to_exclusion_radius(quantized_t quantized, int_v score, int_v norm) {
  real_v radius = compute_exclusion_radius(quantized, score_to_upper_bound(quantized, score, norm));
  return score == INT_MAX ? (real_v)INFINITY : radius;
}

// Returns a limit below INT_MAX, such that a higher score lies beyond the exclusion radius of
// `score`.
INLINE int_v compute_score_limit(quantized_t quantized, int_v score, int_v norm) {
  real_v radius = score_to_exclusion_radius(quantized, score, norm) + quantized.scale.center_error;
  real_v square = radius * radius * (1 + 16 * ROUNDOFF) + 2 * SQUARE_SLACK;
  return to_int_v(MIN((square - to_real_v(norm)) / quantized.scale.score_unit, 0x1.fp30f));
}

// Returns those of `indices` whose row is in range and may have a neighbor at min_distance or more
// from the centroid. `indices` may be the previous result.
INLINE points_t select_active_rows(work_group_t *work_group, const segment_t *segment,
                                   points_t indices, real min_distance) {
  list_clear(work_group, ACTIVE_INDICES);
  FOR_EACH_VECTOR_INDEX(indices, index) {
    int_v norm = read_ints(WORKSPACE(segment, int, norms), indices, index);
    int_v score = read_ints(WORKSPACE(segment, int, last_scores), indices, index);
    real_v max_distance = score_to_exclusion_radius(segment->centers, score, norm) +
                          read_reals(WORKSPACE(segment, real, centroid_bounds), indices, index);
    list_add(work_group, ACTIVE_INDICES, indices, index,
             (max_distance >= min_distance) & (norm >= 0));
  }
  return list_select(work_group, ACTIVE_INDICES, indices);
}

// Inserts `candidate` by score, and drops the last one. Returns the row's new last_scores entry.
INLINE int insert_candidate(const segment_t *segment, int index, candidate_t candidate) {
  global candidate_t *candidates = get_candidates(segment, index);
  int position = segment->list_length + SPARE_CANDIDATES - 1;
  if (candidate.score < candidates[position].score) {
    for (; position > 0 && candidate.score < candidates[position - 1].score; position--)
      candidates[position] = candidates[position - 1];
    candidates[position] = candidate;
  }
  return WORKSPACE(segment, int, last_scores)[index] = candidates[segment->list_length - 1].score;
}

// Lists operand * PANEL_ROWS + row for each score within its row's limit, and returns their count.
INLINE int list_surviving_pairs(scores_t scores, const int_v limits[TILE_VECTORS],
                                global int *pairs) {
  uint surviving_lanes = 0; // not a vector: Oclgrind extends an OR of comparisons to 1, not -1
  FOR_EACH_VECTOR(v) {
    int_v minimum = scores[0][v];
    UNROLL
    for (int operand = 1; operand < TILE_POINTS; operand++)
      minimum = min(minimum, scores[operand][v]);
    surviving_lanes |= mask_to_bits(minimum <= limits[v]);
  }
  if (!surviving_lanes) return 0;
  int count = 0;
  UNROLL
  for (int operand = 0; operand < TILE_POINTS; operand++) {
    FOR_EACH_VECTOR(v) {
      uint bits = mask_to_bits(scores[operand][v] <= limits[v]);
      compress_lanes(LANE_INDICES + (operand * PANEL_ROWS + VECTOR_INDEX(v)), bits, pairs + count);
      count += popcount(bits);
    }
  }
  return count;
}

// Updates the candidates of up to PANEL_ROWS `indices` with the listed `centers`.
INLINE void scan_centers(work_group_t *work_group, const segment_t *segment, points_t indices,
                         points_t centers) {
  global const int_v *panel = gather_sketches(segment, indices);
  global int *pairs = list_get_storage(work_group, SURVIVING_PAIRS);
  int_v norms[TILE_VECTORS], last_scores[TILE_VECTORS], limits[TILE_VECTORS];
  FOR_EACH_VECTOR(v) {
    norms[v] = read_ints(WORKSPACE(segment, int, norms), indices, VECTOR_INDEX(v));
    last_scores[v] = read_ints(WORKSPACE(segment, int, last_scores), indices, VECTOR_INDEX(v));
  }
  bool has_new_scores = true;
  for (int first = 0; first < centers.count; first += TILE_POINTS) {
    if (has_new_scores) {
      FOR_EACH_VECTOR(v) {
        limits[v] = get_active_lanes(indices, VECTOR_INDEX(v))
                        ? compute_score_limit(segment->centers, last_scores[v], norms[v])
                        : (int_v)INT_MIN;
      }
    }
    has_new_scores = false;
    points_t tile_centers = slice_points(centers, first, TILE_POINTS);
    scores_t scores;
    score_tile(segment->center_sketches, panel, tile_centers, TILE_POINTS, 2, scores);
    int pair_count = list_surviving_pairs(scores, limits, pairs);
    for (int i = 0; i < pair_count; i++) {
      uint operand = (uint)pairs[i] / PANEL_ROWS, row = (uint)pairs[i] % PANEL_ROWS;
      if (operand >= tile_centers.count) break;
      int index = indices.list[indices.first + row];
      int center = tile_centers.list[tile_centers.first + operand];
      int score = compute_score(segment->centers, get_quantized_row(segment, index), center);
      if (score > ((int *)limits)[row]) continue;
      ((int *)last_scores)[row] = insert_candidate(segment, index, (candidate_t){score, center});
      has_new_scores = true;
    }
  }
}

INLINE void find_candidates(work_group_t *work_group, const segment_t *segment, int k) {
  points_t indices = {.count = segment->rows.count};
  points_t order = {.list = WORKSPACE(segment, int, center_order), .count = k};
  for (int first = 0; first < k && indices.count > 0; first += BATCH_CENTERS) {
    int bucket = WORKSPACE(segment, int, center_buckets)[order.list[first]];
    indices = select_active_rows(work_group, segment, indices, bucket * BUCKET_WIDTH);
    FOR_EACH_PANEL(indices, panel) {
      scan_centers(work_group, segment, panel, slice_points(order, first, BATCH_CENTERS));
    }
  }
}

// Returns how many of a row's first candidates include all of its neighbors, or 0 if the bounds do
// not show that.
INLINE int count_final_candidates(const segment_t *segment, int index) {
  global const candidate_t *candidates = get_candidates(segment, index);
  int norm = WORKSPACE(segment, int, norms)[index], count = 0;
  if (norm < 0) return 0;
  for (; count < segment->list_length; count++) {
    bool is_projected = get_quantized_center(segment->centers, candidates[count].center)[1];
    if (is_projected) return 0;
  }
  int limit = compute_score_limit(segment->centers, candidates[count - 1].score, norm).s0;
  for (; count < segment->list_length + SPARE_CANDIDATES; count++) {
    if (candidates[count].score > limit) return count;
  }
  return 0;
}

// Inserts each pair of `rows` and `centers` into the row's list, at its canonical distance.
INLINE void insert_pairs(work_group_t *work_group, neighbor_lists_t lists, points_t rows,
                         points_t centers) {
  FOR_EACH_PANEL(rows, panel) {
    points_t partners = slice_points(centers, panel.first, PANEL_ROWS);
    real_v distances[TILE_VECTORS];
    compute_pair_distances(work_group, panel, partners, distances);
    for (int i = 0; i < panel.count; i++) {
      insert_neighbor(lists, get_point_id(panel, i), get_point_id(partners, i),
                      ((real *)distances)[i]);
    }
  }
}

INLINE void write_neighbors(work_group_t *work_group, const segment_t *segment,
                            neighbor_lists_t lists, points_t centers) {
  global int *pair_rows = list_get_storage(work_group, PAIR_ROWS);
  global int *pair_centers = list_get_storage(work_group, PAIR_CENTERS);
  for (int index = 0; index < segment->rows.count;) {
    int pair_count = 0;
    for (; index < segment->rows.count && pair_count < MAX_CHUNK_ROWS / 4; index++) {
      int row = get_point_id(segment->rows, index), count = count_final_candidates(segment, index);
      clear_neighbors(lists, row);
      for (int i = 0; i < count; i++, pair_count++) {
        pair_rows[pair_count] = row;
        pair_centers[pair_count] = get_candidates(segment, index)[i].center;
      }
    }
    insert_pairs(work_group, lists, select_points(work_group->rows, pair_rows, pair_count),
                 select_points(centers, pair_centers, pair_count));
  }
}

// Position i of the block holds row order[i]. segment_lengths[i] is the row count of the segment
// that starts there, or 0. A work-group takes the segments that start in its chunk. `workspaces`
// must start as zeros, and `basis` holds the components in the layout of quantized centers.
KERNEL find_neighbors_pruned(WORK_GROUP_PARAMETERS, NEIGHBOR_PARAMETERS, global const int *order,
                             global const int *segment_lengths, global const real *origin,
                             global const int *quantized_centers,
                             global const quantized_scale_t *quantized_scale,
                             global const int *center_sketches, global const int *basis,
                             global const search_parameters_t *parameters, global int *workspaces) {
  DECLARE_WORK_GROUP(work_group);
  neighbor_lists_t lists = {neighbor_labels, neighbor_distances, list_length};
  segment_t segment = {*parameters, workspaces + work_group->index * parameters->layout.size,
                       open_quantized(work_group, 0, quantized_centers, quantized_scale),
                       open_quantized(work_group, 0, center_sketches, quantized_scale),
                       .list_length = list_length};
  segment.center_sketches.pair_count = parameters->sketch_pair_count;
  points_t ordered_rows = select_points(work_group->rows, order, launch.block_row_count);
  points_t chunk;
  while (claim_next_chunk(work_group, &chunk)) {
    for (int position = chunk.first; position < chunk.first + chunk.count; position++) {
      if (segment_lengths[position] == 0) continue;
      segment.rows = slice_points(ordered_rows, position, segment_lengths[position]);
      load_segment(&segment, launch.column_count, origin,
                   open_quantized(work_group, 0, basis, quantized_scale));
      int centroid_norm = compute_centroid(&segment);
      reset_rows(&segment, centroid_norm);
      sort_centers(&segment, k, centroid_norm);
      find_candidates(work_group, &segment, k);
      write_neighbors(work_group, &segment, lists,
                      make_points(center_values, k, launch.column_count));
    }
  }
}
