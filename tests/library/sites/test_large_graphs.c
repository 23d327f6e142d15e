/* Graphs with a matrix of only their candidates, or with none. */
#include "cluster/graph/multilevel.h"
#include "data/graph/delta_stepping.h"
#include "data/graph/node_order.h"
#include "sites/cost_tables.h"

#include <math.h>
#include <stdlib.h>

enum { SIDE = 130, NODE_COUNT = SIDE * SIDE }; /* its full matrix is just too large */

/* A grid of unit edges, whose paths are as long as Manhattan distances. */
static centrik_matrix generate_grid(void) {
  double *values = allocate_test_memory(INT64_C(6) * NODE_COUNT, sizeof(double));
  int64_t count = 0;
  for (int node = 0; node < NODE_COUNT; node++) {
    for (int step = 1; step <= SIDE; step *= SIDE) {
      if (node / step % SIDE == SIDE - 1) continue;
      values[3 * count] = node;
      values[3 * count + 1] = node + step;
      values[3 * count++ + 2] = 1;
    }
  }
  return wrap_doubles(values, count, 3);
}

/* Directed edges lead to higher rows and columns. */
static centrik_matrix tabulate_grid(const int64_t *sites, int64_t count, bool is_directed) {
  double *costs = allocate_test_memory(NODE_COUNT * count, sizeof(double));
  for (int64_t i = 0; i < NODE_COUNT * count; i++) {
    int64_t node = i / count, site = sites[i % count];
    int64_t down = node / SIDE - site / SIDE, right = node % SIDE - site % SIDE;
    costs[i] =
        is_directed && (down < 0 || right < 0) ? INFINITY : (double)(llabs(down) + llabs(right));
  }
  return wrap_doubles(costs, NODE_COUNT, count);
}

static const centrik_result *fit_grid(centrik_options options) {
  options.metric = CENTRIK_METRIC_GRAPH;
  const centrik_result *result =
      run_fit(get_context(""), get_site_fit(options), generate_grid(), options);
  centrik_result renumbered = *result;
  renumbered.center_rows = (int64_t[]){0, 1, 2, 3};
  for (int64_t i = 0; i < result->k; i++)
    assert_close(result->centers[i], (double)result->center_rows[i], 0);
  for (int64_t i = 0; i < options.keep.count; i++)
    assert_int_equal(result->center_rows[i], options.keep.rows[i]);
  options.keep.count = 0;
  assert_consistent_result(tabulate_grid(result->center_rows, result->k, options.directed), options,
                           &renumbered);
  return result;
}

static void test_candidates_get_the_optimum(void **state) {
  (void)state;
  const int64_t candidates[] = {16000, 3, 4200, 4290, 12700, 8515, 3};
  centrik_options options = make_options(2);
  options.effort = CENTRIK_EFFORT_NORMAL;
  options.candidates = (centrik_row_list){candidates, COUNT_OF(candidates)};
  centrik_matrix costs = tabulate_grid(candidates, COUNT_OF(candidates), false);
  for (options.objective = CENTRIK_OBJECTIVE_SUM; options.objective <= CENTRIK_OBJECTIVE_LARGEST;
       options.objective++) {
    const centrik_result *result = fit_grid(options);
    double optimum = find_table_optimum(costs, options);
    assert_close(result->objective, optimum, 0);
    assert_false(result->lower_bound > optimum);
  }
}

/* The reference has a center in the middle of each quadrant. */
static void test_search_without_a_matrix(void **state) {
  (void)state;
  const int64_t quadrants[] = {32 * SIDE + 32, 32 * SIDE + 97, 97 * SIDE + 32, 97 * SIDE + 97};
  centrik_matrix costs = tabulate_grid(quadrants, 4, false);
  centrik_options options = make_options(4);
  for (int variant = 0; variant < 4; variant++) {
    options.objective = variant % 2 ? CENTRIK_OBJECTIVE_LARGEST : CENTRIK_OBJECTIVE_SUM;
    options.effort = variant == 1 ? CENTRIK_EFFORT_NORMAL : CENTRIK_EFFORT_QUICK;
    options.outlier_count = variant < 2 ? 0 : 200;
    options.keep = (centrik_row_list){quadrants, variant == 2};
    double reference = compute_table_objective(costs, (int64_t[]){0, 1, 2, 3}, options);
    const centrik_result *result = fit_grid(options);
    assert_true(result->objective <= 1.03 * reference);
    assert_false(result->lower_bound > reference);
  }
}

static void test_source_of_directed_grid_is_a_center(void **state) {
  (void)state;
  centrik_options options = make_options(1);
  options.objective = CENTRIK_OBJECTIVE_SUM;
  options.effort = CENTRIK_EFFORT_QUICK;
  options.directed = true;
  assert_int_equal(fit_grid(options)->center_rows[0], 0);
  options.metric = CENTRIK_METRIC_GRAPH;
  options.last_k = options.k = 2;
  assert_rejected(centrik_kmedoids, wrap_doubles((double[]){0, 40000, 1}, 1, 3), options,
                  CENTRIK_ERROR_DATA, "a range of k needs a table");
}

