/* The known-answer test and the rule of `auto`. A mock presents PoCL's second device as a GPU. */
#include "api/selection/workload.h"
#include "interpose.h"
#include "ops/probes/known_answer.h"
#include "support.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define GPU_NAME "AMD Radeon RX 6800 (gfx1030)"

enum { SKIPPED = 77, DEVICE_BOARD_NAME_AMD = 0x4038, DEVICE_UUID_KHR = 0x106A };

static cl_device_id cpu_id, gpu_id;
static char cache_directory[32];

static struct mock {
  const char *driver_version;
  bool hides_cpu;
  bool corrupts_labels;
  cl_int buffer_error; /* returned by clCreateBuffer, unless it is CL_SUCCESS */
  int open_count;
  int launch_count;
} mock;

static cl_int copy_value(void *destination, size_t *actual_size, const void *value, size_t size) {
  memcpy(destination, value, size);
  if (actual_size) *actual_size = size;
  return CL_SUCCESS;
}

#define RETURN_NUMBER(type, number)                                                                \
  return copy_value(value, actual_size, &(type){number}, sizeof(type))
#define RETURN_TEXT(text) return copy_value(value, actual_size, text, strlen(text) + 1)

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
cl_int clGetDeviceInfo(cl_device_id id, cl_device_info parameter, size_t size, void *value,
                       size_t *actual_size) {
  if (id == gpu_id) {
    if (parameter == CL_DEVICE_TYPE) RETURN_NUMBER(cl_device_type, CL_DEVICE_TYPE_GPU);
    if (parameter == CL_DEVICE_HOST_UNIFIED_MEMORY) RETURN_NUMBER(cl_bool, CL_FALSE);
    if (parameter == CL_DEVICE_MAX_COMPUTE_UNITS) RETURN_NUMBER(cl_uint, 8);
    if (parameter == CL_DEVICE_NAME) RETURN_TEXT("gfx1030");
    if (parameter == DEVICE_BOARD_NAME_AMD) RETURN_TEXT("AMD Radeon RX 6800");
    if (parameter == CL_DEVICE_EXTENSIONS)
      RETURN_TEXT("cl_amd_device_attribute_query cl_khr_device_uuid");
    if (parameter == DEVICE_UUID_KHR) RETURN_TEXT("0123456789abcde");
    if (parameter == CL_DRIVER_VERSION) RETURN_TEXT(mock.driver_version);
  } else if (parameter == CL_DEVICE_AVAILABLE && (id != cpu_id || mock.hides_cpu)) {
    RETURN_NUMBER(cl_bool, CL_FALSE);
  }
  return REAL_FUNCTION(clGetDeviceInfo)(id, parameter, size, value, actual_size);
}

cl_context clCreateContext(const cl_context_properties *properties, cl_uint count,
                           const cl_device_id *ids,
                           void (*notify)(const char *, const void *, size_t, void *), void *user,
                           cl_int *code) {
  mock.open_count++;
  return REAL_FUNCTION(clCreateContext)(properties, count, ids, notify, user, code);
}

/* Builds without optimization, which takes PoCL a fraction of the time. */
cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id *ids,
                      const char *options, void (*notify)(cl_program, void *), void *user) {
  char extended[1024];
  const char *suffix = strstr(options, "-cl-opt-disable") ? "" : " -cl-opt-disable";
  (void)snprintf(extended, sizeof extended, "%s%s", options, suffix);
  return REAL_FUNCTION(clBuildProgram)(program, count, ids, extended, notify, user);
}

/* Offers no binaries, so the cache directory holds only verdicts. */
cl_int clGetProgramInfo(cl_program program, cl_program_info parameter, size_t size, void *value,
                        size_t *actual_size) {
  if (parameter == CL_PROGRAM_BINARY_SIZES) return CL_INVALID_VALUE;
  return REAL_FUNCTION(clGetProgramInfo)(program, parameter, size, value, actual_size);
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host,
                      cl_int *code) {
  if (mock.buffer_error == CL_SUCCESS || host)
    return REAL_FUNCTION(clCreateBuffer)(context, flags, size, host, code);
  *code = mock.buffer_error;
  return NULL;
}

