#include "sites/cost_tables.h"

#include <math.h>
#include <stdlib.h>

enum { MAX_ENUMERATED_CENTERS = 8 };

centrik_matrix tabulate_distances(centrik_metric metric, centrik_matrix rows,
                                  centrik_matrix sites) {
  double *costs = allocate_test_memory(rows.rows * sites.rows, sizeof(double));
  double *pair = allocate_test_memory(2 * rows.columns, sizeof(double));
  for (int64_t i = 0; i < rows.rows * sites.rows; i++) {
    for (int64_t j = 0; j < rows.columns; j++) {
      pair[j] = get_value(rows, i / sites.rows, j);
      pair[rows.columns + j] = get_value(sites, i % sites.rows, j);
    }
    costs[i] = compute_reference_distance(metric, wrap_doubles(pair, 2, rows.columns), 0, 1);
  }
  return wrap_doubles(costs, rows.rows, sites.rows);
}

centrik_matrix tabulate_paths(centrik_matrix edges, int64_t node_count, bool is_directed) {
  int64_t n = node_count;
  double *costs = allocate_test_memory(n * n, sizeof(double));
  for (int64_t i = 0; i < n * n; i++) costs[i] = i / n == i % n ? 0 : INFINITY;
  for (int64_t i = 0; i < edges.rows; i++) {
    for (int end = 0; end < 2 - is_directed; end++) {
      double *cost =
          &costs[(int64_t)get_value(edges, i, !end) * n + (int64_t)get_value(edges, i, end)];
      *cost = fmin(*cost, get_value(edges, i, 2));
    }
  }
  for (int64_t via = 0; via < n; via++) {
    for (int64_t i = 0; i < n * n; i++)
      costs[i] = fmin(costs[i], costs[i / n * n + via] + costs[via * n + i % n]);
  }
  return wrap_doubles(costs, n, n);
}

static double get_nearest_cost(centrik_matrix costs, int64_t row, const int64_t *sites, int64_t k) {
  double nearest = INFINITY;
  for (int64_t i = 0; i < k; i++) nearest = fmin(nearest, get_value(costs, row, sites[i]));
  return nearest;
}

static double weigh_cost(const centrik_options *options, int64_t row, double cost) {
  double weight = options->weights ? options->weights[row] : 1;
  if (weight == 0) return 0;
  return options->objective == CENTRIK_OBJECTIVE_LARGEST ? cost : weight * cost;
}

static double add_term(const centrik_options *options, double objective, double term) {
  return options->objective == CENTRIK_OBJECTIVE_LARGEST ? fmax(objective, term) : objective + term;
}

static int compare_doubles(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

double compute_table_objective(centrik_matrix costs, const int64_t *sites,
                               centrik_options options) {
  double *terms = test_malloc((size_t)costs.rows * sizeof *terms);
  double objective = 0;
  for (int64_t row = 0; row < costs.rows; row++)
    terms[row] = weigh_cost(&options, row, get_nearest_cost(costs, row, sites, options.k));
  qsort(terms, (size_t)costs.rows, sizeof *terms, compare_doubles);
  for (int64_t i = 0; i < costs.rows - (int64_t)options.outlier_count; i++)
    objective = add_term(&options, objective, terms[i]);
  test_free(terms);
  return objective;
}

double find_table_optimum(centrik_matrix costs, centrik_options options) {
  int64_t sites[MAX_ENUMERATED_CENTERS] = {0};
  int64_t first = options.keep.count;
  double optimum = INFINITY;
  assert_in_range(options.k, first, MAX_ENUMERATED_CENTERS);
  for (int64_t i = 0; i < first; i++) sites[i] = options.keep.rows[i];
  for (;;) {
    optimum = fmin(optimum, compute_table_objective(costs, sites, options));
    int64_t index = options.k - 1;
    while (index >= first && sites[index] == costs.columns - 1) index--;
    if (index < first) return optimum;
    sites[index]++;
    for (int64_t i = index + 1; i < options.k; i++) sites[i] = sites[index];
  }
}

void assert_consistent_result(centrik_matrix costs, centrik_options options,
                              const centrik_result *result) {
  int64_t *counts = allocate_test_memory(result->k + 1, sizeof(int64_t));
  double objective = 0;
  assert_int_equal(result->rows, costs.rows);
  for (int64_t row = 0; row < costs.rows; row++) {
    int32_t label = result->labels[row];
    counts[label + 1]++;
    double nearest = get_nearest_cost(costs, row, result->center_rows, result->k);
    if (label < 0 || nearest == INFINITY) continue;
    assert_close(get_value(costs, row, result->center_rows[label]), nearest, 1e-5);
    objective = add_term(&options, objective, weigh_cost(&options, row, nearest));
  }
  assert_int_equal(counts[0], options.outlier_count);
  assert_int_equal(result->outlier_count, options.outlier_count);
  assert_memory_equal(counts + 1, result->sizes, (size_t)result->k * sizeof *counts);
  for (int64_t i = 0; i < options.keep.count; i++)
    assert_int_equal(result->center_rows[i], options.keep.rows[i]);
  options.k = result->k;
  assert_close(result->objective, objective, 1e-5);
  assert_close(result->objective, compute_table_objective(costs, result->center_rows, options),
               1e-5);
}

fit_function *get_site_fit(centrik_options options) {
  return options.objective == CENTRIK_OBJECTIVE_LARGEST ? centrik_kcenter : centrik_kmedoids;
}
