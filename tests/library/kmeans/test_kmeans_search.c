/* k-means beyond one run of Lloyd's algorithm: efforts, samples, mini-batches, k-means|| and
 * ranges of k. */
#include "public_data.h"
#include "support.h"

static centrik_options make_effort_options(int64_t k, centrik_effort effort, uint64_t seed) {
  centrik_options options = make_options(k);
  options.effort = effort;
  options.seed = seed;
  return options;
}

/* Asserts that predicting with the returned centers reproduces the labels and the objective, and
 * that no cluster is empty. */
static void assert_result_is_consistent(centrik_matrix rows, centrik_options options,
                                        const centrik_result *result) {
  centrik_matrix centers = wrap_doubles(result->centers, result->k, result->columns);
  centrik_options predict_options = make_options(0);
  predict_options.weights = options.weights;
  predict_options.metric = options.metric;
  predict_options.frame = &result->frame;
  const centrik_result *predicted = run_predict(rows, centers, predict_options);
  assert_memory_equal(predicted->labels, result->labels, (size_t)rows.rows * sizeof(int32_t));
  assert_true(predicted->objective == result->objective);
  for (int64_t i = 0; i < result->k; i++) assert_true(result->sizes[i] > 0);
}

static void test_objective_never_increases_with_effort(void **state) {
  (void)state;
  int improved_count = 0;
  for (uint64_t seed = 0; seed < 6; seed++) {
    centrik_matrix rows = convert_to_floats(generate_rows(seed % 2, 300, 2 + (int64_t)seed, seed));
    double previous_objective = INFINITY;
    for (int effort = CENTRIK_EFFORT_QUICK; effort <= CENTRIK_EFFORT_NORMAL + (seed == 2);
         effort++) {
      centrik_options options =
          make_effort_options(7 + (int64_t)seed, (centrik_effort)effort, seed);
      if (seed % 3 == 0) options.weights = generate_weights(rows.rows, seed);
      if (seed == 4) options.metric = CENTRIK_METRIC_COSINE;
      const centrik_result *result = run_kmeans(rows, options);
      assert_result_is_consistent(rows, options, result);
      assert_true(result->objective <= previous_objective);
      improved_count += effort == CENTRIK_EFFORT_NORMAL && result->objective < previous_objective;
      previous_objective = result->objective;
    }
  }
  assert_true(improved_count >= 3);
}

static void test_search_is_independent_of_layout(void **state) {
  (void)state;
  centrik_matrix rows = convert_to_floats(generate_rows(BLOBS, 20000, 6, 3));
  centrik_options variants[] = {make_options(9), make_options(9), make_options(9),
                                make_effort_options(9, CENTRIK_EFFORT_QUICK, 1)};
  variants[1].algorithm = CENTRIK_ALGORITHM_MINIBATCH;
  variants[2].sample = 500;
  variants[2].weights = generate_weights(rows.rows, 5);
  variants[3].init = CENTRIK_INIT_PARALLEL;
  double best_objective = run_kmeans(rows, variants[0])->objective;
  for (int i = 0; i < COUNT_OF(variants); i++) {
    const centrik_result *result = run_kmeans(rows, variants[i]);
    assert_result_is_consistent(rows, variants[i], result);
    assert_true(variants[i].weights || result->objective < 1.25 * best_objective);
    assert_same_result(
        run_fit(get_context("device=all block_rows=3001"), centrik_kmeans, rows, variants[i]),
        result);
  }
}

/* The best known values of A. Bagirov, "Modified global k-means algorithm", 2008. */
static void test_efforts_reach_published_optima(void **state) {
  (void)state;
  const struct {
    const char *path;
    int64_t columns, k;
    double best_objective;
  } published[] = {{"kmeans/iris.txt", 4, 10, 25.834},
                   {"kmeans/german.txt", 2, 9, 18946},
                   {"kmeans/liver.txt", 6, 15, 97474},
                   {"kmeans/tsplib1060.txt", 2, 50, 0.25551e9}};
  double gap_sum = 0;
  for (int i = 0; i < COUNT_OF(published); i++) {
    centrik_matrix rows = read_public_table(published[i].path, 1, published[i].columns);
    gap_sum += fmax(
        run_kmeans(rows, make_options(published[i].k))->objective / published[i].best_objective - 1,
        0);
  }
  assert_true(gap_sum / COUNT_OF(published) < 0.005);
  centrik_options thorough = make_effort_options(published->k, CENTRIK_EFFORT_THOROUGH, 0);
  assert_close(
      run_kmeans(read_public_table(published->path, 1, published->columns), thorough)->objective,
      published->best_objective, 1e-4);
}

