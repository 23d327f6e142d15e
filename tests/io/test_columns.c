#include "support.h"

#define PEOPLE "name,x,w,y\nann,1,2,3\nbob,NA,1,1\n\"cy, jr\",4,0,6\n"

TEST(test_identifiers_labels_and_text_are_excluded) {
  table table;
  assert_ok(load_text(
      "Unnamed: 0,CUSTOMERID,OrderLineID,citric acid,GRID,Class,city,gap,y\n0,1,2,3,4,5,a,,6\n",
      DEFAULTS, &table));
  assert_string_equal(format_table(&table), "citric acid,GRID,y: 3 4 6");
  const char *reasons[] = {"identifier", "identifier", "identifier", "labels", "text", "empty"};
  assert_int_equal(table.report->excluded_column_count, COUNT_OF(reasons));
  for (int i = 0; i < COUNT_OF(reasons); i++)
    assert_string_equal(table.report->excluded_columns[i].reason, reasons[i]);
}

TEST(test_columns_are_selected_by_name_then_number) {
  assert_reads("order_id,paid\n1,2\n", DEFAULTS, "paid: 2");
  const char *text = "id,0,b,c\n1,2,3,4\n";
  assert_reads(text, WITH(.header = HEADER_YES, .columns = "c, id,0"), "c,id,0: 4 1 2");
  assert_reads(text, WITH(.columns = "1-3", .exclude = "b"), "0,c: 2 4");
  assert_text_rejected(text, WITH(.columns = "d"), "no column 'd'; it has id, 0, b, c");
  assert_text_rejected(text, WITH(.columns = "b,2"), "'b' twice");
  assert_text_rejected("a,a\n1,2\n", WITH(.columns = "a"), "several columns");
}

TEST(test_missing_values_follow_the_rule) {
  table table;
  assert_text_rejected(PEOPLE, DEFAULTS,
                       "1 of 3 rows have a missing value (x: 1), which is over 10%");
  assert_text_rejected(PEOPLE, WITH(.missing = MISSING_ERROR), "line 3, column 1 ('x')");
  assert_ok(load_text("x\n1\n2\n3\n4\n5\n6\n7\n8\n?\n9\n", DEFAULTS, &table));
  assert_int_equal(table_get_kept_row(&table, 8), -1);
  assert_int_equal(table_get_kept_row(&table, 9), 8);
  assert_int_equal(table_get_file_row(&table, 8), 9);
  assert_ok(
      load_text("0,0\n0,3\n", WITH(.kind = TABLE_UNIT_VECTORS, .missing = MISSING_SKIP), &table));
  assert_contains(table.report->skipped_note, "all zeros: 1");
}

TEST(test_weights_come_from_a_column_or_a_file) {
  table table;
  assert_ok(load_text(PEOPLE, WITH(.weights = "w", .missing = MISSING_SKIP), &table));
  assert_string_equal(format_table(&table), "x,y: 1 3; 4 6");
  assert_true(table.weights[0] == 2 && table.weights[1] == 0);
  write_file_text("w.txt", "7\n8\n0.1\n");
  assert_ok(load_text(PEOPLE, WITH(.weights = "w.txt", .missing = MISSING_SKIP), &table));
  assert_true(table.weights[0] == 7 && table.weights[1] == 0.1);
  assert_text_rejected("1\n2\n", WITH(.weights = "w.txt"), "3 values for 2 rows");
  assert_text_rejected("x,w\n1,-2\n", WITH(.weights = "w"),
                       "line 2, column 1 ('w'): the weight is negative");
  assert_text_rejected("x,w\n1,2\n", WITH(.weights = "v"), "no column 'v'");
}

TEST(test_rows_are_found_by_number_or_id) {
  table table;
  centrik_row_list rows;
  assert_ok(load_text(PEOPLE, WITH(.missing = MISSING_SKIP), &table));
  assert_ok(table_find_rows(test_arena, &table, "--keep", "2, 0", &rows));
  assert_true(rows.count == 2 && rows.rows[0] == 1 && rows.rows[1] == 0);
  assert_rejected(table_find_rows(test_arena, &table, "--keep", "1", &rows), "row 1 is skipped");
  assert_rejected(table_find_rows(test_arena, &table, "--keep", "3", &rows), "0 to 2");
  assert_rejected(table_find_rows(test_arena, &table, "--keep", "ann", &rows), IO_OPTION_ID);
  assert_ok(load_text(PEOPLE "dee,1,1,1\ndee,2,2,2\n", WITH(.id = "name", .missing = MISSING_SKIP),
                      &table));
  write_file_text("rows", "\"cy, jr\"\r\nann\r\n");
  assert_ok(table_find_rows(test_arena, &table, "--keep", "@rows", &rows));
  assert_true(rows.count == 2 && rows.rows[0] == 1 && rows.rows[1] == 0);
  assert_rejected(table_find_rows(test_arena, &table, "--keep", "dee", &rows), "several rows");
}

