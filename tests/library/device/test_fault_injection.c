/* Each allocation and each OpenCL call that creates, queues or awaits something fails in turn. The
 * library must give an error with a message, or the right result, and its context must work
 * afterwards. The sanitized build finds the leaks. */
#include "failing.h"
#include "interpose.h"
#include "support.h"

#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static void *return_null_object(cl_int *code, cl_int cause) {
  if (code) *code = cause;
  return NULL;
}

static bool rejects_pinning; /* by requesting 0 bytes, which every driver rejects */

FAILING(cl_context, clCreateContext,
        (const cl_context_properties *properties, cl_uint count, const cl_device_id *ids,
         void (*notify)(const char *, const void *, size_t, void *), void *user, cl_int *code),
        (properties, count, ids, notify, user, code),
        return_null_object(code, CL_OUT_OF_HOST_MEMORY))
FAILING(cl_int, clBuildProgram,
        (cl_program program, cl_uint count, const cl_device_id *ids, const char *options,
         void (*notify)(cl_program, void *), void *user),
        (program, count, ids, options, notify, user), CL_BUILD_PROGRAM_FAILURE)
FAILING(cl_mem, clCreateBuffer,
        (cl_context context, cl_mem_flags flags, size_t size, void *host, cl_int *code),
        (context, flags, rejects_pinning && (flags & CL_MEM_ALLOC_HOST_PTR) ? 0 : size, host, code),
        return_null_object(code, CL_MEM_OBJECT_ALLOCATION_FAILURE))
FAILING(cl_command_queue, clCreateCommandQueue,
        (cl_context context, cl_device_id id, cl_command_queue_properties properties, cl_int *code),
        (context, id, properties, code), return_null_object(code, CL_OUT_OF_RESOURCES))
FAILING(cl_kernel, clCreateKernel, (cl_program program, const char *name, cl_int *code),
        (program, name, code), return_null_object(code, CL_OUT_OF_HOST_MEMORY))
FAILING(cl_program, clCreateProgramWithSource,
        (cl_context context, cl_uint count, const char **texts, const size_t *sizes, cl_int *code),
        (context, count, texts, sizes, code), return_null_object(code, CL_OUT_OF_HOST_MEMORY))
FAILING(cl_int, clSetKernelArg, (cl_kernel kernel, cl_uint index, size_t size, const void *value),
        (kernel, index, size, value), CL_OUT_OF_RESOURCES)
FAILING(cl_int, clEnqueueNDRangeKernel,
        (cl_command_queue queue, cl_kernel kernel, cl_uint dimension_count, const size_t *offset,
         const size_t *global, const size_t *local, EVENT_PARAMETERS),
        (queue, kernel, dimension_count, offset, global, local, EVENT_ARGUMENTS),
        CL_MEM_OBJECT_ALLOCATION_FAILURE)
FAILING(cl_int, clEnqueueWriteBuffer,
        (cl_command_queue queue, cl_mem memory, cl_bool is_blocking, size_t offset, size_t size,
         const void *bytes, EVENT_PARAMETERS),
        (queue, memory, is_blocking, offset, size, bytes, EVENT_ARGUMENTS), CL_OUT_OF_RESOURCES)
FAILING(cl_int, clEnqueueFillBuffer,
        (cl_command_queue queue, cl_mem memory, const void *pattern, size_t width, size_t offset,
         size_t size, EVENT_PARAMETERS),
        (queue, memory, pattern, width, offset, size, EVENT_ARGUMENTS), CL_OUT_OF_RESOURCES)
FAILING(void *, clEnqueueMapBuffer,
        (cl_command_queue queue, cl_mem memory, cl_bool is_blocking, cl_map_flags flags,
         size_t offset, size_t size, EVENT_PARAMETERS, cl_int *code),
        (queue, memory, is_blocking, flags, offset, size, EVENT_ARGUMENTS, code),
        return_null_object(code, CL_MAP_FAILURE))
FAILING(cl_int, clFlush, (cl_command_queue queue), (queue), CL_OUT_OF_RESOURCES)
FAILING(cl_int, clEnqueueReadBuffer,
        (cl_command_queue queue, cl_mem memory, cl_bool is_blocking, size_t offset, size_t size,
         void *bytes, EVENT_PARAMETERS),
        (queue, memory, is_blocking, offset, size, bytes, EVENT_ARGUMENTS), CL_OUT_OF_RESOURCES)
FAILING(cl_int, clEnqueueMarkerWithWaitList, (cl_command_queue queue, EVENT_PARAMETERS),
        (queue, EVENT_ARGUMENTS), CL_OUT_OF_RESOURCES)
