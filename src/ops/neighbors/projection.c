#include "ops/neighbors/projection.h"

#include "base/parallel.h"
#include "base/vectorize.h"
#include "neighbors/search_layout.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A vector that keeps less of its norm after orthogonalization is mostly rounding error. */
#define MIN_RESIDUAL_RATIO 1e-4F

/* Exceeds the norm of every quantized point and sketch. */
#define MAX_NORM 32800.0

enum { ITERATION_COUNT = 2, PARTIAL_SUMS = 16 };

centrik_status quantized_points_create(arena *arena, int count, int pair_count,
                                       quantized_points *points) {
  *points = (quantized_points){.count = count, .pair_count = pair_count};
  ALLOCATE(arena, points->words, get_points_bytes(*points) / sizeof(int32_t));
  return CENTRIK_OK;
}

VECTORIZED static int32_t sum_products(const int16_t *a, const int16_t *b, int count) {
  int32_t sum = 0;
  for (int j = 0; j < count; j++) sum += a[j] * b[j];
  return sum;
}

int32_t compute_quantized_dot(const int16_t *a, const int16_t *b, int pair_count) {
  return sum_products(a, b, 2 * pair_count);
}

VECTORIZED static float compute_dot(const float *a, const float *b, int count) {
  float sums[PARTIAL_SUMS] = {0};
  float total = 0;
  int j = 0;
  for (; j + PARTIAL_SUMS <= count; j += PARTIAL_SUMS) {
    for (int lane = 0; lane < PARTIAL_SUMS; lane++) sums[lane] += a[j + lane] * b[j + lane];
  }
  for (; j < count; j++) total += a[j] * b[j];
  for (int lane = 0; lane < PARTIAL_SUMS; lane++) total += sums[lane];
  return total;
}

VECTORIZED static void add_scaled(float *restrict sum, float factor, const float *restrict values,
                                  int count) {
  for (int j = 0; j < count; j++) sum[j] += factor * values[j];
}

VECTORIZED static void convert_to_floats(const int16_t *values, int count, float *converted) {
  for (int j = 0; j < count; j++) converted[j] = values[j];
}

typedef struct subspace_iteration {
  quantized_points centers;
  quantized_points basis;
  int sample_count;
  int thread_count;
  int width;      /* the columns, padded to pairs */
  float *vectors; /* [component][width] */
  float *points;  /* [thread][width] */
} subspace_iteration;

static const int16_t *get_sample_center(const subspace_iteration *iteration, int64_t index) {
  return get_point_columns(iteration->centers,
                           index * iteration->centers.count / iteration->sample_count);
}

static float *get_vector(const subspace_iteration *iteration, int64_t component) {
  return iteration->vectors + component * iteration->width;
}

/* Sets the thread's vectors to the sample's second-moment matrix times their basis points. */
static void multiply_by_moments(void *user, int thread_index) {
  const subspace_iteration *iteration = user;
  int first = iteration->basis.count * thread_index / iteration->thread_count;
  int end = iteration->basis.count * (thread_index + 1) / iteration->thread_count;
  float *point = iteration->points + (int64_t)thread_index * iteration->width;
  memset(get_vector(iteration, first), 0, (size_t)(end - first) * iteration->width * sizeof(float));
  for (int i = 0; i < iteration->sample_count; i++) {
    const int16_t *center = get_sample_center(iteration, i);
    convert_to_floats(center, iteration->width, point);
    for (int component = first; component < end; component++) {
      int32_t dot =
          sum_products(center, get_point_columns(iteration->basis, component), iteration->width);
      add_scaled(get_vector(iteration, component), (float)dot * 0x1p-30F, point, iteration->width);
    }
  }
}

/* Orthonormalizes the vectors by modified Gram-Schmidt, and rounds them into the basis. */
static void orthonormalize(const subspace_iteration *iteration) {
  int width = iteration->width;
  for (int component = 0; component < iteration->basis.count; component++) {
    float *vector = get_vector(iteration, component);
    float initial_norm = sqrtf(compute_dot(vector, vector, width));
    for (int previous = 0; previous < component; previous++) {
      const float *other = get_vector(iteration, previous);
      add_scaled(vector, -compute_dot(vector, other, width), other, width);
    }
    float norm = sqrtf(compute_dot(vector, vector, width));
    float factor = norm > MIN_RESIDUAL_RATIO * initial_norm ? 1 / norm : 0;
    int16_t *columns = get_point_columns(iteration->basis, component);
    for (int j = 0; j < width; j++) {
      vector[j] *= factor;
      columns[j] = (int16_t)(vector[j] * QUANTIZED_RADIUS + copysignf(0.5F, vector[j]));
    }
  }
}

