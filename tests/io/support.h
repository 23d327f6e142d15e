/* Each test runs in its own empty temporary directory, with an empty arena. */
#ifndef CENTRIK_TESTS_IO_SUPPORT_H
#define CENTRIK_TESTS_IO_SUPPORT_H

#include "base/numbers.h"
#include "io/file/byte_buffer.h"
#include "io/format/option_ids.h"
#include "io/table/lists/labels.h"
#include "io/table/lists/row_list.h"
#include "io/table/load.h"
#include "io/table/reader/reader.h"
#include "io/write/centers.h"
#include "io/write/labelled_table.h"
#include "io/write/results.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>

extern arena *test_arena;

int enter_temporary_directory(void **state);
int remove_temporary_directory(void **state);

#define TEST(name) static void name(void **state __attribute__((unused)))
#define IN_TEMPORARY_DIRECTORY(test)                                                               \
  cmocka_unit_test_setup_teardown(test, enter_temporary_directory, remove_temporary_directory)

void assert_ok(centrik_status status);
void assert_contains(const char *text, const char *part);
void assert_rejected(centrik_status status, const char *expected_message);

/* A name that ends in .gz is compressed. */
void write_file_bytes(const char *path, const void *bytes, size_t count);
void write_file_text(const char *path, const char *text);
const char *read_file_text(const char *path);

/* Makes a file's bytes standard input, through a pipe. The file must fit the pipe. */
void pipe_to_stdin(const char *path);

centrik_status load_file(const char *path, table_options options, table *table);
centrik_status load_text(const char *text, table_options options, table *table);

const double *get_values(const centrik_matrix *matrix);

/* Returns the column names and values as in "x,y: 1 2; 3 4". */
const char *format_table(const table *table);

void assert_reads(const char *text, table_options options, const char *expected);
void assert_text_rejected(const char *text, table_options options, const char *expected_message);

output *open_output(output_set **set, const char *path);

uint64_t generate_random(uint64_t *state);

#define DEFAULTS ((table_options){0})
#define WITH(...) ((table_options){__VA_ARGS__})

#endif
