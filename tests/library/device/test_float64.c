/* The emulated doubles of cl/common/float64.cl give the bits of the host's. */
#include "device/opencl.h"
#include "device/program/sources.h"
#include "support.h"

#include <float.h>
#include <string.h>

enum { CASE_COUNT = 1 << 17 };

typedef struct test_case {
  double a, b;
  int64_t integer;
  double sum, product, quotient, root, from_integer, rounded, narrowed;
  int64_t is_less;
} test_case;

/* Appended to a kernel source that includes float64.cl. */
static const char test_kernel[] = "kernel void compute_cases(global f64 *cases) {\n"
                                  "  global f64 *c = cases + 11 * get_global_id(0);\n"
                                  "  c[3] = f64_add(c[0], c[1]);\n"
                                  "  c[4] = f64_multiply(c[0], c[1]);\n"
                                  "  c[5] = f64_divide(c[0], c[1]);\n"
                                  "  c[6] = f64_sqrt(f64_abs(c[0]));\n"
                                  "  c[7] = f64_from_long(c[2]);\n"
                                  "  c[8] = f64_round_to_float(c[0]);\n"
                                  "  c[9] = f64_from_real(f64_to_real(c[0]));\n"
                                  "  c[10] = f64_is_less(c[0], c[1]);\n"
                                  "}\n";

/* Short significands give exact results and ties; the exponent range includes subnormals. */
static double generate_double(random_stream *random, int exponent) {
  int bit_count = (int)random_between(random, 1, 70);
  double significand = 1 + ldexp(floor(ldexp(random_uniform(random), bit_count)), -bit_count);
  return ldexp(random_next(random) % 2 ? significand : -significand, exponent);
}

static test_case *generate_cases(void) {
  test_case *cases = allocate_test_memory(CASE_COUNT, sizeof *cases);
  random_stream random = random_branch(5, 0);
  for (int i = 0; i < CASE_COUNT; i++) {
    int exponent =
        (int)(i % 2 ? random_between(&random, -1080, 1022) : random_between(&random, -160, 126));
    int64_t other_exponent = i % 3 ? exponent + random_between(&random, -60, 60) * (i % 3 - 1)
                                   : random_between(&random, -1074, 1022);
    cases[i].a = generate_double(&random, exponent);
    cases[i].b = generate_double(&random, (int)clamp_int64(other_exponent, -1074, 1022));
    cases[i].integer = (int64_t)random_next(&random) >> random_between(&random, 0, 63);
  }
  return cases;
}

static void compute_on_device(test_case *cases) {
  centrik_context *context = get_context("");
  assert_int_equal(context_open(context), CENTRIK_OK);
  const struct device_handles *handles = context->devices[0]->handles;
  const char *sources[] = {kernel_sources[KERNEL_PREPARE_DOT_OPERANDS].text, test_kernel};
  cl_program program = clCreateProgramWithSource(handles->context, 2, sources, NULL, NULL);
  const char *options =
      "-w -DEMULATES_FLOAT64=1 -DREAL_BITS=32 -DLANES=4 -DTILE_VECTORS=1 -DGROUP_SIZE=1";
  assert_int_equal(clBuildProgram(program, 0, NULL, options, NULL, NULL), CL_SUCCESS);
  cl_kernel kernel = clCreateKernel(program, "compute_cases", NULL);
  size_t count = CASE_COUNT;
  cl_mem memory =
      clCreateBuffer(handles->context, CL_MEM_COPY_HOST_PTR, count * sizeof *cases, cases, NULL);
  clSetKernelArg(kernel, 0, sizeof(cl_mem), &memory);
  clEnqueueNDRangeKernel(handles->queue, kernel, 1, NULL, &count, &(size_t){1}, 0, NULL, NULL);
  assert_int_equal(clEnqueueReadBuffer(handles->queue, memory, CL_TRUE, 0, count * sizeof *cases,
                                       cases, 0, NULL, NULL),
                   CL_SUCCESS);
  clReleaseMemObject(memory);
  clReleaseKernel(kernel);
  clReleaseProgram(program);
}

static void assert_same_bits(double actual, double expected) {
  assert_memory_equal(&actual, &expected, sizeof actual);
}

static void test_emulation_matches_host(void **state) {
  (void)state;
  test_case *cases = generate_cases();
  compute_on_device(cases);
  for (const test_case *c = cases; c < cases + CASE_COUNT; c++) {
    assert_same_bits(c->sum, c->a + c->b);
    assert_same_bits(c->product, c->a * c->b);
    assert_same_bits(c->quotient, c->a / c->b);
    assert_same_bits(c->from_integer, (double)c->integer);
    assert_int_equal(c->is_less, c->a < c->b);
    if (fabs(c->a) >= DBL_MIN) assert_close(c->root, sqrt(fabs(c->a)), DBL_EPSILON);
    if (fabs(c->a) > FLT_MAX) continue;
    assert_true(c->rounded == (float)c->a);
    assert_true(c->narrowed == (fabs(c->a) < FLT_MIN ? 0 : (float)c->a));
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_emulation_matches_host)};
  return run_library_tests(tests);
}
