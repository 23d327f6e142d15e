/* The transform from input values to the values that devices compute on. In order: shift and
 * scale each column, apply the metric's row_interpretation, multiply by 2^exponent, round to
 * `precision`, and round to a multiple of `grid`.
 *
 * A "point" on the host is an array of doubles that holds a transformed row exactly. */
#ifndef CENTRIK_DATA_INPUT_TRANSFORM_H
#define CENTRIK_DATA_INPUT_TRANSFORM_H

#include "base/arena.h"
#include "data/input/storage_type.h"
#include "data/metric/metric.h"

#include <math.h>

/* Sums of squared differences of values up to this cannot overflow a float. */
#define MAX_SAFE_MAGNITUDE 0x1p50
#define MAX_INPUT_MAGNITUDE 1e150 /* squares must fit a double */

/* Column j adds to partial sum j % NORM_CHAIN_COUNT of a row's norm. */
enum { NORM_CHAIN_COUNT = 4 };

typedef struct transform {
  int64_t column_count; /* of an input row */
  storage_type storage_type;
  centrik_type precision;
  double *shift;  /* for each column */
  double *scale;  /* for each column */
  bool is_affine; /* some shift is not 0, or some scale is not 1 */
  row_interpretation interpretation;
  double origin[3];         /* ROWS_AS_GEOGRAPHIC: the shift, as a point on the unit sphere */
  int exponent;             /* keeps squares from overflow and underflow */
  double grid;              /* see select_grid */
  bool has_off_grid_values; /* some input values may not be multiples of `grid` */
  bool saturates;           /* magnitudes are clamped to MAX_SAFE_MAGNITUDE before the rounding */
  /* ROWS_AS_MIXED: a flag for each column, or NULL if all are numeric. */
  const bool *is_categorical;
  bool is_complete; /* ROWS_AS_MIXED: the rows are known to have no missing value */
} transform;

/* The maximum magnitude of a category code, which must be an integer. */
#define MAX_CATEGORY_CODE 0x1p52

static inline bool is_categorical_column(const transform *transform, int64_t column) {
  return transform->is_categorical && transform->is_categorical[column];
}

static inline bool is_category_code(double value) {
  return fabs(value) <= MAX_CATEGORY_CODE && value == (double)(int64_t)value;
}

/* Returns a power of two such that no step of the distance between two points of its multiples is
 * subnormal in `precision`, so that devices which flush subnormals compute the same bits. Returns 0
 * for metrics that only compare values. */
double select_grid(const metric *metric, centrik_type precision);

/* Returns the multiple of `grid` that is nearest to `value`; `value` itself if `grid` is 0. */
static inline double round_to_grid(double value, double grid) {
  double offset = grid * 0x1p52; /* doubles from here to twice this are `grid` apart */
  return fabs(value) < offset ? copysign((fabs(value) + offset) - offset, value) : value;
}

/* Returns the number of values in a transformed row. */
static inline int64_t get_transformed_width(const transform *transform) {
  return transform->interpretation == ROWS_AS_GEOGRAPHIC ? 3 : transform->column_count;
}

/* Returns whether the rounding to `precision` may change a value. */
static inline bool transform_may_round(const transform *transform) {
  bool normalizes = transform->interpretation == ROWS_AS_UNIT_VECTORS ||
                    transform->interpretation == ROWS_AS_GEOGRAPHIC;
  return transform->is_affine || normalizes || transform->interpretation == ROWS_AS_MIXED ||
         !storage_fits_precision(transform->storage_type, transform->precision);
}

/* Returns whether each point equals its input row. */
static inline bool transform_is_identity(const transform *transform) {
  return !transform_may_round(transform) && transform->interpretation != ROWS_AS_BOOLEAN &&
         transform->exponent == 0 && !transform->has_off_grid_values && !transform->saturates;
}

/* Returns whether computing points from floats takes double-precision arithmetic. */
static inline bool transform_needs_doubles(const transform *transform) {
  return transform->precision == CENTRIK_FLOAT64 ||
         (transform->interpretation != ROWS_AS_BOOLEAN && !transform_is_identity(transform));
}

/* Converts degrees to a point on the unit sphere, with the same bits on every host. The point has a
 * NaN if |latitude| > 90, or if either angle is not finite. */
void convert_to_unit_sphere(double latitude, double longitude, double point[3]);

/* Returns the transformed value of one cost, which is first rounded to storage_type. */
double transform_cost(const transform *transform, double cost);

/* The rest change `count` rows in place. `points` must have capacity for their transformed width.
 */

/* Transforms without either rounding. A row that is invalid for the metric gets a NaN. */
void transform_apply(const transform *transform, double *points, int64_t count);

/* A row of ROWS_AS_UNIT_VECTORS is divided by `divisor`, and then multiplied by `factor`. */
typedef struct normalization {
  double divisor;
  double factor;
} normalization;

/* Like transform_apply. Also writes one entry for each normalized row to `normalizations`, unless
 * that is NULL. */
void transform_apply_and_record(const transform *transform, double *points, int64_t count,
                                normalization *normalizations);

/* Transforms input rows to points. */
void transform_points(const transform *transform, double *points, int64_t count);

/* Converts points to input units, rounded to storage_type. Only for ROWS_AS_COORDINATES,
 * ROWS_AS_UNIT_VECTORS and ROWS_AS_GEOGRAPHIC. */
void transform_invert(const transform *transform, double *points, int64_t count);

/* Rounds computed centers to points that storage_type can represent too, so that a center that is
 * returned to the caller and passed back is the same point. */
void round_to_input_type(const transform *transform, double *points, int64_t count);

#endif
