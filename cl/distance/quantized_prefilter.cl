// The quantized prefilter: the distance tile on 16-bit integers, with two columns in each lane. It
// has twice the throughput of single precision and half the bytes. CPU variant and single precision
// only.
//
// Rows and centers are rounded to a grid around a common origin (src/ops/common/quantizer.h), and
// the tile gives the exact distance between the rounded points. By the triangle inequality, it
// differs from the true distance by at most the two rounding errors. A center outside the ball of
// QUANTIZED_RADIUS is first projected onto it, which increases its distance to no row inside.
// Lengths are in quantization steps, and `norm` is |x|^2.
//
//   a panel:   |x|^2 ...         TILE_VECTORS vectors; negative for a row outside the ball
//              columns 0 and 1
//              columns 2 and 3 ...
//   a center:  |c|^2 / 2, whether it was projected, then -c in pairs of columns
#include "distance/pair_products.cl"
#include "distance/tile.cl"

// The kernel parameters that QUANTIZED_ARGUMENTS fills.
#define QUANTIZED_PARAMETERS                                                                       \
  global const int *quantized_rows, global const int *quantized_centers,                           \
      global const quantized_scale_t *quantized_scale

// Bounds the rounding error of converting a norm and a score to float and adding them.
#define SQUARE_SLACK 1024

typedef struct {
  global const int *rows;
  global const int *centers;
  quantized_scale_t scale;
  int pair_count;
  real slack; // bounds the relative error of the square root of a canonical distance
} quantized_t;

typedef int_v scores_t[TILE_POINTS][TILE_VECTORS];

INLINE quantized_t open_quantized(work_group_t *work_group, QUANTIZED_PARAMETERS) {
  int column_count = work_group->launch.column_count;
  return (quantized_t){quantized_rows, quantized_centers, *quantized_scale, (column_count + 1) / 2,
                       (column_count / 2 + 12) * ROUNDOFF};
}

// Returns the offset, in vectors, of the panel of rows [first, first + PANEL_ROWS).
INLINE long get_quantized_panel_offset(int first, int pair_count) {
  return (long)(first / PANEL_ROWS) * (pair_count + 1) * TILE_VECTORS;
}

INLINE global const int_v *get_quantized_panel(quantized_t quantized, int first) {
  return (global const int_v *)quantized.rows +
         get_quantized_panel_offset(first, quantized.pair_count);
}

INLINE global const int *get_quantized_center(quantized_t quantized, int center) {
  return quantized.centers + (long)center * (QUANTIZED_HEADER_WORDS + quantized.pair_count);
}

// Computes the scores of `panel` against the first `tile_size` of `centers`. A score is (squared
// distance - |x|^2) / score_unit. Tiles 0 and 1 each prefetch half of the next panel, which
// overlaps memory access with arithmetic.
INLINE void score_tile(quantized_t quantized, global const int_v *panel, points_t centers,
                       int tile_size, int tile_index, scores_t scores) {
  global const int *values[TILE_POINTS];
  UNROLL
  for (int operand = 0; operand < tile_size; operand++) {
    values[operand] = get_quantized_center(quantized, get_point_id(centers, operand));
    FOR_EACH_VECTOR(v) scores[operand][v] = values[operand][0];
  }
  global const int_v *prefetch_start =
      panel + (tile_index < 2 ? (quantized.pair_count + 1) * (TILE_VECTORS + tile_index) : 0);
  _Pragma("nounroll") for (long pair = 0; pair == 0 || pair < quantized.pair_count; pair++) {
    panel += TILE_VECTORS;
    prefetch_line(prefetch_start + pair);
    UNROLL
    for (int operand = 0; operand < tile_size; operand++) {
      FOR_EACH_VECTOR(v) {
        scores[operand][v] = add_pair_products(scores[operand][v], panel[v],
                                               values[operand][QUANTIZED_HEADER_WORDS + pair]);
      }
    }
  }
}

INLINE real_v score_to_squared_distance(quantized_t quantized, int_v score, int_v norm) {
  return fma(to_real_v(score), quantized.scale.score_unit, to_real_v(norm));
}

// These two bound the distance from a quantized row to a center. A score of INT_MAX means no
// center.
INLINE real_v score_to_upper_bound(quantized_t quantized, int_v score, int_v norm) {
  return sqrt(score_to_squared_distance(quantized, score, norm) + SQUARE_SLACK) +
         quantized.scale.center_error;
}

INLINE real_v score_to_lower_bound(quantized_t quantized, int_v score, int_v norm) {
  real_v square = score_to_squared_distance(quantized, score, norm) - SQUARE_SLACK;
  real_v lower_bound = sqrt(MAX(square, 0)) - quantized.scale.center_error;
  return score == INT_MAX ? (real_v)INFINITY : MAX(lower_bound, 0);
}

// A center farther than the result from a quantized row has a larger canonical distance than any
// center within `upper_bound`.
INLINE real_v compute_exclusion_radius(quantized_t quantized, real_v upper_bound) {
  return (upper_bound + 2 * quantized.scale.row_error) * (1 + 2.5f * quantized.slack);
}

// Whether a center within `upper_bound` is canonically nearer than every center at `lower_bound` or
// more. Moving a row by e changes the difference of two squared distances by at most 2 e |c1 - c2|,
// which is the tighter test if the centers are closer together than the rows.
INLINE int_v is_unambiguous(quantized_t quantized, real_v upper_bound, real_v lower_bound) {
  real error = quantized.scale.row_error;
  real_v rounding_error = 5 * quantized.slack * (lower_bound + error) * (lower_bound + error);
  return (lower_bound > compute_exclusion_radius(quantized, upper_bound)) |
         ((lower_bound - upper_bound) * (lower_bound + upper_bound) >
          4 * error * quantized.scale.max_center_norm + rounding_error);
}

// Returns true in the lanes whose row or `nearest` center is outside the ball, where the bounds do
// not hold.
INLINE int_v is_out_of_range(quantized_t quantized, int_v norm, int_v nearest) {
  int_v is_row_outside = norm < 0;
  if (quantized.scale.max_center_norm < QUANTIZED_RADIUS) return is_row_outside;
  int lanes[LANES];
  store_v(nearest, 0, lanes);
  for (int lane = 0; lane < LANES; lane++)
    lanes[lane] = get_quantized_center(quantized, lanes[lane])[1];
  return is_row_outside | (load_v(0, lanes) != 0);
}
