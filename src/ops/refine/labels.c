#include "ops/refine/labels.h"

#include "base/numbers.h"
#include "data/exec/exact_sum.h"
#include "data/metric/host_distance.h"
#include "data/metric/units.h"
#include "ops/common/distances.h"
#include "ops/refine/local_rows.h"
#include "ops/refine/separation.h"

#include <string.h>

/* A label stands if rounding can move the boundary between its center and the nearest other one by
 * at most their separation / SEPARATION_MARGIN. */
#define SEPARATION_MARGIN 0x1p10
/* The rounding to the grid is negligible in a length of this many grid steps. */
#define MIN_ACCURATE_GRID_STEPS 0x1p30

enum { MAX_COLUMNS_FOR_RANGE_BOUND = 16 }; /* with more, the range bounds distances too loosely */

typedef struct thread_totals {
  wide_sum objective;
  int64_t changed_label_count;
  int64_t recomputed_row_count;
  double max_distance;
} thread_totals;

typedef struct refinement {
  const dataset *dataset;
  input_metric metric;
  bool recomputes_all_distances;
  bool has_rounded_centers; /* the grid changed some center */
  bool checks_range;        /* some row or center is saturated, or was changed by the grid */

  labelled_result *result;
  /* For each center: the label of a row at this length or more is ambiguous. NULL if none is. */
  double *ambiguous_lengths;
  double *device_distances; /* NULL if recomputes_all_distances */
  thread_totals *totals;    /* for each thread */

  double *distance_table; /* of compute_refined_distances */
} refinement;

typedef struct range_status {
  bool is_saturated;
  bool is_off_grid;
} range_status;

/* `scratch` has capacity for one more value than `row`. */
static range_status check_range(const dataset *dataset, const double *row, double *scratch) {
  const transform *transform = &dataset->store->transform;
  range_status status = {0};
  memcpy(scratch, row, (size_t)transform->column_count * sizeof *row);
  transform_apply(transform, scratch, 1);
  for (int64_t j = 0; j < dataset->column_count; j++) {
    double value = transform->precision == CENTRIK_FLOAT32 ? (float)scratch[j] : scratch[j];
    status.is_saturated |= transform->saturates && fabs(scratch[j]) >= MAX_SAFE_MAGNITUDE;
    status.is_off_grid |=
        value != round_to_grid(value, transform->grid) || (value == 0 && scratch[j] != 0);
  }
  return status;
}

static bool has_only_floats(const double *values, int64_t count) {
  bool has_doubles = false;
  for (int64_t i = 0; i < count; i++) has_doubles |= values[i] != (float)values[i];
  return !has_doubles;
}

static centrik_status refinement_init(refinement *refinement, const dataset *dataset,
                                      given_centers centers) {
  const transform *transform = &dataset->store->transform;
  bool is_off_grid = dataset->store->range.quantum < transform->grid;
  *refinement = (struct refinement){.dataset = dataset};
  TRY(input_metric_init(&refinement->metric, dataset, centers.values, centers.k));
  refinement->recomputes_all_distances = transform->storage_type == STORAGE_FLOAT64;
  if (is_precomputed(dataset->metric) || is_gower(dataset->metric)) {
    refinement->recomputes_all_distances |= is_off_grid || is_gower(dataset->metric);
    return CENTRIK_OK;
  }
  refinement->recomputes_all_distances |=
      transform->precision == CENTRIK_FLOAT64 ||
      !has_only_floats(centers.values, centers.k * transform->column_count) ||
      (!centers.has_frame && transform_may_round(transform));
  double *scratch = NULL;
  ALLOCATE(dataset->arena, scratch, transform->column_count + 1);
  for (int i = 0; i < centers.k; i++) {
    refinement->has_rounded_centers |=
        check_range(dataset, centers.values + i * transform->column_count, scratch).is_off_grid;
  }
  refinement->checks_range = is_off_grid || transform->saturates || refinement->has_rounded_centers;
  return CENTRIK_OK;
}

/* Returns whether the devices' distances from `row` are inaccurate, if the smallest is `length`. */
static bool is_out_of_range(const refinement *refinement, const input_row *row, double length) {
  if (!refinement->checks_range) return false;
  const transform *transform = &refinement->dataset->store->transform;
  range_status status = check_range(refinement->dataset, row->values, row->scratch);
  return status.is_saturated ||
         ((status.is_off_grid || refinement->has_rounded_centers) &&
          ldexp(length, transform->exponent) < transform->grid * MIN_ACCURATE_GRID_STEPS);
}

/* Ambiguous labels ------------------------------------------------------------------------------
 * A squared length r^2 has an error of about roundoff * r^2, which moves the boundary between two
 * centers at a separation s by roundoff * r^2 / s. So a label is ambiguous from r = s / ratio, and
 * sooner if the coordinates were rounded. */

