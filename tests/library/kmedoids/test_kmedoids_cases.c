/* Edge cases of k-medoids: duplicates, extreme scales, weights and infeasible options. */
#include "support.h"

#include <string.h>

#define COLUMN(values) wrap_doubles(values, COUNT_OF(values), 1)
#define ROW_LIST(...)                                                                              \
  ((centrik_row_list){(const int64_t[]){__VA_ARGS__}, COUNT_OF(((const int64_t[]){__VA_ARGS__}))})

static const double collinear_values[] = {0, 2, 3, 7, 40};

static const centrik_result *run_kmedoids(centrik_matrix rows, centrik_options options) {
  return run_fit(get_context(""), centrik_kmedoids, rows, options);
}

static void test_single_medoid_is_the_median(void **state) {
  (void)state;
  centrik_options options = make_options(1);
  for (options.algorithm = CENTRIK_ALGORITHM_EAGER;
       options.algorithm <= CENTRIK_ALGORITHM_ALTERNATE; options.algorithm++) {
    const centrik_result *result = run_kmedoids(COLUMN(collinear_values), options);
    assert_int_equal(result->center_rows[0], 2);
    assert_close(result->centers[0], 3, 0);
    assert_close(result->objective, 45, 0);
  }
}

static void test_equal_rows_are_not_swapped(void **state) {
  (void)state;
  double repeated[50];
  for (int i = 0; i < 50; i++) repeated[i] = collinear_values[i % 5];
  centrik_options options = make_options(2);
  options.init_rows = ROW_LIST(27, 49);
  const centrik_result *result = run_kmedoids(COLUMN(repeated), options);
  assert_memory_equal(result->center_rows, options.init_rows.rows, 2 * sizeof(int64_t));
  assert_close(result->objective, 80, 0);
  assert_int_equal(result->iterations, 1);
}

static void test_alternate_relocates_empty_clusters(void **state) {
  (void)state;
  static const double one_duplicate[] = {0, 0, 5, 9};
  static const double three_duplicates[] = {0, 0, 0, 0, 5, 9, 20, 21};
  centrik_options options = make_options(3);
  options.algorithm = CENTRIK_ALGORITHM_ALTERNATE;
  options.init_rows = ROW_LIST(0, 1, 2);
  const centrik_result *result = run_kmedoids(COLUMN(one_duplicate), options);
  assert_true(result->converged);
  assert_close(result->objective, 0, 0);
  assert_int_equal(result->k, 3);
  for (int i = 0; i < 3; i++) assert_true(result->sizes[i] > 0);

  options.k = 4;
  options.init_rows = ROW_LIST(0, 1, 2, 3);
  result = run_kmedoids(COLUMN(three_duplicates), options);
  assert_close(result->objective, 1, 0);
  for (int i = 0; i < 4; i++) assert_true(result->sizes[i] > 0);
}

static void test_too_few_distinct_rows_reduce_k(void **state) {
  (void)state;
  static const double values[] = {1, 5, 9, 1, 5, 9, 1, 5, 9};
  static const centrik_init init_methods[] = {CENTRIK_INIT_KMEANS_PP, CENTRIK_INIT_RANDOM,
                                              CENTRIK_INIT_FARTHEST, CENTRIK_INIT_BUILD};
  centrik_options options = make_options(5);
  for (int i = 0; i < COUNT_OF(init_methods); i++) {
    options.init = init_methods[i];
    const centrik_result *result = run_kmedoids(COLUMN(values), options);
    assert_int_equal(result->k, 3);
    assert_close(result->objective, 0, 0);
    assert_non_null(strstr(result->warnings[0], "only 3 clusters"));
  }
}

static void test_tiny_weights_count_or_are_rejected(void **state) {
  (void)state;
  double values[] = {0, 1, 3, 7};
  centrik_options options = make_options(4);
  options.weights = (double[]){1e150, 1e-250, 1e-250, 1e150};
  assert_rejected(centrik_kmedoids, COLUMN(values), options, CENTRIK_ERROR_PRECISION,
                  "too many orders of magnitude");
  options.weights = (double[]){1e150, 1e-150, 1e-150, 1e150};
  assert_int_equal(run_kmedoids(COLUMN(values), options)->k, 4);
}

static void test_extreme_scales_and_outliers_reach_the_optimum(void **state) {
  (void)state;
  static const struct {
    double values[8];
    int row_count, k;
    double total;
  } cases[] = {{{0.25, 0.5, 4.25, 4.5, 1e15}, 5, 3, 0.5},
               {{0, 1, 10, 11, 1e12, 1e12 + 1, 1e12 + 10, 1e12 + 11}, 8, 4, 4},
               {{1e-25, 2e-25, 11e-25, 12e-25}, 4, 2, 2e-25},
               {{1e25, 2e25, 11e25, 12e25}, 4, 2, 2e25}};
  for (int i = 0; i < 4 * COUNT_OF(cases); i++) {
    centrik_options options = make_options(cases[i / 4].k);
    options.init = i % 4 ? CENTRIK_INIT_RANDOM : CENTRIK_INIT_BUILD;
    options.seed = (uint64_t)i;
    centrik_matrix rows = wrap_doubles(cases[i / 4].values, cases[i / 4].row_count, 1);
    assert_close(run_kmedoids(rows, options)->objective, cases[i / 4].total, 1e-6);
  }
}

