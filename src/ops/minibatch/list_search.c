#include "ops/minibatch/list_search.h"

#include "base/numbers.h"
#include "base/ordering.h"
#include "data/exec/pass.h"
#include "ops/common/quantizer.h"

#define LAUNCH_SECONDS 0.1
#define CPU_TASK_OPERATIONS 8e6

/* The queries are sorted by shard and then by list; a position is an index in that order. */
typedef struct list_search_internals {
  int32_t *keys;
  int64_t *key_offsets;
  int32_t *positions; /* by query */
  int shard_offsets[MAX_DEVICES + 1];
  list_query_t *sorted_queries;
  replicated_array *queries;
  replicated_array *outputs; /* by position */
  char *host_outputs;
} list_search_internals;

static int get_local_shard_count(const dataset *dataset) {
  return dataset->shards.end - dataset->shards.first;
}

centrik_status list_search_create(const dataset *dataset, int capacity, int max_list_count,
                                  list_search *search) {
  list_search_internals *internals = NULL;
  arena *arena = dataset->arena;
  size_t output_bytes = (size_t)capacity * sizeof(list_match_t);
  ALLOCATE(arena, internals, 1);
  *search = (list_search){.dataset = dataset, .capacity = capacity, .internals = internals};
  ALLOCATE(arena, search->queries, capacity);
  ALLOCATE(arena, search->matches, capacity);
  ALLOCATE(arena, internals->keys, capacity);
  ALLOCATE(arena, internals->key_offsets, max_list_count * get_local_shard_count(dataset) + 1);
  ALLOCATE(arena, internals->positions, capacity);
  ALLOCATE(arena, internals->sorted_queries, capacity);
  ALLOCATE(arena, internals->host_outputs, output_bytes);
  TRY(replicated_create(dataset, (size_t)capacity * sizeof(list_query_t), &internals->queries));
  return replicated_create(dataset, output_bytes, &internals->outputs);
}

/* The sort is stable. Points that every shard has go to the first. */
static centrik_status upload_sorted_queries(list_search *search, const grid_points *points,
                                            int list_count, int query_count) {
  list_search_internals *internals = search->internals;
  int shard_count = get_local_shard_count(search->dataset);
  for (int i = 0; i < query_count; i++) {
    list_query_t query = search->queries[i];
    internals->keys[i] =
        (points->owners ? points->owners[query.point] * list_count : 0) + query.list;
  }
  compute_label_offsets(internals->keys, NULL, query_count, shard_count * list_count,
                        internals->key_offsets);
  for (int64_t shard = 0; shard <= shard_count; shard++)
    internals->shard_offsets[shard] = (int)internals->key_offsets[shard * list_count];
  for (int i = 0; i < query_count; i++) {
    internals->positions[i] = (int32_t)internals->key_offsets[internals->keys[i]]++;
    internals->sorted_queries[internals->positions[i]] = search->queries[i];
  }
  return replicated_write(internals->queries, internals->sorted_queries,
                          (size_t)query_count * sizeof(list_query_t));
}

/* One kernel on the queries at positions [begin, end). */
typedef struct list_launch {
  const grid_points *points;
  candidate_lists lists;
  int begin;
  int end;
  replicated_array *outputs;
  int selected_count; /* 0 for KERNEL_SEARCH_LISTS */
} list_launch;

static double get_query_operations(const dataset *dataset, const list_launch *launch) {
  return (double)launch->lists.length * (double)(dataset->column_count + 32);
}

/* On a GPU, a search has a work-item for each query, and a selection a work-group. */
static int get_task_queries(const dataset *dataset, const shard *shard, const list_launch *launch) {
  if (shard->variant.group_size > 1) return launch->selected_count ? 1 : shard->variant.group_size;
  double query_count = CPU_TASK_OPERATIONS / get_query_operations(dataset, launch);
  return (int)round_up((int64_t)query_count + 1, MAX_RUN_QUERIES);
}

