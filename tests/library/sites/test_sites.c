/* Tables of sites, infinite costs and directed graphs, against brute force. */
#include "sites/cost_tables.h"

#include <math.h>

#define OTHER_LAYOUT "device=all block_rows=7 threads=1"

static centrik_options make_random_options(random_stream *random, int64_t rows,
                                           int64_t site_count) {
  centrik_options options = make_options(random_between(random, 1, 3));
  options.objective = random_next(random) % 2 ? CENTRIK_OBJECTIVE_SUM : CENTRIK_OBJECTIVE_LARGEST;
  options.effort = CENTRIK_EFFORT_NORMAL;
  options.seed = random_next(random);
  options.outlier_count = random_next(random) % 3 ? 0 : 2;
  if (rows != site_count && random_next(random) % 2)
    options.weights = generate_weights(rows, options.seed);
  int64_t *kept = allocate_test_memory(1, sizeof(int64_t));
  *kept = random_between(random, 0, site_count - 1);
  options.keep = (centrik_row_list){kept, random_next(random) % 4 == 0};
  return options;
}

/* Normal effort finds the optimum of these tiny inputs, and quick effort serves every row. */
static void assert_optimal(centrik_matrix input, centrik_matrix costs, centrik_options options) {
  double optimum = find_table_optimum(costs, options);
  for (options.effort = CENTRIK_EFFORT_QUICK; options.effort <= CENTRIK_EFFORT_NORMAL;
       options.effort++) {
    if (optimum == INFINITY) {
      assert_rejected(get_site_fit(options), input, options, CENTRIK_ERROR_DATA, "infinite cost");
      continue;
    }
    const centrik_result *result = run_fit(get_context(""), get_site_fit(options), input, options);
    assert_consistent_result(costs, options, result);
    assert_false(result->lower_bound > optimum);
    if (options.effort == CENTRIK_EFFORT_QUICK) continue;
    assert_close(result->objective, optimum, 1e-5);
    assert_same_result(result,
                       run_fit(get_context(OTHER_LAYOUT), get_site_fit(options), input, options));
  }
}

static void test_centers_come_from_sites(void **state) {
  (void)state;
  for (uint64_t seed = 0; seed < 24; seed++) {
    random_stream random = random_branch(seed, 1);
    centrik_matrix rows =
        convert_to_floats(generate_rows(BLOBS, random_between(&random, 12, 30), 2, seed));
    int64_t site_count = seed % 4 ? random_between(&random, 3, 11) : rows.rows;
    centrik_matrix sites = generate_rows(BLOBS, site_count, 2, seed + 100);
    centrik_options options = make_random_options(&random, rows.rows, site_count);
    options.sites = &sites;
    assert_optimal(rows, tabulate_distances(options.metric, rows, sites), options);
  }
}

static void test_row_lists_index_sites(void **state) {
  (void)state;
  centrik_matrix rows = wrap_floats((float[]){0, 0, 1, 0, 10, 0, 11, 0}, 4, 2);
  centrik_matrix sites = wrap_floats((float[]){90, 0, 10, 1, 0, 5, 0, 1, 10, 5, 50, 0}, 6, 2);
  centrik_options options = make_options(3);
  options.sites = &sites;
  options.keep = (centrik_row_list){(int64_t[]){5}, 1};
  options.candidates = (centrik_row_list){(int64_t[]){4, 0, 2}, 3};
  options.init_rows = (centrik_row_list){(int64_t[]){2, 0}, 2};
  const centrik_result *result = run_fit(get_context(""), centrik_kmedoids, rows, options);
  assert_memory_equal(result->center_rows, ((int64_t[]){5, 2, 4}), 3 * sizeof(int64_t));
  assert_memory_equal(result->centers, ((double[]){50, 0, 0, 5, 10, 5}), 6 * sizeof(double));

  options.init_rows = (centrik_row_list){(int64_t[]){2, 1}, 2};
  assert_rejected(centrik_kmedoids, rows, options, CENTRIK_ERROR_DATA, "starting row 1 ");
  options = make_options(2);
  options.sites = &sites;
  assert_rejected(centrik_kmeans, rows, options, CENTRIK_ERROR_ARGUMENT, "does not take sites");
  options.last_k = 3;
  assert_rejected(centrik_kcenter, rows, options, CENTRIK_ERROR_ARGUMENT, "a range of k");
  options.last_k = 0;
  sites.rows = 1;
  assert_rejected(centrik_kcenter, rows, options, CENTRIK_ERROR_DATA, "only 1 sites");
  sites.columns = 3;
  assert_rejected(centrik_kmedoids, rows, options, CENTRIK_ERROR_DATA, "sites have 3 columns");
  options.sites = NULL;
  options.directed = true;
  assert_rejected(centrik_kmedoids, rows, options, CENTRIK_ERROR_ARGUMENT,
                  "needs the graph metric");
}

