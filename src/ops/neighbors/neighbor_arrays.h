/* The inputs and outputs of the kernels in cl/kernels/neighbors. */
#ifndef CENTRIK_OPS_NEIGHBORS_NEIGHBOR_ARRAYS_H
#define CENTRIK_OPS_NEIGHBORS_NEIGHBOR_ARRAYS_H

#include "data/exec/pass.h"

typedef struct neighbor_arrays {
  const replicated_array *centers;
  int k;
  row_array *labels;    /* list_length for each row; -1 for an empty entry */
  row_array *distances; /* the reduced distance of each label */
  int list_length;      /* from 1 to min(k, MAX_LIST_LENGTH) */
} neighbor_arrays;

/* NEIGHBOR_PARAMETERS of cl/neighbors/neighbor_lists.cl. */
#define NEIGHBOR_ARGUMENTS(arrays)                                                                 \
  REPLICATED_ARGUMENT("center_values", (arrays)->centers), INT_ARGUMENT("k", (arrays)->k),         \
      ROWS_ARGUMENT("neighbor_labels", (arrays)->labels),                                          \
      ROWS_ARGUMENT("neighbor_distances", (arrays)->distances),                                    \
      INT_ARGUMENT("list_length", (arrays)->list_length)

/* Returns the pass that compares rows with all centers. It fills the empty lists or, with
 * is_continuation, replaces each list with the centers that follow it. */
static inline pass describe_exhaustive_pass(const dataset *dataset, const neighbor_arrays *arrays,
                                            bool is_continuation) {
  return (pass){
      .kernel = KERNEL_FIND_NEIGHBORS,
      .operations_per_row = (double)(dataset->column_count + 8) * (arrays->k + 8) +
                            16.0 * arrays->list_length * arrays->list_length,
      .arguments = {NEIGHBOR_ARGUMENTS(arrays), INT_ARGUMENT("is_continuation", is_continuation)}};
}

#endif
