// Lets the host queue iterations before it knows whether they are needed.
#include "common/work_group.cl"
#include "kmeans/iteration_state.h"

// Leaves the launch without chunks unless `state` is NULL or running. The chunk counter still
// advances by the count that the host expects.
INLINE void skip_launch_if_stopped(work_group_t *work_group,
                                   global const iteration_state_t *state) {
  if (!state || state->status == ITERATION_RUNNING) return;
  launch_t *launch = &work_group->launch;
  uint chunk_count =
      ((uint)(launch->end - launch->begin) + launch->chunk_rows - 1) / launch->chunk_rows;
  if (work_group->index == 0 && LOCAL_ID == 0) atomic_add(work_group->chunk_counter, chunk_count);
  launch->end = launch->begin;
}
