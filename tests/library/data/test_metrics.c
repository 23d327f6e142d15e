/* Every metric against a reference formula, and the edge cases of each. */
#include "support.h"

#include "api/call.h"
#include "cluster/seeding/kmeans_pp.h"
#include "data/metric/host_distance.h"
#include "ops/common/distances.h"

#include <string.h>

enum { ROWS = 301, K = 19 };

static centrik_options make_metric_options(centrik_metric metric) {
  centrik_options options = make_options(1);
  options.metric = metric;
  options.want_distances = true;
  return options;
}

static centrik_matrix generate_metric_rows(centrik_metric metric, int64_t columns, int64_t rows) {
  if (metric == CENTRIK_METRIC_HAVERSINE) columns = 2;
  if (metric == CENTRIK_METRIC_PRECOMPUTED) columns += 2 * (int64_t)K;
  random_stream random = random_branch(metric, (uint64_t)columns);
  double *values = allocate_test_memory(rows * columns, sizeof *values);
  bool is_discrete = metric == CENTRIK_METRIC_HAMMING || metric == CENTRIK_METRIC_JACCARD;
  for (int64_t i = 0; i < rows * columns; i++) {
    double value = 180 * random_uniform(&random) - 90;
    if (metric == CENTRIK_METRIC_HAVERSINE && i % 2) value *= 2;
    if (metric == CENTRIK_METRIC_PRECOMPUTED) value += 90;
    values[i] = is_discrete ? trunc(value / 45) : value;
  }
  return wrap_doubles(values, rows, columns);
}

static centrik_matrix generate_default_rows(centrik_metric metric, int64_t columns) {
  return generate_metric_rows(metric, columns, ROWS);
}

/* Rows or sites 0, 2, 4 and so on. */
static centrik_matrix select_centers(centrik_metric metric, centrik_matrix rows) {
  if (metric != CENTRIK_METRIC_PRECOMPUTED) {
    rows.rows = K;
    rows.stride = 2 * rows.columns;
    return rows;
  }
  double *sites = allocate_test_memory(K, sizeof *sites);
  for (int i = 0; i < K; i++) sites[i] = 2 * i;
  return wrap_doubles(sites, K, 1);
}

static double *compute_distance_table(const char *settings, centrik_matrix rows,
                                      centrik_matrix centers, centrik_options options,
                                      int64_t row_count) {
  centrik_context *context = get_context(settings);
  double *table = allocate_test_memory(row_count * centers.rows, sizeof *table);
  if (centrik_transform(context, &rows, &centers, &options, table) != CENTRIK_OK) {
    fail_msg("%s", centrik_context_error(context));
  }
  return table;
}

static void assert_table_matches_reference(centrik_metric metric, centrik_matrix rows,
                                           const double *table, double error) {
  for (int64_t i = 0; i < (int64_t)ROWS * K; i++) {
    double expected = compute_reference_distance(metric, rows, i / K, 2 * (i % K));
    /* A chord is ill-conditioned near the antipode, as is a cosine near 1. */
    if (metric == CENTRIK_METRIC_HAVERSINE && expected > 19900) continue;
    double floor = metric == CENTRIK_METRIC_COSINE ? 0.01 : 0;
    assert_close(table[i] + floor, expected + floor, error);
  }
}

static void test_transform_matches_reference_in_both_variants(void **state) {
  (void)state;
  for (centrik_metric metric = 0; metric <= CENTRIK_METRIC_PRECOMPUTED; metric++) {
    for (int variant = 0; variant < 4; variant++) {
      centrik_matrix rows = generate_default_rows(metric, variant % 2 ? 37 : 3);
      bool is_single = variant < 2;
      if (is_single) rows = convert_to_floats(rows);
      centrik_matrix centers = select_centers(metric, rows);
      const double *table =
          compute_distance_table("kernels=cpu", rows, centers, make_metric_options(metric), ROWS);
      assert_table_matches_reference(metric, rows, table, is_single ? 2e-5 : 1e-11);
      if (!is_single) continue;
      const double *gpu_table = compute_distance_table("kernels=gpu block_rows=200", rows, centers,
                                                       make_metric_options(metric), ROWS);
      assert_memory_equal(gpu_table, table, sizeof *table * ROWS * K);
    }
  }
}

