/* The human-readable summary of a result. */
#ifndef CENTRIK_CLI_REPORT_SUMMARY_H
#define CENTRIK_CLI_REPORT_SUMMARY_H

#include "cli/report/text.h"
#include "cli/task/task.h"

centrik_status summary_print(const task *task, FILE *stream);

/* The summary of --group-by: the totals, and a line for each group. */
centrik_status summary_print_groups(const task *task, FILE *stream);

/* Returns how many clusters, from the first, the summary lists. */
int64_t count_listed_clusters(const task *task);

/* Returns a description such as "sum of distances". */
const char *get_objective_name(const task *task);

/* Returns the highest silhouette in a range of k, or NaN. */
double get_best_silhouette(const centrik_result *result);

#endif
