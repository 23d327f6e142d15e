// Gives each row its entry of known_labels, and updates the cluster sums.
#include "kmeans/cluster_sums.cl"

KERNEL assign_known_labels(WORK_GROUP_PARAMETERS, ASSIGNMENT_PARAMETERS,
                           global const int *known_labels) {
  DECLARE_WORK_GROUP(work_group);
  sums_t sums = OPEN_SUMS(work_group, state);
  points_t chunk;
  while (claim_next_chunk(work_group, &chunk)) {
    FOR_EACH_PANEL(chunk, panel) {
      mask_v new_labels[TILE_VECTORS];
      FOR_EACH_VECTOR(v) new_labels[v] = to_mask_v(read_ints(known_labels, panel, VECTOR_INDEX(v)));
      record_labels(work_group, &sums, panel, new_labels);
    }
    apply_moves(work_group, &sums);
  }
  close_sums(work_group, &sums);
}
