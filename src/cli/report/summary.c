#include "cli/report/summary.h"

#include "base/clock.h"
#include "base/numbers.h"
#include "base/sparse_matrix.h"
#include "cli/report/profiles.h"
#include "cli/task/grouped_fit.h"
#include "cli/task/site_table.h"
#include "io/table/lists/captions.h"

#include <inttypes.h>
#include <math.h>

#define MAX_LISTED_CLUSTERS 30
#define MAX_LISTED_COLUMNS 24 /* with more, only TRUNCATED_COLUMN_COUNT are listed */
#define TRUNCATED_COLUMN_COUNT 5
#define MAX_STATISTIC_COLUMNS (10 + MAX_CAPTION_COLUMNS)

const char *get_objective_name(const task *task) {
  if (task->options.objective == CENTRIK_OBJECTIVE_LARGEST) return "radius";
  if (task->kind == TABLE_UNIT_VECTORS) return "sum of cosine distances";
  bool squares = task->options.objective == CENTRIK_OBJECTIVE_SQUARES ||
                 task->options.metric == CENTRIK_METRIC_SQEUCLIDEAN;
  if (squares && task->kind == TABLE_COORDINATES) return "sum of squared chords";
  return squares ? "sum of squared distances" : "sum of distances";
}

double get_best_silhouette(const centrik_result *result) {
  double best = NAN;
  for (int64_t i = 0; i < result->tried_count; i++) best = fmax(best, result->tried[i].silhouette);
  return best;
}

/* Prints how far the outliers are from their nearest centers. */
static void print_outlier_distances(const centrik_result *result, FILE *stream) {
  double min_distance = INFINITY, max_distance = 0;
  if (result->outlier_count == 0 || !result->distances) return;
  for (int64_t row = 0; row < result->rows; row++) {
    if (result->labels[row] >= 0) continue;
    min_distance = fmin(min_distance, result->distances[row]);
    max_distance = fmax(max_distance, result->distances[row]);
  }
  fprintf(stream, "Outliers: %s to %s from the nearest center, and not in the objective\n",
          format_number(min_distance, 4).text, format_number(max_distance, 4).text);
}

static void print_counts(const centrik_result *result, FILE *stream) {
  int64_t clustered_count = result->rows - result->outlier_count;
  fprintf(stream, "%" PRId64 " row%s in %" PRId64 " cluster%s", clustered_count,
          get_plural_suffix(clustered_count), result->k, get_plural_suffix(result->k));
  if (result->outlier_count > 0) {
    fprintf(stream, ", and %" PRId64 " outlier%s (%.1f%% of all rows; label -1)",
            result->outlier_count, get_plural_suffix(result->outlier_count),
            100 * (double)result->outlier_count / (double)result->rows);
  }
  fputc('\n', stream);
}

static void print_bound(const centrik_result *result, FILE *stream) {
  if (!(result->lower_bound > 0)) return;
  /* Rounded up, so that the claim holds as printed. */
  double percent = ceil(1000 * (result->objective / result->lower_bound - 1)) / 10;
  if (percent <= 0) {
    fputs("This is the optimum: no choice of as many centers has a smaller radius\n", stream);
    return;
  }
  fprintf(stream, "At most %.1f%% above the optimum, which is at least %s\n", percent,
          format_number(result->lower_bound, 6).text);
}

static void print_objective(const task *task, FILE *stream) {
  const centrik_result *result = task->result;
  bool is_radius = task->options.objective == CENTRIK_OBJECTIVE_LARGEST;
  const char *geographic_unit =
      task->options.objective == CENTRIK_OBJECTIVE_SQUARES ? " in km²" : " in km";
  fprintf(stream, "Objective: %s%s (%s%s%s%s)\n", result->objective_is_bound ? "at most " : "",
          format_number(result->objective, 6).text, get_objective_name(task),
          task->kind == TABLE_COORDINATES ? geographic_unit : "",
          task->table.weights && !is_radius ? ", weighted" : "",
          task->is_standardized ? ", standardized" : "");
  if (is_radius) print_bound(result, stream);
  print_outlier_distances(result, stream);
  if (result->tried_count == 0) return;
  fprintf(stream, "Silhouette: %.4f, the best for k from %" PRId64 " to %" PRId64 "\n",
          get_best_silhouette(result), result->tried[0].k,
          result->tried[result->tried_count - 1].k);
}

