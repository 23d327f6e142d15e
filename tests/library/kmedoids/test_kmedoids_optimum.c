/* Checks k-medoids by brute force in double precision: labels are the nearest medoids, the
 * objective matches them, and no allowed swap improves an eager result. At normal and thorough
 * effort, no allowed set of medoids does. */
#include "support.h"

#define TOLERANCE 2e-6 /* relative; distances are in single precision */

typedef struct instance {
  centrik_matrix input;
  centrik_options options;
  int64_t row_count;
  int64_t site_count;
  double *costs; /* row_count x site_count */
} instance;

static void make_points(instance *test, uint64_t seed) {
  centrik_metric metric = test->options.metric;
  bool is_discrete = metric == CENTRIK_METRIC_HAMMING || metric == CENTRIK_METRIC_JACCARD;
  int column_count = metric == CENTRIK_METRIC_HAVERSINE ? 2 : is_discrete ? 19 : 3 + (int)seed;
  test->input = generate_rows(is_discrete ? LATTICE : BLOBS, test->row_count, column_count, seed);
  for (int64_t i = 0; i < test->row_count * test->site_count; i++) {
    test->costs[i] =
        compute_reference_distance(metric, test->input, i / test->site_count, i % test->site_count);
  }
}

/* Generates a ring with random chords, and its shortest paths by Floyd-Warshall. */
static void make_graph(instance *test, random_stream *random) {
  int64_t node_count = test->row_count;
  double *costs = test->costs;
  double *edges = allocate_test_memory(2 * node_count * 3, sizeof *edges);
  for (int64_t i = 0; i < node_count * node_count; i++)
    costs[i] = i / node_count == i % node_count ? 0 : INFINITY;
  for (int64_t edge = 0; edge < 2 * node_count; edge++) {
    int64_t from = edge % node_count;
    int64_t to =
        (from + (edge < node_count ? 1 : random_between(random, 1, node_count - 1))) % node_count;
    edges[3 * edge] = (double)from;
    edges[3 * edge + 1] = (double)to;
    edges[3 * edge + 2] = (double)random_between(random, 1, 99);
    costs[from * node_count + to] = costs[to * node_count + from] =
        fmin(costs[from * node_count + to], edges[3 * edge + 2]);
  }
  for (int64_t via = 0; via < node_count; via++) {
    for (int64_t i = 0; i < node_count * node_count; i++) {
      costs[i] = fmin(costs[i], costs[i / node_count * node_count + via] +
                                    costs[via * node_count + i % node_count]);
    }
  }
  test->input = wrap_doubles(edges, 2 * node_count, 3);
}

static instance make_instance(centrik_metric metric, int64_t rows, uint64_t seed) {
  static const int64_t kept[] = {17, 3};
  static const int64_t allowed[] = {38, 1, 3, 5, 8, 10, 12, 19, 21, 24, 26, 29, 31, 33, 35, 8};
  random_stream random = random_branch(seed, metric);
  instance test = {.options = make_options(random_between(&random, seed == 0 ? 1 : 3, 12)),
                   .row_count = rows,
                   .site_count =
                       metric == CENTRIK_METRIC_PRECOMPUTED ? rows + (int64_t)seed % 2 * 9 : rows};
  test.options.metric = metric;
  test.options.seed = seed;
  test.options.effort = CENTRIK_EFFORT_QUICK;
  test.options.init = seed % 2 ? CENTRIK_INIT_DEFAULT : CENTRIK_INIT_RANDOM;
  if (seed == 1 || seed == 2) test.options.keep = (centrik_row_list){kept, COUNT_OF(kept)};
  if (seed == 2 || seed == 3)
    test.options.candidates = (centrik_row_list){allowed, COUNT_OF(allowed)};
  if (seed % 3 == 1) test.options.weights = generate_weights(rows, seed);
  test.costs = allocate_test_memory(rows * test.site_count, sizeof *test.costs);
  if (metric == CENTRIK_METRIC_GRAPH) {
    make_graph(&test, &random);
  } else if (metric == CENTRIK_METRIC_PRECOMPUTED) {
    for (int64_t i = 0; i < rows * test.site_count; i++) test.costs[i] = random_uniform(&random);
    test.input = wrap_doubles(test.costs, rows, test.site_count);
  } else {
    make_points(&test, seed);
  }
  return test;
}

static bool list_contains(centrik_row_list list, int64_t site) {
  for (int64_t i = 0; i < list.count; i++) {
    if (list.rows[i] == site) return true;
  }
  return false;
}

static double get_weight(const instance *test, int64_t row) {
  return test->options.weights ? test->options.weights[row] : 1;
}

