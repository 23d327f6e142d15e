/* The rows by cluster, with the centers marked. */
#include "cli/plot/plot.h"

#include "base/numbers.h"
#include "cli/plot/cover.h"
#include "cli/report/text.h"

#include <inttypes.h>
#include <math.h>

enum { CIRCLE, TRIANGLE, SQUARE, SHAPE_COUNT };

enum { STYLE_COUNT = PALETTE_SIZE * SHAPE_COUNT };

#define MAX_NUMBERED_CENTERS 50
#define MAX_UNTHINNED_ROWS 10000
#define CELL_SIZE 2 /* above that many rows, one is drawn per grid cell */
#define GRID_COLUMNS (CHART_WIDTH / CELL_SIZE)
#define GRID_ROWS (CHART_HEIGHT / CELL_SIZE)
#define MARKERS_PER_PATH 256
#define OUTLIER_COLOUR 0x666666

centrik_status plot_check(const task *task) {
  session *session = task->session;
  TRY(plot_check_name(session));
  if (!task_has_coordinates(task)) {
    return FAIL(&session->error_state, CENTRIK_ERROR_ARGUMENT,
                "--plot needs coordinates, which a matrix or a graph does not have");
  }
  if (task->options.metric == CENTRIK_METRIC_GOWER) {
    return FAIL(&session->error_state, CENTRIK_ERROR_ARGUMENT,
                "--plot needs coordinates, which rows under --metric gower do not have");
  }
  return CENTRIK_OK;
}

static void add_marker(cairo_t *cairo, point position, double radius, int shape) {
  cairo_new_sub_path(cairo);
  if (shape == CIRCLE) {
    cairo_arc(cairo, position.x, position.y, radius, 0, 2 * M_PI);
  } else if (shape == TRIANGLE) {
    cairo_move_to(cairo, position.x, position.y - 1.3 * radius);
    cairo_line_to(cairo, position.x + 1.2 * radius, position.y + 0.8 * radius);
    cairo_line_to(cairo, position.x - 1.2 * radius, position.y + 0.8 * radius);
  } else {
    cairo_rectangle(cairo, position.x - 0.9 * radius, position.y - 0.9 * radius, 1.8 * radius,
                    1.8 * radius);
  }
  cairo_close_path(cairo);
}

/* Sets the colour of `style`, and returns its shape. Shapes are indistinguishable in a dense
 * plot, so each also has a shade: plain, dark or light. */
static int apply_style(const canvas *canvas, int style) {
  int shape = style / PALETTE_SIZE;
  uint32_t colour = palette[style % PALETTE_SIZE], halved = colour >> 1 & 0x7f7f7f;
  canvas_set_colour(canvas, shape == CIRCLE     ? colour
                            : shape == TRIANGLE ? halved
                                                : halved + 0x808080);
  return shape;
}

static uint64_t hash_row(int64_t row) {
  return (uint64_t)row * UINT64_C(0x9e3779b97f4a7c15);
}

/* Selects the rows to draw: one pseudo-random row per grid cell, so that outliers are always
 * visible. Entries of `displayed` are row indices plus 1, or 0 for none. */
static centrik_status choose_rows(const canvas *canvas, const point *rows, int64_t row_count,
                                  int64_t **displayed, int64_t *count) {
  bool all = row_count <= MAX_UNTHINNED_ROWS;
  *count = all ? row_count : (int64_t)GRID_COLUMNS * GRID_ROWS;
  ALLOCATE(canvas->arena, *displayed, *count);
  for (int64_t row = 0; row < row_count; row++) {
    point position = canvas_to_page(canvas, rows[row]);
    if (!isfinite(position.x + position.y)) continue;
    int64_t grid_column =
        clamp_int64((int64_t)(position.x - CHART_LEFT) / CELL_SIZE, 0, GRID_COLUMNS - 1);
    int64_t grid_row = clamp_int64((int64_t)(position.y - CHART_TOP) / CELL_SIZE, 0, GRID_ROWS - 1);
    int64_t *entry = &(*displayed)[all ? row : grid_row * GRID_COLUMNS + grid_column];
    if (hash_row(row + 1) > hash_row(*entry)) *entry = row + 1;
  }
  return CENTRIK_OK;
}

