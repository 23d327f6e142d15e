/* `pam` finds the medoids and totals of R's cluster::pam, as reference/pam.R recorded them. */
#include "public_data.h"
#include "support.h"

typedef struct record {
  const char *path; /* empty for generated rows */
  int row_count;
  int column_count;
  int k;
  const char *metric;
  double total;
  int64_t medoids[12];
} record;

static const record records[] = {
#include "reference/pam.inc"
};

static centrik_matrix load_rows(const record *record) {
  if (*record->path) {
    centrik_matrix table = read_public_table(record->path, 0, record->column_count);
    table.rows = record->row_count;
    return table;
  }
  int count = record->row_count * record->column_count;
  double *values = allocate_test_memory(count, sizeof *values);
  int64_t seed = record->row_count + record->k;
  for (int i = 0; i < count; i++) {
    seed = seed * 48271 % 2147483647;
    int corner = i / record->column_count % 6 * (i % record->column_count + 1) % 5;
    values[i] = (double)(seed % 100000 + INT64_C(40000) * corner);
  }
  return wrap_doubles(values, record->row_count, record->column_count);
}

static const centrik_result *run_pam(centrik_matrix rows, int k, const char *metric) {
  centrik_options options = make_options(k);
  options.algorithm = CENTRIK_ALGORITHM_PAM;
  options.metric = (centrik_metric)centrik_choice_value(CENTRIK_CHOICE_METRIC, metric);
  return run_fit(get_context(""), centrik_kmedoids, rows, options);
}

static void assert_matches_records(bool uses_public_data) {
  for (const record *record = records; record < records + COUNT_OF(records); record++) {
    if ((*record->path != 0) != uses_public_data) continue;
    const centrik_result *result = run_pam(load_rows(record), record->k, record->metric);
    assert_close(result->objective, record->total, 1e-6);
    int matching_count = 0;
    for (int i = 0; i < record->k * record->k; i++) {
      matching_count += result->center_rows[i / record->k] == record->medoids[i % record->k];
    }
    assert_int_equal(matching_count, record->k);
  }
}

static void test_medoids_match_r_on_generated_rows(void **state) {
  (void)state;
  assert_matches_records(false);
}

static void test_medoids_match_r_on_public_data(void **state) {
  (void)state;
  assert_matches_records(true);
}

static void test_total_matches_r_on_fashion_mnist(void **state) {
  (void)state;
  assert_close(round(run_pam(read_fashion_mnist(3000), 10, "euclidean")->objective), 4742468, 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_medoids_match_r_on_generated_rows),
      cmocka_unit_test(test_medoids_match_r_on_public_data),
      cmocka_unit_test(test_total_matches_r_on_fashion_mnist),
  };
  return run_library_tests(tests);
}
