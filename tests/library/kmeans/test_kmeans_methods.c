/* The assignment methods change no label on rows that are generated to lie within their error
 * bounds. */
#include "support.h"

enum { ROWS = 1500 };

/* Every sixth row lies near the bisecting plane of two of the first k rows, at an offset from
 * well above the quantization step to below a float's last digit. */
static float *generate_near_ties(int64_t column_count, int64_t k, random_stream *random) {
  float *values = allocate_test_memory(ROWS * column_count, sizeof *values);
  double offset = ldexp(random_uniform(random), (int)random_between(random, -4, 10));
  for (int64_t i = 0; i < k * column_count; i++)
    values[i] = (float)(offset + random_uniform(random));
  for (int64_t row = k; row < ROWS; row++) {
    const float *a = values + random_between(random, 0, k - 1) * column_count;
    const float *b = values + random_between(random, 0, k - 1) * column_count;
    double fraction =
        0.5 + ldexp(random_uniform(random) - 0.5, -(int)random_between(random, 0, 26));
    if (row % 6 != 0) fraction = 0.4 * random_uniform(random);
    for (int64_t j = 0; j < column_count; j++)
      values[row * column_count + j] = (float)(a[j] + fraction * (b[j] - a[j]));
  }
  return values;
}

/* Moves some rows and one initial center just outside, or far outside, the quantization range. */
static void add_outliers(float *values, int64_t column_count, random_stream *random) {
  for (int i = 0; i < 9; i++) {
    int64_t row = i == 0 ? 1 : random_between(random, 0, ROWS - 1);
    values[row * column_count + random_between(random, 0, column_count - 1)] +=
        ldexpf(1, (int)random_between(random, 0, i % 3 ? 4 : 30));
  }
}

static const centrik_result *fit_with_optimizations(const char *settings,
                                                    optimization_policy optimizations,
                                                    centrik_matrix rows, centrik_options options) {
  centrik_context *context = get_context(settings);
  context->optimizations = optimizations;
  return run_fit(context, centrik_kmeans, rows, options);
}

/* Compares the fit under each of the forced sets of optimizations with one that has none. */
static void assert_methods_match_baseline(const char *settings, const unsigned *methods,
                                          int method_count, uint64_t case_count) {
  for (uint64_t seed = 0; seed < case_count; seed++) {
    random_stream random = random_branch(11, seed);
    int64_t column_count = random_between(&random, 1, seed % 5 ? 20 : 300);
    int64_t k = random_between(&random, 2, 50);
    float *values = generate_near_ties(column_count, k, &random);
    if (seed % 2) add_outliers(values, column_count, &random);
    centrik_matrix initial_centers = wrap_floats(values, k, column_count);
    centrik_options options = make_options(k);
    options.init_centers = &initial_centers;
    options.max_iterations = seed % 3 ? 15 : 0;
    options.tolerance = 0;
    const centrik_result *expected = fit_with_optimizations(
        "", (optimization_policy){.never = ~0U}, wrap_floats(values, ROWS, column_count), options);
    for (int i = 0; i < method_count; i++) {
      unsigned forced = methods[i] | OPTIMIZATION_ROW_BOUNDS | OPTIMIZATION_OPTIMIZED_BUILD;
      assert_same_result(fit_with_optimizations(settings, (optimization_policy){~forced, forced},
                                                wrap_floats(values, ROWS, column_count), options),
                         expected);
    }
  }
}

static void test_cpu_methods_match_baseline(void **state) {
  (void)state;
  static const unsigned methods[] = {
      OPTIMIZATION_SINGLE_LAUNCH, OPTIMIZATION_DOT_PREFILTER, OPTIMIZATION_QUANTIZATION,
      OPTIMIZATION_QUANTIZATION | OPTIMIZATION_ROW_GROUPS, OPTIMIZATION_ROW_GROUPS};
  assert_methods_match_baseline("", methods, COUNT_OF(methods), 30);
}

static void test_gpu_methods_match_baseline(void **state) {
  (void)state;
  static const unsigned methods[] = {OPTIMIZATION_SINGLE_LAUNCH, OPTIMIZATION_DOT_PREFILTER,
                                     OPTIMIZATION_TENSOR_CORES, OPTIMIZATION_ROW_GROUPS};
  assert_methods_match_baseline("kernels=gpu", methods, COUNT_OF(methods), 12);
}

static void assert_gpu_method_matches_baseline(unsigned method, int64_t k) {
  centrik_matrix rows = convert_to_floats(generate_rows(BLOBS, k + 300, 3, 1));
  centrik_matrix initial_centers = wrap_floats(rows.values, k, 3);
  centrik_options options = make_options(k);
  options.init_centers = &initial_centers;
  options.max_iterations = 2;
  assert_same_result(
      fit_with_optimizations("kernels=gpu", (optimization_policy){~method, method}, rows, options),
      fit_with_optimizations("", (optimization_policy){.never = ~0U}, rows, options));
}

/* More centers than a list of candidates holds, or than two tiles of the half prefilter. */
static void test_gpu_methods_match_baseline_with_many_centers(void **state) {
  (void)state;
  assert_gpu_method_matches_baseline(OPTIMIZATION_BOXES, MAX_CHUNK_ROWS + 70);
  assert_gpu_method_matches_baseline(OPTIMIZATION_ROW_GROUPS, MAX_CHUNK_ROWS + 70);
  assert_gpu_method_matches_baseline(OPTIMIZATION_TENSOR_CORES, 150);
}

/* Lattices have exact ties. The last cases have several chunks, blocks, and a search that changes
 * k. */
static void test_box_tree_matches_baseline(void **state) {
  (void)state;
  const unsigned forced = OPTIMIZATION_BOXES | OPTIMIZATION_OPTIMIZED_BUILD;
  for (uint64_t seed = 0; seed < 12; seed++) {
    random_stream random = random_branch(12, seed);
    int64_t k = random_between(&random, 16, seed < 11 ? 90 : 20);
    float *values = generate_near_ties(3, k, &random);
    if (seed % 2) add_outliers(values, 3, &random);
    centrik_matrix rows = wrap_floats(values, ROWS, 3);
    if (seed >= 8)
      rows = convert_to_floats(
          generate_rows(seed == 8 ? LATTICE : BLOBS, random_between(&random, 8200, 9000), 3, seed));
    centrik_matrix initial_centers = wrap_floats(rows.values, k, 3);
    centrik_options options = make_options(k);
    options.init_centers = &initial_centers;
    options.max_iterations = seed % 3 ? 6 : 0;
    if (seed == 7) { /* k-means++ on short cells */
      options = make_options(70);
      options.max_iterations = 0;
    }
    if (seed == 10) options.weights = generate_weights(rows.rows, seed);
    if (seed == 11) options.effort = CENTRIK_EFFORT_NORMAL;
    assert_same_result(
        fit_with_optimizations(seed == 9 ? "block_rows=5003" : "",
                               (optimization_policy){~forced, forced}, rows, options),
        fit_with_optimizations(
            "", (optimization_policy){~(unsigned)OPTIMIZATION_OPTIMIZED_BUILD, forced}, rows,
            options));
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_cpu_methods_match_baseline),
      cmocka_unit_test(test_box_tree_matches_baseline),
      cmocka_unit_test(test_gpu_methods_match_baseline),
      cmocka_unit_test(test_gpu_methods_match_baseline_with_many_centers)};
  return run_library_tests(tests);
}
