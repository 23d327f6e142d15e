/* Small inputs with known answers: large offsets, extreme scales, duplicates, weights and
 * invalid values. */
#include "support.h"

#include <string.h>

#define COLUMN(values) wrap_doubles(values, COUNT_OF(values), 1)

static double get_row_center(const centrik_result *result, int64_t row) {
  return result->centers[result->labels[row] * result->columns];
}

/* Asserts that every `cluster_size` consecutive rows form one cluster. */
static void assert_consecutive_clusters(const centrik_result *result, int64_t cluster_size) {
  assert_int_equal(result->k * cluster_size, result->rows);
  for (int64_t row = 0; row < result->rows; row++) {
    assert_int_equal(result->labels[row], result->labels[row - row % cluster_size]);
    assert_int_equal(result->sizes[result->labels[row]], cluster_size);
  }
}

static void test_offset_preserves_tie_break(void **state) {
  (void)state;
  float rows[65];
  for (int i = 0; i < 65; i++) rows[i] = 200000 + (float)i / 64;
  const centrik_result *result = run_predict(
      wrap_floats(rows, 65, 1), wrap_floats((float[]){200000, 200001}, 2, 1), make_options(0));
  assert_int_equal(result->sizes[0], 33);
  assert_int_equal(result->sizes[1], 32);
}

static void test_timestamps_keep_unit_resolution(void **state) {
  (void)state;
  double rows[] = {1.7e9, 1.7e9 + 1, 1.7e9 + 2, 1.7e9 + 10, 1.7e9 + 11, 1.7e9 + 12};
  const centrik_result *result = run_kmeans(COLUMN(rows), make_options(2));
  assert_consecutive_clusters(result, 3);
  assert_close(result->objective, 4, 0);
  assert_int_equal(result->frame.precision, CENTRIK_FLOAT32);
}

static void test_distant_groups_fall_back_to_double(void **state) {
  (void)state;
  for (int digits = 5; digits <= 12; digits++) {
    double offset = pow(10, digits);
    double rows[] = {0, 1, 10, 11, offset, offset + 1, offset + 10, offset + 11};
    const centrik_result *result = run_kmeans(COLUMN(rows), make_options(4));
    assert_consecutive_clusters(result, 2);
    assert_close(result->objective, 2, 0);
  }
}

static void test_outlier_preserves_precision_of_other_rows(void **state) {
  (void)state;
  const double outliers[] = {1e15, 0x1p127};
  for (int i = 0; i < 4; i++) {
    double rows[] = {0.25, 0.5, 4.25, 4.5, outliers[i / 2]};
    centrik_matrix matrix = i % 2 ? convert_to_floats(COLUMN(rows)) : COLUMN(rows);
    const centrik_result *result = run_kmeans(matrix, make_options(3));
    assert_close(get_row_center(result, 0), 0.375, 0);
    assert_close(get_row_center(result, 2), 4.375, 0);
    assert_close(get_row_center(result, 4), get_value(matrix, 4, 0), 0);
    assert_close(result->objective, 0.0625, 0);
  }
}

static void test_result_is_scale_invariant(void **state) {
  (void)state;
  const double scales[] = {1e-25, 1e25, 1e-140, 1e140};
  for (int i = 0; i < COUNT_OF(scales); i++) {
    double rows[] = {scales[i], 2 * scales[i], 11 * scales[i], 12 * scales[i]};
    const centrik_result *result = run_kmeans(COLUMN(rows), make_options(2));
    assert_consecutive_clusters(result, 2);
    assert_close(result->objective, scales[i] * scales[i], 1e-5);
    if (i < 2)
      assert_consecutive_clusters(run_kmeans(convert_to_floats(COLUMN(rows)), make_options(2)), 2);
  }
}

static void test_tight_clusters_have_accurate_objective(void **state) {
  (void)state;
  float rows[] = {-3.001F, -2.999F, 2.999F, 3.001F};
  assert_close(run_kmeans(wrap_floats(rows, 4, 1), make_options(2))->objective, 4e-6, 1e-3);
}

static void test_long_sums_are_exact(void **state) {
  (void)state;
  enum { ROWS = 20000000 };
  float *rows = allocate_test_memory(ROWS, sizeof *rows);
  for (int i = 0; i < ROWS; i++) rows[i] = 3000001;
  const centrik_result *result = run_kmeans(wrap_floats(rows, ROWS, 1), make_options(1));
  assert_close(result->centers[0], 3000001, 0);
  assert_int_equal(result->sizes[0], ROWS);
  assert_close(result->objective, 0, 0);
}