static void draw_outlier(const canvas *canvas, point position, double radius) {
  canvas_set_colour(canvas, OUTLIER_COLOUR);
  for (int sign = -1; sign <= 1; sign += 2) {
    cairo_move_to(canvas->cairo, position.x - radius, position.y - sign * radius);
    cairo_line_to(canvas->cairo, position.x + radius, position.y + sign * radius);
  }
  cairo_stroke(canvas->cairo);
}

static centrik_status draw_rows(const canvas *canvas, const centrik_result *result,
                                const point *rows) {
  int64_t *displayed = NULL, count = 0;
  TRY(choose_rows(canvas, rows, result->rows, &displayed, &count));
  double radius = result->rows <= 1000 ? 3 : result->rows <= MAX_UNTHINNED_ROWS ? 1.8 : 1.3;
  for (int style = 0; style < STYLE_COUNT; style++) {
    int shape = apply_style(canvas, style);
    for (int64_t i = 0, marker_count = 0; i < count; i++) {
      int64_t row = displayed[i] - 1;
      if (row < 0 || result->labels[row] % STYLE_COUNT != style) continue;
      add_marker(canvas->cairo, canvas_to_page(canvas, rows[row]), radius,
                 result->rows <= MAX_UNTHINNED_ROWS ? shape : SQUARE);
      if (++marker_count % MARKERS_PER_PATH == 0) cairo_fill(canvas->cairo);
    }
    cairo_fill(canvas->cairo);
  }
  for (int64_t i = 0; i < count; i++) {
    int64_t row = displayed[i] - 1;
    if (row >= 0 && result->labels[row] < 0)
      draw_outlier(canvas, canvas_to_page(canvas, rows[row]), radius + 0.5);
  }
  return CENTRIK_OK;
}

static void draw_cover(const canvas *canvas, const task *task, const point *centers) {
  cairo_t *cairo = canvas->cairo;
  cairo_save(cairo);
  cairo_rectangle(cairo, CHART_LEFT, CHART_TOP, CHART_WIDTH, CHART_HEIGHT);
  cairo_clip(cairo);
  for (int64_t i = 0; i < task->result->k; i++) {
    trace_cover(canvas, task, centers[i]);
    apply_style(canvas, (int)(i % STYLE_COUNT));
    cairo_stroke(cairo);
  }
  cairo_restore(cairo);
}

static void draw_center(const canvas *canvas, point position, double radius, const char *label) {
  add_marker(canvas->cairo, position, radius, CIRCLE);
  canvas_set_colour(canvas, BACKGROUND_COLOUR);
  cairo_fill_preserve(canvas->cairo);
  canvas_set_colour(canvas, FOREGROUND_COLOUR);
  cairo_stroke(canvas->cairo);
  if (*label) canvas_draw_text(canvas, position, 0.5, 10, label);
}

static void draw_centers(const canvas *canvas, const point *centers, int64_t k) {
  for (int64_t i = 0; i < k; i++) {
    char label[24] = "";
    if (k <= MAX_NUMBERED_CENTERS) snprintf(label, sizeof label, "%" PRId64, i);
    draw_center(canvas, canvas_to_page(canvas, centers[i]), *label ? 8.5 : 2.5, label);
  }
}