static void print_score(FILE *stream, const char *name, double value, const char *interpretation) {
  if (isnan(value)) return;
  fprintf(stream, "%-18s %10s  (%s)\n", name, format_number(value, 5).text, interpretation);
}

static void print_scores(const centrik_scores *scores, FILE *stream) {
  print_score(stream, "Silhouette:", scores->silhouette, "from -1 to 1; higher is better");
  print_score(stream, "Medoid silhouette:", scores->medoid_silhouette, "higher is better");
  print_score(stream, "Davies-Bouldin:", scores->davies_bouldin, "lower is better");
  print_score(stream, "Calinski-Harabasz:", scores->calinski_harabasz, "higher is better");
}

static void print_run(const task *task, FILE *stream) {
  const centrik_result *result = task->result;
  const session *session = task->session;
  if (session->arguments.command->bit & (FOR_KMEANS | FOR_KMEDOIDS)) {
    fprintf(stream, "%s after %" PRId64 " iteration%s; ",
            result->converged ? "Converged" : "Not converged", result->iterations,
            get_plural_suffix(result->iterations));
  }
  fprintf(stream, "%s on ", format_duration(get_monotonic_seconds() - session->start_time).text);
  for (const char *const *device = result->devices; *device; device++) {
    fprintf(stream, "%s%s", *device, device[1] ? ", " : "\n");
  }
  if (session->arguments.verbose) {
    fprintf(stream, "Seconds: read %.3f, compile %.3f, fit %.3f\n", task->read_seconds,
            result->compile_seconds, result->fit_seconds);
  }
}

/* Adds a column of values[i * stride], with enough decimals to distinguish them. */
static void add_numbers(grid *grid, const char *heading, const double *values, int64_t stride) {
  int64_t count = grid->line_count - 1;
  double low = INFINITY, high = -INFINITY;
  for (int64_t i = 0; i < count; i++) {
    low = fmin(low, values[i * stride]);
    high = fmax(high, values[i * stride]);
  }
  double size = fmax(fabs(low), fabs(high));
  double detail = high > low ? fmax(fmin(high - low, size), 1e-12 * size) : size;
  bool usable = detail > 0 && isfinite(size);
  int decimals = usable ? (int)fmax(0, 3 - floor(log10(detail))) : 0;
  int digits = usable ? 4 + (int)log10(size / detail) : 4;

  grid_add(grid, "%s", heading);
  for (int64_t i = 0; i < count; i++) {
    double value = values[i * stride];
    if (isnan(value)) {
      grid_add(grid, "-");
    } else if (size < 1e6 && decimals <= 6) {
      grid_add(grid, "%.*f", decimals, value);
    } else {
      grid_add(grid, "%s", format_number(value, digits).text);
    }
  }
}

static void add_sizes(grid *grid, const centrik_result *result) {
  int64_t displayed = grid->line_count - 1;
  grid_add(grid, "rows");
  for (int64_t i = 0; i < displayed; i++) grid_add(grid, "%" PRId64, result->sizes[i]);
  grid_add(grid, "share");
  for (int64_t i = 0; i < displayed; i++) {
    grid_add(grid, "%.1f%%", 100 * (double)result->sizes[i] / (double)result->rows);
  }
}

/* Loads keep their digits, so that none seems to be past a bound. */
static void add_loads(grid *grid, const task *task) {
  const double *loads = task->result->loads;
  int64_t displayed = grid->line_count - 1;
  grid_add(grid, "load");
  for (int64_t i = 0; i < displayed; i++) grid_add(grid, "%.10g", loads[i]);
  if (task->options.max_size == 0) return;
  grid_add(grid, "of capacity");
  for (int64_t i = 0; i < displayed; i++)
    grid_add(grid, "%.1f%%", 100 * loads[i] / task->options.max_size);
}

/* Adds a column of `texts` if it is not NULL, else of `numbers` if that is not NULL, else of
 * indices. */
static void add_names(grid *grid, const char *heading, const char *const *texts,
                      const int64_t *numbers) {
  grid_add(grid, "%s", heading);
  for (int64_t i = 0; i < grid->line_count - 1; i++) {
    if (texts) {
      grid_add(grid, "%s", texts[i]);
    } else {
      grid_add(grid, "%" PRId64, numbers ? numbers[i] : i);
    }
  }
}

