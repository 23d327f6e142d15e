/* Reads the table of a task, as its options or a model specify. */
#ifndef CENTRIK_CLI_TASK_TASK_INPUT_H
#define CENTRIK_CLI_TASK_TASK_INPUT_H

#include "cli/task/task.h"
#include "io/model/model.h"

/* Takes the metric, objective and input transform from `model`, which must outlive the task. `path`
 * is for messages. */
centrik_status task_apply_model(task *task, const char *path, const model *model);

/* Returns the options for reading the operands from first_operand on. Also sets task->kind from the
 * metric, and task->options.want_distances. `required` is a model's columns, or NULL. */
table_options task_make_table_options(task *task, int first_operand, const column_set *required);

/* Loads task->table with those options, prints its notes, and sets task->options.weights. */
centrik_status task_read(task *task, int first_operand, const column_set *required);

#endif
