/* Lists of nearest centers match a reference, and the pruned search changes no bit of them. */
#include "support.h"

#include "ops/common/point_set.h"
#include "ops/neighbors/pruned_search.h"
#include "ops/probes/probe_dataset.h"

#include <string.h>

enum {
  PRUNED = OPTIMIZATION_PRUNED_SEARCH | OPTIMIZATION_OPTIMIZED_BUILD,
  PROJECTED = PRUNED | OPTIMIZATION_PROJECTION
};

static const centrik_result *predict_neighbors(const char *settings, unsigned optimizations,
                                               centrik_matrix rows, centrik_matrix centers,
                                               centrik_metric metric, int64_t neighbor_count) {
  centrik_context *context = get_context(settings);
  centrik_options options = make_options(0);
  options.metric = metric;
  options.neighbor_count = neighbor_count;
  options.want_distances = true;
  context->optimizations = force_only_optimizations(optimizations);
  return run_predict_on(context, rows, centers, options);
}

/* The centers are the first result->k rows or sites. The reference distances must be exact enough
 * to order the centers, as on a lattice. */
static void assert_lists_match_reference(const centrik_result *result, centrik_matrix rows,
                                         centrik_metric metric) {
  double *distances = allocate_test_memory(result->k, sizeof *distances);
  for (int64_t row = 0; row < rows.rows; row++) {
    const int32_t *labels = result->neighbor_labels + row * result->neighbor_count;
    for (int center = 0; center < result->k; center++)
      distances[center] = compute_reference_distance(metric, rows, row, center);
    assert_int_equal(result->labels[row], labels[0]);
    for (int64_t i = 0; i < result->neighbor_count; i++) {
      int nearest = 0;
      for (int center = 1; center < result->k; center++)
        nearest = distances[center] < distances[nearest] ? center : nearest;
      assert_int_equal(labels[i], nearest);
      assert_close(result->neighbor_distances[row * result->neighbor_count + i], distances[nearest],
                   1e-6);
      distances[nearest] = INFINITY;
    }
  }
}

/* Lists of over MAX_LIST_LENGTH centers take several passes, whose ends fall within ties. */
static void test_lists_match_reference(void **state) {
  (void)state;
  centrik_matrix rows = convert_to_floats(generate_rows(LATTICE, 141, 5, 1));
  centrik_matrix centers = wrap_floats(rows.values, 131, 5);
  for (int i = 0; i < 6; i++) {
    const centrik_result *result =
        predict_neighbors(i % 2 ? "kernels=gpu block_rows=100" : "device=all", 0, rows, centers,
                          CENTRIK_METRIC_EUCLIDEAN, (int[]){1, 7, 131}[i / 2]);
    assert_lists_match_reference(result, rows, CENTRIK_METRIC_EUCLIDEAN);
  }
}

static void test_lists_of_other_operators_match_reference(void **state) {
  (void)state;
  centrik_matrix rows = convert_to_floats(generate_rows(LATTICE, 53, 11, 2));
  assert_lists_match_reference(
      predict_neighbors("", 0, rows, wrap_floats(rows.values, 23, 11), CENTRIK_METRIC_JACCARD, 5),
      rows, CENTRIK_METRIC_JACCARD);
  float costs[53 * 11];
  for (int i = 0; i < COUNT_OF(costs); i++) costs[i] = fabsf(((const float *)rows.values)[i]);
  const double sites[] = {0, 1, 2, 3, 4, 5, 6};
  assert_lists_match_reference(predict_neighbors("", 0, wrap_floats(costs, 53, 11),
                                                 wrap_doubles(sites, 7, 1),
                                                 CENTRIK_METRIC_PRECOMPUTED, 4),
                               wrap_floats(costs, 53, 11), CENTRIK_METRIC_PRECOMPUTED);
}

