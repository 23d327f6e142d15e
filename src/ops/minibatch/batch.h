/* One mini-batch: its rows as grid points on the shards that hold them, and its exact sums by
 * cluster.
 *
 * The rows are divided into windows of window_rows consecutive rows, and a batch takes one row of
 * each. So a batch represents sorted input too, and does not depend on blocks or ranks. */
#ifndef CENTRIK_OPS_MINIBATCH_BATCH_H
#define CENTRIK_OPS_MINIBATCH_BATCH_H

#include "ops/minibatch/grid.h"

/* A row of a batch. */
typedef struct batch_item {
  int64_t row;
  int32_t slot;   /* its index in minibatch.points */
  int32_t weight; /* positive, in units of 2^-WEIGHT_BITS */
} batch_item;

/* Sums over one cluster's rows, with weights of at most 1. */
typedef struct cluster_totals {
  double weight;
  double cost;         /* squared steps */
  double removal_loss; /* the increase in cost if its rows went to their second nearest center */
  /* In units of 2^-WEIGHT_BITS; see get_sum_index for their order. */
  const int64_t *sums;
  /* The sums of moment * row, and of the moments. A row's moment is its weight times its offset
   * from the center along the axis, in units of 2^(PROJECTION_SHIFT - WEIGHT_BITS). NULL and 0
   * without axes. */
  const int64_t *moment_sums;
  int64_t moment;
} cluster_totals;

typedef struct minibatch {
  const integer_grid *grid;
  int window_rows;
  int64_t window_count; /* of all ranks */
  int capacity;         /* of `items` */
  grid_points points;
  batch_item *items; /* the local rows of positive weight, ascending */
  int count;
  list_match_t *matches; /* by item; the caller fills them for minibatch_sum */
  struct minibatch_internals *internals;
} minibatch;

/* Returns the index of `column` in the sums of cluster_totals: even columns precede odd ones. */
static inline int64_t get_sum_index(int64_t column, int64_t column_count) {
  return column / 2 + column % 2 * (get_grid_stride((int)column_count) / 2);
}

/* The data set's arena owns the arrays. The batch borrows `grid`. */
centrik_status minibatch_create(const integer_grid *grid, int k, int window_rows, minibatch *batch);

/* Loads batch batch_index < window_rows of the epoch that random_key identifies. */
centrik_status minibatch_gather(minibatch *batch, uint64_t random_key, int batch_index);

typedef void cluster_visitor(void *user, int cluster, const cluster_totals *totals);

/* Collective. Sums the rows by batch->matches, and calls `visit` for every cluster, from several
 * threads. `axes` is NULL, or has each cluster's axis with its center as partner. Sets the weight
 * and cost of *batch_totals to those of all clusters. */
centrik_status minibatch_sum(minibatch *batch, const grid_points *axes, cluster_visitor *visit,
                             void *user, cluster_totals *batch_totals);

#endif
