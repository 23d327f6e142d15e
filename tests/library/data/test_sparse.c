/* Sparse rows, against the same values as dense rows in double precision. */
#include "support.h"

#include <math.h>

enum { ROW_COUNT = 150, COLUMN_COUNT = 61, K = 19 };

/* `dense` has doubles that `type` represents. */
typedef struct test_rows {
  centrik_matrix dense;
  centrik_matrix sparse;
} test_rows;

/* Keeps about a fifth of the values. Every tenth row repeats the one before. */
static test_rows generate_test_rows(centrik_type type, double first_column_offset, uint64_t seed) {
  centrik_matrix dense = generate_rows(BLOBS, ROW_COUNT, COLUMN_COUNT, seed);
  double *values = (double *)dense.values;
  for (int i = 0; i < ROW_COUNT * COLUMN_COUNT; i++) {
    double value = fabs(values[i]) > 2.8 ? values[i] : 0;
    if (i % COLUMN_COUNT == 0) value += first_column_offset;
    values[i] = type == CENTRIK_FLOAT32 ? (float)value : value;
    if (i / COLUMN_COUNT % 10 == 9) values[i] = values[i - COLUMN_COUNT];
  }
  return (test_rows){dense, convert_to_sparse(dense, type)};
}

static centrik_options make_quick_options(int64_t k) {
  centrik_options options = make_options(k);
  options.effort = CENTRIK_EFFORT_QUICK;
  options.tolerance = 0;
  options.want_distances = true;
  return options;
}

static double compute_center_distance(centrik_matrix rows, int64_t row, const double *center) {
  double sum = 0;
  for (int64_t j = 0; j < rows.columns; j++) sum += pow(get_value(rows, row, j) - center[j], 2);
  return sqrt(sum);
}

/* Each label must be the nearest center, and each center the weighted mean of its rows. */
static void assert_lloyd_fixed_point(centrik_matrix rows, const double *weights,
                                     const centrik_result *result, double tolerance) {
  double objective = 0;
  assert_true(result->converged);
  for (int64_t row = 0; row < rows.rows; row++) {
    for (int64_t label = 0; label < result->k; label++) {
      double distance = compute_center_distance(rows, row, result->centers + label * rows.columns);
      assert_true(distance >= result->distances[row] * (1 - tolerance));
      if (label != result->labels[row]) continue;
      assert_close(result->distances[row], distance, tolerance);
      objective += (weights ? weights[row] : 1) * distance * distance;
    }
  }
  assert_close(result->objective, objective, tolerance);
  for (int64_t i = 0; i < result->k * rows.columns; i++) {
    double sum = 0, magnitude = 0, total_weight = 0;
    for (int64_t row = 0; row < rows.rows; row++) {
      double weight = result->labels[row] != i / rows.columns ? 0 : weights ? weights[row] : 1;
      sum += weight * get_value(rows, row, i % rows.columns);
      magnitude += weight * fabs(get_value(rows, row, i % rows.columns));
      total_weight += weight;
    }
    assert_true(fabs(result->centers[i] * total_weight - sum) <= tolerance * magnitude);
  }
}

static void test_kmeans_reaches_fixed_point(void **state) {
  (void)state;
  for (uint64_t seed = 0; seed < 6; seed++) {
    test_rows rows = generate_test_rows(CENTRIK_FLOAT32, 0, seed);
    centrik_options options = make_quick_options(1 + (int64_t)seed * 14);
    options.weights = seed % 2 ? generate_weights(ROW_COUNT, seed) : NULL;
    options.init = seed % 3 ? CENTRIK_INIT_KMEANS_PP : CENTRIK_INIT_FARTHEST;
    const centrik_result *result = run_kmeans(rows.sparse, options);
    assert_int_equal(result->k, options.k);
    assert_lloyd_fixed_point(rows.dense, options.weights, result, 1e-5);
    options.frame = &result->frame;
    centrik_matrix centers = wrap_doubles(result->centers, result->k, COLUMN_COUNT);
    assert_memory_equal(run_predict(rows.sparse, centers, options)->labels, result->labels,
                        ROW_COUNT * sizeof *result->labels);
  }
}

