#include "support.h"

#include <math.h>
#include <unistd.h>

static void write_npy_file(const char *path, const char *type, const char *order, const char *shape,
                           const void *data, size_t size) {
  byte_buffer *file = NULL;
  const char *fields = arena_format(
      test_arena, "{'descr': %s, 'fortran_order': %s, 'shape': (%s), }", type, order, shape);
  assert_ok(byte_buffer_create(test_arena, &file));
  assert_ok(byte_buffer_append(file, "\x93NUMPY\1\0\x76\0", 10));
  assert_ok(byte_buffer_append(file, arena_format(test_arena, "%-117s\n", fields), 118));
  assert_ok(byte_buffer_append(file, data, size));
  write_file_bytes(path, file->bytes, file->size);
}

TEST(test_every_element_type_is_read) {
  const struct {
    const char *type;
    const char *bytes;
    size_t size;
    const char *expected;
    centrik_type loaded;
  } cases[] = {
      {"'|b1'", "\1\0", 2, "0: 1; 0", CENTRIK_UINT8},
      {"'|i1'", "\xFF\2", 2, "0: -1; 2", CENTRIK_INT8},
      {"'>u2'", "\xFF\0\0\1", 4, "0: 65280; 1", CENTRIK_FLOAT32},
      {"'<f2'", "\0\xBE\0\2", 4, "0: -1.5; 3.0517578125e-05", CENTRIK_FLOAT16},
      {"'>f2'", "\xBE\0\x3C\0", 4, "0: -1.5; 1", CENTRIK_FLOAT16},
      {"'<V2'", "\xC0\xBF\x80\x47", 4, "0: -1.5; 65536", CENTRIK_BFLOAT16},
      {"'>f4'", "\x3F\xC0\0\0\xC0\0\0\0", 8, "0: 1.5; -2", CENTRIK_FLOAT32},
      {"'<i4'", "\1\0\0\1\xFF\xFF\xFF\xFF", 8, "0: 16777217; -1", CENTRIK_FLOAT64},
      {"'>u8'", "\0\0\0\1\0\0\0\0\0\0\0\0\0\0\0\2", 16, "0: 4294967296; 2", CENTRIK_FLOAT64}};
  for (int i = 0; i < COUNT_OF(cases); i++) {
    table table;
    write_npy_file("a.npy", cases[i].type, "False", "2,", cases[i].bytes, cases[i].size);
    assert_ok(load_file("a.npy", DEFAULTS, &table));
    assert_string_equal(format_table(&table), cases[i].expected);
    assert_int_equal(table.matrix.type, cases[i].loaded);
    assert_int_equal(table.matrix.values == NULL, cases[i].loaded == CENTRIK_FLOAT64);
  }
}

TEST(test_both_orders_are_read_from_files_gzip_and_pipes) {
  const char *paths[] = {"a.npy", "a.npy.gz", "-"};
  for (int i = 0; i < 2 * COUNT_OF(paths); i++) {
    table table;
    const char *path = paths[i / 2 % 2];
    write_npy_file(path, "'|u1'", i % 2 ? "True" : "False", "2, 3",
                   i % 2 ? "\1\4\2\5\3\6" : "\1\2\3\4\5\6", 6);
    pipe_to_stdin(path);
    assert_ok(load_file(paths[i / 2], DEFAULTS, &table));
    assert_string_equal(format_table(&table), "0,1,2: 1 2 3; 4 5 6");
    assert_int_equal(table.matrix.type, CENTRIK_UINT8);
  }
}

