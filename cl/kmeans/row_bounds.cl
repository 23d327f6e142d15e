// Row bounds (G. Hamerly, "Making k-means even faster", 2010). A row's bound gap is a lower bound
// on the distance to its second nearest center minus the distance to its own. A row whose gap stays
// positive after the centers' shifts keeps its label; the other rows are compacted into full
// panels.
#include "distance/nearest.cl"
#include "kmeans/cluster_sums.cl"

enum { ACTIVE_ROWS = FIRST_FREE_LIST, AMBIGUOUS_ROWS };

// Returns decrements[label] for the labels at [index, index + LANES). `decrements` is infinite from
// k on, and has at least 2 * LANES entries.
INLINE real_v read_decrements(global const real *decrements, int k, points_t labels, int index) {
#ifdef HAS_LANE_PERMUTE
  if (k < 2 * LANES && index + LANES <= labels.count) {
    int_v indices = min(load_v(0, labels.list + index), k);
    return permute_lanes(load_v(0, decrements), load_v(1, decrements), indices);
  }
#endif
  return read_reals(decrements, labels, index);
}

// Subtracts from each row's bound gap the decrement of its label, and returns the rows of `chunk`
// whose gap is no longer positive.
// Collective: every work-item of the group must call it.
INLINE points_t select_active_rows(work_group_t *work_group, points_t chunk,
                                   global const int *labels, global real *bound_gaps,
                                   global const real *decrements, int k) {
  points_t chunk_labels = select_points(chunk, labels + chunk.first, chunk.count);
  list_clear(work_group, ACTIVE_ROWS);
  FOR_EACH_VECTOR_INDEX(chunk, index) {
    real_v decrement = read_decrements(decrements, k, chunk_labels, index);
    real_v gap = fma(read_reals(bound_gaps, chunk, index), (real_v)(1 - 4 * ROUNDOFF), -decrement);
    write_reals(bound_gaps, chunk, index, gap);
    list_add(work_group, ACTIVE_ROWS, chunk, index, gap <= 0);
  }
  return list_select_rows(work_group, ACTIVE_ROWS);
}

// The extra cost of loading a row that is not next to the previous one, in distances.
#define SCATTERED_ROW_COST (IS_CPU_VARIANT ? 32 : 0)

// Returns the rows to compare with all centers, and counts their distances: the active rows, or the
// whole chunk if that is faster or `decrements` is NULL.
// Collective: every work-item of the group must call it.
INLINE points_t select_unpruned_rows(work_group_t *work_group, points_t chunk, sums_t *sums,
                                     global real *bound_gaps, global const real *decrements,
                                     int k) {
  points_t rows = chunk;
  if (decrements)
    rows = select_active_rows(work_group, chunk, sums->labels, bound_gaps, decrements, k);
  if ((long)rows.count * (k + SCATTERED_ROW_COST) > (long)chunk.count * k) rows = chunk;
  if (LOCAL_ID == 0) sums->distance_count += (long)rows.count * k;
  return rows;
}

// Returns a row's bound gap, rounded down. `minimum` is an upper bound on its smallest canonical
// distance, and `second` is a lower bound on the second smallest.
INLINE real_v compute_bound_gap(work_group_t *work_group, real_v minimum, real_v second) {
  real slack = (work_group->launch.column_count + 24) * ROUNDOFF;
  return sqrt(MAX(second - UNDERFLOW, 0)) * (1 - slack) -
         sqrt(minimum + UNDERFLOW) * (1 + 2 * slack);
}

// Does nothing if bound_gaps is NULL.
INLINE void write_bound_gaps(work_group_t *work_group, global real *bound_gaps, points_t rows,
                             const nearest_t *nearest) {
  FOR_EACH_VECTOR(v) {
    if (!bound_gaps || VECTOR_INDEX(v) >= rows.count) continue;
    write_reals(bound_gaps, rows, VECTOR_INDEX(v),
                compute_bound_gap(work_group, nearest->minimum[v], nearest->second[v]));
  }
}

// Records the labels and bound gaps of `rows` from their canonical distances to all centers.
// Collective: every work-item of the group must call it.
INLINE void assign_canonically(work_group_t *work_group, points_t rows, points_t centers,
                               sums_t *sums, global real *bound_gaps) {
  FOR_EACH_PANEL(rows, panel) {
    prefetch_next_panel(rows, panel, work_group->launch.column_count);
    nearest_t nearest = find_nearest(work_group, panel, centers);
    write_bound_gaps(work_group, bound_gaps, panel, &nearest);
    record_labels(work_group, sums, panel, nearest.center);
  }
}
