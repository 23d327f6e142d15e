/* Quick k-center on a graph runs a search from each center, and must match the distance matrix. */
#include "support.h"

#include <string.h>

enum { CASE_COUNT = 900, LENGTH_KIND_COUNT = 6 };

/* The kinds: ties and zeros; order-dependent sums; ties only after rounding; extreme scales. */
static double generate_edge_length(int kind, random_stream *random) {
  double small_integer = (double)random_between(random, 0, 3);
  double fractional = (double)random_between(random, 1, 1 << 30) / 1e7;
  const double lengths[LENGTH_KIND_COUNT] = {
      small_integer,     (small_integer + 1) / 10,
      fractional,        small_integer * 0x1p23 + (double)random_between(random, 1, 3) / 3,
      fractional * 1e17, fractional * 1e-9 + 1e-9};
  return lengths[kind];
}

/* Returns a random tree, or sometimes a forest, with some extra edges. */
static centrik_matrix generate_graph(int64_t node_count, int kind, random_stream *random) {
  int64_t count = node_count + random_between(random, 0, 1) * random_between(random, 0, node_count);
  bool is_disconnected = random_between(random, 0, 3) == 0;
  double(*edges)[3] = allocate_test_memory(count, sizeof *edges);
  for (int64_t i = 0; i < count; i++) {
    int64_t from = i < node_count ? i : random_between(random, 0, node_count - 1);
    bool is_loop = from == 0 || (is_disconnected && random_between(random, 0, node_count) < 2);
    edges[i][0] = (double)from;
    edges[i][1] =
        (double)(is_loop ? from : random_between(random, max_int64(from - 9, 0), from - 1));
    edges[i][2] = generate_edge_length(kind, random);
  }
  return wrap_doubles(*edges, count, 3);
}

static centrik_row_list generate_optional_nodes(int64_t node_count, int64_t max_count,
                                                random_stream *random) {
  int64_t count = random_between(random, 0, 2) == 0 ? random_between(random, 1, max_count) : 0;
  int64_t *rows = allocate_test_memory(count + 1, sizeof *rows);
  for (int64_t i = 0; i < count; i++) rows[i] = random_between(random, 0, node_count - 1);
  return (centrik_row_list){rows, count};
}

static centrik_options make_quick_options(int64_t k) {
  centrik_options options = make_options(k);
  options.metric = CENTRIK_METRIC_GRAPH;
  options.effort = CENTRIK_EFFORT_QUICK;
  options.want_distances = true;
  return options;
}

static centrik_options generate_options(int64_t node_count, int kind, random_stream *random) {
  centrik_options options =
      make_quick_options(random_between(random, 1, min_int64(node_count, 20)));
  options.seed = random_next(random);
  options.restarts = random_between(random, 1, 2);
  options.keep = generate_optional_nodes(node_count, 2, random);
  options.candidates = generate_optional_nodes(node_count, node_count, random);
  int64_t init_kind = random_between(random, 0, 2);
  if (init_kind == 1) options.init = CENTRIK_INIT_RANDOM;
  if (init_kind == 2) options.init_rows = generate_optional_nodes(node_count, 2, random);
  if (random_between(random, 0, 2) == 0) {
    double *weights = generate_weights(node_count, options.seed);
    /* A weight this small forces double precision. */
    if (random_between(random, 0, 3) == 0) weights[0] = 1e-20;
    options.weights = weights;
  }
  if (random_between(random, 0, 3) == 0) {
    options.k = 0;
    options.radius = 3 * generate_edge_length(kind, random);
  }
  return options;
}

static void assert_all_fields_equal(const centrik_result *a, const centrik_result *b) {
  assert_same_result(a, b);
  assert_int_equal(a->frame.precision, b->frame.precision);
  assert_memory_equal(&a->lower_bound, &b->lower_bound, sizeof(double));
  assert_memory_equal(a->center_gaps, b->center_gaps, (size_t)a->k * sizeof(double));
  assert_memory_equal(a->distances, b->distances, (size_t)a->rows * sizeof(double));
}

