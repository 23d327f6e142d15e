/* Assignment by row groups on canonical distances: cl/kernels/kmeans/assign_row_groups.cl. */
#include "ops/kmeans/methods/row_groups.h"

/* Centers move far in the first assignments, so is_effective is true for this many. */
enum { WARMUP_ASSIGNMENTS = 6 };

enum { GPU_TILE_POINTS = 8 };

typedef struct grouped_state {
  row_groups groups;
  int assignment_count;
} grouped_state;

static bool is_supported(const assignment *assignment) {
  const dataset *dataset = assignment->dataset;
  return assignment->is_continuation && dataset->store->transform.precision == CENTRIK_FLOAT32 &&
         is_squared_euclidean(dataset->metric) &&
         dataset_has_local_capacity(dataset, 0, get_row_group_bytes(assignment, sizeof(float)));
}

/* The CPU variant has row groups within quantized_method. */
static double estimate_cost(const assignment *assignment) {
  bool is_profitable = assignment->shard->variant.group_size > 1 &&
                       is_large_assignment(assignment) && are_row_groups_profitable(assignment);
  return is_profitable ? 0.25 : INFINITY;
}

static centrik_status create_state(const assignment *assignment, void **created) {
  grouped_state *state = NULL;
  ALLOCATE(assignment->dataset->arena, state, 1);
  *created = state;
  return row_groups_init(&state->groups, assignment, sizeof(float));
}

static centrik_status prepare_pass(void *opaque, const assignment *assignment, shard_pass *result) {
  row_groups *groups = &((grouped_state *)opaque)->groups;
  const assignment_arrays *arrays = assignment->arrays;
  TRY(row_groups_update(groups, assignment, &(bool){false}));
  /* A group has few candidates, and Intel's compiler would keep a wider tile in memory. */
  kernel_variant variant = assignment->shard->variant;
  if (variant.group_size > 1) variant.points = GPU_TILE_POINTS;
  result->pass =
      (pass){.kernel = KERNEL_ASSIGN_ROW_GROUPS,
             .expands_compact_rows = true,
             .variant = variant,
             .operations_per_row = get_unpruned_operations(assignment->dataset, arrays->k),
             .arguments = {ASSIGNMENT_ARGUMENTS(arrays, arrays->labels),
                           REPLICATED_ARGUMENT("shifts", arrays->shifts),
                           ROWS_ARGUMENT("order", groups->order),
                           ROWS_ARGUMENT("upper_bounds", groups->upper_bounds),
                           ROWS_ARGUMENT("bound_gaps", groups->gaps),
                           INT_ARGUMENT("gaps_per_group", groups->gaps_per_group)}};
  return CENTRIK_OK;
}

/* A canonical distance costs two dot products, so groups must prune half of the centers. */
static bool is_effective(void *opaque, const assignment *assignment) {
  grouped_state *state = opaque;
  const assignment_statistics *statistics = &assignment->statistics;
  state->assignment_count += statistics->assignment_count;
  bool is_pruning = statistics->full_passes <= 0.5 * statistics->assignment_count;
  return should_use_optimization(assignment->dataset, OPTIMIZATION_ROW_GROUPS,
                                 is_pruning || state->assignment_count < WARMUP_ASSIGNMENTS);
}

const assignment_method row_group_method = {.optimization = OPTIMIZATION_ROW_GROUPS,
                                            .is_supported = is_supported,
                                            .estimate_cost = estimate_cost,
                                            .create = create_state,
                                            .prepare = prepare_pass,
                                            .is_effective = is_effective};