/* Every node but those of the last six rows is a center, which is too many for a matrix. */
static void test_prediction_without_a_matrix(void **state) {
  (void)state;
  enum { K = NODE_COUNT - 6 * SIDE };
  double *centers = allocate_test_memory(K, sizeof(double));
  for (int i = 0; i < K; i++) centers[i] = i;
  centrik_options options = make_options(0);
  options.metric = CENTRIK_METRIC_GRAPH;
  const centrik_result *result = run_predict(generate_grid(), wrap_doubles(centers, K, 1), options);
  for (int node = 0; node < NODE_COUNT; node++)
    assert_int_equal(result->labels[node], node < K ? node : K - SIDE + node % SIDE);
  assert_close(result->objective, SIDE * (1 + 2 + 3 + 4 + 5 + 6), 0);
}

static void search_small_graph(centrik_matrix edges, centrik_options options, int64_t *sites) {
  error_state error_state;
  job job = {.arena.error_state = &error_state};
  level level = {0};
  int centers[] = {0, 1, 2, 3};
  assert_int_equal(read_graph(&job.arena, &edges, options.directed, &level.graph), CENTRIK_OK);
  assert_int_equal(reverse_graph(&job.arena, &level.graph, &level.reversed), CENTRIK_OK);
  assert_int_equal(allocate_node_values(&job.arena, &level), CENTRIK_OK);
  for (int node = 0; node < level.graph.node_count; node++) {
    level.weights[node] = options.weights[node];
    level.row_counts[node] = level.is_allowed[node] = true;
  }
  multilevel_search search = {&job, (int)options.k, .cost = {1, 0, INFINITY}};
  assert_int_equal(run_multilevel_cycle(&search, &level, centers), CENTRIK_OK);
  for (int64_t i = 0; i < options.k; i++) sites[i] = centers[i];
  arena_rewind(&job.arena, NULL);
}

/* A ring with chords. Lengths from 0 to 4 give many ties. */
static void test_swaps_end_at_a_swap_optimum(void **state) {
  (void)state;
  for (uint64_t seed = 0; seed < 100; seed++) {
    random_stream random = random_branch(seed, 0);
    int64_t node_count = random_between(&random, 5, 30), sites[4];
    double *values = allocate_test_memory(6 * node_count, sizeof(double));
    for (int64_t i = 0; i < 2 * node_count; i++) {
      values[3 * i] = (double)(i % node_count);
      values[3 * i + 1] =
          (double)((i < node_count ? i + 1 : random_between(&random, 0, 99)) % node_count);
      values[3 * i + 2] = (double)random_between(&random, 0, 4);
    }
    centrik_matrix edges = wrap_doubles(values, 2 * node_count, 3);
    centrik_options options = make_options(random_between(&random, 1, 4));
    options.objective = CENTRIK_OBJECTIVE_SUM;
    options.weights = generate_weights(node_count, seed);
    options.directed = seed % 2;
    search_small_graph(edges, options, sites);
    centrik_matrix costs = tabulate_paths(edges, node_count, options.directed);
    double objective = compute_table_objective(costs, sites, options);
    for (int64_t i = 0; i < options.k * node_count; i++) {
      int64_t *site = &sites[i / node_count], saved = *site;
      *site = i % node_count;
      assert_true(compute_table_objective(costs, sites, options) >= objective * (1 - 1e-9));
      *site = saved;
    }
  }
}

/* Random edges between nodes up to max_span apart. A short span gives long paths, and a long one a
 * frontier that overflows. */
static void test_delta_stepping_matches_dijkstra(void **state) {
  (void)state;
  enum { NODES = 5000, EDGES = 3 * NODES };
  double(*edges)[3] = allocate_test_memory(EDGES, sizeof *edges);
  for (int seed = 0; seed < 24; seed++) {
    random_stream random = random_branch((uint64_t)seed, 1);
    int64_t max_span = 3 << seed % 12;
    for (int i = 0; i < EDGES; i++) {
      edges[i][0] = i % NODES;
      edges[i][1] = (double)((i + random_between(&random, 1, max_span)) % NODES);
      edges[i][2] =
          i % 9 ? ldexp(random_uniform(&random), (int)random_between(&random, 0, seed)) : 0;
    }
    error_state error_state;
    arena arena = {.error_state = &error_state};
    centrik_matrix matrix = wrap_doubles(*edges, EDGES, 3);
    graph graph;
    ordered_graph ordered;
    search expected = {0}, actual = {0};
    assert_int_equal(read_graph(&arena, &matrix, seed % 5 == 0, &graph), CENTRIK_OK);
    assert_int_equal(order_graph(&arena, &graph, &ordered), CENTRIK_OK);
    assert_int_equal(search_create(&arena, NODES, &expected), CENTRIK_OK);
    assert_int_equal(search_create(&arena, NODES, &actual), CENTRIK_OK);
    reset_distances(&graph, expected, INFINITY);
    run_dijkstra(&graph, seed, expected);
    find_all_paths(&ordered.graph, ordered.ordered_nodes[seed], INFINITY, actual);
    for (int i = 0; i < NODES; i++)
      assert_true(actual.lengths[i] == expected.lengths[ordered.original_nodes[i]]);
    arena_rewind(&arena, NULL);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_candidates_get_the_optimum),
                                     cmocka_unit_test(test_search_without_a_matrix),
                                     cmocka_unit_test(test_source_of_directed_grid_is_a_center),
                                     cmocka_unit_test(test_prediction_without_a_matrix),
                                     cmocka_unit_test(test_swaps_end_at_a_swap_optimum),
                                     cmocka_unit_test(test_delta_stepping_matches_dijkstra)};
  return run_library_tests(tests);
}
