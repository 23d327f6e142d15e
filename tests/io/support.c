#include "support.h"

#include "base/elements/element_type.h"
#include <ftw.h>
#include <stdlib.h>
#include <unistd.h>
#include <zlib.h>

static error_state last_error;
static arena arena_storage = {.error_state = &last_error};
static char directory[64];

arena *test_arena = &arena_storage;

int enter_temporary_directory(void **state) {
  (void)state;
  snprintf(directory, sizeof directory, "/tmp/centrik-test-XXXXXX");
  return mkdtemp(directory) ? chdir(directory) : -1;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
  (void)status, (void)kind, (void)walk;
  return remove(path);
}

int remove_temporary_directory(void **state) {
  (void)state;
  arena_rewind(test_arena, NULL);
  return nftw(directory, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

void assert_ok(centrik_status status) {
  if (status != CENTRIK_OK) fail_msg("%s", last_error.message);
}

void assert_contains(const char *text, const char *part) {
  if (!text || !strstr(text, part)) fail_msg("'%s' lacks '%s'", text ? text : "", part);
}

void assert_rejected(centrik_status status, const char *expected_message) {
  if (status == CENTRIK_OK) fail_msg("accepted, but should fail with '%s'", expected_message);
  assert_contains(last_error.message, expected_message);
}

void write_file_bytes(const char *path, const void *bytes, size_t count) {
  gzFile file = gzopen(path, strstr(path, ".gz") ? "wb1" : "wT");
  assert_int_equal(gzfwrite(bytes, 1, count, file), count);
  assert_int_equal(gzclose(file), Z_OK);
}

void write_file_text(const char *path, const char *text) {
  write_file_bytes(path, text, strlen(text));
}

const char *read_file_text(const char *path) {
  enum { MAX_SIZE = 1 << 16 };
  char *text = arena_allocate(test_arena, MAX_SIZE, 1);
  gzFile file = gzopen(path, "rb");
  assert_in_range(gzread(file, text, MAX_SIZE), 0, MAX_SIZE - 1);
  gzclose(file);
  return text;
}

void pipe_to_stdin(const char *path) {
  char bytes[4096];
  int ends[2];
  FILE *file = fopen(path, "rb");
  size_t count = fread(bytes, 1, sizeof bytes, file);
  fclose(file);
  assert_int_equal(pipe(ends), 0);
  assert_int_equal(write(ends[1], bytes, count), count);
  dup2(ends[0], STDIN_FILENO);
  if (ends[0] != STDIN_FILENO) close(ends[0]);
  close(ends[1]);
}

centrik_status load_file(const char *path, table_options options, table *table) {
  const char **paths = arena_allocate(test_arena, 1, sizeof *paths);
  *paths = path;
  options.paths = paths;
  options.path_count = 1;
  return table_load(test_arena, &options, table);
}

centrik_status load_text(const char *text, table_options options, table *table) {
  write_file_text("in.csv", text);
  return load_file("in.csv", options, table);
}

const double *get_values(const centrik_matrix *matrix) {
  int64_t count = matrix->rows * matrix->columns;
  double *values = arena_allocate(test_arena, (size_t)count, sizeof *values);
  const void *stored = matrix->values;
  if (!stored) {
    void *fetched = arena_allocate(test_arena, (size_t)count, sizeof *values);
    assert_int_equal(matrix->read(matrix->user, 0, matrix->rows, fetched), 0);
    stored = fetched;
  }
  widen_values(matrix->type, stored, count, values);
  return values;
}

const char *format_table(const table *table) {
  const column_set *columns = &table->report->columns;
  const char *text = columns->names[0];
  for (int64_t i = 1; i < columns->count; i++)
    text = arena_format(test_arena, "%s,%s", text, columns->names[i]);
  const double *values = get_values(&table->matrix);
  for (int64_t i = 0; i < table->matrix.rows * table->matrix.columns; i++) {
    const char *row_start = i ? ";" : ":";
    text = arena_format(test_arena, "%s%s %.12g", text, i % table->matrix.columns ? "" : row_start,
                        values[i]);
  }
  return text;
}

void assert_reads(const char *text, table_options options, const char *expected) {
  table table;
  assert_ok(load_text(text, options, &table));
  if (strcmp(format_table(&table), expected) != 0)
    fail_msg("'%s' reads as '%s'", text, format_table(&table));
}

void assert_text_rejected(const char *text, table_options options, const char *expected_message) {
  table table;
  assert_rejected(load_text(text, options, &table), expected_message);
}

output *open_output(output_set **set, const char *path) {
  output *output = NULL;
  assert_ok(output_set_create(test_arena, set));
  assert_ok(output_add(*set, "--out", path, &output));
  return output;
}

uint64_t generate_random(uint64_t *state) {
  *state ^= *state << 13;
  *state ^= *state >> 7;
  return *state ^= *state << 17;
}
