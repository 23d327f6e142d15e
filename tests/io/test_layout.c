/* Layouts that a reader could misread without an error. */
#include "io/model/model.h"
#include "io/write/extensions.h"
#include "support.h"

#include <unistd.h>

static void assert_noted(const char *text, table_options options, const char *expected,
                         const char *note) {
  table table;
  assert_ok(load_text(text, options, &table));
  assert_string_equal(format_table(&table), expected);
  assert_contains(table.report->notes[0], note);
}

TEST(test_numeric_header_is_judged_by_the_rows_below) {
  const char *headers[][2] = {
      {"sample,400,450,500\nA,0.1,0.2,0.3\nB,0.1,0.2,0.4\nC,0.8,0.9,0.7\nD,0.8,0.9,0.8\n",
       "400,450,500: 0.1 0.2 0.3; 0.1 0.2 0.4; 0.8 0.9 0.7; 0.8 0.9 0.8"},
      {"400,450,500\n0.1,0.2,0.3\n0.8,0.9,0.7\n", "400,450,500: 0.1 0.2 0.3; 0.8 0.9 0.7"},
      {"store,202401,202402\nNorth,10,20\nSouth,12,18\n", "202401,202402: 10 20; 12 18"},
      {"store,1,2,3\nA,4,5,6\nB,1,2,3\n", "1,2,3: 4 5 6; 1 2 3"},
      {"\"1\",\"2\",\"3\"\n0,1,2\n1,0,1\n2,1,0\n", "1,2,3: 0 1 2; 1 0 1; 2 1 0"},
      {",7,3\n0,5,6\n1,8,2\n", "7,3: 5 6; 8 2"}};
  for (int i = 0; i < COUNT_OF(headers); i++)
    assert_noted(headers[i][0], DEFAULTS, headers[i][1], "taken as a header");
  assert_reads(headers[4][0], WITH(.kind = TABLE_MATRIX), headers[4][1]);
  assert_reads("A,1,2,3\nB,4,5,6\n", DEFAULTS, "1,2,3: 1 2 3; 4 5 6");
  assert_reads("1,2\n1.5,1.8\n5,8\n8,8\n", DEFAULTS, "0,1: 1 2; 1.5 1.8; 5 8; 8 8");
  assert_reads("China,1400,9600\nPeru,33,12\nFiji,1,18\nMali,21,14\n", DEFAULTS,
               "1,2: 1400 9600; 33 12; 1 18; 21 14");
  assert_noted("1,2,3\n5,1,7\n2,9,2\n", DEFAULTS, "0,1,2: 1 2 3; 5 1 7; 2 9 2", "taken as a row");
  const char *ambiguous = "Store,1,2,3\nNorth,1,5,3\nSouth,9,2,8\n";
  assert_text_rejected(ambiguous, DEFAULTS, "give " IO_OPTION_HEADER " yes or");
  assert_reads(ambiguous, WITH(.header = HEADER_YES), "1,2,3: 1 5 3; 9 2 8");
}

