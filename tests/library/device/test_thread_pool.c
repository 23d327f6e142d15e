/* parallel_run: reuse of threads, concurrent and nested calls, failed thread creation, and fork. */
#include "base/parallel.h"
#include "failing.h"
#include "support.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

enum { THREAD_COUNT = 4, TIMEOUT_SECONDS = 60 };

static void wait_at_barrier(void *barrier, int thread_index) {
  (void)thread_index;
  pthread_barrier_wait(barrier);
}

/* Returns only if all THREAD_COUNT indices run at the same time. */
static void run_concurrent_batch(void *user, int thread_index) {
  (void)user, (void)thread_index;
  pthread_barrier_t barrier;
  pthread_barrier_init(&barrier, NULL, THREAD_COUNT);
  parallel_run(THREAD_COUNT, wait_at_barrier, &barrier);
  pthread_barrier_destroy(&barrier);
}

static void count_call(void *call_counts, int thread_index) {
  ((atomic_int *)call_counts)[thread_index]++;
}

static void assert_each_index_runs_once(int thread_count) {
  atomic_int call_counts[PARALLEL_MAX_THREADS] = {0};
  parallel_run(thread_count, count_call, call_counts);
  for (int i = 0; i < PARALLEL_MAX_THREADS; i++) assert_int_equal(call_counts[i], i < thread_count);
}

/* It must run first, while the pool is empty. */
static void test_caller_runs_indices_that_get_no_thread(void **state) {
  (void)state;
  fail_call(1);
  assert_each_index_runs_once(THREAD_COUNT);
  assert_true(stop_failing());
}

static void test_threads_are_reused(void **state) {
  (void)state;
  assert_each_index_runs_once(THREAD_COUNT);
  fail_call(0);
  for (int i = 0; i < 100; i++) assert_each_index_runs_once(i % (THREAD_COUNT + 1));
  assert_false(stop_failing());
}

static void run_nested_batches(void *call_counts, int thread_index) {
  for (int i = 0; i < 50; i++) run_concurrent_batch(NULL, 0);
  count_call(call_counts, thread_index);
}

static void test_concurrent_calls_get_threads_of_their_own(void **state) {
  (void)state;
  atomic_int call_counts[THREAD_COUNT] = {0};
  parallel_run(THREAD_COUNT, run_nested_batches, call_counts);
  for (int i = 0; i < THREAD_COUNT; i++) assert_int_equal(call_counts[i], 1);
}

static void test_forked_child_gets_new_threads(void **state) {
  (void)state;
  run_concurrent_batch(NULL, 0);
  pid_t child = fork();
  if (child == 0) {
    alarm(TIMEOUT_SECONDS);
    run_concurrent_batch(NULL, 0);
    _exit(0);
  }
  int status = -1;
  assert_int_equal(waitpid(child, &status, 0), child);
  assert_int_equal(status, 0);
  assert_each_index_runs_once(PARALLEL_MAX_THREADS);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_caller_runs_indices_that_get_no_thread),
      cmocka_unit_test(test_threads_are_reused),
      cmocka_unit_test(test_concurrent_calls_get_threads_of_their_own),
      cmocka_unit_test(test_forked_child_gets_new_threads),
  };
  return run_library_tests(tests);
}
