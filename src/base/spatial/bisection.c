/* A split quantizes one column to bytes, and partitions indices around their median, with no branch
 * to mispredict. Points in the bin of the median may fall on either side. */
#include "base/spatial/bisection.h"

#include "base/numbers.h"
#include "base/parallel.h"
#include "base/vectorize.h"

#include <math.h>
#include <string.h>

/* The bins span this many mean absolute deviations on each side of a sample's mean. */
#define BINNED_DEVIATIONS 1.5F

enum {
  BIN_COUNT = 128,
  GROUP_SIZE = 32, /* bins that are counted at once; the rest of the last group is padding */
  UNROLLED_POINTS = 8,
  SAMPLE_GROUP_SIZE = 16,
  MAX_SAMPLE_SIZE = 8 * SAMPLE_GROUP_SIZE,
  POINTS_PER_SAMPLED_POINT = 16,
  CACHED_POINTS = 4096 /* smaller nodes are split after their points are made contiguous */
};

/* One thread's arrays, each with an entry for every point of a range. */
typedef struct scratch {
  uint16_t *orders[2]; /* indices into the range, before and after a level */
  float *values;       /* one column, or all of them */
  int32_t *ids;
  int8_t *bins;
} scratch;

typedef struct bisector {
  bisection bisection;
  int thread_count;
  scratch scratches[PARALLEL_MAX_THREADS];
} bisector;

typedef struct column_spread {
  int column;
  float mean;
  float deviation; /* the mean absolute one */
} column_spread;

