#include "support.h"

#include <unistd.h>

#define CLEAN "x,y: 1.5 2; 3 1200; -5 6"

TEST(test_dialects_yield_the_same_table) {
  const char *spellings[] = {
      "x,y\n1.5,2\n3,1200\n-5,6\n",
      "\xEF\xBB\xBFx,y\r\n1.5,2\r\n3,1200\r\n-5,6",
      "x,y\r1.5,2\r3,1200\r-5,6\r",
      "x;y\n1,5;2\n3;1.200\n-5;6\n",
      "sep=|\nx|y\n1.5|2\n3|1200\n-5|6\n",
      "  x   y \n1.5\t2\n  3 1200  \n-5  6\n",
      "x y\n1,5 2\n3 1200\n-5 6\n",
      "\"x\", \"y\"\n\"1.5\", 2\n3 , \"1,200\"\n-5,6\n",
      "x,y\n\"1,5\",2\n3,1200\n-5,6\n",
      "x,y,\n1.5,2,\n3,1200,\n-5,6\n",
      "Sales in 2024\n\nx,y\n1.5,2\n\n,\n3,1200\n-5,6\n\n",
      "Sales,,\n,,\nx,y,name\n1.5,2,a\n3,1200,b\n-5,6,c\n",
      "# made by hand\n# x,y\n1.5,2\n3,1200\n-5,6\n",
      "x,y\n1.5%,$2\n3%,\"$1,200\"\n−5%,$6\n",
      "x,note,y\n1.5,\"a,\n\"\"b\"\"\n\",2\n3,12\" pipe,1200\n(5),NA,6\n",
      ",x,y\n0,1.5,2\n1,3,1200\n2,-5,6\n",
      "\"x\" \"y\"\n\"1\" 1.5 2\n\"2\" 3 1200\n\"3\" -5 6\n",
      "what\tx\ty\nItem 12 a\t1.5\t2\nItem 13 b\t3\t1200\nItem 14 c\t-5\t6\n"};
  for (int i = 0; i < COUNT_OF(spellings); i++) assert_reads(spellings[i], DEFAULTS, CLEAN);
}

TEST(test_other_encodings_give_utf8_names) {
  assert_reads("caf\xE9,\x80\n1,2\n", DEFAULTS, "café,€: 1 2");
  table table;
  write_file_bytes("wide.txt",
                   "\xFF\xFE\xE9\0\t\0y\0\n\0"
                   "1\0\t\0"
                   "2\0",
                   16);
  assert_ok(load_file("wide.txt", DEFAULTS, &table));
  assert_string_equal(format_table(&table), "é,y: 1 2");
}

TEST(test_invalid_utf8_is_decoded_as_windows_1252) {
  assert_reads("\xF0\x9F\x98\x80,\xE2\x82\xAC\n1,2\n", DEFAULTS, "😀,€: 1 2");
  assert_reads("\xC0\xAF,\xE2\x82,x\x81y\n1,2,3\n", DEFAULTS, "À¯,â‚,xy: 1 2 3");
  assert_reads("\xED\xA1\xA1,\xF4\xA1\xA1\xA1\n1,2\n", DEFAULTS, "í¡¡,ô¡¡¡: 1 2");
}

TEST(test_numbers_with_many_digits_use_the_decimal_separator) {
  assert_reads("x;y\n-1,50000000000000000000001e1;2,5\n", DEFAULTS, "x,y: -15 2.5");
}

TEST(test_option_ids_are_spelled_by_the_caller) {
  const char *message = "see " IO_OPTION_SKIP_LINES " {option:";
  char text[32];
  spell_option_ids(message, (option_spelling){"--", '-'}, text, sizeof text);
  assert_string_equal(text, "see --skip-lines {option:");
  spell_option_ids(message, (option_spelling){"", '_'}, text, 11);
  assert_string_equal(text, "see skip_l");
}

TEST(test_header_detection) {
  assert_reads("a,1,2\nb,3,4\n", DEFAULTS, "1,2: 1 2; 3 4");
  assert_reads("0\n2\n3\n", DEFAULTS, "0: 0; 2; 3");
  assert_reads("0,1\n5,6\n7,8\n", DEFAULTS, "0,1: 0 1; 5 6; 7 8");
  assert_reads("0,1\n.5,6\n7.5,8\n", DEFAULTS, "0,1: 0.5 6; 7.5 8");
  assert_reads("0,1,2\n5,6,7\n", DEFAULTS, "0,1,2: 5 6 7");
  assert_reads("0,1,2\n5,6,7\n", WITH(.header = HEADER_NO), "0,1,2: 0 1 2; 5 6 7");
  assert_reads("4,9\n5,6\n", WITH(.header = HEADER_YES), "4,9: 5 6");
  assert_reads("land,2019,2020\na,5,6\nb,7,8\n", DEFAULTS, "2019,2020: 5 6; 7 8");
  assert_reads("a,2019,2020\nb,1990,1995\n", DEFAULTS, "1,2: 2019 2020; 1990 1995");
  assert_reads("NA,1\n2,3\n", WITH(.missing = MISSING_SKIP), "0,1: 2 3");
  assert_reads("1,2\n\"\nx:y\n3:4\n",
               WITH(.has_skip_lines = true, .skip_lines = 2, .delimiter = ":"), "x,y: 3 4");
}

