/* centrik score */
#include "cli/report/notes.h"
#include "cli/task/task_input.h"
#include "cli/task/task_outputs.h"
#include "io/table/lists/labels.h"

centrik_status run_score(session *session) {
  const arguments *arguments = &session->arguments;
  const char *model_path = arguments->from_model;
  model model = {0};
  task task;
  column_set label_columns;
  labelling labelling;
  if (model_path) TRY(model_load(&session->arena, model_path, &model));
  TRY(task_prepare(session, NULL, &task));
  if (model_path) TRY(task_apply_model(&task, model_path, &model));
  TRY(read_label_columns(&session->arena, arguments->from_labels, &label_columns));
  task.label_columns = &label_columns;
  TRY(task_read(&task, 0, model_path ? &model.columns : NULL));
  TRY(table_load_labels(&session->arena, &task.table, arguments->from_labels, &labelling));
  if (!model_path) TRY(warn_of_dominant_column(&task));
  task.given_labels = labelling.labels;
  task.label_names = labelling.names;

  TRY(task_begin(&task));
  TRY(task_end(&task, centrik_score(session->context, &task.table.matrix, labelling.labels,
                                    &task.options, &task.result)));
  return task_finish(&task);
}
