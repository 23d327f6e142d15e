#include "ops/bounds/center_lists.h"

#include "base/numbers.h"
#include "base/parallel.h"
#include "base/vectorize.h"
#include "data/metric/host_distance.h"
#include "ops/common/distances.h"

enum {
  LISTED_CENTERS = MAX_CENTER_LIST_LENGTH - 1, /* it changes results */
  TILE_ROWS = 256,
  GROUP_ROWS = 8, /* whose keys are tested with one branch */
  MIN_TILES_PER_THREAD = 8
};

centrik_status center_lists_init(center_lists *lists, const dataset *dataset) {
  lists->dataset = dataset;
  lists->length = (int)min_int64(lists->k, LISTED_CENTERS) + lists->has_outlier_entry;
  ALLOCATE(dataset->arena, lists->entries, dataset->row_count * lists->length);
  ALLOCATE(dataset->arena, lists->cost_scales, dataset->row_count);
  ALLOCATE(dataset->arena, lists->unlisted_keys, dataset->row_count);
  ALLOCATE(dataset->arena, lists->pinned_counts, dataset->row_count);
  for (int i = lists->has_outlier_entry; i < lists->length; i++) {
    TRY(row_array_create(dataset, sizeof(int32_t), &lists->entry_labels[i]));
    TRY(row_reals_create(dataset, 1, &lists->entry_distances[i]));
  }
  return point_set_create(dataset, lists->k, false, &lists->centers);
}

/* The input of a function that runs on each tile of TILE_ROWS rows of a range. */
typedef struct tile_task {
  center_lists *lists;
  int64_t first_row;
  int64_t row_count;
  void *values[MAX_CENTER_LIST_LENGTH]; /* mapped buffers, by entry */
  const double *prices;
  uint64_t subset_mask;
  const distance_batch *batch;
} tile_task;

static void run_tiles(tile_task *task, void (*process_tile)(void *task, int64_t tile_index)) {
  int64_t tile_count = ceil_divide(task->row_count, TILE_ROWS);
  int max_thread_count = task->lists->dataset->execution->job->thread_count;
  parallel_for((int)clamp_int64(tile_count / MIN_TILES_PER_THREAD, 1, max_thread_count), tile_count,
               process_tile, task);
}

static int count_tile_rows(const tile_task *task, int64_t tile_index) {
  return (int)min_int64(TILE_ROWS, task->row_count - tile_index * TILE_ROWS);
}

/* Converts the `count` reduced distances from index `first` of `reals` to the costs of the rows
 * from first_row. */
VECTORIZED static void convert_to_costs(const center_lists *lists, const void *reals, int64_t first,
                                        int64_t first_row, int count, double *restrict costs) {
  const dataset *dataset = lists->dataset;
  const double *scales = lists->cost_scales + first_row;
  bool is_single = dataset->store->transform.precision == CENTRIK_FLOAT32;
  if (lists->sums_distances && dataset->metric->distance_mapping != DISTANCE_IDENTITY) {
    for (int i = 0; i < count; i++) {
      double reduced =
          is_single ? ((const float *)reals)[first + i] : ((const double *)reals)[first + i];
      costs[i] = scales[i] * reduced_to_distance(dataset, reduced);
    }
  } else if (is_single) {
    for (int i = 0; i < count; i++) costs[i] = scales[i] * ((const float *)reals)[first + i];
  } else {
    for (int i = 0; i < count; i++) costs[i] = scales[i] * ((const double *)reals)[first + i];
  }
}

/* Measuring the listed centers ---------------------------------------------------------------- */

static void write_tile_labels(void *user, int64_t tile_index) {
  const tile_task *task = user;
  const center_lists *lists = task->lists;
  int64_t first = tile_index * TILE_ROWS;
  for (int index = lists->has_outlier_entry; index < lists->length; index++) {
    int32_t *labels = task->values[index];
    for (int64_t i = first; i < first + count_tile_rows(task, tile_index); i++)
      labels[i] = get_center_list(lists, task->first_row + i)[index].center;
  }
}

