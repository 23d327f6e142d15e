#include "cli/task/profile_statistics.h"

#include "base/numbers.h"
#include "base/sparse_matrix.h"
#include "cli/report/profiles.h"
#include "cli/task/term_profiles.h"

#include <string.h>

enum {
  CHUNK_VALUES = 1 << 15,
  SAMPLE_VALUES = 1 << 21,
  MIN_SAMPLE_ROWS = 1024,
  MAX_SAMPLE_ROWS = 20000,
  MIN_CLUSTER_SAMPLE_ROWS = 128
};

/* The largest standard deviation of a share. With its own, a rare category would outrank all. */
#define CATEGORY_SCALE 0.5

/* Welford's weighted moments of the values that a column has. */
typedef struct moments {
  double weight, mean, squares;
} moments;

/* The rows are grouped by listed cluster; one more group has all of them. */
typedef struct profiler {
  const task *task;
  const int32_t *labels;
  int64_t cluster_count, feature_count;
  /* For each matrix column, and the end: its first feature. Category codes have one for each name.
   */
  int64_t *first_features;
  bool *has_non_boolean;    /* for each matrix column */
  double *sample_fractions; /* for each group */
  moments *column_moments;  /* [group][matrix column] */
  double *feature_means;    /* [group][feature]; at first, the weight of each category code */
} profiler;

typedef struct sampled_row {
  int64_t index;
  bool is_in_cluster_sample, is_in_overall_sample;
} sampled_row;

/* Returns NULL unless matrix column `column` has category codes. */
static const centrik_dictionary *get_code_dictionary(const task *task, int64_t column) {
  const encoding *encoding = &task->table.report->encoding;
  return encoding->is_one_hot ? NULL : encoding_get_dictionary(encoding, column);
}

static void add_row(profiler *profiler, int64_t group, const double *values, double weight) {
  int64_t column_count = profiler->task->table.matrix.columns;
  for (int64_t j = 0; j < column_count; j++) {
    moments *moments = &profiler->column_moments[group * column_count + j];
    double value = values[j], difference = value - moments->mean;
    if (isnan(value)) continue;
    moments->weight += weight;
    moments->mean += difference * (weight / moments->weight);
    moments->squares += weight * difference * (value - moments->mean);
    profiler->has_non_boolean[j] |= value != 0 && value != 1;
    const centrik_dictionary *dictionary = get_code_dictionary(profiler->task, j);
    if (dictionary && value < (double)dictionary->count)
      profiler->feature_means[group * profiler->feature_count + profiler->first_features[j] +
                              (int64_t)value] += weight;
  }
}

/* Collective. Each rank reads its own rows, and all add them in the same order. */
static centrik_status add_rows(profiler *profiler, const sampled_row *rows, int64_t count,
                               double *values) {
  const table *table = &profiler->task->table;
  int64_t column_count = table->matrix.columns;
  size_t bytes = (size_t)(count * column_count) * sizeof *values;
  memset(values, 0, bytes);
  for (int64_t i = 0; i < count; i++) {
    int64_t local_row = rows[i].index - table->local_first_row;
    if (is_valid_index(local_row, table->local.rows))
      TRY(fetch_rows_as_doubles(&table->local, local_row, 1, values + i * column_count));
  }
  TRY(comm_merge_bytes(profiler->task->session->communicator, values, bytes));
  for (const sampled_row *row = rows; row < rows + count; row++, values += column_count) {
    double weight = table->weights ? table->weights[row->index] : 1;
    if (weight == 0) continue;
    if (row->is_in_cluster_sample) add_row(profiler, profiler->labels[row->index], values, weight);
    if (row->is_in_overall_sample) add_row(profiler, profiler->cluster_count, values, weight);
  }
  return CENTRIK_OK;
}

/* A group samples the rows at which the golden-ratio sequence is under its fraction. That spreads
 * them evenly, and does not alias with periodic data. */
static centrik_status add_sampled_rows(arena *arena, profiler *profiler) {
  const centrik_matrix *matrix = &profiler->task->table.matrix;
  const double *fractions = profiler->sample_fractions;
  int64_t capacity = ceil_divide(CHUNK_VALUES, matrix->columns), count = 0;
  sampled_row *rows = NULL;
  double *values = NULL;
  ALLOCATE(arena, rows, capacity);
  ALLOCATE(arena, values, capacity * matrix->columns);
  for (int64_t row = 0; row < matrix->rows; row++) {
    double key = (double)(int64_t)((uint64_t)row * UINT64_C(0x9E3779B97F4A7C15) >> 11) * 0x1p-53;
    int32_t label = profiler->labels[row];
    rows[count] =
        (sampled_row){row, is_valid_index(label, profiler->cluster_count) && key < fractions[label],
                      key < fractions[profiler->cluster_count]};
    count += rows[count].is_in_cluster_sample || rows[count].is_in_overall_sample;
    if (count < capacity) continue;
    TRY(add_rows(profiler, rows, count, values));
    count = 0;
  }
  return count ? add_rows(profiler, rows, count, values) : CENTRIK_OK;
}

