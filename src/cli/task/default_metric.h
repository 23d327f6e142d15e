/* Selects haversine for a table of latitudes and longitudes, if no option implies a metric. */
#ifndef CENTRIK_CLI_TASK_DEFAULT_METRIC_H
#define CENTRIK_CLI_TASK_DEFAULT_METRIC_H

#include "cli/task/task.h"

/* Returns whether the input may determine the metric. */
bool can_infer_metric(const arguments *arguments);

/* Sets the metric and kind of a task whose table was detected to have coordinates, and prints a
 * note. Fails if --radius is given, as its unit is then unknown. */
centrik_status task_default_to_haversine(task *task);

#endif
