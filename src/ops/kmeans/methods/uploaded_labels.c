/* The first assignment, if ops/kmeans/upload_assignment.h has already found its labels:
 * cl/kernels/kmeans/assign_known_labels.cl. */
#include "ops/kmeans/method.h"

static bool is_supported(const assignment *assignment) {
  return assignment->arrays->known_labels && !assignment->has_labels;
}

static double estimate_cost(const assignment *assignment) {
  (void)assignment;
  return 0;
}

static centrik_status create_state(const assignment *assignment, void **created) {
  *created = assignment->arrays->known_labels;
  return CENTRIK_OK;
}

static centrik_status prepare_pass(void *known_labels, const assignment *assignment,
                                   shard_pass *result) {
  result->pass =
      (pass){.kernel = KERNEL_ASSIGN_KNOWN_LABELS,
             .operations_per_row = (double)(assignment->dataset->column_count + 16) * 16,
             .arguments = {ASSIGNMENT_ARGUMENTS(assignment->arrays, assignment->arrays->labels),
                           ROWS_ARGUMENT("known_labels", known_labels)}};
  return CENTRIK_OK;
}

const assignment_method uploaded_label_method = {.optimization = OPTIMIZATION_UPLOAD_OVERLAP,
                                                 .is_supported = is_supported,
                                                 .estimate_cost = estimate_cost,
                                                 .create = create_state,
                                                 .prepare = prepare_pass};
