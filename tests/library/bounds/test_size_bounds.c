/* Size bounds and demands, against enumeration and optimality conditions in double precision. */
#include "sites/cost_tables.h"

enum { COLUMNS = 3, MAX_K = 40 };

#define TOLERANCE 1e-5

static double get_weight(centrik_options options, int64_t row) {
  return options.weights ? options.weights[row] : 1;
}

/* Returns the weighted cost of each row at each center of the result, then 0 for an outlier. */
static centrik_matrix tabulate_costs(fit_function *fit, centrik_matrix rows,
                                     centrik_options options, const centrik_result *result) {
  int64_t k = result->k;
  bool is_matrix = options.metric == CENTRIK_METRIC_PRECOMPUTED;
  centrik_matrix distances =
      is_matrix ? rows
                : tabulate_distances(options.metric, rows,
                                     wrap_doubles(result->centers, k, rows.columns));
  bool is_squared = fit == centrik_kmeans && options.metric == CENTRIK_METRIC_EUCLIDEAN;
  double *costs = allocate_test_memory(rows.rows * (k + 1), sizeof *costs);
  for (int64_t i = 0; i < rows.rows * k; i++) {
    double distance = get_value(distances, i / k, is_matrix ? result->center_rows[i % k] : i % k);
    costs[i / k * (k + 1) + i % k] =
        get_weight(options, i / k) * distance * (is_squared ? distance : 1);
  }
  return wrap_doubles(costs, rows.rows, k + 1);
}

/* Replaces `balanced` and a missing maximum with the bounds that they mean. */
static centrik_options resolve_bounds(centrik_options options, int64_t row_count) {
  double mean_size = ((double)row_count - options.outlier_count) / (double)options.k;
  if (options.balanced) options.min_size = floor(mean_size);
  if (options.balanced) options.max_size = ceil(mean_size);
  if (options.max_size == 0) options.max_size = INFINITY;
  return options;
}

static void assert_within_bounds(centrik_matrix costs, centrik_options options,
                                 const centrik_result *result) {
  double loads[MAX_K + 1] = {0};
  int64_t sizes[MAX_K + 1] = {0};
  double objective = 0;
  options = resolve_bounds(options, costs.rows);
  assert_int_equal(result->k, options.k);
  for (int64_t row = 0; row < costs.rows; row++) {
    int64_t label = result->labels[row] < 0 ? options.k : result->labels[row];
    loads[label] += options.demands ? options.demands[row] : 1;
    sizes[label]++;
    objective += get_value(costs, row, label);
  }
  assert_int_equal(sizes[options.k], options.outlier_count);
  assert_int_equal(result->outlier_count, options.outlier_count);
  for (int64_t i = 0; i < options.k; i++) {
    assert_true(loads[i] >= options.min_size && loads[i] <= options.max_size);
    assert_int_equal(result->sizes[i], sizes[i]);
    assert_true(options.demands ? result->loads[i] == loads[i] : !result->loads);
    for (int64_t j = 0; j < i && result->center_rows; j++)
      assert_int_not_equal(result->center_rows[i], result->center_rows[j]);
  }
  for (int64_t i = 0; i < options.keep.count; i++)
    assert_true(result->center_rows && result->center_rows[i] == options.keep.rows[i]);
  assert_close(result->objective, objective, TOLERANCE);
}

/* Returns the minimum cost of rows from `row` on, by enumeration. loads[k] counts outliers. */
static double enumerate_assignments( // NOLINT(misc-no-recursion)
    centrik_matrix costs, const centrik_options *options, int64_t row, double *loads) {
  int64_t k = options->k;
  double best = row < costs.rows || loads[k] != options->outlier_count ? INFINITY : 0;
  for (int64_t i = 0; i < k && row == costs.rows; i++) {
    if (loads[i] < options->min_size) best = INFINITY;
  }
  for (int64_t i = 0; i <= k && row < costs.rows; i++) {
    double demand = options->demands && i < k ? options->demands[row] : 1;
    loads[i] += demand;
    if (loads[i] <= (i < k ? options->max_size : options->outlier_count))
      best = fmin(best,
                  get_value(costs, row, i) + enumerate_assignments(costs, options, row + 1, loads));
    loads[i] -= demand;
  }
  return best;
}

static double find_best_assignment(centrik_matrix costs, centrik_options options) {
  options = resolve_bounds(options, costs.rows);
  return enumerate_assignments(costs, &options, 0, (double[MAX_K + 1]){0});
}

