/* Assignment by the distance tile, with or without the dot-product prefilter, and with row bounds:
 * cl/kernels/kmeans/assign_tiled.cl. */
#include "ops/common/dot_operands.h"
#include "ops/kmeans/methods/row_bounds.h"

typedef struct tiled_state {
  row_bounds bounds;
  replicated_array *operands; /* of the prefilter, or NULL */
} tiled_state;

static bool is_always_supported(const assignment *assignment) {
  (void)assignment;
  return true;
}

static double estimate_tiled_cost(const assignment *assignment) {
  (void)assignment;
  return 1;
}

static bool is_prefilter_supported(const assignment *assignment) {
  return is_squared_euclidean(assignment->dataset->metric);
}

static double estimate_prefilter_cost(const assignment *assignment) {
  const tuning *tuning = assignment->tuning;
  bool is_profitable = is_large_assignment(assignment) &&
                       assignment->dataset->column_count >= tuning->assignment_min_dot_columns &&
                       assignment->arrays->capacity >= tuning->assignment_min_dot_centers;
  return is_profitable ? 0.6 : INFINITY;
}

static centrik_status create_tiled_state(const assignment *assignment, void **created) {
  const dataset *dataset = assignment->dataset;
  tiled_state *state = NULL;
  ALLOCATE(dataset->arena, state, 1);
  *created = state;
  if (!assignment->is_repeated) return CENTRIK_OK;
  return row_bounds_init(&state->bounds, dataset, assignment->arrays->capacity);
}

static centrik_status create_prefilter_state(const assignment *assignment, void **created) {
  TRY(create_tiled_state(assignment, created));
  tiled_state *state = *created;
  return dot_operands_create(assignment->dataset, assignment->arrays->capacity, &state->operands);
}

static void describe_pass(const dataset *dataset, const assignment_arrays *arrays,
                          const tiled_state *state, const replicated_array *decrements,
                          pass *result) {
  *result = (pass){.kernel = KERNEL_ASSIGN_TILED,
                   .expands_compact_rows = true,
                   .defines = state->operands ? "-DUSES_PREFILTER=1" : "-DUSES_PREFILTER=0",
                   .operations_per_row = get_unpruned_operations(dataset, arrays->k),
                   .arguments = {ASSIGNMENT_ARGUMENTS(arrays, arrays->labels),
                                 REPLICATED_ARGUMENT("prefilter_values", state->operands),
                                 ROWS_ARGUMENT("bound_gaps", state->bounds.gaps),
                                 REPLICATED_ARGUMENT("decrements", decrements)}};
}

void describe_tiled_pass(const dataset *dataset, const assignment_arrays *arrays, pass *result) {
  describe_pass(dataset, arrays, &(tiled_state){0}, NULL, result);
}

static centrik_status prepare_pass(void *opaque, const assignment *assignment, shard_pass *result) {
  tiled_state *state = opaque;
  const assignment_arrays *arrays = assignment->arrays;
  describe_pass(assignment->dataset, arrays, state,
                row_bounds_begin_pass(&state->bounds, assignment), &result->pass);
  return state->operands ? dot_operands_update(state->operands, arrays->centers, arrays->k)
                         : CENTRIK_OK;
}

const assignment_method tiled_method = {.is_supported = is_always_supported,
                                        .estimate_cost = estimate_tiled_cost,
                                        .create = create_tiled_state,
                                        .prepare = prepare_pass};

const assignment_method dot_prefilter_method = {.optimization = OPTIMIZATION_DOT_PREFILTER,
                                                .is_supported = is_prefilter_supported,
                                                .estimate_cost = estimate_prefilter_cost,
                                                .create = create_prefilter_state,
                                                .prepare = prepare_pass};
