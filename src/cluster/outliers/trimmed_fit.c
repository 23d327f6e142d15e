#include "cluster/outliers/trimmed_fit.h"

#include "base/numbers.h"
#include "cluster/common/labelling.h"
#include "cluster/common/site_lists.h"
#include "cluster/kmeans/kmeans.h"
#include "data/dataset/weights.h"

/* The size of each random set in trim_isolated_rows. These change results. */
enum { MIN_REFERENCE_SITES = 128, REFERENCE_SITES_PER_CENTER = 4 };

centrik_status trimmed_fit_create(const trimmed_problem *problem, trimmed_fit *fit) {
  const dataset *dataset = problem->dataset;
  int64_t k = problem->options->k;
  *fit = (trimmed_fit){.costs = {.count = dataset->weights.positive_row_count,
                                 .outlier_count = (int64_t)problem->options->outlier_count},
                       .objective = INFINITY};
  ALLOCATE(dataset->arena, fit->costs.items, fit->costs.count);
  ALLOCATE(dataset->arena, fit->solution.centers, k * dataset->column_count);
  if (problem->options->objective == CENTRIK_OBJECTIVE_SQUARES) {
    ALLOCATE(dataset->arena, fit->input_centers, k * dataset->store->shape.center_width);
  } else {
    ALLOCATE(dataset->arena, fit->solution.center_rows, k);
  }
  return CENTRIK_OK;
}

/* Writes each row's reduced distance to the nearest of the centers of `solution`. */
static centrik_status measure_rows(const dataset *dataset, solution solution, double *distances) {
  TRY(label_by_centers(dataset, &solution));
  return row_reals_read(solution.distances, distances);
}

/* Fills fit->costs from the reduced distance of each row, which is negative to protect the row. */
static void trim_by_distances(const trimmed_problem *problem, const double *distances,
                              trimmed_fit *fit) {
  const dataset *dataset = problem->dataset;
  centrik_objective objective = problem->options->objective;
  for (int64_t row = 0, count = 0; row < dataset->row_count; row++) {
    if (dataset->weights.given && dataset->weights.given[row] == 0) continue;
    double cost = distances[row] < 0 ? -1
                                     : compute_row_cost(dataset, objective, distances[row],
                                                        dataset_get_weight(dataset, row));
    fit->costs.items[count++] = (row_cost){cost, row};
  }
  fit->objective = get_trimmed_objective(objective, trim_costs(fit->costs));
}

/* A row that is a center at distance 0 is no outlier, even if all costs are 0. */
static centrik_status evaluate_fit(const trimmed_problem *problem, trimmed_fit *fit) {
  const dataset *dataset = problem->dataset;
  const int64_t *sites = sites_are_rows(dataset) ? fit->solution.center_rows : NULL;
  double *distances = NULL;
  ALLOCATE(dataset->arena, distances, dataset->row_count);
  TRY(measure_rows(dataset, fit->solution, distances));
  for (int i = 0; sites && i < fit->solution.k; i++) {
    if (distances[sites[i]] == 0) distances[sites[i]] = -1;
  }
  trim_by_distances(problem, distances, fit);
  return CENTRIK_OK;
}

centrik_status trimmed_fit_assign(const trimmed_problem *problem, const solution *solution,
                                  trimmed_fit *fit) {
  const dataset *dataset = problem->dataset;
  struct solution *copy = &fit->solution;
  copy->k = solution->k;
  copy->iterations = solution->iterations;
  copy->converged = solution->converged;
  copy->input_centers = solution->input_centers ? fit->input_centers : NULL;
  if (solution->input_centers) {
    memmove(fit->input_centers, solution->input_centers,
            (size_t)(copy->k * dataset->store->shape.center_width) * sizeof(double));
  }
  if (copy->center_rows) {
    memmove(copy->center_rows, solution->center_rows, (size_t)copy->k * sizeof(int64_t));
    TRY(dataset_fetch_points(dataset, copy->center_rows, copy->k, copy->centers));
  } else {
    copy_centers(dataset, copy->centers, solution->centers, copy->k);
  }
  TRY_SCOPED(dataset->arena, evaluate_fit(problem, fit));
  return CENTRIK_OK;
}

/* Writes 2 * count random sites, as two sets that are disjoint unless `pool` has one site. */
static void sample_two_sets(centrik_row_list pool, int64_t count, random_stream *random,
                            int64_t *sites) {
  sites[count] = pool.rows[0];
  for (int64_t i = 0, selected_count = 0; i < pool.count; i++) {
    if (!random_should_select(random, pool.count - i, 2 * count - selected_count)) continue;
    sites[selected_count % 2 * count + selected_count / 2] = pool.rows[i];
    selected_count++;
  }
}