/* An assignment is optimal if no cycle of moves, through the sink or not, has a negative cost. */
static void assert_no_improving_cycle(centrik_matrix costs, centrik_options options,
                                      const centrik_result *result) {
  enum { NODES = MAX_K + 2, SINK = NODES - 1 };
  static double lengths[NODES][NODES];
  int64_t k = options.k;
  double margin = TOLERANCE * result->objective / (double)costs.rows;
  options = resolve_bounds(options, costs.rows);
  for (int i = 0; i < NODES * NODES; i++) lengths[i / NODES][i % NODES] = INFINITY;
  for (int64_t i = 0; i < costs.rows * (k + 1); i++) {
    int64_t row = i / (k + 1), to = i % (k + 1);
    int64_t from = result->labels[row] < 0 ? k : result->labels[row];
    double length =
        get_value(costs, row, to) * (1 + TOLERANCE) - get_value(costs, row, from) + margin;
    lengths[from][to] = fmin(lengths[from][to], length);
  }
  for (int64_t i = 0; i < k; i++) {
    if ((double)result->sizes[i] + 1 <= options.max_size) lengths[i][SINK] = 0;
    if ((double)result->sizes[i] - 1 >= options.min_size) lengths[SINK][i] = 0;
  }
  for (int i = 0; i < NODES * NODES * NODES; i++) {
    int via = i / (NODES * NODES), from = i / NODES % NODES, to = i % NODES;
    lengths[from][to] = fmin(lengths[from][to], lengths[from][via] + lengths[via][to]);
  }
  for (int i = 0; i < NODES; i++) assert_true(lengths[i][i] >= 0);
}

typedef struct bounded_case {
  fit_function *fit;
  centrik_matrix rows;
  centrik_options options;
} bounded_case;

/* Draws a feasible problem with unit demands. */
static bounded_case draw_case(uint64_t seed, int64_t row_count, int64_t k) {
  static const int64_t kept[] = {2};
  random_stream random = random_branch(18, seed);
  bounded_case drawn = {
      seed % 2 ? centrik_kmedoids : centrik_kmeans,
      generate_rows(seed / 2 % 3 == 2 ? LATTICE : BLOBS, row_count, COLUMNS, seed),
      make_options(k)};
  centrik_options *options = &drawn.options;
  if (seed % 5) drawn.rows = convert_to_floats(drawn.rows);
  options->seed = seed;
  options->effort = seed % 7 == 3 ? CENTRIK_EFFORT_NORMAL : CENTRIK_EFFORT_QUICK;
  if (random_next(&random) % 3 == 0) options->weights = generate_weights(row_count, seed);
  if (random_next(&random) % 4 == 0) options->outlier_count = 1 + floor((double)row_count / 40);
  if (random_next(&random) % 4 == 0) options->max_iterations = random_between(&random, 0, 1);
  if (seed % 6 == 1) options->keep = (centrik_row_list){kept, COUNT_OF(kept)};
  if (seed % 8 == 3) {
    drawn.rows = tabulate_distances(CENTRIK_METRIC_MANHATTAN, drawn.rows,
                                    generate_rows(BLOBS, k + 5, COLUMNS, seed + 1));
    options->metric = CENTRIK_METRIC_PRECOMPUTED;
  }
  double mean_size = ((double)row_count - options->outlier_count) / (double)k;
  int64_t kind = random_between(&random, 0, 3);
  options->balanced = kind == 0;
  if (kind & 1) options->min_size = fmax(floor(mean_size * (1 - random_uniform(&random) / 3)), 1);
  if (kind & 2) options->max_size = ceil(mean_size * (1 + random_uniform(&random) / 3));
  return drawn;
}

static const centrik_result *fit_and_check(bounded_case problem, centrik_matrix *costs) {
  const centrik_result *result =
      run_fit(get_context(""), problem.fit, problem.rows, problem.options);
  *costs = tabulate_costs(problem.fit, problem.rows, problem.options, result);
  assert_within_bounds(*costs, problem.options, result);
  return result;
}

static void assert_optimal_assignment(bounded_case problem) {
  centrik_matrix costs;
  const centrik_result *result = fit_and_check(problem, &costs);
  assert_no_improving_cycle(costs, problem.options, result);
}

static void test_assignment_matches_enumeration(void **state) {
  (void)state;
  for (uint64_t seed = 0; seed < 60; seed++) {
    centrik_matrix costs;
    bounded_case problem = draw_case(seed, 7 + (int64_t)seed % 3, 1 + (int64_t)seed / 3 % 3);
    const centrik_result *result = fit_and_check(problem, &costs);
    assert_close(result->objective, find_best_assignment(costs, problem.options), TOLERANCE);
  }
}

