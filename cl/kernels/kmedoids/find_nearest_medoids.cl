// Updates each row's two nearest medoids after some medoids have changed. A row whose nearest or
// second-nearest medoid changed is compared with all medoids, any other only with the changed ones.
#include "common/lists.cl"
#include "distance/distance_cache.cl"

enum { INVALIDATED_ROWS };

// The two nearest medoids of each row of a panel.
typedef struct {
  real_v min_distance[TILE_VECTORS];
  real_v second_distance[TILE_VECTORS];
  mask_v label[TILE_VECTORS];
  mask_v second_label[TILE_VECTORS];
} top2_t;

// Inserts `medoid`, at new_distance, into vector v of top2. The lowest index is nearest on a tie.
INLINE void insert_medoid(top2_t *top2, int v, real_v new_distance, int medoid) {
  real_v minimum = top2->min_distance[v];
  mask_v label = top2->label[v];
  mask_v is_first = (new_distance < minimum) | ((new_distance == minimum) & (medoid < label));
  mask_v is_second = new_distance < top2->second_distance[v];
  top2->second_distance[v] = is_first    ? minimum
                             : is_second ? new_distance
                                         : top2->second_distance[v];
  top2->second_label[v] = is_first ? label : is_second ? (mask_v)medoid : top2->second_label[v];
  top2->min_distance[v] = is_first ? new_distance : minimum;
  top2->label[v] = is_first ? (mask_v)medoid : label;
}

// Inserts each of `medoids` into the top2 of one panel of `rows`. cache, is_symmetric and sites
// (the site of each medoid) are read only if HAS_DISTANCE_CACHE.
// Collective: every work-item of the group must call it.
INLINE void insert_medoids(work_group_t *work_group, points_t rows, points_t medoids,
                           points_t cache, bool is_symmetric, global const int *sites,
                           top2_t *top2) {
#if HAS_DISTANCE_CACHE
  for (int index = 0; index < medoids.count; index++) {
    int medoid = get_point_id(medoids, index);
    FOR_EACH_VECTOR(v) {
      insert_medoid(top2, v,
                    read_cache_column(cache, rows, VECTOR_INDEX(v), sites[medoid], is_symmetric),
                    medoid);
    }
  }
#else
  panel_t panel = load_panel(work_group, rows, 0);
  for (int first = 0; first < medoids.count; first += TILE_POINTS) {
    points_t tile_medoids = slice_points(medoids, first, TILE_POINTS);
    tile_t distances;
    run_tile(work_group, &panel, tile_medoids, TILE_POINTS, CANONICAL, distances);
    UNROLL
    for (int i = 0; i < TILE_POINTS; i++) {
      if (i >= tile_medoids.count) continue;
      FOR_EACH_VECTOR(v) insert_medoid(top2, v, distances[i][v], get_point_id(tile_medoids, i));
    }
  }
#endif
}

// Returns the lanes of vector v whose nearest or second-nearest medoid is one of `medoids`.
INLINE mask_v contains_any_medoid(const top2_t *top2, int v, points_t medoids) {
  mask_v contains = 0;
  for (int index = 0; index < medoids.count; index++) {
    int medoid = get_point_id(medoids, index);
    contains |= (top2->label[v] == medoid) | (top2->second_label[v] == medoid);
  }
  return contains;
}

// `indices` holds the sites of the k medoids, then the indices of the changed_count medoids that
// changed. If changed_count is 0, every row is compared with all medoids.
KERNEL find_nearest_medoids(WORK_GROUP_PARAMETERS, DISTANCE_CACHE_PARAMETERS, int is_symmetric,
                            global const real *medoid_values, global const int *indices, int k,
                            int changed_count, global int *labels, global int *second_labels,
                            global real *distances, global real *second_distances) {
  DECLARE_WORK_GROUP(work_group);
  points_t all_medoids = make_points(medoid_values, k, launch.column_count);
  points_t changed = select_points(all_medoids, indices + k, changed_count);
  points_t chunk;
  while (claim_next_chunk(work_group, &chunk)) {
    points_t rows = chunk;
    list_clear(work_group, INVALIDATED_ROWS);
    for (int recomputes = changed_count == 0; recomputes <= 1; recomputes++) {
      FOR_EACH_PANEL(rows, panel) {
        top2_t top2;
        FOR_EACH_VECTOR(v) {
          top2.min_distance[v] = top2.second_distance[v] = INFINITY;
          top2.label[v] = top2.second_label[v] = 0;
          if (recomputes || VECTOR_INDEX(v) >= panel.count) continue;
          top2.min_distance[v] = read_reals(distances, panel, VECTOR_INDEX(v));
          top2.second_distance[v] = read_reals(second_distances, panel, VECTOR_INDEX(v));
          top2.label[v] = to_mask_v(read_ints(labels, panel, VECTOR_INDEX(v)));
          top2.second_label[v] = to_mask_v(read_ints(second_labels, panel, VECTOR_INDEX(v)));
          list_add(work_group, INVALIDATED_ROWS, panel, VECTOR_INDEX(v),
                   contains_any_medoid(&top2, v, changed));
        }
        insert_medoids(work_group, panel, recomputes ? all_medoids : changed,
                       open_distance_cache(work_group, cache_values, cache_stride), is_symmetric,
                       indices, &top2);
        FOR_EACH_VECTOR(v) {
          write_reals(distances, panel, VECTOR_INDEX(v), top2.min_distance[v]);
          write_reals(second_distances, panel, VECTOR_INDEX(v), top2.second_distance[v]);
          write_ints(labels, panel, VECTOR_INDEX(v), to_int_v(top2.label[v]));
          write_ints(second_labels, panel, VECTOR_INDEX(v), to_int_v(top2.second_label[v]));
        }
      }
      rows = list_select_rows(work_group, INVALIDATED_ROWS);
    }
  }
}
