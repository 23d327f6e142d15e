/* Compares the scores with direct implementations of their definitions. */
#include "support.h"

enum { ROW_COUNT = 330, K = 7 };

/* centrik_score as a fit_function, with the labels in `progress_user`. */
static centrik_status run_score(centrik_context *context, const centrik_matrix *rows,
                                const centrik_options *options, centrik_result **result) {
  return centrik_score(context, rows, options->progress_user, options, result);
}

static centrik_options make_score_options(int32_t *labels) {
  centrik_options options = make_options(0);
  options.progress_user = labels;
  return options;
}

/* Cluster 0 is large, 4 is empty, 6 has one row, and some rows have label -1. */
static int32_t *generate_unbalanced_labels(centrik_matrix rows) {
  static const int32_t label_table[] = {0, 0, 0, 1, 2, 3, 5, -1};
  int32_t *labels = allocate_test_memory(ROW_COUNT, sizeof *labels);
  for (int row = 0; row < ROW_COUNT; row++) {
    labels[row] = row == 9 ? 6 : label_table[(int64_t)fabs(get_value(rows, row, 0) + row % 3) % 8];
  }
  return labels;
}

static double compute_reference_width(double intra, const double *means, int label) {
  double inter = INFINITY;
  for (int i = 0; i < K; i++) inter = i == label ? inter : fmin(inter, means[i]);
  return (inter - intra) / fmax(intra, inter);
}

static centrik_scores compute_reference_silhouettes(centrik_metric metric, centrik_matrix rows,
                                                    const int32_t *labels) {
  centrik_scores expected = {0};
  double min_sums[K];
  int medoids[K];
  for (int i = 0; i < K; i++) min_sums[i] = INFINITY;
  for (int row = 0; row < ROW_COUNT; row++) {
    int label = labels[row];
    if (label < 0) continue;
    double sizes[K] = {0};
    double means[K] = {0};
    for (int other = 0; other < ROW_COUNT; other++) {
      if (labels[other] < 0 || other == row) continue;
      sizes[labels[other]]++;
      means[labels[other]] += compute_reference_distance(metric, rows, row, other);
    }
    if (means[label] < min_sums[label]) medoids[label] = row;
    min_sums[label] = fmin(min_sums[label], means[label]);
    for (int i = 0; i < K; i++) means[i] /= sizes[i];
    if (sizes[label] > 0)
      expected.silhouette += compute_reference_width(means[label], means, label);
    expected.silhouette_rows++;
  }
  for (int row = 0; row < ROW_COUNT; row++) {
    double distances[K];
    if (labels[row] < 0) continue;
    for (int i = 0; i < K; i++) {
      distances[i] =
          min_sums[i] < INFINITY ? compute_reference_distance(metric, rows, row, medoids[i]) : NAN;
    }
    expected.medoid_silhouette +=
        compute_reference_width(distances[labels[row]], distances, labels[row]);
  }
  expected.silhouette /= (double)expected.silhouette_rows;
  expected.medoid_silhouette /= (double)expected.silhouette_rows;
  return expected;
}

static void test_silhouettes_match_reference(void **state) {
  (void)state;
  static const centrik_metric metrics[] = {CENTRIK_METRIC_EUCLIDEAN, CENTRIK_METRIC_MANHATTAN};
  for (int i = 0; i < COUNT_OF(metrics); i++) {
    centrik_matrix rows = generate_rows(BLOBS, ROW_COUNT, 19, i);
    int32_t *labels = generate_unbalanced_labels(rows);
    centrik_options options = make_score_options(labels);
    options.metric = metrics[i];
    const centrik_result *result = run_fit(get_context(""), run_score, rows, options);
    centrik_scores expected = compute_reference_silhouettes(metrics[i], rows, labels);
    assert_close(result->scores->silhouette + 2, expected.silhouette + 2, 1e-7);
    assert_close(result->scores->medoid_silhouette + 2, expected.medoid_silhouette + 2, 1e-7);
    assert_int_equal(result->scores->silhouette_rows, expected.silhouette_rows);
    assert_int_equal(result->sizes[4], 0);
  }
}

static void test_scores_are_independent_of_settings(void **state) {
  (void)state;
  static const char *const settings[] = {"block_rows=61", "device=all",
                                         "kernels=gpu block_rows=300"};
  centrik_matrix rows = generate_rows(BLOBS, ROW_COUNT, 19, 3);
  centrik_options options = make_score_options(generate_unbalanced_labels(rows));
  for (options.sample = 0; options.sample <= 200; options.sample += 200) {
    const centrik_scores *expected =
        run_fit(get_context("threads=1"), run_score, rows, options)->scores;
    if (options.sample) assert_int_equal(expected->silhouette_rows, options.sample);
    for (int i = 0; i < COUNT_OF(settings); i++) {
      assert_memory_equal(run_fit(get_context(settings[i]), run_score, rows, options)->scores,
                          expected, sizeof *expected);
    }
  }
}

static void test_scores_are_accurate_with_large_offset(void **state) {
  (void)state;
  centrik_matrix rows =
      wrap_doubles((double[]){0, 1, 10, 11, 1e12, 1e12 + 1, 1e12 + 10, 1e12 + 11}, 8, 1);
  centrik_options options = make_score_options((int32_t[]){0, 0, 1, 1, 2, 2, 3, 3});
  const centrik_scores *scores = run_fit(get_context(""), run_score, rows, options)->scores;
  assert_close(scores->silhouette, (9.5 / 10.5 + 8.5 / 9.5) / 2, 1e-12);
  assert_close(scores->davies_bouldin, 0.1, 1e-12);
  assert_close(scores->calinski_harabasz, (2e24 + 200) / 2 * 4 / 3, 1e-12);
}

static void test_invalid_labels_are_rejected(void **state) {
  (void)state;
  centrik_matrix rows = wrap_doubles((double[]){0, 1, 2}, 3, 1);
  centrik_status status = CENTRIK_ERROR_DATA;
  assert_rejected(run_score, rows, make_score_options((int32_t[]){4, 4, -1}), status,
                  "2 rows to score are in 1 cluster");
  assert_rejected(run_score, rows, make_score_options((int32_t[]){0, 1, 2}), status,
                  "3 rows to score are in 3 clusters");
  assert_rejected(run_score, rows, make_score_options((int32_t[]){0, 0, INT32_MAX}), status,
                  "label of row 2");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_silhouettes_match_reference),
      cmocka_unit_test(test_scores_are_independent_of_settings),
      cmocka_unit_test(test_scores_are_accurate_with_large_offset),
      cmocka_unit_test(test_invalid_labels_are_rejected),
  };
  return run_library_tests(tests);
}
