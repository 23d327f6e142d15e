/* The projection of quantized points on the centers' leading principal components, and the centers'
 * sketches (cl/neighbors/segment.cl). It runs on the host, and decides no result. */
#ifndef CENTRIK_OPS_NEIGHBORS_PROJECTION_H
#define CENTRIK_OPS_NEIGHBORS_PROJECTION_H

#include "base/arena.h"
#include "contract.h"

enum { MAX_COMPONENTS = 127 };

/* Points in the layout of quantized centers (cl/distance/quantized_prefilter.cl), on the host. */
typedef struct quantized_points {
  int32_t *words;
  int count;
  int pair_count;
} quantized_points;

static inline int32_t *get_point_header(quantized_points points, int64_t index) {
  return points.words + index * (QUANTIZED_HEADER_WORDS + points.pair_count);
}

static inline int16_t *get_point_columns(quantized_points points, int64_t index) {
  return (int16_t *)(get_point_header(points, index) + QUANTIZED_HEADER_WORDS);
}

/* Includes the spare words that a kernel may read after the last point. */
static inline size_t get_points_bytes(quantized_points points) {
  return ((size_t)points.count * (size_t)(QUANTIZED_HEADER_WORDS + points.pair_count) + MAX_LANES) *
         sizeof(int32_t);
}

/* Allocates `count` points of zeros. */
centrik_status quantized_points_create(arena *arena, int count, int pair_count,
                                       quantized_points *points);

/* Both points must lie in the quantization ball, so that the result fits. */
int32_t compute_quantized_dot(const int16_t *a, const int16_t *b, int pair_count);

typedef struct projection {
  quantized_points basis; /* one point for each component, roughly by decreasing variance */
  float scale;            /* basis * scale has a spectral norm of at most 1 */
} projection;

/* Estimates component_count <= MAX_COMPONENTS components from sample_count evenly spaced centers,
 * by subspace iteration. A component that the sample does not span is zero. */
centrik_status fit_projection(arena *arena, int thread_count, quantized_points centers,
                              int sample_count, int component_count, projection *result);

/* Writes projection.basis.count values to `components`. */
void project_point(projection projection, const int16_t *point, double *components);

/* Creates the sketch of each of `centers`. projection.basis.count must be odd. */
centrik_status create_sketches(arena *arena, int thread_count, projection projection,
                               quantized_points centers, quantized_points *sketches);

#endif
