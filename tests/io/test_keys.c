/* Side files, edge lists and cost matrices are matched by their ids and names. */
#include "io/table/coordinates.h"
#include "io/table/costs/sites.h"
#include "support.h"

#define NAMED_ROWS "name,x\nA,0\nB,1\nC,10\nD,11\n"
#define MATRIX WITH(.kind = TABLE_MATRIX)
#define EDGES WITH(.kind = TABLE_EDGES)

static const char *append_weights(const char *text, const double *weights, int64_t count) {
  for (int64_t i = 0; i < count; i++)
    text = arena_format(test_arena, "%s%s%g", text, *text ? " " : "", weights[i]);
  return text;
}

/* Checks the loader and, for points, the reader's blocks too. */
static void assert_weights(const char *text, table_options options, const char *weights,
                           const char *expected) {
  table table;
  options.weights = "w.csv";
  write_file_text("w.csv", weights);
  assert_ok(load_text(text, options, &table));
  assert_string_equal(append_weights("", table.weights, table.row_count), expected);
  if (options.kind != TABLE_POINTS) return;
  reader *reader = NULL;
  const row_block *block = NULL;
  const char *actual = "";
  options.paths = (const char *[]){"in.csv"};
  options.path_count = 1;
  assert_ok(reader_open(test_arena, &options, &reader));
  do {
    assert_ok(reader_read_block(reader, &block));
    if (block) actual = append_weights(actual, block->weights, block->matrix.rows);
  } while (block);
  assert_string_equal(actual, expected);
}

TEST(test_weights_are_joined_by_id) {
  const char *files[] = {"name,weight\nD,4\nC,3\nB,2\nA,1\n", "weight,name\n2,B\n1,A\n4,D\n3,C\n",
                         "D,4\nC,3\nB,2\nA,1\n", ",w\nD,4\nC,3\nB,2\nA,1\n",
                         ",name,w\n0,D,4\n1,C,3\n2,B,2\n3,A,1\n"};
  for (int i = 0; i < COUNT_OF(files); i++) {
    assert_weights(NAMED_ROWS, WITH(.id = "name"), files[i], "1 2 3 4");
    assert_weights(NAMED_ROWS, DEFAULTS, files[i], "1 2 3 4");
  }
  assert_weights("store,x\n7,0\n9,1\n", WITH(.id = "store"), "w,store\n2,9.0\n1,7.0\n", "1 2");
  assert_weights("city,name,x\nu,A,0\nu,B,1\n", DEFAULTS, "name,w\nB,2\nA,1\n", "1 2");
  assert_weights(",x\n1,5\n0,6\n", DEFAULTS, ",w\n0,1\n1,2\n", "2 1");
  table_options skipping = {.id = "name", .missing = MISSING_SKIP};
  assert_weights("name,x\nA,NA\nB,1\nC,2\n", skipping, "name,w\nC,3\nB,2\nA,1\n", "2 3");
  assert_weights("name,x\nA,NA\nB,1\nC,2\n", skipping, "name,w\nC,3\nB,2\n", "2 3");
}

TEST(test_weights_without_other_ids_match_by_position) {
  assert_weights("name,x\nA,0\nB,1\nA,2\n", WITH(.id = "name"), "name,w\nA,1\nB,2\nA,3\n", "1 2 3");
  assert_weights("id,x\n2,0\n1,1\n", WITH(.id = "id"), "\"\",\"w\"\n\"1\",5\n\"2\",6\n", "5 6");
  assert_weights(NAMED_ROWS, WITH(.id = "name"), ",w\n5,1\n9,2\n7,3\n8,4\n", "1 2 3 4");
  assert_weights("kind,x\nu,0\nv,1\n", DEFAULTS, "name,w\nB,2\nA,1\n", "2 1");
  table table;
  assert_ok(load_text("x\n0\n1\n", WITH(.weights = "w.csv"), &table));
  assert_contains(table.report->notes[0], "matched by position");
}

TEST(test_missing_extra_and_repeated_ids_are_rejected) {
  const char *cases[][3] = {
      {NAMED_ROWS, "D,1\nC,1\nB,1\nZ,1\n", "no value for the id 'A'"},
      {NAMED_ROWS, "A,1\nB,1\nC,1\n", "no value for the id 'D'"},
      {NAMED_ROWS, "A,1\nB,1\nC,1\nD,1\nZ,1\n", "no row has the id 'Z'"},
      {NAMED_ROWS, "A,1\nB,1\nC,1\nD,1\nB,1\n", "several values for the id 'B'"},
      {"name,x\nA,0\nB,1\nA,2\n", "B,1\nA,1\n", "rows have the id 'A'"}};
  for (int i = 0; i < COUNT_OF(cases); i++) {
    write_file_text("w.csv", cases[i][1]);
    assert_text_rejected(cases[i][0], WITH(.id = "name", .weights = "w.csv"), cases[i][2]);
  }
}

