#include "data/exec/pass.h"

#include "base/clock.h"
#include "base/numbers.h"
#include "data/input/matrix.h"
#include "data/sparse/sparse_dataset.h"
#include "distance/sparse/layout.h"

#include <stdio.h>
#include <string.h>

/* Kernels for a data set of at most this many values may start as unoptimized builds. */
#define MAX_UNOPTIMIZED_VALUES 1e4
#define MIN_CPU_CHUNK_OPERATIONS 2e6

enum { CHUNKS_PER_CPU_WORK_GROUP = 16, CHUNKS_PER_GPU_WORK_GROUP = 2 };
enum { MAX_PARAMETER_NAMES_BYTES = 128 * MAX_ARGUMENTS };
enum { EXPANSION_OPERATIONS_PER_VALUE = 16 };

/* The parameter indices of WORK_GROUP_PARAMETERS, and of the first of pass.arguments. */
enum {
  VALUES_INDEX,
  WEIGHTS_INDEX,
  SCRATCH_INDEX,
  CHUNK_COUNTER_INDEX,
  LAUNCH_INDEX,
  EXPANSION_TABLE_INDEX,
  FIRST_ARGUMENT_INDEX
};

static kernel_variant get_pass_variant(const pass *pass, const shard *shard) {
  return pass->variant.group_size ? pass->variant : shard->variant;
}

/* Passes count the columns of a point, of which a sparse row has few. */
static double get_row_operations(const dataset *dataset, const pass *pass) {
  if (!has_point_tables(dataset) || pass->skips_row_values) return pass->operations_per_row;
  return pass->operations_per_row * (double)get_equivalent_column_count(dataset) /
         (double)dataset->column_count;
}

static bool is_expanded_by_kernel(const dataset *dataset, const pass *pass, const block *block) {
  const shard *shard = &dataset->execution->shards[block->shard_index];
  return block->is_compact && (pass->kernel == KERNEL_EXPAND_ROWS ||
                               (pass->expands_compact_rows && shard->variant.group_size == 1));
}

static bool needs_expanded_copy(const dataset *dataset, const pass *pass, const block *block) {
  return block->is_compact && !pass->skips_row_values &&
         !is_expanded_by_kernel(dataset, pass, block);
}

static block get_expanded_copy(const dataset *dataset, const block *compact) {
  return (block){.shard_index = compact->shard_index,
                 .row_count = compact->row_count,
                 .first_row = compact->first_row,
                 .values = dataset->execution->expanded_rows[compact->shard_index],
                 .stride = dataset->column_count};
}

/* Returns the block as the kernel of `pass` receives it. */
static block get_kernel_block(const dataset *dataset, const pass *pass, const block *block) {
  return needs_expanded_copy(dataset, pass, block) ? get_expanded_copy(dataset, block) : *block;
}

static int get_parameter_count(const argument *argument) {
  return argument->kind == ARGUMENT_ACCUMULATOR ? 3 : 1;
}

static centrik_status set_real_argument(kernel *kernel, int index, centrik_type precision,
                                        double value) {
  float single = (float)value;
  if (precision == CENTRIK_FLOAT32) return kernel_set_value(kernel, index, &single, sizeof single);
  return kernel_set_value(kernel, index, &value, sizeof value);
}

static centrik_status set_accumulator_arguments(kernel *kernel, int index,
                                                const accumulator *accumulator, int shard_index) {
  TRY(kernel_set_buffer(kernel, index, accumulator->shards[shard_index]));
  TRY(kernel_set_value(kernel, index + 1, &accumulator->size, sizeof accumulator->size));
  return kernel_set_value(kernel, index + 2, &accumulator->replica_counts[shard_index],
                          sizeof(int32_t));
}

/* Returns NULL for a NULL array, and for the empty block of run_tasks, which is not in
 * dataset->blocks. */
static buffer *get_block_buffer(const dataset *dataset, const row_array *array,
                                const block *block) {
  return array && block->row_count > 0 ? array->blocks[block - dataset->blocks] : NULL;
}

