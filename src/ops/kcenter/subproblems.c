#include "ops/kcenter/subproblems.h"

#include "base/numbers.h"
#include "base/spatial/spatial_sort.h"
#include "data/exec/pass.h"
#include "ops/common/cells.h"
#include "ops/common/sparse_points.h"
#include "ops/kcenter/coverage_tuning.h"

#include <float.h>
#include <stdio.h>

/* task_t in cl/kernels/kcenter/solve_subproblems.cl. */
typedef struct task {
  int32_t offset; /* of its first row in the solver's arrays */
  int32_t row_count;
  int32_t max_selected_count;
  int32_t last_selected;
} task;

enum { NONE_SELECTED = -1 };

enum {
  MAX_BATCH_VALUES = 1 << 21,
  MIN_WORK_GROUP_ROWS = 4096,
  MIN_SORTED_ROWS = 512,
  MIN_SORTED_SELECTIONS = 64
};

/* The subproblems that are on the device together. */
typedef struct task_batch {
  int task_count;
  int64_t row_count; /* each subproblem is padded to a multiple of SUBPROBLEM_SLAB_ROWS */
  int max_row_count;
  int max_selected_count;
  bool is_sorted; /* spatially, within each subproblem */
} task_batch;

/* The arrays have the layout that cl/kernels/kcenter/solve_subproblems.cl describes. */
struct subproblem_solver {
  const dataset *dataset;
  int64_t capacity;
  task *tasks;
  double *values;
  int64_t *rows;
  double *distances;
  far_row *selected;
  double *points; /* of one subproblem, in row-major order */
  replicated_array *device_tasks;
  replicated_array *device_values;
  replicated_array *device_rows;
  replicated_array *device_distances;
  replicated_array *device_selected;
};

static const shard *get_task_shard(const dataset *dataset) {
  return &dataset->execution->shards[select_task_shard(dataset)];
}

/* A small capacity is reused by later batches, so it stays in the cache and needs no new pages.
 * Ranks exchange each batch, so their capacity must not depend on their own devices. */
int64_t select_subproblem_capacity(const dataset *dataset, int64_t subproblem_count) {
  const tuning *tuning = get_coverage_tuning(dataset);
  int64_t row_count = dataset->weights.positive_row_count;
  int64_t max_capacity = min_int64(MAX_BATCH_VALUES / dataset->column_count, 2 * row_count);
  if (dataset->execution->communicator) return max_capacity;
  int64_t task_count = (int64_t)tuning->subproblems_per_work_group *
                       get_task_shard(dataset)->descriptor.work_group_count;
  return min_int64(max_capacity, task_count * ceil_divide(row_count, subproblem_count));
}

int64_t select_capacity_for_datasets(const dataset *dataset, const subproblem *subproblems,
                                     int count) {
  int64_t total = 0;
  int64_t max_row_count = 0;
  for (int i = 0; i < count; i++) {
    int64_t row_count = round_up(subproblems[i].row_count, SUBPROBLEM_SLAB_ROWS);
    total += row_count;
    max_row_count = max_int64(max_row_count, row_count);
  }
  int work_group_count = get_task_shard(dataset)->descriptor.work_group_count;
  return min_int64(total, max_int64(max_row_count, MIN_WORK_GROUP_ROWS) * work_group_count);
}

