/* Compares k-means with a reference implementation of Lloyd's algorithm in double precision, and
 * with published values. */
#include "public_data.h"
#include "support.h"

#include <string.h>

typedef struct reference {
  centrik_matrix rows;
  const double *weights;
  bool is_cosine;
  int k;
  double *centers;
  int32_t *labels;
  double objective;
  int64_t iterations;
} reference;

static double compute_norm(centrik_matrix matrix, int64_t row) {
  double sum = 0;
  for (int64_t j = 0; j < matrix.columns; j++) sum += pow(get_value(matrix, row, j), 2);
  return sqrt(sum);
}

static double compute_cost(const reference *reference, int64_t row, const double *centers,
                           int center) {
  int64_t column_count = reference->rows.columns;
  double squared = 0;
  double dot = 0;
  for (int64_t j = 0; j < column_count; j++) {
    double value = get_value(reference->rows, row, j);
    squared +=
        (value - centers[center * column_count + j]) * (value - centers[center * column_count + j]);
    dot += value * centers[center * column_count + j];
  }
  if (!reference->is_cosine) return squared;
  return 1 - dot / compute_norm(reference->rows, row) /
                 compute_norm(wrap_doubles(centers, reference->k, column_count), center);
}

/* Updates the labels and the objective, and returns whether any label changed. */
static bool assign_reference_labels(reference *reference, const double *centers) {
  bool moved = false;
  reference->objective = 0;
  for (int64_t row = 0; row < reference->rows.rows; row++) {
    int32_t previous_label = reference->labels[row];
    double min_cost = INFINITY;
    for (int center = 0; center < reference->k; center++) {
      double cost_to_center = compute_cost(reference, row, centers, center);
      if (cost_to_center < min_cost) reference->labels[row] = center;
      min_cost = fmin(min_cost, cost_to_center);
    }
    moved |= reference->labels[row] != previous_label;
    reference->objective += min_cost * (reference->weights ? reference->weights[row] : 1);
  }
  return moved;
}

/* Moves the centers to the means, and returns the sum of their squared shifts. */
static double update_reference_centers(reference *reference) {
  int64_t column_count = reference->rows.columns;
  double *sums = allocate_test_memory(reference->k * column_count, sizeof *sums);
  double *weights = allocate_test_memory(reference->k, sizeof *weights);
  for (int64_t row = 0; row < reference->rows.rows; row++) {
    double weight = reference->weights ? reference->weights[row] : 1;
    double norm = reference->is_cosine ? compute_norm(reference->rows, row) : 1;
    weights[reference->labels[row]] += weight;
    for (int64_t j = 0; j < column_count; j++) {
      sums[reference->labels[row] * column_count + j] +=
          weight * get_value(reference->rows, row, j) / norm;
    }
  }
  double shift = 0;
  for (int64_t i = 0; i < reference->k * column_count; i++) {
    assert_true(weights[i / column_count] > 0);
    shift += pow(sums[i] / weights[i / column_count] - reference->centers[i], 2);
    reference->centers[i] = sums[i] / weights[i / column_count];
  }
  return shift;
}

/* Also sets options->init_centers: k evenly spaced rows, perturbed so that integer data has no
 * exact ties. */
static reference create_reference(centrik_matrix rows, centrik_options *options) {
  int k = (int)options->k;
  reference result = {rows,
                      options->weights,
                      options->metric == CENTRIK_METRIC_COSINE,
                      k,
                      allocate_test_memory(k * rows.columns, sizeof(double)),
                      allocate_test_memory(rows.rows, sizeof(int32_t)),
                      0,
                      0};
  random_stream random = random_branch(3, 0);
  for (int64_t i = 0; i < k * rows.columns; i++) {
    double value = get_value(rows, i / rows.columns * (rows.rows / k), i % rows.columns);
    result.centers[i] = (float)(value + 0.01 * random_uniform(&random));
  }
  centrik_matrix *initial_centers = allocate_test_memory(1, sizeof *initial_centers);
  *initial_centers = convert_to_floats(wrap_doubles(result.centers, k, rows.columns));
  options->init_centers = initial_centers;
  assign_reference_labels(&result, result.centers);
  return result;
}

/* A tie within rounding error makes two runs diverge, so each iteration is compared from the
 * same labels. A label may differ only if both centers are equally near within rounding error. */
static void assert_iterations_match(centrik_matrix rows, centrik_options options,
                                    int iteration_count) {
  reference reference = create_reference(rows, &options);
  const centrik_result *previous = NULL;
  options.tolerance = 0;
  for (options.max_iterations = 0; options.max_iterations <= iteration_count;
       options.max_iterations++) {
    const centrik_result *result = run_kmeans(rows, options);
    if (previous) {
      memcpy(reference.labels, previous->labels, (size_t)rows.rows * sizeof(int32_t));
      update_reference_centers(&reference);
    }
    assign_reference_labels(&reference, reference.centers);
    assert_close(result->objective, reference.objective, 2e-6);
    for (int64_t row = 0; row < rows.rows; row++) {
      if (result->labels[row] == reference.labels[row]) continue;
      assert_close(compute_cost(&reference, row, reference.centers, result->labels[row]),
                   compute_cost(&reference, row, reference.centers, reference.labels[row]), 1e-5);
    }
    previous = result;
  }
}

static void assert_converged_results_match(centrik_matrix rows, centrik_options options) {
  reference reference = create_reference(rows, &options);
  options.tolerance = 0;
  do {
    update_reference_centers(&reference);
    reference.iterations++;
  } while (assign_reference_labels(&reference, reference.centers));
  const centrik_result *result = run_kmeans(rows, options);
  assert_true(result->converged);
  assert_int_equal(result->iterations, reference.iterations);
  assert_memory_equal(result->labels, reference.labels, (size_t)rows.rows * sizeof(int32_t));
  assert_close(result->objective, reference.objective, 1e-6);
}