static double get_separation_ratio(const dataset *dataset) {
  return dataset->store->transform.precision == CENTRIK_FLOAT32 ? 0x1p-7 : 0x1p-21;
}

/* Sets margins[i] to the separation that the rounding of the coordinates near center i needs. */
static centrik_status compute_margins(const refinement *refinement, double *margins) {
  const dataset *dataset = refinement->dataset;
  const transform *transform = &dataset->store->transform;
  given_centers centers = refinement->result->centers;
  double roundoff = transform->precision == CENTRIK_FLOAT32 ? 0x1p-24 : 0x1p-53;
  if (!transform_may_round(transform) && !refinement->recomputes_all_distances) roundoff = 0;
  double *point = NULL;
  ALLOCATE(dataset->arena, point, dataset->column_count);
  for (int i = 0; i < centers.k; i++) {
    double magnitude = 0;
    memcpy(point, centers.values + i * transform->column_count,
           (size_t)transform->column_count * sizeof *point);
    transform_apply(transform, point, 1);
    for (int64_t j = 0; j < dataset->column_count; j++)
      magnitude = fabs(point[j]) > magnitude ? fabs(point[j]) : magnitude;
    double error = magnitude * roundoff + transform->grid * (double)dataset->column_count;
    margins[i] = ldexp(error * SEPARATION_MARGIN, -transform->exponent);
  }
  return CENTRIK_OK;
}

/* Sets ambiguous_lengths, for rows at reduced distances of up to max_reduced. */
static centrik_status find_ambiguous_lengths(refinement *refinement, const double *margins,
                                             double max_reduced) {
  const dataset *dataset = refinement->dataset;
  int k = refinement->metric.k;
  double ratio = get_separation_ratio(dataset);
  double max_margin = 0;
  double *lengths = NULL;
  ALLOCATE(dataset->arena, lengths, k);
  for (int i = 0; i < k; i++) max_margin = fmax(max_margin, margins[i]);
  /* The factor allows for the rounding of max_reduced. */
  double max_separation =
      1.01 * (ratio * unscale_reduced_distance(dataset, max_reduced).length + max_margin);
  TRY(measure_separations(&refinement->metric, refinement->result->sizes, max_separation, lengths));
  refinement->ambiguous_lengths = NULL;
  for (int i = 0; i < k; i++) {
    lengths[i] = (lengths[i] - margins[i]) / ratio;
    if (lengths[i] < INFINITY) refinement->ambiguous_lengths = lengths;
  }
  return CENTRIK_OK;
}

/* Collective. It reads the devices' distances only if the range of the values does not suffice. */
static centrik_status find_ambiguous_labels(refinement *refinement) {
  const dataset *dataset = refinement->dataset;
  double *margins = NULL;
  ALLOCATE(dataset->arena, margins, refinement->metric.k);
  TRY(compute_margins(refinement, margins));
  if (dataset->column_count <= MAX_COLUMNS_FOR_RANGE_BOUND) {
    TRY(find_ambiguous_lengths(refinement, margins, get_max_reduced_distance(dataset)));
    if (!refinement->ambiguous_lengths) return CENTRIK_OK;
  }
  double max_reduced = 0;
  TRY(distances_find_max(refinement->result->device_distances, &max_reduced));
  return find_ambiguous_lengths(refinement, margins, max_reduced);
}

/* Treats every label as ambiguous unless the triangle inequality proves it. */
static centrik_status find_unproven_labels(refinement *refinement) {
  const input_metric *metric = &refinement->metric;
  ALLOCATE(refinement->dataset->arena, refinement->ambiguous_lengths, metric->k);
  if (is_precomputed(metric->dataset->metric) || is_gower(metric->dataset->metric))
    return CENTRIK_OK;
  double *lengths = refinement->ambiguous_lengths;
  TRY(measure_separations(metric, refinement->result->sizes, INFINITY, lengths));
  for (int i = 0; i < metric->k; i++) lengths[i] *= 0.4999;
  return CENTRIK_OK;
}

static bool is_ambiguous(const refinement *refinement, int label, double length) {
  return refinement->ambiguous_lengths && length >= refinement->ambiguous_lengths[label];
}

/* Labels, distances and the objective --------------------------------------------------------- */

