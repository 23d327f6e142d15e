/* The distance from each center to the nearest other one, where that is small. */
#ifndef CENTRIK_OPS_REFINE_SEPARATION_H
#define CENTRIK_OPS_REFINE_SEPARATION_H

#include "data/metric/input_metric.h"

/* Sets separations[i] to the smallest positive input_distance.length from center i to another, if
 * that is below max_length and sizes[i] > 0, and otherwise to infinity. The centers must be
 * coordinates. */
centrik_status measure_separations(const input_metric *metric, const int64_t *sizes,
                                   double max_length, double *separations);

#endif
