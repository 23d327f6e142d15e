/* Run on any number of ranks: the distributed result equals that of one process with all the rows.
 */
#include "centrik_mpi.h"
#include "data/input/matrix.h"
#include "support.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { ROW_COUNT = 900 };

static int rank, rank_count;

static centrik_context *get_joined_context(const char *settings) {
  centrik_context *context = get_context(settings);
  assert_int_equal(centrik_mpi_join(context, MPI_COMM_WORLD), CENTRIK_OK);
  return context;
}

/* Partitions grow with the rank. From three ranks on, one of them has no rows. */
static int64_t get_first_row(int target_rank, int64_t rows, int rotation) {
  int64_t preceding_weight = 0;
  int64_t all = 0;
  for (int i = 0; i < rank_count; i++) {
    int weight = rank_count > 2 && i == rotation % rank_count ? 0 : 1 + 2 * i;
    preceding_weight += i < target_rank ? weight : 0;
    all += weight;
  }
  return rows * preceding_weight / max_int64(all, 1);
}

static centrik_matrix get_local_rows(centrik_matrix rows, centrik_options *options, int rotation) {
  int64_t first = get_first_row(rank, rows.rows, rotation);
  rows.rows = get_first_row(rank + 1, rows.rows, rotation) - first;
  rows.values = rows.rows ? matrix_get_row(&rows, first) : NULL;
  if (options->weights) options->weights += first;
  return rows;
}

static void assert_matches_single_process(centrik_context *context, fit_function *fit,
                                          centrik_matrix rows, centrik_options options) {
  static int rotation;
  options.want_distances = true;
  centrik_options single_options = options;
  single_options.checkpoint = NULL;
  const centrik_result *expected = run_fit(get_context("threads=1"), fit, rows, single_options);
  centrik_matrix local = get_local_rows(rows, &options, rotation++);
  const centrik_result *actual = run_fit(context, fit, local, options);
  assert_same_result(actual, expected);
  assert_memory_equal(actual->distances, expected->distances, rows.rows * sizeof(double));
  if (expected->center_rows)
    assert_memory_equal(actual->center_rows, expected->center_rows, actual->k * sizeof(int64_t));
}

static centrik_options make_quick_options(int64_t k) {
  centrik_options options = make_options(k);
  options.effort = CENTRIK_EFFORT_QUICK;
  options.max_iterations = 8;
  return options;
}

static centrik_matrix generate_float_rows(distribution distribution, int64_t columns) {
  return convert_to_floats(generate_rows(distribution, ROW_COUNT, columns, 3));
}

static void test_kmeans_matches_single_process(void **state) {
  (void)state;
  centrik_context *context = get_joined_context("threads=1 block_rows=200");
  for (centrik_init init = CENTRIK_INIT_KMEANS_PP; init <= CENTRIK_INIT_PARALLEL; init++) {
    centrik_options options = make_quick_options(11);
    options.init = init;
    options.standardize = init == CENTRIK_INIT_RANDOM;
    if (init % 2) options.weights = generate_weights(ROW_COUNT, init);
    centrik_matrix rows = init == CENTRIK_INIT_RANDOM ? generate_rows(OFFSET, ROW_COUNT, 5, 1)
                                                      : generate_float_rows(init % 2, 5);
    assert_matches_single_process(context, centrik_kmeans, rows, options);
  }
  centrik_options options = make_quick_options(4);
  options.sample = 100;
  options.effort = CENTRIK_EFFORT_NORMAL;
  assert_matches_single_process(context, centrik_kmeans, generate_float_rows(BLOBS, 5), options);
  options = make_quick_options(2);
  options.last_k = 4;
  assert_matches_single_process(context, centrik_kmeans, generate_float_rows(BLOBS, 5), options);
}

static void test_minibatch_matches_single_process(void **state) {
  (void)state;
  centrik_matrix rows = convert_to_floats(generate_rows(BLOBS, 4100, 2, 3));
  centrik_options options = make_quick_options(512);
  options.algorithm = CENTRIK_ALGORITHM_MINIBATCH;
  options.max_iterations = 2;
  assert_matches_single_process(get_joined_context("threads=1 block_rows=1001"), centrik_kmeans,
                                rows, options);
}

static void test_kmedoids_matches_single_process(void **state) {
  (void)state;
  centrik_context *context = get_joined_context("threads=1 block_rows=200");
  for (centrik_algorithm algorithm = CENTRIK_ALGORITHM_EAGER;
       algorithm <= CENTRIK_ALGORITHM_ALTERNATE; algorithm++) {
    centrik_options options = make_quick_options(5);
    options.algorithm = algorithm;
    if (algorithm == CENTRIK_ALGORITHM_PAM) options.weights = generate_weights(ROW_COUNT, 1);
    assert_matches_single_process(context, centrik_kmedoids, generate_float_rows(BLOBS, 5),
                                  options);
  }
  centrik_options options = make_quick_options(5);
  options.sample = 80;
  options.keep = (centrik_row_list){(const int64_t[]){ROW_COUNT - 1}, 1};
  assert_matches_single_process(context, centrik_kmedoids, generate_float_rows(BLOBS, 5), options);
}

