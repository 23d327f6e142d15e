#include "cli/plot/projection.h"

#include "base/numbers.h"
#include "cli/task/row_sample.h"

#include <math.h>
#include <string.h>

#define CHUNK_VALUES (1 << 15)
#define POWER_ITERATIONS 100

typedef struct plane {
  const task *task;
  int64_t column_count;
  double *origin, *x_axis, *y_axis; /* unused for one or two columns */
} plane;

static double compute_dot_product(const double *a, const double *b, int64_t count) {
  double sum = 0;
  for (int64_t i = 0; i < count; i++) sum += a[i] * b[i];
  return sum;
}

static void add_multiple(double *sum, double factor, const double *values, int64_t count) {
  for (int64_t i = 0; i < count; i++) sum[i] += factor * values[i];
}

static void normalize(double *values, int64_t count) {
  double length = sqrt(compute_dot_product(values, values, count));
  for (int64_t i = 0; i < count && length > 0; i++) values[i] /= length;
}

static void transform_row(const plane *plane, double *values) {
  const task *task = plane->task;
  const centrik_frame *frame = &task->result->frame;
  for (int64_t i = 0; task->is_standardized && i < plane->column_count; i++) {
    values[i] = (values[i] - frame->shift[i]) * frame->scale[i];
  }
  if (task->kind == TABLE_UNIT_VECTORS) normalize(values, plane->column_count);
}

/* Finds the direction of maximum variance by power iteration, deflates the sample, and returns
 * the sum of squares along `axis`. `next` is scratch space. */
static double extract_component(row_sample *sample, double *axis, double *next) {
  int64_t columns = sample->column_count;
  double *end = sample->values + sample->row_count * columns;
  for (int64_t i = 0; i < columns; i++) axis[i] = 2 + sin((double)i + 1);
  for (int iteration = 0; iteration < POWER_ITERATIONS; iteration++) {
    memset(next, 0, (size_t)columns * sizeof *next);
    for (const double *row = sample->values; row < end; row += columns) {
      add_multiple(next, compute_dot_product(row, axis, columns), row, columns);
    }
    normalize(next, columns);
    memcpy(axis, next, (size_t)columns * sizeof *axis);
  }
  double squares = 0;
  for (double *row = sample->values; row < end; row += columns) {
    double along = compute_dot_product(row, axis, columns);
    add_multiple(row, -along, axis, columns);
    squares += along * along;
  }
  return squares;
}

static centrik_status find_principal_plane(arena *arena, plane *plane, projection *projection) {
  row_sample sample;
  double *scratch = NULL;
  TRY(sample_rows(arena, &plane->task->table.matrix, &sample));
  ALLOCATE(arena, plane->origin, plane->column_count);
  ALLOCATE(arena, plane->x_axis, plane->column_count);
  ALLOCATE(arena, plane->y_axis, plane->column_count);
  ALLOCATE(arena, scratch, plane->column_count);
  for (int64_t row = 0; row < sample.row_count; row++) {
    transform_row(plane, sample.values + row * plane->column_count);
  }
  center_sample(&sample, plane->origin);

  double total =
      compute_dot_product(sample.values, sample.values, sample.row_count * sample.column_count);
  double percent = total > 0 ? 100 / total : 0;
  double first = percent * extract_component(&sample, plane->x_axis, scratch);
  double second = percent * extract_component(&sample, plane->y_axis, scratch);
  projection->x_name = arena_format(arena, "principal component 1 (%.1f%% of variance)", first);
  projection->y_name = arena_format(arena, "principal component 2 (%.1f%% of variance)", second);
  return CENTRIK_OK;
}

static const char *format_axis_name(arena *arena, const task *task, int column) {
  const column_set *columns = &task->table.report->columns;
  return arena_format(arena, "%s%s", columns->has_header ? "" : "column ", columns->names[column]);
}

/* Latitude is the first column, but belongs on the y axis. */
static int get_x_column(const task *task) {
  return task->kind == TABLE_COORDINATES;
}

static centrik_status choose_plane(arena *arena, plane *plane, projection *projection) {
  const task *task = plane->task;
  if (plane->column_count > 2) {
    TRY(find_principal_plane(arena, plane, projection));
  } else {
    projection->is_exact = plane->column_count == 2;
    projection->x_name = format_axis_name(arena, task, get_x_column(task));
    projection->y_name =
        projection->is_exact ? format_axis_name(arena, task, !get_x_column(task)) : "row";
  }
  return projection->x_name && projection->y_name ? CENTRIK_OK : CENTRIK_ERROR_MEMORY;
}

/* Overwrites `values`. */
static point project_row(const plane *plane, double *values, int64_t row) {
  const task *task = plane->task;
  if (plane->column_count == 1)
    return (point){values[0], (double)table_get_file_row(&task->table, row)};
  if (plane->column_count == 2)
    return (point){values[get_x_column(task)], values[!get_x_column(task)]};
  transform_row(plane, values);
  add_multiple(values, -1, plane->origin, plane->column_count);
  return (point){compute_dot_product(values, plane->x_axis, plane->column_count),
                 compute_dot_product(values, plane->y_axis, plane->column_count)};
}

centrik_status project_result(arena *arena, const task *task, projection *projection) {
  const centrik_result *result = task->result;
  int64_t columns = result->columns, chunk = max_int64(1, CHUNK_VALUES / columns);
  plane plane = {.task = task, .column_count = columns};
  double *values = NULL;
  *projection = (struct projection){0};
  ALLOCATE(arena, projection->rows, result->rows);
  ALLOCATE(arena, projection->centers, result->k);
  ALLOCATE(arena, values, chunk * columns);
  TRY(choose_plane(arena, &plane, projection));

  for (int64_t first = 0; first < result->rows; first += chunk) {
    int64_t count = min_int64(chunk, result->rows - first);
    TRY(fetch_rows_as_doubles(&task->table.matrix, first, count, values));
    for (int64_t i = 0; i < count; i++) {
      projection->rows[first + i] = project_row(&plane, values + i * columns, first + i);
    }
  }
  for (int64_t i = 0; i < result->k; i++) {
    memcpy(values, result->centers + i * columns, (size_t)columns * sizeof *values);
    int64_t row = result->center_rows ? result->center_rows[i] : result->rows / 2;
    projection->centers[i] = project_row(&plane, values, row);
  }
  return CENTRIK_OK;
}
