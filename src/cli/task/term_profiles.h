/* Computes the statistics of a sparse table that explain its clusters. */
#ifndef CENTRIK_CLI_TASK_TERM_PROFILES_H
#define CENTRIK_CLI_TASK_TERM_PROFILES_H

#include "cli/task/task.h"

/* Sets task->term_names from the file at `path`, which has a line for each column of the input. */
centrik_status task_read_terms(task *task, const char *path);

/* Sets task->profiles for the first cluster_count clusters, from all rows. */
centrik_status task_compute_term_profiles(task *task, const int32_t *labels, int64_t cluster_count);

#endif
