/* A radix sort by Z-order, most significant digit first. Each bucket gets a new grid over its
 * own bounding box, so the resolution follows the density of the points, whatever the outliers. */
#include "base/spatial/spatial_sort.h"

#include "base/numbers.h"
#include "base/parallel.h"

#include <math.h>
#include <stdatomic.h>
#include <string.h>

enum {
  MAX_BITS = 11,
  MAX_BUCKETS = 1 << MAX_BITS,
  MAX_LEAF_SIZE = 40, /* a bucket of up to this size is not sorted further */
  MAX_LEAF_SIZE_BEFORE_BISECTION = MAX_BISECTED_POINTS / 16,
  BOX_SAMPLE_SIZE = 256,
  MAX_DEPTH = 6,
  CACHE_LINE_BYTES = 64,
  MIN_POINTS_PER_THREAD = 1 << 15
};

#define SPECIALIZED static inline __attribute__((always_inline))

typedef struct grid {
  int bucket_count;
  float low[MAX_SPATIAL_COLUMNS];
  float scale[MAX_SPATIAL_COLUMNS];
  float max_coordinate[MAX_SPATIAL_COLUMNS];
  uint16_t key_bits[MAX_SPATIAL_COLUMNS][MAX_BUCKETS]; /* for each column and grid coordinate */
} grid;

/* Consecutive points. Point i has the input index original[i], or first + i if `original` is NULL.
 */
typedef struct point_range {
  const float *points;
  int64_t stride;
  const int32_t *original;
  int first;
  int count;
} point_range;

/* Each key bit halves the longest side, so buckets are nearly cubes. A sample gives the box, and
 * points outside it fall into the outer buckets. */
static void build_grid(point_range points, int column_count, grid *grid) {
  float side[MAX_SPATIAL_COLUMNS] = {0};
  int cell_counts[MAX_SPATIAL_COLUMNS] = {0};
  int split_columns[MAX_BITS];
  int bits = (int)clamp_int64(ilogb(points.count) - 2, 1, MAX_BITS);
  for (int j = 0; j < column_count; j++) {
    float low = INFINITY;
    float high = -INFINITY;
    for (int64_t i = 0; i < points.count; i += points.count / BOX_SAMPLE_SIZE + 1) {
      float value = points.points[i * points.stride + j];
      low = value < low ? value : low;
      high = value > high ? value : high;
    }
    grid->low[j] = low;
    side[j] = high - low;
    cell_counts[j] = 1;
    grid->key_bits[j][0] = 0;
  }
  for (int bit = 0; bit < bits; bit++) {
    split_columns[bit] = 0;
    for (int j = 1; j < column_count; j++)
      split_columns[bit] = side[j] > side[split_columns[bit]] ? j : split_columns[bit];
    side[split_columns[bit]] /= 2;
  }
  for (int bit = 0; bit < bits; bit++) {
    int j = split_columns[bits - 1 - bit];
    for (int coordinate = 0; coordinate < cell_counts[j]; coordinate++) {
      grid->key_bits[j][cell_counts[j] + coordinate] =
          (uint16_t)(grid->key_bits[j][coordinate] | 1 << bit);
    }
    cell_counts[j] *= 2;
  }
  for (int j = 0; j < column_count; j++) {
    grid->scale[j] = side[j] > 1e-30F ? 1 / side[j] : 0;
    grid->max_coordinate[j] = (float)(cell_counts[j] - 1);
  }
  grid->bucket_count = 1 << bits;
}

SPECIALIZED void count_keys_specialized(int column_count, point_range points,
                                        const grid *restrict grid, uint16_t *restrict keys,
                                        int *restrict counts) {
  for (int i = 0; i < points.count; i++) {
    int key = 0;
    for (int j = 0; j < column_count; j++) {
      float coordinate = (points.points[i * points.stride + j] - grid->low[j]) * grid->scale[j];
      coordinate = coordinate < grid->max_coordinate[j] ? coordinate : grid->max_coordinate[j];
      key |= grid->key_bits[j][(int)(coordinate > 0 ? coordinate : 0)];
    }
    keys[i] = (uint16_t)key;
    counts[key]++;
  }
}

