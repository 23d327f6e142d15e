/* The outputs of an interrupted fit. */
#ifndef CENTRIK_CLI_COMMANDS_PARTIAL_RESULT_H
#define CENTRIK_CLI_COMMANDS_PARTIAL_RESULT_H

#include "cli/task/task.h"

/* Commits the outputs written so far as FILE.partial, and then adds labels for the task's
 * centers. Exits the process if labelling times out. Returns CENTRIK_CANCELLED, unless writing
 * fails. */
centrik_status write_partial_result(task *task);

#endif