static void read_tile_costs(void *user, int64_t tile_index) {
  const tile_task *task = user;
  const center_lists *lists = task->lists;
  int64_t first = tile_index * TILE_ROWS;
  int count = count_tile_rows(task, tile_index);
  double costs[TILE_ROWS];
  for (int index = lists->has_outlier_entry; index < lists->length; index++) {
    convert_to_costs(lists, task->values[index], first, task->first_row + first, count, costs);
    list_entry *entries = get_center_list(lists, task->first_row + first) + index;
    for (int64_t i = 0; i < count; i++) entries[i * lists->length].cost = costs[i];
  }
}

/* Maps one block of all `arrays` at a time, so that each list is read or written once. */
static centrik_status visit_entry_arrays(center_lists *lists, row_array **arrays,
                                         buffer_access access,
                                         void (*process_tile)(void *task, int64_t tile_index)) {
  FOR_EACH_LOCAL_BLOCK(lists->dataset, block_index) {
    const block *block = &lists->dataset->blocks[block_index];
    tile_task task = {lists, block->first_row, .row_count = block->row_count};
    centrik_status status = CENTRIK_OK;
    int end = lists->has_outlier_entry;
    for (; end < lists->length; end++) {
      status = buffer_map(arrays[end]->blocks[block_index], access, &task.values[end]);
      if (status != CENTRIK_OK) break;
    }
    if (status == CENTRIK_OK) run_tiles(&task, process_tile);
    for (int i = lists->has_outlier_entry; i < end; i++) {
      centrik_status unmap_status = buffer_unmap(arrays[i]->blocks[block_index], task.values[i]);
      if (status == CENTRIK_OK) status = unmap_status;
    }
    TRY(status);
  }
  return CENTRIK_OK;
}

centrik_status center_lists_measure(center_lists *lists, const double *points) {
  if (!lists->is_filled) return CENTRIK_OK;
  if (!lists->has_entry_labels)
    TRY(visit_entry_arrays(lists, lists->entry_labels, ACCESS_WRITE, write_tile_labels));
  lists->has_entry_labels = true;
  TRY(point_set_write(lists->centers, points, lists->k));
  for (int i = lists->has_outlier_entry; i < lists->length; i++)
    TRY(distances_measure(lists->entry_distances[i], lists->entry_labels[i], lists->centers));
  return visit_entry_arrays(lists, lists->entry_distances, ACCESS_READ, read_tile_costs);
}

/* Replacing entries --------------------------------------------------------------------------- */

/* Fills the lists with placeholders of infinite cost. */
static void clear_tile(void *user, int64_t tile_index) {
  const tile_task *task = user;
  center_lists *lists = task->lists;
  for (int i = 0; i < count_tile_rows(task, tile_index); i++) {
    int64_t row = tile_index * TILE_ROWS + i;
    list_entry *list = get_center_list(lists, row);
    for (int index = 0; index < lists->length; index++)
      list[index] = (list_entry){INFINITY, .center = lists->k};
    if (lists->has_outlier_entry) list[0].cost = 0;
    lists->pinned_counts[row] = lists->has_outlier_entry;
    lists->unlisted_keys[row] = INFINITY;
  }
}

/* Sorts a list: the outlier entry, the entries with a flow, then the others by key. */
static void pin_entries(center_lists *lists, int64_t row, const double *prices) {
  list_entry *list = get_center_list(lists, row);
  double keys[MAX_CENTER_LIST_LENGTH] = {0};
  int first = lists->has_outlier_entry;
  int flow_count = 0;
  for (int end = first; end < lists->length; end++) {
    list_entry entry = list[end];
    double key = entry.flow > 0 ? -INFINITY : entry.cost + prices[entry.center];
    flow_count += entry.flow > 0;
    int index = end;
    for (; index > first && keys[index - 1] > key; index--) {
      keys[index] = keys[index - 1];
      list[index] = list[index - 1];
    }
    keys[index] = key;
    list[index] = entry;
  }
  lists->pinned_counts[row] = (uint8_t)(first + max_int64(flow_count, LISTED_CENTERS / 2));
  lists->unlisted_keys[row] = keys[lists->length - 1];
}

