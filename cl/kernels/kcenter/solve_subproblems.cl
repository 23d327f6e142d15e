// Farthest-first traversal within each subproblem, for as long as its farthest row reaches a
// threshold. One work-group runs each task.
//
// Subproblems lie end to end in `values`, `rows`, `distances` and `selected`, each padded to a
// multiple of SUBPROBLEM_SLAB_ROWS with rows of distance -1. The layout of `values` is
// [slab][column][SUBPROBLEM_SLAB_ROWS], or packed sparse rows.
//
// USES_BOXES  1 if the rows of each subproblem are sorted spatially; only in the CPU variant
// COLUMNS     the column count, if USES_BOXES
#include "distance/sparse/distances.cl"
#include "kcenter/far_rows.cl"
#if USES_BOXES
#include "common/lists.cl"
#include "distance/boxes.cl"
#endif

// Independent sums that a work-item accumulates at once; a CPU needs several to hide latency.
#define CHAIN_COUNT (IS_CPU_VARIANT ? SUBPROBLEM_SLAB_ROWS / MAX_LANES : 1)
#define RANGE_ROWS (CHAIN_COUNT * LANES)
#define INDEX_BITS 28 // of an index within a subproblem

enum { NONE_SELECTED = -1, FINISHED = -2 };

typedef struct {
  int offset; // of the subproblem's first row
  int row_count;
  int max_selected_count;
  int last_selected; // an index that `distances` does not include yet, NONE_SELECTED or FINISHED
} task_t;

typedef struct {
  global const real *values; // of all subproblems
  int offset;
  global const long *rows;
  global real *distances;
  int row_count;
} subproblem_t;

// Distributes the rows over the work-items; `index` is the first of a range of RANGE_ROWS.
#define FOR_EACH_ROW_RANGE(subproblem, index)                                                      \
  for (int index = LOCAL_ID * RANGE_ROWS; index < (subproblem).row_count;                          \
       index += GROUP_SIZE * RANGE_ROWS)

#define FOR_EACH_CHAIN(chain)                                                                      \
  UNROLL                                                                                           \
  for (int chain = 0; chain < CHAIN_COUNT; chain++)

// Returns the address of the row's column 0. Its columns are SUBPROBLEM_SLAB_ROWS elements apart.
INLINE global const real *get_row_values(subproblem_t subproblem, uint index, int column_count) {
  long first_in_slab = subproblem.offset + index / SUBPROBLEM_SLAB_ROWS * SUBPROBLEM_SLAB_ROWS;
  return subproblem.values + first_in_slab * column_count + index % SUBPROBLEM_SLAB_ROWS;
}

// Stores the distances from the CHAIN_COUNT vectors of rows at `index` to the row at `center`.
INLINE void compute_center_distances(subproblem_t subproblem, int index, int center,
                                     int column_count, real_v distances[CHAIN_COUNT]) {
#if SPARSE_TILE
  points_t rows = {subproblem.values, 0, 0, subproblem.offset, subproblem.row_count};
  FOR_EACH_INDEX(chain, CHAIN_COUNT) {
    distances[chain] =
        compute_packed_distances(rows, index + chain * LANES, slice_points(rows, center, 1), 0);
  }
#else
  global const real *values = get_row_values(subproblem, index, column_count);
  global const real *center_values = get_row_values(subproblem, center, column_count);
  long end_offset = (long)column_count * SUBPROBLEM_SLAB_ROWS;
  sum_v sums[CHAIN_COUNT];
  FOR_EACH_CHAIN(chain) sums[chain] = EMPTY_SUM;
#if USES_BOXES
#pragma unroll COLUMNS
#endif
  for (long offset = 0; offset < end_offset; offset += SUBPROBLEM_SLAB_ROWS) {
    FOR_EACH_CHAIN(chain) {
      sums[chain] =
          accumulate_distance(sums[chain], load_v(chain, values + offset), center_values[offset]);
    }
  }
  FOR_EACH_CHAIN(chain) distances[chain] = finalize_reduced_distance(sums[chain]);
#endif
}

