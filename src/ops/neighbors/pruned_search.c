#include "ops/neighbors/pruned_search.h"

#include "base/numbers.h"
#include "neighbors/search_layout.h"
#include "ops/neighbors/search_plan.h"
#include "ops/neighbors/segments.h"

enum {
  MIN_NEIGHBOR_ROWS = 256,       /* fewer do not amortize quantizing the centers */
  MIN_CENTERS_PER_NEIGHBOR = 16, /* with fewer, canonical distances to the candidates dominate */
  MIN_LABELLING_CENTERS = 1024,
  MIN_LABELLING_ROWS = 2 * MIN_PLANNED_ROWS,
  MIN_SEGMENT_ROWS = 32,
  MIN_SCANNED_ROWS = 256,      /* for each center and segment, to amortize sorting the centers */
  MAX_SEGMENT_WORDS = 1 << 17, /* of quantized rows */
  MIN_SEGMENTS_PER_LAUNCH = 4  /* for each work-group */
};

bool can_prune_search(const dataset *dataset) {
  return supports_quantization(dataset) && dataset_count_local_rows(dataset) > 0;
}

bool should_prune_neighbors(const dataset *dataset, const neighbor_arrays *arrays) {
  int64_t row_count = dataset_count_local_rows(dataset);
  bool is_profitable =
      row_count >= MIN_NEIGHBOR_ROWS &&
      arrays->k >= MIN_CENTERS_PER_NEIGHBOR * (arrays->list_length + SPARE_CANDIDATES) &&
      exceeds_compile_threshold((double)row_count * (double)dataset->column_count * arrays->k / 8);
  return can_prune_search(dataset) &&
         should_use_optimization(dataset, OPTIMIZATION_PRUNED_SEARCH, is_profitable);
}

bool is_pruned_labelling_amortized(const dataset *dataset, int k) {
  return k >= MIN_LABELLING_CENTERS && dataset_count_local_rows(dataset) >= MIN_LABELLING_ROWS;
}

static const shard *get_shard(const dataset *dataset) {
  return &dataset->execution->shards[dataset->shards.first];
}

/* Row arrays may fill a streamed shard's resident_limit. A small request is then taken from the
 * eighth of its memory that the layout reserves for host arrays. */
static bool has_free_bytes(const dataset *dataset, int64_t bytes) {
  const shard *shard = get_shard(dataset);
  return shard->device->allocated_bytes + bytes <= shard->resident_limit ||
         (shard_is_streamed(shard) && bytes <= shard->device->memory_limit / 32);
}

/* Returns a power of two. */
static int select_segment_rows(const search_plan *plan, int64_t row_stride) {
  int row_count = MIN_SEGMENT_ROWS;
  while (row_count < MAX_SEGMENT_ROWS && row_count * plan->scanned_fraction < MIN_SCANNED_ROWS &&
         row_count * row_stride < MAX_SEGMENT_WORDS)
    row_count *= 2;
  return row_count;
}

/* Appends an array of word_count words to the workspace, and returns its offset. */
static int64_t append_array(workspace_layout_t *layout, int64_t word_count) {
  int64_t offset = layout->size;
  layout->size += round_up(word_count, MAX_LANES);
  return offset;
}

static void lay_out_workspace(const neighbor_arrays *arrays, int64_t segment_rows,
                              search_parameters_t *parameters) {
  workspace_layout_t *layout = &parameters->layout;
  int64_t component_count = parameters->component_count;
  int64_t max_stride = max_int64(parameters->row_stride, parameters->sketch_stride);
  layout->panel = append_array(layout, (1 + max_stride) * MAX_PANEL_ROWS);
  layout->components = append_array(layout, (component_count + 1) * MAX_PANEL_ROWS);
  layout->rows = append_array(layout, segment_rows * parameters->row_stride);
  layout->sketches = component_count
                         ? append_array(layout, segment_rows * parameters->sketch_stride)
                         : layout->rows;
  layout->centroid = append_array(layout, parameters->sketch_stride);
  layout->norms = append_array(layout, segment_rows);
  layout->centroid_bounds = append_array(layout, segment_rows);
  layout->last_scores = append_array(layout, segment_rows);
  layout->candidates =
      append_array(layout, 2 * segment_rows * (arrays->list_length + SPARE_CANDIDATES));
  layout->center_buckets = append_array(layout, arrays->k);
  layout->center_order = append_array(layout, arrays->k);
  layout->bucket_offsets = append_array(layout, BUCKET_COUNT);
}