TEST(test_size_line_is_not_a_row) {
  table table;
  assert_ok(load_text("2 3\n1 2 3\n4 5 6\n", DEFAULTS, &table));
  assert_int_equal(table.row_count, 2);
  assert_contains(table.report->notes[0], "2 x 3");
  assert_reads("2 2\n1 2\n4 5\n", DEFAULTS, "0,1: 1 2; 4 5");
  assert_reads("3 2\n1 2\n4 5\n", DEFAULTS, "0,1: 3 2; 1 2; 4 5");
  assert_text_rejected("9 3\n1 2 3\n4 5 6\n", DEFAULTS, "size of 9 rows where there are 2");
}

TEST(test_errors_name_line_and_column) {
  const char *cases[][2] = {
      {"x,y\n1,2\n3,12x\n5,6\n", "in.csv, line 3, column 1 ('y'): '12x' is not a number"},
      {"1,12x\n3,4\n5,6\n", "line 1, column 1: '12x'"},
      {"n,y\n\"a\nb\",2\nc\nd,6\n", "line 4, column 1 ('y'): the row ends after 1 of 2"},
      {"1,2\n3,4,5\n6,7\n", "line 2: the row has a field in column 2"},
      {"a,b,c\n1,2\n3,4\n", "line 1: the header has 3 fields, but the rows have 2"},
      {"x,y\n1,2\n3,-inf\n", "line 3, column 1 ('y'): the value is infinite"},
      {"x,n\n1,a\n2,\"b\n3,c\n", "line 3: a quote is never closed"},
      {"x,n\n1,\"a\n2,\"b\n3,c\n", "line 2, column 1 ('n'): a quote opens"},
      {"x\ty\n1,200\t3\n", IO_OPTION_DECIMAL},
      {"price\n1,5\n2,25\n", "decimal commas"},
      {"n,x\na,1\nb,2\nTotal,3\n", "row of totals"},
      {"x,y\n", "0 rows"},
      {"mass,Delta 15 N\n", "0 rows"},
      {"", "0 rows"},
      {"a,b\nc,d\n", "no numeric column"},
      {"PK\3\4...", "zip archive"}};
  for (int i = 0; i < COUNT_OF(cases); i++)
    assert_text_rejected(cases[i][0], DEFAULTS, cases[i][1]);
  assert_reads("x\ty\n1,200\t3\n", WITH(.decimal = ","), "x,y: 1.2 3");
  assert_reads("n,x\nShell,1\nBP,2\nTotal,7\n", DEFAULTS, "x: 1; 2; 7");
}

TEST(test_gzip_pipes_and_several_files_make_one_table) {
  write_file_text("a.csv.gz", "x,y\n1.5,2\n");
  write_file_text("b.csv.gz", "y;x\n1200;3\n");
  write_file_text("c.csv", "-5,6\n");
  pipe_to_stdin("b.csv.gz");
  const char *paths[] = {"a.csv.gz", "-", "c.csv"};
  table table;
  assert_ok(table_load(test_arena, &WITH(.paths = paths, .path_count = 3), &table));
  assert_string_equal(format_table(&table), CLEAN);
  write_file_text("c.csv", "x,z\n-5,6\n");
  paths[1] = "c.csv";
  assert_rejected(table_load(test_arena, &WITH(.paths = paths, .path_count = 2), &table),
                  "no column 'y'");
  assert_int_equal(truncate("a.csv.gz", 20), 0);
  assert_rejected(load_file("a.csv.gz", DEFAULTS, &table), "truncated");
}

enum { LONG_ROWS = 200000 };

/* Writes several chunks of text, with quoted line breaks, a missing value in every 1000th row,
 * and then `last_row`. */
static void write_long_table(const char *last_row) {
  FILE *file = fopen("long.csv", "w");
  fprintf(file, "x,note,y\n");
  for (int i = 0; i < LONG_ROWS; i++)
    fprintf(file, i % 1000 ? "%d,\"1,\n\"\"2\",%d.5\n" : "%d,\"\n\",\n", i, i);
  fputs(last_row, file);
  fclose(file);
}

