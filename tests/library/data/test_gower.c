/* Gower's distance, against its formula and against what reference/gower.R recorded. */
#include "support.h"

#include "checkpoint/digest.h"

enum { MAX_COLUMNS = 19 };

typedef struct record {
  int row_count, column_count, missing_percent, k;
  double distance_checksum, pam_total;
} record;

static const record records[] = {
#include "kmedoids/reference/gower.inc"
};

static const bool is_categorical[MAX_COLUMNS] = {
    [2] = true, [5] = true, [8] = true, [11] = true, [14] = true, [17] = true};

static centrik_matrix generate_table(const record *record) {
  int count = record->row_count * record->column_count;
  double *values = allocate_test_memory(count, sizeof *values);
  int64_t seed = record->row_count;
  for (int i = 0; i < count; i++) {
    seed = seed * 48271 % 2147483647;
    int64_t group = i / record->column_count % 4, column = i % record->column_count;
    int64_t value =
        is_categorical[column] ? group + seed % 3 : seed % 100000 + 40000 * group * column;
    values[i] = seed / 1000 % 100 < record->missing_percent ? NAN : (double)value;
  }
  return wrap_doubles(values, record->row_count, record->column_count);
}

static centrik_options make_gower_options(int64_t k) {
  centrik_options options = make_options(k);
  options.metric = CENTRIK_METRIC_GOWER;
  options.is_categorical = is_categorical;
  options.want_distances = true;
  return options;
}

static void assert_labels_are_nearest(const centrik_result *result, centrik_matrix rows) {
  for (int64_t row = 0; row < result->rows; row++) {
    assert_close(result->distances[row],
                 compute_gower_reference(rows, is_categorical, row,
                                         result->center_rows[result->labels[row]]),
                 1e-14);
    for (int i = 0; i < result->k; i++)
      assert_true(result->distances[row] <=
                  compute_gower_reference(rows, is_categorical, row, result->center_rows[i]) +
                      1e-6);
  }
}

static void test_distances_and_pam_totals_match_r(void **state) {
  (void)state;
  for (const record *record = records; record < records + COUNT_OF(records); record++) {
    centrik_matrix rows = generate_table(record);
    centrik_options options = make_gower_options(record->k);
    double *distances = allocate_test_memory(rows.rows * rows.rows, sizeof *distances);
    assert_int_equal(centrik_transform(get_context(""), &rows, &rows, &options, distances),
                     CENTRIK_OK);
    double checksum = 0;
    for (int64_t i = 0; i < rows.rows * rows.rows; i++) {
      if (i % 13 == 0)
        assert_close(distances[i],
                     compute_gower_reference(rows, is_categorical, i / rows.rows, i % rows.rows),
                     1e-14);
      checksum += distances[i] * (double)(1 + (7 * (i / rows.rows) + 3 * (i % rows.rows)) % 11);
    }
    assert_close(checksum, record->distance_checksum, 1e-12);
    options.algorithm = CENTRIK_ALGORITHM_PAM;
    const centrik_result *result = run_fit(get_context(""), centrik_kmedoids, rows, options);
    assert_close(result->objective, record->pam_total, 1e-12);
    assert_labels_are_nearest(result, rows);
  }
}

/* With over 16 centers, the devices decide the labels. */
static void test_kcenter_has_known_bits(void **state) {
  (void)state;
  centrik_matrix rows = generate_table(&records[1]);
  centrik_options options = make_gower_options(20);
  options.effort = CENTRIK_EFFORT_QUICK;
  const centrik_result *result = run_fit(get_context(""), centrik_kcenter, rows, options);
  assert_labels_are_nearest(result, rows);
  assert_true(isnan(result->lower_bound));
  uint64_t digest = digest_append(0, result->labels, (size_t)rows.rows * sizeof(int32_t));
  assert_int_equal(digest_append(digest, result->center_gaps, 20 * sizeof(double)),
                   UINT64_C(0x164e6a8d9751b6f1));
}

static void test_results_are_independent_of_variant_and_blocks(void **state) {
  (void)state;
  centrik_matrix rows = generate_table(&records[1]);
  centrik_options options = make_gower_options(20);
  options.effort = CENTRIK_EFFORT_QUICK;
  assert_same_result(
      run_fit(get_context("kernels=gpu block_rows=70"), centrik_kcenter, rows, options),
      run_fit(get_context(""), centrik_kcenter, rows, options));
  options.algorithm = CENTRIK_ALGORITHM_PAM;
  assert_same_result(
      run_fit(get_context("threads=1 block_rows=70"), centrik_kmedoids, rows, options),
      run_fit(get_context(""), centrik_kmedoids, rows, options));
}

