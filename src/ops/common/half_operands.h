/* Rows and centers in half precision, for the prefilter on tensor cores
 * (cl/distance/half_prefilter.cl). Nothing here is collective. */
#ifndef CENTRIK_OPS_COMMON_HALF_OPERANDS_H
#define CENTRIK_OPS_COMMON_HALF_OPERANDS_H

#include "data/exec/pass.h"

/* The launch geometry of the prefilter's kernels: two warps. The canonical tile, which they
 * rarely need, is the smallest, to leave the registers to the scores. */
#define HALF_KERNEL_VARIANT                                                                        \
  ((kernel_variant){.lanes = 4, .vectors = 1, .points = 8, .group_size = 64})

typedef struct half_operands {
  const dataset *dataset;
  double scale; /* a power of two */
  replicated_array *origin;
  row_array *rows;
  row_array *row_norms;
  replicated_array *centers;
  replicated_array *center_norms;
  replicated_array *limits;
  int limits_index;
  const char *defines; /* for every kernel that includes the prefilter */
} half_operands;

/* HALF_PARAMETERS of cl/distance/half_prefilter.cl. */
#define HALF_ARGUMENTS(operands)                                                                   \
  ROWS_ARGUMENT("half_rows", (operands)->rows),                                                    \
      ROWS_ARGUMENT("half_row_norms", (operands)->row_norms),                                      \
      REPLICATED_ARGUMENT("half_centers", (operands)->centers),                                    \
      REPLICATED_ARGUMENT("half_center_norms", (operands)->center_norms),                          \
      REPLICATED_ARGUMENT("half_limits", (operands)->limits),                                      \
      INT_ARGUMENT("half_limits_index", (operands)->limits_index),                                 \
      REAL_ARGUMENT("half_scale", (operands)->scale)

/* Returns whether every local shard of the data set can run the prefilter for up to `capacity`
 * centers, and has tensor cores that the `tensor_cores` setting enables. A policy that forces the
 * prefilter also gets it without them, in its reference form. */
bool can_use_half_operands(const dataset *dataset, int capacity);

/* Creates the operands in the data set's arena, and queues the conversion of the rows. Sets
 * *created to NULL if a device's tensor cores fail their known-answer test; that is an error if a
 * policy forces them. */
centrik_status half_operands_create(const dataset *dataset, int capacity, half_operands **created);

/* Queues the conversion of the first `count` of `centers`; count >= 1. */
centrik_status half_operands_update_centers(half_operands *operands,
                                            const replicated_array *centers, int count);

#endif
