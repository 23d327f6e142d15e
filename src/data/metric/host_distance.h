/* Reduced distances and distances on the host, in transformed units (see
 * data/metric/metric.h). */
#ifndef CENTRIK_DATA_METRIC_HOST_DISTANCE_H
#define CENTRIK_DATA_METRIC_HOST_DISTANCE_H

#include "data/dataset/dataset.h"

/* Returns the same bits as the tile. `row` and `center` are points from dataset_fetch_points. */
double compute_reduced_distance(const dataset *dataset, const double *row, const double *center);

/* Returns the reduced distance that a cost matrix would hold for a path of this length. */
double path_length_to_reduced(const dataset *dataset, double length);

/* Returns the angle in radians that a chord of the unit sphere subtends, in `precision`, with the
 * bits of cl/distance/metrics.cl. It calls no libm function whose last bits vary. */
double compute_arc(centrik_type precision, double squared_chord);

/* Returns the same bits as reduced_to_distance of cl/distance/metrics.cl. It is non-decreasing. */
double reduced_to_distance(const dataset *dataset, double reduced);

/* Returns an upper bound on the reduced distance between any row and center. */
double get_max_reduced_distance(const dataset *dataset);

/* A reduced distance between two rows of coordinates has a relative error of up to this many unit
 * roundoffs, plus the absolute error, which is 0 for dense rows. */
double count_distance_roundoffs(const dataset *dataset);
double get_absolute_distance_error(const dataset *dataset);

/* Returns a reduced distance r such that two rows `reduced` apart cannot both be nearer than r to
 * one center, rounding included. Returns NaN if the metric gives no such bound. */
double halve_reduced_distance(const dataset *dataset, double reduced);

/* Returns the site nearest to `row`: its own, or in a cost matrix the cheapest. It skips each site
 * i with is_excluded[i], and returns -1 if it has no other; for rows of coordinates it considers
 * only the row's own. is_excluded may be NULL. */
int64_t find_site_for_row(const dataset *dataset, int64_t row, const bool *is_excluded);

#endif
