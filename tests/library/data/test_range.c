/* Values, weights and costs of extreme magnitudes, against references in long double. */
#include "support.h"

#include "base/math/elementary.h"
#include "data/input/matrix.h"

#include <float.h>
#include <string.h>

#define COLUMN(values) wrap_doubles(values, COUNT_OF(values), 1)
#define assert_labels(result, ...)                                                                 \
  assert_memory_equal((result)->labels, ((int32_t[]){__VA_ARGS__}),                                \
                      sizeof((int32_t[]){__VA_ARGS__}))

enum { ROWS = 48, COLUMNS = 2, MAX_K = 24 };

static fit_function *const fits[] = {centrik_kmeans, centrik_kmedoids, centrik_kcenter};

static centrik_options make_cost_options(int64_t k) {
  centrik_options options = make_options(k);
  options.metric = CENTRIK_METRIC_PRECOMPUTED;
  return options;
}

static double *run_transform(centrik_matrix rows, centrik_matrix centers, centrik_options options) {
  double *distances = allocate_test_memory(rows.rows * centers.rows, sizeof *distances);
  assert_int_equal(centrik_transform(get_context(""), &rows, &centers, &options, distances),
                   CENTRIK_OK);
  return distances;
}

static centrik_matrix wrap_centers(const centrik_result *result) {
  return wrap_doubles(result->centers, result->k, result->columns);
}

static void test_no_data_value_changes_no_other_row(void **state) {
  (void)state;
  centrik_matrix centers = wrap_doubles((double[]){1.5, 5.5}, 2, 1);
  centrik_frame frame = {CENTRIK_FLOAT32, (double[]){0}, (double[]){1}};
  double values[] = {1, 2, 5, 6, -FLT_MAX, FLT_MAX};
  for (int variant = 0; variant < 4; variant++) {
    centrik_matrix rows = variant % 2 ? convert_to_floats(COLUMN(values)) : COLUMN(values);
    centrik_options options = make_options(0);
    options.frame = variant / 2 ? &frame : NULL;
    assert_labels(run_predict(rows, centers, options), 0, 0, 1, 1, 0, 1);
    const double *distances = run_transform(rows, centers, options);
    for (int i = 0; i < 2 * COUNT_OF(values); i++)
      assert_close(distances[i], fabs(values[i / 2] - get_value(centers, i % 2, 0)), 0);
    options.weights = (double[]){1e-150, 1e-150, 1e-150, 1e-150, 0, 0};
    assert_close(run_predict(rows, centers, options)->objective, 1e-150, 1e-12);
  }
}

static void test_far_column_does_not_erase_another(void **state) {
  (void)state;
  centrik_matrix training = wrap_doubles((double[]){0, 5, 0.1, 5, 1, 5, 1.1, 5}, 4, 2);
  const double offsets[] = {99999, 1e12, 1e30};
  for (int i = 0; i < 2 * COUNT_OF(offsets); i++) {
    centrik_matrix rows =
        wrap_doubles((double[]){0.05, offsets[i / 2], 1.05, offsets[i / 2]}, 2, 2);
    const centrik_result *fit =
        run_kmeans(i % 2 ? convert_to_floats(training) : training, make_options(2));
    centrik_options options = make_options(0);
    options.frame = &fit->frame;
    assert_labels(run_predict(i % 2 ? convert_to_floats(rows) : rows, wrap_centers(fit), options),
                  fit->labels[0], fit->labels[2]);
    assert_int_not_equal(fit->labels[0], fit->labels[2]);
  }
}

static void test_near_tie_of_doubles_is_decided_in_double(void **state) {
  (void)state;
  double rows[] = {3.5 - 1e-12, 3.5, 3.5 + 1e-12};
  assert_labels(
      run_predict(COLUMN(rows), wrap_doubles((double[]){1.5, 5.5}, 2, 1), make_options(0)), 0, 0,
      1);
}

