#include "cluster/bounds/means/mean_methods.h"

#include "base/numbers.h"
#include "cluster/bounds/means/priced_lloyd.h"
#include "cluster/kmeans/fit.h"
#include "ops/kmeans/partition.h"
#include "ops/refine/means.h"

/* These change results. */
#define DEFAULT_MIN_GAIN 1e-4
#define SPLIT_FRACTION 0.125  /* of the way from a center to a row, where a second one starts */
#define START_OPERATIONS 1e10 /* rows x k x columns, of the approximation of a start */
enum {
  MIN_START_ITERATIONS = 18,
  MAX_START_ITERATIONS = 72,
  TRIAL_DIVISOR = 3, /* a trial gets this fraction of those iterations */
  MIN_APPROXIMATED_ROWS = 1000,
  MIN_APPROXIMATED_CLUSTER_ROWS = 16 /* the sizes of smaller clusters are too noisy to control */
};

/* The means have one more cluster, for the outliers. */
typedef struct mean_state {
  partition *partition;
  double *means;
  cheapest_centers finder;
} mean_state;

/* Gives each empty cluster, which only a maximum size allows, one of the costliest rows. */
static centrik_status relocate_empty_clusters(alternation *search) {
  const dataset *dataset = search->dataset;
  bounded_assignment *assignment = &search->assignment;
  int64_t *sizes = NULL;
  ALLOCATE(dataset->arena, sizes, search->k);
  add_loads(assignment->bounds, assignment->labels, dataset->row_count, sizes);
  for (int cluster = 0; cluster < search->k; cluster++) {
    int64_t costliest = -1;
    double max_cost = 0;
    for (int64_t row = 0; row < dataset->row_count && sizes[cluster] == 0; row++) {
      if (assignment->row_costs[row] <= max_cost) continue;
      max_cost = assignment->row_costs[row];
      costliest = row;
    }
    if (costliest < 0) continue;
    assignment->row_costs[costliest] = 0;
    TRY(dataset_fetch_points(dataset, &costliest, 1,
                             search->centers.points + cluster * dataset->column_count));
  }
  return CENTRIK_OK;
}

static centrik_status move_to_means(alternation *search) {
  const dataset *dataset = search->dataset;
  const mean_state *state = search->method_state;
  row_array *labels = NULL;
  TRY(upload_served_labels(dataset, search->assignment.labels, search->k, &labels));
  copy_centers(dataset, state->means, search->centers.points, search->k);
  TRY(partition_assign_labels(state->partition, labels, state->means, state->partition->capacity));
  copy_centers(dataset, search->centers.points, state->means, search->k);
  return search->assignment.bounds->min_load > 0 ? CENTRIK_OK : relocate_empty_clusters(search);
}

static centrik_status relocate_mean(alternation *search, int cluster, int64_t row) {
  const dataset *dataset = search->dataset;
  double *point = search->centers.points + cluster * dataset->column_count;
  const double *center =
      search->centers.points + search->assignment.labels[row] * dataset->column_count;
  TRY(dataset_fetch_points(dataset, &row, 1, point));
  for (int64_t j = 0; j < dataset->column_count; j++)
    point[j] = center[j] + SPLIT_FRACTION * (point[j] - center[j]);
  round_to_input_type(&dataset->store->transform, point, 1);
  return CENTRIK_OK;
}

static centrik_status approximate_means(alternation *search, bool is_start) {
  const dataset *dataset = search->dataset;
  mean_state *state = search->method_state;
  double operations = (double)dataset->row_count * search->k * (double)dataset->column_count;
  int count =
      (int)fmin(fmax(START_OPERATIONS / operations, MIN_START_ITERATIONS), MAX_START_ITERATIONS);
  if (!is_start) count /= TRIAL_DIVISOR;
  count = (int)min_int64(count, search->options->max_iterations);
  return run_priced_lloyd(search, &state->finder, state->partition, count,
                          is_start ? 2 * count / 3 : 0);
}

centrik_status use_mean_methods(alternation *search) {
  static const center_methods exact_methods = {move_to_means, relocate_mean, NULL};
  static const center_methods all_methods = {move_to_means, relocate_mean, approximate_means};
  const dataset *dataset = search->dataset;
  double tolerance = search->options->tolerance;
  int capacity = search->assignment.transport.cluster_count;
  mean_state *state = NULL;
  ALLOCATE(dataset->arena, state, 1);
  ALLOCATE(dataset->arena, state->means, capacity * dataset->column_count);
  TRY(partition_create(dataset, capacity, LABELS_AND_MEANS, &state->partition));
  bool approximates = capacity == search->k && search->k > 1 &&
                      dataset->row_count >= (int64_t)MIN_APPROXIMATED_CLUSTER_ROWS * search->k &&
                      dataset->row_count >= MIN_APPROXIMATED_ROWS;
  if (approximates) TRY(cheapest_centers_init(&state->finder, dataset, search->k));
  search->methods = approximates ? &all_methods : &exact_methods;
  search->method_state = state;
  search->min_gain = tolerance < 0 ? DEFAULT_MIN_GAIN : 0;
  if (tolerance <= 0) return CENTRIK_OK;
  TRY_SCOPED(dataset->arena, compute_mean_variance(dataset, &search->min_shift));
  search->min_shift *= tolerance;
  return CENTRIK_OK;
}

centrik_status convert_means(const alternation *search, const int32_t *labels, double *points,
                             const double **input_centers) {
  const dataset *dataset = search->dataset;
  const transform *transform = &dataset->store->transform;
  int capacity = search->assignment.transport.cluster_count;
  double *centers = NULL;
  *input_centers = NULL;
  if (!should_refine_means(dataset) && transform->interpretation != ROWS_AS_GEOGRAPHIC)
    return CENTRIK_OK;
  ALLOCATE(dataset->arena, centers, capacity * dataset->column_count);
  if (should_refine_means(dataset)) {
    double *means = ((const mean_state *)search->method_state)->means;
    row_array *all_labels = NULL;
    copy_centers(dataset, means, points, search->k);
    TRY(upload_served_labels(dataset, labels, search->k, &all_labels));
    TRY(refine_means(all_labels, means, capacity, centers));
  } else {
    copy_centers(dataset, centers, points, search->k);
    transform_invert(transform, centers, search->k);
  }
  copy_centers(dataset, points, centers, search->k);
  transform_points(transform, points, search->k);
  *input_centers = centers;
  return CENTRIK_OK;
}
