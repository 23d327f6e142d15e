#include "ops/kmedoids/neighbor_lists.h"

#include "base/numbers.h"
#include "base/ordering.h"
#include "base/parallel.h"
#include "data/metric/host_distance.h"
#include "ops/common/distances.h"

#include <string.h>

enum { DISTANCES_PER_BATCH = 1 << 20, MAX_INSERTION_SORT_COUNT = 12 };

/* A single-precision reduced distance in the high 32 bits and a site index in the low 32 bits. Keys
 * compare as integers, and a row's keys are distinct. */
typedef uint64_t sort_key;

static sort_key make_key(double distance, int64_t site) {
  float rounded = (float)distance;
  uint32_t bits = 0;
  memcpy(&bits, &rounded, sizeof bits);
  return (sort_key)bits << 32 | (sort_key)site;
}

static double get_key_distance(sort_key key) {
  uint32_t bits = (uint32_t)(key >> 32);
  float distance = 0;
  memcpy(&distance, &bits, sizeof distance);
  return distance;
}

static bool key_precedes(const void *first, const void *second) {
  return *(const sort_key *)first < *(const sort_key *)second;
}

/* Partitions the keys around a pseudo-random pivot, and returns the pivot's new index. */
static int partition_keys(sort_key *keys, int count) {
  uint64_t pivot = (generate_random_bits(keys[0], (uint64_t)count) >> 32) * (uint64_t)count >> 32;
  return (int)partition_items(keys, count, sizeof *keys, (int64_t)pivot, key_precedes);
}

static void insertion_sort(sort_key *keys, int count) {
  for (int i = 1; i < count; i++) {
    sort_key key = keys[i];
    int index = i;
    for (; index > 0 && keys[index - 1] > key; index--) keys[index] = keys[index - 1];
    keys[index] = key;
  }
}

/* Partial quicksort: moves the sorted_count smallest keys to the front, in ascending order. It is
 * several times faster than qsort. */
static void sort_smallest_keys(sort_key *keys, int count, int sorted_count) {
  enum { MAX_DEPTH = 64 };
  int ends[MAX_DEPTH] = {count};
  for (int first = 0, depth = 0; first < sorted_count;) {
    if (ends[depth] - first > MAX_INSERTION_SORT_COUNT && depth + 1 < MAX_DEPTH) {
      ends[depth + 1] = first + partition_keys(keys + first, ends[depth] - first);
      depth++;
    } else {
      insertion_sort(keys + first, ends[depth] - first);
      first = ends[depth--] + 1;
    }
  }
}

/* The state of one row's buffer of keys that may be among its nearest. */
typedef struct top_k_buffer {
  int count;
  sort_key threshold; /* keys at or above this are not among the nearest */
  sort_key max_key;   /* of all sites so far */
} top_k_buffer;

typedef struct list_builder {
  const dataset *dataset;
  neighbor_lists *lists;
  int scale_exponent; /* a cost is weight * distance * 2^scale_exponent */
  double key_scale;   /* a power of two that brings reduced distances into the range of a float */
  int buffer_capacity;
  sort_key *keys; /* row_count x buffer_capacity */
  top_k_buffer *buffers;
  double *distances;  /* row_count x batch_size reduced distances */
  int64_t first_site; /* the current batch is sites [first_site, first_site + batch_size) */
  int64_t batch_size;
} list_builder;

/* Adds the current batch to the buffers of one thread's rows. A full buffer is reduced to its
 * lists->length smallest keys. */
static void add_batch_to_buffers(void *user, int thread_index) {
  const list_builder *builder = user;
  int64_t row_count = builder->dataset->row_count;
  int thread_count = builder->dataset->execution->job->thread_count;
  int64_t end_row = row_count * (thread_index + 1) / thread_count;
  for (int64_t row = row_count * thread_index / thread_count; row < end_row; row++) {
    top_k_buffer buffer = builder->buffers[row];
    sort_key *keys = builder->keys + row * builder->buffer_capacity;
    const double *distances = builder->distances + row * builder->batch_size;
    for (int64_t i = 0, count = builder->batch_size, first = builder->first_site; i < count; i++) {
      sort_key key = make_key(distances[i] * builder->key_scale, first + i);
      buffer.max_key = key > buffer.max_key ? key : buffer.max_key;
      keys[buffer.count] = key;
      buffer.count += key < buffer.threshold;
      if (buffer.count < builder->buffer_capacity) continue;
      buffer.count = builder->lists->length;
      select_nth_item(keys, builder->buffer_capacity, sizeof *keys, buffer.count, key_precedes);
      buffer.threshold = keys[buffer.count];
    }
    builder->buffers[row] = buffer;
  }
}

/* Returns the key's distance times `scale`, saturated at INT32_MAX. */
static int32_t compute_cost(const list_builder *builder, double scale, sort_key key) {
  double reduced = get_key_distance(key) / builder->key_scale;
  double cost = scale > 0 ? reduced_to_distance(builder->dataset, reduced) * scale : 0;
  return cost < INT32_MAX ? (int32_t)cost : INT32_MAX;
}