TEST(test_any_permutation_of_weights_gives_the_same_join) {
  enum { ROW_COUNT = 40 };
  uint64_t random = 1;
  for (int trial = 0; trial < 10; trial++) {
    int order[ROW_COUNT] = {0};
    const char *rows = "id,x\n", *weights = "id,w\n", *expected = "";
    for (int i = 0; i < ROW_COUNT; i++) {
      int other = (int)(generate_random(&random) % (uint64_t)(i + 1));
      order[i] = order[other];
      order[other] = i;
    }
    for (int i = 0; i < ROW_COUNT; i++) {
      bool is_skipped = generate_random(&random) % 4 == 0;
      rows = arena_format(test_arena, "%sr%d,%s\n", rows, i, is_skipped ? "NA" : "1");
      weights = arena_format(test_arena, "%sr%d,%d\n", weights, order[i], order[i]);
      expected = append_weights(expected, &(double){i}, !is_skipped);
    }
    assert_weights(rows, WITH(.id = "id", .missing = MISSING_SKIP), weights, expected);
  }
}

TEST(test_weights_of_nodes_and_matrix_rows_are_joined) {
  assert_weights("b,a,1\na,c,1\n", EDGES, "node,w\na,1\nb,2\nc,3\n", "2 1 3");
  assert_weights("1,2,1\n2,3,1\n", EDGES, "node,w\n3,30\n1,10\n2,20\n", "10 20 30");
  assert_weights("1,2,1\n2,3,1\n", EDGES, ",w\n0,10\n1,20\n2,30\n", "10 20 30");
  assert_weights(",a,b\na,0,4\nb,4,0\n", MATRIX, "name,w\nb,2\na,1\n", "1 2");
  assert_weights("a,b\n0,4\n4,0\n", MATRIX, "name,w\nb,2\na,1\n", "1 2");
  assert_weights("zone,n,s\n7,1,4\n9,4,2\n", MATRIX, "zone,w\n9,2\n7,1\n", "1 2");
  assert_weights("from,to,cost\na,b,4\nb,a,5\n", MATRIX, "name,w\nb,2\na,1\n", "1 2");
}

static centrik_status load_labels(const char *text, table_options options, const char *labels,
                                  labelling *labelling) {
  table table;
  column_set columns;
  write_file_text("labels", labels);
  assert_ok(read_label_columns(test_arena, "labels", &columns));
  options.side_columns = &columns;
  assert_ok(load_text(text, options, &table));
  return table_load_labels(test_arena, &table, "labels", labelling);
}

TEST(test_labels_are_joined_by_id) {
  const int32_t expected[] = {0, 0, 1, 1};
  labelling labelling;
  const char *files[] = {"name,cluster\nC,1\nA,0\nD,1\nB,0\n", "D,1\nA,0\nC,1\nB,0\n",
                         "x;cluster;name\n10;1;C\n0;0;A\n11;1;D\n1;0;B\n",
                         "group,name\n1,C\n0,A\n1,D\n0,B\n", "x,cluster\n0,0\n1,0\n10,1\n11,1\n"};
  for (int i = 0; i < 2 * COUNT_OF(files); i++) {
    assert_ok(load_labels(NAMED_ROWS, WITH(.id = i % 2 ? "name" : NULL), files[i / 2], &labelling));
    assert_memory_equal(labelling.labels, expected, sizeof expected);
  }
  assert_ok(load_labels("=a,b,1\nb,c,1\nc,d,1\n", EDGES, "node,cluster\nd,1\n'=a,0\nc,1\nb,0\n",
                        &labelling));
  assert_memory_equal(labelling.labels, expected, sizeof expected);
  assert_rejected(
      load_labels(NAMED_ROWS, DEFAULTS, "name,cluster\nC,1\nA,0\nD,1\nZ,0\n", &labelling),
      "no label for the id 'B'");
  assert_rejected(load_labels(NAMED_ROWS, DEFAULTS, "1,5\n2,5\n3,6\n4,6\n", &labelling),
                  "none is named cluster");
}

TEST(test_header_of_labels_is_never_a_label) {
  labelling labelling;
  const char *files[] = {"cluster\n0\n0\n1\n", "tier\n0\n0\n1\n", "class\na\na\nb\n",
                         "x,label\n1,0\n2,0\n3,1\n"};
  for (int i = 0; i < COUNT_OF(files); i++)
    assert_rejected(load_labels("0\n1\n5\n9\n", DEFAULTS, files[i], &labelling),
                    "3 labels for 4 rows");
  assert_ok(load_labels(NAMED_ROWS, DEFAULTS, "first class\nb\nb\nc\n", &labelling));
  assert_int_equal(labelling.count, 3);
}