/* k is above the length of the rows' lists, so the search must generate columns. */
static void test_large_assignment_has_no_improving_cycle(void **state) {
  (void)state;
  for (uint64_t seed = 0; seed < 24; seed++)
    assert_optimal_assignment(
        draw_case(seed, seed % 4 ? 150 + 7 * (int64_t)seed : 1100, 10 + (int64_t)seed));
}

/* All given centers are in one group, so at first most rows list the same ones. */
static void test_rows_reach_distant_centers(void **state) {
  (void)state;
  enum { ROWS = 1200 };
  float values[ROWS * COLUMNS];
  int64_t initial_rows[MAX_K];
  for (int i = 0; i < ROWS * COLUMNS; i++)
    values[i] = i < 100 * COLUMNS   ? (float)(i * 37 % 101)
                : i < 700 * COLUMNS ? 900
                                    : (float)(i % 7 - 900);
  for (int i = 0; i < MAX_K; i++) initial_rows[i] = i;
  bounded_case problem = {centrik_kmedoids, wrap_floats(values, ROWS, COLUMNS),
                          make_options(MAX_K)};
  problem.options.init_rows = (centrik_row_list){initial_rows, MAX_K};
  problem.options.max_iterations = 0;
  problem.options.balanced = true;
  assert_optimal_assignment(problem);
}

static void test_equal_rows_fill_every_cluster(void **state) {
  (void)state;
  static const float values[60 * COLUMNS] = {0};
  for (int i = 0; i < 2; i++) {
    bounded_case problem = {i ? centrik_kmedoids : centrik_kmeans, wrap_floats(values, 60, COLUMNS),
                            make_options(20)};
    problem.options.balanced = true;
    assert_optimal_assignment(problem);
  }
}

/* Each group needs centers in proportion to its rows, not to its spread. */
static void test_centers_move_to_the_larger_group(void **state) {
  (void)state;
  enum { ROWS = 1200, SMALL_GROUP_ROWS = 200 };
  centrik_matrix noise = generate_rows(BLOBS, ROWS, COLUMNS, 3);
  float values[ROWS * COLUMNS];
  for (int i = 0; i < ROWS * COLUMNS; i++) {
    double value = get_value(noise, i / COLUMNS, i % COLUMNS);
    values[i] = (float)(i < SMALL_GROUP_ROWS * COLUMNS ? 1000 + 4 * value : value);
  }
  for (int i = 0; i < 2; i++) {
    centrik_options options = make_options(12);
    options.balanced = true;
    const centrik_result *result = run_fit(get_context(""), i ? centrik_kmedoids : centrik_kmeans,
                                           wrap_floats(values, ROWS, COLUMNS), options);
    for (int64_t row = 0; row < ROWS; row++)
      assert_int_equal(result->centers[(int64_t)result->labels[row] * COLUMNS] > 500,
                       row < SMALL_GROUP_ROWS);
  }
}

static void test_loose_bounds_change_nothing(void **state) {
  (void)state;
  centrik_matrix rows = convert_to_floats(generate_rows(BLOBS, 200, COLUMNS, 4));
  for (int i = 0; i < 2; i++) {
    fit_function *fit = i ? centrik_kmedoids : centrik_kmeans;
    centrik_options options = make_options(6);
    const centrik_result *expected = run_fit(get_context(""), fit, rows, options);
    options.min_size = 1;
    options.max_size = 199;
    const centrik_result *actual = run_fit(get_context(""), fit, rows, options);
    assert_true(actual->objective == expected->objective);
    assert_memory_equal(actual->labels, expected->labels, 200 * sizeof *actual->labels);
  }
}

/* Draws integer demands, and bounds around the mean load. */
static bounded_case draw_capacitated_case(uint64_t seed, int64_t row_count, int64_t k,
                                          double slack) {
  random_stream random = random_branch(19, seed);
  bounded_case drawn = {centrik_kmedoids,
                        convert_to_floats(generate_rows(BLOBS, row_count, COLUMNS, seed)),
                        make_options(k)};
  double *demands = allocate_test_memory(row_count, sizeof *demands);
  double total = 0;
  for (int64_t row = 0; row < row_count; row++)
    total += demands[row] = (double)random_between(&random, 0, 20);
  drawn.options.demands = demands;
  drawn.options.max_size = ceil(total / (double)k * (1 + slack));
  if (seed % 3 == 1) drawn.options.min_size = floor(total / (double)k * (1 - slack));
  if (seed % 4 == 2) drawn.options.weights = generate_weights(row_count, seed);
  return drawn;
}

