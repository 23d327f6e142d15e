#ifndef CENTRIK_BASE_GEOMETRY_H
#define CENTRIK_BASE_GEOMETRY_H

#include <stdint.h>

/* Sums in a fixed order, so the result is the same on every host. */
double compute_squared_distance(const double *a, const double *b, int64_t column_count);

#endif
