/* Lloyd's iterations stay on the device: the test counts the OpenCL calls of a fit that wait or
 * transfer, between its first and its last assignment. */
#include "device/opencl.h"
#include "support.h"

#include <dlfcn.h>
#include <string.h>

enum { ROW_COUNT = 8000, K = 100, ITERATION_COUNT = 20, MAX_WAITS = 8 };

typedef struct call_counts {
  int assignments;
  int waits;            /* blocking calls that follow a launch */
  int center_transfers; /* to the host, of at least k x columns floats */
} call_counts;

static call_counts counts;
static call_counts counts_at_last_assignment;
static bool has_pending_launch;
static size_t center_bytes;
static int assignments_before_last_block;

static void count_wait(size_t transferred_bytes) {
  if (counts.assignments == 0) return;
  counts.waits += has_pending_launch;
  has_pending_launch = false;
  /* Forming row groups reads the labels. */
  counts.center_transfers +=
      transferred_bytes >= center_bytes && transferred_bytes != ROW_COUNT * sizeof(int32_t);
}

#define DECLARE_LOADER_FUNCTION(name)                                                              \
  __typeof__(name) *loader_function = NULL;                                                        \
  *(void **)&loader_function = dlsym(RTLD_NEXT, #name)

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                              const size_t *offset, const size_t *global, const size_t *local,
                              cl_uint wait_count, const cl_event *waits, cl_event *event) {
  DECLARE_LOADER_FUNCTION(clEnqueueNDRangeKernel);
  char name[64] = "";
  clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL);
  has_pending_launch = true;
  if (strncmp(name, "assign_", strlen("assign_")) == 0) {
    counts.assignments++;
    counts_at_last_assignment = counts;
  }
  return loader_function(queue, kernel, dimensions, offset, global, local, wait_count, waits,
                         event);
}

cl_int clFinish(cl_command_queue queue) {
  DECLARE_LOADER_FUNCTION(clFinish);
  count_wait(0);
  return loader_function(queue);
}

cl_int clWaitForEvents(cl_uint count, const cl_event *events) {
  DECLARE_LOADER_FUNCTION(clWaitForEvents);
  count_wait(0);
  return loader_function(count, events);
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool is_blocking,
                           size_t offset, size_t size, void *bytes, cl_uint wait_count,
                           const cl_event *waits, cl_event *event) {
  DECLARE_LOADER_FUNCTION(clEnqueueReadBuffer);
  count_wait(size);
  return loader_function(queue, buffer, is_blocking, offset, size, bytes, wait_count, waits, event);
}

void *clEnqueueMapBuffer(cl_command_queue queue, cl_mem buffer, cl_bool is_blocking,
                         cl_map_flags flags, size_t offset, size_t size, cl_uint wait_count,
                         const cl_event *waits, cl_event *event, cl_int *code) {
  DECLARE_LOADER_FUNCTION(clEnqueueMapBuffer);
  count_wait(flags & CL_MAP_READ ? size : 0);
  return loader_function(queue, buffer, is_blocking, flags, offset, size, wait_count, waits, event,
                         code);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

/* Uniform rows, on which the iterations converge slowly. */
static centrik_matrix generate_uniform_rows(int64_t column_count) {
  float *values = allocate_test_memory(ROW_COUNT * column_count, sizeof *values);
  random_stream random = random_branch(3, 0);
  for (int64_t i = 0; i < ROW_COUNT * column_count; i++) values[i] = (float)random_uniform(&random);
  return wrap_floats(values, ROW_COUNT, column_count);
}

static void assert_iterations_are_queued(const char *settings, int64_t column_count,
                                         unsigned optimizations, double tolerance) {
  centrik_context *context = get_context(settings);
  simulate_dedicated_memory(context);
  optimizations |= OPTIMIZATION_OPTIMIZED_BUILD;
  context->optimizations = (optimization_policy){.never = ~optimizations, .always = optimizations};
  centrik_matrix rows = generate_uniform_rows(column_count);
  centrik_matrix initial_centers = wrap_floats(rows.values, K, column_count);
  centrik_options options = make_options(K);
  options.init_centers = &initial_centers;
  options.max_iterations = ITERATION_COUNT;
  options.tolerance = tolerance;
  center_bytes = (size_t)(K * column_count) * sizeof(float);
  run_fit(context, centrik_kmeans, rows, options); /* compiling waits too */
  counts = (call_counts){0};
  const centrik_result *result = run_fit(context, centrik_kmeans, rows, options);
  assert_int_equal(result->iterations, ITERATION_COUNT);
  assert_int_equal(counts.assignments, ITERATION_COUNT + 1);
  assert_in_range(counts_at_last_assignment.waits, 1, MAX_WAITS);
  assert_int_equal(counts_at_last_assignment.center_transfers, 0);
  assert_true(counts.center_transfers > 0);
}

static void test_cpu_variant_queues_iterations(void **state) {
  (void)state;
  const unsigned quantized = OPTIMIZATION_QUANTIZATION | OPTIMIZATION_ROW_BOUNDS;
  for (int tolerance = -1; tolerance <= 0; tolerance++) {
    assert_iterations_are_queued("", 17, 0, tolerance);
    assert_iterations_are_queued("", 17, quantized | OPTIMIZATION_ROW_GROUPS, tolerance);
    assert_iterations_are_queued("", 3, OPTIMIZATION_BOXES, tolerance);
  }
}

static void test_gpu_variant_queues_iterations(void **state) {
  (void)state;
  assert_iterations_are_queued("kernels=gpu", 17,
                               OPTIMIZATION_DOT_PREFILTER | OPTIMIZATION_ROW_GROUPS, -1);
}

static int read_rows(void *user, int64_t first, int64_t count, void *values) {
  const centrik_matrix *rows = user;
  if (count > 1 && first + count == ROW_COUNT) assignments_before_last_block = counts.assignments;
  memcpy(values, (const float *)rows->values + first * rows->columns,
         (size_t)(count * rows->columns) * sizeof(float));
  return 0;
}

static void test_first_assignment_overlaps_upload(void **state) {
  (void)state;
  centrik_matrix rows = generate_uniform_rows(17);
  centrik_matrix callback_rows = {rows.type, rows.rows, rows.columns, .read = read_rows,
                                  .user = &rows};
  centrik_matrix initial_centers = wrap_floats(rows.values, K, rows.columns);
  centrik_options options = make_options(K);
  options.init_centers = &initial_centers;
  options.max_iterations = 3;
  centrik_context *context = get_context("block_rows=2000");
  simulate_dedicated_memory(context);
  const centrik_result *expected = run_fit(context, centrik_kmeans, rows, options);
  context->optimizations.always = OPTIMIZATION_UPLOAD_OVERLAP;
  counts = (call_counts){0};
  assert_same_result(run_fit(context, centrik_kmeans, callback_rows, options), expected);
  assert_in_range(assignments_before_last_block, 3, 4); /* one more if the kernel is new */
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_cpu_variant_queues_iterations),
                                     cmocka_unit_test(test_gpu_variant_queues_iterations),
                                     cmocka_unit_test(test_first_assignment_overlaps_upload)};
  return run_library_tests(tests);
}