TEST(test_result_is_independent_of_thread_count) {
  for (int threads = 1; threads <= 3; threads++) {
    table table;
    write_long_table("0.1,a,7\n");
    assert_ok(load_file("long.csv", WITH(.thread_count = threads), &table));
    assert_int_equal(table.matrix.type, CENTRIK_FLOAT64);
    assert_int_equal(table.row_count, LONG_ROWS - LONG_ROWS / 1000 + 1);
    const double *values = get_values(&table.matrix);
    for (int64_t row = 0; row < table.row_count - 1; row++) {
      double file_row = (double)table_get_file_row(&table, row);
      assert_true(values[2 * row] == file_row && values[2 * row + 1] == file_row + 0.5);
    }
    write_long_table("1,a,b\n");
    assert_rejected(load_file("long.csv", WITH(.thread_count = threads), &table),
                    "line 400002, column 2");
  }
}

TEST(test_blocks_are_bounded_and_cover_every_row) {
  write_long_table("");
  const char *path = "long.csv";
  reader *reader = NULL;
  const row_block *block = NULL;
  int64_t rows = 0;
  assert_ok(reader_open(test_arena, &WITH(.paths = &path, .path_count = 1), &reader));
  for (assert_ok(reader_read_block(reader, &block)); block;
       assert_ok(reader_read_block(reader, &block))) {
    assert_int_equal(block->first_file_row, rows);
    assert_true(block->matrix.rows < LONG_ROWS / 3);
    rows += block->matrix.rows + block->skipped_rows.count;
  }
  assert_int_equal(rows, LONG_ROWS);
  assert_int_equal(reader_get_report(reader)->missing_counts[1], LONG_ROWS / 1000);
}

TEST(test_column_that_turns_numeric_late_is_not_dropped) {
  FILE *file = fopen("late.csv", "w");
  fputs("x,late\n", file);
  for (int i = 0; i < 50000; i++) fprintf(file, i < 40000 ? "%d,\n" : "%d,1\n", i);
  fclose(file);
  table table;
  assert_rejected(load_file("late.csv", DEFAULTS, &table), "column 'late' has mostly numbers");
  assert_ok(load_file("late.csv", WITH(.exclude = "late"), &table));
}

/* Returns integers, which are spilled as float32, except for one range in the middle. */
static double get_spilled_value(int64_t i) {
  return (double)(i % 97) + (i / 100000 == 13 ? 0.1 : 0);
}

TEST(test_large_table_is_spilled_and_reads_back_exactly) {
  enum { COLUMNS = 7, ROWS = 250000 };
  FILE *file = fopen("large.csv", "w");
  for (int i = 0; i < ROWS * COLUMNS; i++)
    fprintf(file, "%g%c", get_spilled_value(i), (i + 1) % COLUMNS ? ',' : '\n');
  fclose(file);
  table table;
  assert_ok(load_file("large.csv", WITH(.header = HEADER_NO), &table));
  assert_null(table.matrix.values);
  assert_int_equal(table.row_count, ROWS);
  const double *values = get_values(&table.matrix);
  for (int i = 0; i < ROWS * COLUMNS; i++) assert_true(values[i] == get_spilled_value(i));
  for (int64_t row = 3; row < ROWS; row += 9973) {
    double one[COLUMNS];
    assert_int_equal(table.matrix.read(table.matrix.user, row, 1, one), 0);
    assert_memory_equal(one, values + row * COLUMNS, sizeof one);
  }
  assert_int_not_equal(table.matrix.read(table.matrix.user, ROWS, 1, NULL), 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      IN_TEMPORARY_DIRECTORY(test_dialects_yield_the_same_table),
      IN_TEMPORARY_DIRECTORY(test_other_encodings_give_utf8_names),
      IN_TEMPORARY_DIRECTORY(test_header_detection),
      IN_TEMPORARY_DIRECTORY(test_size_line_is_not_a_row),
      IN_TEMPORARY_DIRECTORY(test_errors_name_line_and_column),
      IN_TEMPORARY_DIRECTORY(test_invalid_utf8_is_decoded_as_windows_1252),
      IN_TEMPORARY_DIRECTORY(test_numbers_with_many_digits_use_the_decimal_separator),
      IN_TEMPORARY_DIRECTORY(test_option_ids_are_spelled_by_the_caller),
      IN_TEMPORARY_DIRECTORY(test_gzip_pipes_and_several_files_make_one_table),
      IN_TEMPORARY_DIRECTORY(test_result_is_independent_of_thread_count),
      IN_TEMPORARY_DIRECTORY(test_blocks_are_bounded_and_cover_every_row),
      IN_TEMPORARY_DIRECTORY(test_column_that_turns_numeric_late_is_not_dropped),
      IN_TEMPORARY_DIRECTORY(test_large_table_is_spilled_and_reads_back_exactly)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
