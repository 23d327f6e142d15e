/* Assignment by the half-precision prefilter on tensor cores, with row bounds:
 * cl/kernels/kmeans/assign_half.cl. */
#include "ops/common/half_operands.h"
#include "ops/kmeans/methods/row_bounds.h"

typedef struct tensor_core_state {
  half_operands *operands;
  row_bounds bounds;
  int failure_count; /* see is_prefilter_effective */
} tensor_core_state;

static bool is_supported(const assignment *assignment) {
  return can_use_half_operands(assignment->dataset, assignment->arrays->capacity);
}

static double estimate_cost(const assignment *assignment) {
  const tuning *tuning = assignment->tuning;
  int capacity = assignment->arrays->capacity;
  bool is_profitable =
      is_large_assignment(assignment) &&
      assignment->dataset->column_count >= tuning->assignment_min_dot_columns &&
      capacity >= (assignment->is_repeated ? tuning->assignment_min_dot_centers
                                           : tuning->assignment_min_conversion_centers);
  return is_profitable ? 0.15 : INFINITY;
}

static centrik_status create_state(const assignment *assignment, void **created) {
  tensor_core_state *state = NULL;
  ALLOCATE(assignment->dataset->arena, state, 1);
  TRY(half_operands_create(assignment->dataset, assignment->arrays->capacity, &state->operands));
  *created = state->operands ? state : NULL;
  return state->operands ? row_reals_create(assignment->dataset, 1, &state->bounds.gaps)
                         : CENTRIK_OK;
}

static centrik_status prepare_pass(void *opaque, const assignment *assignment, shard_pass *result) {
  tensor_core_state *state = opaque;
  const assignment_arrays *arrays = assignment->arrays;
  TRY(half_operands_update_centers(state->operands, arrays->centers, arrays->k));
  const replicated_array *decrements = row_bounds_begin_pass(&state->bounds, assignment);
  /* Counted as unpruned, because every row may turn out to be ambiguous. */
  result->pass = (pass){
      .kernel = KERNEL_ASSIGN_HALF,
      .variant = HALF_KERNEL_VARIANT,
      .defines = state->operands->defines,
      .operations_per_row = get_unpruned_operations(assignment->dataset, arrays->k),
      .arguments = {ASSIGNMENT_ARGUMENTS(arrays, arrays->labels), HALF_ARGUMENTS(state->operands),
                    ROWS_ARGUMENT("bound_gaps", state->bounds.gaps),
                    REPLICATED_ARGUMENT("decrements", decrements)}};
  return CENTRIK_OK;
}

static bool is_effective(void *opaque, const assignment *assignment) {
  return is_prefilter_effective(assignment, &((tensor_core_state *)opaque)->failure_count);
}

const assignment_method tensor_core_method = {.optimization = OPTIMIZATION_TENSOR_CORES,
                                              .is_supported = is_supported,
                                              .estimate_cost = estimate_cost,
                                              .create = create_state,
                                              .prepare = prepare_pass,
                                              .is_effective = is_effective};
