#include "data/metric/metric.h"

#include "base/numbers.h"

#define EARTH_RADIUS_KM 6371.0088

/* Between points of length 1, 1 - cos is half the squared distance. */
static const metric metrics[] = {
    [CENTRIK_METRIC_EUCLIDEAN] = {"euclidean", OPERATOR_SQUARED_L2, DISTANCE_ROOT,
                                  ROWS_AS_COORDINATES, true, 1, 1},
    [CENTRIK_METRIC_COSINE] = {"cosine", OPERATOR_SQUARED_L2, DISTANCE_IDENTITY,
                               ROWS_AS_UNIT_VECTORS, false, 2, 0.5},
    [CENTRIK_METRIC_SQEUCLIDEAN] = {"sqeuclidean", OPERATOR_SQUARED_L2, DISTANCE_IDENTITY,
                                    ROWS_AS_COORDINATES, false, 2, 1},
    [CENTRIK_METRIC_MANHATTAN] = {"manhattan", OPERATOR_L1, DISTANCE_IDENTITY, ROWS_AS_COORDINATES,
                                  true, 1, 1},
    [CENTRIK_METRIC_CHEBYSHEV] = {"chebyshev", OPERATOR_LINF, DISTANCE_IDENTITY,
                                  ROWS_AS_COORDINATES, true, 1, 1},
    [CENTRIK_METRIC_HAMMING] = {"hamming", OPERATOR_HAMMING, DISTANCE_IDENTITY, ROWS_AS_CATEGORICAL,
                                true, 0, 1},
    [CENTRIK_METRIC_JACCARD] = {"jaccard", OPERATOR_JACCARD, DISTANCE_IDENTITY, ROWS_AS_BOOLEAN,
                                true, 0, 1},
    [CENTRIK_METRIC_HAVERSINE] = {"haversine", OPERATOR_SQUARED_L2, DISTANCE_ARC,
                                  ROWS_AS_GEOGRAPHIC, true, 1, EARTH_RADIUS_KM},
    [CENTRIK_METRIC_PRECOMPUTED] = {"precomputed", OPERATOR_LOOKUP, DISTANCE_IDENTITY,
                                    ROWS_AS_COSTS, false, 1, 1},
    [CENTRIK_METRIC_GRAPH] = {"graph", OPERATOR_LOOKUP, DISTANCE_IDENTITY, ROWS_AS_COSTS, true, 1,
                              1},
    [CENTRIK_METRIC_GOWER] = {"gower", OPERATOR_GOWER, DISTANCE_IDENTITY, ROWS_AS_MIXED, false, 0,
                              1},
};

const char *get_metric_name(int value) {
  return is_valid_index(value, COUNT_OF(metrics)) ? metrics[value].name : NULL;
}

const metric *get_metric(centrik_metric id) {
  return &metrics[id];
}