static void test_predict_reports_each_objective(void **state) {
  (void)state;
  for (centrik_metric metric = 0; metric <= CENTRIK_METRIC_PRECOMPUTED; metric++) {
    centrik_matrix rows = convert_to_floats(generate_default_rows(metric, 21));
    centrik_matrix centers = select_centers(metric, rows);
    centrik_options options = make_metric_options(metric);
    options.weights = generate_weights(ROWS, metric);
    options.objective = CENTRIK_OBJECTIVE_SUM;
    const centrik_result *summed = run_predict(rows, centers, options);
    options.objective = CENTRIK_OBJECTIVE_LARGEST;
    const centrik_result *covered = run_predict(rows, centers, options);
    const double *table = compute_distance_table("", rows, centers, options, ROWS);
    double total = 0;
    double radius = 0;
    for (int64_t row = 0; row < ROWS; row++, table += K) {
      int nearest = 0;
      for (int center = 1; center < K; center++) {
        if (table[center] < table[nearest]) nearest = center;
      }
      assert_int_equal(summed->labels[row], nearest);
      assert_close(summed->distances[row], table[nearest], 0);
      total += options.weights[row] * table[nearest];
      if (options.weights[row] > 0) radius = fmax(radius, table[nearest]);
    }
    assert_close(summed->objective, total, 1e-6);
    assert_close(covered->objective, radius, 0);
    assert_true(isnan(covered->lower_bound));
  }
}

/* Runs `work` on the loaded rows. */
static void run_on_dataset(const char *settings, centrik_matrix rows, centrik_metric metric,
                           centrik_type precision, void (*work)(const dataset *)) {
  static const problem any = {.name = "test", .choices = {~0U, ~0U, ~0U, ~0U}};
  centrik_options options = make_metric_options(metric);
  call call;
  dataset *dataset = NULL;
  assert_int_equal(call_begin(&call, get_context(settings), &any, &rows, &options), CENTRIK_OK);
  assert_int_equal(call_prepare(&call), CENTRIK_OK);
  assert_int_equal(call_load(&call, precision, &dataset), CENTRIK_OK);
  work(dataset);
  arena_rewind(&call.job.arena, NULL);
}

static void compare_reduced_distances(const dataset *dataset) {
  double *points = allocate_test_memory(ROWS * dataset->column_count, sizeof *points);
  double *table = allocate_test_memory((int64_t)ROWS * K, sizeof *table);
  for (int64_t row = 0; row < ROWS; row++) {
    assert_int_equal(dataset_fetch_points(dataset, &row, 1, points + row * dataset->column_count),
                     CENTRIK_OK);
  }
  assert_int_equal(compute_pairwise_distances(dataset, points, K, table), CENTRIK_OK);
  for (int64_t i = 0; i < (int64_t)ROWS * K; i++) {
    const double *row = points + i / K * dataset->column_count;
    assert_close(compute_reduced_distance(dataset, row, points + i % K * dataset->column_count),
                 table[i], 0);
    assert_true(table[i] <= get_max_reduced_distance(dataset));
  }
}

static void test_host_reduced_distances_match_tile(void **state) {
  (void)state;
  for (centrik_metric metric = 0; metric <= CENTRIK_METRIC_PRECOMPUTED; metric++) {
    run_on_dataset("kernels=cpu", generate_default_rows(metric, 37), metric, CENTRIK_FLOAT32,
                   compare_reduced_distances);
    run_on_dataset("kernels=cpu", generate_default_rows(metric, 37), metric, CENTRIK_FLOAT64,
                   compare_reduced_distances);
  }
}

