/* k-center against brute force: approximation factors, lower bounds and optimal solutions. */
#include "api/stream.h"
#include "support.h"

#define TOLERANCE 1e-4 /* for distances in single precision */

enum { ROW_COUNT = 17, MAX_SITES = 20, SEED_COUNT = 12 };

typedef struct instance {
  centrik_matrix input;
  centrik_options options;
  int site_count;
  double costs[ROW_COUNT][MAX_SITES];
  unsigned kept; /* a bit for each site */
  unsigned allowed;
} instance;

/* Generates a tree in which each node has a parent of lower index. */
static void generate_tree(instance *generated, random_stream *random) {
  double *edges = allocate_test_memory(ROW_COUNT - 1, 3 * sizeof *edges);
  generated->input = wrap_doubles(edges, ROW_COUNT - 1, 3);
  for (int node = 1; node < ROW_COUNT; node++, edges += 3) {
    int64_t parent = random_between(random, 0, node - 1);
    edges[0] = node;
    edges[1] = (double)parent;
    edges[2] = (double)random_between(random, 1, 99);
    for (int other = 0; other < node; other++) {
      generated->costs[node][other] = generated->costs[other][node] =
          generated->costs[parent][other] + edges[2];
    }
  }
}

static void generate_table(instance *generated, uint64_t seed) {
  centrik_metric metric = generated->options.metric;
  bool is_discrete = metric == CENTRIK_METRIC_HAMMING || metric == CENTRIK_METRIC_JACCARD;
  bool is_costs = metric == CENTRIK_METRIC_PRECOMPUTED;
  int columns = is_costs ? generated->site_count : is_discrete ? 19 : 2;
  centrik_matrix table = generate_rows(is_discrete ? LATTICE : BLOBS, ROW_COUNT, columns, seed);
  double *values = (double *)table.values;
  for (int i = 0; is_costs && i < ROW_COUNT * columns; i++) values[i] = fabs(values[i]);
  generated->input = convert_to_floats(table);
  for (int row = 0; row < ROW_COUNT; row++) {
    for (int site = 0; site < generated->site_count; site++) {
      generated->costs[row][site] = compute_reference_distance(metric, generated->input, row, site);
    }
  }
}

static unsigned make_site_mask(centrik_row_list list) {
  unsigned mask = 0;
  for (int64_t i = 0; i < list.count; i++) mask |= 1U << list.rows[i];
  return mask;
}

static bool has_weight(const instance *test, int row) {
  return !test->options.weights || test->options.weights[row] > 0;
}

static instance generate_instance(centrik_metric metric, uint64_t seed) {
  static const int64_t kept[] = {11, 3};
  static const int64_t allowed[] = {16, 1, 3, 5, 8, 10, 12, 14, 8};
  random_stream random = random_branch(seed, metric);
  instance generated = {.options = make_options(random_between(&random, seed % 4 ? 3 : 1, 5)),
                        .site_count = metric == CENTRIK_METRIC_PRECOMPUTED && seed % 5 ? MAX_SITES
                                                                                       : ROW_COUNT};
  centrik_options *options = &generated.options;
  options->metric = metric;
  options->seed = seed;
  if (seed % 4 == 1 || seed % 4 == 2) options->keep = (centrik_row_list){kept, COUNT_OF(kept)};
  if (seed % 4 >= 2) options->candidates = (centrik_row_list){allowed, COUNT_OF(allowed)};
  if (seed % 3 == 1) options->weights = generate_weights(ROW_COUNT, seed);
  if (seed % 5 == 4) options->init = CENTRIK_INIT_RANDOM;
  if (seed % 7 == 5) options->restarts = 3;
  if (metric == CENTRIK_METRIC_GRAPH) {
    generate_tree(&generated, &random);
  } else {
    generate_table(&generated, seed);
  }
  generated.kept = make_site_mask(options->keep);
  generated.allowed = generated.kept | make_site_mask(options->candidates);
  for (int site = 0; options->candidates.count == 0 && site < generated.site_count; site++) {
    if (generated.site_count != ROW_COUNT || has_weight(&generated, site))
      generated.allowed |= 1U << site;
  }
  return generated;
}

static double compute_radius(const instance *test, unsigned centers) {
  double radius = 0;
  for (int row = 0; row < ROW_COUNT; row++) {
    double min_cost = INFINITY;
    for (unsigned remaining = centers; remaining; remaining &= remaining - 1) {
      min_cost = fmin(min_cost, test->costs[row][__builtin_ctz(remaining)]);
    }
    if (has_weight(test, row)) radius = fmax(radius, min_cost);
  }
  return radius;
}

static double compute_optimum(const instance *test, int64_t k) {
  unsigned free_sites = test->allowed & ~test->kept;
  double best = __builtin_popcount(test->kept) == k ? compute_radius(test, test->kept) : INFINITY;
  for (unsigned chosen = free_sites; chosen; chosen = (chosen - 1) & free_sites) {
    unsigned centers = chosen | test->kept;
    if (__builtin_popcount(centers) == k) best = fmin(best, compute_radius(test, centers));
  }
  return best;
}

