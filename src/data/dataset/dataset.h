/* The rows of a job, as blocks on devices. A shard is the blocks of one device. Each rank knows
 * every shard, and has the blocks of its local shards only. */
#ifndef CENTRIK_DATA_DATASET_DATASET_H
#define CENTRIK_DATA_DATASET_DATASET_H

#include "data/exec/execution.h"
#include "data/store/row_store.h"

// NOLINTBEGIN(bugprone-macro-parentheses): `index` is declared here
#define FOR_EACH_LOCAL_SHARD(dataset, index)                                                       \
  for (int index = (dataset)->shards.first; (index) < (dataset)->shards.end; (index)++)

/* Iterates over the indices of the blocks of those shards. */
#define FOR_EACH_LOCAL_BLOCK(dataset, index)                                                       \
  for (int index = 0; (index) < (dataset)->block_count; (index)++)                                 \
    if (is_local_shard(dataset, (dataset)->blocks[index].shard_index))
// NOLINTEND(bugprone-macro-parentheses)

enum {
  ROW_STATE_BYTES = 64, /* what a search keeps for each row, without optimizations */
  STREAMED_ROW_STATE_BYTES = 2 * ROW_STATE_BYTES /* reserved for each row of a streamed block */
};

/* With a smaller positive scaled weight, a fit needs double precision. */
#define MIN_SINGLE_PRECISION_WEIGHT 0x1p-60

/* Weights are scaled by 2^exponent, so that none exceeds 1. */
typedef struct row_weights {
  struct row_array *values; /* scaled, on the devices; NULL if all are 1 */
  const double *given;      /* unscaled, on the host; NULL if all are 1 */
  value_range range;
  int exponent;
  double total;
  double min_positive;
  int64_t positive_row_count;
} row_weights;

/* A view of a row store's rows as blocks on devices. */
typedef struct dataset {
  execution *execution;
  arena *arena; /* owns the arrays that are created on this view */

  const row_store *store;
  const metric *metric;
  int64_t row_count;
  int64_t site_count;   /* of possible centers: the rows, or the columns of a cost matrix */
  int64_t column_count; /* of a transformed point, which may differ from the matrix's */
  bool is_sample;       /* created by dataset_create_sample */
  bool has_site_points; /* see data/sparse/sparse_dataset.h */
  row_weights weights;
  struct row_array *original_rows; /* NULL unless created by dataset_view_reordered */
  shard_range shards;              /* the local shards that passes and arrays of this view use */
  block *blocks;                   /* of all local shards, in row order */
  int block_count;
} dataset;

/* Returns a view of the same rows whose passes run on the local shard `shard_index` alone, and
 * whose arrays exist only there and belong to `arena`. Arrays of `parent` may be arguments of its
 * passes. No collective may be called on it. */
static inline dataset dataset_view_shard(const dataset *parent, int shard_index, arena *arena) {
  dataset view = *parent;
  view.arena = arena;
  view.shards = (shard_range){shard_index, shard_index + 1};
  return view;
}

/* Returns where to record sites of this data set; NULL if there is no partial result, or if the
 * data set numbers its sites differently from the input. */
static inline partial_result *dataset_get_partial_result(const dataset *dataset) {
  return dataset->store->is_subset ? NULL : dataset->execution->partial_result;
}

/* Collective. Writes the point of each of `count` row or site indices to `points`. */
centrik_status dataset_fetch_points(const dataset *dataset, const int64_t *rows, int64_t count,
                                    double *points);

/* Collective. Completes a host array of one item for each row, in which each rank has filled the
 * items of its local rows. */
centrik_status dataset_allgather_rows(const dataset *dataset, void *items, size_t item_bytes);

/* Returns whether the rows are sparse and the points are dense. */
static inline bool has_point_tables(const dataset *dataset) {
  return dataset->store->sparse_rows && !dataset->has_site_points;
}

static inline bool is_local_shard(const dataset *dataset, int shard_index) {
  return shard_index >= dataset->shards.first && shard_index < dataset->shards.end;
}

static inline int64_t dataset_count_local_rows(const dataset *dataset) {
  int64_t row_count = 0;
  FOR_EACH_LOCAL_BLOCK(dataset, i) row_count += dataset->blocks[i].row_count;
  return row_count;
}

/* Returns whether every shard of every rank uses the CPU kernel variant. */
static inline bool has_only_cpu_variants(const dataset *dataset) {
  for (int i = 0; i < dataset->execution->shard_count; i++) {
    if (dataset->execution->shards[i].variant.group_size > 1) return false;
  }
  return true;
}

/* Returns whether every shard's memory limit allows more bytes for each row: derived_bytes, at
 * most half of a row's size (see row_groups_create_derived), and state_bytes, which persist between
 * passes. A streamed shard may spill a few of the latter. */
bool dataset_has_capacity(const dataset *dataset, int64_t derived_bytes, int64_t state_bytes);

/* The same for the view's local shards alone, so the answer may differ between ranks. */
bool dataset_has_local_capacity(const dataset *dataset, int64_t derived_bytes, int64_t state_bytes);

/* Returns the scaled weight of a row of any rank. */
static inline double dataset_get_weight(const dataset *dataset, int64_t row) {
  return dataset->weights.given ? ldexp(dataset->weights.given[row], dataset->weights.exponent) : 1;
}

/* Returns the total time that the local devices have spent compiling kernels. */
static inline double dataset_get_compile_seconds(const dataset *dataset) {
  double seconds = 0;
  FOR_EACH_LOCAL_SHARD(dataset, i) seconds += dataset->execution->shards[i].device->compile_seconds;
  return seconds;
}

/* Returns the difference, in transformed units, below which some value may have been lost to the
 * grid, or some weighted square to underflow; 0 if no two values are that close. */
double dataset_get_underflow_bound(const dataset *dataset);

/* Returns whether the precision resolves clusters of this typical radius, in transformed
 * units. */
bool dataset_has_sufficient_precision(const dataset *dataset, double radius);

/* Returns is_profitable, the caller's estimate from the sizes, unless the policy overrides
 * it. */
static inline bool should_use_optimization(const dataset *dataset, optimization optimization,
                                           bool is_profitable) {
  return is_optimization_selected(dataset->execution->optimizations, optimization, is_profitable);
}

#endif
