#include "cli/plot/canvas.h"

#include "cli/plot/plot.h"
#include "cli/report/text.h"

#include <cairo-pdf.h>
#include <cairo-svg.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#define MAX_TEXT_BYTES 1024
#define PIXELS_PER_POINT 1.5
#define MARGIN_FRACTION 0.04
#define MAX_TICKS 8
#define GRID_COLOUR 0xe8e8e8

/* Okabe and Ito's colours, which colour-blind readers can tell apart, with grey for black. */
const uint32_t palette[PALETTE_SIZE] = {0x0072b2, 0xe69f00, 0x009e73, 0xcc79a7,
                                        0x56b4e9, 0xd55e00, 0x777777, 0xf0e442};

typedef enum image_format { IMAGE_PNG, IMAGE_SVG, IMAGE_PDF, IMAGE_UNKNOWN } image_format;

static image_format get_image_format(const char *path) {
  static const char *const extensions[IMAGE_UNKNOWN] = {".png", ".svg", ".pdf"};
  const char *extension = strrchr(path, '.');
  for (int format = 0; extension && format < IMAGE_UNKNOWN; format++) {
    if (strcasecmp(extension, extensions[format]) == 0) return (image_format)format;
  }
  return IMAGE_UNKNOWN;
}

centrik_status plot_check_name(session *session) {
  if (get_image_format(session->arguments.plot) != IMAGE_UNKNOWN) return CENTRIK_OK;
  return FAIL(&session->error_state, CENTRIK_ERROR_ARGUMENT,
              "--plot takes a file that ends in .png, .svg or .pdf, not '%s'",
              session->arguments.plot);
}

static cairo_status_t write_bytes(void *user, const unsigned char *bytes, unsigned count) {
  canvas *canvas = user;
  if (!canvas->write_status) canvas->write_status = output_write(canvas->output, bytes, count);
  return canvas->write_status ? CAIRO_STATUS_WRITE_ERROR : CAIRO_STATUS_SUCCESS;
}

static cairo_surface_t *create_surface(canvas *canvas, int height) {
  switch (get_image_format(output_get_path(canvas->output))) {
  case IMAGE_SVG:
    return cairo_svg_surface_create_for_stream(write_bytes, canvas, PAGE_WIDTH, height);
  case IMAGE_PDF:
    return cairo_pdf_surface_create_for_stream(write_bytes, canvas, PAGE_WIDTH, height);
  default: {
    cairo_surface_t *image = cairo_image_surface_create(
        CAIRO_FORMAT_RGB24, (int)(PAGE_WIDTH * PIXELS_PER_POINT), (int)(height * PIXELS_PER_POINT));
    cairo_surface_set_device_scale(image, PIXELS_PER_POINT, PIXELS_PER_POINT);
    return image;
  }
  }
}

static void destroy_cairo(void *cairo) {
  cairo_destroy(cairo);
}

centrik_status canvas_create(arena *arena, output *output, int height, canvas **created) {
  ALLOCATE(arena, *created, 1);
  canvas *canvas = *created;
  *canvas = (struct canvas){.arena = arena,
                            .output = output,
                            .chart = {CHART_LEFT, CHART_TOP, CHART_WIDTH, CHART_HEIGHT}};
  cairo_surface_t *surface = create_surface(canvas, height);
  canvas->cairo = cairo_create(surface);
  cairo_surface_destroy(surface);
  TRY(arena_defer(arena, destroy_cairo, canvas->cairo));

  cairo_select_font_face(canvas->cairo, "sans-serif", CAIRO_FONT_SLANT_NORMAL,
                         CAIRO_FONT_WEIGHT_NORMAL);
  cairo_set_line_width(canvas->cairo, 1);
  canvas_set_colour(canvas, BACKGROUND_COLOUR);
  cairo_paint(canvas->cairo);
  return CENTRIK_OK;
}

centrik_status canvas_finish(canvas *canvas) {
  cairo_surface_t *surface = cairo_get_target(canvas->cairo);
  cairo_status_t status = cairo_status(canvas->cairo);
  if (!status && cairo_surface_get_type(surface) == CAIRO_SURFACE_TYPE_IMAGE) {
    status = cairo_surface_write_to_png_stream(surface, write_bytes, canvas);
  }
  cairo_surface_finish(surface);
  TRY(canvas->write_status);
  if (!status) status = cairo_surface_status(surface);
  if (!status) return CENTRIK_OK;
  return FAIL(canvas->arena->error_state, CENTRIK_ERROR_IO, "cannot draw %s: %s",
              output_get_path(canvas->output), cairo_status_to_string(status));
}

void canvas_set_colour(const canvas *canvas, uint32_t rgb) {
  cairo_set_source_rgb(canvas->cairo, (rgb >> 16) / 255.0, (rgb >> 8 & 255) / 255.0,
                       (rgb & 255) / 255.0);
}

