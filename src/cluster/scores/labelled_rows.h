/* A validated labelling of a data set's rows, which is the input of the scores. */
#ifndef CENTRIK_CLUSTER_SCORES_LABELLED_ROWS_H
#define CENTRIK_CLUSTER_SCORES_LABELLED_ROWS_H

#include "data/dataset/dataset.h"

typedef struct labelled_rows {
  int32_t *labels; /* by row: in [0, k), or -1 if the row is excluded */
  int k;
  int64_t *sizes;    /* the row count of each label */
  int cluster_count; /* labels with at least one row */
  int64_t row_count; /* rows that are not excluded */
} labelled_rows;

/* Copies `labels` into dataset->arena, excluding rows with a negative label or weight 0. Fails
 * unless all labels are below CENTRIK_MAX_CLUSTERS and 2 <= cluster_count < row_count. */
centrik_status labelled_rows_create(const dataset *dataset, const int32_t *labels,
                                    labelled_rows *created);

/* Copies `source` into dataset->arena, excluding all but a uniform sample of sample_size rows.
 * Fails unless 2 <= cluster_count < row_count in the sample. */
centrik_status labelled_rows_sample(const dataset *dataset, const labelled_rows *source,
                                    int64_t sample_size, uint64_t seed, labelled_rows *sample);

#endif