static centrik_status set_argument(const dataset *dataset, kernel *kernel, int index,
                                   const argument *argument, const block *block) {
  int shard_index = block->shard_index;
  switch (argument->kind) {
  case ARGUMENT_INT:
    return kernel_set_value(kernel, index, &argument->int_value, sizeof argument->int_value);
  case ARGUMENT_LONG:
    return kernel_set_value(kernel, index, &argument->long_value, sizeof argument->long_value);
  case ARGUMENT_REAL:
    return set_real_argument(kernel, index, dataset->store->transform.precision,
                             argument->real_value);
  case ARGUMENT_ROWS:
    return kernel_set_buffer(kernel, index, get_block_buffer(dataset, argument->rows, block));
  case ARGUMENT_REPLICATED:
    return kernel_set_buffer(
        kernel, index, argument->replicated ? argument->replicated->shards[shard_index] : NULL);
  default:
    return set_accumulator_arguments(kernel, index, argument->accumulator, shard_index);
  }
}

static centrik_status validate_arguments(const pass *pass, const kernel *kernel) {
  static const char *const scalar_types[ARGUMENT_ACCUMULATOR + 1] = {
      [ARGUMENT_INT] = "int", [ARGUMENT_LONG] = "long", [ARGUMENT_REAL] = "real"};
  int index = FIRST_ARGUMENT_INDEX;
  for (const argument *argument = pass->arguments; argument->kind != ARGUMENT_END; argument++) {
    TRY(kernel_validate_parameter(kernel, index, argument->parameter_name,
                                  scalar_types[argument->kind]));
    index += get_parameter_count(argument);
  }
  return kernel_validate_parameter(kernel, index, NULL, NULL);
}

static centrik_status set_arguments(const dataset *dataset, const pass *pass, kernel *kernel,
                                    const block *block) {
  const shard *shard = &dataset->execution->shards[block->shard_index];
  if (!kernel_has_run(kernel)) TRY(validate_arguments(pass, kernel));
  TRY(kernel_set_buffer(kernel, VALUES_INDEX, get_kernel_block(dataset, pass, block).values));
  TRY(kernel_set_buffer(kernel, EXPANSION_TABLE_INDEX, block->expansion_table));
  TRY(set_argument(dataset, kernel, WEIGHTS_INDEX,
                   &(argument)ROWS_ARGUMENT("block_weights", dataset->weights.values), block));
  TRY(kernel_set_buffer(kernel, SCRATCH_INDEX, shard->scratch));
  TRY(kernel_set_buffer(kernel, CHUNK_COUNTER_INDEX, shard->chunk_counter));
  int index = FIRST_ARGUMENT_INDEX;
  for (const argument *argument = pass->arguments; argument->kind != ARGUMENT_END; argument++) {
    TRY(set_argument(dataset, kernel, index, argument, block));
    index += get_parameter_count(argument);
  }
  return CENTRIK_OK;
}

static int64_t get_row_alignment(const pass *pass, const shard *shard) {
  return max_int64(get_panel_rows(get_pass_variant(pass, shard)), max_int64(pass->cell_rows, 1));
}

static centrik_status launch_chunks(const dataset *dataset, const pass *pass, kernel *kernel,
                                    const block *block, int begin, int end, int64_t chunk_rows) {
  shard *shard = &dataset->execution->shards[block->shard_index];
  struct block rows = get_kernel_block(dataset, pass, block);
  centrik_type type =
      rows.is_compact ? dataset->execution->input_type : dataset->store->transform.precision;
  launch_t launch = {
      .first_row = block->first_row,
      .offset = rows.offset + (int64_t)(buffer_get_page_offset(rows.values) / get_type_size(type)),
      .stride = rows.stride,
      .scratch_bytes = shard->scratch_bytes,
      .block_row_count = block->row_count,
      .column_count = (int)(dataset->has_site_points ? dataset->store->shape.column_count
                                                     : dataset->column_count),
      .begin = begin,
      .end = end,
      .chunk_rows = (int)min_int64(chunk_rows, MAX_CHUNK_ROWS),
      .first_chunk_index = shard->chunk_counter_value};
  int64_t chunk_count = ceil_divide(end - begin, launch.chunk_rows);
  int work_group_count = (int)clamp_int64(chunk_count, 1, shard->device->work_group_count);
  TRY(kernel_set_value(kernel, LAUNCH_INDEX, &launch, sizeof launch));
  TRY(kernel_launch(kernel, work_group_count, get_pass_variant(pass, shard).group_size));
  /* Each work-group increments the counter once more, to find that no chunk remains. */
  shard->chunk_counter_value += (uint32_t)(chunk_count + work_group_count);
  buffer_expect_counter_value(shard->chunk_counter, shard->chunk_counter_value);
  return CENTRIK_OK;
}