static centrik_status upload_array(const dataset *dataset, const void *values, size_t bytes,
                                   replicated_array **created) {
  TRY(replicated_create(dataset, bytes, created));
  return replicated_write(*created, values, bytes);
}

/* The device arrays of a search, beyond those of its quantizer. */
typedef struct search_arrays {
  replicated_array *sketches;
  replicated_array *basis; /* NULL without a projection */
  replicated_array *parameters;
  replicated_array *workspaces;
  segments segments;
} search_arrays;

static centrik_status upload_sketches(arena *scratch, const dataset *dataset, projection projection,
                                      quantized_points centers, search_arrays *arrays) {
  quantized_points sketches;
  TRY(create_sketches(scratch, (int)max_int64(dataset->execution->job->thread_count, 1), projection,
                      centers, &sketches));
  TRY(upload_array(dataset, sketches.words, get_points_bytes(sketches), &arrays->sketches));
  return upload_array(dataset, projection.basis.words, get_points_bytes(projection.basis),
                      &arrays->basis);
}

/* Launches end together only if each has several segments for every work-group, which bounds
 * operations_per_row. */
static pass describe_pass(const pruned_search *search, const quantizer *quantizer,
                          const search_plan *plan, const search_arrays *arrays) {
  const device *device = get_shard(search->dataset)->device;
  int segment_rows = arrays->segments.max_row_count;
  double operations =
      plan->relative_cost * (double)(search->dataset->column_count + 8) * search->arrays.k / 2;
  double min_launch_rows =
      (double)MIN_SEGMENTS_PER_LAUNCH * segment_rows * device->work_group_count;
  return (pass){.kernel = KERNEL_FIND_NEIGHBORS_PRUNED,
                .defines = quantizer->defines,
                .operations_per_row = fmin(operations, device->operations_per_second *
                                                           MAX_LAUNCH_SECONDS / min_launch_rows),
                .cell_rows = segment_rows,
                .arguments = {NEIGHBOR_ARGUMENTS(&search->arrays),
                              ROWS_ARGUMENT("order", arrays->segments.order),
                              ROWS_ARGUMENT("segment_lengths", arrays->segments.lengths),
                              REPLICATED_ARGUMENT("origin", quantizer->origin),
                              REPLICATED_ARGUMENT("quantized_centers", quantizer->centers),
                              REPLICATED_ARGUMENT("quantized_scale", quantizer->center_scale),
                              REPLICATED_ARGUMENT("center_sketches", arrays->sketches),
                              REPLICATED_ARGUMENT("basis", arrays->basis),
                              REPLICATED_ARGUMENT("parameters", arrays->parameters),
                              REPLICATED_ARGUMENT("workspaces", arrays->workspaces)}};
}

/* Creates the arrays of `plan` and sets search->pass, unless they exceed the memory limit. */
static centrik_status apply_plan(arena *scratch, const quantizer *quantizer,
                                 quantized_points centers, const search_plan *plan,
                                 pruned_search *search, bool *is_ready) {
  const dataset *dataset = search->dataset;
  int component_count = plan->projection.basis.count;
  int sketch_pair_count = component_count ? component_count / 2 + 1 : centers.pair_count;
  search_parameters_t parameters = {.row_stride = (int)round_up(centers.pair_count, MAX_LANES),
                                    .sketch_stride = (int)round_up(sketch_pair_count, MAX_LANES),
                                    .sketch_pair_count = sketch_pair_count,
                                    .component_count = component_count,
                                    .basis_scale = plan->projection.scale,
                                    .row_scale = (float)quantizer->scale};
  int segment_rows = select_segment_rows(plan, parameters.row_stride);
  lay_out_workspace(&search->arrays, segment_rows, &parameters);
  const shard_descriptor *descriptor = &get_shard(dataset)->descriptor;
  int64_t workspace_bytes =
      parameters.layout.size * descriptor->work_group_count * (int64_t)sizeof(int32_t);
  size_t sketch_bytes = get_points_bytes(
      (quantized_points){.count = component_count ? centers.count : 0, sketch_pair_count});
  if (workspace_bytes > descriptor->max_buffer_bytes ||
      !has_free_bytes(dataset, workspace_bytes + (int64_t)sketch_bytes))
    return CENTRIK_OK;
  search_arrays arrays = {.sketches = quantizer->centers};
  if (component_count) TRY(upload_sketches(scratch, dataset, plan->projection, centers, &arrays));
  TRY(upload_array(dataset, &parameters, sizeof parameters, &arrays.parameters));
  TRY(replicated_create(dataset, (size_t)workspace_bytes, &arrays.workspaces));
  TRY(segments_create(dataset, &search->arrays, plan->pivot_count, segment_rows, &arrays.segments));
  search->pass = describe_pass(search, quantizer, plan, &arrays);
  *is_ready = true;
  return CENTRIK_OK;
}

