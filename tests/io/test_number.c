#include "support.h"

#include "io/csv/short_number.h"

#include <math.h>
#include <stdlib.h>

static void assert_as_strtod(const char *text) {
  double value = 0;
  const char *end = text + strlen(text);
  assert_ptr_equal(scan_number(text, end, '.', &value), end);
  double expected = strtod(text, NULL);
  if (value != expected || signbit(value) != signbit(expected))
    fail_msg("%s reads as %a", text, value);
}

TEST(test_hard_numbers_round_as_strtod_does) {
  const char *texts[] = {"9007199254740993",
                         "9007199254740995",
                         "4503599627370496.5",
                         "4503599627370497.5",
                         "9007199254740993.0000000000000000000001",
                         "18446744073709551616",
                         "-0.0",
                         ".28",
                         "5.",
                         "+1E+3",
                         "1e23",
                         "2.2250738585072011e-308",
                         "4.9e-324",
                         "1e-400",
                         "1e400",
                         "0e99999999999999999999",
                         "0.00000000000000000000000012345"};
  for (int i = 0; i < COUNT_OF(texts); i++) assert_as_strtod(texts[i]);
  assert_as_strtod(arena_format(test_arena, "9007199254740993.%0900d", 1));
}

TEST(test_random_numbers_round_as_strtod_does) {
  uint64_t seed = 1;
  for (int i = 0; i < 200000; i++) {
    char text[128];
    double value =
        (double)generate_random(&seed) * pow(10, (int)(generate_random(&seed) % 50) - 45);
    snprintf(text, sizeof text, i % 2 ? "%.*e" : "-%.*f", (int)(generate_random(&seed) % 23),
             value);
    assert_as_strtod(text);
  }
}

TEST(test_reals_are_written_with_the_shortest_digits) {
  const struct {
    double value;
    centrik_type type;
    const char *text;
  } cases[] = {{0.1, CENTRIK_FLOAT64, "0.1"},
               {0.1, CENTRIK_FLOAT32, "0.1"},
               {0.1 + 0.2, CENTRIK_FLOAT64, "0.30000000000000004"},
               {1.0 / 3, CENTRIK_FLOAT32, "0.33333334"},
               {-1200, CENTRIK_FLOAT64, "-1200.0"},
               {0, CENTRIK_FLOAT64, "0.0"},
               {0.00025, CENTRIK_FLOAT64, "0.00025"},
               {1e-25, CENTRIK_FLOAT64, "1e-25"},
               {1.5e300, CENTRIK_FLOAT64, "1.5e300"},
               {NAN, CENTRIK_FLOAT64, "nan"}};
  for (int i = 0; i < COUNT_OF(cases); i++) {
    char text[NUMBER_TEXT_SIZE];
    assert_int_equal(format_real(text, cases[i].value, cases[i].type), strlen(cases[i].text));
    assert_string_equal(text, cases[i].text);
  }
}

TEST(test_written_reals_read_back_exactly) {
  uint64_t seed = 2;
  for (int i = 0; i < 50000; i++) {
    char text[NUMBER_TEXT_SIZE];
    int exponent = i % 2 ? (int)(generate_random(&seed) % 2080) - 1130
                         : (int)(generate_random(&seed) % 160) - 120;
    double value = ldexp((double)generate_random(&seed), exponent);
    format_real(text, value, CENTRIK_FLOAT64);
    assert_true(strtod(text, NULL) == value);
    format_real(text, value, CENTRIK_FLOAT32);
    assert_true((float)strtod(text, NULL) == (float)value);
  }
}

TEST(test_short_number_path_matches_general_path) {
  static const char alphabet[] = "01234567890123456789012345678901234567890123456789..--,/:";
  uint64_t random = 1;
  int read = 0;
  for (int trial = 0; trial < 300000; trial++) {
    char text[3 * SHORT_NUMBER_BYTES];
    for (size_t i = 0; i < sizeof text; i++) {
      random = random * 6364136223846793005U + 1442695040888963407U;
      text[i] = alphabet[(random >> 33) % (sizeof alphabet - 1)];
    }
    const char *position = text + SHORT_NUMBER_BYTES;
    char separator = trial % 2 ? '.' : ',';
    double fast_value = 0, plain = 0;
    const char *end = scan_number(position, text + sizeof text, separator, &plain);
    if (end && end - position >= SHORT_NUMBER_BYTES) end = NULL;
    assert_ptr_equal(scan_short_number(position, separator, &fast_value), end);
    if (end) assert_memory_equal(&fast_value, &plain, sizeof fast_value);
    read += end != NULL;
  }
  assert_true(read > 200000);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      IN_TEMPORARY_DIRECTORY(test_hard_numbers_round_as_strtod_does),
      IN_TEMPORARY_DIRECTORY(test_random_numbers_round_as_strtod_does),
      IN_TEMPORARY_DIRECTORY(test_reals_are_written_with_the_shortest_digits),
      IN_TEMPORARY_DIRECTORY(test_written_reals_read_back_exactly),
      IN_TEMPORARY_DIRECTORY(test_short_number_path_matches_general_path)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
