/* A pass runs one kernel over every row of every block of every shard. */
#ifndef CENTRIK_DATA_EXEC_PASS_H
#define CENTRIK_DATA_EXEC_PASS_H

#include "data/exec/arrays.h"
#include "data/exec/exact_sum.h"

/* The limit on a launch's estimated duration. Display drivers reset a GPU after about 2 s. */
#define MAX_LAUNCH_SECONDS 0.1

typedef enum argument_kind {
  ARGUMENT_END,
  ARGUMENT_INT,
  ARGUMENT_LONG,
  ARGUMENT_REAL,
  ARGUMENT_ROWS,
  ARGUMENT_REPLICATED,
  ARGUMENT_ACCUMULATOR
} argument_kind;

typedef struct argument {
  const char *parameter_name;
  argument_kind kind;
  union {
    int32_t int_value;
    uint64_t long_value;
    double real_value;
    const row_array *rows;
    const replicated_array *replicated;
    const accumulator *accumulator;
  };
} argument;

/* `parameter` is the name in the kernel's signature. A NULL array is a null pointer there. */
#define INT_ARGUMENT(parameter, value)                                                             \
  { parameter, ARGUMENT_INT, .int_value = (int32_t)(value) }
#define LONG_ARGUMENT(parameter, value)                                                            \
  { parameter, ARGUMENT_LONG, .long_value = (uint64_t)(value) }
#define REAL_ARGUMENT(parameter, value)                                                            \
  { parameter, ARGUMENT_REAL, .real_value = (value) }
#define ROWS_ARGUMENT(parameter, array)                                                            \
  { parameter, ARGUMENT_ROWS, .rows = (array) }
#define REPLICATED_ARGUMENT(parameter, array)                                                      \
  { parameter, ARGUMENT_REPLICATED, .replicated = (array) }

/* The three parameters of ACCUMULATOR_PARAMETERS(prefix) in cl/common/accumulator.cl. */
#define ACCUMULATOR_ARGUMENTS(prefix, array)                                                       \
  { prefix "_replicas", ARGUMENT_ACCUMULATOR, .accumulator = (array) }

/* LIMB_PARAMETERS in cl/common/exact_sum.cl. */
#define LIMB_ARGUMENTS(format)                                                                     \
  REAL_ARGUMENT("top_unit", (format).top_unit),                                                    \
      REAL_ARGUMENT("inverse_top_unit", 1 / (format).top_unit),                                    \
      INT_ARGUMENT("limb_count", (format).limb_count)

enum { MAX_ARGUMENTS = 24 };

typedef struct pass {
  kernel_id kernel;
  const char *defines;    /* extra -D options with integer values, or NULL */
  kernel_variant variant; /* the launch geometry; zeros for the shard's */
  bool needs_distances;   /* the kernel calls reduced_to_distance */
  bool skips_row_values;  /* it reads only row arrays, so streamed rows need not be read */
  /* The kernel reads rows only by load_panel, compute_pair_distances, load_rows and apply_moves,
   * which in the CPU variant expand just those compact rows. Otherwise each block is expanded
   * first.
   */
  bool expands_compact_rows;
  double operations_per_row; /* an estimate; one column of one distance is one operation */
  int cell_rows; /* 0, or a power of two <= MAX_CHUNK_ROWS that divides each chunk start */
  /* Those after WORK_GROUP_PARAMETERS. At most one row array among them may have a producer. */
  argument arguments[MAX_ARGUMENTS];
} pass;

/* Runs the kernel on the rows of the local shards of `dataset`. A short pass is only queued. A
 * long one is split into launches of about MAX_LAUNCH_SECONDS, and polls for cancellation
 * between them. */
centrik_status run_pass(const dataset *dataset, const pass *pass);

/* Like run_pass, on one local block. */
centrik_status run_block_pass(const dataset *dataset, const pass *pass, int block_index);

/* Sets *points to a block with the points of a local block: that block itself, unless it is
 * compact. They are then valid until the next pass. */
centrik_status expand_block(const dataset *dataset, int block_index, block *points);

/* Queues one launch of one task, with the values and row arrays of a resident local block. */
centrik_status run_block_task(const dataset *dataset, const pass *pass, int block_index);

/* A pass on a view of one local shard. */
typedef struct shard_pass {
  const dataset *dataset;
  pass pass;
} shard_pass;

/* Like run_pass, with a different pass on each shard. The shards run concurrently. */
centrik_status run_shard_passes(const shard_pass *passes, int count);

/* Compiles the pass's kernel for a local shard, as its first launch would. */
centrik_status build_pass_kernel(const dataset *dataset, int shard_index, const pass *pass);

/* Like run_tasks, on this local shard. */
centrik_status run_shard_tasks(const dataset *dataset, int shard_index, const pass *pass,
                               int task_count);

/* Queues one launch on the shard that select_task_shard returns, with task_count chunks of one
 * task each in place of rows. Row values, weights and row arrays are null pointers in the kernel.
 * */
centrik_status run_tasks(const dataset *dataset, const pass *pass, int task_count);

/* Returns the index of the fastest shard of any rank, whose replicas hold the results of tasks.
 * */
static inline int select_task_shard(const dataset *dataset) {
  int fastest = 0;
  for (int i = 1; i < dataset->execution->shard_count; i++) {
    if (dataset->execution->shards[i].descriptor.relative_speed >
        dataset->execution->shards[fastest].descriptor.relative_speed)
      fastest = i;
  }
  return fastest;
}

/* Returns whether operation_count is large enough to amortize compiling an optional kernel. */
static inline bool exceeds_compile_threshold(double operation_count) {
  return operation_count >= 2e7;
}

#endif
