#include "data/input/cost_matrix.h"

#include "base/condensed.h"
#include "base/math/tolerances.h"
#include "base/numbers.h"
#include "base/vectorize.h"
#include "data/input/convert.h"
#include "data/input/matrix.h"
#include "data/input/scan.h"
#include "data/input/validation.h"

#include <inttypes.h>
#include <math.h>

/* With this many columns for each center, copying theirs is faster than validating all. */
enum { MIN_COLUMNS_PER_CENTER = 8 };

/* Fills the square in tiles that fit the cache, because its lower triangle is written by
 * columns. */
static void fill_square(const centrik_matrix *condensed, int64_t rows, char *square) {
  enum { TILE_SIZE = 64 };
  int64_t size = (int64_t)get_type_size(condensed->type);
  for (int64_t top = 0; top < rows; top += TILE_SIZE) {
    for (int64_t left = top; left < rows; left += TILE_SIZE) {
      for (int64_t i = top; i < min_int64(top + TILE_SIZE, rows); i++) {
        int64_t row_offset = i * rows - (i + 1) * (i + 2) / 2;
        for (int64_t j = max_int64(left, i + 1); j < min_int64(left + TILE_SIZE, rows); j++) {
          const void *entry = matrix_get_row(condensed, row_offset + j);
          if (size == sizeof(float)) {
            ((float *)square)[i * rows + j] = ((float *)square)[j * rows + i] =
                *(const float *)entry;
          } else {
            ((double *)square)[i * rows + j] = ((double *)square)[j * rows + i] =
                *(const double *)entry;
          }
        }
      }
    }
  }
}

static centrik_status expand_condensed(job *job, centrik_matrix *matrix) {
  int64_t rows = get_condensed_row_count(matrix->rows);
  if (rows < 0) {
    return FAIL(job->arena.error_state, CENTRIK_ERROR_DATA,
                "one column of costs is a condensed matrix, with n(n - 1)/2 entries for n rows, "
                "but this one has %" PRId64,
                matrix->rows);
  }
  char *square = NULL;
  ALLOCATE(&job->arena, square, (size_t)(rows * rows) * get_type_size(matrix->type));
  fill_square(matrix, rows, square);
  *matrix = (centrik_matrix){matrix->type, rows, rows, .values = square};
  return CENTRIK_OK;
}

enum { HAS_NEGATIVE_COST = 1, HAS_INFINITE_COST = 2 };

typedef struct cost_check {
  const centrik_matrix *matrix;
  _Atomic int flags;
} cost_check;

VECTORIZED static int classify_costs(centrik_type type, const void *values, int64_t count) {
  int negative = 0;
  int infinite = 0;
  for (int64_t i = 0; type == CENTRIK_FLOAT32 && i < count; i++) {
    negative |= ((const float *)values)[i] < 0;
    infinite |= ((const float *)values)[i] == INFINITY;
  }
  for (int64_t i = 0; type != CENTRIK_FLOAT32 && i < count; i++) {
    negative |= ((const double *)values)[i] < 0;
    infinite |= ((const double *)values)[i] == INFINITY;
  }
  return negative * HAS_NEGATIVE_COST | infinite * HAS_INFINITE_COST;
}

static void classify_batch(void *user, const row_batch *batch) {
  cost_check *check = user;
  const centrik_matrix *matrix = check->matrix;
  int flags = 0;
  for (int64_t row = batch->first_row; row < batch->first_row + batch->row_count; row++)
    flags |= classify_costs(matrix->type, matrix_get_row(matrix, row), matrix->columns);
  check->flags |= flags;
}

/* Returns the maximum of the entries in `row` that are not infinite, or 0. */
static double get_max_finite_cost(const centrik_matrix *matrix, int64_t row) {
  double max_cost = 0;
  for (int64_t column = 0; column < matrix->columns; column++) {
    double cost = matrix_get_entry(matrix, row, column);
    if (cost > max_cost && cost < INFINITY) max_cost = cost;
  }
  return max_cost;
}

static centrik_status reject_cost(error_state *error_state, const centrik_matrix *matrix,
                                  int64_t row, int64_t column) {
  double cost = matrix_get_entry(matrix, row, column);
  if (!(cost < 0)) return reject_value(error_state, "row", row, column, cost);
  return FAIL(error_state, CENTRIK_ERROR_DATA,
              "row %" PRId64 ", column %" PRId64 " is %g; a distance cannot be negative", row,
              column, cost);
}

/* Returns the largest magnitude of a negative cost in `row` that is a rounding error, as in
 * 1 - cosine computed in single precision. It depends on no other row. */
static double get_negative_tolerance(const centrik_matrix *matrix, int64_t row) {
  return fmin(MAX_COST_ROUNDING_ERROR, get_max_finite_cost(matrix, row) * 0x1p-10);
}

/* Replaces *matrix with a copy in which negative costs are 0. Fails if one is beyond the tolerance.
 */
