#include "cluster/kcenter/lower_bound.h"

#include "data/metric/host_distance.h"
#include "data/sparse/sparse_dataset.h"

#include <string.h>

#define SINGLE_ROUNDOFF 0x1p-24
#define DOUBLE_ROUNDOFF 0x1p-53

/* Covers the few operations of a transform or of the conversion to the input's units. */
#define CONVERSION_ERROR (16 * DOUBLE_ROUNDOFF)

static double get_roundoff(const dataset *dataset) {
  return dataset->store->transform.precision == CENTRIK_FLOAT32 ? SINGLE_ROUNDOFF : DOUBLE_ROUNDOFF;
}

/* Returns the maximum relative error of a computed reduced distance. */
static double get_relative_error(const dataset *dataset) {
  const row_store *store = dataset->store;
  if (dataset->metric->operator_id == OPERATOR_HAMMING) return 0;
  /* A path length is a sum of up to row_count doubles, which may be stored as a float. */
  if (strcmp(dataset->metric->name, get_metric_name(CENTRIK_METRIC_GRAPH)) == 0)
    return SINGLE_ROUNDOFF + (double)dataset->row_count * CONVERSION_ERROR;
  if (is_precomputed(dataset->metric))
    return store->range.was_rounded ? SINGLE_ROUNDOFF + CONVERSION_ERROR : 0;
  return count_distance_roundoffs(dataset) * (get_roundoff(dataset) + DOUBLE_ROUNDOFF) +
         CONVERSION_ERROR;
}

/* Returns the maximum absolute error of one coordinate of a transformed row. */
static double get_coordinate_error(const dataset *dataset) {
  const row_store *store = dataset->store;
  row_interpretation interpretation = store->transform.interpretation;
  if (interpretation == ROWS_AS_MIXED) return get_roundoff(dataset) + CONVERSION_ERROR;
  double grid_error = store->range.quantum < store->transform.grid ? store->transform.grid : 0;
  double error =
      grid_error + (store->range.was_rounded ? store->max_magnitude * SINGLE_ROUNDOFF : 0);
  if (interpretation == ROWS_AS_UNIT_VECTORS || interpretation == ROWS_AS_GEOGRAPHIC)
    return error + ldexp(CONVERSION_ERROR, store->transform.exponent);
  if (interpretation != ROWS_AS_COORDINATES) return grid_error;
  return error + (store->transform.is_affine ? store->max_magnitude * 2 * DOUBLE_ROUNDOFF : 0);
}

double subtract_rounding_error(const dataset *dataset, double bound) {
  bound = fmax(bound * (1 - get_relative_error(dataset)) - get_absolute_distance_error(dataset), 0);
  /* Both ends of a distance may be off in every column. */
  double column_error = 2 * get_coordinate_error(dataset);
  double column_count = (double)count_distance_terms(dataset);
  if (column_error == 0) return bound;
  if (is_squared_euclidean(dataset->metric)) {
    double length = fmax(sqrt(bound) - column_error * sqrt(column_count), 0);
    return length * length;
  }
  bool sums_columns = dataset->metric->operator_id == OPERATOR_L1;
  return fmax(bound - column_error * (sums_columns ? column_count : 1), 0);
}
