/* Edge cases of k-center, and the inputs that it rejects. */
#include "support.h"

#include <string.h>

static const centrik_algorithm algorithms[] = {CENTRIK_ALGORITHM_DEFAULT, CENTRIK_ALGORITHM_GREEDY,
                                               CENTRIK_ALGORITHM_EXTREME, CENTRIK_ALGORITHM_STREAM};

static const centrik_result *run_kcenter(centrik_matrix rows, centrik_options options) {
  return run_fit(get_context(""), centrik_kcenter, rows, options);
}

static centrik_options make_metric_options(centrik_metric metric, int64_t k) {
  centrik_options options = make_options(k);
  options.metric = metric;
  return options;
}

/* Asserts that every algorithm puts rows 2i and 2i + 1 in one cluster, and reports `radius`. */
static void assert_clusters_are_pairs(centrik_matrix rows, centrik_metric metric, double radius) {
  centrik_options options = make_metric_options(metric, rows.rows / 2);
  for (int i = 0; i < COUNT_OF(algorithms); i++) {
    options.algorithm = algorithms[i];
    const centrik_result *result = run_kcenter(rows, options);
    for (int64_t row = 0; row < rows.rows; row += 2) {
      assert_int_equal(result->labels[row], result->labels[row + 1]);
    }
    assert_close(result->objective, radius, 1e-4);
    assert_true(result->lower_bound <= result->objective);
  }
}

static void test_pairs_are_found_at_any_scale_and_offset(void **state) {
  (void)state;
  const double tiny[] = {1e-25, 2e-25, 11e-25, 12e-25};
  const double huge[] = {1e25, 2e25, 11e25, 12e25};
  const double wide_range[] = {0, 1, 10, 11, 1e12, 1e12 + 1, 1e12 + 10, 1e12 + 11};
  assert_clusters_are_pairs(wrap_doubles(tiny, 4, 1), CENTRIK_METRIC_EUCLIDEAN, 1e-25);
  assert_clusters_are_pairs(wrap_doubles(huge, 4, 1), CENTRIK_METRIC_EUCLIDEAN, 1e25);
  assert_clusters_are_pairs(wrap_doubles(wide_range, 8, 1), CENTRIK_METRIC_EUCLIDEAN, 1);
}

static void test_haversine_wraps_at_the_date_line(void **state) {
  (void)state;
  const double coordinates[] = {0, 179.9, 0, -179.9, 0, 0, 0, 0.2};
  assert_clusters_are_pairs(wrap_doubles(coordinates, 4, 2), CENTRIK_METRIC_HAVERSINE, 22.239);
}

static void test_k_is_limited_to_distinct_rows(void **state) {
  (void)state;
  const double values[] = {1, 5, 9, 1, 5, 9, 1, 5, 9};
  centrik_options options = make_options(5);
  for (int i = 0; i < COUNT_OF(algorithms); i++) {
    options.algorithm = algorithms[i];
    const centrik_result *result = run_kcenter(wrap_doubles(values, 9, 1), options);
    assert_int_equal(result->k, 3);
    assert_close(result->objective, 0, 0);
    assert_non_null(strstr(result->warnings[0], "only 3 clusters"));
  }
}

static void test_sampling_appends_duplicate_rows(void **state) {
  (void)state;
  const double values[] = {1, 5, 9, 1, 5, 9, 9};
  const int64_t expected_rows[] = {0, 2, 1, 3, 4, 5, 6};
  const centrik_result *result = run_fit(get_context(""), centrik_farthest_points,
                                         wrap_doubles(values, 7, 1), make_options(7));
  assert_memory_equal(result->center_rows, expected_rows, sizeof expected_rows);
}

static void test_initial_rows_do_not_raise_lower_bound(void **state) {
  (void)state;
  const double values[] = {0, 1, 100, 101};
  centrik_options options = make_options(2);
  options.init_rows = (centrik_row_list){(const int64_t[]){0, 1}, 2};
  const centrik_result *result = run_kcenter(wrap_doubles(values, 4, 1), options);
  assert_close(result->objective, 100, 0);
  assert_true(result->lower_bound > 0 && result->lower_bound <= 1);
  options.effort = CENTRIK_EFFORT_NORMAL;
  assert_close(run_kcenter(wrap_doubles(values, 4, 1), options)->objective, 1, 0);
}

static void test_ties_select_the_lowest_row(void **state) {
  (void)state;
  enum { ROW_COUNT = 30000, COLUMN_COUNT = 40, K = 25 };
  float *values = allocate_test_memory(ROW_COUNT, COLUMN_COUNT * sizeof *values);
  for (int row = 0; row < ROW_COUNT; row++) values[row * COLUMN_COUNT + row % COLUMN_COUNT] = 1;
  const centrik_result *result =
      run_kcenter(wrap_floats(values, ROW_COUNT, COLUMN_COUNT), make_options(K));
  assert_int_equal(result->k, K);
  for (int i = 0; i < K; i++) assert_int_equal(result->center_rows[i], i);
}

