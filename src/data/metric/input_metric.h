/* Distances from input rows to centers on the host, in double precision and in the input's units.
 * Rows are not rounded, shifted or scaled by a power of two, so a result depends only on its row,
 * the centers and the standardization. */
#ifndef CENTRIK_DATA_METRIC_INPUT_METRIC_H
#define CENTRIK_DATA_METRIC_INPUT_METRIC_H

#include "data/dataset/dataset.h"

enum { PANEL_CENTERS = 16 }; /* centers that a row is compared with at once */

typedef struct input_distance {
  double reduced; /* as in data/metric/metric.h; a square may underflow */
  double length;  /* its square root under OPERATOR_SQUARED_L2, without underflow; else the same */
} input_distance;

typedef struct input_metric {
  const dataset *dataset;
  transform transform; /* from an input row to an input point; it neither rounds nor rescales */
  int64_t width;       /* of an input point, which for costs is the whole row */
  int k;
  double *centers;       /* k input points, or site indices */
  double *column_scales; /* multiply differences; all 1 unless coordinates are standardized */
  bool has_column_scales;
  double *panels; /* [panel][column][center in the panel]; NULL for costs and mixed rows */
} input_metric;

/* Returns whether the functions below support the data set. They do not where values are only
 * compared, which is exact in any precision, where there is no matrix of costs, or for sparse rows,
 * which devices compare in their own precision. */
bool supports_input_metric(const dataset *dataset);

/* Returns the data set's transform without its roundings and its exponent. */
transform get_unrounded_transform(const dataset *dataset);

/* `centers` is k rows in input units, or k site indices. The data set's arena owns the arrays. */
centrik_status input_metric_init(input_metric *metric, const dataset *dataset,
                                 const double *centers, int k);

/* Returns the input point of `row`: the row itself, or its conversion in scratch[width + 1]. */
const double *get_input_point(const transform *unrounded, const double *row, double *scratch);

input_distance measure_input_distance(const input_metric *metric, const double *point, int center);

/* Returns the nearest center. Distances that round to the same double are compared by their
 * difference, and the lowest index wins a remaining tie. */
int find_nearest_input_center(const input_metric *metric, const double *point);

/* Converts a reduced distance between transformed points. */
input_distance unscale_reduced_distance(const dataset *dataset, double reduced);

/* Returns the metric's value; infinity for unconnected nodes. */
double get_metric_value(const dataset *dataset, input_distance distance);

/* Returns weight * distance.reduced under OPERATOR_SQUARED_L2, without an intermediate underflow.
 */
double get_weighted_square(input_distance distance, double weight);

#endif
