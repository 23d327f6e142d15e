#include "support.h"

#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static const int32_t labels[] = {1, 0};

static void assert_no_temporary_file(void) {
  glob_t found;
  assert_int_equal(glob(".centrik*", 0, NULL, &found), GLOB_NOMATCH);
  globfree(&found);
}

TEST(test_nothing_is_replaced_if_one_output_fails) {
  output_set *set = NULL;
  output *large = NULL;
  write_file_text("old", "old");
  arena_entry *mark = arena_mark(test_arena);
  assert_ok(output_write(open_output(&set, "old"), "new", 3));
  assert_ok(output_add(set, "--large", "large", &large));
  assert_ok(output_write(large, arena_format(test_arena, "%2000d", 0), 2000));
  /* A file size limit simulates a full disk. */
  struct rlimit original_limit;
  getrlimit(RLIMIT_FSIZE, &original_limit);
  signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &(struct rlimit){1000, original_limit.rlim_max});
  centrik_status status = output_set_commit(set, false);
  setrlimit(RLIMIT_FSIZE, &original_limit);
  assert_rejected(status, "--large: cannot write large");
  arena_rewind(test_arena, mark);
  assert_string_equal(read_file_text("old"), "old");
  assert_int_not_equal(access("large", F_OK), 0);
  assert_no_temporary_file();
}

TEST(test_paths_are_checked_when_added) {
  output_set *set = NULL;
  output *output = NULL;
  write_file_text("input", "1");
  assert_int_equal(symlink("input", "link"), 0);
  open_output(&set, "first");
  assert_ok(output_set_protect(set, "input"));
  assert_rejected(output_add(set, "--b", "link", &output), "would overwrite the input");
  assert_rejected(output_add(set, "--b", "./first", &output), "--out and --b both write");
  assert_rejected(output_add(set, "--b", "absent/file", &output), "cannot write absent/file");
  assert_rejected(output_add(set, "--b", ".", &output), "directory");
  assert_false(output_set_uses_stdout(set));
  assert_ok(output_add(set, "--b", "-", &output));
  assert_true(output_set_uses_stdout(set));
  assert_int_equal(output_add(set, "--c", "-", &output), CENTRIK_ERROR_ARGUMENT);
  assert_no_temporary_file();
}

TEST(test_links_permissions_and_pipes_are_kept) {
  output_set *set = NULL;
  output *pipe = NULL;
  struct stat status;
  write_file_text("private", "old");
  assert_int_equal(chmod("private", 0600) | symlink("private", "link") | mkfifo("pipe", 0600), 0);
  int read_end = open("pipe", O_RDONLY | O_NONBLOCK);
  assert_ok(output_write(open_output(&set, "link"), "new", 3));
  assert_ok(output_add(set, "--pipe", "pipe", &pipe));
  assert_ok(output_write(pipe, "x", 1));
  assert_ok(output_set_commit(set, false));
  assert_string_equal(read_file_text("private"), "new");
  assert_true(stat("private", &status) == 0 && (status.st_mode & 0777) == 0600);
  char received = 0;
  assert_true(read(read_end, &received, 1) == 1 && received == 'x');
  close(read_end);
}

TEST(test_interrupted_run_writes_a_partial_file) {
  output_set *set = NULL;
  write_file_text("out", "old");
  assert_ok(output_write(open_output(&set, "out"), "new", 3));
  assert_ok(output_set_commit(set, true));
  assert_string_equal(read_file_text("out"), "old");
  assert_string_equal(read_file_text("out.partial"), "new");
}

static const char *commit_and_read(centrik_status written, output_set *const *set,
                                   const char *path) {
  assert_ok(written);
  assert_ok(output_set_commit(*set, false));
  return read_file_text(path);
}

TEST(test_results_have_a_line_for_each_file_row) {
  table table;
  output_set *set = NULL;
  assert_ok(load_text("n,x\na,1\nb,NA\n\"c,d\",3\n", WITH(.missing = MISSING_SKIP), &table));
  assert_string_equal(
      commit_and_read(write_labels(open_output(&set, "o"), &table, labels), &set, "o"),
      "1\n-1\n0\n");
  assert_string_equal(
      commit_and_read(write_distances(open_output(&set, "o"), &table, (double[]){0.1, 2}), &set,
                      "o"),
      "0.1\nnan\n2.0\n");
  assert_string_equal(
      commit_and_read(write_center_rows(open_output(&set, "o"), (int64_t[]){2}, NULL, 1), &set,
                      "o"),
      "2\n");
  assert_contains(
      commit_and_read(write_labels(open_output(&set, "o.npy"), &table, labels), &set, "o.npy") + 10,
      "i4', 'fortran_order': False, 'shape': (3,)");
  assert_ok(load_file("in.csv", WITH(.missing = MISSING_SKIP, .id = "n"), &table));
  assert_string_equal(
      commit_and_read(write_center_rows(open_output(&set, "o"), (int64_t[]){2}, table.ids + 1, 1),
                      &set, "o"),
      "\"c,d\"\n");
  assert_ok(load_file("o.npy", DEFAULTS, &table));
  assert_string_equal(format_table(&table), "0: 1; -1; 0");
}

