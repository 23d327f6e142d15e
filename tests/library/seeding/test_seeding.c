/* Compares the distributions of the random initializations with their exact values on 7 rows.
 * `centers` is a bit set of rows. */
#include "support.h"

#include <string.h>

enum { ROWS = 7, SUBSETS = 1 << ROWS, SEEDS = 3000 };

static const float values[ROWS] = {0, 1.1F, 3.4F, 4.05F, 7.3F, 9.9F, 13.7F};
static const double weights[ROWS] = {1, 2, 0.5, 1, 3, 0, 1.5};

static double compute_row_cost(unsigned centers, int row) {
  double min_distance = INFINITY;
  for (int center = 0; center < ROWS; center++) {
    if (centers >> center & 1)
      min_distance = fmin(min_distance, pow(values[row] - values[center], 2));
  }
  return weights[row] * min_distance;
}

static double compute_total_cost(unsigned centers) {
  double total = 0;
  for (int row = 0; row < ROWS; row++) total += compute_row_cost(centers, row);
  return total;
}

/* A row is selected if no candidate is better than it and not all candidates are worse. */
static double compute_greedy_probability(unsigned centers, int row, int candidate_count) {
  double worse_cost = 0;
  for (int other = 0; other < ROWS; other++) {
    if (compute_total_cost(centers | 1U << other) > compute_total_cost(centers | 1U << row))
      worse_cost += compute_row_cost(centers, other);
  }
  double total = compute_total_cost(centers);
  return pow((worse_cost + compute_row_cost(centers, row)) / total, candidate_count) -
         pow(worse_cost / total, candidate_count);
}

static double compute_weighted_probability(unsigned centers, int row) {
  double remaining_weight = 0;
  for (int other = 0; other < ROWS; other++)
    remaining_weight += centers >> other & 1 ? 0 : weights[other];
  return weights[row] / remaining_weight;
}

static void compute_exact_probabilities(centrik_init init, int k, double probabilities[SUBSETS]) {
  memset(probabilities, 0, SUBSETS * sizeof *probabilities);
  probabilities[0] = 1;
  for (unsigned centers = 0; centers < SUBSETS; centers++) {
    if (__builtin_popcount(centers) >= k || probabilities[centers] == 0) continue;
    for (int row = 0; row < ROWS; row++) {
      if (centers >> row & 1) continue;
      bool is_greedy = centers && init == CENTRIK_INIT_KMEANS_PP;
      double step_probability = is_greedy
                                    ? compute_greedy_probability(centers, row, 2 + (int)log(k))
                                    : compute_weighted_probability(centers, row);
      probabilities[centers | 1U << row] += probabilities[centers] * step_probability;
    }
    probabilities[centers] = 0;
  }
}

static void assert_distribution(centrik_init init, int k) {
  int counts[SUBSETS] = {0};
  centrik_options options = make_options(k);
  options.init = init;
  options.effort = CENTRIK_EFFORT_QUICK;
  options.weights = weights;
  options.max_iterations = 0;
  for (options.seed = 0; options.seed < SEEDS; options.seed++) {
    const centrik_result *result = run_kmeans(wrap_floats(values, ROWS, 1), options);
    unsigned centers = 0;
    for (int row = 0; row < ROWS; row++)
      centers |= (unsigned)(result->centers[result->labels[row]] == values[row]) << row;
    counts[centers]++;
  }
  double probabilities[SUBSETS];
  compute_exact_probabilities(init, k, probabilities);
  for (int centers = 0; centers < SUBSETS; centers++) {
    double expected = SEEDS * probabilities[centers];
    double tolerance = expected > 0 ? 4 * sqrt(expected * (1 - probabilities[centers])) + 1 : 0;
    if (fabs(counts[centers] - expected) > tolerance) {
      fail_msg("row set %#x was selected %d times, expected about %.1f", centers, counts[centers],
               expected);
    }
  }
}

static void test_kmeans_pp_matches_greedy_distribution(void **state) {
  (void)state;
  assert_distribution(CENTRIK_INIT_KMEANS_PP, 4);
}

static void test_random_init_matches_weight_distribution(void **state) {
  (void)state;
  assert_distribution(CENTRIK_INIT_RANDOM, 2);
}

/* The host evaluates the candidates of a few rows in one block, and the devices those of two. */
static void test_host_selects_the_same_rows_as_devices(void **state) {
  (void)state;
  static const centrik_metric metrics[] = {CENTRIK_METRIC_EUCLIDEAN, CENTRIK_METRIC_MANHATTAN,
                                           CENTRIK_METRIC_CHEBYSHEV};
  for (uint64_t seed = 0; seed < 18; seed++) {
    centrik_matrix rows = convert_to_floats(
        generate_rows(seed / 3 % DISTRIBUTION_COUNT, 101, 3 + (int64_t)seed, seed));
    centrik_options options = make_options(25);
    options.metric = metrics[seed % COUNT_OF(metrics)];
    options.weights = seed % 2 ? generate_weights(rows.rows, seed) : NULL;
    options.effort = CENTRIK_EFFORT_QUICK;
    options.max_iterations = 0;
    options.seed = seed;
    assert_same_result(run_fit(get_context(""), centrik_kmedoids, rows, options),
                       run_fit(get_context("block_rows=64"), centrik_kmedoids, rows, options));
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_kmeans_pp_matches_greedy_distribution),
      cmocka_unit_test(test_random_init_matches_weight_distribution),
      cmocka_unit_test(test_host_selects_the_same_rows_as_devices),
  };
  return run_library_tests(tests);
}
