
#include "cli/task/task_outputs.h"

#include "cli/args/options.h"
#include "cli/interrupt.h"
#include "cli/plot/plot.h"
#include "cli/report/json.h"
#include "cli/report/summary.h"
#include "cli/task/grouped_fit.h"
#include "cli/task/profile_statistics.h"
#include "io/table/load.h"
#include "io/write/extensions.h"
#include "io/write/labelled_table.h"
#include "io/write/results.h"

/* Returns the input path that the value of `option` may name, or NULL. */
static const char *get_input_path(const option *option, const arguments *arguments) {
  bool may_read = option->kind == OPTION_TEXT_OR_FILE || option->kind == OPTION_CHOICE_OR_FILE ||
                  option->kind == OPTION_INPUT || option->kind == OPTION_ROWS;
  const char *value = may_read ? option_get_text(option, arguments) : NULL;
  if (!value || option->kind != OPTION_ROWS) return value;
  return value[0] == '@' ? value + 1 : NULL;
}

static centrik_status protect_inputs(const task *task) {
  const arguments *arguments = &task->session->arguments;
  for (int i = 0; i < arguments->operand_count; i++) {
    TRY(output_set_protect(task->outputs, arguments->operands[i]));
  }
  for (const option *option = option_table; option->name; option++) {
    TRY(output_set_protect(task->outputs, get_input_path(option, arguments)));
  }
  return CENTRIK_OK;
}

static centrik_status add_outputs(task *task) {
  session *session = task->session;
  ALLOCATE(&session->arena, task->option_outputs, option_count);
  for (int i = 0; i < option_count; i++) {
    const option *option = &option_table[i];
    bool is_applicable = option->commands & session->arguments.command->bit;
    if (option->kind != OPTION_OUTPUT || !is_applicable || !session_is_root(session)) continue;
    TRY(output_add(task->outputs, option->name, option_get_text(option, &session->arguments),
                   &task->option_outputs[i]));
  }
  const char *checkpoint = task->options.checkpoint;
  if (checkpoint && session_is_root(session)) {
    /* The library writes the file. This checks that it is no input and no other output. */
    output *unused = NULL;
    TRY(output_add(task->outputs, "--checkpoint", checkpoint, &unused));
    if (!output_is_file(unused))
      return FAIL(&session->error_state, CENTRIK_ERROR_ARGUMENT, "--checkpoint must be a file");
  }
  if (session->arguments.json && output_set_uses_stdout(task->outputs)) {
    return FAIL(&session->error_state, CENTRIK_ERROR_ARGUMENT,
                "--json and another output both go to standard output; give that one a file");
  }
  return CENTRIK_OK;
}

static centrik_status check_extensions(session *session) {
  const arguments *arguments = &session->arguments;
  error_state *error_state = &session->error_state;
  TRY(check_output_extension(error_state, "--labels", arguments->labels, CONTENT_COLUMN));
  TRY(check_output_extension(error_state, "--distances", arguments->distances, CONTENT_COLUMN));
  TRY(check_output_extension(error_state, "--center-rows", arguments->center_rows, CONTENT_COLUMN));
  TRY(check_output_extension(error_state, "--centers", arguments->centers, CONTENT_CENTERS));
  TRY(check_output_extension(error_state, "--output", arguments->output, CONTENT_TABLE));
  return check_output_extension(error_state, "--model", arguments->model, CONTENT_MODEL);
}

centrik_status task_prepare(session *session, const char *other_input, task *task) {
  *task = (struct task){.session = session, .options = session->arguments.options};
  task->is_standardized = task->options.standardize;
  task->options.objective = session->arguments.command->objective;
  TRY(output_set_create(&session->arena, &task->outputs));
  TRY(output_set_protect(task->outputs, other_input));
  TRY(protect_inputs(task));
  TRY(add_outputs(task));
  return check_extensions(session);
}

static centrik_status write_rows(task *task) {
  const arguments *arguments = &task->session->arguments;
  const centrik_result *result = task->result;
  output *labels = task_get_output(task, "--labels");
  output *distances = task_get_output(task, "--distances");
  if (result->neighbor_count > 0) {
    TRY(write_neighbors(labels, distances, &task->table, result));
  } else {
    TRY(write_labels(labels, &task->table, result->labels));
    TRY(write_distances(distances, &task->table, result->distances));
  }
  added_columns added = get_added_columns(arguments);
  added.labels = result->labels;
  added.distances = result->distances;
  if (task->grouped_fit) added.center_offsets = task->grouped_fit->center_offsets;
  added.center_ids = task->center_ids;
  added.center_rows = task->center_rows ? task->center_rows : task->model_center_rows;
  TRY(write_labelled_table(task_get_output(task, "--output"), &task->table, &added));
  if (!arguments->plot) return CENTRIK_OK;
  TRY(table_enable_all_rows(&task->session->arena, &task->table));
  return plot_write(task);
}

centrik_status task_finish(task *task) {
  const arguments *arguments = &task->session->arguments;
  const centrik_result *result = task->result;
  if (should_print_summary(arguments) && !task->grouped_fit)
    TRY(task_compute_profiles(task, count_listed_clusters(task)));
  if (!session_is_root(task->session)) return CENTRIK_OK;
  /* A fit that was interrupted has only centers. */
  bool interrupted = is_interrupt_requested() && !result->labels;
  if (!interrupted) TRY(write_rows(task));
  interrupted = interrupted || is_interrupt_requested();
  TRY(output_set_commit(task->outputs, interrupted));
  if (interrupted) return CENTRIK_CANCELLED;

  if (arguments->json) return print_json(task->session, pack_result(task));
  if (!should_print_summary(arguments)) return CENTRIK_OK;
  FILE *stream = output_set_uses_stdout(task->outputs) ? stderr : stdout;
  if (task->grouped_fit) return summary_print_groups(task, stream);
  if (result->distances) TRY(task_accumulate_spreads(task, result, task->table.weights));
  return summary_print(task, stream);
}
