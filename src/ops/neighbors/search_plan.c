#include "ops/neighbors/search_plan.h"

#include "base/numbers.h"
#include "base/parallel.h"
#include "neighbors/search_layout.h"

enum {
  PILOT_ROWS = 32,
  PILOT_CENTERS = 512,
  CENTERS_PER_PIVOT = 64,
  MIN_ROWS_PER_PIVOT = 256,
  FORCED_PIVOTS = 4,
  MIN_PROJECTED_COLUMNS = 24,
  MIN_CENTERS_PER_COMPONENT = 16,
  ROWS_PER_FITTED_CENTER = 32,
  MIN_FITTED_CENTERS = 256,
  MAX_FITTED_CENTERS = 4096
};

/* Costs, in columns of the quantized tile. */
enum {
  PREFILTER_OVERHEAD = 4,         /* for each score of the plain prefilter */
  SCAN_OVERHEAD = 8,              /* for each score of two sketches */
  PAIR_COST_PER_COLUMN = 2,       /* of a score outside the tile */
  PAIR_OVERHEAD_PER_LANE = 24,    /* of the same */
  CENTER_SORT_COST_PER_LANE = 32, /* for each center and segment */
  ROW_COST_PER_COLUMN = 40,    /* of grouping and loading a row, and of its canonical distances */
  ROW_OVERHEAD_PER_LANE = 1500 /* of maintaining its candidates */
};

/* The exclusion radius starts wide, so more pairs survive than the final radius would leave. */
#define SURVIVOR_INFLATION 1.5

/* The component counts to choose from. */
static const int component_counts[] = {3, 7, 11, 15, 23, 31, 47, 63, 95, MAX_COMPONENTS};

/* Counts of one pilot row's pilot centers. */
typedef struct pilot_outcome {
  int scanned_count;
  int survivor_counts[COUNT_OF(component_counts)];
} pilot_outcome;

typedef struct pilot {
  const search_plan *plan;
  quantized_points centers;
  quantized_points rows; /* a header holds the row's squared norm */
  double center_step;    /* in the rows' steps */
  int list_length;
  int center_count;
  int thread_count;
  double *center_components; /* [pilot center][component] */
  pilot_outcome outcomes[PILOT_ROWS];
} pilot;

static int64_t get_pilot_center(const pilot *pilot, int64_t index) {
  return ((index + 1) * pilot->centers.count - 1) / pilot->center_count;
}

static double get_center_norm(const pilot *pilot, int64_t center) {
  return 2 * pilot->center_step * *get_point_header(pilot->centers, center);
}

/* Returns the squared distance from `center` to point * step, whose squared norm is `norm`. */
static double compute_square(const pilot *pilot, const int16_t *point, double step, double norm,
                             int64_t center) {
  int32_t negated_dot = compute_quantized_dot(point, get_point_columns(pilot->centers, center),
                                              pilot->centers.pair_count);
  return fmax(norm + get_center_norm(pilot, center) + 2 * pilot->center_step * step * negated_dot,
              0);
}

static double compute_row_square(const pilot *pilot, int row, int64_t center) {
  return compute_square(pilot, get_point_columns(pilot->rows, row), 1,
                        *get_point_header(pilot->rows, row), center);
}

/* Returns the squared distance from a pilot row to its last neighbor. */
static double find_last_neighbor_square(const pilot *pilot, int row) {
  double squares[MAX_LIST_LENGTH + 1];
  for (int i = 0; i <= MAX_LIST_LENGTH; i++) squares[i] = INFINITY;
  for (int center = 0; center < pilot->centers.count; center++) {
    double square = compute_row_square(pilot, row, center);
    int i = pilot->list_length;
    for (; i > 0 && square < squares[i - 1]; i--) squares[i] = squares[i - 1];
    squares[i] = square;
  }
  return squares[pilot->list_length - 1];
}

/* Counts the pilot centers that the triangle inequality leaves, with the row's nearest pivot in
 * place of its segment's centroid. */
static int count_scanned_centers(const pilot *pilot, int row, double radius) {
  int64_t nearest = 0;
  double min_square = INFINITY;
  for (int i = 0; i < pilot->plan->pivot_count; i++) {
    int64_t center = get_pivot_center(pilot->plan->pivot_count, pilot->centers.count, i);
    double square = compute_row_square(pilot, row, center);
    if (square < min_square) nearest = center;
    min_square = fmin(min_square, square);
  }
  int count = 0;
  for (int i = 0; i < pilot->center_count; i++) {
    double square =
        compute_square(pilot, get_point_columns(pilot->centers, nearest), -pilot->center_step,
                       get_center_norm(pilot, nearest), get_pilot_center(pilot, i));
    count += sqrt(square) <= sqrt(min_square) + radius;
  }
  return count;
}

