#include "cluster/kcenter/doubling.h"

#include <math.h>

static double get_gap(const traversal_order *order, int64_t index) {
  return index < order->count ? order->gaps[index] : 0;
}

static int64_t count_anchors(const doubling_state *state, const traversal_order *order) {
  int64_t count = 0;
  while (get_gap(order, count) > state->threshold) count++;
  return count;
}

/* Returns the triangle inequality's bound on d(x, z), given d(x, y) = a and d(y, z) = b. */
static double add_distances(const doubling_state *state, double a, double b) {
  return a + b + (state->has_squared_distances ? 2 * sqrt(a) * sqrt(b) : 0);
}

centrik_status run_doubling_step(doubling_state *state, order_buffer_fn *order_buffer, void *user,
                                 traversal_order *order) {
  if (state->anchor_count > 0) {
    TRY(order_buffer(user, state->anchor_count, order));
    state->anchor_count = count_anchors(state, order);
    if (state->anchor_count <= state->k) {
      state->cover_radius = fmax(state->cover_radius, get_gap(order, state->anchor_count));
      return CENTRIK_OK;
    }
  }
  TRY(order_buffer(user, 0, order));
  double doubled = add_distances(state, state->threshold, state->threshold);
  state->threshold = fmax(doubled, get_gap(order, state->k));
  state->anchor_count = count_anchors(state, order);
  state->cover_radius =
      add_distances(state, state->cover_radius, get_gap(order, state->anchor_count));
  return CENTRIK_OK;
}