TEST(test_numeric_header_may_be_unordered) {
  table_options matrix = {.kind = TABLE_MATRIX};
  assert_noted("zone,2,3,1\nA,4,9,7\nB,5,3,4\n", matrix, "2,3,1: 4 9 7; 5 3 4", "as a header");
  assert_reads("zone,2,3,1\n1,4,9,0\n2,0,3,4\n3,3,0,9\n", matrix, "2,3,1: 4 9 0; 0 3 4; 3 0 9");
  assert_reads("city,0,1,2\nOslo,0,9,7\nRome,9,0,4\nBern,7,4,0\n", matrix,
               "0,1,2: 0 9 7; 9 0 4; 7 4 0");
  assert_text_rejected("12,30,21\n0,9,7\n9,0,4\n7,4,0\n", matrix,
                       "give " IO_OPTION_HEADER " yes or");
  assert_reads("node,2,3,1\nnode,4,9,7\n", DEFAULTS, "1,2,3: 2 3 1; 4 9 7");
  assert_noted("store,2,3,1\nA,4,9,7\nB,1,3,1\n", DEFAULTS, "1,2,3: 2 3 1; 4 9 7; 1 3 1",
               "taken as a row");
  const char *ambiguous[] = {
      "store,310,120,250\nA,4,9,7\nB,5,3,4\n", ",5,3,4\nNorth,4,9,7\nSouth,5,3,4\n",
      "band,500,400,450\nOak,0.1,0.2,0.3\nElm,0.2,0.1,0.4\nAsh,0.8,0.9,0.7\n"};
  for (int i = 0; i < COUNT_OF(ambiguous); i++)
    assert_text_rejected(ambiguous[i], DEFAULTS, "give " IO_OPTION_HEADER " yes or");

  table table;
  assert_ok(load_text("sample,400,450,500\nA,0.1,0.2,0.3\nB,0.8,0.9,0.7\n", DEFAULTS, &table));
  table_options options = {.required_columns = &table.report->columns};
  const char *reordered = "sample,500,400,450\nC,3,1,2\n";
  assert_text_rejected(reordered, options, "give " IO_OPTION_HEADER " yes or");
  options.header = HEADER_YES;
  assert_reads(reordered, options, "400,450,500: 1 2 3");
}

TEST(test_point_may_group_thousands) {
  assert_noted("Name;Umsatz\nA;850\nB;900\nC;1.200\nD;1.250\nE;12.000\n", DEFAULTS,
               "Umsatz: 850; 900; 1200; 1250; 12000", "group thousands");
  const char *ambiguous[] = {"n;x\na;1.234\nb;5.678\n", "n\tx\na\t850\nb\t1.200\n",
                             "x\n850\n1.200\n", "n;x\na;850\nb;1,200\n"};
  for (int i = 0; i < COUNT_OF(ambiguous); i++)
    assert_text_rejected(ambiguous[i], DEFAULTS, "give " IO_OPTION_DECIMAL);
  assert_reads(ambiguous[0], WITH(.decimal = "."), "x: 1.234; 5.678");
  assert_reads("n,x\na,850\nb,1.200\n", DEFAULTS, "x: 850; 1.2");
  assert_reads("n;x\na;0.125\nb;1.200\n", DEFAULTS, "x: 0.125; 1.2");
}

TEST(test_first_separator_may_follow_the_sample) {
  enum { ROWS = 20000 };
  FILE *file = fopen("late.csv", "w");
  for (int i = 0; i < ROWS; i++) fputs("a;850\n", file);
  fputs("b;1.200\nc;900\n", file);
  fclose(file);
  table table;
  assert_ok(load_file("late.csv", DEFAULTS, &table));
  assert_true(get_values(&table.matrix)[ROWS] == 1200);
}

TEST(test_model_dialect_decides_an_ambiguous_file) {
  table table;
  output_set *set = NULL;
  assert_ok(load_text("income;score\n1.200;5,5\n1.300;6,5\n90;7,5\n80;8,5\n", DEFAULTS, &table));
  model model = {"kmeans",
                 "euclidean",
                 table.report->columns,
                 .k = 1,
                 .centers = (double[]){1, 2},
                 .dialect = table.report->dialect};
  output *output = open_output(&set, "m.json");
  assert_ok(model_write(test_arena, set, output, &model));
  assert_ok(output_set_commit(set, false));
  assert_contains(read_file_text("m.json"), "\"version\": 2");
  assert_ok(model_load(test_arena, "m.json", &model));
  table_options options = {.required_columns = &model.columns, .model_dialect = model.dialect};
  assert_reads("income;score\n1.250;6\n", options, "income,score: 1250 6");
  assert_reads("income,score\n1.250,6\n", options, "income,score: 1.25 6");
  assert_reads("income;score\n1.250;6.5\n", options, "income,score: 1.25 6.5");
}

