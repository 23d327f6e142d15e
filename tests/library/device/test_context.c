/* Settings, device selection by name, the kernel cache, and the forms of an input matrix. */
#include "device/discovery/selection.h"
#include "support.h"

#include <glob.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void test_setting_precedence(void **state) {
  (void)state;
  error_state error_state;
  settings settings = {0};
  setenv("CENTRIK_THREADS", "5", 1);
  setenv("CENTRIK_MEMORY_LIMIT", "1.5k", 1);
  assert_int_equal(settings_set(&settings, "threads", "7", FROM_CALLER, &error_state), CENTRIK_OK);
  assert_int_equal(settings_read_environment(&settings, &error_state), CENTRIK_OK);
  assert_int_equal(settings_set(&settings, "memory_limit", "2G", FROM_DEFAULT, &error_state),
                   CENTRIK_OK);
  assert_int_equal(settings_set(&settings, "kernels", "GPU", FROM_DEFAULT, &error_state),
                   CENTRIK_OK);
  assert_int_equal(settings.threads, 7);
  assert_int_equal(settings.memory_limit, 1536);
  assert_int_equal(settings.kernels, VARIANT_GPU);

  setenv("CENTRIK_MEMORY_LIMIT", "lots", 1);
  assert_int_equal(settings_read_environment(&settings, &error_state), CENTRIK_ERROR_ARGUMENT);
  assert_non_null(strstr(error_state.message, "CENTRIK_MEMORY_LIMIT"));
  assert_int_equal(settings_set(&settings, "threads", "-1", FROM_CALLER, &error_state),
                   CENTRIK_ERROR_ARGUMENT);
  assert_int_equal(settings_set(&settings, "colour", "red", FROM_CALLER, &error_state),
                   CENTRIK_ERROR_ARGUMENT);
  unsetenv("CENTRIK_THREADS");
  unsetenv("CENTRIK_MEMORY_LIMIT");
}

static void test_selection_by_kind_index_and_name(void **state) {
  (void)state;
  static device_list device_list = {
      .count = 4,
      .entries = {
          {.info = {"Big CPU", "cpu", "PoCL", "", NULL, 64, 0, false, 0},
           .is_cpu = true,
           .native_float_width = 16},
          {.info = {"Built-in", "gpu", "Mesa", "", NULL, 96, 0, false, 0}, .is_gpu = true},
          {.info = {"RTX 4090", "gpu", "CUDA", "", NULL, 8, 0, false, 0},
           .is_gpu = true,
           .has_dedicated_memory = true},
          {.info = {"Relic", "gpu", "Clover", "", "it is old", 999, 0, false, 0}, .is_gpu = true}}};
  static const struct {
    const char *setting;
    const char *expected; /* indices, or part of the message */
  } cases[] = {{"", "2"},
               {"auto", "2"},
               {"CPU", "0"},
               {"1", "1"},
               {"4090", "2"},
               {"mesa, 0,1", "10"},
               {"all", "012"},
               {"relic", "it is old"},
               {"auto:1", "1"},
               {"auto:", "no device matches"},
               {"7", "no device matches '7'"}};
  for (int i = 0; i < COUNT_OF(cases); i++) {
    int indices[MAX_DEVICES];
    int count = 0;
    error_state error_state = {""};
    if (device_list_select(&device_list, cases[i].setting, indices, &count, &error_state) !=
        CENTRIK_OK) {
      assert_non_null(strstr(error_state.message, cases[i].expected));
      continue;
    }
    for (int position = 0; position < count; position++)
      error_state.message[position] = (char)('0' + indices[position]);
    assert_string_equal(error_state.message, cases[i].expected);
  }
}

static void test_memory_limit_takes_fractions_and_units(void **state) {
  (void)state;
  static const struct {
    const char *text;
    int64_t expected_bytes; /* -1 for an error */
  } cases[] = {{"0", 0},     {"100B", 100}, {"0.5MiB", 1 << 19}, {"2g", 2LL << 30}, {"1e3", 1000},
               {"1,5G", -1}, {"0x10", -1},  {"1e30", -1},        {"inf", -1},       {"-1K", -1}};
  for (int i = 0; i < COUNT_OF(cases); i++) {
    error_state error_state;
    settings settings = {.memory_limit = -1};
    (void)settings_set(&settings, "memory_limit", cases[i].text, FROM_CALLER, &error_state);
    assert_int_equal(settings.memory_limit, cases[i].expected_bytes);
  }
}

static void test_advice_for_amd_enables_rusticl(void **state) {
  (void)state;
  static const device_list empty_list;
  error_state error_state;
  assert_int_equal(device_list_check(&empty_list, &error_state), CENTRIK_ERROR_DEVICE);
  assert_non_null(strstr(error_state.message, "RUSTICL_ENABLE=radeonsi"));
}

static const double pairs[] = {1, 2, 11, 12};

