/* k-center on large inputs: the rounds of `extreme`, streams, and the search on a core set. */
#include "api/stream.h"
#include "cluster/kcenter/extreme.h"
#include "data/metric/units.h"
#include "ops/kcenter/subproblems.h"
#include "public_data.h"
#include "support.h"

static const centrik_result *run_kcenter(centrik_matrix rows, centrik_options options,
                                         centrik_effort effort) {
  options.effort = effort;
  return run_fit(get_context(""), centrik_kcenter, rows, options);
}

static double compute_radius(centrik_matrix rows, const double *weights, centrik_row_list centers) {
  double radius = 0;
  for (int64_t row = 0; row < rows.rows; row++) {
    double min_distance = INFINITY;
    for (int64_t i = 0; i < centers.count && min_distance > radius; i++) {
      min_distance = fmin(min_distance, compute_reference_distance(CENTRIK_METRIC_EUCLIDEAN, rows,
                                                                   row, centers.rows[i]));
    }
    if (!weights || weights[row] > 0) radius = fmax(radius, min_distance);
  }
  return radius;
}

static double compute_result_radius(centrik_matrix rows, const double *weights,
                                    const centrik_result *result) {
  return compute_radius(rows, weights, (centrik_row_list){result->center_rows, result->k});
}

/* The data set is valid until the arena of call->job is rewound. */
static void load_dataset(call *call, const centrik_matrix *rows, const centrik_options *options,
                         dataset **dataset) {
  static const problem problem = {.name = "test",
                                  .objective = CENTRIK_OBJECTIVE_LARGEST,
                                  .used_options = USES_FIT_OPTIONS,
                                  .choices = {~0U, ~0U, ~0U, ~0U}};
  assert_int_equal(call_begin(call, get_context(""), &problem, rows, options), CENTRIK_OK);
  assert_int_equal(call_prepare(call), CENTRIK_OK);
  assert_int_equal(call_load(call, CENTRIK_FLOAT32, dataset), CENTRIK_OK);
}

static void assert_round_covers(const dataset *dataset, round_parameters parameters,
                                retained_rows *retained) {
  random_stream random = random_branch(3, (uint64_t)parameters.hub_count);
  assert_int_equal(sample_and_solve(dataset, parameters, &random, retained), CENTRIK_OK);
  double radius = compute_radius(*dataset->store->matrix, dataset->weights.given,
                                 (centrik_row_list){retained->rows, retained->count});
  assert_true(radius <= reduced_to_input_units(dataset, retained->cover_radius) * (1 + 1e-6));
  assert_true(retained->cover_radius <= parameters.max_cover_radius);
  assert_true(retained->count < dataset->row_count / 2);
}

static void test_extreme_rounds_cover_within_their_radius(void **state) {
  (void)state;
  for (uint64_t seed = 0; seed < 4; seed++) {
    centrik_matrix rows =
        convert_to_floats(generate_rows(seed % 2 ? LATTICE : BLOBS, 2500, 6, seed));
    centrik_options options = make_options(10);
    if (seed / 2) options.weights = generate_weights(rows.rows, seed);
    call call;
    dataset *dataset = NULL;
    retained_rows retained;
    load_dataset(&call, &rows, &options, &dataset);
    assert_round_covers(dataset, (round_parameters){50, -1, 200, INFINITY}, &retained);
    assert_in_range(retained.count, 150, 200);
    double cover_radius = retained.cover_radius;
    assert_round_covers(dataset, (round_parameters){1, cover_radius, 10, cover_radius}, &retained);
    assert_round_covers(dataset, (round_parameters){400, cover_radius, 10, cover_radius},
                        &retained);
    assert_round_covers(dataset, (round_parameters){9, cover_radius, 100, 4 * cover_radius},
                        &retained);
    arena_rewind(&call.job.arena, NULL);
  }
}

/* Solves one subproblem and returns the number of launches. A launch of one task increments the
 * chunk counter twice. */
static int64_t count_launches(const dataset *dataset, subproblem *subproblem) {
  subproblem_solver *solver = NULL;
  assert_int_equal(subproblem_solver_create(dataset, subproblem->row_count, &solver), CENTRIK_OK);
  const shard *shard = &dataset->execution->shards[0];
  uint32_t initial_counter = shard->chunk_counter_value;
  assert_int_equal(solve_subproblems(solver, subproblem, 1, make_threshold_above(0)), CENTRIK_OK);
  return (shard->chunk_counter_value - initial_counter) / 2;
}

