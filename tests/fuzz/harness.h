/* The harness of the fuzz targets. An input is a line of `name=value` options and then the
 * contents of one file, or of two with a line `--8<--` between them. It runs in a temporary
 * directory. */
#ifndef CENTRIK_TESTS_FUZZ_HARNESS_H
#define CENTRIK_TESTS_FUZZ_HARNESS_H

#include "base/arena.h"

typedef struct content {
  const char *bytes;
  size_t size;
} content;

typedef struct sample {
  const char *options; /* each ends with a NUL, and an empty one ends the list */
  content first;
  content second; /* `bytes` is NULL if there is none */
} sample;

/* Each target defines this: it reads the sample, and checks whatever was accepted. */
centrik_status read_sample(arena *arena, const sample *sample);

/* Aborts unless the input is accepted, or rejected with an error message. */
centrik_status run_input(content input, error_state *error_state);

/* Returns NULL if the option is absent, and "" if it has no value. */
const char *get_option_value(const sample *sample, const char *name);

/* Returns a number from 0 to max_value; 0 if the option is absent. */
int get_option_number(const sample *sample, const char *name, int max_value);

/* A name that ends in .gz is compressed. */
void write_file(const char *path, content content);

content read_file(arena *arena, const char *path);

_Noreturn void fail_requirement(const char *file, int line, const char *condition);

#define REQUIRE(condition)                                                                         \
  ((condition) ? (void)0 : fail_requirement(__FILE__, __LINE__, #condition))

#endif
