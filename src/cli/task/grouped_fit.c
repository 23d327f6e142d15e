#include "cli/task/grouped_fit.h"

#include "base/clock.h"
#include "base/numbers.h"
#include "io/table/columns/name_set.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define BATCH_ERROR_PREFIX "problem "

enum { NO_GROUP = -1 };

centrik_status check_grouping(const task *task, const char *centers_path) {
  centrik_metric metric = task->options.metric;
  const char *conflict = NULL;
  if (metric == CENTRIK_METRIC_PRECOMPUTED) conflict = "--metric precomputed";
  if (metric == CENTRIK_METRIC_GRAPH) conflict = "--metric graph";
  if (centers_path) conflict = "a file of centers for --init";
  if (task->options.algorithm == CENTRIK_ALGORITHM_STREAM) conflict = "--algorithm stream";
  if (task->session->communicator) conflict = "several MPI ranks";
  if (!conflict) return CENTRIK_OK;
  return FAIL(&task->session->error_state, CENTRIK_ERROR_ARGUMENT,
              "--group-by cannot be combined with %s", conflict);
}

/* Replaces *values, which has one for each row or is NULL, with a copy in the order of the groups.
 */
static centrik_status order_by_group(const task *task, const double **values) {
  double *ordered = NULL;
  if (!*values) return CENTRIK_OK;
  ALLOCATE(&task->session->arena, ordered, task->table.row_count);
  for (int64_t i = 0; i < task->table.row_count; i++)
    ordered[i] = (*values)[task->grouped_fit->groups.rows[i]];
  *values = ordered;
  return CENTRIK_OK;
}

static void free_results(void *resource) {
  const grouped_fit *fit = resource;
  for (int64_t i = 0; i < fit->groups.count; i++) centrik_result_free(fit->results[i]);
}

typedef struct group_progress {
  const task *task;
  int64_t index;
} group_progress;

/* Reports the progress of one group's fit as a part of that of all groups. */
static int report_group_progress(void *user, const centrik_progress *progress) {
  const group_progress *group = user;
  const task *task = group->task;
  const int64_t *first_row = task->grouped_fit->groups.first_rows + group->index;
  double done_rows =
      (double)first_row[0] + progress->fraction * (double)(first_row[1] - first_row[0]);
  bool is_compiling = strcmp(progress->stage, CENTRIK_STAGE_COMPILING) == 0;
  centrik_progress overall = {is_compiling ? progress->stage : "solving problems",
                              done_rows / (double)task->table.row_count, NAN, progress->device};
  return task->options.progress(task->options.progress_user, &overall);
}

/* For the problems that have no batch function. */
static centrik_status fit_one_by_one(const task *task, const centrik_matrix *matrices,
                                     centrik_options options, int64_t *failed_index) {
  const session *session = task->session;
  const grouped_fit *fit = task->grouped_fit;
  group_progress progress = {task, 0};
  options.progress = report_group_progress;
  options.progress_user = &progress;
  for (int64_t i = 0; i < fit->groups.count; i++) {
    *failed_index = progress.index = i;
    TRY(session->arguments.command->fit(session->context, &matrices[i], &options,
                                        &fit->results[i]));
    if (options.weights) options.weights += matrices[i].rows;
    if (options.demands) options.demands += matrices[i].rows;
  }
  return CENTRIK_OK;
}

/* Begins the session's error message with the name of the group that failed. A batch has named its
 * index in the message. */
static void name_failed_group(const task *task, int64_t index) {
  error_state *error_state = &task->session->error_state;
  struct error_state cause = *error_state;
  char *message = cause.message;
  if (strncmp(message, BATCH_ERROR_PREFIX, strlen(BATCH_ERROR_PREFIX)) == 0) {
    index = strtoll(message + strlen(BATCH_ERROR_PREFIX), &message, 10);
    message += strspn(message, ": ");
  }
  if (!is_valid_index(index, task->grouped_fit->groups.count)) return;
  error_set_message(error_state, "group '%.200s': %s%s", task->grouped_fit->groups.names[index],
                    message,
                    strstr(message, "row ") ? " (counting only the rows of the group)" : "");
}

/* Prints each distinct warning once, with the first group that has it. */
static centrik_status print_group_warnings(task *task) {
  const grouped_fit *fit = task->grouped_fit;
  name_set printed;
  TRY(name_set_init(&task->session->arena, &printed));
  for (int64_t i = 0; i < fit->groups.count; i++) {
    for (const char *const *warning = fit->results[i]->warnings; *warning; warning++) {
      if (name_set_find(&printed, *warning) >= 0) continue;
      TRY(name_set_add(&printed, *warning, &(int64_t){0}));
      int64_t other_count = 0;
      for (int64_t other = i + 1; other < fit->groups.count; other++) {
        for (const char *const *text = fit->results[other]->warnings; *text; text++)
          other_count += strcmp(*text, *warning) == 0;
      }
      const char *name = fit->groups.names[i];
      TRY(other_count
              ? task_warn(task, "group '%s' and %" PRId64 " more: %s", name, other_count, *warning)
              : task_warn(task, "group '%s': %s", name, *warning));
    }
  }
  return CENTRIK_OK;
}