static void test_invalid_values_are_reported_by_position(void **state) {
  (void)state;
  centrik_options options = make_options(2);
  for (int variant = 0; variant < 4; variant++) {
    options.standardize = variant / 2;
    double rows[] = {1, 2, 3, 4, 5, INFINITY};
    centrik_matrix matrix =
        variant % 2 ? convert_to_floats(wrap_doubles(rows, 3, 2)) : wrap_doubles(rows, 3, 2);
    assert_rejected(centrik_kmeans, matrix, options, CENTRIK_ERROR_DATA,
                    "row 2, column 1 is infinite");
    rows[2] = NAN;
    matrix = variant % 2 ? convert_to_floats(wrap_doubles(rows, 3, 2)) : wrap_doubles(rows, 3, 2);
    assert_rejected(centrik_kmeans, matrix, options, CENTRIK_ERROR_DATA, "row 1, column 0 is NaN");
  }
  double rows[] = {1, 2, 1e200};
  options = make_options(2);
  assert_rejected(centrik_kmeans, COLUMN(rows), options, CENTRIK_ERROR_DATA,
                  "row 2, column 0 is beyond");
  rows[2] = 3;
  options.weights = (double[]){1, -1, 1};
  assert_rejected(centrik_kmeans, COLUMN(rows), options, CENTRIK_ERROR_DATA, "row 1 is negative");
  options.weights = (double[]){0, 0, 0};
  assert_rejected(centrik_kmeans, COLUMN(rows), options, CENTRIK_ERROR_DATA,
                  "every weight is zero");
  options = make_options(2);
  centrik_matrix centers = wrap_doubles((double[]){1, NAN}, 2, 1);
  options.init_centers = &centers;
  assert_rejected(centrik_kmeans, COLUMN(rows), options, CENTRIK_ERROR_DATA,
                  "center 1, column 0 is NaN");
}

static void test_invalid_k_reports_k_and_row_count(void **state) {
  (void)state;
  double rows[] = {1, 2, 3};
  assert_rejected(centrik_kmeans, COLUMN(rows), make_options(0), CENTRIK_ERROR_ARGUMENT,
                  "k is 0 and there are 3");
  assert_rejected(centrik_kmeans, COLUMN(rows), make_options(4), CENTRIK_ERROR_DATA,
                  "k is 4 and there are 3");
  assert_rejected(centrik_kmeans, wrap_doubles(NULL, 0, 1), make_options(1), CENTRIK_ERROR_DATA,
                  "k is 1 and there are 0");
}

static void test_k_is_limited_to_distinct_rows(void **state) {
  (void)state;
  double rows[] = {0.1, 0.1, 0.1, 0.7, 0.7, 0.7, 5.3, 5.3, 5.3};
  for (centrik_init init = CENTRIK_INIT_DEFAULT; init <= CENTRIK_INIT_FARTHEST; init++) {
    centrik_options options = make_options(5);
    options.init = init;
    const centrik_result *result = run_kmeans(COLUMN(rows), options);
    assert_consecutive_clusters(result, 3);
    assert_close(result->objective, 0, 0);
    assert_in_range(result->iterations, 0, 2);
    assert_non_null(strstr(result->warnings[0], "only 3 clusters exist"));
    for (int row = 0; row < 9; row++) assert_close(get_row_center(result, row), rows[row], 0);
  }
}

static void test_empty_cluster_is_relocated(void **state) {
  (void)state;
  double rows[] = {10, 20, 30};
  centrik_matrix initial_centers = wrap_doubles((double[]){40, 0, 10}, 3, 1);
  centrik_options options = make_options(3);
  options.init_centers = &initial_centers;
  const centrik_result *result = run_kmeans(COLUMN(rows), options);
  assert_consecutive_clusters(result, 1);
  assert_close(result->objective, 0, 0);
  const centrik_result *predicted =
      run_predict(COLUMN(rows), wrap_doubles(result->centers, 3, 1), make_options(0));
  assert_memory_equal(result->labels, predicted->labels, 3 * sizeof *result->labels);
}

static void test_seeding_uses_weights(void **state) {
  (void)state;
  double rows[] = {2, 2, 6, 6, 90, 90};
  centrik_options options = make_options(2);
  options.weights = (double[]){1e8, 1e8, 1e8, 1e8, 1e-8, 1e-8};
  for (options.seed = 0; options.seed < 10; options.seed++) {
    const centrik_result *result = run_kmeans(COLUMN(rows), options);
    assert_close(get_row_center(result, 0), 2, 1e-7);
    assert_close(get_row_center(result, 2), 6, 1e-7);
  }
}

