#include "ops/neighbors/neighbors.h"

#include "base/numbers.h"
#include "data/input/matrix.h"
#include "neighbors/search_layout.h"
#include "ops/neighbors/pruned_search.h"

#include <inttypes.h>
#include <string.h>

/* Lists of this length fit ROW_STATE_BYTES. */
enum { MIN_LIST_LENGTH = 4 };

static bool can_store_lists(const dataset *dataset, int list_length) {
  int64_t real_size = (int64_t)get_type_size(dataset->store->transform.precision);
  FOR_EACH_LOCAL_BLOCK(dataset, i) {
    const block *block = &dataset->blocks[i];
    if (block->row_count * real_size * list_length >
        dataset->execution->shards[block->shard_index].descriptor.max_buffer_bytes)
      return false;
  }
  return dataset_has_local_capacity(
      dataset, 0, (list_length - MIN_LIST_LENGTH) * (real_size + (int64_t)sizeof(int32_t)));
}

/* Returns how many of the `count` neighbors each pass finds. */
static int select_list_length(const dataset *dataset, int count) {
  int pass_count = (int)ceil_divide(count, MAX_LIST_LENGTH);
  for (;; pass_count += 1 + pass_count / 4) {
    int list_length = (int)ceil_divide(count, pass_count);
    if (list_length <= MIN_LIST_LENGTH || can_store_lists(dataset, list_length)) return list_length;
  }
}

/* Fills the lists with the nearest centers, by the pruned search on the shards that profit. */
static centrik_status run_first_pass(const dataset *dataset, const neighbor_arrays *arrays) {
  struct dataset *views = NULL;
  shard_pass *passes = NULL;
  pruned_search *searches[MAX_DEVICES] = {0};
  int shard_count = dataset->shards.end - dataset->shards.first;
  ALLOCATE(dataset->arena, views, shard_count);
  ALLOCATE(dataset->arena, passes, shard_count);
  for (int i = 0; i < shard_count; i++) {
    views[i] = dataset_view_shard(dataset, dataset->shards.first + i, dataset->arena);
    passes[i] = (shard_pass){&views[i], describe_exhaustive_pass(dataset, arrays, false)};
    if (should_prune_neighbors(&views[i], arrays))
      TRY(pruned_search_create(&views[i], arrays, INFINITY, &searches[i]));
    if (searches[i]) {
      passes[i].pass = searches[i]->pass;
    } else {
      TRY(row_ints_fill(&(row_array){&views[i], .blocks = arrays->labels->blocks}, -1));
    }
  }
  TRY(run_shard_passes(passes, shard_count));
  for (int i = 0; i < shard_count; i++) {
    if (searches[i]) TRY(pruned_search_finish(searches[i]));
  }
  return CENTRIK_OK;
}

/* Copies the lists to the table's columns [first, first + count). */
typedef struct list_copy {
  const neighbor_arrays *arrays;
  const neighbor_table *table;
  int first;
  int count;
  int64_t invalid_row; /* one with a label outside [0, k), or -1 */
} list_copy;

static void copy_block_labels(void *user, const block *block, void *values) {
  list_copy *copy = user;
  for (int64_t i = 0; i < block->row_count; i++) {
    const int32_t *list = (const int32_t *)values + i * copy->arrays->list_length;
    int64_t row = block->first_row + i;
    for (int j = 0; j < copy->count; j++) {
      copy->table->labels[row * copy->table->count + copy->first + j] = list[j];
      if (!is_valid_index(list[j], copy->arrays->k)) copy->invalid_row = row;
    }
  }
}

static void copy_block_distances(void *user, const block *block, void *values) {
  const list_copy *copy = user;
  centrik_type precision = copy->arrays->distances->dataset->store->transform.precision;
  size_t real_size = get_type_size(precision);
  for (int64_t i = 0; i < block->row_count; i++) {
    double *distances =
        copy->table->distances + (block->first_row + i) * copy->table->count + copy->first;
    memcpy(distances, (char *)values + (size_t)(i * copy->arrays->list_length) * real_size,
           (size_t)copy->count * real_size);
    widen_in_place(precision, CENTRIK_FLOAT64, distances, copy->count);
  }
}

static centrik_status copy_lists(const neighbor_arrays *arrays, int first,
                                 const neighbor_table *table) {
  list_copy copy = {arrays, table, first,
                    .count = (int)min_int64(arrays->list_length, table->count - first),
                    .invalid_row = -1};
  TRY(row_array_visit(arrays->labels, ACCESS_READ, copy_block_labels, &copy));
  TRY(row_array_visit(arrays->distances, ACCESS_READ, copy_block_distances, &copy));
  if (copy.invalid_row < 0) return CENTRIK_OK;
  return FAIL(arrays->labels->dataset->arena->error_state, CENTRIK_ERROR_DEVICE,
              "the device gave row %" PRId64
              " fewer than %d nearest centers; check it with centrik selftest",
              copy.invalid_row, first + copy.count);
}

static centrik_status fill_local_rows(const point_set *centers, const neighbor_table *table) {
  const dataset *dataset = centers->dataset;
  neighbor_arrays arrays = {centers->values, centers->count,
                            .list_length = select_list_length(dataset, table->count)};
  TRY(row_array_create(dataset, (size_t)arrays.list_length * sizeof(int32_t), &arrays.labels));
  TRY(row_reals_create(dataset, arrays.list_length, &arrays.distances));
  TRY_SCOPED(dataset->arena, run_first_pass(dataset, &arrays));
  TRY(copy_lists(&arrays, 0, table));
  pass next_pass = describe_exhaustive_pass(dataset, &arrays, true);
  for (int first = arrays.list_length; first < table->count; first += arrays.list_length) {
    TRY(job_poll(dataset->execution->job));
    TRY(run_pass(dataset, &next_pass));
    TRY(copy_lists(&arrays, first, table));
  }
  return CENTRIK_OK;
}

centrik_status find_neighbors(const point_set *centers, int count, neighbor_table *table) {
  const dataset *dataset = centers->dataset;
  table->count = count;
  ALLOCATE(dataset->arena, table->labels, dataset->row_count * count);
  ALLOCATE(dataset->arena, table->distances, dataset->row_count * count);
  TRY_SCOPED(dataset->arena, fill_local_rows(centers, table));
  TRY(dataset_allgather_rows(dataset, table->labels, (size_t)count * sizeof *table->labels));
  return dataset_allgather_rows(dataset, table->distances,
                                (size_t)count * sizeof *table->distances);
}

static void write_block_labels(void *user, const block *block, void *values) {
  const neighbor_table *table = user;
  for (int64_t i = 0; i < block->row_count; i++)
    ((int32_t *)values)[i] = table->labels[(block->first_row + i) * table->count];
}

centrik_status create_nearest_labels(const dataset *dataset, const neighbor_table *table,
                                     row_array **labels) {
  neighbor_table source = *table;
  TRY(row_array_create(dataset, sizeof(int32_t), labels));
  return row_array_visit(*labels, ACCESS_WRITE, write_block_labels, &source);
}
