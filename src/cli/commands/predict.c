/* centrik predict */
#include "cli/task/task_input.h"
#include "cli/task/task_outputs.h"
#include "io/table/columns/name_set.h"

#include <inttypes.h>

/* Finds the model's centers by node name, as the node order may differ from that of the fit. */
static centrik_status find_nodes(task *task, const model *model, int64_t *sites) {
  const table *table = &task->table;
  TRY(locate_names(&task->session->arena, table->site_ids, table->site_count, model->center_ids,
                   model->k, sites));
  for (int64_t i = 0; i < model->k; i++) {
    if (sites[i] >= 0) continue;
    return FAIL(&task->session->error_state, CENTRIK_ERROR_DATA,
                "the graph has no node '%s', which is a center of the model", model->center_ids[i]);
  }
  return CENTRIK_OK;
}

/* A model of a matrix without a header has only its centers' names. Sets *sites to their columns
 * if the header of the input has all of them, and otherwise leaves it unchanged. */
static centrik_status find_named_sites(task *task, const model *model, const int64_t **sites) {
  const column_set *columns = &task->table.report->columns;
  if (model->columns.has_header || !model->center_ids || !columns->has_header) return CENTRIK_OK;
  int64_t *indices = NULL;
  ALLOCATE(&task->session->arena, indices, model->k);
  TRY(locate_names(&task->session->arena, columns->names, columns->count, model->center_ids,
                   model->k, indices));
  int64_t found_count = 0;
  while (found_count < model->k && indices[found_count] >= 0) found_count++;
  /* The header 0, 1, ... that pandas writes by default names no sites. */
  if (found_count == model->k && task->table.site_ids == columns->names) *sites = indices;
  return CENTRIK_OK;
}

/* Sets `centers` to one column of site indices, as centrik_predict takes them for a matrix or a
 * graph. */
static centrik_status find_sites(task *task, const model *model, centrik_matrix *centers) {
  const int64_t *indices = model->center_rows;
  int64_t *nodes = NULL;
  double *sites = NULL;
  ALLOCATE(&task->session->arena, sites, model->k);
  if (task->kind == TABLE_EDGES) {
    ALLOCATE(&task->session->arena, nodes, model->k);
    TRY(find_nodes(task, model, nodes));
    indices = nodes;
  } else if (task->table.site_count != model->columns.count) {
    return FAIL(&task->session->error_state, CENTRIK_ERROR_DATA,
                "each row has costs to %" PRId64 " sites, but the model has %" PRId64,
                task->table.site_count, model->columns.count);
  } else {
    TRY(find_named_sites(task, model, &indices));
  }
  for (int64_t i = 0; i < model->k; i++) sites[i] = (double)indices[i];
  *centers = (centrik_matrix){CENTRIK_FLOAT64, model->k, 1, .values = sites};
  task->options.frame = NULL;
  return CENTRIK_OK;
}

static centrik_status find_centers(task *task, const model *model, centrik_matrix *centers) {
  bool has_sites =
      task->kind == TABLE_EDGES ? model->center_ids != NULL : model->center_rows != NULL;
  if (task_has_coordinates(task) ? !model->centers : !has_sites) {
    return FAIL(&task->session->error_state, CENTRIK_ERROR_DATA,
                "the model %s is corrupt: it has no centers", task->session->arguments.operands[0]);
  }
  if (!task_has_coordinates(task)) return find_sites(task, model, centers);
  *centers =
      (centrik_matrix){CENTRIK_FLOAT64, model->k, model_get_width(model), .values = model->centers};
  return CENTRIK_OK;
}

centrik_status run_predict(session *session) {
  const char *path = session->arguments.operands[0];
  model model;
  task task;
  centrik_matrix centers;
  TRY(model_load(&session->arena, path, &model));
  TRY(task_prepare(session, model.centers_path, &task));
  TRY(task_apply_model(&task, path, &model));
  task.model_center_rows = model.center_rows;
  if (session->arguments.center_column && !model.center_rows && !model.center_ids) {
    return FAIL(&session->error_state, CENTRIK_ERROR_ARGUMENT,
                "--center-column needs centers that are rows, and those of the %s model %s are not",
                model.problem, path);
  }
  TRY(task_read(&task, 1, &model.columns));
  TRY(find_centers(&task, &model, &centers));
  task.center_ids = model.center_ids;
  bool writes_lists = session->arguments.labels || session->arguments.distances;
  if (task.options.neighbor_count > 0 && !writes_lists && session_is_root(session))
    TRY(task_warn(&task, "--top has no effect without --labels or --distances"));

  TRY(task_begin(&task));
  TRY(task_end(&task, centrik_predict(session->context, &task.table.local, &centers, &task.options,
                                      &task.result)));
  return task_finish(&task);
}