static void test_huge_cost_does_not_erase_the_others(void **state) {
  (void)state;
  centrik_matrix costs =
      wrap_doubles((double[]){0, 1, 5, 1e99, 1, 0, 4, 6, 5, 4, 0, 2, 1e99, 6, 2, 0}, 4, 4);
  const centrik_result *result =
      run_fit(get_context(""), centrik_kcenter, costs, make_cost_options(1));
  assert_close(result->objective, 5, 0);
  assert_int_equal(result->center_rows[0], 2);
  assert_false(result->lower_bound > 5);
  result = run_fit(get_context(""), centrik_kmedoids, costs, make_cost_options(1));
  assert_close(result->objective, 11, 0);
  result = run_predict(costs, wrap_doubles((double[]){0, 2}, 2, 1), make_cost_options(0));
  assert_labels(result, 0, 0, 1, 1);
  assert_close(result->objective, 3, 0);
}

static void test_huge_row_or_weight_does_not_erase_the_others(void **state) {
  (void)state;
  const double objectives[] = {1, 2, 1};
  for (int i = 0; i < 2 * COUNT_OF(fits); i++) {
    double rows[] = {0, 1, 10, 11, i % 2 ? 100 : 1e99};
    centrik_options options = make_options(3);
    options.weights = i % 2 ? (double[]){1, 1, 1, 1, 1e140} : NULL;
    const centrik_result *result = run_fit(get_context(""), fits[i / 2], COLUMN(rows), options);
    assert_int_equal(result->k, 3);
    assert_close(result->objective, objectives[i / 2], 0);
  }
}

static void test_small_cluster_keeps_its_mean_beside_a_wide_one(void **state) {
  (void)state;
  double rows[] = {0, 1, 10, 11, 1e99, 1.1e99, 1.2e99, 1.3e99, 1.4e99};
  const centrik_result *result = run_kmeans(COLUMN(rows), make_options(2));
  assert_close(result->centers[result->labels[0]], 5.5, 1e-12);
}

static void test_result_beyond_a_double_is_an_error(void **state) {
  (void)state;
  centrik_options options = make_options(1);
  options.weights = (double[]){1e150, 1e150};
  assert_rejected(centrik_kmeans, wrap_doubles((double[]){0, 1e150}, 2, 1), options,
                  CENTRIK_ERROR_DATA, "too large for a double");
  options = make_options(2);
  options.weights = (double[]){1, 1, 1e150};
  assert_rejected(centrik_kmeans, wrap_doubles((double[]){0, 1e-140, 1e150}, 3, 1), options,
                  CENTRIK_ERROR_PRECISION, "underflow in double precision");
}

static void test_scores_resolve_small_clusters_beside_a_huge_one(void **state) {
  (void)state;
  double values[] = {2e99, 1e99, 0, 1, 10, 11};
  centrik_matrix rows = COLUMN(values);
  centrik_frame frame = {CENTRIK_FLOAT32, (double[]){0}, (double[]){1}};
  for (int has_frame = 0; has_frame < 2; has_frame++) {
    centrik_options options = make_options(0);
    options.frame = has_frame ? &frame : NULL;
    centrik_result *result = NULL;
    assert_int_equal(
        centrik_score(get_context(""), &rows, (int32_t[]){0, 0, 1, 1, 2, 2}, &options, &result),
        CENTRIK_OK);
    assert_close(result->scores->silhouette, (0.5 + 2 * (9.5 / 10.5 + 8.5 / 9.5)) / 6, 1e-12);
    assert_close(result->scores->davies_bouldin, 1 / 3.0, 1e-12);
    centrik_result_free(result);
  }
}

static long double compute_distance(centrik_metric metric, centrik_matrix rows, int64_t row,
                                    const double *center) {
  if (metric == CENTRIK_METRIC_PRECOMPUTED) return get_value(rows, row, (int64_t)*center);
  long double length = 0;
  for (int64_t j = 0; j < rows.columns; j++)
    length = hypotl(length, (long double)get_value(rows, row, j) - center[j]);
  return length;
}

