// Appends the rows of positive weight that reach a threshold to found_rows, unordered. found_count
// ends above `capacity` if some did not fit.
//
// For rows in cell order, original_rows holds their indices in the input and `radii` each cell's
// maximum distance. Otherwise both are NULL.
#include "kcenter/far_rows.cl"

typedef struct {
  global const real *distances;
  global const int *original_rows;
  real threshold_distance;
  long threshold_row;
  global uint *found_count;
  global far_row_t *found_rows;
  int capacity;
  bool has_overflowed; // the work-item then stops counting, which saves atomic operations
} listing_t;

// Appends those of the LANES rows at `index` that reach the threshold.
INLINE void append_far_rows(work_group_t *work_group, listing_t *listing, points_t rows,
                            int index) {
  uint lanes =
      mask_to_bits(read_reals(listing->distances, rows, index) >= listing->threshold_distance);
  if (!lanes || listing->has_overflowed) return;
  far_row_t far_rows[LANES];
  uint count = 0;
  FOR_EACH_SET_BIT(lanes & mask_to_bits(read_weights(work_group->weights, rows, index) > 0), lane) {
    int row = rows.first + index + (int)lane;
    far_row_t candidate = {work_group->launch.first_row +
                               (listing->original_rows ? listing->original_rows[row] : row),
                           listing->distances[row]};
    far_rows[count] = candidate;
    count += reaches_threshold(candidate.distance, candidate.row, listing->threshold_distance,
                               listing->threshold_row);
  }
  if (count == 0) return;
  uint offset = atomic_add(listing->found_count, count);
  listing->has_overflowed = offset + count > listing->capacity;
  for (uint i = 0; i < count && offset + i < listing->capacity; i++)
    listing->found_rows[offset + i] = far_rows[i];
}

// Calls append_far_rows on the cells of `chunk` whose radius is at least the threshold distance.
INLINE void scan_cells(work_group_t *work_group, listing_t *listing, points_t chunk,
                       global const real *radii, int cell_rows) {
  points_t cells = {.first = chunk.first / cell_rows, .count = (chunk.count - 1) / cell_rows + 1};
  FOR_EACH_VECTOR_INDEX(cells, index) {
    mask_v is_far = read_reals(radii, cells, index) >= listing->threshold_distance;
    FOR_EACH_SET_BIT(mask_to_bits(is_far & get_active_lanes(cells, index)), lane) {
      points_t rows = slice_points(chunk, (index + (int)lane) * cell_rows, cell_rows);
      for (int row = 0; row < rows.count; row += LANES)
        append_far_rows(work_group, listing, rows, row);
    }
  }
}

KERNEL list_far_rows(WORK_GROUP_PARAMETERS, global const real *distances,
                     global const int *original_rows, global const real *radii, int cell_rows,
                     real threshold_distance, long threshold_row, global uint *found_count,
                     global far_row_t *found_rows, int capacity) {
  DECLARE_WORK_GROUP(work_group);
  listing_t listing = {distances,  original_rows, threshold_distance, threshold_row, found_count,
                       found_rows, capacity};
  points_t chunk;
  while (claim_next_chunk(work_group, &chunk)) {
    if (radii) {
      scan_cells(work_group, &listing, chunk, radii, cell_rows);
    } else {
      FOR_EACH_VECTOR_INDEX(chunk, index) append_far_rows(work_group, &listing, chunk, index);
    }
  }
}
