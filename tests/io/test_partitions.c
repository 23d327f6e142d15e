/* Threads simulate ranks. Together they must load the same table as one process, or report the
 * same error. */
#include "base/parallel.h"
#include "io/csv/window.h"
#include "io/table/reader/partition.h"
#include "io/table/reader/reader_state.h"
#include "support.h"

#include <pthread.h>

enum { MAX_RANKS = 37, MAX_WORDS = 1 << 20 };

static const int rank_counts[] = {2, 3, 5, MAX_RANKS};

typedef struct rank_state {
  error_state error_state;
  arena arena;
  communicator communicator;
  table_options options;
  table table;
  centrik_status status;
} rank_state;

static rank_state rank_states[MAX_RANKS];
static int rank_count;

static int allreduce_sum(void *user, uint64_t *values, int64_t count) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  static pthread_cond_t summed = PTHREAD_COND_INITIALIZER;
  static uint64_t sums[2][MAX_WORDS];
  static int arrivals, round;
  (void)user;
  pthread_mutex_lock(&lock);
  int entry_round = round;
  uint64_t *sum = sums[round % 2];
  for (int64_t i = 0; i < count; i++) sum[i] = values[i] + (arrivals ? sum[i] : 0);
  if (++arrivals == rank_count) {
    arrivals = 0;
    round++;
    pthread_cond_broadcast(&summed);
  }
  // NOLINTNEXTLINE(bugprone-infinite-loop): the last thread to arrive ends the round
  while (round == entry_round) pthread_cond_wait(&summed, &lock);
  memcpy(values, sum, (size_t)count * sizeof *sum);
  return pthread_mutex_unlock(&lock);
}

static void load_partition(void *user, int rank) {
  rank_state *local = &rank_states[rank];
  *local = (rank_state){.arena.error_state = &local->error_state,
                        .communicator = {.transport = {rank, rank_count, allreduce_sum, NULL},
                                         .error_state = &local->error_state},
                        .options = *(const table_options *)user};
  centrik_status status = plan_partition(&local->arena, &local->communicator, &local->options);
  if (status == CENTRIK_OK) status = table_load(&local->arena, &local->options, &local->table);
  local->status = comm_agree_on_status(&local->communicator, status);
}

static void release_ranks(void) {
  for (int rank = 0; rank < rank_count; rank++) arena_rewind(&rank_states[rank].arena, NULL);
}

static int tear_down(void **state) {
  release_ranks();
  return remove_temporary_directory(state);
}

static void load_distributed(int count, table_options options) {
  release_ranks();
  rank_count = count;
  parallel_run(rank_count, load_partition, &options);
}

static void assert_same_report(const table_report *actual, const table_report *expected) {
  assert_int_equal(actual->file_row_count, expected->file_row_count);
  assert_int_equal(actual->skipped_row_count, expected->skipped_row_count);
  if (expected->skipped_note) assert_string_equal(actual->skipped_note, expected->skipped_note);
  int i = 0;
  for (; expected->notes[i]; i++) assert_string_equal(actual->notes[i], expected->notes[i]);
  assert_null(actual->notes[i]);
}

static void assert_same_table(const table *actual, const table *expected) {
  assert_same_report(actual->report, expected->report);
  assert_int_equal(actual->row_count, expected->row_count);
  assert_int_equal(actual->local.type, expected->matrix.type);
  assert_int_equal(actual->skipped_rows.count, expected->skipped_rows.count);
  for (int64_t i = 0; i < expected->skipped_rows.count; i++)
    assert_int_equal(actual->skipped_rows.rows[i], expected->skipped_rows.rows[i]);
  if (expected->weights)
    assert_memory_equal(actual->weights, expected->weights, actual->row_count * sizeof(double));
  for (int64_t i = 0; expected->ids && i < actual->row_count; i++)
    assert_string_equal(actual->ids[i], expected->ids[i]);
}

static void assert_partitions_equal(const table *expected) {
  const double *values = get_values(&expected->matrix);
  int64_t columns = expected->matrix.columns, first = 0;
  for (const rank_state *local = rank_states; local < rank_states + rank_count; local++) {
    if (local->status != CENTRIK_OK) fail_msg("%s", local->error_state.message);
    const centrik_matrix *rows = &local->table.local;
    assert_same_table(&local->table, expected);
    assert_int_equal(local->table.local_first_row, first);
    if (rows->rows > 0) {
      assert_memory_equal(get_values(rows), values + first * columns,
                          rows->rows * columns * sizeof(double));
    }
    first += rows->rows;
  }
  assert_int_equal(first, expected->row_count);
}

/* expected_error is part of the error message, or NULL if the table must load. */
static void assert_matches_single_process(table_options options, const char *expected_error) {
  table expected;
  centrik_status status = table_load(test_arena, &options, &expected);
  expected_error ? assert_rejected(status, expected_error) : assert_ok(status);
  for (int i = 0; i < COUNT_OF(rank_counts); i++) {
    load_distributed(rank_counts[i], options);
    if (!expected_error) assert_partitions_equal(&expected);
    assert_int_equal(rank_states->status, status);
    if (expected_error)
      assert_contains(rank_states->error_state.message, test_arena->error_state->message);
  }
}