/* Asserts that the labels are the nearest, and returns the objective of fits[problem]. */
static long double check_labels(const centrik_result *result, int problem, centrik_matrix rows,
                                centrik_options options, double tolerance) {
  long double objective = 0;
  for (int64_t row = 0; row < rows.rows; row++) {
    long double nearest = INFINITY;
    for (int64_t i = 0; i < result->k; i++) {
      nearest = fminl(nearest, compute_distance(options.metric, rows, row,
                                                result->centers + i * result->columns));
    }
    const double *center = result->centers + result->labels[row] * result->columns;
    assert_close((double)compute_distance(options.metric, rows, row, center), (double)nearest,
                 tolerance);
    assert_close(result->distances[row], (double)nearest, tolerance);
    long double weight = options.weights ? options.weights[row] : 1;
    if (problem == 2) objective = fmaxl(objective, weight > 0 ? nearest : 0);
    if (problem < 2) objective += weight * nearest * (problem == 0 ? nearest : 1);
  }
  return objective;
}

static void assert_centers_are_means(const centrik_result *result, centrik_matrix rows,
                                     const double *weights) {
  for (int64_t i = 0; i < result->k * rows.columns; i++) {
    long double sum = 0, magnitude = 0, total_weight = 0;
    for (int64_t row = 0; row < rows.rows; row++) {
      if (result->labels[row] != i / rows.columns) continue;
      long double weight = weights ? weights[row] : 1;
      sum += weight * get_value(rows, row, i % rows.columns);
      magnitude += weight * fabs(get_value(rows, row, i % rows.columns));
      total_weight += weight;
    }
    if (fabsl(result->centers[i] - sum / total_weight) <= 1e-13 * magnitude / total_weight)
      continue;
    fail_msg("center value %.17g is not the mean %.17Lg", result->centers[i], sum / total_weight);
  }
}

static void test_doubles_get_double_centers_and_distances(void **state) {
  (void)state;
  assert_close(
      run_kmeans(wrap_doubles((double[]){0.1, 0.2, 0.6}, 3, 1), make_options(1))->centers[0], 0.3,
      1e-15);
  for (uint64_t seed = 0; seed < 4; seed++) {
    centrik_matrix rows = generate_rows(seed % 2 ? OFFSET : BLOBS, 500, COLUMNS, seed);
    centrik_options options = make_options(seed < 2 ? 5 : MAX_K);
    options.effort = CENTRIK_EFFORT_QUICK;
    options.tolerance = 0;
    options.want_distances = true;
    if (seed % 3 == 0) options.weights = generate_weights(rows.rows, seed);
    const centrik_result *fit = run_kmeans(rows, options);
    assert_int_equal(fit->frame.precision, CENTRIK_FLOAT32);
    assert_centers_are_means(fit, rows, options.weights);
    assert_close(fit->objective, (double)check_labels(fit, 0, rows, options, 1e-14), 1e-14);
    assert_same_result(
        fit, run_fit(get_context("threads=1 block_rows=64"), centrik_kmeans, rows, options));
    options.frame = &fit->frame;
    assert_memory_equal(run_predict(rows, wrap_centers(fit), options)->labels, fit->labels,
                        (size_t)rows.rows * sizeof *fit->labels);
    const double *distances = run_transform(rows, wrap_centers(fit), options);
    for (int64_t i = 0; i < rows.rows * fit->k; i++) {
      const double *center = fit->centers + i % fit->k * COLUMNS;
      assert_close(distances[i], (double)compute_distance(options.metric, rows, i / fit->k, center),
                   1e-14);
    }
  }
}

/* Replaces up to three values with magnitudes from 10^-max_digits to 10^max_digits. */
static void plant_extreme_values(double *values, int64_t count, double max_digits, bool is_signed,
                                 random_stream *random) {
  for (int64_t i = random_between(random, 1, 3); i > 0; i--) {
    double value = pow(10, max_digits * (2 * random_uniform(random) - 1));
    values[random_between(random, 0, count - 1)] =
        is_signed && random_next(random) % 2 ? -value : value;
  }
}

static centrik_matrix generate_costs(centrik_matrix rows) {
  double *costs = allocate_test_memory((int64_t)ROWS * ROWS, sizeof *costs);
  for (int i = 0; i < ROWS * ROWS; i++)
    costs[i] = compute_reference_distance(CENTRIK_METRIC_EUCLIDEAN, rows, i / ROWS, i % ROWS);
  return wrap_doubles(costs, ROWS, ROWS);
}

