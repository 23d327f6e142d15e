#include "diagnostics/reference_checks.h"

#include "data/input/matrix.h"
#include "diagnostics/each_device.h"
#include "ops/bounds/cheapest_centers.h"
#include "ops/kmeans/cluster_costs.h"

#include <string.h>

#define RELATIVE_TOLERANCE 1e-5 /* well above the rounding error of single precision */

static double get_value(const test_case *test_case, int64_t row, int64_t column) {
  if (matrix_is_sparse(&test_case->rows)) return get_sparse_value(&test_case->rows, row, column);
  return matrix_get_entry(&test_case->rows, row, column);
}

static double compute_distance(const test_case *test_case, int64_t row, int64_t other) {
  double sum_of_squares = 0;
  double absolute_sum = 0;
  double max_difference = 0;
  double mismatch_count = 0;
  double exclusive_count = 0;
  double union_count = 0;
  double clipped_sum = 0; /* Gower's distance, with ranges of 1 */
  double common_count = 0;
  for (int64_t j = 0; j < test_case->rows.columns; j++) {
    double a = get_value(test_case, row, j);
    double b = get_value(test_case, other, j);
    sum_of_squares += (a - b) * (a - b);
    absolute_sum += fabs(a - b);
    max_difference = fmax(max_difference, fabs(a - b));
    mismatch_count += a != b;
    exclusive_count += (a != 0) != (b != 0);
    union_count += a != 0 || b != 0;
    clipped_sum += isnan(a - b) ? 0 : fmin(fabs(a - b), 1);
    common_count += !isnan(a - b);
  }
  const double distances[] = {
      [CENTRIK_METRIC_EUCLIDEAN] = sqrt(sum_of_squares),
      [CENTRIK_METRIC_MANHATTAN] = absolute_sum,
      [CENTRIK_METRIC_CHEBYSHEV] = max_difference,
      [CENTRIK_METRIC_HAMMING] = mismatch_count / (double)test_case->rows.columns,
      [CENTRIK_METRIC_JACCARD] = exclusive_count / fmax(union_count, 1),
      [CENTRIK_METRIC_GOWER] = common_count ? clipped_sum / common_count : 1};
  return distances[test_case->options.metric];
}

static centrik_status expect_close(const test_case *test_case, const char *quantity, double actual,
                                   double expected) {
  if (fabs(actual - expected) <= RELATIVE_TOLERANCE * fabs(expected)) return CENTRIK_OK;
  return FAIL(&test_case->context->error_state, CENTRIK_ERROR_DEVICE,
              "%s is %.9g and should be %.9g", quantity, actual, expected);
}

static void free_result(void *result) {
  centrik_result_free(result);
}

static centrik_status run_fit(test_case *test_case, fit_fn *solve, centrik_result **result) {
  TRY(solve(test_case->context, &test_case->rows, &test_case->options, result));
  TRY(arena_defer(&test_case->job->arena, free_result, *result));
  return expect_close(test_case, "the number of clusters", (double)(*result)->k,
                      (double)test_case->options.k);
}

/* Centers that are rows ----------------------------------------------------------------------- */

typedef struct nearest {
  int label;
  double distance;
  double second_distance;
} nearest;

static void add_candidate(nearest *best, int label, double distance) {
  best->second_distance = fmin(best->second_distance, fmax(distance, best->distance));
  if (distance < best->distance) *best = (nearest){label, distance, best->second_distance};
}

/* A NULL `sites` stands for the first k rows. */
static nearest find_nearest(const test_case *test_case, int64_t row, const int64_t *sites,
                            int64_t k) {
  nearest best = {0, INFINITY, INFINITY};
  for (int label = 0; label < k; label++)
    add_candidate(&best, label, compute_distance(test_case, row, sites ? sites[label] : label));
  return best;
}

static double compute_objective(const test_case *test_case, const int64_t *sites,
                                centrik_objective objective) {
  double total = 0;
  for (int64_t row = 0; row < test_case->rows.rows; row++) {
    double distance = find_nearest(test_case, row, sites, test_case->options.k).distance;
    if (objective == CENTRIK_OBJECTIVE_SQUARES) distance *= distance;
    total = objective == CENTRIK_OBJECTIVE_LARGEST ? fmax(total, distance) : total + distance;
  }
  return total;
}

static centrik_status expect_nearest(const test_case *test_case, const centrik_result *result,
                                     centrik_objective objective) {
  for (int64_t row = 0; row < test_case->rows.rows; row++) {
    nearest best = find_nearest(test_case, row, result->center_rows, test_case->options.k);
    TRY(expect_close(test_case, "a label", result->labels[row], best.label));
  }
  return expect_close(test_case, "the objective", result->objective,
                      compute_objective(test_case, result->center_rows, objective));
}

