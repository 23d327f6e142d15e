/* Computes the statistics of a table that explain its clusters. */
#ifndef CENTRIK_CLI_TASK_PROFILE_STATISTICS_H
#define CENTRIK_CLI_TASK_PROFILE_STATISTICS_H

#include "cli/task/task.h"

/* Collective. Sets task->profiles for the first cluster_count clusters, from all rows of a small
 * table or from a sample of a large one. Does nothing if the rows have no features or labels. */
centrik_status task_compute_profiles(task *task, int64_t cluster_count);

#endif