#define FILES(...)                                                                                 \
  .paths = (const char *const[]){__VA_ARGS__},                                                     \
  .path_count = COUNT_OF(((const char *const[]){__VA_ARGS__}))

/* Rows of a name, x, y and a weight; every 17th lacks its y. */
static void write_rows(const char *path, int count, const char *name_end, const char *last) {
  byte_buffer *text = NULL;
  assert_ok(byte_buffer_create(test_arena, &text));
  const char head[] = "A title\nname,x,y,w\n";
  assert_ok(byte_buffer_append(text, head, strlen(head)));
  for (int i = 0; i < count; i++) {
    char line[128];
    int length = snprintf(line, sizeof line, "\"%d%s\",%d.1,%s,%d\n", i, name_end, i,
                          i % 17 == 9 ? "" : "7", i % 4);
    assert_ok(byte_buffer_append(text, line, (size_t)length));
  }
  assert_ok(byte_buffer_append(text, last, strlen(last)));
  write_file_bytes(path, text->bytes, text->size);
}

/* Rows of two float32 values; the 9th has `odd_value`. */
static void write_vectors(const char *path, int count, float odd_value) {
  struct {
    int32_t columns;
    float values[2];
  } *rows = NULL;
  rows = arena_allocate(test_arena, (size_t)count, sizeof *rows);
  for (int i = 0; i < count; i++) {
    rows[i].columns = 2;
    rows[i].values[0] = (float)i;
    rows[i].values[1] = i == 9 ? odd_value : 3;
  }
  write_file_bytes(path, rows, (size_t)count * sizeof *rows);
}

TEST(test_small_files_split_at_every_byte) {
  const char *const texts[] = {"1,2\n3,4", "x;y\r\n1,5;2\r\n\r\n;\r\n3;4%\r\n",
                               "\xEF\xBB\xBFx\ty\r1\t2\r3\t4\r5\t6\r", "3 2\n1  2\n 3 4\n5 6\n",
                               "s,x\n\"a\n1,2\n\",3\n\"\"\"\n\",4\nb\",5\n"};
  for (int i = 0; i < COUNT_OF(texts); i++) {
    write_file_text("in.csv", texts[i]);
    assert_matches_single_process(WITH(FILES("in.csv")), NULL);
  }
  const char utf16_text[] = "\xFF\xFE"
                            "1\0\n\0"
                            "2\0\n\0"
                            "3\0\n\0"
                            "4\0\n";
  write_file_bytes("in.csv", utf16_text, sizeof utf16_text);
  assert_matches_single_process(WITH(FILES("in.csv")), NULL);
}

TEST(test_ids_weights_and_skipped_rows_span_files) {
  write_rows("a.csv", 90, "a", "");
  write_rows("b.csv.gz", 400, "b", ",,,\n");
  write_file_text("c.csv", "w,y,x,name\n1,2,$3,z\n");
  assert_matches_single_process(
      WITH(FILES("a.csv", "b.csv.gz", "c.csv"), .id = "name", .weights = "w"), NULL);
  write_file_text("in.csv", "1,1\n2,\n3,3\n,4\n5,5\n");
  write_file_text("weights.txt", "1\n2\n3\n4\n5\n");
  assert_matches_single_process(
      WITH(FILES("in.csv"), .weights = "weights.txt", .missing = MISSING_SKIP), NULL);
}

TEST(test_rank_reads_only_its_partition) {
  enum { ROWS = 300000 }; /* several rounds of text, and enough to spill */
  write_rows("in.csv", ROWS, "", "");
  table expected;
  table_options options = {FILES("in.csv"), .thread_count = 2};
  assert_ok(table_load(test_arena, &options, &expected));
  for (int count = 2; count <= 3; count++) {
    load_distributed(count, options);
    assert_partitions_equal(&expected);
    for (const rank_state *local = rank_states; local < rank_states + rank_count; local++) {
      assert_in_range(local->table.local.rows, ROWS / rank_count * 8 / 10,
                      ROWS / rank_count * 11 / 10);
      assert_true(local->table.reader->seeks_speculatively);
      /* The window counts only the lines that this rank has read. */
      assert_in_range(((const window *)local->table.reader->sources->state)->line, 1,
                      ROWS / rank_count * 12 / 10);
    }
  }
  assert_ok(table_enable_all_rows(&rank_states->arena, &rank_states->table));
  assert_memory_equal(get_values(&rank_states->table.matrix), get_values(&expected.matrix),
                      expected.row_count * expected.matrix.columns * sizeof(double));
}

