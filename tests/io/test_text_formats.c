/* ARFF, TSPLIB, ASCII PLY and word2vec text. */
#include "support.h"

#define ARFF_HEADER                                                                                \
  "% comment\n@RELATION 'a b'\n@attribute 'x y' NUMERIC % cm\n@attribute kind{'p q', r}\n"         \
  "@ATTRIBUTE\tn integer\n\n@data\n"
#define TSPLIB_HEADER "NAME : a\nDIMENSION: 2\nEDGE_WEIGHT_TYPE : EUC_2D\nNODE_COORD_SECTION\n"
#define PLY_HEADER                                                                                 \
  "ply\r\nformat ascii 1.0\r\ncomment a\r\nelement camera 1\r\nproperty float f\r\n"               \
  "element vertex 2\r\nproperty float x\r\nproperty list uchar int l\r\nproperty uchar red\r\n"    \
  "element face 1\r\nproperty list uchar int vertex_indices\r\nend_header\r\n35\r\n"

TEST(test_arff_rows_may_be_dense_or_sparse) {
  const char *text = ARFF_HEADER "1.5, 'it\\'s, ok' ,2 % note\r\n% skipped\n'3',?,4\n?,r,0\n"
                                 "{2 7}\n{0 -1, 1 r}\n5\tr\t6";
  table_options options = {.missing = MISSING_SKIP};
  assert_reads(text, options, "x y,n: 1.5 2; 3 4; 0 7; -1 0; 5 6");
  table table;
  options.id = "kind";
  assert_ok(load_text(text, options, &table));
  const char *expected[] = {"it's, ok", "", "p q", "r", "r"};
  for (int i = 0; i < COUNT_OF(expected); i++) assert_string_equal(table.ids[i], expected[i]);
}

TEST(test_tsplib_nodes_are_rows) {
  assert_reads(TSPLIB_HEADER " 1 4.0e+03 2\n2 5 6\nEOF\n", DEFAULTS, "x,y: 4000 2; 5 6");
  assert_reads(TSPLIB_HEADER "1 1 2 3\n2 4 5 6\nDEMAND_SECTION\n1 0\n", DEFAULTS,
               "x,y,z: 1 2 3; 4 5 6");
  assert_reads("EDGE_WEIGHT_TYPE: GEO\nNODE_COORD_SECTION\n1 10.30 -20.45\n", DEFAULTS,
               "latitude,longitude: 10.5 -20.75");
}

TEST(test_ply_vertices_have_their_declared_types) {
  const char *text = PLY_HEADER "0.1 2 7 7 255\r\n2 0 3\r\n3 0 1 0\r\n";
  table table;
  assert_reads(text, DEFAULTS, "x,red: 0.10000000149 255; 2 3");
  assert_ok(load_text(text, DEFAULTS, &table));
  assert_int_equal(table.matrix.type, CENTRIK_FLOAT32);
  assert_ok(load_text(text, WITH(.columns = "red"), &table));
  assert_int_equal(table.matrix.type, CENTRIK_UINT8);
}

TEST(test_truncated_and_malformed_files_are_rejected) {
  const char *cases[][2] = {
      {"@relation a\n@attribute x real\n", "truncated before @data"},
      {"@relation a\n@data\n1\n", "no @attribute"},
      {ARFF_HEADER "1,r,2\n1,r", "in.csv, line 9: the row has too few values"},
      {ARFF_HEADER "1,r,2,3\n", "more values"},
      {ARFF_HEADER "1,r,2,{5}\n", "instance weights"},
      {ARFF_HEADER "1,'r,2\n", "never closed"},
      {ARFF_HEADER "1x,r,2\n", "'1x' is not a number"},
      {ARFF_HEADER "{3 1}\n", "attribute index"},
      {ARFF_HEADER "{0 1\n", "attribute index or }"},
      {TSPLIB_HEADER "1 2 3\n", "truncated: it has 1 nodes"},
      {TSPLIB_HEADER "1 2 3\n2 4\n", "line 6: the row has too few values"},
      {TSPLIB_HEADER "1 2 3\n2 4 5\n3 6 7\nEOF\n", "longer than"},
      {"ply\nformat ascii 1.0\nelement vertex 1\n", "header is truncated"},
      {"ply\nformat ascii 1.0\nend_header\n", "no PLY element 'vertex'"},
      {"ply\nformat binary_big_endian 1.0\nelement vertex 99999999999999\nproperty char x\n"
       "end_header\nab",
       "truncated in vertex 2 of"},
      {PLY_HEADER "1 0 1\n", "truncated in vertex 1 of 2"},
      {PLY_HEADER "1 0 1\n2 0 2\n", "truncated in face 0 of 1"},
      {PLY_HEADER "1 0 1\n2 0 256\n0\n", "line 15: 256 is not a value"},
      {PLY_HEADER "1 0 1\n2 0 2\n0\n0\n", "longer than"}};
  for (int i = 0; i < COUNT_OF(cases); i++)
    assert_text_rejected(cases[i][0], DEFAULTS, cases[i][1]);
}

TEST(test_word_vectors_may_have_any_word) {
  assert_reads("7 2\n</s> 0.5 1 \n\" 2 3 \n# 4 5 \n1 6 7 \n\"a 8 9 \nnan 1 2 \nTotal 3 4 \n",
               DEFAULTS, "1,2: 0.5 1; 2 3; 4 5; 6 7; 8 9; 1 2; 3 4");
  assert_reads("3 2\n7 0.5 1\n2 2 3\n5 4 5\n", DEFAULTS, "1,2: 0.5 1; 2 3; 4 5");
  assert_reads("2 2\n# 0.5 1\na;b 2 3\n", DEFAULTS, "1,2: 0.5 1; 2 3");
  assert_text_rejected("3 2\na 0.5 1\nb 2 3\n", DEFAULTS, "size of 3 rows");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      IN_TEMPORARY_DIRECTORY(test_arff_rows_may_be_dense_or_sparse),
      IN_TEMPORARY_DIRECTORY(test_tsplib_nodes_are_rows),
      IN_TEMPORARY_DIRECTORY(test_ply_vertices_have_their_declared_types),
      IN_TEMPORARY_DIRECTORY(test_truncated_and_malformed_files_are_rejected),
      IN_TEMPORARY_DIRECTORY(test_word_vectors_may_have_any_word)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