static centrik_status clear_negative_costs(job *job, centrik_matrix *matrix) {
  size_t row_bytes = (size_t)matrix->columns * get_type_size(matrix->type);
  char *copy = NULL;
  double *costs = NULL;
  ALLOCATE(&job->arena, copy, matrix->rows * row_bytes);
  ALLOCATE(&job->arena, costs, matrix->columns);
  for (int64_t row = 0; row < matrix->rows; row++) {
    double tolerance = get_negative_tolerance(matrix, row);
    widen_values(matrix->type, matrix_get_row(matrix, row), matrix->columns, costs);
    for (int64_t column = 0; column < matrix->columns; column++) {
      if (costs[column] < -tolerance)
        return reject_cost(job->arena.error_state, matrix, row, column);
      if (costs[column] < 0) costs[column] = 0;
    }
    narrow_values(matrix->type, costs, matrix->columns, copy + row * row_bytes);
    TRY(job_poll(job));
  }
  *matrix = (centrik_matrix){matrix->type, matrix->rows, matrix->columns, .values = copy};
  return CENTRIK_OK;
}

static centrik_status check_costs(job *job, cost_matrix *costs) {
  centrik_matrix *matrix = &costs->matrix;
  cost_check check = {.matrix = matrix};
  TRY(scan_rows(job, &(scan){matrix, 0, matrix->rows, false, classify_batch, .user = &check}));
  costs->has_infinite_costs = check.flags & HAS_INFINITE_COST;
  return check.flags & HAS_NEGATIVE_COST ? clear_negative_costs(job, matrix) : CENTRIK_OK;
}

double select_no_path_cost(double max_cost, const double *weights, int64_t row_count) {
  double total_weight = 0;
  double min_positive_weight = INFINITY;
  for (int64_t row = 0; row < row_count; row++) {
    double weight = weights ? weights[row] : 1;
    if (!(weight > 0)) continue;
    total_weight += weight;
    min_positive_weight = fmin(min_positive_weight, weight);
  }
  double weight_ratio = fmax(fmin(total_weight / min_positive_weight, 0x1p60), 1);
  return ldexp(2, ilogb(4 * (max_cost > 0 ? max_cost : 1) * weight_ratio));
}

centrik_status replace_infinite_costs(job *job, const double *weights, cost_matrix *costs) {
  const centrik_matrix input = costs->matrix;
  if (!costs->has_infinite_costs) return CENTRIK_OK;
  double max_cost = 0;
  for (int64_t row = 0; row < input.rows; row++)
    max_cost = fmax(max_cost, get_max_finite_cost(&input, row));
  costs->no_path_cost =
      select_no_path_cost(fmin(max_cost, MAX_INPUT_MAGNITUDE), weights, input.rows);
  if (costs->no_path_cost > MAX_INPUT_MAGNITUDE) {
    return FAIL(
        job->arena.error_state, CENTRIK_ERROR_DATA,
        "the matrix has infinite costs, and its largest finite one, %g, is too large beside "
        "them; scale the costs down",
        max_cost);
  }
  centrik_type type = costs->no_path_cost < 0x1p100 ? input.type : CENTRIK_FLOAT64;
  size_t row_bytes = (size_t)input.columns * get_type_size(type);
  char *copy = NULL;
  double *entries = NULL;
  ALLOCATE(&job->arena, copy, input.rows * row_bytes);
  ALLOCATE(&job->arena, entries, input.columns);
  for (int64_t row = 0; row < input.rows; row++) {
    widen_values(input.type, matrix_get_row(&input, row), input.columns, entries);
    for (int64_t j = 0; j < input.columns; j++)
      entries[j] = entries[j] == INFINITY ? costs->no_path_cost : entries[j];
    narrow_values(type, entries, input.columns, copy + row * row_bytes);
    TRY(job_poll(job));
  }
  costs->matrix = (centrik_matrix){type, input.rows, input.columns, .values = copy};
  return CENTRIK_OK;
}

centrik_status read_site_indices(const centrik_matrix *centers, int64_t site_count, double *sites,
                                 error_state *error_state) {
  TRY(matrix_read_doubles(centers, 0, centers->rows, sites, error_state));
  for (int64_t i = 0; i < centers->rows; i++) {
    double site = sites[i];
    if (site >= 0 && site < (double)site_count && site == floor(site)) continue;
    return FAIL(error_state, CENTRIK_ERROR_DATA,
                "center %" PRId64 " is site %g, but there are %" PRId64 " sites, counted from 0", i,
                site, site_count);
  }
  return CENTRIK_OK;
}

centrik_status restrict_sites_to_centers(arena *arena, const centrik_matrix *centers,
                                         int64_t site_count, cost_matrix *costs,
                                         const double **sites) {
  double *given = NULL;
  double *indices = NULL;
  ALLOCATE(arena, given, centers->rows);
  ALLOCATE(arena, indices, centers->rows);
  TRY(read_site_indices(centers, site_count, given, arena->error_state));
  for (int64_t i = 0; i < centers->rows; i++) indices[i] = (double)i;
  *sites = given;
  costs->centers = (centrik_matrix){CENTRIK_FLOAT64, centers->rows, 1, .values = indices};
  return CENTRIK_OK;
}

