/* The outputs of a task: validated before the fit, and committed after it. */
#ifndef CENTRIK_CLI_TASK_TASK_OUTPUTS_H
#define CENTRIK_CLI_TASK_TASK_OUTPUTS_H

#include "cli/task/task.h"

/* Initializes `task`, and checks that no output overwrites an input or another output. other_input
 * is an input that the command line does not name, or NULL. */
centrik_status task_prepare(session *session, const char *other_input, task *task);

/* Writes the per-row outputs and the plot, commits all outputs, and prints the summary or JSON. */
centrik_status task_finish(task *task);

#endif
