#include "cli/plot/cover.h"

#include <math.h>

#define EARTH_RADIUS_KM 6371.0088
#define DEGREE (M_PI / 180)
#define VERTEX_COUNT 96 /* a multiple of 8, to include the corners of a square and a diamond */

bool has_cover(const task *task, const projection *projection) {
  centrik_metric metric = task->options.metric;
  bool has_shape = metric != CENTRIK_METRIC_COSINE && metric != CENTRIK_METRIC_HAMMING &&
                   metric != CENTRIK_METRIC_JACCARD;
  return task->options.objective == CENTRIK_OBJECTIVE_LARGEST && projection->is_exact && has_shape;
}

double compute_cover_aspect(const task *task, double y) {
  const double *scale = task->result->frame.scale;
  if (task->kind == TABLE_COORDINATES) return 1 / fmax(cos(y * DEGREE), 0.2);
  return scale[0] > 0 && scale[1] > 0 ? scale[1] / scale[0] : 1;
}

/* Returns the point at the central angle `radius` from `from` on `bearing`, both in radians. */
static point compute_destination(point from, double radius, double bearing) {
  double start = from.y * DEGREE;
  double north = sin(start) * cos(radius) + cos(start) * sin(radius) * cos(bearing);
  double east = atan2(sin(bearing) * sin(radius) * cos(start), cos(radius) - sin(start) * north);
  return (point){from.x + east / DEGREE, asin(fmax(-1, fmin(north, 1))) / DEGREE};
}

static point compute_boundary_point(const task *task, point center, double bearing) {
  const double *scale = task->result->frame.scale;
  centrik_metric metric = task->options.metric;
  double radius = task->result->objective, x = sin(bearing), y = cos(bearing);
  if (metric == CENTRIK_METRIC_HAVERSINE)
    return compute_destination(center, radius / EARTH_RADIUS_KM, bearing);
  if (metric == CENTRIK_METRIC_SQEUCLIDEAN) radius = sqrt(radius);
  if (metric == CENTRIK_METRIC_MANHATTAN) radius /= fabs(x) + fabs(y);
  if (metric == CENTRIK_METRIC_CHEBYSHEV) radius /= fmax(fabs(x), fabs(y));
  return (point){center.x + radius * x / scale[0], center.y + radius * y / scale[1]};
}

void trace_cover(const canvas *canvas, const task *task, point center) {
  point last = center;
  cairo_new_sub_path(canvas->cairo);
  for (int vertex = 0; vertex <= VERTEX_COUNT; vertex++) {
    point edge = compute_boundary_point(task, center, 2 * M_PI * vertex / VERTEX_COUNT);
    point position = canvas_to_page(canvas, edge);
    /* A boundary that encloses a pole wraps around at longitude 180. */
    bool wraps = task->kind == TABLE_COORDINATES && fabs(edge.x - last.x) > 180;
    if (wraps) cairo_new_sub_path(canvas->cairo);
    if (isfinite(position.x + position.y)) cairo_line_to(canvas->cairo, position.x, position.y);
    last = edge;
  }
}