/* Replaces costs->matrix with the centers' columns. The others are neither read nor
 * validated. */
static centrik_status extract_center_columns(job *job, const centrik_matrix *centers,
                                             cost_matrix *costs) {
  const centrik_matrix full = costs->matrix;
  int64_t count = centers->rows;
  int64_t rows_between_polls = ceil_divide(1 << 22, count);
  size_t row_bytes = (size_t)count * get_type_size(full.type);
  const double *sites = NULL;
  double *entries = NULL;
  char *extracted = NULL;
  TRY(restrict_sites_to_centers(&job->arena, centers, full.columns, costs, &sites));
  ALLOCATE(&job->arena, entries, count);
  ALLOCATE(&job->arena, extracted, full.rows * row_bytes);
  for (int64_t row = 0; row < full.rows; row++) {
    for (int64_t i = 0; i < count; i++) {
      entries[i] = matrix_get_entry(&full, row, (int64_t)sites[i]);
      if (entries[i] < 0 && -entries[i] <= get_negative_tolerance(&full, row)) entries[i] = 0;
      costs->has_infinite_costs |= entries[i] == INFINITY;
      if (!(entries[i] >= 0 && entries[i] <= MAX_INPUT_MAGNITUDE) && entries[i] != INFINITY)
        return reject_cost(job->arena.error_state, &full, row, (int64_t)sites[i]);
    }
    narrow_values(full.type, entries, count, extracted + row * row_bytes);
    if ((row + 1) % rows_between_polls == 0) TRY(job_poll(job));
  }
  costs->matrix = (centrik_matrix){full.type, full.rows, count, .values = extracted};
  return CENTRIK_OK;
}

/* Returns whether every entry on one side of the diagonal of a square matrix is 0. */
static bool is_triangle_zero(const centrik_matrix *matrix, bool is_upper) {
  for (int64_t row = 0; row < matrix->rows; row++) {
    for (int64_t j = is_upper ? row + 1 : 0; j < (is_upper ? matrix->rows : row); j++) {
      if (matrix_get_entry(matrix, row, j) != 0) return false;
    }
  }
  return true;
}

/* Returns whether a square matrix is symmetric, and its diagonal is 1 and its maximum, all up to
 * rounding. A matrix of only ones is not. */
static bool has_similarities(const centrik_matrix *matrix) {
  bool has_smaller_entry = false;
  for (int64_t row = 0; row < matrix->rows; row++) {
    if (!(fabs(matrix_get_entry(matrix, row, row) - 1) <= MAX_COST_ROUNDING_ERROR)) return false;
    for (int64_t j = 0; j < row; j++) {
      double entry = matrix_get_entry(matrix, row, j);
      bool is_symmetric = fabs(entry - matrix_get_entry(matrix, j, row)) <= MAX_COST_ROUNDING_ERROR;
      if (!is_symmetric || entry > 1 + MAX_COST_ROUNDING_ERROR) return false;
      has_smaller_entry |= entry < 1 - MAX_COST_ROUNDING_ERROR;
    }
  }
  return has_smaller_entry;
}

/* Rejects the square matrices that are commonly mistaken for distances. */
static centrik_status check_square_matrix(const centrik_matrix *matrix, error_state *error_state) {
  bool is_upper_zero = is_triangle_zero(matrix, true);
  if (is_upper_zero != is_triangle_zero(matrix, false)) {
    return FAIL(error_state, CENTRIK_ERROR_DATA,
                "every cost %s the diagonal is 0, so the matrix holds only one triangle; add its "
                "transpose, or give the entries above the diagonal as one column",
                is_upper_zero ? "above" : "below");
  }
  if (!has_similarities(matrix)) return CENTRIK_OK;
  return FAIL(error_state, CENTRIK_ERROR_DATA,
              "the matrix is symmetric, and its diagonal is 1 and its maximum, so it holds "
              "similarities; the precomputed metric takes distances, such as 1 - similarity");
}

centrik_status load_precomputed_costs(job *job, const centrik_matrix *input,
                                      cost_requirements requirements, cost_matrix *costs) {
  costs->matrix = *input;
  if (input->columns == 1 && input->rows > 1) TRY(expand_condensed(job, &costs->matrix));
  const centrik_matrix *centers = requirements.only_centers;
  /* The rows of a prediction need not be the sites, even if they are as many. */
  if (!centers && input->rows == input->columns)
    TRY(check_square_matrix(input, job->arena.error_state));
  if (centers && centers->rows <= costs->matrix.columns / MIN_COLUMNS_PER_CENTER)
    return extract_center_columns(job, centers, costs);
  return check_costs(job, costs);
}