// Lowers the distance of each row of the range at `index` to its distance from the row at index
// `center`, unless that is NONE_SELECTED. Returns each lane's maximum distance.
INLINE real_v update_range(subproblem_t subproblem, int index, int center, int column_count) {
  real_v max_distance = -1, center_distances[CHAIN_COUNT];
  compute_center_distances(subproblem, index, max(center, 0), column_count, center_distances);
  FOR_EACH_CHAIN(chain) {
    real_v distance = load_v(chain, subproblem.distances + index);
    if (center >= 0) distance = MIN(center_distances[chain], distance);
    store_v(distance, chain, subproblem.distances + index);
    max_distance = MAX(distance, max_distance);
  }
  return max_distance;
}

// Lowers min_key to the key of each row of the range that is at exactly `distance`. Keys are in the
// order of row numbers, and their low INDEX_BITS are the index in the subproblem.
INLINE long find_min_key(subproblem_t subproblem, int index, real distance, long min_key) {
  ulong bits = 0;
  FOR_EACH_CHAIN(chain) {
    bits |= (ulong)mask_to_bits(load_v(chain, subproblem.distances + index) == distance)
            << chain * LANES;
  }
  for (; bits; bits &= bits - 1) {
    int match = index + find_lowest_bit(bits);
    min_key = min(min_key, subproblem.rows[match] << INDEX_BITS | match);
  }
  return min_key;
}

// Applies `center` to all distances, and sets *distance to their maximum. Returns the key of the
// lowest-numbered row at that distance.
// Collective: every work-item of the group must call it.
INLINE long find_farthest(work_group_t *work_group, subproblem_t subproblem, int center,
                          real *distance) {
  real_v max_distance = -1;
  FOR_EACH_ROW_RANGE(subproblem, index) {
    real_v range_max = update_range(subproblem, index, center, work_group->launch.column_count);
    max_distance = MAX(range_max, max_distance);
  }
  *distance = reduce_max_across_group(work_group, max_distance);
  long min_key = LONG_MAX;
  FOR_EACH_ROW_RANGE(subproblem, index) {
    min_key = find_min_key(subproblem, index, *distance, min_key);
  }
  return -reduce_across_group(work_group, REDUCE_MAX, -min_key);
}

#if USES_BOXES
// The bounding box and maximum distance of each range, in the work-group's row lists.
typedef struct {
  int count; // of ranges, padded to a multiple of LANES; 0 if the lists are too short
  global int *selected_ranges;
  global real *max_distances;
  global real *limits; // [column][low, high][range]
} range_boxes_t;

INLINE range_boxes_t compute_range_boxes(work_group_t *work_group, subproblem_t subproblem) {
  int column_count = work_group->launch.column_count;
  int count = (subproblem.row_count + RANGE_ROWS * LANES - 1) / (RANGE_ROWS * LANES) * LANES;
  long bytes = (2L * column_count + 1) * count * sizeof(real);
  if (bytes > (WORK_GROUP_LIST_COUNT - 1) * MAX_CHUNK_ROWS * sizeof(int)) count = 0;
  global real *storage = (global real *)list_get_storage(work_group, 1);
  range_boxes_t boxes = {count, list_get_storage(work_group, 0), storage, storage + count};
  for (int range = 0; range < count; range++) {
    bool is_padding = range * RANGE_ROWS >= subproblem.row_count;
    int index = is_padding ? 0 : range * RANGE_ROWS;
    real_v max_distance = -1;
    FOR_EACH_CHAIN(chain) {
      max_distance = MAX(load_v(chain, subproblem.distances + index), max_distance);
    }
    boxes.max_distances[range] = is_padding ? -1 : reduce_max(max_distance);
    global const real *values = get_row_values(subproblem, index, column_count);
    for (int j = 0; j < column_count; j++, values += SUBPROBLEM_SLAB_ROWS) {
      real_v low = INFINITY, high = -INFINITY;
      FOR_EACH_CHAIN(chain) {
        real_v column = load_v(chain, values);
        low = MIN(column, low);
        high = MAX(column, high);
      }
      boxes.limits[2 * j * count + range] = reduce_min(low);
      boxes.limits[(2 * j + 1) * count + range] = reduce_max(high);
    }
  }
  return boxes;
}