/* All 256 rows have the same reduced distance, so total / 256 is exactly one distance. */
static void compare_distances(const dataset *dataset) {
  row_array *reduced_distances = NULL;
  random_stream random = random_branch(1, 2);
  bool is_single = dataset->store->transform.precision == CENTRIK_FLOAT32;
  assert_int_equal(row_reals_create(dataset, 1, &reduced_distances), CENTRIK_OK);
  for (int i = 0; i < 400; i++) {
    double reduced = ldexp(3.9 * random_uniform(&random), i % 2 ? 0 : -i / 5);
    double total = 0;
    if (is_single) reduced = (float)reduced;
    assert_int_equal(row_reals_fill(reduced_distances, reduced), CENTRIK_OK);
    assert_int_equal(distances_sum(reduced_distances, &total), CENTRIK_OK);
    assert_close(total / 256, reduced_to_distance(dataset, reduced), 0);
    double exact = dataset->metric->distance_mapping == DISTANCE_ARC ? 2 * asin(sqrt(reduced) / 2)
                                                                     : sqrt(reduced);
    assert_close(total / 256, exact, is_single ? 1e-6 : 1e-14);
  }
}

static void test_host_distances_match_device(void **state) {
  (void)state;
  static const centrik_metric metrics[] = {CENTRIK_METRIC_EUCLIDEAN, CENTRIK_METRIC_HAVERSINE};
  for (int i = 0; i < COUNT_OF(metrics); i++) {
    centrik_matrix rows = generate_default_rows(metrics[i], 2);
    rows.rows = 256;
    run_on_dataset("kernels=cpu", rows, metrics[i], CENTRIK_FLOAT32, compare_distances);
    run_on_dataset("kernels=gpu", rows, metrics[i], CENTRIK_FLOAT32, compare_distances);
    run_on_dataset("kernels=cpu", rows, metrics[i], CENTRIK_FLOAT64, compare_distances);
  }
}

static void seed_many_sites(const dataset *dataset) {
  enum { SITES = 2 * K };
  row_array *scratch = NULL;
  random_stream random = random_branch(3, 4);
  int64_t sites[SITES];
  int found = 0;
  assert_int_equal(row_reals_create(dataset, 1, &scratch), CENTRIK_OK);
  assert_int_equal(seed_kmeans_pp(scratch, SITES, &random, sites, &found), CENTRIK_OK);
  assert_int_equal(found, SITES);
  for (int i = 0; i < SITES; i++) {
    assert_in_range(sites[i], 0, dataset->site_count - 1);
    for (int j = 0; j < i; j++) assert_int_not_equal(sites[i], sites[j]);
  }
}

static void test_seeding_selects_distinct_sites(void **state) {
  (void)state;
  static const centrik_metric metrics[] = {CENTRIK_METRIC_JACCARD, CENTRIK_METRIC_HAVERSINE};
  for (int i = 0; i < COUNT_OF(metrics); i++) {
    run_on_dataset("", generate_default_rows(metrics[i], 21), metrics[i], CENTRIK_FLOAT32,
                   seed_many_sites);
  }
  centrik_metric costs = CENTRIK_METRIC_PRECOMPUTED;
  run_on_dataset("", generate_default_rows(costs, 0), costs, CENTRIK_FLOAT32, seed_many_sites);
}

static centrik_status predict_from_init_centers(centrik_context *context,
                                                const centrik_matrix *rows,
                                                const centrik_options *options,
                                                centrik_result **result) {
  return centrik_predict(context, rows, options->init_centers, options, result);
}

/* Most optimizations are valid only for squared Euclidean distances, and must be off
 * otherwise. */
