// Rows in farthest-first order: by decreasing distance, and by increasing row index in a tie.
#include "common/work_group.cl"

typedef struct {
  long row;
  real distance;
} far_row_t;

// Returns whether the row is at or before the threshold in farthest-first order.
INLINE bool reaches_threshold(real distance, long row, real threshold_distance,
                              long threshold_row) {
  return distance > threshold_distance || (distance == threshold_distance && row <= threshold_row);
}

// Returns the maximum over all lanes of the work-group. It compares bit patterns, so at least one
// lane must be >= 0.
// Collective: every work-item of the group must call it.
INLINE real reduce_max_across_group(work_group_t *work_group, real_v distances) {
  mask_t bits = PASTE(as_, MASK)(reduce_max(distances));
  return PASTE(as_, REAL)((mask_t)reduce_across_group(work_group, REDUCE_MAX, bits));
}