TEST(test_first_file_decides_an_ambiguous_later_one) {
  const char *paths[] = {"a.csv", "b.csv"};
  table table;
  write_file_text(paths[0], "x;y\n1,5;2\n");
  write_file_text(paths[1], "x;y\n1.250;3\n");
  assert_ok(table_load(test_arena, &WITH(.paths = paths, .path_count = 2), &table));
  assert_string_equal(format_table(&table), "x,y: 1.5 2; 1250 3");
}

#define SUMMED_ROWS "n,x,y\nA,1,2\nB,2,1\nC,10,11\nD,11,10\n"

TEST(test_total_row_is_found_by_its_values) {
  const char *footers[] = {",24,24\n",
                           "All,24,24\n",
                           "Summe,24,24\n",
                           "Total,24,24\nAverage,6,6\n",
                           "Mittel,6,6\nSumme,24,24\n",
                           "E,NA,6\nAll,24,30\n"};
  for (int i = 0; i < COUNT_OF(footers); i++)
    assert_text_rejected(arena_format(test_arena, SUMMED_ROWS "%s", footers[i]), DEFAULTS,
                         "row of totals");
  assert_reads(SUMMED_ROWS "E,24,24\n", WITH(.totals = TOTALS_KEEP),
               "x,y: 1 2; 2 1; 10 11; 11 10; 24 24");
  assert_reads(SUMMED_ROWS "E,24,25\n", DEFAULTS, "x,y: 1 2; 2 1; 10 11; 11 10; 24 25");
  assert_reads("x,y\n1,1\n0,0\n0,0\n0,0\n1,1\n", DEFAULTS, "x,y: 1 1; 0 0; 0 0; 0 0; 1 1");
  assert_noted("0,0\n0,1\n1,0\n1,1\n5,5\n7,7\n", DEFAULTS, "0,1: 0 0; 0 1; 1 0; 1 1; 5 5; 7 7",
               "taken as data");
  assert_text_rejected("state,x,y\nAll,24,24\nA,1,2\nB,2,1\nC,10,11\nD,11,10\n", DEFAULTS,
                       "row of totals");
  assert_text_rejected("x,y\n1.5,1\n1,2\n2,1\n2,2\n6.5,6\n", DEFAULTS, "row of totals");
}

TEST(test_total_row_is_found_at_any_shape) {
  uint64_t seed = 5;
  for (int column_count = 2; column_count <= 11; column_count++) {
    int sums[11] = {0}, row_count = column_count == 3 ? 90000 : 4 + 7 * column_count;
    FILE *file = fopen("in.csv", "w");
    for (int i = 0; i < (row_count + 1) * column_count; i++) {
      int column = i % column_count;
      int value =
          i < row_count * column_count ? 1 + (int)(generate_random(&seed) % 99) : sums[column];
      sums[column] += value;
      fprintf(file, "%d%c", value, column + 1 < column_count ? ',' : '\n');
    }
    fclose(file);
    table table;
    assert_rejected(load_file("in.csv", WITH(.header = HEADER_NO, .thread_count = 2), &table),
                    "row of totals");
  }
}

TEST(test_unbalanced_quotes_lose_no_row) {
  assert_noted("name\tx\n\"Al\t1\nBo\t2\nCy\t3\ndisc 12\"\t4\n", DEFAULTS, "x: 1; 2; 3; 4",
               "ordinary characters");
  assert_reads("the 0.5 1\n\" 2 3\nof 4 5\n\" 6 7\n", DEFAULTS, "1,2: 0.5 1; 2 3; 4 5; 6 7");
  assert_reads("name\tx\n\"two\nlines\"\t1\nb\t2\n", DEFAULTS, "x: 1; 2");
  assert_reads("name,x\n\"Main St,\nOslo\",1\nb,2\n", DEFAULTS, "x: 1; 2");
  const char *text = "name,x\n\"Al,1\nBo,2\ndisc 12\",4\n";
  assert_text_rejected(text, DEFAULTS, IO_OPTION_QUOTES " no");
  assert_reads(text, WITH(.quotes = QUOTES_NO), "x: 1; 2; 4");
  assert_reads(text, WITH(.quotes = QUOTES_YES), "x: 4");
}