static void draw_legend(const canvas *canvas, const centrik_result *result) {
  point position = {CHART_LEFT + CHART_WIDTH + 18, CHART_TOP + 8};
  draw_center(canvas, position, 5, "");
  canvas_draw_text(canvas, (point){position.x + 12, position.y}, 0, 11, "center");
  char label[48];
  if (result->outlier_count > 0) {
    snprintf(label, sizeof label, "%" PRId64 " outlier%s", result->outlier_count,
             get_plural_suffix(result->outlier_count));
    position.y += 19;
    draw_outlier(canvas, position, 4);
    canvas_draw_text(canvas, (point){position.x + 12, position.y}, 0, 11, label);
  }
  if (result->k > STYLE_COUNT) {
    canvas_draw_text(canvas, (point){position.x - 5, position.y + 19}, 0, 11, "colours repeat");
    return;
  }
  for (int i = 0; i < result->k; i++) {
    snprintf(label, sizeof label, "%d: %" PRId64 " row%s", i, result->sizes[i],
             get_plural_suffix(result->sizes[i]));
    position.y += 19;
    int shape = apply_style(canvas, i);
    add_marker(canvas->cairo, position, 4.5, result->rows <= MAX_UNTHINNED_ROWS ? shape : SQUARE);
    cairo_fill(canvas->cairo);
    canvas_draw_text(canvas, (point){position.x + 12, position.y}, 0, 11, label);
  }
}

static void extend_bounds(point *low, point *high, const point *points, int64_t count) {
  for (int64_t i = 0; i < count; i++) {
    *low = (point){fmin(low->x, points[i].x), fmin(low->y, points[i].y)};
    *high = (point){fmax(high->x, points[i].x), fmax(high->y, points[i].y)};
  }
}

/* Widens one axis until a y unit is as long on the page as `aspect` x units. */
static void enforce_aspect(point *low, point *high, double aspect) {
  double width = high->x - low->x, height = high->y - low->y;
  double ratio = aspect * CHART_WIDTH / CHART_HEIGHT;
  point padding = {fmax(height * ratio - width, 0) / 2, fmax(width / ratio - height, 0) / 2};
  *low = (point){low->x - padding.x, low->y - padding.y};
  *high = (point){high->x + padding.x, high->y + padding.y};
}

static centrik_status draw_axes(canvas *canvas, const task *task, const projection *projection) {
  const centrik_result *result = task->result;
  point low = {INFINITY, INFINITY}, high = {-INFINITY, -INFINITY};
  extend_bounds(&low, &high, projection->rows, result->rows);
  extend_bounds(&low, &high, projection->centers, result->k);
  if (task->kind == TABLE_COORDINATES || has_cover(task, projection))
    enforce_aspect(&low, &high, compute_cover_aspect(task, (low.y + high.y) / 2));
  if (!isfinite(high.x - low.x) || !isfinite(high.y - low.y)) {
    return FAIL(canvas->arena->error_state, CENTRIK_ERROR_DATA, "the values are too large to plot");
  }
  char title[128];
  snprintf(title, sizeof title, "%s: %" PRId64 " row%s in %" PRId64 " cluster%s",
           task->session->arguments.command->name, result->rows, get_plural_suffix(result->rows),
           result->k, get_plural_suffix(result->k));
  canvas_draw_axes(canvas, low, high, title, projection->x_name, projection->y_name);
  return CENTRIK_OK;
}

centrik_status plot_write(const task *task) {
  arena *arena = &task->session->arena;
  projection projection;
  canvas *canvas = NULL;
  TRY(project_result(arena, task, &projection));
  bool has_curves = task->result->tried_count > 0;
  TRY(canvas_create(arena, task_get_output(task, "--plot"),
                    PAGE_HEIGHT + has_curves * CURVES_HEIGHT, &canvas));
  TRY(draw_axes(canvas, task, &projection));
  TRY(draw_rows(canvas, task->result, projection.rows));
  if (has_cover(task, &projection)) draw_cover(canvas, task, projection.centers);
  draw_centers(canvas, projection.centers, task->result->k);
  draw_legend(canvas, task->result);
  if (has_curves) draw_curves(canvas, task);
  return canvas_finish(canvas);
}
