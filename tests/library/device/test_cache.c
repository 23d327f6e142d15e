/* The kernel cache returns the bytes that were stored, or nothing. */
#include "device/program/cache.h"
#include "support.h"

#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

static const unsigned char binary[] = "the bytes of a compiled kernel";
static char directory[] = "cache-XXXXXX";
static char entry_path[64];

static void store_binary(void) {
  cache_store(directory, "key", binary, sizeof binary);
}

static bool is_cached(const char *cache_directory, const char *key) {
  error_state error_state;
  arena arena = {.error_state = &error_state};
  size_t size = 0;
  const unsigned char *bytes = cache_load(cache_directory, key, &arena, &size);
  assert_true(!bytes || (size == sizeof binary && memcmp(bytes, binary, size) == 0));
  arena_rewind(&arena, NULL);
  return bytes;
}

static int store_one_entry(void **state) {
  (void)state;
  glob_t files;
  assert_non_null(mkdtemp(directory));
  store_binary();
  (void)snprintf(entry_path, sizeof entry_path, "%s/*", directory);
  assert_int_equal(glob(entry_path, 0, NULL, &files), 0);
  (void)snprintf(entry_path, sizeof entry_path, "%s", files.gl_pathv[0]);
  globfree(&files);
  return 0;
}

static void test_no_temporary_file_remains(void **state) {
  (void)state;
  assert_true(is_cached(directory, "key") && !is_cached(directory, "other key"));
  assert_false(unlink(entry_path) || rmdir(directory));
}

static void test_any_corruption_is_a_miss(void **state) {
  (void)state;
  unsigned char byte = 0;
  off_t offset = 0;
  for (bool is_within_file = true; is_within_file; offset++) {
    int descriptor = open(entry_path, O_RDWR);
    is_within_file = pread(descriptor, &byte, 1, offset) == 1;
    byte ^= 0x10;
    assert_int_equal(pwrite(descriptor, &byte, 1, offset), 1);
    assert_false(is_within_file && is_cached(directory, "key"));
    assert_false(close(descriptor));
    store_binary();
    assert_false(truncate(entry_path, offset));
    assert_false(is_within_file && is_cached(directory, "key"));
    store_binary();
  }
  assert_true(offset > (off_t)sizeof binary);
}

static void test_full_disk_keeps_the_old_entry(void **state) {
  (void)state;
  struct rlimit original_limit;
  getrlimit(RLIMIT_FSIZE, &original_limit);
  signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &(struct rlimit){sizeof binary, original_limit.rlim_max});
  store_binary();
  cache_store(directory, "other key", binary, sizeof binary);
  setrlimit(RLIMIT_FSIZE, &original_limit);
  assert_true(is_cached(directory, "key") && !is_cached(directory, "other key"));
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_any_corruption_is_a_miss),
                                     cmocka_unit_test(test_full_disk_keeps_the_old_entry),
                                     cmocka_unit_test(test_no_temporary_file_remains)};
  return cmocka_run_group_tests(tests, store_one_entry, NULL);
}
