// Finds the nearest target of each query's list, and the costs of the two nearest. A work-item
// takes a run of queries.
#include "kmeans/list_scores.cl"

// The two lowest scores that each lane has seen.
typedef struct {
  int_v minimum;
  int_v second;
  int_v index; // in the list, of the first target of the tile that had `minimum`
} lane_minima_t;

INLINE uint score_to_cost(int score, int squared_norm) {
  return score == INT_MAX ? NO_COST : (uint)max(2L * score + squared_norm, 0L);
}

INLINE list_match_t reduce_minima(lane_minima_t minima, points_t targets, int squared_norm) {
  int minimum = reduce_min_int(minima.minimum);
  int_v indices = minima.index + LANE_INDICES;
  int index = reduce_min_int(minima.minimum == minimum ? indices : (int_v)INT_MAX);
  int second = reduce_min_int(indices == index ? minima.second : minima.minimum);
  list_match_t match = {get_point_id(targets, index), score_to_cost(minimum, squared_norm),
                        score_to_cost(second, squared_norm)};
  return match;
}

KERNEL search_lists(WORK_GROUP_PARAMETERS, LIST_PARAMETERS, global list_match_t *outputs) {
  DECLARE_WORK_GROUP(work_group);
  int column_count = launch.column_count;
  points_t task;
  while (claim_next_chunk(work_group, &task)) {
    int begin = first_query + task.first * task_queries, end = min(begin + task_queries, end_query);
    int prefetched = begin; // the first query whose point has not been prefetched
    for (int first = begin + LOCAL_ID, count; first < end; first += count * GROUP_SIZE) {
      count = count_run_queries(queries, first, end);
      points_t targets =
          get_candidate_list(list_items, list_offsets, list_length, queries[first].list);
      global const int_v *points[MAX_RUN];
      lane_minima_t minima[MAX_RUN];
      int squared_norms[MAX_RUN];
      for (int i = 0; i < count; i++) {
        points[i] = get_grid_point(point_values, queries[first + i].point, column_count);
        squared_norms[i] = compute_grid_dot(points[i], points[i], column_count);
        minima[i].minimum = minima[i].second = INT_MAX;
        minima[i].index = 0;
      }
      for (int index = 0; index < targets.count; index += LANES) {
        target_tile_t tile;
        load_target_tile(target_values, half_norms, targets, index, column_count, &tile);
        for (int i = 0; i < count; i++) {
          prefetched = max(prefetched, first + count);
          if (IS_CPU_VARIANT && prefetched < min(first + count + MAX_RUN, end))
            prefetch_grid_point(point_values, queries[prefetched++].point, column_count);
          prefetch_targets(target_values, targets, index + LANES, i, count, column_count);
          int_v scores = score_targets(points[i], &tile, column_count), minimum = minima[i].minimum;
          int_v larger_scores = MAX(scores, minimum);
          minima[i].second = MIN(larger_scores, minima[i].second);
          minima[i].index = scores < minimum ? (int_v)index : minima[i].index;
          minima[i].minimum = MIN(scores, minimum);
        }
      }
      for (int i = 0; i < count; i++)
        outputs[first + i] = reduce_minima(minima[i], targets, squared_norms[i]);
    }
  }
}
