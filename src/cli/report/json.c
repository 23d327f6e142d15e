#include "cli/report/json.h"

#include "base/clock.h"
#include "cli/report/summary.h"
#include "cli/task/grouped_fit.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

json_t *pack_text(const char *text) {
  if (!text) return json_null();
  json_t *string = json_string(text);
  char *ascii = string ? NULL : strdup(text);
  if (!ascii) return string;
  for (char *byte = ascii; *byte; byte++) {
    if (*byte & 0x80) *byte = '?';
  }
  string = json_string(ascii);
  free(ascii);
  return string;
}

json_t *append_json(json_t *array, json_t *item) {
  if (json_array_append_new(array, item) == 0) return array;
  json_decref(array);
  return NULL;
}

/* Packs at most `count` strings, up to the first NULL. */
static json_t *pack_texts(const char *const *list, int64_t count) {
  json_t *array = json_array();
  for (int64_t i = 0; i < count && list[i]; i++) array = append_json(array, pack_text(list[i]));
  return array;
}

static json_t *pack_excluded_columns(const table_report *report) {
  json_t *array = json_array();
  for (int64_t i = 0; i < report->excluded_column_count; i++) {
    const excluded_column *column = &report->excluded_columns[i];
    array = append_json(
        array, json_pack("{so ss}", "name", pack_text(column->name), "reason", column->reason));
  }
  return array;
}

static json_t *pack_integers(const int64_t *values, int64_t count) {
  if (!values) return json_null();
  json_t *array = json_array();
  for (int64_t i = 0; i < count; i++) array = append_json(array, json_integer(values[i]));
  return array;
}

static json_t *pack_reals(const double *values, int64_t count) {
  json_t *array = json_array();
  for (int64_t i = 0; i < count; i++) array = append_json(array, json_real(values[i]));
  return array;
}

json_t *pack_real_or_null(double value) {
  return isfinite(value) ? json_real(value) : json_null();
}

static json_t *pack_k_range(const centrik_result *result) {
  json_t *array = json_array();
  for (int64_t i = 0; i < result->tried_count; i++) {
    const centrik_tried_k *entry = &result->tried[i];
    array = append_json(array, json_pack("{sI so so}", "k", (json_int_t)entry->k, "objective",
                                         pack_real_or_null(entry->objective), "silhouette",
                                         pack_real_or_null(entry->silhouette)));
  }
  return array;
}

static json_t *pack_seconds(const task *task) {
  return json_pack("{sf sf sf sf}", "read", task->read_seconds, "compile",
                   task->result->compile_seconds, "fit", task->result->fit_seconds, "total",
                   get_monotonic_seconds() - task->session->start_time);
}

/* Sets (*object)[key]. On failure, releases the object and sets *object to NULL. */
static void set_member(json_t **object, const char *key, json_t *value) {
  if (json_object_set_new(*object, key, value) == 0) return;
  json_decref(*object);
  *object = NULL;
}

static void add_scores(json_t **object, const task *task) {
  const centrik_scores *scores = task->result->scores;
  set_member(object, "labels", pack_texts(task->label_names, task->result->k));
  set_member(object, "silhouette", pack_real_or_null(scores->silhouette));
  set_member(object, "medoid_silhouette", pack_real_or_null(scores->medoid_silhouette));
  set_member(object, "davies_bouldin", pack_real_or_null(scores->davies_bouldin));
  set_member(object, "calinski_harabasz", pack_real_or_null(scores->calinski_harabasz));
  set_member(object, "silhouette_rows", json_integer(scores->silhouette_rows));
}

static void add_solution(json_t **object, const task *task) {
  const centrik_result *result = task->result;
  set_member(object, "objective", pack_real_or_null(result->objective));
  set_member(object, "objective_is_bound", json_boolean(result->objective_is_bound));
  set_member(object, "outliers", json_integer(result->outlier_count));
  set_member(object, "iterations", json_integer(result->iterations));
  set_member(object, "converged", json_boolean(result->converged));
  if (task->center_rows)
    set_member(object, "center_rows", pack_integers(task->center_rows, result->k));
  if (result->loads) set_member(object, "loads", pack_reals(result->loads, result->k));
  if (task->center_ids) set_member(object, "center_ids", pack_texts(task->center_ids, result->k));
  if (task->session->arguments.command->bit == FOR_KCENTER)
    set_member(object, "lower_bound", pack_real_or_null(result->lower_bound));
  if (result->tried_count == 0) return;
  set_member(object, "silhouette", pack_real_or_null(get_best_silhouette(result)));
  set_member(object, "tried", pack_k_range(result));
}

static json_t *pack_groups(const task *task) {
  const row_groups *groups = &task->grouped_fit->groups;
  json_t *array = json_array();
  for (int64_t i = 0; i < groups->count; i++) {
    struct task group = get_group_task(task, i);
    json_t *object = json_pack("{so sI sI so}", "name", pack_text(groups->names[i]), "k",
                               (json_int_t)group.result->k, "rows", (json_int_t)group.result->rows,
                               "sizes", pack_integers(group.result->sizes, group.result->k));
    add_solution(&object, &group);
    set_member(&object, "warnings", pack_texts(group.result->warnings, INT64_MAX));
    array = append_json(array, object);
  }
  return array;
}

json_t *pack_result(const task *task) {
  const centrik_result *result = task->result;
  const table_report *report = task->table.report;
  json_t *object = json_object();
  set_member(&object, "k", json_integer(result->k));
  set_member(&object, "rows", json_integer(result->rows));
  set_member(&object, "skipped_rows", json_integer(report->skipped_row_count));
  set_member(&object, "metric",
             json_string(centrik_choice_name(CENTRIK_CHOICE_METRIC, (int)task->options.metric)));
  set_member(&object, "columns",
             pack_texts(get_input_columns(report)->names, get_input_columns(report)->count));
  set_member(&object, "left_out_columns", pack_excluded_columns(report));
  if (task->grouped_fit) {
    set_member(&object, "objective", pack_real_or_null(result->objective));
    set_member(&object, "outliers", json_integer(result->outlier_count));
    set_member(&object, "groups", pack_groups(task));
  } else {
    set_member(&object, "sizes", pack_integers(result->sizes, result->k));
    (task->label_names ? add_scores : add_solution)(&object, task);
  }
  set_member(&object, "warnings", pack_texts(task->warnings, task->warning_count));
  set_member(&object, "devices", pack_texts(result->devices, INT64_MAX));
  set_member(&object, "seconds", pack_seconds(task));
  centrik_traffic traffic = centrik_context_traffic(task->session->context);
  if (traffic.rounds == 0) return object;
  set_member(&object, "traffic",
             json_pack("{si sI sI}", "ranks", task->session->ranks.transport.size, "rounds",
                       (json_int_t)traffic.rounds, "bytes", (json_int_t)traffic.bytes));
  return object;
}

centrik_status print_json(session *session, json_t *value) {
  /* With escapes, no control character of a name reaches a terminal. */
  char *text = json_dumps(value, JSON_ENSURE_ASCII);
  json_decref(value);
  if (!text) return FAIL_MEMORY(&session->error_state);
  puts(text);
  free(text);
  return CENTRIK_OK;
}