TEST(test_integer_vector_formats_are_read_plain_on_disk_and_under_gzip) {
  const struct {
    const char *path;
    const char *bytes;
    size_t size;
    const char *expected;
    centrik_type loaded;
  } cases[] = {{"a.bvecs", "\2\0\0\0\1\xFF\2\0\0\0\3\4", 12, "0,1: 1 255; 3 4", CENTRIK_UINT8},
               {"a.ivecs", "\1\0\0\0\1\0\0\1\1\0\0\0\xFF\xFF\xFF\xFF", 16, "0: 16777217; -1",
                CENTRIK_FLOAT64},
               {"a.u8bin", "\2\0\0\0\2\0\0\0\1\xFF\3\4", 12, "0,1: 1 255; 3 4", CENTRIK_UINT8},
               {"a.i8bin", "\2\0\0\0\2\0\0\0\1\xFF\x80\4", 12, "0,1: 1 -1; -128 4", CENTRIK_INT8}};
  for (int i = 0; i < 3 * COUNT_OF(cases); i++) {
    table table;
    const char *path = arena_format(test_arena, "%s%s", cases[i / 3].path, i % 3 == 2 ? ".gz" : "");
    write_file_bytes(path, cases[i / 3].bytes, cases[i / 3].size);
    assert_ok(load_file(path, WITH(.is_out_of_core = i % 3 == 1), &table));
    assert_string_equal(format_table(&table), cases[i / 3].expected);
    assert_int_equal(table.matrix.type, cases[i / 3].loaded);
    write_file_bytes(path, cases[i / 3].bytes, cases[i / 3].size - 1);
    assert_rejected(load_file(path, DEFAULTS, &table),
                    arena_format(test_arena, "%s is truncated", path));
  }
}

TEST(test_files_of_different_types_are_widened) {
  const char *paths[][2] = {{"a.u8bin", "b.i8bin"}, {"a.u8bin.gz", "b.i8bin"}};
  for (int i = 0; i < COUNT_OF(paths); i++) {
    table table;
    write_file_bytes(paths[i][0], "\1\0\0\0\2\0\0\0\1\xFF", 10);
    write_file_bytes(paths[i][1], "\1\0\0\0\2\0\0\0\2\xFF", 10);
    assert_ok(table_load(test_arena, &WITH(.paths = paths[i], .path_count = 2), &table));
    assert_string_equal(format_table(&table), "0,1: 1 255; 2 -1");
    assert_int_equal(table.matrix.type, CENTRIK_FLOAT32);
  }
}

TEST(test_missing_compact_rows_are_skipped) {
  table table;
  write_npy_file("a.npy", "'<f2'", "False", "3,", "\0\x3C\0\x7E\0\xC0", 6);
  assert_ok(load_file("a.npy", WITH(.missing = MISSING_SKIP), &table));
  assert_string_equal(format_table(&table), "0: 1; -2");
  assert_int_equal(table.matrix.type, CENTRIK_FLOAT16);
  write_file_bytes("a.u8bin", "\2\0\0\0\2\0\0\0\0\0\0\7", 12);
  assert_ok(
      load_file("a.u8bin", WITH(.kind = TABLE_UNIT_VECTORS, .missing = MISSING_SKIP), &table));
  assert_string_equal(format_table(&table), "0,1: 0 7");
}

TEST(test_bad_files_are_rejected_by_name) {
  const char *cases[][3] = {{"'|O'", "2,", "object array"},
                            {"'<c8'", "1,", "'<c8'"},
                            {"'|V2'", "4,", "'|V2'"},
                            {"[('a', '<f4')]", "2,", "structured"},
                            {"'<f4'", "3,", "truncated"},
                            {"'<f4'", "1,", "longer than"},
                            {"'<f4'", "9000000000000000000, 1000", "truncated"},
                            {"'<f4'", "1, 2000000", "2000000 columns"},
                            {"'<f4'", "1, 1, 2", "3 dimensions"},
                            {"'<f4'", "-2,", "corrupt"}};
  for (int i = 0; i < 2 * COUNT_OF(cases); i++) {
    table table;
    const char *path = i % 2 ? "a.npy" : "a.npy.gz";
    write_npy_file(path, cases[i / 2][0], "False", cases[i / 2][1], "\0\0\0\0\0\0\0", 8);
    assert_rejected(load_file(path, DEFAULTS, &table), cases[i / 2][2]);
  }
  table table;
  write_file_bytes("a.fvecs", "\1\0\0\0\0\0\0\0\2\0\0\0\0\0\0\0", 16);
  assert_rejected(load_file("a.fvecs", DEFAULTS, &table), "row 1: has 2 values, not 1");
  write_file_bytes("a.fbin", "\2\0\0\0\1\0\0\0\0\0\0\0", 12);
  assert_rejected(load_file("a.fbin", DEFAULTS, &table), "truncated");
  write_npy_file("a.npy", "'=f4'", "False", "2, 2", (float[]){1, 2, 3, INFINITY}, 16);
  assert_rejected(load_file("a.npy", DEFAULTS, &table), "row 1, column 1: the value is infinite");
}