centrik_status subproblem_solver_create(const dataset *dataset, int64_t capacity,
                                        subproblem_solver **created) {
  arena *arena = dataset->arena;
  subproblem_solver *solver = NULL;
  ALLOCATE(arena, solver, 1);
  capacity = round_up(capacity, SUBPROBLEM_SLAB_ROWS);
  *solver = (subproblem_solver){.dataset = dataset, .capacity = capacity};
  int64_t max_task_count = capacity / SUBPROBLEM_SLAB_ROWS;
  ALLOCATE(arena, solver->tasks, max_task_count);
  ALLOCATE(arena, solver->rows, capacity);
  ALLOCATE(arena, solver->distances, capacity);
  ALLOCATE(arena, solver->selected, capacity);
  TRY(replicated_create(dataset, (size_t)max_task_count * sizeof(task), &solver->device_tasks));
  if (dataset->has_site_points) {
    TRY(packed_sites_create(dataset, &solver->device_values));
  } else {
    ALLOCATE(arena, solver->values, capacity * dataset->column_count);
    ALLOCATE(arena, solver->points, capacity * dataset->column_count);
    TRY(replicated_reals_create(dataset, capacity * dataset->column_count, &solver->device_values));
  }
  TRY(replicated_create(dataset, (size_t)capacity * sizeof(int64_t), &solver->device_rows));
  TRY(replicated_reals_create(dataset, capacity, &solver->device_distances));
  *created = solver;
  return replicated_create(dataset, (size_t)capacity * sizeof(far_row), &solver->device_selected);
}

/* Copies solver->points to the column-major slabs at row `offset`. The last point pads its slab. */
static void transpose_points(subproblem_solver *solver, int row_count, int64_t offset) {
  int64_t column_count = solver->dataset->column_count;
  double *destination = solver->values + offset * column_count;
  for (int64_t first = 0; first < row_count; first += SUBPROBLEM_SLAB_ROWS) {
    const double *slab = solver->points + first * column_count;
    int64_t count = min_int64(row_count - first, SUBPROBLEM_SLAB_ROWS);
    for (int64_t j = 0; j < column_count; j++, destination += SUBPROBLEM_SLAB_ROWS) {
      for (int64_t i = 0; i < count; i++) destination[i] = slab[i * column_count + j];
      for (int64_t i = count; i < SUBPROBLEM_SLAB_ROWS; i++)
        destination[i] = destination[count - 1];
    }
  }
}

/* The points are fetched in one call, which is one exchange between ranks. */
static centrik_status load_listed_rows(subproblem_solver *solver, const subproblem *subproblem,
                                       int64_t offset) {
  for (int i = 0; i < subproblem->row_count; i++) {
    solver->rows[offset + i] = subproblem->rows[i].row;
    solver->distances[offset + i] = subproblem->rows[i].distance;
  }
  if (solver->dataset->has_site_points) return CENTRIK_OK;
  return dataset_fetch_points(solver->dataset, solver->rows + offset, subproblem->row_count,
                              solver->points);
}

/* Only first_row starts at an infinite distance, so it is the first selection. */
static centrik_status load_all_rows(subproblem_solver *solver, const subproblem *subproblem,
                                    int64_t offset, bool is_sorted) {
  const dataset *dataset = subproblem->dataset;
  const centrik_matrix *matrix = dataset->store->matrix;
  const transform *transform = &dataset->store->transform;
  int row_count = subproblem->row_count;
  int64_t value_count = row_count * dataset->column_count;
  spatial_sort sort = {(const float *)solver->points, dataset->column_count, row_count,
                       .column_count = (int)dataset->column_count,
                       .leaf_size = SUBPROBLEM_SLAB_ROWS / 2};
  if (is_sorted && is_zero_copy(matrix, transform)) {
    sort.points = matrix->values;
    sort.stride = matrix_get_stride(matrix);
  } else {
    TRY(convert_rows(dataset->execution->job, matrix, transform, 0, row_count,
                     (destination){.memory = (char *)solver->points}, &EMPTY_RANGE));
  }
  if (is_sorted) {
    ALLOCATE(solver->dataset->arena, sort.sorted, value_count);
    ALLOCATE(solver->dataset->arena, sort.original, row_count);
    TRY(sort_spatially(dataset->execution->job, &sort));
    widen_values(CENTRIK_FLOAT32, sort.sorted, value_count, solver->points);
  } else {
    widen_in_place(transform->precision, CENTRIK_FLOAT64, solver->points, value_count);
  }
  double max_finite = transform->precision == CENTRIK_FLOAT32 ? FLT_MAX : DBL_MAX;
  for (int i = 0; i < row_count; i++) {
    int64_t row = solver->rows[offset + i] = is_sorted ? sort.original[i] : i;
    solver->distances[offset + i] = row == subproblem->first_row ? INFINITY : max_finite;
  }
  return CENTRIK_OK;
}

