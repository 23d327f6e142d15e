/* Ordering points along a space-filling curve, so that neighbors in memory are near in space. */
#ifndef CENTRIK_BASE_SPATIAL_SORT_H
#define CENTRIK_BASE_SPATIAL_SORT_H

#include "base/job.h"
#include "base/spatial/bisection.h"

typedef struct spatial_sort {
  const float *points;
  int64_t stride; /* floats from one point to the next */
  int count;
  int column_count;
  float *sorted;     /* output: count x column_count */
  int32_t *original; /* output: the input index of each sorted point */
  /* If not 0, a power of two: each aligned range of at least this many points, up to
   * MAX_BISECTED_POINTS, is a node of a k-d tree. Its box is tighter, and the sort is slower. */
  int leaf_size;
} spatial_sort;

/* Fills sort->sorted and sort->original, on the job's threads. column_count <= MAX_SPATIAL_COLUMNS.
 */
centrik_status sort_spatially(job *job, const spatial_sort *sort);

#endif