static centrik_status profiler_init(arena *arena, profiler *profiler) {
  const task *task = profiler->task;
  const centrik_matrix *matrix = &task->table.matrix;
  int64_t cluster_count = profiler->cluster_count;
  ALLOCATE(arena, profiler->first_features, matrix->columns + 1);
  for (int64_t j = 0; j < matrix->columns; j++) {
    const centrik_dictionary *dictionary = get_code_dictionary(task, j);
    profiler->feature_count += dictionary ? dictionary->count : 1;
    profiler->first_features[j + 1] = profiler->feature_count;
  }
  ALLOCATE(arena, profiler->has_non_boolean, matrix->columns);
  ALLOCATE(arena, profiler->sample_fractions, cluster_count + 1);
  ALLOCATE(arena, profiler->column_moments, (cluster_count + 1) * matrix->columns);
  ALLOCATE(arena, profiler->feature_means, (cluster_count + 1) * profiler->feature_count);
  int64_t sample_rows =
      clamp_int64(SAMPLE_VALUES / matrix->columns, MIN_SAMPLE_ROWS, MAX_SAMPLE_ROWS);
  int64_t cluster_rows = matrix->rows <= sample_rows
                             ? sample_rows
                             : max_int64(sample_rows / cluster_count, MIN_CLUSTER_SAMPLE_ROWS);
  for (int64_t i = 0; i < cluster_count; i++)
    profiler->sample_fractions[i] =
        (double)cluster_rows / (double)max_int64(task->result->sizes[i], 1);
  profiler->sample_fractions[cluster_count] = (double)sample_rows / (double)matrix->rows;
  return CENTRIK_OK;
}

/* Completes profiler->feature_means. */
static void compute_feature_means(profiler *profiler) {
  int64_t column_count = profiler->task->table.matrix.columns;
  for (int64_t i = 0; i < (profiler->cluster_count + 1) * column_count; i++) {
    int64_t column = i % column_count;
    moments moments = profiler->column_moments[i];
    double *means = profiler->feature_means + i / column_count * profiler->feature_count;
    bool has_codes = get_code_dictionary(profiler->task, column) != NULL;
    for (int64_t j = profiler->first_features[column]; j < profiler->first_features[column + 1];
         j++)
      means[j] = moments.weight == 0 ? NAN : has_codes ? means[j] / moments.weight : moments.mean;
  }
}

static centrik_status describe_features(arena *arena, const profiler *profiler, feature *features) {
  const table_report *report = profiler->task->table.report;
  const column_set *columns = get_input_columns(report);
  const double *means = profiler->feature_means + profiler->cluster_count * profiler->feature_count;
  const moments *moments =
      profiler->column_moments + profiler->cluster_count * report->columns.count;
  const char *prefix = columns->has_header ? "" : "column ";
  for (int64_t column = 0, j = 0; column < columns->count;
       j += encoding_get_width(&report->encoding, column++)) {
    const centrik_dictionary *dictionary = encoding_get_dictionary(&report->encoding, column);
    for (int64_t i = 0; i < (dictionary ? dictionary->count : 1); i++, features++, means++) {
      *features = dictionary
                      ? (feature){arena_format(arena, "%s%s=%s", prefix, columns->names[column],
                                               dictionary->names[i]),
                                  FEATURE_CATEGORY, *means, CATEGORY_SCALE}
                      : (feature){arena_format(arena, "%s%s%s", prefix, columns->names[column],
                                               *prefix ? " =" : ""),
                                  profiler->has_non_boolean[j] ? FEATURE_NUMBER : FEATURE_BOOLEAN,
                                  *means, sqrt(moments[j].squares / moments[j].weight)};
      if (!features->name) return CENTRIK_ERROR_MEMORY;
    }
  }
  return CENTRIK_OK;
}

centrik_status task_compute_profiles(task *task, int64_t cluster_count) {
  arena *arena = &task->session->arena;
  profiler profiler = {task, task->given_labels ? task->given_labels : task->result->labels,
                       .cluster_count = cluster_count};
  if (!profiler.labels || task->kind > TABLE_UNIT_VECTORS || task->result->k < 2) return CENTRIK_OK;
  if (matrix_is_sparse(&task->table.matrix))
    return task_compute_term_profiles(task, profiler.labels, cluster_count);
  cluster_profiles *profiles = NULL;
  feature *features = NULL;
  TRY(profiler_init(arena, &profiler));
  TRY_SCOPED(arena, add_sampled_rows(arena, &profiler));
  compute_feature_means(&profiler);
  ALLOCATE(arena, features, profiler.feature_count);
  TRY(describe_features(arena, &profiler, features));
  ALLOCATE(arena, profiles, 1);
  *profiles =
      (cluster_profiles){cluster_count, profiler.feature_count, features, profiler.feature_means,
                         .is_sampled = profiler.sample_fractions[cluster_count] < 1};
  task->profiles = profiles;
  return CENTRIK_OK;
}