TEST(test_identifier_needs_its_name_and_its_values) {
  assert_reads("OBJECTID,FID,Sample Number,customer_no,zip,phone,num_rooms,number of visits,dose\n"
               "1,0,1,1048,02134,5551234567,1,1,10\n2,1,2,7,94110,5559876543,2,2,20\n3,2,3,230,"
               "02134,5550001111,3,3,30\n",
               DEFAULTS, "num_rooms,number of visits,dose: 1 1 10; 2 2 20; 3 3 30");
  assert_reads("paid,mobile,NO,Mach number\n1200,30,41,0.5\n3400,20,17,0.8\n5600,90,23,1.2\n",
               DEFAULTS,
               "paid,mobile,NO,Mach number: 1200 30 41 0.5; 3400 20 17 0.8; 5600 90 23 1.2");
  assert_reads("zip,x\n10001,1\n94110,2\n", WITH(.columns = "zip,x"), "zip,x: 10001 1; 94110 2");
}

TEST(test_known_formats_are_read_or_named) {
  const char *cases[][2] = {
      {"1 1:0.5 2:0.25\n-1 1:0.1 2:0.7", "truncated"},
      {"# cube\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n", "OBJ"},
      {"%%MatrixMarket matrix coordinate real general\n2 2 2\n1 1 0.5\n", "truncated"},
      {"% iris\n@RELATION iris\n@ATTRIBUTE x RELATIONAL\n@DATA\n1.5\n", "ARFF"},
      {"NAME : a\nTYPE : TSP\nEDGE_WEIGHT_SECTION\n1 5 6\nEOF\n", "TSPLIB"},
      {"   2\nAlpha  0.0 1.5\nBeta   1.5 0.0\n", "PHYLIP"},
      {"3\nAlpha\nBeta 1.5\nGamma 2 3\n", "PHYLIP"},
      {"OFF\n3 1 0\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n", "OFF"},
      {"[1,2,3]\n[4,5,6]\n", "JSON"}};
  for (int i = 0; i < COUNT_OF(cases); i++)
    assert_text_rejected(cases[i][0], DEFAULTS, cases[i][1]);
  assert_reads(cases[3][0], WITH(.has_skip_lines = true, .skip_lines = 4), "0: 1.5");
  assert_reads(cases[5][0], WITH(.kind = TABLE_MATRIX, .has_skip_lines = true, .skip_lines = 1),
               "1,2: 0 1.5; 1.5 0");
  assert_reads("v 0 0 1\nv 1 0 0\n", DEFAULTS, "1,2,3: 0 0 1; 1 0 0");
  assert_reads("5 12:30\n6 13:45\n", DEFAULTS, "0: 5; 6");
  assert_noted("3 2\nthe 0.5 1 \n, 2 3 \nof 4 5 \n", DEFAULTS, "1,2: 0.5 1; 2 3; 4 5", "3 x 2");
  assert_reads("\"1\" \"2\"\n\"1\" 0 4\n\"2\" 4 0\n", WITH(.kind = TABLE_MATRIX), "1,2: 0 4; 4 0");
  assert_reads("1 2\n1 0 4\n2 4 0\n", WITH(.kind = TABLE_MATRIX, .header = HEADER_YES),
               "1,2: 0 4; 4 0");
}

