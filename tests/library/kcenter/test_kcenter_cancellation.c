/* A cancelled k-center stream, at every point where it polls. */
#include "support.h"

#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { ROW_COUNT = 3000, COLUMN_COUNT = 3, K = 40 };

static _Thread_local bool is_clock_accelerated;

/* Replaces the C library's function. The progress callback is rate-limited, so a clock that gains a
 * second with each reading makes every poll invoke it. */
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
int clock_gettime(clockid_t clock, struct timespec *time) {
  static _Thread_local time_t gained_seconds;
  int status = (int)syscall(SYS_clock_gettime, clock, time);
  if (is_clock_accelerated && clock == CLOCK_MONOTONIC) time->tv_sec += ++gained_seconds;
  return status;
}

static int cancel_after_countdown(void *user, const centrik_progress *progress) {
  (void)progress;
  int *remaining_polls = user;
  return (*remaining_polls)-- <= 0;
}

typedef centrik_status stream_fit_fn(const centrik_matrix *rows, const centrik_options *options,
                                     centrik_result **result);

static centrik_status push_and_finish(const centrik_matrix *rows, const centrik_options *options,
                                      centrik_result **result) {
  centrik_stream *stream = NULL;
  assert_int_equal(centrik_stream_create(get_context(""), options, &stream), CENTRIK_OK);
  assert_int_equal(centrik_stream_push(stream, rows, NULL), CENTRIK_OK);
  centrik_status status = centrik_stream_finish(stream, result);
  centrik_stream_destroy(stream);
  return status;
}

static centrik_status fit_matrix(const centrik_matrix *rows, const centrik_options *options,
                                 centrik_result **result) {
  return centrik_kcenter(get_context(""), rows, options, result);
}

static void assert_center_rows_hold_centers(centrik_matrix rows, const centrik_result *result) {
  assert_int_equal(result->rows, ROW_COUNT);
  for (int64_t i = 0; i < result->k * COLUMN_COUNT; i++) {
    int64_t row = result->center_rows[i / COLUMN_COUNT];
    assert_close(result->centers[i], get_value(rows, row, i % COLUMN_COUNT), 0);
  }
}

static void assert_partial_results_use_row_numbers(stream_fit_fn *fit) {
  centrik_matrix rows = generate_rows(BLOBS, ROW_COUNT, COLUMN_COUNT, 1);
  int remaining_polls = 0;
  int partial_count = 0;
  centrik_options options = make_options(K);
  options.algorithm = CENTRIK_ALGORITHM_STREAM;
  options.want_partial = true;
  options.progress = cancel_after_countdown;
  options.progress_user = &remaining_polls;
  centrik_status status = CENTRIK_CANCELLED;
  for (int poll_count = 0; status == CENTRIK_CANCELLED; poll_count++) {
    centrik_result *result = NULL;
    remaining_polls = poll_count;
    is_clock_accelerated = true;
    status = fit(&rows, &options, &result);
    is_clock_accelerated = false;
    if (!result) continue;
    assert_center_rows_hold_centers(rows, result);
    if (status == CENTRIK_CANCELLED) {
      assert_true(isnan(result->objective) && !result->objective_is_bound);
      partial_count++;
    }
    centrik_result_free(result);
  }
  assert_int_equal(status, CENTRIK_OK);
  assert_true(partial_count > 0);
}

static void test_cancelled_stream_finish_returns_row_numbers(void **state) {
  (void)state;
  assert_partial_results_use_row_numbers(push_and_finish);
}

static void test_cancelled_stream_algorithm_returns_row_numbers(void **state) {
  (void)state;
  assert_partial_results_use_row_numbers(fit_matrix);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_cancelled_stream_finish_returns_row_numbers),
      cmocka_unit_test(test_cancelled_stream_algorithm_returns_row_numbers),
  };
  return run_library_tests(tests);
}
