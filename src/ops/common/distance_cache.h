/* A stored matrix of the canonical distances from every row to every site. */
#ifndef CENTRIK_OPS_COMMON_DISTANCE_CACHE_H
#define CENTRIK_OPS_COMMON_DISTANCE_CACHE_H

#include "data/exec/arrays.h"

typedef struct distance_cache {
  bool exists;       /* false if kernels compute the distances */
  row_array *values; /* NULL if the rows are precomputed costs */
  int64_t stride;    /* elements from one row to the next */
  bool is_symmetric; /* and in one block, so a row can be read for a column */
} distance_cache;

/* The arguments for DISTANCE_CACHE_PARAMETERS in cl/distance/distance_cache.cl. */
#define DISTANCE_CACHE_ARGUMENTS(cache)                                                            \
  ROWS_ARGUMENT("cache_values", (cache).values), LONG_ARGUMENT("cache_stride", (cache).stride)

/* Fills `cache`, whose values the data set's arena owns. The distances are computed and stored
 * only if they fit in memory and that is faster than computing all pairs `pass_count` times. */
centrik_status distance_cache_create(const dataset *dataset, double pass_count,
                                     distance_cache *cache);

/* Whether a search is likely to read a cache, in which consecutive sites are many times cheaper
 * than scattered ones. It depends on no device, so it may affect a search. */
bool should_prefer_distance_cache(const dataset *dataset);

/* Returns the compiler option for kernels that include cl/distance/distance_cache.cl. */
static inline const char *get_distance_cache_defines(distance_cache cache) {
  return cache.exists ? "-DHAS_DISTANCE_CACHE=1" : "-DHAS_DISTANCE_CACHE=0";
}

/* Returns the approximate cost of one distance, in columns. */
static inline double estimate_distance_operations(const dataset *dataset, distance_cache cache) {
  double column_operations = is_gower(dataset->metric) ? 3 : 1;
  return cache.exists ? 32 : column_operations * (double)dataset->column_count + 8;
}

#endif
