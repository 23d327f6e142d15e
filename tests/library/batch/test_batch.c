/* A batch gives each problem the result of a single call, bit for bit. */
#include "support.h"

#include "api/batch/worker_contexts.h"

#include <pthread.h>
#include <string.h>

enum { PROBLEM_COUNT = 9, COLUMNS = 3, K = 5 };

typedef centrik_status batch_function(centrik_context *, const centrik_matrix *, int64_t,
                                      const centrik_options *, centrik_result **);

/* The problems differ in their size, distribution, element type and scale. */
static centrik_matrix *generate_problems(int count, int64_t min_rows, int64_t max_rows) {
  centrik_matrix *problems = allocate_test_memory(count, sizeof *problems);
  random_stream random = random_branch(17, 0);
  for (int i = 0; i < count; i++) {
    int64_t row_count = i == 1 ? min_rows : random_between(&random, min_rows, max_rows);
    problems[i] = generate_rows(i % 2 ? LATTICE : BLOBS, row_count, COLUMNS, (uint64_t)i);
    double *values = (double *)problems[i].values;
    for (int64_t j = 0; i % 4 == 2 && j < row_count * COLUMNS; j++) values[j] *= 0x1p-90;
    if (i % 3) problems[i] = convert_to_floats(problems[i]);
  }
  return problems;
}

static centrik_result **run_batch(centrik_context *context, batch_function *solve,
                                  const centrik_matrix *problems, int count,
                                  centrik_options options) {
  centrik_result **results = allocate_test_memory(count, sizeof *results);
  if (solve(context, problems, count, &options, results) != CENTRIK_OK)
    fail_msg("%s", centrik_context_error(context));
  return results;
}

static void assert_batch_rejected(batch_function *solve, const centrik_matrix *problems, int count,
                                  centrik_options options, centrik_status status,
                                  const char *text) {
  centrik_context *context = get_context("");
  centrik_result **results = allocate_test_memory(count, sizeof *results);
  memset(results, 1, (size_t)count * sizeof *results);
  assert_int_equal(solve(context, problems, count, &options, results), status);
  if (!strstr(centrik_context_error(context), text)) fail_msg("%s", centrik_context_error(context));
  for (int i = 0; i < count; i++) assert_null(results[i]);
}

static void assert_sampling_matches(centrik_context *context, const centrik_matrix *problems,
                                    int count, centrik_options options) {
  centrik_result **results =
      run_batch(context, centrik_farthest_points_batch, problems, count, options);
  for (int i = 0; i < count; i++) {
    const centrik_result *expected =
        run_fit(get_context("device=0"), centrik_farthest_points, problems[i], options);
    size_t k = (size_t)options.k;
    assert_int_equal(results[i]->k, k);
    assert_int_equal(results[i]->rows, problems[i].rows);
    assert_memory_equal(results[i]->center_rows, expected->center_rows, k * sizeof(int64_t));
    assert_memory_equal(results[i]->center_gaps, expected->center_gaps, k * sizeof(double));
    assert_memory_equal(results[i]->centers, expected->centers, k * COLUMNS * sizeof(double));
    assert_close(results[i]->objective, expected->objective, 0);
    assert_int_equal(results[i]->frame.precision, expected->frame.precision);
    assert_string_equal(results[i]->devices[0], expected->devices[0]);
    centrik_result_free(results[i]);
  }
}

/* A lattice has ties, and fewer distinct rows than k. One problem has exactly k rows. */
static void test_sampling_matches_single_calls(void **state) {
  (void)state;
  centrik_matrix *problems = generate_problems(PROBLEM_COUNT, 70, 400);
  centrik_options options = make_options(70);
  assert_sampling_matches(get_context(""), problems, PROBLEM_COUNT, options);
  assert_sampling_matches(get_context("kernels=gpu"), problems, 3, options);
  options.init_rows = (centrik_row_list){(int64_t[]){69, 3}, 1};
  options.standardize = true;
  assert_sampling_matches(get_context(""), problems, 4, options);
  options.init_rows.count = 2;
  assert_sampling_matches(get_context(""), problems, 2, options);
  options = make_options(K);
  options.init = CENTRIK_INIT_RANDOM;
  options.seed = 5;
  problems[2].rows = problems[3].rows = 70;
  assert_sampling_matches(get_context(""), problems, 5, options);
}

static void test_sampling_by_boxes_on_workers_matches_single_calls(void **state) {
  (void)state;
  enum { COUNT = 40 };
  centrik_context *context = get_context("threads=2");
  assert_sampling_matches(context, generate_problems(COUNT, 600, 5000), COUNT, make_options(90));
  assert_true(count_workers(context) == 1 || context->worker_contexts);
}

static void test_sampling_shares_launches(void **state) {
  (void)state;
  enum { COUNT = 200 };
  centrik_context *context = get_context("threads=1");
  const device *device = open_first_device(context);
  centrik_result **results = run_batch(context, centrik_farthest_points_batch,
                                       generate_problems(COUNT, 20, 60), COUNT, make_options(K));
  assert_in_range(device->launch_count, 1, COUNT / 10);
  for (int i = 0; i < COUNT; i++) centrik_result_free(results[i]);
}

