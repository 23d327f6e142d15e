/* The self-test passes on a correct device, and fails if any one kernel computes nothing. */
#include "contract.h"
#include "device/program/sources.h"
#include "interpose.h"
#include "support.h"

#include <stdio.h>
#include <string.h>

static const char *dropped_kernel; /* the name of a kernel, or NULL */
static char launched_kernels[2048] = " ";

static bool contains_name(const char *names, const char *name) {
  char word[80];
  (void)snprintf(word, sizeof word, " %s ", name);
  return strstr(names, word) != NULL;
}

/* The indices of `chunk_counter` and `launch` in WORK_GROUP_PARAMETERS, and their latest values. */
enum { CHUNK_COUNTER_INDEX = 3, LAUNCH_INDEX = 4 };
static cl_mem chunk_counter;
static launch_t launch;

/* Advances the chunk counter as the launch would, so that only a wrong result reveals the drop. */
static cl_int enqueue_counter_update(cl_command_queue queue, size_t work_group_count,
                                     EVENT_PARAMETERS) {
  int64_t chunk_count = ceil_divide(launch.end - launch.begin, launch.chunk_rows);
  cl_uint value = launch.first_chunk_index + (cl_uint)chunk_count + (cl_uint)work_group_count;
  return clEnqueueFillBuffer(queue, chunk_counter, &value, sizeof value, 0, sizeof value,
                             EVENT_ARGUMENTS);
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void *value) {
  if (index == CHUNK_COUNTER_INDEX && size == sizeof(cl_mem))
    chunk_counter = *(const cl_mem *)value;
  if (index == LAUNCH_INDEX && size == sizeof launch) memcpy(&launch, value, size);
  return REAL_FUNCTION(clSetKernelArg)(kernel, index, size, value);
}

cl_int clEnqueueNDRangeKernel(LAUNCH_PARAMETERS) {
  char name[64] = "";
  clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL);
  size_t length = strlen(launched_kernels);
  if (!contains_name(launched_kernels, name))
    (void)snprintf(launched_kernels + length, sizeof launched_kernels - length, "%s ", name);
  if (dropped_kernel && strcmp(name, dropped_kernel) == 0)
    return enqueue_counter_update(queue, *global_size / *local_size, EVENT_ARGUMENTS);
  return REAL_FUNCTION(clEnqueueNDRangeKernel)(LAUNCH_ARGUMENTS);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

static int count_check(void *user, const centrik_check *check) {
  if (check->failure) print_error("%s: %s\n", check->name, check->failure);
  ++*(int *)user;
  return 0;
}

static int stop_at_failure(void *user, const centrik_check *check) {
  (void)user;
  if (check->failure && strstr(check->failure, "to completion")) fail_msg("%s", check->failure);
  return check->failure != NULL;
}

static void test_each_selected_device_passes(void **state) {
  (void)state;
  int single_device_count = 0;
  int all_device_count = 0;
  centrik_context *all = get_context("device=all");
  assert_int_equal(centrik_selftest(get_context(""), true, count_check, &single_device_count),
                   CENTRIK_OK);
  assert_int_equal(centrik_selftest(all, true, count_check, &all_device_count), CENTRIK_OK);
  assert_true(single_device_count > 0);
  assert_int_equal(all_device_count, single_device_count * all->device_count);
  assert_int_equal(all->optimizations.never | all->optimizations.always, 0);
}

/* A result is right without these: one has no output, and without the others a prefilter is off or
 * decides no row. */
static const char unchecked_kernels[] =
    " measure_peak_rate check_tensor_cores prefilter_coverage_half quantize_centers "
    "convert_centers_to_half ";

static void test_every_kernel_is_run_and_checked(void **state) {
  (void)state;
  bool is_checked[KERNEL_COUNT] = {false};
  launched_kernels[1] = '\0';
  for (int variant = 0; variant < 2; variant++) {
    centrik_context *context = get_context(variant ? "kernels=gpu" : "");
    assert_int_equal(centrik_selftest(context, true, NULL, NULL), CENTRIK_OK);
    for (int id = 0; id < KERNEL_COUNT; id++) {
      const char *name = kernel_sources[id].name;
      if (is_checked[id] || !contains_name(launched_kernels, name)) continue;
      is_checked[id] = true;
      if (contains_name(unchecked_kernels, name)) continue;
      dropped_kernel = name;
      centrik_status status = centrik_selftest(context, true, stop_at_failure, NULL);
      dropped_kernel = NULL;
      if (status != CENTRIK_CANCELLED) fail_msg("no check needs the kernel %s", name);
    }
  }
  for (int id = 0; id < KERNEL_COUNT; id++) {
    if (!is_checked[id] && id != KERNEL_MEASURE_PEAK_RATE)
      fail_msg("no check runs the kernel %s", kernel_sources[id].name);
  }
}

static void test_failure_names_its_check(void **state) {
  (void)state;
  centrik_context *context = get_context("");
  dropped_kernel = "measure_cluster_costs";
  centrik_status status = centrik_selftest(context, true, NULL, NULL);
  dropped_kernel = NULL;
  assert_int_equal(status, CENTRIK_ERROR_DEVICE);
  assert_non_null(strstr(centrik_context_error(context), "the check 'cluster costs'"));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_each_selected_device_passes),
      cmocka_unit_test(test_every_kernel_is_run_and_checked),
      cmocka_unit_test(test_failure_names_its_check),
  };
  return run_library_tests(tests);
}