static bool is_candidate(const instance *test, int64_t site) {
  if (test->options.candidates.count) return list_contains(test->options.candidates, site);
  return test->site_count != test->row_count || get_weight(test, site) > 0;
}

/* Returns the objective if `site` replaces `medoid`, or that of `result` if `medoid` is -1. */
static double compute_total(const instance *test, const centrik_result *result, int64_t medoid,
                            int64_t site) {
  double total = 0;
  for (int64_t row = 0; row < test->row_count; row++) {
    double min_cost = INFINITY;
    for (int64_t i = 0; i < result->k; i++) {
      min_cost =
          fmin(min_cost,
               test->costs[row * test->site_count + (i == medoid ? site : result->center_rows[i])]);
    }
    total += get_weight(test, row) * min_cost;
  }
  return total;
}

static const centrik_result *solve_and_check(const instance *test) {
  const centrik_result *result =
      run_fit(get_context(""), centrik_kmedoids, test->input, test->options);
  assert_true(result->converged);
  assert_int_equal(result->k, test->options.k);
  double total_by_labels = 0;
  for (int64_t row = 0; row < test->row_count; row++) {
    int64_t site = result->center_rows[result->labels[row]];
    total_by_labels += get_weight(test, row) * test->costs[row * test->site_count + site];
  }
  assert_close(result->objective, total_by_labels, TOLERANCE);
  assert_close(result->objective, compute_total(test, result, -1, 0), TOLERANCE);
  for (int64_t i = 0; i < result->k; i++) {
    bool is_kept = i < test->options.keep.count;
    assert_true(is_kept ? result->center_rows[i] == test->options.keep.rows[i]
                        : is_candidate(test, result->center_rows[i]));
  }
  return result;
}

static void assert_no_swap_improves(instance test) {
  const centrik_result *result = solve_and_check(&test);
  for (int64_t medoid = test.options.keep.count; medoid < result->k; medoid++) {
    for (int64_t site = 0; site < test.site_count; site++) {
      if (!is_candidate(&test, site)) continue;
      assert_true(compute_total(&test, result, medoid, site) >=
                  result->objective * (1 - TOLERANCE));
    }
  }
}

static void test_eager_reaches_swap_optimum_for_every_metric(void **state) {
  (void)state;
  for (int metric = 0; centrik_choice_name(CENTRIK_CHOICE_METRIC, metric); metric++) {
    for (uint64_t seed = 0; seed < 5; seed++) {
      assert_no_swap_improves(make_instance((centrik_metric)metric, 60 + 17 * (int64_t)seed, seed));
    }
  }
}

static void test_eager_reaches_swap_optimum_with_several_batches(void **state) {
  (void)state;
  assert_no_swap_improves(make_instance(CENTRIK_METRIC_EUCLIDEAN, 1100, 0));
  assert_no_swap_improves(make_instance(CENTRIK_METRIC_PRECOMPUTED, 600, 4));
}

/* Advances `sites` to the next combination of `count` values below `limit`, in lexicographic order.
 * Returns false after the last. */
static bool advance_combination(int64_t *sites, int64_t count, int64_t limit) {
  int64_t index = count - 1;
  while (index >= 0 && sites[index] == limit - count + index) index--;
  if (index < 0) return false;
  for (sites[index++]++; index < count; index++) sites[index] = sites[index - 1] + 1;
  return true;
}

static double find_optimum(const instance *test) {
  int64_t k = test->options.k;
  int64_t kept = test->options.keep.count;
  int64_t *sites = allocate_test_memory(k, sizeof *sites);
  centrik_result combination = {.k = k, .center_rows = sites};
  for (int64_t i = 0; i < k; i++) sites[i] = i < kept ? test->options.keep.rows[i] : i - kept;
  double best = INFINITY;
  do {
    int64_t allowed = kept;
    while (allowed < k && is_candidate(test, sites[allowed])) allowed++;
    if (allowed == k) best = fmin(best, compute_total(test, &combination, -1, 0));
  } while (advance_combination(sites + kept, k - kept, test->site_count));
  return best;
}

static double solve_with_effort(instance test, centrik_effort effort) {
  test.options.effort = effort;
  return solve_and_check(&test)->objective;
}

