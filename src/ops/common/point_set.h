/* A few points, such as centers or candidates, replicated on every shard. */
#ifndef CENTRIK_OPS_COMMON_POINT_SET_H
#define CENTRIK_OPS_COMMON_POINT_SET_H

#include "data/exec/arrays.h"

typedef struct point_set {
  const dataset *dataset;
  int count;
  replicated_array *values; /* as the tile reads them */
  /* Row-major: the same array unless the rows are sparse, and NULL if the points are sites. */
  replicated_array *coordinates;
  int64_t *sites;              /* scratch, if the points are sites */
  replicated_array *prefilter; /* in the layout of cl/distance/dot_prefilter.cl, or NULL */
} point_set;

/* Creates an empty set for up to `capacity` points, owned by the data set's arena. */
centrik_status point_set_create(const dataset *dataset, int capacity, bool with_prefilter,
                                point_set **created);

/* Replaces the contents with `count` transformed, row-major `points`. */
centrik_status point_set_write(point_set *set, const double *points, int count);

#endif
