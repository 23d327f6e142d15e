/* Runs every kernel in the GPU variant, on inputs small enough for Oclgrind to check each memory
 * access. No size is a multiple of a tile dimension. */
#include "support.h"

#include "diagnostics/minibatch_check.h"
#include "diagnostics/reference_checks.h"

static centrik_context *get_race_check_context(optimization_policy optimizations) {
  centrik_context *context = get_context("kernels=gpu block_rows=290");
  context->optimizations = optimizations;
  return context;
}

/* A longer search only repeats the same kernels, which takes Oclgrind minutes. */
static centrik_options make_quick_options(int64_t k) {
  centrik_options options = make_options(k);
  options.effort = CENTRIK_EFFORT_QUICK;
  return options;
}

static void assert_kmeans_labels_are_nearest(centrik_context *context, centrik_matrix rows,
                                             centrik_options options) {
  const centrik_result *result = run_fit(context, centrik_kmeans, rows, options);
  centrik_matrix centers = wrap_doubles(result->centers, result->k, rows.columns);
  double *distances = allocate_test_memory(rows.rows * result->k, sizeof *distances);
  options.frame = &result->frame;
  assert_int_equal(centrik_transform(context, &rows, &centers, &options, distances), CENTRIK_OK);
  for (int64_t i = 0; i < rows.rows * result->k; i++) {
    int64_t row = i / result->k;
    assert_true(distances[row * result->k + result->labels[row]] <= distances[i]);
  }
}

static void test_kmeans_with_every_optimization(void **state) {
  (void)state;
  centrik_options options = make_quick_options(5);
  options.weights = generate_weights(301, 1);
  options.max_iterations = 3;
  assert_kmeans_labels_are_nearest(get_race_check_context((optimization_policy){.always = ~0U}),
                                   convert_to_floats(generate_rows(LATTICE, 301, 17, 1)), options);
}

/* Rows on a lattice have exact ties, which the prefilters leave ambiguous. */
static void test_kmeans_methods_match_baseline(void **state) {
  (void)state;
  static const unsigned methods[] = {OPTIMIZATION_SINGLE_LAUNCH, OPTIMIZATION_DOT_PREFILTER,
                                     OPTIMIZATION_TENSOR_CORES, OPTIMIZATION_ROW_GROUPS,
                                     OPTIMIZATION_BOXES};
  centrik_matrix rows = convert_to_floats(generate_rows(LATTICE, 301, 3, 6));
  centrik_options options = make_quick_options(7);
  options.init = CENTRIK_INIT_RANDOM;

  options.max_iterations = 2;
  const centrik_result *expected = run_fit(
      get_race_check_context((optimization_policy){.never = ~0U}), centrik_kmeans, rows, options);
  for (int i = 0; i < COUNT_OF(methods); i++) {
    optimization_policy policy = {.always = methods[i] | OPTIMIZATION_ROW_BOUNDS};
    assert_same_result(run_fit(get_race_check_context(policy), centrik_kmeans, rows, options),
                       expected);
  }
}

static void test_spherical_kmeans(void **state) {
  (void)state;
  centrik_options options = make_quick_options(3);
  options.init = CENTRIK_INIT_RANDOM;
  options.metric = CENTRIK_METRIC_COSINE;
  options.max_iterations = 1;
  assert_kmeans_labels_are_nearest(get_race_check_context((optimization_policy){.never = ~0U}),
                                   convert_to_floats(generate_rows(BLOBS, 37, 19, 7)), options);
}

static void test_kmeans_with_no_optimization(void **state) {
  (void)state;
  centrik_options options = make_quick_options(17);
  options.init = CENTRIK_INIT_ROUND_ROBIN;
  options.max_iterations = 1;
  assert_kmeans_labels_are_nearest(get_race_check_context((optimization_policy){.never = ~0U}),
                                   generate_rows(BLOBS, 301, 3, 2), options);
}

/* The GPU variant has no pruned search, so the CPU variant runs it. */
static void test_nearest_centers_in_both_variants(void **state) {
  (void)state;
  centrik_matrix rows = convert_to_floats(generate_rows(LATTICE, 37, 9, 8));
  centrik_matrix centers = wrap_floats(rows.values, 19, 9);
  centrik_options options = make_options(0);
  centrik_context *cpu_context = get_context("kernels=cpu");
  options.neighbor_count = 3;
  cpu_context->optimizations =
      (optimization_policy){.always = OPTIMIZATION_PRUNED_SEARCH | OPTIMIZATION_PROJECTION};
  const centrik_result *expected =
      run_predict_on(get_race_check_context((optimization_policy){0}), rows, centers, options);
  assert_memory_equal(run_predict_on(cpu_context, rows, centers, options)->neighbor_labels,
                      expected->neighbor_labels,
                      (size_t)(rows.rows * options.neighbor_count) * sizeof(int32_t));
}

/* The GPU variant has no tree of boxes, and samples a batch without boxes. */
static void test_boxes_of_the_cpu_variant(void **state) {
  (void)state;
  centrik_context *context = get_context("kernels=cpu");
  context->optimizations = (optimization_policy){~(unsigned)OPTIMIZATION_BOXES, OPTIMIZATION_BOXES};
  job job = {.arena = {.error_state = &context->error_state}, .thread_count = 1};
  test_case test_case = {context, &job, convert_to_floats(generate_rows(BLOBS, 83, 3, 8)),
                         .options = make_quick_options(17)};
  if (check_batched_sampling(&test_case) != CENTRIK_OK)
    fail_msg("%s", centrik_context_error(context));
  arena_rewind(&job.arena, NULL);
  test_case.options.init = CENTRIK_INIT_ROUND_ROBIN;
  test_case.options.max_iterations = 1;
  assert_kmeans_labels_are_nearest(context, test_case.rows, test_case.options);
}

