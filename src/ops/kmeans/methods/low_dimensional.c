/* Assignment for a few columns, on the rows as they are or on spatially sorted cells:
 * cl/kernels/kmeans/assign_low_dimensional.cl and assign_by_box_tree.cl. */
#include "base/numbers.h"
#include "kmeans/box_tree_layout.h"
#include "ops/common/cells.h"
#include "ops/kmeans/method.h"

#include <stdio.h>

/* The number of further assignments that a repeated one is assumed to have. */
enum { EXPECTED_ASSIGNMENTS = 4 };

/* With more columns, the quantized prefilter is as fast as the tree or faster. */
enum { MAX_TREE_COLUMNS = 5 };

/* Cells of KMEANS_CELL_ROWS prune well only if a cluster spans many of them. */
enum { MIN_TREE_CENTERS = 16, MIN_PROFITABLE_TREE_CENTERS = 64, MAX_TREE_ROWS_PER_CENTER = 1024 };

typedef struct low_dimensional_state {
  char defines[32];
  cells *cells;     /* NULL unless the rows are sorted; so are the next two */
  row_array *boxes; /* NULL with a tree */
  row_array *sorted_labels;
  row_array *nodes; /* NULL without a tree; so are the next two */
  row_array *leaves;
  replicated_array *tree_scratch;
  bool has_tree;
} low_dimensional_state;

static bool is_supported(const assignment *assignment) {
  return can_create_cells(assignment->dataset) && is_squared_euclidean(assignment->dataset->metric);
}

static double estimate_unsorted_cost(const assignment *assignment) {
  return is_large_assignment(assignment) ? 0.75 : INFINITY;
}

/* Rows are sorted once the cumulative cost of unpruned passes exceeds the cost of the sort. */
static double estimate_box_cost(const assignment *assignment) {
  const tuning *tuning = assignment->tuning;
  int k = assignment->arrays->k;
  bool has_tight_boxes = assignment->dataset->column_count <= tuning->assignment_max_box_columns;
  double unpruned_operations =
      assignment->spent_operations + get_unpruned_operations(assignment->dataset, k) *
                                         (assignment->is_repeated ? EXPECTED_ASSIGNMENTS : 1);
  bool is_profitable = k >= (has_tight_boxes ? tuning->assignment_min_box_centers
                                             : tuning->assignment_min_loose_box_centers) &&
                       is_large_assignment(assignment) &&
                       unpruned_operations >= tuning->spatial_sort_operations;
  bool is_sorted = assignment->method == &box_method || assignment->method == &box_tree_method;
  if (!is_profitable && !is_sorted) return INFINITY;
  return has_tight_boxes ? 0.1 : 0.5;
}

static centrik_status create_unsorted_state(const assignment *assignment, void **created) {
  low_dimensional_state *state = NULL;
  ALLOCATE(assignment->dataset->arena, state, 1);
  (void)snprintf(state->defines, sizeof state->defines, "-DCOLUMNS=%d",
                 (int)assignment->dataset->column_count);
  *created = state;
  return CENTRIK_OK;
}

/* leaf_rows is 0 without a tree. */
static centrik_status create_sorted_state(const assignment *assignment, int leaf_rows,
                                          void **created) {
  const dataset *dataset = assignment->dataset;
  TRY(create_unsorted_state(assignment, created));
  low_dimensional_state *state = *created;
  TRY(cells_create_bisected(dataset, leaf_rows, &state->cells));
  TRY(row_array_create(dataset, sizeof(int32_t), &state->sorted_labels));
  if (!assignment->has_labels) return row_ints_fill(state->sorted_labels, -1);
  return cells_reorder(state->cells, assignment->arrays->labels, state->sorted_labels,
                       TO_CELL_ORDER);
}

static centrik_status create_box_state(const assignment *assignment, void **created) {
  TRY(create_sorted_state(assignment, 0, created));
  low_dimensional_state *state = *created;
  return cells_compute_boxes(state->cells, KMEANS_CELL_ROWS, &state->boxes);
}

static int64_t get_tree_scratch_bytes(const assignment *assignment) {
  return (int64_t)assignment->shard->descriptor.work_group_count * TREE_LIST_COUNT *
         (1 + assignment->dataset->column_count) *
         get_tree_list_stride(assignment->arrays->capacity) * (int64_t)sizeof(int32_t);
}

/* The tree takes two copies of the rows, and less than a third copy for its nodes. */
static bool is_tree_supported(const assignment *assignment) {
  const dataset *dataset = assignment->dataset;
  int64_t row_bytes =
      (3 * dataset->column_count + 2) * (int64_t)sizeof(float) +
      get_tree_scratch_bytes(assignment) / max_int64(dataset_count_local_rows(dataset), 1);
  return is_supported(assignment) && assignment->shard->variant.group_size == 1 &&
         assignment->arrays->capacity >= MIN_TREE_CENTERS &&
         !shard_is_streamed(assignment->shard) && dataset_has_local_capacity(dataset, 0, row_bytes);
}