/* Sorts the buffers of one thread's rows into their neighbor lists. */
static void write_lists(void *user, int thread_index) {
  const list_builder *builder = user;
  const dataset *dataset = builder->dataset;
  int length = builder->lists->length;
  int thread_count = dataset->execution->job->thread_count;
  int64_t end_row = dataset->row_count * (thread_index + 1) / thread_count;
  for (int64_t row = dataset->row_count * thread_index / thread_count; row < end_row; row++) {
    sort_key *keys = builder->keys + row * builder->buffer_capacity;
    neighbor *list = builder->lists->neighbors + row * (length + 2);
    double scale = ldexp(dataset_get_weight(dataset, row), builder->scale_exponent);
    sort_smallest_keys(keys, builder->buffers[row].count, length);
    for (int i = 0; i < length; i++) {
      list[i] = (neighbor){(int32_t)(uint32_t)keys[i], compute_cost(builder, scale, keys[i])};
    }
    list[length] = list[length + 1] = (neighbor){
        builder->lists->site_count, compute_cost(builder, scale, builder->buffers[row].max_key)};
  }
}

/* Fills lists->neighbors, computing the distances to one batch of sites at a time. */
static centrik_status build_lists(list_builder *builder, centrik_row_list sites) {
  const dataset *dataset = builder->dataset;
  int thread_count = dataset->execution->job->thread_count;
  int64_t max_batch_size = min_int64(
      max_int64(DISTANCES_PER_BATCH / max_int64(dataset->row_count, dataset->column_count), 32),
      sites.count);
  double *points = NULL;
  builder->buffer_capacity = (int)min_int64(2 * (int64_t)builder->lists->length, sites.count + 1);
  ALLOCATE(dataset->arena, points, max_batch_size * dataset->column_count);
  ALLOCATE(dataset->arena, builder->distances, max_batch_size * dataset->row_count);
  ALLOCATE(dataset->arena, builder->keys, builder->buffer_capacity * dataset->row_count);
  ALLOCATE(dataset->arena, builder->buffers, dataset->row_count);
  for (int64_t row = 0; row < dataset->row_count; row++)
    builder->buffers[row].threshold = UINT64_MAX;
  for (; builder->first_site < sites.count; builder->first_site += max_batch_size) {
    builder->batch_size = min_int64(max_batch_size, sites.count - builder->first_site);
    TRY(dataset_fetch_points(dataset, sites.rows + builder->first_site, builder->batch_size,
                             points));
    TRY(compute_pairwise_distances(dataset, points, (int)builder->batch_size, builder->distances));
    parallel_run(thread_count, add_batch_to_buffers, builder);
  }
  parallel_run(thread_count, write_lists, builder);
  return CENTRIK_OK;
}

/* Fills reverse_neighbors and reverse_offsets by transposing lists->neighbors. */
static centrik_status build_reverse_index(arena *arena, neighbor_lists *lists) {
  ALLOCATE(arena, lists->reverse_neighbors, (int64_t)lists->row_count * lists->length);
  ALLOCATE(arena, lists->reverse_offsets, lists->site_count + 2);
  int64_t *cursors = lists->reverse_offsets + 1;
  for (int row = 0; row < lists->row_count; row++) {
    const neighbor *list = get_neighbors(lists, row);
    for (int position = 0; position < lists->length; position++) cursors[list[position].site + 1]++;
  }
  for (int site = 0; site < lists->site_count; site++) cursors[site + 1] += cursors[site];
  for (int row = 0; row < lists->row_count; row++) {
    const neighbor *list = get_neighbors(lists, row);
    for (int position = 0; position < lists->length; position++) {
      lists->reverse_neighbors[cursors[list[position].site]++] = (reverse_neighbor){row, position};
    }
  }
  return CENTRIK_OK;
}

/* In double precision, scales the mean reduced distance to about 1. */
static double select_key_scale(const dataset *dataset, double total) {
  if (dataset->store->transform.precision == CENTRIK_FLOAT32) return 1;
  int power = dataset->metric->distance_mapping == DISTANCE_IDENTITY ? 1 : 2;
  int64_t exponent = -power * (int64_t)ilogb(total / dataset->weights.total);
  return ldexp(1, (int)clamp_int64(exponent, -1000, 1000));
}

centrik_status neighbor_lists_create(const dataset *dataset, centrik_row_list sites, int length,
                                     double total, neighbor_lists *created) {
  *created = (neighbor_lists){
      .row_count = (int)dataset->row_count, .site_count = (int)sites.count, .length = length};
  ALLOCATE(dataset->arena, created->neighbors, dataset->row_count * (length + 2));
  list_builder builder = {.dataset = dataset,
                          .lists = created,
                          .scale_exponent = 29 - ilogb(total),
                          .key_scale = select_key_scale(dataset, total)};
  TRY_SCOPED(dataset->arena, build_lists(&builder, sites));
  return build_reverse_index(dataset->arena, created);
}
