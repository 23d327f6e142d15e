#include "ops/kmeans/assigner.h"

#include "base/numbers.h"

/* On equal costs, as among the methods that a policy forces, the last one is selected. */
static const assignment_method *const methods[] = {
    &tiled_method,     &dot_prefilter_method,   &tensor_core_method, &row_group_method,
    &quantized_method, &low_dimensional_method, &box_method,         &box_tree_method,
    &pruned_method,    &uploaded_label_method};

typedef struct shard_assigner {
  assignment assignment;
  dataset view;
  arena arena; /* of the method in use */
  void *method_state;
  bool is_rejected[COUNT_OF(methods)];
  int method_index;
  int64_t row_count;
  shard_state_t last_state;
  double unpruned_fraction; /* of the distances, in the last assignments */
} shard_assigner;

struct assigner {
  const dataset *dataset;
  shard_assigner *shards; /* the local ones */
  shard_pass *passes;     /* their last passes */
  int shard_count;
};

static void release_method(void *resource) {
  shard_assigner *shard = resource;
  arena_rewind(&shard->arena, NULL);
  shard->assignment.method = NULL;
}

centrik_status assigner_create(const dataset *dataset, const assignment_arrays *arrays,
                               assigner **created) {
  assigner *assigner = NULL;
  ALLOCATE(dataset->arena, assigner, 1);
  assigner->dataset = dataset;
  assigner->shard_count = dataset->shards.end - dataset->shards.first;
  ALLOCATE(dataset->arena, assigner->shards, assigner->shard_count);
  ALLOCATE(dataset->arena, assigner->passes, assigner->shard_count);
  FOR_EACH_LOCAL_SHARD(dataset, i) {
    shard_assigner *shard = &assigner->shards[i - dataset->shards.first];
    shard->arena.error_state = dataset->arena->error_state;
    shard->view = dataset_view_shard(dataset, i, &shard->arena);
    shard->unpruned_fraction = 1;
    shard->assignment = (assignment){.dataset = &shard->view,
                                     .shard = &dataset->execution->shards[i],
                                     .tuning = get_tuning(dataset->execution->shards[i].variant),
                                     .arrays = arrays,
                                     .is_repeated = arrays->state != NULL,
                                     .is_synchronized = true};
    shard->row_count = dataset_count_local_rows(&shard->view);
    TRY(arena_defer(dataset->arena, release_method, shard));
  }
  *created = assigner;
  return CENTRIK_OK;
}

/* Returns the index in `methods` of the lowest estimated cost, among those that are supported,
 * allowed by the policy and not rejected. methods[0] is always eligible. */
static int select_method(const shard_assigner *shard) {
  optimization_policy policy = shard->view.execution->optimizations;
  int best_index = 0;
  double min_cost = methods[0]->estimate_cost(&shard->assignment);
  for (int i = 1; i < COUNT_OF(methods); i++) {
    const assignment_method *method = methods[i];
    if (shard->is_rejected[i] || policy.never & method->optimization ||
        !method->is_supported(&shard->assignment))
      continue;
    double cost =
        policy.always & method->optimization ? 0 : method->estimate_cost(&shard->assignment);
    if (cost > min_cost) continue;
    min_cost = cost;
    best_index = i;
  }
  return best_index;
}

static centrik_status export_shard_labels(const shard_assigner *shard) {
  const assignment_method *method = shard->assignment.method;
  if (!method || !method->export_labels) return CENTRIK_OK;
  return method->export_labels(shard->method_state, &shard->assignment);
}

/* Replaces the shard's method if it is ineffective or another is cheaper. */
static centrik_status review_method(shard_assigner *shard) {
  assignment *assignment = &shard->assignment;
  const assignment_method *current = assignment->method;
  if (current && current->is_effective && !current->is_effective(shard->method_state, assignment))
    shard->is_rejected[shard->method_index] = true;
  for (int index = 0; methods[index = select_method(shard)] != assignment->method;) {
    TRY(export_shard_labels(shard));
    release_method(shard);
    TRY(methods[index]->create(assignment, &shard->method_state));
    shard->is_rejected[index] = !shard->method_state;
    shard->method_index = index;
    if (shard->method_state) assignment->method = methods[index];
  }
  return CENTRIK_OK;
}

centrik_status assigner_queue(assigner *assigner) {
  for (int i = 0; i < assigner->shard_count; i++) {
    shard_assigner *shard = &assigner->shards[i];
    assignment *assignment = &shard->assignment;
    if (assignment->is_synchronized) TRY(review_method(shard));
    assigner->passes[i].dataset = &shard->view;
    TRY(assignment->method->prepare(shard->method_state, assignment, &assigner->passes[i]));
    assignment->spent_operations += get_unpruned_operations(&shard->view, assignment->arrays->k);
    assignment->has_labels = assignment->is_continuation = true;
    assignment->is_synchronized = false;
    assignment->statistics = (assignment_statistics){0};
  }
  return run_shard_passes(assigner->passes, assigner->shard_count);
}

void assigner_record_shard_state(assigner *assigner, int shard_index, const shard_state_t *state) {
  shard_assigner *shard = &assigner->shards[shard_index - assigner->dataset->shards.first];
  double per_row[COUNTER_COUNT];
  for (int i = 0; i < COUNTER_COUNT; i++) {
    per_row[i] = (double)(state->counters[i] - shard->last_state.counters[i]) /
                 (double)max_int64(shard->row_count, 1);
  }
  assignment_statistics statistics = {
      .assignment_count = (int)(state->assignment_count - shard->last_state.assignment_count),
      .moves = per_row[COUNTER_MOVES],
      .full_passes = per_row[COUNTER_DISTANCES] / shard->assignment.arrays->k,
      .ambiguous_rows = per_row[COUNTER_AMBIGUOUS_ROWS]};
  shard->unpruned_fraction = statistics.full_passes / fmax(statistics.assignment_count, 1);
  shard->assignment.statistics = statistics;
  shard->assignment.is_synchronized = true;
  shard->last_state = *state;
}

void assigner_restart(assigner *assigner) {
  for (int i = 0; i < assigner->shard_count; i++) {
    assigner->shards[i].assignment.is_continuation = false;
    assigner->shards[i].unpruned_fraction = 1;
  }
}

void assigner_mark_rows_labelled(assigner *assigner) {
  for (int i = 0; i < assigner->shard_count; i++) assigner->shards[i].assignment.has_labels = true;
}

bool assigner_needs_early_review(const assigner *assigner) {
  const assignment *assignment = &assigner->shards[0].assignment;
  bool may_group_rows =
      is_large_assignment(assignment) ||
      assigner->dataset->execution->optimizations.always & OPTIMIZATION_ROW_GROUPS;
  return (may_group_rows || assignment->arrays->known_labels) && !assignment->is_continuation;
}

double assigner_estimate_seconds(const assigner *assigner) {
  double seconds = 0;
  for (int i = 0; i < assigner->shard_count; i++) {
    const shard_assigner *shard = &assigner->shards[i];
    double operations = (double)shard->row_count * assigner->passes[i].pass.operations_per_row *
                        shard->unpruned_fraction;
    seconds = fmax(seconds, operations / shard->assignment.shard->device->operations_per_second);
  }
  return seconds;
}

centrik_status assigner_export_labels(const assigner *assigner) {
  for (int i = 0; i < assigner->shard_count; i++) TRY(export_shard_labels(&assigner->shards[i]));
  return CENTRIK_OK;
}

void assigner_close(assigner *assigner) {
  for (int i = 0; i < assigner->shard_count; i++) release_method(&assigner->shards[i]);
}
