#include "cli/report/notes.h"

#include "base/numbers.h"
#include "base/sparse_matrix.h"
#include "cli/report/text.h"
#include "cli/task/grouped_fit.h"
#include "cli/task/row_sample.h"

#include <inttypes.h>
#include <string.h>

#define MAX_LISTED_NAMES 20
#define DOMINANT_VARIANCE_FRACTION 0.9

/* Names the options that would use the text columns that were excluded by default. */
static void suggest_categorical(const task *task) {
  const arguments *arguments = &task->session->arguments;
  const table_report *report = task->table.report;
  const char *first = NULL;
  int64_t count = 0;
  for (int64_t i = 0; i < report->excluded_column_count; i++) {
    if (strcmp(report->excluded_columns[i].reason, "text") != 0) continue;
    if (count++ == 0) first = report->excluded_columns[i].name;
  }
  bool selects_columns = (arguments->command->bit & FOR_COLUMN_SELECTION) && !arguments->from_model;
  if (!first || !selects_columns || task->kind > TABLE_UNIT_VECTORS) return;
  bool takes_gower =
      arguments->command->bit != FOR_KMEANS && task->options.algorithm != CENTRIK_ALGORITHM_STREAM;
  fputs("; --categorical ", stderr);
  print_sanitized(stderr, first);
  fprintf(stderr, "%s would use the text%s", count > 1 ? ",..." : "",
          takes_gower ? ", as would --metric gower" : "");
}

/* Prints the used columns if `used` is true, else the excluded ones. */
static void list_columns(const task *task, bool used) {
  const table_report *report = task->table.report;
  int64_t count = used ? get_input_columns(report)->count : report->excluded_column_count;
  if (count == 0) return;
  fprintf(stderr, "%s %" PRId64 " column%s: ", used ? "Using" : "Leaving out", count,
          get_plural_suffix(count));
  bool lists_all = task->session->arguments.verbose || count <= MAX_LISTED_NAMES;
  for (int64_t i = 0; i < count; i++) {
    if (!lists_all && i == MAX_LISTED_NAMES / 2) {
      fputs(", ...", stderr);
      i = count - 1;
    }
    const char *name =
        used ? get_input_columns(report)->names[i] : report->excluded_columns[i].name;
    fputs(i > 0 ? ", " : "", stderr);
    print_sanitized(stderr, *name ? name : "\"\"");
    if (!used) fprintf(stderr, " (%s)", report->excluded_columns[i].reason);
  }
  if (!used) suggest_categorical(task);
  fputc('\n', stderr);
}

/* Returns whether every restart would begin from the same centers. */
static bool has_fixed_initialization(const arguments *arguments) {
  const centrik_options *options = &arguments->options;
  int method = arguments->init ? centrik_choice_value(CENTRIK_CHOICE_INIT, arguments->init)
                               : (int)options->init;
  bool is_given = arguments->init_rows || method < 0;
  bool is_fixed = method == CENTRIK_INIT_ROUND_ROBIN || method == CENTRIK_INIT_BUILD;
  /* k-medoids draws a new sample for each restart. */
  return (is_given || is_fixed) &&
         !(options->sample > 0 && arguments->command->bit == FOR_KMEDOIDS);
}

static void note_ignored_options(const task *task) {
  const arguments *arguments = &task->session->arguments;
  const centrik_options *options = &arguments->options;
  centrik_options defaults;
  centrik_options_init(&defaults);
  bool is_binary = !task->table.report->has_text;
  const char *no_text = "no input is text";
  const struct {
    bool is_ignored;
    const char *option, *reason;
  } cases[] = {
      {arguments->command->bit == FOR_KCENTER && options->max_iterations != defaults.max_iterations,
       "--max-iter", "kcenter has no local search; --effort sets the length of its search"},
      {options->restarts > 1 && has_fixed_initialization(arguments), "--restarts",
       "each would have the same initialization"},
      {arguments->terms && !should_print_summary(arguments), "--terms", "no summary is printed"},
      {is_binary && arguments->header, "--header", no_text},
      {is_binary && arguments->header_lines, "--header-lines", no_text},
      {is_binary && arguments->quotes, "--quotes", no_text},
      {is_binary && arguments->totals, "--totals", no_text},
      {is_binary && arguments->delimiter, "--delimiter", no_text},
      {is_binary && arguments->decimal, "--decimal", no_text},
      {is_binary && arguments->skip_lines >= 0, "--skip-lines", no_text}};
  for (int i = 0; i < COUNT_OF(cases); i++) {
    if (cases[i].is_ignored)
      session_print_note(task->session, "note: %s has no effect, as %s", cases[i].option,
                         cases[i].reason);
  }
}

