/* The doubling algorithm, one batch of rows at a time: M. Charikar, C. Chekuri, T. Feder and
 * R. Motwani, "Incremental clustering and dynamic information retrieval", STOC 1997.
 *
 * Up to k anchor rows are over a threshold apart, and cover all rows so far within twice the
 * threshold, which is at most 8 times the optimal radius. When over k anchors would be needed, the
 * threshold doubles and anchors merge. The rows that follow the anchors in farthest-first order are
 * retained too, and complete the k centers at the end. */
#ifndef CENTRIK_CLUSTER_KCENTER_DOUBLING_H
#define CENTRIK_CLUSTER_KCENTER_DOUBLING_H

#include "base/error.h"

/* Buffered rows in farthest-first order. */
typedef struct traversal_order {
  const int64_t *indices; /* in the buffer */
  const double *gaps;     /* each row's distance to the rows before it, in the input's units */
  int64_t count;          /* over k, unless the buffer has no more distinct rows */
} traversal_order;

/* Orders the buffered rows, starting with rows [0, initial_count). The arrays of `order` must stay
 * valid until the next call. */
typedef centrik_status order_buffer_fn(void *user, int64_t initial_count, traversal_order *order);

/* The caller sets k and has_squared_distances; the other fields start at 0. */
typedef struct doubling_state {
  int64_t k;
  bool has_squared_distances; /* only their square roots obey the triangle inequality */
  int64_t anchor_count;
  double threshold;
  double cover_radius; /* no row so far is farther from the anchors */
} doubling_state;

/* Updates `state` for a buffer that holds the rows of the previous order, then new rows. `order`
 * receives the rows to retain, with the anchors first. */
centrik_status run_doubling_step(doubling_state *state, order_buffer_fn *order_buffer, void *user,
                                 traversal_order *order);

#endif