TEST(test_centers_read_back_in_every_format) {
  const char *inputs[] = {"id,=a,\"b,c\",7\n1,2,3,4\n", "t,5,6,7\n", "a,2019,2020,2021\nb,5,6,7\n"};
  const char *paths[] = {"c.csv", "c.csv.gz", "c.npy", "c.fvecs", "c.fbin"};
  const double centers[] = {0, 1, 2, 0.1F, 1e-20F, -3};
  for (int i = 0; i < COUNT_OF(inputs) * COUNT_OF(paths); i++) {
    const char *path = paths[i % COUNT_OF(paths)];
    table table;
    output_set *set = NULL;
    centrik_matrix read;
    assert_ok(load_text(inputs[i / COUNT_OF(paths)], DEFAULTS, &table));
    table.matrix.type = CENTRIK_FLOAT32;
    const char *text = commit_and_read(
        write_centers(open_output(&set, path), &table.report->columns, CENTRIK_FLOAT32, centers, 2),
        &set, path);
    if (i == 0) assert_string_equal(text, "'=a,\"b,c\",7\n0.0,1.0,2.0\n0.1,1e-20,-3.0\n");
    assert_ok(table_load_centers(test_arena, &table, path, &read));
    assert_int_equal(read.rows, 2);
    assert_memory_equal(get_values(&read), centers, sizeof centers);
  }
}

TEST(test_labelled_table_keeps_each_field) {
  const char *cases[][2] = {
      {"Title\r\nid;n;x\r\n0001;\"a\nb\";1,50\r\n\r\n2;\xE9;NA\r\n3; c ;2",
       "id;n;x;cluster\r\n0001;\"a\nb\";1,50;1\r\n2;\xE9;NA;-1\r\n3; c ;2;0\r\n"},
      {"2 3\n 1  2 3 \n4 5 6\n", "0 1 2 cluster\n 1  2 3 1\n4 5 6 0\n"},
      {"x,n\n1,\n2,a\n", "x,n,cluster\n1,,1\n2,a,0\n"}};
  for (int i = 0; i < 2 * COUNT_OF(cases); i++) {
    table table;
    output_set *set = NULL;
    write_file_text("in.gz", cases[i / 2][0]);
    pipe_to_stdin("in.gz");
    assert_ok(load_file(i % 2 ? "-" : "in.gz", WITH(.is_rereadable = true, .missing = MISSING_SKIP),
                        &table));
    assert_string_equal(commit_and_read(write_labelled_table(open_output(&set, "o"), &table,
                                                             &(added_columns){.names = {"cluster"},
                                                                              .labels = labels}),
                                        &set, "o"),
                        cases[i / 2][1]);
  }
}

TEST(test_arrays_and_graphs_become_labelled_tables) {
  table table;
  output_set *set = NULL;
  write_file_bytes("a.fbin", "\2\0\0\0\1\0\0\0\0\0\xC0\x3F\0\0\0\0", 16);
  assert_ok(load_file("a.fbin", WITH(.is_rereadable = true), &table));
  assert_string_equal(
      commit_and_read(write_labelled_table(open_output(&set, "o"), &table,
                                           &(added_columns){.names = {"k"}, .labels = labels}),
                      &set, "o"),
      "0,k\n1.5,1\n0.0,0\n");
  assert_ok(load_text("=a,b,1\n", WITH(.kind = TABLE_EDGES, .is_rereadable = true), &table));
  assert_string_equal(
      commit_and_read(write_labelled_table(open_output(&set, "o"), &table,
                                           &(added_columns){.names = {"k"}, .labels = labels}),
                      &set, "o"),
      "node,k\n'=a,1\nb,0\n");
}

TEST(test_labelled_table_rejects_a_duplicate_column_or_a_changed_input) {
  table table;
  output_set *set = NULL;
  assert_ok(load_text("x,cluster\n1,0\n2,0\n", WITH(.is_rereadable = true), &table));
  assert_rejected(check_labelled_table(NULL, &table, &(added_columns){.names = {"cluster"}}),
                  IO_OPTION_CLUSTER_COLUMN);
  write_file_text("in.csv", "x,cluster\n11,0\n2,0\n");
  assert_rejected(write_labelled_table(open_output(&set, "o"), &table,
                                       &(added_columns){.names = {"k"}, .labels = labels}),
                  "changed");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      IN_TEMPORARY_DIRECTORY(test_nothing_is_replaced_if_one_output_fails),
      IN_TEMPORARY_DIRECTORY(test_paths_are_checked_when_added),
      IN_TEMPORARY_DIRECTORY(test_links_permissions_and_pipes_are_kept),
      IN_TEMPORARY_DIRECTORY(test_interrupted_run_writes_a_partial_file),
      IN_TEMPORARY_DIRECTORY(test_results_have_a_line_for_each_file_row),
      IN_TEMPORARY_DIRECTORY(test_centers_read_back_in_every_format),
      IN_TEMPORARY_DIRECTORY(test_labelled_table_keeps_each_field),
      IN_TEMPORARY_DIRECTORY(test_arrays_and_graphs_become_labelled_tables),
      IN_TEMPORARY_DIRECTORY(test_labelled_table_rejects_a_duplicate_column_or_a_changed_input)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