static void test_searches_match_the_distance_matrix(void **state) {
  (void)state;
  centrik_context *matrix_context = get_context("threads=1");
  centrik_context *search_context = get_context("threads=2");
  matrix_context->optimizations.always = OPTIMIZATION_DISTANCE_CACHE;
  int solved_count = 0;
  for (int case_index = 0; case_index < CASE_COUNT; case_index++) {
    random_stream random = random_branch(7, (uint64_t)case_index);
    int64_t node_count = random_between(&random, 1, 120);
    centrik_matrix graph = generate_graph(node_count, case_index % LENGTH_KIND_COUNT, &random);
    centrik_options options = generate_options(node_count, case_index % LENGTH_KIND_COUNT, &random);
    centrik_result *expected = NULL;
    centrik_result *actual = NULL;
    centrik_status status = centrik_kcenter(matrix_context, &graph, &options, &expected);
    assert_int_equal(centrik_kcenter(search_context, &graph, &options, &actual), status);
    if (status == CENTRIK_OK) {
      assert_all_fields_equal(actual, expected);
      solved_count++;
    } else {
      assert_string_equal(centrik_context_error(search_context),
                          centrik_context_error(matrix_context));
    }
    centrik_result_free(expected);
    centrik_result_free(actual);
  }
  assert_true(solved_count > CASE_COUNT / 2);
}

/* Two paths have the same edges in opposite orders, and their sums round to different floats. */
static void test_path_lengths_are_summed_from_the_site(void **state) {
  (void)state;
  const double long_edge = 1 + 0x1p-24 - 0x1p-29;
  const double short_edge = 0x1p-30 + 0x1p-53;
  const double edges[] = {0, 1, long_edge,  1, 2, short_edge, 2, 3, short_edge,
                          0, 4, short_edge, 4, 5, short_edge, 5, 6, long_edge};
  centrik_options options = make_quick_options(1);
  options.candidates = (centrik_row_list){(const int64_t[]){3, 6}, 2};
  const centrik_result *result =
      run_fit(get_context(""), centrik_kcenter, wrap_doubles(edges, 6, 3), options);
  assert_int_equal(result->center_rows[0], 6);
  assert_close(result->distances[0], 1, 0);
}

/* All pairs of these nodes would take 160 GB. */
static void test_graph_too_large_for_a_distance_matrix(void **state) {
  (void)state;
  enum { LAST_NODE = 200000 };
  double(*edges)[3] = allocate_test_memory(LAST_NODE, sizeof *edges);
  for (int i = 0; i < LAST_NODE; i++) memcpy(edges[i], (double[]){i, i + 1, 1}, sizeof *edges);
  centrik_matrix path = wrap_doubles(*edges, LAST_NODE, 3);
  centrik_options options = make_quick_options(3);
  centrik_context *context = get_context("block_rows=65536");
  const centrik_result *result = run_fit(context, centrik_kcenter, path, options);
  const int64_t expected_rows[] = {0, LAST_NODE, LAST_NODE / 2};
  assert_memory_equal(result->center_rows, expected_rows, sizeof expected_rows);
  assert_close(result->objective, LAST_NODE / 4.0, 0);
  const centrik_result *predicted = run_predict(path, wrap_doubles(result->centers, 3, 1), options);
  assert_memory_equal(predicted->labels, result->labels, (LAST_NODE + 1) * sizeof(int32_t));
  assert_memory_equal(predicted->distances, result->distances, (LAST_NODE + 1) * sizeof(double));

  options.candidates =
      (centrik_row_list){(const int64_t[]){9, 5, LAST_NODE - 7, LAST_NODE / 2 + 1}, 4};
  const int64_t expected_sites[] = {5, LAST_NODE - 7, LAST_NODE / 2 + 1};
  assert_memory_equal(run_fit(context, centrik_kcenter, path, options)->center_rows, expected_sites,
                      sizeof expected_sites);
  options.last_k = 4;
  assert_rejected(centrik_kcenter, path, options, CENTRIK_ERROR_DATA, "a range of k needs a table");
  edges[0][0] = CENTRIK_MAX_SEARCHED_NODES;
  assert_rejected(centrik_kcenter, path, make_quick_options(3), CENTRIK_ERROR_DATA, "the limit");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_searches_match_the_distance_matrix),
      cmocka_unit_test(test_path_lengths_are_summed_from_the_site),
      cmocka_unit_test(test_graph_too_large_for_a_distance_matrix),
  };
  return run_library_tests(tests);
}
