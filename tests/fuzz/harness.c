#include "harness.h"

#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#define FILE_SEPARATOR "\n--8<--\n"

static char *directory;
static const error_state *current_error;

_Noreturn void fail_requirement(const char *file, int line, const char *condition) {
  fprintf(stderr, "%s:%d: %s does not hold; the last message is '%s'\n", file, line, condition,
          current_error ? current_error->message : "");
  abort();
}

const char *get_option_value(const sample *sample, const char *name) {
  size_t length = strlen(name);
  for (const char *word = sample->options; *word; word += strlen(word) + 1) {
    if (strcspn(word, "=") == length && strncmp(word, name, length) == 0)
      return word + length + (word[length] == '=');
  }
  return NULL;
}

int get_option_number(const sample *sample, const char *name, int max_value) {
  const char *value = get_option_value(sample, name);
  return value ? (int)(strtoul(value, NULL, 10) % (unsigned long)(max_value + 1)) : 0;
}

void write_file(const char *path, content content) {
  gzFile file = gzopen(path, strstr(path, ".gz") ? "wb1" : "wT");
  REQUIRE(gzfwrite(content.bytes, 1, content.size, file) == content.size);
  REQUIRE(gzclose(file) == Z_OK);
}

content read_file(arena *arena, const char *path) {
  struct stat status;
  int file = open(path, O_RDONLY);
  REQUIRE(fstat(file, &status) == 0);
  char *bytes = arena_allocate(arena, (size_t)status.st_size, 1);
  REQUIRE(bytes && read(file, bytes, (size_t)status.st_size) == status.st_size);
  close(file);
  return (content){bytes, (size_t)status.st_size};
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
  (void)status, (void)kind;
  return walk->level > 0 ? remove(path) : 0;
}

static void remove_directory(void) {
  rmdir(directory);
}

static void enter_temporary_directory(void) {
  const char *parent = getenv("TMPDIR");
  REQUIRE(asprintf(&directory, "%s/centrik-fuzz-XXXXXX", parent ? parent : "/tmp") > 0);
  REQUIRE(mkdtemp(directory) && chdir(directory) == 0 && freopen("/dev/null", "r", stdin));
  atexit(remove_directory);
}

/* A slash ends an option, so that a file that it names is always in the temporary directory. */
static sample parse_sample(arena *arena, content input) {
  const char *end = input.bytes + input.size;
  char *options = arena_allocate(arena, input.size + 2, 1);
  REQUIRE(options);
  const char *at = input.bytes;
  for (char *to = options; at < end && *at++ != '\n'; to++) {
    if (at[-1] != ' ' && at[-1] != '/') *to = at[-1];
  }
  sample sample = {.options = options, .first = {at, (size_t)(end - at)}};
  const char *separator = memmem(at, sample.first.size, FILE_SEPARATOR, strlen(FILE_SEPARATOR));
  if (separator) {
    sample.first.size = (size_t)(separator - at);
    sample.second = (content){separator + strlen(FILE_SEPARATOR),
                              (size_t)(end - separator) - strlen(FILE_SEPARATOR)};
  }
  return sample;
}

static uint64_t get_open_descriptors(void) {
  uint64_t bits = 0;
  for (int descriptor = 0; descriptor < 16; descriptor++)
    bits |= (uint64_t)(fcntl(descriptor, F_GETFD) >= 0) << descriptor;
  return bits;
}

centrik_status run_input(content input, error_state *error_state) {
  if (!directory) enter_temporary_directory();
  uint64_t descriptors = get_open_descriptors();
  arena arena = {.error_state = error_state};
  current_error = error_state;
  error_state->message[0] = '\0';
  sample sample = parse_sample(&arena, input);
  centrik_status status = read_sample(&arena, &sample);
  arena_rewind(&arena, NULL);
  REQUIRE(status == CENTRIK_OK || (status != CENTRIK_ERROR_MEMORY && error_state->message[0]));
  REQUIRE(get_open_descriptors() == descriptors);
  REQUIRE(nftw(".", remove_entry, 4, FTW_DEPTH | FTW_PHYS) == 0);
  return status;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
  error_state error_state;
  run_input((content){(const char *)bytes, size}, &error_state);
  return 0;
}
