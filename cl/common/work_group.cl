// The state of a work-group, which claims chunks of a block's rows until none is left.
//
// Kernels are written once for both variants. In the CPU variant a work-group is one work-item and
// synchronize_group does nothing. In the GPU variant it has GROUP_SIZE work-items, which must all
// reach each function that is marked "Collective".
#include "common/compact_rows.cl"

// vec_type_hint stops Intel's compiler from spending a long time on code that is already
// vectorized.
#define ENTRY_POINT                                                                                \
  kernel __attribute__((vec_type_hint(real_v), reqd_work_group_size(GROUP_SIZE, 1, 1))) void

// PoCL optimizes three copies of a kernel, and of every function that calls a work-item function
// such as get_group_id. There, a KERNEL becomes a short entry point and a body, which is compiled
// once; the host defines the kernel's name as a macro that expands to SPLIT_KERNEL. So use `index`
// and `count` of work_group_t in place of those functions.
#if SPLITS_KERNEL
#define KERNEL static __attribute__((noinline)) void
#define GROUP_POSITION work_group_index, work_group_count
#define SPLIT_KERNEL(name, ...)                                                                    \
  name##_body(int, int, __VA_ARGS__);                                                              \
  ENTRY_POINT name(__VA_ARGS__) {                                                                  \
    name##_body(get_group_id(0), get_num_groups(0), block_values, block_weights, scratch,          \
                chunk_counter, launch, PARAMETER_NAMES);                                           \
  }                                                                                                \
  KERNEL name##_body(int work_group_index, int work_group_count, __VA_ARGS__)
#else
#define KERNEL ENTRY_POINT
#define GROUP_POSITION get_group_id(0), get_num_groups(0)
#endif

// The first parameters of every kernel that run_pass launches.
#define WORK_GROUP_PARAMETERS                                                                      \
  global const real *block_values, global const real *block_weights, global uchar *scratch,        \
      global uint *chunk_counter, launch_t launch, global const expansion_table_t *expansion_table

#if IS_CPU_VARIANT
typedef struct {
  int counts[WORK_GROUP_LIST_COUNT]; // the length of each list
} group_shared_t;
#define GROUP_SHARED private
#define LOCAL_ID 0
#else
// A quad is four consecutive columns of a point. A small work-group stages more of them at a time,
// in the same amount of local memory.
#define STAGE_QUADS (GROUP_SIZE * TILE_VECTORS <= 32 ? 8 : 4)
#define STAGE_PADDING (8 / STAGE_QUADS) // keeps a point's quads in different banks
typedef struct {
  // The first three fields belong to distance/tile_gpu.cl.
  real4 panel[STAGE_QUADS * (PANEL_ROWS + STAGE_PADDING)];
  real4 operands[STAGE_QUADS * (TILE_POINTS + STAGE_PADDING)];
  long row_offsets[PANEL_ROWS];
  long reduction_values[GROUP_SIZE];
  int counts[WORK_GROUP_LIST_COUNT]; // the length of each list
  uint chunk_index;
} __attribute__((aligned(32))) group_shared_t;
#define GROUP_SHARED local
#define LOCAL_ID ((int)get_local_id(0))
#endif

typedef struct {
  long index;
  int count; // of the launch's work-groups
  launch_t launch;
  points_t rows;              // all rows of the block
  global const real *weights; // 0 if every weight is 1
  global uint *chunk_counter;
  global int *lists;          // see lists.cl
  global real_v *panel_store; // the transposed panel of distance/tile_cpu.cl
  GROUP_SHARED group_shared_t *shared;
#if EXPANDS_ROWS
  compact_rows_t compact_rows;
#endif
} work_group_t;

INLINE work_group_t init_work_group(int index, int count, WORK_GROUP_PARAMETERS,
                                    GROUP_SHARED group_shared_t *shared) {
  work_group_t work_group;
  work_group.index = index;
  work_group.count = count;
  work_group.launch = launch;
  work_group.rows =
      make_points(block_values + launch.offset, launch.block_row_count, launch.column_count);
  work_group.rows.stride = launch.stride;
  work_group.weights = block_weights;
  work_group.chunk_counter = chunk_counter;
  work_group.lists = (global int *)(scratch + index * launch.scratch_bytes);
  work_group.panel_store =
      (global real_v *)(work_group.lists + WORK_GROUP_LIST_COUNT * (MAX_CHUNK_ROWS + MAX_LANES));
  work_group.shared = shared;
#if EXPANDS_ROWS
  // `rows` then only selects rows: its values are the panel that load_rows writes.
  work_group.compact_rows = open_compact_rows(block_values, launch, expansion_table);
  int padded_column_count = (launch.column_count + MAX_LANES - 1) / MAX_LANES * MAX_LANES;
  work_group.rows.values =
      (global const real *)work_group.panel_store + (long)padded_column_count * PANEL_ROWS;
  work_group.rows.stride = 0;
#endif
  return work_group;
}