static void test_capacitated_fit_matches_enumeration(void **state) {
  (void)state;
  enum { ROWS = 8 };
  for (uint64_t seed = 0; seed < 12; seed++) {
    bounded_case problem = draw_capacitated_case(seed, ROWS, 2, 0.04);
    centrik_matrix distances =
        tabulate_distances(CENTRIK_METRIC_EUCLIDEAN, problem.rows, problem.rows);
    double optimum = INFINITY;
    double pair_costs[ROWS * 3] = {0};
    for (int pair = 0; pair < ROWS * ROWS; pair++) {
      int sites[] = {pair / ROWS, pair % ROWS};
      if (sites[0] >= sites[1] || get_weight(problem.options, sites[0]) == 0 ||
          get_weight(problem.options, sites[1]) == 0)
        continue;
      for (int i = 0; i < ROWS * 2; i++)
        pair_costs[i / 2 * 3 + i % 2] =
            get_weight(problem.options, i / 2) * get_value(distances, i / 2, sites[i % 2]);
      optimum =
          fmin(optimum, find_best_assignment(wrap_doubles(pair_costs, ROWS, 3), problem.options));
    }
    centrik_matrix costs;
    assert_close(fit_and_check(problem, &costs)->objective, optimum, TOLERANCE);
  }
}

/* The largest input is divided into regions. */
static void test_capacities_hold_at_each_effort(void **state) {
  (void)state;
  static const int64_t row_counts[] = {90, 60, 4200, 70};
  for (uint64_t seed = 0; seed < COUNT_OF(row_counts); seed++) {
    centrik_matrix costs;
    bounded_case problem = draw_capacitated_case(seed, row_counts[seed], 12 + 3 * (int64_t)seed,
                                                 seed == 2 ? 0.0005 : 0.05);
    problem.options.outlier_count = seed == 3 ? 4 : 0;
    problem.options.effort = CENTRIK_EFFORT_QUICK;
    double quick_objective = fit_and_check(problem, &costs)->objective;
    problem.options.effort = CENTRIK_EFFORT_NORMAL;
    if (seed != 2) assert_true(fit_and_check(problem, &costs)->objective <= quick_objective);
  }
}

/* The relaxation would spread the first row over more clusters than its list holds. */
static void test_minimum_holds_beside_a_dominant_demand(void **state) {
  (void)state;
  enum { ROWS = 90 };
  double demands[ROWS];
  for (int row = 0; row < ROWS; row++) demands[row] = row == 0 ? 1000 : 1;
  centrik_matrix costs;
  bounded_case problem = draw_capacitated_case(0, ROWS, 30, 0);
  problem.options.demands = demands;
  problem.options.min_size = 3;
  problem.options.max_size = 0;
  problem.options.effort = CENTRIK_EFFORT_QUICK;
  fit_and_check(problem, &costs);
}

static void test_outliers_make_room(void **state) {
  (void)state;
  static const double demands[] = {50, 1, 1, 9, 9, 1, 1, 1};
  centrik_matrix costs;
  bounded_case problem = draw_capacitated_case(0, COUNT_OF(demands), 2, 0);
  problem.options.demands = demands;
  problem.options.max_size = 9;
  problem.options.outlier_count = 2;
  assert_int_equal(fit_and_check(problem, &costs)->labels[0], -1);
}

static void test_decimal_demands_fill_a_capacity(void **state) {
  (void)state;
  bounded_case problem = draw_capacitated_case(0, 4, 2, 0);
  problem.options.demands = (const double[]){0.1, 0.2, 0.1, 0.2};
  problem.options.max_size = 0.3;
  const centrik_result *result =
      run_fit(get_context(""), problem.fit, problem.rows, problem.options);
  assert_true(result->loads[0] == 0.3 && result->loads[1] == 0.3);
}

static void test_infinite_costs_are_avoided(void **state) {
  (void)state;
  double costs[] = {1, 9, 1, INFINITY, 1, 5, 1, INFINITY};
  centrik_options options = make_options(2);
  options.metric = CENTRIK_METRIC_PRECOMPUTED;
  options.balanced = true;
  assert_close(
      run_fit(get_context(""), centrik_kmedoids, wrap_doubles(costs, 4, 2), options)->objective, 16,
      0);
  costs[1] = INFINITY;
  assert_rejected(centrik_kmedoids, wrap_doubles(costs, 4, 2), options, CENTRIK_ERROR_DATA,
                  "no assignment was found");
}

