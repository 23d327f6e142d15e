/* Centers with consecutive labels, which one pass applies to the rows. */
#ifndef CENTRIK_OPS_KCENTER_CENTER_BATCH_H
#define CENTRIK_OPS_KCENTER_CENTER_BATCH_H

#include "ops/common/point_set.h"
#include "ops/kcenter/far_rows.h"

typedef struct center_batch {
  const dataset *dataset;
  int capacity;
  int first_label;
  int count;
  int64_t *sites;
  double *points; /* count x column_count, transformed */
  point_set *device_points;
} center_batch;

/* Allocates a batch of up to `capacity` centers in the data set's arena. */
centrik_status center_batch_init(const dataset *dataset, int capacity, bool with_prefilter,
                                 center_batch *batch);

/* Fetches centers[first_label, first_label + count) and queues their upload. */
centrik_status center_batch_load(center_batch *batch, const far_row *centers, int first_label,
                                 int count);

#endif
