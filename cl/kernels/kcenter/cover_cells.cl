// Moves each row to the nearest of a batch of new centers if that is nearer than its current one,
// for rows in cell order. A center is compared with a group of cells, and then with a cell, only if
// its distance to their bounding box is below the maximum distance of their rows.
//
// COLUMNS     the column count
// CELL_ROWS   rows in a cell; a multiple of PANEL_ROWS
// GROUP_ROWS  rows in a group of cells; a multiple of CELL_ROWS
// HAS_LABELS  0 if `labels` is NULL
#include "common/lists.cl"
#include "distance/boxes.cl"
#include "distance/tile.cl"
#include "kcenter/far_rows.cl"

enum { NEAR_CENTERS, NEAR_CELLS };

// Returns the centers whose distance to `box` is below `radius`.
// Collective: every work-item of the group must call it.
INLINE points_t select_near_centers(work_group_t *work_group, box_t box, real radius,
                                    points_t centers, global const real *center_columns) {
  list_clear(work_group, NEAR_CENTERS);
  FOR_EACH_VECTOR_INDEX(centers, index) {
    real_v distance = 0;
    FOR_EACH_COLUMN(j) {
      distance = accumulate_box_distance(distance, box.low[j], box.high[j],
                                         load_v(0, center_columns + j * centers.count + index));
    }
    if (mask_to_bits(distance < radius))
      list_add(work_group, NEAR_CENTERS, centers, index, distance < radius);
  }
  points_t listed = list_select_rows(work_group, NEAR_CENTERS);
  return select_points(centers, listed.list, listed.count);
}

// Returns the cells whose box is nearer to one of the centers than the cell's radius.
// Collective: every work-item of the group must call it.
INLINE points_t select_near_cells(work_group_t *work_group, points_t cells,
                                  global const real *boxes, global const real *radii,
                                  points_t centers) {
  list_clear(work_group, NEAR_CELLS);
  FOR_EACH_VECTOR_INDEX(cells, index) {
    real bounds[2 * COLUMNS][LANES];
    for (int lane = 0; lane < LANES; lane++) {
      box_t box = get_cell_box(boxes, get_point_id(cells, index + lane), COLUMNS);
      FOR_EACH_COLUMN(j) {
        bounds[2 * j][lane] = box.low[j];
        bounds[2 * j + 1][lane] = box.high[j];
      }
    }
    real_v min_distance = INFINITY;
    for (int center = 0; center < centers.count; center++) {
      global const real *values = get_point_values(centers, center);
      real_v distance = 0;
      FOR_EACH_COLUMN(j) {
        distance = accumulate_box_distance(distance, load_v(0, bounds[2 * j]),
                                           load_v(0, bounds[2 * j + 1]), values[j]);
      }
      min_distance = MIN(distance, min_distance);
    }
    list_add(work_group, NEAR_CELLS, cells, index, min_distance < read_reals(radii, cells, index));
  }
  return list_select_rows(work_group, NEAR_CELLS);
}

// Updates the distances and labels of one panel of rows, and returns each lane's maximum distance.
// `centers` is unordered, so a tie compares labels.
// Collective: every work-item of the group must call it.
INLINE real_v update_panel(work_group_t *work_group, points_t rows, points_t centers,
                           int first_label, global real *distances, global int *labels) {
  real_v min_distance[TILE_VECTORS], max_distance = 0;
  int_v label[TILE_VECTORS];
  FOR_EACH_VECTOR(v) {
    min_distance[v] = read_reals(distances, rows, VECTOR_INDEX(v));
    label[v] = HAS_LABELS ? read_ints(labels, rows, VECTOR_INDEX(v)) : (int_v)0;
  }
  panel_t panel = load_panel(work_group, rows, 0);
  const int tile_size = TILE_POINTS / 2;
  for (int first = 0; first < centers.count; first += tile_size) {
    points_t tile_centers = slice_points(centers, first, tile_size);
    tile_t sums;
    run_tile(work_group, &panel, tile_centers, tile_size, CANONICAL, sums);
    UNROLL
    for (int i = 0; i < tile_size; i++) {
      if (!IS_CPU_VARIANT && i >= tile_centers.count) continue;
      int center = first_label + get_point_id(tile_centers, i);
      FOR_EACH_VECTOR(v) {
        real_v distance = sums[i][v];
        int_v is_nearer =
            (distance < min_distance[v]) | ((distance == min_distance[v]) & (center < label[v]));
        label[v] = is_nearer ? (int_v)center : label[v];
        min_distance[v] = MIN(distance, min_distance[v]);
      }
    }
  }
  FOR_EACH_VECTOR(v) {
    write_reals(distances, rows, VECTOR_INDEX(v), min_distance[v]);
    if (HAS_LABELS) write_ints(labels, rows, VECTOR_INDEX(v), label[v]);
    max_distance = (min_distance[v] > max_distance) & get_active_lanes(rows, VECTOR_INDEX(v))
                       ? min_distance[v]
                       : max_distance;
  }
  return max_distance;
}

// The centers have the labels from first_label on; center_columns holds them again in column-major
// order. `radii` holds each cell's maximum distance, which starts at infinity, and is updated.
KERNEL cover_cells(WORK_GROUP_PARAMETERS, global const real *center_values, int center_count,
                   global const real *center_columns, int first_label,
                   global const real *group_boxes, global const real *cell_boxes,
                   global real *radii, global real *distances, global int *labels) {
  DECLARE_WORK_GROUP(work_group);
  work_group->launch.column_count = COLUMNS;
  points_t centers = make_points(center_values, center_count, COLUMNS);
  points_t all_cells = make_points(0, (launch.block_row_count - 1) / CELL_ROWS + 1, 0);
  points_t chunk;
  while (claim_next_chunk(work_group, &chunk)) {
    for (int first = chunk.first; first < chunk.first + chunk.count; first += GROUP_ROWS) {
      points_t cells = slice_points(all_cells, first / CELL_ROWS, GROUP_ROWS / CELL_ROWS);
      real_v group_radius = 0;
      FOR_EACH_VECTOR_INDEX(cells, index) {
        real_v radius = read_reals(radii, cells, index);
        group_radius = MAX(radius, group_radius);
      }
      points_t near_centers = select_near_centers(
          work_group, get_cell_box(group_boxes, first / GROUP_ROWS, COLUMNS),
          reduce_max_across_group(work_group, group_radius), centers, center_columns);
      if (near_centers.count == 0) continue;
      points_t near_cells = select_near_cells(work_group, cells, cell_boxes, radii, near_centers);
      for (int i = 0; i < near_cells.count; i++) {
        int cell = get_point_id(near_cells, i);
        points_t rows = slice_points(work_group->rows, cell * CELL_ROWS, CELL_ROWS);
        real_v max_distance = 0;
        FOR_EACH_PANEL(rows, panel_rows) {
          real_v distance =
              update_panel(work_group, panel_rows, near_centers, first_label, distances, labels);
          max_distance = MAX(distance, max_distance);
        }
        real cell_radius = reduce_max_across_group(work_group, max_distance);
        if (LOCAL_ID == 0) radii[cell] = cell_radius;
      }
    }
  }
}
