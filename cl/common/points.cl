// A selection of row-major points, such as rows of a block, centers or candidates. An index is a
// position in the selection; an id is a position in `values`.
#include "common/lanes.cl"

typedef struct {
  global const real *values;
  long stride;
  global const int *list; // the ids, or 0 if they are consecutive
  int first;              // offset into `list`, or the first id
  int count;
} points_t;

INLINE points_t make_points(global const real *values, int count, int column_count) {
  points_t points = {values, column_count, 0, 0, count};
  return points;
}

// Returns the `count` points whose ids are in `list`, ignoring the selection of `points`.
INLINE points_t select_points(points_t points, global const int *list, int count) {
  points_t selection = {points.values, points.stride, list, 0, count};
  return selection;
}

// Returns at most `max_count` points from index `first` on. The count is <= 0 past the end.
INLINE points_t slice_points(points_t points, int first, int max_count) {
  points.first += first;
  points.count = min(max_count, points.count - first);
  return points;
}

// An index past the end gives the last point, so padding lanes never read out of bounds.
INLINE int get_point_id(points_t points, int index) {
  int position = points.first + min(index, points.count - 1);
  return points.list ? points.list[position] : position;
}

INLINE global const real *get_point_values(points_t points, int index) {
  return points.values + get_point_id(points, index) * points.stride;
}

// Whether points [index, index + LANES) all exist and no list reorders them.
INLINE bool is_contiguous(points_t points, int index) {
  return !points.list && index + LANES <= points.count;
}

// Defines read_<type>s and write_<type>s, which gather and scatter array[id] for points [index,
// index + LANES). Lanes past the end read the last point and write nothing.
#define DEFINE_LANE_ACCESS(type)                                                                   \
  INLINE type##_v read_##type##s(global const type *array, points_t points, int index) {           \
    if (is_contiguous(points, index)) return load_v(0, array + points.first + index);              \
    type lanes[LANES];                                                                             \
    UNROLL                                                                                         \
    for (int lane = 0; lane < LANES; lane++) {                                                     \
      lanes[lane] = array[get_point_id(points, index + lane)];                                     \
    }                                                                                              \
    return load_v(0, lanes);                                                                       \
  }                                                                                                \
  INLINE void write_##type##s(global type *array, points_t points, int index, type##_v values) {   \
    if (is_contiguous(points, index)) {                                                            \
      store_v(values, 0, array + points.first + index);                                            \
      return;                                                                                      \
    }                                                                                              \
    type lanes[LANES];                                                                             \
    store_v(values, 0, lanes);                                                                     \
    for (int lane = 0; lane < min(LANES, points.count - index); lane++) {                          \
      array[get_point_id(points, index + lane)] = lanes[lane];                                     \
    }                                                                                              \
  }

DEFINE_LANE_ACCESS(real)
DEFINE_LANE_ACCESS(int)

// Returns true in the lanes of [index, index + LANES) that hold a point.
INLINE mask_v get_active_lanes(points_t points, int index) {
  return to_mask_v(LANE_INDICES < points.count - index);
}

// Returns the weights of rows [index, index + LANES), and 0 in lanes past the end. If `weights` is
// 0, every row has weight 1.
INLINE real_v read_weights(global const real *weights, points_t rows, int index) {
  real_v weight = weights ? read_reals(weights, rows, index) : (real_v)1;
  return get_active_lanes(rows, index) ? weight : (real_v)0;
}