static void test_minibatch_and_price_kernels(void **state) {
  (void)state;
  centrik_context *context = get_race_check_context((optimization_policy){0});
  job job = {.arena = {.error_state = &context->error_state}, .thread_count = 1};
  test_case test_case = {context, &job, convert_to_floats(generate_rows(LATTICE, 41, 17, 8)),
                         .options = make_options(19)};
  open_first_device(context);
  if (check_minibatch(&test_case) != CENTRIK_OK || check_cheapest_centers(&test_case) != CENTRIK_OK)
    fail_msg("%s", centrik_context_error(context));
  arena_rewind(&job.arena, NULL);
}

static void test_kmedoids_with_and_without_distance_cache(void **state) {
  (void)state;
  centrik_matrix rows = convert_to_floats(generate_rows(BLOBS, 37, 17, 3));
  centrik_options options = make_quick_options(5);
  options.weights = generate_weights(rows.rows, 3);
  options.init = CENTRIK_INIT_RANDOM;
  options.max_iterations = 2;
  for (int i = 0; i < 2; i++) {
    options.algorithm = i ? CENTRIK_ALGORITHM_ALTERNATE : CENTRIK_ALGORITHM_PAM;
    optimization_policy never = {.never = ~0U};
    optimization_policy always = {.always = OPTIMIZATION_DISTANCE_CACHE};
    const centrik_result *expected =
        run_fit(get_race_check_context(never), centrik_kmedoids, rows, options);
    assert_same_result(run_fit(get_race_check_context(always), centrik_kmedoids, rows, options),
                       expected);
  }
}

static void test_kcenter_with_and_without_optimizations(void **state) {
  (void)state;
  static const optimization_policy optimizations[] = {{.always = OPTIMIZATION_BOXES},
                                                      {.always = OPTIMIZATION_DOT_PREFILTER},
                                                      {.always = OPTIMIZATION_TENSOR_CORES}};
  centrik_matrix rows = convert_to_floats(generate_rows(BLOBS, 301, 3, 4));
  centrik_options options = make_quick_options(5);
  options.weights = generate_weights(rows.rows, 4);
  const centrik_result *expected = run_fit(
      get_race_check_context((optimization_policy){.never = ~0U}), centrik_kcenter, rows, options);
  for (int i = 0; i < COUNT_OF(optimizations); i++) {
    assert_same_result(
        run_fit(get_race_check_context(optimizations[i]), centrik_kcenter, rows, options),
        expected);
  }
}

static void test_extreme_kcenter_and_its_search(void **state) {
  (void)state;
  centrik_options options = make_options(3);
  options.algorithm = CENTRIK_ALGORITHM_EXTREME;
  options.effort = CENTRIK_EFFORT_NORMAL;
  const centrik_result *result =
      run_fit(get_race_check_context((optimization_policy){0}), centrik_kcenter,
              convert_to_floats(generate_rows(BLOBS, 19, 3, 5)), options);
  assert_true(result->lower_bound > 0 && result->lower_bound <= result->objective);
}

static void test_compact_rows_match_floats(void **state) {
  (void)state;
  centrik_options options = make_quick_options(3);
  options.max_iterations = 1;
  options.init = CENTRIK_INIT_RANDOM;
  centrik_matrix doubles = generate_rows(LATTICE, 37, 19, 8);
  centrik_context *context = get_race_check_context((optimization_policy){
      .never = ~(unsigned)OPTIMIZATION_COMPACT_ROWS, .always = OPTIMIZATION_COMPACT_ROWS});
  for (int i = 0; i < 2; i++) {
    options.metric = i ? CENTRIK_METRIC_COSINE : CENTRIK_METRIC_EUCLIDEAN;
    centrik_matrix rows = convert_to_type(doubles, i ? CENTRIK_FLOAT16 : CENTRIK_INT8);
    assert_same_result(run_fit(context, centrik_kmeans, rows, options),
                       run_fit(context, centrik_kmeans, convert_to_floats(doubles), options));
  }
}

/* The two variants have different sparse tiles. */
static void test_sparse_rows_in_both_variants(void **state) {
  (void)state;
  centrik_matrix rows = convert_to_sparse(generate_rows(LATTICE, 21, 19, 9), CENTRIK_FLOAT32);
  centrik_options options = make_quick_options(5);
  options.max_iterations = 1;
  assert_same_result(
      run_fit(get_race_check_context((optimization_policy){0}), centrik_kmeans, rows, options),
      run_fit(get_context("kernels=cpu"), centrik_kmeans, rows, options));
  assert_same_result(
      run_fit(get_race_check_context((optimization_policy){0}), centrik_kcenter, rows, options),
      run_fit(get_context("kernels=cpu"), centrik_kcenter, rows, options));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_kmeans_with_every_optimization),
      cmocka_unit_test(test_kmeans_methods_match_baseline),
      cmocka_unit_test(test_spherical_kmeans),
      cmocka_unit_test(test_kmeans_with_no_optimization),
      cmocka_unit_test(test_nearest_centers_in_both_variants),
      cmocka_unit_test(test_boxes_of_the_cpu_variant),
      cmocka_unit_test(test_minibatch_and_price_kernels),
      cmocka_unit_test(test_kmedoids_with_and_without_distance_cache),
      cmocka_unit_test(test_kcenter_with_and_without_optimizations),
      cmocka_unit_test(test_extreme_kcenter_and_its_search),
      cmocka_unit_test(test_compact_rows_match_floats),
      cmocka_unit_test(test_sparse_rows_in_both_variants),
  };
  return run_library_tests(tests);
}