static void test_count_must_be_from_0_to_k(void **state) {
  (void)state;
  centrik_context *context = get_context("");
  centrik_matrix rows = generate_rows(BLOBS, 5, 2, 1);
  centrik_options options = make_options(0);
  centrik_result *result = NULL;
  options.neighbor_count = -1;
  assert_int_equal(centrik_predict(context, &rows, &rows, &options, &result),
                   CENTRIK_ERROR_ARGUMENT);
  options.neighbor_count = 6;
  assert_int_equal(centrik_predict(context, &rows, &rows, &options, &result), CENTRIK_ERROR_DATA);
  assert_non_null(strstr(centrik_context_error(context), "there are 5 centers"));
}

/* Returns points near a random subspace of `rank` dimensions, with uniform `noise` in each column.
 * Without noise the sketches' lower bounds are tight. */
static float *generate_low_rank(int64_t count, int64_t column_count, int64_t rank, double noise,
                                random_stream *random) {
  float *values = allocate_test_memory(count * column_count, sizeof *values);
  double *direction = allocate_test_memory(column_count, sizeof *direction);
  for (int64_t i = 0; i < count * column_count; i++)
    values[i] = (float)(noise * random_uniform(random));
  for (int64_t component = 0; component < rank; component++) {
    for (int64_t j = 0; j < column_count; j++) direction[j] = random_uniform(random) - 0.5;
    for (int64_t i = 0; i < count; i++) {
      double coefficient = random_uniform(random);
      for (int64_t j = 0; j < column_count; j++)
        values[i * column_count + j] += (float)(coefficient * direction[j]);
    }
  }
  return values;
}

/* Adds near and exact copies of the first k points, which tie within the error bounds, and points
 * just outside or far outside the quantization ball. */
static void add_hard_points(float *values, int64_t count, int64_t column_count, int64_t k,
                            random_stream *random) {
  for (int64_t i = 0; i < count / 4; i++) {
    float *point = values + random_between(random, 0, count - 1) * column_count;
    const float *source = values + random_between(random, 0, i % 4 ? k - 1 : 0) * column_count;
    int exponent = (int)random_between(random, -26, i % 50 ? -8 : 6);
    for (int64_t j = 0; j < column_count; j++)
      point[j] = source[j] + (float)ldexp(random_uniform(random) - 0.5, exponent);
  }
}

static void assert_same_lists(const centrik_result *a, const centrik_result *b) {
  size_t count = (size_t)(a->rows * a->neighbor_count);
  assert_same_result(a, b);
  assert_memory_equal(a->neighbor_labels, b->neighbor_labels, count * sizeof(int32_t));
  assert_memory_equal(a->neighbor_distances, b->neighbor_distances, count * sizeof(double));
}

static void test_pruned_search_matches_exhaustive_search(void **state) {
  (void)state;
  enum { ROW_COUNT = 1100 };
  for (uint64_t seed = 0; seed < 24; seed++) {
    random_stream random = random_branch(5, seed);
    int64_t column_count = random_between(&random, 1, seed % 4 ? 20 : 130);
    int64_t k = random_between(&random, 1, seed % 5 ? 900 : 12);
    int64_t count = random_between(&random, 1, min_int64(k, seed % 7 ? 6 : 140));
    float *values = generate_low_rank(k + ROW_COUNT, column_count, random_between(&random, 1, 6),
                                      (double[]){0, 0.01, 0.3}[seed % 3], &random);
    if (seed % 2) add_hard_points(values, k + ROW_COUNT, column_count, k, &random);
    centrik_matrix centers = wrap_floats(values, k, column_count);
    centrik_matrix rows = wrap_floats(values + k / 2 * column_count, ROW_COUNT, column_count);
    const char *settings = seed % 6 == 1 ? "device=all block_rows=300" : "";
    const centrik_result *expected = predict_neighbors("", OPTIMIZATION_OPTIMIZED_BUILD, rows,
                                                       centers, CENTRIK_METRIC_EUCLIDEAN, count);
    for (int i = 0; i < 2; i++) {
      unsigned forced = i ? PROJECTED : PRUNED;
      assert_same_lists(
          predict_neighbors(settings, forced, rows, centers, CENTRIK_METRIC_EUCLIDEAN, count),
          expected);
      assert_same_result(
          predict_neighbors(settings, forced, rows, centers, CENTRIK_METRIC_EUCLIDEAN, 0),
          expected);
    }
  }
}