/* Gershgorin's theorem bounds the largest eigenvalue of the basis's Gram matrix. */
static float compute_basis_scale(quantized_points basis) {
  double max_sum = 1;
  for (int i = 0; i < basis.count; i++) {
    double sum = 0;
    for (int j = 0; j < basis.count; j++) {
      sum += abs(compute_quantized_dot(get_point_columns(basis, i), get_point_columns(basis, j),
                                       basis.pair_count));
    }
    max_sum = fmax(max_sum, sum);
  }
  return nextafterf((float)(1 / sqrt(max_sum)), 0);
}

centrik_status fit_projection(arena *arena, int thread_count, quantized_points centers,
                              int sample_count, int component_count, projection *result) {
  subspace_iteration iteration = {.centers = centers,
                                  .sample_count = sample_count,
                                  .thread_count = thread_count < component_count ? thread_count
                                                                                 : component_count,
                                  .width = 2 * centers.pair_count};
  TRY(quantized_points_create(arena, component_count, centers.pair_count, &iteration.basis));
  ALLOCATE(arena, iteration.vectors, component_count * iteration.width);
  ALLOCATE(arena, iteration.points, iteration.thread_count * iteration.width);
  for (int i = 0; i < component_count; i++) {
    convert_to_floats(get_sample_center(&iteration, (int64_t)i * sample_count / component_count),
                      iteration.width, get_vector(&iteration, i));
  }
  orthonormalize(&iteration);
  for (int i = 0; i < ITERATION_COUNT; i++) {
    parallel_run(iteration.thread_count, multiply_by_moments, &iteration);
    orthonormalize(&iteration);
  }
  *result = (projection){iteration.basis, compute_basis_scale(iteration.basis)};
  return CENTRIK_OK;
}

void project_point(projection projection, const int16_t *point, double *components) {
  for (int i = 0; i < projection.basis.count; i++) {
    components[i] = (double)projection.scale *
                    compute_quantized_dot(point, get_point_columns(projection.basis, i),
                                          projection.basis.pair_count);
  }
}

typedef struct sketch_task {
  projection projection;
  quantized_points centers;
  quantized_points sketches;
  int thread_count;
} sketch_task;

/* Rounding moves the components of each of two sketches by at most `error`, and so changes their
 * dot product by at most 2 * error * MAX_NORM. Centers are stored negated, and so is the residual.
 */
static void write_sketches(void *user, int thread_index) {
  const sketch_task *task = user;
  int component_count = task->projection.basis.count;
  double error = COMPONENT_ERROR * sqrt(component_count);
  int64_t center_count = task->centers.count;
  for (int64_t i = center_count * thread_index / task->thread_count;
       i < center_count * (thread_index + 1) / task->thread_count; i++) {
    const int16_t *center = get_point_columns(task->centers, i);
    int16_t *sketch = get_point_columns(task->sketches, i);
    double components[MAX_COMPONENTS];
    double residual = compute_quantized_dot(center, center, task->centers.pair_count);
    project_point(task->projection, center, components);
    for (int j = 0; j < component_count; j++) {
      sketch[j] = (int16_t)(components[j] + copysign(0.5, components[j]));
      residual -= components[j] * components[j];
    }
    sketch[component_count] = (int16_t)-ceil(sqrt(fmax(residual, 0)) + 0.1);
    *get_point_header(task->sketches, i) =
        *get_point_header(task->centers, i) - (int32_t)ceil(2 * error * MAX_NORM);
  }
}

centrik_status create_sketches(arena *arena, int thread_count, projection projection,
                               quantized_points centers, quantized_points *sketches) {
  TRY(quantized_points_create(arena, centers.count, projection.basis.count / 2 + 1, sketches));
  parallel_run(thread_count, write_sketches,
               &(sketch_task){projection, centers, *sketches, thread_count});
  return CENTRIK_OK;
}