static void pin_tile(void *user, int64_t tile_index) {
  const tile_task *task = user;
  for (int i = 0; i < count_tile_rows(task, tile_index); i++)
    pin_entries(task->lists, tile_index * TILE_ROWS + i, task->prices);
}

/* Inserts a center whose key is below that of the list's last entry, unless it is listed. */
static inline void insert_entry(const tile_task *task, int64_t row, int center, double cost) {
  center_lists *lists = task->lists;
  const double *prices = task->prices;
  list_entry *list = get_center_list(lists, row);
  int index = lists->length - 1;
  bool is_listed = false;
  for (int i = 0; i <= index && lists->is_filled; i++) is_listed |= list[i].center == center;
  if (is_listed) return;
  if (task->subset_mask &&
      (generate_random_bits((uint64_t)row, (uint64_t)center) & task->subset_mask))
    return;
  double key = cost + prices[center];
  for (int first = lists->pinned_counts[row];
       index > first && list[index - 1].cost + prices[list[index - 1].center] > key; index--)
    list[index] = list[index - 1];
  list[index] = (list_entry){cost, .center = center};
  const list_entry *last = &list[lists->length - 1];
  lists->unlisted_keys[row] = last->cost + prices[last->center];
}

/* Writes the indices of the costs whose keys are below their thresholds, and returns how many. */
VECTORIZED static int find_lower_keys(const double *costs, double price, const double *thresholds,
                                      int count, int *indices) {
  int found_count = 0;
  for (int first = 0; first < count; first += GROUP_ROWS) {
    int64_t lower_count = 0;
    for (int i = 0; i < GROUP_ROWS && first + GROUP_ROWS <= count; i++)
      lower_count += costs[first + i] + price < thresholds[first + i];
    if (lower_count == 0 && first + GROUP_ROWS <= count) continue;
    for (int i = first; i < first + GROUP_ROWS && i < count; i++) {
      indices[found_count] = i;
      found_count += costs[i] + price < thresholds[i];
    }
  }
  return found_count;
}

static void insert_tile(void *user, int64_t tile_index) {
  const tile_task *task = user;
  const distance_batch *batch = task->batch;
  int64_t first = tile_index * TILE_ROWS;
  int64_t first_row = task->first_row + first;
  int count = count_tile_rows(task, tile_index);
  double costs[TILE_ROWS];
  int indices[TILE_ROWS] = {0};
  for (int point = 0; point < batch->point_count; point++) {
    int center = batch->first_point + point;
    if (task->prices[center] == INFINITY) continue;
    convert_to_costs(task->lists, batch->values, point * task->row_count + first, first_row, count,
                     costs);
    int found_count = find_lower_keys(costs, task->prices[center],
                                      task->lists->unlisted_keys + first_row, count, indices);
    for (int i = 0; i < found_count; i++)
      insert_entry(task, first_row + indices[i], center, costs[indices[i]]);
  }
}

static void insert_batch(void *user, const distance_batch *batch) {
  tile_task *task = user;
  task->batch = batch;
  task->first_row = batch->first_row;
  task->row_count = batch->row_count;
  run_tiles(task, insert_tile);
}

centrik_status center_lists_refresh(center_lists *lists, const double *points, const double *prices,
                                    int subset_bits) {
  const dataset *dataset = lists->dataset;
  tile_task task = {lists, .row_count = dataset->row_count, .prices = prices,
                    .subset_mask = (UINT64_C(1) << subset_bits) - 1};
  run_tiles(&task, lists->is_filled ? pin_tile : clear_tile);
  lists->has_entry_labels = false;
  TRY(visit_pairwise_distances(dataset, points, lists->k, insert_batch, &task));
  lists->is_filled = true;
  return CENTRIK_OK;
}