static centrik_status add_spreads(grid *grid, const task *task) {
  const spreads *spreads = &task->spreads;
  int64_t displayed = grid->line_count - 1;
  double *means = NULL, *farthest = NULL;
  ALLOCATE(grid->arena, means, displayed);
  ALLOCATE(grid->arena, farthest, displayed);
  for (int64_t i = 0; i < displayed; i++) {
    means[i] = spreads->weights[i] > 0 ? spreads->distance_sums[i] / spreads->weights[i] : NAN;
    farthest[i] = spreads->weights[i] > 0 ? spreads->max_distances[i] : NAN;
  }
  if (task->session->arguments.weights) add_numbers(grid, "weight", spreads->weights, 1);
  add_numbers(grid, "spread", means, 1);
  add_numbers(grid, "farthest", farthest, 1);
  return CENTRIK_OK;
}

static centrik_status add_center_names(grid *grid, const task *task) {
  const char *heading = task->kind == TABLE_EDGES ? "node" : "id";
  if (task->kind == TABLE_MATRIX) heading = "site";
  const char *row_heading = task->site_table ? "site" : "center row";
  bool has_numbers = task->center_rows && (task_has_coordinates(task) || !task->center_ids);
  if (has_numbers)
    add_names(grid, task_has_coordinates(task) ? row_heading : heading, NULL, task->center_rows);
  if (task->center_ids) add_names(grid, heading, task->center_ids, NULL);
  if (!task->center_rows || task->center_ids) return CENTRIK_OK;
  captions captions;
  TRY(captions_read(grid->arena, task_get_site_table(task)->reader, task->center_rows,
                    grid->line_count - 1, &captions));
  for (int i = 0; i < captions.column_count; i++)
    add_names(grid, captions.headings[i], captions.texts[i], NULL);
  return CENTRIK_OK;
}

static void add_categories(grid *grid, const task *task, const char *heading, int64_t column,
                           const double *values) {
  grid_add(grid, "%s", heading);
  for (int64_t i = 0; i < grid->line_count - 1; i++, values += task->result->columns) {
    const char *name = encoding_decode_category(&task->table.report->encoding, column, values);
    grid_add(grid, "%s", name ? name : "-");
  }
}

static void add_centers(grid *grid, const task *task, int64_t displayed_columns) {
  const column_set *columns = get_input_columns(task->table.report);
  const encoding *encoding = &task->table.report->encoding;
  const double *values = task->result->centers;
  for (int64_t column = 0; column < displayed_columns;
       values += encoding_get_width(encoding, column++)) {
    char numbered[64];
    snprintf(numbered, sizeof numbered, "column %s", columns->names[column]);
    const char *heading = columns->has_header ? columns->names[column] : numbered;
    if (encoding_get_dictionary(encoding, column)) {
      add_categories(grid, task, heading, column, values);
    } else {
      add_numbers(grid, heading, values, task->result->columns);
    }
  }
}

static void print_legend(const task *task, FILE *stream, int64_t clusters, int64_t columns) {
  const centrik_result *result = task->result;
  if (task->spreads.weights || columns > 0 || clusters < result->k) fputc('\n', stream);
  if (task->spreads.weights) {
    fprintf(stream, "spread, farthest: mean and largest distance to the center%s.\n",
            task->is_standardized ? ", standardized" : "");
  }
  if (columns > 0) fputs("The input's columns show each center, in the input's units.\n", stream);
  if (clusters < result->k) {
    int64_t minimum = result->rows, maximum = 0;
    for (int64_t i = 0; result->sizes && i < result->k; i++) {
      minimum = min_int64(minimum, result->sizes[i]);
      maximum = max_int64(maximum, result->sizes[i]);
    }
    fprintf(stream, "Showing %" PRId64 " of %" PRId64 " clusters", clusters, result->k);
    if (result->sizes)
      fprintf(stream, ", which have %" PRId64 " to %" PRId64 " rows", minimum, maximum);
    fputs("; --verbose shows all.\n", stream);
  }
  int64_t column_count = get_input_columns(task->table.report)->count;
  if (columns > 0 && columns < column_count) {
    fprintf(stream, "Showing %" PRId64 " of %" PRId64 " columns; --centers FILE saves all.\n",
            columns, column_count);
  }
}

static centrik_status print_k_range(const task *task, FILE *stream) {
  const centrik_tried_k *tried = task->result->tried;
  int64_t count = task->result->tried_count;
  grid grid;
  TRY(grid_create(&task->session->arena, count, 3, &grid));
  grid_add(&grid, "k");
  for (int64_t i = 0; i < count; i++) grid_add(&grid, "%" PRId64, tried[i].k);
  grid_add(&grid, "objective");
  for (int64_t i = 0; i < count; i++)
    grid_add(&grid, "%s", format_number(tried[i].objective, 6).text);
  grid_add(&grid, "silhouette");
  for (int64_t i = 0; i < count; i++) grid_add(&grid, "%.4f", tried[i].silhouette);
  return grid_print(&grid, stream);
}