static void test_planted_extremes_match_the_reference(void **state) {
  (void)state;
  enum { CASE_COUNT = 240 };
  int solved_count = 0;
  for (int case_index = 0; case_index < CASE_COUNT; case_index++) {
    random_stream random = random_branch(15, (uint64_t)case_index);
    int problem = case_index % COUNT_OF(fits);
    bool has_costs = problem > 0 && random_next(&random) % 2;
    bool is_float32 = random_next(&random) % 4 == 0;
    centrik_matrix rows = generate_rows(BLOBS, ROWS, COLUMNS, random_next(&random));
    centrik_options options = make_options(random_between(&random, 1, case_index % 5 ? 6 : MAX_K));
    if (has_costs) {
      rows = generate_costs(rows);
      options.metric = CENTRIK_METRIC_PRECOMPUTED;
    }
    plant_extreme_values((double *)rows.values, ROWS * rows.columns, is_float32 ? 38 : 150,
                         !has_costs, &random);
    if (is_float32) rows = convert_to_floats(rows);
    if (random_next(&random) % 2) {
      options.weights = generate_weights(ROWS, random_next(&random));
      plant_extreme_values((double *)options.weights, ROWS, 150, false, &random);
    }
    options.effort = CENTRIK_EFFORT_QUICK;
    options.tolerance = 0;
    options.want_distances = true;
    centrik_result *result = NULL;
    if (fits[problem](get_context(""), &rows, &options, &result) != CENTRIK_OK) {
      assert_non_null(strstr(centrik_context_error(get_context("")), "too large for a double"));
      continue;
    }
    double tolerance = is_float32 ? 1e-6 : 1e-12;
    assert_int_equal(result->k, options.k);
    assert_close(result->objective, (double)check_labels(result, problem, rows, options, tolerance),
                 tolerance);
    assert_false(result->lower_bound > result->objective);
    if (problem == 0 && !is_float32) assert_centers_are_means(result, rows, options.weights);
    options.frame = &result->frame;
    options.weights = NULL;
    assert_memory_equal(run_predict(rows, wrap_centers(result), options)->labels, result->labels,
                        ROWS * sizeof *result->labels);
    centrik_result_free(result);
    solved_count++;
  }
  assert_in_range(solved_count, CASE_COUNT * 9 / 10, CASE_COUNT);
}

static void test_prediction_is_the_same_alone_and_in_a_batch(void **state) {
  (void)state;
  for (uint64_t seed = 0; seed < 32; seed++) {
    random_stream random = random_branch(16, seed);
    bool is_float32 = seed % 2;
    centrik_matrix rows = generate_rows(seed % DISTRIBUTION_COUNT, 12, COLUMNS, seed);
    centrik_matrix centers =
        generate_rows(seed % DISTRIBUTION_COUNT, seed & 2 ? MAX_K : 3, COLUMNS, ~seed);
    plant_extreme_values((double *)rows.values, rows.rows * COLUMNS, is_float32 ? 38 : 150, true,
                         &random);
    if (seed & 4)
      plant_extreme_values((double *)centers.values, centers.rows * COLUMNS, 30, true, &random);
    if (is_float32) {
      rows = convert_to_floats(rows);
      centers = convert_to_floats(centers);
    }
    centrik_frame frame = {CENTRIK_FLOAT32, (double[COLUMNS]){0}, (double[]){1, 1}};
    centrik_options options = make_options(0);
    options.frame = seed & 8 ? &frame : NULL;
    options.want_distances = true;
    const centrik_result *batch = run_predict(rows, centers, options);
    const double *batch_distances = run_transform(rows, centers, options);
    check_labels(batch, 0, rows, options, 1e-6);
    for (int64_t row = 0; row < rows.rows; row++) {
      centrik_matrix one_row = {rows.type, 1, COLUMNS, .values = matrix_get_row(&rows, row)};
      const centrik_result *alone = run_predict(one_row, centers, options);
      assert_int_equal(alone->labels[0], batch->labels[row]);
      assert_close(alone->distances[0], batch->distances[row], 0);
      assert_memory_equal(run_transform(one_row, centers, options),
                          batch_distances + row * centers.rows,
                          (size_t)centers.rows * sizeof(double));
    }
  }
}

