/* Blocks that keep float16, bfloat16, uint8 or int8 rows in that type. Kernels expand them to
 * points as they need them (cl/common/compact_rows.cl). */
#ifndef CENTRIK_DATA_DATASET_COMPACT_BLOCKS_H
#define CENTRIK_DATA_DATASET_COMPACT_BLOCKS_H

#include "data/exec/spill.h"

/* Returns whether `device` can expand the local rows of the data set's store, and whether they are
 * smaller than their points. */
bool can_expand_rows(const dataset *dataset, const device *device);

/* Returns whether row_count such rows are worth their own kernels, with available_bytes of device
 * memory. */
bool should_keep_rows_compact(const dataset *dataset, const device *device, int64_t row_count,
                              int64_t available_bytes);

/* Returns the device memory of a compact row, including its part of the expansion table. */
int64_t get_compact_row_bytes(const dataset *dataset);

/* Returns the maximum rows in a block of a shard of row_count compact rows. */
int64_t get_max_compact_block_rows(const dataset *dataset, const device *device, int64_t row_count,
                                   int64_t available_bytes);

/* Sets block->expansion_table, and extends *range by the block's points. Its rows are those of
 * `matrix` from first_row on. `spill` is as for block_buffer_create. */
centrik_status expansion_table_create(const dataset *dataset, const centrik_matrix *matrix,
                                      int64_t first_row, spill **spill, block *block,
                                      value_range *range);

#endif