/* Queues rows [begin, end) of the block. On a GPU, chunks have no minimum operation count, so
 * that every work-group is used, and are few, so that its long panels are full. */
static centrik_status launch_rows(const dataset *dataset, const pass *pass, kernel *kernel,
                                  const block *block, int begin, int end) {
  const shard *shard = &dataset->execution->shards[block->shard_index];
  bool is_cpu = shard->device->descriptor->is_cpu;
  int chunk_count = shard->device->work_group_count *
                    (is_cpu ? CHUNKS_PER_CPU_WORK_GROUP : CHUNKS_PER_GPU_WORK_GROUP);
  int64_t min_chunk_rows =
      is_cpu ? (int64_t)(MIN_CPU_CHUNK_OPERATIONS / get_row_operations(dataset, pass)) : 0;
  int64_t chunk_rows = max_int64(max_int64((end - begin) / chunk_count, min_chunk_rows), 1);
  return launch_chunks(dataset, pass, kernel, block, begin, end,
                       round_up(chunk_rows, get_row_alignment(pass, shard)));
}

/* Runs an empty launch, so that compilation which the driver defers counts in compile_seconds.
 * */
static centrik_status finish_compiling(const dataset *dataset, const pass *pass, kernel *kernel,
                                       const block *block) {
  device *device = dataset->execution->shards[block->shard_index].device;
  TRY(device_wait(device));
  double start = get_monotonic_seconds();
  TRY(launch_rows(dataset, pass, kernel, block, 0, 0));
  TRY(device_wait(device));
  device->compile_seconds += get_monotonic_seconds() - start;
  return job_poll(dataset->execution->job);
}

static void list_parameter_names(const pass *pass, char names[MAX_PARAMETER_NAMES_BYTES]) {
  char *end = stpcpy(names, "expansion_table");
  for (const argument *argument = pass->arguments; argument->kind != ARGUMENT_END; argument++) {
    const char *name = argument->parameter_name;
    end = stpcpy(stpcpy(end, ","), name);
    if (argument->kind != ARGUMENT_ACCUMULATOR) continue;
    size_t prefix_length = strlen(name) - strlen("replicas");
    end = stpcpy(mempcpy(stpcpy(end, ","), name, prefix_length), "size");
    end = stpcpy(mempcpy(stpcpy(end, ","), name, prefix_length), "replica_count");
  }
}