/* A far row that is in one of the two sets is still far from the other. */
static centrik_status measure_isolation(const trimmed_problem *problem, random_stream *random,
                                        trimmed_fit *fit) {
  const dataset *dataset = problem->dataset;
  /* In a table of coordinates, the rows are the first sites. */
  struct dataset pool_owner = *dataset;
  if (!is_precomputed(dataset->metric)) pool_owner.site_count = dataset->row_count;
  centrik_row_list pool;
  TRY(list_candidates(&pool_owner, &(centrik_options){0}, &pool));
  int64_t count = max_int64(MIN_REFERENCE_SITES, REFERENCE_SITES_PER_CENTER * problem->options->k);
  count = max_int64(min_int64(count, pool.count / 2), 1);
  int64_t *sites = NULL;
  double *points = NULL, *distances = NULL;
  ALLOCATE(dataset->arena, sites, 2 * count);
  ALLOCATE(dataset->arena, points, count * dataset->column_count);
  ALLOCATE(dataset->arena, distances, 2 * dataset->row_count);
  sample_two_sets(pool, count, random, sites);
  for (int set = 0; set < 2; set++) {
    TRY(dataset_fetch_points(dataset, sites + set * count, count, points));
    TRY_SCOPED(dataset->arena, measure_rows(dataset,
                                            (solution){(int)count, .centers = points,
                                                       .center_rows = sites + set * count},
                                            distances + set * dataset->row_count));
  }
  for (int64_t row = 0; row < dataset->row_count; row++)
    distances[row] = fmax(distances[row], distances[dataset->row_count + row]);
  trim_by_distances(problem, distances, fit);
  return CENTRIK_OK;
}

centrik_status trim_isolated_rows(const trimmed_problem *problem, random_stream *random,
                                  trimmed_fit *fit) {
  fit->solution.k = 0;
  TRY_SCOPED(problem->dataset->arena, measure_isolation(problem, random, fit));
  return CENTRIK_OK;
}

/* Creates a view of the same rows in which the outliers of `costs` have weight 0. */
static centrik_status create_inlier_view(const dataset *parent, cost_list costs, dataset **view) {
  double *weights = NULL;
  ALLOCATE(parent->arena, weights, parent->row_count);
  ALLOCATE(parent->arena, *view, 1);
  for (int64_t i = costs.outlier_count; i < costs.count; i++) {
    int64_t row = costs.items[i].row;
    weights[row] = parent->weights.given ? parent->weights.given[row] : 1;
  }
  **view = *parent;
  return row_weights_create(*view, weights, &(*view)->weights);
}

static centrik_status solve_for_inliers(const trimmed_problem *problem, centrik_options options,
                                        const trimmed_fit *start, trimmed_fit *fit) {
  const solution *initial = &start->solution;
  dataset *inliers = NULL;
  solution solution = {0};
  TRY(create_inlier_view(problem->dataset, start->costs, &inliers));
  options.outlier_count = 0;
  options.centers_only = false;
  /* In a matrix, the site of an outlier may still serve other rows. */
  if (options.metric == CENTRIK_METRIC_PRECOMPUTED)
    TRY(list_candidates(problem->dataset, problem->options, &options.candidates));
  if (initial->k > 0) {
    options.k = initial->k;
    options.init = CENTRIK_INIT_DEFAULT;
    options.init_centers = NULL;
    options.restarts = 1;
    options.init_rows = initial->center_rows
                            ? (centrik_row_list){initial->center_rows + options.keep.count,
                                                 initial->k - options.keep.count}
                            : (centrik_row_list){0};
  }
  TRY(initial->k > 0 && !initial->center_rows
          ? solve_kmeans_from(inliers, &options, initial->centers, &solution)
          : problem->solve(inliers, &options, &solution));
  return trimmed_fit_assign(problem, &solution, fit);
}

centrik_status fit_inliers(const trimmed_problem *problem, centrik_options options,
                           const trimmed_fit *start, trimmed_fit *fit) {
  TRY_SCOPED(problem->dataset->arena, solve_for_inliers(problem, options, start, fit));
  return CENTRIK_OK;
}

bool have_same_outliers(const trimmed_fit *first, const trimmed_fit *second, bool *is_marked) {
  int64_t count = first->costs.outlier_count;
  bool are_same = true;
  for (int64_t i = 0; i < count; i++) is_marked[first->costs.items[i].row] = true;
  for (int64_t i = 0; i < count; i++) are_same &= is_marked[second->costs.items[i].row];
  for (int64_t i = 0; i < count; i++) is_marked[first->costs.items[i].row] = false;
  return are_same;
}

centrik_status set_outliers(const dataset *dataset, cost_list costs, solution *solution) {
  struct dataset *inliers = NULL;
  int64_t *outliers = NULL;
  TRY(create_inlier_view(dataset, costs, &inliers));
  ALLOCATE(inliers->arena, outliers, costs.outlier_count);
  for (int64_t i = 0; i < costs.outlier_count; i++) outliers[i] = costs.items[i].row;
  solution->inliers = inliers;
  solution->outliers = (centrik_row_list){outliers, costs.outlier_count};
  return CENTRIK_OK;
}

centrik_status trimmed_fit_finish(const trimmed_problem *problem, const trimmed_fit *fit,
                                  solution *solution) {
  *solution = fit->solution;
  TRY(set_outliers(problem->dataset, fit->costs, solution));
  TRY(label_by_centers(solution->inliers, solution));
  return measure_objective(problem->options->objective, solution);
}