int64_t count_listed_clusters(const task *task) {
  return task->session->arguments.verbose ? task->result->k
                                          : min_int64(task->result->k, MAX_LISTED_CLUSTERS);
}

centrik_status summary_print(const task *task, FILE *stream) {
  const centrik_result *result = task->result;
  int64_t clusters = count_listed_clusters(task);
  int64_t columns = get_input_columns(task->table.report)->count;
  if (columns > MAX_LISTED_COLUMNS) columns = TRUNCATED_COLUMN_COUNT;
  if (!result->centers || !task_has_coordinates(task)) columns = 0;
  if (matrix_is_sparse(&task->table.matrix) && columns < task->table.matrix.columns) columns = 0;

  grid grid;
  TRY(grid_create(&task->session->arena, clusters, MAX_STATISTIC_COLUMNS + columns, &grid));
  add_names(&grid, "cluster", task->label_names, NULL);
  if (result->sizes) add_sizes(&grid, result);
  if (result->loads) add_loads(&grid, task);
  if (task->spreads.weights) TRY(add_spreads(&grid, task));
  TRY(add_center_names(&grid, task));
  add_centers(&grid, task, columns);

  print_counts(result, stream);
  if (task->label_names) {
    print_scores(result->scores, stream);
  } else if (!task->options.centers_only) {
    print_objective(task, stream);
  }
  print_run(task, stream);
  if (result->tried_count > 0) TRY(print_k_range(task, stream));
  TRY(grid_print(&grid, stream));
  print_legend(task, stream, clusters, columns);
  if (task->profiles) print_cluster_profiles(task->profiles, task->label_names, stream);
  return CENTRIK_OK;
}

static void add_group_sizes(grid *grid, centrik_result *const *results) {
  enum { MAX_LISTED_SIZES = 8 };
  grid_add(grid, "sizes");
  for (int64_t i = 0; i < grid->line_count - 1; i++) {
    char text[MAX_LISTED_SIZES * 24] = "";
    int length = 0;
    for (int64_t j = 0; j < min_int64(results[i]->k, MAX_LISTED_SIZES); j++) {
      length += snprintf(text + length, sizeof text - (size_t)length, "%s%" PRId64, j ? " " : "",
                         results[i]->sizes[j]);
    }
    grid_add(grid, "%s%s", text, results[i]->k > MAX_LISTED_SIZES ? " ..." : "");
  }
}

centrik_status summary_print_groups(const task *task, FILE *stream) {
  enum { MAX_COLUMN_COUNT = 6 };
  const grouped_fit *fit = task->grouped_fit;
  centrik_result *const *results = fit->results;
  int64_t count = fit->groups.count;
  int64_t listed = task->session->arguments.verbose ? count : min_int64(count, MAX_LISTED_CLUSTERS);
  grid grid;
  TRY(grid_create(&task->session->arena, listed, MAX_COLUMN_COUNT, &grid));
  add_names(&grid, "group", fit->groups.names, NULL);
  grid_add(&grid, "rows");
  for (int64_t i = 0; i < listed; i++) grid_add(&grid, "%" PRId64, results[i]->rows);
  grid_add(&grid, "clusters");
  for (int64_t i = 0; i < listed; i++) grid_add(&grid, "%" PRId64, results[i]->k);
  if (!task->options.centers_only) {
    grid_add(&grid, "objective");
    for (int64_t i = 0; i < listed; i++)
      grid_add(&grid, "%s", format_number(results[i]->objective, 6).text);
    add_group_sizes(&grid, results);
  }
  if (task->options.last_k) {
    grid_add(&grid, "silhouette");
    for (int64_t i = 0; i < listed; i++) grid_add(&grid, "%.4f", get_best_silhouette(results[i]));
  }

  fprintf(stream, "%" PRId64 " group%s, with ", count, get_plural_suffix(count));
  print_counts(task->result, stream);
  if (!task->options.centers_only) print_objective(task, stream);
  print_run(task, stream);
  TRY(grid_print(&grid, stream));
  if (listed < count)
    fprintf(stream, "\nShowing %" PRId64 " of %" PRId64 " groups; --verbose shows all.\n", listed,
            count);
  return CENTRIK_OK;
}
