/* Spherical k-means on latitudes and longitudes. Lloyd's algorithm runs on points of the unit
 * sphere; this adds the conversion of its centers to degrees. */
#ifndef CENTRIK_CLUSTER_KMEANS_GEOGRAPHIC_H
#define CENTRIK_CLUSTER_KMEANS_GEOGRAPHIC_H

#include "cluster/kmeans/fit.h"

/* Calls fit_points, rounds its centers to degrees in the input's type, and labels the rows with
 * those, so that centrik_predict gives the same labels. Sets solution->input_centers. */
centrik_status fit_geographic_centers(const dataset *dataset, const centrik_options *options,
                                      const double *initial_centers, fit_points_fn *fit_points,
                                      solution *solution);

#endif
