/* options.outlier_count, for all three problems. */
#include "sites/cost_tables.h"

#include <math.h>

enum { COLUMNS = 2, PLANTED_ROWS = 500, NOISE_ROWS = 10 };

static fit_function *const fits[] = {centrik_kmeans, centrik_kmedoids, centrik_kcenter};

typedef struct planted_rows {
  centrik_matrix rows;
  int32_t labels[PLANTED_ROWS];
  int k;
} planted_rows;

/* Clusters of unequal sizes on a grid. The noise is scattered, or for an odd seed in two tight
 * groups.
 */
static planted_rows plant_clusters(uint64_t seed) {
  random_stream random = random_branch(seed, 0);
  planted_rows planted = {.k = (int)random_between(&random, 2, 9)};
  float *values = allocate_test_memory((int64_t)PLANTED_ROWS * COLUMNS, sizeof(float));
  for (int64_t row = 0; row < PLANTED_ROWS; row++) {
    double skewed = random_uniform(&random) * (0.6 + 0.4 * random_uniform(&random));
    int label = row < INT64_C(15) * planted.k ? (int)(row % planted.k) : (int)(skewed * planted.k);
    int grid_row = label / 3;
    double position[] = {30.0 * (label % 3), 30.0 * grid_row};
    if (row % (PLANTED_ROWS / NOISE_ROWS) == 0) {
      double angle = seed % 2 ? (double)(row % 100) : 7 * random_uniform(&random);
      double radius = seed % 2 ? 900 : 300 + 3000 * random_uniform(&random);
      position[0] = radius * cos(angle);
      position[1] = radius * sin(angle);
      label = -1;
    }
    planted.labels[row] = label;
    for (int j = 0; j < COLUMNS; j++)
      values[row * COLUMNS + j] = (float)(position[j] + 4 * random_uniform(&random));
  }
  planted.rows = wrap_floats(values, PLANTED_ROWS, COLUMNS);
  return planted;
}

static void test_planted_clusters_are_recovered(void **state) {
  (void)state;
  for (uint64_t seed = 0; seed < 10; seed++) {
    planted_rows planted = plant_clusters(seed);
    for (int problem = 0; problem < COUNT_OF(fits); problem++) {
      centrik_options options = make_options(planted.k);
      options.seed = seed;
      options.effort = seed < 2 ? CENTRIK_EFFORT_NORMAL : CENTRIK_EFFORT_QUICK;
      options.outlier_count = 0.02;
      const centrik_result *result = run_fit(get_context(""), fits[problem], planted.rows, options);
      assert_int_equal(result->outlier_count, NOISE_ROWS);
      for (int i = 0; i < PLANTED_ROWS; i++) {
        assert_int_equal(result->labels[i] < 0, planted.labels[i] < 0);
        for (int j = 0; j < i; j++)
          assert_true((result->labels[i] == result->labels[j]) ==
                      (planted.labels[i] == planted.labels[j]));
      }
    }
  }
}

static void test_row_centers_match_brute_force(void **state) {
  (void)state;
  for (uint64_t seed = 0; seed < 30; seed++) {
    random_stream random = random_branch(seed, 1);
    centrik_matrix rows = convert_to_floats(
        generate_rows(seed % 3 ? BLOBS : LATTICE, random_between(&random, 10, 24), COLUMNS, seed));
    centrik_matrix costs = tabulate_distances(CENTRIK_METRIC_EUCLIDEAN, rows, rows);
    centrik_options options = make_options(random_between(&random, 1, 3));
    options.objective = seed % 2 ? CENTRIK_OBJECTIVE_SUM : CENTRIK_OBJECTIVE_LARGEST;
    options.effort = CENTRIK_EFFORT_NORMAL;
    options.outlier_count = (double)random_between(&random, 1, 5);
    const centrik_result *result = run_fit(get_context(""), get_site_fit(options), rows, options);
    double optimum = find_table_optimum(costs, options);
    assert_consistent_result(costs, options, result);
    assert_close(result->objective, optimum, 1e-5);
    assert_true(seed % 2 ? isnan(result->lower_bound) : result->lower_bound <= optimum);
  }
}

/* The centers are the means of their inliers, and no inlier costs more than an outlier. */
static void assert_trimmed_means(centrik_matrix rows, const double *weights,
                                 const centrik_result *result) {
  double *sums = allocate_test_memory(result->k * (COLUMNS + 1), sizeof(double));
  double objective = 0, max_inlier_cost = 0, min_outlier_cost = INFINITY;
  for (int64_t row = 0; row < rows.rows; row++) {
    double cost = weights[row] * result->distances[row] * result->distances[row];
    if (result->labels[row] < 0) {
      min_outlier_cost = fmin(min_outlier_cost, cost);
      continue;
    }
    objective += cost;
    max_inlier_cost = fmax(max_inlier_cost, cost);
    double *sum = sums + (int64_t)result->labels[row] * (COLUMNS + 1);
    for (int j = 0; j <= COLUMNS; j++)
      sum[j] += weights[row] * (j < COLUMNS ? get_value(rows, row, j) : 1);
  }
  assert_true(max_inlier_cost <= min_outlier_cost * (1 + 1e-5));
  assert_close(result->objective, objective, 1e-9);
  for (int64_t i = 0; i < result->k * COLUMNS; i++) {
    const double *sum = sums + i / COLUMNS * (COLUMNS + 1);
    assert_close(result->centers[i], sum[i % COLUMNS] / sum[COLUMNS], 1e-6);
  }
}