// Declares `work_group_t *name` from WORK_GROUP_PARAMETERS. It is a macro because OpenCL C allows
// local memory to be declared only in the outermost scope of a kernel.
#define DECLARE_WORK_GROUP(name)                                                                   \
  GROUP_SHARED group_shared_t shared;                                                              \
  work_group_t name##_state =                                                                      \
      init_work_group(GROUP_POSITION, block_values, block_weights, scratch, chunk_counter, launch, \
                      expansion_table, &shared);                                                   \
  work_group_t *name = &name##_state

// Returns `points`, of which there are 1 to PANEL_ROWS, with readable values. Compact rows of the
// block are expanded, numbered from 0, and valid until the next call; only the CPU variant has any.
INLINE points_t load_rows(work_group_t *work_group, points_t points) {
#if EXPANDS_ROWS
  if (points.values == work_group->rows.values) {
    expand_selection(work_group->compact_rows, points, 0, (global real *)points.values);
    return make_points(points.values, points.count, work_group->launch.column_count);
  }
#endif
  return points;
}

INLINE void prefetch_row(work_group_t *work_group, int row) {
#if EXPANDS_ROWS
  prefetch_compact_row(&work_group->compact_rows, row);
#else
  prefetch_values(work_group->rows.values + row * work_group->rows.stride,
                  work_group->launch.column_count);
#endif
}

// A barrier for local and global memory.
// Collective: every work-item of the group must call it.
INLINE void synchronize_group(void) {
#if !IS_CPU_VARIANT
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
#endif
}

// Claims the next rows of the launch with an atomic counter and stores them in `chunk`. Returns
// false when none is left. Scheduling is dynamic because CPU threads start late and are preempted,
// and a GPU may run only some of the work-groups at once.
// Collective: every work-item of the group must call it.
INLINE bool claim_next_chunk(work_group_t *work_group, points_t *chunk) {
#if IS_CPU_VARIANT
  uint chunk_index = atomic_inc(work_group->chunk_counter);
#else
  synchronize_group();
  if (LOCAL_ID == 0) work_group->shared->chunk_index = atomic_inc(work_group->chunk_counter);
  synchronize_group();
  uint chunk_index = work_group->shared->chunk_index;
#endif
  long chunk_in_launch = chunk_index - work_group->launch.first_chunk_index;
  points_t rows = work_group->rows;
  rows.count = work_group->launch.end;
  long first = min(work_group->launch.begin + chunk_in_launch * work_group->launch.chunk_rows,
                   (long)rows.count);
  *chunk = slice_points(rows, first, work_group->launch.chunk_rows);
  return chunk->count > 0;
}

// Distributes `points` over the work-items; `index` is the first of LANES points.
#define FOR_EACH_VECTOR_INDEX(points, index)                                                       \
  for (int index = LOCAL_ID * LANES; index < (points).count; index += GROUP_SIZE * LANES)

typedef enum { REDUCE_SUM, REDUCE_MAX } reduction_t;

// Returns the sum or maximum of `value` over the work-group to every work-item.
// Collective: every work-item of the group must call it.
INLINE long reduce_across_group(work_group_t *work_group, reduction_t reduction, long value) {
#if !IS_CPU_VARIANT
  local long *values = work_group->shared->reduction_values;
  synchronize_group();
  values[LOCAL_ID] = value;
  for (int offset = GROUP_SIZE / 2; offset > 0; offset /= 2) {
    synchronize_group();
    if (LOCAL_ID < offset) {
      long other = values[LOCAL_ID + offset];
      values[LOCAL_ID] = value = reduction == REDUCE_SUM ? value + other : max(value, other);
    }
  }
  synchronize_group();
  value = values[0];
#endif
  return value;
}
