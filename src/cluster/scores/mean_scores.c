/* The Davies-Bouldin and Calinski-Harabasz scores, which depend on the cluster means. They take two
 * passes over the rows, in row order and double precision. */
#include "cluster/scores/scores.h"

#include "base/geometry.h"
#include "base/numbers.h"
#include "data/input/matrix.h"

/* A smaller squared distance, relative to the mean's squared norm, is computed from differences. */
#define MIN_UNCANCELLED_FRACTION 0x1p-20

enum { VALUES_PER_BATCH = 1 << 15, ROWS_BETWEEN_POLLS = 1 << 10 };

/* sizes, means and scatters have entries for the non-empty clusters only. */
typedef struct cluster_statistics {
  const dataset *dataset;
  const labelled_rows *labelled;
  int64_t column_count;
  int *indices; /* by label: the index among the non-empty clusters */
  double *sizes;
  double *means;     /* relative to `origins`, and multiplied by the transform's scale */
  double *scatters;  /* the mean distance of each cluster's rows to its mean */
  double *origins;   /* each cluster's first row; subtracted so that an offset costs no precision */
  double within_sse; /* the sum of squared distances to the means */
} cluster_statistics;

typedef void row_visitor(cluster_statistics *statistics, int index, const double *point);

/* Calls `visit` with the cluster index and the shifted, scaled values of each labelled row. */
static centrik_status visit_rows(cluster_statistics *statistics, row_visitor *visit) {
  const dataset *dataset = statistics->dataset;
  int64_t column_count = statistics->column_count;
  int64_t batch_rows = ceil_divide(VALUES_PER_BATCH, column_count);
  double *batch = NULL;
  ALLOCATE(dataset->arena, batch, batch_rows * column_count);
  for (int64_t first = 0; first < dataset->row_count; first += batch_rows) {
    int64_t count = min_int64(batch_rows, dataset->row_count - first);
    TRY(matrix_read_doubles(dataset->store->matrix, first, count, batch,
                            dataset->arena->error_state));
    for (int64_t i = 0; i < count; i++) {
      int label = statistics->labelled->labels[first + i];
      if (label < 0) continue;
      double *point = batch + i * column_count;
      const double *origin = statistics->origins + statistics->indices[label] * column_count;
      for (int64_t j = 0; j < column_count; j++) {
        point[j] = (point[j] - origin[j]) * dataset->store->transform.scale[j];
      }
      visit(statistics, statistics->indices[label], point);
    }
    TRY(job_poll(dataset->execution->job));
  }
  return CENTRIK_OK;
}

static void add_to_sum(cluster_statistics *statistics, int index, const double *point) {
  double *sum = statistics->means + index * statistics->column_count;
  for (int64_t j = 0; j < statistics->column_count; j++) sum[j] += point[j];
}

static void divide_sums_by_sizes(cluster_statistics *statistics) {
  int64_t column_count = statistics->column_count;
  for (int64_t i = 0; i < statistics->labelled->cluster_count * column_count; i++)
    statistics->means[i] /= statistics->sizes[i / column_count];
}

static void add_squared_distance(cluster_statistics *statistics, int index, double squared) {
  statistics->within_sse += squared;
  statistics->scatters[index] += sqrt(squared) / statistics->sizes[index];
}

static void add_to_scatter(cluster_statistics *statistics, int index, const double *point) {
  int64_t column_count = statistics->column_count;
  add_squared_distance(
      statistics, index,
      compute_squared_distance(point, statistics->means + index * column_count, column_count));
}

/* Returns the squared distance from a sparse row to `mean`, whose squared norm is given. `values`
 * is scratch for one row. */
