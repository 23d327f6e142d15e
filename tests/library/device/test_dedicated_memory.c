/* The buffer pool, small reads and failed allocations, on a device with simulated dedicated memory.
 */
#include "interpose.h"
#include "support.h"

#include <string.h>

enum { KIB = 1 << 10, MIB = 1 << 20 };

static struct call_counts {
  int create_count;
  int fill_count;
  int map_count;
  size_t read_bytes;
} calls;

static size_t max_allocation_bytes = SIZE_MAX;
static error_state test_error;
static arena buffer_arena = {.error_state = &test_error};

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
/* Fails above max_allocation_bytes, with the code that Mesa's Rusticl returns. */
cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host,
                      cl_int *code) {
  calls.create_count++;
  if (size <= max_allocation_bytes)
    return REAL_FUNCTION(clCreateBuffer)(context, flags, size, host, code);
  if (code) *code = CL_OUT_OF_RESOURCES;
  return NULL;
}

cl_int clEnqueueFillBuffer(cl_command_queue queue, cl_mem memory, const void *pattern,
                           size_t pattern_size, size_t offset, size_t size, EVENT_PARAMETERS) {
  calls.fill_count++;
  return REAL_FUNCTION(clEnqueueFillBuffer)(queue, memory, pattern, pattern_size, offset, size,
                                            EVENT_ARGUMENTS);
}

