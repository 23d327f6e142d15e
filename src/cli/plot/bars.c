/* The plot of centrik bench: a group of bars for each job, and a colour for each device. */
#include "cli/plot/canvas.h"
#include "cli/plot/plot.h"

#include <math.h>
#include <stdio.h>

enum {
  BARS_LEFT = 130,
  BARS_WIDTH = 590,
  LINE_HEIGHT = 18,
  BAR_HEIGHT = 15,
  GROUP_GAP = 10,
  CHART_GAP = 90
};

typedef struct chart_metric {
  const char *title, *axis, *unit;
  double (*get_value)(const centrik_timing *timing); /* NaN for a job that is omitted */
} chart_metric;

/* Omits the jobs that measure the limit itself, whose share_of_limit is 1. */
static double get_percent_of_limit(const centrik_timing *timing) {
  return timing->share_of_limit == 1 ? NAN : 100 * timing->share_of_limit;
}

static double get_milliseconds(const centrik_timing *timing) {
  return timing->share_of_limit == 1 ? NAN : 1e3 * timing->seconds;
}

static const chart_metric chart_metrics[] = {
    {"Share of each device's own limit", "percent; more is better", "%", get_percent_of_limit},
    {"Time", "milliseconds; less is better", " ms", get_milliseconds}};

static bool is_shown(const timings *timings, const chart_metric *chart_metric, int job) {
  return !isnan(chart_metric->get_value(get_timing(timings, 0, job)));
}

static int compute_chart_height(const timings *timings, const chart_metric *chart_metric) {
  int height = GROUP_GAP;
  for (int job = 0; job < timings->job_count; job++)
    height +=
        is_shown(timings, chart_metric, job) * (timings->device_count * BAR_HEIGHT + GROUP_GAP);
  return height;
}

static void fill_box(const canvas *canvas, int device, box box) {
  canvas_set_colour(canvas, palette[device % PALETTE_SIZE]);
  cairo_rectangle(canvas->cairo, box.left, box.top, box.width, box.height);
  cairo_fill(canvas->cairo);
}

static void draw_bar(const canvas *canvas, int device, double top, double value, const char *unit) {
  double left = canvas->chart.left;
  double right = canvas_to_page(canvas, (point){value, 0}).x;
  char label[32];
  snprintf(label, sizeof label, "%.*f%s", value < 1 ? 2 : value < 10, value, unit);
  fill_box(canvas, device, (box){left, top + 1, right - left, BAR_HEIGHT - 2});
  canvas_draw_text(canvas, (point){right + 5, top + BAR_HEIGHT / 2.0}, 0, 10, label);
}

static void draw_chart(canvas *canvas, const timings *timings, const chart_metric *chart_metric) {
  double maximum = chart_metric->get_value == get_percent_of_limit ? 100 : 0;
  for (int i = 0; i < timings->device_count * timings->job_count; i++)
    maximum = fmax(maximum, chart_metric->get_value(&timings->entries[i]));
  /* The margin is for the label of the longest bar. */
  canvas_draw_bar_axis(canvas, 1.12 * maximum, chart_metric->title, chart_metric->axis);
  double top = canvas->chart.top + GROUP_GAP;
  for (int job = 0; job < timings->job_count; job++) {
    if (!is_shown(timings, chart_metric, job)) continue;
    canvas_draw_text(canvas, (point){BARS_LEFT - 8, top + timings->device_count * BAR_HEIGHT / 2.0},
                     1, 12, get_timing(timings, 0, job)->job);
    for (int device = 0; device < timings->device_count; device++) {
      draw_bar(canvas, device, top, chart_metric->get_value(get_timing(timings, device, job)),
               chart_metric->unit);
      top += BAR_HEIGHT;
    }
    top += GROUP_GAP;
  }
}

static void draw_legend(const canvas *canvas, const timings *timings) {
  for (int device = 0; device < timings->device_count; device++) {
    double middle = LINE_HEIGHT * (device + 1);
    fill_box(canvas, device, (box){BARS_LEFT, middle - 5, 10, 10});
    canvas_draw_text(canvas, (point){BARS_LEFT + 16, middle}, 0, 11,
                     get_timing(timings, device, 0)->device);
  }
}

centrik_status plot_timings(session *session, output *output, const timings *timings) {
  int top = LINE_HEIGHT * timings->device_count + CHART_TOP + GROUP_GAP;
  int fraction_height = compute_chart_height(timings, &chart_metrics[0]);
  int time_height = compute_chart_height(timings, &chart_metrics[1]);
  canvas *canvas = NULL;
  TRY(canvas_create(&session->arena, output, top + fraction_height + CHART_GAP + time_height + 56,
                    &canvas));
  draw_legend(canvas, timings);
  canvas->chart = (box){BARS_LEFT, top, BARS_WIDTH, fraction_height};
  draw_chart(canvas, timings, &chart_metrics[0]);
  canvas->chart = (box){BARS_LEFT, top + fraction_height + CHART_GAP, BARS_WIDTH, time_height};
  draw_chart(canvas, timings, &chart_metrics[1]);
  return canvas_finish(canvas);
}
