/* Batched farthest-first selects the same rows as a reference traversal, in every configuration. */
#include "support.h"

enum { CASE_COUNT = 20 };

typedef struct traversal {
  centrik_matrix rows;
  centrik_options options;
  int64_t *center_rows;
  int64_t count;
  int32_t *labels;
  double radius;
} traversal;

/* Values are multiples of 1/16, so single and double precision give the same distances and ties. */
static centrik_matrix generate_exact_rows(distribution distribution, int64_t rows, int64_t columns,
                                          uint64_t seed) {
  centrik_matrix generated = generate_rows(distribution, rows, columns, seed);
  double *values = (double *)generated.values;
  for (int64_t i = 0; i < rows * columns; i++) values[i] = round(values[i] * 16) / 16 + 0.0;
  return convert_to_floats(generated);
}

static void run_reference_traversal(traversal *reference) {
  const centrik_options *options = &reference->options;
  int64_t rows = reference->rows.rows;
  double *distances = allocate_test_memory(rows, sizeof *distances);
  reference->center_rows = allocate_test_memory(rows, sizeof *reference->center_rows);
  reference->labels = allocate_test_memory(rows, sizeof *reference->labels);
  for (int64_t row = 0; row < rows; row++) distances[row] = INFINITY;
  for (;; reference->count++) {
    int64_t farthest_row = 0;
    reference->radius = -1;
    for (int64_t row = 0; row < rows; row++) {
      bool has_weight = !options->weights || options->weights[row] > 0;
      if (has_weight && distances[row] > reference->radius)
        reference->radius = distances[farthest_row = row];
    }
    if (reference->count < options->init_rows.count) {
      farthest_row = options->init_rows.rows[reference->count];
    } else if (reference->radius <= fmax(options->radius, 0) ||
               (options->k && reference->count == options->k)) {
      return;
    }
    reference->center_rows[reference->count] = farthest_row;
    for (int64_t row = 0; row < rows; row++) {
      double distance =
          compute_reference_distance(options->metric, reference->rows, row, farthest_row);
      if (distance < distances[row]) reference->labels[row] = (int32_t)reference->count;
      distances[row] = fmin(distances[row], distance);
    }
  }
}

static traversal generate_case(uint64_t seed) {
  static const int64_t column_counts[] = {3, 1, 17, 3, 40};
  static const int64_t initial_rows[] = {41, 7, 12};
  random_stream random = random_branch(5, seed);
  int64_t rows = seed % 7 == 0 ? 9000 : random_between(&random, 50, 700);
  traversal generated = {
      .rows = generate_exact_rows(seed % 3 ? BLOBS : LATTICE, rows,
                                  column_counts[seed % COUNT_OF(column_counts)], seed),
      .options =
          make_options(seed % 7 == 3 ? rows : random_between(&random, 3, min_int64(rows, 300)))};
  generated.options.effort = CENTRIK_EFFORT_QUICK;
  if (seed % 4 == 1) generated.options.weights = generate_weights(rows, seed);
  if (seed % 6 == 2)
    generated.options.init_rows = (centrik_row_list){initial_rows, COUNT_OF(initial_rows)};
  if (seed % 8 == 5) {
    generated.options.k = 0;
    generated.options.radius = sqrt((double)generated.rows.columns);
  }
  run_reference_traversal(&generated);
  return generated;
}

static void assert_matches_reference(centrik_context *context, const traversal *reference) {
  const centrik_result *result =
      run_fit(context, centrik_kcenter, reference->rows, reference->options);
  assert_int_equal(result->k, reference->count);
  assert_memory_equal(result->center_rows, reference->center_rows,
                      (size_t)reference->count * sizeof(int64_t));
  assert_memory_equal(result->labels, reference->labels, (size_t)result->rows * sizeof(int32_t));
  assert_close(result->objective, reference->radius, 1e-7);
}

static const optimization_policy no_optimizations = {.never = ~0U};
static const optimization_policy with_boxes = {.always =
                                                   OPTIMIZATION_BOXES | OPTIMIZATION_DOT_PREFILTER};
static const optimization_policy with_prefilter = {.always = OPTIMIZATION_DOT_PREFILTER,
                                                   .never = OPTIMIZATION_BOXES};

/* The box kernel is compiled for each column count, so it runs only the cases with 3 columns. */
static void assert_all_cases_match_reference(const char *settings,
                                             optimization_policy optimizations) {
  static traversal cases[CASE_COUNT];
  centrik_context *context = get_context(settings);
  context->optimizations = optimizations;
  for (uint64_t seed = 0; seed < CASE_COUNT; seed++) {
    if (!cases[seed].center_rows) cases[seed] = generate_case(seed);
    if (optimizations.always & OPTIMIZATION_BOXES && cases[seed].rows.columns != 3) continue;
    assert_matches_reference(context, &cases[seed]);
  }
}