static void test_refinement_finds_the_global_optimum(void **state) {
  (void)state;
  int quick_miss_count = 0;
  for (int metric = 0; centrik_choice_name(CENTRIK_CHOICE_METRIC, metric); metric++) {
    for (uint64_t seed = 0; seed < 4; seed++) {
      instance test = make_instance((centrik_metric)metric, 40, seed);
      test.options.k = test.options.keep.count + (test.options.candidates.count ? 4 : 3);
      double optimum = find_optimum(&test);
      quick_miss_count += solve_with_effort(test, CENTRIK_EFFORT_QUICK) > optimum * (1 + TOLERANCE);
      assert_close(solve_with_effort(test, CENTRIK_EFFORT_NORMAL), optimum, TOLERANCE);
      assert_close(solve_with_effort(test, CENTRIK_EFFORT_THOROUGH), optimum, TOLERANCE);
    }
  }
  assert_true(quick_miss_count > 0);
}

static void test_higher_effort_never_increases_objective(void **state) {
  (void)state;
  for (uint64_t seed = 0; seed < 5; seed++) {
    instance test = make_instance(CENTRIK_METRIC_EUCLIDEAN, 150, seed);
    test.options.k = test.options.candidates.count ? 9 : 25;
    test.options.sample = seed == 4 ? 60 : 0;
    test.options.algorithm = seed == 1 ? CENTRIK_ALGORITHM_ALTERNATE : CENTRIK_ALGORITHM_DEFAULT;
    double normal = solve_with_effort(test, CENTRIK_EFFORT_NORMAL);
    assert_true(normal <= solve_with_effort(test, CENTRIK_EFFORT_QUICK));
    assert_true(solve_with_effort(test, CENTRIK_EFFORT_THOROUGH) <= normal);
  }
}

/* The clusters are too large for neighbor lists, so refinement uses the iterated search. */
static void test_iterated_search_escapes_local_optimum(void **state) {
  (void)state;
  instance test = make_instance(CENTRIK_METRIC_EUCLIDEAN, 2100, 0);
  test.options.k = 5;
  int improved_count = 0;
  for (test.options.seed = 0; test.options.seed < 6; test.options.seed++) {
    double quick = solve_with_effort(test, CENTRIK_EFFORT_QUICK);
    double normal = solve_with_effort(test, CENTRIK_EFFORT_NORMAL);
    assert_true(normal <= quick);
    improved_count += normal < quick;
  }
  assert_true(improved_count > 0);
}

static double compute_cluster_total(const instance *test, const centrik_result *result, int cluster,
                                    int64_t site) {
  double total = 0;
  for (int64_t row = 0; row < test->row_count; row++) {
    if (result->labels[row] != cluster) continue;
    total += get_weight(test, row) * test->costs[row * test->site_count + site];
  }
  return total;
}

static void test_alternate_selects_best_member_of_each_cluster(void **state) {
  (void)state;
  for (uint64_t seed = 0; seed < 5; seed++) {
    instance test = make_instance(CENTRIK_METRIC_EUCLIDEAN, 600, seed);
    test.options.algorithm = CENTRIK_ALGORITHM_ALTERNATE;
    const centrik_result *result = solve_and_check(&test);
    for (int64_t site = 0; site < test.site_count; site++) {
      int cluster = result->labels[site];
      if (cluster < test.options.keep.count || !is_candidate(&test, site)) continue;
      double current_total =
          compute_cluster_total(&test, result, cluster, result->center_rows[cluster]);
      assert_true(compute_cluster_total(&test, result, cluster, site) >=
                  current_total * (1 - TOLERANCE));
    }
  }
}

static void test_sampled_search_approximates_full_search(void **state) {
  (void)state;
  static const centrik_metric metrics[] = {CENTRIK_METRIC_EUCLIDEAN, CENTRIK_METRIC_HAVERSINE,
                                           CENTRIK_METRIC_GRAPH};
  for (uint64_t seed = 0; seed < 6; seed++) {
    instance test = make_instance(metrics[seed % COUNT_OF(metrics)], 240, seed);
    double full_total = solve_and_check(&test)->objective;
    test.options.sample = 120;
    double single_sample_total = solve_and_check(&test)->objective;
    test.options.restarts = 5;
    assert_true(solve_and_check(&test)->objective <= fmin(single_sample_total, 1.12 * full_total));
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_eager_reaches_swap_optimum_for_every_metric),
      cmocka_unit_test(test_eager_reaches_swap_optimum_with_several_batches),
      cmocka_unit_test(test_refinement_finds_the_global_optimum),
      cmocka_unit_test(test_higher_effort_never_increases_objective),
      cmocka_unit_test(test_iterated_search_escapes_local_optimum),
      cmocka_unit_test(test_alternate_selects_best_member_of_each_cluster),
      cmocka_unit_test(test_sampled_search_approximates_full_search),
  };
  return run_library_tests(tests);
}