static double compute_sparse_squared_distance(const centrik_matrix *matrix, int64_t row,
                                              const double *mean, double squared_norm,
                                              double *values) {
  int64_t first = matrix->row_offsets[row];
  int64_t count = matrix->row_offsets[row + 1] - first;
  double squared = squared_norm;
  read_entry_values(matrix, first, count, values);
  for (int64_t i = 0; i < count; i++)
    squared += values[i] * (values[i] - 2 * mean[matrix->column_indices[first + i]]);
  if (squared >= squared_norm * MIN_UNCANCELLED_FRACTION) return squared;
  densify_rows(matrix, row, 1, values);
  widen_in_place(matrix->type, CENTRIK_FLOAT64, values, matrix->columns);
  return compute_squared_distance(values, mean, matrix->columns);
}

static void compute_sparse_means(cluster_statistics *statistics, double *values) {
  const centrik_matrix *matrix = statistics->dataset->store->matrix;
  for (int64_t row = 0; row < matrix->rows; row++) {
    int label = statistics->labelled->labels[row];
    if (label < 0) continue;
    double *sum = statistics->means + statistics->indices[label] * matrix->columns;
    int64_t first = matrix->row_offsets[row];
    int64_t count = matrix->row_offsets[row + 1] - first;
    read_entry_values(matrix, first, count, values);
    for (int64_t i = 0; i < count; i++) sum[matrix->column_indices[first + i]] += values[i];
  }
  divide_sums_by_sizes(statistics);
}

/* Fills means and scatters in time proportional to the entries. The origin is 0. */
static centrik_status compute_sparse_statistics(cluster_statistics *statistics) {
  const centrik_matrix *matrix = statistics->dataset->store->matrix;
  int64_t column_count = statistics->column_count;
  double *values = NULL;
  double *squared_norms = NULL;
  ALLOCATE(statistics->dataset->arena, values, column_count);
  ALLOCATE(statistics->dataset->arena, squared_norms, statistics->labelled->cluster_count);
  compute_sparse_means(statistics, values);
  for (int64_t i = 0; i < statistics->labelled->cluster_count * column_count; i++)
    squared_norms[i / column_count] += statistics->means[i] * statistics->means[i];
  for (int64_t row = 0; row < matrix->rows; row++) {
    int label = statistics->labelled->labels[row];
    if (label < 0) continue;
    int index = statistics->indices[label];
    add_squared_distance(statistics, index,
                         compute_sparse_squared_distance(matrix, row,
                                                         statistics->means + index * column_count,
                                                         squared_norms[index], values));
    if (row % ROWS_BETWEEN_POLLS == 0) TRY(job_poll(statistics->dataset->execution->job));
  }
  return CENTRIK_OK;
}

static centrik_status read_origins(cluster_statistics *statistics) {
  const dataset *dataset = statistics->dataset;
  const labelled_rows *labelled = statistics->labelled;
  bool *has_origin = NULL;
  ALLOCATE(dataset->arena, has_origin, labelled->k);
  ALLOCATE(dataset->arena, statistics->origins, labelled->cluster_count * statistics->column_count);
  for (int64_t row = 0; row < dataset->row_count; row++) {
    int label = labelled->labels[row];
    if (label < 0 || has_origin[label]) continue;
    has_origin[label] = true;
    double *origin = statistics->origins + statistics->indices[label] * statistics->column_count;
    TRY(matrix_read_doubles(dataset->store->matrix, row, 1, origin, dataset->arena->error_state));
  }
  return CENTRIK_OK;
}

/* Makes the means relative to one origin: in each column that of the smallest magnitude, which
 * cannot erase another's digits. */
static void move_to_common_origin(cluster_statistics *statistics) {
  int64_t column_count = statistics->column_count;
  int64_t value_count = statistics->labelled->cluster_count * column_count;
  const double *origins = statistics->origins;
  for (int64_t j = 0; j < column_count; j++) {
    double common = origins[j];
    for (int64_t i = j; i < value_count; i += column_count)
      common = fabs(origins[i]) < fabs(common) ? origins[i] : common;
    for (int64_t i = j; i < value_count; i += column_count)
      statistics->means[i] +=
          (origins[i] - common) * statistics->dataset->store->transform.scale[j];
  }
}