TEST(test_units_and_placeholders_are_not_values) {
  assert_noted("name,mass,speed\n,kg,m/s\na,1,2\nb,3,4\n", DEFAULTS, "mass,speed: 1 2; 3 4",
               "units");
  const char *questions = "x,y\nYour age,Your height\n1,2\n3,4\n";
  assert_text_rejected(questions, DEFAULTS, IO_OPTION_HEADER_LINES);
  assert_reads(questions, WITH(.header_lines = 2), "x,y: 1 2; 3 4");
  assert_reads("x,y\n1,\\N\n2,None\n3,-\n4,#DIV/0!\n5, $-   \n6,- €\n7,8\n",
               WITH(.missing = MISSING_SKIP), "x,y: 5 0; 6 0; 7 8");
  assert_reads("x,plan\n1,None\n2,None\n3,Gold\n4,365\n", DEFAULTS, "x: 1; 2; 3; 4");
}

/* Files in exports/ hold one table. Those named pandas_* and sqlite_* are those programs' output.
 */
TEST(test_exports_are_read_or_rejected) {
  const char *readable[] = {"pandas_index.csv",
                            "pandas_german.csv",
                            "pandas_quote_all.csv",
                            "pandas_tabs.tsv",
                            "pandas_utf16.tsv",
                            "pandas_to_string.txt",
                            "pandas_groupby.csv",
                            "pandas_reset_twice.csv",
                            "pandas_scientific.csv",
                            "sqlite_box.txt",
                            "sqlite_column.txt",
                            "sqlite_markdown.txt",
                            "sqlite_list.txt",
                            "psql.txt",
                            "sqlcmd.txt",
                            "sqlcmd_commas.txt",
                            "r_write_csv2.csv",
                            "r_write_table.txt",
                            "r_unquoted.txt",
                            "excel_accounting.csv",
                            "arcgis.csv"};
  const char *rejected[][2] = {{"pandas_margins.csv", "row of totals"},
                               {"pandas_two_headers.csv", IO_OPTION_HEADER_LINES},
                               {"pandas_records.json", "JSON"},
                               {"pandas_table.html", "HTML"}};
  table table;
  for (int i = 0; i < COUNT_OF(readable); i++) {
    assert_ok(
        load_file(arena_format(test_arena, FIXTURES "/exports/%s", readable[i]), DEFAULTS, &table));
    if (strcmp(format_table(&table), "x,y: 1.5 20; 3 1200; -5 0; 8.25 7") != 0)
      fail_msg("%s reads as '%s'", readable[i], format_table(&table));
  }
  for (int i = 0; i < COUNT_OF(rejected); i++)
    assert_rejected(load_file(arena_format(test_arena, FIXTURES "/exports/%s", rejected[i][0]),
                              DEFAULTS, &table),
                    rejected[i][1]);
  assert_ok(load_file(FIXTURES "/exports/pandas_pivot.csv", DEFAULTS, &table));
  assert_string_equal(format_table(&table), "1,2,3: 20 40 60; 1200 2400 3600; 0 0 0; 7 14 21");
}

static void append_file_bytes(const char *path, const void *bytes, size_t count) {
  FILE *file = fopen(path, "ab");
  assert_int_equal(fwrite(bytes, 1, count, file), count);
  fclose(file);
}

TEST(test_every_gzip_member_is_checked) {
  char member[64];
  table table;
  write_file_text("a.gz", "5,2\n");
  FILE *file = fopen("a.gz", "rb");
  size_t size = fread(member, 1, sizeof member, file);
  fclose(file);
  append_file_bytes("a.gz", member, size);
  append_file_bytes("a.gz", "\0\0\0", 3);
  assert_ok(load_file("a.gz", DEFAULTS, &table));
  assert_string_equal(format_table(&table), "0,1: 5 2; 5 2");
  member[0] = 'x';
  append_file_bytes("a.gz", member, size);
  assert_rejected(load_file("a.gz", DEFAULTS, &table), "gzip data is corrupt");
}

TEST(test_fbin_may_start_like_gzip) {
  const int row_counts[] = {35615, 101151, 559903};
  for (int i = 0; i < COUNT_OF(row_counts); i++) {
    unsigned char header[8] = {0x1F, 0x8B, (unsigned char)(row_counts[i] >> 16), 0, 1};
    table table;
    write_file_bytes("a.fbin", header, sizeof header);
    assert_int_equal(truncate("a.fbin", 8 + 4 * (off_t)row_counts[i]), 0);
    assert_ok(load_file("a.fbin", DEFAULTS, &table));
    assert_int_equal(table.row_count, row_counts[i]);
  }
}

