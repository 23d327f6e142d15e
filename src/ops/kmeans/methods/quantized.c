/* Assignment by the quantized prefilter, with row bounds (cl/kernels/kmeans/assign_quantized.cl)
 * or, for many centers, with row groups (assign_quantized_groups.cl). The two share one quantized
 * copy of the rows, which is rewritten whenever its order changes. */
#include "ops/common/cells.h"
#include "ops/common/quantizer.h"
#include "ops/kmeans/methods/row_bounds.h"
#include "ops/kmeans/methods/row_groups.h"

#define GAP_SIZE sizeof(uint16_t)

typedef struct quantized_state {
  quantizer *quantizer;
  int failure_count; /* see is_prefilter_effective */
  row_bounds bounds;
  bool has_rows_in_order; /* the quantized rows are written, in their original order */
  bool may_use_groups;
  bool uses_groups;
  row_groups groups;
} quantized_state;

static bool is_supported(const assignment *assignment) {
  return can_quantize(assignment->dataset, sizeof(float));
}

static double estimate_cost(const assignment *assignment) {
  const tuning *tuning = assignment->tuning;
  const dataset *dataset = assignment->dataset;
  int capacity = assignment->arrays->capacity;
  bool is_faster_than_low_dimensional =
      dataset->column_count > tuning->assignment_max_box_columns &&
      (!can_create_cells(dataset) || capacity >= tuning->assignment_min_quantized_centers);
  bool is_amortized =
      assignment->is_repeated || capacity >= tuning->assignment_min_conversion_centers;
  return is_large_assignment(assignment) && is_faster_than_low_dimensional && is_amortized
             ? 0.3
             : INFINITY;
}

static centrik_status create_state(const assignment *assignment, void **created) {
  const dataset *dataset = assignment->dataset;
  quantized_state *state = NULL;
  ALLOCATE(dataset->arena, state, 1);
  TRY(quantizer_create(dataset, assignment->arrays->capacity, &state->quantizer));
  *created = state->quantizer ? state : NULL;
  state->may_use_groups =
      assignment->is_repeated &&
      can_quantize(dataset, (size_t)get_row_group_bytes(assignment, GAP_SIZE)) &&
      should_use_optimization(dataset, OPTIMIZATION_ROW_GROUPS,
                              are_row_groups_profitable(assignment));
  return state->quantizer ? row_reals_create(dataset, 1, &state->bounds.gaps) : CENTRIK_OK;
}

/* Describes a pass with row bounds. Quantizes the rows in their original order if necessary. */
static centrik_status prepare_row_pass(quantized_state *state, const assignment *assignment,
                                       pass *result) {
  const assignment_arrays *arrays = assignment->arrays;
  if (!state->has_rows_in_order) TRY(quantize_rows(state->quantizer, NULL));
  state->has_rows_in_order = true;
  state->groups.is_formed = false;
  const replicated_array *decrements = row_bounds_begin_pass(&state->bounds, assignment);
  *result = (pass){.kernel = KERNEL_ASSIGN_QUANTIZED,
                   .expands_compact_rows = true,
                   .arguments = {ASSIGNMENT_ARGUMENTS(arrays, arrays->labels),
                                 QUANTIZED_ARGUMENTS(state->quantizer),
                                 ROWS_ARGUMENT("bound_gaps", state->bounds.gaps),
                                 REPLICATED_ARGUMENT("decrements", decrements)}};
  return CENTRIK_OK;
}

/* Describes a pass with row groups. Quantizes the rows in group order if the groups are new. */
static centrik_status prepare_group_pass(quantized_state *state, const assignment *assignment,
                                         pass *result) {
  const assignment_arrays *arrays = assignment->arrays;
  row_groups *groups = &state->groups;
  bool was_formed = false;
  if (!groups->order) TRY(row_groups_init(groups, assignment, GAP_SIZE));
  TRY(row_groups_update(groups, assignment, &was_formed));
  if (was_formed) TRY(quantize_rows(state->quantizer, groups->order));
  state->has_rows_in_order = state->bounds.are_valid = false;
  *result = (pass){.kernel = KERNEL_ASSIGN_QUANTIZED_GROUPS,
                   .expands_compact_rows = true,
                   .arguments = {ASSIGNMENT_ARGUMENTS(arrays, arrays->labels),
                                 QUANTIZED_ARGUMENTS(state->quantizer),
                                 REPLICATED_ARGUMENT("shifts", state->quantizer->scaled_shifts),
                                 ROWS_ARGUMENT("order", groups->order),
                                 ROWS_ARGUMENT("upper_bounds", groups->upper_bounds),
                                 ROWS_ARGUMENT("bound_gaps", groups->gaps),
                                 INT_ARGUMENT("gaps_per_group", groups->gaps_per_group)}};
  return CENTRIK_OK;
}

static centrik_status prepare_pass(void *opaque, const assignment *assignment, shard_pass *result) {
  quantized_state *state = opaque;
  const assignment_arrays *arrays = assignment->arrays;
  if (assignment->is_synchronized)
    state->uses_groups = state->may_use_groups && assignment->is_continuation;
  TRY(state->uses_groups ? prepare_group_pass(state, assignment, &result->pass)
                         : prepare_row_pass(state, assignment, &result->pass));
  result->pass.defines = state->quantizer->defines;
  result->pass.operations_per_row =
      (double)(assignment->dataset->column_count + 8) * (arrays->k + 16) / 2;
  return quantize_centers(state->quantizer, arrays->centers, arrays->k, arrays->shifts);
}

static bool is_effective(void *opaque, const assignment *assignment) {
  return is_prefilter_effective(assignment, &((quantized_state *)opaque)->failure_count);
}

const assignment_method quantized_method = {.optimization = OPTIMIZATION_QUANTIZATION,
                                            .is_supported = is_supported,
                                            .estimate_cost = estimate_cost,
                                            .create = create_state,
                                            .prepare = prepare_pass,
                                            .is_effective = is_effective};
