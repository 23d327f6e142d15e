/* Each allocation of the readers and writers fails in turn. The sanitized build finds the leaks. */
#include "failing.h"
#include "io/model/model.h"
#include "support.h"

#include <glob.h>
#include <jansson.h>
#include <stdlib.h>

/* Reads a table, writes every result for it, and reads those again. */
static centrik_status read_and_write(arena *arena, const table_options *options) {
  static const int32_t labels[] = {0, 1, 0, 1};
  static const double centers[] = {1, 2, 3, 4};
  table table;
  output_set *set = NULL;
  output *outputs[3];
  TRY(table_load(arena, options, &table));
  model model = {"kmeans", "euclidean", table.report->columns, .k = 1, .centers = centers};
  TRY(output_set_create(arena, &set));
  TRY(output_add(set, "--output", "out.csv", &outputs[0]));
  TRY(output_add(set, "--centers", "out.npy", &outputs[1]));
  TRY(output_add(set, "--model", "out.json", &outputs[2]));
  TRY(write_labelled_table(outputs[0], &table,
                           &(added_columns){.names = {"cluster"}, .labels = labels}));
  TRY(write_centers(outputs[1], &model.columns, CENTRIK_FLOAT32, centers, 1));
  TRY(model_write(arena, set, outputs[2], &model));
  TRY(output_set_commit(set, false));
  labelling labelling;
  centrik_row_list rows;
  centrik_matrix matrix;
  TRY(table_load_labels(arena, &table, "out.csv", &labelling));
  TRY(table_find_rows(arena, &table, "--keep", table.ids ? "b" : "0", &rows));
  if (options->kind == TABLE_POINTS) TRY(table_load_centers(arena, &table, "out.npy", &matrix));
  return model_load(arena, "out.json", &model);
}

static void assert_handles_allocation_failures(const char *path, table_options options) {
  options.paths = &path;
  options.path_count = 1;
  options.is_rereadable = true;
  long call = 0;
  for (bool has_failed = true; has_failed; call++) {
    error_state error_state = {""};
    arena arena = {.error_state = &error_state};
    fail_call(call);
    centrik_status status = read_and_write(&arena, &options);
    has_failed = stop_failing();
    arena_rewind(&arena, NULL);
    if (status != CENTRIK_OK && !(has_failed && *error_state.message))
      fail_msg("%s, call %ld: status %d, '%s'", path, call, status, error_state.message);
  }
  assert_true(call > 100);
  glob_t left;
  assert_int_equal(glob(".centrik-*", 0, NULL, &left), GLOB_NOMATCH);
}

TEST(test_every_allocation_may_fail) {
  json_set_alloc_funcs(malloc, free);
  write_file_text("in.csv.gz", "Title\nname;x;y;w\na;1,5;2;1\nb;3;4;2\nc;NA;6;1\n");
  assert_handles_allocation_failures("in.csv.gz",
                                     WITH(.id = "name", .weights = "w", .missing = MISSING_SKIP));
  assert_int_equal(rename("out.npy", "in.npy"), 0);
  assert_handles_allocation_failures("in.npy", DEFAULTS);
  write_file_text("edges", "a b 1\nb c 2\n");
  write_file_text("weights", "1\n2\n3\n");
  assert_handles_allocation_failures("edges", WITH(.kind = TABLE_EDGES, .weights = "weights"));
}

int main(void) {
  const struct CMUnitTest tests[] = {IN_TEMPORARY_DIRECTORY(test_every_allocation_may_fail)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