static void test_generated_rows_match_reference(void **state) {
  (void)state;
  for (uint64_t seed = 0; seed < 24; seed++) {
    random_stream random = random_branch(11, seed);
    centrik_matrix rows = generate_rows(BLOBS, random_between(&random, 300, 700),
                                        random_between(&random, 2, 40), seed);
    centrik_options options = make_options(random_between(&random, 1, 7));
    if (seed % 2) options.weights = generate_weights(rows.rows, seed);
    if (seed % 3 == 0) options.metric = CENTRIK_METRIC_COSINE;
    assert_iterations_match(seed % 4 < 2 ? rows : convert_to_floats(rows), options, 4);
  }
}

static centrik_matrix load_iris(void) {
  return read_public_table("real/iris/iris_fisher_seaborn.csv", 1, 4);
}

static void test_iris_matches_reference(void **state) {
  (void)state;
  for (int k = 2; k <= 6; k++) assert_converged_results_match(load_iris(), make_options(k));
  centrik_options options = make_options(3);
  options.restarts = 20;
  options.effort = CENTRIK_EFFORT_QUICK;
  assert_close(run_kmeans(load_iris(), options)->objective, 78.8514, 1e-6);
}

static void test_letter_matches_reference(void **state) {
  (void)state;
  centrik_matrix letter = read_public_table("real/letter/letter-recognition.data", 0, 16);
  assert_iterations_match(letter, make_options(26), 20);
  assert_converged_results_match(letter, make_options(5));
}

static void test_fashion_mnist_matches_reference(void **state) {
  (void)state;
  assert_iterations_match(read_fashion_mnist(12000), make_options(10), 6);
  assert_iterations_match(read_fashion_mnist(3000), make_options(64), 4);
}

static void test_tolerances_stop_at_expected_iteration(void **state) {
  (void)state;
  centrik_matrix rows = generate_rows(BLOBS, 20000, 2, 5);
  centrik_options options = make_options(20);
  double mean_variance = run_kmeans(rows, make_options(1))->objective / 20000 / 2;
  reference reference = create_reference(rows, &options);
  int64_t min_shift_iteration = 0;
  int64_t min_gain_iteration = 0;
  for (int64_t iteration = 1; !min_shift_iteration || !min_gain_iteration; iteration++) {
    double previous_objective = reference.objective;
    double shift = update_reference_centers(&reference);
    assert_true(assign_reference_labels(&reference, reference.centers));
    if (!min_shift_iteration && shift <= 1e-3 * mean_variance) min_shift_iteration = iteration;
    if (!min_gain_iteration &&
        previous_objective - reference.objective < 1e-5 * reference.objective)
      min_gain_iteration = iteration;
  }
  assert_int_equal(run_kmeans(rows, options)->iterations, min_gain_iteration);
  options.tolerance = 1e-3;
  assert_int_equal(run_kmeans(rows, options)->iterations, min_shift_iteration);
}

static void test_round_robin_initializes_to_means(void **state) {
  (void)state;
  centrik_options options = make_options(3);
  options.init = CENTRIK_INIT_ROUND_ROBIN;
  options.max_iterations = 0;
  double rows[] = {0, 10, 20, 1, 13, 25, 2};
  const centrik_result *result = run_kmeans(wrap_doubles(rows, COUNT_OF(rows), 1), options);
  assert_memory_equal(result->centers, ((double[]){1, 11.5, 22.5}), sizeof(double[3]));
}

static void test_predict_reproduces_fit(void **state) {
  (void)state;
  for (uint64_t seed = 0; seed < 12; seed++) {
    centrik_matrix rows = generate_rows(seed % DISTRIBUTION_COUNT, 800, 1 + (int64_t)seed, seed);
    if (seed % 2) rows = convert_to_floats(rows);
    centrik_options options = make_options(9);
    options.standardize = seed % 4 < 2;
    options.max_iterations = 2;
    options.want_distances = true;
    const centrik_result *fit = run_kmeans(rows, options);
    options.frame = &fit->frame;
    const centrik_result *predicted =
        run_predict(rows, wrap_doubles(fit->centers, fit->k, rows.columns), options);
    assert_memory_equal(predicted->labels, fit->labels, (size_t)rows.rows * sizeof *fit->labels);
    assert_memory_equal(predicted->distances, fit->distances,
                        (size_t)rows.rows * sizeof *fit->distances);
  }
}

static void test_standardize_gives_unit_variance(void **state) {
  (void)state;
  double rows[4][3] = {{1, 1e9, 7}, {2, 3e9, 7}, {3, 1e9, 7}, {6, 3e9, 7}};
  centrik_options options = make_options(1);
  options.standardize = true;
  const centrik_result *result = run_kmeans(wrap_doubles(rows[0], 4, 3), options);
  assert_close(result->objective, 4 * 2, 1e-6);
  for (int j = 0; j < 3; j++) assert_close(result->centers[j], ((double[]){3, 2e9, 7})[j], 1e-6);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_generated_rows_match_reference),
      cmocka_unit_test(test_iris_matches_reference),
      cmocka_unit_test(test_letter_matches_reference),
      cmocka_unit_test(test_fashion_mnist_matches_reference),
      cmocka_unit_test(test_tolerances_stop_at_expected_iteration),
      cmocka_unit_test(test_round_robin_initializes_to_means),
      cmocka_unit_test(test_predict_reproduces_fit),
      cmocka_unit_test(test_standardize_gives_unit_variance),
  };
  return run_library_tests(tests);
}