void *clEnqueueMapBuffer(cl_command_queue queue, cl_mem memory, cl_bool is_blocking,
                         cl_map_flags flags, size_t offset, size_t size, EVENT_PARAMETERS,
                         cl_int *code) {
  calls.map_count++;
  return REAL_FUNCTION(clEnqueueMapBuffer)(queue, memory, is_blocking, flags, offset, size,
                                           EVENT_ARGUMENTS, code);
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem memory, cl_bool is_blocking,
                           size_t offset, size_t size, void *bytes, EVENT_PARAMETERS) {
  calls.read_bytes += size;
  return REAL_FUNCTION(clEnqueueReadBuffer)(queue, memory, is_blocking, offset, size, bytes,
                                            EVENT_ARGUMENTS);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

static device *open_device(const char *settings) {
  device *device = simulate_dedicated_memory(get_context(settings));
  calls = (struct call_counts){0};
  return device;
}

static int release_all(void **state) {
  max_allocation_bytes = SIZE_MAX;
  arena_rewind(&buffer_arena, NULL);
  return release_test_memory(state);
}

static buffer *create_buffer(device *device, size_t bytes) {
  buffer *buffer = NULL;
  assert_int_equal(buffer_create(device, &buffer_arena, bytes, &buffer), CENTRIK_OK);
  return buffer;
}

static int32_t read_first_int(buffer *buffer) {
  int32_t value = -1;
  assert_int_equal(buffer_read(buffer, &value, sizeof value), CENTRIK_OK);
  return value;
}

static void test_small_accesses_use_no_mapping(void **state) {
  (void)state;
  buffer *buffer = create_buffer(open_device(""), MIB);
  assert_int_equal(read_first_int(buffer), 0);
  assert_int_equal(calls.read_bytes, sizeof(int32_t));
  for (int32_t expected = 1; expected <= 2; expected++) {
    void *values = NULL;
    assert_int_equal(buffer_map(buffer, ACCESS_READ_WRITE, &values), CENTRIK_OK);
    ++*(int32_t *)values;
    assert_int_equal(buffer_unmap(buffer, values), CENTRIK_OK);
    assert_int_equal(read_first_int(buffer), expected);
  }
  assert_int_equal(calls.map_count, 0);
}

static void test_release_waits_only_for_a_write_from_host_memory(void **state) {
  (void)state;
  device *device = open_device("");
  uint64_t wait_count = device->wait_count;
  create_buffer(device, MIB);
  arena_rewind(&buffer_arena, NULL);
  assert_int_equal(device->wait_count, wait_count);
  const int32_t value = 5;
  assert_int_equal(buffer_write(create_buffer(device, MIB), &value, sizeof value), CENTRIK_OK);
  arena_rewind(&buffer_arena, NULL);
  assert_int_equal(device->wait_count, wait_count + 1);
}

static void test_reused_memory_is_zeroed_or_idle(void **state) {
  (void)state;
  device *device = open_device("");
  assert_int_equal(buffer_fill(create_buffer(device, MIB), &(int32_t){7}, 4), CENTRIK_OK);
  arena_rewind(&buffer_arena, NULL);
  buffer *buffer = create_buffer(device, MIB - KIB);
  assert_int_equal(read_first_int(buffer), 0);
  assert_int_equal(buffer_fill(buffer, &(int32_t){7}, 4), CENTRIK_OK);
  arena_rewind(&buffer_arena, NULL);
  calls.fill_count = 0;
  assert_int_equal(buffer_create_uninitialized(device, &buffer_arena, MIB, &buffer), CENTRIK_OK);
  assert_false(device->handles->is_busy);
  assert_int_equal(calls.fill_count, 0);
  assert_int_equal(calls.create_count, 1);
}

static void test_pool_is_bounded_and_yields_to_live_buffers(void **state) {
  (void)state;
  device *device = open_device("memory_limit=16M");
  const buffer_pool *pool = &device->handles->pool;
  for (int i = 0; i < 10; i++) create_buffer(device, MIB);
  arena_rewind(&buffer_arena, NULL);
  assert_int_equal(pool->bytes, 4 * MIB);
  assert_int_equal(device->allocated_bytes, 0);
  create_buffer(device, (size_t)14 * MIB);
  assert_int_equal(pool->bytes, 2 * MIB);
  for (int i = 0; i < MAX_POOLED_BUFFERS + 1; i++) create_buffer(device, 64);
  arena_rewind(&buffer_arena, NULL);
  assert_int_equal(pool->count, MAX_POOLED_BUFFERS);

  buffer *buffer = NULL;
  max_allocation_bytes = MIB;
  assert_int_equal(buffer_create(device, &buffer_arena, (size_t)3 * MIB, &buffer),
                   CENTRIK_ERROR_MEMORY);
  assert_int_equal(pool->count, 0);
}

static void test_more_commands_than_tracked_events(void **state) {
  (void)state;
  buffer *buffer = create_buffer(open_device(""), 64);
  for (int32_t i = 1; i <= 3 * MAX_TRACKED_EVENTS; i++)
    assert_int_equal(buffer_fill(buffer, &i, sizeof i), CENTRIK_OK);
  assert_int_equal(read_first_int(buffer), 3 * MAX_TRACKED_EVENTS);
}

static centrik_options make_short_options(int64_t k) {
  centrik_options options = make_options(k);
  options.effort = CENTRIK_EFFORT_QUICK;
  options.max_iterations = 3;
  return options;
}

static void test_repeated_fit_allocates_nothing(void **state) {
  (void)state;
  fit_function *const fits[] = {centrik_kmeans, centrik_kmedoids, centrik_kcenter};
  centrik_matrix rows = convert_to_floats(generate_rows(BLOBS, 150, 5, 1));
  centrik_options options = make_short_options(3);
  open_device("threads=2");
  for (int i = 0; i < COUNT_OF(fits); i++) {
    const centrik_result *expected = run_fit(get_context(""), fits[i], rows, options);
    for (int run = 0; run < 3; run++) {
      calls = (struct call_counts){0};
      assert_same_result(run_fit(get_context("threads=2"), fits[i], rows, options), expected);
    }
    assert_int_equal(calls.create_count, 0);
    assert_int_equal(calls.map_count, 0);
  }
}

static void test_out_of_resources_restarts_with_less_memory(void **state) {
  (void)state;
  centrik_matrix rows = convert_to_floats(generate_rows(BLOBS, 30000, 60, 1));
  centrik_options options = make_short_options(2);
  options.init = CENTRIK_INIT_ROUND_ROBIN;
  centrik_context *context = get_context("threads=1");
  context->optimizations.never = ~0U;
  open_device("threads=1");
  max_allocation_bytes = (size_t)4 * MIB;
  const centrik_result *actual = run_fit(context, centrik_kmeans, rows, options);
  max_allocation_bytes = SIZE_MAX;
  assert_non_null(actual->warnings[0]);
  assert_non_null(strstr(actual->warnings[0], "memory"));
  assert_same_result(actual, run_fit(context, centrik_kmeans, rows, options));
}

#define ISOLATED(test) cmocka_unit_test_teardown(test, release_all)

int main(void) {
  const struct CMUnitTest tests[] = {
      ISOLATED(test_small_accesses_use_no_mapping),
      ISOLATED(test_release_waits_only_for_a_write_from_host_memory),
      ISOLATED(test_reused_memory_is_zeroed_or_idle),
      ISOLATED(test_pool_is_bounded_and_yields_to_live_buffers),
      ISOLATED(test_more_commands_than_tracked_events),
      ISOLATED(test_repeated_fit_allocates_nothing),
      ISOLATED(test_out_of_resources_restarts_with_less_memory),
  };
  return run_library_tests(tests);
}