static void test_optimizations_preserve_predictions(void **state) {
  (void)state;
  centrik_context *context = get_context("kernels=cpu");
  for (centrik_metric metric = 0; metric <= CENTRIK_METRIC_PRECOMPUTED; metric++) {
    centrik_matrix rows = convert_to_floats(generate_metric_rows(metric, 3, 20 * (int64_t)ROWS));
    centrik_matrix centers = select_centers(metric, rows);
    centrik_options options = make_metric_options(metric);
    options.init_centers = &centers;
    context->optimizations = (optimization_policy){.never = ~0U};
    const centrik_result *unoptimized = run_fit(context, predict_from_init_centers, rows, options);
    context->optimizations =
        (optimization_policy){.never = OPTIMIZATION_OPTIMIZED_BUILD, .always = ~0U};
    assert_same_result(run_fit(context, predict_from_init_centers, rows, options), unoptimized);
  }
}

static void assert_data_error(centrik_metric metric, centrik_matrix rows, centrik_matrix centers,
                              const char *text) {
  centrik_options options = make_metric_options(metric);
  options.init_centers = &centers;
  assert_rejected(predict_from_init_centers, rows, options, CENTRIK_ERROR_DATA, text);
}

static void test_hamming_distinguishes_close_doubles(void **state) {
  (void)state;
  centrik_matrix rows = wrap_doubles((double[]){1, 0, 1 + 1e-12, -0.0, 1 + 1e-12, 1e-300}, 3, 2);
  centrik_matrix center = wrap_doubles((double[]){1, 0}, 1, 2);
  centrik_options options = make_metric_options(CENTRIK_METRIC_HAMMING);
  options.frame = &(centrik_frame){CENTRIK_FLOAT32, (double[]){0, 0}, (double[]){1, 1}};
  const double *distances = run_predict(rows, center, options)->distances;
  assert_memory_equal(distances, ((double[]){0, 0.5, 1}), 3 * sizeof *distances);
}

static void test_jaccard_edge_cases(void **state) {
  (void)state;
  centrik_options options = make_metric_options(CENTRIK_METRIC_JACCARD);
  centrik_matrix rows = wrap_doubles((double[]){0, 0, 1e-300, -5}, 2, 2);
  assert_close(run_predict(rows, wrap_doubles((double[]){0, 0}, 1, 2), options)->objective, 1, 0);
  assert_close(run_predict(rows, wrap_doubles((double[]){7, 0}, 1, 2), options)->objective, 1.5, 0);
  enum { WIDE = 70000 };
  float *wide = allocate_test_memory(2 * (int64_t)WIDE, sizeof *wide);
  for (int i = 0; i < WIDE + WIDE / 4; i++) wide[i] = 1;
  assert_close(*compute_distance_table("", wrap_floats(wide, 1, WIDE),
                                       wrap_floats(wide + WIDE, 1, WIDE), options, 1),
               0.75, 0);
}

static void test_haversine_handles_antimeridian_and_short_distances(void **state) {
  (void)state;
  centrik_metric metric = CENTRIK_METRIC_HAVERSINE;
  centrik_matrix rows = wrap_doubles((double[]){0, 179.9, 0, -179.9, 0, 0, 0, 0.2}, 4, 2);
  centrik_matrix centers = wrap_doubles((double[]){0, 179.9, 0, 0}, 2, 2);
  const centrik_result *result = run_predict(rows, centers, make_metric_options(metric));
  assert_memory_equal(result->labels, ((int32_t[]){0, 0, 1, 1}), 4 * sizeof(int32_t));
  assert_close(result->distances[1], 22.239, 1e-4);

  rows = wrap_doubles((double[]){48.85, 2.35, 48.85001, 2.35002, 48.85003, 2.34999}, 3, 2);
  result = run_predict(rows, wrap_doubles(rows.values, 1, 2), make_metric_options(metric));
  assert_int_equal(result->frame.precision, CENTRIK_FLOAT32);
  assert_close(result->distances[2], compute_reference_distance(metric, rows, 2, 0), 1e-6);

  assert_data_error(metric, wrap_doubles((double[]){0, 0, 90.5, 0}, 2, 2), centers,
                    "row 1, column 0 is a latitude");
  assert_data_error(metric, wrap_doubles((double[]){0, 0, 0}, 1, 3), centers, "3 columns");
}

