/* A launch that the driver accepts, and then fails or drops, must end the call with an error. In
 * both cases clFinish and blocking transfers return CL_SUCCESS, as they do on ROCm and PoCL. */
#include "interpose.h"
#include "support.h"

#include <string.h>

typedef enum launch_fault { FAULT_EVENT_ERROR, FAULT_DROPPED } launch_fault;

static launch_fault injected_fault;
static long launches_until_fault = -1;
static cl_event failed_event;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
/* With FAULT_EVENT_ERROR the kernel runs, so only its event can reveal the failure. */
cl_int clEnqueueNDRangeKernel(LAUNCH_PARAMETERS) {
  bool is_faulty = launches_until_fault >= 0 && launches_until_fault-- == 0;
  if (is_faulty && injected_fault == FAULT_DROPPED)
    return clEnqueueMarkerWithWaitList(queue, EVENT_ARGUMENTS);
  cl_int code = REAL_FUNCTION(clEnqueueNDRangeKernel)(LAUNCH_ARGUMENTS);
  if (is_faulty) clRetainEvent(failed_event = *event);
  return code;
}

cl_int clGetEventInfo(cl_event event, cl_event_info parameter, size_t size, void *value,
                      size_t *actual_size) {
  cl_int code = REAL_FUNCTION(clGetEventInfo)(event, parameter, size, value, actual_size);
  cl_int *status = value;
  if (event == failed_event && *status == CL_COMPLETE) *status = CL_OUT_OF_RESOURCES;
  return code;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

static void assert_each_fault_is_reported(centrik_context *context, fit_function *fit,
                                          launch_fault fault) {
  centrik_matrix rows = convert_to_floats(generate_rows(BLOBS, 150, 5, 1));
  centrik_options options = make_options(3);
  options.effort = CENTRIK_EFFORT_QUICK;
  options.max_iterations = 3;
  const centrik_result *expected = run_fit(context, fit, rows, options);
  const char *expected_text = fault == FAULT_DROPPED ? "to completion" : "OpenCL error -5";
  injected_fault = fault;
  for (long launch_index = 0;; launch_index++) {
    centrik_result *result = NULL;
    launches_until_fault = launch_index;
    centrik_status status = fit(context, &rows, &options, &result);
    bool was_injected = launches_until_fault < 0;
    launches_until_fault = -1;
    release_event(&failed_event);
    if (!was_injected) {
      assert_int_equal(status, CENTRIK_OK);
      assert_same_result(result, expected);
      centrik_result_free(result);
      assert_true(launch_index >= 1); /* a small k-means fit takes a single launch */
      return;
    }
    const char *message = centrik_context_error(context);
    if (status != CENTRIK_ERROR_DEVICE || result || !strstr(message, expected_text))
      fail_msg("a fault in launch %ld gave status %d: %s", launch_index, status, message);
  }
}

static void assert_faults_are_reported(centrik_context *context) {
  fit_function *const fits[] = {centrik_kmeans, centrik_kmedoids, centrik_kcenter};
  for (int i = 0; i < COUNT_OF(fits); i++) {
    assert_each_fault_is_reported(context, fits[i], FAULT_EVENT_ERROR);
    assert_each_fault_is_reported(context, fits[i], FAULT_DROPPED);
  }
}

static void test_faults_with_shared_memory(void **state) {
  (void)state;
  assert_faults_are_reported(get_context(""));
}

static void test_faults_with_dedicated_memory(void **state) {
  (void)state;
  centrik_context *context = get_context("block_rows=100");
  simulate_dedicated_memory(context);
  assert_faults_are_reported(context);
}

static void test_faults_with_streamed_rows(void **state) {
  (void)state;
  assert_faults_are_reported(get_context("memory_limit=100"));
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_faults_with_shared_memory),
                                     cmocka_unit_test(test_faults_with_dedicated_memory),
                                     cmocka_unit_test(test_faults_with_streamed_rows)};
  return run_library_tests(tests);
}
