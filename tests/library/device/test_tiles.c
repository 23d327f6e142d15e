/* Tile sizes: selecting them, tuning them, and that they change no result. */
#include "interpose.h"
#include "support.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* Launches of kernels with this in their build options are slow, or fail. */
static const char *slow_option, *failing_option;

static bool was_built_with(cl_kernel kernel, const char *text) {
  cl_program program = NULL;
  cl_device_id device = NULL;
  char options[1024] = "";
  if (!text) return false;
  clGetKernelInfo(kernel, CL_KERNEL_PROGRAM, sizeof(cl_program), &program, NULL);
  clGetProgramInfo(program, CL_PROGRAM_DEVICES, sizeof(cl_device_id), &device, NULL);
  clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_OPTIONS, sizeof options, options, NULL);
  return strstr(options, text) != NULL;
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
cl_int clEnqueueNDRangeKernel(LAUNCH_PARAMETERS) {
  if (was_built_with(kernel, failing_option)) return CL_OUT_OF_RESOURCES;
  if (was_built_with(kernel, slow_option)) usleep(60000);
  return REAL_FUNCTION(clEnqueueNDRangeKernel)(LAUNCH_ARGUMENTS);
}

static const char *set_and_get_tile(centrik_context *context, const char *tile,
                                    const char *device) {
  char value[300];
  (void)snprintf(value, sizeof value, "%s %s", tile, device);
  assert_int_equal(centrik_context_set(context, "cpu_tile", value), CENTRIK_OK);
  assert_int_equal(context_open(context), CENTRIK_OK);
  return context->devices[0]->tile.name;
}

static void test_override_applies_to_its_device_and_variant(void **state) {
  (void)state;
  centrik_context *context = get_context("kernels=cpu gpu_tile=2x8x64");
  assert_string_equal(set_and_get_tile(context, "2x4", ""), "2x4");
  const device_descriptor *descriptor = context->devices[0]->descriptor;
  if (descriptor->native_float_width < 8) skip();
  assert_string_equal(set_and_get_tile(context, "1x8", "pthread"), "2x4");
  assert_string_equal(set_and_get_tile(context, "1x8", descriptor->info.name), "1x8");
  assert_string_equal(set_and_get_tile(context, "2x4", "abacus"), "1x8");
  assert_string_equal(set_and_get_tile(context, "2x8", ""), "2x8");
}

static void test_tile_must_be_listed_and_fit(void **state) {
  (void)state;
  static const char *const invalid_values[] = {"",     "3x8",     "2x",      "2x8x",
                                               "2x80", "1x16x64", "2x8, 2x4"};
  for (int i = 0; i < COUNT_OF(invalid_values); i++) {
    assert_int_equal(centrik_context_set(get_context(""), "cpu_tile", invalid_values[i]),
                     CENTRIK_ERROR_ARGUMENT);
  }
  device_descriptor small = {
      .info.name = "small", .max_group_size = 256, .local_memory_bytes = 32 << 10};
  tile_size tile;
  error_state error_state;
  assert_int_equal(
      select_tile(&small, &get_context("gpu_tile=1x8x64")->settings, &tile, &error_state),
      CENTRIK_OK);
  assert_int_equal(tile.points, 8);
  assert_int_equal(
      select_tile(&small, &get_context("gpu_tile=2x8x64")->settings, &tile, &error_state),
      CENTRIK_ERROR_ARGUMENT);
  assert_string_equal(error_state.message, "small is too small for the setting gpu_tile = 2x8x64");
}

static void assert_same_fits(const char *settings, optimization_policy optimizations,
                             int64_t columns) {
  fit_function *const problems[] = {centrik_kmeans, centrik_kmedoids, centrik_kcenter};
  centrik_matrix rows = convert_to_floats(generate_rows(BLOBS, 1103, columns, 1));
  centrik_options options = make_options(37);
  options.effort = CENTRIK_EFFORT_QUICK;
  options.max_iterations = 5;
  optimizations.never |= OPTIMIZATION_OPTIMIZED_BUILD;
  get_context(settings)->optimizations = optimizations;
  for (int i = 0; i < COUNT_OF(problems); i++) {
    assert_same_result(run_fit(get_context(settings), problems[i], rows, options),
                       run_fit(get_context(""), problems[i], rows, options));
  }
}