TEST(test_split_inside_quotes_is_detected) {
  write_rows("in.csv", 200, "\nb,1,2,3\nc,4,5,6\nd", "");
  assert_matches_single_process(WITH(FILES("in.csv"), .id = "name"), NULL);
}

TEST(test_binary_files_are_partitioned_by_rows) {
  write_vectors("complete.fvecs", 50, 1);
  write_vectors("missing.fvecs", 50, NAN);
  write_vectors("missing.fvecs.gz", 500, NAN);
  write_file_text("in.csv", "0.1,2\n");
  assert_matches_single_process(WITH(FILES("complete.fvecs", "complete.fvecs")), NULL);
  assert_matches_single_process(WITH(FILES("complete.fvecs", "missing.fvecs"), .weights = "0"),
                                NULL);
  assert_matches_single_process(WITH(FILES("missing.fvecs.gz", "complete.fvecs", "in.csv")), NULL);
  assert_matches_single_process(WITH(FILES("missing.fvecs"), .missing = MISSING_ERROR),
                                "row 9, column 1");
}

/* A format with only the required functions: any file has these three rows, one per batch. */
static centrik_status open_mock(const open_request *request, source *source) {
  static const char *names[] = {"name", "x"};
  TRY(schema_init_columns(request->context->arena, 2, names, &source->schema));
  source->schema.types[0] = COLUMN_TEXT;
  source->schema.types[1] = COLUMN_INTEGER;
  source->state = arena_allocate(request->stream_arena, 1, sizeof(int));
  return source->state ? CENTRIK_OK : CENTRIK_ERROR_MEMORY;
}

static centrik_status read_mock_batch(arena *arena, source *source, column_batch *batch) {
  static const char *const strings[] = {"a", "b,c", "d"};
  static const double numbers[] = {1, 2, 3};
  int *next_row = source->state;
  (void)arena;
  batch->columns[0] = (column_values){.strings = strings + *next_row};
  batch->columns[1] = (column_values){.numbers = numbers + *next_row, .stride = 1};
  batch->row_count = *next_row < COUNT_OF(numbers);
  *next_row += (int)batch->row_count;
  return CENTRIK_OK;
}

TEST(test_minimal_format_is_loaded_partitioned_and_labelled) {
  static const table_format format = {.open = open_mock, .read_batch = read_mock_batch};
  table table;
  output_set *set = NULL;
  write_file_text("in", "content");
  assert_matches_single_process(WITH(FILES("in", "in"), .format = &format, .id = "name"), NULL);
  assert_matches_single_process(WITH(FILES("in"), .format = &format, .columns = "name"),
                                "row 0, column 0 ('name'): the column has text");
  assert_ok(load_file("in", WITH(.format = &format, .is_rereadable = true), &table));
  assert_string_equal(format_table(&table), "x: 1; 2; 3");
  assert_ok(write_labelled_table(open_output(&set, "out"), &table,
                                 &(added_columns){.names = {"k"}, .labels = (int32_t[]){0, 0, 1}}));
  assert_ok(output_set_commit(set, false));
  assert_string_equal(read_file_text("out"), "name,x,k\na,1,0\n\"b,c\",2,0\nd,3,1\n");
}

TEST(test_errors_match_single_process) {
  const char *const cases[][2] = {{"z,1,oops,1\n", "line 103, column 2"},
                                  {"\"z,1,2,1\n", "line 103: a quote is never closed"},
                                  {"Total,4650.4,1,1\n", "a row of totals"},
                                  {"z,1,,1\nz,1,,1\nz,1,,1\nz,1,,1\nz,1,,1\n", "11 of 105 rows"}};
  for (int i = 0; i < COUNT_OF(cases); i++) {
    write_rows("in.csv", 100, "a", cases[i][0]);
    assert_matches_single_process(WITH(FILES("in.csv")), cases[i][1]);
  }
  write_rows("in.csv", 100, "a\nb", "z,1\n");
  assert_matches_single_process(WITH(FILES("in.csv")), "line 203");
  write_file_text("weights.txt", "1\n2\n");
  write_rows("in.csv", 100, "a", "");
  assert_matches_single_process(WITH(FILES("in.csv"), .weights = "weights.txt"),
                                "2 values for 100 rows");
  assert_matches_single_process(WITH(FILES("in.csv", "absent.csv")), "cannot read absent.csv");
}

#define WITH_RANKS(test) cmocka_unit_test_setup_teardown(test, enter_temporary_directory, tear_down)

int main(void) {
  const struct CMUnitTest tests[] = {
      WITH_RANKS(test_small_files_split_at_every_byte),
      WITH_RANKS(test_ids_weights_and_skipped_rows_span_files),
      WITH_RANKS(test_rank_reads_only_its_partition),
      WITH_RANKS(test_split_inside_quotes_is_detected),
      WITH_RANKS(test_binary_files_are_partitioned_by_rows),
      WITH_RANKS(test_minimal_format_is_loaded_partitioned_and_labelled),
      WITH_RANKS(test_errors_match_single_process)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