static centrik_matrix get_first_rows_as_centers(const test_case *test_case) {
  centrik_matrix centers = test_case->rows;
  centers.rows = test_case->options.k;
  return centers;
}

centrik_status check_distances(test_case *test_case) {
  centrik_matrix centers = get_first_rows_as_centers(test_case);
  double *table = NULL;
  ALLOCATE(&test_case->job->arena, table, test_case->rows.rows * centers.rows);
  TRY(centrik_transform(test_case->context, &test_case->rows, &centers, &test_case->options,
                        table));
  for (int64_t i = 0; i < test_case->rows.rows * centers.rows; i++) {
    TRY(expect_close(test_case, "a distance", table[i],
                     compute_distance(test_case, i / centers.rows, i % centers.rows)));
  }
  return CENTRIK_OK;
}

centrik_status check_labels(test_case *test_case) {
  double *zeros = NULL;
  double *ones = NULL;
  ALLOCATE(&test_case->job->arena, zeros, test_case->rows.columns);
  ALLOCATE(&test_case->job->arena, ones, test_case->rows.columns);
  for (int64_t j = 0; j < test_case->rows.columns; j++) ones[j] = 1;
  centrik_frame transform = {test_case->precision, zeros, ones};
  centrik_options options = test_case->options;
  options.frame = &transform;
  centrik_matrix centers = get_first_rows_as_centers(test_case);
  centrik_result *result = NULL;
  TRY(centrik_predict(test_case->context, &test_case->rows, &centers, &options, &result));
  TRY(arena_defer(&test_case->job->arena, free_result, result));
  bool has_means =
      centrik_choice_is_supported("kmeans", CENTRIK_CHOICE_METRIC, (int)options.metric);
  return expect_nearest(test_case, result,
                        has_means ? CENTRIK_OBJECTIVE_SQUARES : CENTRIK_OBJECTIVE_SUM);
}

centrik_status check_neighbors(test_case *test_case) {
  enum { NEIGHBOR_COUNT = 2 };
  centrik_matrix centers = get_first_rows_as_centers(test_case);
  centrik_result *result = NULL;
  test_case->options.neighbor_count = NEIGHBOR_COUNT;
  TRY(centrik_predict(test_case->context, &test_case->rows, &centers, &test_case->options,
                      &result));
  TRY(arena_defer(&test_case->job->arena, free_result, result));
  for (int64_t row = 0; row < test_case->rows.rows; row++) {
    int64_t entry = row * NEIGHBOR_COUNT + 1;
    double expected = find_nearest(test_case, row, NULL, centers.rows).second_distance;
    TRY(expect_close(test_case, "the second smallest distance", result->neighbor_distances[entry],
                     expected));
    TRY(expect_close(test_case, "the distance to the second nearest center",
                     compute_distance(test_case, row, result->neighbor_labels[entry]), expected));
  }
  return expect_nearest(test_case, result, CENTRIK_OBJECTIVE_SQUARES);
}

/* These costs only guide a search, so no fit would reveal that they are wrong. */
centrik_status check_cluster_costs(test_case *test_case) {
  int k = (int)test_case->options.k;
  dataset *dataset = NULL;
  partition *partition = NULL;
  cluster_costs costs;
  double total = compute_objective(test_case, NULL, CENTRIK_OBJECTIVE_SQUARES);
  TRY(load_with_centers(test_case->job, test_case->context->devices,
                        test_case->context->optimizations, &test_case->rows, k, &dataset));
  TRY(partition_create(dataset, k, LABELS_AND_MEANS, &partition));
  cluster_costs_request(partition, total);
  TRY(partition_assign(partition, dataset->store->given_centers, k));
  TRY(cluster_costs_create(partition, &costs));
  TRY(cluster_costs_measure(&costs, partition));
  for (int label = 0; label < k; label++) {
    double error = 0;
    double utility = 0;
    for (int64_t row = 0; row < test_case->rows.rows; row++) {
      nearest best = find_nearest(test_case, row, NULL, k);
      if (best.label != label) continue;
      error += best.distance * best.distance;
      utility += best.second_distance * best.second_distance - best.distance * best.distance;
    }
    TRY(expect_close(test_case, "a cluster's cost", costs.errors[label], error));
    TRY(expect_close(test_case, "the cost of removing a cluster", costs.utilities[label], utility));
  }
  return CENTRIK_OK;
}

