/* The search of small inputs: Hartigan's method, and the fits that use it. */
#include "cluster/kmeans/hartigan.h"
#include "support.h"

static host_rows make_host_rows(centrik_matrix matrix, const double *weights) {
  host_rows rows = {(int)matrix.rows, (int)matrix.columns,
                    (int)round_up(matrix.columns, HARTIGAN_COLUMN_MULTIPLE), NULL, NULL};
  rows.values = allocate_test_memory(matrix.rows * rows.stride, sizeof(float));
  rows.weights = allocate_test_memory(matrix.rows, sizeof(float));
  for (int64_t row = 0; row < matrix.rows; row++) {
    rows.weights[row] = weights && weights[row] > 0 ? (float)weights[row] : 1;
    for (int64_t j = 0; j < matrix.columns; j++)
      rows.values[row * rows.stride + j] = (float)get_value(matrix, row, j);
  }
  return rows;
}

static double compute_reference_objective(const host_partition *partition) {
  const host_rows *rows = partition->rows;
  double objective = 0;
  for (int label = 0; label < partition->k; label++) {
    for (int j = 0; j < rows->column_count; j++) {
      double weight = 0;
      double sum = 0;
      for (int row = 0; row < rows->count; row++) {
        if (partition->row_states[row].label != label) continue;
        weight += rows->weights[row];
        sum += (double)rows->weights[row] * rows->values[row * rows->stride + j];
      }
      for (int row = 0; row < rows->count; row++) {
        if (partition->row_states[row].label != label) continue;
        objective +=
            rows->weights[row] * pow(rows->values[row * rows->stride + j] - sum / weight, 2);
      }
    }
  }
  return objective;
}

static void assert_partition_is_consistent(const host_partition *partition) {
  for (int row = 0; row < partition->rows->count; row++) {
    assert_in_range(partition->row_states[row].label, 0, partition->k - 1);
    assert_in_range(partition->row_states[row].second_label, 0, partition->k - 1);
  }
  assert_close(partition->objective + 1, compute_reference_objective(partition) + 1, 1e-6);
}

static void test_moves_track_the_objective(void **state) {
  (void)state;
  for (uint64_t seed = 0; seed < 30; seed++) {
    random_stream random = random_branch(seed, 0);
    int k = (int)random_between(&random, 2, 18);
    centrik_matrix matrix =
        generate_rows(seed % DISTRIBUTION_COUNT, 90, random_between(&random, 1, 9), seed);
    host_rows rows = make_host_rows(matrix, seed % 2 ? generate_weights(90, seed) : NULL);
    error_state error_state;
    arena arena = {.error_state = &error_state};
    host_partition partition;
    assert_int_equal(hartigan_create(&arena, &rows, k + 1, &partition), CENTRIK_OK);
    hartigan_start(&partition, matrix.values, k);
    for (int trial = 0; trial < 8; trial++) {
      assert_true(hartigan_run_pass(&partition) >= 0);
      assert_partition_is_consistent(&partition);
      if (!hartigan_add_cluster(&partition, (int)random_between(&random, 0, 89))) continue;
      assert_true(hartigan_run_pass(&partition) >= 0);
      assert_partition_is_consistent(&partition);
      hartigan_remove_cluster(&partition, (int)random_between(&random, 0, k));
      assert_partition_is_consistent(&partition);
    }
    arena_rewind(&arena, NULL);
  }
}

/* Returns the optimum for ascending `values`, by dynamic programming over intervals. */
static double compute_optimum_in_one_column(const double *values, const double *weights, int count,
                                            int k) {
  double *costs = allocate_test_memory(count + 1, sizeof *costs); /* by prefix length */
  for (int end = 1; end <= count; end++) costs[end] = INFINITY;
  for (int cluster = 0; cluster < k; cluster++) {
    for (int end = count; end > 0; end--) {
      double weight = 0;
      double mean = 0;
      double error = 0;
      for (int first = end - 1; first >= 0; first--) {
        if (weights[first] > 0) {
          double difference = values[first] - mean;
          error += weights[first] * weight / (weight + weights[first]) * difference * difference;
          weight += weights[first];
          mean += difference * weights[first] / weight;
        }
        costs[end] = fmin(costs[end], costs[first] + error);
      }
    }
  }
  return costs[count];
}

static void test_search_reaches_the_optimum_in_one_column(void **state) {
  (void)state;
  enum { ROWS = 120, SEED_COUNT = 8 };
  double quick_gap = 0;
  double normal_gap = 0;
  for (uint64_t seed = 0; seed < SEED_COUNT; seed++) {
    random_stream random = random_branch(seed, 1);
    double *values = allocate_test_memory(ROWS, sizeof *values);
    for (int row = 1; row < ROWS; row++)
      values[row] = (float)(values[row - 1] + pow(random_uniform(&random), 3));
    centrik_options options = make_options(4 + 2 * (int64_t)seed);
    options.weights = generate_weights(ROWS, seed);
    double optimum = compute_optimum_in_one_column(values, options.weights, ROWS, (int)options.k);
    centrik_matrix rows = convert_to_floats(wrap_doubles(values, ROWS, 1));
    options.effort = CENTRIK_EFFORT_QUICK;
    quick_gap += (run_kmeans(rows, options)->objective / optimum - 1) / SEED_COUNT;
    options.effort = CENTRIK_EFFORT_NORMAL;
    normal_gap += (run_kmeans(rows, options)->objective / optimum - 1) / SEED_COUNT;
    options.effort = CENTRIK_EFFORT_THOROUGH;
    assert_close(run_kmeans(rows, options)->objective, optimum, 1e-5);
  }
  assert_true(normal_gap < quick_gap / 10);
}

static void test_small_default_fit_takes_few_launches(void **state) {
  (void)state;
  centrik_matrix rows = convert_to_floats(generate_rows(BLOBS, 300, 6, 1));
  centrik_context *context = get_context("");
  const device *device = open_first_device(context);
  run_fit(context, centrik_kmeans, rows, make_options(8));
  int64_t launch_count = (int64_t)device->launch_count;
  run_fit(context, centrik_kmeans, rows, make_options(8));
  assert_in_range((int64_t)device->launch_count - launch_count, 1, 24);
}

/* Cosine keeps the search on the devices, where only a single block measures in one launch. */
static void test_searches_are_independent_of_blocks(void **state) {
  (void)state;
  centrik_matrix rows = convert_to_floats(generate_rows(BLOBS, 300, 6, 2));
  centrik_options options = make_options(7);
  options.weights = generate_weights(rows.rows, 2);
  for (int i = 0; i < 2; i++) {
    options.metric = i ? CENTRIK_METRIC_COSINE : CENTRIK_METRIC_EUCLIDEAN;
    assert_same_result(run_fit(get_context("block_rows=170"), centrik_kmeans, rows, options),
                       run_kmeans(rows, options));
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_moves_track_the_objective),
      cmocka_unit_test(test_search_reaches_the_optimum_in_one_column),
      cmocka_unit_test(test_small_default_fit_takes_few_launches),
      cmocka_unit_test(test_searches_are_independent_of_blocks),
  };
  return run_library_tests(tests);
}