static const centrik_result *solve_and_check(instance test, centrik_effort effort) {
  test.options.effort = effort;
  const centrik_result *result =
      run_fit(get_context(""), centrik_kcenter, test.input, test.options);
  unsigned centers = make_site_mask((centrik_row_list){result->center_rows, result->k});
  assert_int_equal(__builtin_popcount(centers), result->k);
  if (test.options.k) assert_int_equal(result->k, test.options.k);
  assert_int_equal(centers & ~test.allowed, 0);
  for (int64_t i = 0; i < test.options.keep.count; i++) {
    assert_int_equal(result->center_rows[i], test.options.keep.rows[i]);
  }
  assert_close(result->objective, compute_radius(&test, centers), TOLERANCE);
  for (int row = 0; row < ROW_COUNT; row++) {
    double cost = test.costs[row][result->center_rows[result->labels[row]]];
    assert_true(!has_weight(&test, row) || cost <= result->objective * (1 + TOLERANCE));
  }
  assert_false(result->lower_bound > compute_optimum(&test, result->k));
  return result;
}

/* Under cosine and squared Euclidean distances, only the square root obeys the triangle inequality.
 */
static double get_approximation_factor(centrik_metric metric, double factor) {
  bool is_square = metric == CENTRIK_METRIC_COSINE || metric == CENTRIK_METRIC_SQEUCLIDEAN;
  return (is_square ? factor * factor : factor) * (1 + TOLERANCE);
}

#define FOR_EACH_METRIC(metric)                                                                    \
  for (centrik_metric metric = 0; centrik_choice_name(CENTRIK_CHOICE_METRIC, (int)(metric));       \
       (metric)++)

static void test_greedy_meets_its_approximation_factor(void **state) {
  (void)state;
  FOR_EACH_METRIC(metric) {
    for (uint64_t seed = 0; seed < SEED_COUNT; seed++) {
      instance test = generate_instance(metric, seed);
      const centrik_result *result = solve_and_check(test, CENTRIK_EFFORT_QUICK);
      bool adds_random_to_kept =
          test.options.init == CENTRIK_INIT_RANDOM && test.options.keep.count;
      if (metric == CENTRIK_METRIC_PRECOMPUTED || adds_random_to_kept) continue;
      double factor = get_approximation_factor(metric, test.options.candidates.count ? 3 : 2);
      assert_true(result->objective <= factor * compute_optimum(&test, result->k));
      assert_true(result->lower_bound > 0);
    }
  }
}

/* Replaces the input with doubles that single precision cannot represent. A large offset on half of
 * the rows makes their rounding error large relative to the radius. */
static void perturb_input(instance *test, double offset, random_stream *random) {
  centrik_metric metric = test->options.metric;
  int64_t column_count = test->input.columns;
  double *values = allocate_test_memory(ROW_COUNT * column_count, sizeof *values);
  for (int64_t i = 0; i < ROW_COUNT * column_count; i++) {
    int64_t row = i / column_count;
    values[i] =
        get_value(test->input, row, i % column_count) * (1 - random_uniform(random) / 1000) +
        (row % 2 ? offset : 0);
  }
  test->input = wrap_doubles(values, ROW_COUNT, column_count);
  for (int row = 0; row < ROW_COUNT; row++) {
    for (int site = 0; site < test->site_count; site++)
      test->costs[row][site] = compute_reference_distance(metric, test->input, row, site);
  }
}

static void test_lower_bound_never_exceeds_the_optimum(void **state) {
  (void)state;
  FOR_EACH_METRIC(metric) {
    bool has_continuous_input = metric != CENTRIK_METRIC_GRAPH &&
                                metric != CENTRIK_METRIC_HAMMING &&
                                metric != CENTRIK_METRIC_JACCARD;
    bool can_offset = metric != CENTRIK_METRIC_HAVERSINE && metric != CENTRIK_METRIC_COSINE;
    for (uint64_t seed = 0; seed < 5 * (uint64_t)SEED_COUNT; seed++) {
      instance test = generate_instance(metric, seed);
      random_stream random = random_branch(seed, 99);
      if (has_continuous_input && seed % 3 > 0)
        perturb_input(&test, can_offset && seed % 3 == 2 ? 3000.1 : 0, &random);
      double optimum = compute_optimum(&test, test.options.k);
      for (centrik_effort effort = CENTRIK_EFFORT_QUICK; effort <= CENTRIK_EFFORT_NORMAL;
           effort++) {
        test.options.effort = effort;
        double bound =
            run_fit(get_context(""), centrik_kcenter, test.input, test.options)->lower_bound;
        if (bound > optimum)
          fail_msg("metric %d, seed %d: lower_bound %.17g > %.17g", metric, (int)seed, bound,
                   optimum);
      }
    }
  }
}