/* The norms are 1e3 and 1e12 times the squared distances. The latter needs double precision. */
static void test_kmeans_survives_cancellation(void **state) {
  (void)state;
  for (int i = 0; i < 2; i++) {
    test_rows rows = generate_test_rows(CENTRIK_FLOAT32, i ? 1e7 : 500, 7);
    centrik_options options = make_quick_options(K);
    options.init = CENTRIK_INIT_RANDOM;
    const centrik_result *result = run_kmeans(rows.sparse, options);
    assert_int_equal(result->frame.precision, i ? CENTRIK_FLOAT64 : CENTRIK_FLOAT32);
    assert_lloyd_fixed_point(rows.dense, NULL, result, 1e-5);
  }
}

static void test_kmeans_keeps_double_precision(void **state) {
  (void)state;
  test_rows rows = generate_test_rows(CENTRIK_FLOAT64, 0, 8);
  centrik_options options = make_quick_options(K);
  options.init = CENTRIK_INIT_RANDOM;
  options.weights = generate_weights(ROW_COUNT, 8);
  assert_lloyd_fixed_point(rows.dense, options.weights, run_kmeans(rows.sparse, options), 1e-12);
}

static void test_equal_rows_are_not_distinct(void **state) {
  (void)state;
  test_rows rows = generate_test_rows(CENTRIK_FLOAT32, 0, 9);
  rows.sparse.rows = 20;
  centrik_options options = make_quick_options(20);
  options.init = CENTRIK_INIT_RANDOM;
  for (int i = 0; i < 2; i++) {
    const centrik_result *result =
        run_fit(get_context(""), i ? centrik_kcenter : centrik_kmeans, rows.sparse, options);
    assert_int_equal(result->k, 18);
    assert_true(result->objective == 0);
  }
}

/* Fits compare packed rows, and predictions compare them with dense centers. */
static void test_every_metric_matches_reference(void **state) {
  (void)state;
  static const centrik_metric metrics[] = {CENTRIK_METRIC_EUCLIDEAN, CENTRIK_METRIC_COSINE,
                                           CENTRIK_METRIC_MANHATTAN, CENTRIK_METRIC_JACCARD};
  for (int i = 0; i < 2 * COUNT_OF(metrics); i++) {
    test_rows rows = generate_test_rows(CENTRIK_FLOAT32, i % 2 ? 100 : 0, 10);
    centrik_options options = make_quick_options(K);
    options.metric = metrics[i / 2];
    const centrik_result *fit = run_fit(get_context(""), centrik_kcenter, rows.sparse, options);
    centrik_matrix centers = wrap_doubles(fit->centers, K, COLUMN_COUNT);
    double *table = allocate_test_memory((int64_t)ROW_COUNT * K, sizeof *table);
    options.frame = &fit->frame;
    assert_int_equal(centrik_transform(get_context(""), &rows.sparse, &centers, &options, table),
                     CENTRIK_OK);
    for (int j = 0; j < ROW_COUNT * K; j++) {
      int row = j / K;
      double expected =
          compute_reference_distance(options.metric, rows.dense, row, fit->center_rows[j % K]);
      assert_true(fabs(table[j] - expected) <= 2e-5 * expected + 1e-15);
      assert_true(j % K == fit->labels[row] ? table[j] == fit->distances[row]
                                            : table[j] >= fit->distances[row]);
    }
    assert_true(fit->lower_bound > 0.24 * fit->objective && fit->lower_bound <= fit->objective);
  }
}

static void test_medoids_and_scores_match_dense_rows(void **state) {
  (void)state;
  test_rows rows = generate_test_rows(CENTRIK_FLOAT32, 0, 11);
  const centrik_matrix inputs[] = {rows.sparse, convert_to_floats(rows.dense)};
  const centrik_result *fits[2];
  centrik_scores scores[2];
  for (int i = 0; i < 2; i++) {
    centrik_options options = make_quick_options(5);
    centrik_result *scored = NULL;
    options.algorithm = CENTRIK_ALGORITHM_PAM;
    fits[i] = run_fit(get_context(""), centrik_kmedoids, inputs[i], options);
    assert_int_equal(centrik_score(get_context(""), &inputs[i], fits[0]->labels, &options, &scored),
                     CENTRIK_OK);
    scores[i] = *scored->scores;
    centrik_result_free(scored);
  }
  assert_memory_equal(fits[0]->center_rows, fits[1]->center_rows, 5 * sizeof(int64_t));
  assert_close(fits[0]->objective, fits[1]->objective, 1e-6);
  assert_close(scores[0].silhouette, scores[1].silhouette, 1e-5);
  assert_close(scores[0].medoid_silhouette, scores[1].medoid_silhouette, 1e-5);
  assert_close(scores[0].davies_bouldin, scores[1].davies_bouldin, 1e-12);
  assert_close(scores[0].calinski_harabasz, scores[1].calinski_harabasz, 1e-12);
}

