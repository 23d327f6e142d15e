#include "cli/task/default_metric.h"

bool can_infer_metric(const arguments *arguments) {
  return (arguments->command->bit & FOR_COLUMN_SELECTION) && !arguments->from_model &&
         !arguments->has_metric && !arguments->options.standardize && !arguments->categorical &&
         arguments->missing != MISSING_MEAN;
}

centrik_status task_default_to_haversine(task *task) {
  const char *const *names = task->table.report->columns.names;
  if (task->options.radius >= 0) {
    return FAIL(&task->session->error_state, CENTRIK_ERROR_ARGUMENT,
                "%s and %s are coordinates, so --radius %g needs a unit: give --metric haversine "
                "for km, or --metric euclidean for degrees",
                names[0], names[1], task->options.radius);
  }
  task->options.metric = CENTRIK_METRIC_HAVERSINE;
  task->kind = TABLE_COORDINATES;
  session_print_note(task->session,
                     "note: %s and %s are taken as degrees, so the metric is haversine, in km; "
                     "--metric euclidean treats them as a plane",
                     names[0], names[1]);
  return CENTRIK_OK;
}