/* Copies a subproblem to the host arrays at row `offset`. */
static centrik_status stage_subproblem(subproblem_solver *solver, const subproblem *subproblem,
                                       int64_t offset, bool is_sorted) {
  int row_count = subproblem->row_count;
  TRY_SCOPED(solver->dataset->arena, subproblem->dataset
                                         ? load_all_rows(solver, subproblem, offset, is_sorted)
                                         : load_listed_rows(solver, subproblem, offset));
  for (int64_t i = row_count; i < round_up(row_count, SUBPROBLEM_SLAB_ROWS); i++) {
    solver->rows[offset + i] = 0;
    solver->distances[offset + i] = -1;
  }
  if (!solver->dataset->has_site_points) transpose_points(solver, row_count, offset);
  return CENTRIK_OK;
}

/* Returns whether the kernel should prune by bounding boxes, which needs sorted rows. */
static bool should_sort(const dataset *dataset, const subproblem *subproblem) {
  bool is_profitable =
      subproblem->row_count >= MIN_SORTED_ROWS &&
      subproblem->max_selected_count >= MIN_SORTED_SELECTIONS &&
      dataset->column_count <= get_coverage_tuning(dataset)->coverage_max_box_columns;
  return subproblem->dataset && can_create_cells(dataset) && has_only_cpu_variants(dataset) &&
         dataset->metric->operator_id <= OPERATOR_LINF &&
         should_use_optimization(dataset, OPTIMIZATION_BOXES, is_profitable);
}

/* Queues the upload of the longest prefix of `subproblems` that fits the solver's capacity. */
static centrik_status upload_batch(subproblem_solver *solver, const subproblem *subproblems,
                                   int64_t count, task_batch *batch) {
  *batch = (task_batch){.is_sorted = should_sort(solver->dataset, subproblems)};
  for (const subproblem *next = subproblems;
       next < subproblems + count && batch->row_count + next->row_count <= solver->capacity;
       next++) {
    solver->tasks[batch->task_count++] =
        (task){(int32_t)batch->row_count, next->row_count, next->max_selected_count, NONE_SELECTED};
    TRY(stage_subproblem(solver, next, batch->row_count, batch->is_sorted));
    batch->row_count += round_up(next->row_count, SUBPROBLEM_SLAB_ROWS);
    batch->max_row_count = (int)max_int64(batch->max_row_count, next->row_count);
    batch->max_selected_count = (int)max_int64(batch->max_selected_count, next->max_selected_count);
  }
  TRY(replicated_write(solver->device_tasks, solver->tasks,
                       (size_t)batch->task_count * sizeof(task)));
  TRY(solver->dataset->has_site_points
          ? packed_sites_write(solver->device_values,
                               (centrik_row_list){solver->rows, batch->row_count})
          : replicated_reals_write(solver->device_values, solver->values,
                                   batch->row_count * solver->dataset->column_count));
  TRY(replicated_write(solver->device_rows, solver->rows,
                       (size_t)batch->row_count * sizeof(int64_t)));
  return replicated_reals_write(solver->device_distances, solver->distances, batch->row_count);
}

/* Returns how many selections in each task take about MAX_LAUNCH_SECONDS; at least 1. A task runs
 * on one work-group, so the largest takes as long as if every work-group had one of its size. */
