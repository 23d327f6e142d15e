/* Rows that exceed the memory limit, on one device and on several. */
#include "support.h"

#include "base/cgroup.h"
#include "data/input/matrix.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static fit_function *const problems[] = {centrik_kmeans, centrik_kmedoids, centrik_kcenter};

/* Interposed on the driver's clCreateBuffer, to fail above max_allocation_bytes. */
static size_t max_allocation_bytes = SIZE_MAX;

// NOLINTNEXTLINE(readability-*): the names are OpenCL's
cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host,
                      cl_int *code) {
  cl_mem (*create)(cl_context, cl_mem_flags, size_t, void *, cl_int *) = NULL;
  *(void **)&create = dlsym(RTLD_NEXT, "clCreateBuffer");
  if (size <= max_allocation_bytes) return create(context, flags, size, host, code);
  *code = CL_MEM_OBJECT_ALLOCATION_FAILURE;
  return NULL;
}

typedef struct row_source {
  centrik_matrix rows;
  int64_t rows_read;
  int64_t max_rows_read; /* after which reading fails */
  const centrik_context *context;
  int64_t peak_allocated_bytes;
  const centrik_lender *lender;
  int map_request_count; /* to the lender */
  int mapping_count;     /* currently mapped */
  int peak_mapping_count;
} row_source;

static size_t get_byte_count(const row_source *source, int64_t rows) {
  return (size_t)(rows * source->rows.columns) * get_type_size(source->rows.type);
}

static int read_source_rows(void *user, int64_t first, int64_t count, void *values) {
  row_source *source = user;
  memcpy(values, matrix_get_row(&source->rows, first), get_byte_count(source, count));
  if (source->context)
    source->peak_allocated_bytes =
        max_int64(source->peak_allocated_bytes, source->context->devices[0]->allocated_bytes);
  source->rows_read += count;
  return source->max_rows_read && source->rows_read > source->max_rows_read;
}

static size_t get_page_size(void) {
  return (size_t)sysconf(_SC_PAGESIZE);
}

static size_t round_up_to_pages(size_t bytes) {
  return (size_t)round_up((int64_t)bytes, (int64_t)get_page_size());
}

