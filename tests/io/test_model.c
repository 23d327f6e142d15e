#include "support.h"

#include "io/model/model.h"

#include <unistd.h>

#define VERSION_1 FIXTURES "/model_version_1.json"

static void assert_version_1(const model *model) {
  assert_string_equal(model->problem, "kmedoids");
  assert_string_equal(model->metric, "manhattan");
  assert_string_equal(model->columns.names[1], "spend");
  assert_true(model->k == 2 && model->columns.count == 2 && model->columns.file_column_count == 3);
  assert_true(model->columns.has_header && model->is_standardized &&
              model->type == CENTRIK_FLOAT64);
  assert_true(model->frame.precision == CENTRIK_FLOAT32 && model->frame.shift[1] == 20.5 &&
              model->frame.scale[1] == 0.125);
  assert_true(model->center_rows[0] == 7 && model->center_rows[1] == 3);
  assert_memory_equal(model->centers, ((double[]){3.1, 17.8, 17.3, 2}), 4 * sizeof(double));
}

static void save_model(const model *model, const char *path) {
  output_set *set = NULL;
  output *output = open_output(&set, path);
  assert_ok(model_write(test_arena, set, output, model));
  assert_ok(output_set_commit(set, false));
}

TEST(test_version_1_file_opens_and_is_saved_again) {
  model model;
  assert_ok(model_load(test_arena, VERSION_1, &model));
  assert_version_1(&model);
  save_model(&model, "again.json");
  assert_ok(model_load(test_arena, "again.json", &model));
  assert_version_1(&model);
}

TEST(test_centers_are_exact_inline_and_in_npy_file) {
  enum { LARGE_K = 70000 };
  uint64_t seed = 3;
  double *centers = arena_allocate(test_arena, LARGE_K, sizeof *centers);
  for (int i = 0; i < LARGE_K; i++) centers[i] = 1 / (double)generate_random(&seed);
  model saved = {.problem = "kmeans",
                 .metric = "euclidean",
                 .columns = {(const char *const[]){"0"}, 1, false, 1},
                 .centers = centers};
  model loaded;
  for (saved.k = LARGE_K / 100; saved.k <= LARGE_K; saved.k *= 100) {
    save_model(&saved, "m.json");
    assert_ok(model_load(test_arena, "m.json", &loaded));
    assert_int_equal(loaded.centers_path != NULL, saved.k == LARGE_K);
    assert_memory_equal(loaded.centers, centers, (size_t)saved.k * sizeof *centers);
  }
  saved.k = LARGE_K;
  centers[5] = 1;
  save_model(&saved, "other.json");
  assert_int_equal(rename("other.json.centers.npy", "m.json.centers.npy"), 0);
  assert_rejected(model_load(test_arena, "m.json", &loaded), "does not hold the centers");
}

TEST(test_model_too_large_to_read_is_not_written) {
  enum { MIB = 1 << 20, K = 257 };
  const char *ids[K];
  char *id = memset(arena_allocate(test_arena, MIB + 1, 1), 'x', MIB);
  for (int i = 0; i < K; i++) ids[i] = id;
  model model = {"kcenter", "graph", {.names = ids, .count = 1}, .k = K, .center_ids = ids};
  output_set *set = NULL;
  output *output = open_output(&set, "/dev/null");
  assert_rejected(model_write(test_arena, set, output, &model), "limit for a model, 256 MiB");
}

TEST(test_other_files_are_rejected) {
  const char *edits[][3] = {{"\"version\": 1", "\"version\": 3", "version 3"},
                            {"centrik-model", "other", "not a centrik model"},
                            {"\"k\": 2", "\"k\": 3", "corrupt"},
                            {"[17.3, 2]", "[17.3]", "'centers'"},
                            {"0.125", "null", "'frame'"},
                            {"0.125", "0", "frame.scale finite and not 0"},
                            {"\"metric\"", "\"meter\"", "metric"},
                            {"]]", "]", "line"}};
  const char *text = read_file_text(VERSION_1);
  for (int i = 0; i < COUNT_OF(edits); i++) {
    model model;
    const char *at = strstr(text, edits[i][0]);
    write_file_text("m.json", arena_format(test_arena, "%.*s%s%s", (int)(at - text), text,
                                           edits[i][1], at + strlen(edits[i][0])));
    assert_rejected(model_load(test_arena, "m.json", &model), edits[i][2]);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      IN_TEMPORARY_DIRECTORY(test_version_1_file_opens_and_is_saved_again),
      IN_TEMPORARY_DIRECTORY(test_centers_are_exact_inline_and_in_npy_file),
      IN_TEMPORARY_DIRECTORY(test_model_too_large_to_read_is_not_written),
      IN_TEMPORARY_DIRECTORY(test_other_files_are_rejected)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
