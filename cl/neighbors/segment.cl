// A segment: up to MAX_SEGMENT_ROWS rows that are close together, quantized and row-major in a
// work-group's workspace. CPU variant and single precision only.
//
// Each point x also has a sketch. With P the projection on the centers' leading principal
// components, f(x) = (Px, sqrt(|x|^2 - |Px|^2)) has the norm of x, and x.c <= f(x).f(c) by the
// Cauchy-Schwarz inequality, so |f(x) - f(c)| <= |x - c|. The sketch is f(x) in 16-bit integers,
// with the last entry rounded up. The header of a center's sketch subtracts the effect of the other
// roundings (src/ops/neighbors/projection.c), so the score of two sketches is at most the score of
// the points. Without a projection, a point is its own sketch.
#include "distance/row_quantization.cl"
#include "neighbors/search_layout.h"

typedef struct {
  int score;
  int center;
} candidate_t;

typedef struct {
  search_parameters_t parameters;
  global int *workspace;
  quantized_t centers;
  quantized_t center_sketches;
  points_t rows; // of the block; the workspace is indexed by position in this selection
  int list_length;
} segment_t;

// An array of the workspace, by its name in workspace_layout_t.
#define WORKSPACE(segment, type, name)                                                             \
  ((global type *)((segment)->workspace + (segment)->parameters.layout.name))

INLINE global int *get_quantized_row(const segment_t *segment, int index) {
  return WORKSPACE(segment, int, rows) + index * segment->parameters.row_stride;
}

INLINE global int *get_sketch(const segment_t *segment, int index) {
  return WORKSPACE(segment, int, sketches) + index * segment->parameters.sketch_stride;
}

INLINE global candidate_t *get_candidates(const segment_t *segment, int index) {
  return WORKSPACE(segment, candidate_t, candidates) +
         index * (segment->list_length + SPARE_CANDIDATES);
}

DEFINE_LANE_REDUCTION(int_sum_of, int, ADD)

// Returns the dot product of two arrays of pair_count column pairs. `padded` must be padded with
// zeros to a multiple of LANES, and `other` must be readable that far.
INLINE int compute_quantized_dot(global const int *padded, global const int *other,
                                 int pair_count) {
  int_v sum = 0, second_sum = 0;
  long pair = 0;
  _Pragma("nounroll") for (; pair + LANES < pair_count; pair += 2 * LANES) {
    sum = add_pair_products(sum, load_v(0, padded + pair), load_v(0, other + pair));
    second_sum = add_pair_products(second_sum, load_v(1, padded + pair), load_v(1, other + pair));
  }
  if (pair < pair_count)
    sum = add_pair_products(sum, load_v(0, padded + pair), load_v(0, other + pair));
  return PASTE(int_sum_of, LANES)(sum + second_sum);
}

// Returns the score that score_tile gives for `point` and `center`.
INLINE int compute_score(quantized_t quantized, global const int *point, int center) {
  global const int *header = get_quantized_center(quantized, center);
  return header[0] +
         compute_quantized_dot(point, header + QUANTIZED_HEADER_WORDS, quantized.pair_count);
}

// Writes the sketches of the workspace's panel, which holds `count` rows from index `first` on.
INLINE void project_panel(const segment_t *segment, quantized_t basis, int first, int count) {
  global const int_v *panel = WORKSPACE(segment, int_v, panel);
  global int_v *components = WORKSPACE(segment, int_v, components);
  int component_count = segment->parameters.component_count;
  real_v squares[TILE_VECTORS];
  FOR_EACH_VECTOR(v) squares[v] = 0;
  for (int start = 0; start < component_count; start += TILE_POINTS) {
    scores_t dots;
    score_tile(basis, panel, (points_t){.first = start, .count = component_count - start},
               TILE_POINTS, 2, dots);
    UNROLL
    for (int operand = 0; operand < TILE_POINTS; operand++) {
      if (start + operand >= component_count) break;
      FOR_EACH_VECTOR(v) {
        real_v value = to_real_v(dots[operand][v]) * segment->parameters.basis_scale;
        squares[v] = fma(value, value, squares[v]);
        components[(start + operand) * TILE_VECTORS + v] = as_mask_v(value + ROUNDING_BIAS);
      }
    }
  }
  FOR_EACH_VECTOR(v) {
    real_v inflated_norm = to_real_v(panel[v]) * (1 + (component_count + 17) * ROUNDOFF);
    components[component_count * TILE_VECTORS + v] =
        to_int_v(sqrt(MAX(inflated_norm - squares[v], 0)) + 1.1f);
  }
  for (int index = 0; index < count; index++) {
    global const uint *values = WORKSPACE(segment, uint, components) + index;
    global int *sketch = get_sketch(segment, first + index);
    for (int pair = 0; pair <= component_count / 2; pair++, values += 2 * PANEL_ROWS)
      sketch[pair] = (values[0] & 0xFFFF) | values[PANEL_ROWS] << 16;
  }
}

// Returns a bound on the distance from the sketch of a row x to f(x), where `norm` is |x|^2.
INLINE real get_sketch_error(const segment_t *segment, int norm) {
  int component_count = segment->parameters.component_count;
  if (component_count == 0) return 0;
  return COMPONENT_ERROR * sqrt((real)component_count) +
         sqrt(2 * (component_count + 18) * ROUNDOFF * max(norm, 0)) + 2;
}

// Fills the workspace's rows, norms and sketches from segment->rows.
INLINE void load_segment(const segment_t *segment, int column_count, global const real *origin,
                         quantized_t basis) {
  global int_v *panel = WORKSPACE(segment, int_v, panel);
  FOR_EACH_PANEL(segment->rows, rows) {
    int first = rows.first - segment->rows.first;
    prefetch_next_panel(segment->rows, rows, column_count);
    for (int v = 0; v < TILE_VECTORS; v++) {
      lane_rows_t lanes;
      find_lane_rows(rows, VECTOR_INDEX(v), &lanes);
      quantize_vector(&lanes, column_count, origin, segment->parameters.row_scale, panel + v);
    }
    for (int index = 0; index < rows.count; index++) {
      global const int *values = WORKSPACE(segment, int, panel) + index;
      global int *row = get_quantized_row(segment, first + index);
      WORKSPACE(segment, int, norms)[first + index] = values[0];
      for (int pair = 0; pair < segment->centers.pair_count; pair++)
        row[pair] = values[(pair + 1) * PANEL_ROWS];
    }
    if (segment->parameters.component_count > 0) project_panel(segment, basis, first, rows.count);
  }
}

// Transposes the sketches of up to PANEL_ROWS `indices` into the workspace's panel, and returns it.
// The panel has no norms.
INLINE global const int_v *gather_sketches(const segment_t *segment, points_t indices) {
  global int_v *panel = WORKSPACE(segment, int_v, panel);
  for (int v = 0; v < TILE_VECTORS; v++) {
    for (int pair = 0; pair < segment->center_sketches.pair_count; pair += LANES) {
      real_v slab[LANES];
      UNROLL
      for (int lane = 0; lane < LANES; lane++) {
        int index = get_point_id(indices, VECTOR_INDEX(v) + lane);
        slab[lane] = as_real_v(load_v(0, get_sketch(segment, index) + pair));
      }
      transpose_slab(slab);
      UNROLL
      for (int j = 0; j < LANES; j++) panel[(1 + pair + j) * TILE_VECTORS + v] = as_mask_v(slab[j]);
    }
  }
  return panel;
}