// Like find_farthest, but skips each range whose box is no nearer to the center than its farthest
// row is to an earlier one.
INLINE long find_farthest_by_boxes(subproblem_t subproblem, range_boxes_t boxes, int center,
                                   real *distance) {
  global const real *center_values = get_row_values(subproblem, max(center, 0), COLUMNS);
  real point[COLUMNS];
  FOR_EACH_COLUMN(j) point[j] = center_values[j * SUBPROBLEM_SLAB_ROWS];
  int count = 0;
  for (int first = 0; first < boxes.count && center >= 0; first += LANES) {
    real_v box_distance = 0;
    global const real *low = boxes.limits + first;
    FOR_EACH_COLUMN(j) {
      box_distance = accumulate_box_distance(box_distance, load_v(0, low + 2 * j * boxes.count),
                                             load_v(0, low + (2 * j + 1) * boxes.count), point[j]);
    }
    uint bits = mask_to_bits(box_distance < load_v(0, boxes.max_distances + first));
    compress_lanes(LANE_INDICES + first, bits, boxes.selected_ranges + count);
    count += popcount(bits);
  }
  for (int i = 0; i < count; i++) {
    int range = boxes.selected_ranges[i];
    boxes.max_distances[range] =
        reduce_max(update_range(subproblem, range * RANGE_ROWS, max(center, 0), COLUMNS));
  }
  real_v max_distance = -1;
  for (int first = 0; first < boxes.count; first += LANES) {
    real_v range_distances = load_v(0, boxes.max_distances + first);
    max_distance = MAX(range_distances, max_distance);
  }
  *distance = reduce_max(max_distance);
  long min_key = LONG_MAX;
  for (int first = 0; first < boxes.count; first += 64) {
    ulong bits = 0;
    for (int i = 0; i < min(boxes.count - first, 64); i += LANES)
      bits |= (ulong)mask_to_bits(load_v(0, boxes.max_distances + first + i) == *distance) << i;
    for (; bits; bits &= bits - 1) {
      min_key = find_min_key(subproblem, (first + find_lowest_bit(bits)) * RANGE_ROWS, *distance,
                             min_key);
    }
  }
  return min_key;
}
#endif

// Makes the selections [first_selection, first_selection + selection_count) of each task, after an
// earlier launch has made those before. Selection i goes to selected[task.offset + i]; a row of -1
// ends a list that is shorter than max_selected_count.
KERNEL solve_subproblems(WORK_GROUP_PARAMETERS, global task_t *tasks, global const real *values,
                         global const long *rows, global real *distances, real threshold_distance,
                         long threshold_row, int first_selection, int selection_count,
                         global far_row_t *selected) {
#if USES_BOXES
  launch.column_count = COLUMNS;
#endif
  DECLARE_WORK_GROUP(work_group);
  points_t chunk;
  while (claim_next_chunk(work_group, &chunk)) {
    global task_t *task = tasks + chunk.first;
    long offset = task->offset;
    subproblem_t subproblem = {values, task->offset, rows + offset, distances + offset,
                               task->row_count};
    int center = task->last_selected;
    int end =
        center == FINISHED ? 0 : min(first_selection + selection_count, task->max_selected_count);
#if USES_BOXES
    range_boxes_t boxes = compute_range_boxes(work_group, subproblem);
#endif
    for (int i = first_selection; i < end; i++) {
      real distance;
#if USES_BOXES
      long key = boxes.count > 0 ? find_farthest_by_boxes(subproblem, boxes, center, &distance)
                                 : find_farthest(work_group, subproblem, center, &distance);
#else
      long key = find_farthest(work_group, subproblem, center, &distance);
#endif
      center = key & ((1 << INDEX_BITS) - 1);
      bool is_selected =
          reaches_threshold(distance, subproblem.rows[center], threshold_distance, threshold_row);
      far_row_t selection = {is_selected ? subproblem.rows[center] : -1, distance};
      if (LOCAL_ID == 0) {
        selected[offset + i] = selection;
        task->last_selected = is_selected ? center : FINISHED;
      }
      if (!is_selected) break;
    }
  }
}