/* Metrics with the same operator_id share a kernel, unless the pass needs_distances. */
static centrik_status get_pass_kernel(const dataset *dataset, const pass *pass, const block *block,
                                      kernel **found) {
  const shard *shard = &dataset->execution->shards[block->shard_index];
  char distance_define[32] = "";
  char storage_defines[48] = "";
  char defines[320];
  if (pass->needs_distances) {
    (void)snprintf(distance_define, sizeof distance_define, "-DMETRIC_DISTANCE=%d ",
                   dataset->metric->distance_mapping);
  }
  if (is_expanded_by_kernel(dataset, pass, block)) {
    (void)snprintf(storage_defines, sizeof storage_defines,
                   "-DEXPANDS_ROWS=1 -DTRANSFORMS_ROWS=%d ",
                   transform_needs_doubles(&dataset->store->transform));
  }
  if (dataset->store->sparse_rows && !pass->skips_row_values) {
    (void)snprintf(storage_defines, sizeof storage_defines, "-DSPARSE_TILE=%d ",
                   dataset->has_site_points ? SPARSE_TILE_PACKED : SPARSE_TILE_TABLE);
  }
  int operator_id = pass->kernel == KERNEL_EXPAND_ROWS ? 0 : dataset->metric->operator_id;
  (void)snprintf(defines, sizeof defines, "-DMETRIC_OPERATOR=%d %s%s%s", operator_id,
                 distance_define, storage_defines, pass->defines ? pass->defines : "");
  bool is_large =
      (double)dataset->row_count * (double)get_transformed_width(&dataset->store->transform) >
      MAX_UNOPTIMIZED_VALUES;
  double operation_count = should_use_optimization(dataset, OPTIMIZATION_OPTIMIZED_BUILD, is_large)
                               ? INFINITY
                               : (double)dataset->row_count * pass->operations_per_row;
  char parameter_names[MAX_PARAMETER_NAMES_BYTES];
  list_parameter_names(pass, parameter_names);
  kernel_request request = {.id = pass->kernel,
                            .precision = dataset->store->transform.precision,
                            .variant = get_pass_variant(pass, shard),
                            .defines = defines,
                            .parameter_names = parameter_names,
                            .operation_count = operation_count,
                            .job = dataset->execution->job};
  return kernel_get_or_build(shard->device, &request, found);
}

/* The next row of a shard to queue; `row` is relative to the block. */
typedef struct cursor {
  int block_index;
  int end_block;
  int row;
} cursor;

static bool has_rows_left(const dataset *dataset, int shard_index, cursor position) {
  return position.block_index < position.end_block &&
         dataset->blocks[position.block_index].shard_index == shard_index;
}

/* The non-resident buffers that a pass requires for one block. */
typedef struct buffer_set {
  buffer *buffers[2 * MAX_ARGUMENTS + 3];
  int count;
} buffer_set;

static void add_required_buffer(buffer_set *required, buffer *buffer) {
  for (int i = 0; i < required->count; i++) {
    if (required->buffers[i] == buffer) return;
  }
  if (buffer_is_non_resident(buffer)) required->buffers[required->count++] = buffer;
}

/* Returns the pass that must first compute a row array of `pass` for the block, or NULL. */
static const pass *find_producer(const dataset *dataset, const pass *pass, const block *block) {
  if (!shard_is_streamed(&dataset->execution->shards[block->shard_index])) return NULL;
  for (const argument *argument = pass->arguments; argument->kind != ARGUMENT_END; argument++) {
    if (argument->kind == ARGUMENT_ROWS && argument->rows && argument->rows->producer)
      return argument->rows->producer;
  }
  return NULL;
}

static void add_pass_buffers(const dataset *dataset, const pass *pass, const block *block,
                             buffer_set *required) {
  if (!pass->skips_row_values) {
    add_required_buffer(required, block->values);
    add_required_buffer(required, block->expansion_table);
  }
  add_required_buffer(required, get_block_buffer(dataset, dataset->weights.values, block));
  for (const argument *argument = pass->arguments; argument->kind != ARGUMENT_END; argument++) {
    if (argument->kind == ARGUMENT_ROWS)
      add_required_buffer(required, get_block_buffer(dataset, argument->rows, block));
  }
}

static centrik_status make_buffers_resident(const dataset *dataset, const pass *pass,
                                            const block *block, buffer_set *required) {
  const struct pass *producer = find_producer(dataset, pass, block);
  required->count = 0;
  add_pass_buffers(dataset, pass, block, required);
  if (producer) add_pass_buffers(dataset, producer, block, required);
  for (int i = 0; i < required->count; i++) TRY(buffer_make_resident(required->buffers[i]));
  return CENTRIK_OK;
}

/* Sets *prepared to the kernel of `pass`, compiled and with its arguments for the block. */
static centrik_status prepare_kernel(const dataset *dataset, const pass *pass, const block *block,
                                     kernel **prepared) {
  TRY(get_pass_kernel(dataset, pass, block, prepared));
  TRY(set_arguments(dataset, pass, *prepared, block));
  return kernel_has_run(*prepared) ? CENTRIK_OK : finish_compiling(dataset, pass, *prepared, block);
}

