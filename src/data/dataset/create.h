/* Construction of a data set from input rows. */
#ifndef CENTRIK_DATA_DATASET_CREATE_H
#define CENTRIK_DATA_DATASET_CREATE_H

#include "data/dataset/dataset.h"

typedef struct upload_observer {
  /* Called once each local block is on its device, in order. The store has its transform, but no
   * range, median or centers yet, and values may be invalid. If the rows need rescaling, the arena
   * is rewound and the calls start again from block 0. */
  centrik_status (*on_block_uploaded)(struct upload_observer *observer, const dataset *dataset,
                                      int block_index);
} upload_observer;

typedef struct dataset_request {
  const centrik_matrix *matrix;         /* the rows of all ranks; a cost matrix must be in memory */
  const double *weights;                /* of the rows of all ranks; NULL for all 1 */
  const centrik_matrix *centers;        /* become row_store.given_centers; or NULL */
  const centrik_frame *given_transform; /* NULL to choose one */
  /* The transform depends on `centers` alone, so that no row changes another's values. Rows far
   * beyond the centers then saturate. */
  bool is_prediction;
  bool has_mean_centers; /* the algorithm computes centers that are not rows */
  centrik_metric metric;
  const bool *is_categorical;      /* as in centrik_options */
  double no_path_cost;             /* see cost_matrix */
  struct path_finder *path_finder; /* see cost_matrix */
  centrik_type precision;
  bool standardize;
  device *const *devices;
  int device_count;   /* 0 leaves dense, unweighted rows on the host, where no pass can run */
  int64_t block_rows; /* the maximum; 0 for as many as fit */
  optimization_policy optimizations;
  upload_observer *upload_observer; /* or NULL */
  journal *journal;                 /* or NULL */
  communicator *communicator;       /* NULL in a single process */
  local_partition local; /* only with a communicator: see data/input/distributed_matrix.h */
} dataset_request;

/* Collective. Validates the rows, chooses their transform and loads them on the devices. job->arena
 * owns the data set, which borrows the request's matrices and weights. */
centrik_status dataset_create(job *job, const dataset_request *request, dataset **created);

#endif
