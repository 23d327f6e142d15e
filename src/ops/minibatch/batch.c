#include "ops/minibatch/batch.h"

#include "base/numbers.h"
#include "base/ordering.h"
#include "base/parallel.h"
#include "data/exec/pass.h"
#include "ops/common/point_tasks.h"
#include "ops/common/quantizer.h"

/* Low bits dropped from weight * cost, so that the sum over a cluster fits an int64. */
enum { COST_SHIFT = 14 };

/* The sums that the host computes, in the order of the fields. */
typedef struct scalar_sums {
  int64_t weight;
  int64_t cost;
  int64_t removal_loss;
} scalar_sums;

typedef struct minibatch_internals {
  int k;
  int64_t first_window; /* that has a local row; its slot is 0 */
  replicated_array *origin;
  int32_t *keys;    /* by item: local shard * k + cluster */
  int64_t *offsets; /* by key */
  int32_t *narrow_offsets;
  batch_member_t *host_members;
  scalar_sums *scalars;
  replicated_array *members;
  replicated_array *member_offsets;
  replicated_array *moments;
  replicated_array *sums;
} minibatch_internals;

static int get_sum_count(const dataset *dataset, bool has_axes) {
  int stride = get_grid_stride((int)dataset->column_count);
  return has_axes ? 2 * stride + MAX_LANES : stride;
}

static int get_key_count(const dataset *dataset, int k) {
  return (dataset->shards.end - dataset->shards.first) * k;
}

static centrik_status create_sum_arrays(const dataset *dataset, size_t capacity,
                                        minibatch_internals *internals) {
  size_t offset_count = (size_t)get_key_count(dataset, internals->k) + 1;
  size_t sum_count = (size_t)internals->k * (size_t)get_sum_count(dataset, true);
  ALLOCATE(dataset->arena, internals->keys, capacity);
  ALLOCATE(dataset->arena, internals->offsets, offset_count);
  ALLOCATE(dataset->arena, internals->narrow_offsets, offset_count);
  ALLOCATE(dataset->arena, internals->host_members, capacity);
  ALLOCATE(dataset->arena, internals->scalars, internals->k);
  TRY(replicated_create(dataset, capacity * sizeof(batch_member_t), &internals->members));
  TRY(replicated_create(dataset, offset_count * sizeof(int32_t), &internals->member_offsets));
  TRY(replicated_create(dataset, capacity * sizeof(int32_t), &internals->moments));
  return replicated_create(dataset, sum_count * sizeof(int64_t), &internals->sums);
}

centrik_status minibatch_create(const integer_grid *grid, int k, int window_rows,
                                minibatch *batch) {
  const dataset *dataset = grid->dataset;
  int64_t local_row_count = dataset_count_local_rows(dataset);
  minibatch_internals *internals = NULL;
  ALLOCATE(dataset->arena, internals, 1);
  internals->k = k;
  internals->first_window = local_row_count ? dataset->blocks[0].first_row / window_rows : 0;
  *batch = (minibatch){.grid = grid,
                       .window_rows = window_rows,
                       .window_count = ceil_divide(dataset->row_count, window_rows),
                       .capacity = (int)ceil_divide(local_row_count, window_rows) + 1,
                       .internals = internals};
  TRY(grid_points_create(dataset, batch->capacity, &batch->points));
  ALLOCATE(dataset->arena, batch->points.owners, batch->capacity);
  ALLOCATE(dataset->arena, batch->items, batch->capacity);
  ALLOCATE(dataset->arena, batch->matches, batch->capacity);
  int64_t padded_column_count = round_up(dataset->column_count, MAX_LANES);
  TRY(replicated_reals_create(dataset, padded_column_count, &internals->origin));
  TRY(replicated_reals_write(internals->origin, grid->origin, padded_column_count));
  return create_sum_arrays(dataset, (size_t)batch->capacity, internals);
}