static void add_to_objective(const refinement *refinement, int64_t row, input_distance distance,
                             thread_totals *totals) {
  const dataset *dataset = refinement->dataset;
  centrik_objective kind = refinement->result->objective_kind;
  double weight = dataset->weights.given ? dataset->weights.given[row] : 1;
  if (weight == 0) return;
  if (kind == CENTRIK_OBJECTIVE_LARGEST) {
    totals->max_distance = fmax(totals->max_distance, get_metric_value(dataset, distance));
    return;
  }
  double unit = dataset->metric->unit;
  double term = 0;
  if (dataset->metric->scale_exponent == 2) {
    term = get_weighted_square(distance, weight) * unit;
  } else if (kind == CENTRIK_OBJECTIVE_SQUARES) {
    term = get_weighted_square(distance, weight) * unit * unit;
  } else {
    term = weight * get_metric_value(dataset, distance);
  }
  wide_sum_add(&totals->objective, term);
}

/* Recomputes a row's neighbor list, which starts with its label. The rest are chosen from all
 * centers if searches_all is set, and otherwise keep their members. */
static void refine_neighbors(const refinement *refinement, int64_t row, const double *point,
                             bool searches_all) {
  const input_metric *metric = &refinement->metric;
  int count = refinement->result->neighbor_count;
  int32_t *labels = refinement->result->neighbor_labels + row * count;
  double *distances = refinement->result->neighbor_distances + row * count;
  labels[0] = refinement->result->labels[row];
  distances[0] =
      get_metric_value(metric->dataset, measure_input_distance(metric, point, labels[0]));
  int listed_count = 1;
  for (int i = 0; i < (searches_all ? metric->k : count); i++) {
    int center = searches_all ? i : labels[i];
    if (center == labels[0]) continue;
    double distance =
        fmax(distances[0],
             get_metric_value(metric->dataset, measure_input_distance(metric, point, center)));
    int index = listed_count;
    for (; index > 1 && (distances[index - 1] > distance ||
                         (distances[index - 1] == distance && labels[index - 1] > center));
         index--) {
      if (index == count) continue;
      labels[index] = labels[index - 1];
      distances[index] = distances[index - 1];
    }
    if (index == count) continue;
    labels[index] = center;
    distances[index] = distance;
    listed_count += listed_count < count;
  }
}

static void refine_row(void *user, const input_row *row) {
  const refinement *refinement = user;
  const input_metric *metric = &refinement->metric;
  labelled_result *result = refinement->result;
  thread_totals *totals = &refinement->totals[row->thread_index];
  int label = result->labels[row->index];
  const double *point = get_input_point(&metric->transform, row->values, row->scratch);
  input_distance distance =
      refinement->device_distances
          ? unscale_reduced_distance(refinement->dataset, refinement->device_distances[row->index])
          : measure_input_distance(metric, point, label);
  bool needs_search = is_ambiguous(refinement, label, distance.length);
  if (!needs_search && refinement->checks_range) {
    needs_search = is_out_of_range(refinement, row, distance.length);
    /* The test has overwritten row->scratch. */
    point = get_input_point(&metric->transform, row->values, row->scratch);
  }
  if (needs_search) {
    int nearest = result->keeps_labels ? label : find_nearest_input_center(metric, point);
    result->labels[row->index] = nearest;
    if (nearest != label || refinement->device_distances)
      distance = measure_input_distance(metric, point, nearest);
    totals->changed_label_count += nearest != label;
  }
  if (needs_search || refinement->recomputes_all_distances) {
    totals->recomputed_row_count++;
    if (result->neighbor_count)
      refine_neighbors(refinement, row->index, point, needs_search || metric->k <= PANEL_CENTERS);
    if (result->distances)
      result->distances[row->index] = get_metric_value(refinement->dataset, distance);
  }
  add_to_objective(refinement, row->index, distance, totals);
}

static void merge_totals(thread_totals *totals, const thread_totals *others, int count) {
  for (int i = 0; i < count; i++) {
    wide_sum_merge(&totals->objective, &others[i].objective);
    totals->changed_label_count += others[i].changed_label_count;
    totals->recomputed_row_count += others[i].recomputed_row_count;
    totals->max_distance = fmax(totals->max_distance, others[i].max_distance);
  }
}

/* Collective. */
static centrik_status allreduce_totals(const refinement *refinement, thread_totals *totals) {
  const dataset *dataset = refinement->dataset;
  communicator *communicator = dataset->execution->communicator;
  merge_totals(totals, refinement->totals, dataset->execution->job->thread_count);
  if (!communicator) return CENTRIK_OK;
  void *by_rank = NULL;
  TRY(comm_allgather(communicator, dataset->arena, totals, sizeof *totals, &by_rank));
  *totals = (thread_totals){0};
  merge_totals(totals, by_rank, communicator->transport.size);
  return CENTRIK_OK;
}

