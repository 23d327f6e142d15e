/* The input rows of a job on the host, behind one interface for each kind of input. */
#ifndef CENTRIK_DATA_STORE_ROW_STORE_H
#define CENTRIK_DATA_STORE_ROW_STORE_H

#include "comm/communicator.h"
#include "data/input/convert.h"
#include "data/input/matrix.h"
#include "device/device.h"

/* Consecutive rows in one device buffer. */
typedef struct block {
  int shard_index;
  int row_count;
  int64_t first_row;
  buffer *values;   /* transformed rows; NULL if the store computes its costs on the host */
  int64_t offset;   /* elements before the first row */
  int64_t stride;   /* elements from one row to the next */
  bool is_streamed; /* its rows are read again for each pass */
  /* `values` holds the input rows in their compact type. See data/dataset/compact_blocks.h. */
  bool is_compact;
  buffer *expansion_table; /* of a compact block */
} block;

/* The state of uploading the blocks of one shard. */
typedef struct block_upload {
  job *job; /* its arena owns the buffers */
  device *device;
  value_range *range; /* extended by the points of each block that is not compact */
  struct double_buffer *double_buffer; /* NULL until a streamed block needs it */
} block_upload;

typedef struct store_shape {
  int64_t site_count;   /* of possible centers */
  int64_t column_count; /* of a row that the transform applies to */
  int64_t center_width; /* values in a center in input units: a row, or one site index */
  int64_t point_width;  /* values in a transformed center */
} store_shape;

typedef struct row_store row_store;

typedef struct row_store_methods {
  /* Reads only store->matrix and store->transform.interpretation. */
  store_shape (*get_shape)(const row_store *store);
  /* Sets block->values, block->offset and block->stride. `store` must outlive the buffer. */
  centrik_status (*upload_block)(const row_store *store, block_upload *upload, block *block);
  /* Validates `centers`, writes them as points, and extends *range by any that are coordinates. */
  centrik_status (*load_centers)(const row_store *store, job *job, const centrik_matrix *centers,
                                 double *points, value_range *range);
  /* Writes center_width values in input units for each of `count` row or site indices. Collective,
   * unless `communicator` is NULL; the rows must then be local. */
  centrik_status (*fetch_rows)(const row_store *store, communicator *communicator,
                               const int64_t *rows, int64_t count, double *values,
                               error_state *error_state);
  /* Converts the output of fetch_rows to points, in place. */
  void (*convert_to_points)(const row_store *store, double *values, int64_t count);
  /* Returns the transformed cost of `row` at `site`. NULL if points are coordinates. */
  double (*get_cost)(const row_store *store, int64_t row, int64_t site);
  /* Implements find_site_for_row of data/metric/host_distance.h. */
  int64_t (*find_nearest_site)(const row_store *store, int64_t row, const bool *is_excluded);
} row_store_methods;

/* Immutable once its constructor has returned. */
struct row_store {
  const row_store_methods *methods;
  const centrik_matrix *matrix; /* the rows of all ranks; only a shape if there is a path_finder */
  local_partition local;
  store_shape shape;
  transform transform;
  value_range range;    /* of the transformed rows */
  double max_magnitude; /* of the transformed rows and given_centers */
  double *median;       /* of each transformed column, over a sample of rows */
  int64_t given_center_count;
  double *given_centers;           /* dataset_request.centers, as points; or NULL */
  double no_path_cost;             /* the cost of unconnected graph nodes; otherwise 0 */
  struct path_finder *path_finder; /* non-NULL for a graph without a cost matrix */
  struct sparse_rows *sparse_rows; /* non-NULL for sparse rows: see data/sparse */
  bool is_subset;                  /* its rows are renumbered from those of another store */
};

#endif