enum { ROWS = 150000, COLUMNS = 3 };

/* Writes two files in which each value is its index in the concatenated table. */
static void write_two_files(bool has_missing_values) {
  size_t count = (size_t)ROWS * COLUMNS;
  float *values = arena_allocate(test_arena, count, sizeof *values);
  for (size_t half = 0; half < 2; half++) {
    for (size_t i = 0; i < count; i++)
      values[i] = has_missing_values && i % 30011 == 0 ? NAN : (float)(half * count + i);
    write_npy_file(half ? "b.npy" : "a.npy", "'=f4'", "False", "150000, 3", values,
                   count * sizeof *values);
  }
}

TEST(test_in_memory_and_out_of_core_rows_match) {
  const char *paths[] = {"a.npy", "b.npy"};
  for (int mode = 0; mode < 8; mode++) {
    bool on_disk = mode & 1;
    bool selects = mode & 2;
    if (mode % 4 == 0) write_two_files(mode == 4);
    table table;
    assert_ok(table_load(test_arena,
                         &WITH(.paths = paths, .path_count = 2, .thread_count = 3,
                               .is_out_of_core = on_disk, .columns = selects ? "2,0" : NULL),
                         &table));
    assert_int_equal(table.matrix.values == NULL, on_disk);
    assert_int_equal(table.row_count, 2 * ROWS - (mode < 4 ? 0 : 30 - 10 * selects));
    const double *values = get_values(&table.matrix);
    for (int64_t row = 0; row < table.row_count; row++) {
      assert_true(values[row * table.matrix.columns] ==
                  (double)(table_get_file_row(&table, row) * COLUMNS + (selects ? 2 : 0)));
    }
    if (!on_disk) continue;
    float row[COLUMNS];
    assert_int_equal(table.matrix.read(table.matrix.user, 200000, 1, row), 0);
    assert_true(row[0] == values[200000 * table.matrix.columns]);
  }
}

TEST(test_file_that_shrinks_fails_the_callback) {
  table table;
  double values[2] = {1, 2};
  write_npy_file("a.npy", "'=f8'", "False", "2,", values, sizeof values);
  assert_ok(load_file("a.npy", DEFAULTS, &table));
  assert_int_equal(truncate("a.npy", 130), 0);
  assert_int_not_equal(table.matrix.read(table.matrix.user, 0, 2, values), 0);
}

TEST(test_sequential_rows_are_spilled_in_their_type) {
  enum { COLUMNS = 5, ROWS = 900000, COUNT = ROWS * COLUMNS };
  int8_t *stored = arena_allocate(test_arena, COUNT, 1),
         *actual = arena_allocate(test_arena, COUNT, 1);
  for (int i = 0; i < COUNT; i++) stored[i] = (int8_t)(i % 251 - 125);
  write_npy_file("a.npy.gz", "'|i1'", "False", "900000, 5", stored, COUNT);
  table table;
  assert_ok(load_file("a.npy.gz", WITH(.is_out_of_core = true), &table));
  assert_null(table.matrix.values);
  assert_int_equal(table.matrix.type, CENTRIK_INT8);
  assert_int_equal(table.matrix.read(table.matrix.user, 1, ROWS - 1, actual), 0);
  assert_true(memcmp(actual, stored + COLUMNS, COUNT - COLUMNS) == 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      IN_TEMPORARY_DIRECTORY(test_every_element_type_is_read),
      IN_TEMPORARY_DIRECTORY(test_both_orders_are_read_from_files_gzip_and_pipes),
      IN_TEMPORARY_DIRECTORY(test_integer_vector_formats_are_read_plain_on_disk_and_under_gzip),
      IN_TEMPORARY_DIRECTORY(test_files_of_different_types_are_widened),
      IN_TEMPORARY_DIRECTORY(test_missing_compact_rows_are_skipped),
      IN_TEMPORARY_DIRECTORY(test_bad_files_are_rejected_by_name),
      IN_TEMPORARY_DIRECTORY(test_in_memory_and_out_of_core_rows_match),
      IN_TEMPORARY_DIRECTORY(test_sequential_rows_are_spilled_in_their_type),
      IN_TEMPORARY_DIRECTORY(test_file_that_shrinks_fails_the_callback)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