static centrik_status queue_tasks(const list_search *search, int shard_index,
                                  const list_launch *launch, const replicated_array *scores) {
  const dataset *dataset = search->dataset;
  const shard *shard = &dataset->execution->shards[shard_index];
  const candidate_lists *lists = &launch->lists;
  int task_queries = get_task_queries(dataset, shard, launch);
  double query_operations = get_query_operations(dataset, launch);
  double max_queries = shard->device->operations_per_second * LAUNCH_SECONDS / query_operations;
  int64_t launch_queries = round_up((int64_t)fmin(max_queries, INT32_MAX) + 1,
                                    (int64_t)task_queries * shard->device->work_group_count);
  /* The arguments of a search end before this one. */
  argument score_argument = REPLICATED_ARGUMENT("score_storage", scores);
  for (int64_t first = launch->begin; first < launch->end; first += launch_queries) {
    int64_t end = min_int64(first + launch_queries, launch->end);
    pass pass = {.kernel = scores ? KERNEL_SELECT_NEAREST : KERNEL_SEARCH_LISTS,
                 .defines = get_pair_product_defines(),
                 .operations_per_row =
                     query_operations * (double)(end - first) / (double)dataset->row_count,
                 .arguments = {REPLICATED_ARGUMENT("point_values", launch->points->values),
                               REPLICATED_ARGUMENT("target_values", lists->targets->values),
                               REPLICATED_ARGUMENT("half_norms", lists->targets->headers),
                               REPLICATED_ARGUMENT("list_items", lists->items),
                               REPLICATED_ARGUMENT("list_offsets", lists->offsets),
                               INT_ARGUMENT("list_length", lists->length),
                               REPLICATED_ARGUMENT("queries", search->internals->queries),
                               INT_ARGUMENT("first_query", first), INT_ARGUMENT("end_query", end),
                               INT_ARGUMENT("task_queries", task_queries),
                               REPLICATED_ARGUMENT("outputs", launch->outputs),
                               scores ? score_argument : (argument){0},
                               INT_ARGUMENT("selected_count", launch->selected_count)}};
    TRY(run_shard_tasks(dataset, shard_index, &pass, (int)ceil_divide(end - first, task_queries)));
  }
  return CENTRIK_OK;
}

/* Allocates a selection's scores in the data set's arena. */
static centrik_status queue_launch(const list_search *search, int shard_index,
                                   const list_launch *launch) {
  const dataset *dataset = search->dataset;
  const shard *shard = &dataset->execution->shards[shard_index];
  replicated_array *scores = NULL;
  if (launch->selected_count > 0 && launch->end > launch->begin) {
    struct dataset *view = NULL;
    ALLOCATE(dataset->arena, view, 1);
    *view = dataset_view_shard(dataset, shard_index, dataset->arena);
    int64_t task_count =
        ceil_divide(launch->end - launch->begin, get_task_queries(dataset, shard, launch));
    int64_t array_count = min_int64(task_count, shard->device->work_group_count) *
                          (shard->variant.group_size > 1 ? 1 : MAX_RUN_QUERIES);
    int64_t score_count = array_count * round_up(launch->lists.length, MAX_LANES);
    TRY(replicated_create(view, (size_t)score_count * sizeof(int32_t), &scores));
  }
  return queue_tasks(search, shard_index, launch, scores);
}

/* Runs each query on its shard, and copies its output to `outputs`. */
static centrik_status run_queries(list_search *search, list_launch launch, size_t output_bytes,
                                  void *outputs) {
  const dataset *dataset = search->dataset;
  list_search_internals *internals = search->internals;
  int query_count = launch.end;
  TRY(upload_sorted_queries(search, launch.points, launch.lists.count, query_count));
  launch.outputs = internals->outputs;
  FOR_EACH_LOCAL_SHARD(dataset, i) {
    launch.begin = internals->shard_offsets[i - dataset->shards.first];
    launch.end = internals->shard_offsets[i - dataset->shards.first + 1];
    TRY(queue_launch(search, i, &launch));
  }
  FOR_EACH_LOCAL_SHARD(dataset, i) {
    size_t begin = (size_t)internals->shard_offsets[i - dataset->shards.first] * output_bytes;
    size_t end = (size_t)internals->shard_offsets[i - dataset->shards.first + 1] * output_bytes;
    if (begin == end) continue;
    TRY(buffer_read_range(internals->outputs->shards[i], begin, internals->host_outputs + begin,
                          end - begin));
  }
  for (int i = 0; i < query_count; i++) {
    memcpy((char *)outputs + (size_t)i * output_bytes,
           internals->host_outputs + (size_t)internals->positions[i] * output_bytes, output_bytes);
  }
  return job_poll(dataset->execution->job);
}

centrik_status search_lists(list_search *search, const grid_points *points, candidate_lists lists,
                            int query_count) {
  return run_queries(search, (list_launch){points, lists, .end = query_count}, sizeof(list_match_t),
                     search->matches);
}

centrik_status select_nearest(list_search *search, const grid_points *points, candidate_lists lists,
                              int query_count, int selected_count, int32_t *selected) {
  list_launch launch = {points, lists, .end = query_count, .selected_count = selected_count};
  TRY_SCOPED(search->dataset->arena,
             run_queries(search, launch, (size_t)selected_count * sizeof *selected, selected));
  return CENTRIK_OK;
}

static centrik_status queue_on_each_shard(const list_search *search, const list_launch *launch) {
  FOR_EACH_LOCAL_SHARD(search->dataset, i) TRY(queue_launch(search, i, launch));
  return CENTRIK_OK;
}

centrik_status select_nearest_lists(list_search *search, const grid_points *points,
                                    candidate_lists lists, int query_count, int selected_count,
                                    replicated_array *selected) {
  list_launch launch = {points, lists, 0, query_count, selected, selected_count};
  TRY(upload_sorted_queries(search, points, lists.count, query_count));
  TRY_SCOPED(search->dataset->arena, queue_on_each_shard(search, &launch));
  return CENTRIK_OK;
}
