/* kcenter --algorithm stream, in memory that does not grow with the rows. */
#ifndef CENTRIK_CLI_COMMANDS_STREAM_H
#define CENTRIK_CLI_COMMANDS_STREAM_H

#include "cli/task/task.h"

/* Returns whether to use fit_stream. It is false if an output needs every row and the files can
 * be read again; then the table is loaded normally. */
bool should_stream(const arguments *arguments);

/* Fits in one pass, and measures the radius in a second pass if the files allow it. task->result
 * has no labels, and task->table has no rows. */
centrik_status fit_stream(task *task);

#endif
