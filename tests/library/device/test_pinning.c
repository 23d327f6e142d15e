/* The affinity of PoCL's threads once a device is open. */
#include "support.h"

#ifdef __linux__
#include <glob.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

static cpu_set_t get_affinity(pid_t thread) {
  cpu_set_t cores;
  assert_int_equal(sched_getaffinity(thread, sizeof cores, &cores), 0);
  return cores;
}

/* Returns the cores that some thread is bound to. No two threads may be bound to the same one. */
static cpu_set_t get_bound_cores(void) {
  cpu_set_t bound;
  CPU_ZERO(&bound);
  glob_t threads;
  assert_int_equal(glob("/proc/self/task/*", 0, NULL, &threads), 0);
  for (size_t i = 0; i < threads.gl_pathc; i++) {
    cpu_set_t cores = get_affinity((pid_t)strtol(strrchr(threads.gl_pathv[i], '/') + 1, NULL, 10));
    if (CPU_COUNT(&cores) > 1) continue;
    int before = CPU_COUNT(&bound);
    CPU_OR(&bound, &bound, &cores);
    assert_int_equal(CPU_COUNT(&bound), before + 1);
  }
  globfree(&threads);
  return bound;
}

static int count_bound_cores(void) {
  cpu_set_t bound = get_bound_cores();
  return CPU_COUNT(&bound);
}

/* Opens a CPU device, and returns whether it is PoCL's with unit_count compute units. The caller's
 * affinity must not change. */
static bool open_device(const char *threads, int unit_count) {
  cpu_set_t before = get_affinity(0);
  centrik_context *context = NULL;
  assert_int_equal(centrik_context_create(&context), CENTRIK_OK);
  assert_int_equal(centrik_context_set(context, "device", "cpu"), CENTRIK_OK);
  if (threads) assert_int_equal(centrik_context_set(context, "threads", threads), CENTRIK_OK);
  assert_int_equal(context_open(context), CENTRIK_OK);
  const centrik_device_info *info = &context->devices[0]->descriptor->info;
  bool is_expected_device = strstr(info->platform, "Portable") && info->compute_units == unit_count;
  centrik_context_destroy(context);
  cpu_set_t after = get_affinity(0);
  assert_true(CPU_EQUAL(&before, &after));
  return is_expected_device;
}

static void test_threads_are_pinned_only_with_one_for_each_core(void **state) {
  (void)state;
  cpu_set_t all = get_affinity(0), single_core;
  int count = CPU_COUNT(&all);
  setenv("POCL_AFFINITY", "0", 1);
  if (count < 2 || !open_device(NULL, count)) skip();
  unsetenv("POCL_AFFINITY");
  open_device("1", count);
  CPU_ZERO(&single_core);
  CPU_SET(sched_getcpu(), &single_core);
  assert_int_equal(sched_setaffinity(0, sizeof single_core, &single_core), 0);
  open_device(NULL, count);
  assert_int_equal(sched_setaffinity(0, sizeof all, &all), 0);
  assert_int_equal(count_bound_cores(), 0);
  /* On a busy machine the threads may not all reach the barrier before its timeout. */
  for (int attempt = 0; attempt < 200 && count_bound_cores() == 0; attempt++)
    open_device(NULL, count);
  assert_int_equal(count_bound_cores(), count);
  open_device(NULL, count);
  cpu_set_t bound = get_bound_cores();
  assert_true(CPU_EQUAL(&bound, &all));
}
#else
static void test_threads_are_pinned_only_with_one_for_each_core(void **state) {
  (void)state;
  skip();
}
#endif

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_threads_are_pinned_only_with_one_for_each_core)};
  return run_library_tests(tests);
}