/* Sums in four chains. `count` is a multiple of 4. */
static inline float sum_distances(const float *values, int count, float origin, bool is_absolute) {
  float sums[4] = {0};
  for (int i = 0; i < count; i += 4) {
    for (int lane = 0; lane < 4; lane++)
      sums[lane] += is_absolute ? fabsf(values[i + lane] - origin) : values[i + lane] - origin;
  }
  return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

/* Returns the column in which a sample of the points deviates most. */
static column_spread find_widest_column(const bisection *range, const uint16_t *order, int count) {
  int sample_size = (int)clamp_int64((int64_t)count / POINTS_PER_SAMPLED_POINT / SAMPLE_GROUP_SIZE *
                                         SAMPLE_GROUP_SIZE,
                                     SAMPLE_GROUP_SIZE, MAX_SAMPLE_SIZE);
  int64_t step = ((int64_t)count << 16) / sample_size; /* in fixed point */
  float sample[MAX_SPATIAL_COLUMNS][MAX_SAMPLE_SIZE];
  for (int i = 0; i < sample_size; i++) {
    const float *point =
        range->points + (int64_t)order[(i * step + step / 2) >> 16] * range->column_count;
    for (int j = 0; j < range->column_count; j++) sample[j][i] = point[j];
  }
  float factor = 1 / (float)sample_size;
  column_spread widest = {0};
  for (int j = 0; j < range->column_count; j++) {
    float mean = sample[j][0] + sum_distances(sample[j], sample_size, sample[j][0], false) * factor;
    float deviation = sum_distances(sample[j], sample_size, mean, true) * factor;
    if (deviation > widest.deviation) widest = (column_spread){j, mean, deviation};
  }
  return widest;
}

/* Non-negative floats are in the order of their bits, and integer comparisons vectorize. */
static inline int8_t quantize_value(float value) {
  union {
    float value;
    int32_t bits;
  } bin = {value}, limit = {BIN_COUNT - 1};
  bin.bits = bin.bits < limit.bits ? bin.bits : limit.bits;
  bin.bits = bin.bits > 0 ? bin.bits : 0;
  return (int8_t)(int32_t)bin.value;
}

static inline int count_lower_bins(const int8_t *bins, int count, int8_t limit) {
  int total = 0;
  for (int first = 0; first < count; first += GROUP_SIZE) {
    uint8_t group_total = 0;
#pragma GCC unroll 1
    for (int i = 0; i < GROUP_SIZE; i++) group_total += bins[first + i] < limit;
    total += group_total;
  }
  return total;
}

/* The bin of one rank, and where its points start and end in sorted order. */
typedef struct pivot {
  int bin;
  int first;
  int end;
} pivot;

/* Fills `bins`, and returns the pivot that includes this rank, which is below `count`. */
VECTORIZED static pivot find_pivot(const float *restrict values, int count, int rank,
                                   column_spread spread, int8_t *restrict bins) {
  float half_width = BINNED_DEVIATIONS * spread.deviation;
  float scale = half_width > 1e-30F ? BIN_COUNT / (2 * half_width) : 0;
  for (int i = 0; i < count; i++)
    bins[i] = quantize_value((values[i] - (spread.mean - half_width)) * scale);
  memset(bins + count, BIN_COUNT - 1, GROUP_SIZE);
  pivot pivot = {0, 0, count};
  for (int step = BIN_COUNT / 2; step > 0; step /= 2) {
    int lower_count = count_lower_bins(bins, count, (int8_t)(pivot.bin + step));
    int is_below = -(lower_count <= rank);
    pivot.bin += step & is_below;
    pivot.first += (lower_count - pivot.first) & is_below;
    pivot.end += (lower_count - pivot.end) & ~is_below;
  }
  return pivot;
}

/* The next position for a point below, in and above the pivot's bin, in fields of 21 bits. */
static inline void append_index(uint16_t *sorted, uint64_t *positions, int pivot_bin, int bin,
                                uint16_t index) {
  int shift = 21 * ((bin >= pivot_bin) + (bin > pivot_bin));
  sorted[*positions >> shift & UINT16_MAX] = index;
  *positions += UINT64_C(1) << shift;
}

/* Writes `order` to `sorted`, with the left_count lowest points in the widest column first. */
static void split_node(const bisection *range, const scratch *scratch, const uint16_t *order,
                       int count, int left_count, uint16_t *sorted) {
  column_spread spread = find_widest_column(range, order, count);
  const float *column = range->points + spread.column;
  int64_t stride = range->column_count;
  float *values = scratch->values;
  const int8_t *bins = scratch->bins;
  for (int i = 0; i < count; i++) values[i] = column[order[i] * stride];
  pivot pivot =
      find_pivot(values, count, (int)min_int64(left_count, count - 1), spread, scratch->bins);
  uint64_t positions = (uint64_t)pivot.first << 21 | (uint64_t)pivot.end << 42;
  int first = 0;
  /* Loads go first: where speculative store bypass is disabled, each waits for the address of every
   * earlier store. */
  for (; first + UNROLLED_POINTS <= count; first += UNROLLED_POINTS) {
    int8_t group_bins[UNROLLED_POINTS];
    uint16_t indices[UNROLLED_POINTS];
    memcpy(group_bins, bins + first, sizeof group_bins);
    memcpy(indices, order + first, sizeof indices);
    for (int i = 0; i < UNROLLED_POINTS; i++)
      append_index(sorted, &positions, pivot.bin, group_bins[i], indices[i]);
  }
  for (; first < count; first++)
    append_index(sorted, &positions, pivot.bin, bins[first], order[first]);
}

static inline void gather_points(float *restrict points, const float *restrict source,
                                 const uint16_t *order, int count, int64_t column_count) {
  for (int i = 0; i < count; i++)
    memcpy(points + i * column_count, source + order[i] * column_count,
           (size_t)column_count * sizeof *points);
}

static void apply_order(bisection range, const scratch *scratch, const uint16_t *order) {
  memcpy(scratch->ids, range.ids, (size_t)range.count * sizeof *range.ids);
  for (int i = 0; i < range.count; i++) range.ids[i] = scratch->ids[order[i]];
  memcpy(scratch->values, range.points,
         (size_t)range.count * (size_t)range.column_count * sizeof(float));
  /* A copy of a constant size is inlined. */
  if (range.column_count == 3) {
    gather_points(range.points, scratch->values, order, range.count, 3);
  } else if (range.column_count == 4) {
    gather_points(range.points, scratch->values, order, range.count, 4);
  } else {
    gather_points(range.points, scratch->values, order, range.count, range.column_count);
  }
}

/* Splits a range of at most MAX_BISECTED_POINTS. Its points move once, after the last level. */
static void bisect_range(bisection range, const scratch *scratch) {
  int current = 0;
  if (range.count <= range.leaf_size) return;
  for (int i = 0; i < range.count; i++) scratch->orders[current][i] = (uint16_t)i;
  for (int size = MAX_BISECTED_POINTS; size > range.leaf_size; size /= 2) {
    if (range.count <= size / 2) continue;
    for (int node = 0; node < range.count; node += size) {
      split_node(&range, scratch, scratch->orders[current] + node,
                 (int)min_int64(size, range.count - node), size / 2,
                 scratch->orders[!current] + node);
    }
    current = !current;
  }
  apply_order(range, scratch, scratch->orders[current]);
}

static bisection slice_points(bisection all, int64_t first, int max_count, int leaf_size) {
  return (bisection){all.points + first * all.column_count, all.ids + first,
                     (int)min_int64(all.count - first, max_count), all.column_count, leaf_size};
}

static void bisect_on_thread(void *user, int thread_index) {
  const bisector *bisector = user;
  const scratch *scratch = &bisector->scratches[thread_index];
  bisection all = bisector->bisection;
  for (int64_t first = (int64_t)thread_index * MAX_BISECTED_POINTS; first < all.count;
       first += (int64_t)bisector->thread_count * MAX_BISECTED_POINTS) {
    bisection range = slice_points(all, first, MAX_BISECTED_POINTS, CACHED_POINTS);
    bisect_range(range, scratch);
    for (int node = 0; node < range.count; node += CACHED_POINTS)
      bisect_range(slice_points(range, node, CACHED_POINTS, all.leaf_size), scratch);
  }
}

centrik_status bisect_points(arena *arena, int thread_count, bisection bisection) {
  int64_t range_count = ceil_divide(bisection.count, MAX_BISECTED_POINTS);
  int64_t capacity = min_int64(bisection.count, MAX_BISECTED_POINTS);
  bisector bisector = {bisection, .thread_count = (int)clamp_int64(range_count, 1, thread_count)};
  for (int i = 0; i < bisector.thread_count; i++) {
    scratch *scratch = &bisector.scratches[i];
    ALLOCATE(arena, scratch->orders[0], capacity);
    ALLOCATE(arena, scratch->orders[1], capacity);
    ALLOCATE(arena, scratch->values, capacity * bisection.column_count);
    ALLOCATE(arena, scratch->ids, capacity);
    ALLOCATE(arena, scratch->bins, capacity + GROUP_SIZE);
  }
  parallel_run(bisector.thread_count, bisect_on_thread, &bisector);
  return CENTRIK_OK;
}