TEST(test_escaped_center_ids_read_back) {
  table table;
  output_set *set = NULL;
  centrik_row_list rows;
  assert_ok(load_text("name,x\n'@b,0\n=a,1\n", WITH(.id = "name"), &table));
  assert_ok(write_center_rows(open_output(&set, "c.csv"), (int64_t[]){0, 1}, table.ids, 2));
  assert_ok(output_set_commit(set, false));
  assert_string_equal(read_file_text("c.csv"), "'@b\n'=a\n");
  assert_ok(table_find_rows(test_arena, &table, "--keep", "@c.csv", &rows));
  assert_true(rows.count == 2 && rows.rows[0] == 0 && rows.rows[1] == 1);
}

TEST(test_edge_columns_are_found_by_name_or_type) {
  const char *headers[][2] = {{"km,from,to", "from,to,km"},
                              {"length,source,target", "source,target,length"},
                              {"weight,u,v", "u,v,weight"}};
  for (int i = 0; i < COUNT_OF(headers); i++) {
    assert_reads(arena_format(test_arena, "%s\n7,1,2\n9,2,3\n5,3,4\n", headers[i][0]), EDGES,
                 arena_format(test_arena, "%s: 0 1 7; 1 2 9; 2 3 5", headers[i][1]));
  }
  assert_reads("a,7,b\nb,9,c\n", EDGES, "0,2,1: 0 1 7; 1 2 9");
  assert_reads("road,from,to,km\nA1,1,2,7\n", EDGES, "from,to,km: 0 1 7");
  assert_reads("time,b,c\n1,2,7\n", WITH(.kind = TABLE_EDGES, .columns = "0-2"), "time,b,c: 0 1 7");
  assert_text_rejected("lanes,from,to,km\n2,1,2,7\n", EDGES, IO_OPTION_COLUMNS);
}

TEST(test_numeric_row_names_are_not_a_site) {
  assert_reads("zone,north,south\n1,10,40\n2,12,38\n3,45,11\n", MATRIX,
               "north,south: 10 40; 12 38; 45 11");
  assert_reads("stop,101,205\n101,0,4\n205,4,0\n", MATRIX, "101,205: 0 4; 4 0");
  assert_reads("1,0,4,6\n2,4,0,5\n3,6,5,0\n", MATRIX, "1,2,3: 0 4 6; 4 0 5; 6 5 0");
  const char *doubtful = "east,north,south\n1,10,40\n2,12,38\n3,45,11\n";
  assert_text_rejected(doubtful, MATRIX, IO_OPTION_ID);
  assert_reads(doubtful, WITH(.kind = TABLE_MATRIX, .columns = "0-2"),
               "east,north,south: 1 10 40; 2 12 38; 3 45 11");
  column_set two_sites = {(const char *const[]){"0", "1"}, 2, false, 2};
  assert_reads(doubtful, WITH(.kind = TABLE_MATRIX, .required_columns = &two_sites),
               "north,south: 10 40; 12 38; 45 11");
  assert_reads("a,b,c\n0,1,2\n1,0,1\n2,1,0\n", MATRIX, "a,b,c: 0 1 2; 1 0 1; 2 1 0");
}

TEST(test_long_table_becomes_a_matrix) {
  const char *cases[][2] = {
      {"origin,destination,cost\n1,1,0\n1,2,1\n2,1,3\n2,2,0\n", "1,2: 0 1; 3 0"},
      {"cost,to,from\n1,2,1\n3,1,2\n", "1,2: 0 1; 3 0"},
      {"2,2,0\n1,2,1\n2,1,3\n1,1,0\n", "1,2: 0 1; 3 0"},
      {"a,b,1\na,c,2\nb,c,3\n", "a,b,c: 0 1 2; 1 0 3; 2 3 0"},
      {"depot,shop,km\nn,x,1\nn,y,2\nn,z,3\ns,z,6\ns,y,5\ns,x,4\n", "n,s: 1 4; 2 5; 3 6"},
      {"customer_id,depot_id,km\n7,1,1\n7,2,2\n8,1,3\n8,2,4\n", "1,2: 1 2; 3 4"},
      {"1,2,5\n2,1,5\n1,2,7\n2,2,0\n", "0,1,2: 1 2 5; 2 1 5; 1 2 7; 2 2 0"}};
  for (int i = 0; i < COUNT_OF(cases); i++) assert_reads(cases[i][0], MATRIX, cases[i][1]);
  assert_text_rejected("from,to,km\na,b,1\nb,a,1\na,c,2\nb,c,3\n", MATRIX,
                       "none for row 'c' and site 'a'; give inf");
  assert_text_rejected("from,to,km\na,b,1\nb,a,1\na,b,2\n", MATRIX,
                       "several for row 'a' and site 'b'");
  column_set sites = {(const char *const[]){"s", "n"}, 2, true, 2};
  table_options predicting = {.kind = TABLE_MATRIX, .required_columns = &sites};
  assert_reads("from,to,km\nx,n,1\nx,e,7\nx,s,2\n", predicting, "s,n: 2 1");
  assert_text_rejected("from,to,km\nx,n,1\nx,e,7\n", predicting, "lacks the model's site 's'");
}

