/* --sites: the table that centers are chosen from. */
#ifndef CENTRIK_CLI_TASK_SITE_TABLE_H
#define CENTRIK_CLI_TASK_SITE_TABLE_H

#include "cli/task/task.h"

/* Reads the file of --sites, if any, with the columns of task->table. It sets task->site_table and
 * task->options.sites. */
centrik_status task_read_sites(task *task);

/* Returns the table whose rows the row lists and the centers index. */
static inline const table *task_get_site_table(const task *task) {
  return task->site_table ? task->site_table : &task->table;
}

/* Returns the type that holds the centers' values. */
centrik_type task_get_center_type(const task *task);

#endif