static int get_selections_per_launch(const dataset *dataset, const device *device,
                                     task_batch batch) {
  int64_t row_count =
      max_int64(batch.row_count, (int64_t)batch.max_row_count * device->work_group_count);
  double operations = (double)row_count * (double)(dataset->column_count + 4);
  double selection_count = device->operations_per_second * MAX_LAUNCH_SECONDS / operations;
  return (int)fmax(fmin(selection_count, batch.max_selected_count), 1);
}

/* Queues the launches that solve the uploaded batch. Each resumes from the distances and
 * task.last_selected that the previous one left on the device. The host stays at most two launches
 * ahead, so that it can cancel, and never lets the queue run empty. */
static centrik_status launch_batch(const subproblem_solver *solver, task_batch batch,
                                   bool has_datasets, far_row threshold) {
  const dataset *dataset = solver->dataset;
  if (!is_local_shard(dataset, select_task_shard(dataset))) return CENTRIK_OK;
  device *device = get_task_shard(dataset)->device;
  int selections_per_launch = get_selections_per_launch(dataset, device, batch);
  char box_defines[48];
  (void)snprintf(box_defines, sizeof box_defines, "-DUSES_BOXES=1 -DCOLUMNS=%d",
                 (int)dataset->column_count);
  /* Data sets of their own may together be far larger than the solver's. */
  double operations_per_row = has_datasets
                                  ? (double)batch.row_count / (double)dataset->row_count *
                                        selections_per_launch * (double)(dataset->column_count + 4)
                                  : 1;
  for (int first = 0; first < batch.max_selected_count; first += selections_per_launch) {
    if (first > 0) {
      TRY(device_wait_for_previous_marker(device));
      TRY(job_poll(dataset->execution->job));
    }
    TRY(run_tasks(dataset,
                  &(pass){.kernel = KERNEL_SOLVE_SUBPROBLEMS,
                          .defines = batch.is_sorted ? box_defines : NULL,
                          .operations_per_row = operations_per_row,
                          .arguments = {REPLICATED_ARGUMENT("tasks", solver->device_tasks),
                                        REPLICATED_ARGUMENT("values", solver->device_values),
                                        REPLICATED_ARGUMENT("rows", solver->device_rows),
                                        REPLICATED_ARGUMENT("distances", solver->device_distances),
                                        REAL_ARGUMENT("threshold_distance", threshold.distance),
                                        LONG_ARGUMENT("threshold_row", threshold.row),
                                        INT_ARGUMENT("first_selection", first),
                                        INT_ARGUMENT("selection_count", selections_per_launch),
                                        REPLICATED_ARGUMENT("selected", solver->device_selected)}},
                  batch.task_count));
  }
  return CENTRIK_OK;
}

static centrik_status download_batch(const subproblem_solver *solver, task_batch batch,
                                     subproblem *subproblems) {
  TRY(replicated_read(solver->device_selected, select_task_shard(solver->dataset), solver->selected,
                      (size_t)batch.row_count * sizeof(far_row)));
  for (int i = 0; i < batch.task_count; i++) {
    subproblem *subproblem = &subproblems[i];
    const far_row *selected = solver->selected + solver->tasks[i].offset;
    int count = 0;
    for (; count < subproblem->max_selected_count && selected[count].row >= 0; count++)
      subproblem->selected[count] = selected[count];
    convert_device_far_rows(solver->dataset, subproblem->selected, count);
    subproblem->selected_count = count;
  }
  return CENTRIK_OK;
}

centrik_status solve_subproblems(subproblem_solver *solver, subproblem *subproblems, int64_t count,
                                 far_row threshold) {
  task_batch batch = {0};
  for (int64_t first = 0; first < count; first += batch.task_count) {
    TRY(upload_batch(solver, subproblems + first, count - first, &batch));
    TRY(launch_batch(solver, batch, subproblems->dataset != NULL, threshold));
    TRY(download_batch(solver, batch, subproblems + first));
    TRY(job_poll(solver->dataset->execution->job));
  }
  return CENTRIK_OK;
}
