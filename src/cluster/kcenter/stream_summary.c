#include "cluster/kcenter/stream_summary.h"

#include "base/numbers.h"
#include "data/input/matrix.h"
#include "data/input/validation.h"

#include <inttypes.h>
#include <string.h>

/* These sizes determine which rows are retained, so changing them changes results. */
enum {
  RETAINED_ROWS_PER_CENTER = 4,
  MIN_RETAINED_ROWS = 256,
  MAX_BATCH_VALUES = 1 << 21,
  MAX_BATCH_ROWS = 1 << 18
};

/* Single precision is replaced by double once its relative error exceeds about 1e-3. */
#define ROUNDING_MARGIN 1.001

stream_summary make_stream_summary(arena *arena, centrik_metric metric, int64_t k,
                                   order_rows_fn *order_rows, void *user) {
  return (stream_summary){
      .arena = arena,
      .metric = metric,
      .order_rows = order_rows,
      .user = user,
      .doubling = {.k = k, .has_squared_distances = !get_metric(metric)->has_triangle_inequality},
      .max_retained_count =
          clamp_int64(RETAINED_ROWS_PER_CENTER * k, MIN_RETAINED_ROWS, CENTRIK_MAX_CLUSTERS)};
}

static centrik_status allocate_buffer(stream_summary *summary, int64_t column_count) {
  arena *arena = summary->arena;
  summary->column_count = column_count;
  if (summary->batch_row_count == 0) {
    summary->batch_row_count = max_int64(min_int64(MAX_BATCH_VALUES / column_count, MAX_BATCH_ROWS),
                                         summary->max_retained_count);
  }
  int64_t capacity = summary->max_retained_count + summary->batch_row_count;
  ALLOCATE(arena, summary->values, capacity * column_count);
  ALLOCATE(arena, summary->row_numbers, capacity);
  ALLOCATE(arena, summary->scratch_values, summary->max_retained_count * column_count);
  ALLOCATE(arena, summary->scratch_row_numbers, summary->max_retained_count);
  ALLOCATE(arena, summary->identity, summary->doubling.k);
  for (int64_t i = 0; i < summary->doubling.k; i++) summary->identity[i] = i;
  return CENTRIK_OK;
}

static centrik_matrix get_buffered_rows(const stream_summary *summary) {
  return (centrik_matrix){.type = CENTRIK_FLOAT64,
                          .rows = summary->buffered_count,
                          .columns = summary->column_count,
                          .values = summary->values};
}

/* An order_buffer_fn that omits duplicate rows. After the last push, only the first k + 1 rows of a
 * new order can affect the centers and their bounds. */
static centrik_status order_buffer(void *user, int64_t initial_count, traversal_order *order) {
  const stream_summary *summary = user;
  centrik_matrix rows = get_buffered_rows(summary);
  int64_t max_count = summary->is_finishing && initial_count == 0 ? summary->doubling.k + 1
                                                                  : summary->max_retained_count;
  TRY(summary->order_rows(summary->user, &rows,
                          (centrik_row_list){summary->identity, initial_count},
                          min_int64(max_count, rows.rows), order));
  while (order->gaps[order->count - 1] == 0) order->count--;
  return CENTRIK_OK;
}

/* Runs a doubling step, and leaves only the rows that it retains in the buffer, in its order. */
static centrik_status compact_buffer(stream_summary *summary) {
  traversal_order order;
  int64_t column_count = summary->column_count;
  size_t row_bytes = (size_t)column_count * sizeof(double);
  TRY(run_doubling_step(&summary->doubling, order_buffer, summary, &order));
  for (int64_t i = 0; i < order.count; i++) {
    memcpy(summary->scratch_values + i * column_count,
           summary->values + order.indices[i] * column_count, row_bytes);
    summary->scratch_row_numbers[i] = summary->row_numbers[order.indices[i]];
  }
  memcpy(summary->values, summary->scratch_values, (size_t)order.count * row_bytes);
  memcpy(summary->row_numbers, summary->scratch_row_numbers, (size_t)order.count * sizeof(int64_t));
  summary->retained_count = summary->buffered_count = order.count;
  return CENTRIK_OK;
}

/* Rows are validated as they arrive, so that an error names the row's number in the stream. */
static centrik_status validate_next_row(const stream_summary *summary, const double *row,
                                        double weight) {
  error_state *error_state = summary->arena->error_state;
  TRY(validate_row(get_metric(summary->metric)->interpretation, row, NULL, summary->column_count,
                   "row", summary->pushed_count, error_state));
  return validate_weight(weight, summary->pushed_count, error_state);
}

/* Appends rows [first, first + count), which must fit the buffer, except those of weight 0. */
static centrik_status append_rows(stream_summary *summary, const centrik_matrix *rows,
                                  const double *weights, int64_t first, int64_t count) {
  int64_t column_count = summary->column_count;
  double *row = summary->values + summary->buffered_count * column_count;
  TRY(matrix_read_doubles(rows, first, count, row, summary->arena->error_state));
  for (int64_t i = first; i < first + count; i++, row += column_count, summary->pushed_count++) {
    double weight = weights ? weights[i] : 1;
    TRY(validate_next_row(summary, row, weight));
    if (weight == 0) continue;
    double *destination = summary->values + summary->buffered_count * column_count;
    if (destination != row) memcpy(destination, row, (size_t)column_count * sizeof *row);
    summary->row_numbers[summary->buffered_count++] = summary->pushed_count;
  }
  return CENTRIK_OK;
}

static int64_t count_free_rows(const stream_summary *summary) {
  return summary->retained_count + summary->batch_row_count - summary->buffered_count;
}

centrik_status stream_summary_push(stream_summary *summary, const centrik_matrix *rows,
                                   const double *weights) {
  if (rows->rows == 0) return CENTRIK_OK;
  if (summary->column_count == 0) TRY(allocate_buffer(summary, rows->columns));
  if (rows->columns != summary->column_count) {
    return FAIL(summary->arena->error_state, CENTRIK_ERROR_DATA,
                "rows has %" PRId64 " columns, but earlier rows of the stream had %" PRId64,
                rows->columns, summary->column_count);
  }
  for (int64_t first = 0, count = 0; first < rows->rows; first += count) {
    if (count_free_rows(summary) == 0) TRY(compact_buffer(summary));
    count = min_int64(rows->rows - first, count_free_rows(summary));
    TRY(append_rows(summary, rows, weights, first, count));
  }
  return CENTRIK_OK;
}

centrik_status stream_summary_finish(stream_summary *summary, centrik_matrix *rows,
                                     centrik_row_list *anchors) {
  if (summary->buffered_count == 0)
    return FAIL(summary->arena->error_state, CENTRIK_ERROR_DATA, "every weight is zero");
  summary->is_finishing = true;
  if (summary->buffered_count > summary->retained_count) TRY(compact_buffer(summary));
  /* With fewer than k distinct rows, copies of the first make k valid, and the fit warns. */
  for (; summary->buffered_count < summary->doubling.k; summary->buffered_count++) {
    memcpy(summary->values + summary->buffered_count * summary->column_count, summary->values,
           (size_t)summary->column_count * sizeof(double));
  }
  *rows = get_buffered_rows(summary);
  *anchors = (centrik_row_list){summary->identity, summary->doubling.anchor_count};
  return CENTRIK_OK;
}

double stream_summary_get_radius_bound(const stream_summary *summary) {
  return summary->doubling.cover_radius * ROUNDING_MARGIN;
}
