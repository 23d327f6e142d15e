/* Validates and scales the weights of rows. */
#ifndef CENTRIK_DATA_DATASET_WEIGHTS_H
#define CENTRIK_DATA_DATASET_WEIGHTS_H

#include "data/dataset/dataset.h"

/* Collective. Fills *weights from given[dataset->row_count], which it borrows and uploads beside
 * the data set's blocks. `given` is NULL for all 1. */
centrik_status row_weights_create(const dataset *dataset, const double *given,
                                  row_weights *weights);

#endif
