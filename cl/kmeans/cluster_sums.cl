// Labels, and the exact sum of each cluster's rows, updated only for the rows that change label.
// kmeans/iteration_state.h gives the layout of the accumulator.
#include "common/accumulator.cl"
#include "common/exact_sum.cl"
#include "common/lists.cl"
#include "distance/tile.cl"
#include "kmeans/stop_flag.cl"

// The parameters that every assignment kernel starts with; ASSIGNMENT_ARGUMENTS fills them. `state`
// is NULL outside of Lloyd's iterations.
#define ASSIGNMENT_PARAMETERS                                                                      \
  global const iteration_state_t *state, global int *labels, ACCUMULATOR_PARAMETERS(sums),         \
      LIMB_PARAMETERS, global const real *center_values, int k

// In place of a new label: leave the row's label as it is.
#define KEEP_LABEL (-1)

enum { MOVED_ROWS, NEW_LABELS, FIRST_FREE_LIST };

typedef struct {
  global int *labels; // -1 for a row that has never been assigned
  accumulator_t accumulator;
  real top_unit;
  real inverse_top_unit;
  int limb_count;  // 0 if no sums are kept
  long move_count; // this and the next two are the work-item's parts of the COUNTER_ entries
  long distance_count;
  long ambiguous_row_count;
} sums_t;

// Starts an assignment, which has no chunks if `state` is stopped.
// Collective: every work-item of the group must call it.
INLINE sums_t open_sums(work_group_t *work_group, global const iteration_state_t *state,
                        global int *labels, accumulator_t accumulator, LIMB_PARAMETERS) {
  skip_launch_if_stopped(work_group, state);
  list_clear(work_group, MOVED_ROWS);
  sums_t sums = {labels, accumulator, top_unit, inverse_top_unit, limb_count, 0, 0, 0};
  return sums;
}

// Calls open_sums with the kernel's ASSIGNMENT_PARAMETERS.
#define OPEN_SUMS(work_group, state)                                                               \
  open_sums(work_group, state, labels,                                                             \
            open_accumulator(work_group, sums_replicas, sums_size, sums_replica_count), top_unit,  \
            inverse_top_unit, limb_count)

// A row that changes its label.
typedef struct {
  global const real *values;
  global const real *weight; // NULL for weight 1
  int from;                  // the old label, or -1
  int to;                    // the new label
} move_t;

// In the GPU variant ITEMS_PER_ROW work-items interleave the columns of a row, so that their loads
// and atomics coalesce.
#if IS_CPU_VARIANT
#define ITEMS_PER_ROW(column_count) 1
#define add_limbs(accumulator, offset, values, count, column_count)                                \
  accumulator_add_lanes(accumulator, offset, values, count)
#else
#define ITEMS_PER_ROW(column_count)                                                                \
  ((column_count) < 4 * LANES ? 4 : (column_count) < 32 * LANES ? 8 : 32)
#define add_limbs(accumulator, offset, values, count, column_count)                                \
  accumulator_add_strided(accumulator, offset, values, ITEMS_PER_ROW(column_count))
#endif

// Adds `count` terms to the sums of move.to from `column` on, and subtracts them from those of
// move.from. Limbs go in pairs: most values have two, and a test between them would be
// mispredicted.
INLINE void move_terms(const sums_t *sums, move_t move, real_v terms, int column, int count,
                       int column_count) {
  long limb_stride = get_limb_stride(column_count), offset = MAX_LANES + column;
  long cluster_size = sums->limb_count * limb_stride;
  limbs_t limbs = split_into_limbs(terms, sums->top_unit, sums->inverse_top_unit);
  int limb = 0;
  do {
    UNROLL
    for (int i = 0; i < 2; i++, limb++, offset += limb_stride) {
      if (i > 0 && limb == sums->limb_count) return;
      long_v values = extract_next_limb(&limbs);
      add_limbs(sums->accumulator, offset + move.to * cluster_size, values, count, column_count);
      if (move.from >= 0)
        add_limbs(sums->accumulator, offset + move.from * cluster_size, -values, count,
                  column_count);
    }
  } while (limb < sums->limb_count && has_more_limbs(&limbs));
}

// Like move_terms for term * weight, which is exact as the rounded product plus its rounding error.
INLINE void move_columns(const sums_t *sums, move_t move, real_v terms, int column, int count,
                         int column_count) {
  real_v weight = move.weight ? *move.weight : 1, rounded = terms * weight;
  _Pragma("nounroll") for (int part = 0; part < (move.weight ? 2 : 1); part++) {
    move_terms(sums, move, part == 0 ? rounded : fma(terms, weight, -rounded), column, count,
               column_count);
  }
}