cl_int clEnqueueNDRangeKernel(LAUNCH_PARAMETERS) {
  mock.launch_count++;
  return REAL_FUNCTION(clEnqueueNDRangeKernel)(LAUNCH_ARGUMENTS);
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem memory, cl_bool is_blocking,
                           size_t offset, size_t size, void *bytes, EVENT_PARAMETERS) {
  cl_int code = REAL_FUNCTION(clEnqueueReadBuffer)(queue, memory, is_blocking, offset, size, bytes,
                                                   EVENT_ARGUMENTS);
  if (mock.corrupts_labels && size == KNOWN_ANSWER_ROW_COUNT * sizeof(int32_t))
    ((int32_t *)bytes)[7] ^= 1;
  return code;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

static int reset_mock(void **state) {
  (void)state;
  mock = (struct mock){.driver_version = "1.0"};
  (void)snprintf(cache_directory, sizeof cache_directory, "verdicts-XXXXXX");
  return mkdtemp(cache_directory) ? 0 : -1;
}

static int remove_cache_and_contexts(void **state) {
  char pattern[64];
  glob_t files = {0};
  (void)snprintf(pattern, sizeof pattern, "%s/*", cache_directory);
  glob(pattern, 0, NULL, &files);
  for (size_t i = 0; i < files.gl_pathc; i++) unlink(files.gl_pathv[i]);
  globfree(&files);
  return release_test_memory(state) | rmdir(cache_directory);
}

/* Returns a context that no earlier call has returned, as if in another process. */
static centrik_context *create_context(const char *device) {
  static int context_count;
  char settings[128];
  (void)snprintf(settings, sizeof settings,
                 "device=%s kernels=cpu threads=1 cache_dir=%s block_rows=%d", device,
                 cache_directory, 1000000 + context_count++);
  return get_context(settings);
}

/* Selects a device for a job of pure arithmetic that the CPU would finish in cpu_seconds. The mock
 * GPU is at least 8 times as fast. */
static centrik_status select_for_job(centrik_context *context, double cpu_seconds, job *job) {
  *job = (struct job){.arena.error_state = &context->error_state, .thread_count = 1};
  assert_int_equal(context_read_device_list(context), CENTRIK_OK);
  const device_descriptor *cpu = context->device_list.entries;
  while (cpu->id != cpu_id) cpu++;
  workload workload = {cpu_seconds * get_launch_sizing_rate(cpu, &context->settings),
                       .input_bytes = 1e6, .pass_count = 1, .wait_count = 10};
  return context_select_devices(context, job, workload);
}

/* The selection must succeed, with expected_warning in its one warning, or with none if NULL. */
static bool selects_gpu(centrik_context *context, double cpu_seconds,
                        const char *expected_warning) {
  job job;
  if (select_for_job(context, cpu_seconds, &job) != CENTRIK_OK)
    fail_msg("%s", centrik_context_error(context));
  assert_int_equal(job.warning_count, expected_warning != NULL);
  if (expected_warning) assert_non_null(strstr(job.warnings[0], expected_warning));
  assert_string_equal(job.progress.device, context->devices[0]->descriptor->info.name);
  return context->devices[0]->descriptor->is_gpu;
}

static void test_start_up_costs_count_until_they_are_paid(void **state) {
  (void)state;
  centrik_context *context = create_context("auto");
  assert_false(selects_gpu(context, 2, NULL));
  assert_int_equal(mock.open_count, 1);
  assert_true(selects_gpu(context, 10, NULL));
  assert_true(selects_gpu(context, 0.1, NULL));
  assert_false(selects_gpu(context, 1e-4, NULL));
  assert_true(selects_gpu(context, 0.1, NULL));
  assert_int_equal(mock.open_count, 2);

  centrik_context *with_cached_verdict = create_context("auto");
  assert_false(selects_gpu(with_cached_verdict, 0.1, NULL));
  assert_true(selects_gpu(with_cached_verdict, 2, NULL));
}

static void test_verdict_is_cached_for_each_driver(void **state) {
  (void)state;
  assert_true(selects_gpu(create_context("gpu"), 0, NULL));
  assert_true(mock.launch_count > 0);
  mock.launch_count = 0;
  assert_true(selects_gpu(create_context("gpu"), 0, NULL));
  assert_int_equal(mock.launch_count, 0);
  mock.driver_version = "2.0";
  assert_true(selects_gpu(create_context("gpu"), 0, NULL));
  assert_true(mock.launch_count > 0);
}

static void test_wrong_gpu_is_skipped_unless_named(void **state) {
  (void)state;
  job job;
  mock.corrupts_labels = true;
  assert_false(selects_gpu(create_context("auto"), 10, "failed the known-answer test"));
  mock = (struct mock){.driver_version = mock.driver_version};
  assert_false(selects_gpu(create_context("auto"), 10, "row 7 has label"));
  centrik_context *named = create_context("radeon");
  assert_int_equal(select_for_job(named, 10, &job), CENTRIK_ERROR_DEVICE);
  assert_non_null(strstr(centrik_context_error(named), GPU_NAME " failed the known-answer test"));
  mock.hides_cpu = true;
  assert_int_equal(select_for_job(create_context("auto"), 10, &job), CENTRIK_ERROR_DEVICE);
  assert_int_equal(mock.launch_count, 0);
}

static void test_transient_failures_are_not_cached(void **state) {
  (void)state;
  centrik_context *context = create_context("auto");
  mock.buffer_error = CL_MEM_OBJECT_ALLOCATION_FAILURE;
  assert_false(selects_gpu(context, 10, "ran out of memory"));
  mock.buffer_error = CL_INVALID_CONTEXT;
  assert_false(selects_gpu(context, 10, "OpenCL error -34"));
  mock.buffer_error = CL_SUCCESS;
  assert_false(selects_gpu(context, 10, "OpenCL error -34"));
  assert_true(selects_gpu(create_context("auto"), 10, NULL));
}

static centrik_options make_quick_options(int64_t k) {
  centrik_options options = make_options(k);
  options.effort = CENTRIK_EFFORT_QUICK;
  return options;
}

static void test_small_fit_uses_gpu_only_without_a_cpu(void **state) {
  (void)state;
  centrik_matrix rows = convert_to_floats(generate_rows(BLOBS, 200, 5, 1));
  centrik_options options = make_quick_options(3);
  const centrik_result *on_cpu = run_fit(create_context("auto"), centrik_kmeans, rows, options);
  assert_string_not_equal(on_cpu->devices[0], GPU_NAME);
  mock.hides_cpu = true;
  const centrik_result *on_gpu = run_fit(create_context("auto"), centrik_kmeans, rows, options);
  assert_string_equal(on_gpu->devices[0], GPU_NAME);
  assert_same_result(on_gpu, on_cpu);
}

static void test_warning_reaches_the_result(void **state) {
  (void)state;
  centrik_context *context = create_context("auto");
  mock.corrupts_labels = true;
  assert_false(selects_gpu(context, 10, "known-answer"));
  /* With 1,000 centers, the estimate favors the GPU, which is open already. */
  centrik_matrix rows = convert_to_floats(generate_rows(BLOBS, 1000, 64, 1));
  centrik_options options = make_options(0);
  centrik_result *result = NULL;
  assert_int_equal(centrik_predict(context, &rows, &rows, &options, &result), CENTRIK_OK);
  assert_string_not_equal(result->devices[0], GPU_NAME);
  assert_non_null(result->warnings[0]);
  assert_non_null(strstr(result->warnings[0], GPU_NAME " failed the known-answer test"));
  centrik_result_free(result);
}

static void test_estimates_follow_the_job(void **state) {
  (void)state;
  const settings settings = {.threads = 1};
  const device_descriptor cpu = {
      .info = {.compute_units = 1}, .is_cpu = true, .native_float_width = 8};
  const device_descriptor gpu = {.info = {.compute_units = 100, .memory_bytes = 16LL << 30},
                                 .is_gpu = true,
                                 .has_dedicated_memory = true};
  static const struct {
    int64_t row_count, column_count, k;
    task_kind task;
    centrik_objective objective;
    bool expects_gpu;
  } cases[] = {
      {1500, 4, 3, TASK_FIT, CENTRIK_OBJECTIVE_SQUARES, false},
      {2000000, 128, 1024, TASK_FIT, CENTRIK_OBJECTIVE_SQUARES, true},
      {100000, 64, 20, TASK_FIT, CENTRIK_OBJECTIVE_SUM, true},
      {20000, 2, 20000, TASK_FIT, CENTRIK_OBJECTIVE_LARGEST, false},   /* dominated by waits */
      {20000000, 64, 2, TASK_LABEL, CENTRIK_OBJECTIVE_SQUARES, false}, /* by the upload */
      {20000000, 64, 256, TASK_LABEL, CENTRIK_OBJECTIVE_SQUARES, true},
      {100000, 64, 0, TASK_SCORE, CENTRIK_OBJECTIVE_SQUARES, true},
  };
  const device_readiness readiness = {.is_verified = true};
  for (int i = 0; i < COUNT_OF(cases); i++) {
    centrik_matrix rows = wrap_floats(NULL, cases[i].row_count, cases[i].column_count);
    centrik_options options = make_quick_options(cases[i].k);
    options.objective = cases[i].objective;
    workload workload = estimate_workload(cases[i].task, &rows, &options);
    double gpu_seconds = estimate_job_seconds(&gpu, &settings, readiness, workload);
    double cpu_seconds = estimate_job_seconds(&cpu, &settings, readiness, workload);
    if ((gpu_seconds < cpu_seconds) != cases[i].expects_gpu)
      fail_msg("case %d: %g s on the GPU, %g s on the CPU", i, gpu_seconds, cpu_seconds);
  }
}

static void test_gpu_has_board_name_and_hardware_id(void **state) {
  (void)state;
  centrik_context *context = create_context("radeon");
  assert_int_equal(context_open(context), CENTRIK_OK);
  const device_descriptor *gpu = context->devices[0]->descriptor;
  assert_string_equal(gpu->info.name, GPU_NAME);
  assert_true(gpu->info.hardware_id != 0);
  char setting[16];
  (void)snprintf(setting, sizeof setting, "auto:%d", (int)(gpu - context->device_list.entries));
  assert_false(selects_gpu(create_context(setting), 0, NULL));
  assert_true(selects_gpu(create_context(setting), 10, NULL));
}

/* Sets cpu_id and gpu_id to the two devices of PoCL. */
static bool find_device_pair(void) {
  cl_platform_id platforms[8];
  cl_uint platform_count = 0;
  clGetPlatformIDs(COUNT_OF(platforms), platforms, &platform_count);
  for (int i = 0; i < (int)platform_count && i < COUNT_OF(platforms); i++) {
    cl_device_id ids[2];
    cl_uint count = 0;
    if (clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_CPU, 2, ids, &count) || count < 2) continue;
    cpu_id = ids[0];
    gpu_id = ids[1];
  }
  return gpu_id != NULL;
}

#define WITH_MOCK(test) cmocka_unit_test_setup_teardown(test, reset_mock, remove_cache_and_contexts)

int main(void) {
  if (!find_device_pair()) return SKIPPED;
  const struct CMUnitTest tests[] = {
      WITH_MOCK(test_start_up_costs_count_until_they_are_paid),
      WITH_MOCK(test_verdict_is_cached_for_each_driver),
      WITH_MOCK(test_wrong_gpu_is_skipped_unless_named),
      WITH_MOCK(test_transient_failures_are_not_cached),
      WITH_MOCK(test_small_fit_uses_gpu_only_without_a_cpu),
      WITH_MOCK(test_warning_reaches_the_result),
      WITH_MOCK(test_gpu_has_board_name_and_hardware_id),
      cmocka_unit_test(test_estimates_follow_the_job),
  };
  return run_library_tests(tests);
}
