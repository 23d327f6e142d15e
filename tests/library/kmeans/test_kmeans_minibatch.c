/* Mini-batch training, centers_only and online updates. The rows have 2 columns, so that kernels
 * start unoptimized; the self-test checks wider ones. */
#include "support.h"

#include "cluster/kmeans/minibatch/minibatch.h"
#include "data/input/matrix.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { ROW_COUNT = 4800, COLUMN_COUNT = 2, GRID_SIDE = 24, LARGE_K = GRID_SIDE * GRID_SIDE };

static centrik_options make_minibatch_options(int64_t k) {
  centrik_options options = make_options(k);
  options.algorithm = CENTRIK_ALGORITHM_MINIBATCH;
  return options;
}

/* LARGE_K separate clusters, in sorted order. A row is within 1 of its cluster's center in each
 * column, and the centers are 10 apart. */
static float *generate_grid_values(void) {
  float *values = allocate_test_memory((int64_t)ROW_COUNT * COLUMN_COUNT, sizeof *values);
  random_stream random = random_branch(1, 0);
  for (int64_t row = 0; row < ROW_COUNT; row++) {
    int64_t cluster = row * LARGE_K / ROW_COUNT;
    const int64_t cell[] = {cluster / GRID_SIDE, cluster % GRID_SIDE};
    for (int j = 0; j < COLUMN_COUNT; j++)
      values[row * COLUMN_COUNT + j] = (float)(10 * (double)cell[j] + 2 * random_uniform(&random));
  }
  return values;
}

static centrik_matrix generate_grid_rows(void) {
  return wrap_floats(generate_grid_values(), ROW_COUNT, COLUMN_COUNT);
}

static void assert_same_centers(const centrik_result *a, const centrik_result *b) {
  assert_int_equal(a->k, b->k);
  assert_memory_equal(a->centers, b->centers, (size_t)(a->k * a->columns) * sizeof(double));
}

static void assert_labels_are_exact(centrik_matrix rows, centrik_options options,
                                    const centrik_result *result) {
  options.frame = &result->frame;
  const centrik_result *predicted =
      run_predict(rows, wrap_doubles(result->centers, result->k, result->columns), options);
  assert_memory_equal(result->labels, predicted->labels, (size_t)rows.rows * sizeof(int32_t));
  assert_true(result->objective == predicted->objective);
}

static void test_splitting_beats_lloyd_from_a_random_start(void **state) {
  (void)state;
  centrik_matrix rows = generate_grid_rows();
  centrik_options options = make_minibatch_options(LARGE_K);
  const centrik_result *result = run_kmeans(rows, options);
  assert_null(result->warnings[0]);
  assert_true(result->converged);
  assert_labels_are_exact(rows, options, result);
  for (int cluster = 0; cluster < LARGE_K; cluster++) assert_true(result->sizes[cluster] > 0);
  options.algorithm = CENTRIK_ALGORITHM_LLOYD;
  options.init = CENTRIK_INIT_RANDOM;
  assert_true(result->objective < 0.75 * run_kmeans(rows, options)->objective);
}

static int read_rows(void *user, int64_t first, int64_t count, void *values) {
  memcpy(values, matrix_get_row(user, first), (size_t)count * COLUMN_COUNT * sizeof(float));
  return 0;
}

static void test_result_is_the_same_in_every_layout(void **state) {
  (void)state;
  centrik_matrix rows = generate_grid_rows();
  centrik_matrix streamed = {CENTRIK_FLOAT32, ROW_COUNT, COLUMN_COUNT, .read = read_rows,
                             .user = &rows};
  centrik_options options = make_minibatch_options(LARGE_K);
  options.weights = generate_weights(ROW_COUNT, 2);
  options.max_iterations = 2;
  options.centers_only = true;
  const centrik_result *expected = run_kmeans(rows, options);
  assert_null(expected->warnings[0]);
  assert_true(expected->iterations == 2 && !expected->converged);
  assert_same_centers(
      run_fit(get_context("device=all block_rows=1001"), centrik_kmeans, rows, options), expected);
  assert_same_centers(run_fit(get_context("memory_limit=1K"), centrik_kmeans, streamed, options),
                      expected);
  assert_same_centers(run_fit(get_context("kernels=gpu"), centrik_kmeans, rows, options), expected);
}

static void test_centers_only_skips_the_labels(void **state) {
  (void)state;
  centrik_matrix rows = generate_grid_rows();
  centrik_options options = make_minibatch_options(9);
  const centrik_result *expected = run_kmeans(rows, options);
  options.centers_only = true;
  const centrik_result *result = run_kmeans(rows, options);
  assert_same_centers(result, expected);
  assert_true(!result->labels && !result->sizes && isnan(result->objective));
  options.want_distances = true;
  assert_rejected(centrik_kmeans, rows, options, CENTRIK_ERROR_ARGUMENT, "want_distances");
  options.algorithm = CENTRIK_ALGORITHM_DEFAULT;
  assert_rejected(centrik_kmedoids, rows, options, CENTRIK_ERROR_ARGUMENT, "centers_only");
}

