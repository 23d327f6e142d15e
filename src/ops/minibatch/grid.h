/* The integer grid of mini-batch k-means (cl/kmeans/minibatch_layout.h). Unlike the grid of
 * ops/common/quantizer.h it decides results, so it depends on the input alone and holds every row.
 *
 * On the host, a position is column_count floats in grid steps. */
#ifndef CENTRIK_OPS_MINIBATCH_GRID_H
#define CENTRIK_OPS_MINIBATCH_GRID_H

#include "data/exec/arrays.h"
#include "kmeans/minibatch_layout.h"

typedef struct integer_grid {
  const dataset *dataset;
  double *origin;     /* a transformed point, padded with zeros to a multiple of MAX_LANES */
  double scale;       /* steps per transformed unit; 0 if all rows are equal */
  double center_norm; /* in steps, if centers are scaled to one length; otherwise 0 */
} integer_grid;

/* Collective. Fits a grid around the mean of `count` transformed points, or around 0 for unit
 * vectors, whose ball holds every row of positive weight. The data set's arena owns it. */
centrik_status grid_fit(const dataset *dataset, const double *points, int count,
                        integer_grid *grid);

/* Converts transformed points to positions, and projects those outside the ball onto it. */
void grid_encode(const integer_grid *grid, const double *points, int count, float *positions);

/* Converts positions to centers that the input's type can represent. */
void grid_decode(const integer_grid *grid, const float *positions, int count, double *centers);

/* Grid points on the local shards. */
typedef struct grid_points {
  const dataset *dataset;
  replicated_array *values;
  replicated_array *headers; /* an int32 for each point; see grid_points_write */
  uint8_t *owners; /* NULL if every shard has every point; else each one's local shard, from 0 */
} grid_points;

/* The data set's arena owns the arrays. */
centrik_status grid_points_create(const dataset *dataset, int64_t capacity, grid_points *points);

/* Rounds `count` positions, after scaling each to the length `norm` unless that is 0. A header is
 * half the squared norm of its point; with `partners`, its dot product with that position. */
centrik_status grid_points_write(const grid_points *points, const float *positions, int count,
                                 double norm, const float *partners);

/* Sums in a fixed order, so the result is the same on every host. */
float compute_position_dot(const float *a, const float *b, int64_t column_count);

/* Returns the number of host threads for a loop over `count` positions. */
int get_position_thread_count(const dataset *dataset, int64_t count);

#endif
