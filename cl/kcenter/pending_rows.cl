// The rows that a batch of new centers must be compared with; see kernels/kcenter/cover_rows.cl.
#include "common/lists.cl"

enum { PENDING_ROWS, FIRST_FREE_LIST };

typedef struct {
  global real *distances;
  global int *labels;
  global int *applied_counts;
  int first_label;
} coverage_t;

// Returns the rows of `chunk` that may not stay stale and have applied_counts below end_label.
// Collective: every work-item of the group must call it.
INLINE points_t select_pending_rows(work_group_t *work_group, points_t chunk, coverage_t coverage,
                                    int end_label, real update_threshold) {
  list_clear(work_group, PENDING_ROWS);
  FOR_EACH_VECTOR_INDEX(chunk, index) {
    mask_v is_pending = read_reals(coverage.distances, chunk, index) >= update_threshold;
    if (update_threshold >= 0) is_pending &= read_weights(work_group->weights, chunk, index) > 0;
    if (!mask_to_bits(is_pending)) continue;
    is_pending &= to_mask_v(read_ints(coverage.applied_counts, chunk, index) < end_label);
    list_add(work_group, PENDING_ROWS, chunk, index, is_pending);
  }
  return list_select_rows(work_group, PENDING_ROWS);
}