static void list_block_items(minibatch *batch, const block *block, uint64_t random_key,
                             int batch_index) {
  const dataset *dataset = batch->grid->dataset;
  int64_t end = block->first_row + block->row_count;
  for (int64_t window = block->first_row / batch->window_rows; window * batch->window_rows < end;
       window++) {
    int64_t row = select_window_row(random_key, window, batch->window_rows, batch_index);
    if (row < block->first_row || row >= end) continue;
    int32_t weight = (int32_t)ceil(dataset_get_weight(dataset, row) * (1 << WEIGHT_BITS));
    int32_t slot = (int32_t)(window - batch->internals->first_window);
    batch->points.owners[slot] = (uint8_t)(block->shard_index - dataset->shards.first);
    if (weight > 0) batch->items[batch->count++] = (batch_item){row, slot, weight};
  }
}

centrik_status minibatch_gather(minibatch *batch, uint64_t random_key, int batch_index) {
  const dataset *dataset = batch->grid->dataset;
  TRY(run_pass(
      dataset,
      &(pass){.kernel = KERNEL_GATHER_BATCH,
              .expands_compact_rows = true,
              .operations_per_row = 16 * (double)(dataset->column_count + 64) / batch->window_rows,
              .arguments = {REPLICATED_ARGUMENT("origin", batch->internals->origin),
                            REAL_ARGUMENT("scale", batch->grid->scale),
                            LONG_ARGUMENT("random_key", random_key),
                            INT_ARGUMENT("window_rows", batch->window_rows),
                            INT_ARGUMENT("batch_index", batch_index),
                            LONG_ARGUMENT("first_window", batch->internals->first_window),
                            REPLICATED_ARGUMENT("batch", batch->points.values)}}));
  batch->count = 0;
  FOR_EACH_LOCAL_BLOCK(dataset, i)
    list_block_items(batch, &dataset->blocks[i], random_key, batch_index);
  return CENTRIK_OK;
}

static centrik_status upload_members(const minibatch *batch) {
  minibatch_internals *internals = batch->internals;
  int key_count = get_key_count(batch->grid->dataset, internals->k);
  for (int i = 0; i < batch->count; i++) {
    internals->keys[i] =
        batch->points.owners[batch->items[i].slot] * internals->k + batch->matches[i].target;
  }
  compute_label_offsets(internals->keys, NULL, batch->count, key_count, internals->offsets);
  for (int key = 0; key <= key_count; key++)
    internals->narrow_offsets[key] = (int32_t)internals->offsets[key];
  for (int i = 0; i < batch->count; i++) {
    internals->host_members[internals->offsets[internals->keys[i]]++] =
        (batch_member_t){batch->items[i].slot, batch->items[i].weight};
  }
  TRY(replicated_write(internals->members, internals->host_members,
                       (size_t)batch->count * sizeof(batch_member_t)));
  return replicated_write(internals->member_offsets, internals->narrow_offsets,
                          (size_t)(key_count + 1) * sizeof(int32_t));
}

static centrik_status queue_sums(const minibatch *batch, const grid_points *axes, int shard_index) {
  const dataset *dataset = batch->grid->dataset;
  const minibatch_internals *internals = batch->internals;
  int task_clusters = get_points_per_task(dataset, shard_index);
  pass pass = {
      .kernel = KERNEL_SUM_BATCH,
      .defines = get_pair_product_defines(),
      .operations_per_row = get_point_operations_per_row(dataset, batch->count + internals->k, 32),
      .arguments = {
          REPLICATED_ARGUMENT("batch", batch->points.values),
          REPLICATED_ARGUMENT("members", internals->members),
          REPLICATED_ARGUMENT("member_offsets", internals->member_offsets),
          INT_ARGUMENT("first_offset", (shard_index - dataset->shards.first) * internals->k),
          INT_ARGUMENT("k", internals->k), INT_ARGUMENT("task_clusters", task_clusters),
          REPLICATED_ARGUMENT("axes", axes ? axes->values : NULL),
          REPLICATED_ARGUMENT("axis_offsets", axes ? axes->headers : NULL),
          REPLICATED_ARGUMENT("moments", internals->moments),
          INT_ARGUMENT("sum_count", get_sum_count(dataset, axes)),
          REPLICATED_ARGUMENT("sums", internals->sums)}};
  return run_shard_tasks(dataset, shard_index, &pass,
                         (int)ceil_divide(internals->k, task_clusters));
}

