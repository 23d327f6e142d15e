/* Converts between transformed units and the units of the input. */
#ifndef CENTRIK_DATA_METRIC_UNITS_H
#define CENTRIK_DATA_METRIC_UNITS_H

#include "data/dataset/dataset.h"

/* Returns the distance in input units for a reduced distance; infinity for unconnected nodes. */
double reduced_to_input_units(const dataset *dataset, double reduced);

/* Applies reduced_to_input_units to each of `count` values in place. */
void distances_to_input_units(const dataset *dataset, double *distances, int64_t count);

/* Returns the largest reduced distance in the precision that is at most `radius` in input units. */
double radius_to_reduced(const dataset *dataset, double radius);

/* Converts a weighted sum of reduced distances: the objective of k-means. */
double sse_to_input_units(const dataset *dataset, double total);

/* Converts a weighted sum of distances: the objective of k-medoids. */
double total_to_input_units(const dataset *dataset, double total);

#endif