static void test_subproblem_launches_respect_the_time_limit(void **state) {
  (void)state;
  enum { ROW_COUNT = 1024, COLUMN_COUNT = 6, SELECTED_COUNT = 100 };
  centrik_matrix rows = convert_to_floats(generate_rows(BLOBS, ROW_COUNT, COLUMN_COUNT, 1));
  centrik_options options = make_options(SELECTED_COUNT);
  call call;
  dataset *dataset = NULL;
  load_dataset(&call, &rows, &options, &dataset);
  far_row members[ROW_COUNT];
  far_row expected[SELECTED_COUNT];
  far_row actual[SELECTED_COUNT];
  for (int row = 0; row < ROW_COUNT; row++) members[row] = (far_row){row, INFINITY};
  subproblem subproblem = {.rows = members,
                           .row_count = ROW_COUNT,
                           .max_selected_count = SELECTED_COUNT,
                           .selected = expected};
  (void)count_launches(dataset, &subproblem); /* compiling adds an empty launch */
  assert_int_equal(count_launches(dataset, &subproblem), 1);

  device *device = dataset->execution->shards[0].device;
  double default_rate = device->operations_per_second;
  double selection_operations = (double)ROW_COUNT * (COLUMN_COUNT + 4) * device->work_group_count;
  /* Selections that fit in 0.1 s, and the expected number of launches. */
  static const double cases[][2] = {{7.5, 15}, {50.5, 2}, {0.1, SELECTED_COUNT}};
  subproblem.selected = actual;
  for (int i = 0; i < COUNT_OF(cases); i++) {
    device->operations_per_second = cases[i][0] * selection_operations / 0.1;
    int64_t launch_count = count_launches(dataset, &subproblem);
    device->operations_per_second = default_rate;
    assert_int_equal(launch_count, (int64_t)cases[i][1]);
    assert_int_equal(subproblem.selected_count, SELECTED_COUNT);
    assert_memory_equal(actual, expected, sizeof expected);
  }
  arena_rewind(&call.job.arena, NULL);
}

/* Here subproblems of different sizes share a launch, and end at a threshold in different ones. */
static void test_short_launches_select_the_same_centers(void **state) {
  (void)state;
  static const char *const settings[] = {"kernels=cpu", "kernels=gpu"};
  centrik_matrix rows = convert_to_floats(generate_rows(BLOBS, 2500, 6, 2));
  centrik_options options = make_options(60);
  options.effort = CENTRIK_EFFORT_QUICK;
  for (int i = 0; i < 2 * COUNT_OF(settings); i++) {
    centrik_context *context = get_context(settings[i / 2]);
    options.algorithm = i % 2 ? CENTRIK_ALGORITHM_EXTREME : CENTRIK_ALGORITHM_GREEDY;
    const centrik_result *expected = run_fit(context, centrik_kcenter, rows, options);
    device *device = context->devices[0];
    double default_rate = device->operations_per_second;
    device->operations_per_second = 2e5;
    const centrik_result *actual = run_fit(context, centrik_kcenter, rows, options);
    device->operations_per_second = default_rate;
    assert_same_result(actual, expected);
  }
}

static void test_extreme_and_stream_are_close_to_greedy(void **state) {
  (void)state;
  centrik_matrix rows = convert_to_floats(generate_rows(BLOBS, 20000, 8, 1));
  centrik_options options = make_options(500);
  double greedy = run_kcenter(rows, options, CENTRIK_EFFORT_QUICK)->objective;
  for (int i = 0; i < 2; i++) {
    options.algorithm = i ? CENTRIK_ALGORITHM_STREAM : CENTRIK_ALGORITHM_EXTREME;
    const centrik_result *result = run_kcenter(rows, options, CENTRIK_EFFORT_DEFAULT);
    assert_int_equal(result->k, options.k);
    assert_false(result->objective_is_bound);
    assert_close(result->objective, compute_result_radius(rows, NULL, result), 1e-6);
    assert_true(result->objective <= 1.25 * greedy);
  }
}