static void test_streamed_rows_give_the_same_lists(void **state) {
  (void)state;
  enum { ROW_COUNT = 8000, COLUMN_COUNT = 120, K = 200 };
  random_stream random = random_branch(6, 0);
  float *values = generate_low_rank(ROW_COUNT, COLUMN_COUNT, 3, 0.01, &random);
  centrik_matrix rows = wrap_floats(values, ROW_COUNT, COLUMN_COUNT);
  centrik_matrix centers = wrap_floats(values, K, COLUMN_COUNT);
  for (int count = 2; count <= 30; count += 28) {
    assert_same_lists(
        predict_neighbors("memory_limit=4M", PROJECTED, rows, centers, CENTRIK_METRIC_EUCLIDEAN,
                          count),
        predict_neighbors("", PROJECTED, rows, centers, CENTRIK_METRIC_EUCLIDEAN, count));
  }
}

enum { PLANNED_ROWS = 8192, PLANNED_COLUMNS = 48, PLANNED_K = 1024 };

/* Runs the pass of an unforced search for one neighbor, without the exhaustive pass. Returns how
 * many rows it labels, or -1 if the search declines them. */
static int64_t count_rows_labelled_by_search(const float *values) {
  device *device = open_first_device(get_context(""));
  error_state errors = {0};
  job job = {.arena = {.error_state = &errors}, .thread_count = 2};
  centrik_matrix rows = wrap_floats(values, PLANNED_ROWS, PLANNED_COLUMNS);
  int32_t *labels = allocate_test_memory(PLANNED_ROWS, sizeof *labels);
  dataset *dataset = NULL;
  point_set *centers = NULL;
  pruned_search *search = NULL;
  assert_false(
      load_with_centers(&job, &device, (optimization_policy){0}, &rows, PLANNED_K, &dataset));
  assert_false(point_set_create(dataset, PLANNED_K, false, &centers));
  assert_false(point_set_write(centers, dataset->store->given_centers, PLANNED_K));
  neighbor_arrays arrays = {centers->values, PLANNED_K, .list_length = 1};
  assert_false(row_array_create(dataset, sizeof(int32_t), &arrays.labels));
  assert_false(row_reals_create(dataset, 1, &arrays.distances));
  assert_false(row_ints_fill(arrays.labels, -1));
  assert_false(pruned_search_create(dataset, &arrays, 0.85, &search));
  int64_t count = search ? 0 : -1;
  if (search) {
    assert_false(run_pass(dataset, &search->pass));
    assert_false(row_ints_read(arrays.labels, labels));
    for (int row = 0; row < PLANNED_ROWS; row++) count += labels[row] >= 0;
  }
  arena_rewind(&job.arena, NULL);
  return count;
}

static void test_search_labels_structured_rows_and_declines_noise(void **state) {
  (void)state;
  random_stream random = random_branch(7, 0);
  assert_in_range(count_rows_labelled_by_search(
                      generate_low_rank(PLANNED_ROWS, PLANNED_COLUMNS, 4, 0.05, &random)),
                  PLANNED_ROWS * 99 / 100, PLANNED_ROWS);
  assert_int_equal(count_rows_labelled_by_search(
                       generate_low_rank(PLANNED_ROWS, PLANNED_COLUMNS, 0, 1, &random)),
                   -1);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_lists_match_reference),
      cmocka_unit_test(test_lists_of_other_operators_match_reference),
      cmocka_unit_test(test_count_must_be_from_0_to_k),
      cmocka_unit_test(test_pruned_search_matches_exhaustive_search),
      cmocka_unit_test(test_streamed_rows_give_the_same_lists),
      cmocka_unit_test(test_search_labels_structured_rows_and_declines_noise)};
  return run_library_tests(tests);
}
