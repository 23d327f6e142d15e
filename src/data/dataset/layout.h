/* Divides the rows of a data set into shards and blocks. */
#ifndef CENTRIK_DATA_DATASET_LAYOUT_H
#define CENTRIK_DATA_DATASET_LAYOUT_H

#include "data/dataset/dataset.h"

/* Collective. For a data set under construction: creates a shard on each device, and divides the
 * local rows among them by relative_speed, into blocks that have no values yet. max_block_rows is 0
 * for as many rows as fit a buffer. */
centrik_status lay_out_blocks(dataset *dataset, device *const *devices, int device_count,
                              int64_t max_block_rows);

#endif