static void test_every_true_cluster_is_found(void **state) {
  (void)state;
  enum { K = 50 };
  centrik_matrix rows = read_public_table("sipu/a3.data.gz", 0, 2);
  centrik_matrix true_labels = read_public_table("sipu/a3.labels0.gz", 0, 1);
  for (uint64_t seed = 0; seed < 2; seed++) {
    const centrik_result *result =
        run_kmeans(rows, make_effort_options(K, CENTRIK_EFFORT_DEFAULT, seed));
    int contingency[K][K] = {{0}};
    int matched_count = 0;
    for (int64_t row = 0; row < rows.rows; row++) {
      matched_count +=
          ++contingency[result->labels[row]][(int)get_value(true_labels, row, 0) - 1] ==
          rows.rows / K * 4 / 5;
    }
    assert_int_equal(matched_count, K);
  }
}

static void test_sample_of_duplicates_gives_k_clusters(void **state) {
  (void)state;
  enum { ROWS = 5000 };
  double *values = allocate_test_memory(ROWS, sizeof *values);
  values[77] = 50;
  values[4000] = 900;
  values[4001] = 902;
  centrik_options options = make_options(3);
  options.sample = 3;
  const centrik_result *result = run_kmeans(wrap_doubles(values, ROWS, 1), options);
  assert_int_equal(result->k, 3);
  assert_true(result->objective == 2);
  options.sample = 2;
  assert_rejected(centrik_kmeans, wrap_doubles(values, ROWS, 1), options, CENTRIK_ERROR_ARGUMENT,
                  "too small");
  options = make_options(5);
  options.init = CENTRIK_INIT_PARALLEL;
  assert_int_equal(run_kmeans(wrap_doubles(values, ROWS, 1), options)->k, 4);
}

static centrik_matrix generate_five_groups(void) {
  enum { ROWS = 200 };
  double *values = allocate_test_memory(ROWS, 2 * sizeof *values);
  random_stream random = {0};
  for (int64_t row = 0; row < ROWS; row++) {
    values[2 * row] = 10 * cos((double)(row % 5)) + random_uniform(&random);
    values[2 * row + 1] = 10 * sin((double)(row % 5)) + random_uniform(&random);
  }
  return wrap_doubles(values, ROWS, 2);
}

static void test_k_range_selects_group_count(void **state) {
  (void)state;
  fit_function *fits[] = {centrik_kmeans, centrik_kmedoids, centrik_kcenter};
  static const int64_t kept[] = {3};
  for (int i = 0; i < 2 * COUNT_OF(fits); i++) {
    centrik_options options = make_options(2);
    options.last_k = 8;
    if (i > COUNT_OF(fits)) options.keep = (centrik_row_list){kept, 1};
    const centrik_result *result =
        run_fit(get_context(""), fits[i % COUNT_OF(fits)], generate_five_groups(), options);
    assert_int_equal(result->k, 5);
    assert_int_equal(result->tried_count, 7);
    assert_true(result->tried[3].objective == result->objective);
    assert_true(result->tried[3].silhouette == result->scores->silhouette);
    for (int index = 1; index < 7; index++)
      assert_true(result->tried[index].objective <= result->tried[index - 1].objective);
    for (int64_t row = 0; row < result->rows; row++)
      assert_int_equal(result->labels[row], result->labels[row % 5]);
  }
}

/* The search lowers the objective of the selected k, raises that of no other, and leaves the best
 * silhouette at the selected k. */