/* Each tile costs a dozen compiles. With the argument `all`, every one is tried. */
static void test_another_tile_changes_no_result(void **state) {
  (void)state;
  assert_int_equal(context_open(get_context("")), CENTRIK_OK);
  if (get_context("")->devices[0]->descriptor->native_float_width < 8) skip();
  assert_same_fits("cpu_tile=1x8",
                   (optimization_policy){.never = OPTIMIZATION_DISTANCE_CACHE, .always = ~0U}, 19);
}

static void assert_tiles_give_same_fits(const char *list, const char *setting) {
  tile_size tiles[MAX_TILES];
  for (int i = parse_tile_list(list, tiles) - 1; i >= 0; i--) {
    char settings[64];
    (void)snprintf(settings, sizeof settings, "%s=%s", setting, tiles[i].name);
    print_message("%s\n", settings);
    assert_same_fits(
        settings, (optimization_policy){.never = OPTIMIZATION_DISTANCE_CACHE, .always = ~0U}, 19);
    assert_same_fits(settings, (optimization_policy){.always = ~0U}, 3);
    assert_int_equal(centrik_selftest(get_context(settings), true, NULL, NULL), CENTRIK_OK);
  }
}

static void test_no_tile_changes_a_result(void **state) {
  (void)state;
  assert_tiles_give_same_fits(CPU_TILES, "cpu_tile");
  assert_tiles_give_same_fits(GPU_TILES, "kernels=gpu gpu_tile");
}

static void test_short_vectors_of_intel_gpus_change_no_result(void **state) {
  (void)state;
  centrik_context *context = get_context("kernels=gpu");
  assert_int_equal(context_open(context), CENTRIK_OK);
  device *device = context->devices[0];
  device_descriptor *descriptor = (device_descriptor *)device->descriptor;
  descriptor->is_gpu = descriptor->is_intel =
      true; /* is_cpu stays set, so `auto` still selects it */
  device_set_tile(device, device->tile);
  assert_int_equal(device->variants[CENTRIK_FLOAT32].lanes, 2);
  assert_same_fits("kernels=gpu",
                   (optimization_policy){.never = OPTIMIZATION_DISTANCE_CACHE, .always = ~0U}, 19);
  assert_int_equal(centrik_selftest(context, true, NULL, NULL), CENTRIK_OK);
}

typedef struct tuning_summary {
  int tile_count, failure_count, best_index;
} tuning_summary;

static int record_tuning(void *user, const centrik_tuning *tuning) {
  tuning_summary *summary = user;
  if (tuning->is_best) summary->best_index = summary->tile_count;
  summary->failure_count += tuning->failure != NULL;
  summary->tile_count++;
  return 0;
}

/* A quick run tries the default tile, which has two vectors, and then 1x8. */
static void assert_tuning_selects(int best_index, int failure_count) {
  centrik_context *context = get_context("");
  tuning_summary summary = {.best_index = -1};
  centrik_status status = centrik_tune(context, true, record_tuning, &summary);
  slow_option = failing_option = NULL;
  assert_int_equal(status, CENTRIK_OK);
  if (summary.tile_count < 2) skip();
  assert_int_equal(summary.best_index, best_index);
  assert_int_equal(summary.failure_count, failure_count);
  assert_int_equal(context->devices[0]->tile.vectors, 2);
}

static void test_tuning_selects_the_fastest_working_tile(void **state) {
  (void)state;
  slow_option = "TILE_VECTORS=2";
  assert_tuning_selects(1, 0);
  slow_option = "TILE_VECTORS=2";
  failing_option = "TILE_VECTORS=1";
  assert_tuning_selects(0, 1);
}

int main(int count, char **arguments) {
  const struct CMUnitTest every_tile[] = {
      cmocka_unit_test(test_short_vectors_of_intel_gpus_change_no_result),
      cmocka_unit_test(test_no_tile_changes_a_result)};
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_override_applies_to_its_device_and_variant),
      cmocka_unit_test(test_tile_must_be_listed_and_fit),
      cmocka_unit_test(test_another_tile_changes_no_result),
      cmocka_unit_test(test_tuning_selects_the_fastest_working_tile),
  };
  bool tests_all_tiles = count > 1 && strcmp(arguments[1], "all") == 0;
  return tests_all_tiles ? run_library_tests(every_tile) : run_library_tests(tests);
}
