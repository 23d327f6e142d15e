/* The interface of an assignment method: one way to label a shard's rows with their nearest centers
 * and to update the cluster sums. All methods give the same labels. assigner.c lists them. */
#ifndef CENTRIK_OPS_KMEANS_METHOD_H
#define CENTRIK_OPS_KMEANS_METHOD_H

#include "data/exec/pass.h"
#include "kmeans/iteration_state.h"
#include "ops/common/tuning.h"

/* The arrays of a partition that an assignment reads and writes, on all shards. */
typedef struct assignment_arrays {
  int capacity; /* the largest k */
  int k;
  replicated_array *centers;
  replicated_array *center_table; /* for sparse rows, which the tile reads in place of `centers` */
  row_array *labels;
  accumulator *sums;
  limb_format format;
  row_array *known_labels; /* the outcome of the first assignment, or NULL */
  /* These three are NULL if there is only one assignment. See cl/kmeans/iteration_state.h. */
  replicated_array *state;
  replicated_array *shifts;     /* upper bound on each center's move since the last assignment */
  replicated_array *decrements; /* of a row's bound gap, by label */
} assignment_arrays;

/* What a shard's assignments did between the last two waits: totals, divided by its row count. */
typedef struct assignment_statistics {
  int assignment_count;
  double moves;          /* label changes */
  double full_passes;    /* distances, in passes over all k centers */
  double ambiguous_rows; /* work that a prefilter left, in such passes */
} assignment_statistics;

/* One shard's part of an assignment. */
typedef struct assignment {
  const dataset *dataset; /* a view of the shard, whose arena lasts as long as the method's state */
  const shard *shard;
  const tuning *tuning;
  const assignment_arrays *arrays;
  const struct assignment_method *method; /* in use, or NULL */
  bool is_repeated;                       /* more assignments will follow */
  bool has_labels;                        /* no label is -1 */
  bool is_continuation; /* the labels are those of centers near the present ones */
  /* The host has just waited, so this assignment is certain to run. Any other may be skipped on the
   * device, and must not start a method or change its layout. */
  bool is_synchronized;
  assignment_statistics statistics; /* zero unless is_synchronized */
  double spent_operations; /* the sum of get_unpruned_operations over earlier assignments */
} assignment;

typedef struct assignment_method {
  /* The method is excluded if a policy forbids this, and preferred if one forces it. 0 for none. */
  optimization optimization;
  /* Whether the shard's kernel variant, precision, metric and free memory allow the method. */
  bool (*is_supported)(const assignment *assignment);
  /* Returns the time of a pass relative to an unpruned one, or INFINITY if the job is too small to
   * amortize the method's compilation and setup. */
  double (*estimate_cost)(const assignment *assignment);
  /* Creates the private state in the view's arena. Sets *state to NULL to decline these rows. */
  centrik_status (*create)(const assignment *assignment, void **state);
  /* Queues whatever must precede the pass, and describes the pass. The assigner runs those of all
   * shards together. */
  centrik_status (*prepare)(void *state, const assignment *assignment, shard_pass *pass);
  /* Optional. Returns false if the statistics show that another method should take over. */
  bool (*is_effective)(void *state, const assignment *assignment);
  /* Optional, for a method whose pass does not complete arrays->labels: queues the rest. */
  centrik_status (*export_labels)(void *state, const assignment *assignment);
} assignment_method;

extern const assignment_method tiled_method;
extern const assignment_method dot_prefilter_method;
extern const assignment_method low_dimensional_method;
extern const assignment_method box_method;
extern const assignment_method box_tree_method;
extern const assignment_method row_group_method;
extern const assignment_method quantized_method;
extern const assignment_method pruned_method;
extern const assignment_method tensor_core_method;
extern const assignment_method uploaded_label_method;

/* Describes the pass of tiled_method without row bounds. */
void describe_tiled_pass(const dataset *dataset, const assignment_arrays *arrays, pass *result);

/* ASSIGNMENT_PARAMETERS of cl/kmeans/cluster_sums.cl. */
#define ASSIGNMENT_ARGUMENTS(arrays, label_array)                                                  \
  REPLICATED_ARGUMENT("state", (arrays)->state), ROWS_ARGUMENT("labels", label_array),             \
      ACCUMULATOR_ARGUMENTS("sums", (arrays)->sums), LIMB_ARGUMENTS((arrays)->format),             \
      REPLICATED_ARGUMENT("center_values",                                                         \
                          (arrays)->center_table ? (arrays)->center_table : (arrays)->centers),    \
      INT_ARGUMENT("k", (arrays)->k)

/* Returns the operation count of comparing one row with center_count centers. */
static inline double get_unpruned_operations(const dataset *dataset, int center_count) {
  return (double)(dataset->column_count + 4) * (center_count + 8);
}

/* Returns whether an assignment is large enough to amortize compiling a faster kernel. */
static inline bool is_large_assignment(const assignment *assignment) {
  const dataset *dataset = assignment->dataset;
  return exceeds_compile_threshold((double)dataset->row_count *
                                   get_unpruned_operations(dataset, assignment->arrays->capacity));
}

/* Returns whether a prefilter has decided at least 2/3 of the rows in one of the last two
 * assignments. It has too few digits for clusters that are very tight. *failure_count is the
 * caller's count of consecutive assignments in which it has not. */
static inline bool is_prefilter_effective(const assignment *assignment, int *failure_count) {
  const assignment_statistics *statistics = &assignment->statistics;
  if (statistics->assignment_count == 0) return true;
  bool has_failed = statistics->ambiguous_rows > statistics->assignment_count / 3.0;
  *failure_count = has_failed ? *failure_count + statistics->assignment_count : 0;
  return *failure_count < 2;
}

#endif
