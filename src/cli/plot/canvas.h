/* A page of charts: its file, text and axes. Lengths are in points. */
#ifndef CENTRIK_CLI_PLOT_CANVAS_H
#define CENTRIK_CLI_PLOT_CANVAS_H

#include "cli/plot/projection.h"

#include <cairo.h>

#define PAGE_WIDTH 800
#define PAGE_HEIGHT 580
#define CHART_LEFT 90
#define CHART_TOP 44
#define CHART_WIDTH 570
#define CHART_HEIGHT 480
#define CURVES_HEIGHT 260 /* of the strip below, for a range of k */

#define FOREGROUND_COLOUR 0x222222
#define BACKGROUND_COLOUR 0xffffff

enum { PALETTE_SIZE = 8 };

extern const uint32_t palette[PALETTE_SIZE];

typedef struct box {
  double left, top, width, height;
} box;

typedef struct canvas {
  cairo_t *cairo;
  arena *arena;
  output *output;
  centrik_status write_status;
  box chart;          /* the current chart; initially the main one */
  bool has_integer_x; /* ticks on its x axis are integers */
  point low, high;    /* the values at the chart's corners */
} canvas;

/* Creates a page of `height` points, owned by `arena`, in the format of the output's extension. */
centrik_status canvas_create(arena *arena, output *output, int height, canvas **created);

/* Writes the page to its output, and reports any drawing error. */
centrik_status canvas_finish(canvas *canvas);

void canvas_set_colour(const canvas *canvas, uint32_t rgb);

/* `anchor` is 0 for text that starts at `at`, 0.5 for centered, and 1 for text that ends there. */
void canvas_draw_text(const canvas *canvas, point position, double anchor, double size,
                      const char *text);

/* Draws a title, and axes that include `low` and `high`. */
void canvas_draw_axes(canvas *canvas, point low, point high, const char *title, const char *x_name,
                      const char *y_name);

/* Draws a title, and an x axis from 0 to `maximum`. */
void canvas_draw_bar_axis(canvas *canvas, double maximum, const char *title, const char *x_name);

/* Converts data coordinates to page coordinates. */
point canvas_to_page(const canvas *canvas, point values);

/* Draws the objective and the silhouette for each k of a range, below the main chart. */
void draw_curves(canvas *canvas, const task *task);

#endif