TEST(test_labels_are_numbers_or_text) {
  table table;
  labelling labelling;
  assert_ok(load_text(PEOPLE "dee,1,1,1\n", WITH(.missing = MISSING_SKIP), &table));
  const char *files[] = {"10\n5\n2.0\n-1\n", "kind\nb c\nz\na\nNA\n",
                         "x;cluster\n1,5;1\n2;-1\n3;0\n4;-1\n"};
  const int32_t expected[][3] = {{1, 0, -1}, {0, 1, -1}, {1, 0, -1}};
  for (int i = 0; i < COUNT_OF(files); i++) {
    write_file_text("labels", files[i]);
    assert_ok(table_load_labels(test_arena, &table, "labels", &labelling));
    assert_int_equal(labelling.count, 2);
    assert_memory_equal(labelling.labels, expected[i], sizeof expected[i]);
  }
  write_file_text("labels", "1\n2\n1\n2\n1\n");
  assert_rejected(table_load_labels(test_arena, &table, "labels", &labelling),
                  "5 labels for 4 rows");
}

TEST(test_coordinates_are_found_and_checked) {
  table_options options = {.kind = TABLE_COORDINATES};
  assert_reads("population,LON,pickup_latitude\n5,170,60\n", options,
               "pickup_latitude,LON: 60 170");
  assert_text_rejected("0,0\n91,0\n", options, "line 2, column 0: the latitude is past 90");
  assert_text_rejected("a,b,c\n1,2,3\n", options, IO_OPTION_COLUMNS);
}

TEST(test_required_columns_are_matched) {
  column_set named = {(const char *const[]){"y", "x"}, 2, true, 4};
  assert_reads("x,extra,y\n1,2,3\n", WITH(.required_columns = &named), "y,x: 3 1");
  assert_reads("1,5\n", WITH(.required_columns = &named), "0,1: 1 5");
  assert_text_rejected("x,z\n1,2\n", WITH(.required_columns = &named), "no column 'y'");
  column_set numbered = {(const char *const[]){"2", "0"}, 2, false, 3};
  assert_reads("4,5,6\n", WITH(.required_columns = &numbered), "2,0: 6 4");
  assert_text_rejected("4,5,6,7\n", WITH(.required_columns = &numbered),
                       "4 numeric columns, but the centers have 2");
}

TEST(test_matrix_keeps_every_column) {
  table table;
  table_options options = {.kind = TABLE_MATRIX};
  assert_reads("0,1,2\n1,0,1\n2,1,0\n", options, "0,1,2: 0 1 2; 1 0 1; 2 1 0");
  assert_reads("0,1\n0,4\n4,0\n", options, "0,1: 0 4; 4 0");
  assert_reads(",7,9\n7,0,4\n9,4,0\n", options, "7,9: 0 4; 4 0");
  assert_ok(load_text(",Enid,ID\nEnid,0,4\nID,4,0\n", options, &table));
  assert_string_equal(format_table(&table), "Enid,ID: 0 4; 4 0");
  assert_string_equal(table.ids[1], "ID");
  assert_ok(load_text("1\n2\n3\n4\n5\n6\n", options, &table));
  assert_true(table.is_condensed && table.row_count == 4);
  assert_text_rejected("0,3\n-1,0\n", options, "line 2, column 0: the value is negative");
  assert_text_rejected("0,3\nNA,0\n", options, "missing");
}

TEST(test_nodes_are_numbered_by_value_or_first_appearance) {
  table table;
  table_options options = {.kind = TABLE_EDGES};
  assert_ok(load_text("10 2 0.5\n1.0 2 7\n", options, &table));
  assert_string_equal(format_table(&table), "0,1,2: 2 1 0.5; 0 1 7");
  assert_true(table.row_count == 3 && strcmp(table.ids[0], "1") == 0);
  assert_reads("0,1,2\n1,2,5\n", options, "0,1,2: 0 1 2; 1 2 5");
  assert_reads("from,to,km\nOslo,Bern,9\nBern,New York,4\n", options, "from,to,km: 0 1 9; 1 2 4");
  assert_text_rejected("1,2\n3,4\n", options, "from, to and length");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      IN_TEMPORARY_DIRECTORY(test_identifiers_labels_and_text_are_excluded),
      IN_TEMPORARY_DIRECTORY(test_columns_are_selected_by_name_then_number),
      IN_TEMPORARY_DIRECTORY(test_missing_values_follow_the_rule),
      IN_TEMPORARY_DIRECTORY(test_weights_come_from_a_column_or_a_file),
      IN_TEMPORARY_DIRECTORY(test_rows_are_found_by_number_or_id),
      IN_TEMPORARY_DIRECTORY(test_labels_are_numbers_or_text),
      IN_TEMPORARY_DIRECTORY(test_coordinates_are_found_and_checked),
      IN_TEMPORARY_DIRECTORY(test_required_columns_are_matched),
      IN_TEMPORARY_DIRECTORY(test_matrix_keeps_every_column),
      IN_TEMPORARY_DIRECTORY(test_nodes_are_numbered_by_value_or_first_appearance)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