static centrik_status init_search(arena *scratch, double max_relative_cost, pruned_search *search,
                                  bool *is_ready) {
  const dataset *dataset = search->dataset;
  quantizer *quantizer = NULL;
  search_plan plan;
  quantized_points centers = {.count = search->arrays.k,
                              .pair_count = (int)ceil_divide(dataset->column_count, 2)};
  if (!has_free_bytes(dataset, (int64_t)get_points_bytes(centers))) return CENTRIK_OK;
  TRY(quantizer_create_without_rows(dataset, centers.count, &quantizer));
  if (!quantizer) return CENTRIK_OK;
  TRY(quantize_centers(quantizer, search->arrays.centers, centers.count, NULL));
  TRY(quantized_points_create(scratch, centers.count, centers.pair_count, &centers));
  TRY(buffer_read(quantizer->centers->shards[dataset->shards.first], centers.words,
                  get_points_bytes(centers)));
  TRY(plan_search(scratch, quantizer, centers, search->arrays.list_length, &plan));
  if (!should_use_optimization(dataset, OPTIMIZATION_PRUNED_SEARCH,
                               plan.relative_cost <= max_relative_cost))
    return CENTRIK_OK;
  return apply_plan(scratch, quantizer, centers, &plan, search, is_ready);
}

centrik_status pruned_search_create(const dataset *dataset, const neighbor_arrays *arrays,
                                    double max_relative_cost, pruned_search **created) {
  pruned_search *search = NULL;
  arena scratch = {.error_state = dataset->arena->error_state};
  bool is_ready = false;
  ALLOCATE(dataset->arena, search, 1);
  *search = (pruned_search){.dataset = dataset, .arrays = *arrays};
  TRY_SCOPED(&scratch, init_search(&scratch, max_relative_cost, search, &is_ready));
  *created = is_ready ? search : NULL;
  return CENTRIK_OK;
}

typedef struct empty_list_scan {
  const pruned_search *search;
  bool *has_empty_list; /* by block index */
} empty_list_scan;

static void find_empty_list(void *user, const block *block, void *values) {
  const empty_list_scan *scan = user;
  const int32_t *labels = values;
  int64_t row = 0;
  while (row < block->row_count && labels[row * scan->search->arrays.list_length] >= 0) row++;
  scan->has_empty_list[block - scan->search->dataset->blocks] = row < block->row_count;
}

/* Skipping the complete blocks saves reading streamed rows, and often compiling the kernel. */
static centrik_status fill_empty_lists(const pruned_search *search) {
  const dataset *dataset = search->dataset;
  empty_list_scan scan = {.search = search};
  row_array local_labels = {dataset, .blocks = search->arrays.labels->blocks};
  ALLOCATE(dataset->arena, scan.has_empty_list, dataset->block_count);
  TRY(row_array_visit(&local_labels, ACCESS_READ, find_empty_list, &scan));
  pass pass = describe_exhaustive_pass(dataset, &search->arrays, false);
  pass.cell_rows = MAX_CHUNK_ROWS; /* so that the few pending rows share panels */
  FOR_EACH_LOCAL_BLOCK(dataset, i) {
    if (scan.has_empty_list[i]) TRY(run_block_pass(dataset, &pass, i));
  }
  return CENTRIK_OK;
}

centrik_status pruned_search_finish(const pruned_search *search) {
  TRY_SCOPED(search->dataset->arena, fill_empty_lists(search));
  return CENTRIK_OK;
}