static void test_sampling_uses_double_precision_where_needed(void **state) {
  (void)state;
  const double values[4][COLUMNS] = {{0}, {1}, {1e12}, {1e12 + 3}};
  centrik_matrix *problems = generate_problems(3, K, 40);
  problems[1] = wrap_doubles(&values[0][0], 4, COLUMNS);
  centrik_options options = make_options(3);
  assert_int_equal(run_fit(get_context("device=0"), centrik_farthest_points, problems[1], options)
                       ->frame.precision,
                   CENTRIK_FLOAT64);
  assert_sampling_matches(get_context(""), problems, 3, options);
}

typedef struct reader {
  centrik_matrix rows;
  pthread_t calling_thread;
} reader;

static int read_on_calling_thread(void *user, int64_t first, int64_t count, void *values) {
  const reader *reader = user;
  return !pthread_equal(pthread_self(), reader->calling_thread) ||
         matrix_read_rows(&reader->rows, first, count, values, NULL) != CENTRIK_OK;
}

static void test_kmeans_matches_single_calls(void **state) {
  (void)state;
  centrik_matrix *problems = generate_problems(PROBLEM_COUNT, K, 200);
  centrik_matrix starts[PROBLEM_COUNT];
  for (int i = 0; i < PROBLEM_COUNT; i++) {
    problems[i] = convert_to_floats(generate_rows(BLOBS, problems[i].rows, COLUMNS, (uint64_t)i));
    starts[i] = wrap_floats(problems[i].values, K, COLUMNS);
  }
  reader reader = {problems[4], pthread_self()};
  problems[4] = (centrik_matrix){CENTRIK_FLOAT32, reader.rows.rows, COLUMNS,
                                 .read = read_on_calling_thread, .user = &reader};
  centrik_options options = make_options(K);
  options.init_centers = starts;
  options.weights = generate_weights(PROBLEM_COUNT * INT64_C(200), 1);
  centrik_result **results =
      run_batch(get_context(""), centrik_kmeans_batch, problems, PROBLEM_COUNT, options);
  for (int i = 0; i < PROBLEM_COUNT; i++) {
    assert_same_result(results[i], run_kmeans(problems[i], options));
    options.init_centers++;
    options.weights += problems[i].rows;
    centrik_result_free(results[i]);
  }
}

static void test_error_names_the_first_bad_problem(void **state) {
  (void)state;
  batch_function *const functions[] = {centrik_kmeans_batch, centrik_farthest_points_batch};
  for (int i = 0; i < COUNT_OF(functions); i++) {
    centrik_matrix *problems = generate_problems(PROBLEM_COUNT, K, 200);
    for (int j = 0; j < PROBLEM_COUNT; j++)
      problems[j] = convert_to_floats(generate_rows(BLOBS, problems[j].rows, COLUMNS, 1));
    centrik_options options = make_options(K);
    options.init_rows = (centrik_row_list){(int64_t[]){0, 1, 2, 3, 4}, i == 0 ? K : 0};
    ((float *)problems[6].values)[2 * COLUMNS + 1] = ((float *)problems[7].values)[0] = NAN;
    assert_batch_rejected(functions[i], problems, PROBLEM_COUNT, options, CENTRIK_ERROR_DATA,
                          "problem 6: row 2");
    problems[8].rows = K - 1;
    assert_batch_rejected(functions[i], problems, PROBLEM_COUNT, options, CENTRIK_ERROR_DATA,
                          "problem 8: k is 5 and there are 4 rows");
    options.checkpoint = "unused";
    assert_batch_rejected(functions[i], problems, 2, options, CENTRIK_ERROR_ARGUMENT,
                          "a batch does not support checkpoint");
    options = make_options(K);
    assert_int_equal(functions[i](get_context(""), NULL, 0, &options, NULL), CENTRIK_OK);
    assert_int_equal(functions[i](get_context(""), NULL, 1, &options, NULL),
                     CENTRIK_ERROR_ARGUMENT);
  }
}

static int cancel_on_calling_thread(void *user, const centrik_progress *progress) {
  return pthread_equal(pthread_self(), *(const pthread_t *)user) && progress->fraction > 0;
}

/* The batch is long enough for a report to fall due. */
static void test_progress_callback_cancels(void **state) {
  (void)state;
  enum { COUNT = 50000 };
  centrik_matrix *problems = allocate_test_memory(COUNT, sizeof *problems);
  problems[0] = convert_to_floats(generate_rows(BLOBS, 100, COLUMNS, 1));
  for (int i = 1; i < COUNT; i++) problems[i] = problems[0];
  pthread_t calling_thread = pthread_self();
  centrik_options options = make_options(K);
  options.init_rows = (centrik_row_list){(int64_t[]){0, 1, 2, 3, 4}, K};
  options.progress = cancel_on_calling_thread;
  options.progress_user = &calling_thread;
  assert_batch_rejected(centrik_kmeans_batch, problems, COUNT, options, CENTRIK_CANCELLED,
                        "cancelled");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_sampling_matches_single_calls),
      cmocka_unit_test(test_sampling_by_boxes_on_workers_matches_single_calls),
      cmocka_unit_test(test_sampling_shares_launches),
      cmocka_unit_test(test_sampling_uses_double_precision_where_needed),
      cmocka_unit_test(test_kmeans_matches_single_calls),
      cmocka_unit_test(test_error_names_the_first_bad_problem),
      cmocka_unit_test(test_progress_callback_cancels)};
  return run_library_tests(tests);
}
