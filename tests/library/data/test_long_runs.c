/* Checkpoints, and the partial results of cancelled calls. */
#include "support.h"

#include "checkpoint/checkpoint.h"
#include "data/input/matrix.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { ROWS = 600, COLUMNS = 5 };

static char path[] = "checkpoint-XXXXXX";

/* Streamed rows are read in each pass, so the rows read measure the work, and say when to stop. */
typedef struct run {
  centrik_matrix rows;
  int64_t rows_read;
  int64_t max_rows_read; /* 0 for no limit */
} run;

static bool is_past_limit(const run *run) {
  return run->max_rows_read && run->rows_read > run->max_rows_read;
}

static int read_and_count(void *user, int64_t first, int64_t count, void *values) {
  run *run = user;
  bool was_past_limit = is_past_limit(run);
  memcpy(values, matrix_get_row(&run->rows, first), (size_t)count * COLUMNS * sizeof(float));
  if (count > 1) run->rows_read += count;
  /* Long enough for the progress callback to be due. */
  if (is_past_limit(run) && !was_past_limit) usleep(60000);
  return 0;
}

static int cancel_past_limit(void *user, const centrik_progress *progress) {
  (void)progress;
  return is_past_limit(user);
}

static centrik_status run_streamed_fit(fit_function *fit, run *run, centrik_options options,
                                       centrik_result **result) {
  centrik_matrix rows = {CENTRIK_FLOAT32, ROWS, COLUMNS, .read = read_and_count, .user = run};
  options.progress = cancel_past_limit;
  options.progress_user = run;
  run->rows_read = 0;
  return fit(get_context("memory_limit=1K"), &rows, &options, result);
}

static centrik_matrix generate_float_rows(uint64_t seed) {
  return convert_to_floats(generate_rows(BLOBS, ROWS, COLUMNS, seed));
}

static void assert_resumes(fit_function *fit, centrik_options options, double max_work_fraction) {
  run run = {.rows = generate_float_rows(1)};
  centrik_result *result = NULL;
  const centrik_result *expected = run_fit(get_context(""), fit, run.rows, options);
  assert_int_equal(run_streamed_fit(fit, &run, options, &result), CENTRIK_OK);
  centrik_result_free(result);
  int64_t total_rows_read = run.rows_read;
  options.checkpoint = path;
  for (int tenths = 3; tenths < 10; tenths += 3) {
    (void)remove(path);
    run.max_rows_read = total_rows_read * tenths / 10;
    assert_int_equal(run_streamed_fit(fit, &run, options, &result), CENTRIK_CANCELLED);
    assert_null(result);
    run.max_rows_read = 0;
    assert_int_equal(run_streamed_fit(fit, &run, options, &result), CENTRIK_OK);
    assert_same_result(result, expected);
    centrik_result_free(result);
  }
  assert_in_range(run.rows_read, 1, (double)total_rows_read * max_work_fraction);
  /* Resumes from the finished checkpoint, on other devices. */
  assert_same_result(run_fit(get_context("device=all"), fit, run.rows, options), expected);
}

static centrik_options make_effort_options(int64_t k, centrik_effort effort) {
  centrik_options options = make_options(k);
  options.effort = effort;
  return options;
}

static void test_kmeans_resumes(void **state) {
  (void)state;
  centrik_options options = make_effort_options(20, CENTRIK_EFFORT_QUICK);
  options.restarts = 2;
  assert_resumes(centrik_kmeans, options, 0.5);
  options.tolerance = 1e-4;
  options.init = CENTRIK_INIT_FARTHEST;
  assert_resumes(centrik_kmeans, options, 0.6);
  assert_resumes(centrik_kmeans, make_effort_options(3, CENTRIK_EFFORT_NORMAL), 0.9);
}

static void test_kmedoids_resumes(void **state) {
  (void)state;
  assert_resumes(centrik_kmedoids, make_effort_options(8, CENTRIK_EFFORT_QUICK), 0.99);
}

static void test_kcenter_resumes(void **state) {
  (void)state;
  assert_resumes(centrik_kcenter, make_effort_options(200, CENTRIK_EFFORT_QUICK), 0.6);
}

static void corrupt_checkpoint(long offset, int whence) {
  FILE *file = fopen(path, "r+b");
  assert_non_null(file);
  assert_false(fseek(file, offset, whence) || fputs("??", file) < 0 || fclose(file));
}

static void test_checkpoint_of_other_fit_is_rejected(void **state) {
  (void)state;
  centrik_matrix rows = generate_float_rows(1);
  centrik_options options = make_effort_options(4, CENTRIK_EFFORT_QUICK);
  options.checkpoint = path;
  (void)remove(path);
  run_kmeans(rows, options);
  centrik_options other = options;
  other.seed = 1;
  assert_rejected(centrik_kmeans, rows, other, CENTRIK_ERROR_DATA, "other options");
  assert_rejected(centrik_kmedoids, rows, options, CENTRIK_ERROR_DATA, "other options");
  other = options;
  other.weights = generate_weights(ROWS, 1);
  assert_rejected(centrik_kmeans, rows, other, CENTRIK_ERROR_DATA, "other data");
  centrik_matrix changed = generate_float_rows(1);
  ((float *)changed.values)[ROWS * COLUMNS - 1] += 1;
  assert_rejected(centrik_kmeans, changed, options, CENTRIK_ERROR_DATA, "other data");
  corrupt_checkpoint(-2, SEEK_END);
  assert_rejected(centrik_kmeans, rows, options, CENTRIK_ERROR_DATA, "damaged");
  corrupt_checkpoint(0, SEEK_SET);
  assert_rejected(centrik_kmeans, rows, options, CENTRIK_ERROR_DATA, "not a checkpoint");
  options.checkpoint = "absent/checkpoint";
  assert_rejected(centrik_kmeans, rows, options, CENTRIK_ERROR_IO, "cannot write");
}