// Moves every column of a row, and its weight, between the two clusters' sums.
INLINE void move_row(const sums_t *sums, move_t move, int column_count) {
  real weight_unit = sums->top_unit * (LIMB_RADIX / 2);
#if IS_CPU_VARIANT
  int column = 0;
  for (; column + LANES <= column_count; column += LANES)
    move_columns(sums, move, load_v(0, move.values + column), column, LANES, column_count);
  int remaining_count = column_count - column;
  // A masked load waits for its cache line even if no lane is selected.
  real_v terms = remaining_count > 0
                     ? load_padded(move.values + column, min(remaining_count, LANES - 1))
                     : (real_v)0;
  terms = to_mask_v(LANE_INDICES == remaining_count) ? (real_v)weight_unit : terms;
  move_columns(sums, move, terms, column, remaining_count + 1, column_count);
#else
  int item_count = ITEMS_PER_ROW(column_count);
  for (int column = LOCAL_ID & (item_count - 1); column <= column_count;
       column += item_count * LANES) {
    real terms[LANES];
    UNROLL
    for (int lane = 0; lane < LANES; lane++) {
      int offset = column + lane * item_count;
      terms[lane] = offset < column_count    ? move.values[offset]
                    : offset == column_count ? weight_unit
                                             : 0;
    }
    move_columns(sums, move, load_v(0, terms), column, LANES, column_count);
  }
#endif
}

// Lists the rows of a panel whose label differs from `labels`, for apply_moves. A row may be listed
// only once between two calls of apply_moves.
INLINE void record_labels(work_group_t *work_group, sums_t *sums, points_t rows,
                          const mask_v labels[TILE_VECTORS]) {
  FOR_EACH_VECTOR(v) {
    if (VECTOR_INDEX(v) >= rows.count) continue;
    int_v old_labels = read_ints(sums->labels, rows, VECTOR_INDEX(v)),
          new_labels = to_int_v(labels[v]);
    uint moved = mask_to_bits(to_mask_v((old_labels != new_labels) & (new_labels != KEEP_LABEL)) &
                              get_active_lanes(rows, VECTOR_INDEX(v)));
    int offset = list_reserve(work_group, MOVED_ROWS, moved);
    compress_point_ids(rows, VECTOR_INDEX(v), moved,
                       list_get_storage(work_group, MOVED_ROWS) + offset);
    compress_lanes(new_labels, moved, list_get_storage(work_group, NEW_LABELS) + offset);
  }
}

#if SPARSE_TILE
#include "kmeans/sparse_moves.cl"
#else
// How many rows ahead move_rows prefetches. Moved rows are scattered, and are cached only if the
// kernel has just read every row.
#if IS_CPU_VARIANT && !defined(COLUMNS)
#define PREFETCH_DISTANCE(column_count) (2 + 1024 / ((column_count) + 32))
#else
#define PREFETCH_DISTANCE(column_count) 0
#endif

// Calls move_row for each row of `moved`, from its stored label to its entry of NEW_LABELS.
INLINE void move_rows(work_group_t *work_group, sums_t sums, points_t moved,
                      global const real *weights) {
  int column_count = work_group->launch.column_count,
      prefetch_distance = PREFETCH_DISTANCE(column_count);
  const int item_count = ITEMS_PER_ROW(column_count);
  for (int i = LOCAL_ID / item_count - prefetch_distance; i < moved.count;
       i += GROUP_SIZE / item_count) {
    if (prefetch_distance > 0) prefetch_row(work_group, get_point_id(moved, i + prefetch_distance));
    if (i < 0) continue;
    int row = moved.list[i];
    global const real *values = EXPANDS_ROWS
                                    ? load_rows(work_group, slice_points(moved, i, 1)).values
                                    : moved.values + row * moved.stride;
    move_t move = {values, weights ? weights + row : 0, sums.labels[row],
                   list_get_storage(work_group, NEW_LABELS)[i]};
    move_row(&sums, move, column_count);
  }
}
#endif

// Stores the labels of the listed rows, and moves those rows between the sums. Call it after each
// chunk.
// Collective: every work-item of the group must call it.
INLINE void apply_moves(work_group_t *work_group, sums_t *sums) {
  points_t moved = list_select_rows(work_group, MOVED_ROWS);
  if (LOCAL_ID == 0) sums->move_count += moved.count;
  if (sums->limb_count > 0 && moved.count > 0) {
    // A second inlined copy has no branches for weights or atomics.
    if (IS_CPU_VARIANT && !work_group->weights && !sums->accumulator.is_shared) {
      move_rows(work_group, *sums, moved, 0);
    } else {
      move_rows(work_group, *sums, moved, work_group->weights);
    }
  }
  synchronize_group();
  for (int i = LOCAL_ID; i < moved.count; i += GROUP_SIZE)
    sums->labels[moved.list[i]] = list_get_storage(work_group, NEW_LABELS)[i];
  list_clear(work_group, MOVED_ROWS);
}

// Adds the counters to the accumulator.
// Collective: every work-item of the group must call it.
INLINE void close_sums(work_group_t *work_group, const sums_t *sums) {
  accumulator_add_reduced(work_group, sums->accumulator, COUNTER_MOVES, sums->move_count);
  accumulator_add_reduced(work_group, sums->accumulator, COUNTER_DISTANCES, sums->distance_count);
  accumulator_add_reduced(work_group, sums->accumulator, COUNTER_AMBIGUOUS_ROWS,
                          sums->ambiguous_row_count);
}
