/* PoCL beside Mesa's Rusticl, which has another compiler, and copies what PoCL reads in place. */
#include "support.h"

#include <stdlib.h>

enum { SKIPPED = 77, ROW_COUNT = 400 };

static const char *const both_runtimes = "device=pthread,llvmpipe memory_limit=1K";

static void test_two_runtimes_give_the_result_of_one(void **state) {
  (void)state;
  fit_function *const problems[] = {centrik_kmeans, centrik_kmedoids, centrik_kcenter};
  centrik_context *context = get_context(both_runtimes);
  centrik_matrix rows = generate_rows(BLOBS, ROW_COUNT, 7, 1); /* doubles, which are shifted */
  centrik_options options = make_options(3);
  options.effort = CENTRIK_EFFORT_QUICK;
  options.init_rows = (centrik_row_list){(const int64_t[]){0, 1, 2}, 3};
  options.max_iterations = 3;
  for (int i = 0; i < COUNT_OF(problems); i++) {
    if (problems[i] == centrik_kcenter) options.k = 6;
    const centrik_result *expected =
        run_fit(get_context("device=pthread"), problems[i], rows, options);
    assert_same_result(run_fit(context, problems[i], rows, options), expected);
    if (i > 0) continue;
    assert_true(context->has_speeds);
    assert_true(context->devices[0]->relative_speed > context->devices[1]->relative_speed);
    /* Gives the slower device a third of the rows from here on. */
    context->devices[1]->relative_speed = context->devices[0]->relative_speed / 2;
    assert_same_result(run_fit(context, problems[i], rows, options), expected);
  }
}

int main(void) {
  setenv("RUSTICL_ENABLE", "llvmpipe", 1);
  setenv("LP_NATIVE_VECTOR_WIDTH", "128", 1); /* at 256, LLVM 15 aborts on some processors */
  unsetenv("POCL_DEVICES");
  if (context_open(get_context(both_runtimes)) != CENTRIK_OK)
    return release_test_memory(NULL) + SKIPPED;
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_two_runtimes_give_the_result_of_one)};
  return run_library_tests(tests);
}