static void test_zero_weight_rows_are_never_centers(void **state) {
  (void)state;
  double rows[] = {100, 1, 2, -100};
  centrik_options options = make_options(3);
  options.weights = (double[]){0, 1, 1e-60, 0};
  for (options.init = CENTRIK_INIT_DEFAULT; options.init <= CENTRIK_INIT_FARTHEST; options.init++) {
    const centrik_result *result = run_kmeans(COLUMN(rows), options);
    assert_int_equal(result->k, 2);
    assert_close(get_row_center(result, 0), 2, 0);
    assert_close(get_row_center(result, 3), 1, 0);
  }
}

static void test_integer_weights_equal_repeated_rows(void **state) {
  (void)state;
  enum { ROWS = 200, COLUMNS = 3 };
  centrik_matrix rows = convert_to_floats(generate_rows(BLOBS, ROWS, COLUMNS, 1));
  double weights[ROWS];
  float repeated[3 * ROWS][COLUMNS];
  int count = 0;
  for (int row = 0; row < ROWS; row++) {
    weights[row] = row % 4;
    for (int copy = 0; copy < row % 4; copy++, count++) {
      for (int j = 0; j < COLUMNS; j++) repeated[count][j] = (float)get_value(rows, row, j);
    }
  }
  centrik_matrix initial_centers = wrap_floats(repeated[100], 2, COLUMNS);
  initial_centers.stride = (int64_t)40 * COLUMNS;
  centrik_options options = make_options(2);
  options.init_centers = &initial_centers;
  const centrik_result *unweighted = run_kmeans(wrap_floats(repeated[0], count, COLUMNS), options);
  options.weights = weights;
  const centrik_result *weighted = run_kmeans(rows, options);
  assert_memory_equal(unweighted->centers, weighted->centers, sizeof(double[2][COLUMNS]));
  assert_close(weighted->objective, unweighted->objective, 1e-7);
}

static void test_cosine_ignores_tile_padding(void **state) {
  (void)state;
  centrik_options options = make_options(0);
  options.metric = CENTRIK_METRIC_COSINE;
  centrik_matrix centers = wrap_doubles((double[]){5, 0, 2, 1, 3, -1}, 3, 2);
  const centrik_result *result =
      run_predict(wrap_doubles((double[]){-7, 0}, 1, 2), centers, options);
  assert_int_equal(result->labels[0], 1);
  assert_close(result->objective, 1 + 2 / sqrt(5), 1e-6);
}

static void test_cosine_handles_zero_rows_and_zero_means(void **state) {
  (void)state;
  centrik_options options = make_options(1);
  options.metric = CENTRIK_METRIC_COSINE;
  assert_rejected(centrik_kmeans, wrap_doubles((double[]){1, 2, 0, 0}, 2, 2), options,
                  CENTRIK_ERROR_DATA, "row 1 is all zeros");
  const centrik_result *opposite = run_kmeans(wrap_doubles((double[]){3, 0, -1, 0}, 2, 2), options);
  assert_close(fabs(opposite->centers[0]), 1, 0);
  assert_close(opposite->objective, 2, 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_offset_preserves_tie_break),
      cmocka_unit_test(test_timestamps_keep_unit_resolution),
      cmocka_unit_test(test_distant_groups_fall_back_to_double),
      cmocka_unit_test(test_outlier_preserves_precision_of_other_rows),
      cmocka_unit_test(test_result_is_scale_invariant),
      cmocka_unit_test(test_tight_clusters_have_accurate_objective),
      cmocka_unit_test(test_long_sums_are_exact),
      cmocka_unit_test(test_invalid_values_are_reported_by_position),
      cmocka_unit_test(test_invalid_k_reports_k_and_row_count),
      cmocka_unit_test(test_k_is_limited_to_distinct_rows),
      cmocka_unit_test(test_empty_cluster_is_relocated),
      cmocka_unit_test(test_seeding_uses_weights),
      cmocka_unit_test(test_zero_weight_rows_are_never_centers),
      cmocka_unit_test(test_integer_weights_equal_repeated_rows),
      cmocka_unit_test(test_cosine_ignores_tile_padding),
      cmocka_unit_test(test_cosine_handles_zero_rows_and_zero_means),
  };
  return run_library_tests(tests);
}
