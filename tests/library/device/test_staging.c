/* Staged transfers of rows and labels, on a device with simulated dedicated memory. */
#include "data/input/matrix.h"
#include "device/opencl.h"
#include "support.h"

#include <string.h>

/* Enough rows for the labels to be staged too. A slot does not hold a whole number of rows. */
enum { ROW_COUNT = 2200001, COLUMN_COUNT = 3, K = 5 };

static int read_rows(void *user, int64_t first, int64_t count, void *values) {
  memcpy(values, matrix_get_row(user, first), (size_t)count * COLUMN_COUNT * sizeof(float));
  return 0;
}

static void assert_staged_matches_direct(const char *settings, centrik_matrix rows) {
  centrik_options options = make_options(K);
  options.init = CENTRIK_INIT_ROUND_ROBIN;
  options.effort = CENTRIK_EFFORT_QUICK;
  options.max_iterations = 1;
  device *device = simulate_dedicated_memory(get_context(settings));
  assert_same_result(run_fit(get_context(settings), centrik_kmeans, rows, options),
                     run_kmeans(rows, options));
  assert_non_null(device->handles->staging);
}

static void test_staged_upload_matches_direct(void **state) {
  (void)state;
  centrik_matrix doubles = generate_rows(BLOBS, ROW_COUNT, COLUMN_COUNT, 1);
  centrik_matrix floats = convert_to_floats(doubles);
  centrik_matrix strided = floats;
  strided.columns = COLUMN_COUNT - 1;
  strided.stride = COLUMN_COUNT;
  centrik_matrix from_callback = {CENTRIK_FLOAT32, ROW_COUNT, COLUMN_COUNT, .read = read_rows,
                                  .user = &floats};
  assert_staged_matches_direct("threads=2", floats);
  assert_staged_matches_direct("threads=2", strided);
  assert_staged_matches_direct("threads=2", from_callback);
  assert_staged_matches_direct("threads=1 block_rows=1000000", doubles);
}

static void test_staged_streaming_matches_direct(void **state) {
  (void)state;
  assert_staged_matches_direct("memory_limit=100M",
                               convert_to_floats(generate_rows(BLOBS, 50000, 520, 2)));
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_staged_upload_matches_direct),
                                     cmocka_unit_test(test_staged_streaming_matches_direct)};
  return run_library_tests(tests);
}
