#include "ops/minibatch/grid.h"

#include "base/geometry.h"
#include "base/numbers.h"
#include "base/parallel.h"
#include "base/vectorize.h"
#include "data/input/matrix.h"
#include "ops/common/distances.h"

#include <string.h>

enum { MIN_THREAD_VALUES = 1 << 16, DOT_LANES = 16 };

static centrik_status measure_radius(const dataset *dataset, const double *origin, double *radius) {
  point_set *center = NULL;
  row_array *labels = NULL;
  row_array *distances = NULL;
  TRY(point_set_create(dataset, 1, false, &center));
  TRY(point_set_write(center, origin, 1));
  TRY(row_array_create(dataset, sizeof(int32_t), &labels));
  TRY(row_reals_create(dataset, 1, &distances));
  TRY(distances_measure(distances, labels, center));
  TRY(distances_find_farthest(distances, &(int64_t){0}, radius));
  /* The factor covers the rounding error of a canonical distance. */
  *radius = sqrt(*radius * (1 + (double)dataset->column_count * 0x1p-23));
  return CENTRIK_OK;
}

/* Rounds to a real of the devices that is 0 or normal. */
static double round_to_precision(const transform *transform, double value) {
  return round_to_grid(transform->precision == CENTRIK_FLOAT32 ? (float)value : value,
                       transform->grid);
}

centrik_status grid_fit(const dataset *dataset, const double *points, int count,
                        integer_grid *grid) {
  const transform *transform = &dataset->store->transform;
  int64_t column_count = dataset->column_count;
  *grid = (integer_grid){.dataset = dataset};
  ALLOCATE(dataset->arena, grid->origin, round_up(column_count, MAX_LANES));
  double radius = ldexp(1, transform->exponent);
  if (transform->interpretation == ROWS_AS_UNIT_VECTORS) {
    grid->center_norm = GRID_RADIUS;
  } else {
    for (const double *point = points; point < points + count * column_count;
         point += column_count) {
      for (int64_t j = 0; j < column_count; j++) grid->origin[j] += point[j];
    }
    for (int64_t j = 0; j < column_count; j++)
      grid->origin[j] = round_to_precision(transform, grid->origin[j] / count);
    TRY_SCOPED(dataset->arena, measure_radius(dataset, grid->origin, &radius));
  }
  grid->scale = radius > 0 ? GRID_RADIUS / radius : 0;
  if (transform->precision == CENTRIK_FLOAT32) grid->scale = (float)grid->scale;
  return CENTRIK_OK;
}

void grid_encode(const integer_grid *grid, const double *points, int count, float *positions) {
  int64_t column_count = grid->dataset->column_count;
  for (int i = 0; i < count; i++, points += column_count, positions += column_count) {
    double norm = sqrt(compute_squared_distance(points, grid->origin, column_count));
    double scale = norm * grid->scale > GRID_RADIUS ? GRID_RADIUS / norm : grid->scale;
    for (int64_t j = 0; j < column_count; j++)
      positions[j] = (float)((points[j] - grid->origin[j]) * scale);
  }
}

void grid_decode(const integer_grid *grid, const float *positions, int count, double *centers) {
  const transform *transform = &grid->dataset->store->transform;
  int64_t column_count = grid->dataset->column_count;
  /* A mean lies within the range of the rows, but a split center need not. */
  double max_magnitude = grid->dataset->store->range.max_magnitude;
  for (int i = 0; i < count; i++, positions += column_count, centers += column_count) {
    bool is_zero = true;
    for (int64_t j = 0; j < column_count; j++) {
      double value = grid->origin[j] + positions[j] / grid->scale;
      centers[j] = value > max_magnitude    ? max_magnitude
                   : value < -max_magnitude ? -max_magnitude
                                            : value;
      is_zero &= centers[j] == 0;
    }
    /* If unit vectors sum to 0, every direction has the same objective. */
    if (is_zero && grid->center_norm > 0) centers[0] = 1;
    round_to_input_type(transform, centers, 1);
  }
}

centrik_status grid_points_create(const dataset *dataset, int64_t capacity, grid_points *points) {
  size_t point_bytes = (size_t)get_grid_stride((int)dataset->column_count) * sizeof(int16_t);
  *points = (grid_points){.dataset = dataset};
  TRY(replicated_create(dataset, (size_t)capacity * point_bytes, &points->values));
  return replicated_create(dataset, (size_t)capacity * sizeof(int32_t), &points->headers);
}

VECTORIZED static float sum_products(const float *a, const float *b, int64_t count) {
  float sums[DOT_LANES] = {0};
  int64_t j = 0;
  for (; j + DOT_LANES <= count; j += DOT_LANES) {
#pragma GCC unroll 1
    for (int lane = 0; lane < DOT_LANES; lane++) sums[lane] += a[j + lane] * b[j + lane];
  }
  float sum = 0;
  for (; j < count; j++) sum += a[j] * b[j];
  for (int lane = 0; lane < DOT_LANES / 4; lane++)
    sum += (sums[lane] + sums[lane + 4]) + (sums[lane + 8] + sums[lane + 12]);
  return sum;
}

float compute_position_dot(const float *a, const float *b, int64_t column_count) {
  return sum_products(a, b, column_count);
}

int get_position_thread_count(const dataset *dataset, int64_t count) {
  return (int)clamp_int64(count * (dataset->column_count + 16) / MIN_THREAD_VALUES, 1,
                          dataset->execution->job->thread_count);
}

typedef struct point_writer {
  int64_t column_count;
  const float *positions;
  double norm;
  const float *partners;
  int16_t *values;
  int32_t *headers;
} point_writer;

VECTORIZED static void write_point(void *user, int64_t index) {
  const float rounder = 0x1.8p23F;
  const point_writer writer = *(const point_writer *)user;
  int64_t column_count = writer.column_count;
  int64_t stride = get_grid_stride((int)column_count);
  const float *position = writer.positions + index * column_count;
  int16_t *point = writer.values + index * stride;
  double norm = sqrt((double)sum_products(position, position, column_count));
  double new_norm = writer.norm > 0 ? writer.norm : fmin(norm, GRID_RADIUS);
  float factor = norm > 0x1p-50 ? (float)(new_norm / norm) : 0;
  int32_t squared_norm = 0;
  for (int64_t j = 0; j < column_count; j++) {
    point[j] = (int16_t)((position[j] * factor + rounder) - rounder);
    squared_norm += point[j] * point[j];
  }
  memset(point + column_count, 0, (size_t)(stride - column_count) * sizeof *point);
  writer.headers[index] = squared_norm / 2;
  if (!writer.partners) return;
  const float *partner = writer.partners + index * column_count;
  int64_t dot = 0;
  for (int64_t j = 0; j < column_count; j++) dot += (int32_t)((float)point[j] * partner[j]);
  writer.headers[index] = (int32_t)dot;
}

centrik_status grid_points_write(const grid_points *points, const float *positions, int count,
                                 double norm, const float *partners) {
  const dataset *dataset = points->dataset;
  FOR_EACH_LOCAL_SHARD(dataset, i) {
    buffer_mapping mappings[] = {{points->values->shards[i], ACCESS_WRITE, NULL},
                                 {points->headers->shards[i], ACCESS_WRITE, NULL}};
    TRY(buffers_map(mappings, 2));
    parallel_for(get_position_thread_count(dataset, count), count, write_point,
                 &(point_writer){dataset->column_count, positions, norm, partners,
                                 mappings[0].bytes, mappings[1].bytes});
    TRY(buffers_unmap(mappings, 2));
  }
  return CENTRIK_OK;
}