/* `array` is set to the pass's output, and must outlive the pass. */
static pass describe_expansion(const dataset *dataset, replicated_array *array) {
  *array = (replicated_array){.shards = dataset->execution->expanded_rows};
  return (pass){.kernel = KERNEL_EXPAND_ROWS,
                .operations_per_row =
                    EXPANSION_OPERATIONS_PER_VALUE * (double)dataset->column_count,
                .arguments = {REPLICATED_ARGUMENT("expanded_rows", array)}};
}

static centrik_status queue_expansion_if_needed(const dataset *dataset, const pass *pass,
                                                const block *block) {
  if (!needs_expanded_copy(dataset, pass, block)) return CENTRIK_OK;
  replicated_array array;
  struct pass expansion = describe_expansion(dataset, &array);
  kernel *kernel = NULL;
  TRY(prepare_kernel(dataset, &expansion, block, &kernel));
  return launch_rows(dataset, &expansion, kernel, block, 0, block->row_count);
}

static centrik_status queue_rows(const dataset *dataset, const pass *pass, const block *block,
                                 int begin, int end) {
  kernel *kernel = NULL;
  if (begin == 0) TRY(queue_expansion_if_needed(dataset, pass, block));
  TRY(prepare_kernel(dataset, pass, block, &kernel));
  return launch_rows(dataset, pass, kernel, block, begin, end);
}

/* Returns the number of work-groups that a launch must have rows for. An integrated GPU is slow
 * and drives a display, so a short launch takes precedence over full occupancy there. */
static int64_t get_min_work_group_count(const device *device) {
  bool is_slow = device->descriptor->is_gpu && !device->descriptor->has_dedicated_memory;
  return is_slow ? max_int64(device->descriptor->info.compute_units, 1) : device->work_group_count;
}

/* Queues about MAX_LAUNCH_SECONDS of the shard's rows from *position, which it advances. It stops
 * after a block with non-resident buffers, so that those of at most two blocks are resident at
 * once. */
static centrik_status queue_next_rows(const dataset *dataset, const pass *pass, int shard_index,
                                      cursor *position) {
  device *device = dataset->execution->shards[shard_index].device;
  int64_t alignment = get_row_alignment(pass, &dataset->execution->shards[shard_index]);
  double max_rows =
      device->operations_per_second * MAX_LAUNCH_SECONDS / get_row_operations(dataset, pass);
  int64_t remaining_rows =
      round_up((int64_t)fmin(max_rows, 1e15) + 1, alignment * get_min_work_group_count(device));
  while (remaining_rows > 0 && has_rows_left(dataset, shard_index, *position)) {
    const block *block = &dataset->blocks[position->block_index];
    const struct pass *producer = find_producer(dataset, pass, block);
    buffer_set required;
    TRY(make_buffers_resident(dataset, pass, block, &required));
    if (producer && position->row == 0)
      TRY(queue_rows(dataset, producer, block, 0, block->row_count));
    int end = (int)min_int64(position->row + round_up(remaining_rows, alignment), block->row_count);
    TRY(queue_rows(dataset, pass, block, position->row, end));
    remaining_rows -= end - position->row;
    position->block_index += end == block->row_count;
    position->row = end == block->row_count ? 0 : end;
    if (required.count == 0 || end < block->row_count) continue;
    for (int i = 0; i < required.count; i++) TRY(buffer_schedule_eviction(required.buffers[i]));
    break;
  }
  return CENTRIK_OK;
}

/* Returns whether `pass` is the producer of a streamed block, and so runs when the block is next
 * used. */
static bool is_deferred_producer(const dataset *dataset, const pass *pass, const block *block) {
  const struct pass *producer = find_producer(dataset, pass, block);
  return producer && producer == pass;
}

/* One shard's progress through a pass. */
typedef struct shard_run {
  const dataset *dataset;
  const pass *pass;
  int shard_index;
  cursor position;
} shard_run;

