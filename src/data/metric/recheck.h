/* Compares a sample of a device's labels and distances with the host's, to detect a faulty
 * driver. */
#ifndef CENTRIK_DATA_METRIC_RECHECK_H
#define CENTRIK_DATA_METRIC_RECHECK_H

#include "data/exec/arrays.h"

typedef struct labelling {
  int k;
  const int64_t *center_sites; /* k site indices; NULL unless centers are sites */
  /* With center_sites, their values from row_store_methods.fetch_rows. Otherwise k points. */
  const double *centers;
  const int32_t *labels;      /* on the host: one in [0, k) for each row */
  const row_array *distances; /* the reduced distance from each row to its center */
  bool checks_only_distances; /* the labels need not be the nearest centers */
} labelling;

/* Fails with CENTRIK_ERROR_DEVICE unless, for up to 8 rows of each local shard, the distance has
 * the host's bits and the label is the nearest center, the lowest of a tie. Where all k centers
 * would cost too much, the label is compared with a random range of them. Not collective. */
centrik_status recheck_labelling(const dataset *dataset, const labelling *labelling);

#endif
