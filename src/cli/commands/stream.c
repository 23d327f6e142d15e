#include "cli/commands/stream.h"

#include "base/clock.h"
#include "cli/interrupt.h"
#include "cli/report/notes.h"
#include "cli/task/default_metric.h"
#include "cli/task/task_input.h"
#include "io/file/stream.h"
#include "io/table/coordinates.h"
#include "io/table/reader/reader.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool can_read_twice(const arguments *arguments) {
  for (int i = 0; i < arguments->operand_count; i++) {
    if (!is_regular_file(arguments->operands[i])) return false;
  }
  return true;
}

static bool needs_every_row(const arguments *arguments) {
  return arguments->labels || arguments->distances || arguments->output || arguments->plot;
}

bool should_stream(const arguments *arguments) {
  bool needs_encoding = arguments->categorical || arguments->missing == MISSING_MEAN;
  return arguments->options.algorithm == CENTRIK_ALGORITHM_STREAM && !needs_encoding &&
         !(needs_every_row(arguments) && can_read_twice(arguments));
}

static centrik_status check_usage(const arguments *arguments, error_state *error_state) {
  if (needs_every_row(arguments)) {
    return FAIL(error_state, CENTRIK_ERROR_ARGUMENT,
                "a stream from a pipe is seen once, so its rows get no labels, distances or "
                "plot; save a --model, and give the rows to centrik predict");
  }
  if (arguments->init_rows || arguments->keep || arguments->candidates ||
      arguments->options.last_k) {
    return FAIL(error_state, CENTRIK_ERROR_ARGUMENT,
                "the stream algorithm takes no --init-rows, --keep, --candidates or range of k; "
                "greedy does");
  }
  return CENTRIK_OK;
}

static centrik_status read_timed_block(task *task, reader *reader, const row_block **block) {
  double start_time = get_monotonic_seconds();
  TRY(reader_read_block(reader, block));
  task->read_seconds += get_monotonic_seconds() - start_time;
  return CENTRIK_OK;
}

/* Pushes `placeholder` with weight 0 for each skipped row, so that the stream's row indices are
 * file rows. */
static centrik_status push_block(centrik_stream *stream, const row_block *block,
                                 const centrik_matrix *placeholder) {
  const centrik_matrix *all = &block->matrix;
  for (int64_t i = 0, first = 0;; i++) {
    bool is_last = i == block->skipped_rows.count;
    int64_t end = is_last ? all->rows : block->skipped_rows.rows[i] - block->first_file_row - i;
    centrik_matrix run = *all;
    run.rows = end - first;
    run.values = (const double *)all->values + first * all->columns;
    TRY(centrik_stream_push(stream, &run, block->weights ? block->weights + first : NULL));
    if (is_last) return CENTRIK_OK;
    TRY(centrik_stream_push(stream, placeholder, &(double){0}));
    first = end;
  }
}

static centrik_status push_all_blocks(task *task, centrik_stream *stream) {
  int64_t columns = task->table.report->columns.count;
  double *ones = NULL;
  ALLOCATE(&task->session->arena, ones, columns);
  for (int64_t column = 0; column < columns; column++) ones[column] = 1;
  centrik_matrix placeholder = {CENTRIK_FLOAT64, 1, columns, .values = ones};
  for (const row_block *block = NULL;;) {
    TRY(read_timed_block(task, task->table.reader, &block));
    if (!block) return CENTRIK_OK;
    TRY(session_import_error(task->session, push_block(stream, block, &placeholder)));
  }
}

typedef struct center_row {
  int64_t file_row;
  int64_t label;
} center_row;

/* The state of the second pass over the files, which computes the exact radius and the cluster
 * sizes. */
typedef struct measurement {
  task *task;
  centrik_matrix centers;
  int64_t *sizes;
  const char **ids;
  const center_row *next, *end; /* ascending */
} measurement;

static int compare_center_rows(const void *a, const void *b) {
  int64_t first = ((const center_row *)a)->file_row, second = ((const center_row *)b)->file_row;
  return (first > second) - (first < second);
}

/* Copies the ids of the centers whose rows are in `block`. */
static centrik_status find_ids(measurement *measurement, const row_block *block) {
  const table rows = {.skipped_rows = block->skipped_rows};
  const char *id = block->ids;
  for (int64_t i = 0; i < block->matrix.rows && measurement->next < measurement->end; i++) {
    if (table_get_file_row(&rows, block->first_file_row + i) == measurement->next->file_row) {
      const char *copy = arena_format(&measurement->task->session->arena, "%s", id);
      if (!copy) return CENTRIK_ERROR_MEMORY;
      measurement->ids[measurement->next++->label] = copy;
    }
    id += strlen(id) + 1;
  }
  return CENTRIK_OK;
}

static bool has_weight(const row_block *block) {
  for (int64_t row = 0; row < block->matrix.rows; row++) {
    if (!block->weights || block->weights[row] > 0) return true;
  }
  return false;
}