static void test_complete_rows_have_a_lower_bound(void **state) {
  (void)state;
  centrik_options options = make_gower_options(5);
  options.effort = CENTRIK_EFFORT_QUICK;
  const centrik_result *result =
      run_fit(get_context(""), centrik_kcenter, generate_table(&records[0]), options);
  assert_true(result->lower_bound < result->objective / 2);
  assert_close(result->lower_bound, result->objective / 2, 1e-4);
}

static void test_empty_row_is_selected_once(void **state) {
  (void)state;
  centrik_matrix rows = wrap_doubles((double[]){0, 5, 0, NAN, NAN, NAN, 4, NAN, 0, 8, 5, 0}, 4, 3);
  centrik_options options = make_gower_options(3);
  options.effort = CENTRIK_EFFORT_QUICK;
  const centrik_result *result = run_fit(get_context(""), centrik_kcenter, rows, options);
  assert_memory_equal(result->center_rows, ((int64_t[]){0, 1, 3}), 3 * sizeof(int64_t));
  assert_close(result->center_gaps[1], 1, 0);
  assert_close(result->objective, 0.25, 0);
}

static void test_prediction_uses_the_ranges_of_the_frame(void **state) {
  (void)state;
  centrik_frame frame = {CENTRIK_FLOAT32, (double[]){10, 0, 0}, (double[]){0.25, 1, 1}};
  centrik_options options = make_gower_options(0);
  options.frame = &frame;
  /* One range below the minimum; far above it; an unseen category; no column in common. */
  centrik_matrix rows =
      wrap_doubles((double[]){6, NAN, 0, 1e140, NAN, 3, 13, 7, -1, NAN, 7, NAN}, 4, 3);
  const centrik_result *result =
      run_predict(rows, wrap_doubles((double[]){10, NAN, 0, 14, NAN, 3}, 2, 3), options);
  assert_memory_equal(result->labels, ((int32_t[]){0, 1, 1, 0}), 4 * sizeof(int32_t));
  assert_memory_equal(result->distances, ((double[]){0.5, 0.5, 0.625, 1}), 4 * sizeof(double));
}

static void test_large_codes_raise_the_precision(void **state) {
  (void)state;
  centrik_matrix rows = wrap_doubles((double[]){0, 0, 0x1p40, 0, 0, 0x1p40 + 1}, 2, 3);
  const centrik_result *result = run_predict(rows, rows, make_gower_options(0));
  assert_int_equal(result->frame.precision, CENTRIK_FLOAT64);
  assert_int_equal(result->labels[1], 1);
}

static void test_invalid_input_is_rejected(void **state) {
  (void)state;
  centrik_options options = make_gower_options(1);
  centrik_matrix rows = wrap_doubles((double[]){NAN, 1, 2, 3, 4, 0.5}, 2, 3);
  assert_rejected(centrik_kmedoids, rows, options, CENTRIK_ERROR_DATA,
                  "row 1, column 2 is 0.5, but a category code must be an integer");
  assert_rejected(centrik_kmedoids, wrap_doubles((double[]){NAN, -INFINITY, 2}, 1, 3), options,
                  CENTRIK_ERROR_DATA, "row 0, column 1 is infinite");
  assert_rejected(centrik_kmeans, rows, options, CENTRIK_ERROR_ARGUMENT, "'gower'");
  options.algorithm = CENTRIK_ALGORITHM_STREAM;
  assert_rejected(centrik_kcenter, rows, options, CENTRIK_ERROR_ARGUMENT,
                  "stream algorithm does not support the gower metric");
  options = make_gower_options(1);
  options.standardize = true;
  assert_rejected(centrik_kmedoids, rows, options, CENTRIK_ERROR_ARGUMENT, "standardized");
  options.metric = CENTRIK_METRIC_MANHATTAN;
  assert_rejected(centrik_kmedoids, rows, options, CENTRIK_ERROR_ARGUMENT,
                  "is_categorical needs the gower metric, not manhattan");
}

int main(int count, char **arguments) {
  if (count > 1) cmocka_set_test_filter(arguments[1]);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_distances_and_pam_totals_match_r),
      cmocka_unit_test(test_kcenter_has_known_bits),
      cmocka_unit_test(test_results_are_independent_of_variant_and_blocks),
      cmocka_unit_test(test_complete_rows_have_a_lower_bound),
      cmocka_unit_test(test_empty_row_is_selected_once),
      cmocka_unit_test(test_prediction_uses_the_ranges_of_the_frame),
      cmocka_unit_test(test_large_codes_raise_the_precision),
      cmocka_unit_test(test_invalid_input_is_rejected),
  };
  return run_library_tests(tests);
}
