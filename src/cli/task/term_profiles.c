#include "cli/task/term_profiles.h"

#include "base/numbers.h"
#include "base/sparse_matrix.h"
#include "cli/report/profiles.h"
#include "io/lines/line_reader.h"
#include "io/table/reader/reader_state.h"

static centrik_status read_lines(arena *arena, const char *path, byte_buffer *text,
                                 int64_t *line_count) {
  input_file file;
  stream *stream = NULL;
  line_reader reader;
  TRY(input_file_open(arena, path, &file));
  TRY(stream_open(arena, &file, &stream));
  TRY(line_reader_open(arena, file.name, stream, &reader));
  for (;; ++*line_count) {
    TRY(line_reader_advance(&reader));
    if (reader.is_at_end) return CENTRIK_OK;
    TRY(byte_buffer_append_string(text, reader.line.begin, field_get_length(&reader.line)));
  }
}

centrik_status task_read_terms(task *task, const char *path) {
  arena *arena = &task->session->arena;
  const source *source = task->table.reader->sources;
  if (!matrix_is_sparse(&task->table.matrix)) {
    return FAIL(arena->error_state, CENTRIK_ERROR_ARGUMENT,
                "--terms applies to sparse input, but %s is dense", source->file.name);
  }
  byte_buffer *text = NULL;
  int64_t line_count = 0;
  TRY(byte_buffer_create(arena, &text));
  TRY_SCOPED(arena, read_lines(arena, path, text, &line_count));
  if (line_count != source->schema.column_count) {
    return FAIL(arena->error_state, CENTRIK_ERROR_DATA,
                "%s has %lld terms, but %s has %lld columns", path, (long long)line_count,
                source->file.name, (long long)source->schema.column_count);
  }
  const char **lines = NULL;
  TRY(byte_buffer_list_strings(arena, text, line_count, &lines));
  ALLOCATE(arena, task->term_names, task->table.matrix.columns);
  for (int64_t column = 0; column < line_count; column++) {
    if (source->roles[column] >= 0) task->term_names[source->roles[column]] = lines[column];
  }
  return CENTRIK_OK;
}

/* Sets the weighted column means of each cluster and then of all rows, in `means`. Returns the root
 * mean square of the columns' standard deviations. `weights` is scratch space for each group. */
static double compute_means(const table *table, const int32_t *labels, int64_t cluster_count,
                            double *weights, double *means) {
  const centrik_matrix *matrix = &table->matrix;
  double *overall_means = means + cluster_count * matrix->columns, square_sum = 0;
  for (int64_t row = 0; row < matrix->rows; row++) {
    double weight = table->weights ? table->weights[row] : 1;
    bool is_listed = is_valid_index(labels[row], cluster_count);
    weights[cluster_count] += weight;
    if (is_listed) weights[labels[row]] += weight;
    for (int64_t entry = matrix->row_offsets[row]; entry < matrix->row_offsets[row + 1]; entry++) {
      int64_t column = matrix->column_indices[entry];
      double value = 0;
      read_entry_values(matrix, entry, 1, &value);
      square_sum += weight * value * value;
      overall_means[column] += weight * value;
      if (is_listed) means[labels[row] * matrix->columns + column] += weight * value;
    }
  }
  for (int64_t i = 0; i < (cluster_count + 1) * matrix->columns; i++)
    means[i] /= weights[i / matrix->columns];
  double variance_sum = square_sum / weights[cluster_count];
  for (int64_t j = 0; j < matrix->columns; j++) variance_sum -= overall_means[j] * overall_means[j];
  return sqrt(variance_sum / (double)matrix->columns);
}

/* All terms have one scale. With its own, a term that occurs once would outrank all others. */
centrik_status task_compute_term_profiles(task *task, const int32_t *labels,
                                          int64_t cluster_count) {
  arena *arena = &task->session->arena;
  const column_set *columns = &task->table.report->columns;
  double *weights = NULL, *means = NULL;
  feature *features = NULL;
  cluster_profiles *profiles = NULL;
  ALLOCATE(arena, weights, cluster_count + 1);
  ALLOCATE(arena, means, (cluster_count + 1) * columns->count);
  ALLOCATE(arena, features, columns->count);
  ALLOCATE(arena, profiles, 1);
  double scale = compute_means(&task->table, labels, cluster_count, weights, means);
  for (int64_t j = 0; j < columns->count; j++) {
    const char *name = task->term_names ? task->term_names[j]
                                        : arena_format(arena, "column %s =", columns->names[j]);
    if (!name) return CENTRIK_ERROR_MEMORY;
    features[j] = (feature){name, FEATURE_TERM, means[cluster_count * columns->count + j], scale};
  }
  *profiles = (cluster_profiles){cluster_count, columns->count, features, means, false};
  task->profiles = profiles;
  return CENTRIK_OK;
}