static void test_kmeans_ends_at_a_fixed_point(void **state) {
  (void)state;
  for (uint64_t seed = 0; seed < 6; seed++) {
    centrik_matrix rows = generate_rows(BLOBS, 150, COLUMNS, seed);
    centrik_matrix start = generate_rows(BLOBS, 3, COLUMNS, seed + 50);
    centrik_options options = make_options(3);
    options.weights = generate_weights(rows.rows, seed);
    options.init_centers = seed % 2 ? &start : NULL;
    options.outlier_count = 12;
    options.tolerance = 0;
    options.want_distances = true;
    const centrik_result *result = run_kmeans(rows, options);
    assert_int_equal(result->outlier_count, 12);
    assert_true(result->converged);
    assert_trimmed_means(rows, options.weights, result);
  }
}

/* Enough rows for the swap search to take a sample. */
static void test_results_repeat_and_improve_with_effort(void **state) {
  (void)state;
  centrik_matrix rows = convert_to_floats(generate_rows(BLOBS, 2200, COLUMNS, 3));
  for (int problem = 0; problem < COUNT_OF(fits); problem++) {
    centrik_options options = make_options(4);
    options.outlier_count = 40;
    options.effort = CENTRIK_EFFORT_QUICK;
    const centrik_result *quick = run_fit(get_context(""), fits[problem], rows, options);
    assert_same_result(quick, run_fit(get_context("device=all block_rows=700 threads=1"),
                                      fits[problem], rows, options));
    options.effort = CENTRIK_EFFORT_NORMAL;
    assert_true(run_fit(get_context(""), fits[problem], rows, options)->objective <=
                quick->objective);
  }
}

/* Each far group is dense enough to get a center at first, and the swap search sees a sample. */
static void test_groups_of_far_rows_lose_their_centers(void **state) {
  (void)state;
  enum { ROWS = 4000, GROUP_ROWS = 40, K = 5 };
  float(*values)[COLUMNS] = allocate_test_memory(ROWS, sizeof *values);
  random_stream random = {0};
  for (int row = 0; row < ROWS; row++) {
    int position = row < 2 * GROUP_ROWS ? 900 * (1 + row % 2) : 30 * (row % K);
    for (int j = 0; j < COLUMNS; j++)
      values[row][j] = (float)(position + 4 * random_uniform(&random));
  }
  centrik_options options = make_options(K);
  options.effort = CENTRIK_EFFORT_QUICK;
  options.outlier_count = 2 * GROUP_ROWS;
  for (options.seed = 0; options.seed < 10; options.seed++) {
    const centrik_result *result = run_kmeans(wrap_floats(*values, ROWS, COLUMNS), options);
    for (int i = 0; i < K; i++) assert_int_equal(result->sizes[i], (ROWS - 2 * GROUP_ROWS) / K);
  }
}

static void test_counts_are_validated(void **state) {
  (void)state;
  centrik_matrix rows = convert_to_floats(generate_rows(BLOBS, 100, COLUMNS, 0));
  centrik_options options = make_options(2);
  const double fractions[] = {0.29, 0.005, 98}, counts[] = {29, 0, 98};
  for (int i = 0; i < COUNT_OF(counts); i++) {
    options.outlier_count = fractions[i];
    assert_int_equal(run_kmeans(rows, options)->outlier_count, counts[i]);
  }
  const double invalid[] = {-1, 1.5, NAN, INFINITY};
  for (int i = 0; i < COUNT_OF(invalid); i++) {
    options.outlier_count = invalid[i];
    assert_rejected(centrik_kmeans, rows, options, CENTRIK_ERROR_ARGUMENT, "number of outliers");
  }
  options.outlier_count = 99;
  assert_rejected(centrik_kmedoids, rows, options, CENTRIK_ERROR_DATA, "fewer than k = 2");
  options.algorithm = CENTRIK_ALGORITHM_STREAM;
  assert_rejected(centrik_kcenter, rows, options, CENTRIK_ERROR_ARGUMENT, "the stream algorithm");
  assert_rejected(centrik_farthest_points, rows, options, CENTRIK_ERROR_ARGUMENT,
                  "does not take outliers");
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_planted_clusters_are_recovered),
                                     cmocka_unit_test(test_row_centers_match_brute_force),
                                     cmocka_unit_test(test_kmeans_ends_at_a_fixed_point),
                                     cmocka_unit_test(test_results_repeat_and_improve_with_effort),
                                     cmocka_unit_test(test_groups_of_far_rows_lose_their_centers),
                                     cmocka_unit_test(test_counts_are_validated)};
  return run_library_tests(tests);
}
