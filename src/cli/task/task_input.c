
#include "cli/task/task_input.h"

#include "base/clock.h"
#include "base/numbers.h"
#include "cli/args/parser.h"
#include "cli/plot/plot.h"
#include "cli/report/notes.h"
#include "cli/task/background_preparation.h"
#include "cli/task/default_metric.h"
#include "cli/task/term_profiles.h"
#include "io/table/coordinates.h"
#include "io/table/costs/sites.h"
#include "io/table/load.h"
#include "io/table/reader/partition.h"
#include "io/table/reader/reader_state.h"
#include "io/write/labelled_table.h"

#include <string.h>

centrik_status task_apply_model(task *task, const char *path, const model *model) {
  const command *problem = find_command(model->problem);
  int metric = centrik_choice_value(CENTRIK_CHOICE_METRIC, model->metric);
  if (metric < 0 || !problem || !problem->fit) {
    return FAIL(&task->session->error_state, CENTRIK_ERROR_DATA, "%s: unknown %s '%s'", path,
                metric < 0 ? "metric" : "problem", metric < 0 ? model->metric : model->problem);
  }
  task->options.metric = (centrik_metric)metric;
  task->options.objective = problem->objective;
  task->options.frame = model->frame.shift ? &model->frame : NULL;
  task->model_dialect = model->dialect;
  task->model_encoding = model->encoding;
  task->options.directed = model->is_directed;
  task->is_standardized = model->is_standardized;
  return CENTRIK_OK;
}

static table_kind get_table_kind(centrik_metric metric) {
  switch (metric) {
  case CENTRIK_METRIC_COSINE:
    return TABLE_UNIT_VECTORS;
  case CENTRIK_METRIC_HAVERSINE:
    return TABLE_COORDINATES;
  case CENTRIK_METRIC_PRECOMPUTED:
    return TABLE_MATRIX;
  case CENTRIK_METRIC_GRAPH:
    return TABLE_EDGES;
  default:
    return TABLE_POINTS;
  }
}

table_options task_make_table_options(task *task, int first_operand, const column_set *required) {
  const arguments *arguments = &task->session->arguments;
  task->kind = get_table_kind(task->options.metric);
  task->options.want_distances = arguments->distances || arguments->distance_column ||
                                 (should_print_summary(arguments) && !task->options.centers_only);
  int64_t threads = 0;
  if (!arguments->threads || !parse_count(arguments->threads, &threads)) threads = 0;
  return (table_options){.paths = arguments->operands + first_operand,
                         .path_count = arguments->operand_count - first_operand,
                         .array = arguments->array,
                         .kind = task->kind,
                         .required_columns = required,
                         .required_encoding = task->model_encoding,
                         .side_columns = task->label_columns,
                         .cluster_count = task->options.k,
                         .columns = arguments->columns,
                         .exclude = arguments->exclude,
                         .categorical = arguments->categorical,
                         .is_mixed = task->options.metric == CENTRIK_METRIC_GOWER,
                         .id = arguments->id,
                         .group_by = arguments->group_by,
                         .weights = arguments->weights,
                         .demand = arguments->demand,
                         .header = arguments->header,
                         .delimiter = arguments->delimiter,
                         .decimal = arguments->decimal,
                         .quotes = arguments->quotes,
                         .model_dialect = task->model_dialect,
                         .header_lines = arguments->header_lines,
                         .totals = arguments->totals,
                         .has_skip_lines = arguments->skip_lines >= 0,
                         .skip_lines = max_int64(arguments->skip_lines, 0),
                         .missing = arguments->missing,
                         .thread_count = (int)min_int64(threads, INT32_MAX),
                         .is_rereadable = arguments->output != NULL,
                         .is_out_of_core =
                             arguments->memory_limit && strcmp(arguments->memory_limit, "0") != 0};
}

/* Applies what the names in task->table imply. A model's center rows index its own site order. */
static centrik_status interpret_names(task *task) {
  arena *arena = &task->session->arena;
  const arguments *arguments = &task->session->arguments;
  bool has_coordinates = false;
  if (task->kind == TABLE_MATRIX && arguments->command->bit != FOR_PREDICT) {
    TRY(table_align_sites(arena, &task->table));
  } else if (can_infer_metric(arguments)) {
    TRY(table_detect_coordinates(arena, &task->table, &has_coordinates));
  }
  return has_coordinates ? task_default_to_haversine(task) : CENTRIK_OK;
}

/* Rejects the encodings that the metric or the model does not allow. */
static centrik_status check_encoding(const task *task, const table_options *options) {
  error_state *error_state = &task->session->error_state;
  centrik_metric metric = task->options.metric;
  const char *metric_name = centrik_choice_name(CENTRIK_CHOICE_METRIC, (int)metric);
  bool has_features = task->kind <= TABLE_UNIT_VECTORS;
  bool counts_matches = metric == CENTRIK_METRIC_HAMMING || metric == CENTRIK_METRIC_JACCARD;
  if (options->categorical && !has_features)
    return FAIL(error_state, CENTRIK_ERROR_ARGUMENT,
                "--categorical does not apply to the %s metric", metric_name);
  if (options->missing == MISSING_MEAN && (!has_features || counts_matches))
    return FAIL(error_state, CENTRIK_ERROR_ARGUMENT,
                "--missing mean does not apply to the %s metric", metric_name);
  if (options->missing == MISSING_MEAN && options->required_columns &&
      !options->required_encoding.means) {
    return FAIL(error_state, CENTRIK_ERROR_ARGUMENT,
                "--missing mean needs the means of the model, which was fitted without it");
  }
  if (has_features || !may_need_encoding(options)) return CENTRIK_OK;
  return FAIL(error_state, CENTRIK_ERROR_DATA,
              "the model is corrupt: the %s metric has no categories or means", metric_name);
}

centrik_status task_read(task *task, int first_operand, const column_set *required) {
  const arguments *arguments = &task->session->arguments;
  table_options options = task_make_table_options(task, first_operand, required);
  TRY(check_encoding(task, &options));
  if (arguments->plot) TRY(plot_check(task));
  if (arguments->demand && task->session->communicator) {
    return FAIL(&task->session->error_state, CENTRIK_ERROR_ARGUMENT,
                "a fit with --demand cannot be shared among ranks");
  }
  if (arguments->centers && !task_has_coordinates(task)) {
    return FAIL(&task->session->error_state, CENTRIK_ERROR_ARGUMENT,
                "the centers of a matrix or a graph have no coordinates for --centers; "
                "--center-rows lists them");
  }

  double start_time = get_monotonic_seconds();
  communicator *communicator = task->session->communicator;
  if (communicator && task_has_coordinates(task))
    TRY(plan_partition(&task->session->arena, communicator, &options));
  background_preparation preparation;
  background_preparation_begin(&preparation, task->session->context);
  centrik_status status = table_load(&task->session->arena, &options, &task->table);
  background_preparation_end(&preparation);
  TRY(status);
  TRY(interpret_names(task));
  task->read_seconds = get_monotonic_seconds() - start_time;

  added_columns added = get_added_columns(arguments);
  if (arguments->output)
    TRY(check_labelled_table(task_get_output(task, "--output"), &task->table, &added));
  if (arguments->terms) TRY(task_read_terms(task, arguments->terms));
  TRY(print_table_notes(task));
  if (options.is_mixed) task->options.is_categorical = task->table.reader->selection.is_categorical;
  task->options.demands = task->table.demands;
  if (task->table.weights)
    task->options.weights = task->table.weights + task->table.local_first_row;
  return CENTRIK_OK;
}
