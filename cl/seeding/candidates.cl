// One step of greedy seeding. If `pending_count` is 1, the first candidate was selected in the
// previous step, and `distances` is updated with it. Every other candidate accumulates its gain:
// the decrease of the weighted sum of `distances` if it became a center, in fixed point with scale
// scale_root^2.
#include "common/accumulator.cl"
#include "distance/tile.cl"
#include "seeding/weighting.cl"

#define EVALUATION_PARAMETERS                                                                      \
  global const real *candidate_values, global const int *candidate_ids, int candidate_count,       \
      int pending_count, global real *distances, real scale_root, ACCUMULATOR_PARAMETERS(gain)

typedef struct {
  points_t candidates;
  int pending_count;
  global real *distances;
  real scale_root;
  accumulator_t accumulator;
} evaluation_t;

INLINE evaluation_t open_evaluation(work_group_t *work_group, EVALUATION_PARAMETERS) {
  points_t loaded = make_points(candidate_values, 0, work_group->launch.column_count);
  return (evaluation_t){select_points(loaded, candidate_ids, candidate_count), pending_count,
                        distances, scale_root,
                        open_accumulator(work_group, gain_replicas, gain_size, gain_replica_count)};
}

// The CPU variant sums the lanes once, at the end. The GPU variant has too few registers for that.
#if IS_CPU_VARIANT
typedef long_v gain_t;
#define PANEL_GAIN(lanes) (lanes)
#define TOTAL_GAIN reduce_sum_long
#else
typedef long gain_t;
#define PANEL_GAIN reduce_sum_long
#define TOTAL_GAIN(gain) (gain)
#endif

// Adds each candidate's gain on one panel of `rows` to `gains`. A candidate whose bit in
// `candidate_bits` is 0 is skipped, and must not be nearer to any of the rows than the row's
// center.
// Collective: every work-item of the group must call it.
INLINE void evaluate_on_panel(work_group_t *work_group, evaluation_t evaluation, points_t rows,
                              uint candidate_bits, gain_t *gains) {
  real_v min_distances[TILE_VECTORS], weights[TILE_VECTORS];
  FOR_EACH_VECTOR(v) {
    min_distances[v] = read_reals(evaluation.distances, rows, VECTOR_INDEX(v));
    weights[v] = read_weights(work_group->weights, rows, VECTOR_INDEX(v));
  }
  panel_t panel = load_panel(work_group, rows, 0);
  bool applies_pending = evaluation.pending_count & candidate_bits;
  for (int first = 0; first < evaluation.candidates.count; first += TILE_POINTS) {
    tile_t tile;
    run_tile(work_group, &panel, slice_points(evaluation.candidates, first, TILE_POINTS),
             TILE_POINTS, CANONICAL, tile);
    if (first == 0 && applies_pending)
      FOR_EACH_VECTOR(v) min_distances[v] = MIN(tile[0][v], min_distances[v]);
    UNROLL
    for (int operand = 0; operand < TILE_POINTS; operand++) {
      if (!(candidate_bits >> (first + operand) & 1)) continue;
      long_v gain = 0;
      FOR_EACH_VECTOR(v) {
        real_v decrease = min_distances[v] - MIN(tile[operand][v], min_distances[v]);
        gain += to_long_v(apply_weights(decrease, weights[v]) * evaluation.scale_root *
                          evaluation.scale_root);
      }
      gains[first + operand] += PANEL_GAIN(gain);
    }
  }
  if (applies_pending)
    FOR_EACH_VECTOR(v) write_reals(evaluation.distances, rows, VECTOR_INDEX(v), min_distances[v]);
}

// evaluate_on_panel for any number of rows.
// Collective: every work-item of the group must call it.
INLINE void evaluate_on_rows(work_group_t *work_group, evaluation_t evaluation, points_t rows,
                             uint candidate_bits, gain_t *gains) {
  FOR_EACH_PANEL(rows, panel) {
    prefetch_next_panel(rows, panel, work_group->launch.column_count);
    evaluate_on_panel(work_group, evaluation, panel,
                      candidate_bits & ((1u << evaluation.candidates.count) - 1), gains);
  }
}

// Adds the `gains` of all candidates but the pending one to the accumulator.
// Collective: every work-item of the group must call it.
INLINE void accumulate_gains(work_group_t *work_group, evaluation_t evaluation,
                             const gain_t *gains) {
  for (int index = evaluation.pending_count; index < evaluation.candidates.count; index++)
    accumulator_add_reduced(work_group, evaluation.accumulator, index - evaluation.pending_count,
                            TOTAL_GAIN(gains[index]));
}