static centrik_status load_aligned(const char *text, table *table) {
  assert_ok(load_text(text, MATRIX, table));
  return table_align_sites(test_arena, table);
}

TEST(test_matrix_columns_are_aligned_with_its_rows) {
  table table;
  assert_ok(load_aligned(",c,a,b\na,2,0,1\nb,3,1,0\nc,0,2,3\n", &table));
  assert_string_equal(format_table(&table), "a,b,c: 0 1 2; 1 0 3; 2 3 0");
  assert_string_equal(table.site_ids[0], "a");
  assert_ok(load_aligned(",z,a\na,2,0\nb,3,1\n", &table));
  assert_string_equal(format_table(&table), "z,a: 2 0; 3 1");
  assert_ok(load_aligned(",1,0\n0,0,4\n1,5,0\n", &table));
  assert_string_equal(format_table(&table), "1,0: 0 4; 5 0");
  assert_rejected(load_aligned(",a,a,b\na,0,1,2\nb,1,0,3\na,2,3,0\n", &table), "named 'a'");
}

static void assert_coordinates(const char *text, bool expected_detection, const char *expected) {
  table table;
  bool is_detected = false;
  assert_ok(load_text(text, DEFAULTS, &table));
  assert_ok(table_detect_coordinates(test_arena, &table, &is_detected));
  assert_int_equal(is_detected, expected_detection);
  assert_string_equal(format_table(&table), expected);
}

TEST(test_coordinates_need_names_and_degrees) {
  assert_coordinates("name,lon,lat\na,170,60\n", true, "lat,lon: 60 170");
  assert_coordinates("lon,lat\n170,60\n0,91\n", false, "lon,lat: 170 60; 0 91");
  assert_coordinates("lat,lon,z\n1,2,3\n", false, "lat,lon,z: 1 2 3");
  assert_coordinates("lat_rad,lon_rad\n1,2\n", false, "lat_rad,lon_rad: 1 2");
  column_set numbered = {(const char *const[]){"0", "1"}, 2, false, 2};
  assert_reads("lon,lat\n170,60\n", WITH(.kind = TABLE_COORDINATES, .required_columns = &numbered),
               "lat,lon: 60 170");
}

TEST(test_spilled_coordinates_are_checked_and_reordered) {
  enum { ROW_COUNT = 300000 };
  for (int last_latitude = 90; last_latitude <= 91; last_latitude++) {
    FILE *file = fopen("in.csv", "w");
    fputs("lon,lat\n", file);
    for (int row = 1; row < ROW_COUNT; row++) fputs("170,6\n", file);
    fprintf(file, "5,%d\n", last_latitude);
    fclose(file);
    table table;
    bool is_detected = false;
    assert_ok(load_file("in.csv", DEFAULTS, &table));
    assert_null(table.matrix.values);
    assert_ok(table_detect_coordinates(test_arena, &table, &is_detected));
    assert_int_equal(is_detected, last_latitude == 90);
    assert_true(get_values(&table.matrix)[2 * ROW_COUNT - 2] == (is_detected ? 90 : 5));
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      IN_TEMPORARY_DIRECTORY(test_weights_are_joined_by_id),
      IN_TEMPORARY_DIRECTORY(test_weights_without_other_ids_match_by_position),
      IN_TEMPORARY_DIRECTORY(test_missing_extra_and_repeated_ids_are_rejected),
      IN_TEMPORARY_DIRECTORY(test_any_permutation_of_weights_gives_the_same_join),
      IN_TEMPORARY_DIRECTORY(test_weights_of_nodes_and_matrix_rows_are_joined),
      IN_TEMPORARY_DIRECTORY(test_labels_are_joined_by_id),
      IN_TEMPORARY_DIRECTORY(test_header_of_labels_is_never_a_label),
      IN_TEMPORARY_DIRECTORY(test_escaped_center_ids_read_back),
      IN_TEMPORARY_DIRECTORY(test_edge_columns_are_found_by_name_or_type),
      IN_TEMPORARY_DIRECTORY(test_numeric_row_names_are_not_a_site),
      IN_TEMPORARY_DIRECTORY(test_long_table_becomes_a_matrix),
      IN_TEMPORARY_DIRECTORY(test_matrix_columns_are_aligned_with_its_rows),
      IN_TEMPORARY_DIRECTORY(test_coordinates_need_names_and_degrees),
      IN_TEMPORARY_DIRECTORY(test_spilled_coordinates_are_checked_and_reordered)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