SPECIALIZED void scatter_specialized(int column_count, point_range points, const uint16_t *keys,
                                     int *restrict offsets, const spatial_sort *sort) {
  for (int i = 0; i < points.count; i++) {
    int64_t offset = offsets[keys[i]]++;
    /* No hardware prefetcher tracks this many write streams. */
    __builtin_prefetch((const char *)(sort->sorted + offset * column_count) + CACHE_LINE_BYTES, 1);
    __builtin_prefetch((const char *)(sort->original + offset) + CACHE_LINE_BYTES, 1);
    for (int j = 0; j < column_count; j++)
      sort->sorted[offset * column_count + j] = points.points[i * points.stride + j];
    sort->original[offset] = points.original ? points.original[i] : points.first + i;
  }
}

#define WITH_CONSTANT_COLUMNS(function, column_count, ...)                                         \
  ((column_count) == 2   ? function(2, __VA_ARGS__)                                                \
   : (column_count) == 3 ? function(3, __VA_ARGS__)                                                \
                         : function(column_count, __VA_ARGS__))

static void count_keys(int column_count, point_range points, const grid *grid, uint16_t *keys,
                       int *counts) {
  memset(counts, 0, (size_t)grid->bucket_count * sizeof *counts);
  WITH_CONSTANT_COLUMNS(count_keys_specialized, column_count, points, grid, keys, counts);
}

/* Stores the points by bucket. Each of `offsets` advances from its bucket's start to its end. */
static void scatter_points(point_range points, const uint16_t *keys, int *offsets,
                           const spatial_sort *sort) {
  WITH_CONSTANT_COLUMNS(scatter_specialized, sort->column_count, points, keys, offsets, sort);
}

typedef struct thread_scratch {
  int offsets[MAX_BUCKETS];
  grid grid;
  float *points; /* has the capacity of the largest bucket */
  int32_t *original;
} thread_scratch;

typedef struct sorter {
  const spatial_sort *sort;
  int thread_count;
  grid grid;
  uint16_t *keys;
  thread_scratch *scratches;
  atomic_int next_bucket;
  int max_leaf_size;
} sorter;

/* Sorts the `count` points from `first` on within a grid of their own, recursively. */
// NOLINTNEXTLINE(misc-no-recursion): at most MAX_DEPTH deep
static void sort_bucket(const sorter *sorter, thread_scratch *scratch, int first, int count,
                        int depth) {
  const spatial_sort *sort = sorter->sort;
  int64_t column_count = sort->column_count;
  int offsets[MAX_BUCKETS];
  memcpy(scratch->points, sort->sorted + first * column_count,
         (size_t)(count * column_count) * sizeof(float));
  memcpy(scratch->original, sort->original + first, (size_t)count * sizeof(int32_t));
  point_range points = {scratch->points, column_count, scratch->original, 0, count};
  build_grid(points, sort->column_count, &scratch->grid);
  int bucket_count = scratch->grid.bucket_count;
  count_keys(sort->column_count, points, &scratch->grid, sorter->keys + first, offsets);
  for (int bucket = 0, offset = first; bucket < bucket_count; bucket++) {
    if (offsets[bucket] == count) return; /* the points are equal, or nearly so */
    offset += offsets[bucket];
    offsets[bucket] = offset - offsets[bucket];
  }
  scatter_points(points, sorter->keys + first, offsets, sort);
  for (int bucket = 0; bucket < bucket_count && depth < MAX_DEPTH; first = offsets[bucket++]) {
    int size = offsets[bucket] - first;
    if (size > sorter->max_leaf_size) sort_bucket(sorter, scratch, first, size, depth + 1);
  }
}

static point_range get_thread_range(const sorter *sorter, int thread_index) {
  const spatial_sort *sort = sorter->sort;
  int first = (int)((int64_t)sort->count * thread_index / sorter->thread_count);
  int end = (int)((int64_t)sort->count * (thread_index + 1) / sorter->thread_count);
  return (point_range){sort->points + first * sort->stride, sort->stride, NULL, first, end - first};
}