static centrik_result *run_stream(centrik_matrix rows, int64_t k, int64_t push_rows) {
  centrik_options options = make_options(k);
  centrik_stream *stream = NULL;
  centrik_result *result = NULL;
  assert_int_equal(centrik_stream_create(get_context(""), &options, &stream), CENTRIK_OK);
  stream_set_batch_rows(stream, 500);
  for (int64_t first = 0; first < rows.rows; first += push_rows) {
    centrik_matrix chunk = wrap_doubles((const double *)rows.values + first * rows.columns,
                                        min_int64(push_rows, rows.rows - first), rows.columns);
    assert_int_equal(centrik_stream_push(stream, &chunk, NULL), CENTRIK_OK);
  }
  assert_int_equal(centrik_stream_finish(stream, &result), CENTRIK_OK);
  centrik_stream_destroy(stream);
  return result;
}

/* The rows' scale grows along the stream, so the threshold doubles many times. */
static void test_stream_is_independent_of_push_sizes(void **state) {
  (void)state;
  centrik_matrix rows = generate_rows(BLOBS, 8000, 3, 2);
  double *values = (double *)rows.values;
  for (int64_t i = 0; i < rows.rows * rows.columns; i++) values[i] *= exp((double)i / 5000);
  centrik_result *expected = run_stream(rows, 20, rows.rows);
  centrik_result *actual = run_stream(rows, 20, 37);
  assert_memory_equal(expected->center_rows, actual->center_rows, 20 * sizeof(int64_t));
  assert_close(expected->objective, actual->objective, 0);
  double radius = compute_result_radius(rows, NULL, expected);
  assert_true(expected->lower_bound <= radius && radius <= expected->objective);
  assert_true(radius <= 1.5 * run_kcenter(rows, make_options(20), CENTRIK_EFFORT_QUICK)->objective);
  centrik_result_free(expected);
  centrik_result_free(actual);
}

/* The smaller input is searched through a core set; the larger is only recentered. */
static void test_normal_effort_improves_large_inputs(void **state) {
  (void)state;
  static const int64_t kept[] = {3};
  static const int64_t row_counts[] = {15000, 120000};
  for (int i = 0; i < COUNT_OF(row_counts); i++) {
    centrik_matrix rows = convert_to_floats(generate_rows(BLOBS, row_counts[i], 4, 6));
    centrik_options options = make_options(12);
    options.weights = generate_weights(rows.rows, 6);
    options.keep = (centrik_row_list){kept, COUNT_OF(kept)};
    const centrik_result *normal = run_kcenter(rows, options, CENTRIK_EFFORT_NORMAL);
    assert_true(normal->objective < run_kcenter(rows, options, CENTRIK_EFFORT_QUICK)->objective);
    assert_close(normal->objective, compute_result_radius(rows, options.weights, normal), 1e-6);
    assert_int_equal(normal->center_rows[0], kept[0]);
    for (int j = 1; j < normal->k; j++) assert_true(options.weights[normal->center_rows[j]] > 0);
  }
}

/* TSPLIB's u1060, and the best radii that are known for it. */
static void test_normal_effort_is_near_published_radii(void **state) {
  (void)state;
  static const double published[][2] = {{30, 1207.77}, {100, 570.01}, {150, 447.01}};
  centrik_matrix rows = read_public_table("kmeans/tsplib1060.txt", 1, 2);
  for (int i = 0; i < COUNT_OF(published); i++) {
    centrik_options options = make_options((int64_t)published[i][0]);
    assert_close(run_kcenter(rows, options, CENTRIK_EFFORT_NORMAL)->objective, published[i][1],
                 0.01);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_extreme_rounds_cover_within_their_radius),
      cmocka_unit_test(test_subproblem_launches_respect_the_time_limit),
      cmocka_unit_test(test_short_launches_select_the_same_centers),
      cmocka_unit_test(test_extreme_and_stream_are_close_to_greedy),
      cmocka_unit_test(test_stream_is_independent_of_push_sizes),
      cmocka_unit_test(test_normal_effort_improves_large_inputs),
      cmocka_unit_test(test_normal_effort_is_near_published_radii),
  };
  return run_library_tests(tests);
}