FAILING(cl_int, clWaitForEvents, (cl_uint count, const cl_event *events), (count, events),
        CL_OUT_OF_RESOURCES)
FAILING(cl_int, clEnqueueNativeKernel,
        (cl_command_queue queue, void (*run)(void *), void *user, size_t size, cl_uint count,
         const cl_mem *memories, const void **locations, EVENT_PARAMETERS),
        (queue, run, user, size, count, memories, locations, EVENT_ARGUMENTS), CL_OUT_OF_RESOURCES)
FAILING(cl_int, clEnqueueUnmapMemObject,
        (cl_command_queue queue, cl_mem memory, void *bytes, EVENT_PARAMETERS),
        (queue, memory, bytes, EVENT_ARGUMENTS), CL_OUT_OF_RESOURCES)
FAILING(cl_program, clCreateProgramWithBinary,
        (cl_context context, cl_uint count, const cl_device_id *ids, const size_t *sizes,
         const unsigned char **binaries, cl_int *statuses, cl_int *code),
        (context, count, ids, sizes, binaries, statuses, code),
        return_null_object(code, CL_INVALID_BINARY))
FAILING(cl_int, clGetPlatformIDs, (cl_uint max_count, cl_platform_id *platforms, cl_uint *count),
        (max_count, platforms, count), CL_OUT_OF_HOST_MEMORY)
FAILING(cl_int, clGetDeviceIDs,
        (cl_platform_id platform, cl_device_type type, cl_uint max_count, cl_device_id *ids,
         cl_uint *count),
        (platform, type, max_count, ids, count), CL_OUT_OF_HOST_MEMORY)
#define FAILING_QUERY(name, type)                                                                  \
  FAILING(cl_int, name,                                                                            \
          (type object, cl_uint parameter, size_t size, void *value, size_t *actual_size),         \
          (object, parameter, size, value, actual_size), CL_OUT_OF_HOST_MEMORY)
FAILING_QUERY(clGetPlatformInfo, cl_platform_id)
FAILING_QUERY(clGetDeviceInfo, cl_device_id)
FAILING_QUERY(clGetProgramInfo, cl_program)
/* The commands still complete, as it does on a device that reports a failed kernel. */
FAILING(cl_int, clFinish, (cl_command_queue queue), (queue),
        (__real_clFinish(queue), CL_OUT_OF_RESOURCES))

enum { ROW_COUNT = 60 };

typedef struct scenario {
  fit_function *fit;
  centrik_matrix rows;
  centrik_options options;
  const centrik_result *expected;
} scenario;

/* Checks a fit in which wrapped call number call_index fails. Returns false if the fit makes
 * fewer calls than that. */
static bool run_with_failed_call(centrik_context *context, const scenario *scenario,
                                 long call_index) {
  centrik_result *result = NULL;
  context->error_state.message[0] = '\0';
  fail_call(call_index);
  centrik_status status = scenario->fit(context, &scenario->rows, &scenario->options, &result);
  bool has_failed = stop_failing();
  if (status == CENTRIK_OK && result->scores) {
    assert_close(result->scores->silhouette, scenario->expected->scores->silhouette, 0);
  } else if (status == CENTRIK_OK) {
    assert_same_result(result, scenario->expected);
  } else {
    assert_true(has_failed);
    assert_null(result);
    assert_true(strlen(centrik_context_error(context)) > 0);
  }
  centrik_result_free(result);
  return has_failed;
}

static scenario make_scenario(fit_function *fit, int64_t k) {
  scenario scenario = {fit, convert_to_floats(generate_rows(BLOBS, ROW_COUNT, 5, 1)),
                       make_options(k), NULL};
  scenario.options.effort = CENTRIK_EFFORT_QUICK;
  scenario.options.max_iterations = 2;
  scenario.options.weights = generate_weights(ROW_COUNT, 2);
  scenario.expected = run_fit(get_context(""), fit, scenario.rows, scenario.options);
  return scenario;
}

static void fail_each_call(const char *settings, scenario scenario) {
  long call = 0;
  while (run_with_failed_call(get_context(settings), &scenario, call)) call++;
  assert_true(call > 40);
}

static void test_each_call_of_a_fit_may_fail(void **state) {
  (void)state;
  fit_function *fits[] = {centrik_kmeans, centrik_kmedoids, centrik_kcenter};
  for (int i = 0; i < COUNT_OF(fits); i++) fail_each_call("", make_scenario(fits[i], 3));
}

static centrik_status predict_from_first_rows(centrik_context *context, const centrik_matrix *rows,
                                              const centrik_options *options,
                                              centrik_result **result) {
  centrik_matrix centers = wrap_floats(rows->values, options->k, rows->columns);
  return centrik_predict(context, rows, &centers, options, result);
}