static void count_thread_keys(void *user, int thread_index) {
  sorter *sorter = user;
  point_range points = get_thread_range(sorter, thread_index);
  count_keys(sorter->sort->column_count, points, &sorter->grid, sorter->keys + points.first,
             sorter->scratches[thread_index].offsets);
}

static void scatter_thread_points(void *user, int thread_index) {
  sorter *sorter = user;
  point_range points = get_thread_range(sorter, thread_index);
  scatter_points(points, sorter->keys + points.first, sorter->scratches[thread_index].offsets,
                 sorter->sort);
}

static void sort_buckets(void *user, int thread_index) {
  sorter *sorter = user;
  const int *ends = sorter->scratches[sorter->thread_count - 1].offsets;
  for (int bucket; (bucket = sorter->next_bucket++) < sorter->grid.bucket_count;) {
    int first = bucket ? ends[bucket - 1] : 0;
    int size = ends[bucket] - first;
    if (size > sorter->max_leaf_size)
      sort_bucket(sorter, &sorter->scratches[thread_index], first, size, 1);
  }
}

/* Converts each thread's bucket counts to start offsets, and returns the largest bucket's size. */
static int compute_bucket_offsets(sorter *sorter) {
  int max_bucket_size = 0;
  for (int bucket = 0, offset = 0; bucket < sorter->grid.bucket_count; bucket++) {
    int first = offset;
    for (int thread_index = 0; thread_index < sorter->thread_count; thread_index++) {
      int *entry = &sorter->scratches[thread_index].offsets[bucket];
      offset += *entry;
      *entry = offset - *entry;
    }
    max_bucket_size = offset - first > max_bucket_size ? offset - first : max_bucket_size;
  }
  return max_bucket_size;
}

static centrik_status run_sort(arena *arena, sorter *sorter) {
  const spatial_sort *sort = sorter->sort;
  ALLOCATE(arena, sorter->keys, sort->count);
  ALLOCATE(arena, sorter->scratches, sorter->thread_count);
  build_grid((point_range){sort->points, sort->stride, NULL, 0, sort->count}, sort->column_count,
             &sorter->grid);
  parallel_run(sorter->thread_count, count_thread_keys, sorter);
  int64_t max_bucket_size = compute_bucket_offsets(sorter);
  parallel_run(sorter->thread_count, scatter_thread_points, sorter);
  for (int thread_index = 0; thread_index < sorter->thread_count; thread_index++) {
    ALLOCATE(arena, sorter->scratches[thread_index].points, max_bucket_size * sort->column_count);
    ALLOCATE(arena, sorter->scratches[thread_index].original, max_bucket_size);
  }
  parallel_run(sorter->thread_count, sort_buckets, sorter);
  return CENTRIK_OK;
}

static void copy_in_input_order(const spatial_sort *sort) {
  int64_t width = sort->column_count;
  int64_t contiguous_count = sort->stride == width ? sort->count : 1;
  for (int64_t i = 0; i < sort->count; i += contiguous_count) {
    memcpy(sort->sorted + i * width, sort->points + i * sort->stride,
           (size_t)(contiguous_count * width) * sizeof *sort->sorted);
  }
  for (int i = 0; i < sort->count; i++) sort->original[i] = i;
}

centrik_status sort_spatially(job *job, const spatial_sort *sort) {
  sorter sorter = {
      .sort = sort,
      .max_leaf_size = sort->leaf_size ? MAX_LEAF_SIZE_BEFORE_BISECTION : MAX_LEAF_SIZE,
      .thread_count = (int)clamp_int64(sort->count / MIN_POINTS_PER_THREAD, 1, job->thread_count)};
  if (sort->leaf_size && sort->count <= MAX_BISECTED_POINTS) {
    copy_in_input_order(sort);
  } else {
    TRY_SCOPED(&job->arena, run_sort(&job->arena, &sorter));
  }
  if (!sort->leaf_size) return CENTRIK_OK;
  TRY_SCOPED(&job->arena, bisect_points(&job->arena, sorter.thread_count,
                                        (bisection){sort->sorted, sort->original, sort->count,
                                                    sort->column_count, sort->leaf_size}));
  return CENTRIK_OK;
}