static void test_more_effort_or_restarts_are_never_worse(void **state) {
  (void)state;
  centrik_matrix rows = generate_grid_rows();
  centrik_options options = make_minibatch_options(3);
  double objective = run_kmeans(rows, options)->objective;
  options.restarts = 3;
  double restarted_objective = run_kmeans(rows, options)->objective;
  assert_true(restarted_objective <= objective);
  options.effort = CENTRIK_EFFORT_NORMAL;
  assert_true(run_kmeans(rows, options)->objective < restarted_objective);
}

/* With one center, the final epoch gives the weighted mean, to within the rounding to the grid. */
static void test_single_center_is_the_weighted_mean(void **state) {
  (void)state;
  float *values = generate_grid_values();
  centrik_options options = make_minibatch_options(1);
  double *weights = generate_weights(ROW_COUNT, 3);
  weights[0] = 0;
  values[0] = 1e9F; /* far outside the grid, which is for rows of positive weight */
  options.weights = weights;
  const centrik_result *result = run_kmeans(wrap_floats(values, ROW_COUNT, COLUMN_COUNT), options);
  assert_null(result->warnings[0]);
  for (int j = 0; j < COLUMN_COUNT; j++) {
    double sum = 0;
    double total_weight = 0;
    for (int64_t row = 0; row < ROW_COUNT; row++) {
      sum += weights[row] * values[row * COLUMN_COUNT + j];
      total_weight += weights[row];
    }
    assert_close(result->centers[j], sum / total_weight, 1e-5);
  }
}

static void test_cosine_centers_have_unit_length(void **state) {
  (void)state;
  centrik_matrix rows = generate_grid_rows();
  centrik_options options = make_minibatch_options(8);
  options.metric = CENTRIK_METRIC_COSINE;
  const centrik_result *result = run_kmeans(rows, options);
  assert_null(result->warnings[0]);
  assert_labels_are_exact(rows, options, result);
  for (int64_t i = 0; i < result->k; i++)
    assert_close(hypot(result->centers[2 * i], result->centers[2 * i + 1]), 1, 1e-6);
  options.algorithm = CENTRIK_ALGORITHM_LLOYD;
  assert_true(result->objective < 1.1 * run_kmeans(rows, options)->objective);
}

static void test_far_outlier_falls_back_to_lloyd(void **state) {
  (void)state;
  float *values = generate_grid_values();
  values[ROW_COUNT] = 1e8F;
  centrik_matrix rows = wrap_floats(values, ROW_COUNT, COLUMN_COUNT);
  centrik_options options = make_minibatch_options(9);
  const centrik_result *result = run_kmeans(rows, options);
  assert_non_null(strstr(result->warnings[0], "Lloyd's algorithm ran"));
  options.algorithm = CENTRIK_ALGORITHM_LLOYD;
  assert_same_centers(result, run_kmeans(rows, options));
}

static void test_fallback_at_large_k_starts_from_random_rows(void **state) {
  (void)state;
  centrik_matrix rows = convert_to_floats(generate_rows(BLOBS, 4096, 960, 3));
  double *weights = allocate_test_memory(rows.rows, sizeof *weights);
  for (int64_t row = 0; row < rows.rows; row++) weights[row] = row ? 1 : 1e6;
  centrik_options options = make_options(1024);
  options.weights = weights;
  options.effort = CENTRIK_EFFORT_QUICK;
  options.max_iterations = 1;
  const centrik_result *result = run_kmeans(rows, options);
  assert_non_null(strstr(result->warnings[0], "Lloyd's algorithm ran"));
  options.init = CENTRIK_INIT_RANDOM;
  assert_same_centers(result, run_kmeans(rows, options));
}

/* Cancels at the first report past the fraction *user. */
static int cancel_past_fraction(void *user, const centrik_progress *progress) {
  return progress->fraction > *(const double *)user;
}

/* The delay in each pass makes progress reports due. */
static int read_rows_slowly(void *user, int64_t first, int64_t count, void *values) {
  if (first == 0 && count > 1) usleep(15000);
  return read_rows(user, first, count, values);
}