static void test_full_and_condensed_cost_matrices(void **state) {
  (void)state;
  centrik_metric metric = CENTRIK_METRIC_PRECOMPUTED;
  centrik_matrix site = wrap_doubles((double[]){1}, 1, 1);
  centrik_matrix square = wrap_doubles((double[]){0, 1, 1, 9, 0, 4, 9, 3, 0}, 3, 3);
  assert_close(run_predict(square, site, make_metric_options(metric))->objective, 4, 0);
  centrik_matrix condensed = wrap_doubles((double[]){1, 2, 3, 4, 5, 6}, 6, 1);
  const double *table = compute_distance_table("", condensed, wrap_doubles((double[]){1, 3}, 2, 1),
                                               make_metric_options(metric), 4);
  assert_memory_equal(table, ((double[]){1, 3, 0, 5, 4, 6, 5, 0}), 8 * sizeof *table);

  assert_data_error(metric, wrap_doubles(condensed.values, 5, 1), site, "condensed");
  assert_data_error(metric, wrap_doubles((double[]){0, 1, -2, 0}, 2, 2), site,
                    "row 1, column 0 is -2");
  assert_data_error(metric, wrap_doubles((double[]){0, NAN, 2, 0}, 2, 2), site,
                    "row 0, column 1 is NaN");
  assert_data_error(metric, square, wrap_doubles((double[]){3}, 1, 1), "there are 3 sites");
}

static void test_predict_reads_only_center_columns(void **state) {
  (void)state;
  enum { CLIENTS = 50, SITES = 40, K = 3 };
  centrik_metric metric = CENTRIK_METRIC_PRECOMPUTED;
  static const double sites[K] = {31, 4, 17};
  double costs[CLIENTS][SITES];
  random_stream random = random_branch(5, 7);
  for (int i = 0; i < CLIENTS * SITES; i++)
    costs[i / SITES][i % SITES] = (double)random_between(&random, 0, 9);
  costs[3][5] = NAN;
  centrik_matrix wide = wrap_doubles(*costs, CLIENTS, SITES);
  const centrik_matrix matrices[] = {wide, convert_to_floats(wide)};
  for (int i = 0; i < COUNT_OF(matrices); i++) {
    const centrik_result *result =
        run_predict(matrices[i], wrap_doubles(sites, K, 1), make_metric_options(metric));
    assert_memory_equal(result->centers, sites, sizeof sites);
    for (int row = 0; row < CLIENTS; row++) {
      int best = 0;
      for (int j = 1; j < K; j++)
        best = costs[row][(int)sites[j]] < costs[row][(int)sites[best]] ? j : best;
      assert_int_equal(result->labels[row], best);
      assert_close(result->distances[row], costs[row][(int)sites[best]], 0);
    }
  }
  assert_data_error(metric, wide, wrap_doubles((double[]){5}, 1, 1), "row 3, column 5 is NaN");
  costs[8][17] = -1;
  assert_data_error(metric, wide, wrap_doubles(sites, K, 1), "row 8, column 17 is -1");
  assert_data_error(metric, wide, wrap_doubles((double[]){SITES}, 1, 1), "there are 40 sites");
}