static double estimate_tree_cost(const assignment *assignment) {
  int64_t capacity = assignment->arrays->capacity;
  bool has_small_clusters =
      capacity >= MIN_PROFITABLE_TREE_CENTERS &&
      dataset_count_local_rows(assignment->dataset) <= capacity * MAX_TREE_ROWS_PER_CENTER;
  bool has_few_columns = assignment->dataset->column_count <= MAX_TREE_COLUMNS;
  return has_small_clusters && has_few_columns ? estimate_box_cost(assignment) / 2 : INFINITY;
}

static centrik_status create_tree_state(const assignment *assignment, void **created) {
  const dataset *dataset = assignment->dataset;
  TRY(create_sorted_state(assignment, TREE_LEAF_ROWS, created));
  low_dimensional_state *state = *created;
  TRY(row_groups_create(dataset, get_node_rows(TREE_LEVELS - 1),
                        SUBTREE_NODES * sizeof(float) *
                            (size_t)get_node_words((int)dataset->column_count),
                        &state->nodes));
  TRY(row_groups_create(dataset, TREE_LEAF_ROWS,
                        TREE_LEAF_ROWS * (size_t)dataset->column_count * sizeof(float),
                        &state->leaves));
  return replicated_create(dataset, (size_t)get_tree_scratch_bytes(assignment),
                           &state->tree_scratch);
}

static centrik_status prepare_tree_pass(void *opaque, const assignment *assignment,
                                        shard_pass *result) {
  low_dimensional_state *state = opaque;
  const assignment_arrays *arrays = assignment->arrays;
  kernel_variant variant = assignment->shard->variant;
  variant.vectors = TREE_LEAF_ROWS / variant.lanes;
  result->dataset = &state->cells->sorted;
  result->pass = (pass){
      .kernel = KERNEL_ASSIGN_BY_BOX_TREE,
      .defines = state->defines,
      .variant = variant,
      .operations_per_row = get_unpruned_operations(assignment->dataset, arrays->k / 64 + 16),
      .cell_rows = get_node_rows(TREE_LEVELS),
      .arguments = {ASSIGNMENT_ARGUMENTS(arrays, state->sorted_labels),
                    ROWS_ARGUMENT("nodes", state->nodes), ROWS_ARGUMENT("leaves", state->leaves),
                    INT_ARGUMENT("has_tree", state->has_tree),
                    INT_ARGUMENT("has_near_labels", assignment->is_continuation),
                    REPLICATED_ARGUMENT("tree_scratch", state->tree_scratch)}};
  state->has_tree = true;
  return CENTRIK_OK;
}

static centrik_status prepare_pass(void *opaque, const assignment *assignment, shard_pass *result) {
  const low_dimensional_state *state = opaque;
  const assignment_arrays *arrays = assignment->arrays;
  if (state->cells) result->dataset = &state->cells->sorted;
  int compared_count = state->cells ? arrays->k / 16 + 8 : arrays->k;
  result->pass =
      (pass){.kernel = KERNEL_ASSIGN_LOW_DIMENSIONAL,
             .defines = state->defines,
             .operations_per_row = get_unpruned_operations(assignment->dataset, compared_count),
             .cell_rows = KMEANS_CELL_ROWS,
             .arguments = {
                 ASSIGNMENT_ARGUMENTS(arrays, state->cells ? state->sorted_labels : arrays->labels),
                 ROWS_ARGUMENT("boxes", state->boxes)}};
  return CENTRIK_OK;
}

static centrik_status export_sorted_labels(void *opaque, const assignment *assignment) {
  const low_dimensional_state *state = opaque;
  return cells_reorder(state->cells, state->sorted_labels, assignment->arrays->labels,
                       TO_ROW_ORDER);
}

const assignment_method low_dimensional_method = {.optimization = OPTIMIZATION_LOW_DIMENSIONAL,
                                                  .is_supported = is_supported,
                                                  .estimate_cost = estimate_unsorted_cost,
                                                  .create = create_unsorted_state,
                                                  .prepare = prepare_pass};

const assignment_method box_method = {.optimization = OPTIMIZATION_BOXES,
                                      .is_supported = is_supported,
                                      .estimate_cost = estimate_box_cost,
                                      .create = create_box_state,
                                      .prepare = prepare_pass,
                                      .export_labels = export_sorted_labels};

const assignment_method box_tree_method = {.optimization = OPTIMIZATION_BOXES,
                                           .is_supported = is_tree_supported,
                                           .estimate_cost = estimate_tree_cost,
                                           .create = create_tree_state,
                                           .prepare = prepare_tree_pass,
                                           .export_labels = export_sorted_labels};
