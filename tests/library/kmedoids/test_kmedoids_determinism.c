/* k-medoids results are bit-identical for any thread count, kernel variant, block size and device,
 * with or without the distance cache or a prefilter. */
#include "support.h"

enum { CASE_COUNT = 18 };

static const centrik_result *fit_case(const char *settings, optimization_policy optimizations,
                                      uint64_t seed) {
  static const int64_t column_counts[] = {1, 3, 16, 49, 8};
  static const centrik_algorithm algorithms[] = {CENTRIK_ALGORITHM_EAGER, CENTRIK_ALGORITHM_PAM,
                                                 CENTRIK_ALGORITHM_ALTERNATE};
  static const int64_t kept[] = {60, 5};
  random_stream random = random_branch(11, seed);
  int64_t row_count = seed % 9 == 0 ? 1100 : random_between(&random, 70, 330);
  centrik_matrix rows = generate_rows(seed / 3 % 2 ? LATTICE : BLOBS, row_count,
                                      column_counts[seed % COUNT_OF(column_counts)], seed);
  centrik_options options = make_options(random_between(&random, 2, 24));
  options.algorithm = algorithms[seed % COUNT_OF(algorithms)];
  options.init = seed % 4 == 1 ? CENTRIK_INIT_BUILD : CENTRIK_INIT_RANDOM;
  options.seed = seed;
  if (seed % 5 == 4) options.effort = CENTRIK_EFFORT_NORMAL;
  if (seed % 2) options.weights = generate_weights(row_count, seed);
  if (seed % 7 == 2) options.keep = (centrik_row_list){kept, COUNT_OF(kept)};
  if (seed % 8 == 7) options.sample = 40;
  centrik_context *context = get_context(settings);
  context->optimizations = optimizations;
  return run_fit(context, centrik_kmedoids, convert_to_floats(rows), options);
}

static const optimization_policy no_optimizations = {.never = ~0U};
static const optimization_policy with_distance_cache = {.always = OPTIMIZATION_DISTANCE_CACHE};

static void assert_matches_baseline(const char *settings, optimization_policy optimizations) {
  static const centrik_result *baseline[CASE_COUNT];
  for (uint64_t seed = 0; seed < CASE_COUNT; seed++) {
    if (!baseline[seed]) baseline[seed] = fit_case("threads=1 kernels=cpu", no_optimizations, seed);
    const centrik_result *result = fit_case(settings, optimizations, seed);
    assert_same_result(result, baseline[seed]);
    assert_memory_equal(result->center_rows, baseline[seed]->center_rows,
                        (size_t)result->k * sizeof *result->center_rows);
  }
}

static void test_result_is_independent_of_thread_count(void **state) {
  (void)state;
  assert_matches_baseline("threads=2 kernels=cpu", no_optimizations);
}

static void test_result_is_independent_of_box_pruning(void **state) {
  (void)state;
  assert_matches_baseline("", (optimization_policy){.never = OPTIMIZATION_DISTANCE_CACHE,
                                                    .always = OPTIMIZATION_BOXES});
}

static void test_result_is_independent_of_distance_cache(void **state) {
  (void)state;
  assert_matches_baseline("", with_distance_cache);
}

static const optimization_policy with_quantization = {.never = OPTIMIZATION_DISTANCE_CACHE,
                                                      .always = OPTIMIZATION_QUANTIZATION};

static void test_result_is_independent_of_quantization(void **state) {
  (void)state;
  assert_matches_baseline("", with_quantization);
  assert_matches_baseline("block_rows=61", with_quantization);
}

/* Far rows are outside the quantizer's grid, both as rows and as candidates. */
static void test_quantization_keeps_swaps_to_far_rows(void **state) {
  (void)state;
  enum { ROW_COUNT = 900, COLUMN_COUNT = 13, FAR_ROW_COUNT = 6 };
  for (distribution kind = 0; kind < DISTRIBUTION_COUNT; kind++) {
    centrik_matrix rows = convert_to_floats(generate_rows(kind, ROW_COUNT, COLUMN_COUNT, kind));
    for (int64_t row = 0; row < FAR_ROW_COUNT; row++)
      ((float *)rows.values)[row * COLUMN_COUNT + row % 2] *= 50;
    centrik_options options = make_options(30);
    options.effort = CENTRIK_EFFORT_QUICK;
    options.init = CENTRIK_INIT_RANDOM;
    centrik_context *context = get_context("");
    context->optimizations = no_optimizations;
    const centrik_result *expected = run_fit(context, centrik_kmedoids, rows, options);
    context->optimizations = with_quantization;
    assert_same_result(run_fit(context, centrik_kmedoids, rows, options), expected);
  }
}

static void test_result_is_independent_of_blocks_and_devices(void **state) {
  (void)state;
  assert_matches_baseline("block_rows=61", no_optimizations);
  assert_matches_baseline("device=all", with_distance_cache);
}

static void test_result_is_independent_of_kernel_variant(void **state) {
  (void)state;
  assert_matches_baseline("kernels=gpu", no_optimizations);
  assert_matches_baseline("kernels=gpu", with_distance_cache);
}

/* The row count is large enough for the warm-up, the site ordering and the iterated search. */
static void test_long_search_is_independent_of_block_size(void **state) {
  (void)state;
  static const int64_t column_counts[] = {3, 9};
  centrik_options options = make_options(6);
  for (int i = 0; i < COUNT_OF(column_counts); i++) {
    centrik_matrix rows = convert_to_floats(generate_rows(BLOBS, 8200, column_counts[i], 5));
    centrik_context *baseline = get_context("threads=1 kernels=cpu");
    centrik_context *split = get_context("block_rows=3001");
    baseline->optimizations = no_optimizations;
    options.effort = i ? CENTRIK_EFFORT_QUICK : CENTRIK_EFFORT_NORMAL;
    assert_same_result(run_fit(split, centrik_kmedoids, rows, options),
                       run_fit(baseline, centrik_kmedoids, rows, options));
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_result_is_independent_of_thread_count),
      cmocka_unit_test(test_result_is_independent_of_box_pruning),
      cmocka_unit_test(test_result_is_independent_of_distance_cache),
      cmocka_unit_test(test_result_is_independent_of_quantization),
      cmocka_unit_test(test_quantization_keeps_swaps_to_far_rows),
      cmocka_unit_test(test_result_is_independent_of_blocks_and_devices),
      cmocka_unit_test(test_long_search_is_independent_of_block_size),
      cmocka_unit_test(test_result_is_independent_of_kernel_variant),
  };
  return run_library_tests(tests);
}
