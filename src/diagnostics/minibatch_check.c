#include "diagnostics/minibatch_check.h"

#include "base/geometry.h"
#include "diagnostics/each_device.h"
#include "ops/minibatch/batch.h"
#include "ops/minibatch/list_search.h"

enum { WINDOW_ROWS = 2, SELECTED_COUNT = 3 };

typedef struct batch_check {
  const dataset *dataset;
  int k;
  integer_grid grid;
  minibatch batch;
  list_search search;
  grid_points centers;
  grid_points axes;
  double *rows;       /* the position of every row, unrounded */
  double max_error;   /* that rounding to the grid adds to a distance, in steps */
  double *sum_errors; /* of each cluster, relative to the bound on its rounding error */
} batch_check;

static const double *get_position(const batch_check *check, int64_t row) {
  return check->rows + row * check->dataset->column_count;
}

static double compute_distance(const batch_check *check, int item, int center) {
  return sqrt(compute_squared_distance(get_position(check, check->batch.items[item].row),
                                       get_position(check, center), check->dataset->column_count));
}

/* Returns the distance from the item to the center that `index` others are nearer than. */
static double find_nth_distance(const batch_check *check, int item, int index) {
  double nth_distance = 0;
  for (int center = 0; center < check->k; center++) {
    double distance = compute_distance(check, item, center);
    int nearer_count = 0;
    for (int other = 0; other < check->k; other++)
      nearer_count += compute_distance(check, item, other) < distance;
    if (nearer_count <= index) nth_distance = fmax(nth_distance, distance);
  }
  return nth_distance;
}

static centrik_status expect_at_most(const batch_check *check, const char *quantity, double actual,
                                     double limit) {
  if (actual <= limit) return CENTRIK_OK;
  return FAIL(check->dataset->arena->error_state, CENTRIK_ERROR_DEVICE,
              "%s is %.9g and should be at most %.9g", quantity, actual, limit);
}

static centrik_status load_batch(batch_check *check, const centrik_matrix *rows) {
  const dataset *dataset = check->dataset;
  int64_t column_count = dataset->column_count;
  float *positions = NULL;
  TRY(grid_fit(dataset, dataset->store->given_centers, check->k, &check->grid));
  ALLOCATE(dataset->arena, check->rows, rows->rows * column_count);
  ALLOCATE(dataset->arena, check->sum_errors, check->k);
  ALLOCATE(dataset->arena, positions, check->k * column_count);
  TRY(matrix_read_doubles(rows, 0, rows->rows, check->rows, dataset->arena->error_state));
  transform_points(&dataset->store->transform, check->rows, rows->rows);
  grid_encode(&check->grid, check->rows, check->k, positions);
  for (int64_t i = 0; i < rows->rows * column_count; i++)
    check->rows[i] = (check->rows[i] - check->grid.origin[i % column_count]) * check->grid.scale;
  check->max_error = sqrt((double)column_count) + 1;
  TRY(minibatch_create(&check->grid, check->k, WINDOW_ROWS, &check->batch));
  TRY(list_search_create(dataset, check->batch.capacity * SELECTED_COUNT, 1, &check->search));
  TRY(grid_points_create(dataset, check->k, &check->centers));
  TRY(grid_points_create(dataset, check->k, &check->axes));
  TRY(grid_points_write(&check->centers, positions, check->k, 0, NULL));
  TRY(grid_points_write(&check->axes, positions, check->k, 1 << AXIS_BITS, positions));
  TRY(minibatch_gather(&check->batch, 1, 0));
  for (int i = 0; i < check->batch.count; i++)
    check->search.queries[i] = (list_query_t){check->batch.items[i].slot, 0};
  return CENTRIK_OK;
}