static void test_result_is_independent_of_settings(void **state) {
  (void)state;
  static const char *const settings[] = {"threads=1 block_rows=37", "device=all", "kernels=gpu"};
  test_rows rows = generate_test_rows(CENTRIK_FLOAT32, 20, 12);
  centrik_options options = make_quick_options(K);
  options.weights = generate_weights(ROW_COUNT, 12);
  options.init = CENTRIK_INIT_RANDOM;
  for (int i = 0; i < 2 * COUNT_OF(settings); i++) {
    fit_function *fit = i % 2 ? centrik_kcenter : centrik_kmeans;
    options.sample = i == 0 ? ROW_COUNT / 2 : 0;
    assert_same_result(run_fit(get_context(settings[i / 2]), fit, rows.sparse, options),
                       run_fit(get_context(""), fit, rows.sparse, options));
  }
}

static void test_invalid_rows_are_rejected(void **state) {
  (void)state;
  float values[] = {1, 2, 3};
  int64_t offsets[] = {0, 2, 2, 3};
  int32_t columns[] = {1, 3, 2};
  centrik_matrix rows = {
      CENTRIK_FLOAT32,          3, 4, values, .size = sizeof rows, .row_offsets = offsets,
      .column_indices = columns};
  centrik_options options = make_options(2);
  options.metric = CENTRIK_METRIC_COSINE;
  assert_rejected(centrik_kmeans, rows, options, CENTRIK_ERROR_DATA, "row 1 is all zeros");
  options.metric = CENTRIK_METRIC_HAMMING;
  assert_rejected(centrik_kcenter, rows, options, CENTRIK_ERROR_ARGUMENT, "metric 'hamming'");
  options = make_options(2);
  options.standardize = true;
  assert_rejected(centrik_kmeans, rows, options, CENTRIK_ERROR_ARGUMENT, "support standardize");
  options = make_options(2);
  options.algorithm = CENTRIK_ALGORITHM_STREAM;
  assert_rejected(centrik_kcenter, rows, options, CENTRIK_ERROR_ARGUMENT, "stream algorithm");
  options = make_options(2);
  values[2] = NAN;
  assert_rejected(centrik_kmeans, rows, options, CENTRIK_ERROR_DATA, "row 2, column 2 is NaN");
  columns[2] = 4;
  assert_rejected(centrik_kmeans, rows, options, CENTRIK_ERROR_DATA, "column index 4 at entry 2");
  columns[1] = 1;
  assert_rejected(centrik_kmeans, rows, options, CENTRIK_ERROR_DATA, "column index 1 at entry 1");
  offsets[2] = 1;
  assert_rejected(centrik_kmeans, rows, options, CENTRIK_ERROR_DATA, "row_offsets[2]");
  rows.size = 8;
  assert_rejected(centrik_kmeans, rows, options, CENTRIK_ERROR_ARGUMENT, "has size 8");
}

static void test_size_of_zero_ignores_sparse_fields(void **state) {
  (void)state;
  centrik_matrix rows = convert_to_floats(generate_rows(BLOBS, 20, 3, 13));
  const centrik_result *expected = run_predict(rows, rows, make_options(0));
  rows.row_offsets = &(int64_t){-1};
  assert_same_result(run_predict(rows, rows, make_options(0)), expected);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_kmeans_reaches_fixed_point),
      cmocka_unit_test(test_kmeans_survives_cancellation),
      cmocka_unit_test(test_kmeans_keeps_double_precision),
      cmocka_unit_test(test_equal_rows_are_not_distinct),
      cmocka_unit_test(test_every_metric_matches_reference),
      cmocka_unit_test(test_medoids_and_scores_match_dense_rows),
      cmocka_unit_test(test_result_is_independent_of_settings),
      cmocka_unit_test(test_invalid_rows_are_rejected),
      cmocka_unit_test(test_size_of_zero_ignores_sparse_fields),
  };
  return run_library_tests(tests);
}