/* Allocates and fills the arrays of `statistics`, and sets within_sse. */
static centrik_status compute_statistics(cluster_statistics *statistics) {
  arena *arena = statistics->dataset->arena;
  const labelled_rows *labelled = statistics->labelled;
  int64_t column_count = statistics->column_count;
  ALLOCATE(arena, statistics->indices, labelled->k);
  ALLOCATE(arena, statistics->sizes, labelled->cluster_count);
  ALLOCATE(arena, statistics->scatters, labelled->cluster_count);
  ALLOCATE(arena, statistics->means, labelled->cluster_count * column_count);
  for (int label = 0, index = 0; label < labelled->k; label++) {
    statistics->indices[label] = index;
    if (labelled->sizes[label] > 0) statistics->sizes[index++] = (double)labelled->sizes[label];
  }
  if (statistics->dataset->store->sparse_rows) return compute_sparse_statistics(statistics);
  TRY(read_origins(statistics));
  TRY(visit_rows(statistics, add_to_sum));
  divide_sums_by_sizes(statistics);
  TRY(visit_rows(statistics, add_to_scatter));
  move_to_common_origin(statistics);
  return CENTRIK_OK;
}

/* As in scikit-learn, the ratio of two clusters with equal means is 0. */
static centrik_status compute_davies_bouldin(const cluster_statistics *statistics, double *score) {
  int count = statistics->labelled->cluster_count;
  int64_t column_count = statistics->column_count;
  const double *scatters = statistics->scatters;
  double *max_ratios = NULL;
  ALLOCATE(statistics->dataset->arena, max_ratios, count);
  *score = 0;
  for (int i = 0; i < count; i++) {
    for (int j = i + 1; j < count; j++) {
      double squared = compute_squared_distance(statistics->means + i * column_count,
                                                statistics->means + j * column_count, column_count);
      double ratio = squared > 0 ? (scatters[i] + scatters[j]) / sqrt(squared) : 0;
      if (ratio > max_ratios[i]) max_ratios[i] = ratio;
      if (ratio > max_ratios[j]) max_ratios[j] = ratio;
    }
    *score += max_ratios[i] / count;
    TRY(job_poll(statistics->dataset->execution->job));
  }
  return CENTRIK_OK;
}

/* As in scikit-learn, the score is 1 if within_sse is 0. */
static double compute_calinski_harabasz(const cluster_statistics *statistics) {
  int count = statistics->labelled->cluster_count;
  int64_t column_count = statistics->column_count;
  double row_count = (double)statistics->labelled->row_count;
  double between_sse = 0;
  for (int64_t j = 0; j < column_count; j++) {
    const double *means = statistics->means + j;
    double grand_mean = 0;
    for (int i = 0; i < count; i++)
      grand_mean += statistics->sizes[i] / row_count * means[i * column_count];
    for (int i = 0; i < count; i++) {
      double difference = means[i * column_count] - grand_mean;
      between_sse += statistics->sizes[i] * difference * difference;
    }
  }
  return statistics->within_sse > 0
             ? between_sse / statistics->within_sse * (row_count - count) / (count - 1)
             : 1;
}

static centrik_status compute_both_scores(cluster_statistics *statistics, centrik_scores *scores) {
  TRY(compute_statistics(statistics));
  scores->calinski_harabasz = compute_calinski_harabasz(statistics);
  return compute_davies_bouldin(statistics, &scores->davies_bouldin);
}

centrik_status compute_mean_scores(const dataset *dataset, const labelled_rows *labelled,
                                   centrik_scores *scores) {
  scores->davies_bouldin = scores->calinski_harabasz = NAN;
  if (dataset->metric->interpretation == ROWS_AS_GEOGRAPHIC || is_precomputed(dataset->metric) ||
      is_gower(dataset->metric))
    return CENTRIK_OK;
  cluster_statistics statistics = {
      .dataset = dataset, .labelled = labelled, .column_count = dataset->store->shape.point_width};
  TRY_SCOPED(dataset->arena, compute_both_scores(&statistics, scores));
  return CENTRIK_OK;
}