/* Counts the pilot centers whose sketch is within max_square, for each of component_counts. */
static void count_survivors(const pilot *pilot, int row, double max_square, int *counts) {
  int max_count = pilot->plan->projection.basis.count;
  double row_components[MAX_COMPONENTS];
  project_point(pilot->plan->projection, get_point_columns(pilot->rows, row), row_components);
  for (int64_t i = 0; i < pilot->center_count; i++) {
    double row_residual = *get_point_header(pilot->rows, row);
    double center_residual = get_center_norm(pilot, get_pilot_center(pilot, i));
    double square = row_residual + center_residual;
    for (int j = 0, choice = 0; j < max_count; j++) {
      double negated = pilot->center_step * pilot->center_components[i * max_count + j];
      square += 2 * row_components[j] * negated;
      row_residual -= row_components[j] * row_components[j];
      center_residual -= negated * negated;
      if (j + 1 < component_counts[choice]) continue;
      counts[choice++] += square - 2 * sqrt(fmax(row_residual * center_residual, 0)) <= max_square;
    }
  }
}

static void project_pilot_centers(void *user, int thread_index) {
  const pilot *pilot = user;
  projection projection = pilot->plan->projection;
  for (int64_t i = thread_index; i < pilot->center_count; i += pilot->thread_count) {
    project_point(projection, get_point_columns(pilot->centers, get_pilot_center(pilot, i)),
                  pilot->center_components + i * projection.basis.count);
  }
}

static void simulate_pilot_rows(void *user, int thread_index) {
  pilot *pilot = user;
  for (int row = thread_index; row < pilot->rows.count; row += pilot->thread_count) {
    double square = find_last_neighbor_square(pilot, row);
    pilot_outcome outcome = {.scanned_count = count_scanned_centers(pilot, row, sqrt(square))};
    count_survivors(pilot, row, square, outcome.survivor_counts);
    pilot->outcomes[row] = outcome;
  }
}

/* Quantizes evenly spaced rows into pilot->rows, except those outside the ball. */
static centrik_status load_pilot_rows(arena *scratch, const quantizer *quantizer, pilot *pilot) {
  int64_t column_count = quantizer->dataset->column_count;
  double *points = NULL;
  ALLOCATE(scratch, points, PILOT_ROWS * column_count);
  TRY(read_spaced_points(quantizer->dataset, PILOT_ROWS, points));
  TRY(quantized_points_create(scratch, PILOT_ROWS, pilot->centers.pair_count, &pilot->rows));
  pilot->rows.count = 0;
  for (double *point = points; point < points + PILOT_ROWS * column_count; point += column_count) {
    double norm = 0;
    for (int64_t j = 0; j < column_count; j++) {
      point[j] = trunc((point[j] - quantizer->host_origin[j]) * quantizer->scale);
      norm += point[j] * point[j];
    }
    if (!(sqrt(norm) < QUANTIZED_RADIUS)) continue;
    int16_t *columns = get_point_columns(pilot->rows, pilot->rows.count);
    for (int64_t j = 0; j < column_count; j++) columns[j] = (int16_t)point[j];
    *get_point_header(pilot->rows, pilot->rows.count++) = (int32_t)norm;
  }
  return CENTRIK_OK;
}

static centrik_status run_pilot(arena *scratch, const quantizer *quantizer, pilot *pilot) {
  quantized_scale_t scale;
  TRY(buffer_read(quantizer->center_scale->shards[quantizer->dataset->shards.first], &scale,
                  sizeof scale));
  pilot->center_step = scale.score_unit / 2;
  TRY(load_pilot_rows(scratch, quantizer, pilot));
  ALLOCATE(scratch, pilot->center_components, pilot->center_count * MAX_COMPONENTS);
  parallel_run(pilot->thread_count, project_pilot_centers, pilot);
  parallel_run(pilot->thread_count, simulate_pilot_rows, pilot);
  return CENTRIK_OK;
}

static bool is_forced(const dataset *dataset, optimization optimization) {
  return should_use_optimization(dataset, optimization, false);
}

static int select_pivot_count(const dataset *dataset, int k, int64_t max_block_rows) {
  int64_t count = min_int64(k / CENTERS_PER_PIVOT, max_block_rows / MIN_ROWS_PER_PIVOT);
  if (is_forced(dataset, OPTIMIZATION_PRUNED_SEARCH))
    count = max_int64(count, min_int64(k / FORCED_PIVOTS, FORCED_PIVOTS));
  return (int)max_int64(count, 1);
}