/* Sets first_centers, and the scalars of the combined result. */
static void combine_totals(const task *task, grouped_fit *fit) {
  centrik_result *combined = &fit->combined;
  *combined = (centrik_result){.rows = task->table.row_count,
                               .columns = fit->results[0]->columns,
                               .converged = true,
                               .devices = fit->results[0]->devices,
                               .lower_bound = NAN};
  for (int64_t i = 0; i < fit->groups.count; i++) {
    const centrik_result *result = fit->results[i];
    fit->first_centers[i + 1] = combined->k += result->k;
    combined->objective = task->options.objective == CENTRIK_OBJECTIVE_LARGEST
                              ? fmax(combined->objective, result->objective)
                              : combined->objective + result->objective;
    combined->iterations = max_int64(combined->iterations, result->iterations);
    combined->converged &= result->converged;
    combined->outlier_count += result->outlier_count;
    combined->compile_seconds += result->compile_seconds;
  }
}

static centrik_status combine_centers(arena *arena, grouped_fit *fit) {
  centrik_result *combined = &fit->combined;
  double *centers = NULL;
  int64_t *center_rows = NULL;
  ALLOCATE(arena, centers, combined->k * combined->columns);
  ALLOCATE(arena, fit->group_fields, combined->k + 1);
  if (fit->results[0]->center_rows) ALLOCATE(arena, center_rows, combined->k);
  for (int64_t i = 0; i < fit->groups.count; i++) {
    const centrik_result *result = fit->results[i];
    const int64_t *rows = fit->groups.rows + fit->groups.first_rows[i];
    int64_t first = fit->first_centers[i];
    memcpy(centers + first * result->columns, result->centers,
           (size_t)(result->k * result->columns) * sizeof *centers);
    for (int64_t j = 0; j < result->k; j++) fit->group_fields[1 + first + j] = fit->groups.names[i];
    for (int64_t j = 0; center_rows && j < result->k; j++)
      center_rows[first + j] = rows[result->center_rows[j]];
  }
  combined->centers = centers;
  combined->center_rows = center_rows;
  return CENTRIK_OK;
}

static centrik_status combine_rows(arena *arena, grouped_fit *fit) {
  int32_t *labels = NULL;
  double *distances = NULL;
  ALLOCATE(arena, fit->center_offsets, fit->combined.rows);
  if (fit->results[0]->labels) ALLOCATE(arena, labels, fit->combined.rows);
  if (fit->results[0]->distances) ALLOCATE(arena, distances, fit->combined.rows);
  for (int64_t i = 0; i < fit->groups.count; i++) {
    const centrik_result *result = fit->results[i];
    const int64_t *rows = fit->groups.rows + fit->groups.first_rows[i];
    for (int64_t j = 0; j < result->rows; j++) fit->center_offsets[rows[j]] = fit->first_centers[i];
    for (int64_t j = 0; labels && j < result->rows; j++) labels[rows[j]] = result->labels[j];
    for (int64_t j = 0; distances && j < result->rows; j++)
      distances[rows[j]] = result->distances[j];
  }
  fit->combined.labels = labels;
  fit->combined.distances = distances;
  return CENTRIK_OK;
}

static centrik_status run_fits(task *task, const centrik_matrix *matrices) {
  session *session = task->session;
  const grouped_fit *fit = task->grouped_fit;
  TRY(task_begin(task));
  centrik_options options = task->options;
  options.want_distances = session->arguments.distances || session->arguments.distance_column;
  TRY(order_by_group(task, &options.weights));
  TRY(order_by_group(task, &options.demands));
  int64_t failed_index = NO_GROUP;
  centrik_status status = session->arguments.command->bit == FOR_KMEANS
                              ? centrik_kmeans_batch(session->context, matrices, fit->groups.count,
                                                     &options, fit->results)
                              : fit_one_by_one(task, matrices, options, &failed_index);
  if (status == CENTRIK_OK) {
    progress_clear(&task->progress);
    return CENTRIK_OK;
  }
  (void)task_end(task, status);
  if (status != CENTRIK_CANCELLED) name_failed_group(task, failed_index);
  return status;
}

centrik_status fit_groups(task *task) {
  arena *arena = &task->session->arena;
  grouped_fit *fit = NULL;
  centrik_matrix *matrices = NULL;
  if (task->table.row_count == 0)
    return FAIL(arena->error_state, CENTRIK_ERROR_DATA, "there are no rows, and so no groups");
  if (!task->table.group_names)
    return FAIL(arena->error_state, CENTRIK_ERROR_ARGUMENT,
                "--group-by cannot be combined with sparse rows");
  ALLOCATE(arena, fit, 1);
  task->grouped_fit = fit;
  TRY(table_find_groups(arena, &task->table, &fit->groups));
  ALLOCATE(arena, matrices, fit->groups.count);
  ALLOCATE(arena, fit->first_centers, fit->groups.count + 1);
  ALLOCATE(arena, fit->results, fit->groups.count);
  TRY(arena_defer(arena, free_results, fit));
  TRY(copy_grouped_rows(arena, &task->table, &fit->groups, matrices));
  double start_time = get_monotonic_seconds();
  TRY(run_fits(task, matrices));
  double seconds = get_monotonic_seconds() - start_time;
  combine_totals(task, fit);
  /* Threads load their kernels at the same time, so the sum may exceed the elapsed time. */
  fit->combined.compile_seconds = fmin(fit->combined.compile_seconds, seconds);
  fit->combined.fit_seconds = seconds - fit->combined.compile_seconds;
  TRY(combine_centers(arena, fit));
  fit->group_fields[0] = fit->groups.column_name;
  TRY(combine_rows(arena, fit));
  task->result = &fit->combined;
  return print_group_warnings(task);
}

task get_group_task(const task *task, int64_t index) {
  struct task group = *task;
  int64_t first_center = task->grouped_fit->first_centers[index];
  group.grouped_fit = NULL;
  group.result = task->grouped_fit->results[index];
  if (group.center_rows) group.center_rows += first_center;
  if (group.center_ids) group.center_ids += first_center;
  return group;
}
