#include "cli/plot/canvas.h"

#include "cli/report/summary.h"

#include <math.h>

#define CURVE_COLOUR 0x0072b2
#define CHOICE_COLOUR 0xd55e00
#define CURVE_WIDTH 285
#define CURVE_HEIGHT 170

static point get_curve_point(const centrik_tried_k *tried, bool silhouette) {
  return (point){(double)tried->k, silhouette ? tried->silhouette : tried->objective};
}

static void draw_curve(canvas *canvas, const task *task, bool silhouette) {
  const centrik_result *result = task->result;
  const centrik_tried_k *first = result->tried, *end = first + result->tried_count;
  point low = {(double)first->k, INFINITY}, high = {(double)end[-1].k, -INFINITY};
  for (const centrik_tried_k *tried = first; tried < end; tried++) {
    low.y = fmin(low.y, get_curve_point(tried, silhouette).y);
    high.y = fmax(high.y, get_curve_point(tried, silhouette).y);
  }
  if (!isfinite(high.y - low.y)) return;
  canvas_draw_axes(canvas, low, high, silhouette ? "The best silhouette wins" : "Objective", "k",
                   silhouette ? "silhouette" : get_objective_name(task));
  for (const centrik_tried_k *tried = first; tried < end; tried++) {
    point position = canvas_to_page(canvas, get_curve_point(tried, silhouette));
    if (isfinite(position.y)) cairo_line_to(canvas->cairo, position.x, position.y);
  }
  canvas_set_colour(canvas, CURVE_COLOUR);
  cairo_stroke(canvas->cairo);
  for (const centrik_tried_k *tried = first; tried < end; tried++) {
    point position = canvas_to_page(canvas, get_curve_point(tried, silhouette));
    if (!isfinite(position.y)) continue;
    canvas_set_colour(canvas, tried->k == result->k ? CHOICE_COLOUR : CURVE_COLOUR);
    cairo_arc(canvas->cairo, position.x, position.y, tried->k == result->k ? 5 : 2.5, 0, 2 * M_PI);
    cairo_fill(canvas->cairo);
  }
}

void draw_curves(canvas *canvas, const task *task) {
  canvas->has_integer_x = true;
  canvas->chart = (box){CHART_LEFT, PAGE_HEIGHT + 34, CURVE_WIDTH, CURVE_HEIGHT};
  draw_curve(canvas, task, false);
  canvas->chart.left += PAGE_WIDTH / 2.0;
  draw_curve(canvas, task, true);
}
