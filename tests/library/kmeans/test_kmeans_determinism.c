/* A k-means result is bit-identical for all threads, kernel variants, blocks, devices and
 * optimizations. */
#include "support.h"

enum { CASE_COUNT = 18 };

typedef struct test_case {
  centrik_matrix rows;
  centrik_options options;
} test_case;

static test_case make_case(uint64_t seed) {
  static const int64_t column_counts[] = {1, 2, 3, 7, 15, 16, 17, 33, 70};
  random_stream random = random_branch(7, seed);
  int64_t row_count = random_between(&random, 70, seed % 6 == 0 ? 6000 : 900);
  test_case test = {generate_rows(seed / 2 % DISTRIBUTION_COUNT, row_count,
                                  column_counts[seed % COUNT_OF(column_counts)], seed),
                    make_options(random_between(&random, 1, 70))};
  if (random_next(&random) % 3) test.rows = convert_to_floats(test.rows);
  if (random_next(&random) % 3 == 0) test.options.weights = generate_weights(row_count, seed);
  if (seed % 12 == 1) test.options.metric = CENTRIK_METRIC_COSINE;
  test.options.init = (centrik_init)random_between(&random, 0, CENTRIK_INIT_FARTHEST);
  test.options.standardize = seed % 11 == 3;
  test.options.max_iterations = 25;
  test.options.effort = CENTRIK_EFFORT_QUICK;
  test.options.restarts = 1 + (seed % 5 == 4);
  test.options.seed = seed;
  return test;
}

static const centrik_result *fit_case(const char *settings, optimization_policy optimizations,
                                      test_case test) {
  centrik_context *context = get_context(settings);
  context->optimizations = optimizations;
  return run_fit(context, centrik_kmeans, test.rows, test.options);
}

/* The baseline of each case uses one thread, the CPU variant and no optimizations. */
static void assert_matches_baseline(const char *settings, optimization_policy optimizations) {
  static const centrik_result *baselines[CASE_COUNT];
  for (uint64_t seed = 0; seed < CASE_COUNT; seed++) {
    test_case test = make_case(seed);
    if (!baselines[seed])
      baselines[seed] =
          fit_case("threads=1 kernels=cpu", (optimization_policy){.never = ~0U}, test);
    assert_same_result(fit_case(settings, optimizations, test), baselines[seed]);
  }
}

static const optimization_policy default_policy = {0};
static const optimization_policy all_optimizations = {.always = ~0U};

static void test_result_is_independent_of_threads(void **state) {
  (void)state;
  assert_matches_baseline("threads=2 kernels=cpu", default_policy);
}

static void test_result_is_independent_of_blocks(void **state) {
  (void)state;
  assert_matches_baseline("block_rows=61", default_policy);
  assert_matches_baseline("block_rows=257", all_optimizations);
}

static void test_result_is_independent_of_devices(void **state) {
  (void)state;
  assert_matches_baseline("device=all", all_optimizations);
}

static void test_gpu_variant_matches_cpu_variant(void **state) {
  (void)state;
  assert_matches_baseline("kernels=gpu", default_policy);
  assert_matches_baseline("kernels=gpu block_rows=700", all_optimizations);
}

static void test_result_is_independent_of_optimizations(void **state) {
  (void)state;
  assert_matches_baseline("", all_optimizations);
  assert_matches_baseline("", (optimization_policy){.never = OPTIMIZATION_BOXES, .always = ~0U});
  const unsigned low_dimensional = OPTIMIZATION_BOXES | OPTIMIZATION_LOW_DIMENSIONAL;
  assert_matches_baseline("", (optimization_policy){.never = low_dimensional, .always = ~0U});
  assert_matches_baseline(
      "", (optimization_policy){.never = low_dimensional | OPTIMIZATION_ROW_GROUPS, .always = ~0U});
  assert_matches_baseline(
      "",
      (optimization_policy){.never = low_dimensional | OPTIMIZATION_QUANTIZATION, .always = ~0U});
}

int main(int count, char **arguments) {
  if (count > 1) cmocka_set_test_filter(arguments[1]);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_result_is_independent_of_threads),
      cmocka_unit_test(test_result_is_independent_of_blocks),
      cmocka_unit_test(test_result_is_independent_of_devices),
      cmocka_unit_test(test_gpu_variant_matches_cpu_variant),
      cmocka_unit_test(test_result_is_independent_of_optimizations),
  };
  return run_library_tests(tests);
}