/* The prices are distinct multiples of 1/64, so no keys of these integer rows tie. */
centrik_status check_cheapest_centers(test_case *test_case) {
  int k = (int)test_case->options.k;
  dataset *dataset = NULL;
  cheapest_centers finder;
  double *prices = NULL;
  int32_t *labels = NULL;
  TRY(load_with_centers(test_case->job, test_case->context->devices,
                        test_case->context->optimizations, &test_case->rows, k, &dataset));
  ALLOCATE(dataset->arena, prices, k);
  ALLOCATE(dataset->arena, labels, dataset->row_count);
  for (int i = 0; i < k; i++) prices[i] = (i % 5) * 20 + i / 64.0;
  TRY(cheapest_centers_init(&finder, dataset, k));
  TRY(find_cheapest_centers(&finder, dataset->store->given_centers, prices, labels));
  for (int64_t row = 0; row < dataset->row_count; row++) {
    nearest best = {0, INFINITY, INFINITY};
    for (int label = 0; label < k; label++) {
      double distance = compute_distance(test_case, row, label);
      add_candidate(&best, label, round(distance * distance) + prices[label]);
    }
    TRY(expect_close(test_case, "a cheapest center", labels[row], best.label));
    TRY(expect_close(test_case, "the gap to the next cheapest center", finder.gaps[row],
                     best.second_distance - best.distance));
  }
  return CENTRIK_OK;
}

/* PAM must end where no single swap lowers the objective. */
centrik_status check_swaps(test_case *test_case) {
  centrik_result *result = NULL;
  int64_t *sites = NULL;
  test_case->options.algorithm = CENTRIK_ALGORITHM_PAM;
  test_case->options.init = CENTRIK_INIT_RANDOM;
  TRY(run_fit(test_case, centrik_kmedoids, &result));
  TRY(expect_nearest(test_case, result, CENTRIK_OBJECTIVE_SUM));
  ALLOCATE(&test_case->job->arena, sites, result->k);
  double best = INFINITY;
  for (int64_t swap = 0; swap < result->k * test_case->rows.rows; swap++) {
    memcpy(sites, result->center_rows, (size_t)result->k * sizeof *sites);
    sites[swap % result->k] = swap / result->k;
    best = fmin(best, compute_objective(test_case, sites, CENTRIK_OBJECTIVE_SUM));
  }
  return expect_close(test_case, "the objective after the last swap", result->objective, best);
}

static centrik_status expect_farthest_first(const test_case *test_case,
                                            const centrik_result *result) {
  for (int64_t selected_count = 0; selected_count < result->k; selected_count++) {
    int64_t farthest = 0;
    double max_distance = 0;
    for (int64_t row = 0; row < test_case->rows.rows; row++) {
      double distance = find_nearest(test_case, row, result->center_rows, selected_count).distance;
      if (distance > max_distance) farthest = row;
      max_distance = fmax(max_distance, distance);
    }
    TRY(expect_close(test_case, "the farthest row", (double)result->center_rows[selected_count],
                     (double)farthest));
  }
  return CENTRIK_OK;
}

centrik_status check_farthest_first(test_case *test_case) {
  centrik_result *result = NULL;
  TRY(run_fit(test_case, centrik_kcenter, &result));
  TRY(expect_farthest_first(test_case, result));
  return expect_nearest(test_case, result, CENTRIK_OBJECTIVE_LARGEST);
}

/* Samples a batch of two problems, and returns the result of the second: `rows`. */
static centrik_status sample_in_batch(centrik_context *context, const centrik_matrix *rows,
                                      const centrik_options *options, centrik_result **result) {
  centrik_matrix problems[] = {*rows, *rows};
  centrik_result *results[2];
  problems[0].rows = options->k;
  TRY(centrik_farthest_points_batch(context, problems, 2, options, results));
  centrik_result_free(results[0]);
  *result = results[1];
  return CENTRIK_OK;
}

centrik_status check_batched_sampling(test_case *test_case) {
  centrik_result *result = NULL;
  TRY(run_fit(test_case, sample_in_batch, &result));
  return expect_farthest_first(test_case, result);
}

/* Centers that are means ---------------------------------------------------------------------- */

static void compute_means(const test_case *test_case, const int32_t *labels, double *means) {
  int64_t columns = test_case->rows.columns;
  for (int64_t i = 0; i < test_case->options.k * columns; i++) {
    double sum = 0;
    double size = 0;
    for (int64_t row = 0; row < test_case->rows.rows; row++) {
      if (labels[row] != i / columns) continue;
      sum += get_value(test_case, row, i % columns);
      size++;
    }
    means[i] = sum / size;
  }
}

