/* Allocation of per-block buffers: on the device within its limit, then in a temporary file. */
#ifndef CENTRIK_DATA_EXEC_SPILL_H
#define CENTRIK_DATA_EXEC_SPILL_H

#include "data/dataset/dataset.h"

/* A temporary file that backs buffers of the same lifetime. */
typedef struct spill spill;

/* Creates a zeroed buffer for the local shard shard_index, owned by dataset->arena. If it would
 * exceed the shard's resident_limit, it is non-resident and backed by *spill, which is opened here
 * if it is NULL. */
centrik_status block_buffer_create(const dataset *dataset, int shard_index, size_t bytes,
                                   spill **spill, buffer **created);

#endif
