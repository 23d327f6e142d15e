/* --group-by: a separate fit of each group of rows. */
#ifndef CENTRIK_CLI_TASK_GROUPED_FIT_H
#define CENTRIK_CLI_TASK_GROUPED_FIT_H

#include "cli/task/task.h"
#include "io/table/groups.h"

typedef struct grouped_fit {
  row_groups groups;
  centrik_result **results;  /* of each group, whose rows count from 0 in it */
  int64_t *first_centers;    /* groups.count + 1: the centers of all earlier groups */
  int64_t *center_offsets;   /* for each row of the table: that entry of its group */
  const char **group_fields; /* for --centers: the column's name, then the group of each center */
  /* What task->result points to. Its labels and distances are those of the table's rows, so a label
   * is no index of its centers, which are those of all groups in order. */
  centrik_result combined;
} grouped_fit;

/* Rejects the inputs and settings that have no groups. Call it before task_read. */
centrik_status check_grouping(const task *task, const char *centers_path);

/* Fits each group of task->table, and sets task->grouped_fit and task->result. */
centrik_status fit_groups(task *task);

/* Returns a copy of a finished task that describes only the group with this index. */
task get_group_task(const task *task, int64_t index);

#endif