static void test_training_resumes_from_a_checkpoint(void **state) {
  (void)state;
  char path[] = "minibatch-XXXXXX";
  assert_int_equal(close(mkstemp(path)), 0);
  centrik_matrix rows = generate_grid_rows();
  centrik_matrix streamed = {CENTRIK_FLOAT32, ROW_COUNT, COLUMN_COUNT, .read = read_rows_slowly,
                             .user = &rows};
  centrik_options options = make_minibatch_options(LARGE_K);
  options.centers_only = true;
  const centrik_result *expected = run_kmeans(rows, options);
  options.checkpoint = path;
  centrik_options cancelled = options;
  cancelled.progress = cancel_past_fraction;
  cancelled.progress_user = &(double){0.4};
  cancelled.want_partial = true;
  centrik_result *partial = NULL;
  assert_int_equal(centrik_kmeans(get_context("memory_limit=1K"), &streamed, &cancelled, &partial),
                   CENTRIK_CANCELLED);
  assert_true(partial && partial->k == LARGE_K);
  centrik_result_free(partial);
  assert_same_centers(run_kmeans(rows, options), expected);
  assert_same_centers(run_kmeans(rows, options), expected); /* from the finished checkpoint */
  assert_int_equal(remove(path), 0);
}

static bool uses_minibatches(int64_t row_count, int64_t column_count, centrik_options options) {
  dataset sizes = {.store = &(row_store){0},
                   .column_count = column_count,
                   .weights.positive_row_count = row_count};
  return should_use_minibatches(&sizes, &options, false);
}

static void test_default_uses_minibatches_at_a_large_k(void **state) {
  (void)state;
  assert_true(uses_minibatches(40000, 100, make_options(1024)));
  assert_false(uses_minibatches(39000, 100, make_options(1024)));
  assert_false(uses_minibatches(10000000, 100, make_options(1023)));
  assert_false(uses_minibatches(10000000, 4, make_options(16383)));
  assert_true(uses_minibatches(10000000, 4, make_options(16384)));
  assert_false(uses_minibatches(4095, 100, make_minibatch_options(8)));
  centrik_options options = make_options(1024);
  options.init = CENTRIK_INIT_KMEANS_PP;
  assert_false(uses_minibatches(40000, 100, options));
}

static centrik_status update_centers(centrik_matrix rows, double *centers, double *weights, int k) {
  centrik_matrix given = wrap_doubles(centers, k, rows.columns);
  centrik_options options = make_options(k);
  centrik_result *result = NULL;
  options.init_centers = &given;
  TRY(centrik_kmeans_update(get_context(""), &rows, weights, &options, &result));
  memcpy(centers, result->centers, (size_t)(k * rows.columns) * sizeof *centers);
  centrik_result_free(result);
  return CENTRIK_OK;
}

static void test_update_is_a_decayed_mean(void **state) {
  (void)state;
  double centers[] = {0, 0, 10, 10, 50, 50};
  double weights[] = {1, 0, 1};
  centrik_matrix rows = wrap_doubles((const double[]){3, 0, 11, 13}, 2, 2);
  assert_int_equal(update_centers(rows, centers, weights, 3), CENTRIK_OK);
  double decay = 1 - 2.0 / 3 * 2 / 4;
  const double expected_centers[] = {3 / (decay + 1), 0, 11, 13, 50, 50};
  const double expected_weights[] = {decay + 1, 1, decay};
  for (int i = 0; i < 6; i++) {
    assert_true(fabs(centers[i] - expected_centers[i]) < 1e-5);
    assert_close(weights[i / 2], expected_weights[i / 2], 1e-12);
  }
  weights[1] = -1;
  assert_int_equal(update_centers(rows, centers, weights, 3), CENTRIK_ERROR_DATA);
  assert_int_equal(update_centers(rows, centers, NULL, 3), CENTRIK_ERROR_ARGUMENT);
}

static void test_update_relocates_a_duplicate_center(void **state) {
  (void)state;
  double centers[] = {0, 0, 0, 0};
  double weights[] = {0, 0};
  centrik_matrix rows = wrap_doubles((const double[]){-9, 0, -11, 0, 9, 0, 11, 0}, 4, 2);
  for (int i = 0; i < 40; i++)
    assert_int_equal(update_centers(rows, centers, weights, 2), CENTRIK_OK);
  assert_close(fabs(centers[0] - centers[2]), 20, 0.05);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_splitting_beats_lloyd_from_a_random_start),
      cmocka_unit_test(test_result_is_the_same_in_every_layout),
      cmocka_unit_test(test_centers_only_skips_the_labels),
      cmocka_unit_test(test_more_effort_or_restarts_are_never_worse),
      cmocka_unit_test(test_single_center_is_the_weighted_mean),
      cmocka_unit_test(test_cosine_centers_have_unit_length),
      cmocka_unit_test(test_far_outlier_falls_back_to_lloyd),
      cmocka_unit_test(test_fallback_at_large_k_starts_from_random_rows),
      cmocka_unit_test(test_training_resumes_from_a_checkpoint),
      cmocka_unit_test(test_default_uses_minibatches_at_a_large_k),
      cmocka_unit_test(test_update_is_a_decayed_mean),
      cmocka_unit_test(test_update_relocates_a_duplicate_center),
  };
  return run_library_tests(tests);
}
