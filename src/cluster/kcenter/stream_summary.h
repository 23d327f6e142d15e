/* Streaming k-center: a buffer of bounded size that summarizes all rows pushed so far. Whenever a
 * batch of new rows is complete, a doubling step selects the rows to retain. */
#ifndef CENTRIK_CLUSTER_KCENTER_STREAM_SUMMARY_H
#define CENTRIK_CLUSTER_KCENTER_STREAM_SUMMARY_H

#include "base/arena.h"
#include "cluster/kcenter/doubling.h"

/* Orders up to max_count of `rows` by farthest-first traversal from initial_rows. The summary needs
 * a callback because each buffer is a new input, with its own transform and precision. The arrays
 * of `order` must stay valid until the next call; it may end with gaps of 0. */
typedef centrik_status order_rows_fn(void *user, const centrik_matrix *rows,
                                     centrik_row_list initial_rows, int64_t max_count,
                                     traversal_order *order);

typedef struct stream_summary {
  arena *arena;
  centrik_metric metric;
  order_rows_fn *order_rows;
  void *user;
  doubling_state doubling;
  int64_t max_retained_count;
  int64_t batch_row_count; /* new rows in each step; 0 selects it at the first push */
  int64_t column_count;    /* 0 before the first push */
  int64_t pushed_count;    /* including rows of weight 0 */
  bool is_finishing;

  /* The buffer: retained_count retained rows, then the new rows. */
  double *values;
  int64_t *row_numbers; /* in the stream */
  int64_t retained_count;
  int64_t buffered_count;
  double *scratch_values;
  int64_t *scratch_row_numbers;
  int64_t *identity; /* identity[i] = i for i < k */
} stream_summary;

/* Returns an empty summary, which allocates from `arena` and passes `user` to order_rows. */
stream_summary make_stream_summary(arena *arena, centrik_metric metric, int64_t k,
                                   order_rows_fn *order_rows, void *user);

/* Validates `rows` and adds those of positive weight. `weights` is NULL or has one for each row.
 * The summary does not depend on how the stream is divided into pushes. */
centrik_status stream_summary_push(stream_summary *summary, const centrik_matrix *rows,
                                   const double *weights);

/* Ends the stream. Greedy k-center on `rows`, starting from `anchors`, gives its centers and lower
 * bound; row i is row_numbers[i] of the stream. Both outputs point into the summary. */
centrik_status stream_summary_finish(stream_summary *summary, centrik_matrix *rows,
                                     centrik_row_list *anchors);

/* Returns an upper bound on any pushed row's distance to the anchors, in the input's units. */
double stream_summary_get_radius_bound(const stream_summary *summary);

#endif
