/* The advice for a long job names only changes that apply to it. */
#include "base/numbers.h"
#include "cli/args/parser.h"
#include "cli/report/speedup_advice.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

static void test_advice_depends_on_options_and_stage(void **state) {
  (void)state;
  static const char *const cases[][3] = {
      {"kmeans x -k9", "iterating",
       "--effort quick, or --sample N, or a smaller --max-iter, or a smaller -k"},
      {"kmeans x -k9 --effort quick", "seeding", "--init random, or --sample N, or a smaller -k"},
      {"kmeans x -k9 --sample 99 --init random --restarts 2", "seeding",
       "a smaller --sample, or fewer --restarts, or a smaller -k"},
      {"kcenter x -k9", "improving", "--effort quick, or --algorithm extreme, or a smaller -k"},
      {"kcenter x -k9 --metric graph --effort quick", "choosing centers", "a smaller -k"},
      {"kcenter x --radius 1", "choosing centers", "a larger --radius"},
      {"predict m x", "labelling", "a model with fewer centers"}};
  for (int i = 0; i < COUNT_OF(cases); i++) {
    error_state error_state = {""};
    arena arena = {.error_state = &error_state};
    char *words[16] = {0}, *line = (char *)arena_format(&arena, "centrik %s", cases[i][0]);
    int word_count = 0;
    while (line) words[word_count++] = strsep(&line, " ");
    arguments arguments;
    assert_int_equal(arguments_parse(&arena, word_count, words, &arguments), CENTRIK_OK);
    speedup_advice advice = get_speedup_advice(&arguments, cases[i][1]);
    assert_string_equal(advice.text, cases[i][2]);
    arena_rewind(&arena, NULL);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_advice_depends_on_options_and_stage)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
