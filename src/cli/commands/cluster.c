/* The commands that find clusters. They differ only in their row of the command table. */
#include "cli/args/options.h"
#include "cli/commands/partial_result.h"
#include "cli/commands/stream.h"
#include "cli/report/notes.h"
#include "cli/task/grouped_fit.h"
#include "cli/task/site_table.h"
#include "cli/task/task_input.h"
#include "cli/task/task_outputs.h"
#include "io/table/lists/row_list.h"
#include "io/table/load.h"
#include "io/write/centers.h"
#include "io/write/results.h"

#include <inttypes.h>
#include <unistd.h>

/* Applies --init: sets options.init for a method, or *path for a file of centers. */
static centrik_status choose_init(task *task, const char **path) {
  const char *init = task->session->arguments.init;
  if (!init) return CENTRIK_OK;
  int method = centrik_choice_value(CENTRIK_CHOICE_INIT, init);
  if (method >= 0) {
    task->options.init = (centrik_init)method;
  } else if (access(init, F_OK) == 0) {
    *path = init;
  } else {
    return FAIL(
        &task->session->error_state, CENTRIK_ERROR_ARGUMENT,
        "--init: there is no file '%s', and the methods are %s", init,
        option_list_words(task->session->arguments.command, find_option("--init"), ", ").text);
  }
  return CENTRIK_OK;
}

static centrik_status load_centers(task *task, const char *path) {
  centrik_matrix *centers = NULL;
  ALLOCATE(&task->session->arena, centers, 1);
  task->options.init_centers = centers;
  return table_load_centers(&task->session->arena, &task->table, path, centers);
}

static centrik_status find_rows(const task *task, const char *option_name, centrik_row_list *rows) {
  const char *list = option_get_text(find_option(option_name), &task->session->arguments);
  if (!list) return CENTRIK_OK;
  return table_find_rows(&task->session->arena, task_get_site_table(task), option_name, list, rows);
}

/* Sets task->center_rows and task->center_ids from the result. */
static centrik_status identify_centers(task *task) {
  const table *table = task_get_site_table(task);
  const centrik_result *result = task->result;
  int64_t *rows = NULL;
  const char **ids = NULL;
  ALLOCATE(&task->session->arena, rows, result->k);
  if (table->site_ids) ALLOCATE(&task->session->arena, ids, result->k);
  for (int64_t i = 0; i < result->k; i++) {
    rows[i] = table_get_file_row(table, result->center_rows[i]);
    if (ids) ids[i] = table->site_ids[result->center_rows[i]];
  }
  task->center_rows = rows;
  task->center_ids = ids;
  return CENTRIK_OK;
}

static centrik_status fit_all_rows(task *task) {
  const session *session = task->session;
  fit_fn *fit = session->arguments.command->fit;
  task->options.want_partial = true;
  TRY(task_begin(task));
  return task_end(task, fit(session->context, &task->table.local, &task->options, &task->result));
}

static centrik_status fit_table(task *task) {
  session *session = task->session;
  const char *centers_path = NULL;
  TRY(choose_init(task, &centers_path));
  if (session->arguments.group_by) TRY(check_grouping(task, centers_path));
  TRY(task_read(task, 0, NULL));
  if (centers_path) TRY(load_centers(task, centers_path));
  TRY(task_read_sites(task));
  TRY(find_rows(task, "--init-rows", &task->options.init_rows));
  TRY(find_rows(task, "--keep", &task->options.keep));
  TRY(find_rows(task, "--candidates", &task->options.candidates));
  TRY(warn_of_dominant_column(task));

  TRY(session->arguments.group_by ? fit_groups(task) : fit_all_rows(task));
  TRY(warn_of_incomplete_center(task));
  return task->result->center_rows ? identify_centers(task) : CENTRIK_OK;
}

/* Names one column per site. A model of a condensed matrix needs them, as rows to predict have
 * one cost per site. */
static centrik_status name_sites_by_index(arena *arena, int64_t sites, column_set *columns) {
  const char **names = NULL;
  ALLOCATE(arena, names, sites);
  for (int64_t i = 0; i < sites; i++) {
    names[i] = arena_format(arena, "%" PRId64, i);
    if (!names[i]) return CENTRIK_ERROR_MEMORY;
  }
  *columns = (column_set){.names = names, .count = sites, .file_column_count = sites};
  return CENTRIK_OK;
}

static centrik_status write_model(const task *task) {
  arena *arena = &task->session->arena;
  const centrik_result *result = task->result;
  model model = {.problem = task->session->arguments.command->name,
                 .metric = centrik_choice_name(CENTRIK_CHOICE_METRIC, (int)task->options.metric),
                 .columns = *get_input_columns(task->table.report),
                 .encoding = task->table.report->encoding,
                 .is_standardized = task->options.standardize,
                 .is_directed = task->options.directed,
                 .type = task_get_center_type(task),
                 .k = result->k,
                 .center_rows = task->center_rows,
                 .center_ids = task->center_ids,
                 .dialect = task->table.report->dialect};
  if (task_has_coordinates(task)) {
    model.centers = result->centers;
    model.frame = result->frame;
  }
  if (task->table.is_condensed)
    TRY(name_sites_by_index(arena, task->table.site_count, &model.columns));
  return model_write(arena, task->outputs, task_get_output(task, "--model"), &model);
}

static centrik_status write_solution(const task *task) {
  const centrik_result *result = task->result;
  TRY(write_encoded_centers(task_get_output(task, "--centers"),
                            get_input_columns(task->table.report), &task->table.report->encoding,
                            task->grouped_fit ? task->grouped_fit->group_fields : NULL,
                            task_get_center_type(task), result->centers, result->k));
  TRY(write_center_rows(task_get_output(task, "--center-rows"), task->center_rows, task->center_ids,
                        result->k));
  return write_model(task);
}

centrik_status run_clustering(session *session) {
  task task;
  TRY(task_prepare(session, NULL, &task));
  bool is_streamed = !session->arguments.group_by && should_stream(&session->arguments);
  TRY(is_streamed ? fit_stream(&task) : fit_table(&task));
  TRY(write_solution(&task));
  return task.is_partial && !is_streamed ? write_partial_result(&task) : task_finish(&task);
}