static void test_weights_apply_and_zero_weight_rows_are_not_candidates(void **state) {
  (void)state;
  static const double values[] = {2, 2, 6, 6, 90, 90};
  centrik_options options = make_options(2);
  options.weights = (const double[]){1e8, 1e8, 1e8, 1e8, 1e-8, 1e-8};
  assert_close(run_kmedoids(COLUMN(values), options)->objective, 168e-8, 1e-6);
  options = make_options(1);
  options.weights = (const double[]){1, 0, 0, 0, 1};
  assert_int_equal(run_kmedoids(COLUMN(collinear_values), options)->center_rows[0] % 4, 0);
  options.candidates = ROW_LIST(3);
  assert_int_equal(run_kmedoids(COLUMN(collinear_values), options)->center_rows[0], 3);
}

static void test_asymmetric_costs_are_indexed_by_row_then_site(void **state) {
  (void)state;
  static const double costs[] = {0, 1, 1, 9, 0, 4, 9, 3, 0};
  centrik_options options = make_options(1);
  options.metric = CENTRIK_METRIC_PRECOMPUTED;
  options.init = CENTRIK_INIT_RANDOM;
  const centrik_result *result = run_kmedoids(wrap_doubles(costs, 3, 3), options);
  assert_int_equal(result->center_rows[0], 1);
  assert_close(result->objective, 4, 0);
}

static void test_zero_iterations_return_the_initial_medoids(void **state) {
  (void)state;
  centrik_options options = make_options(2);
  options.init_rows = ROW_LIST(1, 0);
  options.max_iterations = 0;
  const centrik_result *result = run_kmedoids(COLUMN(collinear_values), options);
  assert_false(result->converged);
  assert_close(result->objective, 1 + 5 + 38, 0);
  assert_memory_equal(result->labels, ((int32_t[]){1, 0, 0, 0, 0}), 5 * sizeof(int32_t));
}

static void assert_options_rejected(centrik_options options, centrik_status status,
                                    const char *text) {
  assert_rejected(centrik_kmedoids, COLUMN(collinear_values), options, status, text);
}

static void test_infeasible_options_are_rejected(void **state) {
  (void)state;
  assert_options_rejected(make_options(6), CENTRIK_ERROR_DATA, "k is 6 and there are 5 rows");
  centrik_options options = make_options(2);
  options.keep = ROW_LIST(0, 1, 2);
  assert_options_rejected(options, CENTRIK_ERROR_DATA, "keep lists 3 rows");
  options.keep = ROW_LIST(5);
  assert_options_rejected(options, CENTRIK_ERROR_DATA, "kept row 5 does not exist");
  options.keep = ROW_LIST(4);
  options.candidates = ROW_LIST(4, 4);
  assert_options_rejected(options, CENTRIK_ERROR_DATA, "list only 1 distinct rows");
  options.candidates = ROW_LIST(1, 2);
  options.init_rows = ROW_LIST(3);
  assert_options_rejected(options, CENTRIK_ERROR_DATA, "not a candidate");
  options = make_options(2);
  options.init_rows = ROW_LIST(3, 3);
  assert_options_rejected(options, CENTRIK_ERROR_DATA, "1 distinct centers");
  options = make_options(2);
  options.sample = 1;
  assert_options_rejected(options, CENTRIK_ERROR_ARGUMENT, "too small");
}

/* The row count is just above the threshold for estimating swaps with one column. The optimal
 * medoids are the medians of the two groups. */
static void test_large_input_estimates_swaps_and_warns(void **state) {
  (void)state;
  enum { GROUP_ROWS = 120001 };
  float *values = allocate_test_memory(INT64_C(2) * GROUP_ROWS, sizeof *values);
  for (int i = 0; i < 2 * GROUP_ROWS; i++) values[i] = (float)(i < GROUP_ROWS ? i : i + 1000000);
  const centrik_result *result =
      run_kmedoids(wrap_floats(values, INT64_C(2) * GROUP_ROWS, 1), make_options(2));
  assert_non_null(strstr(result->warnings[0], "estimated on a sample of 6000 rows"));
  assert_close(result->objective, 2 * 60000.0 * 60001, 2e-3);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_single_medoid_is_the_median),
      cmocka_unit_test(test_equal_rows_are_not_swapped),
      cmocka_unit_test(test_alternate_relocates_empty_clusters),
      cmocka_unit_test(test_too_few_distinct_rows_reduce_k),
      cmocka_unit_test(test_tiny_weights_count_or_are_rejected),
      cmocka_unit_test(test_extreme_scales_and_outliers_reach_the_optimum),
      cmocka_unit_test(test_weights_apply_and_zero_weight_rows_are_not_candidates),
      cmocka_unit_test(test_asymmetric_costs_are_indexed_by_row_then_site),
      cmocka_unit_test(test_zero_iterations_return_the_initial_medoids),
      cmocka_unit_test(test_infeasible_options_are_rejected),
      cmocka_unit_test(test_large_input_estimates_swaps_and_warns),
  };
  return run_library_tests(tests);
}
