// Selects the selected_count nearest targets of each query's list, in the order of that list. The
// first in the list wins a tie. A work-group takes a run of queries: it stores their scores, and
// finds each one's threshold by bisection.
#include "kmeans/list_scores.cl"

// Returns the number of scores that are at most `threshold`.
// Collective: every work-item of the group must call it.
INLINE int count_scores(work_group_t *work_group, global const int_v *scores, points_t targets,
                        int threshold) {
  int_v counts = 0; // negated: true is -1, and Oclgrind miscomputes its subtraction
  FOR_EACH_VECTOR_INDEX(targets, index) counts += scores[(uint)index / LANES] <= threshold;
  return (int)reduce_across_group(work_group, REDUCE_SUM, -reduce_sum_int(counts));
}

// Returns a threshold that at least selected_count scores do not exceed, and sets *tie_count to how
// many of those that equal it are to be selected.
// Collective: every work-item of the group must call it.
INLINE int find_threshold(work_group_t *work_group, global const int_v *scores, points_t targets,
                          int selected_count, int *tie_count) {
  int_v minima = INT_MAX, negated_maxima = INT_MAX;
  FOR_EACH_VECTOR_INDEX(targets, index) {
    int_v values = scores[(uint)index / LANES];
    minima = MIN(values, minima);
    negated_maxima = values == INT_MAX ? negated_maxima : MIN(-values, negated_maxima);
  }
  long low = -reduce_across_group(work_group, REDUCE_MAX, -(long)reduce_min_int(minima)) - 1;
  long high = reduce_across_group(work_group, REDUCE_MAX, -(long)reduce_min_int(negated_maxima));
  int low_count = 0, high_count = targets.count; // of the scores up to `low` and `high`
  while (high_count > selected_count && high - low > 1) {
    long middle = (low + high) >> 1;
    int count = count_scores(work_group, scores, targets, (int)middle);
    bool is_enough = count >= selected_count;
    high = is_enough ? middle : high;
    high_count = is_enough ? count : high_count;
    low = is_enough ? low : middle;
    low_count = is_enough ? low_count : count;
  }
  *tie_count = selected_count - low_count;
  return (int)high;
}

INLINE void write_selection(global const int_v *scores, points_t targets, int threshold,
                            int tie_count, global int *selected) {
  for (int index = 0; index < targets.count; index += LANES) {
    FOR_EACH_SET_BIT(mask_to_bits(to_mask_v(scores[(uint)index / LANES] <= threshold)), lane) {
      if (((global const int *)scores)[index + lane] == threshold && tie_count-- <= 0) continue;
      *selected++ = get_point_id(targets, index + lane);
    }
  }
}

// Every list has from selected_count to list_length targets. Each work-group has MAX_RUN arrays of
// list_length scores, padded to MAX_LANES, in score_storage. Query i writes list i of `outputs`.
KERNEL select_nearest(WORK_GROUP_PARAMETERS, LIST_PARAMETERS, global int *outputs,
                      global int_v *score_storage, int selected_count) {
  DECLARE_WORK_GROUP(work_group);
  int column_count = launch.column_count;
  long score_stride = (list_length + MAX_LANES - 1) / MAX_LANES * (MAX_LANES / LANES);
  global int_v *run_scores = score_storage + work_group->index * MAX_RUN * score_stride;
  points_t task;
  while (claim_next_chunk(work_group, &task)) {
    int begin = first_query + task.first * task_queries, end = min(begin + task_queries, end_query);
    for (int first = begin, count; first < end; first += count) {
      count = count_run_queries(queries, first, end);
      points_t targets =
          get_candidate_list(list_items, list_offsets, list_length, queries[first].list);
      FOR_EACH_VECTOR_INDEX(targets, index) {
        target_tile_t tile;
        load_target_tile(target_values, half_norms, targets, index, column_count, &tile);
        for (int i = 0; i < count; i++) {
          run_scores[i * score_stride + (uint)index / LANES] =
              score_targets(get_grid_point(point_values, queries[first + i].point, column_count),
                            &tile, column_count);
        }
      }
      for (int i = 0; i < count; i++) {
        global const int_v *scores = run_scores + i * score_stride;
        int tie_count;
        int threshold = find_threshold(work_group, scores, targets, selected_count, &tie_count);
        if (LOCAL_ID == 0) {
          write_selection(scores, targets, threshold, tie_count,
                          outputs + (long)(first + i) * selected_count);
        }
        synchronize_group();
      }
    }
  }
}
