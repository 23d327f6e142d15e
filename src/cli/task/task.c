
#include "cli/task/task.h"

#include "cli/args/options.h"
#include "cli/interrupt.h"
#include "cli/report/text.h"
#include "cli/task/error_names.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

centrik_status task_begin(task *task) {
  interrupt_defer();
  progress_start(&task->progress, task->session);
  task->options.progress = progress_update;
  task->options.progress_user = &task->progress;
  task->session->error_state.message[0] = '\0';
  return comm_barrier(task->session->communicator);
}

static void free_result(void *result) {
  centrik_result_free(result);
}

centrik_status task_end(task *task, centrik_status status) {
  progress_clear(&task->progress);
  task->is_partial = status == CENTRIK_CANCELLED && task->result;
  if (status != CENTRIK_OK && !task->is_partial) {
    /* The library knows only that a read callback failed; the callback has stored the cause. */
    bool is_explained = status == CENTRIK_ERROR_IO && task->session->error_state.message[0];
    if (!is_explained) (void)session_import_error(task->session, status);
    call_input input = {&task->table, task->site_table ? task->site_table : &task->table,
                        task->kind, task->grouped_fit != NULL};
    if (status == CENTRIK_ERROR_DATA) translate_error_indices(input, &task->session->error_state);
    return status;
  }
  TRY(arena_defer(&task->session->arena, free_result, task->result));
  for (const char *const *warning = task->result->warnings; *warning; warning++) {
    TRY(task_warn(task, "%s", *warning));
  }
  return CENTRIK_OK;
}

centrik_status task_warn(task *task, const char *format, ...) {
  char *warning = NULL;
  va_list values;
  va_start(values, format);
  int length = vasprintf(&warning, format, values);
  va_end(values);
  if (length < 0) return FAIL_MEMORY(&task->session->error_state);
  TRY(arena_defer(&task->session->arena, free, warning));
  print_message("warning: ", warning);
  if (task->warning_count < TASK_MAX_WARNINGS) task->warnings[task->warning_count++] = warning;
  return CENTRIK_OK;
}

centrik_status task_accumulate_spreads(task *task, const centrik_result *result,
                                       const double *weights) {
  spreads *spreads = &task->spreads;
  if (!spreads->weights) {
    ALLOCATE(&task->session->arena, spreads->weights, result->k);
    ALLOCATE(&task->session->arena, spreads->distance_sums, result->k);
    ALLOCATE(&task->session->arena, spreads->max_distances, result->k);
  }
  for (int64_t row = 0; row < result->rows; row++) {
    int32_t label = result->labels[row];
    double weight = weights ? weights[row] : 1, distance = result->distances[row];
    if (weight == 0 || label < 0) continue;
    spreads->weights[label] += weight;
    spreads->distance_sums[label] += weight * distance;
    if (distance > spreads->max_distances[label]) spreads->max_distances[label] = distance;
  }
  return CENTRIK_OK;
}

output *task_get_output(const task *task, const char *option_name) {
  const option *option = find_command_option(task->session->arguments.command, option_name);
  return option ? task->option_outputs[option - option_table] : NULL;
}