centrik_status print_table_notes(task *task) {
  const table_report *report = task->table.report;
  note_ignored_options(task);
  for (const char *const *note = report->notes; *note; note++) {
    session_print_note(task->session, "note: %s", *note);
  }
  if (!task->session->arguments.quiet) {
    list_columns(task, true);
    list_columns(task, false);
  }
  if (!report->skipped_note) return CENTRIK_OK;
  return task_warn(task, "%s; such rows are skipped, and their label is -1", report->skipped_note);
}

static centrik_status find_dominant_column(arena *arena, const task *task, int64_t *dominant,
                                           double *variance_fraction) {
  row_sample sample;
  double *means = NULL, *squares = NULL;
  TRY(sample_distributed_rows(arena, task->session->communicator, &task->table, &sample));
  ALLOCATE(arena, means, sample.column_count);
  ALLOCATE(arena, squares, sample.column_count);
  center_sample(&sample, means);
  for (int64_t at = 0; at < sample.row_count * sample.column_count; at++) {
    squares[at % sample.column_count] += sample.values[at] * sample.values[at];
  }
  double total = 0;
  int64_t varying = 0;
  for (int64_t column = 0; column < sample.column_count; column++) {
    total += squares[column];
    varying += squares[column] > 0;
    if (squares[column] > squares[*dominant]) *dominant = column;
  }
  /* With one varying column, scaling changes nothing. */
  *variance_fraction = varying > 1 ? squares[*dominant] / total : 0;
  return CENTRIK_OK;
}

centrik_status warn_of_dominant_column(task *task) {
  const centrik_matrix *matrix = &task->table.matrix;
  centrik_metric metric = task->options.metric;
  bool counts_matches = metric == CENTRIK_METRIC_HAMMING || metric == CENTRIK_METRIC_JACCARD;
  bool can_standardize = task->options.algorithm != CENTRIK_ALGORITHM_STREAM && !counts_matches &&
                         metric != CENTRIK_METRIC_GOWER && !matrix_is_sparse(matrix);
  bool is_scalable = can_standardize && task->kind <= TABLE_UNIT_VECTORS;
  if (!is_scalable || task->is_standardized || matrix->columns < 2 || matrix->rows < 2)
    return CENTRIK_OK;

  arena *arena = &task->session->arena;
  int64_t column = 0;
  double variance_fraction = 0;
  TRY_SCOPED(arena, find_dominant_column(arena, task, &column, &variance_fraction));
  if (!(variance_fraction > DOMINANT_VARIANCE_FRACTION)) return CENTRIK_OK;
  return task_warn(
      task,
      "column %s holds %.2f%% of the variance, so the others hardly count; if the columns have "
      "different units, add --standardize",
      task->table.report->columns.names[column], 100 * variance_fraction);
}

/* Names an entry of task->result->centers by its label, which counts from 0 in each group. */
static const char *describe_center(const task *task, int64_t index) {
  arena *arena = &task->session->arena;
  const grouped_fit *fit = task->grouped_fit;
  if (!fit) return arena_format(arena, "center %" PRId64, index);
  int64_t group = 0;
  while (fit->first_centers[group + 1] <= index) group++;
  return arena_format(arena, "center %" PRId64 " of group '%.200s'",
                      index - fit->first_centers[group], fit->groups.names[group]);
}

centrik_status warn_of_incomplete_center(task *task) {
  const centrik_result *result = task->result;
  for (int64_t i = 0; task->options.metric == CENTRIK_METRIC_GOWER && i < result->k; i++) {
    int64_t missing_count = 0;
    for (int64_t j = 0; j < result->columns; j++)
      missing_count += isnan(result->centers[i * result->columns + j]) != 0;
    if (3 * missing_count < result->columns) continue;
    const char *center = describe_center(task, i);
    if (!center) return CENTRIK_ERROR_MEMORY;
    return task_warn(
        task,
        "%s lacks %" PRId64 " of %" PRId64
        " values, so its distances use few columns; --missing mean or --missing skip avoids that",
        center, missing_count, result->columns);
  }
  return CENTRIK_OK;
}
