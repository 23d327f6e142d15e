// Writes the points of a block's compact rows, for a kernel that does not expand them itself.
#include "common/work_group.cl"

KERNEL expand_rows(WORK_GROUP_PARAMETERS, global real *expanded_rows) {
  DECLARE_WORK_GROUP(work_group);
  points_t chunk;
  while (claim_next_chunk(work_group, &chunk)) {
    expand_selection(work_group->compact_rows, chunk, LOCAL_ID,
                     expanded_rows + (long)chunk.first * launch.column_count);
  }
}
