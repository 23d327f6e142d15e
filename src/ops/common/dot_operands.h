/* Points in the layout of the dot-product prefilter (cl/distance/dot_prefilter.cl). */
#ifndef CENTRIK_OPS_COMMON_DOT_OPERANDS_H
#define CENTRIK_OPS_COMMON_DOT_OPERANDS_H

#include "data/exec/arrays.h"

/* Creates the array for up to `capacity` points, owned by the data set's arena. */
centrik_status dot_operands_create(const dataset *dataset, int capacity,
                                   replicated_array **created);

/* Queues the conversion of the first `count` of `points` on each shard of `operands`. */
centrik_status dot_operands_update(replicated_array *operands, const replicated_array *points,
                                   int count);

#endif