/* The identity follows the file's magic string and version. */
static checkpoint read_checkpoint_identity(error_state *error_state) {
  checkpoint checkpoint = {.path = path, .error_state = error_state};
  FILE *file = fopen(path, "rb");
  assert_non_null(file);
  assert_false(fseek(file, 24 + 16, SEEK_SET) ||
               fread(&checkpoint.identity, sizeof checkpoint.identity, 1, file) != 1 ||
               fclose(file));
  return checkpoint;
}

/* Corrupts each of the first words in turn, with a valid checksum, and counts the rejections. */
static int count_rejected_corruptions(fit_function *fit) {
  centrik_matrix rows = generate_float_rows(1);
  centrik_options options = make_effort_options(3, CENTRIK_EFFORT_QUICK);
  options.checkpoint = path;
  (void)remove(path);
  run_fit(get_context(""), fit, rows, options);
  arena arena = {.error_state = &get_context("")->error_state};
  checkpoint checkpoint = read_checkpoint_identity(arena.error_state);
  char *entries = NULL;
  size_t size = 0;
  assert_int_equal(checkpoint_read(&checkpoint, &arena, &entries, &size), CENTRIK_OK);
  int rejected_count = 0;
  for (size_t offset = 3; offset < size && offset < 200; offset += 4) {
    centrik_result *result = NULL;
    entries[offset] ^= 0x40;
    assert_int_equal(checkpoint_write(&checkpoint, entries, size), CENTRIK_OK);
    entries[offset] ^= 0x40;
    if (fit(get_context(""), &rows, &options, &result) != CENTRIK_OK)
      rejected_count += strstr(arena.error_state->message, "damaged checkpoint") != NULL;
    centrik_result_free(result);
  }
  arena_rewind(&arena, NULL);
  return rejected_count;
}

/* Two words of each entry are its size. */
static void test_invalid_counts_and_indices_are_rejected(void **state) {
  (void)state;
  assert_in_range(count_rejected_corruptions(centrik_kmeans), 2 * 2 + 2, 50);
  assert_in_range(count_rejected_corruptions(centrik_kmedoids), 2 + 4, 50);
  assert_in_range(count_rejected_corruptions(centrik_kcenter), 2 + 3 * 2, 50);
}

static centrik_result *cancel_near_the_end(fit_function *fit, centrik_options options) {
  run run = {.rows = generate_float_rows(1)};
  centrik_result *result = NULL;
  assert_int_equal(run_streamed_fit(fit, &run, options, &result), CENTRIK_OK);
  centrik_result_free(result);
  options.want_partial = true;
  run.max_rows_read = run.rows_read * 8 / 10;
  assert_int_equal(run_streamed_fit(fit, &run, options, &result), CENTRIK_CANCELLED);
  assert_non_null(result);
  assert_null(result->labels);
  assert_true(isnan(result->objective));
  for (int64_t i = 0; result->center_rows && i < result->k; i++)
    assert_close(result->centers[i * COLUMNS], get_value(run.rows, result->center_rows[i], 0), 0);
  return result;
}

static void test_cancelled_kmeans_returns_centers_of_an_iteration(void **state) {
  (void)state;
  centrik_options options = make_effort_options(20, CENTRIK_EFFORT_QUICK);
  options.init = CENTRIK_INIT_RANDOM;
  centrik_result *partial = cancel_near_the_end(centrik_kmeans, options);
  int matches = 0;
  for (options.max_iterations = 2; options.max_iterations < 30; options.max_iterations++) {
    const centrik_result *stopped = run_kmeans(generate_float_rows(1), options);
    bool is_same = true;
    for (int i = 0; i < 20 * COLUMNS; i++) is_same &= stopped->centers[i] == partial->centers[i];
    matches += is_same;
  }
  assert_true(matches > 0);
  centrik_result_free(partial);
}

static void test_cancelled_searches_return_center_rows(void **state) {
  (void)state;
  centrik_result *partial =
      cancel_near_the_end(centrik_kmedoids, make_effort_options(8, CENTRIK_EFFORT_QUICK));
  assert_int_equal(partial->k, 8);
  centrik_result_free(partial);
  centrik_options options = make_effort_options(200, CENTRIK_EFFORT_QUICK);
  partial = cancel_near_the_end(centrik_kcenter, options);
  const centrik_result *complete =
      run_fit(get_context(""), centrik_kcenter, generate_float_rows(1), options);
  assert_in_range(partial->k, 20, 200);
  assert_memory_equal(partial->center_rows, complete->center_rows, partial->k * sizeof(int64_t));
  centrik_result_free(partial);
}

int main(int count, char **arguments) {
  if (count > 1) cmocka_set_test_filter(arguments[1]);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_kmeans_resumes),
      cmocka_unit_test(test_kmedoids_resumes),
      cmocka_unit_test(test_kcenter_resumes),
      cmocka_unit_test(test_checkpoint_of_other_fit_is_rejected),
      cmocka_unit_test(test_invalid_counts_and_indices_are_rejected),
      cmocka_unit_test(test_cancelled_kmeans_returns_centers_of_an_iteration),
      cmocka_unit_test(test_cancelled_searches_return_center_rows),
  };
  close(mkstemp(path));
  int failures = run_library_tests(tests);
  (void)remove(path);
  return failures;
}