static void test_lower_bound_of_exact_costs_is_the_optimum(void **state) {
  (void)state;
  const double costs[] = {1, 7, 9, 8, 3, 9, 9, 9, 2};
  centrik_options options = make_options(3);
  options.metric = CENTRIK_METRIC_PRECOMPUTED;
  const centrik_result *result =
      run_fit(get_context(""), centrik_kcenter, wrap_doubles(costs, 3, 3), options);
  assert_close(result->objective, 3, 0);
  assert_close(result->lower_bound, 3, 0);
}

static void test_thorough_effort_finds_the_optimal_radius(void **state) {
  (void)state;
  FOR_EACH_METRIC(metric) {
    for (uint64_t seed = 0; seed < SEED_COUNT; seed++) {
      instance test = generate_instance(metric, seed);
      double quick = solve_and_check(test, CENTRIK_EFFORT_QUICK)->objective;
      double normal = solve_and_check(test, CENTRIK_EFFORT_NORMAL)->objective;
      double thorough = solve_and_check(test, CENTRIK_EFFORT_THOROUGH)->objective;
      assert_true(thorough <= normal && normal <= quick);
      assert_close(thorough, compute_optimum(&test, test.options.k), TOLERANCE);
    }
  }
}

static void test_thorough_effort_finds_the_minimum_center_count(void **state) {
  (void)state;
  FOR_EACH_METRIC(metric) {
    for (uint64_t seed = 0; seed < SEED_COUNT / 2; seed++) {
      instance test = generate_instance(metric, seed);
      double radius = test.options.radius =
          compute_optimum(&test, test.options.k) * (1 + 10 * TOLERANCE);
      test.options.k = 0;
      const centrik_result *quick = solve_and_check(test, CENTRIK_EFFORT_QUICK);
      const centrik_result *normal = solve_and_check(test, CENTRIK_EFFORT_NORMAL);
      const centrik_result *thorough = solve_and_check(test, CENTRIK_EFFORT_THOROUGH);
      assert_true(thorough->k <= normal->k && normal->k <= quick->k);
      assert_true(fmax(quick->objective, fmax(normal->objective, thorough->objective)) <= radius);
      assert_true(compute_optimum(&test, thorough->k - 1) > radius);
    }
  }
}

static void assert_stream_meets_its_factor(const instance *test, int64_t batch_rows) {
  centrik_stream *stream = NULL;
  centrik_result *result = NULL;
  assert_int_equal(centrik_stream_create(get_context(""), &test->options, &stream), CENTRIK_OK);
  stream_set_batch_rows(stream, batch_rows);
  assert_int_equal(centrik_stream_push(stream, &test->input, test->options.weights), CENTRIK_OK);
  assert_int_equal(centrik_stream_finish(stream, &result), CENTRIK_OK);
  unsigned centers = make_site_mask((centrik_row_list){result->center_rows, result->k});
  double best = compute_optimum(test, test->options.k);
  assert_int_equal(__builtin_popcount(centers & test->allowed), test->options.k);
  assert_true(result->objective_is_bound && compute_radius(test, centers) <= result->objective);
  assert_true(result->objective <=
              get_approximation_factor(test->options.metric, 8) * 1.001 * best);
  assert_true(result->lower_bound <= best);
  centrik_result_free(result);
  centrik_stream_destroy(stream);
}

static void test_stream_meets_its_approximation_factor(void **state) {
  (void)state;
  for (centrik_metric metric = 0; metric < CENTRIK_METRIC_PRECOMPUTED; metric++) {
    for (uint64_t seed = 0; seed < 4 * (uint64_t)SEED_COUNT; seed += 4) {
      instance test = generate_instance(metric, seed);
      test.options.init = CENTRIK_INIT_DEFAULT;
      test.options.restarts = 1;
      assert_stream_meets_its_factor(&test, 1 + (int64_t)seed % 5);
    }
  }
}

static void test_extreme_honors_keep_and_bounds_the_optimum(void **state) {
  (void)state;
  for (centrik_metric metric = 0; metric < CENTRIK_METRIC_PRECOMPUTED; metric++) {
    for (uint64_t seed = 0; seed < SEED_COUNT; seed++) {
      instance test = generate_instance(metric, seed);
      if (test.options.candidates.count) continue;
      test.options.init = CENTRIK_INIT_DEFAULT;
      test.options.algorithm = CENTRIK_ALGORITHM_EXTREME;
      assert_true(solve_and_check(test, CENTRIK_EFFORT_QUICK)->lower_bound > 0);
    }
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_greedy_meets_its_approximation_factor),
      cmocka_unit_test(test_lower_bound_never_exceeds_the_optimum),
      cmocka_unit_test(test_lower_bound_of_exact_costs_is_the_optimum),
      cmocka_unit_test(test_thorough_effort_finds_the_optimal_radius),
      cmocka_unit_test(test_thorough_effort_finds_the_minimum_center_count),
      cmocka_unit_test(test_stream_meets_its_approximation_factor),
      cmocka_unit_test(test_extreme_honors_keep_and_bounds_the_optimum),
  };
  return run_library_tests(tests);
}