/* Returns whether single precision may have lost weights, or products with them, to underflow. */
static bool has_inaccurate_objective(const dataset *dataset, const labelled_result *result) {
  return dataset->weights.given && result->objective_kind != CENTRIK_OBJECTIVE_LARGEST &&
         (dataset->weights.min_positive < MIN_SINGLE_PRECISION_WEIGHT ||
          result->device_objective < (double)dataset->row_count * 0x1p-100);
}

/* Collective. Completes the result, of which each rank has refined its own rows. */
static centrik_status complete_result(const refinement *refinement) {
  const dataset *dataset = refinement->dataset;
  labelled_result *result = refinement->result;
  thread_totals totals = {0};
  TRY(allreduce_totals(refinement, &totals));
  if (totals.recomputed_row_count == 0 && !has_inaccurate_objective(dataset, result))
    return CENTRIK_OK;
  result->objective = result->objective_kind == CENTRIK_OBJECTIVE_LARGEST
                          ? totals.max_distance
                          : wide_sum_to_double(&totals.objective);
  if (result->distances)
    TRY(dataset_allgather_rows(dataset, result->distances, sizeof *result->distances));
  if (result->neighbor_count) {
    size_t count = (size_t)result->neighbor_count;
    TRY(dataset_allgather_rows(dataset, result->neighbor_labels, count * sizeof(int32_t)));
    TRY(dataset_allgather_rows(dataset, result->neighbor_distances, count * sizeof(double)));
  }
  if (totals.changed_label_count == 0) return CENTRIK_OK;
  TRY(dataset_allgather_rows(dataset, result->labels, sizeof *result->labels));
  memset(result->sizes, 0, (size_t)result->centers.k * sizeof *result->sizes);
  for (int64_t row = 0; row < dataset->row_count; row++) result->sizes[result->labels[row]]++;
  return CENTRIK_OK;
}

static centrik_status refine_rows(const dataset *dataset, labelled_result *result) {
  refinement refinement;
  TRY(refinement_init(&refinement, dataset, result->centers));
  refinement.result = result;
  bool has_costs = is_precomputed(dataset->metric);
  if (refinement.recomputes_all_distances && (has_costs || result->centers.k <= PANEL_CENTERS)) {
    TRY(find_unproven_labels(&refinement));
  } else if (!has_costs && !is_gower(dataset->metric)) {
    /* Gower's distance has an absolute error of a few roundoffs, so its labels stand. */
    TRY(find_ambiguous_labels(&refinement));
  }
  if (!refinement.recomputes_all_distances) {
    if (!refinement.ambiguous_lengths && !refinement.checks_range &&
        !has_inaccurate_objective(dataset, result))
      return CENTRIK_OK;
    ALLOCATE(dataset->arena, refinement.device_distances, dataset->row_count);
    TRY(row_reals_read(result->device_distances, refinement.device_distances));
  }
  ALLOCATE(dataset->arena, refinement.totals, dataset->execution->job->thread_count);
  TRY(visit_local_rows(dataset, (row_visitor){refine_row, .user = &refinement}));
  return complete_result(&refinement);
}

centrik_status refine_labels(const dataset *dataset, labelled_result *result) {
  if (supports_input_metric(dataset)) TRY_SCOPED(dataset->arena, refine_rows(dataset, result));
  return CENTRIK_OK;
}

/* Distances to all centers -------------------------------------------------------------------- */

static centrik_status compute_device_distances(const dataset *dataset, int k, double *distances) {
  TRY(compute_pairwise_distances(dataset, dataset->store->given_centers, k, distances));
  distances_to_input_units(dataset, distances, dataset->row_count * k);
  return CENTRIK_OK;
}

static void refine_table_row(void *user, const input_row *row) {
  const refinement *refinement = user;
  const input_metric *metric = &refinement->metric;
  if (!refinement->recomputes_all_distances && !is_out_of_range(refinement, row, 0)) return;
  const double *point = get_input_point(&metric->transform, row->values, row->scratch);
  double *distances = refinement->distance_table + row->index * metric->k;
  for (int i = 0; i < metric->k; i++)
    distances[i] = get_metric_value(refinement->dataset, measure_input_distance(metric, point, i));
}

centrik_status compute_refined_distances(const dataset *dataset, given_centers centers,
                                         double *distances) {
  if (!supports_input_metric(dataset))
    return compute_device_distances(dataset, centers.k, distances);
  refinement refinement;
  TRY(refinement_init(&refinement, dataset, centers));
  refinement.distance_table = distances;
  if (!refinement.recomputes_all_distances) {
    TRY(compute_device_distances(dataset, centers.k, distances));
    if (!refinement.checks_range) return CENTRIK_OK;
  }
  return visit_local_rows(dataset, (row_visitor){refine_table_row, .user = &refinement});
}
