/* The state of a command that works on a table. Its steps are task_prepare, task_read, a library
 * call between task_begin and task_end, and task_finish. */
#ifndef CENTRIK_CLI_TASK_TASK_H
#define CENTRIK_CLI_TASK_TASK_H

#include "cli/report/progress.h"
#include "io/file/output.h"
#include "io/table/table.h"

#define TASK_MAX_WARNINGS 32

/* Distance statistics per cluster, over its rows of positive weight. */
typedef struct spreads {
  double *weights, *distance_sums, *max_distances; /* the sums are weighted */
} spreads;

typedef struct task {
  session *session;
  centrik_options options;

  output_set *outputs;
  output **option_outputs; /* for each row of the option table */

  table_kind kind;
  bool is_standardized;            /* distances are in standard deviations */
  const column_set *label_columns; /* of a label file, which may be joined by id; or NULL */
  known_dialect model_dialect;
  encoding model_encoding;
  const int64_t *model_center_rows; /* in the input of the fit; or NULL */
  table table;
  const table *site_table; /* of --sites, or NULL */
  double read_seconds;

  progress progress;
  centrik_result *result;
  struct grouped_fit *grouped_fit; /* NULL without --group-by */
  bool is_partial;                 /* the result is that of a cancelled fit */
  /* If the centers are rows: the file row of each, and its id if it has one. Otherwise NULL. */
  const int64_t *center_rows;
  const char *const *center_ids;
  spreads spreads;                         /* NULL unless the summary needs them */
  const struct cluster_profiles *profiles; /* NULL unless the summary has them */
  const int32_t *given_labels;             /* of `score`: one for each row */
  const char **term_names;                 /* from --terms: one for each column; or NULL */
  const char *const *label_names;          /* of labels that were read */
  const char *warnings[TASK_MAX_WARNINGS];
  int warning_count;
} task;

/* Returns the output of an option such as "--labels", or NULL if it was not given. */
output *task_get_output(const task *task, const char *option_name);

/* Starts progress reporting and defers interrupts. Call it just before the library. */
centrik_status task_begin(task *task);

/* Takes the `status` of the library call: reports its error, or else takes ownership of
 * task->result and prints its warnings. */
centrik_status task_end(task *task, centrik_status status);

/* Prints a warning, even with --quiet, and stores it for --json. */
centrik_status task_warn(task *task, const char *format, ...) PRINTF_LIKE(2);

static inline bool task_has_coordinates(const task *task) {
  return task->kind != TABLE_MATRIX && task->kind != TABLE_EDGES;
}

/* Adds the distances of `result` to task->spreads. `weights` may be NULL. */
centrik_status task_accumulate_spreads(task *task, const centrik_result *result,
                                       const double *weights);

#endif
