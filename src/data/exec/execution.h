/* Where a job runs: its shards, its ranks and its optimization policy. */
#ifndef CENTRIK_DATA_EXEC_EXECUTION_H
#define CENTRIK_DATA_EXEC_EXECUTION_H

#include "base/job.h"
#include "checkpoint/journal.h"
#include "checkpoint/partial_result.h"
#include "device/device.h"

/* The properties of a shard's device that every rank knows. It holds no pointer, so ranks exchange
 * it as bytes. */
typedef struct shard_descriptor {
  char device_name[128];
  double relative_speed;
  int64_t max_buffer_bytes;
  int work_group_count;
} shard_descriptor;

/* The state of one device for one data set. A choice that all ranks must make alike may depend on
 * the first three fields alone: the others are zero or NULL in a shard of another rank. */
typedef struct shard {
  shard_descriptor descriptor;
  kernel_variant variant;
  int64_t spare_row_bytes; /* unused bytes for each row; negative if some rows are streamed */
  device *device;
  buffer *scratch; /* scratch_bytes for each work-group */
  int64_t scratch_bytes;
  buffer *chunk_counter;        /* one uint32, which work-groups increment to claim a chunk */
  uint32_t chunk_counter_value; /* its value once every queued launch has finished */
  int64_t resident_limit;       /* the device's memory limit, less the bytes for streamed blocks */
} shard;

static inline bool shard_is_streamed(const shard *shard) {
  return shard->spare_row_bytes < 0;
}

/* Techniques that skip work. None changes a result; only tests and diagnostics override them. */
typedef enum optimization {
  OPTIMIZATION_DOT_PREFILTER = 1 << 0,   /* prefilter by dot products */
  OPTIMIZATION_BOXES = 1 << 1,           /* prune by the bounding boxes of cells */
  OPTIMIZATION_ROW_BOUNDS = 1 << 2,      /* skip rows by bounds kept between assignments */
  OPTIMIZATION_CANDIDATE_MASKS = 1 << 3, /* seeding visits only rows that a candidate can win */
  OPTIMIZATION_DISTANCE_CACHE = 1 << 4,  /* store all pairwise distances */
  OPTIMIZATION_ROW_GROUPS = 1 << 5,      /* skip centers by bounds that a group of rows shares */
  OPTIMIZATION_QUANTIZATION = 1 << 6,    /* prefilter on 16-bit integers */
  OPTIMIZATION_OPTIMIZED_BUILD = 1 << 7, /* never start with an unoptimized build of a kernel */
  OPTIMIZATION_PIPELINING = 1 << 8,      /* evaluate the next swaps during an allreduce */
  OPTIMIZATION_LOW_DIMENSIONAL = 1 << 9, /* a kernel compiled for the column count */
  OPTIMIZATION_TENSOR_CORES = 1 << 10,   /* prefilter in half precision */
  OPTIMIZATION_UPLOAD_OVERLAP = 1 << 11, /* label each block while the next is uploaded */
  OPTIMIZATION_SINGLE_LAUNCH = 1 << 12,  /* one work-group runs many iterations of a small fit */
  OPTIMIZATION_COMPACT_ROWS = 1 << 13,   /* keep 8-bit and 16-bit rows in their type */
  OPTIMIZATION_PRUNED_SEARCH = 1 << 14,  /* scan centers outward from a segment of rows */
  OPTIMIZATION_PROJECTION = 1 << 15      /* that scan first scores leading principal components */
} optimization;

/* Bit sets of `optimization`. `never` takes precedence. */
typedef struct optimization_policy {
  unsigned never;
  unsigned always;
} optimization_policy;

/* Returns whether to use an optimization, given the caller's estimate from the sizes. */
static inline bool is_optimization_selected(optimization_policy policy, optimization optimization,
                                            bool is_profitable) {
  return !(policy.never & optimization) && (is_profitable || (policy.always & optimization));
}

/* Shards [first, end). */
typedef struct shard_range {
  int first;
  int end;
} shard_range;

/* Shared by a data set and all of its views, subsets and samples. */
typedef struct execution {
  job *job;
  shard *shards; /* of all ranks, in rank order */
  int shard_count;
  shard_range local_shards; /* those of this rank */
  centrik_type input_type;  /* that of the rows in compact blocks */
  /* By shard index: room for the points of one compact block; NULL if the shard has none. */
  buffer **expanded_rows;
  optimization_policy optimizations;
  communicator *communicator;      /* NULL in a single process */
  journal *journal;                /* NULL without a checkpoint */
  partial_result *partial_result;  /* NULL unless the options request one */
  struct row_array *upload_labels; /* see ops/kmeans/upload_assignment.h; or NULL */
} execution;

#endif
