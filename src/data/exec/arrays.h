/* Device arrays that are arguments of passes. Each is zero-initialized, and belongs to the arena
 * of the data set that it is created on. A "real" is a number in the data set's precision. */
#ifndef CENTRIK_DATA_EXEC_ARRAYS_H
#define CENTRIK_DATA_EXEC_ARRAYS_H

#include "data/dataset/dataset.h"

/* Row arrays: values for each row, partitioned like the rows ---------------------------------- */

typedef struct row_array {
  const dataset *dataset;
  buffer **blocks;             /* one buffer for each of dataset->blocks */
  const struct pass *producer; /* NULL unless created by row_groups_create_derived */
} row_array;

centrik_status row_array_create(const dataset *dataset, size_t bytes_per_row, row_array **created);
centrik_status row_reals_create(const dataset *dataset, int reals_per_row, row_array **created);

/* Each creates a row array that holds values[dataset->row_count], as int32_t or as reals. */
centrik_status row_ints_upload(const dataset *dataset, const int32_t *values, row_array **created);
centrik_status row_reals_upload(const dataset *dataset, const double *values, row_array **created);

/* Creates an array with ceil(block.row_count / group_rows) entries for each block. */
centrik_status row_groups_create(const dataset *dataset, int group_rows, size_t bytes_per_group,
                                 row_array **created);

/* Like row_groups_create, for values that the pass `producer` computes from the rows. The blocks of
 * a streamed shard share one buffer, and run_pass runs `producer` on a block before each pass that
 * has the array as an argument. `producer` must outlive the array. */
centrik_status row_groups_create_derived(const dataset *dataset, int group_rows,
                                         size_t bytes_per_group, const struct pass *producer,
                                         row_array **created);

/* Each queues a fill of the entire array with `value`. */
centrik_status row_ints_fill(row_array *array, int32_t value);
centrik_status row_reals_fill(row_array *array, double value);

/* Maps the buffer of each local block, in row order, and calls `visit` with its host address. */
centrik_status row_array_visit(row_array *array, buffer_access access,
                               void (*visit)(void *user, const block *block, void *values),
                               void *user);

/* Collective. Each copies an array of one value for each row to values[dataset->row_count]. */
centrik_status row_ints_read(row_array *array, int32_t *values);
centrik_status row_reals_read(row_array *array, double *values);

/* Reads the real at index_in_block of a local block, without transferring the rest of it. */
centrik_status row_reals_read_one(const row_array *array, int block_index, int index_in_block,
                                  double *value);

/* Replicated arrays: small arrays, such as centers, with a replica on each shard -------------- */

typedef struct replicated_array {
  const dataset *dataset;
  buffer **shards; /* by shard index; NULL for shards that are not local */
  void *host_copy; /* the source of queued writes */
  /* By shard index: 1 + the device's wait_count when the last write was queued; 0 before any. */
  uint64_t *write_epochs;
} replicated_array;

centrik_status replicated_create(const dataset *dataset, size_t bytes, replicated_array **created);
centrik_status replicated_reals_create(const dataset *dataset, int64_t count,
                                       replicated_array **created);

/* Each copies `values` and queues a write to every local replica. It waits for a device only if
 * the array's previous write may still be pending there. */
centrik_status replicated_write(replicated_array *array, const void *values, size_t bytes);
centrik_status replicated_reals_write(replicated_array *array, const double *values, int64_t count);

/* Collective. Copies the first `bytes` of the replica on shard_index to `values` on every rank. */
centrik_status replicated_read(replicated_array *array, int shard_index, void *values,
                               size_t bytes);

/* Collective, in one allgather. Concatenates in `items` the first counts[i] items of the replica on
 * each shard i; one item of each if `counts` is NULL. */
centrik_status replicated_read_each(replicated_array *array, const int64_t *counts,
                                    size_t item_bytes, void *items);

/* Accumulators: int64 sums over all rows (cl/common/accumulator.cl) --------------------------- */

typedef struct accumulator {
  const dataset *dataset;
  int64_t size;        /* the number of sums in one replica, padded to MAX_LANES */
  buffer **shards;     /* by shard index: replica_counts[i] replicas, end to end */
  int *replica_counts; /* work-groups add to different replicas, to reduce contention */
} accumulator;

centrik_status accumulator_create(const dataset *dataset, int64_t size, accumulator **created);

/* Collective. Each sets sums[count] to the first `count` totals over all replicas and shards. The
 * second also resets those totals to zero. */
centrik_status accumulator_read(accumulator *accumulator, int64_t *sums, int64_t count);
centrik_status accumulator_read_and_reset(accumulator *accumulator, int64_t *sums, int64_t count);

/* Like accumulator_read_and_reset, over the local shards alone. Not collective. */
centrik_status accumulator_read_and_reset_local(accumulator *accumulator, int64_t *sums,
                                                int64_t count);

#endif