/* The pipelined work that a swap discards shows as traffic. */
static void test_pipelining_changes_no_swap(void **state) {
  (void)state;
  centrik_matrix rows = convert_to_floats(generate_rows(BLOBS, 6000, 5, 3));
  const optimization_policy policies[] = {
      {.never = OPTIMIZATION_PIPELINING}, {0}, {.always = OPTIMIZATION_PIPELINING}};
  int64_t rounds[COUNT_OF(policies)];
  for (int i = 0; i < COUNT_OF(policies); i++) {
    centrik_context *context = get_joined_context("threads=1 block_rows=200");
    optimization_policy original = context->optimizations;
    context->optimizations.never |= policies[i].never;
    context->optimizations.always |= policies[i].always;
    assert_matches_single_process(context, centrik_kmedoids, rows, make_quick_options(9));
    context->optimizations = original;
    rounds[i] = centrik_context_traffic(context).rounds;
  }
  assert_true(rounds[2] > rounds[0]);
  assert_in_range(rounds[1], rounds[0], rounds[0] * 21 / 20);
}

static void test_kcenter_matches_single_process(void **state) {
  (void)state;
  centrik_context *context = get_joined_context("threads=1 block_rows=200");
  centrik_options options = make_quick_options(30);
  assert_matches_single_process(context, centrik_kcenter, generate_float_rows(LATTICE, 5), options);
  options.algorithm = CENTRIK_ALGORITHM_EXTREME;
  assert_matches_single_process(context, centrik_kcenter, generate_float_rows(BLOBS, 5), options);
  options = make_options(6);
  options.weights = generate_weights(ROW_COUNT, 2);
  assert_matches_single_process(context, centrik_kcenter, generate_float_rows(BLOBS, 5), options);
}

static void test_ranks_may_differ_in_their_settings(void **state) {
  (void)state;
  fit_function *const problems[] = {centrik_kmeans, centrik_kmedoids, centrik_kcenter};
  centrik_context *context = get_joined_context(rank % 2 ? "threads=2" : "memory_limit=2K");
  for (int i = 0; i < 2 * COUNT_OF(problems); i++) {
    context->optimizations.always = i % 2 ? ~0U : 0;
    assert_matches_single_process(context, problems[i / 2], generate_float_rows(BLOBS, 3),
                                  make_quick_options(20));
  }
}

static void test_one_checkpoint_serves_all_ranks(void **state) {
  (void)state;
  char path[] = "checkpoint-XXXXXX";
  if (rank == 0) close(mkstemp(path));
  centrik_context *context = get_joined_context("threads=1 block_rows=200");
  centrik_options options = make_quick_options(7);
  options.checkpoint = path;
  assert_matches_single_process(context, centrik_kmeans, generate_float_rows(BLOBS, 5), options);
  int64_t rounds = centrik_context_traffic(context).rounds;
  assert_matches_single_process(context, centrik_kmeans, generate_float_rows(BLOBS, 5), options);
  assert_true(centrik_context_traffic(context).rounds - rounds < rounds - 8);
  if (rank == 0) assert_int_equal(remove(path), 0);
}

static void assert_all_ranks_fail(centrik_matrix local, centrik_options options,
                                  centrik_status status, const char *text) {
  centrik_context *context = get_joined_context("threads=1 block_rows=200");
  centrik_result *result = NULL;
  char message[128];
  (void)snprintf(message, sizeof message, "rank %d: %s", rank_count - 1, text);
  const char *expected = rank_count > 1 ? message : text;
  assert_int_equal(centrik_kmeans(context, &local, &options, &result), status);
  assert_null(result);
  if (!strstr(centrik_context_error(context), expected))
    fail_msg("%s", centrik_context_error(context));
  options = make_quick_options(3);
  local = generate_float_rows(BLOBS, 5);
  assert_int_equal(run_fit(context, centrik_kmeans, local, options)->rows, ROW_COUNT * rank_count);
}

static int cancel_call(void *user, const centrik_progress *progress) {
  (void)user, (void)progress;
  return 1;
}

static void test_error_on_one_rank_ends_all(void **state) {
  (void)state;
  bool is_last = rank == rank_count - 1;
  centrik_matrix rows = generate_float_rows(BLOBS, 5);
  centrik_options options = make_quick_options(3);
  options.progress = is_last ? cancel_call : NULL;
  assert_all_ranks_fail(rows, options, CENTRIK_CANCELLED, "cancelled");
  if (rank_count > 1) {
    assert_all_ranks_fail(rows, make_quick_options(3 + is_last), CENTRIK_ERROR_ARGUMENT,
                          "its options differ");
    assert_all_ranks_fail(generate_float_rows(BLOBS, 5 + is_last), make_quick_options(3),
                          CENTRIK_ERROR_DATA, "its rows have 6");
  }
  if (is_last) ((float *)rows.values)[7 * 5 + 2] = NAN;
  char expected_text[64];
  (void)snprintf(expected_text, sizeof expected_text, "row %d, column 2 is NaN",
                 ROW_COUNT * (rank_count - 1) + 7);
  options = make_quick_options(3);
  assert_all_ranks_fail(rows, options, CENTRIK_ERROR_DATA, expected_text);
  options.standardize = true;
  assert_all_ranks_fail(rows, options, CENTRIK_ERROR_DATA, expected_text);
}