TEST(test_too_many_rows_are_rejected_from_the_header) {
  table table;
  write_file_bytes("a.npy", "\x93NUMPY\1\0\x76\0", 10);
  append_file_bytes(
      "a.npy",
      arena_format(test_arena, "%-117s\n",
                   "{'descr': '|u1', 'fortran_order': False, 'shape': (17179869185,), }"),
      118);
  assert_int_equal(truncate("a.npy", 128 + 17179869185), 0);
  assert_rejected(load_file("a.npy", DEFAULTS, &table),
                  "17179869185 rows; the limit is 17179869184");
}

TEST(test_output_extension_is_honored_or_rejected) {
  error_state *error_state = test_arena->error_state;
  assert_rejected(check_output_extension(error_state, "-o", "out.xlsx", CONTENT_TABLE),
                  ".xlsx format");
  assert_rejected(check_output_extension(error_state, "-o", "out.NPY.gz", CONTENT_TABLE),
                  ".npy format");
  assert_rejected(check_output_extension(error_state, "-o", "c.parquet", CONTENT_CENTERS),
                  ".parquet format");
  assert_rejected(check_output_extension(error_state, "-o", "l.fbin", CONTENT_COLUMN),
                  ".fbin format");
  assert_ok(check_output_extension(error_state, "-o", "c.fbin", CONTENT_CENTERS));
  assert_ok(check_output_extension(error_state, "-o", "run.labels", CONTENT_COLUMN));
  table table;
  output_set *set = NULL;
  assert_ok(load_text("x,y\n1,2\n", DEFAULTS, &table));
  output *output = open_output(&set, "c.tsv");
  assert_rejected(check_labelled_table(output, &table, &(added_columns){.names = {"cluster"}}),
                  "not a tab");
  assert_ok(write_centers(output, &table.report->columns, CENTRIK_FLOAT64, (double[]){1, 2}, 1));
  assert_ok(output_set_commit(set, false));
  assert_string_equal(read_file_text("c.tsv"), "x\ty\n1.0\t2.0\n");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      IN_TEMPORARY_DIRECTORY(test_numeric_header_is_judged_by_the_rows_below),
      IN_TEMPORARY_DIRECTORY(test_numeric_header_may_be_unordered),
      IN_TEMPORARY_DIRECTORY(test_point_may_group_thousands),
      IN_TEMPORARY_DIRECTORY(test_first_separator_may_follow_the_sample),
      IN_TEMPORARY_DIRECTORY(test_model_dialect_decides_an_ambiguous_file),
      IN_TEMPORARY_DIRECTORY(test_first_file_decides_an_ambiguous_later_one),
      IN_TEMPORARY_DIRECTORY(test_total_row_is_found_by_its_values),
      IN_TEMPORARY_DIRECTORY(test_total_row_is_found_at_any_shape),
      IN_TEMPORARY_DIRECTORY(test_unbalanced_quotes_lose_no_row),
      IN_TEMPORARY_DIRECTORY(test_identifier_needs_its_name_and_its_values),
      IN_TEMPORARY_DIRECTORY(test_known_formats_are_read_or_named),
      IN_TEMPORARY_DIRECTORY(test_units_and_placeholders_are_not_values),
      IN_TEMPORARY_DIRECTORY(test_exports_are_read_or_rejected),
      IN_TEMPORARY_DIRECTORY(test_every_gzip_member_is_checked),
      IN_TEMPORARY_DIRECTORY(test_fbin_may_start_like_gzip),
      IN_TEMPORARY_DIRECTORY(test_too_many_rows_are_rejected_from_the_header),
      IN_TEMPORARY_DIRECTORY(test_output_extension_is_honored_or_rejected)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