/* Runs a prediction in a new context. Returns NULL unless the result is correct. */
static void *label_pairs(void *cache_dir) {
  centrik_context *context = NULL;
  centrik_result *result = NULL;
  centrik_matrix rows = wrap_doubles(pairs, 4, 1);
  centrik_matrix centers = wrap_doubles((double[]){0, 10}, 2, 1);
  centrik_options options = make_options(0);
  centrik_context_create(&context);
  if (cache_dir) centrik_context_set(context, "cache_dir", cache_dir);
  bool is_correct = centrik_predict(context, &rows, &centers, &options, &result) == CENTRIK_OK &&
                    result->objective == 10;
  centrik_result_free(result);
  centrik_context_destroy(context);
  return is_correct ? (void *)pairs : NULL;
}

static void test_corrupt_cache_is_rebuilt(void **state) {
  (void)state;
  char directory[] = "cache-XXXXXX";
  char pattern[32];
  glob_t entries;
  assert_non_null(mkdtemp(directory));
  assert_non_null(label_pairs(directory));
  (void)snprintf(pattern, sizeof pattern, "%s/*", directory);
  assert_int_equal(glob(pattern, 0, NULL, &entries), 0);
  assert_true(entries.gl_pathc >= 2);
  FILE *corrupted = fopen(entries.gl_pathv[0], "r+b");
  assert_non_null(corrupted);
  assert_int_equal(fseek(corrupted, 60, SEEK_SET), 0);
  assert_true(fputs("damage", corrupted) >= 0 && fclose(corrupted) == 0);
  assert_int_equal(truncate(entries.gl_pathv[1], 100), 0);
  assert_non_null(label_pairs(directory));
  for (size_t i = 0; i < entries.gl_pathc; i++) assert_int_equal(unlink(entries.gl_pathv[i]), 0);
  globfree(&entries);
  assert_int_equal(rmdir(directory), 0);
  assert_non_null(label_pairs("/dev/null/cannot-be-made"));
}

static void test_contexts_work_from_separate_threads(void **state) {
  (void)state;
  pthread_t threads[4];
  for (int i = 0; i < COUNT_OF(threads); i++)
    assert_int_equal(pthread_create(&threads[i], NULL, label_pairs, NULL), 0);
  for (int i = 0; i < COUNT_OF(threads); i++) {
    void *outcome = NULL;
    assert_int_equal(pthread_join(threads[i], &outcome), 0);
    assert_non_null(outcome);
  }
}

static int read_floats(void *user, int64_t first, int64_t count, void *values) {
  const centrik_matrix *rows = user;
  if (first + count > rows->rows) return 1;
  memcpy(values, (const float *)rows->values + first * rows->columns,
         (size_t)(count * rows->columns) * sizeof(float));
  return 0;
}

static void test_strides_and_callbacks_give_the_same_result(void **state) {
  (void)state;
  enum { ROW_COUNT = 120000, COLUMN_COUNT = 5 };
  centrik_matrix rows = convert_to_floats(generate_rows(BLOBS, ROW_COUNT, COLUMN_COUNT, 1));
  centrik_options options = make_options(4);
  options.effort = CENTRIK_EFFORT_QUICK;
  const centrik_result *expected = run_kmeans(rows, options);
  for (int64_t stride = COLUMN_COUNT + 1; stride < 20; stride += 9) {
    float *padded = allocate_test_memory(ROW_COUNT * stride + 1, sizeof *padded);
    for (int64_t i = 0; i < ROW_COUNT * stride; i++) {
      padded[i + 1] =
          i % stride < COLUMN_COUNT ? (float)get_value(rows, i / stride, i % stride) : NAN;
    }
    centrik_matrix strided = wrap_floats(padded + 1, ROW_COUNT, COLUMN_COUNT);
    strided.stride = stride;
    assert_same_result(run_kmeans(strided, options), expected);
  }
  centrik_matrix from_callback = wrap_floats(NULL, ROW_COUNT, COLUMN_COUNT);
  from_callback.read = read_floats;
  from_callback.user = &rows;
  assert_same_result(run_kmeans(from_callback, options), expected);
  from_callback.rows++;
  assert_rejected(centrik_kmeans, from_callback, options, CENTRIK_ERROR_IO, "reading rows");
}

static int cancel_call(void *user, const centrik_progress *progress) {
  (void)user;
  return progress->fraction >= 0;
}

static void test_progress_callback_can_cancel(void **state) {
  (void)state;
  centrik_options options = make_options(2);
  options.progress = cancel_call;
  assert_rejected(centrik_kmeans, wrap_doubles(pairs, 4, 1), options, CENTRIK_CANCELLED,
                  "cancelled");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_setting_precedence),
      cmocka_unit_test(test_selection_by_kind_index_and_name),
      cmocka_unit_test(test_memory_limit_takes_fractions_and_units),
      cmocka_unit_test(test_advice_for_amd_enables_rusticl),
      cmocka_unit_test(test_contexts_work_from_separate_threads),
      cmocka_unit_test(test_corrupt_cache_is_rebuilt),
      cmocka_unit_test(test_strides_and_callbacks_give_the_same_result),
      cmocka_unit_test(test_progress_callback_can_cancel),
  };
  return run_library_tests(tests);
}