/* Sets each row's label to its nearest mean, and returns the objective. */
static double assign_to_means(const test_case *test_case, const double *means, int32_t *labels) {
  double total = 0;
  for (int64_t row = 0; row < test_case->rows.rows; row++) {
    double min_distance = INFINITY;
    for (int label = 0; label < test_case->options.k; label++) {
      double sum_of_squares = 0;
      for (int64_t j = 0; j < test_case->rows.columns; j++) {
        double difference =
            get_value(test_case, row, j) - means[label * test_case->rows.columns + j];
        sum_of_squares += difference * difference;
      }
      if (sum_of_squares < min_distance) labels[row] = label;
      min_distance = fmin(min_distance, sum_of_squares);
    }
    total += min_distance;
  }
  return total;
}

/* Runs Lloyd's algorithm from `labels` to convergence, and compares `result` with the outcome. */
static centrik_status expect_lloyd_fixed_point(test_case *test_case, const centrik_result *result,
                                               int32_t *labels) {
  double *means = NULL;
  ALLOCATE(&test_case->job->arena, means, test_case->options.k * test_case->rows.columns);
  double objective = INFINITY;
  double previous_objective = 0;
  do {
    previous_objective = objective;
    compute_means(test_case, labels, means);
    objective = assign_to_means(test_case, means, labels);
  } while (objective < previous_objective);
  for (int64_t row = 0; row < test_case->rows.rows; row++) {
    TRY(expect_close(test_case, "a label", result->labels[row], labels[row]));
  }
  return expect_close(test_case, "the objective", result->objective, objective);
}

static centrik_status assign_round_robin(test_case *test_case, int32_t **labels) {
  ALLOCATE(&test_case->job->arena, *labels, test_case->rows.rows);
  for (int64_t row = 0; row < test_case->rows.rows; row++) {
    (*labels)[row] = (int32_t)(row % test_case->options.k);
  }
  return CENTRIK_OK;
}

centrik_status check_lloyd(test_case *test_case) {
  centrik_result *result = NULL;
  int32_t *labels = NULL;
  test_case->options.init = CENTRIK_INIT_ROUND_ROBIN;
  TRY(assign_round_robin(test_case, &labels));
  TRY(run_fit(test_case, centrik_kmeans, &result));
  return expect_lloyd_fixed_point(test_case, result, labels);
}

/* The host does not reproduce the random sampling. The result must be a fixed point of Lloyd's
 * algorithm, and equal that of a fit with no optimization. */
centrik_status check_seeding(test_case *test_case) {
  centrik_result *result = NULL;
  centrik_result *unoptimized = NULL;
  int32_t *labels = NULL;
  test_case->options.init = CENTRIK_INIT_KMEANS_PP;
  TRY(run_fit(test_case, centrik_kmeans, &result));
  test_case->context->optimizations = force_only_optimizations(
      test_case->context->optimizations.always & OPTIMIZATION_OPTIMIZED_BUILD);
  TRY(run_fit(test_case, centrik_kmeans, &unoptimized));
  ALLOCATE(&test_case->job->arena, labels, test_case->rows.rows);
  memcpy(labels, unoptimized->labels, (size_t)test_case->rows.rows * sizeof *labels);
  return expect_lloyd_fixed_point(test_case, result, labels);
}

static double compute_mean_distance(const test_case *test_case, const int32_t *labels, int64_t row,
                                    int label) {
  double sum = 0;
  double other_count = 0;
  for (int64_t other = 0; other < test_case->rows.rows; other++) {
    if (other == row || labels[other] != label) continue;
    sum += compute_distance(test_case, row, other);
    other_count++;
  }
  return sum / other_count;
}

centrik_status check_silhouette(test_case *test_case) {
  centrik_result *result = NULL;
  int32_t *labels = NULL;
  TRY(assign_round_robin(test_case, &labels));
  TRY(centrik_score(test_case->context, &test_case->rows, labels, &test_case->options, &result));
  TRY(arena_defer(&test_case->job->arena, free_result, result));
  double sum = 0;
  for (int64_t row = 0; row < test_case->rows.rows; row++) {
    double own_distance = compute_mean_distance(test_case, labels, row, labels[row]);
    double next_distance = INFINITY;
    for (int label = 0; label < test_case->options.k; label++) {
      if (label != labels[row])
        next_distance = fmin(next_distance, compute_mean_distance(test_case, labels, row, label));
    }
    sum += (next_distance - own_distance) / fmax(next_distance, own_distance);
  }
  return expect_close(test_case, "the silhouette", result->scores->silhouette,
                      sum / (double)test_case->rows.rows);
}
