/* The parameters and workspace of kernels/neighbors/find_neighbors_pruned.cl. Compiled as both C
 * and OpenCL C. */
#ifndef CENTRIK_CL_NEIGHBORS_SEARCH_LAYOUT_H
#define CENTRIK_CL_NEIGHBORS_SEARCH_LAYOUT_H

#include "contract.h"

enum {
  MAX_LIST_LENGTH = 128,   /* neighbors of a row that one pass finds */
  SPARE_CANDIDATES = 8,    /* beyond the list's length, for near ties */
  MAX_SEGMENT_ROWS = 1024, /* at most MAX_CHUNK_ROWS */
  MAX_PANEL_ROWS = 32,     /* of the CPU variant */
  BUCKET_WIDTH = 32,       /* in quantization steps */
  BUCKET_COUNT = 2048      /* together they span the diameter of the quantization ball */
};

/* Bounds the rounding of one projected component, in quantization steps. */
#define COMPONENT_ERROR 0.52f

/* The offset of each array in a work-group's workspace, in 32-bit words. Each is a multiple of
 * MAX_LANES. A segment's rows are indexed from 0. */
typedef struct workspace_layout {
  int64 panel;           /* one quantized panel */
  int64 components;      /* [component][row of the panel] */
  int64 rows;            /* [row][row_stride]: column pairs, padded with zeros */
  int64 sketches;        /* [row][sketch_stride]; equals `rows` without a projection */
  int64 centroid;        /* one more sketch */
  int64 norms;           /* [row]: as in a quantized panel */
  int64 centroid_bounds; /* [row]: upper bounds on the distance to the centroid */
  int64 last_scores;     /* [row]: the score of candidate list_length - 1 */
  int64 candidates;      /* [row][list_length + SPARE_CANDIDATES]: score and center */
  int64 center_buckets;  /* [center] */
  int64 center_order;    /* the centers, sorted by bucket */
  int64 bucket_offsets;  /* [BUCKET_COUNT] */
  int64 size;
} workspace_layout_t;

typedef struct search_parameters {
  workspace_layout_t layout;
  int row_stride;
  int sketch_stride;
  int sketch_pair_count;
  int component_count; /* odd, or 0 without a projection */
  float basis_scale;   /* the quantized basis times this has a spectral norm of at most 1 */
  float row_scale;     /* quantization steps per unit */
} search_parameters_t;

#endif
