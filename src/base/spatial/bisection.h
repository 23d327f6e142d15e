/* Ordering ranges of points as the leaves of a balanced k-d tree. */
#ifndef CENTRIK_BASE_BISECTION_H
#define CENTRIK_BASE_BISECTION_H

#include "base/arena.h"

enum { MAX_SPATIAL_COLUMNS = 8, MAX_BISECTED_POINTS = 65536 };

typedef struct bisection {
  float *points; /* count x column_count; reordered in place */
  int32_t *ids;  /* reordered with them */
  int count;
  int column_count; /* at most MAX_SPATIAL_COLUMNS */
  int leaf_size;    /* a power of two, at most 4096 */
} bisection;

/* Splits each aligned range of MAX_BISECTED_POINTS in two along its widest column, and the halves
 * again, down to leaf_size. Allocates scratch memory in `arena`. */
centrik_status bisect_points(arena *arena, int thread_count, bisection bisection);

#endif
