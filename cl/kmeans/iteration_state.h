/* The state of Lloyd's iterations, which stays on the device. Compiled as both C and OpenCL C. */
#ifndef CENTRIK_CL_KMEANS_ITERATION_STATE_H
#define CENTRIK_CL_KMEANS_ITERATION_STATE_H

#include "contract.h"

#ifdef __OPENCL_VERSION__
typedef ulong float64; /* an f64 of cl/common/float64.cl */
#else
typedef double float64;
#endif

/* Queued iterations do nothing unless the status is ITERATION_RUNNING. */
enum {
  ITERATION_RUNNING,
  ITERATION_CONVERGED,
  ITERATION_HAS_EMPTY_CLUSTER, /* the host must replace its center; the iteration is not counted */
  ITERATION_NEEDS_OBJECTIVE    /* the host must measure it, and finish the test of min_gain */
};

/* The same on every shard.
 *
 * The objective is tracked without a pass over the rows. For any point r, it is the rows' weighted
 * squared distance to r, which is constant, less `explained`: the sum over clusters of
 * weight * (|mean - r|^2 - |mean - center|^2). */
typedef struct iteration_state {
  int64 status;
  int64 iteration_count;        /* -1 before the first assignment */
  int64 moved_row_count;        /* rows whose label the last assignment changed */
  int64 total_move_count;       /* the sum of that over all assignments of the partition */
  int64 is_objective_estimated; /* `objective` is a constant that the caller gave */
  float64 min_shift;            /* converged if shift <= min_shift */
  float64 min_gain;             /* converged if gain < min_gain * objective; negative for never */
  float64 shift;                /* the sum of the centers' squared moves in this iteration */
  float64 gain;                 /* of the last iteration, rounded up by its rounding error */
  float64 explained;
  float64 objective;          /* 0 until it is measured */
  float64 measured_objective; /* its value when a pass last measured it */
} iteration_state_t;

/* The accumulator of cluster sums starts with these counters, padded to MAX_LANES entries. */
enum {
  COUNTER_MOVES,          /* label changes */
  COUNTER_DISTANCES,      /* distances that were computed or estimated */
  COUNTER_AMBIGUOUS_ROWS, /* the work that a prefilter left, in rows against all centers */
  COUNTER_COUNT
};

typedef struct shard_state {
  iteration_state_t iteration;
  int64 counters[COUNTER_COUNT]; /* totals of this shard alone */
  int64 assignment_count;        /* that they cover */
} shard_state_t;

/* After the counters come the sums, as [cluster][limb][column]. Column column_count holds
 * top_unit * 2^(LIMB_BITS - 1) for every row, so its sum gives the cluster's weight. */
static inline int64 get_limb_stride(int column_count) {
  return (int64)(column_count / MAX_LANES + 1) * MAX_LANES;
}

typedef struct cluster_summary {
  float64 weight;
  float64 explained;     /* this cluster's term of iteration_state_t.explained */
  float64 magnitude;     /* the same with a plus sign, which bounds its rounding error */
  float64 squared_shift; /* from its center to its next center */
} cluster_summary_t;

/* The input transform (src/data/input/transform.h). Three arrays of column_count float64 follow it
 * in the same buffer: the median, the shift and the scale. */
typedef struct center_transform {
  float64 to_input_factor; /* 2^-exponent */
  float64 to_working_factor;
  float64 grid_rounder; /* grid * 2^52: doubles from here to twice this are `grid` apart */
  float64 origin[3];    /* HAS_GEOGRAPHIC_ROWS: what is subtracted from points of the unit sphere */
  int64 is_affine;
  int64 has_float32_input;
} center_transform_t;

/* The phases of kmeans/center_update.cl, in the order in which a launch runs them. */
enum {
  UPDATE_MEANS = 1,        /* for each cluster: next center, shift and summary, from the sums */
  UPDATE_GIVEN_SHIFTS = 2, /* for each cluster: the shift to a next center that the host wrote */
  UPDATE_STATUS = 4,       /* once: count the iteration and test for convergence */
  UPDATE_DECREMENTS = 8,   /* once: the decrement of the bound gaps, for each label */
  UPDATE_CENTERS = 16      /* for each cluster: replace the center by the next one */
};

#endif
