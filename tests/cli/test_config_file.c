/* Saving a tile changes one line of the settings file. */
#include "cli/args/config_file.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cmocka.h>

static error_state test_error;
static arena test_arena = {.error_state = &test_error};
static const char *home, *path;

static int create_home(void **state) {
  (void)state;
  home = mkdtemp(arena_format(&test_arena, "home-XXXXXX"));
  return !home || unsetenv("XDG_CONFIG_HOME") || setenv("HOME", home, 1) ||
         config_get_path(&test_arena, &path) || config_prepare(&test_arena, path);
}

/* It fails if a temporary file is left. */
static int remove_home(void **state) {
  (void)state;
  bool failed = remove(path) || rmdir(arena_format(&test_arena, "%s/.config/centrik", home)) ||
                rmdir(arena_format(&test_arena, "%s/.config", home)) || rmdir(home);
  arena_rewind(&test_arena, NULL);
  return failed;
}

static void assert_config_after_save(const char *tile, const char *device, const char *expected) {
  char text[512] = "";
  assert_int_equal(config_save_tile(&test_arena, path, "cpu_tile", tile, device), CENTRIK_OK);
  FILE *file = fopen(path, "re");
  assert_true(fread(text, 1, sizeof text - 1, file) > 0);
  assert_int_equal(fclose(file), 0);
  assert_string_equal(text, expected);
}

static void test_new_file_gets_one_line_for_each_device(void **state) {
  (void)state;
  assert_config_after_save("2x4", "Big CPU", "cpu_tile = 2x4 Big CPU\n");
  assert_config_after_save("1x8", "Big", "cpu_tile = 2x4 Big CPU\ncpu_tile = 1x8 Big\n");
  assert_config_after_save("2x8", "Big CPU", "cpu_tile = 1x8 Big\ncpu_tile = 2x8 Big CPU\n");
}

#define BEFORE "; mine\r\n[all]\nthreads = 2 ; enough\n\n# cpu_tile = 2x8 Big CPU\n"
#define AFTER "gpu_tile = 1x8x64 Big CPU\ncpu_tile = 2x8"

static void test_other_lines_and_the_mode_are_preserved(void **state) {
  (void)state;
  struct stat status;
  FILE *file = fopen(path, "we");
  assert_true(fputs(BEFORE "CPU_TILE:1x8  Big CPU \r\n" AFTER, file) >= 0);
  assert_int_equal(fclose(file) || chmod(path, 0640), 0);
  assert_config_after_save("2x4", "Big CPU", BEFORE AFTER "\ncpu_tile = 2x4 Big CPU\n");
  assert_int_equal(stat(path, &status), 0);
  assert_int_equal(status.st_mode & 0777, 0640);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test_setup_teardown(test_new_file_gets_one_line_for_each_device, create_home,
                                      remove_home),
      cmocka_unit_test_setup_teardown(test_other_lines_and_the_mode_are_preserved, create_home,
                                      remove_home),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
