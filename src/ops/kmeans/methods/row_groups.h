/* Row groups: a shard's rows in the order of their labels, so that a panel can share its bounds. */
#ifndef CENTRIK_OPS_KMEANS_METHODS_ROW_GROUPS_H
#define CENTRIK_OPS_KMEANS_METHODS_ROW_GROUPS_H

#include "ops/kmeans/method.h"

typedef struct row_groups {
  row_array *order;        /* int32: the block's rows, group after group */
  row_array *upper_bounds; /* a float for each entry of `order` */
  row_array *gaps;         /* gaps_per_group entries for each group */
  int gaps_per_group;
  bool is_formed;
  bool has_gaps;      /* a pass has written them */
  double moves;       /* the sums of these assignment_statistics */
  double full_passes; /* since the groups were formed */
} row_groups;

/* Returns the bytes for each row that groups with gaps of gap_size bytes need, or INT32_MAX if the
 * gaps would take more than half the rows' memory plus 32 MiB. */
int64_t get_row_group_bytes(const assignment *assignment, size_t gap_size);

/* Returns whether the operations that groups can prune for each row exceed their overhead. */
bool are_row_groups_profitable(const assignment *assignment);

/* Creates the arrays in the arena of the assignment's view. */
centrik_status row_groups_init(row_groups *groups, const assignment *assignment, size_t gap_size);

/* Forms the groups from the labels if they are not formed, or if many labels have changed; their
 * gaps are then 0. Sets *was_formed accordingly. Call it before each pass. */
centrik_status row_groups_update(row_groups *groups, const assignment *assignment,
                                 bool *was_formed);

#endif