static centrik_status measure_block(measurement *measurement, const row_block *block) {
  task *task = measurement->task;
  centrik_result *total = task->result, *block_result = NULL;
  centrik_options options = task->options;
  bool has_positive_weight = has_weight(block);
  options.weights = has_positive_weight ? block->weights : NULL;
  options.frame = &total->frame;
  TRY(session_import_error(task->session,
                           centrik_predict(task->session->context, &block->matrix,
                                           &measurement->centers, &options, &block_result)));
  for (int64_t i = 0; i < total->k; i++) measurement->sizes[i] += block_result->sizes[i];
  if (has_positive_weight) total->objective = fmax(total->objective, block_result->objective);
  total->fit_seconds += block_result->fit_seconds;
  total->compile_seconds += block_result->compile_seconds;
  centrik_status status = block_result->distances
                              ? task_accumulate_spreads(task, block_result, block->weights)
                              : CENTRIK_OK;
  centrik_result_free(block_result);
  return status;
}

static centrik_status measure_all_blocks(measurement *measurement, const table_options *options) {
  task *task = measurement->task;
  reader *reader = NULL;
  TRY(reader_open(&task->session->arena, options, &reader));
  for (const row_block *block = NULL;;) {
    TRY(read_timed_block(task, reader, &block));
    if (is_interrupt_requested()) return CENTRIK_CANCELLED;
    if (!block) break;
    if (block->matrix.rows > 0) TRY(measure_block(measurement, block));
    if (options->id && block->ids) TRY(find_ids(measurement, block));
  }
  bool has_all_ids = !options->id || measurement->next == measurement->end;
  if (has_all_ids &&
      reader_get_report(reader)->file_row_count == task->table.report->file_row_count)
    return CENTRIK_OK;
  return FAIL(&task->session->error_state, CENTRIK_ERROR_IO, "the input changed while in use");
}

static centrik_status measure_centers(task *task, const table_options *options) {
  arena *arena = &task->session->arena;
  centrik_result *result = task->result;
  center_row *sorted_centers = NULL;
  ALLOCATE(arena, sorted_centers, result->k);
  for (int64_t i = 0; i < result->k; i++)
    sorted_centers[i] = (center_row){result->center_rows[i], i};
  qsort(sorted_centers, (size_t)result->k, sizeof *sorted_centers, compare_center_rows);
  measurement measurement = {
      .task = task,
      .centers = {CENTRIK_FLOAT64, result->k, result->columns, .values = result->centers},
      .next = sorted_centers,
      .end = sorted_centers + result->k};
  ALLOCATE(arena, measurement.sizes, result->k);
  if (options->id) ALLOCATE(arena, measurement.ids, result->k);
  result->sizes = measurement.sizes;
  result->objective = 0;
  result->objective_is_bound = false;
  task->center_ids = measurement.ids;
  return measure_all_blocks(&measurement, options);
}

static void destroy_stream(void *stream) {
  centrik_stream_destroy(stream);
}

static centrik_status create_stream(task *task, centrik_stream **stream) {
  session *session = task->session;
  TRY(session_import_error(session,
                           centrik_stream_create(session->context, &task->options, stream)));
  return arena_defer(&session->arena, destroy_stream, *stream);
}

/* Replaces *stream if the input implies another metric. */
static centrik_status infer_metric(task *task, centrik_stream **stream) {
  session *session = task->session;
  bool has_coordinates = false;
  TRY(reader_detect_coordinates(&session->arena, task->table.reader,
                                can_read_twice(&session->arguments), &has_coordinates));
  if (!has_coordinates) return CENTRIK_OK;
  TRY(task_default_to_haversine(task));
  return create_stream(task, stream);
}

centrik_status fit_stream(task *task) {
  session *session = task->session;
  table *table = &task->table;
  table_options options = task_make_table_options(task, 0, NULL);
  centrik_stream *stream = NULL;
  TRY(check_usage(&session->arguments, &session->error_state));
  TRY(create_stream(task, &stream));
  TRY(reader_open(&session->arena, &options, &table->reader));
  table->report = reader_get_report(table->reader);
  if (can_infer_metric(&session->arguments)) TRY(infer_metric(task, &stream));
  options.kind = task->kind;
  TRY(push_all_blocks(task, stream));
  TRY(print_table_notes(task));
  table->matrix.type = table->report->type;

  interrupt_defer();
  TRY(task_end(task, centrik_stream_finish(stream, &task->result)));
  task->result->rows -= table->report->skipped_row_count;
  task->center_rows = task->result->center_rows;
  if (can_read_twice(&session->arguments)) return measure_centers(task, &options);
  if (!options.id) return CENTRIK_OK;
  return task_warn(task, "a stream from a pipe keeps no ids, so its centers go by row number");
}