void canvas_draw_text(const canvas *canvas, point position, double anchor, double size,
                      const char *text) {
  char sanitized[MAX_TEXT_BYTES]; /* Cairo rejects noncharacters and invalid UTF-8 */
  copy_sanitized(sanitized, sizeof sanitized, text);
  cairo_text_extents_t extents;
  cairo_set_font_size(canvas->cairo, size);
  cairo_text_extents(canvas->cairo, sanitized, &extents);
  cairo_move_to(canvas->cairo, position.x - anchor * extents.x_advance, position.y + 0.36 * size);
  canvas_set_colour(canvas, FOREGROUND_COLOUR);
  cairo_show_text(canvas->cairo, sanitized);
  cairo_new_path(canvas->cairo);
}

point canvas_to_page(const canvas *canvas, point values) {
  box chart = canvas->chart;
  point low = canvas->low, high = canvas->high;
  return (point){chart.left + chart.width * ((values.x - low.x) / (high.x - low.x)),
                 chart.top + chart.height * ((high.y - values.y) / (high.y - low.y))};
}

static void add_margin(double *low, double *high) {
  double margin = fmax(MARGIN_FRACTION * (*high - *low), 1e-12 * fabs(*low));
  if (*high == *low) margin = fmax(1, MARGIN_FRACTION * fabs(*low));
  *low -= margin;
  *high += margin;
}

/* Returns 1, 2 or 5 times a power of ten. */
static double compute_tick_step(double range, int max_ticks) {
  double minimum = range / max_ticks, power = pow(10, floor(log10(minimum)));
  return power * (minimum > 5 * power ? 10 : minimum > 2 * power ? 5 : 2);
}

static void draw_grid_line(const canvas *canvas, point from, point to) {
  cairo_move_to(canvas->cairo, from.x, from.y);
  cairo_line_to(canvas->cairo, to.x, to.y);
  canvas_set_colour(canvas, GRID_COLOUR);
  cairo_stroke(canvas->cairo);
}

static void draw_ticks(const canvas *canvas, bool is_x_axis) {
  box chart = canvas->chart;
  double low = is_x_axis ? canvas->low.x : canvas->low.y;
  double high = is_x_axis ? canvas->high.x : canvas->high.y;
  double step = compute_tick_step(high - low, MAX_TICKS);
  if (is_x_axis && canvas->has_integer_x) step = fmax(step, 1);
  double first = ceil(low / step);
  for (int i = 0; i <= MAX_TICKS && (first + i) * step <= high; i++) {
    double value = (first + i) * step;
    point position = canvas_to_page(canvas, (point){value, value});
    char label[32];
    int digits = 2 + (int)log10(fmax(fabs(low), fabs(high)) / step);
    snprintf(label, sizeof label, "%.*g", digits > 6 ? digits : 6, value);
    if (is_x_axis) {
      draw_grid_line(canvas, (point){position.x, chart.top},
                     (point){position.x, chart.top + chart.height});
      canvas_draw_text(canvas, (point){position.x, chart.top + chart.height + 13}, 0.5, 10, label);
    } else {
      draw_grid_line(canvas, (point){chart.left, position.y},
                     (point){chart.left + chart.width, position.y});
      canvas_draw_text(canvas, (point){chart.left - 6, position.y}, 1, 10, label);
    }
  }
}

static void draw_frame(const canvas *canvas, const char *title, const char *x_name) {
  cairo_t *cairo = canvas->cairo;
  box chart = canvas->chart;
  canvas_set_colour(canvas, FOREGROUND_COLOUR);
  cairo_rectangle(cairo, chart.left, chart.top, chart.width, chart.height);
  cairo_stroke(cairo);

  canvas_draw_text(canvas, (point){chart.left, chart.top - 22}, 0, 15, title);
  canvas_draw_text(canvas, (point){chart.left + chart.width / 2.0, chart.top + chart.height + 36},
                   0.5, 12, x_name);
}

void canvas_draw_bar_axis(canvas *canvas, double maximum, const char *title, const char *x_name) {
  canvas->low = (point){0, 0};
  canvas->high = (point){maximum, 1};
  draw_ticks(canvas, true);
  draw_frame(canvas, title, x_name);
}

void canvas_draw_axes(canvas *canvas, point low, point high, const char *title, const char *x_name,
                      const char *y_name) {
  cairo_t *cairo = canvas->cairo;
  box chart = canvas->chart;
  add_margin(&low.x, &high.x);
  add_margin(&low.y, &high.y);
  canvas->low = low;
  canvas->high = high;
  draw_ticks(canvas, true);
  draw_ticks(canvas, false);
  draw_frame(canvas, title, x_name);
  cairo_save(cairo);
  cairo_translate(cairo, chart.left - 74, chart.top + chart.height / 2.0);
  cairo_rotate(cairo, -M_PI / 2);
  canvas_draw_text(canvas, (point){0, 0}, 0.5, 12, y_name);
  cairo_restore(cairo);
}
