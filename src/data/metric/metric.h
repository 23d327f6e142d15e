/* The table of metrics. cl/distance/metrics.cl has their arithmetic, and
 * data/metric/host_distance.h has the same for the host.
 *
 * The tile computes the *reduced distance* of a row and a center, such as the squared Euclidean
 * distance. It is canonical: it has the order of the distances, and alone decides labels (ties go
 * to the lowest center index). The *distance* is the metric's own value in transformed units.
 *
 * Centers are chosen among dataset->site_count sites, and dataset_fetch_points gives a site as a
 * point of dataset->column_count values. Site i is row i, except in a non-square cost matrix.
 *
 * Under `precomputed` and `graph`, rows hold costs, a point is a site index, and the tile looks up
 * the entry. An algorithm needs no special case for that if, in every tile, one operand is a
 * selection of the block's rows and the other is points. A cost matrix need not be symmetric, and
 * its diagonal need not be 0. */
#ifndef CENTRIK_DATA_METRIC_METRIC_H
#define CENTRIK_DATA_METRIC_METRIC_H

#include "centrik.h"
#include "contract.h"

/* How input rows become transformed rows. */
typedef enum row_interpretation {
  ROWS_AS_COORDINATES,  /* may be shifted, scaled and rounded */
  ROWS_AS_UNIT_VECTORS, /* scaled to length 1 */
  ROWS_AS_CATEGORICAL,  /* never rounded, because only equality counts */
  ROWS_AS_BOOLEAN,      /* 1 where not 0 */
  ROWS_AS_GEOGRAPHIC,   /* latitude and longitude to three coordinates on the unit sphere */
  ROWS_AS_COSTS,        /* one for each site; may be scaled and rounded */
  ROWS_AS_MIXED         /* numbers, category codes and NaN; see convert_mixed_rows */
} row_interpretation;

typedef struct metric {
  const char *name;
  int operator_id;      /* an OPERATOR_ value of cl/contract.h */
  int distance_mapping; /* a DISTANCE_ value: from reduced distance to distance */
  row_interpretation interpretation;
  bool has_triangle_inequality; /* and symmetry, both up to rounding */
  int scale_exponent;           /* scaling rows by s scales distances by s to this power */
  double unit;                  /* multiplies a distance to give input units */
} metric;

const metric *get_metric(centrik_metric id);

/* Returns NULL if `value` is not a centrik_metric. */
const char *get_metric_name(int value);

/* Returns whether reduced distances are squared Euclidean, as the prefilters require. */
static inline bool is_squared_euclidean(const metric *metric) {
  return metric->operator_id == OPERATOR_SQUARED_L2;
}

/* Returns whether reduced distances are looked up in rows of costs. */
static inline bool is_precomputed(const metric *metric) {
  return metric->interpretation == ROWS_AS_COSTS;
}

static inline bool is_gower(const metric *metric) {
  return metric->operator_id == OPERATOR_GOWER;
}

/* Returns the site count of `rows`, which for a graph or condensed input is its full cost
 * matrix. */
static inline int64_t count_sites(const centrik_matrix *rows, centrik_metric id) {
  return is_precomputed(get_metric(id)) ? rows->columns : rows->rows;
}

#endif
