/* Public files, as they were published. Skipped without CENTRIK_DATA_DIR. */
#include "support.h"

#include "io/csv/record.h"

#include <glob.h>
#include <jansson.h>
#include <stdlib.h>

static const char *get_data_path(const char *name) {
  return arena_format(test_arena, "%s/%s", getenv("CENTRIK_DATA_DIR"), name);
}

TEST(test_tables_have_their_published_shapes) {
  const struct {
    const char *name;
    int64_t rows;
    int64_t columns;
    table_kind kind;
  } files[] = {{"real/mall/Mall_Customers.csv", 200, 3, TABLE_POINTS},
               {"real/penguins/penguins.csv", 342, 5, TABLE_POINTS},
               {"real/winequality/winequality-red.csv", 1599, 12, TABLE_POINTS},
               {"real/pendigits/pendigits.tra", 7494, 16, TABLE_POINTS},
               {"real/shuttle/shuttle.tst", 14500, 10, TABLE_POINTS},
               {"real/skin/skin_segmentation.data", 245057, 4, TABLE_POINTS},
               {"real/wine/wine.csv", 178, 14, TABLE_POINTS},
               {"real/iris/iris.csv", 150, 4, TABLE_POINTS},
               {"real/letter/letter-recognition.data", 20000, 16, TABLE_POINTS},
               {"real/census1990/sample.csv", 199, 68, TABLE_POINTS},
               {"real/sift/siftsmall_query.fvecs", 100, 128, TABLE_POINTS},
               {"real/sift/siftsmall_learn_256pts.fbin", 256, 128, TABLE_POINTS},
               {"real/cities/us_cities.csv", 29880, 2, TABLE_COORDINATES},
               {"sipu/s1.data.gz", 5000, 2, TABLE_POINTS},
               {"kmeans/congress.txt", 435, 16, TABLE_POINTS},
               {"kmeans/tsplib3038.txt", 3038, 2, TABLE_POINTS},
               {"orlib/pmed1.txt", 100, 3, TABLE_EDGES}};
  for (int i = 0; i < COUNT_OF(files); i++) {
    table table;
    assert_ok(load_file(get_data_path(files[i].name), WITH(.kind = files[i].kind), &table));
    assert_int_equal(table.row_count, files[i].rows);
    assert_int_equal(table.matrix.columns, files[i].columns);
  }
}

TEST(test_files_from_numpy_hold_their_values) {
  glob_t found;
  assert_int_equal(glob(get_data_path("formats/npy/*_2x3_?order.npy"), 0, NULL, &found), 0);
  for (size_t i = 0; i < found.gl_pathc; i++) {
    table table;
    assert_ok(load_file(found.gl_pathv[i], DEFAULTS, &table));
    assert_string_equal(format_table(&table), strstr(found.gl_pathv[i], "_forder")
                                                  ? "0,1,2: 0 2 4; 1 3 5"
                                                  : "0,1,2: 0 1 2; 3 4 5");
  }
  globfree(&found);
}

TEST(test_fields_match_csv_spectrum) {
  const char *names[] = {"comma_in_quotes", "empty",       "empty_crlf",
                         "escaped_quotes",  "json",        "newlines",
                         "simple",          "simple_crlf", "utf8"};
  byte_buffer *text = NULL;
  assert_ok(byte_buffer_create(test_arena, &text));
  for (int i = 0; i < COUNT_OF(names); i++) {
    const char *directory = get_data_path("formats/csv-spectrum");
    const char *csv = arena_format(
        test_arena, "%s\n",
        read_file_text(arena_format(test_arena, "%s/csvs/%s.csv", directory, names[i])));
    json_t *rows =
        json_load_file(arena_format(test_arena, "%s/json/%s.json", directory, names[i]), 0, NULL);
    assert_true(json_array_size(rows) > 0);
    cursor fields = {
        .dialect = {',', '\n', '.', QUOTES_YES}, .position = csv, .end = csv + strlen(csv)};
    cursor_finish_record(&fields);
    for (size_t row = 0; row < json_array_size(rows); row++) {
      const char *key = NULL;
      json_t *expected = NULL;
      json_object_foreach(json_array_get(rows, row), key, expected) {
        field field = cursor_read_field(&fields);
        text->size = 0;
        assert_ok(field_append_text(text, &field));
        assert_string_equal(text->bytes, json_string_value(expected));
      }
      assert_true(fields.record_ended);
    }
    json_decref(rows);
  }
}

int main(void) {
  if (!getenv("CENTRIK_DATA_DIR")) return 77;
  const struct CMUnitTest tests[] = {
      IN_TEMPORARY_DIRECTORY(test_tables_have_their_published_shapes),
      IN_TEMPORARY_DIRECTORY(test_files_from_numpy_hold_their_values),
      IN_TEMPORARY_DIRECTORY(test_fields_match_csv_spectrum)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