static centrik_status score_round_robin_labels(centrik_context *context, const centrik_matrix *rows,
                                               const centrik_options *options,
                                               centrik_result **result) {
  int32_t labels[ROW_COUNT];
  for (int row = 0; row < ROW_COUNT; row++) labels[row] = row % (int)options->k;
  return centrik_score(context, rows, labels, options, result);
}

static void test_each_call_of_predict_and_score_may_fail(void **state) {
  (void)state;
  fail_each_call("", make_scenario(predict_from_first_rows, 3));
  fail_each_call("", make_scenario(score_round_robin_labels, 3));
}

static void test_each_call_of_a_spilled_fit_may_fail(void **state) {
  (void)state;
  scenario scenario = make_scenario(centrik_kmeans, 2);
  scenario.options.checkpoint = "faults.checkpoint";
  (void)remove(scenario.options.checkpoint);
  run_fit(get_context("memory_limit=100"), scenario.fit, scenario.rows, scenario.options);
  fail_each_call("memory_limit=100", scenario);
  assert_int_equal(remove(scenario.options.checkpoint), 0);
}

static scenario make_staged_scenario(void) {
  scenario scenario = {centrik_kmeans, convert_to_floats(generate_rows(BLOBS, 2100, 1000, 1)),
                       make_options(1), NULL};
  scenario.options.effort = CENTRIK_EFFORT_QUICK;
  scenario.options.max_iterations = 0;
  scenario.expected = run_fit(get_context(""), scenario.fit, scenario.rows, scenario.options);
  return scenario;
}

static void test_each_call_of_a_staged_fit_may_fail(void **state) {
  (void)state;
  scenario scenario = make_staged_scenario();
  const device *device = simulate_dedicated_memory(get_context("threads=1"));
  fail_each_call("threads=1", scenario);
  assert_non_null(device->handles->staging);
}

static void test_fit_succeeds_without_pinned_memory(void **state) {
  (void)state;
  centrik_context *context = get_context("threads=2");
  scenario scenario = make_staged_scenario();
  simulate_dedicated_memory(context);
  rejects_pinning = true;
  const centrik_result *result = run_fit(context, scenario.fit, scenario.rows, scenario.options);
  rejects_pinning = false;
  assert_same_result(result, scenario.expected);
  assert_null(result->warnings[0]);
}

static bool is_rejected_as_forked(centrik_context *context, const scenario *scenario) {
  centrik_result *result = NULL;
  bool is_rejected =
      scenario->fit(context, &scenario->rows, &scenario->options, &result) != CENTRIK_OK &&
      strstr(centrik_context_error(context), "forked");
  centrik_context_destroy(context);
  return is_rejected;
}

/* A driver's threads do not survive a fork, so a call that reached it would hang. */
static void test_forked_child_is_rejected(void **state) {
  (void)state;
  scenario scenario = make_scenario(centrik_kmeans, 3);
  int status = -1;
  pid_t child = fork();
  if (child == 0) {
    alarm(60);
    centrik_context *fresh = NULL;
    _exit(centrik_context_create(&fresh) || !is_rejected_as_forked(fresh, &scenario) ||
          !is_rejected_as_forked(get_context(""), &scenario));
  }
  assert_int_equal(waitpid(child, &status, 0), child);
  assert_int_equal(status, 0);
  assert_same_result(run_kmeans(scenario.rows, scenario.options), scenario.expected);
}

/* A new context loads its kernels again, which is slow, so this stops after the first one. */
static void test_each_call_that_opens_a_device_may_fail(void **state) {
  (void)state;
  scenario scenario = make_scenario(centrik_kmeans, 1);
  bool has_compiled = false;
  for (long call = 0; !has_compiled; call++) {
    centrik_context *context = NULL;
    assert_int_equal(centrik_context_create(&context), CENTRIK_OK);
    assert_true(run_with_failed_call(context, &scenario, call));
    has_compiled = context->device_count > 0 && context->devices[0]->handles->kernels &&
                   strstr(centrik_context_error(context), "kernel's argument");
    centrik_context_destroy(context);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_each_call_of_a_fit_may_fail),
                                     cmocka_unit_test(test_each_call_of_predict_and_score_may_fail),
                                     cmocka_unit_test(test_each_call_of_a_spilled_fit_may_fail),
                                     cmocka_unit_test(test_each_call_of_a_staged_fit_may_fail),
                                     cmocka_unit_test(test_fit_succeeds_without_pinned_memory),
                                     cmocka_unit_test(test_forked_child_is_rejected),
                                     cmocka_unit_test(test_each_call_that_opens_a_device_may_fail)};
  return run_library_tests(tests);
}
