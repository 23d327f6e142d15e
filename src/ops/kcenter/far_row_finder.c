#include "ops/kcenter/far_row_finder.h"

#include "base/numbers.h"
#include "data/exec/pass.h"

enum {
  INITIAL_CAPACITY_FACTOR = 8, /* times max_count */
  MAX_CAPACITY = 1 << 24,
  ATTEMPTS_BEFORE_GROWTH = 3
};

struct far_row_finder {
  const dataset *dataset;
  const row_array *distances;
  cell_order order;
  int max_count;
  int64_t capacity; /* of device_rows, on each shard */
  replicated_array *device_count;
  replicated_array *device_rows;
  far_row *items;
  uint32_t *found_counts; /* by shard; over `capacity` after an overflow */
  int64_t *stored_counts; /* by shard; at most `capacity` */
};

static centrik_status allocate_lists(far_row_finder *finder, int64_t capacity) {
  const dataset *dataset = finder->dataset;
  finder->capacity = capacity;
  ALLOCATE(dataset->arena, finder->items, capacity * dataset->execution->shard_count);
  return replicated_create(dataset, (size_t)capacity * sizeof(far_row), &finder->device_rows);
}

centrik_status far_row_finder_create(const dataset *dataset, const row_array *distances,
                                     cell_order order, int max_count, far_row_finder **created) {
  far_row_finder *finder = NULL;
  ALLOCATE(dataset->arena, finder, 1);
  *finder = (far_row_finder){
      .dataset = dataset, .distances = distances, .order = order, .max_count = max_count};
  TRY(replicated_create(dataset, sizeof(uint32_t), &finder->device_count));
  ALLOCATE(dataset->arena, finder->found_counts, dataset->execution->shard_count);
  ALLOCATE(dataset->arena, finder->stored_counts, dataset->execution->shard_count);
  *created = finder;
  return allocate_lists(finder, (int64_t)max_count * INITIAL_CAPACITY_FACTOR);
}

/* Fills `list` with rows that reach list->threshold. *is_complete is false if some shard found
 * more than `capacity`. */
static centrik_status run_listing_pass(far_row_finder *finder, far_row_list *list,
                                       bool *is_complete) {
  const dataset *dataset = finder->dataset;
  TRY(replicated_write(finder->device_count, &(uint32_t){0}, sizeof(uint32_t)));
  TRY(run_pass(dataset,
               &(pass){.kernel = KERNEL_LIST_FAR_ROWS,
                       .skips_row_values = true,
                       .operations_per_row = 8,
                       .cell_rows = finder->order.cell_rows,
                       .arguments = {ROWS_ARGUMENT("distances", finder->distances),
                                     ROWS_ARGUMENT("original_rows", finder->order.original_rows),
                                     ROWS_ARGUMENT("radii", finder->order.radii),
                                     INT_ARGUMENT("cell_rows", finder->order.cell_rows),
                                     REAL_ARGUMENT("threshold_distance", list->threshold.distance),
                                     LONG_ARGUMENT("threshold_row", list->threshold.row),
                                     REPLICATED_ARGUMENT("found_count", finder->device_count),
                                     REPLICATED_ARGUMENT("found_rows", finder->device_rows),
                                     INT_ARGUMENT("capacity", finder->capacity)}}));
  *list = (far_row_list){.items = finder->items, .threshold = list->threshold};
  *is_complete = true;
  TRY(replicated_read_each(finder->device_count, NULL, sizeof(uint32_t), finder->found_counts));
  for (int shard = 0; shard < dataset->execution->shard_count; shard++) {
    *is_complete &= finder->found_counts[shard] <= finder->capacity;
    finder->stored_counts[shard] = min_int64(finder->found_counts[shard], finder->capacity);
    list->count += finder->stored_counts[shard];
  }
  TRY(replicated_read_each(finder->device_rows, finder->stored_counts, sizeof *list->items,
                           list->items));
  convert_device_far_rows(dataset, list->items, list->count);
  return CENTRIK_OK;
}

/* A list that overflows is a sample, and truncating it gives the next attempt a higher threshold.
 * The sample is biased if the rows are sorted by distance, so the capacity grows after
 * ATTEMPTS_BEFORE_GROWTH overflows. */
centrik_status far_row_finder_list(far_row_finder *finder, far_row threshold, far_row_list *list,
                                   int64_t *found_count) {
  list->threshold = threshold;
  *found_count = 0;
  bool is_complete = false;
  for (int attempt = 0; !is_complete; attempt++) {
    if (attempt >= ATTEMPTS_BEFORE_GROWTH)
      TRY(allocate_lists(finder, min_int64(4 * finder->capacity, MAX_CAPACITY)));
    TRY(run_listing_pass(finder, list, &is_complete));
    *found_count += list->count;
    far_row_list_truncate(list, finder->max_count);
  }
  return CENTRIK_OK;
}