static centrik_status sum_scalars(const minibatch *batch) {
  minibatch_internals *internals = batch->internals;
  memset(internals->scalars, 0, (size_t)internals->k * sizeof *internals->scalars);
  for (int i = 0; i < batch->count; i++) {
    list_match_t match = batch->matches[i];
    int64_t weight = batch->items[i].weight;
    scalar_sums *sums = &internals->scalars[match.target];
    sums->weight += weight;
    sums->cost += weight * match.cost >> COST_SHIFT;
    sums->removal_loss += weight * (match.second_cost - match.cost) >> COST_SHIFT;
  }
  return comm_allreduce_sum(batch->grid->dataset->execution->communicator,
                            &internals->scalars->weight,
                            internals->k * (int64_t)(sizeof(scalar_sums) / sizeof(int64_t)));
}

typedef struct cluster_visit {
  const minibatch *batch;
  bool has_axes;
  int64_t *sums; /* the mapped sums of the first local shard */
  cluster_visitor *visit;
  void *user;
} cluster_visit;

static cluster_totals convert_scalars(scalar_sums sums) {
  const double cost_unit = 1.0 / (1 << (WEIGHT_BITS - COST_SHIFT));
  return (cluster_totals){.weight = (double)sums.weight / (1 << WEIGHT_BITS),
                          .cost = (double)sums.cost * cost_unit,
                          .removal_loss = (double)sums.removal_loss * cost_unit};
}

static void visit_cluster(void *user, int64_t cluster) {
  const cluster_visit *visit = user;
  const dataset *dataset = visit->batch->grid->dataset;
  int64_t stride = get_sum_count(dataset, false);
  cluster_totals totals = convert_scalars(visit->batch->internals->scalars[cluster]);
  totals.sums = visit->sums + cluster * get_sum_count(dataset, visit->has_axes);
  if (visit->has_axes) {
    totals.moment_sums = totals.sums + stride;
    totals.moment = totals.sums[2 * stride];
  }
  visit->visit(visit->user, (int)cluster, &totals);
}

/* Padding is added too, and may wrap. */
static centrik_status reduce_and_visit(cluster_visit *visit) {
  const dataset *dataset = visit->batch->grid->dataset;
  const minibatch_internals *internals = visit->batch->internals;
  int64_t count = (int64_t)internals->k * get_sum_count(dataset, visit->has_axes);
  for (int i = dataset->shards.first + 1; i < dataset->shards.end; i++) {
    void *mapped = NULL;
    TRY(buffer_map(internals->sums->shards[i], ACCESS_READ, &mapped));
    for (int64_t j = 0; j < count; j++)
      visit->sums[j] = (int64_t)((uint64_t)visit->sums[j] + ((const uint64_t *)mapped)[j]);
    TRY(buffer_unmap(internals->sums->shards[i], mapped));
  }
  TRY(comm_allreduce_sum(dataset->execution->communicator, visit->sums, count));
  parallel_for(get_position_thread_count(dataset, internals->k), internals->k, visit_cluster,
               visit);
  return CENTRIK_OK;
}

centrik_status minibatch_sum(minibatch *batch, const grid_points *axes, cluster_visitor *visit,
                             void *user, cluster_totals *batch_totals) {
  const dataset *dataset = batch->grid->dataset;
  const minibatch_internals *internals = batch->internals;
  TRY(upload_members(batch));
  FOR_EACH_LOCAL_SHARD(dataset, i) TRY(queue_sums(batch, axes, i));
  TRY(sum_scalars(batch));
  *batch_totals = (cluster_totals){0};
  for (int cluster = 0; cluster < internals->k; cluster++) {
    cluster_totals totals = convert_scalars(internals->scalars[cluster]);
    batch_totals->weight += totals.weight;
    batch_totals->cost += totals.cost;
  }
  buffer *sums = internals->sums->shards[dataset->shards.first];
  void *mapped = NULL;
  bool is_reduced = dataset->execution->shard_count > 1;
  TRY(buffer_map(sums, is_reduced ? ACCESS_READ_WRITE : ACCESS_READ, &mapped));
  centrik_status status = reduce_and_visit(&(cluster_visit){batch, axes, mapped, visit, user});
  centrik_status unmap_status = buffer_unmap(sums, mapped);
  return status == CENTRIK_OK ? unmap_status : status;
}
