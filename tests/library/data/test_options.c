/* Which options each call uses, ignores and rejects. */
#include "support.h"

#include <string.h>
#include <unistd.h>

static const double values[] = {0, 1, 10, 11};

static centrik_options make_fit_options(const char *checkpoint) {
  static const int64_t out_of_range[] = {99};
  centrik_options options = make_options(7);
  options.last_k = 9;
  options.restarts = 0;
  options.radius = 3;
  options.keep = options.candidates = options.init_rows = (centrik_row_list){out_of_range, 1};
  options.want_partial = true;
  options.checkpoint = checkpoint;
  return options;
}

static void test_predict_and_score_ignore_fit_options(void **state) {
  (void)state;
  const char *const paths[] = {"unused-checkpoint", "absent/checkpoint"};
  const int32_t labels[] = {0, 0, 1, 1};
  centrik_matrix rows = wrap_doubles(values, 4, 1);
  for (int i = 0; i < COUNT_OF(paths); i++) {
    centrik_options options = make_fit_options(paths[i]);
    const centrik_result *predicted = run_predict(rows, wrap_doubles(values + 1, 2, 1), options);
    assert_memory_equal(predicted->labels, labels, sizeof labels);
    centrik_result *scored = NULL;
    assert_int_equal(centrik_score(get_context(""), &rows, labels, &options, &scored), CENTRIK_OK);
    assert_int_equal(scored->k, 2);
    centrik_result_free(scored);
    assert_int_equal(access(paths[i], F_OK), -1);
  }
}

static void test_fit_rejects_unused_constraint(void **state) {
  (void)state;
  centrik_options options = make_options(2);
  options.keep = (centrik_row_list){(int64_t[]){0}, 1};
  assert_rejected(centrik_kmeans, wrap_doubles(values, 4, 1), options, CENTRIK_ERROR_ARGUMENT,
                  "kmeans does not take rows to keep");
}

static void test_repeated_kept_row_is_rejected(void **state) {
  (void)state;
  centrik_matrix rows = wrap_doubles(values, 4, 1);
  centrik_options options = make_options(4);
  options.keep = (centrik_row_list){(int64_t[]){0, 0, 1, 0}, 4};
  assert_rejected(centrik_kmedoids, rows, options, CENTRIK_ERROR_DATA, "row 0 is given twice");
  assert_rejected(centrik_kcenter, rows, options, CENTRIK_ERROR_DATA, "row 0 is given twice");
}

static void test_frame_with_a_scale_of_zero_is_rejected(void **state) {
  (void)state;
  centrik_context *context = get_context("");
  centrik_matrix rows = wrap_doubles(values, 2, 2);
  centrik_options options = make_options(0);
  options.frame = &(centrik_frame){CENTRIK_FLOAT32, (double[]){0, 0}, (double[]){1, 0}};
  centrik_result *result = NULL;
  double distances[4];
  assert_int_equal(centrik_predict(context, &rows, &rows, &options, &result),
                   CENTRIK_ERROR_ARGUMENT);
  assert_non_null(strstr(centrik_context_error(context), "column 1 has shift 0 and scale 0"));
  assert_int_equal(centrik_transform(context, &rows, &rows, &options, distances),
                   CENTRIK_ERROR_ARGUMENT);
  assert_int_equal(centrik_score(context, &rows, (int32_t[]){0, 1}, &options, &result),
                   CENTRIK_ERROR_ARGUMENT);
}

int main(int count, char **arguments) {
  if (count > 1) cmocka_set_test_filter(arguments[1]);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_predict_and_score_ignore_fit_options),
      cmocka_unit_test(test_fit_rejects_unused_constraint),
      cmocka_unit_test(test_repeated_kept_row_is_rejected),
      cmocka_unit_test(test_frame_with_a_scale_of_zero_is_rejected),
  };
  return run_library_tests(tests);
}