static void test_asymmetric_costs_are_indexed_by_row_then_site(void **state) {
  (void)state;
  const double costs[] = {0, 1, 1, 9, 0, 4, 9, 3, 0};
  const centrik_result *result =
      run_kcenter(wrap_doubles(costs, 3, 3), make_metric_options(CENTRIK_METRIC_PRECOMPUTED, 1));
  assert_int_equal(result->center_rows[0], 1);
  assert_close(result->objective, 3, 0);
  assert_false(result->lower_bound > 3);
}

static void test_each_graph_component_needs_a_center(void **state) {
  (void)state;
  const double edges[] = {0, 1, 2, 1, 2, 2, 3, 4, 1, 5, 6, 1};
  centrik_matrix graph = wrap_doubles(edges, 4, 3);
  assert_close(run_kcenter(graph, make_metric_options(CENTRIK_METRIC_GRAPH, 3))->objective, 2, 0);
  assert_rejected(centrik_kcenter, graph, make_metric_options(CENTRIK_METRIC_GRAPH, 2),
                  CENTRIK_ERROR_DATA, "connected components");
  centrik_options options = make_metric_options(CENTRIK_METRIC_GRAPH, 0);
  options.radius = 1e9;
  options.effort = CENTRIK_EFFORT_NORMAL;
  assert_int_equal(run_kcenter(graph, options)->k, 3);
}

static void test_invalid_options_are_rejected(void **state) {
  (void)state;
  const double values[] = {0, 1, 100, 101};
  const centrik_row_list near_zero = {(const int64_t[]){0, 1}, 2};
  centrik_matrix rows = wrap_doubles(values, 4, 1);
  assert_rejected(centrik_kcenter, rows, make_options(5), CENTRIK_ERROR_DATA, "5");
  centrik_options options = make_options(3);
  options.candidates = near_zero;
  assert_rejected(centrik_kcenter, rows, options, CENTRIK_ERROR_DATA, "only 2 rows");
  options.radius = 5;
  assert_rejected(centrik_kcenter, rows, options, CENTRIK_ERROR_ARGUMENT, "not both");
  options.k = 0;
  assert_rejected(centrik_kcenter, rows, options, CENTRIK_ERROR_DATA, "row 3 is farther");
  options = make_options(1);
  options.keep = near_zero;
  assert_rejected(centrik_kcenter, rows, options, CENTRIK_ERROR_DATA, "2 rows are kept");
  options = make_options(2);
  options.algorithm = CENTRIK_ALGORITHM_STREAM;
  assert_rejected(centrik_kcenter, wrap_doubles((const double[]){0, 1, NAN}, 3, 1), options,
                  CENTRIK_ERROR_DATA, "row 2, column 0");
  options.effort = CENTRIK_EFFORT_NORMAL;
  assert_rejected(centrik_kcenter, rows, options, CENTRIK_ERROR_ARGUMENT, "effort");
}

static int cancel_during_search(void *user, const centrik_progress *progress) {
  double *last_fraction = user;
  assert_true(progress->fraction >= *last_fraction);
  *last_fraction = progress->fraction;
  return progress->fraction > 0.03;
}

static void test_search_can_be_cancelled(void **state) {
  (void)state;
  double last_fraction = 0;
  centrik_options options = make_options(20);
  options.effort = CENTRIK_EFFORT_THOROUGH;
  options.progress = cancel_during_search;
  options.progress_user = &last_fraction;
  assert_rejected(centrik_kcenter, convert_to_floats(generate_rows(BLOBS, 1500, 2, 1)), options,
                  CENTRIK_CANCELLED, "");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_pairs_are_found_at_any_scale_and_offset),
      cmocka_unit_test(test_haversine_wraps_at_the_date_line),
      cmocka_unit_test(test_k_is_limited_to_distinct_rows),
      cmocka_unit_test(test_sampling_appends_duplicate_rows),
      cmocka_unit_test(test_initial_rows_do_not_raise_lower_bound),
      cmocka_unit_test(test_ties_select_the_lowest_row),
      cmocka_unit_test(test_asymmetric_costs_are_indexed_by_row_then_site),
      cmocka_unit_test(test_each_graph_component_needs_a_center),
      cmocka_unit_test(test_invalid_options_are_rejected),
      cmocka_unit_test(test_search_can_be_cancelled),
  };
  return run_library_tests(tests);
}