/* Returns the largest of component_counts that is worth fitting, or 0. */
static int select_max_component_count(const dataset *dataset, int k) {
  int64_t limit = min_int64(dataset->column_count / 3, k / MIN_CENTERS_PER_COMPONENT);
  if (!should_use_optimization(dataset, OPTIMIZATION_PROJECTION,
                               dataset->column_count >= MIN_PROJECTED_COLUMNS))
    return 0;
  int count = is_forced(dataset, OPTIMIZATION_PROJECTION) ? component_counts[0] : 0;
  for (int i = 0; i < COUNT_OF(component_counts) && component_counts[i] <= limit; i++)
    count = component_counts[i];
  return count;
}

/* Sets the plan's fraction and cost, and shortens its projection to the cheapest length. */
static void select_cheapest_sketch(const dataset *dataset, const pilot *pilot, search_plan *plan) {
  pilot_outcome total = {0};
  for (int row = 0; row < pilot->rows.count; row++) {
    total.scanned_count += pilot->outcomes[row].scanned_count;
    for (int i = 0; i < COUNT_OF(component_counts); i++)
      total.survivor_counts[i] += pilot->outcomes[row].survivor_counts[i];
  }
  double pair_count = (double)pilot->rows.count * pilot->center_count;
  double columns = (double)dataset->column_count;
  double k = pilot->centers.count;
  int lanes = dataset->execution->shards[dataset->shards.first].variant.lanes;
  int max_count = plan->projection.basis.count;
  double pair_cost = PAIR_COST_PER_COLUMN * columns + PAIR_OVERHEAD_PER_LANE * lanes;
  plan->scanned_fraction = (total.scanned_count + 1) / (pair_count + 1);
  plan->projection.basis.count = 0;
  double min_cost = is_forced(dataset, OPTIMIZATION_PROJECTION)
                        ? INFINITY
                        : plan->scanned_fraction * (columns + SCAN_OVERHEAD);
  for (int i = 0; i < COUNT_OF(component_counts) && component_counts[i] <= max_count; i++) {
    double survivor_fraction = (total.survivor_counts[i] + 1) / (pair_count + 1);
    double cost = plan->scanned_fraction * (component_counts[i] + 1 + SCAN_OVERHEAD) +
                  SURVIVOR_INFLATION * survivor_fraction * pair_cost +
                  columns * component_counts[i] / k;
    if (cost >= min_cost) continue;
    min_cost = cost;
    plan->projection.basis.count = component_counts[i];
  }
  double row_cost =
      columns * (2 * plan->pivot_count + ROW_COST_PER_COLUMN) + ROW_OVERHEAD_PER_LANE * lanes;
  double sort_cost = (double)(CENTER_SORT_COST_PER_LANE * lanes) / MAX_SEGMENT_ROWS;
  plan->relative_cost = (min_cost + row_cost / k + sort_cost) / (columns + PREFILTER_OVERHEAD);
}

centrik_status plan_search(arena *scratch, const quantizer *quantizer, quantized_points centers,
                           int list_length, search_plan *plan) {
  const dataset *dataset = quantizer->dataset;
  int thread_count = (int)clamp_int64(dataset->execution->job->thread_count, 1, PILOT_ROWS);
  int k = centers.count;
  int64_t row_count = dataset_count_local_rows(dataset);
  *plan = (search_plan){.pivot_count = 1, .scanned_fraction = 1, .relative_cost = 1};
  if (row_count < MIN_PLANNED_ROWS && !is_forced(dataset, OPTIMIZATION_PRUNED_SEARCH))
    return CENTRIK_OK;
  int64_t max_block_rows = 0;
  FOR_EACH_LOCAL_BLOCK(dataset, i) {
    max_block_rows = max_int64(max_block_rows, dataset->blocks[i].row_count);
  }
  plan->pivot_count = select_pivot_count(dataset, k, max_block_rows);
  int component_count = select_max_component_count(dataset, k);
  int64_t fitted_count =
      clamp_int64(row_count / ROWS_PER_FITTED_CENTER, MIN_FITTED_CENTERS, MAX_FITTED_CENTERS);
  if (component_count > 0) {
    TRY(fit_projection(scratch, thread_count, centers, (int)min_int64(fitted_count, k),
                       component_count, &plan->projection));
  }
  pilot pilot = {plan, centers, .list_length = list_length,
                 .center_count = (int)min_int64(k, PILOT_CENTERS), .thread_count = thread_count};
  TRY(run_pilot(scratch, quantizer, &pilot));
  select_cheapest_sketch(dataset, &pilot, plan);
  return job_poll(dataset->execution->job);
}
