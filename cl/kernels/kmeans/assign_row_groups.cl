// Assignment by row groups, on canonical distances. Single precision only.
//
// A row group is a panel of rows that had the same label when it was formed. Each row has an upper
// bound on the distance to its center. The group has a bound gap for each center: every row's
// distance to that center exceeds the row's upper bound by at least the gap. Each pass
//
//   1. measures each row's distance to its center, for new upper bounds;
//   2. subtracts each center's shift, and the growth of the upper bounds, from the gaps;
//   3. runs the tile on the candidates, whose gap is no longer positive, and gives them new gaps.
//
// A row's own center never has a positive gap, so it is always a candidate.
#include "kmeans/cluster_sums.cl"

enum { CANDIDATE_CENTERS = FIRST_FREE_LIST, OWN_CENTERS };

typedef struct {
  points_t rows;
  global real *bound_gaps; // one for each center
  real_v upper_bounds[TILE_VECTORS];
  real_v minimum[TILE_VECTORS]; // the smallest canonical distance so far
  int_v nearest[TILE_VECTORS];  // its center
  real slack; // exceeds the relative error of the square root of a canonical distance
} row_group_t;

// Starts each row at its labelled center, stores its new upper bound, and returns the largest
// increase of one, or 0. The label of a removed center, k or more, counts as k - 1.
// Collective: every work-item of the group must call it.
INLINE real update_upper_bounds(work_group_t *work_group, row_group_t *group, points_t centers,
                                global const int *labels, global real *stored_bounds) {
  global int *own_centers = list_get_storage(work_group, OWN_CENTERS);
  synchronize_group();
  FOR_EACH_VECTOR(v) {
    group->nearest[v] =
        min(read_ints(labels, group->rows, VECTOR_INDEX(v)), (int_v)(centers.count - 1));
    store_v(group->nearest[v], 0, own_centers + VECTOR_INDEX(v));
  }
  synchronize_group();
  compute_pair_distances(work_group, group->rows,
                         select_points(centers, own_centers, group->rows.count), group->minimum);
  points_t positions = make_points(0, group->rows.count, 0);
  real_v growth = 0;
  FOR_EACH_VECTOR(v) {
    real_v bound = sqrt(group->minimum[v] + UNDERFLOW) * (1 + 2 * group->slack);
    group->upper_bounds[v] = bound;
    if (VECTOR_INDEX(v) >= positions.count) continue;
    growth = MAX(bound - read_reals(stored_bounds, positions, VECTOR_INDEX(v)), growth);
    write_reals(stored_bounds, positions, VECTOR_INDEX(v), bound);
  }
  long growth_bits = reduce_across_group(work_group, REDUCE_MAX, as_int(reduce_max(growth)));
  return as_float((int)growth_bits) * (1 + 0x1p-20f);
}

// Decrements the gaps of at most MAX_CHUNK_ROWS centers, and returns those whose gap is no longer
// positive.
// Collective: every work-item of the group must call it.
INLINE points_t select_candidates(work_group_t *work_group, const row_group_t *group,
                                  points_t centers, global const real *shifts, real growth) {
  list_clear(work_group, CANDIDATE_CENTERS);
  FOR_EACH_VECTOR_INDEX(centers, index) {
    real_v decrement = read_reals(shifts, centers, index) + growth;
    real_v gaps =
        fma(read_reals(group->bound_gaps, centers, index), (real_v)(1 - 4 * ROUNDOFF), -decrement);
    write_reals(group->bound_gaps, centers, index, gaps);
    list_add(work_group, CANDIDATE_CENTERS, centers, index, gaps <= 0);
  }
  return list_select(work_group, CANDIDATE_CENTERS, centers);
}

// Updates each row's nearest center with up to TILE_POINTS centers, and stores their new gaps.
// item_gaps has TILE_POINTS * (GROUP_SIZE + 1) entries; the padding avoids bank conflicts.
// Collective: every work-item of the group must call it.
INLINE void score_candidates(work_group_t *work_group, row_group_t *group, const panel_t *panel,
                             points_t centers, GROUP_SHARED real *item_gaps) {
  tile_t distances;
  run_tile(work_group, panel, centers, TILE_POINTS, CANONICAL, distances);
  UNROLL
  for (int operand = 0; operand < TILE_POINTS; operand++) {
    if (operand >= centers.count) continue; // a break would spill `distances` on a GPU
    int center = get_point_id(centers, operand);
    real_v min_gap = INFINITY;
    FOR_EACH_VECTOR(v) {
      real_v distance = distances[operand][v];
      int_v is_nearer = (distance < group->minimum[v]) |
                        ((distance == group->minimum[v]) & (center < group->nearest[v]));
      group->nearest[v] = is_nearer ? (int_v)center : group->nearest[v];
      group->minimum[v] = MIN(distance, group->minimum[v]);
      // A bound needs no correctly rounded sqrt, which is several times slower.
      real_v square = MAX(distance - UNDERFLOW, 0);
      real_v gap = square * rsqrt(square + UNDERFLOW) * (1 - group->slack) - group->upper_bounds[v];
      min_gap = MIN(gap, min_gap);
    }
    item_gaps[operand * (GROUP_SIZE + 1) + LOCAL_ID] = reduce_min(min_gap);
  }
  synchronize_group();
  for (int operand = LOCAL_ID; operand < centers.count; operand += GROUP_SIZE) {
    real gap = INFINITY;
    for (int item = 0; item < GROUP_SIZE; item++)
      gap = MIN(item_gaps[operand * (GROUP_SIZE + 1) + item], gap);
    group->bound_gaps[get_point_id(centers, operand)] = gap;
  }
}

// `order` lists the block's rows by group, and upper_bounds follows it. New groups have gaps of 0.
KERNEL assign_row_groups(WORK_GROUP_PARAMETERS, ASSIGNMENT_PARAMETERS, global const real *shifts,
                         global const int *order, global real *upper_bounds,
                         global real *bound_gaps, int gaps_per_group) {
  DECLARE_WORK_GROUP(work_group);
  GROUP_SHARED real item_gaps[TILE_POINTS * (GROUP_SIZE + 1)];
  sums_t sums = OPEN_SUMS(work_group, state);
  points_t centers = make_points(center_values, k, launch.column_count);
  points_t ordered_rows = select_points(work_group->rows, order, launch.block_row_count);
  points_t chunk;
  while (claim_next_chunk(work_group, &chunk)) {
    FOR_EACH_PANEL(chunk, positions) {
      row_group_t group;
      group.rows = slice_points(ordered_rows, positions.first, positions.count);
      group.bound_gaps = bound_gaps + (long)(positions.first / PANEL_ROWS) * gaps_per_group;
      group.slack = (launch.column_count + 24) * ROUNDOFF;
      real growth =
          update_upper_bounds(work_group, &group, centers, labels, upper_bounds + positions.first);
      panel_t panel = load_panel(work_group, group.rows, 0);
      for (int first = 0; first < k; first += MAX_CHUNK_ROWS) {
        points_t candidates = select_candidates(
            work_group, &group, slice_points(centers, first, MAX_CHUNK_ROWS), shifts, growth);
        if (LOCAL_ID == 0) sums.distance_count += (long)group.rows.count * candidates.count;
        for (int i = 0; i < candidates.count; i += TILE_POINTS)
          score_candidates(work_group, &group, &panel, slice_points(candidates, i, TILE_POINTS),
                           item_gaps);
      }
      record_labels(work_group, &sums, group.rows, group.nearest);
    }
    apply_moves(work_group, &sums);
  }
  close_sums(work_group, &sums);
}