static void test_unoptimized_traversal_matches_reference(void **state) {
  (void)state;
  assert_all_cases_match_reference("threads=1 kernels=cpu", no_optimizations);
}

static void test_optimizations_and_threads_match_reference(void **state) {
  (void)state;
  assert_all_cases_match_reference("threads=2 kernels=cpu", with_boxes);
  assert_all_cases_match_reference("threads=2 kernels=cpu", with_prefilter);
}

static void test_blocks_and_devices_match_reference(void **state) {
  (void)state;
  assert_all_cases_match_reference("block_rows=333", with_boxes);
  assert_all_cases_match_reference("block_rows=333 device=all", with_prefilter);
}

static void test_gpu_variant_matches_reference(void **state) {
  (void)state;
  assert_all_cases_match_reference("kernels=gpu", with_boxes);
  assert_all_cases_match_reference("kernels=gpu", with_prefilter);
}

static void test_other_exact_metrics_match_reference(void **state) {
  (void)state;
  static const centrik_metric metrics[] = {CENTRIK_METRIC_SQEUCLIDEAN, CENTRIK_METRIC_MANHATTAN,
                                           CENTRIK_METRIC_CHEBYSHEV, CENTRIK_METRIC_HAMMING,
                                           CENTRIK_METRIC_JACCARD};
  for (int i = 0; i < COUNT_OF(metrics); i++) {
    traversal reference = {.rows = generate_exact_rows(i < 3 ? BLOBS : LATTICE, 500, 11, 1),
                           .options = make_options(90)};
    reference.options.metric = metrics[i];
    reference.options.effort = CENTRIK_EFFORT_QUICK;
    run_reference_traversal(&reference);
    assert_matches_reference(get_context(""), &reference);
  }
}

/* With ascending distances, every list of far rows overflows and holds only the nearest of them. */
static void test_sorted_rows_match_reference(void **state) {
  (void)state;
  enum { ROW_COUNT = 60000 };
  float *values = allocate_test_memory(ROW_COUNT, sizeof *values);
  for (int row = 0; row < ROW_COUNT; row++) values[row] = (float)row;
  traversal reference = {.rows = wrap_floats(values, ROW_COUNT, 1), .options = make_options(40)};
  reference.options.metric = CENTRIK_METRIC_MANHATTAN;
  reference.options.effort = CENTRIK_EFFORT_QUICK;
  run_reference_traversal(&reference);
  assert_matches_reference(get_context(""), &reference);
}

static void test_sampling_ignores_effort(void **state) {
  (void)state;
  traversal reference = generate_case(28);
  centrik_context *context = get_context("threads=2 kernels=cpu");
  context->optimizations = with_boxes;
  reference.options.effort = CENTRIK_EFFORT_THOROUGH;
  const centrik_result *result =
      run_fit(context, centrik_farthest_points, reference.rows, reference.options);
  assert_memory_equal(result->center_rows, reference.center_rows,
                      (size_t)reference.count * sizeof(int64_t));
}

static void test_local_search_is_independent_of_layout(void **state) {
  (void)state;
  static const char *const layouts[] = {"threads=1", "block_rows=333 device=all", "kernels=gpu"};
  centrik_matrix rows = convert_to_floats(generate_rows(BLOBS, 900, 5, 3));
  centrik_options options = make_options(30);
  options.weights = generate_weights(rows.rows, 3);
  options.effort = CENTRIK_EFFORT_NORMAL;
  for (int i = 0; i < 2; i++) {
    options.algorithm = i ? CENTRIK_ALGORITHM_EXTREME : CENTRIK_ALGORITHM_GREEDY;
    const centrik_result *expected = run_fit(get_context(""), centrik_kcenter, rows, options);
    for (int layout = 0; layout < COUNT_OF(layouts); layout++) {
      centrik_context *context = get_context(layouts[layout]);
      context->optimizations = with_prefilter;
      assert_same_result(run_fit(context, centrik_kcenter, rows, options), expected);
    }
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_unoptimized_traversal_matches_reference),
      cmocka_unit_test(test_optimizations_and_threads_match_reference),
      cmocka_unit_test(test_blocks_and_devices_match_reference),
      cmocka_unit_test(test_gpu_variant_matches_reference),
      cmocka_unit_test(test_other_exact_metrics_match_reference),
      cmocka_unit_test(test_sorted_rows_match_reference),
      cmocka_unit_test(test_sampling_ignores_effort),
      cmocka_unit_test(test_local_search_is_independent_of_layout),
  };
  return run_library_tests(tests);
}