static void test_matrices_that_are_not_distances_are_rejected(void **state) {
  (void)state;
  centrik_matrix lower = wrap_doubles((double[]){0, 0, 0, 1, 0, 0, 5, 4, 0}, 3, 3);
  centrik_matrix upper = wrap_floats((float[]){0, 1, 5, 0, 0, 4, 0, 0, 0}, 3, 3);
  centrik_matrix similar =
      wrap_doubles((double[]){1, 0.9, -0.2, 0.9, 1 + 2e-16, 0, -0.2, 0, 1}, 3, 3);
  for (int i = 1; i < COUNT_OF(fits); i++) {
    assert_rejected(fits[i], lower, make_cost_options(2), CENTRIK_ERROR_DATA,
                    "above the diagonal is 0");
    assert_rejected(fits[i], upper, make_cost_options(2), CENTRIK_ERROR_DATA,
                    "below the diagonal is 0");
    assert_rejected(fits[i], similar, make_cost_options(2), CENTRIK_ERROR_DATA, "similarities");
  }
  assert_labels(run_predict(lower, wrap_doubles((double[]){0, 1}, 2, 1), make_cost_options(0)), 0,
                1, 1);
}

static void test_only_rounding_level_negative_costs_are_zero(void **state) {
  (void)state;
  double costs[] = {-2e-16, 0.25, 1, 0.25, -1.2e-7, 0.5, 1, 0.5, 0};
  centrik_matrix matrix = wrap_doubles(costs, 3, 3);
  assert_close(run_fit(get_context(""), centrik_kmedoids, matrix, make_cost_options(1))->objective,
               0.75, 0);
  assert_close(costs[0], -2e-16, 0);
  centrik_matrix wide_row = wrap_doubles((double[8]){-2e-16, 1}, 1, 8);
  assert_close(*run_transform(wide_row, wrap_doubles((double[]){0}, 1, 1), make_cost_options(0)), 0,
               0);
  costs[4] = -1e-4;
  assert_rejected(centrik_kmedoids, matrix, make_cost_options(1), CENTRIK_ERROR_DATA,
                  "row 1, column 1 is -0.0001");
  assert_rejected(centrik_kmedoids, wrap_doubles((double[]){0, 1e-10, -1e-10, 0}, 2, 2),
                  make_cost_options(1), CENTRIK_ERROR_DATA, "row 1, column 0 is -1e-10");
}

static void test_elementary_functions_match_libm(void **state) {
  (void)state;
  random_stream random = random_branch(17, 0);
  for (int i = 0; i < 10000; i++) {
    double value = ldexp(1 - random_uniform(&random), i % 2 ? i % 101 - 50 : 0);
    assert_close(compute_log(value), log(value), 1e-15);
    assert_close(compute_exp(log(value)), exp(log(value)), 2e-14);
  }
}

int main(int count, char **arguments) {
  if (count > 1) cmocka_set_test_filter(arguments[1]);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_no_data_value_changes_no_other_row),
      cmocka_unit_test(test_far_column_does_not_erase_another),
      cmocka_unit_test(test_near_tie_of_doubles_is_decided_in_double),
      cmocka_unit_test(test_huge_cost_does_not_erase_the_others),
      cmocka_unit_test(test_huge_row_or_weight_does_not_erase_the_others),
      cmocka_unit_test(test_small_cluster_keeps_its_mean_beside_a_wide_one),
      cmocka_unit_test(test_result_beyond_a_double_is_an_error),
      cmocka_unit_test(test_scores_resolve_small_clusters_beside_a_huge_one),
      cmocka_unit_test(test_doubles_get_double_centers_and_distances),
      cmocka_unit_test(test_planted_extremes_match_the_reference),
      cmocka_unit_test(test_prediction_is_the_same_alone_and_in_a_batch),
      cmocka_unit_test(test_matrices_that_are_not_distances_are_rejected),
      cmocka_unit_test(test_only_rounding_level_negative_costs_are_zero),
      cmocka_unit_test(test_elementary_functions_match_libm),
  };
  return run_library_tests(tests);
}
