/* Each row's cheapest center, where a center's price adds to the weighted reduced distance. */
#ifndef CENTRIK_OPS_BOUNDS_CHEAPEST_CENTERS_H
#define CENTRIK_OPS_BOUNDS_CHEAPEST_CENTERS_H

#include "ops/common/point_set.h"

typedef struct cheapest_centers {
  const dataset *dataset;
  int k;
  /* For each row, as of the last find_cheapest_centers. */
  row_array *labels;
  double *costs; /* at its center, without the price */
  double *gaps;  /* from its lowest key to the next; infinite if k is 1 */

  /* Private to cheapest_centers.c. */
  point_set *centers;
  replicated_array *prices;
  double *rounded_prices;
  row_array *lowest_keys;
  row_array *second_keys;
} cheapest_centers;

/* Allocates in dataset->arena. */
centrik_status cheapest_centers_init(cheapest_centers *finder, const dataset *dataset, int k);

/* Takes k transformed points and their prices, and also copies the labels to host_labels. Keys are
 * rounded to the data set's precision, alike on every device. */
centrik_status find_cheapest_centers(cheapest_centers *finder, const double *points,
                                     const double *prices, int32_t *host_labels);

#endif