/* Each mapping ends at a guard page, so a read past its end, or after unmapping, faults. */
static const void *map_source_rows(void *user, int64_t first, int64_t count) {
  row_source *source = user;
  size_t bytes = get_byte_count(source, count), size = get_type_size(source->rows.type);
  const size_t offsets[] = {0, size, round_up_to_pages(bytes) - bytes, 13 * size,
                            3 /* misaligned */};
  int case_index = source->map_request_count++ % (COUNT_OF(offsets) + 2);
  if (case_index >= COUNT_OF(offsets)) return NULL;
  size_t length = round_up_to_pages(offsets[case_index] + bytes);
  char *pages = mmap(NULL, length + get_page_size(), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  assert_int_equal(mprotect(pages, length, PROT_WRITE), 0);
  memcpy(pages + offsets[case_index], matrix_get_row(&source->rows, first), bytes);
  assert_int_equal(mprotect(pages, length, PROT_READ), 0);
  if (++source->mapping_count > source->peak_mapping_count)
    source->peak_mapping_count = source->mapping_count;
  return pages + offsets[case_index];
}

static void unmap_source_rows(void *user, const void *values, int64_t count) {
  row_source *source = user;
  size_t offset = (uintptr_t)values % get_page_size();
  size_t length = round_up_to_pages(offset + get_byte_count(source, count));
  assert_int_equal(munmap((char *)values - offset, length + get_page_size()), 0);
  source->mapping_count--;
}

static const centrik_lender intermittent_lender = {map_source_rows, unmap_source_rows};

static centrik_matrix wrap_in_callback(row_source *source) {
  return (centrik_matrix){source->rows.type,        source->rows.rows, source->rows.columns,
                          .read = read_source_rows, .user = source,    .lender = source->lender};
}

static centrik_options make_quick_options(int64_t k) {
  centrik_options options = make_options(k);
  options.effort = CENTRIK_EFFORT_QUICK;
  options.max_iterations = 6;
  options.want_distances = true;
  return options;
}

static void assert_matches_resident_fit(centrik_context *context, fit_function *fit,
                                        row_source *source, centrik_options options) {
  const centrik_result *expected = run_fit(get_context(""), fit, source->rows, options);
  const centrik_result *streamed = run_fit(context, fit, wrap_in_callback(source), options);
  assert_same_result(streamed, expected);
  assert_memory_equal(streamed->distances, expected->distances, expected->rows * sizeof(double));
  assert_same_result(run_fit(context, fit, source->rows, options), expected);
}

static void test_streaming_matches_resident_fit(void **state) {
  (void)state;
  enum { ROWS = 1500, COLUMNS = 17 };
  for (int i = 0; i < 2 * COUNT_OF(problems); i++) {
    row_source source = {.rows = generate_rows(i % DISTRIBUTION_COUNT, ROWS, COLUMNS, (uint64_t)i)};
    centrik_options options = make_quick_options(9);
    if (i % 2) options.weights = generate_weights(ROWS, 1);
    if (i % 2 == 0) source.rows = convert_to_floats(source.rows);
    const char *settings = i % 2 ? "memory_limit=10200 device=all" : "memory_limit=10200";
    assert_matches_resident_fit(get_context(settings), problems[i / 2], &source, options);
    assert_true(source.rows_read > (int64_t)3 * ROWS);
  }
}

static void test_optimizations_work_when_spilled(void **state) {
  (void)state;
  centrik_context *context = get_context("memory_limit=2K");
  context->optimizations.always = ~0U;
  for (int i = 0; i < COUNT_OF(problems); i++) {
    row_source source = {.rows = convert_to_floats(generate_rows(BLOBS, 700, 3, 5))};
    assert_matches_resident_fit(context, problems[i], &source, make_quick_options(20));
  }
}

static void test_streamed_rows_are_quantized_per_block(void **state) {
  (void)state;
  const char *const settings[] = {"memory_limit=40K", "memory_limit=1M threads=1",
                                  "memory_limit=60K device=all"};
  row_source source = {.rows = convert_to_floats(generate_rows(BLOBS, 3001, 67, 6))};
  for (int i = 0; i < COUNT_OF(settings); i++) {
    centrik_context *context = get_context(settings[i]);
    context->optimizations.always = OPTIMIZATION_QUANTIZATION | OPTIMIZATION_CANDIDATE_MASKS |
                                    (i ? OPTIMIZATION_ROW_GROUPS : 0);
    assert_matches_resident_fit(context, centrik_kmeans, &source,
                                make_quick_options(i == 1 ? 70 : 12));
  }
}

static void test_mapped_rows_match_and_are_unmapped(void **state) {
  (void)state;
  centrik_context *quantizing_context = get_context("memory_limit=40K");
  quantizing_context->optimizations.always =
      OPTIMIZATION_QUANTIZATION | OPTIMIZATION_CANDIDATE_MASKS;
  for (int i = 0; i <= COUNT_OF(problems); i++) {
    bool quantizes = i == COUNT_OF(problems);
    row_source source = {.rows =
                             convert_to_floats(generate_rows(BLOBS, 1001, quantizes ? 67 : 17, 7)),
                         .lender = &intermittent_lender};
    assert_matches_resident_fit(quantizes ? quantizing_context : get_context("memory_limit=10200"),
                                quantizes ? centrik_kmeans : problems[i], &source,
                                make_quick_options(9));
    assert_true(source.rows_read > 0);
    assert_int_equal(source.peak_mapping_count, 2);
    assert_int_equal(source.mapping_count, 0);
  }
}

static int cancel_while_mapped(void *user, const centrik_progress *progress) {
  (void)progress;
  const row_source *source = user;
  return source->mapping_count > 0;
}

static void test_mapped_rows_are_unmapped_after_failure(void **state) {
  (void)state;
  centrik_context *context = get_context("memory_limit=10200");
  row_source source = {.rows = convert_to_floats(generate_rows(BLOBS, 1000, 17, 4)),
                       .lender = &intermittent_lender};
  centrik_matrix rows = wrap_in_callback(&source);
  centrik_options options = make_quick_options(5);
  centrik_result *result = NULL;
  for (source.max_rows_read = 100; source.max_rows_read < 2500; source.max_rows_read += 300) {
    source.rows_read = 0;
    assert_int_equal(centrik_kmeans(context, &rows, &options, &result), CENTRIK_ERROR_IO);
    assert_int_equal(source.mapping_count, 0);
  }
  source.max_rows_read = 0;
  options.restarts = 1000000;
  options.progress = cancel_while_mapped;
  options.progress_user = &source;
  assert_int_equal(centrik_kmeans(context, &rows, &options, &result), CENTRIK_CANCELLED);
  assert_int_equal(source.mapping_count, 0);
  *(float *)matrix_get_row(&source.rows, 999) = NAN;
  assert_rejected(centrik_kmeans, rows, make_quick_options(5), CENTRIK_ERROR_DATA, "row 999");
  assert_int_equal(source.mapping_count, 0);
}

static void test_memory_limit_is_respected_and_used(void **state) {
  (void)state;
  enum { ROWS = 40000, LIMIT = 16 << 20 };
  centrik_context *context = get_context("memory_limit=16M threads=2");
  row_source source = {.rows = convert_to_floats(generate_rows(BLOBS, ROWS, 128, 2))};
  centrik_options options = make_quick_options(4);
  options.init = CENTRIK_INIT_RANDOM;
  source.context = context;
  assert_matches_resident_fit(context, centrik_kmeans, &source, options);
  assert_in_range(source.peak_allocated_bytes, LIMIT / 2, LIMIT);
  assert_int_equal(context->devices[0]->allocated_bytes, 0);
}

static void test_failed_allocation_retries_with_lower_limit(void **state) {
  (void)state;
  centrik_matrix rows = convert_to_floats(generate_rows(BLOBS, 30000, 128, 3));
  centrik_context *context = get_context("threads=2");
  centrik_options options = make_quick_options(4);
  const centrik_result *expected = run_fit(context, centrik_kmeans, rows, options);
  centrik_result *result = NULL;
  max_allocation_bytes = 1 << 20;
  centrik_status status = centrik_kmeans(context, &rows, &options, &result);
  max_allocation_bytes = 0;
  assert_rejected(centrik_kmeans, rows, options, CENTRIK_ERROR_MEMORY, "out of memory");
  max_allocation_bytes = SIZE_MAX;
  assert_int_equal(status, CENTRIK_OK);
  assert_same_result(result, expected);
  assert_non_null(strstr(result->warnings[0], "memory ran out"));
  centrik_result_free(result);
  assert_null(run_fit(context, centrik_kmeans, rows, options)->warnings[0]);
}

static void test_read_and_spill_failures_are_reported(void **state) {
  (void)state;
  centrik_context *context = get_context("memory_limit=10200");
  row_source source = {.rows = convert_to_floats(generate_rows(BLOBS, 1000, 17, 4)),
                       .max_rows_read = 2500};
  centrik_matrix rows = wrap_in_callback(&source);
  centrik_options options = make_quick_options(5);
  centrik_result *result = NULL;
  assert_int_equal(centrik_kmeans(context, &rows, &options, &result), CENTRIK_ERROR_IO);
  assert_int_equal(context->devices[0]->allocated_bytes, 0);
  source.max_rows_read = 0;
  setenv("TMPDIR", "/dev/null/absent", 1);
  assert_int_equal(centrik_kmeans(context, &rows, &options, &result), CENTRIK_ERROR_IO);
  unsetenv("TMPDIR");
  assert_non_null(strstr(centrik_context_error(context), "TMPDIR"));
  assert_matches_resident_fit(context, centrik_kmeans, &source, options);
}

static void write_text(const char *path, const char *text) {
  FILE *file = fopen(path, "w");
  assert_non_null(file);
  assert_true(fputs(text, file) >= 0);
  assert_int_equal(fclose(file), 0);
}

static void test_cgroup_limit_is_minimum_over_ancestors(void **state) {
  (void)state;
  char root[] = "groups-XXXXXX";
  assert_int_equal(chdir(mkdtemp(root)), 0);
  assert_int_equal(mkdir("job", 0700), 0);
  write_text("job/limit", "max\n");
  assert_int_equal(read_cgroup_limit(".", "/job/step", "limit"), INT64_MAX);
  write_text("limit", "5000\n");
  assert_int_equal(read_cgroup_limit(".", "/job/step", "limit"), 5000);
  write_text("job/limit", "4000\n");
  assert_int_equal(read_cgroup_limit(".", "/job/step", "limit"), 4000);
  assert_false(remove("job/limit") || remove("job") || remove("limit") || chdir("..") ||
               remove(root));
}

int main(int count, char **arguments) {
  if (count > 1) cmocka_set_test_filter(arguments[1]);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_streaming_matches_resident_fit),
      cmocka_unit_test(test_optimizations_work_when_spilled),
      cmocka_unit_test(test_streamed_rows_are_quantized_per_block),
      cmocka_unit_test(test_mapped_rows_match_and_are_unmapped),
      cmocka_unit_test(test_mapped_rows_are_unmapped_after_failure),
      cmocka_unit_test(test_memory_limit_is_respected_and_used),
      cmocka_unit_test(test_failed_allocation_retries_with_lower_limit),
      cmocka_unit_test(test_read_and_spill_failures_are_reported),
      cmocka_unit_test(test_cgroup_limit_is_minimum_over_ancestors),
  };
  return run_library_tests(tests);
}
