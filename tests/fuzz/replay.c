/* Runs a fuzz target on the given files, without a fuzzer. Files whose names start with `bad_`
 * must be rejected, and the others accepted. */
#include "harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool has_expected_outcome(const char *path, content input) {
  error_state error_state;
  bool is_rejected = run_input(input, &error_state) != CENTRIK_OK;
  printf("%s: %s\n", basename(path), is_rejected ? error_state.message : "accepted");
  return is_rejected == (strncmp(basename(path), "bad_", 4) == 0);
}

int main(int argc, char **argv) {
  error_state error_state;
  arena arena = {.error_state = &error_state};
  content *inputs = arena_allocate(&arena, (size_t)argc, sizeof *inputs);
  REQUIRE(inputs && argc > 1);
  for (int i = 1; i < argc; i++) inputs[i] = read_file(&arena, argv[i]);
  int failures = 0;
  for (int i = 1; i < argc; i++) {
    if (!has_expected_outcome(argv[i], inputs[i])) failures += puts("  ^ FAILED") >= 0;
  }
  arena_rewind(&arena, NULL);
  return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}