/* Sleeps, so that the next report is due at once. */
static int cancel_after_some_reports(void *user, const centrik_progress *progress) {
  (void)progress;
  usleep(51000);
  return --*(int *)user < 0;
}

static void test_cancelled_search_gives_all_ranks_the_same_centers(void **state) {
  (void)state;
  centrik_context *context = get_joined_context("threads=1");
  centrik_result *partial = NULL;
  for (int reports = 0; !partial; reports++) {
    int remaining_count = reports;
    centrik_options options = make_quick_options(5);
    options.init = CENTRIK_INIT_RANDOM;
    options.want_partial = true;
    options.restarts = 1000000;
    options.progress = rank == rank_count - 1 ? cancel_after_some_reports : NULL;
    options.progress_user = &remaining_count;
    centrik_matrix local = get_local_rows(generate_float_rows(BLOBS, 5), &options, reports);
    assert_int_equal(centrik_kmeans(context, &local, &options, &partial), CENTRIK_CANCELLED);
  }
  double first[5 * 5];
  memcpy(first, partial->centers, sizeof first);
  MPI_Bcast(first, COUNT_OF(first), MPI_DOUBLE, 0, MPI_COMM_WORLD);
  assert_memory_equal(partial->centers, first, sizeof first);
  assert_null(partial->labels);
  centrik_result_free(partial);
}

static void test_iteration_is_one_allreduce(void **state) {
  (void)state;
  centrik_traffic traffic[2];
  for (int i = 0; i < 2; i++) {
    centrik_context *context = get_joined_context("threads=1 block_rows=200");
    centrik_options options = make_quick_options(30);
    options.max_iterations = 2 + i;
    options.tolerance = 0;
    centrik_matrix local = get_local_rows(generate_float_rows(BLOBS, 5), &options, 0);
    assert_int_equal(run_fit(context, centrik_kmeans, local, options)->iterations, 2 + i);
    traffic[i] = centrik_context_traffic(context);
  }
  /* One rank with one device has nothing to add up. */
  assert_int_equal(traffic[1].rounds - traffic[0].rounds, rank_count > 1 ? 2 : 0);
  if (rank_count == 1) return;
  assert_in_range(traffic[1].bytes - traffic[0].bytes, 30 * 5 * 8, 30 * 16 * 8 * 4 + 2048);
}

/* The rank acts as if mpirun had bound it, like every other rank, to the first core. */
static void test_join_widens_the_default_binding(void **state) {
  (void)state;
  cpu_set_t original_cores;
  cpu_set_t launcher_cores;
  cpu_set_t cores;
  assert_int_equal(sched_getaffinity(0, sizeof original_cores, &original_cores), 0);
  assert_int_equal(sched_getaffinity(getppid(), sizeof launcher_cores, &launcher_cores), 0);
  int first_core = 0;
  while (!CPU_ISSET(first_core, &launcher_cores)) first_core++;
  CPU_ZERO(&cores);
  CPU_SET(first_core, &cores);
  assert_int_equal(sched_setaffinity(0, sizeof cores, &cores), 0);
  setenv("OMPI_MCA_orte_bound_at_launch", "1", 1);
  get_joined_context("threads=1");
  assert_int_equal(sched_getaffinity(0, sizeof cores, &cores), 0);
  assert_true(CPU_EQUAL(&cores, &launcher_cores));
  assert_int_equal(sched_setaffinity(0, sizeof original_cores, &original_cores), 0);
}

int main(int count, char **arguments) {
  int thread_support = 0;
  MPI_Init_thread(&count, &arguments, MPI_THREAD_FUNNELED, &thread_support);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &rank_count);
  /* A rank that continued with the next test would leave the others waiting. */
  setenv("CMOCKA_TEST_ABORT", "1", 1);
  if (count > 1) cmocka_set_test_filter(arguments[1]);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_kmeans_matches_single_process),
      cmocka_unit_test(test_minibatch_matches_single_process),
      cmocka_unit_test(test_kmedoids_matches_single_process),
      cmocka_unit_test(test_pipelining_changes_no_swap),
      cmocka_unit_test(test_kcenter_matches_single_process),
      cmocka_unit_test(test_ranks_may_differ_in_their_settings),
      cmocka_unit_test(test_one_checkpoint_serves_all_ranks),
      cmocka_unit_test(test_error_on_one_rank_ends_all),
      cmocka_unit_test(test_cancelled_search_gives_all_ranks_the_same_centers),
      cmocka_unit_test(test_iteration_is_one_allreduce),
      cmocka_unit_test(test_join_widens_the_default_binding),
  };
  int failures = run_library_tests(tests);
  MPI_Finalize();
  return failures;
}
