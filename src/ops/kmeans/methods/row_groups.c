#include "ops/kmeans/methods/row_groups.h"

#include "base/numbers.h"
#include "ops/common/label_order.h"

enum {
  EXTRA_GAP_BYTES = 32 << 20,
  UNPRUNED_CENTERS = 16 /* that a group scores however well it prunes */
};

static int get_gaps_per_group(const assignment *assignment) {
  return (int)round_up(assignment->arrays->capacity, MAX_LANES);
}

int64_t get_row_group_bytes(const assignment *assignment, size_t gap_size) {
  const dataset *dataset = assignment->dataset;
  int64_t gap_bytes = ceil_divide(get_gaps_per_group(assignment) * (int64_t)gap_size,
                                  get_panel_rows(assignment->shard->variant));
  double max_bytes =
      fmin((double)dataset->row_count * (double)dataset->column_count * 2 + EXTRA_GAP_BYTES,
           (double)assignment->shard->descriptor.max_buffer_bytes);
  bool fits = (double)dataset->row_count * (double)gap_bytes <= max_bytes;
  return fits ? gap_bytes + (int64_t)(sizeof(int32_t) + sizeof(float)) : INT32_MAX;
}

bool are_row_groups_profitable(const assignment *assignment) {
  int64_t prunable_operations =
      (assignment->dataset->column_count + 8) * (assignment->arrays->capacity - UNPRUNED_CENTERS);
  return prunable_operations >= assignment->tuning->assignment_min_group_operations;
}

centrik_status row_groups_init(row_groups *groups, const assignment *assignment, size_t gap_size) {
  const dataset *dataset = assignment->dataset;
  int group_rows = get_panel_rows(assignment->shard->variant);
  *groups = (row_groups){.gaps_per_group = get_gaps_per_group(assignment)};
  TRY(row_array_create(dataset, sizeof(int32_t), &groups->order));
  TRY(row_groups_create(dataset, group_rows, (size_t)group_rows * sizeof(float),
                        &groups->upper_bounds));
  return row_groups_create(dataset, group_rows, (size_t)groups->gaps_per_group * gap_size,
                           &groups->gaps);
}

centrik_status row_groups_update(row_groups *groups, const assignment *assignment,
                                 bool *was_formed) {
  groups->moves += assignment->statistics.moves;
  groups->full_passes += assignment->statistics.full_passes;
  /* New groups have no gaps, which costs a full pass. */
  *was_formed = !groups->is_formed ||
                (assignment->is_synchronized && groups->moves > 0.5 && groups->full_passes > 5);
  if (!*was_formed) return CENTRIK_OK;
  TRY(order_by_label(assignment->arrays->labels, assignment->arrays->capacity, groups->order));
  if (groups->has_gaps) TRY(row_ints_fill(groups->gaps, 0));
  groups->is_formed = groups->has_gaps = true;
  groups->moves = groups->full_passes = 0;
  return CENTRIK_OK;
}