static void test_k_range_never_worsens_with_effort(void **state) {
  (void)state;
  fit_function *fits[] = {centrik_kmeans, centrik_kmedoids, centrik_kcenter};
  for (int i = 0; i < COUNT_OF(fits); i++) {
    int improved_count = 0;
    for (uint64_t seed = 0; seed < 2; seed++) {
      centrik_matrix rows = generate_rows(BLOBS, 120, 2, seed);
      centrik_options options = make_effort_options(6, CENTRIK_EFFORT_QUICK, seed);
      options.last_k = 17;
      const centrik_result *quick = run_fit(get_context(""), fits[i], rows, options);
      options.effort = CENTRIK_EFFORT_NORMAL;
      const centrik_result *normal = run_fit(get_context(""), fits[i], rows, options);
      assert_int_equal(normal->tried_count, 12);
      for (int index = 0; index < normal->tried_count; index++) {
        centrik_tried_k tried = normal->tried[index];
        assert_int_equal(tried.k, options.k + index);
        assert_true(tried.objective <= quick->tried[index].objective);
        assert_true(index == 0 || tried.objective <= normal->tried[index - 1].objective);
        assert_true(tried.silhouette <= normal->scores->silhouette);
        if (tried.k == normal->k) assert_close(tried.objective, normal->objective, 1e-6);
        improved_count += tried.objective < quick->tried[index].objective;
      }
    }
    assert_true(improved_count > 0);
  }
}

static void test_k_range_selects_15_on_s1(void **state) {
  (void)state;
  centrik_options options = make_effort_options(2, CENTRIK_EFFORT_DEFAULT, 0);
  options.last_k = 30;
  assert_int_equal(run_kmeans(read_public_table("sipu/s1.data.gz", 0, 2), options)->k, 15);
}

static void test_k_range_is_limited_by_positive_weight_rows(void **state) {
  (void)state;
  centrik_options options = make_options(2);
  double *weights = allocate_test_memory(generate_five_groups().rows, sizeof *weights);
  weights[0] = weights[1] = weights[2] = weights[5] = 1;
  options.last_k = 6;
  options.weights = weights;
  const centrik_result *result = run_kmeans(generate_five_groups(), options);
  assert_int_equal(result->tried_count, 2);
  assert_int_equal(result->tried[1].k, 3);
}

static void test_cosine_treats_multiples_as_duplicates(void **state) {
  (void)state;
  double values[40][3];
  for (int row = 0; row < 40; row++) {
    for (int j = 0; j < 3; j++) values[row][j] = (row + 2) * (row % 2 ? 3 + j : 7 - 5 * j);
  }
  centrik_options options = make_options(5);
  options.metric = CENTRIK_METRIC_COSINE;
  assert_int_equal(run_kmeans(wrap_doubles(values[0], 40, 3), options)->k, 2);
}

static void test_invalid_k_range_is_rejected(void **state) {
  (void)state;
  centrik_options options = make_options(1);
  options.last_k = 4;
  assert_rejected(centrik_kmeans, generate_five_groups(), options, CENTRIK_ERROR_ARGUMENT,
                  "from 2");
  options.k = 2;
  options.last_k = 200;
  assert_rejected(centrik_kmeans, generate_five_groups(), options, CENTRIK_ERROR_DATA,
                  "more rows than clusters");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_objective_never_increases_with_effort),
      cmocka_unit_test(test_search_is_independent_of_layout),
      cmocka_unit_test(test_efforts_reach_published_optima),
      cmocka_unit_test(test_every_true_cluster_is_found),
      cmocka_unit_test(test_sample_of_duplicates_gives_k_clusters),
      cmocka_unit_test(test_k_range_selects_group_count),
      cmocka_unit_test(test_k_range_never_worsens_with_effort),
      cmocka_unit_test(test_k_range_selects_15_on_s1),
      cmocka_unit_test(test_k_range_is_limited_by_positive_weight_rows),
      cmocka_unit_test(test_cosine_treats_multiples_as_duplicates),
      cmocka_unit_test(test_invalid_k_range_is_rejected),
  };
  return run_library_tests(tests);
}