static void test_infinite_costs(void **state) {
  (void)state;
  for (uint64_t seed = 0; seed < 40; seed++) {
    random_stream random = random_branch(seed, 2);
    int64_t rows = random_between(&random, 8, 20), site_count = random_between(&random, 4, 12);
    double *values = allocate_test_memory(rows * site_count, sizeof(double));
    for (int64_t i = 0; i < rows * site_count; i++)
      values[i] =
          random_uniform(&random) < 0.45 ? INFINITY : (double)random_between(&random, 1, 999);
    centrik_matrix costs = wrap_doubles(values, rows, site_count);
    centrik_options options = make_random_options(&random, rows, site_count);
    options.metric = CENTRIK_METRIC_PRECOMPUTED;
    assert_optimal(seed % 2 ? convert_to_floats(costs) : costs, costs, options);
  }
}

static void test_directed_graphs(void **state) {
  (void)state;
  for (uint64_t seed = 0; seed < 40; seed++) {
    random_stream random = random_branch(seed, 3);
    int64_t node_count = random_between(&random, 6, 16),
            edge_count = node_count * random_between(&random, 2, 3);
    double *values = allocate_test_memory(3 * edge_count, sizeof(double));
    for (int64_t i = 0; i < edge_count; i++) {
      values[3 * i] = (double)(i % node_count);
      values[3 * i + 1] = (double)random_between(&random, 0, node_count - 1);
      values[3 * i + 2] = (double)random_between(&random, 1, 99);
    }
    centrik_matrix edges = wrap_doubles(values, edge_count, 3);
    centrik_options options = make_random_options(&random, node_count, node_count);
    options.metric = CENTRIK_METRIC_GRAPH;
    options.directed = true;
    assert_optimal(edges, tabulate_paths(edges, node_count, true), options);
  }
}

static void test_prediction_follows_directions_and_infinite_costs(void **state) {
  (void)state;
  centrik_options options = make_options(0);
  options.metric = CENTRIK_METRIC_GRAPH;
  options.directed = true;
  centrik_matrix centers = wrap_doubles((double[]){0, 2}, 2, 1);
  const centrik_result *result =
      run_predict(wrap_doubles((double[]){0, 1, 7, 1, 2, 1}, 2, 3), centers, options);
  assert_memory_equal(result->labels, ((int32_t[]){0, 0, 1}), 3 * sizeof(int32_t));
  assert_close(result->objective, 7, 0);
  options.metric = CENTRIK_METRIC_PRECOMPUTED;
  options.directed = false;
  result =
      run_predict(wrap_doubles((double[]){INFINITY, 1, 5, 2, 1, INFINITY}, 2, 3), centers, options);
  assert_memory_equal(result->labels, ((int32_t[]){1, 0}), 2 * sizeof(int32_t));
  assert_close(result->objective, 7, 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_centers_come_from_sites), cmocka_unit_test(test_row_lists_index_sites),
      cmocka_unit_test(test_infinite_costs), cmocka_unit_test(test_directed_graphs),
      cmocka_unit_test(test_prediction_follows_directions_and_infinite_costs)};
  return run_library_tests(tests);
}
