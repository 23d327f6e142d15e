// The reduction behind the silhouette: each row's mean distance to the points of its own group
// (intra_means), and the minimum of its mean distances to the other groups (inter_means). Rows with
// a negative label are skipped.
//
// Points are sorted by group. A row sums its distances in that order for any tile size, in runs of
// RUN_POINTS, and adds the runs' sums with Kahan summation.
#include "common/lists.cl"
#include "distance/tile.cl"

enum { LABELLED_ROWS };
enum { RUN_POINTS = 64 };

// Sets `sums` to each panel row's sum of distances to the points of `run`.
// Collective: every work-item of the group must call it.
INLINE void sum_run_distances(work_group_t *work_group, const panel_t *panel, points_t run,
                              real_v sums[TILE_VECTORS]) {
  FOR_EACH_VECTOR(v) sums[v] = 0;
  for (int first = 0; first < run.count; first += TILE_POINTS) {
    tile_t reduced;
    run_tile(work_group, panel, slice_points(run, first, TILE_POINTS), TILE_POINTS, CANONICAL,
             reduced);
    UNROLL
    for (int i = 0; i < TILE_POINTS; i++) {
      if (first + i >= run.count) break;
      FOR_EACH_VECTOR(v) sums[v] += reduced_to_distance(reduced[i][v]);
    }
  }
}

// Sets `means` to each panel row's mean distance to `members`. inverse_size is 1 / members.count.
// Collective: every work-item of the group must call it.
INLINE void compute_group_means(work_group_t *work_group, const panel_t *panel, points_t members,
                                real inverse_size, real_v means[TILE_VECTORS]) {
  real_v sums[TILE_VECTORS], compensation[TILE_VECTORS];
  FOR_EACH_VECTOR(v) means[v] = compensation[v] = 0;
  for (int first = 0; first < members.count; first += RUN_POINTS) {
    sum_run_distances(work_group, panel, slice_points(members, first, RUN_POINTS), sums);
    FOR_EACH_VECTOR(v) {
      real_v term = sums[v] * inverse_size - compensation[v], mean = means[v] + term;
      compensation[v] = (mean - means[v]) - term;
      means[v] = mean;
    }
  }
}

// Collective: every work-item of the group must call it.
INLINE points_t select_labelled_rows(work_group_t *work_group, points_t chunk,
                                     global const int *labels) {
  list_clear(work_group, LABELLED_ROWS);
  FOR_EACH_VECTOR_INDEX(chunk, index) {
    list_add(work_group, LABELLED_ROWS, chunk, index,
             to_mask_v(read_ints(labels, chunk, index) >= 0));
  }
  return list_select_rows(work_group, LABELLED_ROWS);
}

// Group g is points [offsets[g], offsets[g + 1]) of point_values.
KERNEL compute_mean_distances(WORK_GROUP_PARAMETERS, global const int *labels,
                              global const real *point_values, global const int *offsets,
                              global const real *inverse_sizes, int group_count,
                              global real *intra_means, global real *inter_means) {
  DECLARE_WORK_GROUP(work_group);
  points_t points = make_points(point_values, offsets[group_count], launch.column_count);
  points_t chunk;
  while (claim_next_chunk(work_group, &chunk)) {
    points_t labelled = select_labelled_rows(work_group, chunk, labels);
    FOR_EACH_PANEL(labelled, rows) {
      panel_t panel = load_panel(work_group, rows, 0);
      mask_v label[TILE_VECTORS];
      real_v intra[TILE_VECTORS], inter[TILE_VECTORS], means[TILE_VECTORS];
      FOR_EACH_VECTOR(v) {
        label[v] = to_mask_v(read_ints(labels, rows, VECTOR_INDEX(v)));
        intra[v] = inter[v] = INFINITY;
      }
      for (int group = 0; group < group_count; group++) {
        points_t members =
            slice_points(points, offsets[group], offsets[group + 1] - offsets[group]);
        compute_group_means(work_group, &panel, members, inverse_sizes[group], means);
        FOR_EACH_VECTOR(v) {
          real_v mean = members.count > 0 ? means[v] : (real_v)INFINITY;
          intra[v] = label[v] == group ? mean : intra[v];
          inter[v] = label[v] == group ? inter[v] : MIN(mean, inter[v]);
        }
      }
      FOR_EACH_VECTOR(v) {
        write_reals(intra_means, rows, VECTOR_INDEX(v), intra[v]);
        write_reals(inter_means, rows, VECTOR_INDEX(v), inter[v]);
      }
    }
  }
}