static centrik_status check_matches(batch_check *check) {
  minibatch *batch = &check->batch;
  TRY(search_lists(&check->search, &batch->points, list_all_targets(&check->centers, check->k),
                   batch->count));
  for (int i = 0; i < batch->count; i++) {
    list_match_t match = batch->matches[i] = check->search.matches[i];
    double nearest_distance = find_nth_distance(check, i, 0);
    TRY(expect_at_most(check, "a label", match.target, check->k - 1));
    TRY(expect_at_most(check, "the distance to a match", compute_distance(check, i, match.target),
                       nearest_distance + 2 * check->max_error));
    TRY(expect_at_most(check, "the error of a distance", fabs(sqrt(match.cost) - nearest_distance),
                       check->max_error));
    TRY(expect_at_most(check, "the error of a second distance",
                       fabs(sqrt(match.second_cost) - find_nth_distance(check, i, 1)),
                       check->max_error));
  }
  return CENTRIK_OK;
}

static centrik_status check_selection(batch_check *check) {
  const minibatch *batch = &check->batch;
  int32_t *selected = NULL;
  ALLOCATE(check->dataset->arena, selected, batch->count * SELECTED_COUNT);
  TRY(select_nearest(&check->search, &batch->points, list_all_targets(&check->centers, check->k),
                     batch->count, SELECTED_COUNT, selected));
  for (int i = 0; i < batch->count; i++) {
    double limit = find_nth_distance(check, i, SELECTED_COUNT - 1) + 2 * check->max_error;
    for (int j = 0, previous = -1; j < SELECTED_COUNT; j++, previous = *selected++) {
      TRY(expect_at_most(check, "a selected index", *selected, check->k - 1));
      TRY(expect_at_most(check, "the previous selected index", previous, *selected - 1));
      TRY(expect_at_most(check, "the distance to a selected center",
                         compute_distance(check, i, *selected), limit));
    }
  }
  return CENTRIK_OK;
}

/* Returns the offset of `row` from `center` along the direction of that center. */
static double project_row(const batch_check *check, const double *row, const double *center) {
  double dot = 0;
  double squared_norm = 0;
  for (int64_t j = 0; j < check->dataset->column_count; j++) {
    dot += (row[j] - center[j]) * center[j];
    squared_norm += center[j] * center[j];
  }
  return dot / sqrt(squared_norm);
}

static void measure_sum_error(void *user, int cluster, const cluster_totals *totals) {
  const batch_check *check = user;
  const minibatch *batch = &check->batch;
  int64_t column_count = check->dataset->column_count;
  double error = 0;
  for (int64_t j = 0; j < column_count; j++) {
    double sum = ldexp((double)totals->sums[get_sum_index(j, column_count)], -WEIGHT_BITS);
    double moment_sum = ldexp((double)totals->moment_sums[get_sum_index(j, column_count)],
                              PROJECTION_SHIFT - WEIGHT_BITS);
    for (int i = 0; i < batch->count; i++) {
      if (batch->matches[i].target != cluster) continue;
      const double *row = get_position(check, batch->items[i].row);
      sum -= row[j];
      moment_sum -= project_row(check, row, get_position(check, cluster)) * row[j];
    }
    error = fmax(error, fmax(fabs(sum), fabs(moment_sum) / (4 * check->max_error * GRID_RADIUS)));
  }
  check->sum_errors[cluster] = error / fmax(totals->weight, 1);
}

centrik_status check_minibatch(test_case *test_case) {
  dataset *dataset = NULL;
  int k = (int)test_case->options.k;
  TRY(load_with_centers(test_case->job, test_case->context->devices,
                        test_case->context->optimizations, &test_case->rows, k, &dataset));
  batch_check check = {.dataset = dataset, .k = k};
  TRY(load_batch(&check, &test_case->rows));
  TRY(check_matches(&check));
  TRY(check_selection(&check));
  TRY(minibatch_sum(&check.batch, &check.axes, measure_sum_error, &check, &(cluster_totals){0}));
  for (int cluster = 0; cluster < k; cluster++)
    TRY(expect_at_most(&check, "the error of a sum over its bound", check.sum_errors[cluster], 1));
  return CENTRIK_OK;
}