static shard_run start_shard_run(const dataset *dataset, const pass *pass, int shard_index) {
  int first = 0;
  while (first < dataset->block_count && dataset->blocks[first].shard_index != shard_index) first++;
  if (first < dataset->block_count && is_deferred_producer(dataset, pass, &dataset->blocks[first]))
    first = dataset->block_count;
  return (shard_run){dataset, pass, shard_index, {first, dataset->block_count, 0}};
}

static device *get_run_device(const shard_run *run) {
  return run->dataset->execution->shards[run->shard_index].device;
}

static centrik_status queue_all_rows(shard_run *runs, int count) {
  for (;;) {
    bool is_done = true;
    for (shard_run *run = runs; run < runs + count; run++) {
      TRY(queue_next_rows(run->dataset, run->pass, run->shard_index, &run->position));
      is_done &= !has_rows_left(run->dataset, run->shard_index, run->position);
    }
    if (is_done) return CENTRIK_OK;
    /* Leaves the launches just queued running while the next blocks are read. */
    for (int i = 0; i < count; i++) TRY(device_wait_for_previous_marker(get_run_device(&runs[i])));
    TRY(job_poll(runs->dataset->execution->job));
  }
}

static centrik_status finish_shard_runs(shard_run *runs, int count) {
  centrik_status status = queue_all_rows(runs, count);
  for (int i = 0; i < count; i++) {
    centrik_status eviction_status = device_evict_all(get_run_device(&runs[i]));
    if (status == CENTRIK_OK) status = eviction_status;
  }
  return status;
}

centrik_status run_pass(const dataset *dataset, const pass *pass) {
  shard_run runs[MAX_DEVICES];
  int count = 0;
  FOR_EACH_LOCAL_SHARD(dataset, i) runs[count++] = start_shard_run(dataset, pass, i);
  return finish_shard_runs(runs, count);
}

centrik_status run_block_pass(const dataset *dataset, const pass *pass, int block_index) {
  shard_run run = {
      dataset, pass, dataset->blocks[block_index].shard_index, {block_index, block_index + 1, 0}};
  return finish_shard_runs(&run, 1);
}

centrik_status expand_block(const dataset *dataset, int block_index, block *points) {
  *points = dataset->blocks[block_index];
  if (!points->is_compact) return CENTRIK_OK;
  *points = get_expanded_copy(dataset, points);
  replicated_array array;
  pass expansion = describe_expansion(dataset, &array);
  return run_block_pass(dataset, &expansion, block_index);
}

centrik_status run_shard_passes(const shard_pass *passes, int count) {
  shard_run runs[MAX_DEVICES];
  for (int i = 0; i < count; i++)
    runs[i] = start_shard_run(passes[i].dataset, &passes[i].pass, passes[i].dataset->shards.first);
  return finish_shard_runs(runs, count);
}

centrik_status build_pass_kernel(const dataset *dataset, int shard_index, const pass *pass) {
  return get_pass_kernel(dataset, pass, &(block){.shard_index = shard_index}, &(kernel *){NULL});
}

static centrik_status launch_tasks(const dataset *dataset, const pass *pass, const block *block,
                                   int task_count) {
  kernel *kernel = NULL;
  TRY(queue_expansion_if_needed(dataset, pass, block));
  TRY(prepare_kernel(dataset, pass, block, &kernel));
  return launch_chunks(dataset, pass, kernel, block, 0, task_count, 1);
}

centrik_status run_block_task(const dataset *dataset, const pass *pass, int block_index) {
  return launch_tasks(dataset, pass, &dataset->blocks[block_index], 1);
}

centrik_status run_shard_tasks(const dataset *dataset, int shard_index, const pass *pass,
                               int task_count) {
  return launch_tasks(dataset, pass, &(block){.shard_index = shard_index}, task_count);
}

centrik_status run_tasks(const dataset *dataset, const pass *pass, int task_count) {
  int shard_index = select_task_shard(dataset);
  return is_local_shard(dataset, shard_index)
             ? run_shard_tasks(dataset, shard_index, pass, task_count)
             : CENTRIK_OK;
}
