// Puts row i in cluster i mod k, and updates the sums.
#include "kmeans/cluster_sums.cl"

// Returns number % divisor bit by bit, because Rusticl stalls on a 64-bit division.
INLINE uint compute_remainder(ulong number, uint divisor) {
  uint rest = 0;
  _Pragma("nounroll") for (int bit = 63; bit >= 0; bit--) rest =
      (2 * rest + (uint)(number >> bit & 1)) % divisor;
  return rest;
}

KERNEL assign_round_robin(WORK_GROUP_PARAMETERS, ASSIGNMENT_PARAMETERS) {
  DECLARE_WORK_GROUP(work_group);
  sums_t sums = OPEN_SUMS(work_group, state);
  uint block_start = compute_remainder(launch.first_row, k);
  points_t chunk;
  while (claim_next_chunk(work_group, &chunk)) {
    FOR_EACH_PANEL(chunk, panel) {
      mask_v round_robin_labels[TILE_VECTORS];
      FOR_EACH_VECTOR(v) {
        int first = (block_start + panel.first + VECTOR_INDEX(v)) % k;
        round_robin_labels[v] = to_mask_v((LANE_INDICES + first) % k);
      }
      record_labels(work_group, &sums, panel, round_robin_labels);
    }
    apply_moves(work_group, &sums);
  }
  close_sums(work_group, &sums);
}