static void test_result_is_independent_of_devices(void **state) {
  (void)state;
  static const char *const settings[] = {"threads=1 block_rows=301", "device=all", "kernels=gpu"};
  bounded_case problems[] = {draw_case(2, 1100, 13), draw_capacitated_case(1, 400, 13, 0.05)};
  problems[0].options = make_options(13);
  problems[0].options.balanced = true;
  problems[0].options.weights = generate_weights(1100, 2);
  for (int i = 0; i < COUNT_OF(problems); i++) {
    bounded_case problem = problems[i];
    problem.options.effort = CENTRIK_EFFORT_QUICK;
    problem.options.init = CENTRIK_INIT_RANDOM;
    const centrik_result *expected =
        run_fit(get_context(""), problem.fit, problem.rows, problem.options);
    for (int j = 0; j < COUNT_OF(settings) - i; j++)
      assert_same_result(
          run_fit(get_context(settings[j]), problem.fit, problem.rows, problem.options), expected);
  }
}

static void test_errors_give_the_numbers(void **state) {
  (void)state;
  const struct {
    double min_size, max_size;
    const double *demands;
    const char *message;
  } cases[] = {
      {0, 2.5, NULL,
       "proven infeasible: 2 clusters with max_size 2.5 hold at most 4, and the row count is 5"},
      {3, 0, NULL, "proven infeasible: 2 clusters with min_size 3 need at least 6"},
      {0, 7, (const double[]){3, 3, 3, 3, 3}, "hold at most 14, and the total demand is 15"},
      {0, 7, (const double[]){8, 1, 1, 1, 1}, "proven infeasible: a row has a demand of 8"},
      {0, 7, (const double[]){4, 4, 4, 1, 0},
       "proven infeasible: 3 rows have a demand of 4 or more"},
      {5, 0, (const double[]){90, 1, 1, 1, 1}, "each counted up to that size, sum to 9"},
      {0, 7, (const double[]){6, 6, 2, 0, 0}, "no assignment was found"},
      {0, 7, (const double[]){1, 1, -1, 1, 1}, "got -1 at row 2"}};
  centrik_matrix rows = convert_to_floats(generate_rows(BLOBS, 5, COLUMNS, 1));
  centrik_options options = make_options(2);
  options.effort = CENTRIK_EFFORT_QUICK;
  for (int i = 0; i < COUNT_OF(cases); i++) {
    options.min_size = cases[i].min_size;
    options.max_size = cases[i].max_size;
    options.demands = cases[i].demands;
    assert_rejected(centrik_kmedoids, rows, options, CENTRIK_ERROR_DATA, cases[i].message);
  }
  assert_rejected(centrik_kmeans, rows, options, CENTRIK_ERROR_ARGUMENT,
                  "kmeans does not take demands");
  assert_rejected(centrik_kcenter, rows, options, CENTRIK_ERROR_ARGUMENT,
                  "kcenter does not take max_size");
  options.balanced = true;
  assert_rejected(centrik_kmedoids, rows, options, CENTRIK_ERROR_ARGUMENT,
                  "balanced cannot be combined with demands");
  options.demands = NULL;
  options.last_k = 3;
  assert_rejected(centrik_kmeans, rows, options, CENTRIK_ERROR_ARGUMENT, "a range of k");
  options.min_size = 8;
  assert_rejected(centrik_kmeans, rows, options, CENTRIK_ERROR_ARGUMENT, "got 8 and 7");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_assignment_matches_enumeration),
      cmocka_unit_test(test_large_assignment_has_no_improving_cycle),
      cmocka_unit_test(test_rows_reach_distant_centers),
      cmocka_unit_test(test_equal_rows_fill_every_cluster),
      cmocka_unit_test(test_centers_move_to_the_larger_group),
      cmocka_unit_test(test_loose_bounds_change_nothing),
      cmocka_unit_test(test_capacitated_fit_matches_enumeration),
      cmocka_unit_test(test_capacities_hold_at_each_effort),
      cmocka_unit_test(test_minimum_holds_beside_a_dominant_demand),
      cmocka_unit_test(test_outliers_make_room),
      cmocka_unit_test(test_decimal_demands_fill_a_capacity),
      cmocka_unit_test(test_infinite_costs_are_avoided),
      cmocka_unit_test(test_result_is_independent_of_devices),
      cmocka_unit_test(test_errors_give_the_numbers),
  };
  return run_library_tests(tests);
}