static void test_graph_costs_match_floyd_warshall(void **state) {
  (void)state;
  enum { NODES = 90, EDGES = 130 };
  static double expected[NODES][NODES];
  double edges[EDGES][3];
  double nodes[NODES];
  random_stream random = random_branch(5, 6);
  for (int i = 0; i < NODES; i++) {
    nodes[i] = i;
    for (int j = 0; j < NODES; j++) expected[i][j] = i == j ? 0 : INFINITY;
  }
  for (int i = 0; i < EDGES; i++) {
    int64_t a = i ? random_between(&random, 0, NODES - 1) : NODES - 1;
    int64_t b = random_between(&random, 0, NODES - 1);
    memcpy(edges[i], (double[]){(double)a, (double)b, (double)random_between(&random, 0, 50)},
           sizeof *edges);
    expected[a][b] = expected[b][a] = fmin(expected[a][b], edges[i][2]);
  }
  for (int via = 0; via < NODES; via++) {
    for (int i = 0; i < NODES * NODES; i++) {
      double *length = &expected[i / NODES][i % NODES];
      *length = fmin(*length, expected[i / NODES][via] + expected[via][i % NODES]);
    }
  }
  assert_memory_equal(compute_distance_table("", wrap_doubles(*edges, EDGES, 3),
                                             wrap_doubles(nodes, NODES, 1),
                                             make_metric_options(CENTRIK_METRIC_GRAPH), NODES),
                      expected, sizeof expected);

  enum { FEW = 11, FIRST = 40 };
  const double *table = compute_distance_table("", wrap_doubles(*edges, EDGES, 3),
                                               wrap_doubles(nodes + FIRST, FEW, 1),
                                               make_metric_options(CENTRIK_METRIC_GRAPH), NODES);
  for (int64_t i = 0; i < NODES; i++)
    assert_memory_equal(table + i * FEW, &expected[i][FIRST], FEW * sizeof *table);
}

/* All pairs of these nodes would take 4 GB. */
static void test_predict_searches_only_from_centers(void **state) {
  (void)state;
  enum { NODES = CENTRIK_MAX_NODES };
  double(*edges)[3] = allocate_test_memory(NODES - 1, sizeof *edges);
  for (int i = 0; i < NODES - 1; i++) memcpy(edges[i], (double[]){i, i + 1, 1}, sizeof *edges);
  centrik_matrix path = wrap_doubles(*edges, NODES - 1, 3);
  centrik_matrix ends = wrap_doubles((double[]){NODES - 1, 0}, 2, 1);
  const centrik_result *result = run_predict(path, ends, make_metric_options(CENTRIK_METRIC_GRAPH));
  for (int i = 0; i < NODES; i++) assert_int_equal(result->labels[i], i < NODES / 2);
  assert_memory_equal(result->centers, ends.values, 2 * sizeof(double));
  assert_data_error(CENTRIK_METRIC_GRAPH, path, wrap_doubles((double[]){NODES}, 1, 1),
                    "32768 sites");
}

static void test_invalid_graph_is_rejected(void **state) {
  (void)state;
  centrik_metric metric = CENTRIK_METRIC_GRAPH;
  centrik_matrix node = wrap_doubles((double[]){0}, 1, 1);
  assert_data_error(metric, wrap_doubles((double[]){0, 1, 1, 2, 3, 1}, 2, 3), node,
                    "node 2 has no center");
  assert_data_error(metric, wrap_doubles((double[]){0, 1, -1}, 1, 3), node, "row 0, column 2");
  assert_data_error(metric, wrap_doubles((double[]){0, 1.5, 1}, 1, 3), node, "integers");
  assert_data_error(metric, wrap_doubles((double[]){0, 1e9, 1}, 1, 3), node, "limit");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_transform_matches_reference_in_both_variants),
      cmocka_unit_test(test_predict_reports_each_objective),
      cmocka_unit_test(test_optimizations_preserve_predictions),
      cmocka_unit_test(test_host_reduced_distances_match_tile),
      cmocka_unit_test(test_host_distances_match_device),
      cmocka_unit_test(test_seeding_selects_distinct_sites),
      cmocka_unit_test(test_hamming_distinguishes_close_doubles),
      cmocka_unit_test(test_jaccard_edge_cases),
      cmocka_unit_test(test_haversine_handles_antimeridian_and_short_distances),
      cmocka_unit_test(test_full_and_condensed_cost_matrices),
      cmocka_unit_test(test_predict_reads_only_center_columns),
      cmocka_unit_test(test_graph_costs_match_floyd_warshall),
      cmocka_unit_test(test_predict_searches_only_from_centers),
      cmocka_unit_test(test_invalid_graph_is_rejected),
  };
  return run_library_tests(tests);
}
