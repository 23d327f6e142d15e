/* The host's recheck of a fit, with the device's arrays corrupted after a real solver has run. */
#include "support.h"

#include "api/call.h"
#include "cluster/kcenter/kcenter.h"
#include "cluster/kmeans/kmeans.h"
#include "cluster/kmedoids/kmedoids.h"
#include "data/metric/host_distance.h"

#include <string.h>

enum { ROWS = 200, K = 3 };

typedef void corrupt_fn(const solution *solution);

static solve_fn *real_solver;
static corrupt_fn *corrupt;

static void increment_floats(void *user, const block *block, void *values) {
  (void)user;
  float *floats = values;
  for (int i = 0; i < block->row_count; i++) floats[i] = nextafterf(floats[i], INFINITY);
}

static void increment_distances(const solution *solution) {
  assert_int_equal(row_array_visit(solution->distances, ACCESS_READ_WRITE, increment_floats, NULL),
                   CENTRIK_OK);
}

static void write_last_center_distances(void *user, const block *block, void *values) {
  const solution *solution = user;
  const dataset *dataset = solution->distances->dataset;
  for (int i = 0; i < block->row_count; i++) {
    double points[2];
    const int64_t rows[] = {block->first_row + i, solution->center_rows[solution->k - 1]};
    assert_int_equal(dataset_fetch_points(dataset, rows, 2, points), CENTRIK_OK);
    ((float *)values)[i] = (float)compute_reduced_distance(dataset, &points[0], &points[1]);
  }
}

/* For rows of one column. The distances agree with the labels, so only the labels are wrong. */
static void assign_rows_to_last_center(const solution *solution) {
  assert_int_equal(row_ints_fill(solution->labels, solution->k - 1), CENTRIK_OK);
  assert_int_equal(row_array_visit(solution->distances, ACCESS_WRITE, write_last_center_distances,
                                   (void *)solution),
                   CENTRIK_OK);
}

static centrik_status solve_and_corrupt(const dataset *dataset, const centrik_options *options,
                                        solution *solution) {
  TRY(real_solver(dataset, options, solution));
  if (corrupt) corrupt(solution);
  return CENTRIK_OK;
}

/* The fit must succeed as it is, and fail with `text` once it is corrupted. */
static void assert_detected(const char *settings, solve_fn *solver, centrik_matrix rows,
                            centrik_options options, corrupt_fn *corruption, const char *text) {
  const problem problem = {.name = "test",
                           .used_options = ~0U,
                           .measures_only = solver == label_rows,
                           .choices = {~0U, ~0U, ~0U, ~0U},
                           .solve = solve_and_corrupt};
  centrik_context *context = get_context(settings);
  options.effort = CENTRIK_EFFORT_QUICK;
  if (solver == solve_kmedoids) options.objective = CENTRIK_OBJECTIVE_SUM;
  if (solver == solve_kcenter) options.objective = CENTRIK_OBJECTIVE_LARGEST;
  real_solver = solver;
  for (int is_corrupted = 0; is_corrupted < 2; is_corrupted++) {
    call call;
    centrik_result *result = NULL;
    corrupt = is_corrupted ? corruption : NULL;
    assert_int_equal(call_begin(&call, context, &problem, &rows, &options), CENTRIK_OK);
    assert_int_equal(call_solve(&call, &result), is_corrupted ? CENTRIK_ERROR_DEVICE : CENTRIK_OK);
    assert_int_equal(result == NULL, is_corrupted);
    centrik_result_free(result);
  }
  assert_non_null(
      strstr(centrik_context_error(context), context->devices[0]->descriptor->info.name));
  assert_non_null(strstr(centrik_context_error(context), text));
}

static void test_distance_off_by_one_ulp_is_detected(void **state) {
  (void)state;
  solve_fn *const solvers[] = {solve_kmeans, solve_kmedoids, solve_kcenter, label_rows};
  centrik_matrix rows = convert_to_floats(generate_rows(BLOBS, ROWS, 5, 1));
  centrik_matrix centers = wrap_floats(rows.values, K, rows.columns);
  for (int i = 0; i < COUNT_OF(solvers); i++) {
    centrik_options options = make_options(K);
    if (solvers[i] == label_rows) options.init_centers = &centers;
    assert_detected("", solvers[i], rows, options, increment_distances, "the host computes");
  }
  assert_detected("memory_limit=1K", solve_kcenter, rows, make_options(K), increment_distances,
                  "the host computes");
}

static void test_cost_matrix_and_graph_are_rechecked(void **state) {
  (void)state;
  centrik_matrix rows = wrap_floats((float[]){0, 1, 4, 1, 2, 5, 2, 0, 3}, 3, 3);
  centrik_options options = make_options(2);
  options.metric = CENTRIK_METRIC_PRECOMPUTED;
  assert_detected("", solve_kcenter, rows, options, increment_distances, "the host computes");
  options.metric = CENTRIK_METRIC_GRAPH;
  assert_detected("", solve_kcenter, rows, options, increment_distances, "the host computes");
  centrik_matrix centers = wrap_floats((float[]){0, 1}, 2, 1);
  options.init_centers = &centers;
  assert_detected("", label_rows, rows, options, increment_distances, "the host computes");
}

static void test_wrong_label_and_wrong_tie_are_detected(void **state) {
  (void)state;
  centrik_options options = make_options(2);
  options.init_rows = (centrik_row_list){(int64_t[]){0, 1}, 2};
  float values[ROWS] = {-1, 1};
  centrik_matrix rows = wrap_floats(values, ROWS, 1);
  assert_detected("", solve_kcenter, rows, options, assign_rows_to_last_center,
                  "the label 1 at reduced distance 1, but the host finds label 0 at 1;");
  values[1] = 3;
  assert_detected("", solve_kcenter, rows, options, assign_rows_to_last_center,
                  "the label 1 at reduced distance 9, but the host finds label 0 at 1;");
}

int main(int count, char **arguments) {
  if (count > 1) cmocka_set_test_filter(arguments[1]);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_distance_off_by_one_ulp_is_detected),
      cmocka_unit_test(test_cost_matrix_and_graph_are_rechecked),
      cmocka_unit_test(test_wrong_label_and_wrong_tie_are_detected),
  };
  return run_library_tests(tests);
}
